//! Whether it is a Kustomization's turn, by what has become of those before it.

use std::rc::Rc;

use serde_json::{Value, json};

use super::options::Setting;
use super::order::{Edge, Reason};
use super::render::Part;
use crate::cluster::{Readiness, Rollouts};
use crate::flux::{Condition, GROUP, Spec};
use crate::yaml;

/// Where a Kustomization stands in one pass.
#[derive(Clone)]
pub enum Standing {
    Undecided,
    Applying,
    /// In this pass or an earlier one, with all of its objects.
    Applied(Rc<Rollouts>),
    /// Some or all of its objects were refused.
    Failed,
    /// It could not be rendered.
    Broken,
    Waiting {
        was_applied: bool,
    },
    HeldBack {
        was_applied: bool,
    },
    Skipped,
}

/// In rising order of weight.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    Now,
    /// Until a dependency is ready.
    Wait(String),
    /// Until a dependency is mended.
    Hold(String),
    /// One before it has yet to have its turn in this pass.
    Later,
}

pub struct Turns<'a> {
    pub parts: &'a [Part],
    pub edges: Vec<Vec<Edge>>,
    pub standings: Vec<Standing>,
    pub wait: Setting,
}

impl Turns<'_> {
    pub fn turn_of(&self, position: usize) -> Turn {
        self.edges[position].iter().map(|edge| self.by_edge(&self.parts[position], edge)).max().unwrap_or(Turn::Now)
    }

    fn by_edge(&self, own: &Part, Edge { on, reason }: &Edge) -> Turn {
        let other = &self.parts[*on].label;
        let role = if matches!(reason, Reason::Parent) { "its parent" } else { "its dependency" };
        match (&self.standings[*on], reason) {
            (Standing::Undecided | Standing::Applying, _) => Turn::Later,
            (Standing::Applied(rollouts), Reason::DependsOn(condition)) if self.wait != Setting::Off => {
                by_readiness(own, &self.parts[*on], &rollouts.readiness(), condition.as_ref())
            }
            (Standing::Applied(_) | Standing::Skipped, _) => Turn::Now,
            (Standing::Waiting { was_applied: false }, _) | (Standing::Waiting { .. }, Reason::DependsOn(_)) => {
                Turn::Wait(format!("{other} comes first, and is waiting too"))
            }
            (_, Reason::Provider) => Turn::Now,
            (Standing::Broken, _) => Turn::Hold(format!("{role} {other} cannot be rendered")),
            (Standing::Failed, Reason::DependsOn(_)) => Turn::Hold(format!("{role} {other} has failed")),
            (Standing::HeldBack { was_applied: false }, _) | (Standing::HeldBack { .. }, Reason::DependsOn(_)) => {
                Turn::Hold(format!("{role} {other} is held back"))
            }
            (Standing::Failed | Standing::Waiting { .. } | Standing::HeldBack { .. }, Reason::Parent) => Turn::Now,
        }
    }

    /// Those that are undecided when nothing is being applied wait for each other.
    pub fn circle_of(&self, position: usize) -> String {
        let mut path = vec![position];
        while let Some(next) = path.last().and_then(|last| {
            self.edges[*last].iter().find(|edge| matches!(self.standings[edge.on], Standing::Undecided))
        }) {
            let is_closed = path.contains(&next.on);
            path.push(next.on);
            if is_closed {
                break;
            }
        }
        let names: Vec<&str> = path.iter().map(|position| self.parts[*position].label.as_str()).collect();
        format!("its dependencies go round in a circle: {}", names.join(" → "))
    }
}

fn by_readiness(own: &Part, dependency: &Part, readiness: &Readiness, condition: Option<&Condition>) -> Turn {
    let other = &dependency.label;
    // As in Flux, an expression takes the place of the usual check.
    let verdict = condition.map(|condition| {
        let variables = json!({"self": as_in_cluster(own.spec.as_deref(), false), "dep": as_in_cluster(dependency.spec.as_deref(), *readiness == Readiness::Ready)});
        (condition, condition.holds_for(&variables))
    });
    match (readiness, verdict) {
        (Readiness::Ready, None) | (_, Some((_, Ok(true)))) => Turn::Now,
        (Readiness::Awaiting(_), _) => Turn::Wait(format!("its dependency {other} is not ready yet")),
        (Readiness::Failed(key), _) => Turn::Hold(format!("its dependency {other} is not ready, because of {key}")),
        (Readiness::Ready, Some((condition, Ok(false)))) => {
            Turn::Hold(format!("`{}` does not hold for {other}", condition.text))
        }
        (Readiness::Ready, Some((_, Err(error)))) => Turn::Hold(error.message.clone()),
    }
}

/// A Kustomization as Flux would have it, had it applied the working tree.
fn as_in_cluster(spec: Option<&Spec>, is_ready: bool) -> Value {
    const REVISION: &str = "working-tree";
    let Some(spec) = spec else { return Value::Null };
    let as_json = |node| serde_json::from_str::<Value>(&yaml::to_json(node)).unwrap_or_default();
    let mut metadata = json!({"generation": 1, "namespace": spec.namespace});
    if let (Value::Object(all), Value::Object(written)) = (&mut metadata, as_json(&spec.metadata)) {
        all.extend(written);
    }
    let (status, reason) = if is_ready { ("True", "ReconciliationSucceeded") } else { ("Unknown", "Progressing") };
    let ready = json!({"type": "Ready", "status": status, "reason": reason, "observedGeneration": 1});
    json!({
        "apiVersion": format!("{GROUP}/v1"),
        "kind": "Kustomization",
        "metadata": metadata,
        "spec": as_json(&spec.node),
        "status": {"observedGeneration": 1, "lastAppliedRevision": REVISION, "lastAttemptedRevision": REVISION, "conditions": [ready]},
    })
}
