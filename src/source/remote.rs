//! Remote repositories and files, kept in the user's cache folder and fetched once a run.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::digest::short_digest;
use super::disk::real_path;
use super::files::read_limited;
use super::git::git_in;
use super::program;
use super::repo_url::{RepoUrl, without_credentials};
use crate::diagnostic::{Code, Diagnostic, Result, problem, shown, with_causes};
use crate::parallel::lock;

const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(60);

const USE_CACHE: &str = "`--offline` uses the copy in the cache";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Network {
    Online,
    Offline,
}

/// Each is locked during a fetch, so that two renders do not fetch the same.
#[derive(Default)]
pub(super) struct Remotes {
    clones: Mutex<FxHashMap<PathBuf, PathBuf>>,
    downloads: Mutex<FxHashMap<String, Arc<[u8]>>>,
}

/// The top of the cache, which may not exist yet. `v1` is the version of the layout.
pub fn cache_home() -> Result<PathBuf> {
    let home = std::env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
        .or_else(dirs::cache_dir);
    let home = home.ok_or_else(|| problem!("there is no cache folder").help("set XDG_CACHE_HOME"))?;
    Ok(home.join("kustomize-watch/v1"))
}

/// The cache's folder for the thing that `identity` describes.
pub fn cache_folder(kind: &str, identity: &[&str]) -> Result<PathBuf> {
    let folder = cache_home()?.join(kind).join(short_digest(identity.join("\0"), 16));
    let mut builder = fs::DirBuilder::new();
    // A private repository's content is for this user alone.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(&folder)
        .and_then(|()| real_path(&folder))
        .map_err(|error| cannot_write(&folder, &error))
}

fn cannot_write(path: &Path, error: &std::io::Error) -> Diagnostic {
    problem!("cannot write to the cache at {}: {error}", shown(path))
}

fn not_cached(what: impl std::fmt::Display) -> Diagnostic {
    problem!("{what} is not in the cache").code(Code::NotCached).help("run once without `--offline`")
}

/// Another run may be reading the file, so it is replaced whole.
pub fn store_in_cache(folder: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        std::io::Write::write_all(&mut file, bytes)?;
        file.persist(folder.join(name)).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| cannot_write(folder, &error))
}

impl Remotes {
    pub fn download(&self, url: &str, network: Network) -> Result<Arc<[u8]>> {
        let mut downloads = lock(&self.downloads);
        if let Some(bytes) = downloads.get(url) {
            return Ok(Arc::clone(bytes));
        }
        let folder = cache_folder("http", &[url])?;
        let name = without_credentials(url);
        let bytes: Arc<[u8]> = match network {
            Network::Offline => fs::read(folder.join("content")).map_err(|_| not_cached(&name))?.into(),
            Network::Online => {
                let bytes = get(url).map_err(|why| {
                    let is_cached = folder.join("content").exists();
                    problem!("cannot fetch {name}: {}", why.replace(url, &name)).help_if(is_cached.then_some(USE_CACHE))
                })?;
                store_in_cache(&folder, "content", &bytes)?;
                bytes.into()
            }
        };
        downloads.insert(url.to_owned(), Arc::clone(&bytes));
        Ok(bytes)
    }

    /// A checkout of `url`. Each commit has a folder of its own, which never changes once it is there.
    pub fn clone_of(&self, url: &RepoUrl, network: Network) -> Result<PathBuf> {
        let submodules = if url.submodules { "submodules" } else { "" };
        let folder = cache_folder("git", &[&url.repository, &url.reference, submodules])?;
        let mut clones = lock(&self.clones);
        if let Some(checkout) = clones.get(&folder) {
            return Ok(checkout.clone());
        }
        let cached = fs::read_to_string(folder.join("commit"))
            .ok()
            .filter(|commit| !commit.is_empty() && folder.join(commit).is_dir());
        let commit = match cached {
            Some(commit) if network == Network::Offline || commit == url.reference => commit,
            None if network == Network::Offline => return Err(not_cached(url)),
            _ => fetch(url, &folder).map_err(|error| {
                error.while_doing(format!("cannot fetch {url}")).help_if(cached.is_some().then_some(USE_CACHE))
            })?,
        };
        let checkout = folder.join(commit);
        clones.insert(folder, checkout.clone());
        Ok(checkout)
    }
}

/// Whether a URL names this machine. Go's programs never use a proxy to reach it.
pub fn is_loopback(uri: &http::Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
}

fn get(url: &str) -> Result<Vec<u8>, String> {
    #[expect(deprecated, reason = "ring builds on every platform without cmake")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = ureq::tls::TlsConfig::builder()
        .root_certs(ureq::tls::RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider.into())
        .build();
    let mut config = ureq::Agent::config_builder().tls_config(tls).timeout_global(Some(DOWNLOAD_TIMEOUT));
    if url.parse().is_ok_and(|uri| is_loopback(&uri)) {
        config = config.proxy(None);
    }
    let response = config.build().new_agent().get(url).call().map_err(|error| with_causes(&error))?;
    read_limited(response.into_body().into_reader(), 0)
}

/// Checks the reference out under `folder`, and gives its commit.
fn fetch(url: &RepoUrl, folder: &Path) -> Result<String> {
    if url.reference.starts_with(['-', '+', '^']) || url.reference.contains([':', '*']) {
        return Err(problem!("{:?} is not the name of a branch, a tag or a commit", url.reference));
    }
    let work = tempfile::tempdir_in(folder).map_err(|error| cannot_write(folder, &error))?;
    let git = |arguments: &[&str]| {
        let mut command = git_in(work.path());
        command.args(["-c", "protocol.ext.allow=never"]).args(arguments);
        let hidden = without_credentials(&url.repository);
        program::run(&mut command, &[], Some(url.timeout))
            .map_err(|error| problem!("{}", error.message.replace(&url.repository, &hidden)))
    };
    git(&["init", "--quiet"])?;
    git(&["remote", "add", "--", "origin", &url.repository])?;
    let reference = if url.reference.is_empty() { "HEAD" } else { &url.reference };
    git(&["fetch", "--quiet", "--depth=1", "--", "origin", reference])?;
    let commit = String::from_utf8_lossy(&git(&["rev-parse", "FETCH_HEAD^{commit}"])?).trim().to_owned();
    let checkout = folder.join(&commit);
    if !checkout.is_dir() {
        git(&["checkout", "--quiet", "FETCH_HEAD"])?;
        if url.submodules {
            git(&["submodule", "update", "--quiet", "--init", "--recursive"])?;
        }
        // The configuration has the URL, with any password in it.
        let moved = fs::remove_dir_all(work.path().join(".git")).and_then(|()| fs::rename(work.path(), &checkout));
        // Another run may have got there first.
        if let Err(error) = moved
            && !checkout.is_dir()
        {
            return Err(cannot_write(folder, &error));
        }
    }
    store_in_cache(folder, "commit", commit.as_bytes())?;
    Ok(commit)
}
