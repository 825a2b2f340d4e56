//! A fix is rendered before it is written, and must change nothing but its annotation.

use crate::diagnostic::{Code, Diagnostic, problem};
use crate::render::{Resource, Visit};
use crate::review::restarts::{TEMPLATE, VARIABLES_ANNOTATION};
use crate::yaml::Node;

/// What a fix would do to a Kustomization besides, if anything.
pub fn harm_between(before: &Visit, after: &Visit) -> Option<Diagnostic> {
    let before = before.outcome.as_ref().ok()?;
    let after = match &after.outcome {
        Ok(after) => after,
        Err(error) => return Some(error.clone()),
    };
    let is_new = |warning: &&Diagnostic| before.warnings.iter().all(|old| old.identity() != warning.identity());
    if let Some(warning) = after.warnings.iter().filter(|warning| warning.code == Code::LeftOutOfSource).find(is_new) {
        return Some(warning.clone());
    }
    if before.resources.len() != after.resources.len() {
        return Some(problem!("other objects would be rendered"));
    }
    let mut pairs = before.resources.iter().zip(&after.resources);
    let (changed, _) = pairs.find(|(old, new)| old.object.node != new.object.node && essence(old) != essence(new))?;
    Some(changed.object.blame(problem!("kustomize would change more of {} than the annotation", changed.object.id)))
}

fn essence(resource: &Resource) -> Node {
    let mut node = resource.object.node.clone();
    if let Some(template) = node.at_mut(&TEMPLATE) {
        template.make_map_at(&["metadata", "annotations"]).remove(VARIABLES_ANNOTATION);
    }
    drop_nulls(&mut node);
    node
}

/// A patch drops them, and the API server would too.
fn drop_nulls(node: &mut Node) {
    match node {
        Node::Scalar(_) => {}
        Node::Seq(seq) => {
            for item in seq.items_mut() {
                drop_nulls(item);
            }
        }
        Node::Map(map) => {
            map.entries_mut().retain(|(_, value)| !value.is_null());
            for (_, value) in map.entries_mut() {
                drop_nulls(value);
            }
        }
    }
}
