//! The order of the output: `sortOptions`, and kustomize's ranking of kinds.

use std::cmp::Ordering;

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

fn rank(kind: &str, first: &[impl AsRef<str>], last: &[impl AsRef<str>]) -> usize {
    let late = last.iter().rposition(|known| known.as_ref() == kind).map(|index| first.len() + 1 + index);
    late.or_else(|| first.iter().rposition(|known| known.as_ref() == kind)).unwrap_or(first.len())
}

/// `text`, unless it is empty.
pub fn or<'a>(text: &'a str, absent: &'a str) -> &'a str {
    if text.is_empty() { absent } else { text }
}

/// kustomize compares joined text, in which `~` puts an absent part last.
fn kind_text(gvk: &Gvk) -> impl Iterator<Item = u8> {
    [or(&gvk.group, "~G"), "_", or(&gvk.version, "~V"), "_", or(&gvk.kind, "~K")].into_iter().flat_map(str::bytes)
}

fn name_text(id: &Id) -> String {
    [or(&id.namespace, "~X"), "|", or(&id.name, "~N")].concat()
}

pub fn compare_kinds(a: &Gvk, b: &Gvk) -> Ordering {
    if a == b {
        return Ordering::Equal;
    }
    rank(&a.kind, &FIRST, &LAST).cmp(&rank(&b.kind, &FIRST, &LAST)).then_with(|| kind_text(a).cmp(kind_text(b)))
}

pub fn sort(objects: &mut [Object], options: Option<&SortOptions>) -> Result<()> {
    let ranking = match options.map(|options| (options.order.as_str(), options)) {
        None => None,
        Some(("legacy", options)) => options.ranking.as_ref(),
        Some(("fifo", SortOptions { ranking: None, .. })) => return Ok(()),
        Some(("fifo", options)) => return Err(problem!("legacySortOptions needs order: legacy").at(&options.mark)),
        Some((_, options)) => return Err(problem!("sortOptions.order is either fifo or legacy").at(&options.mark)),
    };
    let mut kinds: Vec<Gvk> = objects
        .iter()
        .map(|object| &object.id.gvk)
        .collect::<rustc_hash::FxHashSet<_>>()
        .into_iter()
        .cloned()
        .collect();
    // The core Namespace goes before any other kind of that name, in the place of the first.
    let namespace =
        kinds.iter().filter(|gvk| gvk.kind == "Namespace").map(|gvk| kind_text(gvk).collect::<Vec<_>>()).min();
    kinds.sort_by_cached_key(|gvk| {
        let rank = ranking
            .map_or_else(|| rank(&gvk.kind, &FIRST, &LAST), |ranking| rank(&gvk.kind, &ranking.first, &ranking.last));
        let text = namespace.clone().filter(|_| gvk.is_core("Namespace")).unwrap_or_else(|| kind_text(gvk).collect());
        (rank, text, !gvk.group.is_empty(), std::cmp::Reverse(gvk.version.clone()))
    });
    let places: rustc_hash::FxHashMap<Gvk, usize> = kinds.into_iter().zip(0..).collect();
    objects.sort_by_cached_key(|object| (places[&object.id.gvk], name_text(&object.id)));
    Ok(())
}
