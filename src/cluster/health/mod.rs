//! Following objects until they are ready, have failed or run out of time, and in a watch for ever after.

mod checks;
mod evidence;
mod pods;
mod rules;
mod status;
#[cfg(test)]
mod tests;
mod verdict;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

pub use checks::{address_of_check, lacks_of};
pub use pods::{is_workload, trouble};
use serde_json::Value;
pub use status::{has_rollout, judge};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};
pub use verdict::{Criteria, with_pod_trouble};
use verdict::{STATUS_GRACE, Verdict};

use super::client::{Address, Cluster, Detail};
use crate::change::Key;
use crate::event::{Event, Evidence, Rollout};

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// A Pod that is replaced, or one that an autoscaler adds, is no news if it is ready within this time.
const LAPSE: Duration = Duration::from_secs(5);

pub struct Rollouts {
    cluster: Rc<Cluster>,
    followed: RefCell<BTreeMap<Key, Followed>>,
    /// The objects that must be ready for their Kustomization to be.
    gates: RefCell<Vec<Key>>,
    /// The health checks that could not even begin.
    impossible: RefCell<Vec<Key>>,
    criteria: RefCell<Rc<Criteria>>,
    has_work: Notify,
    /// Is told whenever something has become ready or has failed, while `is_awaited`.
    news: Rc<Notify>,
    is_awaited: Cell<bool>,
}

#[derive(Clone)]
struct Followed {
    address: Address,
    started: Instant,
    timeout: Duration,
    phase: Phase,
    /// `None` until it has been looked at.
    state: Option<Rollout>,
    /// The last state that the user has been told of.
    told: Option<Rollout>,
    next_look: Option<Instant>,
    /// Since when it has been settled and not ready, with no Pod to say why.
    lapsed: Option<Instant>,
    /// A Pod of its that has crashed and runs again, until that has been told.
    restarted: Option<Rc<Value>>,
    /// Whether a watch tells of its changes, so that it need not be polled.
    is_watched: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// It has just been written, or is waited for.
    Rolling,
    /// As `Rolling`, but worth no word if it is ready at first sight.
    Checking,
    /// Only trouble and the end of trouble are news.
    Settled,
}

#[derive(PartialEq)]
pub enum Readiness {
    Ready,
    Awaiting(Key),
    Failed(Key),
}

impl Rollouts {
    pub fn new(cluster: Rc<Cluster>, news: Rc<Notify>) -> Self {
        Self {
            cluster,
            followed: RefCell::default(),
            gates: RefCell::default(),
            impossible: RefCell::default(),
            criteria: RefCell::default(),
            has_work: Notify::new(),
            news,
            is_awaited: Cell::new(false),
        }
    }

    /// Comes before the objects of an apply are added. Those that `stays` refuses are forgotten.
    pub fn prepare(&self, criteria: Criteria, stays: impl Fn(&Key) -> bool) {
        self.criteria.replace(Rc::new(criteria));
        self.followed.borrow_mut().retain(|key, _| stays(key));
    }

    /// Follows a rollout from now on, also if an earlier one is under way.
    pub fn begin(&self, address: Address, timeout: Duration, delay: Duration) {
        let was_watched = self.followed.borrow().get(&address.key).is_some_and(|known| known.is_watched);
        let followed = Followed {
            phase: Phase::Rolling,
            next_look: Some(Instant::now() + delay),
            is_watched: was_watched,
            ..Followed::new(address, timeout)
        };
        self.followed.borrow_mut().insert(followed.address.key.clone(), followed);
        self.has_work.notify_one();
    }

    /// Looks at an object only if it changes, or is waited for. Gives whether it is new to us.
    pub fn keep_in_view(&self, address: &Address, timeout: Duration) -> bool {
        let mut all = self.followed.borrow_mut();
        let is_new = !all.contains_key(&address.key);
        if is_new {
            all.insert(address.key.clone(), Followed::new(address.clone(), timeout));
        }
        is_new
    }

    /// Makes these the gates. The `impossible` ones have failed, each for its reason.
    pub fn set_gates(&self, gates: Vec<Key>, impossible: Vec<(Key, String)>) {
        self.gates.replace(gates);
        let known = self.impossible.replace(impossible.iter().map(|(key, _)| key.clone()).collect());
        for (key, cause) in impossible.into_iter().filter(|(key, _)| !known.contains(key)) {
            let state = Rollout::Failed(format!("its health cannot be checked: {cause}"));
            self.cluster.emit(Event::Rollout { key, state, elapsed: None, evidence: Evidence::default() });
        }
    }

    pub fn addresses(&self) -> Vec<Address> {
        self.followed.borrow().values().map(|followed| followed.address.clone()).collect()
    }

    /// Takes note that the object has changed, or one of its Pods.
    pub fn look_again(&self, key: &Key) {
        if let Some(followed) = self.followed.borrow_mut().get_mut(key) {
            let soon = Instant::now() + SHORTEST_PAUSE;
            followed.next_look = Some(followed.next_look.map_or(soon, |planned| planned.min(soon)));
            self.has_work.notify_one();
        }
    }

    pub fn note_restart(&self, key: &Key, pod: &Value) {
        if let Some(followed) = self.followed.borrow_mut().get_mut(key) {
            followed.restarted = Some(Rc::new(pod.clone()));
        }
        self.look_again(key);
    }

    pub fn note_watched(&self, key: &Key) {
        if let Some(followed) = self.followed.borrow_mut().get_mut(key) {
            followed.is_watched = true;
        }
    }

    /// Whether the gates are open. If not, `news` is told when that may have changed.
    pub fn readiness(&self) -> Readiness {
        let mut failed = self.impossible.borrow().first().cloned();
        let mut awaited = None;
        let mut all = self.followed.borrow_mut();
        for key in self.gates.borrow().iter() {
            let Some(followed) = all.get_mut(key) else { continue };
            if followed.state.is_none() && followed.phase == Phase::Settled {
                (followed.phase, followed.started, followed.next_look) =
                    (Phase::Checking, Instant::now(), Some(Instant::now()));
                self.has_work.notify_one();
            }
            match followed.state {
                Some(Rollout::Ready) => {}
                Some(Rollout::Failed(_)) => failed = failed.or(Some(key.clone())),
                _ => awaited = awaited.or(Some(key.clone())),
            }
        }
        self.is_awaited.set(failed.is_some() || awaited.is_some());
        failed.map(Readiness::Failed).or(awaited.map(Readiness::Awaiting)).unwrap_or(Readiness::Ready)
    }

    /// `None` while some rollout is under way, whose end `news` is told of.
    pub fn count_failed(&self) -> Option<usize> {
        let all = self.followed.borrow();
        if all.values().any(|followed| followed.phase != Phase::Settled) {
            self.is_awaited.set(true);
            return None;
        }
        Some(all.values().filter(|followed| followed.has_failed()).count() + self.impossible.borrow().len())
    }

    pub fn failed_jobs(&self) -> Vec<Key> {
        let all = self.followed.borrow();
        all.iter()
            .filter(|(key, followed)| key.is("batch", "Job") && followed.has_failed())
            .map(|(key, _)| key.clone())
            .collect()
    }

    /// Takes each look when it is due, for ever. While none is, it does nothing.
    pub async fn follow(&self) {
        loop {
            let next = self.followed.borrow().values().filter_map(|followed| followed.next_look).min();
            let wait = next.map_or(Duration::MAX, |next| next.saturating_duration_since(Instant::now()));
            if wait.is_zero() {
                self.look_at_those_due().await;
                continue;
            }
            tokio::select! {
                () = sleep(wait), if next.is_some() => {}
                () = self.has_work.notified() => {}
            }
        }
    }

    async fn look_at_those_due(&self) {
        // Those that are nearly due go along, so that one list serves many.
        let soon = Instant::now() + SHORTEST_PAUSE / 2;
        let mut round = Vec::new();
        for followed in self.followed.borrow_mut().values_mut() {
            if followed.next_look.take_if(|next| *next <= soon).is_some() {
                round.push(followed.clone());
                followed.restarted = None;
            }
        }
        let addresses: Vec<&Address> = round.iter().map(|followed| &followed.address).collect();
        let fetched = self.cluster.fetch(&addresses, Detail::Whole).await;
        let fetched = fetched.unwrap_or_else(|outage| vec![Err(outage); round.len()]);
        let criteria = Rc::clone(&self.criteria.borrow());
        for (seen, object) in round.iter_mut().zip(fetched) {
            let exists = matches!(object, Ok(Some(_)));
            let has_no_answer = object.as_ref().is_err_and(|error| error.is_general());
            let Verdict { state, pod } = criteria.verdict(&self.cluster, seen, object).await;
            let is_lapse = exists && seen.phase == Phase::Settled && matches!(state, Rollout::Progressing(_));
            seen.lapsed = is_lapse.then(|| seen.lapsed.unwrap_or_else(Instant::now));
            let state = seen.within_timeout(state);
            if pod.is_none() {
                self.tell_of_restart(seen).await;
            }
            let is_news = seen.is_news(&state);
            let has_trouble = matches!(state, Rollout::Stuck(_) | Rollout::Failed(_));
            let mut evidence = Evidence::default();
            if is_news && has_trouble && !has_no_answer {
                evidence = evidence::gather(self.cluster.api(), &seen.address.key, pod.as_ref()).await;
            }
            if self.record(seen, &state, is_news, has_no_answer) && is_news {
                let elapsed = (seen.phase != Phase::Settled).then(|| seen.started.elapsed());
                self.cluster.emit(Event::Rollout { key: seen.address.key.clone(), state, elapsed, evidence });
            }
        }
    }

    async fn tell_of_restart(&self, seen: &mut Followed) {
        let Some(pod) = seen.restarted.take() else { return };
        let Some(state) = pods::restart(&pod).map(Rollout::Stuck) else { return };
        let key = seen.address.key.clone();
        let evidence = evidence::gather(self.cluster.api(), &key, Some(&pod)).await;
        seen.told = Some(state.clone());
        self.cluster.emit(Event::Rollout { key, state, elapsed: None, evidence });
    }

    /// `false` if the object has been applied again, or forgotten, while its state was fetched.
    fn record(&self, seen: &Followed, state: &Rollout, is_told: bool, has_no_answer: bool) -> bool {
        let mut all = self.followed.borrow_mut();
        let Some(followed) = all.get_mut(&seen.address.key).filter(|now| now.started == seen.started) else {
            return false;
        };
        let is_final = matches!(state, Rollout::Ready | Rollout::Failed(_));
        if is_final {
            followed.phase = Phase::Settled;
        }
        let is_still_failed = followed.has_failed() && !is_final;
        if is_final
            && (followed.state.as_ref() != Some(state) || seen.phase != Phase::Settled)
            && self.is_awaited.take()
        {
            self.news.notify_one();
        }
        if !is_still_failed {
            followed.state = Some(state.clone());
        }
        followed.told = if is_told { Some(state.clone()) } else { seen.told.clone() };
        followed.lapsed = seen.lapsed;
        if let (Some(since), Rollout::Progressing(_)) = (seen.lapsed, state) {
            followed.next_look.get_or_insert(since + LAPSE);
        }
        if followed.phase != Phase::Settled || has_no_answer {
            let planned = Instant::now() + followed.pause(has_no_answer);
            followed.next_look = Some(followed.next_look.map_or(planned, |sooner| sooner.min(planned)));
        }
        true
    }
}

impl Followed {
    fn new(address: Address, timeout: Duration) -> Self {
        let started = Instant::now();
        Self {
            address,
            started,
            timeout,
            phase: Phase::Settled,
            state: None,
            told: None,
            next_look: None,
            lapsed: None,
            restarted: None,
            is_watched: false,
        }
    }

    fn has_failed(&self) -> bool {
        matches!(self.state, Some(Rollout::Failed(_)))
    }

    fn within_timeout(&self, state: Rollout) -> Rollout {
        let is_overdue = self.phase != Phase::Settled && self.started.elapsed() >= self.timeout;
        match state {
            Rollout::Progressing(reason) | Rollout::Stuck(reason) if is_overdue => {
                Rollout::Failed(format!("not ready after {:?}: {reason}", self.timeout))
            }
            Rollout::Progressing(reason)
                if self.lapsed.is_some_and(|since| since.elapsed() + SHORTEST_PAUSE >= LAPSE) =>
            {
                Rollout::Stuck(format!("not ready: {reason}"))
            }
            state => state,
        }
    }

    fn is_news(&self, state: &Rollout) -> bool {
        let was_in_trouble = matches!(self.told, Some(Rollout::Stuck(_) | Rollout::Failed(_)));
        match (self.phase, state) {
            (Phase::Checking, Rollout::Ready) => self.told.is_some(),
            (Phase::Rolling | Phase::Checking, _) => self.told.as_ref() != Some(state),
            (Phase::Settled, Rollout::Ready) => was_in_trouble,
            (Phase::Settled, Rollout::Progressing(_)) => false,
            (Phase::Settled, Rollout::Stuck(_)) => !was_in_trouble,
            (Phase::Settled, Rollout::Failed(_)) => !matches!(self.told, Some(Rollout::Failed(_))),
        }
    }

    /// Some verdicts come with time alone, so even one that is watched is looked at, ever more seldom.
    fn pause(&self, has_no_answer: bool) -> Duration {
        let age = self.started.elapsed();
        if self.is_watched && age > STATUS_GRACE && !has_no_answer {
            return age.min(self.timeout.saturating_sub(age)).max(SHORTEST_PAUSE);
        }
        (age / 5).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
    }
}
