//! The objects whose Pods restart when their template changes, and the configuration that those read.

use crate::flux::SourceKind;
use crate::kustomize::Object;
use crate::yaml::Node;

pub const TEMPLATE: [&str; 2] = ["spec", "template"];

/// A Job's template cannot be changed, a ReplicaSet keeps its Pods, and a CronJob starts new ones anyway.
const KINDS: [(&str, &str); 4] =
    [("apps", "Deployment"), ("apps", "StatefulSet"), ("apps", "DaemonSet"), ("argoproj.io", "Rollout")];

/// A ConfigMap or a Secret that a Pod reads.
pub struct Reading<'a> {
    pub kind: SourceKind,
    pub name: &'a str,
    pub is_optional: bool,
    /// Empty if it reads all of them.
    keys: Vec<&'a str>,
}

/// What the fields that name a kind of configuration are called.
struct Fields {
    kind: SourceKind,
    all_keys: &'static str,
    one_key: &'static str,
    volume: &'static str,
}

const FIELDS: [Fields; 2] = [
    Fields { kind: SourceKind::ConfigMap, all_keys: "configMapRef", one_key: "configMapKeyRef", volume: "configMap" },
    Fields { kind: SourceKind::Secret, all_keys: "secretRef", one_key: "secretKeyRef", volume: "secret" },
];

pub fn pod_template(object: &Object) -> Option<&Node> {
    let gvk = &object.id.gvk;
    if !KINDS.contains(&(gvk.group.as_str(), gvk.kind.as_str())) {
        return None;
    }
    object.node.at(&TEMPLATE)
}

impl<'a> Reading<'a> {
    /// Pull secrets are not among them: no running Pod would notice their change.
    pub fn all_of(template: &'a Node) -> Vec<Self> {
        let containers = ["initContainers", "containers"].map(|field| template.items_at(&["spec", field]));
        let volumes = template.items_at(&["spec", "volumes"]);
        let projected = volumes.iter().flat_map(|volume| volume.items_at(&["projected", "sources"]));
        let mut readings = Vec::new();
        for Fields { kind, all_keys, one_key, volume } in FIELDS {
            let mut references: Vec<&Node> = Vec::new();
            for container in containers.into_iter().flatten() {
                references.extend(container.items_at(&["envFrom"]).iter().filter_map(|entry| entry.get(all_keys)));
                let variables = container.items_at(&["env"]).iter();
                references.extend(variables.filter_map(|variable| variable.at(&["valueFrom", one_key])));
            }
            references.extend(volumes.iter().chain(projected.clone()).filter_map(|source| source.get(volume)));
            readings.extend(references.into_iter().map(|reference| Self::of(kind, reference)));
        }
        readings
    }

    fn of(kind: SourceKind, reference: &'a Node) -> Self {
        let name = reference.get("secretName").or(reference.get("name")).map_or("", Node::text);
        let with_key = reference.items_at(&["items"]).iter().chain([reference]);
        let is_optional = reference.text_at(&["optional"]) == "true";
        Self { kind, name, is_optional, keys: with_key.filter_map(|item| item.get("key")).map(Node::text).collect() }
    }

    /// `key` is as it is written, so one with a variable in it may be any.
    pub fn reads(&self, key: &str) -> bool {
        self.keys.is_empty() || self.keys.contains(&key) || key.contains("${")
    }
}
