//! Telling the run's `Secrets` what a render has met, as soon as it has: the next step may fail, and
//! quote it.

use super::context::Context;
use super::rendered::Resource;
use crate::flux::{Variables, secret_content};
use crate::kustomize::Object;
use crate::secrets::Secrets;
use crate::yaml::Node;

/// The content of an object, if it is a Secret.
pub fn note_content(secrets: &Secrets, object: &Node) {
    for value in secret_content(object) {
        secrets.add(value);
    }
}

pub fn note_variables(context: &Context, variables: &Variables) {
    for value in variables.secret_values() {
        context.secrets.add(value.as_str());
    }
}

/// Nothing has been substituted in these yet, so their names are as the user wrote them.
pub fn note_built(context: &Context, objects: &[Object]) {
    for object in objects {
        note_names(context, object);
        // One with an expression is noted once it has its values.
        if object.is_secret() && !object.node.any_value(&mut |scalar| scalar.text.contains("${")) {
            note_content(context.secrets, &object.node);
        }
    }
}

/// The names with their variables and their new suffixes, but for those that a secret went into.
pub fn note_final_names(context: &Context, resources: &[Resource]) {
    for Resource { object, secret_values, .. } in resources {
        let has_secret =
            |name: &str| secret_values.iter().any(|value| !value.is_empty() && name.starts_with(value.as_str()));
        if !has_secret(&object.id.name) && !has_secret(&object.id.namespace) {
            note_names(context, object);
        }
    }
}

fn note_names(context: &Context, object: &Object) {
    context.secrets.add_public_name(&object.id.name);
    context.secrets.add_public_name(&object.id.namespace);
}
