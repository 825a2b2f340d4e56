//! Carrying out a plan: in stages, with the inventory written first.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use futures::StreamExt;
use rustc_hash::FxHashMap;

use super::change_set::{ChangeSet, StepResult};
use super::entries::{note_refusal, record, write_ahead};
use super::needs::{Need, is_limit, needs_of};
use super::plan::{Action, Patch, Plan, Step, Write};
use super::rejection;
use super::write::Writer;
use crate::change::Key;
use crate::cluster::client::{Cluster, Detail, Fetched};
use crate::cluster::failure::{Failure, Result};
use crate::cluster::live::Live;
use crate::cluster::stage::Stage;
use crate::cluster::stores::Stores;
use crate::diagnostic::{Code, count, problem};
use crate::event::{Change, Event, Mode, Outcome};

/// An error means that the cluster was out of reach or that nothing may be sent. Objects that fail
/// by themselves are in the change set. `events` is told of each object as it is done.
pub async fn execute(
    cluster: &Cluster,
    stores: &Stores,
    plan: &Plan<'_>,
    mode: Mode,
    events: &dyn Fn(Event),
) -> Result<ChangeSet> {
    let mut execution = Execution {
        writer: Writer { cluster, inventory: stores.inventory(), mode },
        stores,
        plan,
        events,
        results: plan.steps.iter().map(|_| None).collect(),
        current: read_current(cluster, plan).await?,
        limits: Vec::new(),
        outage: RefCell::new(None),
        sent: Cell::new(0),
    };
    let mut to_send = Vec::new();
    for (position, step) in plan.steps.iter().enumerate() {
        match foregone_result(&step.action) {
            Some(result) => execution.conclude(position, result),
            None => to_send.push(position),
        }
    }
    to_send.sort_by_key(|position| turn_of(&plan.steps[*position]));
    execution.send_all(&to_send).await?;
    execution.report_unjudged();
    if execution.results.iter().flatten().any(|result| result.change.is_write()) {
        stores.inventory().note_applier();
    }
    stores.inventory().save().await?;
    Ok(ChangeSet { results: execution.results.into_iter().flatten().collect() })
}

/// The whole of each object that is about to be updated, to tell what the update changes.
async fn read_current<'a>(cluster: &Cluster, plan: &'a Plan<'_>) -> Result<FxHashMap<&'a Key, Fetched>> {
    let mut addresses = Vec::new();
    for step in &plan.steps {
        let Action::Write(write) = &step.action else { continue };
        if write.live.is_some() && write.current.is_none() {
            addresses.push(&write.address);
        }
    }
    let fetched = cluster.fetch(&addresses, Detail::Whole).await?;
    Ok(addresses.into_iter().map(|address| &address.key).zip(fetched).collect())
}

/// The result of a step that needs no request.
fn foregone_result(action: &Action) -> Option<StepResult> {
    match action {
        Action::AlreadyApplied => Some(StepResult::new(Change::Unchanged)),
        Action::Unchanged(write) => Some(StepResult { live: write.live.clone(), ..StepResult::new(Change::Unchanged) }),
        Action::Skip(reason) => Some(StepResult::new(Change::Skipped((*reason).to_owned()))),
        Action::Refuse(error) => Some(StepResult::new(Change::Failed(error.clone()))),
        Action::Write(_) | Action::Patch(_) => None,
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    stage: Stage,
    /// Patches end their stage and go one by one, since each rewrites the Secret of saved values.
    is_patch: bool,
}

fn turn_of(step: &Step<'_>) -> Turn {
    Turn { stage: Stage::of(&step.key), is_patch: matches!(step.action, Action::Patch(_)) }
}

struct Execution<'a> {
    writer: Writer<'a>,
    stores: &'a Stores,
    plan: &'a Plan<'a>,
    events: &'a dyn Fn(Event),
    results: Vec<Option<StepResult>>,
    current: FxHashMap<&'a Key, Fetched>,
    /// The ResourceQuotas and LimitRanges that have been written so far.
    limits: Vec<Key>,
    /// Once one request has met an outage or a failed login, the others need not wait to meet it too.
    outage: RefCell<Option<Failure>>,
    sent: Cell<usize>,
}

impl Execution<'_> {
    async fn send_all(&mut self, positions: &[usize]) -> Result<()> {
        let all_steps = &self.plan.steps;
        let created_early = write_ahead(self.writer.cluster, self.stores.inventory(), all_steps).await?;
        for batch in positions.chunk_by(|a, b| turn_of(&all_steps[*a]) == turn_of(&all_steps[*b])) {
            let at_once =
                if turn_of(&all_steps[batch[0]]).is_patch { 1 } else { self.writer.cluster.api().concurrency() };
            let send =
                async |position: &usize| (*position, self.send_counted(&all_steps[*position], positions.len()).await);
            let results: BTreeMap<usize, _> =
                futures::stream::iter(batch).map(send).buffer_unordered(at_once).collect().await;
            for (position, result) in results {
                let Some(mut result) = result else { continue };
                if created_early.as_ref() == Some(&all_steps[position].key) && result.live.is_some() {
                    result.change = Change::Created;
                }
                self.conclude(position, result);
            }
            if let Some(outage) = self.outage.take() {
                return Err(outage);
            }
        }
        Ok(())
    }

    /// `None` in an outage.
    async fn send_counted(&self, step: &Step<'_>, total: usize) -> Option<StepResult> {
        if self.outage.borrow().is_some() {
            return None;
        }
        let result = self.send(step).await;
        self.sent.set(self.sent.get() + 1);
        (self.events)(Event::Progress { done: self.sent.get(), total });
        match result {
            Ok(result) => Some(result),
            Err(Failure::Input(error) | Failure::Refused(error)) => {
                let error = error.reworded(|message| step.mask(self.plan.rendered).message(message));
                let error = rejection::explained(self.writer.cluster, &step.resource.object, error).await;
                Some(StepResult::new(Change::Failed(error)))
            }
            // An API or a webhook may be down by itself.
            Err(Failure::Transient(error)) if self.is_confined().await => {
                let api = step.resource.object.id.gvk.api_version();
                let error = error.while_doing(format!("the cluster is working, but this write to {api} fails"));
                Some(StepResult {
                    is_in_doubt: self.writer.mode == Mode::Write,
                    ..StepResult::new(Change::Failed(error))
                })
            }
            Err(outage @ (Failure::Transient(_) | Failure::NoAccess(_))) => {
                self.outage.borrow_mut().get_or_insert(outage);
                None
            }
        }
    }

    async fn is_confined(&self) -> bool {
        let is_known_outage = self.outage.borrow().is_some();
        !is_known_outage && self.writer.cluster.answers().await
    }

    async fn send(&self, step: &Step<'_>) -> Result<StepResult> {
        match &step.action {
            Action::Patch(patch) => self.patch(step, patch).await,
            Action::Write(write) => {
                self.check_dependencies(step)?;
                let current = match self.current.get(&step.key) {
                    Some(fetched) => fetched.as_ref().map_err(Clone::clone)?.as_ref(),
                    None => write.current.as_ref(),
                };
                self.writer.write(write, current, &self.fresh_needs(write)).await
            }
            _ => Ok(StepResult::new(Change::Unchanged)),
        }
    }

    /// What an object needs, of that which earlier stages have written.
    fn fresh_needs(&self, write: &Write) -> Vec<Need> {
        let mut needs = needs_of(write);
        let limits = self.limits.iter().filter(|limit| limit.namespace == write.address.key.namespace);
        needs.extend(limits.cloned().map(Need::limit));
        needs.retain(|need| {
            let result = self.plan.position_of(&need.key).and_then(|position| self.results[position].as_ref());
            result.is_some_and(|result| need.is_affected_by(result)) || self.plan.siblings.would_have_written(&need.key)
        });
        needs
    }

    /// A workload must not be pointed at a ConfigMap that is not there.
    fn check_dependencies(&self, step: &Step<'_>) -> Result<()> {
        for used in &step.resource.uses {
            if let Some(StepResult { change: Change::Failed(_), .. }) = self.results[*used] {
                let used = &self.plan.steps[*used].key;
                return Err(Failure::Refused(problem!("it is not applied, because it uses {used}, which failed")));
            }
        }
        Ok(())
    }

    async fn patch(&self, step: &Step<'_>, patch: &Patch) -> Result<StepResult> {
        let file = self.stores.inventory().relative_file(step.resource.object.mark.as_ref());
        let patched = self.stores.patches().apply(&patch.address, &patch.body, file, self.writer.mode).await?;
        let mut result = StepResult::new(if patched.states.are_equal() { Change::Unchanged } else { Change::Patched });
        result.states = Some(patched.states);
        if let Some(response) = patched.response {
            result.live = Some(Live::of(&response.body));
            result.warnings = response.warnings;
        }
        Ok(result)
    }

    /// Reports what became of an object, and notes it in the inventory.
    fn conclude(&mut self, position: usize, mut result: StepResult) {
        let step = &self.plan.steps[position];
        // One that this run has applied is counted, and no more: nothing happened to it, not even a look.
        if !matches!(step.action, Action::AlreadyApplied) {
            self.report(step, &mut result);
        }
        if let (Some(write), Some(live)) = (step.action.as_write(), &result.live) {
            record(self.stores.inventory(), step, write, &result.change, live);
        }
        if matches!(result.change, Change::Failed(_)) && !result.is_in_doubt {
            note_refusal(self.stores.inventory(), step);
        }
        if is_limit(&step.key) && result.change.is_write() {
            self.limits.push(step.key.clone());
        }
        self.results[position] = Some(result);
    }

    /// `diff` too has to say this, though it takes no notice of the events of single objects.
    fn report_unjudged(&self) {
        let mut waiting: BTreeMap<&Key, Vec<&Key>> = BTreeMap::new();
        for (step, result) in self.plan.steps.iter().zip(&self.results) {
            if let Some(StepResult { awaits: Some(needed), .. }) = result {
                waiting.entry(needed).or_default().push(&step.key);
            }
        }
        for (needed, objects) in waiting {
            let subject = match objects.as_slice() {
                [first, others @ ..] if others.len() > 2 => {
                    format!("{first} and {}", count(others.len(), "other object"))
                }
                few => few.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
            };
            let warning =
                problem!("the server cannot check {subject} until {needed} is applied").code(Code::NotChecked);
            self.writer.cluster.emit(Event::Warning(warning.help("the real apply may still be refused")));
        }
    }

    fn report(&self, step: &Step<'_>, result: &mut StepResult) {
        let object = &step.resource.object;
        let masked = |message: &str| step.mask(self.plan.rendered).message(message);
        for warning in &result.warnings {
            (self.events)(Event::Warning(problem!("{}: {}", step.key, masked(warning)).code(Code::ServerWarning)));
        }
        if let Change::Failed(error) = &mut result.change {
            let doubt = result.is_in_doubt.then_some("the write may have happened all the same");
            *error = object.blame(error.clone().reworded(masked).about(&step.key).help_if(doubt));
        }
        (self.events)(Event::Object(Outcome {
            key: step.key.clone(),
            change: result.change.clone(),
            replaces: step.action.as_write().and_then(|write| write.replaces.clone()),
            origin: object.mark.clone(),
            mode: self.writer.mode,
        }));
    }
}
