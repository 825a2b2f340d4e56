//! Whether an inventory of this folder is that of this run's copy of it.
//!
//! The objects may be in other namespaces because the files have moved them, and are then ours to
//! prune. Or someone has applied a copy of their own there, which must be left alone.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::contents::Inventory;
use super::namespaces::Namespaces;
use crate::change::Key;
use crate::yaml::Text;

/// Where a run puts its objects.
pub(super) struct Placement<'a> {
    pub keys: &'a [&'a Key],
    pub namespaces: &'a Namespaces,
    /// Where it would begin a new inventory.
    pub home: &'a str,
}

/// The run that last wrote an inventory, compared with this one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LastRun {
    /// From this checkout, and no flag differs. So only the files can have moved the objects.
    SameCommand,
    /// From this checkout, but one of the two has flags for variables.
    SameButForVariables,
    Unrelated,
}

impl Placement<'_> {
    pub fn fits(&self, inventory: &Inventory, last_run: LastRun) -> bool {
        let has_chosen = !self.namespaces.chosen.is_empty();
        match inventory.header().chosen_namespaces.as_ref().filter(|theirs| !theirs.is_empty()) {
            Some(theirs) if has_chosen => self.has_chosen_alike(theirs, inventory),
            _ if last_run == LastRun::SameCommand => true,
            // The files may now name the namespaces that were chosen then.
            Some(theirs) if theirs.iter().any(|namespace| inventory.lists_objects_in(namespace)) => {
                theirs.iter().all(|namespace| self.namespaces.contains(namespace))
            }
            _ if has_chosen => self.fits_entries(inventory),
            _ => last_run == LastRun::SameButForVariables || self.is_near(inventory),
        }
    }

    /// With no object in any namespace, `-n` and the context decide only where a new inventory is kept.
    pub fn is_same_cluster_wide(&self, inventory: &Inventory) -> bool {
        self.namespaces.main().is_none()
            && inventory.entries().all(|(key, _)| key.namespace.is_empty())
            && self.keys.iter().any(|key| inventory.get(key).is_some())
    }

    /// The files may have added a namespace, or dropped one.
    fn has_chosen_alike(&self, theirs: &BTreeSet<Text>, inventory: &Inventory) -> bool {
        let ours = &self.namespaces.chosen;
        let is_within = ours.is_subset(theirs) || theirs.is_subset(ours);
        ours == theirs || (is_within && !self.is_copy_in_other_namespace(inventory))
    }

    /// Whether it lists an object that this run puts into another namespace instead.
    fn is_copy_in_other_namespace(&self, inventory: &Inventory) -> bool {
        let rendered: FxHashSet<&Key> = self.keys.iter().copied().collect();
        let names: FxHashSet<_> = self.keys.iter().map(|key| (&key.group, &key.kind, &key.name)).collect();
        inventory
            .entries()
            .any(|(key, _)| !rendered.contains(key) && names.contains(&(&key.group, &key.kind, &key.name)))
    }

    /// For one that does not say which namespaces were chosen for it.
    fn fits_entries(&self, inventory: &Inventory) -> bool {
        let is_chosen = |key: &Key| self.namespaces.chosen.contains(&key.namespace);
        let lists_a_chosen_object = self.keys.iter().any(|key| is_chosen(key) && inventory.get(key).is_some());
        let is_in_our_namespaces = |key: &Key| key.namespace.is_empty() || self.namespaces.contains(&key.namespace);
        lists_a_chosen_object
            || (self.is_near(inventory) && inventory.entries().all(|(key, _)| is_in_our_namespaces(key)))
    }

    fn is_near(&self, inventory: &Inventory) -> bool {
        inventory.namespace() == self.home
            || self.namespaces.main().is_some_and(|main| inventory.lists_objects_in(main))
    }
}

#[cfg(test)]
mod tests {
    use super::super::format::{Entry, Location};
    use super::LastRun::{SameButForVariables, SameCommand, Unrelated};
    use super::*;

    /// Each word is `NAMESPACE/NAME`, with a `*` before it if the namespace was chosen. The first is the main one.
    fn run(objects: &str) -> (Vec<Key>, Namespaces) {
        let (mut keys, mut namespaces) = (Vec::new(), Namespaces::default());
        for word in objects.split(' ') {
            let (namespace, name) = word.trim_start_matches('*').split_once('/').unwrap();
            keys.push(Key::new("", "ConfigMap", namespace, name));
            namespaces.all.push(namespace.into());
            if word.starts_with('*') {
                namespaces.chosen.insert(namespace.into());
            }
        }
        (keys, namespaces)
    }

    fn left_by(objects: &str) -> Inventory {
        let (keys, namespaces) = run(objects);
        let mut inventory = Inventory::new(Location { namespace: namespaces.all[0].clone(), ..Location::default() });
        for key in &keys {
            inventory.set(key, Some(Entry::default()));
        }
        inventory.note_chosen(&namespaces);
        inventory
    }

    #[test]
    fn a_move_is_told_from_a_second_copy() {
        for (case, then, now, last_run, expected) in [
            ("the same flag", "*a/web", "*a/api", Unrelated, true),
            ("another flag", "*a/web", "*b/web", SameButForVariables, false),
            ("another flag, and a fixed namespace", "x/db *a/web", "x/db *b/web", Unrelated, false),
            ("the files add a namespace", "*a/web", "*a/web *b/db", Unrelated, true),
            ("a copy that shares one", "*a/web *a/db", "*b/web *a/db", Unrelated, false),
            ("the files move them", "a/web", "b/web", SameCommand, true),
            ("and there are variables", "a/web", "b/web", SameButForVariables, true),
            ("a branch with its own namespace", "a/web", "b/web", Unrelated, false),
            ("a colleague", "a/web", "a/api", Unrelated, true),
            ("the files name what was chosen", "*a/web", "a/web", Unrelated, true),
            ("they name another", "*a/web", "b/web", SameButForVariables, false),
            ("with the same command", "*a/web", "b/web", SameCommand, true),
            ("the files leave it to the flag", "a/web", "*a/web", Unrelated, true),
            ("and rename the object", "a/web", "*a/api", Unrelated, true),
            ("and the flag differs", "a/web x/db", "x/db *b/web", Unrelated, false),
        ] {
            let (keys, namespaces) = run(now);
            let keys: Vec<&Key> = keys.iter().collect();
            let placement = Placement { keys: &keys, namespaces: &namespaces, home: &namespaces.all[0] };
            assert_eq!(placement.fits(&left_by(then), last_run), expected, "{case}");
        }
    }
}
