//! Patching one object, with the effects that a patch has on what kustomize hides in annotations.

use super::Renaming;
use crate::diagnostic::Result;
use crate::kustomize::object::trail::{Stage, State};
use crate::kustomize::object::{History, Object, flatten_metadata, restore_field};
use crate::kustomize::patch::json::JsonPatch;
use crate::kustomize::patch::merge::merge;
use crate::kustomize::patch::schema::Schema;
use crate::yaml::Node;

/// Stands in an object's annotations, during a patch, for those that kustomize hides there.
const HIDDEN: &str = "internal.config.kubernetes.io/previousNames";

pub fn apply_merge(object: &mut Object, patch: &Node, allowed: Renaming, schema: &Schema) -> Result<()> {
    if allowed.is_allowed() {
        object.remember_id();
    }
    let mut target = object.node.clone();
    let history_is_at_risk = object.history.is_annotated() && could_wipe_annotations(patch);
    if history_is_at_risk {
        target.make_map_at(&["metadata", "annotations"]).insert(HIDDEN, Node::string(""));
    }
    // kustomize gives the patch the object's apiVersion, so the patch's kind tells nothing of a custom resource's lists.
    let mut patch = patch.clone();
    if patch.get("apiVersion") != target.get("apiVersion") {
        restore_field(patch.make_map(), "apiVersion", target.get("apiVersion"));
    }
    let Some(mut merged) = merge(&target, &patch, schema).map_err(|error| object.blame(error))? else {
        object.set_node(Node::null());
        return Ok(());
    };
    if history_is_at_risk {
        let stand_in = merged.remove_at(&["metadata", "annotations", HIDDEN]);
        if stand_in.is_none() {
            wipe(object.history_mut());
        }
    }
    restore_identity(&mut merged, &object.node, allowed);
    object.set_node(merged);
    Ok(())
}

fn could_wipe_annotations(patch: &Node) -> bool {
    patch.get("$patch").is_some()
        || patch.at(&["metadata", "$patch"]).is_some()
        || patch.at(&["metadata", "annotations"]).is_some()
}

/// Leaves only what is ours, and not in kustomize's annotations.
fn wipe(history: &mut History) {
    *history = History { duplicate: history.duplicate.take(), decrypted: history.decrypted, ..History::default() };
}

/// A patch with a target may carry any identity, and the object does not take it on.
fn restore_identity(merged: &mut Node, old: &Node, allowed: Renaming) {
    let top = merged.make_map();
    restore_field(top, "apiVersion", old.get("apiVersion"));
    if !allowed.kind {
        restore_field(top, "kind", old.get("kind"));
    }
    let metadata = top.map_at("metadata");
    if !allowed.name {
        restore_field(metadata, "name", old.at(&["metadata", "name"]));
    }
    restore_field(metadata, "namespace", old.at(&["metadata", "namespace"]));
}

pub fn apply_json(object: &mut Object, patch: &JsonPatch, stage: Stage) -> Result<()> {
    let has_hidden_annotations = object.history.is_annotated();
    let has_trail = !object.trail().is_empty();
    let mut states = Vec::new();
    object.edit(|node| {
        // Patches that add an annotation to an object with none rely on the hidden ones.
        if has_hidden_annotations {
            node.make_map_at(&["metadata", "annotations"]);
        }
        patch.apply(node, |operation, result| {
            if has_trail {
                states.push(State { node: result.clone(), cause: stage.at(operation.mark()) });
            }
        })?;
        flatten_metadata(node, "annotations");
        Ok(())
    })?;
    object.note_states(states);
    object.note(|| Stage::Printing.at(None));
    Ok(())
}
