//! The best-known fields that the API server does not let change.

use crate::kustomize::Object;

const RBAC: &str = "rbac.authorization.k8s.io";

/// By group and kind.
const FIELDS: [(&str, &str, &[&str]); 14] = [
    ("", "Secret", &["type"]),
    ("", "Service", &["spec.clusterIP"]),
    (
        "",
        "PersistentVolumeClaim",
        &[
            "spec.accessModes",
            "spec.dataSource",
            "spec.selector",
            "spec.storageClassName",
            "spec.volumeMode",
            "spec.volumeName",
        ],
    ),
    ("apiextensions.k8s.io", "CustomResourceDefinition", &["spec.scope"]),
    ("apps", "DaemonSet", &["spec.selector"]),
    ("apps", "Deployment", &["spec.selector"]),
    ("apps", "ReplicaSet", &["spec.selector"]),
    (
        "apps",
        "StatefulSet",
        &["spec.podManagementPolicy", "spec.selector", "spec.serviceName", "spec.volumeClaimTemplates"],
    ),
    ("batch", "Job", &["spec.completionMode", "spec.selector", "spec.template"]),
    ("networking.k8s.io", "IngressClass", &["spec.controller"]),
    (RBAC, "ClusterRoleBinding", &["roleRef.kind", "roleRef.name"]),
    (RBAC, "RoleBinding", &["roleRef.kind", "roleRef.name"]),
    ("scheduling.k8s.io", "PriorityClass", &["value"]),
    ("storage.k8s.io", "StorageClass", &["parameters", "provisioner", "reclaimPolicy", "volumeBindingMode"]),
];

/// Of a ConfigMap or a Secret with `immutable: true`.
const SEALED_FIELDS: [&str; 4] = ["binaryData", "data", "immutable", "stringData"];

/// To write one of these, or to stop writing it, is no change.
const DEFAULTS: [(&str, &str); 6] = [
    ("type", "Opaque"),
    ("spec.volumeMode", "Filesystem"),
    ("spec.podManagementPolicy", "OrderedReady"),
    ("spec.completionMode", "NonIndexed"),
    ("reclaimPolicy", "Delete"),
    ("volumeBindingMode", "Immediate"),
];

pub fn changed_fields(before: &Object, after: &Object) -> Vec<&'static str> {
    let gvk = &after.id.gvk;
    let of_kind = FIELDS.iter().filter(|(group, kind, _)| gvk.group == *group && gvk.kind == *kind);
    let mut fields: Vec<&'static str> = of_kind.flat_map(|(.., fields)| *fields).copied().collect();
    if gvk.group.is_empty() && before.node.text_at(&["immutable"]) == "true" {
        fields.extend(SEALED_FIELDS);
    }
    fields.retain(|field| {
        let path = Vec::from_iter(field.split('.'));
        let [old, new] = [before, after]
            .map(|object| object.node.at(&path).filter(|value| !DEFAULTS.contains(&(field, value.text()))));
        old != new
    });
    fields
}
