//! `--roll-unhashed`: a Pod template that uses a ConfigMap or a Secret with a fixed name gets a
//! checksum of it, so that a change of content rolls the Pods all the same.

use crate::kustomize::hash::CONTENT_FIELDS;
use crate::kustomize::{Object, pod_spec_path};
use crate::render::rendered::Resource;
use crate::source::short_digest;
use crate::yaml::{self, Node};

pub const CHECKSUM_ANNOTATION: &str = "kustomize-watch/checksum";

/// A Job's template cannot be changed, and a bare Pod or ReplicaSet would not roll.
const ROLLING_KINDS: [&str; 5] = ["Deployment", "StatefulSet", "DaemonSet", "CronJob", "Rollout"];

pub fn add_checksums(resources: &mut [Resource]) {
    for position in 0..resources.len() {
        let Resource { object, uses, .. } = &resources[position];
        let Some(template) = rolling_template(object) else { continue };
        let unhashed: Vec<&Object> =
            uses.iter().map(|used| &resources[*used].object).filter(|used| !used.history.wants_hash).collect();
        if unhashed.is_empty() {
            continue;
        }
        let mut node = object.node.clone();
        let template = node.make_map_at(template);
        template.map_at("metadata").map_at("annotations").insert(CHECKSUM_ANNOTATION, Node::string(checksum(unhashed)));
        resources[position].object.set_node(yaml::sorted(&node));
    }
}

/// The path of an object's Pod template, if it has one whose change rolls the Pods.
fn rolling_template(object: &Object) -> Option<&'static [&'static str]> {
    let kind = object.id.gvk.kind.as_str();
    let (_, template) = pod_spec_path(kind).split_last()?;
    (ROLLING_KINDS.contains(&kind) && object.node.at(template).is_some()).then_some(template)
}

fn checksum(mut objects: Vec<&Object>) -> String {
    objects.sort_by_key(|object| object.id.key());
    let content: Vec<Node> = objects
        .iter()
        .flat_map(|object| CONTENT_FIELDS.map(|field| object.node.get(field).cloned().unwrap_or_default()))
        .collect();
    short_digest(yaml::to_json(&content.into()), 16)
}
