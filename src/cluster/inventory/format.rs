//! The inventory as it is stored: version 1. `docs/safety.md` describes it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::change::Key;
use crate::cluster::json::{text, to_text};
use crate::diagnostic::{Result, problem};
use crate::yaml::Text;

pub const VERSION: &str = "1";

/// Its value is the same for all inventories that could be a run's own.
pub const LABEL: &str = "kustomize-watch/inventory";

/// What the first part says about the whole.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Header {
    pub target: String,
    pub repositories: Vec<String>,
    /// The checkout and the default namespace of the last run, as a digest; empty if it had flags
    /// for variables.
    pub invocation: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watcher: Option<Person>,
    /// Whether there is a Secret with the values that patches have overridden.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_patches: bool,
}

/// Who is running something, and since when.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Person {
    pub user: String,
    pub host: String,
    pub pid: u32,
    pub since: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Entry {
    pub version: Text,
    /// Empty from just before we create the object until we have heard that we did.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub uid: Text,
    /// Whether we created it. Only then may it be deleted.
    pub created: bool,
    /// For a generated object: its name less the suffix, and when it last became the current one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generated: Option<(Text, i64)>,
    /// The file that defined it, from the folder.
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub file: Text,
    /// Its resourceVersion after our last apply, and a digest of what we sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub applied: Option<(Text, Text)>,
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
    /// Its uid and resourceVersion, if it is in the cluster.
    pub stored: Option<(String, String)>,
}

/// A part as it was read: the inventory's name, the part's number, and the header if it is the first.
pub struct Stored {
    pub name: String,
    pub number: usize,
    pub header: Option<Header>,
    pub part: Part,
}

pub fn part_name(inventory: &str, number: usize) -> String {
    if number == 0 { inventory.to_owned() } else { format!("{inventory}-{number}") }
}

/// `None` for a ConfigMap that only has a copy of the label.
pub fn read(object: &Value) -> Result<Option<Stored>> {
    let (name, number) = (text(object, "/data/name"), text(object, "/data/part").parse().unwrap_or(usize::MAX));
    let own_name = text(object, "/metadata/name");
    if own_name != part_name(name, number) || number > 100_000 {
        return Ok(None);
    }
    let place = format!("{}/{own_name}", text(object, "/metadata/namespace"));
    match text(object, "/data/version") {
        VERSION => {}
        other => {
            return Err(problem!("the inventory {place} has version {other:?}, and this release reads {VERSION}")
                .help("upgrade kubectl kustomize-watch"));
        }
    }
    let damaged = |error| {
        problem!("the inventory {place} is damaged: {error}")
            .help("delete that ConfigMap to start anew; the objects that it lists are then never pruned")
    };
    let lines = text(object, "/data/objects")
        .lines()
        .map(|line| serde_json::from_str(line).map(|Line { key, entry }| (key, entry)));
    let part = Part { entries: lines.collect::<Result<_, _>>().map_err(damaged)?, stored: Some(stamp(object)) };
    let header =
        (number == 0).then(|| serde_json::from_str(text(object, "/data/header"))).transpose().map_err(damaged)?;
    Ok(Some(Stored { name: name.to_owned(), number, header, part }))
}

pub fn stamp(object: &Value) -> (String, String) {
    (text(object, "/metadata/uid").to_owned(), text(object, "/metadata/resourceVersion").to_owned())
}

pub fn write(name: &str, label: &str, number: usize, header: &Header, part: &Part) -> Value {
    let lines: String = part
        .entries
        .iter()
        .map(|(key, entry)| to_text(&Line { key: key.clone(), entry: entry.clone() }) + "\n")
        .collect();
    let mut object = json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": part_name(name, number), "labels": {LABEL: label}},
        "data": {"version": VERSION, "name": name, "part": number.to_string(), "objects": lines},
    });
    if number == 0 {
        object["data"]["header"] = to_text(header).into();
    }
    if let Some((_, version)) = &part.stored {
        object["metadata"]["resourceVersion"] = version.as_str().into();
    }
    object
}

impl Person {
    pub fn me() -> Self {
        let user = ["USER", "USERNAME", "LOGNAME"]
            .iter()
            .find_map(|name| std::env::var(name).ok())
            .unwrap_or_else(|| "someone".into());
        Self {
            user,
            host: super::identity::host(),
            pid: std::process::id(),
            since: jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
        }
    }

    /// `false` only when it is certain: the process was on this machine, and is gone.
    pub fn may_be_running(&self) -> bool {
        #[cfg(unix)]
        if let Some(pid) = i32::try_from(self.pid)
            .ok()
            .and_then(rustix::process::Pid::from_raw)
            .filter(|_| self.host == super::identity::host())
        {
            return rustix::process::test_kill_process(pid) != Err(rustix::io::Errno::SRCH);
        }
        true
    }
}

impl std::fmt::Display for Person {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} on {} (process {}) since {}", self.user, self.host, self.pid, self.since)
    }
}
