//! Writing one scalar as Go's YAML writers do: which quoting, which escapes, where lines fold.
//!
//! Flux pastes values into this text, so the choices here decide what a substitution gives.

use std::fmt::Write;

use super::node::Style;

/// Where a scalar stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Value,
    /// Before a colon, so on one line.
    Key,
    /// Between brackets or braces.
    Flow,
}

/// The output, and how far its last line has come.
pub(super) struct Writer {
    pub text: String,
    /// In characters.
    column: usize,
    /// Lines fold at the first space past this column.
    width: usize,
}

fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Go counts neither the tab nor anything past U+FFFF, such as emoji, as printable.
fn is_printable(c: char) -> bool {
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
    fits_unescaped(text)
        && !text.match_indices(is_break).any(|(index, found)| text[index + found.len()..].starts_with(' '))
}

fn fits_plain(text: &str, context: Context) -> bool {
    let bytes = text.as_bytes();
    let starts_badly = match bytes {
        [] => return context == Context::Value,
        [b'-' | b'?'] | [b'-' | b'?', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => true,
        [first, ..] => b" #,[]{}&*!|>'\"%@`".contains(first),
    };
    let has_indicator = context == Context::Flow && text.contains([',', '?', '[', ']', '{', '}', ':']);
    !starts_badly
        && !text.ends_with([' ', ':'])
        && !bytes.windows(2).any(|pair| pair == b": " || pair == b" #")
        && text.chars().all(|c| is_printable(c) && !is_break(c))
        && !has_indicator
}

/// The style that is used when `wanted` is asked for.
fn possible_style(text: &str, wanted: Style, context: Context) -> Style {
    match wanted {
        Style::Plain if fits_plain(text, context) => Style::Plain,
        Style::Plain | Style::SingleQuoted if fits_single_quotes(text) => Style::SingleQuoted,
        Style::Literal | Style::Folded if context == Context::Value && fits_block(text) => wanted,
        _ => Style::DoubleQuoted,
    }
}

/// The style that a string has once Go has written it and read it again.
pub fn natural_style(text: &str) -> Style {
    let wanted = match () {
        () if text.contains('\n') => Style::Literal,
        () if super::looks_typed(text) => Style::DoubleQuoted,
        () => Style::Plain,
    };
    possible_style(text, wanted, Context::Value)
}

impl Writer {
    pub fn new(width: usize) -> Self {
        Self { text: String::new(), column: 0, width }
    }

    /// Adds text that has no line break.
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.column += if text.is_ascii() { text.len() } else { text.chars().count() };
    }

    fn push_char(&mut self, c: char) {
        self.text.push(c);
        self.column = if is_break(c) { 0 } else { self.column + 1 };
    }

    /// Goes to `indent` on a line of its own.
    pub fn new_line(&mut self, indent: usize) {
        if self.column > 0 {
            self.text.push('\n');
        }
        self.text.extend(std::iter::repeat_n(' ', indent));
        self.column = indent;
    }

    /// Writes a scalar whose further lines, if any, start at `indent`.
    pub fn scalar(&mut self, text: &str, wanted: Style, context: Context, indent: usize) {
        let width = if context == Context::Key { usize::MAX } else { self.width };
        match possible_style(text, wanted, context) {
            Style::Plain if self.column + text.len() <= width => self.push(text),
            Style::Plain => self.unescaped(text, false, width, indent),
            Style::SingleQuoted => {
                self.push("'");
                self.unescaped(text, true, width, indent);
                self.push("'");
            }
            Style::DoubleQuoted => self.double_quoted(text, width, indent),
            Style::Literal => self.block(text, false, indent),
            Style::Folded => self.block(text, true, indent),
        }
    }

    fn unescaped(&mut self, text: &str, quoted: bool, width: usize, indent: usize) {
        let mut previous = None;
        let mut characters = text.chars().peekable();
        while let Some(c) = characters.next() {
            let is_lone_space =
                c == ' ' && previous.is_some_and(|p| p != ' ') && characters.peek().is_some_and(|next| *next != ' ');
            let follows_break = previous.is_some_and(is_break);
            if is_lone_space && self.column > width {
                self.new_line(indent);
            } else {
                if c == '\n' && !follows_break || c == '\'' && quoted {
                    if follows_break {
                        self.new_line(indent);
                    }
                    self.push_char(c);
                } else if follows_break && !is_break(c) {
                    self.new_line(indent);
                }
                self.push_char(c);
            }
            previous = Some(c);
        }
    }

    fn double_quoted(&mut self, text: &str, width: usize, indent: usize) {
        // Go means to escape a byte order mark, but looks for it at the start of the string.
        let escape_all = text.starts_with('\u{FEFF}');
        self.push("\"");
        let mut previous = None;
        let mut characters = text.chars().peekable();
        while let Some(c) = characters.next() {
            if escape_all || !is_printable(c) || is_break(c) || c == '"' || c == '\\' {
                self.escape(c);
            } else if c == ' '
                && self.column > width
                && previous.is_some_and(|p| p != ' ')
                && characters.peek().is_some()
            {
                self.new_line(indent);
                if characters.peek() == Some(&' ') {
                    self.push("\\");
                }
            } else {
                self.push_char(c);
            }
            previous = Some(c);
        }
        self.push("\"");
    }

    fn escape(&mut self, c: char) {
        let before = self.text.len();
        let named =
            "\0\x07\x08\t\n\x0B\x0C\r\x1B\"\\\u{85}\u{A0}\u{2028}\u{2029}".chars().zip("0abtnvfre\"\\N_LP".chars());
        // Writing to a string cannot fail.
        let _ = match (named.into_iter().find(|(raw, _)| *raw == c), u32::from(c)) {
            (Some((_, name)), _) => write!(self.text, "\\{name}"),
            (None, code @ ..=0xFF) => write!(self.text, "\\x{code:02X}"),
            (None, code @ ..=0xFFFF) => write!(self.text, "\\u{code:04X}"),
            (None, code) => write!(self.text, "\\U{code:08X}"),
        };
        self.column += self.text.len() - before;
    }

    fn block(&mut self, text: &str, folded: bool, indent: usize) {
        self.push(if folded { ">" } else { "|" });
        if text.starts_with(|c| c == ' ' || is_break(c)) {
            self.push("2");
        }
        match text.strip_suffix(is_break) {
            None => self.push("-"),
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => self.push("+"),
            Some(_) => {}
        }
        self.push_char('\n');
        let doubles_breaks = folded && !text.trim_start_matches(is_break).starts_with(' ');
        for line in text.split_inclusive(is_break) {
            let content = line.trim_end_matches(is_break);
            if !content.is_empty() {
                self.new_line(indent);
                self.push(content);
                if doubles_breaks && line.ends_with('\n') && !content.starts_with(' ') {
                    self.push_char('\n');
                }
            }
            line[content.len()..].chars().for_each(|c| self.push_char(c));
        }
    }
}
