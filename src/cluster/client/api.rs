//! Sending requests to the API server, as raw JSON, with timeouts and retries that can be seen.

use std::cell::Cell;
use std::time::Duration;

use http::response::Parts;
use http::{StatusCode, header};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;
use tokio::time::Instant;

use super::address::Collection;
use super::connection::{ConnectionFlags, Destination};
use super::error::{ApiError, ApiResult, IgnoreStatus};
use super::outage;
use super::request::{Detail, Request};
use super::session::Session;
use super::transport::Delivery;
use super::window::Window;
use crate::cluster::failure::Result;
use crate::cluster::json::text;
use crate::event::{Event, Events};

const PAGE_SIZE: &str = "500";

/// A busy server has said when to come back. One that does not answer gets less patience.
const RETRIES_WHEN_BUSY: u32 = 8;
const RETRIES_WHEN_SILENT: u32 = 2;

const TEXT_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq)]
enum Retries {
    Announced,
    None,
}

pub struct Api {
    session: Session,
    events: Events,
    window: Window,
    /// When a retry was last reported, so that it is not repeated for each of the requests in flight.
    last_retry: Cell<Option<Instant>>,
    /// That of the last answer, and when it came.
    last_date: Cell<Option<(Timestamp, Instant)>>,
}

pub struct Response {
    pub was_created: bool,
    pub body: Value,
    pub warnings: Vec<String>,
}

/// One try that has failed.
struct FailedTry {
    error: ApiError,
    /// Set when the server has said that it is busy.
    retry_after: Option<Duration>,
}

impl Api {
    pub async fn connect(flags: &ConnectionFlags, events: Events) -> Result<Self> {
        let session = Session::start(flags).await?;
        Ok(Self { session, events, window: Window::default(), last_retry: Cell::new(None), last_date: Cell::new(None) })
    }

    pub fn destination(&self) -> &Destination {
        self.session.destination()
    }

    /// How many requests it would send at once.
    pub fn concurrency(&self) -> usize {
        self.window.size()
    }

    /// By the server's clock, and a little early. `None` if no answer has had a date.
    pub fn server_time(&self) -> Option<Timestamp> {
        let (date, heard) = self.last_date.get()?;
        date.checked_add(heard.elapsed()).ok()
    }

    pub(super) fn session(&self) -> &Session {
        &self.session
    }

    pub fn emit(&self, event: Event) {
        (self.events)(event);
    }

    /// `None` if there is no such object.
    pub async fn get(&self, path: String, detail: Detail) -> ApiResult<Option<Value>> {
        let response = self.send(&Request::get(path, detail)).await.ignore_status(&[404])?;
        Ok(response.map(|response| response.body))
    }

    pub async fn list(&self, collection: &Collection, detail: Detail) -> ApiResult<Vec<Value>> {
        self.all_pages(Request::list(collection, detail)).await
    }

    /// The objects of a collection that match a label selector.
    pub async fn select(&self, collection: &Collection, selector: &str, detail: Detail) -> ApiResult<Vec<Value>> {
        self.all_pages(Request::list(collection, detail).with("labelSelector", selector)).await
    }

    async fn all_pages(&self, list: Request) -> ApiResult<Vec<Value>> {
        let first_page = list.with("limit", PAGE_SIZE);
        let mut request = first_page.clone();
        let mut objects = Vec::new();
        loop {
            let mut page = self.send(&request).await?.body;
            let (version, kind) =
                (page["apiVersion"].clone(), text(&page, "/kind").strip_suffix("List").unwrap_or_default().to_owned());
            if let Some(Value::Array(items)) = page.get_mut("items") {
                // The items of a built-in kind come without these.
                for item in items.iter_mut().filter_map(Value::as_object_mut) {
                    item.entry("apiVersion").or_insert_with(|| version.clone());
                    item.entry("kind").or_insert_with(|| kind.as_str().into());
                }
                objects.append(items);
            }
            match text(&page, "/metadata/continue") {
                "" => return Ok(objects),
                token => request = first_page.clone().with("continue", token),
            }
        }
    }

    /// A text that is only worth having if it comes at once, such as the end of a log.
    pub async fn lines(&self, request: &Request) -> Option<Vec<String>> {
        let mut lines = Vec::new();
        let read = super::stream_lines(self, request, |line| lines.push(line.to_owned()));
        tokio::time::timeout(TEXT_TIMEOUT, read).await.ok()?.ok()?;
        Some(lines)
    }

    pub async fn send(&self, request: &Request) -> ApiResult<Response> {
        self.send_trying(request, Retries::Announced).await
    }

    /// For a caller that tries again by itself, and decides what is worth telling.
    pub(super) async fn send_quietly(&self, request: &Request) -> ApiResult<Response> {
        self.send_trying(request, Retries::None).await
    }

    async fn send_trying(&self, request: &Request, wanted: Retries) -> ApiResult<Response> {
        let mut retries = 0;
        let mut has_logged_in_again = false;
        let mut has_asked_again = false;
        loop {
            let started = Instant::now();
            let FailedTry { mut error, retry_after } = match self.send_once(request).await {
                Ok(response) => return Ok(response),
                Err(failed) => failed,
            };
            if error.has_code(401) {
                if has_logged_in_again {
                    return Err(outage::unauthorized(self, error).await);
                }
                self.session.log_in_again(started).await?;
                has_logged_in_again = true;
                continue;
            }
            if error.is_unexplained() {
                if !outage::server_answers(self).await {
                    error = ApiError::Unavailable(error.message().to_owned());
                } else if has_asked_again {
                    return Err(error);
                } else {
                    // etcd may have been choosing a leader. A faulty manifest gets the same answer twice.
                    has_asked_again = true;
                    continue;
                }
            }
            let most_retries = if retry_after.is_some() { RETRIES_WHEN_BUSY } else { RETRIES_WHEN_SILENT };
            if !error.is_transient() || retries >= most_retries || wanted == Retries::None {
                return Err(error);
            }
            let backoff = Duration::from_millis(250 << retries.min(4));
            let delay = retry_after.unwrap_or_default().clamp(backoff, Duration::from_secs(30));
            self.announce_retry(&error, delay);
            tokio::time::sleep(delay).await;
            retries += 1;
        }
    }

    fn announce_retry(&self, error: &ApiError, delay: Duration) {
        let was_just_announced = self.last_retry.get().is_some_and(|last| last.elapsed() < Duration::from_millis(200));
        if !was_just_announced {
            self.last_retry.set(Some(Instant::now()));
            self.emit(Event::Retry { cause: error.message().to_owned(), delay });
        }
    }

    async fn send_once(&self, request: &Request) -> Result<Response, FailedTry> {
        let _slot = self.window.enter(request.body_bytes()).await;
        let started = Instant::now();
        let exchanged = self.exchange(request).await.inspect_err(|_| self.window.note_busy());
        let (head, body) = exchanged.map_err(|error| FailedTry { error, retry_after: None })?;
        if let Some(date) = date_of(&head) {
            self.last_date.set(Some((date, Instant::now())));
        }
        if head.status == StatusCode::TOO_MANY_REQUESTS {
            self.window.note_busy();
        } else {
            self.window.note_answer(started.elapsed(), head.version);
        }
        if !head.status.is_success() || body.is_null() {
            return Err(FailedTry {
                error: ApiError::from_response(head.status, body),
                retry_after: retry_after(&head),
            });
        }
        Ok(Response { was_created: head.status == StatusCode::CREATED, body, warnings: warnings(&head) })
    }

    /// The body is null if it is not JSON.
    async fn exchange(&self, request: &Request) -> ApiResult<(Parts, Value)> {
        let session = &self.session;
        // A login has a deadline of its own.
        let login = session.login().await?;
        let exchange = async {
            let (head, body) = session.send(&login, request, Delivery::Whole).await?.into_parts();
            let bytes = body.whole().await.map_err(|error| session.unreachable(&*error))?;
            Ok((head, serde_json::from_slice(&bytes).unwrap_or_default()))
        };
        session.within(session.timeout().unwrap_or(Duration::MAX), exchange).await
    }
}

fn date_of(head: &Parts) -> Option<Timestamp> {
    DateTimeParser::new().parse_timestamp(head.headers.get(header::DATE)?).ok()
}

fn retry_after(head: &Parts) -> Option<Duration> {
    let seconds = head.headers.get(header::RETRY_AFTER).and_then(|seconds| seconds.to_str().ok()?.parse().ok());
    match seconds {
        Some(seconds) => Some(Duration::from_secs(seconds)),
        None if head.status == StatusCode::TOO_MANY_REQUESTS => Some(Duration::ZERO),
        None => None,
    }
}

/// The texts of headers such as `Warning: 299 - "v1 Endpoints is deprecated"`.
fn warnings(head: &Parts) -> Vec<String> {
    let text_of = |header: &http::HeaderValue| {
        let header = String::from_utf8_lossy(header.as_bytes());
        let (_, quoted) = header.split_once('"')?;
        Some(quoted.strip_suffix('"')?.replace("\\\"", "\"").replace("\\\\", "\\"))
    };
    head.headers.get_all(header::WARNING).iter().filter_map(text_of).collect()
}
