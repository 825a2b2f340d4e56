//! Reading the kubeconfig files, and picking a context from them.

use std::path::{Path, PathBuf};

use kube::config::{
    AuthInfo, Cluster, Context, Kubeconfig, KubeconfigError, NamedAuthInfo, NamedCluster, NamedContext,
};

use crate::diagnostic::{Diagnostic, Result, problem, shown, suggestion};

/// One context with its cluster and its user.
pub struct Selection {
    /// Empty when the flags alone name a server.
    pub context_name: String,
    pub namespace: Option<String>,
    pub cluster: Cluster,
    pub user: AuthInfo,
}

/// The names that flags give, in place of the kubeconfig's own choices.
#[derive(Clone, Default)]
pub struct Names {
    pub context: Option<String>,
    pub cluster: Option<String>,
    pub user: Option<String>,
}

/// The merged kubeconfig files. Of those in `KUBECONFIG`, missing ones are passed over.
pub fn read_kubeconfig(explicit: Option<&Path>) -> Result<Kubeconfig> {
    let paths = explicit.map_or_else(default_paths, |path| vec![path.to_owned()]);
    let mut merged = Kubeconfig::default();
    for path in paths {
        let next = Kubeconfig::read_from(&path).and_then(|next| merged.merge(next));
        merged = next.map_err(|error| unreadable(&path, error))?;
    }
    Ok(merged)
}

fn default_paths() -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = match std::env::var_os("KUBECONFIG") {
        Some(list) if !list.is_empty() => std::env::split_paths(&list).collect(),
        _ => dirs::home_dir().map(|home| home.join(".kube/config")).into_iter().collect(),
    };
    paths.retain(|path| path.exists());
    paths
}

fn unreadable(path: &Path, error: KubeconfigError) -> Diagnostic {
    match error {
        KubeconfigError::ReadConfig(error, _) => problem!("cannot read the kubeconfig {}: {error}", shown(path)),
        // The parser's message quotes the file, which holds credentials.
        _ => problem!("the kubeconfig {} is not valid", shown(path)).help("kubectl config view tells more"),
    }
}

fn named<'a, T>(what: &str, name: &str, items: &'a [T], name_of: fn(&T) -> &str) -> Result<&'a T> {
    let missing =
        || problem!("the kubeconfig has no {what} {name:?}").help_if(suggestion(name, items.iter().map(name_of)));
    items.iter().find(|item| name_of(item) == name).ok_or_else(missing)
}

impl Selection {
    pub fn new(all: &Kubeconfig, names: &Names) -> Result<Self> {
        let context_name = names.context.clone().or(all.current_context.clone()).unwrap_or_default();
        let context = match context_name.as_str() {
            "" => None,
            name => named("context", name, &all.contexts, |context| &context.name)?.context.clone(),
        };
        let context = context.unwrap_or_default();
        let cluster = match names.cluster.as_ref().unwrap_or(&context.cluster).as_str() {
            "" => None,
            name => named("cluster", name, &all.clusters, |cluster| &cluster.name)?.cluster.clone(),
        };
        let user = match &names.user {
            Some(name) => Some(named("user", name, &all.auth_infos, |user| &user.name)?),
            None => all.auth_infos.iter().find(|user| Some(&user.name) == context.user.as_ref()),
        };
        Ok(Self {
            context_name,
            namespace: context.namespace,
            cluster: cluster.unwrap_or_default(),
            user: user.and_then(|user| user.auth_info.clone()).unwrap_or_default(),
        })
    }

    /// A kubeconfig that has this and nothing else.
    pub fn into_kubeconfig(self) -> Kubeconfig {
        let name = || "one".to_owned();
        let context = Context { cluster: name(), user: Some(name()), namespace: self.namespace, ..Context::default() };
        Kubeconfig {
            clusters: vec![NamedCluster { name: name(), cluster: Some(self.cluster), ..Default::default() }],
            auth_infos: vec![NamedAuthInfo { name: name(), auth_info: Some(self.user), ..Default::default() }],
            contexts: vec![NamedContext { name: name(), context: Some(context), ..Default::default() }],
            current_context: Some(name()),
            ..Kubeconfig::default()
        }
    }
}
