//! What one YAML file of a repository has to say about Flux. It is parsed only when that is asked.

use std::sync::Arc;
use std::sync::OnceLock;

use super::sync::SyncSettings;
use crate::diagnostic::{Result, SourceFile};
use crate::flux::source::FETCHED_KINDS;
use crate::flux::spec::is_kustomization;
use crate::kustomize::{FILE_NAMES, read_manifests};
use crate::yaml::{self, Dialect, Node, Text};

/// A file of bootstrap's. It marks a cluster even when it is empty, as it is in a template.
pub const SYNC_FILE: &str = "gotk-sync.yaml";

const KUSTOMIZATION_VERSION: &str = "kustomize.toolkit.fluxcd.io/v1";
const GENERATOR_FIELDS: [(&str, &str); 2] = [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")];

/// Stands for ExternalSecret, SealedSecret and all other kinds from which a controller makes a Secret.
pub const SECRET_MAKER: &str = "*Secret";

pub struct Scanned {
    pub file: Arc<SourceFile>,
    documents: OnceLock<Result<Vec<Node>>>,
}

/// An object that a file defines or generates.
#[derive(PartialEq)]
struct Defined<'a> {
    kind: &'a str,
    name: &'a str,
}

/// Whether `text` has the field `kind` with a value that ends in `kind`. CRDs speak of many kinds, and
/// are large.
fn has_kind(text: &str, kind: &str) -> bool {
    // `contains` is many times as fast as the search for places.
    if !text.contains(kind) {
        return false;
    }
    text.match_indices(kind).any(|(start, _)| {
        let before = text[..start].trim_end_matches(char::is_alphanumeric).trim_end_matches([' ', '"', '\'']);
        let is_whole = !text[start + kind.len()..].starts_with(char::is_alphanumeric);
        is_whole && before.strip_suffix(':').is_some_and(|key| key.trim_end_matches([' ', '"', '\'']).ends_with("kind"))
    })
}

impl Scanned {
    /// `None` for a file that has nothing to say.
    pub fn new(file: Arc<SourceFile>) -> Option<Self> {
        let scanned = Self { file, documents: OnceLock::new() };
        let mut kinds = ["ConfigMap", "Secret", "ArtifactGenerator"].iter().chain(&FETCHED_KINDS);
        let matters = scanned.is_kustomization_file()
            || scanned.is_sync_file()
            || scanned.may_declare()
            || scanned.may_have_sync()
            || kinds.any(|kind| scanned.may_define(kind));
        matters.then_some(scanned)
    }

    pub fn is_kustomization_file(&self) -> bool {
        FILE_NAMES.iter().any(|name| self.file.path().ends_with(name))
    }

    pub fn is_sync_file(&self) -> bool {
        self.file.path().ends_with(SYNC_FILE)
    }

    pub fn may_declare(&self) -> bool {
        self.file.text().contains(KUSTOMIZATION_VERSION)
    }

    fn may_have_sync(&self) -> bool {
        let text = self.file.text();
        text.contains("sync:") && (text.contains("FluxInstance") || text.contains("instance:"))
    }

    fn may_define(&self, kind: &str) -> bool {
        let text = self.file.text();
        let may_generate = GENERATOR_FIELDS.iter().any(|(field, generated)| *generated == kind && text.contains(field));
        may_generate || has_kind(text, kind.trim_start_matches('*'))
    }

    /// With the items of a `List` in its place.
    pub fn documents(&self) -> &Result<Vec<Node>> {
        self.documents.get_or_init(|| {
            let documents = yaml::parse(&self.file, Dialect::Manifest)?;
            let has_list = documents.iter().any(|document| document.text_at(&["kind"]) == "List");
            if has_list { read_manifests(&self.file, Dialect::Manifest) } else { Ok(documents) }
        })
    }

    fn readable_documents(&self) -> &[Node] {
        self.documents().as_deref().unwrap_or_default()
    }

    pub fn kustomizations(&self) -> impl Iterator<Item = &Node> {
        let documents = if self.may_declare() { self.readable_documents() } else { &[] };
        documents.iter().filter(|document| is_kustomization(document))
    }

    pub fn syncs(&self) -> Vec<SyncSettings> {
        if !self.may_have_sync() {
            return Vec::new();
        }
        self.readable_documents().iter().flat_map(SyncSettings::all_in).collect()
    }

    fn defined(&self) -> Vec<Defined<'_>> {
        let mut defined = Vec::new();
        for document in self.readable_documents() {
            let (kind, name) = (document.text_at(&["kind"]), document.text_at(&["metadata", "name"]));
            if kind.ends_with("Secret") && kind != "Secret" {
                let target = document.text_at(&["spec", "target", "name"]);
                defined.push(Defined { kind: SECRET_MAKER, name: if target.is_empty() { name } else { target } });
            } else {
                defined.push(Defined { kind, name });
            }
            for (field, kind) in GENERATOR_FIELDS {
                defined.extend(
                    document.items_at(&[field]).iter().map(|entry| Defined { kind, name: entry.text_at(&["name"]) }),
                );
            }
        }
        defined
    }

    /// Those of the objects of `kind` that it defines or generates. `None` if it seems to have one, and is broken.
    pub fn names_of(&self, kind: &str) -> Option<Vec<&str>> {
        if !self.may_define(kind) {
            return Some(Vec::new());
        }
        self.documents().as_ref().ok()?;
        Some(self.defined().into_iter().filter(|defined| defined.kind == kind).map(|defined| defined.name).collect())
    }

    /// Whether a search would get the same answers from both versions of a file.
    pub fn says_same_as(&self, other: &Self) -> bool {
        self.documents().is_ok() == other.documents().is_ok()
            && self.kustomizations().eq(other.kustomizations())
            && self.syncs() == other.syncs()
            && self.defined() == other.defined()
            && self.included() == other.included()
    }

    fn included(&self) -> Vec<Text> {
        let lists = ["resources", "bases", "components"];
        let entries =
            self.readable_documents().iter().flat_map(|document| lists.map(|list| document.items_at(&[list])));
        entries.flatten().map(|entry| entry.text_at(&[]).into()).collect()
    }
}
