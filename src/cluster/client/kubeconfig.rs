//! Reading the kubeconfig files, and picking a context from them.
//!
//! As in kubectl, a field that is empty, null or absent is not set, names are matched in their exact
//! case, and unknown fields are passed over. No error quotes a file, since it holds credentials.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::diagnostic::{Result, SourceFile, problem, shown, suggestion};
use crate::source::clean;
use crate::yaml::decode::{Decode, Mode, decode, read_config};
use crate::yaml::{Node, Text, to_text};

/// The extension of a cluster that is handed to a credential plugin.
const PLUGIN_EXTENSION: &str = "client.authentication.k8s.io/exec";

#[derive(Default)]
pub struct Kubeconfig {
    current_context: String,
    pub contexts: Vec<Named<Context>>,
    pub clusters: Vec<Named<Cluster>>,
    pub users: Vec<Named<User>>,
}

pub struct Named<T> {
    pub name: String,
    value: T,
}

#[derive(Clone, Default)]
pub struct Context {
    cluster: String,
    user: String,
    namespace: String,
}

#[derive(Clone, Default)]
pub struct Cluster {
    pub server: String,
    pub tls_server_name: String,
    pub insecure_skip_tls_verify: bool,
    pub certificate_authority: Option<Pem>,
    pub proxy_url: String,
    pub disable_compression: bool,
    pub plugin_config: Option<Node>,
}

#[derive(Clone, Default)]
pub struct User {
    pub client_certificate: Option<Pem>,
    pub client_key: Option<Pem>,
    pub token: String,
    pub token_file: Option<PathBuf>,
    pub username: String,
    pub password: String,
    pub auth_provider: Option<AuthProvider>,
    pub exec: Option<Exec>,
    pub impersonation: Impersonation,
}

#[derive(Clone, Default)]
pub struct Impersonation {
    pub user: String,
    pub uid: String,
    pub groups: Vec<Text>,
    pub extra: BTreeMap<Text, Vec<Text>>,
}

#[derive(Clone)]
pub struct AuthProvider {
    pub name: String,
    pub config: BTreeMap<Text, Text>,
}

/// A credential plugin.
#[derive(Clone)]
pub struct Exec {
    pub command: PathBuf,
    pub args: Vec<Text>,
    pub env: Vec<EnvVar>,
    pub api_version: String,
    pub install_hint: String,
    pub provide_cluster_info: bool,
    pub interactive_mode: String,
}

#[derive(Clone)]
pub struct EnvVar {
    pub name: String,
    pub value: String,
}

/// Certificates or a key.
#[derive(Clone)]
pub enum Pem {
    File(PathBuf),
    Base64(String),
}

/// One context with its cluster and its user.
pub struct Selection {
    /// Empty when the flags alone name a server.
    pub context_name: String,
    pub namespace: String,
    pub cluster: Cluster,
    pub user: User,
}

/// The names that flags give, in place of the kubeconfig's own choices.
#[derive(Default)]
pub struct Names<'a> {
    pub context: Option<&'a str>,
    pub cluster: Option<&'a str>,
    pub user: Option<&'a str>,
    pub server: Option<&'a str>,
}

impl Pem {
    /// `field` is its name in a kubeconfig.
    pub fn read(&self, field: &str) -> Result<Vec<u8>> {
        match self {
            Self::File(path) => {
                std::fs::read(path).map_err(|error| problem!("cannot read the {field} {}: {error}", shown(path)))
            }
            Self::Base64(text) => STANDARD
                .decode(text.split_whitespace().collect::<String>())
                .map_err(|_| problem!("the kubeconfig's `{field}-data` is not base64")),
        }
    }
}

/// The merged kubeconfig files. Of those in `KUBECONFIG`, missing ones are passed over.
pub fn read_kubeconfig(explicit: Option<&Path>) -> Result<Kubeconfig> {
    let paths = match explicit {
        Some(path) if !path.as_os_str().is_empty() => vec![path.to_owned()],
        _ => default_paths(),
    };
    let mut merged = Kubeconfig::default();
    for path in paths {
        let unreadable = |error| problem!("cannot read the kubeconfig {}: {error}", shown(&path));
        let bytes = std::fs::read(&path).map_err(unreadable)?;
        merged.add(Kubeconfig::parse(&crate::source::absolute(&path).map_err(unreadable)?, &bytes)?);
    }
    Ok(merged)
}

fn default_paths() -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = match std::env::var_os("KUBECONFIG") {
        Some(list) if !list.is_empty() => std::env::split_paths(&list).collect(),
        _ => dirs::home_dir().map(|home| home.join(".kube/config")).into_iter().collect(),
    };
    // A file that may be there, but cannot be looked at, must not give way to the next one's context.
    paths.retain(|path| path.try_exists().unwrap_or(true));
    paths
}

impl Kubeconfig {
    fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let invalid = format!("the kubeconfig {} is not valid", shown(path));
        let file = SourceFile::with_secrecy(path, to_text(path, bytes)?, true);
        // The parser's own message may quote the file.
        let node = read_config(&file).map_err(|error| problem!("{invalid} YAML").at(&error.mark))?;
        let top = Section { node: &node, folder: path.parent().unwrap_or(path) };
        top.kubeconfig().map_err(|error| error.while_doing(invalid))
    }

    /// The first file that has a name decides all that the name stands for.
    fn add(&mut self, later: Self) {
        if self.current_context.is_empty() {
            self.current_context = later.current_context;
        }
        add_new(&mut self.contexts, later.contexts);
        add_new(&mut self.clusters, later.clusters);
        add_new(&mut self.users, later.users);
    }

    pub fn select(&self, names: &Names) -> Result<Selection> {
        let context_name = names.context.unwrap_or(&self.current_context);
        let context = lookup("context", context_name, &self.contexts)?;
        let cluster = match lookup("cluster", names.cluster.unwrap_or(&context.cluster), &self.clusters) {
            // As in kubectl, flags may stand in for a cluster that only the context names.
            Err(_) if names.cluster.is_none() && names.server.is_some() => Cluster::default(),
            found => found?,
        };
        let user = match names.user {
            Some(name) => lookup("user", name, &self.users)?,
            // kubectl lets a context name a user that is not there, and flags may give the credentials.
            None => lookup("user", &context.user, &self.users).unwrap_or_default(),
        };
        Ok(Selection { context_name: context_name.to_owned(), namespace: context.namespace, cluster, user })
    }
}

fn add_new<T>(known: &mut Vec<Named<T>>, later: Vec<Named<T>>) {
    for entry in later {
        if !known.iter().any(|earlier| earlier.name == entry.name) {
            known.push(entry);
        }
    }
}

/// An entry with no name is a real one, which stands wherever no name is given.
fn lookup<T: Clone + Default>(what: &str, name: &str, entries: &[Named<T>]) -> Result<T> {
    match entries.iter().find(|entry| entry.name == name) {
        Some(entry) => Ok(entry.value.clone()),
        None if name.is_empty() => Ok(T::default()),
        None => {
            let hint = suggestion(name, entries.iter().map(|entry| entry.name.as_str()));
            Err(problem!("the kubeconfig has no {what} {name:?}").help_if(hint))
        }
    }
}

/// A mapping in a kubeconfig file.
struct Section<'a> {
    node: &'a Node,
    /// What relative paths start from.
    folder: &'a Path,
}

impl Section<'_> {
    fn get<T: Decode>(&self, name: &str) -> Result<T> {
        if !self.node.is_null() && self.node.as_map().is_none() {
            return Err(problem!("expected a mapping, found {}", self.node.describe()).at(self.node.mark()));
        }
        let Some(value) = self.node.get(name) else { return Ok(T::default()) };
        decode(value, Mode::Strict).map_err(|error| error.while_doing(format!("`{name}`")))
    }

    fn text(&self, name: &str) -> Result<String> {
        Ok(self.get::<Text>(name)?.into())
    }

    fn path(&self, name: &str) -> Result<Option<PathBuf>> {
        let path = self.text(name)?;
        if path.is_empty() {
            return Ok(None);
        }
        let is_absolute = Path::new(&path).is_absolute();
        Ok(Some(if is_absolute { path.into() } else { clean(&self.folder.join(path)) }))
    }

    fn pem(&self, name: &str) -> Result<Option<Pem>> {
        let data = self.text(&format!("{name}-data"))?;
        if data.is_empty() { Ok(self.path(name)?.map(Pem::File)) } else { Ok(Some(Pem::Base64(data))) }
    }

    fn section<T>(&self, name: &str, read: fn(&Section) -> Result<T>) -> Result<Option<T>> {
        let Some(node) = self.get::<Option<Node>>(name)? else { return Ok(None) };
        read(&Section { node: &node, folder: self.folder }).map(Some)
    }

    /// The list `{what}s`, whose items have a `name` and a `{what}`.
    fn named<T: Default>(&self, what: &str, read: fn(&Section) -> Result<T>) -> Result<Vec<Named<T>>> {
        let mut entries: Vec<Named<T>> = Vec::new();
        for node in self.get::<Vec<Node>>(&format!("{what}s"))? {
            let item = Section { node: &node, folder: self.folder };
            let name = item.text("name")?;
            if entries.iter().any(|earlier| earlier.name == name) {
                return Err(problem!("two {what}s are named {name:?}").at(node.mark()));
            }
            entries.push(Named { name, value: item.section(what, read)?.unwrap_or_default() });
        }
        Ok(entries)
    }

    fn kubeconfig(&self) -> Result<Kubeconfig> {
        Ok(Kubeconfig {
            current_context: self.text("current-context")?,
            contexts: self.named("context", context)?,
            clusters: self.named("cluster", cluster)?,
            users: self.named("user", user)?,
        })
    }
}

fn context(fields: &Section) -> Result<Context> {
    Ok(Context { cluster: fields.text("cluster")?, user: fields.text("user")?, namespace: fields.text("namespace")? })
}

fn cluster(fields: &Section) -> Result<Cluster> {
    let extensions: Vec<Node> = fields.get("extensions")?;
    let for_plugin = extensions.iter().find(|extension| extension.text_at(&["name"]) == PLUGIN_EXTENSION);
    Ok(Cluster {
        server: fields.text("server")?,
        tls_server_name: fields.text("tls-server-name")?,
        insecure_skip_tls_verify: fields.get("insecure-skip-tls-verify")?,
        certificate_authority: fields.pem("certificate-authority")?,
        proxy_url: fields.text("proxy-url")?,
        disable_compression: fields.get("disable-compression")?,
        plugin_config: for_plugin.and_then(|extension| extension.get("extension")).cloned(),
    })
}

fn user(fields: &Section) -> Result<User> {
    Ok(User {
        client_certificate: fields.pem("client-certificate")?,
        client_key: fields.pem("client-key")?,
        token: fields.text("token")?,
        token_file: fields.path("tokenFile")?,
        username: fields.text("username")?,
        password: fields.text("password")?,
        auth_provider: fields.section("auth-provider", auth_provider)?,
        exec: fields.section("exec", exec)?,
        impersonation: Impersonation {
            user: fields.text("as")?,
            uid: fields.text("as-uid")?,
            groups: fields.get("as-groups")?,
            extra: fields.get("as-user-extra")?,
        },
    })
}

fn auth_provider(fields: &Section) -> Result<AuthProvider> {
    Ok(AuthProvider { name: fields.text("name")?, config: fields.get("config")? })
}

fn exec(fields: &Section) -> Result<Exec> {
    let command = fields.text("command")?;
    let is_on_path = !command.contains(std::path::is_separator);
    let mut env = Vec::new();
    for node in fields.get::<Vec<Node>>("env")? {
        let variable = Section { node: &node, folder: fields.folder };
        env.push(EnvVar { name: variable.text("name")?, value: variable.text("value")? });
    }
    Ok(Exec {
        command: if is_on_path { command.into() } else { fields.path("command")?.unwrap_or_default() },
        args: fields.get("args")?,
        env,
        api_version: fields.text("apiVersion")?,
        install_hint: fields.text("installHint")?,
        provide_cluster_info: fields.get("provideClusterInfo")?,
        interactive_mode: fields.text("interactiveMode")?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Result<Kubeconfig> {
        Kubeconfig::parse(Path::new("/home/me/config"), text.as_bytes())
    }

    #[test]
    fn the_first_file_decides_a_whole_entry_and_an_empty_current_context_decides_nothing() {
        let mut merged = parsed("{current-context: '', clusters: [{name: c, cluster: {server: first}}]}").unwrap();
        let later = "{current-context: x, contexts: [{name: x, context: {cluster: c}}],
            clusters: [{name: c, cluster: {server: second, insecure-skip-tls-verify: true}}]}";
        merged.add(parsed(later).unwrap());
        let Selection { context_name, cluster, .. } = merged.select(&Names::default()).unwrap();
        assert_eq!((&*context_name, &*cluster.server, cluster.insecure_skip_tls_verify), ("x", "first", false));
    }

    #[test]
    fn an_error_quotes_nothing_of_the_file() {
        for user in ["{token: *hush}", "{token: [hush]}", "hush", "{token: 'hush}", "{as-groups: hush}"] {
            let error = parsed(&format!("users: [{{name: u, user: {user}}}]")).err().unwrap();
            assert!(error.message.contains("is not valid") && !error.message.contains("hush"), "{}", error.message);
            assert_eq!(error.mark.as_ref().unwrap().place().excerpt, None);
        }
    }
}
