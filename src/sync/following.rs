//! Which objects are followed after an apply: for their rollouts, as gates for dependents, and for drift.

use std::rc::Rc;
use std::time::Duration;

use tokio::task::spawn_local;

use super::options::{Options, Setting};
use super::setup::Setup;
use crate::change::Key;
use crate::cluster::{self, Address, ChangeSet, Cluster, Criteria, Monitor, Plan, Rollouts, Siblings, Task};
use crate::flux::{GROUP, Spec};
use crate::render::Rendered;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// In a watch, a controller has this long to see a change before the first look.
const HEAD_START: Duration = Duration::from_millis(100);

pub struct Following {
    cluster: Rc<Cluster>,
    pub rollouts: Rc<Rollouts>,
    monitor: Option<Rc<Monitor>>,
    _task: Task,
}

impl Following {
    pub fn start(setup: &Setup) -> Self {
        let rollouts = Rc::new(Rollouts::new(Rc::clone(&setup.cluster), Rc::clone(&setup.news)));
        let followed = Rc::clone(&rollouts);
        let task = Task(spawn_local(async move { followed.follow().await }));
        Self { cluster: Rc::clone(&setup.cluster), rollouts, monitor: setup.monitor.clone(), _task: task }
    }

    /// A watch shows the rollouts of the objects just written. An apply follows all, if anything asks for a wait.
    pub async fn after_apply(
        &self,
        rendered: &Rendered,
        plan: &Plan<'_>,
        changes: &ChangeSet,
        options: &Options,
        siblings: &Siblings,
    ) {
        let spec = rendered.spec.as_deref();
        let timeout = options.timeout.or(spec.and_then(|spec| spec.timeout)).unwrap_or(DEFAULT_TIMEOUT);
        let waits_for_all = options.wait.is_on(spec.is_some_and(|spec| spec.wait));
        // The spec's own Kustomization is ready only once the wait is over, and the others of a tree are not created.
        let is_exempt = |key: &Key| {
            siblings.replaces(key)
                || spec.is_some_and(|spec| *key == Key::new(GROUP, "Kustomization", &spec.namespace, &spec.name))
        };
        let (mut checks, mut impossible) = (Vec::new(), Vec::new());
        // As in Flux, `wait` takes the place of the checks.
        let checked_spec = if waits_for_all || options.wait == Setting::Off { None } else { spec };
        let is_own = |key: &Key| plan.contains(key);
        for check in checked_spec.into_iter().flat_map(Spec::checked_objects) {
            match cluster::address_of_check(&self.cluster, &check, options.target_namespace.as_ref(), is_own).await {
                Ok(address) if !is_exempt(&address.key) => checks.push(address),
                Err((key, cause)) if !is_exempt(&key) => impossible.push((key, cause)),
                _ => {}
            }
        }
        let criteria = Criteria::of(rendered, &self.cluster.destination().namespace);
        let stays = |key: &Key| plan.contains(key) || checks.iter().any(|check: &Address| check.key == *key);
        if let Some(monitor) = &self.monitor {
            monitor.retain(&self.rollouts, stays);
            for (address, baseline) in changes.baselines(plan) {
                let baseline = (!criteria.is_meant_to_go(&address.key)).then_some(baseline);
                monitor.track(address.clone(), &self.rollouts, baseline);
            }
            for address in &checks {
                monitor.track(address.clone(), &self.rollouts, None);
            }
        }
        if options.wait == Setting::Off {
            return;
        }
        let has_health = |key: &Key| (cluster::has_rollout(key) || criteria.rule_for(key).is_some()) && !is_exempt(key);
        let applied: Vec<_> = changes.changes(plan).filter(|(address, _)| has_health(&address.key)).collect();
        self.rollouts.prepare(criteria, stays);
        let is_watch = self.monitor.is_some();
        let delay = if is_watch { HEAD_START } else { Duration::ZERO };
        for (address, change) in applied {
            let is_shown = if is_watch { change.is_write() } else { waits_for_all };
            self.follow(address, is_shown, timeout, delay);
        }
        for address in &checks {
            self.follow(address, !is_watch || changes.counts().applied > 0, timeout, delay);
        }
        let gates = if waits_for_all { self.rollouts.addresses() } else { checks };
        self.rollouts.set_gates(gates.into_iter().map(|address| address.key).collect(), impossible);
    }

    fn follow(&self, address: &Address, is_shown: bool, timeout: Duration, delay: Duration) {
        if is_shown {
            self.rollouts.begin(address.clone(), timeout, delay);
        } else if self.rollouts.keep_in_view(address, timeout) && self.monitor.is_some() {
            self.rollouts.look_again(&address.key);
        }
    }

    pub fn drifted(&self) -> Vec<Key> {
        self.monitor.as_ref().map(|monitor| monitor.drifted(&self.rollouts)).unwrap_or_default()
    }
}

impl Drop for Following {
    fn drop(&mut self) {
        if let Some(monitor) = &self.monitor {
            monitor.retain(&self.rollouts, |_| false);
        }
    }
}
