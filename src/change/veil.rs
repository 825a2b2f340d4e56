//! What may be shown of a rendered object, and of each state that it had on its way there.

use rustc_hash::FxHashSet;

use super::key::Key;
use crate::flux::{decode_base64, is_content_field, placeholder, sops};
use crate::render::{Rendered, Resource};
use crate::secrets::{MASK, Secrets};
use crate::yaml::{Node, Scalar, Text};

pub(super) const ENCRYPTED: &str = "<encrypted>";

pub struct Veil<'a> {
    secrets: &'a Secrets,
    /// The keys and values that have a secret in them.
    secret_values: FxHashSet<Text>,
    is_secret: bool,
    is_sealed: bool,
    has_envelope: bool,
}

/// What is known of a value from the field that it is in.
#[derive(Clone, Copy, PartialEq)]
pub enum Cover {
    /// Nothing, so the value itself decides.
    None,
    Secret,
    Encrypted,
}

impl<'a> Veil<'a> {
    pub fn new(rendered: &'a Rendered, resource: &'a Resource) -> Self {
        Self {
            secrets: &rendered.secrets,
            secret_values: resource
                .secret_values
                .iter()
                .cloned()
                .chain(copied_secrets(resource, &rendered.secrets))
                .collect(),
            is_secret: resource.object.id.gvk.kind == "Secret",
            has_envelope: sops::has_envelope(&resource.built.node),
            is_sealed: resource.object.id.gvk.kind == "SealedSecret",
        }
    }

    /// For the value under `key`, at `depth` keys and items from the top, in a mapping that has `outer`.
    pub fn cover(&self, outer: Cover, depth: usize, key: &str) -> Cover {
        match (depth, key) {
            (0, "sops") => Cover::Encrypted,
            (0, _) if self.is_secret && is_content_field(key) => Cover::Secret,
            (1, "encryptedData") if self.is_sealed => Cover::Encrypted,
            (_, "kubectl.kubernetes.io/last-applied-configuration") if self.is_secret => Cover::Secret,
            _ => outer,
        }
    }

    pub fn node(&self, node: &Node, cover: Cover, depth: usize) -> Node {
        match node {
            Node::Scalar(scalar) => self.scalar(scalar, cover).into(),
            Node::Seq(seq) => Vec::from_iter(seq.items().iter().map(|item| self.node(item, cover, depth + 1))).into(),
            Node::Map(map) => {
                let entry = |(key, value): &(Scalar, Node)| {
                    (self.text(&key.text), self.node(value, self.cover(cover, depth, &key.text), depth + 1))
                };
                map.entries().iter().map(entry).collect()
            }
        }
    }

    fn scalar(&self, scalar: &Scalar, cover: Cover) -> Scalar {
        let shown = match cover {
            Cover::None => self.text(&scalar.text),
            Cover::Secret if !is_encrypted(&scalar.text) => MASK.into(),
            Cover::Secret | Cover::Encrypted => ENCRYPTED.into(),
        };
        if shown == scalar.text { scalar.clone() } else { Scalar::string(shown) }
    }

    pub fn key(&self, key: &Key) -> Key {
        Key { namespace: self.text(&key.namespace), name: self.text(&key.name), ..key.clone() }
    }

    /// Whether it stands for a value of the object that is encrypted, and not for a variable that is.
    fn is_from_ciphertext(&self, text: &str) -> bool {
        self.has_envelope && placeholder::is_whole(text) && !placeholder::is_for_variable(text)
    }

    pub fn text(&self, text: &str) -> Text {
        if sops::has_ciphertext(text) || self.is_from_ciphertext(text) {
            return ENCRYPTED.into();
        }
        if self.secret_values.contains(text) && !placeholder::is_in(text) {
            return MASK.into();
        }
        self.secrets.hide(&placeholder::in_words(text)).into()
    }
}

/// What replacements have copied out of Secrets, as far as the trail tells. The Secret may have changed or gone since.
fn copied_secrets(resource: &Resource, secrets: &Secrets) -> Vec<Text> {
    let mut copied = Vec::new();
    for states in resource.object.trail().windows(2) {
        let is_from_secret = states[1].cause.source.as_ref().is_some_and(|source| source.place().excerpt.is_none());
        if !is_from_secret {
            continue;
        }
        let mut known = FxHashSet::default();
        states[0].node.for_each_value(&mut |scalar| _ = known.insert(scalar.text.clone()));
        states[1].node.for_each_value(&mut |scalar| {
            if !known.contains(&scalar.text) && !secrets.is_public_name(&scalar.text) {
                copied.push(scalar.text.clone());
            }
        });
    }
    copied
}

/// Whether a value is ciphertext or stands for some, also in base64.
pub fn is_encrypted(text: &str) -> bool {
    let stands_for_ciphertext = |text: &str| placeholder::is_in(text) && !placeholder::is_for_variable(text);
    sops::has_ciphertext(text)
        || stands_for_ciphertext(text)
        || decode_base64(text).is_some_and(|bytes| stands_for_ciphertext(&String::from_utf8_lossy(&bytes)))
}
