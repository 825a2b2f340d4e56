//! What a monitor keeps of a Pod.

use serde_json::Value;

use crate::change::Key;
use crate::cluster::health::trouble;
use crate::cluster::json::{items, text};
use crate::kustomize::Gvk;

pub struct Pod {
    pub uid: String,
    pub key: Key,
    /// Itself, its controller, and whatever may have made that.
    pub owners: Vec<Key>,
    pub trouble: Option<String>,
    /// The latest of each container that has had one.
    pub runs: Vec<Run>,
}

/// One life of a container.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    pub container: String,
    pub restarts: u64,
}

/// A kind with Pods whose health is not that of its own Pods.
pub fn is_indirect_owner(key: &Key) -> bool {
    key.is("batch", "CronJob") || key.is("argoproj.io", "Rollout")
}

impl Pod {
    pub fn of(pod: &Value) -> Self {
        let key = Key::new("", "Pod", text(pod, "/metadata/namespace"), text(pod, "/metadata/name"));
        let mut owners = vec![key.clone()];
        for reference in items(pod, "/metadata/ownerReferences") {
            let gvk = Gvk::new(text(reference, "/apiVersion"), text(reference, "/kind"));
            let controller = Key::new(&gvk.group, &gvk.kind, &key.namespace, text(reference, "/name"));
            owners.extend(maker_of(&controller, &pod["metadata"]["labels"]));
            owners.push(controller);
        }
        let containers =
            items(pod, "/status/initContainerStatuses").iter().chain(items(pod, "/status/containerStatuses"));
        let has_run = |status: &&Value| {
            ["/state/running", "/state/terminated", "/lastState/terminated"]
                .iter()
                .any(|state| status.pointer(state).is_some())
        };
        let run = |status: &Value| Run {
            container: text(status, "/name").to_owned(),
            restarts: status["restartCount"].as_u64().unwrap_or(0),
        };
        let runs = containers.filter(has_run).map(run).collect();
        Self { uid: text(pod, "/metadata/uid").to_owned(), key, owners, trouble: trouble(pod), runs }
    }

    pub fn restarts(&self) -> u64 {
        self.runs.iter().map(|run| run.restarts).sum()
    }
}

/// A ReplicaSet is named after its maker and the hash that its Pods have as a label, and a CronJob's
/// Job after that and the minute.
fn maker_of(controller: &Key, labels: &Value) -> Option<Key> {
    let (name, suffix) = controller.name.rsplit_once('-')?;
    let (group, kind) = match controller.kind.as_str() {
        "ReplicaSet" if labels["pod-template-hash"] == suffix => ("apps", "Deployment"),
        "ReplicaSet" if labels["rollouts-pod-template-hash"] == suffix => ("argoproj.io", "Rollout"),
        "Job" if suffix.len() >= 8 && suffix.bytes().all(|byte| byte.is_ascii_digit()) => ("batch", "CronJob"),
        _ => return None,
    };
    Some(Key::new(group, kind, &controller.namespace, name))
}
