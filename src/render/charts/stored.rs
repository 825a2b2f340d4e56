//! A release as Helm has stored it in a cluster, made ready for a comparison with a new render.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::order::Order;
use super::{ReleaseFacts, random};
use crate::diagnostic::Result;
use crate::flux::helm::{Target, add_namespace, is_wanted};
use crate::helm;
use crate::kustomize::{Object, Schema};
use crate::render::rendered::Rendered;
use crate::yaml::{self, Dialect, Node, Scalar, Tag, Text};

pub struct Stored {
    pub target: Target,
    /// With the hooks.
    pub manifests: String,
    pub values: Node,
    /// Whether the HelmRelease in the cluster takes values from a Secret, or could not be read.
    pub may_have_secret_values: bool,
}

impl Stored {
    /// `now` is the steady render of `order`.
    pub fn rendered(&self, order: &Order, now: &Rendered) -> Result<Arc<Rendered>> {
        let inputs = order.inputs.as_ref().map_err(Clone::clone)?;
        let mut objects = Vec::new();
        for document in helm::documents(&self.manifests).map_err(|error| order.blame(error))? {
            let mut object = Object::new(document.node, Schema::builtin());
            add_namespace(&mut object, &order.release);
            object.set_node(yaml::printed(&object.node, Dialect::Manifest)?);
            if is_wanted(&object, &order.release) {
                objects.push(object);
            }
        }
        let models = Vec::from_iter(now.resources.iter().map(|resource| resource.object.clone()));
        random::blank_like(&mut objects, &models);
        // Helm keeps no record of these.
        let is_plain_crd = |object: &&Object| now.is_plain_crd(object);
        objects.extend(models.iter().filter(is_plain_crd).cloned());

        let merged = &inputs.merged;
        let has_had_secrets =
            self.may_have_secret_values || inputs.has_secret_variables || !merged.secret_values.is_empty();
        let mut old_secrets = BTreeSet::new();
        if has_had_secrets {
            note_old_secrets(&self.values, Some(&merged.values), &merged.secret_values, &mut old_secrets);
        }
        for secret in &old_secrets {
            inputs.secrets.add(secret.as_str());
        }
        let release = Some(ReleaseFacts { target: self.target.clone(), ..ReleaseFacts::default() });
        Ok(Arc::new(Rendered { release, ..inputs.rendered(objects, &old_secrets) }))
    }
}

/// Nothing says which stored values came from a Secret. It may be any whose place now has a secret, and any
/// text whose place has another value or none.
fn note_old_secrets(old: &Node, now: Option<&Node>, secrets: &BTreeSet<Text>, found: &mut BTreeSet<Text>) {
    if let Node::Scalar(Scalar { text, tag, .. }) = old {
        let is_secret_now = now.is_some_and(|now| secrets.contains(now.text()));
        if is_secret_now || (*tag == Tag::Str && now != Some(old)) {
            found.insert(text.clone());
        }
    }
    for (position, item) in old.items().iter().enumerate() {
        note_old_secrets(item, now.and_then(|now| now.items().get(position)), secrets, found);
    }
    for (key, value) in old.entries() {
        // An image's tag is the commonest change, and no secret unless it is one now.
        let inner = now.and_then(|now| now.get(&key.text));
        if key.text != "tag" || inner.is_none_or(|tag| secrets.contains(tag.text())) {
            note_old_secrets(value, inner, secrets, found);
        }
    }
}
