//! The files of an export, and their names.

use std::collections::{BTreeMap, BTreeSet};

use super::secrets::EncryptedFile;
use crate::flux::{Spec, sops};
use crate::kustomize::hash::SUFFIX_LENGTH;
use crate::kustomize::{FILE_NAMES, Object};
use crate::yaml::{self, Node, Scalar, Tag};

/// Most file systems allow 255 bytes.
const LONGEST_NAME: usize = 200;

/// For the objects of a folder whose Kustomization is not known. No namespace can have this name.
const ROOT_FOLDER: &str = "_root";

/// By their paths from the top, with `/` between the parts.
#[derive(Default)]
pub struct Layout {
    pub files: BTreeMap<String, Vec<u8>>,
    taken: BTreeSet<String>,
}

/// The folder of one Kustomization while it is being filled.
pub struct Contents {
    folder: String,
    resources: Vec<Node>,
    generators: Vec<Node>,
    patches: Vec<Node>,
}

/// With nothing in it that a path or a `.sourceignore` would obey.
fn plain_name(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-.".contains(c);
    let name = text.to_lowercase().replace(|c| !is_plain(c), "_");
    let name = name.strip_prefix('.').map_or_else(|| name.clone(), |rest| format!("_{rest}"));
    name[..name.len().min(LONGEST_NAME)].to_owned()
}

fn kustomization(fields: Vec<(&str, Vec<Node>)>) -> Vec<u8> {
    let head = [("apiVersion", "kustomize.config.k8s.io/v1beta1"), ("kind", "Kustomization")];
    let lists = fields.into_iter().filter(|(field, items)| *field == "resources" || !items.is_empty());
    let fields = head.map(|(field, text)| (field, Node::string(text))).into_iter();
    yaml::emit(&fields.chain(lists.map(|(field, items)| (field, items.into()))).collect()).into_bytes()
}

impl Layout {
    /// Gives `start` and `end` joined, with a number between them if that path has been given before.
    fn reserve(&mut self, start: &str, end: &str) -> String {
        let numbered = (2..).map(|number| format!("{start}_{number}{end}"));
        let mut paths = std::iter::once(format!("{start}{end}")).chain(numbered);
        paths.find(|path| self.taken.insert(path.clone())).unwrap_or_default()
    }

    pub fn new_folder(&mut self, spec: Option<&Spec>) -> Contents {
        let name = spec.map(|spec| format!("{}/{}", plain_name(&spec.namespace), plain_name(&spec.name)));
        let folder = self.reserve(name.as_deref().unwrap_or(ROOT_FOLDER), "");
        Contents { folder, resources: Vec::new(), generators: Vec::new(), patches: Vec::new() }
    }

    /// Gives the file's name.
    fn add_file(&mut self, folder: &str, start: &str, end: &str, content: Vec<u8>) -> String {
        let path = self.reserve(&format!("{folder}/{start}"), end);
        self.files.insert(path.clone(), content);
        path[folder.len() + 1..].to_owned()
    }

    /// `node` is what is exported of `built`.
    pub fn add_object(&mut self, contents: &mut Contents, built: &Object, node: &Node, encrypted: Vec<EncryptedFile>) {
        let (namespace, name) = (node.text_at(&["metadata", "namespace"]), node.text_at(&["metadata", "name"]));
        // Without its suffix a file keeps its name, and a commit shows what has changed in it.
        let suffix = if built.history.wants_hash { SUFFIX_LENGTH + 1 } else { 0 };
        let stem = name.get(..name.len().saturating_sub(suffix)).unwrap_or(name);
        let parts = [namespace, node.text_at(&["kind"]), stem].into_iter().filter(|part| !part.is_empty());
        let start = plain_name(&parts.collect::<Vec<_>>().join("_"));
        let file = Node::string(self.add_file(&contents.folder, &start, ".yaml", yaml::emit(node).into_bytes()));
        contents.resources.push(file.clone());
        if encrypted.is_empty() {
            return;
        }
        let (mut envs, mut files) = (Vec::new(), Vec::new());
        for EncryptedFile { key, file } in encrypted {
            let end = key.as_deref().map_or(".env", sops::file_ending);
            let name = self.add_file(&contents.folder, &start, end, file.bytes.to_vec());
            match key {
                Some(key) => files.push(Node::string(format!("{key}={name}"))),
                None => envs.push(Node::string(name)),
            }
        }
        let texts =
            [("name", name), ("namespace", namespace), ("type", node.text_at(&["type"])), ("behavior", "merge")];
        let mut generator = Node::from_iter(texts.map(|(field, text)| (field, Node::string(text))));
        generator.make_map().insert("envs", envs);
        generator.make_map().insert("files", files);
        generator.make_map_at(&["options"]).insert("disableNameSuffixHash", Scalar::new("true", Tag::Bool));
        let is_empty = |value: &Node| value.is_nothing() || (value.is_scalar() && value.text().is_empty());
        generator.make_map().entries_mut().retain(|(_, value)| !is_empty(value));
        contents.generators.push(generator);
        // A merge keeps only these, so any other field is put back by a patch.
        let survives = |field: &str| ["apiVersion", "kind", "metadata", "type", "data"].contains(&field);
        if !node.entries().iter().all(|(field, _)| survives(&field.text)) {
            contents.patches.push(Node::from_iter([("path", file)]));
        }
    }

    pub fn close(&mut self, Contents { folder, resources, generators, patches }: Contents) {
        let text = kustomization(vec![("resources", resources), ("secretGenerator", generators), ("patches", patches)]);
        self.files.insert(format!("{folder}/{}", FILE_NAMES[0]), text);
    }

    /// Flux would otherwise scan the top, and apply the objects of all Kustomizations as one.
    pub fn lead_to(&mut self, top: &Contents) {
        self.files
            .insert(FILE_NAMES[0].to_owned(), kustomization(vec![("resources", vec![Node::string(&top.folder)])]));
    }
}

impl Contents {
    pub fn folder(&self) -> &str {
        &self.folder
    }
}
