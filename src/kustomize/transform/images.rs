//! `images`.

use regex::Regex;

use super::scalar_of;
use crate::diagnostic::{Mark, Result, problem};
use crate::kustomize::field::spec::{Create, FieldSpec};
use crate::kustomize::object::Object;
use crate::kustomize::select::pattern;
use crate::yaml::decode::decode_fields;
use crate::yaml::{Node, Scalar, Tag, Text};

#[derive(Clone, Default)]
pub struct Image {
    pub name: Text,
    pub new_name: Text,
    pub new_tag: Text,
    pub digest: Text,
    tag_suffix: Text,
    mark: Option<Mark>,
}

decode_fields!(Image, |fields| Image {
    name: fields.get("name")?,
    new_name: fields.get("newName")?,
    new_tag: fields.get("newTag")?,
    digest: fields.get("digest")?,
    tag_suffix: fields.get("tagSuffix")?,
    mark: fields.mark(),
});

pub struct Images {
    image: Image,
    /// The name is a pattern; this is set when it needs the full machinery.
    regex: Option<Regex>,
    specs: Vec<FieldSpec>,
}

fn is_container_list(key: &Scalar) -> bool {
    key.text == "containers" || key.text == "initContainers"
}

impl Images {
    pub fn new(image: Image, specs: Vec<FieldSpec>) -> Result<Self> {
        let regex = (!pattern::is_simple(&image.name))
            .then(|| pattern::compile("^", &image.name, r"(:[\w.{}-]*)?(@sha256:[\w.{}-]*)?$"));
        Ok(Self { regex: regex.transpose().map_err(|error| error.at(&image.mark))?, image, specs })
    }

    /// Changes every list of containers wherever it is, and then the fields of the specs. An image
    /// that is in both is changed twice, so `tagSuffix` is added twice, as it is in kustomize.
    pub fn apply(&self, object: &mut Object) -> Result<()> {
        if object.id.gvk.kind == "CustomResourceDefinition" {
            return Ok(());
        }
        if self.concerns(&object.node) {
            object.edit(|node| self.edit_containers(node))?;
        }
        object.edit_fields(&self.specs, Create::Nothing, |node| self.edit(node))
    }

    /// Whether [`edit_containers`](Self::edit_containers) would change or refuse anything.
    fn concerns(&self, node: &Node) -> bool {
        let is_ordinary = |container: &Node| {
            container.is_null()
                || container.as_map().is_some()
                    && container
                        .get("image")
                        .is_none_or(|image| image.as_scalar().is_some() && !self.matches(image.text()))
        };
        node.items().iter().any(|item| self.concerns(item))
            || node.entries().iter().any(|(key, value)| {
                is_container_list(key) && !value.items().iter().all(is_ordinary) || self.concerns(value)
            })
    }

    fn edit_containers(&self, node: &mut Node) -> Result<()> {
        match node {
            _ if !self.concerns(node) => Ok(()),
            Node::Scalar(_) => Ok(()),
            Node::Seq(seq) => seq.items_mut().iter_mut().try_for_each(|item| self.edit_containers(item)),
            Node::Map(map) => map.entries_mut().iter_mut().try_for_each(|(key, value)| {
                self.edit_containers(value)?;
                let (Node::Seq(containers), true) = (value, is_container_list(key)) else { return Ok(()) };
                containers.items_mut().iter_mut().filter(|container| !container.is_null()).try_for_each(|container| {
                    match container {
                        Node::Map(container) => container.get_mut("image").map_or(Ok(()), |image| self.edit(image)),
                        other => Err(problem!("expected a container, found {}", other.describe()).at(other.mark())),
                    }
                })
            }),
        }
    }

    fn matches(&self, reference: &str) -> bool {
        let is_tag = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "_.{}-".contains(c));
        match &self.regex {
            Some(regex) => regex.is_match(reference),
            None => pattern::strip_simple(&self.image.name, reference).is_some_and(|rest| {
                let (tag, digest) = rest.split_once("@sha256:").unwrap_or((rest, ""));
                is_tag(digest) && (tag.is_empty() || tag.strip_prefix(':').is_some_and(is_tag))
            }),
        }
    }

    fn edit(&self, node: &mut Node) -> Result<()> {
        let reference = scalar_of(node)?;
        if !self.matches(&reference.text) {
            return Ok(());
        }
        // A colon before the first slash belongs to the registry's port.
        let start = reference.text.find('/').unwrap_or(0);
        let cut = |text: &'_ str, separator| {
            text[start..].find(separator).map_or((text.len(), text.len()), |index| (start + index, start + index + 1))
        };
        let (tagged_end, digest_start) = cut(&reference.text, '@');
        let (name_end, tag_start) = cut(&reference.text[..tagged_end], ':');
        let (name, tag, digest) =
            (&reference.text[..name_end], &reference.text[tag_start..tagged_end], &reference.text[digest_start..]);

        let Image { new_name, new_tag, digest: new_digest, tag_suffix, .. } = &self.image;
        let suffixed = format!("{tag}{tag_suffix}");
        let (tag, digest) = match () {
            () if !new_tag.is_empty() || !new_digest.is_empty() => (&**new_tag, &**new_digest),
            () if !tag_suffix.is_empty() => (&*suffixed, ""),
            () => (tag, digest),
        };
        let part = |separator, text: &str| if text.is_empty() { String::new() } else { format!("{separator}{text}") };
        let text =
            format!("{}{}{}", if new_name.is_empty() { name } else { new_name }, part(':', tag), part('@', digest));
        reference.overwrite(
            &Scalar::new(text, Tag::Open).at(self.image.mark.as_ref().filter(|_| !reference.text.contains("${"))),
        );
        Ok(())
    }
}
