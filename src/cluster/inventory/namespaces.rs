//! The namespaces that a render's objects go to, and which of them the command line has decided.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::change::Key;
use crate::render::Rendered;
use crate::yaml::Text;

/// Where a render's variables come from.
#[derive(Clone, Copy, PartialEq)]
pub enum Variables {
    FromSpec,
    /// Two runs of the same files may then put the objects in different namespaces.
    AlsoFromFlags,
}

#[derive(Default)]
pub struct Namespaces {
    /// That with the most objects first.
    pub(super) all: Vec<Text>,
    /// Those that `-n`, the context or a flag's variable has put objects in. The files alone say
    /// nothing about these, so two people may each have their own.
    pub(super) chosen: BTreeSet<Text>,
}

impl Namespaces {
    /// `keys` are those of the objects of `rendered`, of which some have been given `default`.
    pub fn of(rendered: &Rendered, keys: &[&Key], default: &str, variables: Variables) -> Self {
        let mut counts: FxHashMap<&Text, usize> = FxHashMap::default();
        for key in keys.iter().filter(|key| !key.namespace.is_empty()) {
            *counts.entry(&key.namespace).or_default() += 1;
        }
        let mut chosen = BTreeSet::new();
        let mut without_namespace = FxHashSet::default();
        for resource in &rendered.resources {
            let id = &resource.object.id;
            if id.namespace.is_empty() {
                without_namespace.insert((&id.gvk.kind, &id.name));
            } else if resource.has_variable_namespace && variables == Variables::AlsoFromFlags {
                chosen.insert(id.namespace.clone());
            }
        }
        if keys.iter().any(|key| key.namespace == default && without_namespace.contains(&(&key.kind, &key.name))) {
            chosen.insert(default.into());
        }
        // A kind that has no namespace ignores the one that is written.
        chosen.retain(|namespace| counts.contains_key(namespace));
        let mut all: Vec<Text> = counts.keys().copied().cloned().collect();
        all.sort_by_key(|namespace| (Reverse(counts[namespace]), namespace.clone()));
        Self { all, chosen }
    }

    /// That with the most objects.
    pub fn main(&self) -> Option<&Text> {
        self.all.first()
    }

    pub fn contains(&self, namespace: &str) -> bool {
        self.all.iter().any(|known| known == namespace)
    }
}
