//! What must not be shown of one object, beyond the secrets that `report` finds by their text.
//!
//! A short secret cannot be searched for, and one that has been rotated may be known to the live
//! object alone. Both are hidden by where they stand: in a diff by `masked_states`, and in what a
//! server says by `masked_message`.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::{Key, masked_message, masked_states};
use crate::kustomize::Object;
use crate::render::{Rendered, Resource};
use crate::secrets::Secrets;
use crate::yaml::Text;

pub struct Mask {
    pub(super) secrets: Arc<Secrets>,
    /// `None` if it is not in the render.
    pub(super) object: Option<Object>,
    /// Its keys and values that have a secret in them.
    pub(super) secret_values: FxHashSet<Text>,
    pub(super) exposure: Exposure,
}

/// Whether an earlier apply put a secret in an object. Its value may be known to nobody any more.
#[derive(Clone, Copy, PartialEq)]
pub enum Past {
    HadSecret,
    NoKnownSecret,
}

/// Where the live object may have a secret that the render does not show.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Exposure {
    Nowhere,
    /// In a value that the new state lacks, unless its field is one that nobody keeps a secret in.
    OldText,
    /// In any value that the new state lacks: a secret variable has been overridden in some field.
    OldValues,
    /// It is a Secret, or was decrypted.
    AllContent,
}

impl Mask {
    pub fn new(rendered: &Rendered, resource: &Resource, past: Past) -> Self {
        let exposure = if resource.object.is_secret() {
            Exposure::AllContent
        } else if resource.overrides_secret {
            Exposure::OldValues
        } else if past == Past::HadSecret || !resource.secret_values.is_empty() {
            Exposure::OldText
        } else {
            Exposure::Nowhere
        };
        Self {
            secrets: Arc::clone(&rendered.secrets),
            object: Some(resource.object.clone()),
            secret_values: resource.secret_values.iter().cloned().collect(),
            exposure,
        }
    }

    /// For an object that is not in the render. Any of the render's secrets may once have been in it.
    pub fn for_kind(rendered: &Rendered, kind: &str) -> Self {
        let exposure = if kind == "Secret" {
            Exposure::AllContent
        } else if rendered.has_secret_variables() {
            Exposure::OldText
        } else {
            Exposure::Nowhere
        };
        Self { secrets: Arc::clone(&rendered.secrets), object: None, secret_values: FxHashSet::default(), exposure }
    }

    /// For an object that is being deleted or restored, of which only the inventory knows anything.
    pub fn for_removal(key: &Key, past: Past) -> Self {
        let exposure = match past {
            _ if key.kind == "Secret" => Exposure::AllContent,
            Past::HadSecret => Exposure::OldText,
            Past::NoKnownSecret => Exposure::Nowhere,
        };
        let secrets = Arc::new(Secrets::default());
        for name in [&key.namespace, &key.name] {
            secrets.add_public_name(name);
        }
        Self { secrets, object: None, secret_values: FxHashSet::default(), exposure }
    }

    /// What may be shown of a server's or a controller's message about the object.
    pub fn message(&self, message: &str) -> String {
        let message = self.secrets.hide(message);
        let has_secret = |object: &Object| object.node.any_value(&mut |scalar| self.secrets.are_in(&scalar.text));
        if self.exposure == Exposure::Nowhere && !self.object.as_ref().is_some_and(has_secret) {
            return message;
        }
        masked_message::without_unknown_values(self, &message)
    }

    /// Masks two states of the object, so that a diff still shows which values differ.
    pub fn objects(&self, before: &mut Value, after: &mut Value) {
        masked_states::mask(self, before, after);
    }

    pub(super) fn is_secret(&self, text: &str) -> bool {
        self.secret_values.contains(text) || self.secrets.are_in(text)
    }
}

#[cfg(test)]
impl Mask {
    /// For an object whose `secret_values` are also all the secrets of the run.
    pub(super) fn of_yaml(object: &str, secret_values: &[&str], past: Past) -> Self {
        use crate::diagnostic::SourceFile;
        use crate::kustomize::Schema;
        use crate::yaml::{self, Dialect};

        let node = yaml::parse_one(&SourceFile::new("object", object), Dialect::Config).unwrap();
        let rendered = Rendered::default();
        for value in secret_values {
            rendered.secrets.add(value);
        }
        let object = Object::new(node, Schema::builtin());
        let resource =
            Resource { secret_values: secret_values.iter().map(Text::new).collect(), ..Resource::plain(object) };
        Self::new(&rendered, &resource, past)
    }
}
