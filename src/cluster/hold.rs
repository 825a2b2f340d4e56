//! Beside a running Flux: refusing its objects, or holding its Kustomization while we work.
//!
//! A hold is `spec.suspend` and `reconcile: disabled`, applied by a manager of its own. The
//! annotation keeps the parent from undoing it, and an empty apply by that manager ends it. Flux
//! absorbs managers whose names start with `kubectl`, so this one's does not.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::client::{Cluster, Detail, IgnoreStatus, Request};
use super::failure::{Failure, Result};
use super::inventory::{Fingerprint, Target, digest};
use super::json::to_text;
use super::owner::{Owner, kustomizations};
use super::person::Person;
use crate::change::Key;
use crate::diagnostic::{Code, Diagnostic, problem};
use crate::event::{Event, Mode};
use crate::flux::GROUP;

const RECORD_PREFIX: &str = "kustomize-watch/hold-";
const RECORD_VERSION: u32 = 1;

/// What to do about a running Kustomization whose objects we are about to change.
#[derive(Clone, Copy, PartialEq)]
pub enum BesideFlux {
    Refuse,
    Hold,
}

pub enum Holder {
    /// A watch's hold is its own, and ends with it.
    Watch(Person),
    /// That of an apply is the target's, so applying again adds none.
    Target,
}

/// Which holds `release` ends.
pub enum Release {
    /// Those made for the target. Its Kustomization is looked up for a user who may not list them all.
    OfTarget(Option<Owner>),
    /// Those too, and anyone's on this Kustomization.
    AllOn(Owner),
}

pub struct Holds {
    cluster: Rc<Cluster>,
    target: Target,
    holder: Holder,
    held: BTreeSet<Owner>,
}

/// The value of a hold's annotation.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct HoldRecord {
    version: u32,
    by: Person,
    place: String,
    #[serde(flatten)]
    repository: Fingerprint,
}

struct Hold<'a> {
    id: &'a str,
    record: HoldRecord,
}

impl Holds {
    pub fn new(cluster: Rc<Cluster>, target: Target, holder: Holder) -> Self {
        Self { cluster, target, holder, held: BTreeSet::new() }
    }

    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    pub fn has(&self, owner: &Owner) -> bool {
        self.held.contains(owner)
    }

    fn id(&self) -> String {
        match &self.holder {
            Holder::Watch(me) => digest(&[&me.host, &me.pid.to_string(), &me.since]),
            Holder::Target => digest(&[&self.target.place, self.target.repository.key()]),
        }
    }

    fn notice(&self, message: String) {
        self.cluster.emit(Event::Notice(message));
    }

    /// Makes sure that `owner` will not undo a change to `objects`, or refuses the change.
    pub async fn hold_or_refuse(
        &mut self,
        owner: &Owner,
        objects: &[&Key],
        beside_flux: BesideFlux,
        mode: Mode,
    ) -> Result<()> {
        if self.held.contains(owner) {
            return Ok(());
        }
        let kustomization = match self.cluster.api().get(owner.path(), Detail::Whole).await {
            Ok(Some(kustomization)) => kustomization,
            Ok(None) => return Ok(()),
            Err(error) if error.has_code(403) && !objects.is_empty() => {
                return Err(Failure::Refused(would_undo(owner, objects, "may be running").help(error.message())));
            }
            Err(error) => return Err(error.into()),
        };
        match (beside_flux, mode) {
            (BesideFlux::Hold, Mode::Write) => self.hold(owner, &kustomization).await?,
            (BesideFlux::Hold, Mode::DryRun) => self.notice(format!("would hold the Flux Kustomization {owner}")),
            (BesideFlux::Refuse, _) if is_suspended(&kustomization) => {}
            (BesideFlux::Refuse, _) => {
                let refusal = would_undo(owner, objects, "is running").help("`--suspend` holds it while you work");
                return Err(Failure::Refused(refusal));
            }
        }
        Ok(())
    }

    /// Refuses to go on if somebody has resumed a Kustomization that we hold. They may need it
    /// running, so it is not suspended again unasked.
    pub async fn verify(&self) -> Result<()> {
        for owner in &self.held {
            let kustomization = self.cluster.api().get(owner.path(), Detail::Whole).await?;
            if kustomization.is_some_and(|kustomization| !is_suspended(&kustomization)) {
                return Err(Failure::Refused(
                    problem!("the hold on the Flux Kustomization {owner} is lost: it has been resumed, and would undo the changes")
                        .help("to hold it again, press `r` or start the watch again"),
                ));
            }
        }
        Ok(())
    }

    /// Holds again whatever we have held.
    pub async fn renew(&mut self) -> Result<()> {
        for owner in self.held.clone() {
            match self.cluster.api().get(owner.path(), Detail::Whole).await? {
                Some(kustomization) if !is_suspended(&kustomization) => self.hold(&owner, &kustomization).await?,
                _ => {}
            }
        }
        Ok(())
    }

    async fn hold(&mut self, owner: &Owner, kustomization: &Value) -> Result<()> {
        let id = self.id();
        let (by, until) = match &self.holder {
            Holder::Watch(me) => (me.clone(), "until this watch ends"),
            Holder::Target => (Person::me(), "until you run `kubectl kustomize-watch release`"),
        };
        let record = HoldRecord {
            version: RECORD_VERSION,
            by,
            place: self.target.place.clone(),
            repository: self.target.repository.fingerprint(),
        };
        let mut body = empty_apply(kustomization);
        body["metadata"]["annotations"] =
            json!({format!("{GROUP}/reconcile"): "disabled", format!("{RECORD_PREFIX}{id}"): to_text(&record)});
        body["spec"] = json!({"suspend": true});
        // Noted first, so that a signal in the middle of the request still leads to a release.
        let is_first_hold = self.held.insert(owner.clone());
        let request = Request::apply(owner.path(), &body, &manager(&id)).forcing_conflicts();
        if let Err(error) = self.cluster.api().send(&request).await {
            if is_first_hold {
                self.held.remove(owner);
            }
            return Err(Failure::from(error).while_doing(format!("cannot hold the Flux Kustomization {owner}")));
        }
        self.notice(format!("holding the Flux Kustomization {owner} {until}"));
        for other in holds_on(kustomization).filter(|other| other.id != id) {
            let warning =
                problem!("the Flux Kustomization {owner} is also held by {}", other.record.by).code(Code::OtherRun);
            self.cluster.emit(Event::Warning(warning));
        }
        Ok(())
    }

    /// Ends the holds that this run made. Gives how many Kustomizations had one.
    pub async fn release_own(&mut self) -> Result<usize> {
        let mut released = 0;
        for owner in std::mem::take(&mut self.held) {
            if let Some(kustomization) = self.cluster.api().get(owner.path(), Detail::Whole).await? {
                self.end(&kustomization, &[&self.id()]).await?;
                released += 1;
            }
        }
        Ok(released)
    }

    /// Ends holds of earlier runs. Gives how many Kustomizations had one.
    pub async fn release(&self, release: &Release) -> Result<usize> {
        let api = self.cluster.api();
        let listed = api.list(&kustomizations(""), Detail::Whole).await.ignore_status(&[403, 404])?;
        let mut kustomizations = listed.unwrap_or_default();
        if let Release::OfTarget(Some(owner)) | Release::AllOn(owner) = release
            && kustomizations.is_empty()
        {
            kustomizations = Vec::from_iter(api.get(owner.path(), Detail::Whole).await?);
        }
        let mut released = 0;
        for kustomization in &kustomizations {
            let ends_all = matches!(release, Release::AllOn(owner) if *owner == Owner::of(kustomization));
            let ending = holds_on(kustomization).filter(|hold| ends_all || self.is_for_target(&hold.record));
            let ids: Vec<&str> = ending.map(|hold| hold.id).collect();
            if !ids.is_empty() {
                self.end(kustomization, &ids).await?;
                released += 1;
            }
        }
        Ok(released)
    }

    fn is_for_target(&self, record: &HoldRecord) -> bool {
        record.place == self.target.place && self.target.repository.is(&record.repository)
    }

    async fn end(&self, kustomization: &Value, ids: &[&str]) -> Result<()> {
        let owner = Owner::of(kustomization);
        let mut now = Value::Null;
        for id in ids {
            let request = Request::apply(owner.path(), &empty_apply(kustomization), &manager(id));
            now = self.cluster.api().send(&request).await?.body;
        }
        if let Some(other) = holds_on(&now).next() {
            self.notice(format!(
                "the Flux Kustomization {owner} is still held by {}; `release --kustomization {owner}` ends that too",
                other.record.by
            ));
        } else if is_suspended(&now) {
            self.notice(format!("released the Flux Kustomization {owner}, which stays suspended as it was"));
        } else {
            self.cluster.api().send(&request_to_reconcile(&owner)).await?;
            self.notice(format!(
                "released the Flux Kustomization {owner} and asked it to reconcile; Flux will put its own suffixes back"
            ));
        }
        Ok(())
    }
}

/// A hold as `status` lists it.
pub struct HoldOn {
    pub owner: Owner,
    pub by: Person,
}

/// None if Flux is not installed, or its Kustomizations may not be listed.
pub async fn all_holds(cluster: &Cluster) -> Result<Vec<HoldOn>> {
    let listed = cluster.api().list(&kustomizations(""), Detail::Metadata).await.ignore_status(&[403, 404])?;
    let holds = |held| holds_on(held).map(move |hold| HoldOn { owner: Owner::of(held), by: hold.record.by });
    Ok(listed.iter().flatten().flat_map(holds).collect())
}

fn manager(hold_id: &str) -> String {
    format!("kustomize-watch-hold-{hold_id}")
}

fn is_suspended(kustomization: &Value) -> bool {
    kustomization["spec"]["suspend"] == true
}

fn holds_on(kustomization: &Value) -> impl Iterator<Item = Hold<'_>> {
    let annotations = kustomization["metadata"]["annotations"].as_object().into_iter().flatten();
    annotations.filter_map(|(name, record)| {
        let id = name.strip_prefix(RECORD_PREFIX)?;
        Some(Hold { id, record: serde_json::from_str(record.as_str()?).unwrap_or_default() })
    })
}

/// The least that an apply needs. The uid keeps it from creating a Kustomization that has gone.
fn empty_apply(kustomization: &Value) -> Value {
    let metadata = &kustomization["metadata"];
    json!({
        "apiVersion": format!("{GROUP}/v1"),
        "kind": "Kustomization",
        "metadata": {"name": metadata["name"], "namespace": metadata["namespace"], "uid": metadata["uid"]},
    })
}

/// What `flux reconcile` sends.
fn request_to_reconcile(owner: &Owner) -> Request {
    let annotations = json!({"reconcile.fluxcd.io/requestedAt": jiff::Timestamp::now().to_string()});
    let patch = json!({"metadata": {"annotations": annotations}});
    Request::merge_patch(owner.path(), &patch, "flux-client-side-apply").metadata_only()
}

fn would_undo(owner: &Owner, objects: &[&Key], state: &str) -> Diagnostic {
    let subject = match objects {
        [] => "the folder belongs".to_owned(),
        [only] => format!("{only} belongs"),
        [first, others @ ..] => format!("{first} and {} more objects belong", others.len()),
    };
    problem!("{subject} to the Flux Kustomization {owner}, which {state} and would undo the changes")
}
