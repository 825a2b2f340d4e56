//! What others have done to an object since we applied it.
//!
//! Whoever changes or removes a field takes it out of our entry in `managedFields`. So that entry shows
//! drift with no value being read or told. A field that they add was never ours, and is none.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::change::Key;
use crate::cluster::autoscaler;
use crate::cluster::client::Cluster;
use crate::cluster::fields::{self, Field};
use crate::cluster::json::text;
use crate::cluster::live::Live;
use crate::event::{Drift, DriftedField};
use crate::yaml::Text;

/// An object as our last apply left it.
#[derive(Clone)]
pub struct Baseline {
    pub(in crate::cluster) live: Rc<Live>,
    pub(in crate::cluster) manager: Text,
    /// The JSON pointers of `spec.ignore`.
    pub(in crate::cluster) ignored: Vec<Text>,
}

/// An object as a watch has told of it. `None` if it is not there.
pub struct Sight(Option<Live>);

impl Sight {
    pub fn of(object: Option<&Value>) -> Self {
        Self(object.map(Live::of))
    }

    pub fn version(&self) -> &str {
        self.0.as_ref().map_or("", |live| &live.resource_version)
    }
}

impl Baseline {
    pub fn version(&self) -> &str {
        &self.live.resource_version
    }

    pub(super) fn fits(&self, sight: &Sight) -> bool {
        let Some(now) = &sight.0 else { return false };
        now.uid == self.live.uid
            && !now.is_terminating
            && now.entry_of(&self.manager) == self.live.entry_of(&self.manager)
    }

    /// After a change that is no drift, so that it is not judged again.
    pub(super) fn renewed(self, object: &Value) -> Self {
        let live = Live::of(object);
        // What is done to it meanwhile is drift once the mark is off.
        if live.reconcile_disabled { self } else { Self { live: Rc::new(live), ..self } }
    }

    pub(super) async fn drift(&self, cluster: &Cluster, key: &Key, object: Option<&Value>) -> Option<Drift> {
        let Some((object, now)) =
            object.map(|object| (object, Live::of(object))).filter(|(_, now)| !now.is_terminating)
        else {
            return Some(Drift::Deleted);
        };
        if now.uid != self.live.uid {
            return Some(Drift::Replaced);
        }
        // Flux's marks for leaving an object alone hold for us too.
        if now.reconcile_disabled {
            return None;
        }
        let (before, after) = (self.live.entry_of(&self.manager), now.entry_of(&self.manager));
        let mut lost = self.lost_fields(object, before, after);
        if lost.iter().any(|field| autoscaler::is_replicas(field))
            && autoscaler::has_replicas(cluster, key, object, &self.manager).await
        {
            lost.retain(|field| !autoscaler::is_replicas(field));
        }
        if !lost.is_empty() {
            return Some(Drift::Fields(lost.iter().map(|field| drifted(object, field)).collect()));
        }
        let is_applied_again = before.zip(after).is_some_and(|(before, after)| before["time"] != after["time"]);
        is_applied_again.then(|| Drift::AppliedAgain(self.manager.clone()))
    }

    fn lost_fields(&self, object: &Value, before: Option<&Value>, after: Option<&Value>) -> Vec<Field> {
        let kept: FxHashSet<Field> = after.into_iter().flat_map(fields::owned_by).collect();
        let is_ignored = |field: &Field| {
            let pointer = fields::pointer_to(object, field).unwrap_or_default();
            let is_below = |path: &Text| {
                pointer.strip_prefix(path.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            };
            self.ignored.iter().any(is_below)
        };
        let mut lost: Vec<Field> = before.into_iter().flat_map(fields::owned_by).collect();
        lost.retain(|field| !kept.contains(field) && !is_ignored(field));
        // An item that has gone stands for all of its fields.
        lost.sort_by(|a, b| fields::steps_of(a).cmp(fields::steps_of(b)));
        lost.dedup_by(|inner, outer| {
            inner.starts_with(fields::steps_of(outer)) && fields::value_at(object, outer).is_none()
        });
        lost
    }
}

fn drifted(object: &Value, field: &Field) -> DriftedField {
    let owner = fields::entries(object).iter().find(|entry| fields::owned_by(entry).contains(field));
    DriftedField { path: fields::as_text(field), manager: owner.map(|entry| text(entry, "/manager").into()) }
}
