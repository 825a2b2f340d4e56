//! Applying one object, and what to do when others own its fields or a field cannot change.

use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::change_set::StepResult;
use super::entries::expect_new_uid;
use super::plan::{Recreation, Write};
use super::refusal::{self, explained};
use super::takeover::take_over_client_side_fields;
use crate::change::States;
use crate::cluster::client::{ApiError, ApiResult, Cluster, Detail, IgnoreStatus, Request, Response};
use crate::cluster::failure::{Failure, Result};
use crate::cluster::inventory::InventoryStore;
use crate::cluster::json::{condition, text};
use crate::cluster::live::{CLIENT_SIDE_MANAGERS, Live};
use crate::cluster::policy::Conflicts;
use crate::diagnostic::problem;
use crate::event::{Change, Mode};

const DELETION_TIMEOUT: Duration = Duration::from_secs(60);
const CRD_TIMEOUT: Duration = Duration::from_secs(60);

/// A new kind takes a moment to be known in all parts of the server.
const NEW_KIND_DELAYS_MS: [u64; 4] = [20, 100, 400, 1500];

pub(super) struct Writer<'a> {
    pub cluster: &'a Cluster,
    pub inventory: &'a InventoryStore,
    pub mode: Mode,
}

struct Answer {
    change: Change,
    /// `None` where a dry run cannot have one.
    response: Option<Response>,
}

impl Writer<'_> {
    pub async fn write(&self, write: &Write) -> Result<StepResult> {
        let answer = self.attempt(write).await?;
        let mut result = StepResult::new(answer.change);
        let mut after = None;
        if let Some(response) = answer.response {
            result.live = Some(Live::of(&response.body));
            result.warnings = response.warnings;
            after = Some(response.body);
        }
        let is_same = match self.mode {
            // A write that changes nothing leaves the resourceVersion as it was.
            Mode::Write => match (&write.live, &result.live) {
                (Some(before), Some(now)) => before.resource_version == now.resource_version,
                _ => false,
            },
            Mode::DryRun => {
                let states = self.states(write, after.take()).await?;
                result.states.insert(states).are_equal()
            }
        };
        if is_same && matches!(result.change, Change::Configured) {
            result.change = Change::Unchanged;
        }
        if let Some(crd) = after
            && write.address.key.is_crd()
        {
            self.await_established(write, crd).await?;
        }
        Ok(result)
    }

    /// The object as it is, and as the server says that it would be or else as it is sent.
    async fn states(&self, write: &Write, after: Option<Value>) -> Result<States> {
        let before = match write.live {
            Some(_) => self.cluster.api().get(write.address.path(), Detail::Whole).await?,
            None => None,
        };
        Ok(States::new(before.unwrap_or_default(), after.unwrap_or_else(|| write.body.clone())))
    }

    async fn attempt(&self, write: &Write) -> Result<Answer> {
        let is_dry_run = self.mode == Mode::DryRun;
        let unjudged = Answer { change: Change::Created, response: None };
        if is_dry_run && write.awaits_crd {
            return Ok(unjudged);
        }
        if write.takes_over_client_side_fields && !is_dry_run {
            take_over_client_side_fields(self.cluster.api(), write).await?;
        }
        match self.apply_with_retries(write).await {
            Ok(response) => {
                let change = if response.was_created { Change::Created } else { Change::Configured };
                Ok(Answer { change, response: Some(response) })
            }
            Err(error) if is_dry_run && write.awaits_namespace && error.has_code(404) => Ok(unjudged),
            Err(error) if refusal::is_about_immutable_field(&error) => self.recreate(write, error).await,
            Err(error)
                if write.is_remembered && refusal::conflicts(&error).is_empty() && refusal::is_about_uid(&error) =>
            {
                Err(Failure::Transient(problem!("{} was deleted by someone else", write.address.key)))
            }
            Err(error) => Err(explained(error)),
        }
    }

    async fn apply_with_retries(&self, write: &Write) -> ApiResult<Response> {
        let mut body = write.body.clone();
        // With the uid, an object that has gone since we last saw it is not created unrecorded.
        if let Some(live) = &write.live
            && write.is_remembered
        {
            body["metadata"]["uid"] = live.uid.as_str().into();
        }
        let mut result = self.apply(write, &body, write.conflicts).await;
        if write.takes_over_client_side_fields && result.as_ref().is_err_and(conflicts_only_with_client_side_apply) {
            result = self.apply(write, &body, Conflicts::Force).await;
        }
        for delay in NEW_KIND_DELAYS_MS {
            let is_kind_unknown = write.awaits_crd && result.as_ref().is_err_and(|error| error.has_code(404));
            if !is_kind_unknown {
                break;
            }
            sleep(Duration::from_millis(delay)).await;
            result = self.apply(write, &body, write.conflicts).await;
        }
        result
    }

    async fn apply(&self, write: &Write, body: &Value, conflicts: Conflicts) -> ApiResult<Response> {
        let mut request = Request::apply(write.address.path(), body, &write.manager).in_mode(self.mode);
        if conflicts == Conflicts::Force {
            request = request.forcing_conflicts();
        }
        let needs_whole_answer = self.mode == Mode::DryRun || write.address.key.is_crd();
        if !needs_whole_answer {
            request = request.metadata_only();
        }
        self.cluster.api().send(&request).await
    }

    async fn recreate(&self, write: &Write, error: ApiError) -> Result<Answer> {
        let (Recreation::Allowed, Some(live)) = (write.recreation, &write.live) else {
            let way_out = match write.recreation {
                Recreation::NeedsDeleteProtected => {
                    "recreating it would lose its data; --force with --delete-protected does so all the same"
                }
                _ => "--force deletes the object and creates it again",
            };
            let refusal = explained(error).while_doing("a field cannot be changed once the object exists");
            return Err(refusal.map(|refusal| refusal.help(way_out)));
        };
        self.check_creation(write).await?;
        if self.mode == Mode::DryRun {
            return Ok(Answer { change: Change::Recreated, response: None });
        }
        expect_new_uid(self.inventory, &write.address.key).await?;
        let deletion = Request::delete(write.address.path(), &live.uid, self.mode);
        self.cluster.api().send(&deletion).await.ignore_status(&[404])?;
        self.await_deletion(write, &live.uid).await?;
        let response = self.apply(write, &write.body, Conflicts::Refuse).await.map_err(explained)?;
        Ok(Answer { change: Change::Recreated, response: Some(response) })
    }

    /// Validation comes before the name is found taken, so this shows that the new one can be made.
    async fn check_creation(&self, write: &Write) -> Result<()> {
        let trial = Request::create(&write.address.collection, &write.body).in_mode(Mode::DryRun).strict();
        match self.cluster.api().send(&trial).await {
            // The old object still has the name, and a Service its address and ports.
            Err(error) if error.has_code(409) || error.message().contains("already allocated") => Ok(()),
            Err(error) => Err(explained(error)),
            Ok(_) => Ok(()),
        }
    }

    async fn await_deletion(&self, write: &Write, uid: &str) -> Result<()> {
        let started = Instant::now();
        while let Some(object) = self.cluster.api().get(write.address.path(), Detail::Metadata).await?
            && text(&object, "/metadata/uid") == uid
        {
            if started.elapsed() > DELETION_TIMEOUT {
                return Err(Failure::Refused(problem!(
                    "the old object is still there after {DELETION_TIMEOUT:?}; a finalizer may hold it"
                )));
            }
            sleep(Duration::from_millis(100)).await;
        }
        Ok(())
    }

    /// Waits until a new or changed CustomResourceDefinition is served.
    async fn await_established(&self, write: &Write, mut crd: Value) -> Result<()> {
        let started = Instant::now();
        while condition(&crd, "Established").is_none_or(|established| established["status"] != "True") {
            if let Some(names) = condition(&crd, "NamesAccepted").filter(|names| names["status"] == "False") {
                return Err(Failure::Refused(problem!("the definition is not served: {}", text(names, "/message"))));
            }
            if started.elapsed() > CRD_TIMEOUT {
                return Err(Failure::Refused(problem!("the definition is not served after {CRD_TIMEOUT:?}")));
            }
            sleep((started.elapsed() / 4).max(Duration::from_millis(10))).await;
            crd = self.cluster.api().get(write.address.path(), Detail::Whole).await?.unwrap_or_default();
        }
        Ok(())
    }
}

fn conflicts_only_with_client_side_apply(error: &ApiError) -> bool {
    let conflicts = refusal::conflicts(error);
    !conflicts.is_empty() && conflicts.iter().all(|conflict| CLIENT_SIDE_MANAGERS.contains(&conflict.manager))
}
