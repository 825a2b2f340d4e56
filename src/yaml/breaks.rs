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
    replaced: Vec<Replaced>,
}

/// A break that was replaced by a line feed.
struct Replaced {
    /// In the text that the parser reads.
    offset: usize,
    /// How many bytes shorter than the source that text is from here on.
    shortfall: usize,
}

fn is_legacy(c: char) -> bool {
    c == NEXT_LINE || SEPARATORS.contains(&c)
}

fn is_break(c: char) -> bool {
    c == '\n' || is_legacy(c)
}

impl<'a> LegacyBreaks<'a> {
    pub fn new(source: &'a str) -> Self {
        let mut replaced = Vec::new();
        if !source.is_ascii() {
            let mut shortfall = 0;
            for (source_offset, found) in source.match_indices(is_legacy) {
                let offset = source_offset - shortfall;
                shortfall += found.len() - 1;
                replaced.push(Replaced { offset, shortfall });
            }
        }
        let text = if replaced.is_empty() { source.into() } else { source.replace(is_legacy, "\n").into() };
        Self { source, text, replaced }
    }

    /// What the parser is to read.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the byte at `offset` of [`text`](Self::text) is in the source.
    pub fn source_offset(&self, offset: usize) -> usize {
        let count_before = self.replaced.partition_point(|replaced| replaced.offset < offset);
        match self.replaced[..count_before].last() {
            Some(last) => offset + last.shortfall,
            None => offset,
        }
    }

    /// The value of a scalar whose source has separators, which are kept where line feeds fold.
    pub fn restore(&self, value: &str, style: Style, span: Span) -> Option<String> {
        if self.replaced.is_empty() {
            return None;
        }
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
    fn restore_literal(&self, value: &str, span_start: usize) -> Option<String> {
        let start = self.literal_start(value, span_start)?;
        let mut source_breaks = self.source[start..].chars().filter(|c| is_break(*c));
        let mut restored = String::with_capacity(value.len());
        for c in value.chars() {
            if c == '\n'
                && let Some(original) = source_breaks.next()
                && SEPARATORS.contains(&original)
            {
                restored.push(original);
            } else {
                restored.push(c);
            }
        }
        Some(restored)
    }

    /// Where the content of a literal block starts in the source. Its span starts at the first line
    /// that has text, and empty lines may stand before that.
    fn literal_start(&self, value: &str, span_start: usize) -> Option<usize> {
        let empty_lines = value.len() - value.trim_start_matches('\n').len();
        if empty_lines == 0 {
            return Some(span_start);
        }
        if empty_lines < value.len() {
            let (first_break, _) = self.source[..span_start].rmatch_indices(is_break).nth(empty_lines - 1)?;
            return Some(first_break);
        }
        // With no text at all, they are the lines after the header.
        let header = self.source[..self.source.ceil_char_boundary(span_start + 1)].rfind('|')?;
        let (header_length, header_break) = self.source[header..].match_indices(is_break).next()?;
        Some(header + header_length + header_break.len())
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
        value += &read_scalar(&quoted)?;
        if let Some(separator) = separator {
            value.push(separator);
        }
    }
    Some(value)
}

fn read_scalar(text: &str) -> Option<String> {
    Parser::new_from_str(text).find_map(|event| match event {
        Ok((Event::Scalar { value, .. }, _)) => Some(value.into_owned()),
        _ => None,
    })
}
