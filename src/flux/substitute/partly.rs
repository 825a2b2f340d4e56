//! Substituting some variables now, and leaving the others to Flux.
//!
//! Flux will print the result and paste the rest into that text. So a scalar that waits for a value
//! must be printed with the same quotes as it would have been, and any other `$` must be escaped.

use std::collections::BTreeSet;

use super::expand::Expander;
use super::mentions::{Mention, is_out_of_sight, names_in};
use super::{Options, is_disabled, substitute};
use crate::diagnostic::Result;
use crate::flux::Variables;
use crate::flux::expression::{self, Piece};
use crate::kustomize::Object;
use crate::yaml::{Node, Scalar, Style, Text, natural_style};

/// With a number, it takes the place of a scalar that waits.
const STAND_IN: &str = "KUSTOMIZE_WATCH_WAITING_";

pub struct Partly<'a> {
    pub variables: &'a Variables,
    pub options: Options,
    /// Whether a variable is left to Flux.
    pub is_deferred: &'a dyn Fn(&str) -> bool,
    /// All that Flux must then have: also the known ones whose values cannot be pasted in early.
    pub needed: BTreeSet<Text>,
}

/// The text from which Flux's substitution makes `text`.
pub fn escaped(text: &str) -> Text {
    if is_out_of_sight(text) { text.into() } else { text.replace('$', "$$").into() }
}

impl Partly<'_> {
    pub fn substitute(&mut self, object: &Object) -> Result<Node> {
        let mut node = object.node.clone();
        if is_disabled(&node) {
            return Ok(node);
        }
        let mut waiting = Vec::new();
        if !self.variables.is_empty() {
            edit_scalars(&mut node, &mut |scalar| {
                let mentions = Mention::all_in(scalar);
                if mentions.iter().flat_map(|mention| &mention.names).any(|name| (self.is_deferred)(name)) {
                    waiting.push(self.pasted(&scalar.text));
                    scalar.text = format!("{STAND_IN}{}", waiting.len() - 1).into();
                }
            });
            let mut with_stand_ins = object.clone();
            with_stand_ins.set_node(node);
            node = substitute(&with_stand_ins, self.variables, self.options)?.object.node.clone();
        }
        edit_scalars(&mut node, &mut |scalar| {
            let number = scalar.text.strip_prefix(STAND_IN).and_then(|number| number.parse::<usize>().ok());
            scalar.text =
                number.and_then(|number| waiting.get(number).cloned()).unwrap_or_else(|| escaped(&scalar.text));
        });
        Ok(node)
    }

    /// `text` with each known value in it that leaves its quoting as it is.
    fn pasted(&mut self, written: &str) -> Text {
        let mut text = written.to_owned();
        for piece in expression::parse(written).unwrap_or_default().iter().rev() {
            let Piece::Expression(found) = piece else { continue };
            let names = names_in(found);
            let is_known = !names.iter().any(|name| (self.is_deferred)(name));
            let value = Expander::new(self.variables, self.options).expand(&written[found.range.clone()]);
            let mut new = text.clone();
            if let (true, Ok(value)) = (is_known, value) {
                new.replace_range(found.range.clone(), &value.text.replace('$', "$$"));
                if is_read_alike(&text, &new, &value.text) {
                    text = new;
                    continue;
                }
            }
            self.needed.extend(names);
        }
        text.into()
    }
}

/// Whether Flux gets the same from `after` as from `before` with `value` pasted into its printed form.
fn is_read_alike(before: &str, after: &str, value: &str) -> bool {
    let style = natural_style(before);
    let is_written_as_is = match style {
        Style::Plain => true,
        Style::Literal | Style::Folded => before.starts_with([' ', '\n']) == after.starts_with([' ', '\n']),
        Style::SingleQuoted => !value.contains('\''),
        Style::DoubleQuoted => value.chars().all(|c| c == ' ' || (c.is_ascii_graphic() && !"\"\\".contains(c))),
    };
    is_written_as_is && natural_style(after) == style
}

/// Keys too.
fn edit_scalars(node: &mut Node, edit: &mut impl FnMut(&mut Scalar)) {
    match node {
        Node::Scalar(scalar) => edit(scalar),
        Node::Seq(seq) => {
            for item in seq.items_mut() {
                edit_scalars(item, edit);
            }
        }
        Node::Map(map) => {
            for (key, value) in map.entries_mut() {
                edit(key);
                edit_scalars(value, edit);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::flux::Secrecy;

    #[test]
    fn a_known_value_is_pasted_beside_a_deferred_one_unless_the_quotes_would_change() {
        for (value, written, expected) in [
            ("a$b", "${A} $$ ${SECRET}", "a$$b $$ ${SECRET}"),
            ("a: #b", "x=${A}\ny=${SECRET}\n", "x=a: #b\ny=${SECRET}\n"),
            ("\"", "${A}${SECRET}${A}", "${A}${SECRET}\""),
            ("a #b", "${A}${SECRET}", "${A}${SECRET}"),
            ("it's", "*${A}${SECRET}", "*${A}${SECRET}"),
            ("a", "${SECRET:=${A}}", "${SECRET:=${A}}"),
        ] {
            let mut variables = Variables::default();
            variables.set(&Scalar::string("A"), value.as_bytes(), &"test".into(), Secrecy::Public).unwrap();
            let is_deferred = &|name: &str| name == "SECRET";
            let mut partly =
                Partly { variables: &variables, options: Options::default(), is_deferred, needed: [].into() };
            assert_eq!(partly.pasted(written), expected);
            assert_eq!(partly.needed.contains("A"), expected.contains("${A}"), "{written}");
        }
    }
}
