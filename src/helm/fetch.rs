//! Charts from repositories and registries, kept in the user's cache.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use super::{Helm, complaint};
use crate::diagnostic::{Code, Result, problem};
use crate::source::{File, Network, cache_folder, program, store_in_cache};

/// How long a range stands for the version that it was last found to mean.
const RANGE_LASTS: Duration = Duration::from_secs(600);

/// The digest of the manifest or nothing, a line feed, and the archive. As one file it is replaced in one step.
const CACHED_FILE: &str = "package";

static EXACT_VERSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^v?\d+\.\d+\.\d+([-+][\w.+-]*)?$").expect("it is valid"));

#[derive(Clone, Debug)]
pub struct Address {
    /// Of a repository or, with `oci://`, of the chart itself, which may end in a digest.
    pub url: String,
    pub name: String,
    /// Or a range. Empty with a digest.
    pub version: String,
    pub is_plain_http: bool,
}

#[derive(Clone)]
pub struct Package {
    pub archive: File,
    /// In hexadecimal. Empty unless it is from a registry.
    pub digest: String,
}

#[derive(serde::Deserialize)]
pub(super) struct Repository {
    name: String,
    url: String,
}

impl Address {
    /// `url` is that of a repository, or of a folder in a registry.
    pub fn new(url: &str, name: &str, version: &str) -> Self {
        let url = url.trim_end_matches('/');
        Self {
            url: if url.starts_with("oci://") { format!("{url}/{name}") } else { url.to_owned() },
            name: name.to_owned(),
            version: if version.is_empty() { "*" } else { version }.to_owned(),
            is_plain_http: false,
        }
    }

    pub fn is_exact(&self) -> bool {
        self.version.is_empty() || EXACT_VERSION.is_match(&self.version)
    }

    fn check(&self) -> Result<()> {
        let Some(("http" | "https" | "oci", rest)) = self.url.split_once("://") else {
            return Err(problem!("the URL of a chart starts with https://, http:// or oci://"));
        };
        if rest.split('/').next().is_some_and(|host| host.contains('@')) {
            let error = problem!("the URL of the chart has a login, which would show on helm's command line");
            return Err(error.secret(true).help("take it out, and use `helm repo add` or `helm registry login`"));
        }
        Ok(())
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the chart {}", format!("{} {}", self.name, self.version).trim_end())
    }
}

impl Helm {
    pub fn fetch(&self, address: &Address) -> Result<Package> {
        address.check()?;
        self.packages.get(&format!("{address:?}"), || {
            let folder = cache_folder("chart-packages", &[&address.url, &address.name, &address.version])?;
            let path = folder.join(CACHED_FILE);
            let age = path.metadata().and_then(|file| file.modified()).map(|time| time.elapsed().unwrap_or_default());
            match (age, self.network) {
                (Ok(_), Network::Offline) => {}
                (Ok(age), Network::Online) if address.is_exact() || age < RANGE_LASTS => {}
                (Err(_), Network::Offline) => {
                    let error = problem!("{address} is not in the cache").code(Code::NotCached);
                    return Err(error.help("run once without `--offline`"));
                }
                (age, Network::Online) => {
                    let pulled = self.pull(address, &folder).map_err(|error| {
                        let help = age.is_ok().then_some("`--offline` uses the copy in the cache");
                        complaint::tidy(error).while_doing(format!("cannot fetch {address}")).help_if(help)
                    });
                    store_in_cache(&folder, CACHED_FILE, &pulled.map_err(|error| error.code(Code::ChartUnavailable))?)?;
                }
            }
            let bytes =
                std::fs::read(&path).map_err(|error| problem!("cannot read {address} in the cache: {error}"))?;
            let mut parts = bytes.splitn(2, |byte| *byte == b'\n');
            let digest = String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned();
            Ok(Package { digest, archive: File::new(format!("<{address}>"), parts.next().unwrap_or_default()) })
        })
    }

    /// Gives the content of a [`CACHED_FILE`].
    fn pull(&self, address: &Address, folder: &Path) -> Result<Vec<u8>> {
        let cannot_store = |error| problem!("cannot write to the cache: {error}");
        let scratch = tempfile::tempdir_in(folder).map_err(cannot_store)?;
        // The indexes of the user's own helm stay as they are.
        let indexes = tempfile::tempdir_in(folder).map_err(cannot_store)?;
        let helm = || {
            let mut command = self.command();
            command.env("HELM_REPOSITORY_CACHE", indexes.path());
            command
        };
        let mut pull = helm();
        pull.args(["pull", "--destination"]).arg(scratch.path());
        if !address.version.is_empty() {
            pull.arg(format!("--version={}", address.version));
        }
        if address.url.starts_with("oci://") {
            pull.args(address.is_plain_http.then_some("--plain-http")).args(["--", &address.url]);
        } else if let Some(known) = self.added_repository(&address.url) {
            // Only by its name does helm use a repository's login.
            program::run(helm().args(["repo", "update", "--", &known.name]), &[], None)?;
            pull.arg("--").arg(format!("{}/{}", known.name, address.name));
        } else {
            pull.arg(format!("--repo={}", address.url)).args(["--", &address.name]);
        }
        let said = program::run_for_all_it_says(&mut pull)?;
        let digest = said.split_once("Digest: sha256:").and_then(|(_, rest)| rest.split_whitespace().next());
        let archive = std::fs::read_dir(scratch.path()).map_err(cannot_store)?.flatten().next();
        let archive = archive.ok_or_else(|| problem!("helm has written no archive"))?;
        let content = std::fs::read(archive.path()).map_err(cannot_store)?;
        Ok([digest.unwrap_or_default().as_bytes(), b"\n", &content].concat())
    }

    fn added_repository(&self, url: &str) -> Option<&Repository> {
        let all = self.repositories.get_or_init(|| {
            // Helm 3 fails when there are none.
            let listing = program::run(self.command().args(["repo", "list", "--output=json"]), &[], None);
            serde_json::from_slice(&listing.unwrap_or_default()).unwrap_or_default()
        });
        all.iter().find(|repository| repository.url.trim_end_matches('/') == url)
    }
}
