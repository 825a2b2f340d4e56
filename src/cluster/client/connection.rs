//! From kubectl's flags and the kubeconfig to a client, by kubectl's rules where `kube`'s differ.

use std::path::PathBuf;
use std::time::Duration;

use kube::client::{Body, ConfigExt};
use kube::config::{AuthInfo, Cluster, KubeConfigOptions};
use kube::{Client, Config};
use tower::Layer;

use super::kubeconfig::{Names, Selection, read_kubeconfig};
use crate::cluster::failure::{Failure, Result};
use crate::diagnostic::{problem, with_causes};
use crate::source::is_loopback;

const USER_AGENT: &str = concat!("kubectl-kustomize-watch/", env!("CARGO_PKG_VERSION"));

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

pub struct Connection {
    pub client: Client,
    pub destination: Destination,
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
    pub(super) async fn connect(&self) -> Result<Connection> {
        let all = read_kubeconfig(self.kubeconfig.as_deref()).map_err(Failure::Input)?;
        let names = Names { context: self.context.clone(), cluster: self.cluster.clone(), user: self.user.clone() };
        let mut selection = Selection::new(&all, &names).map_err(Failure::Input)?;
        self.override_cluster(&mut selection.cluster);
        self.override_credentials(&mut selection.user);

        let (context, mut config) = if selection.cluster.server.is_some() {
            (selection.context_name.clone(), config_of(selection).await?)
        } else if std::env::var_os("KUBERNETES_SERVICE_HOST").is_some() {
            (String::new(), Config::incluster().map_err(unusable)?)
        } else {
            return Err(Failure::Refused(problem!("no cluster is configured").help("give --kubeconfig or --context")));
        };
        self.impersonate(&mut config.auth_info);
        // Retries are ours to make, so that they can be seen.
        config.default_retry = false;
        config.disable_compression |= self.disable_compression || is_loopback(&config.cluster_url);
        config.headers.push((http::header::USER_AGENT, http::HeaderValue::from_static(USER_AGENT)));

        let namespaces = [self.namespace.as_deref().unwrap_or_default(), &config.default_namespace];
        let namespace = namespaces.into_iter().find(|name| !name.is_empty()).unwrap_or("default").to_owned();
        let destination = Destination { context, server: config.cluster_url.clone(), namespace };
        Ok(Connection { client: client(config).map_err(unusable)?, destination })
    }

    fn override_cluster(&self, cluster: &mut Cluster) {
        if self.server.is_some() {
            cluster.server = self.server.clone();
            // That name was for the other server.
            cluster.tls_server_name = None;
        }
        if let Some(server) = cluster.server.as_mut().filter(|server| !server.contains("://")) {
            server.insert_str(0, "https://");
        }
        if self.tls_server_name.is_some() {
            cluster.tls_server_name = self.tls_server_name.clone();
        }
        if self.insecure_skip_tls_verify || self.certificate_authority.is_some() {
            cluster.certificate_authority = self.certificate_authority.clone();
            cluster.certificate_authority_data = None;
            cluster.insecure_skip_tls_verify = Some(self.insecure_skip_tls_verify);
        }
    }

    fn override_credentials(&self, user: &mut AuthInfo) {
        if self.client_certificate.is_some() {
            user.client_certificate = self.client_certificate.clone();
            user.client_certificate_data = None;
        }
        if self.client_key.is_some() {
            user.client_key = self.client_key.clone();
            user.client_key_data = None;
        }
        if let Some(token) = &self.token {
            user.token = Some(token.as_str().into());
            user.exec = None;
            user.auth_provider = None;
        }
    }

    fn impersonate(&self, user: &mut AuthInfo) {
        if self.as_user.is_some() {
            user.impersonate = self.as_user.clone();
        }
        if self.as_uid.is_some() {
            user.impersonate_uid = self.as_uid.clone();
        }
        if !self.as_groups.is_empty() {
            user.impersonate_groups = Some(self.as_groups.clone());
        }
    }
}

fn unusable(error: impl std::error::Error) -> Failure {
    Failure::Input(problem!("cannot use the kubeconfig: {}", with_causes(&error)))
}

async fn config_of(selection: Selection) -> Result<Config> {
    let has_own_proxy = selection.cluster.proxy_url.is_some();
    let kubeconfig = selection.into_kubeconfig();
    let mut config =
        Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await.map_err(unusable)?;
    // Go does not use the environment's proxy for this machine.
    if !has_own_proxy && is_loopback(&config.cluster_url) {
        config.proxy_url = None;
    }
    Ok(config)
}

/// `kube` runs a credential plugin three times to make a client, which can mean three logins.
/// When the plugin gives a token, the transport is made without it.
fn client(mut config: Config) -> kube::Result<Client> {
    let authentication = if config.auth_info.exec.is_some() { config.auth_layer()? } else { None };
    let Some(authentication) = authentication else { return Client::try_from(config) };
    config.auth_info.exec = None;
    let transport = Client::try_from(config)?;
    let send = tower::service_fn(move |request: http::Request<Body>| {
        let transport = transport.clone();
        async move { transport.send(request).await.map_err(tower::BoxError::from) }
    });
    Ok(Client::new(authentication.layer(send), "default"))
}
