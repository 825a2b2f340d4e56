//! One Kustomization or folder of a run, and what has come of it so far.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use super::reconciler::{Applied, Lifetime, Preview, Reconciler};
use super::render::{Outcome, Part, PartId};
use super::setup::Setup;
use super::turns::Standing;
use crate::cluster::{self, Cluster, Failure, Result, Siblings};
use crate::diagnostic::{Code, Diagnostic, problem};
use crate::event::{Event, MemberState};
use crate::flux::{Dependency, Name};
use crate::render::Rendered;

pub struct Member {
    pub id: PartId,
    pub label: String,
    /// Made for its first apply.
    pub reconciler: Option<Reconciler>,
    /// The last render that was tried.
    tried: Option<Arc<Rendered>>,
    pub result: Progress,
    /// Set by a key or by drift, until it has had its turn.
    pub is_asked_for: bool,
    pub owes_prune: bool,
    pub preview: Option<Preview>,
    /// The last thing said of why it is not applied.
    told: Option<String>,
    /// The dependencies outside the run that have been looked for.
    looked_for: Vec<Name>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    /// Its present render is not in the cluster, and nothing is to be done for now.
    Behind,
    Whole,
    /// The cluster has refused this many objects, or all of it as one. A later try may succeed.
    Refused(usize),
    /// Only an edit helps.
    Wrong,
}

/// Whether those that the cluster has refused have another turn.
#[derive(Clone, Copy, PartialEq)]
pub enum Refused {
    Retry,
    Leave,
}

impl Member {
    pub fn new(part: &Part) -> Self {
        Self {
            id: part.id.clone(),
            label: part.label.clone(),
            reconciler: None,
            tried: None,
            result: Progress::Behind,
            is_asked_for: false,
            owes_prune: false,
            preview: None,
            told: None,
            looked_for: Vec::new(),
        }
    }

    pub fn was_applied(&self) -> bool {
        self.tried.is_some()
    }

    /// At the start of a pass. What is wrong with its render is said here.
    pub fn standing(&mut self, part: &Part, refused: Refused, cluster: &Cluster) -> Standing {
        let rendered = match &part.outcome {
            Outcome::Rendered(rendered) => rendered,
            Outcome::Skipped(reason) => {
                self.stay_behind(MemberState::Skipped, reason, cluster);
                return Standing::Skipped;
            }
            Outcome::Broken(error) => {
                self.result = Progress::Behind;
                self.tell_failure("render", error.clone(), cluster);
                return Standing::Broken;
            }
        };
        let is_as_tried =
            self.tried.as_ref().is_some_and(|tried| Arc::ptr_eq(tried, rendered) || tried.is_like(rendered));
        if self.is_asked_for || !is_as_tried {
            return Standing::Undecided;
        }
        self.tried = Some(Arc::clone(rendered));
        match self.result {
            Progress::Behind => Standing::Undecided,
            Progress::Refused(_) if refused == Refused::Retry => Standing::Undecided,
            _ => self.standing_after_turn(),
        }
    }

    pub fn standing_after_turn(&self) -> Standing {
        match (&self.reconciler, self.result) {
            (Some(reconciler), Progress::Whole) => Standing::Applied(reconciler.rollouts()),
            _ => Standing::Failed,
        }
    }

    pub fn stay_behind(&mut self, state: MemberState, reason: &str, cluster: &Cluster) {
        self.result = Progress::Behind;
        if self.told.replace(reason.to_owned()).as_deref() != Some(reason) {
            cluster.emit(Event::Member { name: self.label.clone(), state, reason: reason.to_owned() });
        }
    }

    pub fn tell_failure(&mut self, action: &str, error: Diagnostic, cluster: &Cluster) {
        let identity = error.identity();
        if self.told.replace(identity.clone()) != Some(identity) {
            cluster.emit(Event::Error(error.while_doing(format!("cannot {action} {}", self.label))));
        }
    }

    /// `outside` are those of its dependencies that the run does not apply.
    pub async fn take_turn(
        &mut self,
        setup: &Setup,
        rendered: &Arc<Rendered>,
        siblings: &Rc<Siblings>,
        outside: Vec<&Dependency>,
        started: Instant,
    ) -> Result<Applied> {
        let result = self.apply(setup, rendered, siblings, outside, started).await;
        (self.tried, self.is_asked_for) = (Some(Arc::clone(rendered)), false);
        self.result = match &result {
            Ok(applied) if applied.counts.failed == 0 => Progress::Whole,
            Ok(applied) => Progress::Refused(applied.counts.failed),
            Err(Failure::Input(_)) => Progress::Wrong,
            Err(Failure::Refused(_)) => Progress::Refused(1),
            Err(Failure::Transient(_) | Failure::NoAccess(_)) => Progress::Behind,
        };
        if let Ok(applied) = &result {
            self.owes_prune |= applied.is_prune_due;
            self.told = None;
        }
        result
    }

    async fn apply(
        &mut self,
        setup: &Setup,
        rendered: &Arc<Rendered>,
        siblings: &Rc<Siblings>,
        mut outside: Vec<&Dependency>,
        started: Instant,
    ) -> Result<Applied> {
        outside.retain(|dependency| !self.looked_for.contains(&dependency.name));
        for (dependency, lack) in outside.iter().zip(cluster::lacks_of(&setup.cluster, &outside).await?) {
            self.looked_for.push(dependency.name.clone());
            let Some(lack) = lack else { continue };
            let warning =
                problem!("{} depends on {}, which {lack}", self.label, dependency.name).code(Code::MissingDependency);
            let help = (!siblings.is_tree()).then_some("`--recursive` on the cluster's folder applies both, in order");
            setup.cluster.emit(Event::Warning(warning.at(&dependency.mark).help_if(help)));
        }
        // A `path` that leads elsewhere makes it another target, with another inventory.
        if let Some(mut moved) = self.reconciler.take_if(|reconciler| !reconciler.is_for(rendered)) {
            moved.close().await?;
        }
        let reconciler = match &mut self.reconciler {
            Some(reconciler) => reconciler,
            None => self.reconciler.insert(Reconciler::new(setup, rendered, &self.label)?),
        };
        reconciler.set_siblings(Rc::clone(siblings));
        if !matches!(setup.lifetime, Lifetime::Preview) {
            return reconciler.apply(rendered, started).await;
        }
        self.preview = Some(reconciler.preview(rendered).await?);
        Ok(Applied::default())
    }
}
