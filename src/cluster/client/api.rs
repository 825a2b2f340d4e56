//! Sending requests to the API server, as raw JSON, with timeouts and retries that can be seen.
//!
//! `kube` supplies the connection and the credentials. Its typed layer would drop misspelt fields,
//! hide the server's warnings and retry in silence.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use http::response::Parts;
use http::{StatusCode, header};
use http_body_util::BodyExt;
use kube::Client;
use kube::client::Body;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::time::Instant;

use super::address::Collection;
use super::connection::{Connection, ConnectionFlags, Destination};
use super::error::{ApiError, ApiResult, IgnoreStatus};
use super::request::{Detail, Request};
use crate::cluster::failure::Result;
use crate::cluster::json::text;
use crate::event::{Event, Events};

/// More than this gains nothing, and takes a shared server's time from others.
pub const IN_FLIGHT: usize = 8;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const PAGE_SIZE: &str = "500";

/// A busy server has said when to come back. One that does not answer gets less patience.
const RETRIES_WHEN_BUSY: u32 = 8;
const RETRIES_WHEN_SILENT: u32 = 2;

pub struct Api {
    client: RefCell<Client>,
    flags: ConnectionFlags,
    destination: Destination,
    events: Events,
    slots: Semaphore,
    /// When a retry was last reported and the credentials last read, so that neither repeats for
    /// each of the requests in flight.
    last_retry: Cell<Option<Instant>>,
    last_login: Cell<Instant>,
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
        let Connection { client, destination } = flags.connect().await?;
        // Whatever the kubeconfig's current context becomes, new credentials are for this one.
        let flags = ConnectionFlags { context: Some(destination.context.clone()), ..flags.clone() };
        Ok(Self {
            client: client.into(),
            flags,
            destination,
            events,
            slots: Semaphore::new(IN_FLIGHT),
            last_retry: Cell::new(None),
            last_login: Instant::now().into(),
        })
    }

    pub fn destination(&self) -> &Destination {
        &self.destination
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
            if let Some(Value::Array(items)) = page.get_mut("items") {
                objects.append(items);
            }
            match text(&page, "/metadata/continue") {
                "" => return Ok(objects),
                token => request = first_page.clone().with("continue", token),
            }
        }
    }

    pub async fn send(&self, request: &Request) -> ApiResult<Response> {
        let mut retries = 0;
        let mut has_logged_in_again = false;
        loop {
            let started = Instant::now();
            let FailedTry { error, retry_after } = match self.send_once(request).await {
                Ok(response) => return Ok(response),
                Err(failed) => failed,
            };
            if error.has_code(401) {
                if has_logged_in_again || !self.log_in_again(started).await {
                    return Err(ApiError::Unavailable(
                        "the cluster does not accept the credentials; log in again".into(),
                    ));
                }
                has_logged_in_again = true;
                continue;
            }
            let most_retries = if retry_after.is_some() { RETRIES_WHEN_BUSY } else { RETRIES_WHEN_SILENT };
            if !error.is_transient() || retries >= most_retries {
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

    /// Reads the credentials again. Gives whether there is a point in another try.
    async fn log_in_again(&self, failed_at: Instant) -> bool {
        if self.last_login.get() > failed_at {
            return true;
        }
        self.last_login.set(Instant::now());
        match self.flags.connect().await {
            Ok(fresh) if fresh.destination.server == self.destination.server => {
                self.client.replace(fresh.client);
                true
            }
            _ => false,
        }
    }

    async fn send_once(&self, request: &Request) -> Result<Response, FailedTry> {
        let _slot = self.slots.acquire().await;
        let timeout = match self.flags.request_timeout {
            None => DEFAULT_TIMEOUT,
            // As in kubectl, a timeout of 0 is none.
            Some(Duration::ZERO) => Duration::MAX,
            Some(timeout) => timeout,
        };
        let exchanged = tokio::time::timeout(timeout, self.exchange(request))
            .await
            .unwrap_or_else(|_| Err(ApiError::Unavailable(format!("the API server did not answer in {timeout:?}"))));
        let (head, body) = exchanged.map_err(|error| FailedTry { error, retry_after: None })?;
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
        let (head, body) = self.open(request).await?.into_parts();
        let bytes = body.collect().await.map_err(|error| self.unreachable(&error))?.to_bytes();
        Ok((head, serde_json::from_slice(&bytes).unwrap_or_default()))
    }

    /// Sends a request once, and gives the response before its body has come.
    pub async fn open(&self, request: &Request) -> ApiResult<http::Response<Body>> {
        let request = request.to_http().map_err(|error| ApiError::Refused {
            code: 400,
            message: error.to_string(),
            status: Value::Null,
        })?;
        let client = self.client.borrow().clone();
        client.send(request).await.map_err(|error| self.unreachable(&error))
    }

    pub fn unreachable(&self, error: &dyn std::error::Error) -> ApiError {
        let root_cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        let mut cause = root_cause.to_string();
        for noise in [" (os error", " without sending TLS"] {
            cause.truncate(cause.find(noise).unwrap_or(cause.len()));
        }
        let authority = self.destination.server.authority().map_or("", |authority| authority.as_str());
        let without_credentials = authority.rsplit('@').next().unwrap_or_default();
        ApiError::Unavailable(format!("cannot reach {without_credentials}: {cause}"))
    }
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
