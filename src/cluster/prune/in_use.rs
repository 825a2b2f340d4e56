//! Whether a generated object is still in use. Its name ends in a hash, so any object that has the
//! name in it anywhere is taken to use it.

use futures::future::try_join_all;
use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::cluster::client::{ApiResult, Cluster, Collection, Detail};
use crate::cluster::json::{items, text};
use crate::kustomize::hash::SUFFIX_LENGTH;

/// What can still start a Pod from an older template: `rollout undo` needs its ConfigMaps.
const POD_SOURCES: [(&str, &str); 5] = [
    ("v1", "pods"),
    ("apps/v1", "replicasets"),
    ("apps/v1", "controllerrevisions"),
    ("batch/v1", "jobs"),
    ("batch/v1", "cronjobs"),
];

/// From a Deployment to its Pods, or a CronJob to its, is two steps.
const OWNER_DEPTH: usize = 2;

/// The names of generated objects that some texts hold.
#[derive(Default)]
pub struct Mentions(FxHashSet<String>);

impl Mentions {
    pub fn add(&mut self, text: &str) {
        for word in text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '.') {
            self.0.extend(hashed_names(word).into_iter().map(str::to_owned));
        }
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }
}

/// Every stretch of `word`, between dashes or dots, that could be the name of a generated object.
fn hashed_names(word: &str) -> Vec<&str> {
    let separators = || word.match_indices(['-', '.']).map(|(index, _)| index);
    let mut names = Vec::new();
    for end in separators().chain([word.len()]) {
        let ends_in_suffix = end.checked_sub(SUFFIX_LENGTH + 1).is_some_and(|dash| word.as_bytes()[dash] == b'-');
        if ends_in_suffix {
            let starts = separators().map(|index| index + 1).chain([0]).filter(|start| *start < end);
            names.extend(starts.map(|start| &word[start..end]));
        }
    }
    names
}

/// Whether an object, given as JSON, could refer to something in `namespace`. From another
/// namespace it would have to name this one.
pub fn can_reach(json: &str, own_namespace: &str, namespace: &str) -> bool {
    let names_namespace = || json.contains(&format!("\"{namespace}\"")) || json.contains(&format!("{namespace}/"));
    own_namespace == namespace || own_namespace.is_empty() || names_namespace()
}

pub async fn pod_sources(cluster: &Cluster, namespace: &str) -> ApiResult<Vec<Value>> {
    let collections = POD_SOURCES.map(|(api_version, plural)| Collection::new(api_version, plural, namespace));
    let lists =
        try_join_all(collections.iter().map(|collection| cluster.api().list(collection, Detail::Whole))).await?;
    Ok(lists.into_iter().flatten().collect())
}

/// The objects that neither have one of the uids that are `going`, nor are owned by one that has.
pub fn staying<'a>(objects: &'a [Value], mut going: FxHashSet<&'a str>) -> impl Iterator<Item = &'a Value> {
    for _ in 0..OWNER_DEPTH {
        let has_going_owner = |object: &&Value| {
            items(object, "/metadata/ownerReferences").iter().any(|owner| going.contains(text(owner, "/uid")))
        };
        let owned: Vec<&str> =
            objects.iter().filter(has_going_owner).map(|object| text(object, "/metadata/uid")).collect();
        going.extend(owned);
    }
    objects.iter().filter(move |object| !going.contains(text(object, "/metadata/uid")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_counts_only_where_it_can_be_resolved() {
        for (own_namespace, json, expected) in [
            ("shop", r#"{"name":"tls"}"#, true),
            ("", r#"{"name":"tls"}"#, true),
            ("shop-next", r#"{"namespace":"shop-next","name":"tls"}"#, false),
            ("gateway", r#"{"namespace":"shop","name":"tls"}"#, true),
            ("gateway", r#"{"certificate":"shop/tls"}"#, true),
        ] {
            assert_eq!(can_reach(json, own_namespace, "shop"), expected, "{json}");
        }
    }

    #[test]
    fn a_name_is_found_wherever_it_stands_whole() {
        for (text, is_mentioned) in [
            (r#"{"name":"web-6dk5mg5tt4"}"#, true),
            ("--config=web-6dk5mg5tt4", true),
            ("/etc/copy-of-web-6dk5mg5tt4.yaml", true),
            ("cobweb-6dk5mg5tt4", false),
            ("web-6dk5mg5tt44", false),
        ] {
            let mut mentions = Mentions::default();
            mentions.add(text);
            assert_eq!(mentions.contains("web-6dk5mg5tt4"), is_mentioned, "{text}");
        }
    }
}
