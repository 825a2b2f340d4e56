//! kustomize's strategic merge, which is not quite the API server's.
//!
//! It goes through the whole object and not only the patched part, so it also drops empty values
//! and repeated list items there. Items that the patch names move to the front of their list.

use super::schema::{Position, Schema};
use crate::diagnostic::{Result, SourceFile, problem};
use crate::kustomize::object::id::Gvk;
use crate::yaml::{Dialect, Map, Node, Scalar, Seq, Style, Tag, Text, parse_one, resolve};

const DIRECTIVE: &str = "$patch";

/// `target` with `patch` merged in; `None` when the patch deletes it.
pub fn merge(target: &Node, patch: &Node, schema: &Schema) -> Result<Option<Node>> {
    Ok(Merger { schema }.node(Some(target), Some(patch), None)?.into_node(Some(target)))
}

enum Outcome {
    Kept,
    Removed,
    Changed(Node),
}

impl Outcome {
    fn into_node(self, target: Option<&Node>) -> Option<Node> {
        match self {
            Outcome::Kept => target.cloned(),
            Outcome::Removed => None,
            Outcome::Changed(node) => Some(node),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Directive {
    Merge,
    Replace,
    Delete,
}

fn directive(holder: Option<&Node>) -> Result<Directive> {
    let Some(value) = holder.and_then(|holder| holder.get(DIRECTIVE)) else { return Ok(Directive::Merge) };
    match value.text() {
        "merge" => Ok(Directive::Merge),
        "replace" => Ok(Directive::Replace),
        "delete" => Ok(Directive::Delete),
        other => Err(problem!("unknown directive $patch: {other}")
            .at(value.mark())
            .help("it is one of merge, replace and delete")),
    }
}

struct Merger<'a> {
    schema: &'a Schema,
}

impl<'a> Merger<'a> {
    fn node(&self, target: Option<&Node>, patch: Option<&Node>, position: Option<Position<'a>>) -> Result<Outcome> {
        if patch.is_some_and(Node::is_null) {
            return Ok(Outcome::Removed);
        }
        match (target.filter(|target| !target.is_null()), patch) {
            // A null that is spelt out stays, and a key with nothing after it goes.
            (None, None) if target.is_some_and(|null| !null.text().is_empty()) => Ok(Outcome::Kept),
            (None, None) => Ok(Outcome::Removed),
            (Some(Node::Scalar(old)), None) => {
                Ok(quoted(old).map_or(Outcome::Kept, |new| Outcome::Changed(new.into())))
            }
            (None | Some(Node::Scalar(_)), Some(Node::Scalar(new))) => {
                let mut scalar =
                    target.and_then(Node::as_scalar).cloned().or_else(|| quoted(new)).unwrap_or_else(|| new.clone());
                scalar.overwrite(new);
                Ok(Outcome::Changed(scalar.into()))
            }
            (target @ (None | Some(Node::Map(_))), None | Some(Node::Map(_))) => self.map(target, patch, position),
            (target @ (None | Some(Node::Seq(_))), None | Some(Node::Seq(_))) => self.list(target, patch, position),
            (Some(target), Some(patch)) => {
                Err(problem!("the patch has {} where the object has {}", patch.describe(), target.describe())
                    .at(patch.mark())
                    .also("the object", target.mark()))
            }
        }
    }

    fn map(&self, target: Option<&Node>, patch: Option<&Node>, position: Option<Position<'a>>) -> Result<Outcome> {
        // An object of a known kind is recognised wherever it is embedded.
        let position = position.or_else(|| {
            let kind_of = |node: &Node| Some(Gvk::new(node.get("apiVersion")?.text(), node.get("kind")?.text()));
            [target, patch].into_iter().flatten().find_map(|node| self.schema.root(&kind_of(node)?))
        });
        let target = match directive(patch)? {
            Directive::Delete => return Ok(Outcome::Removed),
            Directive::Replace => None,
            Directive::Merge => target.and_then(Node::as_map),
        };
        let patch = patch.and_then(Node::as_map);
        let inner = |key: &Scalar| position.and_then(|position| position.field(&key.text));

        let old = target.map_or(&[][..], Map::entries);
        let mut changed: Option<Vec<(Scalar, Node)>> = target.is_none().then(Vec::new);
        for (index, (key, value)) in old.iter().enumerate() {
            let new = patch.filter(|_| key.text != DIRECTIVE).and_then(|patch| patch.get(&key.text));
            let outcome = self.node(
                Some(value),
                new,
                if value.as_scalar().is_some() && new.is_none() { None } else { inner(key) },
            )?;
            if changed.is_some() || !matches!(outcome, Outcome::Kept) {
                let entries = changed.get_or_insert_with(|| old[..index].to_vec());
                entries.extend(outcome.into_node(Some(value)).map(|value| (key.clone(), value)));
            }
        }
        for (index, (key, value)) in patch.map_or(&[][..], Map::entries).iter().enumerate() {
            let is_first = target.is_none() || patch.and_then(|patch| patch.position(&key.text)) == Some(index);
            if key.text != DIRECTIVE && is_first && target.is_none_or(|target| target.get(&key.text).is_none()) {
                let added = self.node(None, Some(value), inner(key))?.into_node(None);
                changed.get_or_insert_with(|| old.to_vec()).extend(added.map(|value| (key.clone(), value)));
            }
        }
        Ok(match (changed, target.or(patch)) {
            (Some(entries), Some(model)) => Outcome::Changed(model.with_entries(entries).into()),
            _ => Outcome::Kept,
        })
    }

    fn list(&self, target: Option<&Node>, patch: Option<&Node>, position: Option<Position<'a>>) -> Result<Outcome> {
        let Some(keys) = position.and_then(Position::merge_keys) else {
            return Ok(patch.cloned().map_or(Outcome::Kept, Outcome::Changed));
        };
        let mut new = patch.map_or(&[][..], Node::items).to_vec();
        let mut old = target.map(|target| target.items().to_vec());
        // An item that is only a directive speaks for the whole list, if there is a list to patch.
        let holder = new
            .iter()
            .find(|item| item.get(DIRECTIVE).is_some())
            .filter(|item| item.entries().len() == 1 && old.is_some());
        if let Some(holder) = holder.cloned() {
            match directive(Some(&holder))? {
                Directive::Delete => return Ok(Outcome::Removed),
                Directive::Replace => old = None,
                Directive::Merge => {}
            }
            new.retain(|item| item.text_at(&[DIRECTIVE]) != holder.text_at(&[DIRECTIVE]));
        }
        let items = match keys {
            [] => join_scalars(&new, &old.unwrap_or_default())?,
            _ => self.join_by_key(old, new, keys, position.and_then(Position::item))?,
        };
        let is_kept = |target: &&Node| {
            target.items().len() == items.len() && target.items().iter().zip(&items).all(|(a, b)| a.is_shared_with(b))
        };
        Ok(match (target.filter(is_kept), target.or(patch)) {
            (None, Some(Node::Seq(model))) => Outcome::Changed(Seq::with_items(model, items).into()),
            _ => Outcome::Kept,
        })
    }

    /// Merges the items that have the same keys, then lays the target's own items over the result.
    ///
    /// That second step is why `$patch: replace` does nothing to an item, why the last of two equal
    /// items wins, and why lists with two keys keep their order where the others do not.
    fn join_by_key(
        &self,
        old: Option<Vec<Node>>,
        mut new: Vec<Node>,
        keys: &[Text],
        position: Option<Position<'a>>,
    ) -> Result<Vec<Node>> {
        let is_fresh = old.is_none();
        let mut old = old.unwrap_or_else(|| std::mem::take(&mut new));
        let (keys, identities) = identities(new.iter().chain(&old), keys);
        let mut joined: Vec<Node> = Vec::with_capacity(identities.len());
        for identity in &identities {
            let given = || keys.iter().zip(identity).filter(|(_, value)| !value.is_empty());
            let is_it = |item: &Node| {
                given().next().is_some()
                    && given().all(|(key, value)| item.get(key).is_some_and(|found| found.text() == value))
            };
            let (at, patch) = (old.iter().position(is_it), new.iter().find(|item| is_it(item)));
            let target = at.map(|at| &old[at]);
            let merged = match is_fresh {
                true => self.node(None, target, position)?.into_node(None),
                false => self.node(target, patch, position)?.into_node(target),
            };
            match merged.filter(|merged| !merged.is_nothing()) {
                None => old.retain(|item| !item.is_nothing() && !has_values(item, &keys, identity)),
                Some(merged) => {
                    if let Some(at) = at.filter(|_| !matches!(directive(patch), Ok(Directive::Replace))) {
                        old[at] = merged.clone();
                    }
                    put(&mut joined, merged, &keys, identity);
                }
            }
        }
        for item in old.into_iter().filter(|item| !item.is_null()) {
            if item.as_map().is_none() {
                return Err(
                    problem!("this list is merged by {}, so its items must be mappings", keys[0]).at(item.mark())
                );
            }
            let values: Vec<Text> = keys.iter().filter_map(|key| Some(item.get(key)?.text().into())).collect();
            if values.is_empty() {
                // kustomize loses every item before one that has no key.
                joined.clear();
            } else if keys.len() > 1 {
                joined.retain(|other| !has_values(other, &keys, &values));
            }
            put(&mut joined, item, &keys, &values);
        }
        Ok(joined)
    }
}

/// The keys that any item has, and the distinct values of those keys, in order.
fn identities<'n>(items: impl Iterator<Item = &'n Node>, keys: &[Text]) -> (Vec<Text>, Vec<Vec<Text>>) {
    let mut rows: Vec<Vec<Text>> = Vec::new();
    for row in items.map(|item| keys.iter().map(|key| item.text_at(&[key]).into()).collect()) {
        if !rows.contains(&row) {
            rows.push(row);
        }
    }
    // A port with no protocol takes that of another item with its number.
    for first in (0..rows.len()).filter(|_| keys.len() > 1) {
        let row = rows[first].clone();
        for second in 0..rows.len() {
            let pairs = || row.iter().zip(&rows[second]);
            if pairs().any(|(a, b)| a == b) && pairs().all(|(a, b)| a == b || a.is_empty() || b.is_empty()) {
                rows[first] = pairs().map(|(a, b)| a.max(b).clone()).collect();
                rows[second] = rows[first].clone();
            }
        }
    }
    let is_used = |column: &usize| rows.iter().any(|row| !row[*column].is_empty());
    let used: Vec<usize> = (0..keys.len()).filter(is_used).collect();
    if used.is_empty() || used.len() == keys.len() {
        return (keys.to_vec(), rows);
    }
    let pick = |row: &[Text]| used.iter().map(|&column| row[column].clone()).collect::<Vec<_>>();
    (pick(keys), rows.iter().map(|row| pick(row)).collect())
}

/// Whether an item has these values for the first keys. An empty value only asks for the key.
fn has_values(item: &Node, keys: &[Text], values: &[Text]) -> bool {
    !values.is_empty()
        && keys
            .iter()
            .zip(values)
            .all(|(key, value)| item.get(key).is_some_and(|found| value.is_empty() || found.text() == value))
}

/// Puts `item` in the place of those that have `values`, or else at the end.
fn put(items: &mut Vec<Node>, item: Node, keys: &[Text], values: &[Text]) {
    let mut matching = items.iter_mut().filter(|other| has_values(other, keys, values)).peekable();
    if matching.peek().is_none() {
        items.push(item);
    } else {
        matching.for_each(|other| *other = item.clone());
    }
}

fn join_scalars(new: &[Node], old: &[Node]) -> Result<Vec<Node>> {
    let mut joined: Vec<Node> = Vec::new();
    for item in new.iter().chain(old).filter(|item| !item.is_nothing()) {
        if item.as_scalar().is_none() {
            return Err(
                problem!("this list is merged by value, so its items cannot be {}", item.describe()).at(item.mark())
            );
        }
        match joined.iter_mut().find(|other| other.text() == item.text()) {
            Some(other) => *other = item.clone(),
            None => joined.push(item.clone()),
        }
    }
    Ok(joined)
}

/// A merge puts quotes on each text in its way that YAML 1.1 would read as something else. They
/// make a string of what a replacement wrote there, and of what a later patch writes.
fn quoted(scalar: &Scalar) -> Option<Scalar> {
    let is_bare_text =
        matches!(scalar.tag, Tag::Str | Tag::Open) && scalar.style == Style::Plain && !scalar.text.is_empty();
    (is_bare_text && reads_as_other(&scalar.text)).then(|| Scalar { style: Style::DoubleQuoted, ..scalar.clone() })
}

fn reads_as_other(text: &str) -> bool {
    // Such a text is without quotes only where it has been written over a plain one.
    let has_syntax = text.contains(": ")
        || text.ends_with([':', '-'])
        || text.contains("- ")
        || text.starts_with(['[', '{', '#', '?', '&', ' ']);
    match has_syntax && !text.contains('\n') {
        true => parse_one(&SourceFile::embedded(text, None), Dialect::Config)
            .is_ok_and(|read| read.describe() != "a string"),
        false => !matches!(resolve(text, Dialect::Config), Tag::Str | Tag::Timestamp),
    }
}
