//! Answering a render's queries from the cluster: once, or whenever the object changes.

use std::time::Duration;

use http::StatusCode;
use http_body_util::BodyExt;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use super::client::{Api, ApiError, ApiResult, Cluster, Collection, Detail, IgnoreStatus, Request};
use super::failure::{Failure, Result};
use super::json::{items, text};
use super::owner::kustomizations;
use crate::event::Event;
use crate::flux::SourceKind;
use crate::render::{Answer, Query};
use crate::yaml::{self, Text};

/// The server sends a bookmark about once a minute, so a longer silence means a dead connection.
const LONGEST_SILENCE: Duration = Duration::from_secs(100);

/// How long the server is asked to keep one watch open.
const WATCH_SECONDS: &str = "600";

/// A watch that has lasted this long has worked, however it ends.
const HEALTHY_AFTER: Duration = Duration::from_secs(10);

/// An outage must be noticed soon after it ends; a refusal seldom ends by itself.
const LONGEST_DELAY_IN_OUTAGE: Duration = Duration::from_secs(4);
const LONGEST_DELAY_WHEN_REFUSED: Duration = Duration::from_secs(30);

/// What a query is about.
struct Subject<'a> {
    collection: Collection,
    kind: &'static str,
    /// `None` for the whole collection.
    name: Option<&'a Text>,
}

impl<'a> Subject<'a> {
    fn of(query: &'a Query, default_namespace: &str) -> Self {
        match query {
            Query::Source { kind, namespace, name } => {
                let plural = match kind {
                    SourceKind::ConfigMap => "configmaps",
                    SourceKind::Secret => "secrets",
                };
                let collection = Collection::new("v1", plural, namespace.as_deref().unwrap_or(default_namespace));
                Self { collection, kind: kind.name(), name: Some(name) }
            }
            Query::Kustomization { namespace, name } => {
                Self { collection: kustomizations(namespace), kind: "Kustomization", name: Some(name) }
            }
            Query::Kustomizations => Self { collection: kustomizations(""), kind: "Kustomization", name: None },
        }
    }

    /// Only what a render reads, so that a change of status or of a hold is no change.
    fn answer<'v>(&self, objects: impl IntoIterator<Item = &'v Value>) -> Answer {
        let relevant_part = |object: &Value| {
            let mut spec = object["spec"].clone();
            if let Value::Object(spec) = &mut spec {
                spec.remove("suspend");
            }
            let metadata = json!({"name": object["metadata"]["name"], "namespace": object["metadata"]["namespace"]});
            yaml::from_json(&json!({"kind": self.kind, "metadata": metadata, "data": object["data"], "spec": spec}))
        };
        objects.into_iter().map(relevant_part).collect()
    }
}

pub async fn answer(cluster: &Cluster, query: &Query) -> Result<Answer> {
    let subject = Subject::of(query, &cluster.destination().namespace);
    let found = match subject.name {
        Some(name) => cluster.api().get(subject.collection.item(name), Detail::Whole).await.map(Vec::from_iter),
        None => {
            let listed = cluster.api().list(&subject.collection, Detail::Whole).await;
            listed.ignore_status(&[403, 404]).map(Option::unwrap_or_default)
        }
    };
    let objects = found.map_err(|error| Failure::from(error).while_doing(format!("cannot read {query}")))?;
    Ok(subject.answer(&objects))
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
    let subject = Subject::of(query, &cluster.destination().namespace);
    let Some(name) = subject.name else { return };
    let list =
        Request::list(&subject.collection, Detail::Whole).with("fieldSelector", &format!("metadata.name={name}"));
    let mut failures = 0;
    let mut last_cause = String::new();
    loop {
        let started = Instant::now();
        let result = list_and_watch(cluster.api(), &list, |object| changed(subject.answer(object))).await;
        failures = if started.elapsed() > HEALTHY_AFTER { 0 } else { failures + 1 };
        let is_refused = matches!(result, Err(ApiError::Refused { .. }));
        let longest = if is_refused { LONGEST_DELAY_WHEN_REFUSED } else { LONGEST_DELAY_IN_OUTAGE };
        let delay = Duration::from_millis(125 << failures.min(8)).min(longest);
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

/// Reads a watch to its end. An expired or silent one ends without an error: it is routine.
async fn list_and_watch(api: &Api, list: &Request, changed: impl Fn(Option<&Value>)) -> ApiResult<()> {
    let listed = api.send(list).await?.body;
    changed(items(&listed, "/items").first());
    let watch = list
        .clone()
        .with("watch", "true")
        .with("allowWatchBookmarks", "true")
        .with("timeoutSeconds", WATCH_SECONDS)
        .with("resourceVersion", text(&listed, "/metadata/resourceVersion"));
    let Ok(response) = timeout(LONGEST_SILENCE, api.open(&watch)).await else { return Ok(()) };
    let (head, mut body) = response?.into_parts();
    let mut unread = Vec::new();
    while let Ok(Some(frame)) = timeout(LONGEST_SILENCE, body.frame()).await {
        let frame = frame.map_err(|error| api.unreachable(&error))?;
        unread.extend_from_slice(&frame.into_data().unwrap_or_default());
        if !head.status.is_success() {
            continue;
        }
        while let Some(end) = unread.iter().position(|byte| *byte == b'\n') {
            let event: Value = serde_json::from_slice(&unread[..end]).unwrap_or_default();
            unread.drain(..=end);
            match text(&event, "/type") {
                "ADDED" | "MODIFIED" => changed(Some(&event["object"])),
                "DELETED" => changed(None),
                "BOOKMARK" => {}
                _ if event["object"]["code"] == 410 => return Ok(()),
                _ => return Err(ApiError::from_response(StatusCode::SERVICE_UNAVAILABLE, event["object"].clone())),
            }
        }
    }
    if !head.status.is_success() {
        return Err(ApiError::from_response(head.status, serde_json::from_slice(&unread).unwrap_or_default()));
    }
    Ok(())
}
