//! From kubectl's flags and the kubeconfig to a client, by kubectl's rules where `kube`'s differ.

use std::path::PathBuf;
use std::time::Duration;

use kube::client::{Body, ConfigExt};
use kube::config::{Context, KubeConfigOptions, Kubeconfig, NamedAuthInfo, NamedCluster, NamedContext};
use kube::{Client, Config};
use tower::Layer;

use crate::diagnostic::{Result, problem, shown, suggestion, with_causes};
use crate::source::is_loopback;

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
    pub insecure: bool,
    pub client_certificate: Option<String>,
    pub client_key: Option<String>,
    pub token: Option<String>,
    pub as_user: Option<String>,
    pub as_groups: Vec<String>,
    pub as_uid: Option<String>,
    pub no_compression: bool,
    pub request_timeout: Option<Duration>,
}

/// Which cluster a run talks to. It never changes while the run lasts.
#[derive(Clone, PartialEq)]
pub struct Destination {
    pub context: String,
    pub server: http::Uri,
    pub namespace: String,
}

/// The names that the tools for local clusters give their contexts.
const LOCAL_CONTEXTS: [&str; 8] =
    ["kind-", "k3d-", "minikube", "docker-desktop", "rancher-desktop", "orbstack", "colima", "microk8s"];

impl Destination {
    /// The context or, when there is none, the server.
    pub fn name(&self) -> String {
        if self.context.is_empty() { self.server.host().unwrap_or_default().to_owned() } else { self.context.clone() }
    }

    pub fn is_local(&self) -> bool {
        let host = self.server.host().unwrap_or_default();
        let is_private =
            host.parse::<std::net::Ipv4Addr>().is_ok_and(|address| address.is_private() || address.is_unspecified())
                || host.ends_with(".docker.internal")
                || host.ends_with(".orb.local");
        is_loopback(&self.server) || is_private && LOCAL_CONTEXTS.iter().any(|name| self.context.starts_with(name))
    }
}

/// The merged kubeconfig files. Of those in `KUBECONFIG`, missing ones are passed over.
pub fn read_kubeconfig(explicit: Option<&PathBuf>) -> Result<Kubeconfig> {
    let listed = std::env::var_os("KUBECONFIG")
        .filter(|list| !list.is_empty())
        .map(|list| std::env::split_paths(&list).collect());
    let found = || {
        listed
            .unwrap_or_else(|| Vec::from_iter(dirs::home_dir().map(|home| home.join(".kube/config"))))
            .into_iter()
            .filter(|path| path.exists())
            .collect()
    };
    explicit.map_or_else(found, |path| vec![path.clone()]).iter().try_fold(Kubeconfig::default(), |merged, path| {
        Kubeconfig::read_from(path).and_then(|next| merged.merge(next)).map_err(|error| match error {
            // The parser's message quotes the file, which holds credentials.
            kube::config::KubeconfigError::ReadConfig(error, _) => {
                problem!("cannot read the kubeconfig {}: {error}", shown(path))
            }
            _ => problem!("the kubeconfig {} is not valid", shown(path)).help("kubectl config view tells more"),
        })
    })
}

fn named<'a, T>(what: &str, name: &str, items: &'a [T], name_of: fn(&T) -> &str) -> Result<&'a T> {
    let missing =
        || problem!("the kubeconfig has no {what} {name:?}").help_if(suggestion(name, items.iter().map(name_of)));
    items.iter().find(|item| name_of(item) == name).ok_or_else(missing)
}

impl ConnectionFlags {
    /// A kubeconfig of one context, with the flags laid over it. `None` if nothing names a server.
    fn effective(&self) -> Result<Option<(String, Kubeconfig)>> {
        let all = read_kubeconfig(self.kubeconfig.as_ref())?;
        let name = self.context.clone().or(all.current_context.clone()).unwrap_or_default();
        let context = if name.is_empty() {
            None
        } else {
            named("context", &name, &all.contexts, |context| &context.name)?.context.clone()
        }
        .unwrap_or_default();
        let mut cluster = match self.cluster.as_ref().unwrap_or(&context.cluster) {
            name if name.is_empty() => None,
            name => named("cluster", name, &all.clusters, |cluster| &cluster.name)?.cluster.clone(),
        }
        .unwrap_or_default();
        let mut user = match &self.user {
            Some(name) => named("user", name, &all.auth_infos, |user| &user.name)?.auth_info.clone(),
            None => all
                .auth_infos
                .iter()
                .find(|user| Some(&user.name) == context.user.as_ref())
                .and_then(|user| user.auth_info.clone()),
        }
        .unwrap_or_default();

        let Some(server) = self.server.clone().or(cluster.server.take()) else { return Ok(None) };
        cluster.server = Some(if server.contains("://") { server } else { format!("https://{server}") });
        if self.insecure || self.certificate_authority.is_some() {
            (cluster.certificate_authority, cluster.certificate_authority_data) =
                (self.certificate_authority.clone(), None);
            cluster.insecure_skip_tls_verify = Some(self.insecure);
        }
        cluster.tls_server_name =
            self.tls_server_name.clone().or(cluster.tls_server_name.filter(|_| self.server.is_none()));
        if self.client_certificate.is_some() {
            (user.client_certificate, user.client_certificate_data) = (self.client_certificate.clone(), None);
        }
        if self.client_key.is_some() {
            (user.client_key, user.client_key_data) = (self.client_key.clone(), None);
        }
        if let Some(token) = &self.token {
            (user.token, user.exec, user.auth_provider) = (Some(token.as_str().into()), None, None);
        }
        let context = Context { cluster: "one".into(), user: Some("one".into()), ..context };
        Ok(Some((
            name,
            Kubeconfig {
                clusters: vec![NamedCluster { name: "one".into(), cluster: Some(cluster), ..Default::default() }],
                auth_infos: vec![NamedAuthInfo { name: "one".into(), auth_info: Some(user), ..Default::default() }],
                contexts: vec![NamedContext { name: "one".into(), context: Some(context), ..Default::default() }],
                current_context: Some("one".into()),
                ..Kubeconfig::default()
            },
        )))
    }

    pub async fn connect(&self) -> Result<(Client, Destination)> {
        let unusable = |error: &dyn std::error::Error| problem!("cannot use the kubeconfig: {}", with_causes(error));
        let (context, mut config) = match self.effective()? {
            Some((context, kubeconfig)) => {
                let has_own_proxy = kubeconfig
                    .clusters
                    .iter()
                    .flat_map(|named| &named.cluster)
                    .any(|cluster| cluster.proxy_url.is_some());
                let mut config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default())
                    .await
                    .map_err(|error| unusable(&error))?;
                config.proxy_url =
                    config.proxy_url.take().filter(|_| has_own_proxy || !is_loopback(&config.cluster_url));
                (context, config)
            }
            None if std::env::var_os("KUBERNETES_SERVICE_HOST").is_some() => {
                (String::new(), Config::incluster().map_err(|error| unusable(&error))?)
            }
            None => {
                return Err(problem!("no cluster is configured").by_cluster().help("give --kubeconfig or --context"));
            }
        };
        let user = &mut config.auth_info;
        user.impersonate = self.as_user.clone().or(user.impersonate.take());
        user.impersonate_uid = self.as_uid.clone().or(user.impersonate_uid.take());
        user.impersonate_groups =
            Some(self.as_groups.clone()).filter(|groups| !groups.is_empty()).or(user.impersonate_groups.take());
        // Retries are ours to make, so that they can be seen.
        config.default_retry = false;
        config.disable_compression |= self.no_compression || is_loopback(&config.cluster_url);
        config.headers.push((
            http::header::USER_AGENT,
            http::HeaderValue::from_static(concat!("kubectl-kustomize-watch/", env!("CARGO_PKG_VERSION"))),
        ));
        let namespace = self
            .namespace
            .clone()
            .filter(|name| !name.is_empty())
            .or(Some(config.default_namespace.clone()).filter(|name| !name.is_empty()));
        let destination = Destination {
            context,
            server: config.cluster_url.clone(),
            namespace: namespace.unwrap_or("default".into()),
        };
        Ok((client(config).map_err(|error| unusable(&error))?, destination))
    }
}

/// `kube` runs a credential plugin three times to make a client, which can mean three logins.
/// When the plugin gives a token, the transport is made without it.
fn client(mut config: Config) -> kube::Result<Client> {
    let Some(authentication) = config.auth_info.exec.is_some().then(|| config.auth_layer()).transpose()?.flatten()
    else {
        return Client::try_from(config);
    };
    config.auth_info.exec = None;
    let transport = Client::try_from(config)?;
    let send = tower::service_fn(move |request: http::Request<Body>| {
        let transport = transport.clone();
        async move { transport.send(request).await.map_err(tower::BoxError::from) }
    });
    Ok(Client::new(authentication.layer(send), "default"))
}
