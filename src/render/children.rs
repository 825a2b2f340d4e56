//! The Flux Kustomizations among a render's objects, to be rendered in their turn.

use std::path::Path;
use std::sync::Arc;

use super::context::Context;
use super::effective::{ClusterId, Effective};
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
fn cluster_of(context: &Context, folder: &Path, parent: Option<&Effective>) -> Result<ClusterId> {
    match parent.and_then(|parent| parent.cluster.clone()) {
        Some(cluster) => Ok(cluster),
        None => Ok(ClusterId { root: context.root_of(folder)?, entry: folder.to_owned() }),
    }
}

pub fn of(context: &Context, rendered: &Rendered, parent: Option<&Effective>) -> Attempt<Vec<Child>> {
    let mut children = Vec::new();
    let Some(folder) = &rendered.folder else { return Ok(children) };
    for Resource { object, secret_values, .. } in &rendered.resources {
        if !is_kustomization(&object.node) {
            continue;
        }
        let spec = match Spec::read(&object.node) {
            Ok(spec) => spec,
            Err(error) => {
                children.push(Child {
                    spec: Arc::new(Spec::outline(&object.node)),
                    placed: Err(error),
                    is_declared: true,
                });
                continue;
            }
        };
        let cluster = cluster_of(context, folder, parent)?;
        let placed = catch(with_survey(context, &cluster.root, |survey| survey.place_in(context, &cluster, &spec)))?;
        let above = parent.map_or(std::slice::from_ref(&cluster.entry), |parent| &parent.files);
        let placed = placed.map(|placed| Effective {
            files: [above, &placed.files].concat(),
            secrets: secret_values.clone(),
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
    let name = parent.and_then(Effective::known_spec).map(|spec| spec.id()).filter(|_| is_in_cluster);
    with_survey(context, &cluster.root, |survey| survey.children_of(context, &cluster, name))
}
