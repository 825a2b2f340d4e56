//! The order in which kinds are applied. They are deleted in reverse.

use crate::change::Key;

/// Each stage is done before the next begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Namespaces and CustomResourceDefinitions, without which other objects cannot exist.
    Definitions,
    Configuration,
    /// Accounts, bindings, Services and volumes, which Pods look for as they start.
    Infrastructure,
    Workloads,
    /// These send requests to a Service, and would block the rest until it runs.
    Webhooks,
}

impl Stage {
    pub fn of(key: &Key) -> Self {
        if key.is_namespace() || key.is_crd() {
            return Self::Definitions;
        }
        match (key.group.as_str(), key.kind.as_str()) {
            ("", "ConfigMap" | "Secret" | "ResourceQuota" | "LimitRange")
            | ("rbac.authorization.k8s.io", "Role" | "ClusterRole")
            | (_, "StorageClass" | "PriorityClass" | "RuntimeClass" | "IngressClass") => Self::Configuration,
            ("", "ServiceAccount" | "Service" | "PersistentVolume" | "PersistentVolumeClaim")
            | ("rbac.authorization.k8s.io", _) => Self::Infrastructure,
            ("admissionregistration.k8s.io" | "apiregistration.k8s.io", _) => Self::Webhooks,
            _ => Self::Workloads,
        }
    }
}
