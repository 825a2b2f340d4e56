//! Deleting all that targets have created, and undoing their patches.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::options::{NamespaceFlag, Options, Setting};
use super::order::{self, Reason};
use super::reconciler::Completion;
use super::render::{Outcome, Renders};
use super::setup::Setup;
use super::stores::{Located, check_shared_namespace_flag};
use crate::change::Key;
use crate::cluster::{
    self, Candidates, Cluster, Failure, Identity, Memory, Pruner, Removals, Result, Scope, Stores, Takeover,
};
use crate::event::{Event, MemberState, Mode};

pub struct Deletion {
    cluster: Rc<Cluster>,
    options: Options,
    /// Each comes before those that it depends on.
    targets: Vec<Doomed>,
    /// Nothing has been applied in this run.
    memory: Memory,
}

struct Doomed {
    label: String,
    stores: Stores,
    /// Other pipelines may share the inventory of an input that has no name, so only its own objects go.
    only: Option<FxHashSet<Key>>,
    /// The labels of those that must stay if this one does.
    dependencies: Vec<String>,
}

impl Deletion {
    pub async fn of_renders(setup: &Setup, renders: &Renders) -> Result<Self> {
        let (cluster, parts) = (&setup.cluster, &renders.parts);
        let mut options = setup.options.clone();
        if setup.is_shared {
            check_shared_namespace_flag(setup, renders)?;
            options.namespace_flag = NamespaceFlag::Absent;
        }
        let mut edges = order::edges(parts, Setting::Off);
        order::add_providers(parts, &mut edges);
        let (mut targets, earlier) = (Vec::new(), Default::default());
        for position in order::in_order(&edges).into_iter().rev() {
            let label = parts[position].label.clone();
            let rendered = match &parts[position].outcome {
                Outcome::Rendered(rendered) => rendered,
                Outcome::Skipped(reason) => {
                    cluster.emit(Event::Member { name: label, state: MemberState::Skipped, reason: reason.clone() });
                    continue;
                }
                // Its objects may be in a Namespace that would go.
                Outcome::Broken(error) => {
                    return Err(Failure::Input(
                        error.clone().while_doing(format!("nothing is deleted, because {label} cannot be rendered")),
                    ));
                }
            };
            let target = setup.targets.of(rendered)?;
            let keys = cluster::locate(cluster, rendered).await?;
            let located = Located::new(cluster, &options, rendered, keys.iter().collect());
            let stores = located.open_stores(cluster, &target, &options, Takeover::OfSameObjects, &earlier).await?;
            let only = (target.identity == Identity::Stream).then(|| keys.into_iter().collect());
            let needed = edges[position].iter().filter(|edge| !matches!(edge.reason, Reason::Parent));
            targets.push(Doomed {
                label,
                stores,
                only,
                dependencies: needed.map(|edge| parts[edge.on].label.clone()).collect(),
            });
        }
        Ok(Self { cluster: Rc::clone(cluster), options, targets, memory: Memory::default() })
    }

    pub async fn of_inventory(cluster: Rc<Cluster>, name: &str, options: Options) -> Result<Self> {
        let stores = cluster::find_inventory(&cluster, name, options.mode).await?;
        let targets = vec![Doomed { label: name.to_owned(), stores, only: None, dependencies: Vec::new() }];
        Ok(Self { cluster, options, targets, memory: Memory::default() })
    }

    fn pruner<'a>(&'a self, target: &'a Doomed) -> Pruner<'a> {
        Pruner {
            cluster: &self.cluster,
            stores: &target.stores,
            policy: &self.options.policy,
            memory: &self.memory,
            scope: target.only.as_ref().map_or(Scope::Everything, Scope::Among),
        }
    }

    async fn removals_of(&self, target: &Doomed) -> Result<Removals> {
        let pruner = self.pruner(target);
        let removals = pruner.find_removals(Candidates::of(&target.stores, pruner.scope)).await?;
        pruner.report_kept(&removals);
        Ok(removals)
    }

    /// Finds what is to go, and reports what stays. None of them keeps an object for another.
    pub async fn plan(&self) -> Result<Vec<Removals>> {
        let locations: Vec<_> =
            self.targets.iter().map(|target| target.stores.inventory().contents().location().clone()).collect();
        let mut all = Vec::new();
        for target in &self.targets {
            target.stores.inventory().disregard(locations.clone());
            all.push(self.removals_of(target).await?);
        }
        Ok(all)
    }

    pub async fn execute(&self, planned: Vec<Removals>) -> Result<Completion> {
        let mut completion = Completion::Whole;
        let mut still_needed: Vec<(&str, &str)> = Vec::new();
        for (target, mut removals) in self.targets.iter().zip(planned) {
            let mut is_gone = false;
            if let Some((_, user)) = still_needed.iter().find(|(needed, _)| *needed == target.label) {
                let reason = format!("{user}, which depends on it, is not wholly deleted");
                self.cluster.emit(Event::Member { name: target.label.clone(), state: MemberState::HeldBack, reason });
            } else {
                // Those before it have gone, or have failed to, and those after it still need what they share.
                if self.targets.len() > 1 && self.options.mode == Mode::Write {
                    target.stores.inventory().disregard(Vec::new());
                    removals = self.removals_of(target).await?;
                }
                let failed = self.pruner(target).execute(&removals, self.options.mode).await?;
                target.stores.inventory().delete_if_empty().await?;
                is_gone = failed == 0 && !removals.has_unexamined();
            }
            if !is_gone {
                completion = Completion::Partial;
                still_needed.extend(target.dependencies.iter().map(|needed| (needed.as_str(), target.label.as_str())));
            }
        }
        Ok(completion)
    }
}
