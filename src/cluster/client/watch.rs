//! Answers that keep coming: the server's watch of a collection, and a log.
//!
//! A dead connection is as silent as an object that does not change. So the server is asked to end
//! each watch after a while, and the next one goes on from where that one ended.

use std::ops::ControlFlow;
use std::time::Duration;

use http::StatusCode;
use serde_json::Value;
use tokio::time::Instant;

use super::api::Api;
use super::connection::DEFAULT_TIMEOUT;
use super::error::{ApiError, ApiResult};
use super::request::Request;
use super::session::Session;
use super::transport::Delivery;
use crate::cluster::json::{items, text};

/// The server counts in whole seconds, and its last word needs time to arrive.
const SHORTEST_PATIENCE: Duration = Duration::from_secs(3);
const LONGEST_PATIENCE: Duration = Duration::from_secs(90);
const BACKGROUND_PATIENCE: Duration = Duration::from_secs(360);

/// A longer line comes in pieces. No object is as large.
const LONGEST_LINE: usize = 16 << 20;

/// A stream that has lasted this long has worked, however it ends.
const HEALTHY_AFTER: Duration = Duration::from_secs(10);

/// An outage must be noticed soon after it ends; a refusal seldom ends by itself.
const LONGEST_DELAY_IN_OUTAGE: Duration = Duration::from_secs(4);
const LONGEST_DELAY_WHEN_REFUSED: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub enum Heard<'a> {
    /// All that there is.
    Listed(&'a [Value]),
    Changed(&'a Value),
    Deleted(&'a Value),
}

/// How soon a dead connection must be noticed.
#[derive(Clone, Copy)]
pub enum Urgency {
    /// Within the request timeout, since a render depends on it.
    Input,
    /// There may be many such watches, and renewing them often would keep an idle program busy.
    Background,
}

/// The pauses between the tries of a stream.
pub struct Backoff {
    failures: u32,
    try_began: Instant,
}

/// What comes after a watch that has ended without an error.
#[derive(PartialEq)]
enum Next {
    Resume,
    ListAgain,
}

impl Default for Backoff {
    fn default() -> Self {
        Self { failures: 0, try_began: Instant::now() }
    }
}

impl Backoff {
    pub fn after(&mut self, result: &ApiResult<()>) -> Duration {
        self.failures = if self.try_began.elapsed() > HEALTHY_AFTER { 0 } else { self.failures + 1 };
        let is_refused = result.as_ref().is_err_and(|error| !error.is_transient());
        let longest = if is_refused { LONGEST_DELAY_WHEN_REFUSED } else { LONGEST_DELAY_IN_OUTAGE };
        let delay = Duration::from_millis(125 << self.failures.min(8)).min(longest);
        self.try_began = Instant::now() + delay;
        delay
    }
}

/// Ends without an error when a new list is needed, which is routine.
pub async fn list_and_watch(api: &Api, list: &Request, urgency: Urgency, hear: impl Fn(Heard<'_>)) -> ApiResult<()> {
    let listed = api.send_quietly(list).await?.body;
    hear(Heard::Listed(items(&listed, "/items")));
    let mut version = text(&listed, "/metadata/resourceVersion").to_owned();
    drop(listed);
    let session = api.session();
    let patience = match urgency {
        Urgency::Input => session.timeout().unwrap_or(DEFAULT_TIMEOUT).clamp(SHORTEST_PATIENCE, LONGEST_PATIENCE),
        Urgency::Background => BACKGROUND_PATIENCE,
    };
    let follow = async {
        while watch(session, list, patience, &mut version, &hear).await? == Next::Resume {}
        Ok(())
    };
    until_in_doubt(session, follow).await
}

async fn until_in_doubt(session: &Session, stream: impl Future<Output = ApiResult<()>>) -> ApiResult<()> {
    tokio::select! {
        biased;
        () = session.next_timeout() => Ok(()),
        result = stream => result,
    }
}

/// Reads one watch to its end, and keeps `version` at the last one that it has seen.
async fn watch(
    session: &Session,
    list: &Request,
    patience: Duration,
    version: &mut String,
    hear: &impl Fn(Heard<'_>),
) -> ApiResult<Next> {
    let length = patience * 2 / 3;
    let request =
        list.as_watch().with("timeoutSeconds", &length.as_secs().to_string()).with("resourceVersion", version);
    let started = Instant::now();
    let mut failure = None;
    let take = |line: &[u8]| {
        let event: Value = serde_json::from_slice(line).unwrap_or_default();
        match text(&event, "/type") {
            "ADDED" | "MODIFIED" => hear(Heard::Changed(&event["object"])),
            "DELETED" => hear(Heard::Deleted(&event["object"])),
            "BOOKMARK" => {}
            _ => {
                failure = Some(event["object"].clone());
                return ControlFlow::Break(());
            }
        }
        text(&event, "/object/metadata/resourceVersion").clone_into(version);
        ControlFlow::Continue(())
    };
    match (read_lines(session, &request, patience, take).await, failure) {
        // The list logs in again.
        (Err(error), _) if error.has_code(401) || error.has_code(410) => Ok(Next::ListAgain),
        (Err(error), _) => Err(error),
        (_, Some(status)) if status["code"] == 410 => Ok(Next::ListAgain),
        (_, Some(status)) => Err(ApiError::from_response(StatusCode::SERVICE_UNAVAILABLE, status)),
        // The caller slows down if a server keeps ending its watches early.
        (Ok(Ending::Whole), None) if started.elapsed() >= length / 2 => Ok(Next::Resume),
        (Ok(_), None) => Ok(Next::ListAgain),
    }
}

/// Gives each line of a text that may never end.
pub async fn stream_lines(api: &Api, request: &Request, mut take: impl FnMut(&str)) -> ApiResult<()> {
    let take = |line: &[u8]| {
        take(String::from_utf8_lossy(line).trim_end_matches('\r'));
        ControlFlow::Continue(())
    };
    let stream = async { read_lines(api.session(), request, Duration::MAX, take).await.map(drop) };
    until_in_doubt(api.session(), stream).await
}

enum Ending {
    Whole,
    /// The reader has had enough, or the server has been silent for too long.
    CutShort,
}

async fn read_lines(
    session: &Session,
    request: &Request,
    patience: Duration,
    mut take: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> ApiResult<Ending> {
    let login = session.login().await?;
    let response = session.within(patience, session.send(&login, request, Delivery::Streamed)).await?;
    let (head, mut body) = response.into_parts();
    if !head.status.is_success() {
        let bytes = session.within(patience, async { Ok(body.whole().await.unwrap_or_default()) }).await?;
        return Err(ApiError::from_response(head.status, serde_json::from_slice(&bytes).unwrap_or_default()));
    }
    let mut unread = Vec::new();
    loop {
        let Ok(next) = session.within(patience, async { Ok(body.next().await) }).await else {
            return Ok(Ending::CutShort);
        };
        let Some(mut bytes) = next.map_err(|error| session.unreachable(&*error))? else { break };
        let whole_lines = bytes.iter().rposition(|byte| *byte == b'\n').map(|last| unread.len() + last);
        unread.append(&mut bytes);
        let Some(end) = whole_lines.or((unread.len() > LONGEST_LINE).then_some(unread.len())) else { continue };
        if unread[..end].split(|byte| *byte == b'\n').try_for_each(&mut take).is_break() {
            return Ok(Ending::CutShort);
        }
        unread.drain(..unread.len().min(end + 1));
    }
    if !unread.is_empty() {
        _ = take(&unread);
    }
    Ok(Ending::Whole)
}
