//! From kubectl's flags, the kubeconfig and the environment to the settings of a connection.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rustls::pki_types::ServerName;

use super::kubeconfig::{Cluster, Names, Pem, Selection, User, read_kubeconfig};
use super::proxy::proxy_for;
use super::tls::Trust;
use super::transport::Route;
use super::url::Url;
use crate::cluster::failure::{self, Failure};
use crate::diagnostic::{Result, problem};
use crate::source::is_loopback;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Where a Pod has its credentials.
const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// The names that the tools for local clusters give their contexts.
const LOCAL_CONTEXTS: [&str; 8] =
    ["kind-", "k3d-", "minikube", "docker-desktop", "rancher-desktop", "orbstack", "colima", "microk8s"];

/// kubectl's flags, under their own names.
#[derive(Clone, Default)]
pub struct ConnectionFlags {
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
    pub cluster: Option<String>,
    pub user: Option<String>,
    pub namespace: Option<String>,
    pub server: Option<String>,
    pub tls_server_name: Option<String>,
    pub certificate_authority: Option<String>,
    pub insecure_skip_tls_verify: bool,
    pub client_certificate: Option<String>,
    pub client_key: Option<String>,
    pub token: Option<String>,
    pub as_user: Option<String>,
    pub as_groups: Vec<String>,
    pub as_uid: Option<String>,
    pub disable_compression: bool,
    pub request_timeout: Option<Duration>,
}

/// All that a login needs.
#[derive(Clone)]
pub struct Settings {
    pub destination: Destination,
    pub route: Route,
    pub cluster: Cluster,
    pub user: User,
    /// Of one request.
    pub timeout: Option<Duration>,
}

/// Which cluster a run talks to. It never changes while the run lasts.
#[derive(Clone, PartialEq)]
pub struct Destination {
    pub context: String,
    pub server: http::Uri,
    /// For the objects that name none.
    pub namespace: String,
}

impl Destination {
    /// The context or, when there is none, the server.
    pub fn name(&self) -> String {
        if self.context.is_empty() { self.server.host().unwrap_or_default().to_owned() } else { self.context.clone() }
    }

    pub fn is_local(&self) -> bool {
        let host = self.server.host().unwrap_or_default();
        let has_private_address =
            host.parse::<std::net::Ipv4Addr>().is_ok_and(|address| address.is_private() || address.is_unspecified());
        let is_private = has_private_address || host.ends_with(".docker.internal") || host.ends_with(".orb.local");
        let has_local_name = LOCAL_CONTEXTS.iter().any(|name| self.context.starts_with(name));
        is_loopback(&self.server) || (is_private && has_local_name)
    }
}

impl ConnectionFlags {
    pub(super) fn timeout(&self) -> Option<Duration> {
        match self.request_timeout {
            None => Some(DEFAULT_TIMEOUT),
            // As in kubectl, a timeout of 0 is none.
            Some(Duration::ZERO) => None,
            timeout => timeout,
        }
    }

    pub(super) fn settings(&self) -> failure::Result<Settings> {
        let all = read_kubeconfig(self.kubeconfig.as_deref()).map_err(Failure::Input)?;
        let names = Names {
            context: given(&self.context),
            cluster: given(&self.cluster),
            user: given(&self.user),
            server: given(&self.server),
        };
        let mut selection = all.select(&names).map_err(Failure::Input)?;
        if let Some(pod) = Pod::find(Path::new(SERVICE_ACCOUNT), variable) {
            pod.fill_in(&mut selection, names.server);
        }
        let Selection { context_name, namespace, mut cluster, mut user } = selection;
        self.override_cluster(&mut cluster);
        self.override_user(&mut user);
        if cluster.server.is_empty() {
            return Err(Failure::Refused(
                problem!("no cluster is configured").help("give `--kubeconfig` or `--context`"),
            ));
        }
        let route = route_to(&cluster, &user).map_err(Failure::Input)?;
        let namespace = match given(&self.namespace).unwrap_or(&namespace) {
            "" => "default".to_owned(),
            name => name.to_owned(),
        };
        let destination = Destination { context: context_name, server: route.server.uri.clone(), namespace };
        Ok(Settings { destination, route, cluster, user, timeout: self.timeout() })
    }

    fn override_cluster(&self, cluster: &mut Cluster) {
        if let Some(server) = given(&self.server) {
            cluster.server = server.to_owned();
            // That name was for the other server.
            cluster.tls_server_name.clear();
        }
        if let Some(name) = given(&self.tls_server_name) {
            cluster.tls_server_name = name.to_owned();
        }
        let authority = file(&self.certificate_authority);
        if self.insecure_skip_tls_verify || authority.is_some() {
            cluster.certificate_authority = authority;
            cluster.insecure_skip_tls_verify = self.insecure_skip_tls_verify;
        }
        cluster.disable_compression |= self.disable_compression;
    }

    fn override_user(&self, user: &mut User) {
        if let Some(certificate) = file(&self.client_certificate) {
            user.client_certificate = Some(certificate);
        }
        if let Some(key) = file(&self.client_key) {
            user.client_key = Some(key);
        }
        if let Some(token) = given(&self.token) {
            user.token = token.to_owned();
            // kubectl would prefer the file even to the flag, and so act as somebody else in silence.
            user.token_file = None;
        }
        if let Some(name) = given(&self.as_user) {
            user.impersonation.user = name.to_owned();
        }
        if let Some(uid) = given(&self.as_uid) {
            user.impersonation.uid = uid.to_owned();
        }
        if !self.as_groups.is_empty() {
            user.impersonation.groups = self.as_groups.iter().map(Into::into).collect();
        }
    }
}

/// To kubectl an empty flag, as in `--context "$UNSET"`, is no flag.
fn given(flag: &Option<String>) -> Option<&str> {
    flag.as_deref().filter(|value| !value.is_empty())
}

fn file(flag: &Option<String>) -> Option<Pem> {
    given(flag).map(|path| Pem::File(path.into()))
}

pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn route_to(cluster: &Cluster, user: &User) -> Result<Route> {
    let server = Url::parse(&cluster.server, default_scheme(cluster, user))
        .filter(|server| matches!(server.scheme(), "http" | "https"))
        .ok_or_else(|| problem!("the cluster's `server` is not an http or https URL"))?;
    let proxy = proxy_for(&server, &cluster.proxy_url, variable)?;
    if !server.is_https() {
        return Ok(Route { server, proxy, trust: Trust::System, tls_server_name: None });
    }
    let trust = match (&cluster.certificate_authority, cluster.insecure_skip_tls_verify) {
        (Some(_), true) => {
            return Err(problem!("the cluster has both a certificate authority and `insecure-skip-tls-verify`")
                .help("keep one of them"));
        }
        (Some(authority), false) => Trust::Authorities(authority.read("certificate-authority")?),
        (None, true) => Trust::Anyone,
        (None, false) => Trust::System,
    };
    let tls_server_name = match cluster.tls_server_name.as_str() {
        "" => None,
        name => Some(
            ServerName::try_from(name.trim_matches(['[', ']']).to_owned())
                .map_err(|_| problem!("the `tls-server-name` {name:?} is not a host name"))?,
        ),
    };
    Ok(Route { server, proxy, trust, tls_server_name })
}

/// kubectl always takes a server with no scheme for plain HTTP. Where the kubeconfig has settings
/// that only TLS would use, that would send Secrets in the clear against its intent.
fn default_scheme(cluster: &Cluster, user: &User) -> &'static str {
    let has_tls_settings = cluster.certificate_authority.is_some() || cluster.insecure_skip_tls_verify;
    let has_token = !user.token.is_empty() || user.token_file.is_some();
    let has_login = !user.username.is_empty() || user.exec.is_some() || user.auth_provider.is_some();
    if has_tls_settings || has_token || has_login || user.client_certificate.is_some() { "https" } else { "http" }
}

/// The Pod that we run in.
struct Pod {
    server: String,
    namespace: String,
    account: PathBuf,
}

impl Pod {
    fn find(account: &Path, variable: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let (host, port) = (variable("KUBERNETES_SERVICE_HOST")?, variable("KUBERNETES_SERVICE_PORT")?);
        if !account.join("token").is_file() {
            return None;
        }
        let host = if host.contains(':') { format!("[{host}]") } else { host };
        let namespace = variable("POD_NAMESPACE").or_else(|| std::fs::read_to_string(account.join("namespace")).ok());
        let namespace = namespace.unwrap_or_default().trim().to_owned();
        Some(Self { server: format!("https://{host}:{port}"), namespace, account: account.to_owned() })
    }

    /// As in kubectl, the Pod's namespace is the default even for a cluster that a kubeconfig names.
    fn fill_in(self, selection: &mut Selection, server_flag: Option<&str>) {
        if selection.namespace.is_empty() {
            selection.namespace = self.namespace;
        }
        if selection.cluster.server.is_empty() && server_flag.is_none() {
            let certificate_authority = Some(Pem::File(self.account.join("ca.crt")));
            let impersonation = selection.user.impersonation.clone();
            selection.context_name.clear();
            selection.cluster = Cluster { server: self.server, certificate_authority, ..Cluster::default() };
            selection.user = User { token_file: Some(self.account.join("token")), impersonation, ..User::default() };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::kubeconfig::Kubeconfig;
    use super::*;

    #[test]
    fn a_pods_token_goes_only_to_the_pods_own_cluster() {
        let account = tempfile::tempdir().unwrap();
        let variable = |name: &str| match name {
            "KUBERNETES_SERVICE_HOST" => Some("fd00::1".to_owned()),
            "KUBERNETES_SERVICE_PORT" => Some("443".to_owned()),
            _ => None,
        };
        assert!(Pod::find(account.path(), variable).is_none(), "it has no token");
        std::fs::write(account.path().join("token"), "token").unwrap();
        std::fs::write(account.path().join("namespace"), "ci\n").unwrap();
        let filled = |server: &str, flag| {
            let mut selection = Kubeconfig::default().select(&Names::default()).unwrap();
            selection.cluster.server = server.to_owned();
            Pod::find(account.path(), variable).unwrap().fill_in(&mut selection, flag);
            assert_eq!(selection.namespace, "ci");
            (selection.cluster.server, selection.user.token_file)
        };
        assert_eq!(filled("", None), ("https://[fd00::1]:443".to_owned(), Some(account.path().join("token"))));
        assert_eq!(filled("https://other", None), ("https://other".to_owned(), None));
        assert_eq!(filled("", Some("https://other")), (String::new(), None));
    }
}
