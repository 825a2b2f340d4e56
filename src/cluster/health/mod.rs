//! Following rollouts until they are ready, have failed or run out of time.

mod status;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use serde_json::Value;
pub use status::has_rollout;
use tokio::sync::Notify;
use tokio::time::Instant;

use super::address::{Address, Collection};
use super::api::{Api, ApiResult, Detail, items, text};
use super::live;
use crate::change::Key;
use crate::event::{Event, Rollout};

/// A custom resource with no status after this long is taken to have no controller that gives one.
const STATUS_GRACE: Duration = Duration::from_secs(3);

/// Pods take a while to have anything to say, and most rollouts never need them asked.
const PODS_AFTER: Duration = Duration::from_millis(500);

pub struct Rollouts {
    api: Rc<Api>,
    pending: RefCell<BTreeMap<Key, Pending>>,
    added: Notify,
}

#[derive(Clone)]
struct Pending {
    address: Address,
    expects_status: bool,
    started: Instant,
    timeout: Duration,
    last: Option<Rollout>,
}

impl Rollouts {
    pub fn new(api: Rc<Api>) -> Self {
        Self { api, pending: RefCell::default(), added: Notify::new() }
    }

    /// Starts to follow an object, or starts again.
    pub fn add(&self, address: Address, expects_status: bool, timeout: Duration) {
        self.pending.borrow_mut().insert(
            address.key.clone(),
            Pending { address, expects_status, started: Instant::now(), timeout, last: None },
        );
        self.added.notify_one();
    }

    pub fn forget(&self, key: &Key) {
        self.pending.borrow_mut().remove(key);
    }

    /// Follows whatever is added, for ever. While there is nothing it does nothing.
    pub async fn follow(&self) {
        loop {
            self.added.notified().await;
            // The controller has to see the change first.
            tokio::time::sleep(Duration::from_millis(100)).await;
            self.finish().await;
        }
    }

    /// Waits for all that were added, and gives how many did not become ready.
    pub async fn finish(&self) -> usize {
        let mut failed = 0;
        loop {
            let round: Vec<Pending> = self.pending.borrow().values().cloned().collect();
            let found = live::fetch(
                &self.api,
                &round.iter().map(|pending| &pending.address).collect::<Vec<_>>(),
                Detail::Whole,
            )
            .await;
            let found = found.unwrap_or_else(|outage| vec![Err(outage); round.len()]);
            for (pending, found) in round.iter().zip(found) {
                let state = self.state_of(pending, found).await;
                failed += usize::from(self.record(pending, state));
            }
            let Some(newest) = self.pending.borrow().values().map(|pending| pending.started.elapsed()).min() else {
                return failed;
            };
            let pause = (newest / 5).clamp(Duration::from_millis(100), Duration::from_secs(2));
            let _ = tokio::time::timeout(pause, self.added.notified()).await;
        }
    }

    async fn state_of(&self, pending: &Pending, found: ApiResult<Option<Value>>) -> Rollout {
        let (key, elapsed) = (&pending.address.key, pending.started.elapsed());
        let object = match found {
            Ok(Some(object)) => object,
            Ok(None) => return Rollout::Progressing("it does not exist".into()),
            Err(error) if error.has_code(403) => return Rollout::Failed(error.message().to_owned()),
            Err(error) => return Rollout::Progressing(error.message().to_owned()),
        };
        if pending.expects_status && object["status"].is_null() && elapsed < STATUS_GRACE.min(pending.timeout / 2) {
            return Rollout::Progressing("it has no status yet".into());
        }
        let state = status::judge(key, &object);
        let asks_pods = status::is_workload(key)
            && (matches!(state, Rollout::Failed(_))
                || matches!(state, Rollout::Progressing(_)) && elapsed >= PODS_AFTER.min(pending.timeout));
        let pods = if asks_pods { self.current_pods(key, &object).await.unwrap_or_default() } else { Vec::new() };
        match (
            state,
            pods.iter().find_map(|pod| Some(format!("Pod {}: {}", text(pod, "/metadata/name"), status::trouble(pod)?))),
        ) {
            (Rollout::Failed(why), Some(trouble)) => Rollout::Failed(format!("{why}; {trouble}")),
            (_, Some(trouble)) => Rollout::Stuck(trouble),
            (state, None) => state,
        }
    }

    /// Reports a new state, and gives whether the rollout has failed.
    fn record(&self, seen: &Pending, state: Rollout) -> bool {
        let (key, elapsed) = (&seen.address.key, seen.started.elapsed());
        let mut all = self.pending.borrow_mut();
        // The object may have been applied again while this state was fetched.
        let Some(pending) = all.get_mut(key).filter(|pending| pending.started == seen.started) else { return false };
        let state = match state {
            Rollout::Progressing(why) | Rollout::Stuck(why) if elapsed >= pending.timeout => {
                Rollout::Failed(format!("not ready after {:?}: {why}", pending.timeout))
            }
            state => state,
        };
        let is_news = pending.last.replace(state.clone()).as_ref() != Some(&state);
        let has_failed = matches!(state, Rollout::Failed(_));
        if has_failed || state == Rollout::Ready {
            all.remove(key);
        }
        if is_news {
            self.api.emit(Event::Rollout { key: key.clone(), state, elapsed });
        }
        has_failed
    }

    /// The Pods of a workload's newest revision. An older one's troubles are what is being fixed.
    async fn current_pods(&self, key: &Key, workload: &Value) -> ApiResult<Vec<Value>> {
        let labels = workload["spec"]["selector"]["matchLabels"].as_object().into_iter().flatten();
        let mut selector: Vec<String> =
            labels.map(|(name, value)| format!("{name}={}", value.as_str().unwrap_or_default())).collect();
        let is_owned_by = |object: &Value, owner: &Value| {
            items(object, "/metadata/ownerReferences")
                .iter()
                .any(|reference| reference["uid"] == owner["metadata"]["uid"])
        };
        let annotation = |object: &Value, name: &str| {
            object["metadata"]["annotations"][name].as_str().unwrap_or_default().to_owned()
        };
        let mut owner = workload.clone();
        match key.kind.as_str() {
            "Pod" => return Ok(vec![owner]),
            "Deployment" => {
                let revision = |object: &Value| annotation(object, "deployment.kubernetes.io/revision");
                let sets = self
                    .api
                    .list(
                        &Collection::new("apps/v1", "replicasets", &key.namespace),
                        &selector.join(","),
                        Detail::Metadata,
                    )
                    .await?;
                owner = sets
                    .into_iter()
                    .find(|set| is_owned_by(set, workload) && revision(set) == revision(workload))
                    .unwrap_or_default();
            }
            "StatefulSet" => {
                selector.push(format!("controller-revision-hash={}", text(workload, "/status/updateRevision")))
            }
            "DaemonSet" => selector.push(format!(
                "pod-template-generation={}",
                annotation(workload, "deprecated.daemonset.template.generation")
            )),
            _ => {}
        }
        let mut pods =
            self.api.list(&Collection::new("v1", "pods", &key.namespace), &selector.join(","), Detail::Whole).await?;
        pods.retain(|pod| is_owned_by(pod, &owner));
        Ok(pods)
    }
}
