//! Objects that are the same one once variables are substituted.

use rustc_hash::FxHashMap;

use crate::diagnostic::Result;
use crate::kustomize::{Duplicates, Object};

/// For each object, the position of the first with its identity. Under [`Duplicates::Skip`], that
/// first one is marked as having a copy.
pub fn firsts(objects: &mut [Object], duplicates: Duplicates) -> Result<Vec<usize>> {
    let mut seen = FxHashMap::with_capacity_and_hasher(objects.len(), Default::default());
    let identities = objects.iter().map(|object| object.id.essence());
    let firsts: Vec<usize> =
        identities.enumerate().map(|(position, identity)| *seen.entry(identity).or_insert(position)).collect();
    for (position, first) in firsts.iter().enumerate().filter(|(position, first)| position != *first) {
        let copy = objects[position].clone();
        let settled = duplicates.settle(&mut objects[*first], &copy);
        settled.map_err(|error| error.help("their names are the same only after substitution"))?;
    }
    Ok(firsts)
}
