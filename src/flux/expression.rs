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
    pub arguments: Vec<Argument<'a>>,
}

pub type Argument<'a> = Vec<Piece<'a>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Value,
    /// `${#NAME}`
    Length,
    /// `=`, `:=`, `:-`, and also `:+` and `:?`, which Flux treats alike.
    Default,
    /// `^` and `,`
    CaseOfFirst(Case),
    /// `^^` and `,,`
    CaseOfAll(Case),
    /// `:position` and `:position:length`
    Substring,
    /// `#`, `##`, `%` and `%%`
    Trim(End, Extent),
    /// `/`, `//`, `/#` and `/%`
    Replace(Occurrence),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Case {
    Upper,
    Lower,
}

/// Which match of a pattern is taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    Shortest,
    Longest,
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

pub fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn parse(text: &str) -> Result<Vec<Piece<'_>>, SyntaxError> {
    let mut reader = Reader { text, at: 0, depth: 0 };
    let mut pieces = Vec::new();
    while !reader.rest().is_empty() {
        let start = reader.at;
        match reader.operand(&[], &["$$"]) {
            Ok(operand) => pieces.extend(operand),
            Err(expected) => return Err(SyntaxError { range: start..reader.at, expected }),
        }
    }
    Ok(pieces)
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
}

/// The error says what was expected.
type Read<T> = Result<T, &'static str>;

const REPLACE_ESCAPES: [&str; 3] = ["$$", "\\/", "\\\\"];

/// An operator comes before any that it starts with.
const OPERATORS: [(&str, Operator); 20] = [
    ("=", Operator::Default),
    (":=", Operator::Default),
    (":-", Operator::Default),
    (":+", Operator::Default),
    (":?", Operator::Default),
    (":", Operator::Substring),
    ("##", Operator::Trim(End::Front, Extent::Longest)),
    ("#", Operator::Trim(End::Front, Extent::Shortest)),
    ("%%", Operator::Trim(End::Back, Extent::Longest)),
    ("%", Operator::Trim(End::Back, Extent::Shortest)),
    ("//", Operator::Replace(Occurrence::All)),
    ("/#", Operator::Replace(Occurrence::At(End::Front))),
    ("/%", Operator::Replace(Occurrence::At(End::Back))),
    ("/", Operator::Replace(Occurrence::First)),
    // Flux accepts these two, and does nothing for them.
    (",^", Operator::Value),
    ("^,", Operator::Value),
    ("^^", Operator::CaseOfAll(Case::Upper)),
    ("^", Operator::CaseOfFirst(Case::Upper)),
    (",,", Operator::CaseOfAll(Case::Lower)),
    (",", Operator::CaseOfFirst(Case::Lower)),
];

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Passes over `token` if it comes next, and says whether it did.
    fn take(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.at += token.len();
        }
        found
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !test(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// One expression, or else the text up to the next expression or one of `ends`. Never both:
    /// Flux cannot read `${a/x${b}/y}`. Each of `escapes` stands for its second character.
    fn operand(&mut self, ends: &[char], escapes: &[&str]) -> Read<Vec<Piece<'a>>> {
        if self.rest().starts_with("${") {
            return Ok(vec![Piece::Expression(self.expression()?)]);
        }
        if self.rest().is_empty() {
            return Err("a closing brace");
        }
        if self.rest().starts_with(ends) {
            return Err("an argument");
        }
        let mut pieces = Vec::new();
        let mut start = self.at;
        loop {
            self.take_while(|c| c != '$' && c != '\\' && !ends.contains(&c));
            let rest = self.rest();
            if escapes.iter().any(|escape| rest.starts_with(escape)) {
                pieces.push(Piece::Text(&self.text[start..self.at]));
                start = self.at + 1;
                self.at += 2;
            } else if rest.is_empty() || rest.starts_with("${") || rest.starts_with(ends) {
                pieces.push(Piece::Text(&self.text[start..self.at]));
                return Ok(pieces);
            } else {
                self.at += 1;
            }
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
        let name = self.take_while(is_name_character);
        if name.is_empty() {
            return Err("the name of a variable");
        }
        let operator = if is_length { Operator::Length } else { self.operator() };
        let arguments = self.arguments(operator)?;
        if !self.take("}") {
            return Err("a closing brace");
        }
        self.depth -= 1;
        Ok(Expression { range: start..self.at, name, operator, arguments })
    }

    fn operator(&mut self) -> Operator {
        for (token, operator) in OPERATORS {
            if self.take(token) {
                return operator;
            }
        }
        Operator::Value
    }

    fn arguments(&mut self, operator: Operator) -> Read<Vec<Argument<'a>>> {
        match operator {
            Operator::Value | Operator::Length | Operator::CaseOfFirst(_) | Operator::CaseOfAll(_) => Ok(Vec::new()),
            Operator::Default => Ok(vec![self.default_value()?]),
            Operator::Substring => self.position_and_length(),
            Operator::Trim(..) => Ok(vec![self.operand(&['}'], &[])?]),
            Operator::Replace(_) => self.old_and_new(),
        }
    }

    /// The one argument that may mix text and expressions, or be empty.
    fn default_value(&mut self) -> Read<Argument<'a>> {
        let mut pieces = Vec::new();
        while !self.rest().starts_with('}') {
            pieces.extend(self.operand(&['}'], &[])?);
        }
        Ok(pieces)
    }

    fn position_and_length(&mut self) -> Read<Vec<Argument<'a>>> {
        let mut arguments = vec![self.operand(&[':', '}'], &[])?];
        let colons = self.take_while(|c| c == ':');
        if !colons.is_empty() {
            arguments.push(self.operand(&['}'], &[])?);
        }
        Ok(arguments)
    }

    fn old_and_new(&mut self) -> Read<Vec<Argument<'a>>> {
        let mut arguments = vec![self.operand(&['/'], &REPLACE_ESCAPES)?];
        let slashes = self.take_while(|c| c == '/');
        if slashes.is_empty() {
            return Err("a second slash");
        }
        if !self.rest().starts_with('}') {
            arguments.push(self.operand(&['}'], &REPLACE_ESCAPES)?);
        }
        Ok(arguments)
    }
}
