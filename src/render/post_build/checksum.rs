//! `--roll-unhashed`: a Pod template that uses a ConfigMap or a Secret with a fixed name gets a
//! checksum of it, so that a change of content rolls the Pods all the same.

use crate::kustomize::hash::CONTENT_FIELDS;
use crate::kustomize::pod_spec_path;
use crate::render::rendered::Resource;
use crate::yaml::{self, Node};

const ANNOTATION: &str = "kustomize-watch/checksum";

/// A Job's template cannot be changed, and a bare Pod or ReplicaSet would not roll.
const ROLLING_KINDS: [&str; 5] = ["Deployment", "StatefulSet", "DaemonSet", "CronJob", "Rollout"];

pub fn add_checksums(resources: &mut [Resource]) {
    for position in 0..resources.len() {
        let Resource { object, uses, .. } = &resources[position];
        let mut fixed: Vec<_> =
            uses.iter().map(|used| &resources[*used].object).filter(|used| !used.history.wants_hash).collect();
        let Some((_, template)) = pod_spec_path(&object.id.gvk.kind).split_last() else { continue };
        if fixed.is_empty()
            || !ROLLING_KINDS.contains(&object.id.gvk.kind.as_str())
            || object.node.at(template).is_none()
        {
            continue;
        }
        fixed.sort_by_key(|used| used.id.key());
        let content: Vec<Node> = fixed
            .iter()
            .flat_map(|used| CONTENT_FIELDS.map(|field| used.node.get(field).cloned().unwrap_or_default()))
            .collect();
        let checksum: String = crate::source::short_digest(&yaml::to_json(&content.into()), 16);
        let mut node = object.node.clone();
        template
            .iter()
            .fold(node.make_map(), |map, key| map.map_at(key))
            .map_at("metadata")
            .map_at("annotations")
            .insert(ANNOTATION, Node::string(checksum));
        resources[position].object.set_node(yaml::sorted(&node));
    }
}
