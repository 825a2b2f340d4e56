//! The line breaks that only YAML 1.1 has: NEL, and the line and paragraph separators.
//!
//! Go breaks lines at them, and writes the two separators raw, followed by indentation. Our parser
//! follows YAML 1.2, so it is given line feeds in their place and the scalars are mended after.

use std::borrow::Cow;

use granit_parser::{Event, Parser, Span};

use super::node::Style;

const SEPARATORS: [char; 2] = ['\u{2028}', '\u{2029}'];
const NEXT_LINE: char = '\u{85}';

pub(super) struct LegacyBreaks<'a> {
    source: &'a str,
    text: Cow<'a, str>,
    /// For each break replaced: its offset in `text`, and how many bytes `text` is shorter after it.
    replaced: Vec<(usize, usize)>,
}

impl<'a> LegacyBreaks<'a> {
    pub fn new(source: &'a str) -> Self {
        let is_legacy = |c: char| c == NEXT_LINE || SEPARATORS.contains(&c);
        let mut replaced = Vec::new();
        if !source.is_ascii() {
            let mut lost = 0;
            for (offset, found) in source.match_indices(is_legacy) {
                replaced.push((offset - lost, lost + found.len() - 1));
                lost += found.len() - 1;
            }
        }
        let text = if replaced.is_empty() { source.into() } else { source.replace(is_legacy, "\n").into() };
        Self { source, text, replaced }
    }

    /// What the parser is to read.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn source_offset(&self, offset: usize) -> usize {
        let before = self.replaced.partition_point(|(at, _)| *at < offset);
        offset + before.checked_sub(1).map_or(0, |last| self.replaced[last].1)
    }

    /// The value of a scalar whose source has separators, which are kept where line feeds fold.
    pub fn restore(&self, value: &str, style: Style, span: Span) -> Option<String> {
        self.replaced.first()?;
        let range = span.byte_range()?;
        let source = self.source.get(self.source_offset(range.start)..self.source_offset(range.end))?;
        match style {
            Style::Literal => self.restore_literal(value, self.source_offset(range.start)),
            _ if !source.contains(SEPARATORS) => None,
            Style::SingleQuoted => restore_flow(source.get(1..source.len() - 1)?, "'"),
            Style::DoubleQuoted => restore_flow(source.get(1..source.len() - 1)?, "\""),
            Style::Plain => restore_flow(&source.replace('\'', "''"), "'"),
            Style::Folded => None,
        }
    }

    /// Each line feed of a literal block is one break of its source, in order.
    fn restore_literal(&self, value: &str, first_text: usize) -> Option<String> {
        let is_break = |c: char| c == '\n' || c == NEXT_LINE || SEPARATORS.contains(&c);
        // The span starts at the first line that has text, and empty lines may stand before that.
        let blank = value.len() - value.trim_start_matches('\n').len();
        let start = match blank {
            0 => first_text,
            // With no text at all, they are the lines after the header.
            _ if blank == value.len() => {
                let header = self.source[..self.source.ceil_char_boundary(first_text + 1)].rfind('|')?;
                let (end, found) = self.source[header..].match_indices(is_break).next()?;
                header + end + found.len()
            }
            _ => self.source[..first_text].rmatch_indices(is_break).nth(blank - 1)?.0,
        };
        let mut breaks = self.source[start..].chars().filter(|c| is_break(*c));
        let mend =
            |c| if c == '\n' { breaks.next().filter(|found| SEPARATORS.contains(found)).unwrap_or(c) } else { c };
        Some(value.chars().map(mend).collect())
    }
}

/// Reads the stretches between separators one by one. Blanks around a break are not content.
fn restore_flow(inside: &str, quote: &str) -> Option<String> {
    let mut value = String::new();
    for (index, piece) in inside.split_inclusive(SEPARATORS).enumerate() {
        let separator = piece.chars().next_back().filter(|c| SEPARATORS.contains(c));
        let mut text = piece.trim_end_matches(SEPARATORS);
        if index > 0 {
            text = text.trim_start_matches([' ', '\t']);
        }
        if separator.is_some() {
            text = text.trim_end_matches([' ', '\t']);
        }
        let quoted = format!("{quote}{}{quote}", text.replace(NEXT_LINE, "\n"));
        value += &Parser::new_from_str(&quoted).find_map(|event| match event {
            Ok((Event::Scalar { value, .. }, _)) => Some(value.into_owned()),
            _ => None,
        })?;
        value.extend(separator);
    }
    Some(value)
}
