//! The other objects that the server looks up when it judges one.
//!
//! If this apply writes such an object, a dry run cannot judge the one that needs it, and a real
//! apply may have to give the server a moment.

use serde_json::Value;

use super::change_set::StepResult;
use super::plan::Write;
use crate::change::Key;
use crate::cluster::client::ApiError;
use crate::cluster::json::text;
use crate::cluster::stage::RBAC;
use crate::event::Change;

/// The fields of a `spec` that name a class, with its group and kind.
const CLASSES: [(&str, &str, &str); 5] = [
    ("priorityClassName", "scheduling.k8s.io", "PriorityClass"),
    ("runtimeClassName", "node.k8s.io", "RuntimeClass"),
    ("storageClassName", "storage.k8s.io", "StorageClass"),
    ("ingressClassName", "networking.k8s.io", "IngressClass"),
    ("gatewayClassName", "gateway.networking.k8s.io", "GatewayClass"),
];

pub(super) struct Need {
    pub key: Key,
    role: Role,
}

#[derive(Clone, Copy)]
enum Role {
    /// The Namespace that the object is in.
    Home,
    /// The CustomResourceDefinition of its kind.
    Definition,
    /// Admission asks whether this one exists.
    Presence,
    /// Admission goes by what this one says.
    Rules,
}

impl Need {
    pub fn limit(key: Key) -> Self {
        Self { key, role: Role::Rules }
    }

    /// Whether what became of the needed object can alter the server's verdict.
    pub fn is_affected_by(&self, result: &StepResult) -> bool {
        match self.role {
            Role::Home | Role::Presence => matches!(result.change, Change::Created),
            Role::Definition => {
                result.change.is_write() && result.states.as_ref().is_none_or(|states| states.differ_in("spec"))
            }
            Role::Rules => result.change.is_write(),
        }
    }

    /// Whether the server would answer so if the needed object were missing or out of date.
    pub fn explains(&self, error: &ApiError) -> bool {
        let codes: &[u16] = match self.role {
            Role::Home => &[404],
            // A field that the schema lacks is a 500.
            Role::Definition => &[400, 404, 422, 500],
            // A binding to a missing role is a 404.
            Role::Presence | Role::Rules => &[400, 403, 404],
        };
        codes.iter().any(|code| error.has_code(*code))
    }
}

/// Whether it bears on all objects of its namespace, though they do not name it.
pub(super) fn is_limit(key: &Key) -> bool {
    key.is("", "ResourceQuota") || key.is("", "LimitRange")
}

pub(super) fn needs_of(write: &Write) -> Vec<Need> {
    let (key, collection) = (&write.address.key, &write.address.collection);
    let mut needs = Vec::new();
    let mut need = |role, key: Key| {
        if !key.name.is_empty() {
            needs.push(Need { key, role });
        }
    };
    if key.group.contains('.') {
        let name = format!("{}.{}", collection.plural, key.group);
        need(Role::Definition, Key::new("apiextensions.k8s.io", "CustomResourceDefinition", "", &name));
    }
    let namespace = Key::new("", "Namespace", "", &key.namespace);
    need(Role::Home, namespace.clone());
    let spec = &write.body["spec"];
    for (field, group, kind) in CLASSES {
        need(Role::Rules, Key::new(group, kind, "", spec[field].as_str().unwrap_or_default()));
    }
    if key.is("", "Pod") {
        // Its labels set the level of Pod security, and it brings the default account.
        need(Role::Rules, namespace);
        need(Role::Presence, Key::new("", "ServiceAccount", &key.namespace, account_of(spec)));
    }
    if key.group == RBAC {
        let kind = text(&write.body, "/roleRef/kind");
        let namespace = if kind == "Role" { key.namespace.as_str() } else { "" };
        need(Role::Rules, Key::new(RBAC, kind, namespace, text(&write.body, "/roleRef/name")));
    }
    needs
}

fn account_of(pod_spec: &Value) -> &str {
    pod_spec["serviceAccountName"].as_str().or(pod_spec["serviceAccount"].as_str()).unwrap_or("default")
}
