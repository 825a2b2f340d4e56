//! The substituted tree beside the one that it came from.
//!
//! The new tree was parsed from text that the user has never seen, so it takes its positions and
//! links from the old one. On the way, each value is checked against what its author meant.

use std::ptr;

use rustc_hash::FxHashMap;

use super::Run;
use super::expand::Expansion;
use super::explain::{how_to_quote, locate};
use super::mentions::is_out_of_sight;
use super::template::Template;
use crate::diagnostic::{Code, Diagnostic, problem};
use crate::flux::string_fields::wants_string;
use crate::yaml::{Map, Node, Scalar, Tag, Text};

/// Gives `new` the positions and links of the object's old tree, keeps as strings the values that
/// must be, and warns of those that YAML has altered.
pub(super) fn reconcile(run: &mut Run<'_>, new: &mut Node, template: &Template<'_>, expansions: &[Expansion]) {
    let mut by_scalar: FxHashMap<*const Scalar, Vec<&Expansion>> = FxHashMap::default();
    for expansion in expansions {
        by_scalar.entry(template.scalar_at(expansion.range.start)).or_default().push(expansion);
    }
    let object = run.object;
    Walk { run, template: &template.text, expansions: by_scalar, path: Vec::new() }.node(&object.node, new);
}

/// What an integer becomes as a float, if that differs. Flux takes every number through one.
pub(super) fn rounded(scalar: &Scalar) -> Option<String> {
    // A float holds any integer of 15 digits.
    if scalar.tag != Tag::Int || scalar.text.len() <= 15 {
        return None;
    }
    let exact: i128 = scalar.text.parse().ok()?;
    let as_float = (exact as f64).to_string();
    if as_float == exact.to_string() { None } else { Some(as_float) }
}

struct Walk<'a, 'r> {
    run: &'a mut Run<'r>,
    template: &'a str,
    /// By the address of the old scalar that they stood in.
    expansions: FxHashMap<*const Scalar, Vec<&'a Expansion>>,
    /// The keys down to the present node, with `[]` for a list's item.
    path: Vec<&'a str>,
}

impl<'a> Walk<'a, '_> {
    fn node(&mut self, old: &'a Node, new: &mut Node) {
        match (old, &mut *new) {
            (Node::Scalar(old), _) => self.value(old, new),
            (Node::Seq(old), Node::Seq(new)) => {
                new.mark = old.mark.clone();
                self.path.push("[]");
                for (old, new) in old.items().iter().zip(new.items_mut()) {
                    self.node(old, new);
                }
                self.path.pop();
            }
            (Node::Map(old), Node::Map(new)) => self.map(old, new),
            _ => {}
        }
    }

    fn map(&mut self, old: &'a Map, new: &mut Map) {
        new.mark = old.mark.clone();
        // Keys may hold variables, so entries pair up by place. Only an expression that
        // runs over several of them, or a key that becomes a comment, changes their number.
        let same_length = old.entries().len() == new.entries().len();
        for (index, (key, value)) in new.entries_mut().iter_mut().enumerate() {
            let old_index = if same_length { Some(index) } else { old.position(&key.text) };
            let Some(old_index) = old_index else { continue };
            let (old_key, old_value) = &old.entries()[old_index];
            key.mark = old_key.mark.clone();
            if let Some(expansions) = self.expansions.remove(&ptr::from_ref(old_key)) {
                self.run.trace_secrets(&key.clone().into(), &expansions);
            }
            self.path.push(&old_key.text);
            self.node(old_value, value);
            self.path.pop();
        }
    }

    fn value(&mut self, old: &'a Scalar, new: &mut Node) {
        if is_out_of_sight(&old.text) && old.text.contains("${") {
            let key = self.path.last().unwrap_or(&"a value");
            let warning = problem!("nothing is substituted in {key}, because it starts with a byte order mark")
                .code(Code::NotSubstituted)
                .help("Flux escapes every character of such a text; save the file without the mark");
            self.run.warnings.push(locate(self.run.object, warning, old, "${"));
        }
        if let Some(expansions) = self.expansions.remove(&ptr::from_ref(old)) {
            self.check(old, new, &expansions);
            self.run.trace_secrets(new, &expansions);
        }
        let Node::Scalar(new) = new else { return };
        if let Some(text) = rounded(new) {
            new.text = text.into();
            let warning =
                problem!("Flux rounds this number, because it has more than 53 bits").code(Code::AlteredValue);
            self.run.warnings.push(self.run.object.blame(warning.at(&old.mark)));
        }
        new.mark = old.mark.clone();
        new.links = old.links.clone();
    }

    /// Compares `new` with what the author would expect: the values put into the string `old`, with
    /// no YAML between.
    fn check(&mut self, old: &Scalar, new: &mut Node, expansions: &[&Expansion]) {
        let Ok(intended) = self.run.expander.expand(&old.text) else { return };
        let is_string = new.as_scalar().is_some_and(|scalar| scalar.tag == Tag::Str);
        if !is_string && wants_string(&self.run.object.id.gvk.kind, &self.path) {
            let names = names_of(expansions);
            let warning = problem!("{names} is kept as a string here, but Flux would send {}", new.describe())
                .code(Code::AlteredValue)
                .help_if(self.run.options.has_spec.then(|| how_to_quote(self.run.object, old)));
            self.warn(warning, old, expansions[0]);
            *new = Node::string(intended.text);
            return;
        }
        if new.is_scalar() && !arrived_intact(&intended.text, new.text()) {
            self.warn_of_change(old, new.text(), expansions);
        }
    }

    fn warn_of_change(&mut self, old: &Scalar, new: &str, expansions: &[&Expansion]) {
        let is_folded = |expansion: &&Expansion| self.template[expansion.range.clone()].contains('\n');
        if let Some(folded) = expansions.iter().copied().find(is_folded) {
            let names = names_of(&[folded]);
            let warning =
                problem!("the expression with {names} gives another result, because Flux folds the line inside it")
                    .code(Code::AlteredValue)
                    .help("keep spaces out of it, or shorten the line");
            self.warn(warning, old, folded);
            return;
        }
        let altered: Vec<&Expansion> =
            expansions.iter().copied().filter(|expansion| !new.contains(&expansion.value)).collect();
        let culprits = if altered.is_empty() { expansions } else { &altered };
        let warning = problem!("the value of {} does not arrive as it is: Flux reads it as YAML", names_of(culprits)).code(Code::AlteredValue)
            .help("a space before #, spaces at the ends, quotes and backslashes are at risk; a block scalar of several lines keeps them");
        self.warn(warning, old, culprits[0]);
    }

    fn warn(&mut self, warning: Diagnostic, old: &Scalar, culprit: &Expansion) {
        self.run.warnings.push(locate(self.run.object, warning, old, &self.template[culprit.range.clone()]));
    }
}

/// Quotes around the whole of `intended` were meant for YAML, so losing them is no change.
fn arrived_intact(intended: &str, new: &str) -> bool {
    let between = |quote: char| intended.strip_prefix(quote)?.strip_suffix(quote);
    new == intended || between('"') == Some(new) || between('\'') == Some(new)
}

/// The variables of the expansions, for a message.
fn names_of(expansions: &[&Expansion]) -> String {
    let mut names: Vec<&str> = expansions.iter().flat_map(|expansion| &expansion.names).map(Text::as_str).collect();
    names.dedup();
    names.join(" and ")
}
