//! An object's state by an entry of `healthCheckExprs`.

use serde_json::Value;

use crate::event::Rollout;
use crate::flux::HealthRule;

/// In Flux's order. An expression that cannot be evaluated may only lack a status that is yet to come.
pub fn judge(rule: &HealthRule, object: &Value) -> Rollout {
    let observed = object["status"]["observedGeneration"].as_i64();
    if observed.is_some_and(|observed| object["metadata"]["generation"] != observed) {
        return Rollout::Progressing("waiting for its controller".into());
    }
    let outcomes = [
        (&rule.in_progress, Rollout::Progressing as fn(String) -> Rollout),
        (&rule.failed, Rollout::Failed),
        (&rule.current, |_| Rollout::Ready),
    ];
    for (condition, outcome) in outcomes {
        let Some(condition) = condition else { continue };
        match condition.holds_for(object) {
            Ok(true) => return outcome(format!("`{}` holds", condition.text)),
            Ok(false) => {}
            Err(error) => return Rollout::Progressing(error.message.clone()),
        }
    }
    Rollout::Progressing(format!(
        "`{}` does not hold yet",
        rule.current.as_ref().map_or("current", |current| &current.text)
    ))
}
