//! The order of the output: `sortOptions`, and kustomize's ranking of kinds.

use std::cmp::{Ordering, Reverse};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Mark, Result, problem};
use crate::kustomize::object::Object;
use crate::kustomize::object::id::{Gvk, Id};
use crate::yaml::Text;
use crate::yaml::decode::decode_fields;

const FIRST: [&str; 22] = [
    "Namespace",
    "ResourceQuota",
    "StorageClass",
    "CustomResourceDefinition",
    "ServiceAccount",
    "PodSecurityPolicy",
    "Role",
    "ClusterRole",
    "RoleBinding",
    "ClusterRoleBinding",
    "ConfigMap",
    "Secret",
    "Endpoints",
    "Service",
    "LimitRange",
    "PriorityClass",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "Deployment",
    "StatefulSet",
    "CronJob",
    "PodDisruptionBudget",
];
const LAST: [&str; 2] = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];

#[derive(Clone, Default)]
pub struct SortOptions {
    order: Text,
    ranking: Option<Ranking>,
    mark: Option<Mark>,
}

#[derive(Clone, Default)]
struct Ranking {
    first: Vec<Text>,
    last: Vec<Text>,
}

decode_fields!(SortOptions, |fields| SortOptions {
    order: fields.get("order")?,
    ranking: fields.get("legacySortOptions")?,
    mark: fields.mark()
});
decode_fields!(Ranking, |fields| Ranking { first: fields.get("orderFirst")?, last: fields.get("orderLast")? });

/// The kinds of `first` in their order, then all others as one, then those of `last`.
fn rank(kind: &str, first: &[impl AsRef<str>], last: &[impl AsRef<str>]) -> usize {
    if let Some(index) = last.iter().rposition(|known| known.as_ref() == kind) {
        return first.len() + 1 + index;
    }
    first.iter().rposition(|known| known.as_ref() == kind).unwrap_or(first.len())
}

fn default_rank(gvk: &Gvk) -> usize {
    rank(&gvk.kind, &FIRST, &LAST)
}

/// `text`, unless it is empty.
pub fn or_if_empty<'a>(text: &'a str, absent: &'a str) -> &'a str {
    if text.is_empty() { absent } else { text }
}

/// kustomize compares joined text, in which `~` puts an absent part last.
fn kind_text(gvk: &Gvk) -> impl Iterator<Item = u8> {
    [or_if_empty(&gvk.group, "~G"), "_", or_if_empty(&gvk.version, "~V"), "_", or_if_empty(&gvk.kind, "~K")]
        .into_iter()
        .flat_map(str::bytes)
}

fn name_text(id: &Id) -> String {
    [or_if_empty(&id.namespace, "~X"), "|", or_if_empty(&id.name, "~N")].concat()
}

pub fn compare_kinds(a: &Gvk, b: &Gvk) -> Ordering {
    if a == b {
        return Ordering::Equal;
    }
    default_rank(a).cmp(&default_rank(b)).then_with(|| kind_text(a).cmp(kind_text(b)))
}

pub fn sort(objects: &mut [Object], options: Option<&SortOptions>) -> Result<()> {
    let mut ranking = None;
    if let Some(options) = options {
        match options.order.as_str() {
            "legacy" => ranking = options.ranking.as_ref(),
            "fifo" if options.ranking.is_none() => return Ok(()),
            "fifo" => return Err(problem!("legacySortOptions needs order: legacy").at(&options.mark)),
            _ => return Err(problem!("sortOptions.order is either fifo or legacy").at(&options.mark)),
        }
    }
    let places = places_of_kinds(objects, ranking);
    objects.sort_by_cached_key(|object| (places[&object.id.gvk], name_text(&object.id)));
    Ok(())
}

/// Where each kind of these objects comes in the output, from 0.
fn places_of_kinds(objects: &[Object], ranking: Option<&Ranking>) -> FxHashMap<Gvk, usize> {
    let distinct: FxHashSet<&Gvk> = objects.iter().map(|object| &object.id.gvk).collect();
    let mut kinds: Vec<Gvk> = distinct.into_iter().cloned().collect();
    let text_of = |gvk: &Gvk| kind_text(gvk).collect::<Vec<u8>>();
    // The core Namespace goes before any other kind of that name, in the place of the first.
    let first_namespace = kinds.iter().filter(|gvk| gvk.kind == "Namespace").map(text_of).min();
    kinds.sort_by_cached_key(|gvk| {
        let rank = match ranking {
            Some(ranking) => rank(&gvk.kind, &ranking.first, &ranking.last),
            None => default_rank(gvk),
        };
        let text = match &first_namespace {
            Some(text) if gvk.is_core("Namespace") => text.clone(),
            _ => text_of(gvk),
        };
        (rank, text, !gvk.group.is_empty(), Reverse(gvk.version.clone()))
    });
    kinds.into_iter().zip(0..).collect()
}
