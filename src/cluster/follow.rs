//! Answering a render's queries from the cluster: once, or whenever the object changes.

use std::time::Duration;

use http::StatusCode;
use http_body_util::BodyExt;
use serde_json::{Value, json};

use super::address::Collection;
use super::api::{Api, ApiError, ApiResult, Detail, Request, items, refusal, text, unless};
use crate::diagnostic::{Diagnostic, Result};
use crate::event::Event;
use crate::flux::{GROUP, SourceKind};
use crate::render::{Answer, Query};
use crate::yaml::{self, Text};

/// The server sends a bookmark about once a minute, so a longer silence means a dead connection.
const LONGEST_SILENCE: Duration = Duration::from_secs(100);

/// How long the server is asked to keep one watch open.
const WATCH_SECONDS: &str = "600";

pub fn kustomizations(namespace: &str) -> Collection {
    Collection::new(&format!("{GROUP}/v1"), "kustomizations", namespace)
}

/// The collection, the kind and the name that a query is about.
fn subject<'a>(api: &Api, query: &'a Query) -> (Collection, &'static str, Option<&'a Text>) {
    match query {
        Query::Source { kind, namespace, name } => {
            let plural = if *kind == SourceKind::Secret { "secrets" } else { "configmaps" };
            (
                Collection::new("v1", plural, namespace.as_deref().unwrap_or(&api.destination.namespace)),
                kind.name(),
                Some(name),
            )
        }
        Query::Kustomization { namespace, name } => (kustomizations(namespace), "Kustomization", Some(name)),
        Query::Kustomizations => (kustomizations(""), "Kustomization", None),
    }
}

/// Only what a render reads, so that a change of status or of a hold is no change.
fn to_answer<'a>(kind: &str, objects: impl IntoIterator<Item = &'a Value>) -> Answer {
    let essence = |object: &Value| {
        let mut spec = object["spec"].clone();
        spec.as_object_mut().and_then(|spec| spec.remove("suspend"));
        let metadata = json!({"name": object["metadata"]["name"], "namespace": object["metadata"]["namespace"]});
        yaml::from_json(&json!({"kind": kind, "metadata": metadata, "data": object["data"], "spec": spec}))
    };
    objects.into_iter().map(essence).collect()
}

pub async fn answer(api: &Api, query: &Query) -> Result<Answer> {
    let (collection, kind, name) = subject(api, query);
    let found = match name {
        Some(name) => api.get(collection.item(name), Detail::Whole).await.map(Vec::from_iter),
        None => unless(&[403, 404], api.list(&collection, "", Detail::Whole).await).map(Option::unwrap_or_default),
    };
    found
        .map(|objects| to_answer(kind, &objects))
        .map_err(|error| Diagnostic::from(error).while_doing(format!("cannot read {query}")))
}

/// The names of all Namespaces or, with `of_kustomizations`, of all Flux Kustomizations.
pub async fn names(api: &Api, of_kustomizations: bool) -> Result<Vec<String>> {
    let collection = if of_kustomizations { kustomizations("") } else { Collection::new("v1", "namespaces", "") };
    let name = |object: &Value| {
        [text(object, "/metadata/namespace"), text(object, "/metadata/name")]
            .join("/")
            .trim_start_matches('/')
            .to_owned()
    };
    Ok(api.list(&collection, "", Detail::Metadata).await?.iter().map(name).collect())
}

/// Calls `changed` with the object as it is, and again after every change. Never returns, unless
/// the query is about no single object.
pub async fn follow(api: &Api, query: &Query, changed: impl Fn(Answer)) {
    let (collection, kind, Some(name)) = subject(api, query) else { return };
    let request = || Request::get(collection.path()).with("fieldSelector", &format!("metadata.name={name}"));
    let (mut failures, mut last_cause) = (0, String::new());
    loop {
        let started = tokio::time::Instant::now();
        let round = async {
            let list = api.send(&request()).await?.body;
            changed(to_answer(kind, items(&list, "/items")));
            let watch = request()
                .with("watch", "true")
                .with("allowWatchBookmarks", "true")
                .with("timeoutSeconds", WATCH_SECONDS);
            read_events(api, &watch.with("resourceVersion", text(&list, "/metadata/resourceVersion")), |object| {
                changed(to_answer(kind, object))
            })
            .await
        };
        let result = round.await;
        failures = if started.elapsed() > Duration::from_secs(10) { 0 } else { failures + 1 };
        // An outage must be noticed soon after it ends; a refusal seldom ends by itself.
        let longest = if matches!(result, Err(ApiError::Refused { .. })) { 30_000 } else { 4_000 };
        let delay = Duration::from_millis((125u64 << failures.min(8)).min(longest));
        match result {
            Err(error) if error.message() != last_cause => {
                last_cause = error.message().to_owned();
                api.emit(Event::Retry { cause: format!("cannot watch {query}: {last_cause}"), delay });
            }
            Err(_) => {}
            Ok(()) => last_cause.clear(),
        }
        tokio::time::sleep(delay).await;
    }
}

/// Reads a watch to its end. An expired or silent one ends without an error: it is routine.
async fn read_events(api: &Api, request: &Request, changed: impl Fn(Option<&Value>)) -> ApiResult<()> {
    let Ok(response) = tokio::time::timeout(LONGEST_SILENCE, api.open(request)).await else { return Ok(()) };
    let (head, mut body) = response?.into_parts();
    let mut pending = Vec::new();
    while let Ok(Some(frame)) = tokio::time::timeout(LONGEST_SILENCE, body.frame()).await {
        pending.extend_from_slice(&frame.map_err(|error| api.unreachable(&error))?.into_data().unwrap_or_default());
        while let Some(end) = pending.iter().position(|byte| *byte == b'\n').filter(|_| head.status.is_success()) {
            let event: Value = serde_json::from_slice(&pending[..end]).unwrap_or_default();
            pending.drain(..=end);
            match text(&event, "/type") {
                "ADDED" | "MODIFIED" => changed(Some(&event["object"])),
                "DELETED" => changed(None),
                "BOOKMARK" => {}
                _ if event["object"]["code"] == 410 => return Ok(()),
                _ => return Err(refusal(StatusCode::SERVICE_UNAVAILABLE, event["object"].clone())),
            }
        }
    }
    if head.status.is_success() {
        Ok(())
    } else {
        Err(refusal(head.status, serde_json::from_slice(&pending).unwrap_or_default()))
    }
}
