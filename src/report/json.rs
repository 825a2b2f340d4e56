//! `-o json`: one event a line. `docs/commands.md` lists the events and their fields.

use std::rc::Rc;
use std::time::Duration;

use serde_json::{Value, json};

use super::check;
use super::sanitizer::Sanitizer;
use super::screen::Screen;
use crate::change::{Difference, Key};
use crate::diagnostic::{Diagnostic, Mark, shown};
use crate::event::{
    Basis, Cause, Change, Counts, Drift, Event, Evidence, MemberState, Mode, Outcome, Rollout, Start, Trigger,
};
use crate::flux::Name;
use crate::review::{Checked, Row, Totals};
use crate::yaml::{self, Node};

pub struct JsonPrinter {
    screen: Rc<Screen>,
    sanitizer: Rc<Sanitizer>,
}

impl JsonPrinter {
    pub fn new(screen: Rc<Screen>, sanitizer: Rc<Sanitizer>) -> Self {
        Self { screen, sanitizer }
    }

    pub fn print(&self, event: &Event) {
        match event {
            Event::Start(start) => self.line("start", start_fields(start)),
            Event::RenderWarnings(warnings) => {
                for warning in warnings {
                    self.line("warning", diagnostic_fields(warning));
                }
            }
            Event::Trigger(trigger) => {
                if let Some(fields) = trigger_fields(trigger) {
                    self.line("trigger", fields);
                }
            }
            Event::Object(outcome) => self.line("object", outcome_fields(outcome)),
            Event::Kept { key, reason } => {
                self.line("object", merged(key_fields(key), json!({"action": "kept", "message": reason})));
            }
            Event::Summary { counts, elapsed, member, .. } => {
                self.line("summary", merged(summary_fields(*counts, *elapsed), json!({"kustomization": member})));
            }
            Event::Member { name, state, reason } => {
                let state = match state {
                    MemberState::Waiting => "waiting",
                    MemberState::HeldBack => "held",
                    MemberState::Skipped => "skipped",
                };
                self.line("unapplied", json!({"kustomization": name, "state": state, "message": reason}));
            }
            Event::Rollout { key, state, elapsed, evidence } => {
                self.line("rollout", rollout_fields(key, state, *elapsed, evidence))
            }
            Event::Drift { key, drift } => self.line("drift", merged(key_fields(key), drift_fields(drift))),
            Event::Log { pod, container, line } => {
                self.line(
                    "log",
                    json!({"namespace": pod.namespace, "name": pod.name, "container": container, "message": line}),
                );
            }
            Event::Retry { cause, delay } => {
                self.line("retry", json!({"message": cause, "milliseconds": milliseconds(*delay)}));
            }
            Event::Consent { keys, .. } => {
                self.line("consent", json!({"objects": keys.iter().map(key_fields).collect::<Vec<_>>()}));
            }
            Event::Error(error) | Event::CycleFailed(error) => self.line("error", diagnostic_fields(error)),
            Event::Warning(warning) => self.line("warning", diagnostic_fields(warning)),
            Event::Notice(message) => self.line("notice", json!({"message": message})),
            Event::Masks(_) => {}
            // These are for a terminal.
            Event::Progress { .. } | Event::Differences(_) | Event::Keys | Event::Unpruned(_) => {}
        }
    }

    pub fn cluster(&self, checked: &Checked) {
        let cluster = shown(&checked.entry);
        for Row { name, is_release, state, objects, message, .. } in &checked.rows {
            let fields = json!({"cluster": cluster, "state": state, "objects": objects, "message": message});
            match name {
                Some(Name { namespace, name }) => {
                    let event = if *is_release { "release" } else { "kustomization" };
                    self.line(event, merged(json!({"namespace": namespace, "name": name}), fields))
                }
                None => self.line("root", fields),
            }
        }
        if let Some(message) = check::not_expanded(checked) {
            self.line("notice", json!({"cluster": cluster, "message": message}));
        }
    }

    pub fn totals(&self, totals: &Totals) {
        self.line("checked", json!(totals));
    }

    pub fn differences(&self, differences: &[Difference], pruned: &[Key]) {
        for Difference { key, replaces, before, after, is_recreation } in differences {
            let action = match (before.is_empty() || replaces.is_some(), is_recreation) {
                (true, _) => Change::Created,
                (_, true) => Change::Recreated,
                _ => Change::Configured,
            };
            let before = (!before.is_empty()).then_some(before);
            let fields = json!({"action": action.word(), "replaces": replaces, "before": before, "after": after});
            self.line("difference", merged(key_fields(key), fields));
        }
        for key in pruned {
            self.line("difference", merged(key_fields(key), json!({"action": Change::Deleted.word()})));
        }
    }

    pub fn lines(&self, events: impl IntoIterator<Item = (&'static str, Value)>) {
        for (name, fields) in events {
            self.line(name, fields);
        }
    }

    pub fn line(&self, name: &str, fields: Value) {
        let mut event = merged(json!({"event": name, "time": jiff::Timestamp::now().to_string()}), fields);
        self.sanitizer.json(&mut event);
        let mut line = String::new();
        for c in event.to_string().chars() {
            // JSON leaves the later control characters raw.
            if c.is_control() {
                line += &format!("\\u{:04x}", u32::from(c));
            } else {
                line.push(c);
            }
        }
        self.screen.result(&(line + "\n"));
    }
}

/// Fields that are null are left out.
pub fn merged(mut base: Value, more: Value) -> Value {
    let Value::Object(more) = more else { return base };
    for (name, value) in more {
        if !value.is_null() {
            base[name] = value;
        }
    }
    base
}

fn milliseconds(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}

pub fn value_of(node: &Node) -> Value {
    serde_json::from_str(&yaml::to_json(node)).unwrap_or_default()
}

pub fn key_fields(key: &Key) -> Value {
    json!({"group": key.group, "kind": key.kind, "namespace": key.namespace, "name": key.name})
}

pub fn origin(mark: Option<&Mark>) -> Value {
    let Some(place) = mark.map(Mark::place) else { return Value::Null };
    json!({"file": shown(&place.path), "line": place.line, "column": place.column})
}

pub fn diagnostic_fields(diagnostic: &Diagnostic) -> Value {
    json!({
        "code": diagnostic.code.name(),
        "message": diagnostic.message,
        "origin": origin(diagnostic.mark.as_ref()),
        "object": diagnostic.subject_and_field(),
        "help": diagnostic.help,
    })
}

fn start_fields(start: &Start) -> Value {
    let kustomization = match &start.basis {
        Basis::Flux { qualified_name, .. } => Some(qualified_name),
        Basis::Kustomize | Basis::RenderedObjects => None,
    };
    json!({"folder": start.folder.as_deref().map(shown), "context": start.context, "kustomization": kustomization})
}

fn trigger_fields(trigger: &Trigger) -> Option<Value> {
    let cause = match trigger.cause {
        Cause::Start => "start",
        Cause::Change => "change",
        Cause::Retry => "retry",
        Cause::Request | Cause::Remedy => "request",
        Cause::Drift => "drift",
        Cause::Dependency => "dependency",
        Cause::Prune => return None,
    };
    let files: Vec<String> = trigger.files.iter().map(|file| shown(file)).collect();
    let objects: Vec<Value> =
        trigger.objects.iter().map(|object| json!({"object": object.query.to_string(), "keys": object.keys})).collect();
    Some(json!({"cause": cause, "files": files, "objects": objects}))
}

fn outcome_fields(outcome: &Outcome) -> Value {
    let message = match &outcome.change {
        Change::Skipped(reason) => Some(reason),
        Change::Failed(error) => Some(&error.message),
        _ => None,
    };
    let fields = json!({
        "action": outcome.change.word(),
        "dryRun": (outcome.mode == Mode::DryRun).then_some(true),
        "replaces": outcome.replaces,
        "origin": origin(outcome.origin.as_ref()),
        "message": message,
    });
    merged(key_fields(&outcome.key), fields)
}

fn summary_fields(counts: Counts, elapsed: Duration) -> Value {
    json!({
        "applied": counts.applied,
        "unchanged": counts.unchanged,
        "skipped": counts.skipped,
        "failed": counts.failed,
        "milliseconds": milliseconds(elapsed),
    })
}

fn rollout_fields(key: &Key, state: &Rollout, elapsed: Option<Duration>, evidence: &Evidence) -> Value {
    let lines = |lines: &[String]| (!lines.is_empty()).then(|| json!(lines));
    let fields = json!({
        "state": state.word(),
        "message": state.reason(),
        "milliseconds": elapsed.map(milliseconds),
        "terminationMessage": lines(&evidence.termination_message),
        "events": lines(&evidence.events),
        "log": lines(&evidence.log),
    });
    merged(key_fields(key), fields)
}

fn drift_fields(drift: &Drift) -> Value {
    match drift {
        Drift::Deleted => json!({"state": "deleted"}),
        Drift::Replaced => json!({"state": "replaced"}),
        Drift::AppliedAgain(manager) => json!({"state": "applied", "manager": manager}),
        Drift::Fields(fields) => {
            let fields =
                fields.iter().map(|field| merged(json!({"field": field.path}), json!({"manager": field.manager})));
            json!({"state": "changed", "fields": fields.collect::<Value>()})
        }
    }
}
