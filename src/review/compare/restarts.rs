//! The workloads that a change restarts under Flux, and those that it leaves with their old configuration.

use std::ptr;

use rustc_hash::{FxHashMap, FxHashSet};

use super::objects::Pair;
use crate::change::{Key, Veil};
use crate::kustomize::Object;
use crate::render::{Resource, Visit, has_random_value, stem};
use crate::review::restarts::{Workload, pod_template};
use crate::review::stale::workloads_of;
use crate::yaml::Node;

#[derive(Debug)]
pub struct Restart {
    pub workload: Key,
    pub effect: Effect,
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    NewTemplate,
    /// Its release changes, and its template has a value that differs in every render.
    Random,
    /// Reloader restarts it for these ConfigMaps and Secrets.
    Reloaded(Vec<Key>),
    /// These have new content, and its Pod template stays the same.
    Stale(Vec<Key>),
    /// It needs these, and they are removed.
    Deprived(Vec<Key>),
    /// Its template changes, and this setting keeps its Pods.
    Withheld(&'static str),
}

/// What each resource of the working tree that differs was at the base, if it was there.
type Earlier<'a> = FxHashMap<*const Resource, Option<&'a Object>>;

pub fn of<'a>(pairs: &[Pair<'_>], visits: &'a [Visit]) -> Vec<(&'a Visit, Restart)> {
    let mut earlier = Earlier::default();
    let gone = pairs.iter().filter(|pair| matches!(pair, Pair::Removed(_)));
    let removed: FxHashSet<Key> = gone.map(|pair| Key::of(&pair.latest().object().id)).collect();
    for pair in pairs.iter().filter(|pair| !pair.latest().is_ignored()) {
        match pair {
            Pair::Added(after) => earlier.insert(after.resource, None),
            Pair::Changed { before, after } => earlier.insert(after.resource, Some(before.object())),
            Pair::Removed(_) => None,
        };
    }
    let mut restarts = Vec::new();
    if pairs.is_empty() {
        return restarts;
    }
    let owners: FxHashMap<_, _> =
        visits.iter().filter_map(|visit| Some((ptr::from_ref(visit.outcome.as_deref().ok()?), visit))).collect();
    for workload in workloads_of(visits) {
        let lost = Vec::from_iter(workload.unrendered.iter().filter(|config| removed.contains(config)).cloned());
        let effect = if lost.is_empty() { effect_on(&workload, &earlier) } else { Some(Effect::Deprived(lost)) };
        let Some(effect) = effect else { continue };
        let veil = Veil::new(workload.owned.rendered, workload.owned.resource);
        let key = veil.key(&Key::of(&workload.owned.resource.object.id));
        restarts.push((owners[&ptr::from_ref(workload.owned.rendered)], Restart { workload: key, effect }));
    }
    restarts
}

fn effect_on(workload: &Workload<'_>, earlier: &Earlier<'_>) -> Option<Effect> {
    let object = &workload.owned.resource.object;
    if let Some(before) = earlier.get(&ptr::from_ref(workload.owned.resource))
        && pod_template((*before)?).map(without_blanks) != pod_template(object).map(without_blanks)
    {
        return Some(reason_to_keep_pods(&object.node).map_or(Effect::NewTemplate, Effect::Withheld));
    }
    if pod_template(object).is_some_and(has_random_value) {
        return Some(Effect::Random);
    }
    let (mut changed, mut is_reloaded) = (Vec::new(), false);
    for read in &workload.configs {
        let config = &read.config.resource.object;
        let Some(before) = earlier.get(&ptr::from_ref(read.config.resource)) else { continue };
        if before.is_some_and(|before| read.content_of(before) == read.content_of(config)) {
            continue;
        }
        is_reloaded |= workload.is_reloaded_for(&read.config);
        changed.push(Key::of(&config.id).with_name(stem(config).unwrap_or(&config.id.name)));
    }
    changed.sort();
    changed.dedup();
    match is_reloaded {
        _ if changed.is_empty() => None,
        true => Some(Effect::Reloaded(changed)),
        false => Some(Effect::Stale(changed)),
    }
}

/// The API server drops `resources: {}` and `creationTimestamp: null`, so they restart nothing.
fn without_blanks(node: &Node) -> Node {
    match node {
        Node::Scalar(_) => node.clone(),
        Node::Seq(seq) => Vec::from_iter(seq.items().iter().map(without_blanks)).into(),
        Node::Map(map) => {
            let entries = map.entries().iter().map(|(key, value)| (key.text.clone(), without_blanks(value)));
            let is_blank = |key: &str, value: &Node| {
                value.is_nothing()
                    && (value.as_map().is_none() || ["annotations", "labels", "resources"].contains(&key))
            };
            entries.filter(|(key, value)| !is_blank(key, value)).collect()
        }
    }
}

fn reason_to_keep_pods(workload: &Node) -> Option<&'static str> {
    let number = |path: &[&str]| workload.text_at(path).parse::<u32>().ok();
    let replicas = number(&["spec", "replicas"]);
    if replicas == Some(0) {
        return Some("it has no replicas");
    }
    if number(&["spec", "updateStrategy", "rollingUpdate", "partition"]) >= replicas.or(Some(1)) {
        return Some("its partition covers all replicas");
    }
    if workload.text_at(&["spec", "paused"]) == "true" {
        return Some("it is paused");
    }
    (workload.text_at(&["spec", "updateStrategy", "type"]) == "OnDelete").then_some("its update strategy is OnDelete")
}

impl Restart {
    pub(super) fn fingerprint(&self) -> String {
        format!("{self:?}")
    }
}
