//! `images`: changes the name, the tag or the digest of the container images that match an entry.

use regex::Regex;

use super::scalar_of;
use crate::diagnostic::{Code, Diagnostic, Mark, Result, problem, suggestion};
use crate::kustomize::field::spec::{Create, FieldSpec};
use crate::kustomize::object::Object;
use crate::kustomize::select::pattern;
use crate::yaml::decode::decode_fields;
use crate::yaml::{Node, Scalar, Tag, Text};

/// An entry of `images`.
#[derive(Clone, Default)]
pub struct Image {
    pub name: Text,
    new_name: Scalar,
    new_tag: Scalar,
    digest: Scalar,
    tag_suffix: Scalar,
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

/// The transformer for one entry.
pub struct Images {
    image: Image,
    /// The name is a pattern; this is set when it needs the full machinery.
    regex: Option<Regex>,
    specs: Vec<FieldSpec>,
}

/// An image as a container names it: `name:tag@digest`. A part that is absent is empty.
struct Reference<'a> {
    name: &'a str,
    tag: &'a str,
    digest: &'a str,
}

impl<'a> Reference<'a> {
    fn parse(text: &'a str) -> Self {
        // A colon before the first slash belongs to the registry's port.
        let after_registry = text.find('/').unwrap_or(0);
        let split = |text: &'a str, separator: char| match text[after_registry..].find(separator) {
            Some(index) => (&text[..after_registry + index], &text[after_registry + index + 1..]),
            None => (text, ""),
        };
        let (tagged, digest) = split(text, '@');
        let (name, tag) = split(tagged, ':');
        Self { name, tag, digest }
    }
}

impl std::fmt::Display for Reference<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)?;
        if !self.tag.is_empty() {
            write!(f, ":{}", self.tag)?;
        }
        if !self.digest.is_empty() {
            write!(f, "@{}", self.digest)?;
        }
        Ok(())
    }
}

/// Without its tag and its digest.
pub fn image_name(reference: &str) -> &str {
    Reference::parse(reference).name
}

/// The name and the image of each container, wherever a list of them is.
pub fn container_images(node: &Node) -> Vec<(&str, &str)> {
    let mut images: Vec<_> = node.items().iter().flat_map(container_images).collect();
    for (key, value) in node.entries() {
        if is_container_list(key) {
            images.extend(
                value.items().iter().filter_map(|item| Some((item.text_at(&["name"]), item.get("image")?.text()))),
            );
        } else {
            images.extend(container_images(value));
        }
    }
    images
}

impl Image {
    /// A reference with neither tag nor digest keeps the old ones.
    pub fn replacing(name: &Scalar, reference: &str) -> Self {
        let new = Reference::parse(reference);
        Self {
            name: name.text.clone(),
            new_name: Scalar::string(new.name),
            new_tag: Scalar::string(new.tag),
            digest: Scalar::string(new.digest),
            tag_suffix: Scalar::default(),
            mark: name.mark.clone(),
        }
    }

    /// As Flux puts an entry of its spec over one of the same name: the tag and the digest are one.
    pub fn merge(&mut self, over: &Image) {
        if !over.new_name.text.is_empty() {
            self.new_name = over.new_name.clone();
        }
        if !over.new_tag.text.is_empty() || !over.digest.text.is_empty() {
            self.new_tag = over.new_tag.clone();
            self.digest = over.digest.clone();
        }
    }

    /// What the reference `old` becomes.
    fn changed(&self, old: &str) -> String {
        let mut reference = Reference::parse(old);
        let suffixed_tag = format!("{}{}", reference.tag, self.tag_suffix.text);
        if !self.new_name.text.is_empty() {
            reference.name = &self.new_name.text;
        }
        if !self.new_tag.text.is_empty() || !self.digest.text.is_empty() {
            reference.tag = &self.new_tag.text;
            reference.digest = &self.digest.text;
        } else if !self.tag_suffix.text.is_empty() {
            reference.tag = &suffixed_tag;
            reference.digest = "";
        }
        reference.to_string()
    }
}

fn is_container_list(key: &Scalar) -> bool {
    key.text == "containers" || key.text == "initContainers"
}

impl Images {
    pub fn new(image: Image, specs: Vec<FieldSpec>) -> Result<Self> {
        if pattern::is_simple(&image.name) {
            return Ok(Self { image, regex: None, specs });
        }
        let regex = pattern::compile("^", &image.name, r"(:[\w.{}-]*)?(@sha256:[\w.{}-]*)?$")
            .map_err(|error| error.at(&image.mark))?;
        Ok(Self { image, regex: Some(regex), specs })
    }

    /// Changes every list of containers wherever it is, and then the fields of the specs. An image
    /// that is in both is changed twice, so `tagSuffix` is added twice, as it is in kustomize.
    /// Gives whether the object has the image.
    pub fn apply(&self, object: &mut Object) -> Result<bool> {
        if object.id.gvk.kind == "CustomResourceDefinition" {
            return Ok(false);
        }
        let mut is_found = self.concerns(&object.node);
        if is_found {
            object.edit(|node| self.edit_containers(node))?;
        }
        object.edit_fields(&self.specs, Create::Nothing, |node| {
            is_found |= self.matches(node.text());
            self.edit_image(node)
        })?;
        Ok(is_found)
    }

    /// The line that has the new value. A message about a variable searches from there, so a part with one comes first.
    pub fn value_mark(&self) -> Option<&Mark> {
        let Image { new_name, new_tag, digest, tag_suffix, mark, .. } = &self.image;
        let parts = [digest, new_tag, tag_suffix, new_name].into_iter().filter(|part| !part.text.is_empty());
        let with_variable = parts.clone().filter(|part| part.text.contains("${")).filter_map(|part| part.mark.as_ref());
        let first_with_variable = with_variable.min_by_key(|mark| mark.offset());
        first_with_variable.or_else(|| parts.filter_map(|part| part.mark.as_ref()).next()).or(mark.as_ref())
    }

    /// For an entry that no object has. `objects` are as the kustomization left them.
    pub fn no_match_hint(&self, objects: &[Object]) -> Diagnostic {
        let names =
            objects.iter().flat_map(|object| container_images(&object.node)).map(|(_, image)| image_name(image));
        problem!("no container has the image {}, so this entry does nothing", self.image.name)
            .code(Code::UnmatchedImage)
            .at(&self.image.mark)
            .help_if(suggestion(&self.image.name, names))
    }

    /// Whether [`edit_containers`](Self::edit_containers) would change or refuse anything. Asking
    /// first keeps the rest of the tree shared.
    fn concerns(&self, node: &Node) -> bool {
        match node {
            Node::Scalar(_) => false,
            Node::Seq(seq) => seq.items().iter().any(|item| self.concerns(item)),
            Node::Map(map) => map.entries().iter().any(|(key, value)| {
                let is_list_of_concern =
                    is_container_list(key) && value.items().iter().any(|item| self.concerns_container(item));
                is_list_of_concern || self.concerns(value)
            }),
        }
    }

    fn concerns_container(&self, container: &Node) -> bool {
        let Node::Map(map) = container else { return !container.is_null() };
        map.get("image").is_some_and(|image| !image.is_scalar() || self.matches(image.text()))
    }

    fn edit_containers(&self, node: &mut Node) -> Result<()> {
        if !self.concerns(node) {
            return Ok(());
        }
        match node {
            Node::Scalar(_) => {}
            Node::Seq(seq) => {
                for item in seq.items_mut() {
                    self.edit_containers(item)?;
                }
            }
            Node::Map(map) => {
                for (key, value) in map.entries_mut() {
                    self.edit_containers(value)?;
                    if is_container_list(key)
                        && let Node::Seq(containers) = value
                    {
                        self.edit_container_list(containers.items_mut())?;
                    }
                }
            }
        }
        Ok(())
    }

    fn edit_container_list(&self, containers: &mut [Node]) -> Result<()> {
        for container in containers.iter_mut().filter(|container| !container.is_null()) {
            if container.as_map().is_none() {
                return Err(problem!("expected a container, found {}", container.describe()).at(container.mark()));
            }
            if let Some(image) = container.get_mut("image") {
                self.edit_image(image)?;
            }
        }
        Ok(())
    }

    pub(super) fn has_specs_of(&self, other: &Self) -> bool {
        self.specs == other.specs
    }

    /// Those of the fields that it may change, wherever they are.
    pub(super) fn field_names(&self) -> Vec<&str> {
        self.specs.iter().filter_map(FieldSpec::last_field).chain(["image"]).collect()
    }

    pub(super) fn matches(&self, reference: &str) -> bool {
        if let Some(regex) = &self.regex {
            return regex.is_match(reference);
        }
        // What the end of that regular expression accepts.
        let is_tag = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "_.{}-".contains(c));
        let Some(after_name) = pattern::strip_simple(&self.image.name, reference) else { return false };
        let (tag, digest) = after_name.split_once("@sha256:").unwrap_or((after_name, ""));
        is_tag(digest) && (tag.is_empty() || tag.strip_prefix(':').is_some_and(is_tag))
    }

    fn edit_image(&self, node: &mut Node) -> Result<()> {
        let reference = scalar_of(node)?;
        if !self.matches(&reference.text) {
            return Ok(());
        }
        let mut new = Scalar::new(self.image.changed(&reference.text), Tag::Open);
        // A reference with a variable keeps its position, where messages about the variable point.
        if !reference.text.contains("${") {
            new.mark = self.value_mark().cloned();
        }
        reference.overwrite(&new);
        Ok(())
    }
}
