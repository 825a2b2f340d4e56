//! Connections to the server: through a proxy if there is one, then TLS, kept in pools.
//!
//! Requests share one connection if the server speaks HTTP/2. Each stream has one of its own, since a server
//! takes only so many on a connection, and requests would wait behind watches that never end.

use std::cell::RefCell;
use std::error::Error;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use http::{HeaderValue, Uri, Version, header};
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use rustls::sign::CertifiedKey;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, Service, ServiceExt};

use super::body::Body;
use super::tls::{self, Trust};
use super::url::{BasicAuth, Url};
use crate::diagnostic::{Result, problem};

/// Keeps a router from forgetting a quiet connection.
const KEEPALIVE: Duration = Duration::from_secs(30);

/// While a request waits, a ping tells a slow server from a dead connection. An idle one gets none.
const PING_AFTER: Duration = Duration::from_secs(5);
const PING_TIMEOUT: Duration = Duration::from_secs(10);

/// How a response comes.
#[derive(Clone, Copy, PartialEq)]
pub enum Delivery {
    Whole,
    /// Never compressed, since a gateway that compresses may hold an event back until it has more.
    Streamed,
}

/// How to reach a server, and how to know it.
#[derive(Clone)]
pub struct Route {
    pub server: Url,
    pub proxy: Option<Url>,
    pub trust: Trust,
    /// In place of the server's host.
    pub tls_server_name: Option<ServerName<'static>>,
}

type Dialer = BoxCloneSyncService<Uri, Stream, BoxError>;

// hyper-util does not export these types by name.
type TunnelError = <Tunnel<HttpConnector> as Service<Uri>>::Error;
type SocksError = <SocksV5<Dialer> as Service<Uri>>::Error;

struct Pool {
    dialer: Dialer,
    client: RefCell<Client<Dialer, String>>,
}

pub struct Transport {
    for_requests: Pool,
    for_streams: Pool,
    /// For a proxy that is given each request, and not asked for a tunnel.
    proxy_authorization: Option<HeaderValue>,
}

impl Transport {
    pub fn new(route: &Route, identity: Option<CertifiedKey>) -> Result<Self> {
        let uses_tls = route.server.is_https() || route.proxy.as_ref().is_some_and(Url::is_https);
        let tls = if uses_tls { Some(tls::client_config(&route.trust, identity)?) } else { None };
        // kubectl has this switch for a gateway that mishandles HTTP/2.
        let is_http2_off = std::env::var_os("DISABLE_HTTP2").is_some_and(|value| !value.is_empty());
        let newest = if is_http2_off { Version::HTTP_11 } else { Version::HTTP_2 };
        let plain_proxy = route.proxy.as_ref().filter(|proxy| !route.server.is_https() && !is_socks(proxy));
        Ok(Self {
            for_requests: Pool::new(dialer_for(route, tls.as_ref(), newest)?),
            for_streams: Pool::new(dialer_for(route, tls.as_ref(), Version::HTTP_11)?),
            proxy_authorization: plain_proxy.and_then(|proxy| proxy.login.as_ref()).map(BasicAuth::header),
        })
    }

    pub async fn send(
        &self,
        mut request: http::Request<String>,
        delivery: Delivery,
    ) -> Result<http::Response<Body>, BoxError> {
        if let Some(authorization) = &self.proxy_authorization {
            request.headers_mut().insert(header::PROXY_AUTHORIZATION, authorization.clone());
        }
        let pool = if delivery == Delivery::Whole { &self.for_requests } else { &self.for_streams };
        let response = pool.client.borrow().request(request);
        Ok(Body::of(response.await?))
    }

    /// Later requests get new connections. Those in flight keep theirs.
    pub fn drop_pool(&self) {
        for pool in [&self.for_requests, &self.for_streams] {
            pool.client.replace(client(&pool.dialer));
        }
    }
}

impl Pool {
    fn new(dialer: Dialer) -> Self {
        Self { client: client(&dialer).into(), dialer }
    }
}

fn client(dialer: &Dialer) -> Client<Dialer, String> {
    Client::builder(TokioExecutor::new())
        .timer(TokioTimer::new())
        .pool_timer(TokioTimer::new())
        .http2_keep_alive_interval(PING_AFTER)
        .http2_keep_alive_timeout(PING_TIMEOUT)
        .build(dialer.clone())
}

fn is_socks(proxy: &Url) -> bool {
    proxy.scheme().starts_with("socks")
}

/// The server is offered HTTP up to `newest`. A proxy always gets HTTP/1.1.
fn dialer_for(route: &Route, tls: Option<&ClientConfig>, newest: Version) -> Result<Dialer> {
    let secure = |plain: Dialer, newest| match tls {
        Some(tls) => with_tls(plain, tls, route, newest),
        None => plain,
    };
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_keepalive(Some(KEEPALIVE));
    let tcp = dialer(tcp, Peer::Server);
    Ok(match &route.proxy {
        None => secure(tcp, newest),
        Some(proxy) if is_socks(proxy) => secure(through_socks(tcp, proxy)?, newest),
        // As in Go, a proxy's certificate is held to the same rules as the server's.
        Some(proxy) if route.server.is_https() => secure(through_tunnel(secure(tcp, Version::HTTP_11), proxy), newest),
        Some(proxy) => {
            let proxy = proxy.uri.clone();
            dialer(secure(tcp, Version::HTTP_11).map_request(move |_: Uri| proxy.clone()), Peer::Proxy)
        }
    })
}

fn with_tls(plain: Dialer, tls: &ClientConfig, route: &Route, newest: Version) -> Dialer {
    let mut builder = HttpsConnectorBuilder::new().with_tls_config(tls.clone()).https_or_http();
    if let Some(name) = &route.tls_server_name {
        builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name.clone()));
    }
    let connector = if newest == Version::HTTP_2 {
        builder.enable_all_versions().wrap_connector(plain)
    } else {
        builder.enable_http1().wrap_connector(plain)
    };
    Dialer::new(connector.map_response(|io| {
        let peer = if io.connected().is_negotiated_h2() { Peer::Http2Server } else { Peer::Server };
        Stream { io: Box::new(io), peer }
    }))
}

fn through_tunnel(to_proxy: Dialer, proxy: &Url) -> Dialer {
    let mut tunnel = Tunnel::new(proxy.uri.clone(), to_proxy);
    if let Some(login) = &proxy.login {
        tunnel = tunnel.with_auth(login.header());
    }
    dialer(tunnel.map_err(tunnel_cause), Peer::Server)
}

fn tunnel_cause(error: TunnelError) -> BoxError {
    match error {
        // Its status is lost, so a ban cannot be told from a server that is down.
        TunnelError::TunnelUnsuccessful => "the proxy does not allow the connection, or cannot make it".into(),
        other => other.into(),
    }
}

fn through_socks(to_proxy: Dialer, proxy: &Url) -> Result<Dialer> {
    // The connector knows no default port for this scheme.
    let address = format!("socks5://{}:{}", proxy.uri.host().unwrap_or_default(), proxy.port());
    let address = address.parse().map_err(|error| problem!("cannot use the proxy {}: {error}", proxy.address()))?;
    let mut socks = SocksV5::new(address, to_proxy);
    if let Some(BasicAuth { username, password }) = proxy.login.clone() {
        socks = socks.with_auth(username, password);
    }
    Ok(dialer(socks.map_err(socks_cause), Peer::Server))
}

/// Its errors hide what led to them.
fn socks_cause(error: SocksError) -> BoxError {
    match error {
        SocksError::Inner(cause) => cause,
        SocksError::Io(cause) => cause.into(),
        // The variant belongs to a type that cannot be named at all.
        SocksError::V5(cause) if format!("{cause:?}").starts_with("Auth(") => TunnelError::ProxyAuthRequired.into(),
        other => other.into(),
    }
}

/// An error and all that led to it, outermost first.
pub fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |error| {
        // The source of an I/O error is that of the error inside it, which would be passed over.
        match error.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref) {
            Some(inner) => Some(inner),
            None => (*error).source(),
        }
    })
}

/// Why a request failed, if that is no outage and will happen again.
pub fn lasting_cause(error: &(dyn Error + 'static)) -> Option<String> {
    causes(error).find_map(|cause| match cause.downcast_ref() {
        Some(TunnelError::ProxyAuthRequired) => Some("the proxy asks for another user name or password".into()),
        _ => tls::lasting_cause(cause.downcast_ref()?),
    })
}

pub fn is_unanswered_ping(error: &(dyn Error + 'static)) -> bool {
    causes(error).any(|cause| cause.downcast_ref().is_some_and(hyper::Error::is_timeout))
}

/// Who reads the requests on a connection. A proxy needs the whole URL in each.
#[derive(Clone, Copy, PartialEq)]
enum Peer {
    Server,
    Http2Server,
    Proxy,
}

/// A connection, whatever it is made of.
struct Stream {
    io: Box<dyn Io>,
    peer: Peer,
}

trait Io: Read + Write + Send + Unpin {}

impl<T: Read + Write + Send + Unpin> Io for T {}

fn dialer<S>(connector: S, peer: Peer) -> Dialer
where
    S: Service<Uri, Response: Io + 'static, Error: Into<BoxError>, Future: Send> + Clone + Send + Sync + 'static,
{
    Dialer::new(connector.map_response(move |io| Stream { io: Box::new(io), peer }).map_err(Into::into))
}

impl Connection for Stream {
    fn connected(&self) -> Connected {
        match self.peer {
            Peer::Server => Connected::new(),
            Peer::Http2Server => Connected::new().negotiated_h2(),
            Peer::Proxy => Connected::new().proxy(true),
        }
    }
}

impl Read for Stream {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: ReadBufCursor) -> Poll<std::io::Result<()>> {
        Pin::new(&mut self.io).poll_read(context, buffer)
    }
}

impl Write for Stream {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<std::io::Result<usize>> {
        Pin::new(&mut self.io).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<std::io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<std::io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(context)
    }
}
