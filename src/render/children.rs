//! The Flux Kustomizations among a render's objects, to be rendered in their turn.

use std::path::Path;
use std::sync::Arc;

use super::context::Context;
use super::effective::{ClusterId, Effective};
use super::partial;
use super::query::{Attempt, catch};
use super::rendered::{Rendered, Resource};
use super::survey::with_survey;
use crate::diagnostic::Result;
use crate::flux::{Spec, is_kustomization};

/// A Kustomization that is waiting for its render.
#[derive(Clone)]
pub struct Child {
    /// Only an outline, if it cannot be read.
    pub spec: Arc<Spec>,
    /// `Err` says why it cannot be rendered.
    pub placed: Result<Effective>,
    /// Whether it is written as a Kustomization, and not only implied by its cluster.
    pub is_declared: bool,
}

/// A folder that belongs to no cluster is the root of one.
pub fn cluster_of(context: &Context, folder: &Path, parent: Option<&Effective>) -> Result<ClusterId> {
    match parent.and_then(|parent| parent.cluster.clone()) {
        Some(cluster) => Ok(cluster),
        None => Ok(ClusterId { root: context.root_of(folder)?, entry: folder.to_owned() }),
    }
}

pub fn of(context: &Context, rendered: &Rendered, parent: Option<&Effective>) -> Attempt<Vec<Child>> {
    let mut children = Vec::new();
    let Some(folder) = &rendered.folder else { return Ok(children) };
    let unresolved = partial::users_of_unresolved(rendered);
    for (position, Resource { object, secret_values, has_placeholders, .. }) in rendered.resources.iter().enumerate() {
        if !is_kustomization(&object.node) {
            continue;
        }
        let is_partial =
            *has_placeholders || unresolved.contains(&position) || parent.is_some_and(|parent| parent.is_partial);
        let spec = match Spec::read(&object.node) {
            Ok(spec) => spec,
            Err(error) => {
                children.push(Child {
                    spec: Arc::new(Spec::outline(&object.node)),
                    placed: Err(partial::excuse(error, is_partial)),
                    is_declared: true,
                });
                continue;
            }
        };
        let cluster = cluster_of(context, folder, parent)?;
        let placed = catch(with_survey(context, &cluster.root, |survey| survey.place_in(context, &cluster, &spec)))?;
        let above = parent.map_or(std::slice::from_ref(&cluster.entry), |parent| &parent.files);
        let placed = placed.map_err(|error| partial::excuse(error, is_partial)).map(|placed| Effective {
            files: [above, &placed.files].concat(),
            secrets: secret_values.clone(),
            is_partial,
            ..placed
        });
        children.push(Child { spec: Arc::new(spec), placed, is_declared: true });
    }
    Ok(children)
}

/// Those of a Kustomization whose own render has failed, so that its failure hides no other.
pub fn of_failed(context: &Context, folder: &Path, parent: Option<&Effective>) -> Attempt<Vec<Child>> {
    let cluster = cluster_of(context, folder, parent)?;
    let is_in_cluster = parent.is_some_and(|parent| parent.cluster.is_some());
    let name = if is_in_cluster { parent.and_then(Effective::known_spec).map(|spec| spec.id()) } else { None };
    with_survey(context, &cluster.root, |survey| survey.children_of(context, &cluster, name))
}
