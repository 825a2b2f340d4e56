//! Following rollouts until they are ready, have failed or run out of time.

mod pods;
mod status;
#[cfg(test)]
mod tests;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

pub use status::has_rollout;
use tokio::sync::Notify;
use tokio::time::Instant;

use super::client::{Address, Cluster, Detail, Fetched};
use super::json::text;
use crate::change::Key;
use crate::diagnostic::{Code, problem};
use crate::event::{Event, Rollout};
use crate::flux::{GROUP, Spec};
use crate::kustomize::{Gvk, Id};
use crate::render::Rendered;

/// A custom resource with no status after this long is taken to have no controller that gives one.
const STATUS_GRACE: Duration = Duration::from_secs(3);

/// Pods take a while to have anything to say, and most rollouts never need them asked.
const PODS_AFTER: Duration = Duration::from_millis(500);

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub struct Rollouts {
    cluster: Rc<Cluster>,
    pending: RefCell<BTreeMap<Key, Pending>>,
    added: Notify,
    /// The health checks that could not even begin, since the last wait.
    impossible_checks: Cell<usize>,
    exceptions: RefCell<Exceptions>,
}

/// What only the render can tell of its objects.
#[derive(Default)]
struct Exceptions {
    /// The render's own Flux Kustomization. It is ready only once the wait is over.
    own_kustomization: Option<Key>,
    /// The Jobs that are removed when they have finished, which may be before we first look.
    jobs_with_ttl: BTreeSet<Key>,
}

#[derive(Clone)]
struct Pending {
    address: Address,
    started: Instant,
    timeout: Duration,
    last_state: Option<Rollout>,
}

impl Rollouts {
    pub fn new(cluster: Rc<Cluster>) -> Self {
        Self {
            cluster,
            pending: RefCell::default(),
            added: Notify::new(),
            impossible_checks: Cell::new(0),
            exceptions: RefCell::default(),
        }
    }

    /// Comes before the objects of a render are added.
    pub fn prepare_for(&self, rendered: &Rendered) {
        let mut jobs_with_ttl = BTreeSet::new();
        for object in rendered.resources.iter().map(|resource| &resource.object) {
            let Id { gvk, namespace, name, .. } = &object.id;
            let is_job = gvk.kind == "Job" && gvk.group == "batch";
            if is_job && object.node.at(&["spec", "ttlSecondsAfterFinished"]).is_some_and(|ttl| !ttl.is_null()) {
                let namespace =
                    if namespace.is_empty() { self.cluster.destination().namespace.as_str() } else { namespace };
                jobs_with_ttl.insert(Key::new(&gvk.group, &gvk.kind, namespace, name));
            }
        }
        let own_kustomization =
            rendered.spec.as_ref().map(|spec| Key::new(GROUP, "Kustomization", &spec.namespace, &spec.name));
        self.exceptions.replace(Exceptions { own_kustomization, jobs_with_ttl });
    }

    /// Starts to follow an object, or starts again.
    pub fn add(&self, address: Address, timeout: Duration) {
        if self.exceptions.borrow().own_kustomization.as_ref() == Some(&address.key) {
            return;
        }
        let key = address.key.clone();
        self.pending.borrow_mut().insert(key, Pending { address, started: Instant::now(), timeout, last_state: None });
        self.added.notify_one();
    }

    /// Follows the objects of a spec's `healthChecks`. One of a kind that is not served has failed.
    pub async fn add_health_checks(&self, spec: &Spec, timeout: Duration) {
        for check in &spec.health_checks {
            let api_version = if check.api_version.is_empty() { "apps/v1" } else { &check.api_version };
            let namespace = if check.namespace.is_empty() { &spec.namespace } else { &check.namespace };
            let gvk = Gvk::new(api_version, &check.kind);
            let cause = match (self.cluster.discover([&gvk]).await, self.cluster.resource(&gvk)) {
                (_, Some(resource)) => {
                    self.add(resource.address(namespace, &check.name), timeout);
                    continue;
                }
                (Err(error), None) => error.message().to_owned(),
                (Ok(()), None) => self.cluster.not_served(&gvk).message.clone(),
            };
            self.impossible_checks.update(|count| count + 1);
            self.cluster.emit(Event::Rollout {
                key: Key::new(&gvk.group, &gvk.kind, namespace, &check.name),
                state: Rollout::Failed(format!("its health cannot be checked: {cause}")),
                elapsed: Duration::ZERO,
            });
        }
    }

    pub fn forget(&self, key: &Key) {
        self.pending.borrow_mut().remove(key);
    }

    /// Follows whatever is added, for ever. While there is nothing it does nothing.
    pub async fn follow(&self) {
        loop {
            self.added.notified().await;
            // The controller has to see the change first.
            tokio::time::sleep(SHORTEST_PAUSE).await;
            self.finish().await;
        }
    }

    /// Waits for all that were added, and gives how many did not become ready.
    pub async fn finish(&self) -> usize {
        let mut failed = self.impossible_checks.take();
        loop {
            failed += self.look_at_all().await;
            let youngest = self.pending.borrow().values().map(|pending| pending.started.elapsed()).min();
            let Some(age) = youngest else { return failed };
            tokio::select! {
                () = tokio::time::sleep((age / 5).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)) => {}
                () = self.added.notified() => {}
            }
        }
    }

    /// Gives how many turn out to have failed.
    async fn look_at_all(&self) -> usize {
        let round: Vec<Pending> = self.pending.borrow().values().cloned().collect();
        let addresses: Vec<&Address> = round.iter().map(|pending| &pending.address).collect();
        let fetched = self.cluster.fetch(&addresses, Detail::Whole).await;
        let fetched = fetched.unwrap_or_else(|outage| vec![Err(outage); round.len()]);
        let mut failed = 0;
        for (pending, object) in round.iter().zip(fetched) {
            let state = pending.within_timeout(self.state_of(pending, object).await);
            if self.is_current(pending) {
                failed += usize::from(matches!(state, Rollout::Failed(_)));
                self.record(pending, state);
            }
        }
        failed
    }

    async fn state_of(&self, pending: &Pending, fetched: Fetched) -> Rollout {
        let key = &pending.address.key;
        let elapsed = pending.started.elapsed();
        let object = match fetched {
            Ok(Some(object)) => object,
            Ok(None) if self.exceptions.borrow().jobs_with_ttl.contains(key) => return Rollout::Ready,
            Ok(None) => return Rollout::Progressing("it does not exist".into()),
            Err(error) if error.has_code(403) => return Rollout::Failed(error.message().to_owned()),
            Err(error) => return Rollout::Progressing(error.message().to_owned()),
        };
        let expects_status = self.cluster.resource(&pending.address.gvk()).is_none_or(|resource| resource.has_status);
        if expects_status && status::is_status_due(&object) && elapsed < STATUS_GRACE.min(pending.timeout / 2) {
            let reason = if object["status"].is_null() { "it has no status yet" } else { "waiting for its controller" };
            return Rollout::Progressing(reason.into());
        }
        let state = status::judge(key, &object);
        if state == Rollout::Ready && key.is("", "Pod") && text(&object, "/status/phase") == "Failed" {
            self.cluster
                .emit(Event::Warning(problem!("{key} has failed, which Flux counts as ready").code(Code::FailedPod)));
        }
        let pods_may_explain = match state {
            Rollout::Failed(_) => true,
            Rollout::Progressing(_) => elapsed >= PODS_AFTER.min(pending.timeout),
            Rollout::Stuck(_) | Rollout::Ready => false,
        };
        if !pods::is_workload(key) || !pods_may_explain {
            return state;
        }
        let Some(trouble) = pods::worst_trouble(self.cluster.api(), key, &object).await else { return state };
        match state {
            Rollout::Failed(reason) => Rollout::Failed(format!("{reason}; {}", trouble.message)),
            _ if trouble.is_fatal => Rollout::Failed(trouble.message),
            _ => Rollout::Stuck(trouble.message),
        }
    }

    /// An object may have been applied again, or deleted, while its state was fetched.
    fn is_current(&self, seen: &Pending) -> bool {
        self.pending.borrow().get(&seen.address.key).is_some_and(|now| now.started == seen.started)
    }

    fn record(&self, seen: &Pending, state: Rollout) {
        let key = &seen.address.key;
        if matches!(state, Rollout::Ready | Rollout::Failed(_)) {
            self.forget(key);
        } else if let Some(pending) = self.pending.borrow_mut().get_mut(key) {
            pending.last_state = Some(state.clone());
        }
        if seen.last_state.as_ref() != Some(&state) {
            self.cluster.emit(Event::Rollout { key: key.clone(), state, elapsed: seen.started.elapsed() });
        }
    }
}

impl Pending {
    fn within_timeout(&self, state: Rollout) -> Rollout {
        match state {
            Rollout::Progressing(reason) | Rollout::Stuck(reason) if self.started.elapsed() >= self.timeout => {
                Rollout::Failed(format!("not ready after {:?}: {reason}", self.timeout))
            }
            state => state,
        }
    }
}
