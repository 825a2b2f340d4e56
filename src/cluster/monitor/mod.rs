//! What a watch hears from the cluster between its applies: changes of its objects, and of their Pods.
//!
//! There is one API watch for each kind and namespace. For all but Pods it carries only metadata, so it
//! brings no Secret, and is only a reason to look.

mod drift;
mod feeds;
mod logs;
mod pods;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

pub use drift::Baseline;
use drift::Sight;
use feeds::{Feed, Feeds};
pub use logs::Logs;
use logs::Streams;
use pods::Pod;
use rustc_hash::FxHashMap;
use serde_json::Value;
use tokio::sync::Notify;

use super::client::{Address, Cluster, Detail, Heard};
use super::health::{Rollouts, is_workload};
use super::json::text;
use crate::change::Key;
use crate::event::{Drift, Event};

/// Our own writes are heard too, and one `kubectl` command may write several times.
const SETTLING_TIME: Duration = Duration::from_millis(250);

pub struct Monitor {
    cluster: Rc<Cluster>,
    feeds: RefCell<Feeds>,
    objects: RefCell<FxHashMap<Key, Tracked>>,
    /// Those of the namespaces with workloads, by uid.
    pods: RefCell<FxHashMap<String, Pod>>,
    streams: RefCell<Streams>,
    /// The objects that were last heard of in another state than we left them in.
    suspects: RefCell<BTreeSet<Key>>,
    has_suspects: Notify,
    /// How many applies are under way, and how many have begun.
    applying: Cell<usize>,
    applies: Cell<u64>,
}

struct Tracked {
    address: Address,
    /// Of the Kustomization that has it.
    rollouts: Rc<Rollouts>,
    /// `None` for one that is not ours to mend, such as the object of a health check.
    baseline: Option<Baseline>,
    last_heard: Option<Sight>,
    drift: Option<Drift>,
}

/// While this lives, what is heard may be our own doing.
pub struct Applying(Rc<Monitor>);

impl Drop for Applying {
    fn drop(&mut self) {
        self.0.applying.update(|count| count - 1);
        self.0.has_suspects.notify_one();
    }
}

impl Monitor {
    pub fn new(cluster: Rc<Cluster>, logs: Logs) -> Rc<Self> {
        Rc::new(Self {
            streams: Streams::new(Rc::clone(&cluster), logs).into(),
            cluster,
            feeds: RefCell::default(),
            objects: RefCell::default(),
            pods: RefCell::default(),
            suspects: RefCell::default(),
            has_suspects: Notify::new(),
            applying: Cell::new(0),
            applies: Cell::new(0),
        })
    }

    pub fn begin_apply(self: &Rc<Self>) -> Applying {
        self.applying.update(|count| count + 1);
        self.applies.update(|count| count + 1);
        Applying(Rc::clone(self))
    }

    /// Follows an object. A baseline takes the place of an earlier one, and ends its drift.
    pub fn track(&self, address: Address, rollouts: &Rc<Rollouts>, baseline: Option<Baseline>) {
        let mut objects = self.objects.borrow_mut();
        let new = || Tracked {
            address: address.clone(),
            rollouts: Rc::clone(rollouts),
            baseline: None,
            last_heard: None,
            drift: None,
        };
        let tracked = objects.entry(address.key.clone()).or_insert_with(new);
        if baseline.is_some() {
            (tracked.address, tracked.rollouts, tracked.baseline, tracked.drift) =
                (address, Rc::clone(rollouts), baseline, None);
        }
    }

    /// Forgets those of a Kustomization's objects that `stays` refuses.
    pub fn retain(&self, rollouts: &Rc<Rollouts>, stays: impl Fn(&Key) -> bool) {
        self.objects.borrow_mut().retain(|key, tracked| !Rc::ptr_eq(&tracked.rollouts, rollouts) || stays(key));
    }

    pub fn drifted(&self, rollouts: &Rc<Rollouts>) -> Vec<Key> {
        let objects = self.objects.borrow();
        let own =
            objects.iter().filter(|(_, tracked)| tracked.drift.is_some() && Rc::ptr_eq(&tracked.rollouts, rollouts));
        own.map(|(key, _)| key.clone()).collect()
    }

    /// Starts and ends watches and logs, to fit the objects that are followed now.
    pub fn adjust(self: &Rc<Self>) {
        let mut wanted = BTreeSet::new();
        for Tracked { address, .. } in self.objects.borrow().values() {
            wanted.insert(Feed::of(address));
            if is_workload(&address.key) || pods::is_indirect_owner(&address.key) {
                wanted.insert(Feed::of_pods(&address.key.namespace));
            }
        }
        self.feeds.borrow_mut().adjust(self, wanted);
        self.adjust_logs();
    }

    /// Gives what holds from now on.
    pub fn toggle_logs(&self) -> Logs {
        let logs = self.streams.borrow_mut().toggle();
        self.adjust_logs();
        logs
    }

    fn adjust_logs(&self) {
        let objects = self.objects.borrow();
        let is_ours = |pod: &&Pod| {
            pod.owners.iter().any(|owner| objects.get(owner).is_some_and(|tracked| tracked.baseline.is_some()))
        };
        self.streams.borrow_mut().adjust(self.pods.borrow().values().filter(is_ours));
    }

    fn hear(&self, feed: &Feed, heard: Heard<'_>) {
        if feed.detail() == Detail::Whole {
            self.hear_of_pods(feed, heard);
            return;
        }
        match heard {
            Heard::Changed(object) => self.hear_of(&feed.key_of(object), Sight::of(Some(object))),
            Heard::Deleted(object) => self.hear_of(&feed.key_of(object), Sight::of(None)),
            Heard::Listed(listed) => {
                let listed: FxHashMap<Key, &Value> =
                    listed.iter().map(|object| (feed.key_of(object), object)).collect();
                let covered: Vec<Key> = self.objects.borrow().keys().filter(|key| feed.covers(key)).cloned().collect();
                for key in covered {
                    self.hear_of(&key, Sight::of(listed.get(&key).copied()));
                }
            }
        }
    }

    fn hear_of(&self, key: &Key, sight: Sight) {
        let mut objects = self.objects.borrow_mut();
        let Some(tracked) = objects.get_mut(key) else { return };
        tracked.rollouts.note_watched(key);
        let known_version =
            tracked.last_heard.as_ref().map(Sight::version).or(tracked.baseline.as_ref().map(Baseline::version));
        if known_version != Some(sight.version()) {
            tracked.rollouts.look_again(key);
        }
        if tracked.baseline.as_ref().is_some_and(|baseline| !baseline.fits(&sight)) {
            self.suspects.borrow_mut().insert(key.clone());
            self.has_suspects.notify_one();
        }
        tracked.last_heard = Some(sight);
    }

    fn hear_of_pods(&self, feed: &Feed, heard: Heard<'_>) {
        let mut pods = self.pods.borrow_mut();
        let changed = match heard {
            Heard::Changed(pod) => std::slice::from_ref(pod),
            Heard::Deleted(pod) => {
                pods.remove(text(pod, "/metadata/uid"));
                &[]
            }
            Heard::Listed(listed) => {
                let uids: BTreeSet<&str> = listed.iter().map(|pod| text(pod, "/metadata/uid")).collect();
                pods.retain(|uid, pod| !feed.covers(&pod.key) || uids.contains(uid.as_str()));
                listed
            }
        };
        for object in changed {
            let pod = Pod::of(object);
            let earlier_trouble = pods.get(&pod.uid).and_then(|known| known.trouble.as_ref());
            let has_restarted = pods.get(&pod.uid).is_some_and(|known| known.restarts() < pod.restarts());
            let objects = self.objects.borrow();
            for (key, owner) in pod.owners.iter().filter_map(|owner| objects.get_key_value(owner)) {
                if earlier_trouble != pod.trouble.as_ref() {
                    owner.rollouts.look_again(key);
                } else if has_restarted && earlier_trouble.is_none() {
                    owner.rollouts.note_restart(key, object);
                }
            }
            pods.insert(pod.uid.clone(), pod);
        }
        drop(pods);
        self.adjust_logs();
    }

    /// Waits until objects have drifted, says so, and gives them.
    pub async fn next_drift(&self) -> Vec<Key> {
        loop {
            self.has_suspects.notified().await;
            if self.suspects.borrow().is_empty() {
                continue;
            }
            tokio::time::sleep(SETTLING_TIME).await;
            let mut drifted = Vec::new();
            while self.applying.get() == 0 {
                let Some(key) = self.suspects.borrow_mut().pop_first() else { break };
                if let Some(drift) = self.new_drift_of(&key).await {
                    self.cluster.emit(Event::Drift { key: key.clone(), drift });
                    drifted.push(key);
                }
            }
            if !drifted.is_empty() {
                return drifted;
            }
        }
    }

    async fn new_drift_of(&self, key: &Key) -> Option<Drift> {
        let (address, baseline) = {
            let objects = self.objects.borrow();
            let Tracked { address, baseline: Some(baseline), last_heard: Some(sight), .. } = objects.get(key)? else {
                return None;
            };
            (!baseline.fits(sight)).then(|| (address.clone(), baseline.clone()))?
        };
        let applies_before = self.applies.get();
        // After an outage the watch lists the object again.
        let object = self.cluster.api().get(address.path(), Detail::Whole).await.ok()?;
        let drift = baseline.drift(&self.cluster, key, object.as_ref()).await;
        if self.applies.get() != applies_before {
            self.suspects.borrow_mut().insert(key.clone());
            return None;
        }
        let mut objects = self.objects.borrow_mut();
        let tracked = objects.get_mut(key)?;
        if let (None, Some(object)) = (&drift, &object) {
            tracked.baseline = Some(baseline.renewed(object));
        }
        let earlier = std::mem::replace(&mut tracked.drift, drift.clone());
        drift.filter(|drift| earlier.as_ref() != Some(drift))
    }
}
