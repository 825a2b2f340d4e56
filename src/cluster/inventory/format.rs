//! The inventory as it is stored: version 1. `docs/safety.md` describes it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::repository::Fingerprint;
use crate::change::Key;
use crate::cluster::client::Collection;
use crate::cluster::fields;
use crate::cluster::json::{text, to_text};
use crate::cluster::person::Person;
use crate::diagnostic::{Result, problem};
use crate::yaml::Text;

const VERSION: &str = "1";

/// Its value is the same for all inventories that could be a run's own.
pub const LABEL: &str = "kustomize-watch/inventory";

pub const MANAGER: &str = "kustomize-watch-inventory";

/// A higher number is damage, and must not size a list.
const MOST_PARTS: usize = 100_000;

/// Where an inventory's ConfigMaps are.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    pub namespace: Text,
    /// The name of the first part.
    pub name: String,
    pub label: String,
}

/// What the first part says about the whole.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Header {
    pub target: String,
    #[serde(flatten)]
    pub repository: Fingerprint,
    /// The checkout and the default namespace of the last run, as a digest; empty if it had flags
    /// for variables.
    pub invocation: String,
    /// The default namespace of the last run and the file that its spec came from, as a digest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choices: Option<String>,
    /// The Flux Kustomization that the last run went by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kustomization: Option<String>,
    /// Who ran the last apply that changed something.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub applied_by: Option<Person>,
    /// The Kustomization of whose objects the last run applied only the folder's share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub share_of: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watcher: Option<Person>,
    /// Whether there is a Secret with the values that patches have overridden.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_patches: bool,
    /// The field manager of the patches, if the inventory has had another name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch_manager: Option<String>,
    /// The namespaces that the command line or the context put objects in. `None` if release 0.1.0
    /// wrote it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chosen_namespaces: Option<BTreeSet<Text>>,
    /// Whether `--inventory-namespace` put it where it is.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_given_home: bool,
    /// Set while it moves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_copy: Option<Location>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Entry {
    pub version: Text,
    /// Empty from just before we create the object until we have heard that we did.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub uid: Text,
    /// Whether we created it, or whoever did has passed it on. Only then may it be deleted.
    pub created: bool,
    /// With no uid: the time, in seconds, after which the run that wrote this cannot have created it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub creating_until: Option<i64>,
    /// Set if it was entered before a look had shown that it is missing: the time before which that run cannot have created it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub creating_since: Option<i64>,
    /// Differs each time that another run passes the object on, so that a write over it is noticed.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub handover: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generated: Option<Generation>,
    /// The file that defined it, from the folder.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub file: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub applied: Option<Receipt>,
    /// The same as one digest, which a write of the object's status leaves valid.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub applied_generation: Text,
    /// Whether a secret has ever been substituted in it. Its live state may still hold that value.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub had_secret: bool,
}

/// A generated object's place among those of its generator. It is stored as a pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(Text, i64)", into = "(Text, i64)")]
pub struct Generation {
    /// Its name less the suffix.
    pub stem: Text,
    /// When it last became the current one, in milliseconds.
    pub since: i64,
}

/// What our last apply of an object left. It is stored as a pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(Text, Text)", into = "(Text, Text)")]
pub struct Receipt {
    pub resource_version: Text,
    /// Of what we sent.
    pub digest: Text,
}

#[derive(Serialize, Deserialize)]
struct Line {
    #[serde(flatten)]
    key: Key,
    #[serde(flatten)]
    entry: Entry,
}

/// One ConfigMap.
#[derive(Clone, Default)]
pub struct Part {
    pub entries: BTreeMap<Key, Entry>,
    /// `None` until it is in the cluster.
    pub stamp: Option<Stamp>,
}

#[derive(Clone)]
pub struct Stamp {
    pub uid: String,
    pub resource_version: String,
    /// By the server's clock.
    pub written: String,
}

/// A part as it was read.
pub struct StoredPart {
    pub location: Location,
    pub number: usize,
    /// Only the first part has it.
    pub header: Option<Header>,
    pub part: Part,
}

pub fn config_maps(namespace: &str) -> Collection {
    Collection::new("v1", "configmaps", namespace)
}

pub fn selector(label: &str) -> String {
    format!("{LABEL}={label}")
}

impl Location {
    pub fn part_name(&self, number: usize) -> String {
        if number == 0 { self.name.clone() } else { format!("{}-{number}", self.name) }
    }

    pub fn part_path(&self, number: usize) -> String {
        config_maps(&self.namespace).item(&self.part_name(number))
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

impl Entry {
    /// Whether its run has seen the object exist. An entry with no uid is only an intention.
    pub fn has_been_seen(&self) -> bool {
        !self.uid.is_empty()
    }
}

impl Stamp {
    pub fn of(config_map: &Value) -> Self {
        Self {
            uid: text(config_map, "/metadata/uid").to_owned(),
            resource_version: text(config_map, "/metadata/resourceVersion").to_owned(),
            written: fields::entries(config_map)
                .iter()
                .map(|entry| text(entry, "/time"))
                .max()
                .unwrap_or_default()
                .to_owned(),
        }
    }
}

/// `None` for a ConfigMap that only has a copy of the label.
pub fn read(config_map: &Value) -> Result<Option<StoredPart>> {
    let location = Location {
        namespace: text(config_map, "/metadata/namespace").into(),
        name: text(config_map, "/data/name").to_owned(),
        label: config_map["metadata"]["labels"][LABEL].as_str().unwrap_or_default().to_owned(),
    };
    let own_name = text(config_map, "/metadata/name");
    let Ok(number) = text(config_map, "/data/part").parse() else { return Ok(None) };
    if number > MOST_PARTS || own_name != location.part_name(number) {
        return Ok(None);
    }
    let qualified_name = format!("{}/{own_name}", location.namespace);
    let version = text(config_map, "/data/version");
    if version != VERSION {
        return Err(problem!(
            "the inventory {qualified_name} has version {version:?}, and this release reads {VERSION}"
        )
        .help("upgrade kubectl kustomize-watch"));
    }
    let damaged = |error| {
        problem!("the inventory {qualified_name} is damaged: {error}")
            .help("delete that ConfigMap to start anew; the objects that it lists are then never pruned")
    };
    let mut part = Part { entries: BTreeMap::new(), stamp: Some(Stamp::of(config_map)) };
    for line in text(config_map, "/data/objects").lines() {
        let Line { key, entry } = serde_json::from_str(line).map_err(damaged)?;
        part.entries.insert(key, entry);
    }
    let header = match number {
        0 => Some(serde_json::from_str(text(config_map, "/data/header")).map_err(damaged)?),
        _ => None,
    };
    Ok(Some(StoredPart { location, number, header, part }))
}

pub fn write(location: &Location, number: usize, header: &Header, part: &Part) -> Value {
    let mut lines = String::new();
    for (key, entry) in &part.entries {
        lines += &to_text(&Line { key: key.clone(), entry: entry.clone() });
        lines.push('\n');
    }
    let mut config_map = json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": location.part_name(number), "labels": {LABEL: location.label}},
        "data": {"version": VERSION, "name": location.name, "part": number.to_string(), "objects": lines},
    });
    if number == 0 {
        config_map["data"]["header"] = to_text(header).into();
    }
    if let Some(stamp) = &part.stamp {
        config_map["metadata"]["resourceVersion"] = stamp.resource_version.as_str().into();
    }
    config_map
}

impl From<(Text, i64)> for Generation {
    fn from((stem, since): (Text, i64)) -> Self {
        Self { stem, since }
    }
}

impl From<Generation> for (Text, i64) {
    fn from(generation: Generation) -> Self {
        (generation.stem, generation.since)
    }
}

impl From<(Text, Text)> for Receipt {
    fn from((resource_version, digest): (Text, Text)) -> Self {
        Self { resource_version, digest }
    }
}

impl From<Receipt> for (Text, Text) {
    fn from(receipt: Receipt) -> Self {
        (receipt.resource_version, receipt.digest)
    }
}
