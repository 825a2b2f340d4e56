//! Following one object with the server's watch.

use std::time::Duration;

use http::StatusCode;
use http_body_util::BodyExt;
use serde_json::Value;
use tokio::time::timeout;

use super::api::Api;
use super::error::{ApiError, ApiResult};
use super::request::Request;
use crate::cluster::json::{items, text};

/// The server sends a bookmark about once a minute, so a longer silence means a dead connection.
const LONGEST_SILENCE: Duration = Duration::from_secs(100);

/// How long the server is asked to keep one watch open.
const WATCH_SECONDS: &str = "600";

/// Reads a watch to its end. An expired or silent one ends without an error: it is routine.
pub async fn list_and_watch(api: &Api, list: &Request, changed: impl Fn(Option<&Value>)) -> ApiResult<()> {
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
