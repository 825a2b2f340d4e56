//! Replacing the expressions in a text by their values. Nothing here knows that the text is YAML.

use std::ops::Range;
use std::sync::Arc;

use super::{Options, Unset, Use};
use crate::flux::expression::{self, Expression, Operator, Piece};
use crate::flux::variables::{Defect, Variable, Variables};
use crate::flux::{operators, placeholder};
use crate::limits;
use crate::yaml::Text;

pub struct Expander<'a> {
    pub variables: &'a Variables,
    /// The variables that have been asked for so far.
    pub uses: Vec<Use>,
    unset: Unset,
    reported: Vec<Failure>,
}

pub struct Expanded {
    pub text: String,
    pub expansions: Vec<Expansion>,
    /// Under [`Unset::Report`], the variables that are not set.
    pub unset: Vec<Failure>,
}

/// One outermost expression: where it stood, and what took its place.
pub struct Expansion {
    pub range: Range<usize>,
    pub value: String,
    /// Its variable, and those of the expressions inside it.
    pub names: Vec<Text>,
}

/// An expression that has no value, and where it stood.
pub struct Failure {
    pub range: Range<usize>,
    pub cause: Cause,
}

pub enum Cause {
    Syntax { expected: &'static str },
    Unset { name: Text },
    Encrypted { name: Text, source: Arc<str> },
    Impossible { name: Text, why: &'static str },
}

impl Failure {
    fn impossible(expression: &Expression<'_>, why: &'static str) -> Self {
        Self { range: expression.range.clone(), cause: Cause::Impossible { name: expression.name.into(), why } }
    }
}

impl<'a> Expander<'a> {
    pub fn new(variables: &'a Variables, options: Options) -> Self {
        Self { variables, uses: Vec::new(), unset: options.unset, reported: Vec::new() }
    }

    /// The text with every expression replaced and every `$$` made `$`.
    pub fn expand(&mut self, template: &str) -> Result<Expanded, Failure> {
        let pieces = expression::parse(template)
            .map_err(|error| Failure { range: error.range, cause: Cause::Syntax { expected: error.expected } })?;
        let mut text = String::with_capacity(template.len());
        let mut expansions = Vec::new();
        for piece in &pieces {
            match piece {
                Piece::Text(piece) => text += piece,
                Piece::Expression(expression) => {
                    let mut names = Vec::new();
                    let value = self.evaluate(expression, &mut names)?;
                    text += &value;
                    if text.len() > limits::EXPANDED_BYTES {
                        return Err(Failure::impossible(expression, "the result is too large"));
                    }
                    expansions.push(Expansion { range: expression.range.clone(), value, names });
                }
            }
        }
        Ok(Expanded { text, expansions, unset: std::mem::take(&mut self.reported) })
    }

    /// The expression's value. Its variables are added to `names`.
    fn evaluate(&mut self, expression: &Expression<'_>, names: &mut Vec<Text>) -> Result<String, Failure> {
        let name = Text::from(expression.name);
        let has_default = expression.operator == Operator::Default;
        let value = match self.variables.get(&name) {
            Some(Variable { defect: Some(Defect::NotText), .. }) => {
                return Err(Failure::impossible(expression, "its value is not text"));
            }
            Some(Variable { defect: Some(Defect::Encrypted), source, .. }) => {
                let cause = Cause::Encrypted { name, source: Arc::clone(source) };
                return Err(Failure { range: expression.range.clone(), cause });
            }
            Some(variable) => variable.value.clone(),
            None if has_default => Text::default(),
            None => self.in_place_of_unset(expression)?,
        };
        names.push(name.clone());
        let used = Use { name, has_default };
        if !self.uses.contains(&used) {
            self.uses.push(used);
        }
        // A default is worked out even when it is not needed, so its variables must be set too.
        let mut arguments = Vec::with_capacity(expression.arguments.len());
        for pieces in &expression.arguments {
            arguments.push(self.argument(pieces, names)?);
        }
        // What an operator made of a placeholder would not show that it is one, nor change with its ciphertext.
        if placeholder::is_in(&value) {
            return Ok(value.into());
        }
        operators::apply(expression.operator, &value, &arguments).map_err(|why| Failure::impossible(expression, why))
    }

    fn in_place_of_unset(&mut self, expression: &Expression<'_>) -> Result<Text, Failure> {
        if self.variables.unknown_sources().is_empty() {
            let failure =
                Failure { range: expression.range.clone(), cause: Cause::Unset { name: expression.name.into() } };
            match self.unset {
                Unset::Fail => return Err(failure),
                Unset::Empty => return Ok(Text::default()),
                Unset::Report => self.reported.push(failure),
            }
        }
        Ok(placeholder::for_variable(expression.name))
    }

    fn argument(&mut self, pieces: &[Piece<'_>], names: &mut Vec<Text>) -> Result<String, Failure> {
        let mut argument = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(text) => argument += text,
                Piece::Expression(inner) => argument += &self.evaluate(inner, names)?,
            }
        }
        Ok(argument)
    }
}
