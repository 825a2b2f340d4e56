//! Patch-only objects: setting fields of an object that someone else owns, and giving them back.
//!
//! Withdrawing a partial apply is destructive: an overridden key is deleted and replicas fall to 1.
//! So each field's earlier value and owners are saved first, in a Secret beside the inventory.

use std::collections::BTreeMap;

use base64::Engine;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Session;
use super::fields::{self, Field};
use super::inventory::{MANAGER, VERSION};
use super::live::Live;
use super::plan::Send;
use super::send::Sent;
use crate::change::Key;
use crate::change::States;
use crate::cluster::client::{Address, Collection, Detail, IgnoreStatus, Request};
use crate::cluster::json::{text, to_text};
use crate::diagnostic::{Result, problem};
use crate::event::Change;
use crate::flux::decode_base64;
use crate::yaml::Text;

pub type Patches = BTreeMap<Key, Record>;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub version: Text,
    /// The file that defined the patch, from the folder.
    pub file: Text,
    uid: Text,
    fields: Vec<Saved>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Saved {
    field: Field,
    before: Before,
    /// The entries of `managedFields` that had the field, without their sets.
    owners: Vec<Value>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Before {
    Value(Value),
    /// The field's first this many steps led to nothing.
    AbsentFrom(usize),
}

fn is_same_manager(a: &Value, b: &Value) -> bool {
    ["manager", "operation", "subresource"].iter().all(|field| a[field] == b[field])
        && (a["operation"] == "Apply" || a["apiVersion"] == b["apiVersion"])
}

/// The fields that a manager owns, or with `others` those that anyone else does.
fn owned(object: &Value, manager: &str, others: bool) -> Vec<Field> {
    fields::entries(object)
        .iter()
        .filter(|entry| (entry["manager"] == manager) != others)
        .flat_map(fields::owned_by)
        .collect()
}

impl Saved {
    fn from(object: &Value, field: &Field, manager: &str) -> Self {
        let place = fields::place_of(field);
        let before = match (1..=place.len()).find(|length| fields::value_at(object, &place[..*length]).is_none()) {
            Some(length) => Before::AbsentFrom(length),
            None if place.len() < field.len() => Before::Value(Value::Null),
            None => Before::Value(fields::value_at(object, field).cloned().unwrap_or_default()),
        };
        let owners = fields::entries(object)
            .iter()
            .filter(|entry| entry["manager"] != manager && fields::owned_by(entry).contains(field));
        let header = |entry: &Value| {
            entry
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(key, _)| *key != "fieldsV1")
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect()
        };
        Self { field: field.clone(), before, owners: owners.map(header).collect() }
    }
}

/// `object` with the earlier values of those of `withdrawn` that are still the manager's.
pub fn restored(object: &Value, withdrawn: &Record, manager: &str) -> Value {
    let ours = owned(object, manager, false);
    let mut staying = owned(object, manager, true);
    staying.extend(ours.iter().filter(|field| withdrawn.fields.iter().all(|saved| saved.field != **field)).cloned());
    let mut result = object.clone();
    for Saved { field, before, .. } in withdrawn.fields.iter().filter(|saved| ours.contains(&saved.field)) {
        let place = fields::place_of(field);
        match before {
            Before::Value(_) if place.len() < field.len() => None,
            Before::Value(value) => fields::put(&mut result, field, Some(value.clone())),
            // What we added goes whole, with the server's defaults in it, unless something there stays.
            Before::AbsentFrom(length) => (*length..=place.len())
                .find(|length| staying.iter().all(|other| !other.starts_with(&place[..*length])))
                .and_then(|length| fields::put(&mut result, &place[..length], None)),
        };
    }
    result
}

impl Session {
    /// Its name does not start with `kubectl`, or Flux would take its fields for its own to remove.
    pub(super) fn patch_manager(&self) -> String {
        format!("{}-patch", self.inventory.borrow().name)
    }

    fn patches_name(&self) -> String {
        format!("{}-patches", self.inventory.borrow().name)
    }

    fn patches_path(&self) -> String {
        Collection::new("v1", "secrets", &self.inventory.borrow().namespace).item(&self.patches_name())
    }

    pub(super) async fn load_patches(&mut self) -> Result<()> {
        let secret = if self.inventory.borrow().has_patches() {
            self.cluster.api().get(self.patches_path(), Detail::Whole).await?
        } else {
            None
        };
        let Some(secret) = secret else { return Ok(()) };
        let content = |key: &str| decode_base64(text(&secret, &format!("/data/{key}"))).unwrap_or_default();
        let records = serde_json::from_slice::<Vec<(Key, Record)>>(&content("patches"))
            .ok()
            .filter(|_| content("version") == VERSION.as_bytes());
        let name = text(&secret, "/metadata/name");
        self.patches = records
            .ok_or_else(|| {
                problem!(
                    "the Secret {name}, which has the values that patches overrode, is damaged or from a later release"
                )
            })?
            .into_iter()
            .collect();
        Ok(())
    }

    async fn save_patch(&mut self, key: &Key, record: Option<Record>) -> Result<()> {
        if self.patches.get(key) == record.as_ref() {
            return Ok(());
        }
        let mut patches = self.patches.clone();
        match record {
            Some(record) => patches.insert(key.clone(), record),
            None => patches.remove(key),
        };
        if patches.is_empty() {
            self.cluster.api().send(&Request::delete_by_name(self.patches_path())).await.ignore_status(&[404])?;
        }
        self.inventory.borrow_mut().set_has_patches(!patches.is_empty());
        self.save_inventory().await?;
        if !patches.is_empty() {
            let encoded = |text: &str| base64::engine::general_purpose::STANDARD.encode(text);
            let data =
                json!({"version": encoded(VERSION), "patches": encoded(&to_text(&patches.iter().collect::<Vec<_>>()))});
            let secret =
                json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": self.patches_name()}, "data": data});
            self.cluster
                .api()
                .send(&Request::apply(self.patches_path(), &secret, MANAGER).forcing_conflicts().metadata_only())
                .await?;
        }
        self.patches = patches;
        Ok(())
    }

    /// The object now, the server's trial of the patch on it, and what must be saved before the patch.
    pub(super) async fn preview_patch(&self, send: &Send) -> Result<(Value, Value, Record)> {
        let (manager, key) = (self.patch_manager(), &send.address.key);
        let before = self
            .cluster
            .api()
            .get(send.address.path(), Detail::Whole)
            .await?
            .ok_or_else(|| problem!("the object does not exist, and a patch-only object never creates it"))?;
        let uid = Live::of(&before).uid;
        // Under a manager of its own, so that the trial withdraws nothing.
        let trial_manager = format!("{manager}-trial");
        let trial =
            self.cluster.api().send(&patch_request(send, &uid, &trial_manager).with("dryRun", "All")).await?.body;
        let (wanted, ours) = (owned(&trial, &trial_manager, false), owned(&before, &manager, false));
        let mut record = self.patches.get(key).filter(|record| record.uid == uid).cloned().unwrap_or_default();
        // A field that its owner has taken back has a newer value to return to.
        record.fields.retain(|saved| ours.contains(&saved.field));
        let new: Vec<Saved> = wanted
            .iter()
            .filter(|field| record.fields.iter().all(|saved| saved.field != **field))
            .map(|field| Saved::from(&before, field, &manager))
            .collect();
        record.fields.extend(new);
        Ok((before, trial, Record { version: send.address.collection.version.clone(), uid, ..record }))
    }

    pub(super) async fn send_patch(&mut self, send: &Send, file: Text) -> Result<Sent> {
        if !self.options.keeps_inventory {
            return Err(problem!("a patch-only object needs the inventory, to save the values that it overrides"));
        }
        let (before, trial, record) = self.preview_patch(send).await?;
        let (manager, key, record) = (self.patch_manager(), &send.address.key, Record { file, ..record });
        let (staying, withdrawn) = split(&record, &trial, &manager);
        let is_same = |after: Value| States::new(before.clone(), after).are_equal();
        if self.options.dry_run {
            let change =
                if is_same(restored(&trial, &withdrawn, &manager)) { Change::Unchanged } else { Change::Patched };
            return Ok(Sent { change, live: None, warnings: Vec::new() });
        }
        self.save_patch(key, Some(record.clone())).await?;
        self.give_back(&send.address, &withdrawn).await?;
        let response = self.cluster.api().send(&patch_request(send, &record.uid, &manager)).await?;
        self.save_patch(key, Some(staying)).await?;
        let live = Some(Live::of(&response.body));
        Ok(Sent {
            change: if is_same(response.body) { Change::Unchanged } else { Change::Patched },
            live,
            warnings: response.warnings,
        })
    }

    /// Undoes a whole patch.
    pub(super) async fn withdraw_patch(&mut self, key: &Key) -> Result<()> {
        let Some(record) = self.patches.get(key).cloned() else { return Ok(()) };
        if let Some(address) = self.cluster.address_of(key, &record.version).await? {
            self.give_back(&address, &record).await?;
        }
        self.save_patch(key, None).await
    }

    /// Restores the values, and then the owners. The server makes the writer the owner of whatever
    /// a request changes, so these cannot be one request; a run that dies between does both again.
    async fn give_back(&self, address: &Address, withdrawn: &Record) -> Result<()> {
        let manager = self.patch_manager();
        for _ in (0..8).filter(|_| !withdrawn.fields.is_empty()) {
            let Some(mut object) = self
                .cluster
                .api()
                .get(address.path(), Detail::Whole)
                .await?
                .filter(|object| Live::of(object).uid == withdrawn.uid)
            else {
                return Ok(());
            };
            let (ours, values) = (owned(&object, &manager, false), restored(&object, withdrawn, &manager));
            if values != object {
                let Some(response) = self
                    .cluster
                    .api()
                    .send(&Request::update(address.path(), &values).with("fieldManager", &manager))
                    .await
                    .ignore_status(&[409])?
                else {
                    continue;
                };
                object = response.body;
            }
            let mut entries = fields::entries(&object).to_vec();
            for entry in entries.iter_mut().filter(|entry| entry["manager"] == manager.as_str()) {
                let staying = fields::owned_by(entry).into_iter().filter(|field| {
                    entry["operation"] == "Apply" && withdrawn.fields.iter().all(|saved| saved.field != *field)
                });
                let staying: Vec<Field> = staying.collect();
                fields::set_owned(entry, staying);
            }
            for (saved, owner) in withdrawn
                .fields
                .iter()
                .filter(|saved| ours.contains(&saved.field))
                .flat_map(|saved| saved.owners.iter().map(move |owner| (saved, owner)))
            {
                let index = entries.iter().position(|entry| is_same_manager(entry, owner)).unwrap_or_else(|| {
                    entries.push(owner.clone());
                    entries.len() - 1
                });
                let all = fields::owned_by(&entries[index]).into_iter().chain([saved.field.clone()]);
                fields::set_owned(&mut entries[index], all);
            }
            if self
                .cluster
                .api()
                .send(&fields::replace_entries(address.path(), &object, entries, &manager))
                .await
                .ignore_status(&[409])?
                .is_some()
            {
                return Ok(());
            }
        }
        if withdrawn.fields.is_empty() {
            Ok(())
        } else {
            Err(problem!("the object keeps changing, so the patch cannot be undone"))
        }
    }
}

/// The saved fields that the patch still has, and those that it no longer has.
pub fn split(record: &Record, trial: &Value, manager: &str) -> (Record, Record) {
    let wanted = owned(trial, &format!("{manager}-trial"), false);
    let (staying, withdrawn) = record.fields.iter().cloned().partition(|saved| wanted.contains(&saved.field));
    (Record { fields: staying, ..record.clone() }, Record { fields: withdrawn, ..record.clone() })
}

/// With the uid in it, a partial apply cannot create a missing object.
fn patch_request(send: &Send, uid: &str, manager: &str) -> Request {
    let mut body = send.body.clone();
    body["metadata"]["uid"] = uid.into();
    Request::apply(send.address.path(), &body, manager).forcing_conflicts()
}
