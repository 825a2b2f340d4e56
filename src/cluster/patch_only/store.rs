//! The patches of a target: applying and withdrawing them, and the Secret with what they overrode.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use base64::Engine;
use serde_json::{Value, json};

use super::saved::{SavedPatch, fields_of};
use crate::change::{Key, States};
use crate::cluster::client::{Address, Cluster, Collection, Detail, IgnoreStatus, Request, Response};
use crate::cluster::failure::{Failure, MOST_CONFLICTS, Result};
use crate::cluster::fields;
use crate::cluster::inventory::{InventoryStore, Location, MANAGER};
use crate::cluster::json::{text, to_text};
use crate::diagnostic::{Diagnostic, problem};
use crate::event::Mode;
use crate::flux::decode_base64;
use crate::yaml::Text;

const VERSION: &str = "1";

pub struct PatchStore {
    cluster: Rc<Cluster>,
    inventory: Rc<InventoryStore>,
    manager: String,
    patches: RefCell<BTreeMap<Key, SavedPatch>>,
}

pub struct Patched {
    pub states: States,
    /// `None` after a dry run.
    pub response: Option<Response>,
}

pub fn missing_target() -> Diagnostic {
    problem!("the object does not exist, and a patch-only object never creates it")
}

impl PatchStore {
    pub async fn open(cluster: Rc<Cluster>, inventory: Rc<InventoryStore>) -> Result<Self> {
        let manager = inventory.contents().patch_manager();
        let has_patches = inventory.contents().has_patches();
        let store = Self { cluster, inventory, manager, patches: RefCell::default() };
        if has_patches && let Some(secret) = store.cluster.api().get(store.secret_path(), Detail::Whole).await? {
            store.patches.replace(read(&secret)?);
        }
        Ok(store)
    }

    fn secret_path(&self) -> String {
        secret_path(self.inventory.contents().location())
    }

    /// For an inventory that moves.
    pub async fn copy_to(&self, location: &Location) -> Result<()> {
        let patches = self.patches.borrow().clone();
        if !patches.is_empty() {
            self.cluster.api().send(&write(location, &patches)).await?;
        }
        Ok(())
    }

    pub async fn delete_copy_at(&self, location: &Location) -> Result<()> {
        if self.inventory.contents().has_patches() {
            self.cluster.api().send(&Request::delete_by_name(secret_path(location))).await.ignore_status(&[404])?;
        }
        Ok(())
    }

    /// Each patched object, with the file that defined its patch.
    pub fn files(&self) -> BTreeMap<Key, Text> {
        self.patches.borrow().iter().map(|(key, saved)| (key.clone(), saved.file.clone())).collect()
    }

    /// Sets the fields of `patch`, and gives back those that an earlier patch had and this one lacks.
    pub async fn apply(&self, address: &Address, patch: &Value, file: Text, mode: Mode) -> Result<Patched> {
        let api = self.cluster.api();
        let Some(before) = api.get(address.path(), Detail::Whole).await? else {
            return Err(Failure::Refused(missing_target()));
        };
        let uid = text(&before, "/metadata/uid");
        // Under a manager of its own, so that the trial withdraws nothing.
        let trial_manager = format!("{}-trial", self.manager);
        let trial = api.send(&partial_apply(address, patch, uid, &trial_manager).in_mode(Mode::DryRun)).await?.body;
        let wanted = fields_of(&trial, &trial_manager);

        let earlier = self.patches.borrow().get(&address.key).filter(|saved| saved.uid == uid).cloned();
        let mut saved = earlier.unwrap_or_default();
        saved.version = address.collection.version.clone();
        saved.file = file;
        saved.uid = uid.into();
        saved.save(&before, &wanted, &self.manager);
        let mut staying = saved.clone();
        let withdrawn = staying.split_off_unwanted(&wanted);
        if mode == Mode::DryRun {
            let after = withdrawn.restored_values(&trial, &self.manager);
            return Ok(Patched { states: States::new(before, after), response: None });
        }
        self.store(&address.key, Some(saved)).await?;
        self.give_back(address, &withdrawn).await?;
        let response = api.send(&partial_apply(address, patch, uid, &self.manager)).await?;
        self.store(&address.key, Some(staying)).await?;
        Ok(Patched { states: States::new(before, response.body.clone()), response: Some(response) })
    }

    /// Undoes a whole patch.
    pub async fn withdraw(&self, key: &Key, mode: Mode) -> Result<()> {
        let saved = self.patches.borrow().get(key).cloned();
        let (Some(saved), Mode::Write) = (saved, mode) else { return Ok(()) };
        if let Some(address) = self.cluster.address_of(key, &saved.version).await? {
            self.give_back(&address, &saved).await?;
        }
        self.store(key, None).await
    }

    /// What [`withdraw`](Self::withdraw) would do to the object.
    pub async fn preview_withdrawal(&self, key: &Key) -> Result<States> {
        let saved = self.patches.borrow().get(key).cloned().unwrap_or_default();
        let Some(address) = self.cluster.address_of(key, &saved.version).await? else { return Ok(States::default()) };
        let before = self.cluster.api().get(address.path(), Detail::Whole).await?.unwrap_or_default();
        let after = saved.restored_values(&before, &self.manager);
        Ok(States::new(before, after))
    }

    /// Restores the values, and then the owners. The server makes the writer the owner of whatever
    /// a request changes, so these cannot be one request; a run that dies between does both again.
    async fn give_back(&self, address: &Address, withdrawn: &SavedPatch) -> Result<()> {
        if withdrawn.is_empty() {
            return Ok(());
        }
        let api = self.cluster.api();
        for _ in 0..MOST_CONFLICTS {
            let mut object = match api.get(address.path(), Detail::Whole).await? {
                Some(object) if text(&object, "/metadata/uid") == withdrawn.uid => object,
                _ => return Ok(()),
            };
            let ours = fields_of(&object, &self.manager);
            let restored = withdrawn.restored_values(&object, &self.manager);
            if restored != object {
                let update = Request::update(address.path(), &restored).by(&self.manager);
                let Some(response) = api.send(&update).await.ignore_status(&[409])? else { continue };
                object = response.body;
            }
            let entries = withdrawn.restored_owners(&object, &ours, &self.manager);
            let handover = fields::replace_entries(address.path(), &object, entries, &self.manager);
            if api.send(&handover).await.ignore_status(&[409])?.is_some() {
                return Ok(());
            }
        }
        Err(Failure::Refused(problem!("the object keeps changing, so the patch cannot be undone")))
    }

    /// The inventory says that there is a Secret for as long as there may be one.
    async fn store(&self, key: &Key, saved: Option<SavedPatch>) -> Result<()> {
        let mut patches = self.patches.borrow().clone();
        if patches.get(key) == saved.as_ref() {
            return Ok(());
        }
        match saved {
            Some(saved) => patches.insert(key.clone(), saved),
            None => patches.remove(key),
        };
        let api = self.cluster.api();
        if patches.is_empty() {
            api.send(&Request::delete_by_name(self.secret_path())).await.ignore_status(&[404])?;
            self.inventory.edit_header(|header| header.has_patches = false);
            self.inventory.save().await?;
        } else {
            self.inventory.edit_header(|header| header.has_patches = true);
            self.inventory.save().await?;
            let request = write(self.inventory.contents().location(), &patches);
            api.send(&request).await?;
        }
        self.patches.replace(patches);
        Ok(())
    }
}

/// With the uid in it, a partial apply cannot create a missing object.
fn partial_apply(address: &Address, patch: &Value, uid: &str, manager: &str) -> Request {
    let mut body = patch.clone();
    body["metadata"]["uid"] = uid.into();
    Request::apply(address.path(), &body, manager).forcing_conflicts()
}

fn read(secret: &Value) -> Result<BTreeMap<Key, SavedPatch>> {
    let content = |key: &str| decode_base64(text(secret, &format!("/data/{key}"))).unwrap_or_default();
    match serde_json::from_slice::<Vec<(Key, SavedPatch)>>(&content("patches")) {
        Ok(patches) if content("version") == VERSION.as_bytes() => Ok(patches.into_iter().collect()),
        _ => Err(Failure::Refused(problem!(
            "the Secret {}, which has the values that patches overrode, is damaged or from a later release",
            text(secret, "/metadata/name")
        ))),
    }
}

fn secret_name(inventory: &Location) -> String {
    format!("{}-patches", inventory.name)
}

fn secret_path(inventory: &Location) -> String {
    Collection::new("v1", "secrets", &inventory.namespace).item(&secret_name(inventory))
}

fn write(inventory: &Location, patches: &BTreeMap<Key, SavedPatch>) -> Request {
    let encoded = |text: &str| base64::engine::general_purpose::STANDARD.encode(text);
    let data = json!({"version": encoded(VERSION), "patches": encoded(&to_text(&Vec::from_iter(patches)))});
    let secret =
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": secret_name(inventory)}, "data": data});
    Request::apply(secret_path(inventory), &secret, MANAGER).forcing_conflicts().metadata_only()
}
