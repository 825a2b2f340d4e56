//! Finding the objects that a patch is for, and naming near ones when there is none.

use crate::diagnostic::{Result, problem};
use crate::kustomize::object::id::Id;
use crate::kustomize::object::identify;
use crate::kustomize::object::set::ObjectSet;
use crate::kustomize::patch::schema::Schema;
use crate::kustomize::select::{Matcher, Selector};
use crate::yaml::Node;

pub struct Target {
    /// As written, for messages.
    pub selector: Selector,
    pub matcher: Matcher,
}

impl Target {
    pub fn new(selector: &Selector) -> Result<Self> {
        Ok(Self { matcher: selector.compile()?, selector: selector.clone() })
    }
}

/// The position of the one object that a patch names.
pub fn named_by(patch: &Node, set: &ObjectSet, schema: &Schema) -> Result<usize> {
    let id = identify(patch, schema);
    match set.ever_called(&id).as_slice() {
        &[position] => Ok(position),
        [] => Err(problem!("the patch is for {id} ({}), and there is no such object", id.gvk.api_version())
            .at(patch.mark())
            .help_if(nearest_objects(&id.gvk.kind, &id.name, set))),
        several => {
            let error =
                problem!("the patch is for {id}, and {} objects have been called that", several.len()).at(patch.mark());
            Err(set.point_out(several, error))
        }
    }
}

/// A hint that names up to three objects which might have been meant.
pub fn nearest_objects(kind: &str, name: &str, set: &ObjectSet) -> Option<String> {
    let mut near: Vec<(usize, &Id)> = Vec::new();
    for object in set.objects().iter().filter(|object| !object.is_deleted()) {
        if let Some(least) = object.ids().filter_map(|id| distance(kind, name, id)).min() {
            near.push((least, &object.id));
        }
    }
    if near.is_empty() {
        return None;
    }
    near.sort_by_key(|(distance, _)| *distance);
    let names: Vec<String> = near.iter().take(3).map(|(_, id)| format!("{id} ({})", id.gvk.api_version())).collect();
    Some(format!("nearest: {}", names.join(", ")))
}

/// How many letters `id` is from what was asked for; `None` if it is too far to mention.
fn distance(kind: &str, name: &str, id: &Id) -> Option<usize> {
    const FOR_ANOTHER_KIND: usize = 3;
    // Edit distance is slow, and names of very different lengths are far apart anyway.
    let letters =
        if name.len().abs_diff(id.name.len()) > 16 { name.len() } else { strsim::osa_distance(name, &id.name) };
    if letters > name.len() / 2 {
        return None;
    }
    let is_same_kind = kind.is_empty() || id.gvk.kind == kind;
    Some(if is_same_kind { letters } else { letters + FOR_ANOTHER_KIND })
}
