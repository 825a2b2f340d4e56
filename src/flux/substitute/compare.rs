//! The substituted tree beside the one that it came from.

use std::ptr;

use rustc_hash::FxHashMap;

use super::{Expansion, Run};
use crate::diagnostic::problem;
use crate::flux::string_fields::wants_string;
use crate::yaml::{Node, Scalar, Tag, Text};

/// Gives `new` the positions and links of the object's old tree, keeps as strings the values that
/// must be, and warns of those that YAML has altered. `places` are the expansions and their scalars.
pub(super) fn reconcile(run: &mut Run<'_>, mut new: Node, template: &str, places: &[(&Scalar, &Expansion)]) -> Node {
    let mut expansions: FxHashMap<*const Scalar, Vec<&Expansion>> = FxHashMap::default();
    for (scalar, expansion) in places {
        expansions.entry(*scalar).or_default().push(expansion);
    }
    let object = run.object;
    Walk { run, template, expansions, path: Vec::new() }.node(&object.node, &mut new);
    new
}

/// What an integer becomes as a float, if that differs. Flux takes every number through one.
pub(super) fn rounded(scalar: &Scalar) -> Option<String> {
    let exact: i128 = (scalar.tag == Tag::Int && scalar.text.len() > 15).then(|| scalar.text.parse().ok())??;
    Some((exact as f64).to_string()).filter(|text| *text != exact.to_string())
}

struct Walk<'a, 'r> {
    run: &'a mut Run<'r>,
    template: &'a str,
    expansions: FxHashMap<*const Scalar, Vec<&'a Expansion>>,
    path: Vec<&'a str>,
}

impl<'a> Walk<'a, '_> {
    fn node(&mut self, old: &'a Node, new: &mut Node) {
        match (old, &mut *new) {
            (Node::Scalar(old), _) => self.value(old, new),
            (Node::Seq(old), Node::Seq(new)) => {
                new.mark = old.mark.clone();
                self.path.push("[]");
                old.items().iter().zip(new.items_mut()).for_each(|(old, new)| self.node(old, new));
                self.path.pop();
            }
            (Node::Map(old), Node::Map(new)) => {
                new.mark = old.mark.clone();
                // Keys may hold variables, so entries pair up by place. Only an expression that
                // runs over several of them, or a key that becomes a comment, changes their number.
                let same_length = old.entries().len() == new.entries().len();
                for (index, (key, value)) in new.entries_mut().iter_mut().enumerate() {
                    let Some((old_key, old_value)) = if same_length { Some(index) } else { old.position(&key.text) }
                        .map(|index| &old.entries()[index])
                    else {
                        continue;
                    };
                    key.mark = old_key.mark.clone();
                    self.path.push(&old_key.text);
                    self.node(old_value, value);
                    self.path.pop();
                }
            }
            _ => {}
        }
    }

    fn value(&mut self, old: &'a Scalar, new: &mut Node) {
        if old.text.starts_with('\u{FEFF}') && old.text.contains("${") {
            let warning = problem!(
                "nothing is substituted in {}, because it starts with a byte order mark",
                self.path.last().unwrap_or(&"a value")
            );
            self.run.warnings.push(
                self.run
                    .locate(warning, old, "${")
                    .help("Flux escapes every character of such a text; save the file without the mark"),
            );
        }
        if let Some(expansions) = self.expansions.remove(&ptr::from_ref(old)) {
            self.check(old, new, &expansions);
            let mut variables = expansions
                .iter()
                .flat_map(|expansion| &expansion.names)
                .filter_map(|name| self.run.variables.get(name));
            if variables.any(|variable| variable.secret) {
                new.for_each_value(&mut |scalar| self.run.secret_values.push(scalar.text.clone()));
            }
        }
        if let Node::Scalar(new) = new {
            if let Some(text) = rounded(new) {
                new.text = text.into();
                let warning = problem!("Flux rounds this number, because it has more than 53 bits");
                self.run.warnings.push(self.run.object.blame(warning.at(&old.mark)));
            }
            (new.mark, new.links) = (old.mark.clone(), old.links.clone());
        }
    }

    fn check(&mut self, old: &Scalar, new: &mut Node, expansions: &[&Expansion]) {
        // What the author would expect: the values put into the string, with no YAML between.
        let Ok((intended, _)) = self.run.expand(&old.text) else { return };
        let is_string = new.as_scalar().is_some_and(|scalar| scalar.tag == Tag::Str);
        let is_quoted = ['"', '\'']
            .iter()
            .any(|quote| intended.strip_prefix(*quote).and_then(|rest| rest.strip_suffix(*quote)) == Some(new.text()));
        let describe = |culprits: Vec<&&Expansion>| {
            let culprits = if culprits.is_empty() { expansions.iter().collect() } else { culprits };
            let mut names: Vec<&Text> = culprits.iter().flat_map(|expansion| &expansion.names).collect();
            names.dedup();
            (
                names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(" and "),
                &self.template[culprits[0].range.clone()],
            )
        };
        let (warning, text) = if !is_string && wants_string(&self.run.object.id.gvk.kind, &self.path) {
            let ((names, text), found) = (describe(Vec::new()), new.describe());
            *new = Node::string(intended);
            let warning = problem!("{names} is kept as a string here, but Flux would send {found}");
            (
                warning.help("to make Flux keep it, define a variable q as one double quote and write ${q}${NAME}${q}"),
                text,
            )
        } else if new.as_scalar().is_none() || new.text() == intended || is_quoted {
            return;
        } else if let Some(folded) =
            expansions.iter().find(|expansion| self.template[expansion.range.clone()].contains('\n'))
        {
            let (names, text) = describe(vec![folded]);
            (
                problem!("the expression with {names} gives another result, because Flux folds the line inside it")
                    .help("keep spaces out of it, or shorten the line"),
                text,
            )
        } else {
            let (names, text) =
                describe(expansions.iter().filter(|expansion| !new.text().contains(&expansion.value)).collect());
            let warning = problem!("the value of {names} does not arrive as it is: Flux reads it as YAML");
            (warning.help("a space before #, spaces at the ends, quotes and backslashes are at risk; a block scalar of several lines keeps them"), text)
        };
        self.run.warnings.push(self.run.locate(warning, old, text));
    }
}

/// The path of a key or a value of `node`, such as `spec.containers[0].image`.
pub(super) fn path_to(node: &Node, wanted: &Scalar) -> Option<String> {
    fn below(node: &Node, wanted: &Scalar) -> Option<String> {
        match node {
            Node::Scalar(scalar) => ptr::eq(scalar, wanted).then(String::new),
            Node::Seq(seq) => seq
                .items()
                .iter()
                .enumerate()
                .find_map(|(index, item)| Some(format!("[{index}]{}", below(item, wanted)?))),
            Node::Map(map) => map.entries().iter().find_map(|(key, value)| {
                let rest = if ptr::eq(key, wanted) { String::new() } else { below(value, wanted)? };
                Some(format!(".{}{rest}", key.text))
            }),
        }
    }
    below(node, wanted).map(|path| path.trim_start_matches('.').to_owned())
}
