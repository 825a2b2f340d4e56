//! Applying one object, and what to do when others own its fields or a field cannot change.

use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::change_set::StepResult;
use super::needs::Need;
use super::plan::Write;
use super::recreate::Replacement;
use super::refusal::{self, explained};
use super::{predict, takeover};
use crate::change::States;
use crate::cluster::client::{ApiResult, Cluster, Detail, IgnoreStatus, Request, Response};
use crate::cluster::failure::{Failure, Result};
use crate::cluster::inventory::InventoryStore;
use crate::cluster::json::{condition, text};
use crate::cluster::live::{Live, SERVER_SIDE_MANAGER};
use crate::cluster::policy::Conflicts;
use crate::cluster::{autoscaler, fields};
use crate::diagnostic::{Code, problem};
use crate::event::{Change, Event, Mode};

const CRD_TIMEOUT: Duration = Duration::from_secs(60);

/// A new kind, class or role takes a moment to be known in all parts of the server.
const SETTLING_DELAYS_MS: [u64; 4] = [20, 100, 400, 1500];

pub(super) struct Writer<'a> {
    pub cluster: &'a Cluster,
    pub inventory: &'a InventoryStore,
    pub mode: Mode,
}

impl Writer<'_> {
    /// `current` is the whole object before the write, if there is one. `needs` are those of its needs
    /// that this apply has just written.
    pub async fn write(&self, write: &Write, current: Option<&Value>, needs: &[Need]) -> Result<StepResult> {
        if write.is_rerun
            && let Some(live) = &write.live
        {
            let write = &write.for_recreation();
            return self.recreate(&Replacement::unasked(self, write), write, live).await;
        }
        let without_replicas = self.leaving_replicas(write, current).await;
        let refusal = match self.apply_when_settled(without_replicas.as_ref().unwrap_or(write), current, needs).await {
            Ok(response) => {
                let change = if response.was_created { Change::Created } else { Change::Configured };
                return self.answered(write, current, change, response).await;
            }
            Err(refusal) => refusal,
        };
        if self.mode == Mode::DryRun
            && let Some(need) = needs.iter().find(|need| need.explains(&refusal))
        {
            return Ok(unjudged(write, current, need));
        }
        let live = match &write.live {
            Some(live) if refusal.has_code(422) => live,
            _ => return Err(explained(refusal)),
        };
        let write = &write.for_recreation();
        let replacement = Replacement::check(self, write, current, refusal).await?;
        if write.address.key.is_crd() {
            let warning =
                problem!("recreating {} deletes every object of its kind", write.address.key).code(Code::Recreation);
            self.cluster.emit(Event::Warning(warning.help("only those that are rendered are created again")));
        }
        if self.mode == Mode::DryRun {
            let states = States::new(current.cloned().unwrap_or_default(), replacement.preview().await);
            return Ok(StepResult { states: Some(states), ..StepResult::new(Change::Recreated) });
        }
        self.recreate(&replacement, write, live).await
    }

    /// The write without its replicas, if an autoscaler has those.
    async fn leaving_replicas(&self, write: &Write, current: Option<&Value>) -> Option<Write> {
        let may_conflict = write.conflicts != Conflicts::Force && write.body["spec"].get("replicas").is_some();
        if !may_conflict || !autoscaler::has_replicas(self.cluster, &write.address.key, current?, &write.manager).await
        {
            return None;
        }
        let mut write = write.clone();
        write.body["spec"].as_object_mut()?.remove("replicas");
        Some(write)
    }

    async fn recreate(&self, replacement: &Replacement<'_>, write: &Write, live: &Live) -> Result<StepResult> {
        replacement.make_room(&live.uid).await?;
        let response = self.apply(write, Mode::Write, Detail::Metadata).await.map_err(explained)?;
        self.answered(write, None, Change::Recreated, response).await
    }

    async fn answered(
        &self,
        write: &Write,
        current: Option<&Value>,
        change: Change,
        response: Response,
    ) -> Result<StepResult> {
        let live = Live::of(&response.body);
        if live.is_terminating {
            return Err(Failure::Refused(refusal::terminating(&live)));
        }
        if self.mode == Mode::Write && write.address.key.is_crd() {
            self.await_established(write, response.body.clone()).await?;
        }
        let states = States::new(current.cloned().unwrap_or_default(), response.body);
        // The resourceVersion would not tell: it also moves with the status, and with who owns a field.
        let is_unchanged = matches!(change, Change::Configured) && states.are_equal();
        let change = if is_unchanged { Change::Unchanged } else { change };
        Ok(StepResult {
            live: Some(live),
            states: (self.mode == Mode::DryRun).then_some(states),
            warnings: response.warnings,
            ..StepResult::new(change)
        })
    }

    async fn apply_when_settled(&self, write: &Write, current: Option<&Value>, needs: &[Need]) -> ApiResult<Response> {
        let mut result = self.take_over_and_apply(write, current).await;
        for delay in SETTLING_DELAYS_MS {
            let may_settle = result.as_ref().is_err_and(|error| needs.iter().any(|need| need.explains(error)));
            if self.mode == Mode::DryRun || !may_settle {
                break;
            }
            sleep(Duration::from_millis(delay)).await;
            result = self.take_over_and_apply(write, current).await;
        }
        result
    }

    async fn take_over_and_apply(&self, write: &Write, current: Option<&Value>) -> ApiResult<Response> {
        if write.may_take_over
            && let Some(current) = current
            && let Some(entries) = takeover::folded_entries(&write.address.key, current, &write.manager)
        {
            self.check_before_takeover(write, current).await?;
            if self.mode == Mode::DryRun {
                // The server fills in the defaults, and judges the result.
                let predicted = predict::applied(current, &entries, &write.body, &write.manager);
                let patch = predict::merge_patch(current, &predicted);
                let request = Request::merge_patch(write.address.path(), &patch, &write.manager);
                return self.cluster.api().send(&request.strict().in_mode(Mode::DryRun)).await;
            }
            takeover::take_over(self.cluster.api(), write).await?;
        }
        let is_compared = self.mode == Mode::DryRun || current.is_some();
        self.apply(write, self.mode, if is_compared { Detail::Whole } else { Detail::Metadata }).await
    }

    /// Finds the refusals that a takeover would not end: a conflict with somebody else, and a body that
    /// does not fit the schema. The rest may be due to fields that are about to go.
    async fn check_before_takeover(&self, write: &Write, current: &Value) -> ApiResult<()> {
        let Err(error) = self.apply(write, Mode::DryRun, Detail::Metadata).await else { return Ok(()) };
        if error.has_code(500) || error.is_general() {
            return Err(error);
        }
        let mut error = refusal::without_conflicts(error, |manager| takeover::yields(current, manager));
        if refusal::conflicts(&error).iter().any(|conflict| conflict.manager == SERVER_SIDE_MANAGER) {
            let forcing = Write { conflicts: Conflicts::Force, ..write.clone() };
            let forced = self.apply(&forcing, Mode::DryRun, Detail::Whole).await.ignore_status(&[422])?;
            if forced.is_some_and(|forced| takeover::keeps_kubectls_values(current, &forced.body, &write.manager)) {
                error = refusal::without_conflicts(error, |manager| manager == SERVER_SIDE_MANAGER);
            }
        }
        if refusal::conflicts(&error).is_empty() { Ok(()) } else { Err(error) }
    }

    async fn apply(&self, write: &Write, mode: Mode, answer: Detail) -> ApiResult<Response> {
        let mut request = Request::apply(write.address.path(), &write.body, &write.manager).in_mode(mode);
        if write.conflicts != Conflicts::Refuse {
            request = request.forcing_conflicts();
        }
        // Whether a definition is served is in its status.
        if answer == Detail::Metadata && !write.address.key.is_crd() {
            request = request.metadata_only();
        }
        self.cluster.api().send(&request).await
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

/// What a dry run can tell of an object that the server cannot judge yet.
fn unjudged(write: &Write, current: Option<&Value>, need: &Need) -> StepResult {
    let (change, states) = match current {
        None => (Change::Created, States::new(Value::Null, write.body.clone())),
        Some(current) => {
            let folded = if write.may_take_over {
                takeover::folded_entries(&write.address.key, current, &write.manager)
            } else {
                None
            };
            let entries = folded.as_deref().unwrap_or(fields::entries(current));
            let states = States::new(current.clone(), predict::applied(current, entries, &write.body, &write.manager));
            (if states.are_equal() { Change::Unchanged } else { Change::Configured }, states)
        }
    };
    StepResult { states: Some(states), awaits: Some(need.key.clone()), ..StepResult::new(change) }
}
