//! What a watch last sent, beside what it had sent before. The key `d` shows it.

use serde_json::Value;

use super::body::body_of;
use super::memory::Memory;
use super::plan::{Plan, Step};
use crate::change::{Difference, Key, Mask, States};
use crate::kustomize::Object;
use crate::yaml::Text;

#[derive(Default)]
pub struct LastChange(Vec<Sent>);

struct Sent {
    key: Key,
    replaces: Option<Text>,
    before: Option<Object>,
    after: Object,
    mask: Mask,
}

impl LastChange {
    /// `None` if the plan sends nothing new. A first apply has nothing to be compared with.
    pub fn of(plan: &Plan<'_>, memory: &Memory) -> Option<Self> {
        let is_new = |step: &&Step<'_>| {
            memory.objects.get(&step.key).is_none_or(|known| known.object.node != step.resource.object.node)
        };
        let mut steps = plan.steps.iter().filter(|step| step.action.address().is_some()).filter(is_new).peekable();
        if steps.peek().is_none() || memory.is_empty() {
            return None;
        }
        let sent = steps.map(|step| {
            let replaces = step.action.as_write().and_then(|write| write.replaces.clone());
            let earlier = step.key.with_name(replaces.as_ref().unwrap_or(&step.key.name));
            Sent {
                key: step.key.clone(),
                replaces,
                before: memory.objects.get(&earlier).map(|remembered| remembered.object.clone()),
                after: step.resource.object.clone(),
                mask: step.mask(plan.rendered),
            }
        });
        Some(Self(sent.collect()))
    }

    pub fn absorb(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn differences(&self) -> Vec<Difference> {
        let difference = |sent: &Sent| {
            let body = |object: &Object| body_of(object, &sent.key).unwrap_or_default();
            let states = States::new(sent.before.as_ref().map_or(Value::Null, body), body(&sent.after));
            Difference::new(&sent.key, sent.replaces.clone(), states, &sent.mask)
        };
        self.0.iter().filter_map(difference).collect()
    }
}
