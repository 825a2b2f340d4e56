//! The state of one followed object, from its own status, the spec's rules and its Pods.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::Value;

use super::{Followed, Phase, pods, rules, status};
use crate::change::Key;
use crate::cluster::client::{Api, Cluster, Fetched};
use crate::cluster::json::text;
use crate::diagnostic::{Code, problem};
use crate::event::{Event, Rollout};
use crate::flux::HealthRule;
use crate::kustomize::Id;
use crate::render::Rendered;

/// A custom resource with no status after this long is taken to have no controller that gives one.
pub const STATUS_GRACE: Duration = Duration::from_secs(3);

/// Pods take a while to have anything to say, and most rollouts never need them asked.
const PODS_AFTER: Duration = Duration::from_millis(500);

/// What only the render can tell of its objects.
#[derive(Default)]
pub struct Criteria {
    /// The Jobs that are removed when they have finished, which may be before we first look.
    jobs_with_ttl: BTreeSet<Key>,
    rules: Vec<HealthRule>,
}

pub struct Verdict {
    pub state: Rollout,
    /// The one whose trouble the state tells of.
    pub pod: Option<Value>,
}

impl Criteria {
    pub fn of(rendered: &Rendered, default_namespace: &str) -> Self {
        let mut jobs_with_ttl = BTreeSet::new();
        for object in rendered.resources.iter().map(|resource| &resource.object) {
            let Id { gvk, namespace, name, .. } = &object.id;
            let is_job = gvk.kind == "Job" && gvk.group == "batch";
            if is_job && object.node.at(&["spec", "ttlSecondsAfterFinished"]).is_some_and(|ttl| !ttl.is_null()) {
                let namespace = if namespace.is_empty() { default_namespace } else { namespace };
                jobs_with_ttl.insert(Key::new(&gvk.group, &gvk.kind, namespace, name));
            }
        }
        Self { jobs_with_ttl, rules: rendered.spec.as_ref().map(|spec| spec.health_rules.clone()).unwrap_or_default() }
    }

    pub fn is_meant_to_go(&self, key: &Key) -> bool {
        self.jobs_with_ttl.contains(key)
    }

    pub fn rule_for(&self, key: &Key) -> Option<&HealthRule> {
        self.rules.iter().find(|rule| key.is(&rule.group, &rule.kind))
    }

    pub(super) async fn verdict(&self, cluster: &Cluster, followed: &Followed, fetched: Fetched) -> Verdict {
        let key = &followed.address.key;
        let state = match &fetched {
            Ok(Some(object)) => self.state_of(cluster, followed, object),
            Ok(None) if self.is_meant_to_go(key) && !followed.has_failed() => Rollout::Ready,
            Ok(None) => Rollout::Progressing("it does not exist".into()),
            Err(error) if error.has_code(403) => Rollout::Failed(error.message().to_owned()),
            Err(error) => Rollout::Progressing(error.message().to_owned()),
        };
        let is_too_early =
            followed.phase == Phase::Rolling && followed.started.elapsed() < PODS_AFTER.min(followed.timeout);
        match fetched {
            Ok(Some(object)) if !is_too_early || matches!(state, Rollout::Failed(_)) => {
                with_pod_trouble(cluster.api(), key, &object, state).await
            }
            _ => Verdict { state, pod: None },
        }
    }

    fn state_of(&self, cluster: &Cluster, followed: &Followed, object: &Value) -> Rollout {
        let key = &followed.address.key;
        if let Some(rule) = self.rule_for(key) {
            return rules::judge(rule, object);
        }
        let expects_status = cluster.resource(&followed.address.gvk()).is_none_or(|resource| resource.has_status);
        let is_fresh =
            followed.phase != Phase::Settled && followed.started.elapsed() < STATUS_GRACE.min(followed.timeout / 2);
        if expects_status && is_fresh && status::is_status_due(object) {
            let reason = if object["status"].is_null() { "it has no status yet" } else { "waiting for its controller" };
            return Rollout::Progressing(reason.into());
        }
        let state = status::judge(key, object);
        if state == Rollout::Ready && key.is("", "Pod") && text(object, "/status/phase") == "Failed" {
            cluster
                .emit(Event::Warning(problem!("{key} has failed, which Flux counts as ready").code(Code::FailedPod)));
        }
        state
    }
}

/// A workload's own state, with what its Pods have to say to that.
pub async fn with_pod_trouble(api: &Api, key: &Key, object: &Value, state: Rollout) -> Verdict {
    let pods_may_explain = pods::is_workload(key) && matches!(state, Rollout::Progressing(_) | Rollout::Failed(_));
    let trouble = if pods_may_explain { pods::worst_trouble(api, key, object).await } else { None };
    let Some(trouble) = trouble else { return Verdict { state, pod: None } };
    let state = match state {
        Rollout::Failed(reason) => Rollout::Failed(format!("{reason}; {}", trouble.message)),
        _ if trouble.is_fatal => Rollout::Failed(trouble.message),
        _ => Rollout::Stuck(trouble.message),
    };
    Verdict { state, pod: Some(trouble.pod) }
}
