//! Objects that are the same one once variables are substituted.

use rustc_hash::FxHashMap;

use crate::diagnostic::Result;
use crate::kustomize::{Duplicates, Object};
use crate::render::request::Request;

/// Which objects of a list are copies of an earlier one.
pub struct Copies {
    /// For each object, the position of the first with its identity.
    firsts: Vec<usize>,
    /// The positions of those that are the first.
    originals: Vec<usize>,
}

/// Under [`Duplicates::Skip`], the first object of an identity is marked as having a copy.
pub fn find(objects: &mut [Object], request: &Request) -> Result<Copies> {
    let is_moved = request.overrides.namespace.is_some();
    let cause = if is_moved {
        "`--target-namespace` or a substitution makes them one object"
    } else {
        "their names are the same only after substitution"
    };
    let mut seen = FxHashMap::with_capacity_and_hasher(objects.len(), Default::default());
    let mut firsts = Vec::with_capacity(objects.len());
    for (position, object) in objects.iter().enumerate() {
        firsts.push(*seen.entry(object.id.essence()).or_insert(position));
    }
    let mut originals = Vec::with_capacity(objects.len());
    for (position, &first) in firsts.iter().enumerate() {
        if position == first {
            originals.push(position);
            continue;
        }
        let copy = objects[position].clone();
        let duplicates = if is_moved && copy.id.gvk.is_core("Namespace") {
            Duplicates::Identical
        } else {
            request.kustomize.duplicates
        };
        let settled = duplicates.settle(&mut objects[first], &copy);
        settled.map_err(|error| error.help(cause))?;
    }
    Ok(Copies { firsts, originals })
}

impl Copies {
    /// Removes the copies from a list that has an item for each object.
    pub fn remove_from<T: Clone>(&self, items: &mut Vec<T>) {
        if self.originals.len() < items.len() {
            *items = self.originals.iter().map(|position| items[*position].clone()).collect();
        }
    }

    /// Where an object, or the first with its identity, is once the copies have been removed.
    pub fn position_after_removal(&self, position: usize) -> usize {
        self.originals.partition_point(|original| *original < self.firsts[position])
    }
}
