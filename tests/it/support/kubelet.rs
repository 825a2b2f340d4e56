//! A stand-in kubelet on loopback, from which the real API server fetches the logs of containers.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::json;

use super::gateway::provider;
use super::{Space, pause};

/// For each Pod, the lines of each life of its container.
type Logs = Mutex<HashMap<String, Vec<Vec<(jiff::Timestamp, String)>>>>;

pub struct Kubelet(Arc<Logs>);

impl Kubelet {
    /// Its Node has the name of the namespace.
    pub fn start(space: &Space) -> Self {
        let chain = vec![CertificateDer::from_pem_file(space.cluster.join("tls.crt")).unwrap()];
        let key = PrivateKeyDer::from_pem_file(space.cluster.join("tls.key")).unwrap();
        let builder = ServerConfig::builder_with_provider(provider()).with_safe_default_protocol_versions().unwrap();
        let config = Arc::new(builder.with_no_client_auth().with_single_cert(chain, key).unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        space.apply("kubelet", "{apiVersion: v1, kind: Node, metadata: {name: @NS@}}");
        let status = json!({
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": listener.local_addr().unwrap().port()}},
        });
        space.set_status(&format!("node/{}", space.namespace), &status);
        let kubelet = Self(Arc::default());
        let logs = Arc::clone(&kubelet.0);
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let stream = StreamOwned::new(ServerConnection::new(Arc::clone(&config)).unwrap(), socket);
                let logs = Arc::clone(&logs);
                std::thread::spawn(move || serve(stream, &logs));
            }
        });
        kubelet
    }

    /// Ends the container's present life, if it has one.
    pub fn start_container(&self, pod: &str) {
        self.0.lock().unwrap().entry(pod.to_owned()).or_default().push(Vec::new());
    }

    pub fn log(&self, pod: &str, line: &str) {
        let mut logs = self.0.lock().unwrap();
        logs.get_mut(pod).unwrap().last_mut().unwrap().push((jiff::Timestamp::now(), line.to_owned()));
    }
}

/// Answers `GET /containerLogs/NAMESPACE/POD/CONTAINER`. The previous life of a container that has not
/// been started again is its last.
fn serve(mut stream: StreamOwned<ServerConnection, TcpStream>, logs: &Logs) -> io::Result<()> {
    let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let request = head.first().ok_or(io::ErrorKind::UnexpectedEof)?;
    let pod = request.split('/').nth(3).unwrap();
    let lives = || logs.lock().unwrap().get(pod).cloned().unwrap_or(vec![Vec::new()]);
    let (life, mut sent) = (lives().len() - 1, 0);
    stream.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n")?;
    loop {
        let lives = lives();
        for (time, line) in &lives[life][sent..] {
            let stamp = if request.contains("timestamps=true") { format!("{time} ") } else { String::new() };
            writeln!(stream, "{stamp}{line}")?;
        }
        stream.flush()?;
        sent = lives[life].len();
        if !request.contains("follow=true") || lives.len() > life + 1 {
            stream.conn.send_close_notify();
            return stream.flush();
        }
        pause(50);
    }
}
