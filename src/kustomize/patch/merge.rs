//! kustomize's strategic merge, which is not quite the API server's.
//!
//! It goes through the whole object and not only the patched part, so it also drops empty values
//! and repeated list items there. Items that the patch names move to the front of their list.

use rustc_hash::FxHashMap;

use super::merge_keys::MergeKeys;
use super::schema::{Position, Schema};
use crate::diagnostic::{Result, SourceFile, problem};
use crate::kustomize::object::id::Gvk;
use crate::yaml::{Dialect, KeyIndex, Map, Node, Scalar, Style, Tag, Text, parse_one, resolve};

const DIRECTIVE: &str = "$patch";

/// `target` with `patch` merged in; `None` when the patch deletes it.
pub fn merge(target: &Node, patch: &Node, schema: &Schema) -> Result<Option<Node>> {
    let outcome = Merger { schema }.node(Some(target), Some(patch), None)?;
    Ok(outcome.into_node(Some(target)))
}

/// What a merge does to one node of the target. A node that is kept stays shared.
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

/// Walks the target and the patch side by side. Either may have nothing at a given place.
struct Merger<'a> {
    schema: &'a Schema,
}

impl<'a> Merger<'a> {
    fn node(&self, target: Option<&Node>, patch: Option<&Node>, position: Option<Position<'a>>) -> Result<Outcome> {
        if patch.is_some_and(Node::is_null) {
            return Ok(Outcome::Removed);
        }
        let non_null_target = target.filter(|target| !target.is_null());
        match (non_null_target, patch) {
            // A null that is spelt out stays, and a key with nothing after it goes.
            (None, None) if target.is_some_and(|null| !null.text().is_empty()) => Ok(Outcome::Kept),
            (None, None) => Ok(Outcome::Removed),
            (Some(Node::Scalar(old)), None) => match with_quotes_added(old) {
                Some(quoted) => Ok(Outcome::Changed(quoted.into())),
                None => Ok(Outcome::Kept),
            },
            (None | Some(Node::Scalar(_)), Some(Node::Scalar(new))) => {
                let mut scalar = match target {
                    Some(Node::Scalar(old)) => old.clone(),
                    _ => with_quotes_added(new).unwrap_or_else(|| new.clone()),
                };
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

    /// An object of a known kind is recognised wherever it is embedded.
    fn position_by_kind(&self, node: Option<&Node>) -> Option<Position<'a>> {
        let node = node?;
        self.schema.root(&Gvk::new(node.get("apiVersion")?.text(), node.get("kind")?.text()))
    }

    fn map(&self, target: Option<&Node>, patch: Option<&Node>, position: Option<Position<'a>>) -> Result<Outcome> {
        let position = position.or_else(|| self.position_by_kind(target)).or_else(|| self.position_by_kind(patch));
        let target = match directive(patch)? {
            Directive::Delete => return Ok(Outcome::Removed),
            Directive::Replace => None,
            Directive::Merge => target.and_then(Node::as_map),
        };
        let patch = patch.and_then(Node::as_map);
        let patch_keys = patch.map(KeyIndex::new);
        let mut changed = match target {
            Some(target) => self.existing_fields(target, patch_keys.as_ref(), position)?,
            None => Some(Vec::new()),
        };
        if let (Some(patch), Some(patch_keys)) = (patch, &patch_keys) {
            let target_keys = target.map(KeyIndex::new);
            for (index, (key, value)) in patch.entries().iter().enumerate() {
                // Of two equal keys in the patch, only the first is added to a mapping that exists.
                let is_new = target_keys.as_ref().is_none_or(|known| {
                    known.get(&key.text).is_none() && patch_keys.position(&key.text) == Some(index)
                });
                if key.text == DIRECTIVE || !is_new {
                    continue;
                }
                let outcome = self.node(None, Some(value), field_position(position, key))?;
                let entries = changed.get_or_insert_with(|| target.map(Map::entries).unwrap_or_default().to_vec());
                if let Some(value) = outcome.into_node(None) {
                    entries.push((key.clone(), value));
                }
            }
        }
        match (changed, target.or(patch)) {
            (Some(entries), Some(model)) => Ok(Outcome::Changed(model.with_entries(entries).into())),
            _ => Ok(Outcome::Kept),
        }
    }

    /// The target's own fields after the merge; `None` if all of them are kept.
    fn existing_fields(
        &self,
        target: &Map,
        patch: Option<&KeyIndex<'_>>,
        position: Option<Position<'a>>,
    ) -> Result<Option<Vec<(Scalar, Node)>>> {
        let mut changed = None;
        for (index, (key, old)) in target.entries().iter().enumerate() {
            let new = match patch {
                Some(patch) if key.text != DIRECTIVE => patch.get(&key.text),
                _ => None,
            };
            // Most fields are scalars that the patch leaves alone, and those need no look-up.
            let inner = if old.is_scalar() && new.is_none() { None } else { field_position(position, key) };
            let outcome = self.node(Some(old), new, inner)?;
            if changed.is_none() && matches!(outcome, Outcome::Kept) {
                continue;
            }
            let entries = changed.get_or_insert_with(|| target.entries()[..index].to_vec());
            if let Some(value) = outcome.into_node(Some(old)) {
                entries.push((key.clone(), value));
            }
        }
        Ok(changed)
    }

    fn list(&self, target: Option<&Node>, patch: Option<&Node>, position: Option<Position<'a>>) -> Result<Outcome> {
        let Some(keys) = position.and_then(Position::merge_keys) else {
            // A list that the schema does not say to merge is replaced whole.
            return Ok(patch.cloned().map_or(Outcome::Kept, Outcome::Changed));
        };
        let mut new = patch.map(Node::items).unwrap_or_default().to_vec();
        let mut old = target.map(|target| target.items().to_vec());
        if old.is_some() {
            match take_list_directive(&mut new)? {
                Directive::Delete => return Ok(Outcome::Removed),
                Directive::Replace => old = None,
                Directive::Merge => {}
            }
        }
        let items = if keys.is_empty() {
            join_scalars(&new, &old.unwrap_or_default())?
        } else {
            self.join_by_key(old, new, keys, position.and_then(Position::item))?
        };
        if target.is_some_and(|target| are_shared(target.items(), &items)) {
            return Ok(Outcome::Kept);
        }
        match target.or(patch) {
            Some(Node::Seq(model)) => Ok(Outcome::Changed(model.with_items(items).into())),
            _ => Ok(Outcome::Kept),
        }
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
        if let (Some(old), [key]) = (&old, keys)
            && let (Some(old_items), Some(new_items)) = (by_distinct_key(old, key), by_distinct_key(&new, key))
        {
            let only_old = old.iter().filter(|item| !new_items.contains_key(item.text_at(&[key])));
            let pairs = new.iter().map(|item| (old_items.get(item.text_at(&[key])).copied(), Some(item)));
            return self.join_pairs(pairs.chain(only_old.map(|item| (Some(item), None))), position);
        }
        // With no list to patch, the patch's items stand in for the target's.
        let is_new_list = old.is_none();
        let mut old = old.unwrap_or_else(|| std::mem::take(&mut new));
        let (keys, identities) = MergeKeys::of_items(new.iter().chain(&old), keys);
        let mut joined: Vec<Node> = Vec::with_capacity(identities.len());
        for identity in &identities {
            let old_index = old.iter().position(|item| keys.identifies(item, identity));
            let target = old_index.map(|index| &old[index]);
            let patch = new.iter().find(|item| keys.identifies(item, identity));
            let merged = if is_new_list {
                self.node(None, target, position)?.into_node(None)
            } else {
                self.node(target, patch, position)?.into_node(target)
            };
            let Some(merged) = merged.filter(|merged| !merged.is_nothing()) else {
                old.retain(|item| !item.is_nothing() && !keys.has_values(item, identity));
                continue;
            };
            let replaces = matches!(directive(patch), Ok(Directive::Replace));
            if !replaces && let Some(index) = old_index {
                old[index] = merged.clone();
            }
            keys.replace_or_push(&mut joined, merged, identity);
        }
        lay_over(&mut joined, old, &keys)?;
        Ok(joined)
    }

    /// What [`join_by_key`](Self::join_by_key) comes to if no item lacks its key or shares it, in linear time.
    fn join_pairs<'n>(
        &self,
        pairs: impl Iterator<Item = (Option<&'n Node>, Option<&'n Node>)>,
        position: Option<Position<'a>>,
    ) -> Result<Vec<Node>> {
        let mut joined = Vec::new();
        for (target, patch) in pairs {
            let Some(merged) =
                self.node(target, patch, position)?.into_node(target).filter(|merged| !merged.is_nothing())
            else {
                continue;
            };
            match (target, directive(patch)) {
                (Some(target), Ok(Directive::Replace)) => joined.push(target.clone()),
                _ => joined.push(merged),
            }
        }
        Ok(joined)
    }
}

/// `None` unless each item has a value of its own for `key`.
fn by_distinct_key<'n>(items: &'n [Node], key: &str) -> Option<FxHashMap<&'n str, &'n Node>> {
    let by_key = FxHashMap::from_iter(items.iter().map(|item| (item.text_at(&[key]), item)));
    (by_key.len() == items.len() && !by_key.contains_key("")).then_some(by_key)
}

/// The second step of [`Merger::join_by_key`].
fn lay_over(joined: &mut Vec<Node>, own_items: Vec<Node>, keys: &MergeKeys) -> Result<()> {
    for item in own_items.into_iter().filter(|item| !item.is_null()) {
        if item.as_map().is_none() {
            let key = &keys.names()[0];
            return Err(problem!("this list is merged by {key}, so its items must be mappings").at(item.mark()));
        }
        let values = keys.values_of(&item);
        if values.is_empty() {
            // kustomize loses every item before one that has no key.
            joined.clear();
        } else if keys.names().len() > 1 {
            joined.retain(|other| !keys.has_values(other, &values));
        }
        keys.replace_or_push(joined, item, &values);
    }
    Ok(())
}

fn field_position<'a>(parent: Option<Position<'a>>, key: &Scalar) -> Option<Position<'a>> {
    parent?.field(&key.text)
}

/// An item that is only a directive speaks for the whole list, if no item before it has one.
/// Takes out every item with that directive.
fn take_list_directive(items: &mut Vec<Node>) -> Result<Directive> {
    let holder = match items.iter().find(|item| item.get(DIRECTIVE).is_some()) {
        Some(first) if first.entries().len() == 1 => first.clone(),
        _ => return Ok(Directive::Merge),
    };
    items.retain(|item| item.text_at(&[DIRECTIVE]) != holder.text_at(&[DIRECTIVE]));
    directive(Some(&holder))
}

fn are_shared(old: &[Node], new: &[Node]) -> bool {
    old.len() == new.len() && old.iter().zip(new).all(|(old, new)| old.is_shared_with(new))
}

fn join_scalars(new: &[Node], old: &[Node]) -> Result<Vec<Node>> {
    let mut joined: Vec<Node> = Vec::new();
    for item in new.iter().chain(old).filter(|item| !item.is_nothing()) {
        if !item.is_scalar() {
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
fn with_quotes_added(scalar: &Scalar) -> Option<Scalar> {
    let is_bare_text =
        matches!(scalar.tag, Tag::Str | Tag::Open) && scalar.style == Style::Plain && !scalar.text.is_empty();
    if is_bare_text && reads_as_non_string(&scalar.text) {
        Some(Scalar { style: Style::DoubleQuoted, ..scalar.clone() })
    } else {
        None
    }
}

fn reads_as_non_string(text: &str) -> bool {
    // Such a text is without quotes only where it has been written over a plain one.
    let has_syntax = text.contains(": ")
        || text.ends_with([':', '-'])
        || text.contains("- ")
        || text.starts_with(['[', '{', '#', '?', '&', ' ']);
    if has_syntax && !text.contains('\n') {
        let read = parse_one(&SourceFile::embedded(text, None), Dialect::Config);
        return read.is_ok_and(|node| node.describe() != "a string");
    }
    !matches!(resolve(text, Dialect::Config), Tag::Str | Tag::Timestamp)
}
