//! Requests to the API server, as raw JSON, with timeouts and retries that can be seen.
//!
//! `kube` supplies the connection and the credentials. Its typed layer would drop misspelt fields,
//! hide the server's warnings and retry in silence.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use http::{Method, StatusCode, header};
use http_body_util::BodyExt;
use kube::Client;
use kube::client::Body;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::time::Instant;

use super::address::{Collection, escaped};
use super::connection::{ConnectionFlags, Destination};
use crate::diagnostic::{Diagnostic, Result, with_causes};
use crate::event::{Event, Events};

/// More than this gains nothing, and takes a shared server's time from others.
pub const IN_FLIGHT: usize = 8;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const PAGE_SIZE: &str = "500";

pub struct Api {
    client: RefCell<Client>,
    flags: ConnectionFlags,
    pub destination: Destination,
    pub events: Events,
    slots: Semaphore,
    /// When a retry was last reported and the credentials last read, so that neither repeats for
    /// each of the requests in flight.
    last_retry: Cell<Option<Instant>>,
    last_login: Cell<Instant>,
}

pub struct Request {
    method: Method,
    path: String,
    query: Vec<String>,
    accept: &'static str,
    body: Option<(&'static str, String)>,
}

pub struct Response {
    pub created: bool,
    pub body: Value,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum ApiError {
    /// No answer came, or only one that says to try later.
    Unavailable(String),
    Refused {
        code: u16,
        message: String,
        status: Value,
    },
}

/// How much of each object to fetch.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Whole,
    Metadata,
}

pub type ApiResult<T> = std::result::Result<T, ApiError>;

impl ApiError {
    pub fn has_code(&self, wanted: u16) -> bool {
        matches!(self, Self::Refused { code, .. } if *code == wanted)
    }

    pub fn message(&self) -> &str {
        match self {
            Self::Unavailable(message) | Self::Refused { message, .. } => message,
        }
    }
}

impl From<ApiError> for Diagnostic {
    fn from(error: ApiError) -> Self {
        Diagnostic::new(error.message()).by_cluster().passing(matches!(error, ApiError::Unavailable(_)))
    }
}

/// Makes `None` of a refusal with one of `codes`.
pub fn unless<T>(codes: &[u16], result: ApiResult<T>) -> ApiResult<Option<T>> {
    match result {
        Err(error) if codes.iter().any(|code| error.has_code(*code)) => Ok(None),
        other => other.map(Some),
    }
}

/// The string at a JSON pointer; empty if there is none.
pub fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

/// The list at a JSON pointer; empty if there is none.
pub fn items<'a>(value: &'a Value, pointer: &str) -> &'a [Value] {
    value.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

impl Request {
    pub fn new(method: Method, path: String) -> Self {
        Self { method, path, query: Vec::new(), accept: "application/json", body: None }
    }

    pub fn get(path: String) -> Self {
        Self::new(Method::GET, path)
    }

    /// A server-side apply.
    pub fn apply(path: String, body: &Value, manager: &str) -> Self {
        Self::patch(path, "application/apply-patch+yaml", body, manager).with("fieldValidation", "Strict")
    }

    pub fn patch(path: String, content_type: &'static str, body: &Value, manager: &str) -> Self {
        Self { body: Some((content_type, as_yaml_safe_json(body))), ..Self::new(Method::PATCH, path) }
            .with("fieldManager", manager)
    }

    /// Deletes the object at `path` only if it is still the one with this `uid`.
    pub fn delete(path: String, uid: &str) -> Self {
        Self::new(Method::DELETE, path).json(&json!({"preconditions": {"uid": uid}, "propagationPolicy": "Background"}))
    }

    pub fn json(self, body: &Value) -> Self {
        Self { body: Some(("application/json", body.to_string())), ..self }
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.query.push(format!("{name}={}", escaped(value)));
        self
    }

    pub fn with_if(self, condition: bool, name: &str, value: &str) -> Self {
        if condition { self.with(name, value) } else { self }
    }

    fn detail(self, detail: Detail, is_list: bool) -> Self {
        let accept = match (detail, is_list) {
            (Detail::Whole, _) => self.accept,
            (Detail::Metadata, false) => {
                "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"
            }
            (Detail::Metadata, true) => {
                "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
            }
        };
        Self { accept, ..self }
    }

    /// Asks for only the metadata of the object in the answer.
    pub fn briefly(self) -> Self {
        self.detail(Detail::Metadata, false)
    }

    fn to_http(&self) -> http::Result<http::Request<Body>> {
        let uri =
            if self.query.is_empty() { self.path.clone() } else { format!("{}?{}", self.path, self.query.join("&")) };
        let request = http::Request::builder().method(self.method.clone()).uri(uri).header(header::ACCEPT, self.accept);
        match &self.body {
            Some((content_type, body)) => {
                request.header(header::CONTENT_TYPE, *content_type).body(body.clone().into_bytes().into())
            }
            None => request.body(Body::empty()),
        }
    }
}

/// The server reads an apply as YAML, where these characters would be line breaks or refused.
fn as_yaml_safe_json(body: &Value) -> String {
    let json = body.to_string();
    let is_unsafe =
        |c: char| matches!(c, '\x7F'..='\u{9F}' | '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}');
    if !json.contains(is_unsafe) {
        return json;
    }
    json.chars().map(|c| if is_unsafe(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }).collect()
}

impl Api {
    pub async fn connect(flags: &ConnectionFlags, events: Events) -> Result<Self> {
        let (client, destination) = flags.connect().await?;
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

    pub fn emit(&self, event: Event) {
        (self.events)(event);
    }

    /// Reads the credentials again. Gives whether there is a point in another try.
    async fn log_in_again(&self, failed_at: Instant) -> bool {
        if self.last_login.get() > failed_at {
            return true;
        }
        self.last_login.set(Instant::now());
        let fresh =
            self.flags.connect().await.ok().filter(|(_, destination)| destination.server == self.destination.server);
        fresh.map(|(client, _)| self.client.replace(client)).is_some()
    }

    pub async fn send(&self, request: &Request) -> ApiResult<Response> {
        let (mut attempt, mut may_log_in) = (0, true);
        loop {
            let started = Instant::now();
            let (error, retry_after) = match self.send_once(request).await {
                Ok(response) => return Ok(response),
                Err(failure) => failure,
            };
            if error.has_code(401) {
                if std::mem::take(&mut may_log_in) && self.log_in_again(started).await {
                    continue;
                }
                return Err(ApiError::Unavailable("the cluster does not accept the credentials; log in again".into()));
            }
            // A busy server has said when to come back. One that does not answer gets less patience.
            if !matches!(error, ApiError::Unavailable(_)) || attempt >= if retry_after.is_some() { 8 } else { 2 } {
                return Err(error);
            }
            let delay = retry_after
                .unwrap_or_default()
                .clamp(Duration::from_millis(250 << attempt.min(4)), Duration::from_secs(30));
            if self.last_retry.get().is_none_or(|last| last.elapsed() >= Duration::from_millis(200)) {
                self.last_retry.set(Some(Instant::now()));
                self.emit(Event::Retry { cause: error.message().to_owned(), delay });
            }
            tokio::time::sleep(delay).await;
            attempt += 1;
        }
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
        let cause = std::iter::successors(Some(error), |error| error.source())
            .last()
            .map_or_else(|| with_causes(error), ToString::to_string);
        let server = self
            .destination
            .server
            .authority()
            .map_or("", |authority| authority.as_str().rsplit('@').next().unwrap_or_default());
        ApiError::Unavailable(format!(
            "cannot reach {server}: {}",
            cause
                .split(" (os error")
                .next()
                .and_then(|cause| cause.split(" without sending TLS").next())
                .unwrap_or_default()
        ))
    }

    async fn send_once(&self, request: &Request) -> std::result::Result<Response, (ApiError, Option<Duration>)> {
        let _slot = self.slots.acquire().await;
        let exchange = async {
            let (head, body) = self.open(request).await?.into_parts();
            Ok((head, body.collect().await.map_err(|error| self.unreachable(&error))?.to_bytes()))
        };
        // As in kubectl, a timeout of 0 is none.
        let timeout = Some(self.flags.request_timeout.unwrap_or(DEFAULT_TIMEOUT))
            .filter(|timeout| !timeout.is_zero())
            .unwrap_or(Duration::MAX);
        let silent = |_| Err(ApiError::Unavailable(format!("the API server did not answer in {timeout:?}")));
        let (head, bytes) =
            tokio::time::timeout(timeout, exchange).await.unwrap_or_else(silent).map_err(|error| (error, None))?;
        let body: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if head.status.is_success() && !body.is_null() {
            let warnings = head
                .headers
                .get_all(header::WARNING)
                .iter()
                .map(|header| String::from_utf8_lossy(header.as_bytes()).into_owned());
            let unquoted = |header: String| {
                Some(header.split_once('"')?.1.strip_suffix('"')?.replace("\\\"", "\"").replace("\\\\", "\\"))
            };
            return Ok(Response {
                created: head.status == StatusCode::CREATED,
                body,
                warnings: warnings.filter_map(unquoted).collect(),
            });
        }
        let retry_after = head
            .headers
            .get(header::RETRY_AFTER)
            .and_then(|seconds| seconds.to_str().ok()?.parse().ok())
            .map(Duration::from_secs);
        Err((
            refusal(head.status, body),
            retry_after.or((head.status == StatusCode::TOO_MANY_REQUESTS).then_some(Duration::ZERO)),
        ))
    }

    pub async fn get(&self, path: String, detail: Detail) -> ApiResult<Option<Value>> {
        Ok(unless(&[404], self.send(&Request::get(path).detail(detail, false)).await)?.map(|response| response.body))
    }

    /// The objects of a collection; with a label selector, those that match it.
    pub async fn list(&self, collection: &Collection, labels: &str, detail: Detail) -> ApiResult<Vec<Value>> {
        let (mut all, mut next) = (Vec::new(), String::new());
        loop {
            let request = Request::get(collection.path()).detail(detail, true).with("limit", PAGE_SIZE);
            let mut page = self
                .send(&request.with_if(!labels.is_empty(), "labelSelector", labels).with_if(
                    !next.is_empty(),
                    "continue",
                    &next,
                ))
                .await?
                .body;
            next = text(&page, "/metadata/continue").to_owned();
            all.append(page.get_mut("items").and_then(Value::as_array_mut).unwrap_or(&mut Vec::new()));
            if next.is_empty() {
                return Ok(all);
            }
        }
    }
}

/// What a response that is not a success means.
pub fn refusal(code: StatusCode, status: Value) -> ApiError {
    let message = Some(text(&status, "/message"))
        .filter(|message| !message.is_empty())
        .map_or_else(|| format!("the server answered {code}"), str::to_owned);
    // A 500 is also the answer to an unknown field, so only some are worth another try.
    let is_passing = match code.as_u16() {
        429 | 502..=504 => true,
        500 => {
            ["etcdserver", "connection refused", "context deadline exceeded"]
                .iter()
                .any(|cause| message.contains(cause))
                && !message.contains("webhook")
        }
        _ => false,
    };
    if is_passing { ApiError::Unavailable(message) } else { ApiError::Refused { code: code.as_u16(), message, status } }
}
