//! The order in which kinds are applied. They are deleted in reverse.
//!
//! Flux applies one kind after another. Each stage costs a round trip, so here the kinds that do not
//! depend on each other share one.

use crate::change::Key;

pub const RBAC: &str = "rbac.authorization.k8s.io";

/// Each stage is done before the next begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Namespaces, CustomResourceDefinitions and ClusterRoles.
    Definitions,
    /// What the control plane looks up when it gets a later object: classes, limits, accounts and
    /// roles. It deletes a token Secret whose account is missing.
    Foundations,
    /// What Pods look for as they start.
    Configuration,
    Workloads,
    /// These send requests to a Service, and would block the rest until it runs.
    Webhooks,
}

impl Stage {
    pub fn of(key: &Key) -> Self {
        if key.is_namespace() || key.is_crd() || key.is(RBAC, "ClusterRole") {
            return Self::Definitions;
        }
        if key.kind.ends_with("Class") {
            return Self::Foundations;
        }
        match (key.group.as_str(), key.kind.as_str()) {
            ("", "ResourceQuota" | "LimitRange" | "ServiceAccount") | (RBAC, "Role" | "ClusterRoleBinding") => {
                Self::Foundations
            }
            ("", "ConfigMap" | "Secret" | "Service" | "PersistentVolume" | "PersistentVolumeClaim")
            | (RBAC, "RoleBinding") => Self::Configuration,
            ("admissionregistration.k8s.io" | "apiregistration.k8s.io", _) => Self::Webhooks,
            _ => Self::Workloads,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_looked_up_comes_first() {
        let stage = |name: &str| {
            let (kind, group) = name.split_once('.').unwrap_or((name, ""));
            Stage::of(&Key::new(if group == "rbac" { RBAC } else { group }, kind, "", "one"))
        };
        for (earlier, later) in [
            ("Namespace", "ServiceAccount"),
            ("CustomResourceDefinition.apiextensions.k8s.io", "GatewayClass.gateway.networking.k8s.io"),
            ("GatewayClass.gateway.networking.k8s.io", "Gateway.gateway.networking.k8s.io"),
            ("StorageClass.storage.k8s.io", "PersistentVolumeClaim"),
            ("ClusterRole.rbac", "ClusterRoleBinding.rbac"),
            ("Role.rbac", "RoleBinding.rbac"),
            ("ServiceAccount", "Secret"),
            ("ResourceQuota", "ConfigMap"),
            ("RoleBinding.rbac", "Deployment.apps"),
            ("Service", "Pod"),
            ("Deployment.apps", "ValidatingWebhookConfiguration.admissionregistration.k8s.io"),
        ] {
            assert!(stage(earlier) < stage(later), "{earlier}, {later}");
        }
    }
}
