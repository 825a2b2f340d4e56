//! The result of a dry run as differences. A generated object is compared with its predecessor.

use futures::future::try_join_all;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::change_set::{ChangeSet, StepResult};
use super::plan::{Plan, Step, Write};
use crate::change::{Difference, Key};
use crate::cluster::client::{Cluster, Detail, IgnoreStatus};
use crate::cluster::failure::Result;
use crate::cluster::json::text;
use crate::event::Change;
use crate::kustomize::hash::SUFFIX_LENGTH;
use crate::render::stem;
use crate::yaml::Text;

/// The characters that kustomize makes a suffix of.
const SUFFIX_ALPHABET: &str = "2456789bcdfghkmt";

type NamesByStem = FxHashMap<Key, Text>;

struct Predecessor {
    name: Text,
    object: Value,
}

pub async fn differences(cluster: &Cluster, plan: &Plan<'_>, changes: &ChangeSet) -> Result<Vec<Difference>> {
    let strangers = newest_by_stem(cluster, plan, changes).await?;
    let difference = async |(step, result): (&Step<'_>, &StepResult)| -> Result<Option<Difference>> {
        let Some(states) = result.states.clone() else { return Ok(None) };
        let mask = step.mask(plan.rendered);
        Ok(match predecessor(cluster, step, &result.change, &strangers).await? {
            Some(Predecessor { name, object }) => {
                Difference::new(&step.key, Some(name), states.with_before(object), &mask)
            }
            None if matches!(result.change, Change::Recreated) => {
                Difference::new(&step.key, None, states, &mask).map(Difference::by_recreation)
            }
            None => Difference::new(&step.key, None, states, &mask),
        })
    };
    let all = try_join_all(plan.steps.iter().zip(&changes.results).map(difference)).await?;
    Ok(all.into_iter().flatten().collect())
}

/// For a new generated object, its write and its name less the suffix.
fn new_generation<'a>(step: &'a Step<'_>, change: &Change) -> Option<(&'a Write, Key)> {
    let (write, stem) = (step.action.as_write()?, stem(&step.resource.object)?);
    matches!(change, Change::Created).then(|| (write, step.key.with_name(stem)))
}

async fn predecessor(
    cluster: &Cluster,
    step: &Step<'_>,
    change: &Change,
    strangers: &NamesByStem,
) -> Result<Option<Predecessor>> {
    let Some((write, stem)) = new_generation(step, change) else { return Ok(None) };
    let Some(name) = write.replaces.as_ref().or(strangers.get(&stem)).cloned() else { return Ok(None) };
    let object = cluster.api().get(write.address.collection.item(&name), Detail::Whole).await.ignore_status(&[403])?;
    Ok(object.flatten().map(|object| Predecessor { name, object }))
}

/// The predecessors that someone else has applied, such as Flux.
async fn newest_by_stem(cluster: &Cluster, plan: &Plan<'_>, changes: &ChangeSet) -> Result<NamesByStem> {
    let new = plan.steps.iter().zip(&changes.results).filter_map(|(step, result)| new_generation(step, &result.change));
    let unknown = new.filter(|(write, _)| write.replaces.is_none());
    let collections = FxHashMap::from_iter(unknown.map(|(write, stem)| (&write.address.collection, stem)));
    let list = async |collection| cluster.api().list(collection, Detail::Metadata).await.ignore_status(&[403, 404]);
    let lists = try_join_all(collections.keys().copied().map(list)).await?;
    let mut newest = NamesByStem::default();
    for (sample, listed) in collections.values().zip(lists) {
        let mut listed = listed.unwrap_or_default();
        listed.sort_by(|a, b| text(a, "/metadata/creationTimestamp").cmp(text(b, "/metadata/creationTimestamp")));
        for name in listed.iter().map(|object| text(object, "/metadata/name")) {
            if let Some((stem, suffix)) = name.rsplit_once('-')
                && suffix.len() == SUFFIX_LENGTH
                && suffix.chars().all(|c| SUFFIX_ALPHABET.contains(c))
            {
                newest.insert(sample.with_name(stem), name.into());
            }
        }
    }
    Ok(newest)
}
