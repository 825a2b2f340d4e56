//! Which item of one state of a list is which item of another.

use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, capture_diff_slices_deadline};

use crate::yaml::{self, Node};

/// After this long the pairs are still right, but there may be fewer than there could be.
const SEARCH_TIMEOUT: Duration = Duration::from_secs(1);

/// The fields that may tell items apart, the likeliest first. Most lists are in custom resources and in
/// the values of charts, for which no schema is at hand.
const KEYS: [&[&str]; 19] = [
    &["mountPath"],
    &["name"],
    &["kind", "name"],
    &["kind", "namespace", "name"],
    &["containerPort"],
    &["containerPort", "protocol"],
    &["port"],
    &["port", "protocol"],
    &["devicePath"],
    &["ip"],
    &["topologyKey"],
    &["host"],
    &["secretKey"],
    &["key"],
    &["path"],
    &["alert"],
    &["record"],
    &["id"],
    &["type"],
];

/// The positions of an item. One side lacks an item that comes or goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    pub before: Option<usize>,
    pub after: Option<usize>,
}

/// The fields that every item has, with values that no other item of its list has. Empty if there are none.
pub fn keys_of(lists: [&[Node]; 2]) -> &'static [&'static str] {
    let tell_apart = |keys: &[&str], items: &[Node]| {
        let mut seen = FxHashSet::default();
        items.iter().map(|item| values_of(item, keys)).all(|values| !values.contains(&"") && seen.insert(values))
    };
    KEYS.into_iter().find(|keys| lists.iter().all(|items| tell_apart(keys, items))).unwrap_or_default()
}

fn values_of<'a>(item: &'a Node, keys: &[&str]) -> Vec<&'a str> {
    keys.iter().map(|key| item.text_at(&[key])).collect()
}

/// By `keys` or, with none, by content and then by position. Those of `after` come in its order.
pub fn pairs(before: &[Node], after: &[Node], keys: &[&str]) -> Vec<Pair> {
    if keys.is_empty() {
        return pairs_by(before, after, yaml::to_json);
    }
    let mut old: FxHashMap<_, _> = before.iter().enumerate().map(|(at, item)| (values_of(item, keys), at)).collect();
    let mut pairs = Vec::new();
    for (position, item) in after.iter().enumerate() {
        pairs.push(Pair { before: old.remove(&values_of(item, keys)), after: Some(position) });
    }
    let mut gone = Vec::from_iter(old.into_values());
    gone.sort_unstable();
    gone.into_iter().map(|position| Pair { before: Some(position), after: None }).chain(pairs).collect()
}

/// Those with the same `identity` that keep their order, and those between them by position.
pub fn pairs_by(before: &[Node], after: &[Node], identity: fn(&Node) -> String) -> Vec<Pair> {
    let [old, new] = [before, after].map(|items| Vec::from_iter(items.iter().map(identity)));
    let mut pairs = Vec::new();
    for run in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + SEARCH_TIMEOUT)) {
        let (mut old, mut new) = (run.old_range(), run.new_range());
        while !(old.is_empty() && new.is_empty()) {
            pairs.push(Pair { before: old.next(), after: new.next() });
        }
    }
    pairs
}
