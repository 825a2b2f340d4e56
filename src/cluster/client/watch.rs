//! Following one object with the server's watch.
//!
//! A dead connection is as silent as an object that does not change. So the server is asked to end
//! each watch within the request timeout, and the next one goes on from where that one ended.

use std::time::Duration;

use http::StatusCode;
use serde_json::Value;
use tokio::time::Instant;

use super::api::Api;
use super::connection::DEFAULT_TIMEOUT;
use super::error::{ApiError, ApiResult};
use super::request::Request;
use super::session::{Delivery, Session};
use crate::cluster::json::{items, text};

/// The server counts in whole seconds, and its last word needs time to arrive.
const SHORTEST_PATIENCE: Duration = Duration::from_secs(3);
const LONGEST_PATIENCE: Duration = Duration::from_secs(90);

/// What comes after a watch that has ended without an error.
#[derive(PartialEq)]
enum Next {
    Resume,
    ListAgain,
}

/// Ends without an error when a new list is needed, which is routine.
pub async fn list_and_watch(api: &Api, list: &Request, changed: impl Fn(Option<&Value>)) -> ApiResult<()> {
    let listed = api.send(list).await?.body;
    changed(items(&listed, "/items").first());
    let mut version = text(&listed, "/metadata/resourceVersion").to_owned();
    let follow = async {
        while watch(api.session(), list, &mut version, &changed).await? == Next::Resume {}
        Ok(())
    };
    tokio::select! {
        biased;
        () = api.session().next_timeout() => Ok(()),
        result = follow => result,
    }
}

/// Reads one watch to its end, and keeps `version` at the last one that it has seen.
async fn watch(
    session: &Session,
    list: &Request,
    version: &mut String,
    changed: &impl Fn(Option<&Value>),
) -> ApiResult<Next> {
    let patience = session.timeout().unwrap_or(DEFAULT_TIMEOUT).clamp(SHORTEST_PATIENCE, LONGEST_PATIENCE);
    let length = patience * 2 / 3;
    let request = list
        .clone()
        .with("watch", "true")
        .with("allowWatchBookmarks", "true")
        .with("timeoutSeconds", &length.as_secs().to_string())
        .with("resourceVersion", version);
    let login = session.login().await?;
    let started = Instant::now();
    let response = session.within(patience, session.send(&login, &request, Delivery::Streamed)).await?;
    let (head, mut body) = response.into_parts();
    let mut unread = Vec::new();
    loop {
        let next = session.within(patience, async { Ok(body.next().await) }).await;
        let Ok(next) = next else { return Ok(Next::ListAgain) };
        let Some(mut bytes) = next.map_err(|error| session.unreachable(&*error))? else { break };
        unread.append(&mut bytes);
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
                _ if event["object"]["code"] == 410 => return Ok(Next::ListAgain),
                _ => return Err(ApiError::from_response(StatusCode::SERVICE_UNAVAILABLE, event["object"].clone())),
            }
            text(&event, "/object/metadata/resourceVersion").clone_into(version);
        }
    }
    match head.status {
        // The list logs in again.
        StatusCode::UNAUTHORIZED | StatusCode::GONE => Ok(Next::ListAgain),
        status if !status.is_success() => {
            Err(ApiError::from_response(status, serde_json::from_slice(&unread).unwrap_or_default()))
        }
        // The caller slows down if a server keeps ending its watches early.
        _ if started.elapsed() < length / 2 => Ok(Next::ListAgain),
        _ => Ok(Next::Resume),
    }
}
