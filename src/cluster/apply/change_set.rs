//! What became of each step of a plan.

use std::rc::Rc;

use super::memory::{Memory, Remedy, Remembered};
use super::plan::{Action, PAUSED, Plan, Step};
use crate::change::{Key, States};
use crate::cluster::client::{Address, ApiResource};
use crate::cluster::live::Live;
use crate::cluster::monitor::Baseline;
use crate::diagnostic::{Code, Diagnostic};
use crate::event::{Change, Counts};
use crate::kustomize::Gvk;

pub struct ChangeSet {
    /// One for each step.
    pub(super) results: Vec<StepResult>,
}

pub(super) struct StepResult {
    pub change: Change,
    /// The object as it now is, where that is known.
    pub live: Option<Live>,
    /// After a dry run: the object as it is, and as it would be.
    pub states: Option<States>,
    /// The server's warnings.
    pub warnings: Vec<String>,
    /// After a dry run: the object that the server would need to have first, to judge this one.
    pub awaits: Option<Key>,
    /// Whether it failed with no definite answer, so that the write may have happened.
    pub is_in_doubt: bool,
}

pub struct EmptiedKinds(Vec<Gvk>);

impl EmptiedKinds {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn contains(&self, key: &Key) -> bool {
        self.0.iter().any(|gvk| key.is(&gvk.group, &gvk.kind))
    }
}

impl StepResult {
    pub fn new(change: Change) -> Self {
        Self { change, live: None, states: None, warnings: Vec::new(), awaits: None, is_in_doubt: false }
    }
}

impl ChangeSet {
    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for result in &self.results {
            match result.change {
                Change::Unchanged => counts.unchanged += 1,
                Change::Skipped(_) => counts.skipped += 1,
                Change::Failed(_) => counts.failed += 1,
                _ => counts.applied += 1,
            }
        }
        counts
    }

    pub fn failures(&self) -> impl Iterator<Item = &Diagnostic> {
        self.results.iter().filter_map(|result| match &result.change {
            Change::Failed(error) => Some(error),
            _ => None,
        })
    }

    /// The kinds whose definitions were recreated, which has deleted all their objects.
    pub fn emptied_kinds(&self, plan: &Plan<'_>) -> EmptiedKinds {
        let mut kinds = Vec::new();
        for (step, result) in plan.steps.iter().zip(&self.results) {
            if step.key.is_crd() && matches!(result.change, Change::Recreated) {
                kinds.extend(ApiResource::defined_by(&step.resource.object.node).map(|resource| resource.gvk));
            }
        }
        EmptiedKinds(kinds)
    }

    /// The objects that were looked at, and were neither skipped nor lost with their definition, each with what became of it.
    pub fn changes<'a>(&'a self, plan: &'a Plan<'_>) -> impl Iterator<Item = (&'a Address, &'a Change)> {
        let emptied = self.emptied_kinds(plan);
        let steps = plan.steps.iter().zip(&self.results).filter(move |(step, _)| !emptied.contains(&step.key));
        steps.filter_map(|(step, result)| Some((step.action.address()?, &result.change)))
    }

    /// How each object that is wholly ours has been left.
    pub fn baselines<'a>(&'a self, plan: &'a Plan<'_>) -> impl Iterator<Item = (&'a Address, Baseline)> {
        plan.steps.iter().zip(&self.results).filter_map(|(step, result)| {
            let (write, live) = (step.action.as_write()?, Rc::new(result.live.clone()?));
            Some((&write.address, Baseline { live, manager: write.manager.clone(), ignored: write.ignored.clone() }))
        })
    }

    /// The failed objects for which a key can do what a flag would.
    pub fn remedies(&self, plan: &Plan<'_>) -> Vec<(Key, Remedy)> {
        let remedy = |(step, result): (&Step<'_>, &StepResult)| match &result.change {
            Change::Failed(error) if error.code == Code::Conflict => Some((step.key.clone(), Remedy::TakeOver)),
            Change::Failed(error) if error.code == Code::ImmutableField => Some((step.key.clone(), Remedy::Recreate)),
            _ => None,
        };
        plan.steps.iter().zip(&self.results).filter_map(remedy).collect()
    }

    /// Notes what was applied, for the next plan.
    pub fn remember(self, plan: &Plan<'_>, memory: &mut Memory) {
        let emptied = self.emptied_kinds(plan);
        memory.objects.retain(|key, _| plan.contains(key) && !emptied.contains(key));
        memory.resend_all = false;
        memory.remedies.clear();
        for (step, StepResult { change, live, .. }) in plan.steps.iter().zip(self.results) {
            if matches!(step.action, Action::AlreadyApplied) || emptied.contains(&step.key) {
                continue;
            }
            if matches!(change, Change::Failed(_)) {
                memory.objects.remove(&step.key);
                continue;
            }
            let remembered = Remembered {
                object: step.resource.object.clone(),
                uid: live.map(|live| live.uid),
                was_skipped: matches!(change, Change::Skipped(_)),
                is_paused: matches!(step.action, Action::Skip(PAUSED)),
                is_given_up: false,
            };
            memory.objects.insert(step.key.clone(), remembered);
        }
    }
}

impl Plan<'_> {
    /// After an execution that was cut short. What was remembered of these objects may be why.
    pub fn forget_unfinished(&self, memory: &mut Memory) {
        memory.objects.retain(|key, _| self.contains(key));
        for step in self.steps.iter().filter(|step| !matches!(step.action, Action::AlreadyApplied)) {
            memory.objects.remove(&step.key);
        }
    }
}
