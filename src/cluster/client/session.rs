//! A login at one server and its connections, each replaced when it no longer serves.

use std::cell::{Cell, RefCell};
use std::error::Error;
use std::rc::Rc;
use std::time::Duration;

use http::{HeaderMap, HeaderValue, header};
use jiff::Timestamp;
use serde_json::Value;
use tokio::sync::{Mutex, Notify};
use tokio::time::Instant;

use super::body::Body;
use super::connection::{ConnectionFlags, Destination, Settings};
use super::credentials::{Authorization, Credentials, impersonation_headers};
use super::error::{ApiError, ApiResult};
use super::plugin::Keyboard;
use super::request::Request;
use super::transport::{self, Delivery, Transport};
use crate::cluster::failure::{self, Failure};
use crate::diagnostic::{Diagnostic, Result};
use crate::source::is_loopback;

const USER_AGENT: &str = concat!("kubectl-kustomize-watch/", env!("CARGO_PKG_VERSION"));

/// How long a failed login stands, so that a plugin does not run again for each object of an apply.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(2);

pub struct Session {
    flags: ConnectionFlags,
    destination: Destination,
    login: RefCell<Rc<Login>>,
    /// Locked during a login, so that all requests in flight share one.
    last_failure: Mutex<Option<FailedLogin>>,
    pool_started: Cell<Instant>,
    timeouts: Notify,
}

pub struct Login {
    settings: Settings,
    transport: Transport,
    authorization: Authorization,
    headers: HeaderMap,
    made: Instant,
    expires: Cell<Option<Timestamp>>,
}

struct FailedLogin {
    error: ApiError,
    at: Instant,
}

impl Session {
    pub async fn start(flags: &ConnectionFlags) -> failure::Result<Self> {
        let settings = flags.settings()?;
        let destination = settings.destination.clone();
        let login = Login::new(settings, Keyboard::Free).await.map_err(Failure::Input)?;
        Ok(Self {
            // Whatever the kubeconfig's current context becomes, new credentials are for this one.
            flags: ConnectionFlags { context: Some(destination.context.clone()), ..flags.clone() },
            destination,
            login: Rc::new(login).into(),
            last_failure: Mutex::default(),
            pool_started: Instant::now().into(),
            timeouts: Notify::new(),
        })
    }

    pub fn destination(&self) -> &Destination {
        &self.destination
    }

    /// Of one request.
    pub fn timeout(&self) -> Option<Duration> {
        self.flags.timeout()
    }

    fn current(&self) -> Rc<Login> {
        Rc::clone(&self.login.borrow())
    }

    /// A login that has not expired.
    pub async fn login(&self) -> ApiResult<Rc<Login>> {
        if self.current().expires.get().is_some_and(|time| time <= Timestamp::now()) {
            self.log_in_again(Instant::now()).await?;
        }
        Ok(self.current())
    }

    /// Reads the kubeconfig and the credentials again, unless that has been done `since`.
    pub async fn log_in_again(&self, since: Instant) -> ApiResult<()> {
        let mut last_failure = self.last_failure.lock().await;
        if self.current().made > since {
            return Ok(());
        }
        if let Some(failure) = last_failure.as_ref().filter(|failure| failure.at.elapsed() < PAUSE_AFTER_FAILURE) {
            return Err(failure.error.clone());
        }
        let Destination { context, server, .. } = &self.destination;
        let settings = match self.flags.settings() {
            Ok(fresh) if fresh.destination.context == *context && fresh.destination.server == *server => fresh,
            // The kubeconfig was a pipe, or has come to name another cluster.
            _ => self.current().settings.clone(),
        };
        match Login::new(settings, Keyboard::Taken).await {
            Ok(login) => {
                self.login.replace(Rc::new(login));
                Ok(())
            }
            Err(error) => {
                let error = login_failed(&error);
                *last_failure = Some(FailedLogin { error: error.clone(), at: Instant::now() });
                Err(error)
            }
        }
    }

    /// Gives up on an exchange after `limit`. What kills one connection, such as a sleep or another
    /// network, kills them all, so the others are not tried in turn.
    pub async fn within<T>(&self, limit: Duration, exchange: impl Future<Output = ApiResult<T>>) -> ApiResult<T> {
        let started = Instant::now();
        let outcome = tokio::time::timeout(limit, exchange).await;
        let has_failed = outcome.as_ref().map_or(true, |result| result.as_ref().is_err_and(ApiError::is_transient));
        if has_failed && started >= self.pool_started.get() {
            self.pool_started.set(Instant::now());
            self.current().transport.drop_pool();
            if outcome.is_err() {
                self.timeouts.notify_waiters();
            }
        }
        outcome.unwrap_or_else(|_| Err(ApiError::Unavailable(format!("the API server did not answer in {limit:?}"))))
    }

    /// Waits until a timeout has put all connections in doubt.
    pub async fn next_timeout(&self) {
        self.timeouts.notified().await;
    }

    /// What a failure of the connection means.
    pub fn unreachable(&self, error: &(dyn Error + 'static)) -> ApiError {
        let login = self.current();
        let route = &login.settings.route;
        let mut place = route.server.address().to_owned();
        if let Some(proxy) = &route.proxy {
            place += &format!(" through the proxy {}", proxy.address());
        }
        if let Some(cause) = transport::lasting_cause(error) {
            login.expire_soon();
            return ApiError::NoAccess(format!("cannot connect to {place}: {cause}"));
        }
        if transport::is_unanswered_ping(error) {
            self.timeouts.notify_waiters();
        }
        let mut cause = transport::causes(error).last().unwrap_or(error).to_string();
        for noise in [" (os error", " without sending TLS"] {
            cause.truncate(cause.find(noise).unwrap_or(cause.len()));
        }
        ApiError::Unavailable(format!("cannot reach {place}: {cause}"))
    }

    /// Sends a request once, and gives the response before its body has come.
    pub async fn send(&self, login: &Login, request: &Request, delivery: Delivery) -> ApiResult<http::Response<Body>> {
        let mut request = login.addressed(request, delivery).map_err(|error| ApiError::Refused {
            code: 400,
            message: error.to_string(),
            status: Value::Null,
        })?;
        match login.authorization.header().await {
            Ok(authorization) => {
                request.headers_mut().extend(authorization.map(|value| (header::AUTHORIZATION, value)))
            }
            Err(error) => {
                login.expire_soon();
                return Err(login_failed(&error));
            }
        }
        login.transport.send(request, delivery).await.map_err(|error| self.unreachable(&*error))
    }
}

impl Login {
    async fn new(settings: Settings, keyboard: Keyboard) -> Result<Self> {
        let mut headers = impersonation_headers(&settings.user.impersonation)?;
        headers.insert(header::USER_AGENT, HeaderValue::from_static(USER_AGENT));
        let Credentials { authorization, identity, expires } = Credentials::obtain(&settings, keyboard).await?;
        let transport = Transport::new(&settings.route, identity)?;
        Ok(Self { settings, transport, authorization, headers, made: Instant::now(), expires: expires.into() })
    }

    /// After a refusal that new certificates or a new token in the kubeconfig may cure.
    fn expire_soon(&self) {
        let soon = Timestamp::now() + PAUSE_AFTER_FAILURE;
        self.expires.set(Some(self.expires.get().map_or(soon, |planned| planned.min(soon))));
    }

    fn addressed(&self, request: &Request, delivery: Delivery) -> http::Result<http::Request<String>> {
        let server = &self.settings.route.server.uri;
        let mut request = request.to_http()?;
        *request.uri_mut() = format!("{}{}", server.to_string().trim_end_matches('/'), request.uri()).parse()?;
        request.headers_mut().extend(self.headers.clone());
        // On this machine, compressing takes longer than sending.
        let is_worth_compressing = delivery == Delivery::Whole && !is_loopback(server);
        if is_worth_compressing && !self.settings.cluster.disable_compression {
            request.headers_mut().insert(header::ACCEPT_ENCODING, HeaderValue::from_static("gzip"));
        }
        Ok(request)
    }
}

fn login_failed(error: &Diagnostic) -> ApiError {
    let sentences: Vec<&str> = std::iter::once(&error.message).chain(&error.help).map(String::as_str).collect();
    ApiError::NoAccess(sentences.join("; "))
}
