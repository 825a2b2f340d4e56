//! What a chart is told of a cluster, and what Helm has stored there.

use std::io::Read;

use flate2::read::GzDecoder;
use futures::future::join_all;
use serde_json::Value;

use super::client::{Cluster, Collection, Detail, IgnoreStatus, group_path};
use super::failure::{Failure, Result};
use super::json::{items, text};
use crate::diagnostic::problem;
use crate::flux::decode_base64;
use crate::flux::helm::{GROUP, Release};
use crate::helm::Capabilities;
use crate::limits;
use crate::render::Stored;
use crate::yaml;

/// Fills in what `given` leaves open.
pub async fn capabilities(cluster: &Cluster, mut given: Capabilities) -> Result<Capabilities> {
    let get = async |path: String| cluster.api().get(path, Detail::Whole).await.map(Option::unwrap_or_default);
    if given.kube_version.is_none() {
        given.kube_version = Some(text(&get("/version".into()).await?, "/gitVersion").to_owned());
    }
    let groups = get("/apis".into()).await?;
    let versions = items(&groups, "/groups").iter().flat_map(|group| items(group, "/versions"));
    let names = Vec::from_iter(versions.map(|version| text(version, "/groupVersion")).chain(["v1"]));
    let paths = names.iter().map(|name| {
        name.split_once('/').map_or_else(|| group_path("", name), |(group, version)| group_path(group, version))
    });
    // Helm too goes on without the kinds of an API that does not answer.
    for (name, list) in names.iter().zip(join_all(paths.map(get)).await) {
        given.api_versions.push((*name).to_owned());
        let list = list.unwrap_or_default();
        given
            .api_versions
            .extend(items(&list, "/resources").iter().map(|kind| format!("{name}/{}", text(kind, "/kind"))));
    }
    given.api_versions.sort();
    given.api_versions.dedup();
    Ok(given)
}

/// The revision that is deployed, or else the last. `None` if there is none.
pub async fn stored_release(cluster: &Cluster, release: &Release) -> Result<Option<Stored>> {
    let path = Collection::new(&format!("{GROUP}/v2"), "helmreleases", &release.id.namespace).item(&release.id.name);
    let live = cluster.api().get(path, Detail::Whole).await.ignore_status(&[403])?.flatten();
    // The edit may be to the release's name.
    let installed = live.as_ref().map_or_else(|| release.clone(), |live| Release::of(&yaml::from_json(live)));
    let secret = match last_revision(cluster, &installed, "status=deployed").await? {
        None => last_revision(cluster, &installed, "status!=uninstalled").await?,
        deployed => deployed,
    };
    let Some(secret) = &secret else { return Ok(None) };
    let record = decoded(text(secret, "/data/release"));
    let record = record.ok_or_else(|| {
        Failure::Input(problem!("Secret {} does not hold a release of Helm's", text(secret, "/metadata/name")))
    })?;

    let mut manifests = text(&record, "/manifest").to_owned();
    for hook in items(&record, "/hooks") {
        manifests += &format!("\n---\n# Source: {}\n{}", text(hook, "/path"), text(hook, "/manifest"));
    }
    let has_secret = |live: Value| items(&live, "/spec/valuesFrom").iter().any(|entry| entry["kind"] == "Secret");
    Ok(Some(Stored {
        target: installed.target(text(&record, "/chart/metadata/name").into()),
        manifests,
        values: yaml::from_json(&record["config"]),
        may_have_secret_values: live.is_none_or(has_secret),
    }))
}

async fn last_revision(cluster: &Cluster, release: &Release, status: &str) -> Result<Option<Value>> {
    let secrets = Collection::new("v1", "secrets", release.storage_namespace());
    let selector = format!("owner=helm,{status},name={}", release.name());
    let found = cluster.api().select(&secrets, &selector, Detail::Whole).await;
    let found = found.map_err(|error| Failure::from(error).while_doing("cannot read the stored release"))?;
    Ok(found.into_iter().max_by_key(|secret| text(secret, "/metadata/labels/version").parse::<u64>().ok()))
}

/// Helm compresses its JSON and encodes it, and the API encodes that again.
fn decoded(data: &str) -> Option<Value> {
    let compressed = decode_base64(str::from_utf8(&decode_base64(data)?).ok()?)?;
    serde_json::from_reader(std::io::BufReader::new(
        GzDecoder::new(&compressed[..]).take(limits::EXPANDED_BYTES as u64),
    ))
    .ok()
}
