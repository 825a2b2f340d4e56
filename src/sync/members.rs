//! All that a run applies: each in its turn, side by side where they can, and then the pruning.
//!
//! `apply` takes passes until none is waiting. A watch takes one for each cycle, and waits for its inputs
//! to be quiet instead of for the rollouts.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Instant;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use rustc_hash::{FxHashMap, FxHashSet};

use super::member::{Member, Progress, Refused};
use super::order;
use super::reconciler::{Applied, Completion, Consent, Preview, Pruned};
use super::render::{Outcome, Renders};
use super::setup::Setup;
use super::stores::check_shared_namespace_flag;
use super::turns::{Standing, Turn, Turns};
use crate::change::Key;
use crate::cluster::{Failure, Remedy, Result, Siblings};
use crate::diagnostic::{count, problem};
use crate::event::{Event, MemberState};
use crate::flux::{GROUP, Name};

pub struct Members {
    setup: Setup,
    /// One for each part of the last renders, and then those that a broken parent may still have.
    members: Vec<Member>,
    has_waiting: bool,
}

/// What the user, or drift, asks of the next pass.
pub enum Wish {
    /// Send every object, and mend all drift.
    ApplyAll,
    /// For the objects that it has been offered for.
    Remedy(Remedy),
    Mend(Vec<Key>),
    /// Do not send these again until they are edited, or all is applied again.
    GiveUp(Vec<Key>),
}

impl Members {
    pub fn new(setup: Setup) -> Self {
        Self { setup, members: Vec::new(), has_waiting: false }
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Applies, waits if anything asks for that, and prunes.
    pub async fn reconcile(&mut self, renders: &Renders, started: Instant) -> Result<Completion> {
        self.apply(renders, Refused::Leave, started).await?;
        while self.has_waiting {
            self.setup.news.notified().await;
            self.apply(renders, Refused::Leave, Instant::now()).await?;
        }
        for member in self.members.iter_mut().filter(|member| member.result == Progress::Whole) {
            let Some(rollouts) = member.reconciler.as_ref().map(|reconciler| reconciler.rollouts()) else { continue };
            let not_ready = loop {
                match rollouts.count_failed() {
                    Some(failed) => break failed,
                    None => self.setup.news.notified().await,
                }
            };
            if not_ready > 0 {
                let error = problem!("{} did not become ready, so nothing was pruned", count(not_ready, "object"));
                if renders.is_single() {
                    return Err(Failure::Refused(error));
                }
                member.result = Progress::Refused(not_ready);
                member.tell_failure("finish", error, &self.setup.cluster);
            }
        }
        let pruned = self.prune(&Consent::Any).await?;
        Ok(if pruned != Pruned::Partly && self.is_whole(renders) { Completion::Whole } else { Completion::Partial })
    }

    fn is_whole(&self, renders: &Renders) -> bool {
        let mut pairs = self.members.iter().zip(&renders.parts);
        pairs.all(|(member, part)| member.result == Progress::Whole || matches!(part.outcome, Outcome::Skipped(_)))
    }

    /// What [`reconcile`](Self::reconcile) would do, from the server's own dry runs.
    pub async fn preview(&mut self, renders: &Renders) -> Result<(Preview, Completion)> {
        self.apply(renders, Refused::Leave, Instant::now()).await?;
        let mut all = Preview::default();
        for Preview { differences, pruned, failures } in
            self.members.iter_mut().filter_map(|member| member.preview.take())
        {
            all.differences.extend(differences);
            all.pruned.extend(pruned);
            all.failures.extend(failures);
        }
        let is_whole = all.failures.is_empty() && self.is_whole(renders);
        Ok((all, if is_whole { Completion::Whole } else { Completion::Partial }))
    }

    /// One pass over those whose render is not in the cluster yet. An error means that the cluster was out
    /// of reach, or that the only one of them has failed as a whole.
    pub async fn apply(&mut self, renders: &Renders, refused: Refused, started: Instant) -> Result<Applied> {
        let _applying = self.setup.monitor.as_ref().map(|monitor| monitor.begin_apply());
        if self.setup.is_shared {
            check_shared_namespace_flag(&self.setup, renders)?;
        }
        self.line_up(renders).await?;
        if renders.is_single() {
            self.members[0].is_asked_for = true;
        }
        let result = self.pass(renders, refused, started).await;
        if let Some(monitor) = &self.setup.monitor {
            monitor.adjust();
        }
        let mut applied = result?;
        let failures =
            self.members.iter().map(|member| if let Progress::Refused(objects) = member.result { objects } else { 0 });
        applied.counts.failed = failures.sum();
        applied.is_prune_due = self.members.iter().any(|member| member.owes_prune && member.result == Progress::Whole);
        Ok(applied)
    }

    /// Puts the members in the order of the parts, and lets go of those that have left the tree.
    async fn line_up(&mut self, renders: &Renders) -> Result<()> {
        let mut earlier: FxHashMap<_, Member> =
            self.members.drain(..).map(|member| (member.id.clone(), member)).collect();
        self.members
            .extend(renders.parts.iter().map(|part| earlier.remove(&part.id).unwrap_or_else(|| Member::new(part))));
        self.members.extend(earlier.into_values().map(|mut absent| {
            absent.result = Progress::Behind;
            absent
        }));
        let is_certain = renders.first_broken().is_none();
        while is_certain && self.members.len() > renders.parts.len() {
            let Some(Member { label, reconciler: Some(mut reconciler), .. }) = self.members.pop() else { continue };
            let way_out = reconciler.inventory_name().map(|name| {
                format!("; `kubectl kustomize-watch delete --inventory {name}` removes those that nothing else applies")
            });
            let notice =
                format!("{label} is no longer in the tree, and its objects stay{}", way_out.unwrap_or_default());
            self.setup.cluster.emit(Event::Notice(notice));
            reconciler.close().await?;
        }
        Ok(())
    }

    async fn pass(&mut self, renders: &Renders, refused: Refused, started: Instant) -> Result<Applied> {
        let Self { setup, members, has_waiting } = self;
        let (parts, cluster) = (&renders.parts, &*setup.cluster);
        let standings =
            members.iter_mut().zip(parts).map(|(member, part)| member.standing(part, refused, cluster)).collect();
        let mut turns =
            Turns { parts, edges: order::edges(parts, setup.options.wait), standings, wait: setup.options.wait };
        if members.iter().zip(parts).any(|(member, part)| !member.was_applied() && part.rendered().is_some()) {
            order::add_providers(parts, &mut turns.edges);
        }
        let ours = parts.iter().filter(|part| !matches!(part.outcome, Outcome::Skipped(_)));
        let ours: FxHashSet<Name> = ours.filter_map(|part| Some(part.spec.as_ref()?.id())).collect();
        let siblings = Rc::new(siblings_of(renders, &ours));
        for reconciler in members.iter_mut().flat_map(|member| &mut member.reconciler) {
            reconciler.set_siblings(Rc::clone(&siblings));
        }

        let mut idle: Vec<Option<&mut Member>> = members.iter_mut().map(Some).collect();
        let mut undecided = order::in_order(&turns.edges);
        undecided.retain(|position| matches!(turns.standings[*position], Standing::Undecided));
        let mut running = FuturesUnordered::new();
        let (mut total, mut failure) = (Applied::default(), None);
        loop {
            for position in std::mem::take(&mut undecided) {
                let turn = turns.turn_of(position);
                if turn == Turn::Later {
                    undecided.push(position);
                    continue;
                }
                let (Some(member), Some(rendered)) = (idle[position].take(), parts[position].rendered()) else {
                    continue;
                };
                let was_applied = member.was_applied();
                turns.standings[position] = match turn {
                    Turn::Wait(reason) => {
                        member.stay_behind(MemberState::Waiting, &reason, cluster);
                        Standing::Waiting { was_applied }
                    }
                    Turn::Hold(reason) => {
                        member.stay_behind(MemberState::HeldBack, &reason, cluster);
                        Standing::HeldBack { was_applied }
                    }
                    Turn::Now | Turn::Later => {
                        let dependencies = rendered.spec.iter().flat_map(|spec| &spec.depends_on);
                        let outside = dependencies.filter(|dependency| !ours.contains(&dependency.name)).collect();
                        let (setup, siblings) = (&*setup, &siblings);
                        let started = if setup.is_shared { Instant::now() } else { started };
                        running.push(async move {
                            (position, member.take_turn(setup, rendered, siblings, outside, started).await, member)
                        });
                        Standing::Applying
                    }
                };
            }
            let Some((position, result, member)) = running.next().await else { break };
            turns.standings[position] = member.standing_after_turn();
            match result {
                Ok(applied) => total.absorb(applied),
                Err(Failure::Input(error) | Failure::Refused(error)) if !renders.is_single() => {
                    member.tell_failure("apply", error, cluster)
                }
                Err(general) => {
                    failure.get_or_insert(general);
                    undecided.clear();
                }
            }
        }
        for position in undecided {
            if let Some(member) = &mut idle[position] {
                member.stay_behind(MemberState::HeldBack, &turns.circle_of(position), cluster);
            }
        }
        *has_waiting = turns.standings.iter().any(|standing| matches!(standing, Standing::Waiting { .. }));
        failure.map_or(Ok(total), Err)
    }

    /// Deletes what the last applies have left behind. They go one by one, since one may inherit from another.
    pub async fn prune(&mut self, consent: &Consent) -> Result<Pruned> {
        let (mut drastic, mut unpruned) = (BTreeSet::new(), BTreeSet::new());
        let mut rest = Pruned::Done;
        for member in self.members.iter_mut().filter(|member| member.owes_prune && member.result == Progress::Whole) {
            let Some(reconciler) = &member.reconciler else { continue };
            match reconciler.prune(consent).await {
                Ok(Pruned::Done) => member.owes_prune = reconciler.has_broken_sibling(),
                Ok(Pruned::NeedsConsent(keys)) => drastic.extend(keys),
                Ok(Pruned::Unasked(keys)) => unpruned.extend(keys),
                Ok(Pruned::PutOff) if rest == Pruned::Partly => {}
                Ok(pruned) => rest = pruned,
                Err(Failure::Input(error) | Failure::Refused(error)) if self.setup.is_shared => {
                    member.tell_failure("prune", error, &self.setup.cluster);
                    rest = Pruned::Partly;
                }
                Err(failure) => return Err(failure),
            }
        }
        Ok(match rest {
            _ if !drastic.is_empty() => Pruned::NeedsConsent(drastic),
            Pruned::Done if !unpruned.is_empty() => Pruned::Unasked(unpruned),
            rest => rest,
        })
    }

    /// Gives whether there is any object that it is for.
    pub fn grant(&mut self, wish: &Wish) -> bool {
        let mut is_granted = false;
        for member in &mut self.members {
            let has_work = match (&mut member.reconciler, wish) {
                (Some(reconciler), wish) => reconciler.grant(wish),
                (None, wish) => matches!(wish, Wish::ApplyAll),
            };
            member.is_asked_for |= has_work;
            is_granted |= has_work;
        }
        is_granted
    }

    pub fn is_holding(&self) -> bool {
        self.members.iter().flat_map(|member| &member.reconciler).any(|reconciler| reconciler.is_holding())
    }

    /// Ends a watch: its holds, and its claims on the inventories.
    pub async fn close(&mut self) -> Result<()> {
        let reconcilers = self.members.iter_mut().flat_map(|member| &mut member.reconciler);
        futures::future::join_all(reconcilers.map(|reconciler| reconciler.close())).await.into_iter().collect()
    }
}

/// `ours` are the Kustomizations that the run applies.
fn siblings_of(renders: &Renders, ours: &FxHashSet<Name>) -> Siblings {
    let replaced = ours.iter().chain(renders.withheld.iter().map(|withheld| &withheld.name));
    let replaced = replaced.map(|Name { namespace, name }| Key::new(GROUP, "Kustomization", namespace, name));
    let all = renders.all().chain(renders.withheld.iter().flat_map(|withheld| &withheld.rendered));
    let broken = renders.first_broken().map(|part| part.label.clone());
    Siblings::new(all.cloned().collect(), broken, renders.is_tree.then(|| replaced.collect()))
}
