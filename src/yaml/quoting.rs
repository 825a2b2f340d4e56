//! Which style Go's YAML writers give a scalar: plain, in quotes, or as a block.
//!
//! Flux pastes values into their output, so the choices here decide what a substitution gives.

use super::node::Style;
use super::resolve::looks_typed;

/// Where a scalar stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Value,
    /// Before a colon, so on one line.
    Key,
    /// Between brackets or braces.
    Flow,
}

/// The style that a string has once Go has written it and read it again.
pub fn natural_style(text: &str) -> Style {
    possible_style(text, wanted_style(text), Context::Value)
}

/// The style that go-yaml v2 asks its writer for.
pub(super) fn wanted_style(text: &str) -> Style {
    if text.contains('\n') {
        Style::Literal
    } else if looks_typed(text) {
        Style::DoubleQuoted
    } else {
        Style::Plain
    }
}

/// The style that is used when `wanted` is asked for.
pub(super) fn possible_style(text: &str, wanted: Style, context: Context) -> Style {
    match wanted {
        Style::Plain if fits_plain(text, context) => Style::Plain,
        Style::Plain | Style::SingleQuoted if fits_single_quotes(text) => Style::SingleQuoted,
        Style::Literal | Style::Folded if context == Context::Value && fits_block(text) => wanted,
        _ => Style::DoubleQuoted,
    }
}

pub(super) fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Go counts neither the tab nor anything past U+FFFF, such as emoji, as printable.
pub(super) fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{A0}'..='\u{FFFD}') && c != '\u{FEFF}'
}

pub(super) fn is_multiline(text: &str) -> bool {
    text.contains(is_break)
}

/// Whether the text can be written without escapes at all.
fn fits_unescaped(text: &str) -> bool {
    let space_before_break = |(index, _)| text[..index].ends_with(' ');
    text.chars().all(is_printable) && !text.match_indices(is_break).any(space_before_break)
}

pub(super) fn fits_block(text: &str) -> bool {
    !text.is_empty() && !text.ends_with(' ') && fits_unescaped(text)
}

fn fits_single_quotes(text: &str) -> bool {
    let space_after_break = |(index, found): (usize, &str)| text[index + found.len()..].starts_with(' ');
    fits_unescaped(text) && !text.match_indices(is_break).any(space_after_break)
}

fn fits_plain(text: &str, context: Context) -> bool {
    let bytes = text.as_bytes();
    let starts_with_indicator = match bytes {
        [] => return context == Context::Value,
        [b'-' | b'?'] | [b'-' | b'?', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => true,
        [first, ..] => b" #,[]{}&*!|>'\"%@`".contains(first),
    };
    let has_flow_indicator = context == Context::Flow && text.contains([',', '?', '[', ']', '{', '}', ':']);
    !starts_with_indicator
        && !has_flow_indicator
        && !text.ends_with([' ', ':'])
        && !bytes.windows(2).any(|pair| pair == b": " || pair == b" #")
        && text.chars().all(|c| is_printable(c) && !is_break(c))
}
