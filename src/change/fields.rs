//! The fields in which two renders of an object differ, fit to be shown.

use rustc_hash::FxHashMap;

use super::items::{self, Pair};
use super::path::{FieldPath, ItemKey, Step};
use super::veil::{Cover, ENCRYPTED, Veil, is_encrypted};
use crate::yaml::{self, Node, Text};

#[derive(PartialEq)]
pub struct FieldChange {
    pub path: FieldPath,
    pub edit: Edit,
}

#[derive(PartialEq)]
pub enum Edit {
    Added(Node),
    Removed(Node),
    Changed {
        before: Node,
        after: Node,
    },
    /// The keys of the items that a list has both times.
    Reordered {
        before: Vec<Text>,
        after: Vec<Text>,
    },
    /// It names the generated object with this stem, which has other content.
    NewSuffix(Text),
    Secret,
    Encrypted,
    /// It was encrypted, and is in the clear now.
    Decrypted,
}

/// One render of an object.
pub struct Side<'a> {
    pub node: &'a Node,
    pub veil: Veil<'a>,
}

/// The stem of each generated object that has been renamed, by its old name and by its new one.
pub type Stems<'a> = FxHashMap<&'a str, &'a str>;

pub fn field_changes(before: &Side<'_>, after: &Side<'_>, stems: &Stems<'_>) -> Vec<FieldChange> {
    let mut walk = Walk { old: &before.veil, new: &after.veil, stems, path: Vec::new(), changes: Vec::new() };
    walk.node(Some(before.node), Some(after.node), Cover::None);
    // sops rewrites its own record whenever a value changes.
    let is_envelope = |change: &FieldChange| change.path.starts_with(&["sops"]);
    if walk
        .changes
        .iter()
        .any(|change| !is_envelope(change) && matches!(change.edit, Edit::Encrypted | Edit::Decrypted))
    {
        walk.changes.retain(|change| !is_envelope(change));
    }
    walk.changes
}

struct Walk<'a> {
    old: &'a Veil<'a>,
    new: &'a Veil<'a>,
    stems: &'a Stems<'a>,
    path: Vec<Step>,
    changes: Vec<FieldChange>,
}

impl Walk<'_> {
    fn note(&mut self, edit: Edit) {
        self.changes.push(FieldChange { path: FieldPath(self.path.clone()), edit });
    }

    fn below(&mut self, step: Step, before: Option<&Node>, after: Option<&Node>, cover: Cover) {
        self.path.push(step);
        self.node(before, after, cover);
        self.path.pop();
    }

    fn node(&mut self, before: Option<&Node>, after: Option<&Node>, cover: Cover) {
        let depth = self.path.len();
        match (before, after) {
            _ if before == after => {}
            (Some(old @ Node::Map(_)), Some(new @ Node::Map(_))) if depth != 1 || cover != Cover::Encrypted => {
                self.mapping(old, new, cover);
            }
            (Some(Node::Seq(old)), Some(Node::Seq(new))) => self.list(old.items(), new.items(), cover),
            (Some(old), Some(new)) => self.note(self.replacement(old, new, cover)),
            (Some(old), None) => self.note(Edit::Removed(self.old.node(old, cover, depth))),
            (None, Some(new)) => self.note(Edit::Added(self.new.node(new, cover, depth))),
            (None, None) => {}
        }
    }

    fn mapping(&mut self, before: &Node, after: &Node, cover: Cover) {
        let depth = self.path.len();
        let mut old: FxHashMap<_, _> = before.entries().iter().map(|(key, value)| (&key.text, value)).collect();
        for (key, value) in after.entries() {
            let earlier = old.remove(&key.text);
            if earlier != Some(value) {
                let cover = self.new.cover(cover, depth, &key.text);
                self.below(Step::Key(self.new.text(&key.text)), earlier, Some(value), cover);
            }
        }
        for (key, value) in before.entries().iter().filter(|(key, _)| old.contains_key(&key.text)) {
            self.below(Step::Key(self.old.text(&key.text)), Some(value), None, self.old.cover(cover, depth, &key.text));
        }
    }

    fn list(&mut self, before: &[Node], after: &[Node], cover: Cover) {
        let mut keys = items::keys_of([before, after]);
        // An item that is known by the name of a generated object is the same one under its next name.
        let is_renamed = |item: &Node| keys.iter().any(|key| self.stems.contains_key(item.text_at(&[key])));
        if cover != Cover::None || before.iter().any(is_renamed) {
            keys = &[];
        }
        let pairs = items::pairs(before, after, keys);
        for pair in &pairs {
            let (old, new) = (pair.before.map(|at| &before[at]), pair.after.map(|at| &after[at]));
            let step = match (old, new) {
                (_, Some(item)) if !keys.is_empty() => Step::Item(item_keys(item, keys, self.new)),
                (Some(item), _) if !keys.is_empty() => Step::Item(item_keys(item, keys, self.old)),
                _ => Step::Index(pair.after.or(pair.before).unwrap_or_default()),
            };
            self.below(step, old, new, cover);
        }
        let mut kept: Vec<usize> = pairs.iter().filter_map(|Pair { before, after }| after.and(*before)).collect();
        if kept.is_sorted() {
            return;
        }
        let name = |at: &usize| -> Text {
            let values = item_keys(&before[*at], keys, self.old).into_iter().map(|key| key.value);
            Vec::from_iter(values).join("/").into()
        };
        let new_order = kept.iter().map(name).collect();
        kept.sort_unstable();
        self.note(Edit::Reordered { before: kept.iter().map(name).collect(), after: new_order });
    }

    fn replacement(&self, old: &Node, new: &Node, cover: Cover) -> Edit {
        if let Some(stem) = self.stems.get(old.text())
            && self.stems.get(new.text()) == Some(stem)
        {
            return Edit::NewSuffix(self.new.text(stem));
        }
        let (before, after) = (self.old.node(old, cover, self.path.len()), self.new.node(new, cover, self.path.len()));
        if cover == Cover::Encrypted {
            return Edit::Encrypted;
        }
        if is_encrypted(old.text()) && !is_encrypted(new.text()) && before == Node::string(ENCRYPTED) {
            return Edit::Decrypted;
        }
        if before != after {
            return Edit::Changed { before, after };
        }
        if is_encrypted(new.text()) { Edit::Encrypted } else { Edit::Secret }
    }
}

fn item_keys(item: &Node, keys: &[&str], veil: &Veil<'_>) -> Vec<ItemKey> {
    keys.iter().map(|key| ItemKey { field: (*key).into(), value: veil.text(item.text_at(&[key])) }).collect()
}

impl FieldChange {
    /// Equal exactly for equal changes.
    pub fn fingerprint(&self) -> String {
        let edit = match &self.edit {
            Edit::Added(value) => format!("+{}", yaml::to_json(value)),
            Edit::Removed(value) => format!("-{}", yaml::to_json(value)),
            Edit::Changed { before, after } => format!("-{}+{}", yaml::to_json(before), yaml::to_json(after)),
            Edit::Reordered { before, after } => format!("{before:?}{after:?}"),
            Edit::NewSuffix(stem) => format!("suffix {stem}"),
            Edit::Decrypted => "decrypted".to_owned(),
            Edit::Secret => "secret".to_owned(),
            Edit::Encrypted => "encrypted".to_owned(),
        };
        format!("{} {edit}", self.path)
    }
}
