//! The syntax of `${…}`, which is Flux's own: like a shell's, with fewer forms and other corners.

use std::ops::Range;

use crate::limits;

#[derive(Debug, PartialEq)]
pub enum Piece<'a> {
    Text(&'a str),
    Expression(Expression<'a>),
}

#[derive(Debug, PartialEq)]
pub struct Expression<'a> {
    /// The bytes from `${` to `}`.
    pub range: Range<usize>,
    pub name: &'a str,
    pub operator: Operator,
    pub arguments: Vec<Vec<Piece<'a>>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Value,
    Length,
    /// `=`, `:=`, `:-`, and also `:+` and `:?`, which Flux treats alike.
    Default,
    Case {
        upper: bool,
        all: bool,
    },
    Substring,
    Trim {
        end: End,
        longest: bool,
    },
    Replace(Occurrence),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Front,
    Back,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Occurrence {
    First,
    All,
    At(End),
}

#[derive(Debug, PartialEq)]
pub struct SyntaxError {
    /// From the outermost `${` to where reading stopped.
    pub range: Range<usize>,
    pub expected: &'static str,
}

pub fn parse(text: &str) -> Result<Vec<Piece<'_>>, SyntaxError> {
    let mut reader = Reader { text, at: 0, depth: 0 };
    let mut pieces = Vec::new();
    while !reader.rest().is_empty() {
        let start = reader.at;
        let piece = reader.operand(&[], &["$$"]);
        pieces.extend(piece.map_err(|expected| SyntaxError { range: start..reader.at, expected })?);
    }
    Ok(pieces)
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
}

type Read<T> = Result<T, &'static str>;

const REPLACE_ESCAPES: [&str; 3] = ["$$", "\\/", "\\\\"];

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn take_while(&mut self, most: usize, test: impl Fn(char) -> bool) -> &'a str {
        let length = self.rest().chars().take(most).take_while(|c| test(*c)).map(char::len_utf8).sum::<usize>();
        self.at += length;
        &self.text[self.at - length..self.at]
    }

    /// One expression, or else the text up to the next expression or one of `ends`. Never both:
    /// Flux cannot read `${a/x${b}/y}`. Each of `escapes` stands for its second character.
    fn operand(&mut self, ends: &[char], escapes: &[&str]) -> Read<Vec<Piece<'a>>> {
        if self.rest().starts_with("${") {
            return Ok(vec![Piece::Expression(self.expression()?)]);
        }
        let (first, mut start, mut pieces) = (self.at, self.at, Vec::new());
        loop {
            self.at += self.rest().find(|c| c == '$' || c == '\\' || ends.contains(&c)).unwrap_or(self.rest().len());
            if escapes.iter().any(|escape| self.rest().starts_with(escape)) {
                pieces.push(Piece::Text(&self.text[start..self.at]));
                start = self.at + 1;
                self.at += 2;
            } else if self.rest().is_empty() || self.rest().starts_with("${") || self.rest().starts_with(ends) {
                break;
            } else {
                self.at += 1;
            }
        }
        pieces.push(Piece::Text(&self.text[start..self.at]));
        if self.at > first {
            Ok(pieces)
        } else {
            Err(if self.rest().is_empty() { "a closing brace" } else { "an argument" })
        }
    }

    fn expression(&mut self) -> Read<Expression<'a>> {
        let start = self.at;
        self.take("${");
        self.depth += 1;
        if self.depth > limits::EXPRESSION_NESTING {
            return Err("fewer expressions inside one another");
        }
        let is_length = self.take("#");
        let name = self.take_while(usize::MAX, |c| c.is_alphanumeric() || c == '_');
        if name.is_empty() {
            return Err("the name of a variable");
        }
        let (operator, arguments) = if is_length { (Operator::Length, Vec::new()) } else { self.operation()? };
        if !self.take("}") {
            return Err("a closing brace");
        }
        self.depth -= 1;
        Ok(Expression { range: start..self.at, name, operator, arguments })
    }

    fn operation(&mut self) -> Read<(Operator, Vec<Vec<Piece<'a>>>)> {
        if ["=", ":=", ":-", ":+", ":?"].iter().any(|token| self.take(token)) {
            let mut default = Vec::new();
            while !self.rest().starts_with('}') {
                default.extend(self.operand(&['}'], &[])?);
            }
            return Ok((Operator::Default, vec![default]));
        }
        if self.take(":") {
            let mut arguments = vec![self.operand(&[':', '}'], &[])?];
            if !self.take_while(usize::MAX, |c| c == ':').is_empty() {
                arguments.push(self.operand(&['}'], &[])?);
            }
            return Ok((Operator::Substring, arguments));
        }
        for (token, end) in [("#", End::Front), ("%", End::Back)] {
            if self.take(token) {
                return Ok((Operator::Trim { end, longest: self.take(token) }, vec![self.operand(&['}'], &[])?]));
            }
        }
        let replacements = [
            ("//", Occurrence::All),
            ("/#", Occurrence::At(End::Front)),
            ("/%", Occurrence::At(End::Back)),
            ("/", Occurrence::First),
        ];
        if let Some((_, occurrence)) = replacements.into_iter().find(|(token, _)| self.take(token)) {
            let mut arguments = vec![self.operand(&['/'], &REPLACE_ESCAPES)?];
            if self.take_while(usize::MAX, |c| c == '/').is_empty() {
                return Err("a second slash");
            }
            if !self.rest().starts_with('}') {
                arguments.push(self.operand(&['}'], &REPLACE_ESCAPES)?);
            }
            return Ok((Operator::Replace(occurrence), arguments));
        }
        let operator = match self.take_while(2, |c| c == ',' || c == '^') {
            "" | ",^" | "^," => Operator::Value,
            signs => Operator::Case { upper: signs.starts_with('^'), all: signs.len() == 2 },
        };
        Ok((operator, Vec::new()))
    }
}
