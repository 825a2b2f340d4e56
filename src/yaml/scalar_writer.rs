//! Writing one scalar as Go's YAML writers do: which escapes, and where lines fold.
//!
//! Flux pastes values into this text, so the choices here decide what a substitution gives.

use std::fmt::Write;

use super::node::Style;
use super::quoting::{Context, is_break, is_printable, possible_style};

/// The output, and how far its last line has come.
pub(super) struct Writer {
    pub text: String,
    /// In characters.
    column: usize,
    /// Lines fold at the first space past this column.
    width: usize,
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
        let style = possible_style(text, wanted, context);
        match style {
            Style::Plain if self.column + text.len() <= width => self.push(text),
            Style::Plain => self.unescaped(text, style, width, indent),
            Style::SingleQuoted => {
                self.push("'");
                self.unescaped(text, style, width, indent);
                self.push("'");
            }
            Style::DoubleQuoted => self.double_quoted(text, width, indent),
            Style::Literal | Style::Folded => self.block(text, style, indent),
        }
    }

    /// A plain scalar, or what stands between single quotes.
    fn unescaped(&mut self, text: &str, style: Style, width: usize, indent: usize) {
        let mut previous = None;
        let mut characters = text.chars().peekable();
        while let Some(c) = characters.next() {
            let is_lone_space =
                c == ' ' && previous.is_some_and(|p| p != ' ') && characters.peek().is_some_and(|next| *next != ' ');
            let follows_break = previous.is_some_and(is_break);
            previous = Some(c);
            if is_lone_space && self.column > width {
                self.new_line(indent);
                continue;
            }
            if follows_break && !is_break(c) {
                self.new_line(indent);
            }
            // A reader would fold one line feed into a space, and end the scalar at one quote.
            let is_doubled = (c == '\n' && !follows_break) || (c == '\'' && style == Style::SingleQuoted);
            if is_doubled {
                self.push_char(c);
            }
            self.push_char(c);
        }
    }

    fn double_quoted(&mut self, text: &str, width: usize, indent: usize) {
        // Go means to escape a byte order mark, but looks for it at the start of the string.
        let escape_all = text.starts_with('\u{FEFF}');
        self.push("\"");
        let mut previous = None;
        let mut characters = text.chars().peekable();
        while let Some(c) = characters.next() {
            let needs_escape = escape_all || !is_printable(c) || is_break(c) || c == '"' || c == '\\';
            let may_fold = c == ' ' && previous.is_some_and(|p| p != ' ') && characters.peek().is_some();
            if needs_escape {
                self.escape(c);
            } else if may_fold && self.column > width {
                self.new_line(indent);
                // A reader would take a space at the start of the line for indentation.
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
        let code = u32::from(c);
        // Writing to a string cannot fail.
        let _ = match escape_letter(c) {
            Some(letter) => write!(self.text, "\\{letter}"),
            None if code <= 0xFF => write!(self.text, "\\x{code:02X}"),
            None if code <= 0xFFFF => write!(self.text, "\\u{code:04X}"),
            None => write!(self.text, "\\U{code:08X}"),
        };
        self.column += self.text.len() - before;
    }

    fn block(&mut self, text: &str, style: Style, indent: usize) {
        self.block_header(text, style);
        // go-yaml should look at the next line to decide this, and looks at the first one.
        let doubles_breaks = style == Style::Folded && !text.trim_start_matches(is_break).starts_with(' ');
        for line in text.split_inclusive(is_break) {
            let content = line.trim_end_matches(is_break);
            if !content.is_empty() {
                self.new_line(indent);
                self.push(content);
                if doubles_breaks && line.ends_with('\n') && !content.starts_with(' ') {
                    self.push_char('\n');
                }
            }
            for line_break in line[content.len()..].chars() {
                self.push_char(line_break);
            }
        }
    }

    /// Such as `|2-`: the style, the indentation if a reader could not tell it, and what becomes of
    /// the breaks at the end.
    fn block_header(&mut self, text: &str, style: Style) {
        self.push(if style == Style::Folded { ">" } else { "|" });
        if text.starts_with(|c| c == ' ' || is_break(c)) {
            self.push("2");
        }
        match text.strip_suffix(is_break) {
            None => self.push("-"),
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => self.push("+"),
            Some(_) => {}
        }
        self.push_char('\n');
    }
}

/// What follows the backslash, for a character that has a short escape.
fn escape_letter(c: char) -> Option<char> {
    match c {
        '\0' => Some('0'),
        '\x07' => Some('a'),
        '\x08' => Some('b'),
        '\t' => Some('t'),
        '\n' => Some('n'),
        '\x0B' => Some('v'),
        '\x0C' => Some('f'),
        '\r' => Some('r'),
        '\x1B' => Some('e'),
        '"' | '\\' => Some(c),
        '\u{85}' => Some('N'),
        '\u{A0}' => Some('_'),
        '\u{2028}' => Some('L'),
        '\u{2029}' => Some('P'),
        _ => None,
    }
}
