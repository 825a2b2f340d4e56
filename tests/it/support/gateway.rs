//! What stands before a cluster, on one port of loopback: TLS, an HTTP proxy and a SOCKS proxy.
//!
//! Whatever host a client asks a proxy for, it is this server that answers. It notes how each request
//! came, and then refuses it or hands it to the tests' control plane.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use flate2::write::GzEncoder;
use rustls::client::danger::HandshakeSignatureValid;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{DigitallySignedStruct, DistinguishedName, ServerConfig, ServerConnection, SignatureScheme, StreamOwned};

const TLS_HANDSHAKE: u8 = 0x16;
const SOCKS_VERSION: u8 = 5;

/// A client that asks for this name must show a certificate.
const STRICT_NAME: &str = "strict.invalid";

pub struct Gateway {
    pub port: u16,
    state: Arc<State>,
}

struct State {
    identity: Arc<CertifiedKey>,
    upstream: Option<String>,
    seen: Mutex<Vec<Seen>>,
    connections: AtomicUsize,
    /// Connections with a lower number are dead.
    first_alive: AtomicUsize,
}

/// One request.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Seen {
    /// What it came through, outermost first.
    pub layers: Vec<String>,
    pub certificate: Vec<u8>,
    pub target: String,
    /// Those that say who the client is, sorted.
    pub credentials: Vec<String>,
    pub accepts_gzip: bool,
}

trait Duplex: Read + Write {}

impl<T: Read + Write> Duplex for T {}

/// A stream whose next byte can be looked at.
struct Peekable(BufReader<Box<dyn Duplex>>);

impl Read for Peekable {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Peekable {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.get_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.get_mut().flush()
    }
}

impl Peekable {
    fn new(stream: impl Duplex + 'static) -> Self {
        Self(BufReader::new(Box::new(stream)))
    }

    fn bytes_of(&mut self, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.read_exact(&mut bytes).map(|()| bytes)
    }

    /// Bytes that follow their count.
    fn counted(&mut self) -> io::Result<String> {
        let length = self.bytes_of(1)?[0];
        Ok(String::from_utf8_lossy(&self.bytes_of(length.into())?).into_owned())
    }
}

pub fn provider() -> Arc<CryptoProvider> {
    #[expect(deprecated, reason = "it is the one that the program is built with")]
    rustls::crypto::ring::default_provider().into()
}

impl Gateway {
    /// With no `upstream`, every request is forbidden. With one, every answer is compressed, in a gzip
    /// member for each piece that the upstream sends.
    pub fn start(certificate: &Path, key: &Path, upstream: Option<String>) -> Self {
        let key = provider().key_provider.load_private_key(PrivateKeyDer::from_pem_file(key).unwrap()).unwrap();
        let chain = CertificateDer::pem_file_iter(certificate).unwrap().map(Result::unwrap).collect();
        let state = Arc::new(State {
            identity: CertifiedKey::new(chain, key).into(),
            upstream,
            seen: Mutex::default(),
            connections: 0.into(),
            first_alive: 0.into(),
        });
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let gateway = Self { port: listener.local_addr().unwrap().port(), state: Arc::clone(&state) };
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (state, number) = (Arc::clone(&state), state.connections.fetch_add(1, Ordering::SeqCst));
                std::thread::spawn(move || {
                    let mut rest = socket.try_clone()?;
                    rest.set_nodelay(true)?;
                    // The client may have gone, or refused the certificate.
                    let _ = state.serve(Peekable::new(socket), number);
                    // To close first would tell the client of a dead connection, or lose it an alert.
                    io::copy(&mut rest, &mut io::sink())
                });
            }
        });
        gateway
    }

    /// The requests since the last call.
    pub fn take_seen(&self) -> Vec<Seen> {
        std::mem::take(&mut self.state.seen.lock().unwrap())
    }

    /// The present connections stay open and carry nothing more. New ones work.
    pub fn go_half_open(&self) {
        self.state.first_alive.store(self.state.connections.load(Ordering::SeqCst), Ordering::SeqCst);
    }
}

impl State {
    fn serve(&self, mut stream: Peekable, number: usize) -> io::Result<()> {
        let mut way = Seen::default();
        loop {
            match stream.0.fill_buf()?.first().copied() {
                None => return Ok(()),
                Some(TLS_HANDSHAKE) => stream = self.accept_tls(stream, &mut way)?,
                Some(SOCKS_VERSION) => way.layers.push(accept_socks(&mut stream)?),
                Some(_) => self.answer(&mut stream, &mut way, number)?,
            }
        }
    }

    fn accept_tls(&self, mut stream: Peekable, way: &mut Seen) -> io::Result<Peekable> {
        let mut acceptor = rustls::server::Acceptor::default();
        let hello = loop {
            if acceptor.read_tls(&mut stream)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            if let Some(hello) = acceptor.accept().map_err(|(error, _)| io::Error::other(error))? {
                break hello;
            }
        };
        let name = hello.client_hello().server_name().unwrap_or_default().to_owned();
        let config = ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_client_cert_verifier(Arc::new(AnyClient { is_mandatory: name == STRICT_NAME }))
            .with_cert_resolver(Arc::new(SingleCertAndKey::from(Arc::clone(&self.identity))));
        let mut tls: ServerConnection =
            hello.into_connection(config.into()).map_err(|(error, _)| io::Error::other(error))?;
        while tls.is_handshaking() {
            tls.complete_io(&mut stream)?;
        }
        way.layers.push(format!("TLS {name}"));
        way.certificate = tls.peer_certificates().map(|chain| chain[0].to_vec()).unwrap_or_default();
        Ok(Peekable::new(StreamOwned::new(tls, stream)))
    }

    fn answer(&self, stream: &mut Peekable, way: &mut Seen, number: usize) -> io::Result<()> {
        let head: Vec<String> =
            (&mut stream.0).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let [method, target, _] = head[0].split(' ').collect::<Vec<_>>()[..] else { panic!("{head:?}") };
        let headers = head[1..].iter().filter_map(|line| line.split_once(": "));
        let headers: Vec<(String, &str)> = headers.map(|(name, value)| (name.to_lowercase(), value)).collect();
        let header = |wanted: &str| headers.iter().find(|(name, _)| name == wanted).map_or("", |(_, value)| value);
        if method == "CONNECT" {
            way.layers.push(format!("CONNECT {target} {}", header("proxy-authorization")));
            return stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").and_then(|()| stream.flush());
        }
        let body = stream.bytes_of(header("content-length").parse().unwrap_or(0))?;
        let identifying = headers.iter().filter(|(name, _)| name.ends_with("ization") || name.contains("impersonate"));
        let mut credentials: Vec<String> = identifying.map(|(name, value)| format!("{name}: {value}")).collect();
        credentials.sort();
        let accepts_gzip = header("accept-encoding") == "gzip";
        self.seen.lock().unwrap().push(Seen { target: target.to_owned(), credentials, accepts_gzip, ..way.clone() });

        let mut send = |bytes: &[u8]| {
            if number < self.first_alive.load(Ordering::SeqCst) {
                return Err(io::ErrorKind::BrokenPipe.into());
            }
            stream.write_all(bytes).and_then(|()| stream.flush())
        };
        send(b"")?;
        let Some(upstream) = &self.upstream else {
            return send(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n");
        };
        let mut request = http::Request::builder().method(method).uri(format!("{upstream}{target}"));
        for name in ["authorization", "accept", "content-type"] {
            request = request.header(name, header(name));
        }
        forward(request.body(body).unwrap(), &mut send)
    }
}

fn accept_socks(stream: &mut Peekable) -> io::Result<String> {
    const WITH_PASSWORD: u8 = 2;
    stream.bytes_of(1)?;
    let mut login = String::new();
    if stream.counted()?.contains(char::from(WITH_PASSWORD)) {
        stream.write_all(&[SOCKS_VERSION, WITH_PASSWORD])?;
        stream.bytes_of(1)?;
        login = format!("{}:{}", stream.counted()?, stream.counted()?);
        let is_refused = login.starts_with("stranger:");
        stream.write_all(&[1, is_refused.into()])?;
    } else {
        stream.write_all(&[SOCKS_VERSION, 0])?;
    }
    assert_eq!(stream.bytes_of(4)?[3], 3, "the proxy is given a name to look up");
    let (host, port) = (stream.counted()?, stream.bytes_of(2)?);
    stream.write_all(&[SOCKS_VERSION, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
    Ok(format!("SOCKS {host}:{} {login}", u16::from_be_bytes([port[0], port[1]])))
}

fn forward(request: http::Request<Vec<u8>>, send: &mut impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let tls = ureq::tls::TlsConfig::builder().disable_verification(true).unversioned_rustls_crypto_provider(provider());
    let config = ureq::Agent::config_builder().tls_config(tls.build()).proxy(None).http_status_as_error(false);
    let mut response = config.build().new_agent().run(request).map_err(io::Error::other)?;
    let headers = "Content-Type: application/json\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked";
    send(format!("HTTP/1.1 {}\r\n{headers}\r\n\r\n", response.status()).as_bytes())?;
    let mut body = response.body_mut().as_reader();
    let mut piece = [0; 512];
    loop {
        let length = body.read(&mut piece)?;
        if length == 0 {
            return send(b"0\r\n\r\n");
        }
        let mut member = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        member.write_all(&piece[..length])?;
        let member = member.finish()?;
        send(&[format!("{:x}\r\n", member.len()).as_bytes(), &member, b"\r\n"].concat())?;
    }
}

/// Asks for a certificate, and takes any.
#[derive(Debug)]
struct AnyClient {
    is_mandatory: bool,
}

impl ClientCertVerifier for AnyClient {
    fn client_auth_mandatory(&self) -> bool {
        self.is_mandatory
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: UnixTime,
    ) -> Result<ClientCertVerified, rustls::Error> {
        Ok(ClientCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        provider().signature_verification_algorithms.supported_schemes()
    }
}
