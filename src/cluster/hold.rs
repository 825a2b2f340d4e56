//! Beside a running Flux: refusing its objects, or holding its Kustomization while we work.
//!
//! A hold is `spec.suspend` and `reconcile: disabled`, applied by a manager of its own. The
//! annotation keeps the parent from undoing it, and an empty apply by that manager ends it. Flux
//! absorbs managers whose names start with `kubectl`, so this one's does not.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Session;
use super::inventory::{Person, digest};
use super::owner::{Owner, kustomizations};
use super::plan::Plan;
use crate::change::Key;
use crate::cluster::client::{Detail, IgnoreStatus, Request};
use crate::cluster::json::{text, to_text};
use crate::diagnostic::{Diagnostic, Result, problem};
use crate::event::Event;
use crate::flux::{GROUP, Spec};

const RECORD_PREFIX: &str = "kustomize-watch/hold-";

/// The value of a hold's annotation.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    version: u32,
    by: Person,
    place: String,
    repositories: Vec<String>,
}

fn manager(hold: &str) -> String {
    format!("kustomize-watch-hold-{hold}")
}

fn holds(kustomization: &Value) -> impl Iterator<Item = (&str, Record)> {
    let annotations = kustomization["metadata"]["annotations"].as_object().into_iter().flatten();
    annotations.filter_map(|(key, record)| {
        Some((key.strip_prefix(RECORD_PREFIX)?, serde_json::from_str(record.as_str()?).unwrap_or_default()))
    })
}

/// The least that an apply needs. The uid keeps it from creating a Kustomization that has gone.
fn shell(kustomization: &Value) -> Value {
    let metadata = &kustomization["metadata"];
    json!({"apiVersion": format!("{GROUP}/v1"), "kind": "Kustomization", "metadata": {"name": metadata["name"], "namespace": metadata["namespace"], "uid": metadata["uid"]}})
}

fn path_of(kustomization: &Value) -> String {
    kustomizations(text(kustomization, "/metadata/namespace")).item(text(kustomization, "/metadata/name"))
}

impl Session {
    /// A watch's hold is its own. That of an apply is the target's, so applying again adds none.
    fn hold_id(&self) -> String {
        match &self.watcher {
            Some(me) => digest(&[&me.host, &me.pid.to_string(), &me.since]),
            None => digest(&[&self.target.place, &self.target.repositories[0]]),
        }
    }

    /// Holds the Kustomizations whose objects are about to be sent, or refuses to send any.
    pub(super) async fn clear_with_flux(&mut self, plan: &Plan, spec: Option<&Spec>) -> Result<()> {
        let mut owners: BTreeMap<Owner, Vec<&Key>> = BTreeMap::new();
        for (_, send) in plan.sends().filter(|(_, send)| !self.is_current(send)) {
            // Flux leaves alone the fields that it does not set, and a patch has said whose object it is.
            if let Some(owner) =
                send.live.as_ref().and_then(|live| live.flux_owner.clone()).filter(|_| !send.is_patch_only)
            {
                owners.entry(owner).or_default().push(&send.address.key);
            }
        }
        if let Some(spec) = spec.filter(|_| self.options.suspend && self.applied.is_empty()) {
            owners.entry(Owner::of_spec(spec)).or_default();
        }
        for (owner, objects) in owners {
            if self.held.contains(&owner) {
                continue;
            }
            let Owner { namespace, name } = &owner;
            let refusal = |state: &str| {
                let others = if objects.len() > 1 {
                    format!(" and {} more objects belong", objects.len() - 1)
                } else {
                    " belongs".to_owned()
                };
                let first = objects.first().map(ToString::to_string).unwrap_or_default();
                problem!(
                    "{first}{others} to the Flux Kustomization {namespace}/{name}, which {state} and would undo the changes"
                )
            };
            match self.cluster.api().get(owner.path(), Detail::Whole).await {
                Ok(None) => {}
                Ok(Some(_)) if self.options.suspend && self.options.dry_run => self
                    .cluster
                    .api()
                    .emit(Event::Notice(format!("would hold the Flux Kustomization {namespace}/{name}"))),
                Ok(Some(kustomization)) if self.options.suspend => self.hold(owner.clone(), &kustomization).await?,
                Ok(Some(kustomization)) if kustomization["spec"]["suspend"] == true => {}
                Ok(Some(_)) => return Err(refusal("is running").help("--suspend holds it while you work")),
                Err(error) if error.has_code(403) && !objects.is_empty() => {
                    return Err(refusal("may be running").help(error.message()));
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    async fn hold(&mut self, owner: Owner, kustomization: &Value) -> Result<()> {
        let (id, name) = (self.hold_id(), owner.to_string());
        let record = Record {
            version: 1,
            by: self.watcher.clone().unwrap_or_else(Person::me),
            place: self.target.place.clone(),
            repositories: self.target.repositories.clone(),
        };
        let mut body = shell(kustomization);
        body["metadata"]["annotations"] =
            json!({format!("{GROUP}/reconcile"): "disabled", format!("{RECORD_PREFIX}{id}"): to_text(&record)});
        body["spec"] = json!({"suspend": true});
        // Noted first, so that a signal in the middle of the request still leads to a release.
        self.held.insert(owner.clone());
        let held = self
            .cluster
            .api()
            .send(&Request::apply(path_of(kustomization), &body, &manager(&id)).forcing_conflicts())
            .await;
        held.map_err(|error| {
            self.held.remove(&owner);
            Diagnostic::from(error).while_doing(format!("cannot hold the Flux Kustomization {name}"))
        })?;
        let until = if self.watcher.is_some() { "until this watch ends" } else { "until you run release" };
        self.cluster.api().emit(Event::Notice(format!("holding the Flux Kustomization {name} {until}")));
        for (_, other) in holds(kustomization).filter(|(other, _)| *other != id) {
            self.cluster
                .api()
                .emit(Event::Warning(problem!("the Flux Kustomization {name} is also held by {}", other.by)));
        }
        Ok(())
    }

    /// Ends the holds that this watch made.
    pub(super) async fn release_own(&mut self) -> Result<()> {
        let id = self.hold_id();
        for Owner { namespace, name } in std::mem::take(&mut self.held) {
            if let Some(kustomization) =
                self.cluster.api().get(kustomizations(&namespace).item(&name), Detail::Whole).await?
            {
                self.end_holds(&kustomization, &[&id]).await?;
            }
        }
        Ok(())
    }

    /// Ends every hold made for this folder and, if `all_of_spec`, anyone's on its Kustomization.
    /// Gives how many Kustomizations had one.
    pub async fn release(&mut self, spec: Option<&Owner>, all_of_spec: bool) -> Result<usize> {
        let mut found = self
            .cluster
            .api()
            .list(&kustomizations(""), Detail::Whole)
            .await
            .ignore_status(&[403, 404])?
            .unwrap_or_default();
        if let Some(Owner { namespace, name }) = spec.filter(|_| found.is_empty()) {
            found.extend(self.cluster.api().get(kustomizations(namespace).item(name), Detail::Whole).await?);
        }
        let mut released = 0;
        for kustomization in &found {
            let is_named = all_of_spec
                && spec.is_some_and(|Owner { namespace, name }| {
                    text(kustomization, "/metadata/name") == name
                        && text(kustomization, "/metadata/namespace") == namespace
                });
            let ours = holds(kustomization).filter(|(_, record)| {
                is_named || record.place == self.target.place && self.target.is_of(&record.repositories)
            });
            let ids: Vec<&str> = ours.map(|(id, _)| id).collect();
            if !ids.is_empty() {
                self.end_holds(kustomization, &ids).await?;
                released += 1;
            }
        }
        Ok(released)
    }

    async fn end_holds(&self, kustomization: &Value, ids: &[&str]) -> Result<()> {
        let name = format!("{}/{}", text(kustomization, "/metadata/namespace"), text(kustomization, "/metadata/name"));
        let mut now = Value::Null;
        for id in ids {
            now = self
                .cluster
                .api()
                .send(&Request::apply(path_of(kustomization), &shell(kustomization), &manager(id)))
                .await?
                .body;
        }
        let notice = |text: String| self.cluster.api().emit(Event::Notice(text));
        if let Some((_, other)) = holds(&now).next() {
            notice(format!(
                "the Flux Kustomization {name} is still held by {}; release --kustomization {name} ends that too",
                other.by
            ));
        } else if now["spec"]["suspend"] == true {
            notice(format!("released the Flux Kustomization {name}, which stays suspended as it was"));
        } else {
            let request = json!({"metadata": {"annotations": {"reconcile.fluxcd.io/requestedAt": jiff::Timestamp::now().to_string()}}});
            self.cluster
                .api()
                .send(&Request::merge_patch(path_of(kustomization), &request, "flux-client-side-apply").metadata_only())
                .await?;
            notice(format!(
                "released the Flux Kustomization {name} and asked it to reconcile; Flux will put its own suffixes back"
            ));
        }
        let added: BTreeSet<String> = self
            .inventory
            .borrow()
            .entries()
            .filter(|(_, entry)| entry.created)
            .map(|(key, _)| key.to_string())
            .collect();
        if !added.is_empty() {
            notice(format!(
                "nothing was deleted, and Flux will not prune what we added: {}; delete removes that",
                added.into_iter().collect::<Vec<_>>().join(", ")
            ));
        }
        Ok(())
    }
}
