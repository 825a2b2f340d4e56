//! The expressions that are written in an object, before anything is substituted.

use super::explain;
use crate::diagnostic::Diagnostic;
use crate::flux::expression::{self, Expression, Operator, Piece};
use crate::kustomize::Object;
use crate::yaml::{Node, Scalar, Text};

/// One outermost expression.
#[derive(Clone)]
pub struct Mention<'a> {
    /// The key or the value that it stands in.
    pub scalar: &'a Scalar,
    pub text: &'a str,
    /// Its variable, and those of the expressions inside it.
    pub names: Vec<Text>,
}

/// Flux prints such a text with every character escaped, and so finds no `$` in it.
pub fn is_out_of_sight(text: &str) -> bool {
    text.starts_with('\u{FEFF}')
}

/// In keys and in values, in the order written.
pub fn mentions_in(node: &Node) -> Vec<Mention<'_>> {
    match node {
        Node::Scalar(scalar) => Mention::all_in(scalar),
        Node::Seq(seq) => seq.items().iter().flat_map(mentions_in).collect(),
        Node::Map(map) => {
            map.entries().iter().flat_map(|(key, value)| [Mention::all_in(key), mentions_in(value)]).flatten().collect()
        }
    }
}

impl<'a> Mention<'a> {
    pub fn all_in(scalar: &'a Scalar) -> Vec<Self> {
        let mut mentions = Vec::new();
        if !scalar.text.contains('$') || is_out_of_sight(&scalar.text) {
            return mentions;
        }
        for piece in expression::parse(&scalar.text).unwrap_or_default() {
            if let Piece::Expression(found) = piece {
                mentions.push(Self { scalar, names: names_in(&found), text: &scalar.text[found.range] });
            }
        }
        mentions
    }

    /// Puts a message at the expression. `object` is the one that it was found in.
    pub fn locate(&self, object: &Object, message: Diagnostic) -> Diagnostic {
        explain::locate(object, message, self.scalar, self.text)
    }

    /// An expression that Flux accepts whichever variables are set, and that changes whenever this
    /// one does. With [`Defaults::Keep`] it changes at no other time, unless there is an operator.
    /// The variables that `is_left_out` names count for nothing.
    pub fn as_optional(&self, defaults: Defaults, is_left_out: &dyn Fn(&str) -> bool) -> String {
        optional(&expression::parse(self.text).unwrap_or_default(), defaults, is_left_out)
    }
}

/// What becomes of the text of defaults.
#[derive(Clone, Copy, PartialEq)]
pub enum Defaults {
    Keep,
    Drop,
}

pub(super) fn names_in(found: &Expression<'_>) -> Vec<Text> {
    let mut names = vec![Text::from(found.name)];
    for piece in found.arguments.iter().flatten() {
        if let Piece::Expression(inner) = piece {
            names.extend(names_in(inner));
        }
    }
    names
}

fn optional(pieces: &[Piece<'_>], defaults: Defaults, is_left_out: &dyn Fn(&str) -> bool) -> String {
    let mut text = String::new();
    for piece in pieces {
        match piece {
            Piece::Text(default) if defaults == Defaults::Keep && is_harmless(default) => text += default,
            Piece::Text(_) => {}
            Piece::Expression(found) => {
                let is_default = found.operator == Operator::Default && !is_left_out(found.name);
                let inner_defaults = if is_default { defaults } else { Defaults::Drop };
                let arguments: String =
                    found.arguments.iter().map(|argument| optional(argument, inner_defaults, is_left_out)).collect();
                text += &match found.name {
                    name if is_left_out(name) => arguments,
                    name if is_default => format!("${{{name}:={arguments}}}"),
                    name => format!("${{{name}:=}}{arguments}"),
                };
            }
        }
    }
    text
}

/// Any other character could make Flux print a block in quotes, where a value can break the YAML.
fn is_harmless(text: &str) -> bool {
    text.chars().all(|c| matches!(c, ' '..='~') && c != '$')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_optional_form_has_a_default_for_every_variable_and_no_secret() {
        for (written, expected) in [
            ("${A}", "${A:=}"),
            ("${A:-x y}", "${A:=x y}"),
            ("${A:=x-${B}}", "${A:=x-${B:=}}"),
            ("${A:=\t}", "${A:=}"),
            ("${A/x/${B}}", "${A:=}${B:=}"),
            ("${A:=${SECRET}}", "${A:=}"),
            ("${SECRET:=walnut${B}}", "${B:=}"),
            ("${SECRET}", ""),
        ] {
            let scalar = Scalar::string(format!("$${{ESCAPED}} {written}"));
            let [mention] = &Mention::all_in(&scalar)[..] else { panic!("{written}") };
            assert_eq!(mention.as_optional(Defaults::Keep, &|name| name == "SECRET"), expected);
        }
    }
}
