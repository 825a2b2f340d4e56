//! Replicas that an autoscaler has set. They are left to it, whatever the manifest says.

use serde_json::Value;

use super::client::{Cluster, Collection, Detail};
use super::fields;
use super::json::text;
use crate::change::Key;
use crate::diagnostic::{Code, problem};
use crate::event::Event;

/// Of the HorizontalPodAutoscaler's controller, and of KEDA, which scales to and from zero by itself.
const MANAGERS: [&str; 3] = ["kube-controller-manager", "keda-operator", "keda"];

pub fn is_replicas(field: &[String]) -> bool {
    field == ["f:spec", "f:replicas"]
}

/// Whether an autoscaler, and not `manager`, has the replicas of `object`. If so, that is said.
pub async fn has_replicas(cluster: &Cluster, key: &Key, object: &Value, manager: &str) -> bool {
    let owners = fields::entries(object).iter().filter(|entry| entry["fieldsV1"]["f:spec"].get("f:replicas").is_some());
    let owners: Vec<&str> = owners.map(|entry| text(entry, "/manager")).collect();
    if owners.is_empty() || owners.contains(&manager) {
        return false;
    }
    let is_autoscaled = owners.iter().any(|owner| MANAGERS.contains(owner)) || is_a_target(cluster, key).await;
    if is_autoscaled {
        let notice =
            problem!("an autoscaler has set the replicas of {key}, so they are left to it").code(Code::Autoscaled);
        cluster
            .emit(Event::Warning(notice.help("remove `replicas` from the manifest, since Flux would put them back")));
    }
    is_autoscaled
}

async fn is_a_target(cluster: &Cluster, key: &Key) -> bool {
    let autoscalers = Collection::new("autoscaling/v2", "horizontalpodautoscalers", &key.namespace);
    let listed = cluster.api().list(&autoscalers, Detail::Whole).await.unwrap_or_default();
    let mut targets = listed.iter().map(|autoscaler| &autoscaler["spec"]["scaleTargetRef"]);
    targets.any(|target| target["kind"] == *key.kind && target["name"] == *key.name)
}
