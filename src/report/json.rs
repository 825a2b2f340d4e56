//! `-o json`: one event a line. `docs/commands.md` lists the events and their fields.

use serde_json::{Value, json};

use super::diagnostic::{Severity, subject};
use crate::change::Key;
use crate::cluster::{Change, Event, Rollout, Summary};
use crate::diagnostic::{Diagnostic, Mark, shown};
use crate::render::Rendered;
use crate::watch::{self, Cause};

fn event(name: &str, fields: Value) -> Value {
    merged(json!({"event": name, "time": jiff::Timestamp::now().to_string()}), fields)
}

/// Fields that are null are left out.
fn merged(mut base: Value, more: Value) -> Value {
    more.as_object()
        .into_iter()
        .flatten()
        .filter(|(_, value)| !value.is_null())
        .for_each(|(key, value)| base[key] = value.clone());
    base
}

fn object(key: &Key) -> Value {
    json!({"group": key.group, "kind": key.kind, "namespace": key.namespace, "name": key.name})
}

fn origin(mark: Option<&Mark>) -> Value {
    mark.map(Mark::place)
        .map_or(Value::Null, |place| json!({"file": shown(&place.path), "line": place.line, "column": place.column}))
}

pub fn diagnostic(diagnostic: &Diagnostic, severity: Severity) -> Value {
    event(
        severity.word(),
        json!({"message": diagnostic.message, "origin": origin(diagnostic.mark.as_ref()), "object": subject(diagnostic), "help": diagnostic.help}),
    )
}

pub fn notice(message: &str) -> Value {
    event("notice", json!({"message": message}))
}

pub fn start(rendered: &Rendered, context: &str) -> Value {
    let kustomization = rendered.spec.as_ref().map(|spec| format!("{}/{}", spec.namespace, spec.name));
    event(
        "start",
        json!({"folder": rendered.folder.as_deref().map(shown), "context": context, "kustomization": kustomization}),
    )
}

pub fn summary(summary: &Summary, time: std::time::Duration) -> Value {
    let Summary { applied, unchanged, skipped, failed, .. } = summary;
    event(
        "summary",
        json!({"applied": applied, "unchanged": unchanged, "skipped": skipped, "failed": failed, "milliseconds": time.as_millis() as u64}),
    )
}

pub fn spared(key: &Key, why: &str) -> Value {
    event("object", merged(object(key), json!({"action": "kept", "message": why})))
}

pub fn from_cluster(happened: &Event) -> Option<Value> {
    Some(match happened {
        Event::Object(outcome) => {
            let message = match &outcome.result {
                Change::Skipped(why) => Some(why),
                Change::Failed(error) => Some(&error.message),
                _ => None,
            };
            let fields = json!({"action": outcome.result.word(), "replaces": outcome.replaces, "origin": origin(outcome.origin.as_ref()), "message": message});
            event("object", merged(object(&outcome.key), fields))
        }
        Event::Rollout { key, state, elapsed } => {
            let (state, message) = match state {
                Rollout::Progressing(why) => ("progressing", Some(why)),
                Rollout::Stuck(why) => ("stuck", Some(why)),
                Rollout::Failed(why) => ("failed", Some(why)),
                Rollout::Ready => ("ready", None),
            };
            event(
                "rollout",
                merged(
                    object(key),
                    json!({"state": state, "message": message, "milliseconds": elapsed.as_millis() as u64}),
                ),
            )
        }
        Event::Retry { cause, delay } => {
            event("retry", json!({"message": cause, "milliseconds": delay.as_millis() as u64}))
        }
        Event::Warning(warning) => diagnostic(warning, Severity::Warning),
        Event::Notice(message) => notice(message),
        Event::Progress { .. } => return None,
    })
}

pub fn trigger(trigger: &watch::Trigger) -> Option<Value> {
    let cause = match trigger.cause {
        Cause::Start => "start",
        Cause::Change => "change",
        Cause::Retry => "retry",
        Cause::Request => "request",
        Cause::Prune => return None,
    };
    let objects: Vec<Value> =
        trigger.objects.iter().map(|(query, keys)| json!({"object": query.to_string(), "keys": keys})).collect();
    Some(event(
        "trigger",
        json!({"cause": cause, "files": trigger.files.iter().map(|file| shown(file)).collect::<Vec<_>>(), "objects": objects}),
    ))
}

pub fn consent(keys: &[&Key]) -> Value {
    event("consent", json!({"objects": keys.iter().copied().map(object).collect::<Vec<_>>()}))
}
