//! Applying one object, and what to do when others own its fields or a field cannot change.

use std::time::Duration;

use serde_json::{Value, json};

use super::Session;
use super::fields;
use super::live::{CLIENT_SIDE_MANAGERS, Live, has_switch};
use super::plan::Send;
use crate::change::States;
use crate::cluster::client::{ApiError, ApiResult, Detail, IgnoreStatus, Request, Response};
use crate::cluster::json::{items, text};
use crate::diagnostic::{Diagnostic, Result, problem};
use crate::event::{Change, Mode};
use crate::kustomize::Object;
use crate::render::Rendered;

/// How the API server says that a field cannot be changed.
const IMMUTABLE: [&str; 6] = [
    "immutable",
    "may not change once set",
    "cannot change roleRef",
    "updates to statefulset spec",
    "pod updates may not change",
    "updates to parameters are forbidden",
];

const DELETION_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Sent {
    pub change: Change,
    /// `None` after a dry run of an object that the server could not judge yet.
    pub live: Option<Live>,
    pub warnings: Vec<String>,
}

/// The server's answer to an apply, or `None` where a dry run cannot have one.
pub struct Answered {
    pub change: Change,
    pub response: Option<Response>,
}

fn is_immutable(error: &ApiError) -> bool {
    error.has_code(422)
        && !error.message().contains("metadata.uid")
        && IMMUTABLE.iter().any(|words| error.message().contains(words))
}

/// The fields of a conflict, each with the manager that owns it.
fn conflicts(error: &ApiError) -> Vec<(&str, &str)> {
    let ApiError::Refused { code: 409, status, .. } = error else { return Vec::new() };
    let causes = items(status, "/details/causes").iter().filter(|cause| cause["reason"] == "FieldManagerConflict");
    causes.map(|cause| (text(cause, "/field"), text(cause, "/message").split('"').nth(1).unwrap_or_default())).collect()
}

impl Session {
    pub(super) async fn send(&self, send: &Send, rendered: &Rendered) -> Result<Sent> {
        let Answered { mut change, response } = self.attempt(send, rendered, self.options.dry_run).await?;
        let Some(Response { body, warnings, .. }) = response else {
            return Ok(Sent { change, live: None, warnings: Vec::new() });
        };
        let live = Live::of(&body);
        if matches!(change, Change::Configured) {
            let is_same = match self.options.dry_run {
                true => self
                    .cluster
                    .api()
                    .get(send.address.path(), Detail::Whole)
                    .await?
                    .is_some_and(|before| States::new(before, body.clone()).are_equal()),
                false => send.live.as_ref().is_some_and(|before| before.resource_version == live.resource_version),
            };
            change = if is_same { Change::Unchanged } else { change };
        }
        if send.address.key.is_crd() && !self.options.dry_run {
            self.await_definition(&send.address, body).await?;
        }
        Ok(Sent { change, live: Some(live), warnings })
    }

    pub(super) async fn attempt(&self, send: &Send, rendered: &Rendered, dry_run: bool) -> Result<Answered> {
        let unjudged = |change| Ok(Answered { change, response: None });
        if dry_run && send.awaits_definition {
            return unjudged(Change::Created);
        }
        let migrates = send.live.as_ref().is_some_and(|live| live.was_applied_client_side)
            && !has_switch(&send.body, "ssa", "merge");
        if migrates && !dry_run {
            self.take_over_client_side_fields(send).await?;
        }
        // With the uid, an object that has gone since we last saw it is not created unrecorded.
        let uid = send.live.as_ref().filter(|_| send.is_remembered).map(|live| live.uid.as_str());
        let mut result = self.request(send, uid, self.options.force_conflicts, dry_run).await;
        if migrates
            && result.as_ref().is_err_and(|error| {
                !conflicts(error).is_empty()
                    && conflicts(error).iter().all(|(_, manager)| CLIENT_SIDE_MANAGERS.contains(manager))
            })
        {
            result = self.request(send, uid, true, dry_run).await;
        }
        // A new kind or a new Namespace takes a moment to be known in all parts of the server.
        for delay in [20, 100, 400, 1500].into_iter().filter(|_| !dry_run && send.awaits_definition) {
            if result.as_ref().is_err_and(|error| error.has_code(404)) {
                tokio::time::sleep(Duration::from_millis(delay)).await;
                result = self.request(send, uid, self.options.force_conflicts, dry_run).await;
            }
        }
        let error = match result {
            Ok(response) => {
                return Ok(Answered {
                    change: if response.was_created { Change::Created } else { Change::Configured },
                    response: Some(response),
                });
            }
            Err(error) => error,
        };
        let is_coming =
            |object: &Object| object.id.gvk.is_core("Namespace") && object.id.name == send.address.key.namespace;
        match conflicts(&error).as_slice() {
            [] if dry_run
                && error.has_code(404)
                && rendered.resources.iter().any(|resource| is_coming(&resource.object)) =>
            {
                unjudged(Change::Created)
            }
            [] if is_immutable(&error) => self.recreate(send, rendered, error, dry_run).await,
            [] if uid.is_some() && error.message().to_lowercase().contains("uid") => {
                Err(problem!("{} was deleted by someone else", send.address.key).passing(true))
            }
            [] => Err(explained(error)),
            fields => {
                let owners: Vec<String> =
                    fields.iter().map(|(field, manager)| format!("{field} belongs to {manager}")).collect();
                Err(problem!("conflict: {}", owners.join("; "))
                    .help("--force-conflicts takes it over; to leave it to its owner, remove it from the manifest"))
            }
        }
    }

    async fn request(&self, send: &Send, uid: Option<&str>, force: bool, dry_run: bool) -> ApiResult<Response> {
        let mut body = send.body.clone();
        if let Some(uid) = uid {
            body["metadata"]["uid"] = uid.into();
        }
        let request = Request::apply(send.address.path(), &body, &send.manager).in_mode(if dry_run {
            Mode::DryRun
        } else {
            Mode::Write
        });
        let request = if force { request.forcing_conflicts() } else { request };
        self.cluster
            .api()
            .send(&if dry_run || send.address.key.is_crd() { request } else { request.metadata_only() })
            .await
    }

    /// Folds the fields of an earlier `kubectl apply` into ours. Until then they have an owner that
    /// never comes back, and one that is removed from the manifest stays.
    async fn take_over_client_side_fields(&self, send: &Send) -> Result<()> {
        for _ in 0..5 {
            let Some(object) = self.cluster.api().get(send.address.path(), Detail::Metadata).await? else {
                return Ok(());
            };
            let is_taken = |entry: &Value| match text(entry, "/operation") {
                _ if !text(entry, "/subresource").is_empty() => false,
                "Apply" => entry["manager"] == send.manager.as_str(),
                _ => CLIENT_SIDE_MANAGERS.contains(&text(entry, "/manager")),
            };
            let (taken, mut entries): (Vec<Value>, Vec<Value>) =
                fields::entries(&object).iter().cloned().partition(is_taken);
            let Some(first) = taken.first() else { return Ok(()) };
            let mut ours = json!({"manager": send.manager.as_str(), "operation": "Apply", "apiVersion": first["apiVersion"], "time": first["time"]});
            fields::set_owned(
                &mut ours,
                taken.iter().filter(|entry| entry["apiVersion"] == first["apiVersion"]).flat_map(fields::owned_by),
            );
            entries.push(ours);
            if self
                .cluster
                .api()
                .send(&fields::replace_entries(send.address.path(), &object, entries, &send.manager))
                .await
                .ignore_status(&[409])?
                .is_some()
            {
                return Ok(());
            }
        }
        Err(problem!("the object keeps changing, so its client-side apply cannot be taken over"))
    }

    async fn recreate(&self, send: &Send, rendered: &Rendered, error: ApiError, dry_run: bool) -> Result<Answered> {
        let is_forced = self.options.force
            || rendered.spec.as_ref().is_some_and(|spec| spec.force)
            || has_switch(&send.body, "force", "enabled");
        let refusal = || explained(error.clone()).while_doing("a field cannot be changed once the object exists");
        let live = match &send.live {
            Some(_)
                if super::prune::is_protected(&send.address.key) && !(is_forced && self.options.delete_protected) =>
            {
                return Err(refusal()
                    .help("recreating it would lose its data; --force with --delete-protected does so all the same"));
            }
            Some(live) if is_forced => live,
            _ => return Err(refusal().help("--force deletes the object and creates it again")),
        };
        // Validation comes before the name is found taken, so this shows that the new one can be made.
        let trial = Request::create(&send.address.collection, &send.body)
            .with("dryRun", "All")
            .with("fieldValidation", "Strict");
        match self.cluster.api().send(&trial).await {
            Err(error) if !error.has_code(409) && !error.message().contains("already allocated") => {
                return Err(explained(error));
            }
            _ if dry_run => return Ok(Answered { change: Change::Recreated, response: None }),
            _ => {}
        }
        self.expect_new_uid(&send.address.key).await?;
        self.cluster
            .api()
            .send(&Request::delete(send.address.path(), &live.uid, Mode::Write))
            .await
            .ignore_status(&[404])?;
        let started = tokio::time::Instant::now();
        while self
            .cluster
            .api()
            .get(send.address.path(), Detail::Metadata)
            .await?
            .is_some_and(|object| Live::of(&object).uid == live.uid)
        {
            if started.elapsed() > DELETION_TIMEOUT {
                return Err(problem!(
                    "the old object is still there after {DELETION_TIMEOUT:?}; a finalizer may hold it"
                ));
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Ok(Answered {
            change: Change::Recreated,
            response: Some(self.request(send, None, false, false).await.map_err(explained)?),
        })
    }
}

/// The server's refusal, without the wrapping and without its dump of a whole Go structure.
fn explained(error: ApiError) -> Diagnostic {
    Diagnostic::from(error).reworded(|message| {
        let message = message
            .strip_prefix("failed to create typed patch object")
            .and_then(|rest| rest.split_once("): "))
            .map_or(message, |(_, cause)| cause);
        let message = match message.find("Invalid value: ").zip(message.rfind("}: ")) {
            Some((start, end)) if end > start + 120 => format!("{}{}", &message[..start], &message[end + 3..]),
            _ => message.to_owned(),
        };
        message.split_whitespace().collect::<Vec<_>>().join(" ")
    })
}
