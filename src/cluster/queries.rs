//! Answering a render's queries from the cluster: once, or whenever the object changes.

use serde_json::{Value, json};
use tokio::time::sleep;

use super::client::{Backoff, Cluster, Collection, Detail, Heard, IgnoreStatus, Request, Urgency, list_and_watch};
use super::failure::{Failure, Result};
use super::json::text;
use super::owner::kustomizations;
use crate::event::Event;
use crate::flux::SourceKind;
use crate::kustomize::Gvk;
use crate::render::{Answer, Query, RepositoryKind};
use crate::yaml::{self, Text};

/// Where `flux push artifact --source` ends up.
const OCI_SOURCE: &str = "/status/artifact/metadata/org.opencontainers.image.source";

/// The objects that a query is about.
struct Subject<'a> {
    query: &'a Query,
    collection: Collection,
    /// `None` for the whole collection.
    name: Option<&'a Text>,
}

impl<'a> Subject<'a> {
    /// `None` for a query about no object.
    fn of(query: &'a Query, default_namespace: &str) -> Option<Self> {
        let (collection, name) = match query {
            Query::Source { kind, namespace, name } => {
                let plural = match kind {
                    SourceKind::ConfigMap => "configmaps",
                    SourceKind::Secret => "secrets",
                };
                (Collection::new("v1", plural, namespace.as_deref().unwrap_or(default_namespace)), Some(name))
            }
            Query::Kustomization { namespace, name } => (kustomizations(namespace), Some(name)),
            Query::Kustomizations => (kustomizations(""), None),
            Query::Repository { kind, namespace, name } => {
                let plural = match kind {
                    RepositoryKind::Git => "gitrepositories",
                    RepositoryKind::Oci => "ocirepositories",
                };
                (Collection::new("source.toolkit.fluxcd.io/v1", plural, namespace), Some(name))
            }
            Query::ChartSource(source) => {
                let plural = match source.kind.as_str() {
                    "HelmRepository" => "helmrepositories",
                    "HelmChart" => "helmcharts",
                    _ => "ocirepositories",
                };
                (Collection::new("source.toolkit.fluxcd.io/v1", plural, &source.namespace), Some(&source.name))
            }
            Query::Kind { .. } => return None,
        };
        Some(Self { query, collection, name })
    }

    fn answer<'v>(&self, objects: impl IntoIterator<Item = &'v Value>) -> Answer {
        objects.into_iter().map(|object| yaml::from_json(&self.relevant_part(object))).collect()
    }

    /// Only what a render reads, so that a change of status or of a hold is no change.
    fn relevant_part(&self, object: &Value) -> Value {
        let kind = match self.query {
            Query::Repository { kind: RepositoryKind::Git, .. } => {
                return json!({"repository": text(object, "/spec/url")});
            }
            Query::Repository { kind: RepositoryKind::Oci, .. } => {
                return json!({"repository": text(object, OCI_SOURCE)});
            }
            Query::Source { kind, .. } => kind.name(),
            Query::ChartSource(source) => &source.kind,
            _ => "Kustomization",
        };
        let mut spec = object["spec"].clone();
        if let Value::Object(spec) = &mut spec {
            spec.remove("suspend");
        }
        let metadata = json!({"name": object["metadata"]["name"], "namespace": object["metadata"]["namespace"]});
        json!({"kind": kind, "metadata": metadata, "data": object["data"], "spec": spec})
    }
}

pub async fn answer(cluster: &Cluster, query: &Query) -> Result<Answer> {
    if let Query::Kind { api_version, kind } = query {
        return Ok(scope_of(cluster, &Gvk::new(api_version, kind)).await);
    }
    let Some(subject) = Subject::of(query, &cluster.destination().namespace) else { return Ok(Answer::default()) };
    let found = match subject.name {
        Some(name) => cluster.api().get(subject.collection.item(name), Detail::Whole).await.map(Vec::from_iter),
        None => cluster.api().list(&subject.collection, Detail::Whole).await,
    };
    // The user has not asked for these, and may have no right to them.
    let is_a_search = matches!(query, Query::Kustomizations | Query::Repository { .. });
    let found = if is_a_search { found.ignore_status(&[403, 404]).map(Option::unwrap_or_default) } else { found };
    let objects = found.map_err(|error| Failure::from(error).while_doing(format!("cannot read {query}")))?;
    Ok(subject.answer(&objects))
}

async fn scope_of(cluster: &Cluster, gvk: &Gvk) -> Answer {
    // An API that does not answer is for the apply to report, with the names of its objects.
    let _ = cluster.discover([gvk]).await;
    let Some(resource) = cluster.resource(gvk) else { return Answer::default() };
    let scope = if resource.is_namespaced { "Namespaced" } else { "Cluster" };
    [yaml::from_json(&json!({"scope": scope}))].into()
}

pub async fn namespace_names(cluster: &Cluster) -> Result<Vec<String>> {
    let namespaces = cluster.api().list(&Collection::new("v1", "namespaces", ""), Detail::Metadata).await?;
    Ok(namespaces.iter().map(|namespace| text(namespace, "/metadata/name").to_owned()).collect())
}

/// `NAMESPACE/NAME` of every Flux Kustomization.
pub async fn kustomization_names(cluster: &Cluster) -> Result<Vec<String>> {
    let all = cluster.api().list(&kustomizations(""), Detail::Metadata).await?;
    Ok(all.iter().map(|kustomization| super::owner::Owner::of(kustomization).to_string()).collect())
}

/// Calls `changed` with the object as it is, and again after every change. Never returns, unless
/// the query is about no single object.
pub async fn follow(cluster: &Cluster, query: &Query, changed: impl Fn(Answer)) {
    let Some(subject) = Subject::of(query, &cluster.destination().namespace) else { return };
    let Some(name) = subject.name else { return };
    let list =
        Request::list(&subject.collection, Detail::Whole).with("fieldSelector", &format!("metadata.name={name}"));
    let hear = |heard: Heard<'_>| {
        changed(match heard {
            Heard::Listed(objects) => subject.answer(objects),
            Heard::Changed(object) => subject.answer([object]),
            Heard::Deleted(_) => Answer::default(),
        });
    };
    let mut backoff = Backoff::default();
    let mut last_cause = String::new();
    loop {
        let result = list_and_watch(cluster.api(), &list, Urgency::Input, hear).await;
        let delay = backoff.after(&result);
        match result {
            Ok(()) => last_cause.clear(),
            Err(error) if error.message() == last_cause => {}
            Err(error) => {
                last_cause = error.message().to_owned();
                cluster.emit(Event::Retry { cause: format!("cannot watch {query}: {last_cause}"), delay });
            }
        }
        sleep(delay).await;
    }
}
