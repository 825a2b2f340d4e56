//! The result of a dry run as differences. A generated object is compared with its predecessor.

use futures::future::try_join_all;
use serde_json::Value;

use super::change_set::{ChangeSet, StepResult};
use super::plan::{Plan, Step, Write};
use crate::change::Difference;
use crate::cluster::client::{Cluster, Detail, IgnoreStatus};
use crate::cluster::failure::Result;
use crate::cluster::json::text;
use crate::event::Change;
use crate::kustomize::hash::SUFFIX_LENGTH;
use crate::render::stem;
use crate::yaml::Text;

/// The characters that kustomize makes a suffix of.
const SUFFIX_ALPHABET: &str = "2456789bcdfghkmt";

struct Predecessor {
    name: Text,
    object: Value,
}

pub async fn differences(cluster: &Cluster, plan: &Plan<'_>, changes: &ChangeSet) -> Result<Vec<Difference>> {
    let difference = async |(step, result): (&Step<'_>, &StepResult)| -> Result<Option<Difference>> {
        let Some(states) = result.states.clone() else { return Ok(None) };
        let mask = step.mask(plan.rendered);
        Ok(match predecessor(cluster, step, &result.change).await? {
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

async fn predecessor(cluster: &Cluster, step: &Step<'_>, change: &Change) -> Result<Option<Predecessor>> {
    let (Some(write), Some(stem)) = (step.action.as_write(), stem(&step.resource.object)) else { return Ok(None) };
    let name = match (change, &write.replaces) {
        (Change::Created, Some(known)) => Some(known.clone()),
        (Change::Created, None) => newest_with_stem(cluster, write, stem).await?,
        _ => None,
    };
    let Some(name) = name else { return Ok(None) };
    let object = cluster.api().get(write.address.collection.item(&name), Detail::Whole).await.ignore_status(&[403])?;
    Ok(object.flatten().map(|object| Predecessor { name, object }))
}

/// A predecessor that someone else applied, such as Flux.
async fn newest_with_stem(cluster: &Cluster, write: &Write, stem: &str) -> Result<Option<Text>> {
    let listed = cluster.api().list(&write.address.collection, Detail::Metadata).await.ignore_status(&[403, 404])?;
    let has_stem = |object: &&Value| {
        let Some((other_stem, suffix)) = text(object, "/metadata/name").rsplit_once('-') else { return false };
        other_stem == stem && suffix.len() == SUFFIX_LENGTH && suffix.chars().all(|c| SUFFIX_ALPHABET.contains(c))
    };
    let newest =
        listed.iter().flatten().filter(has_stem).max_by_key(|object| text(object, "/metadata/creationTimestamp"));
    Ok(newest.map(|object| text(object, "/metadata/name").into()))
}
