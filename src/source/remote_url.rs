//! The address of a Git repository, in one form for all its spellings.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::path::clean;

/// The hosts that only serve another's repositories over SSH.
const SSH_HOSTS: [(&str, &str); 4] = [
    ("ssh.github.com", "github.com"),
    ("altssh.gitlab.com", "gitlab.com"),
    ("altssh.bitbucket.org", "bitbucket.org"),
    ("ssh.dev.azure.com", "dev.azure.com"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RemoteUrl {
    /// Without the scheme, the user and the port, which differ between SSH and HTTPS.
    Hosted {
        host: String,
        path: String,
    },
    Local(PathBuf),
}

/// The parts of a URL that Git would reach with `ssh`, as they are written.
pub(super) struct SshAddress<'a> {
    pub host: &'a str,
    pub path: &'a str,
}

impl<'a> SshAddress<'a> {
    pub fn of(url: &'a str) -> Option<Self> {
        let (authority, path) = match url.split_once("://") {
            Some(("ssh" | "git+ssh" | "ssh+git", address)) => address.split_once('/')?,
            Some(_) => return None,
            None => split_scp_form(url)?,
        };
        Some(Self { host: host_of(authority), path })
    }
}

/// `[USER@]HOST:PATH`. A single letter is a Windows drive.
fn split_scp_form(url: &str) -> Option<(&str, &str)> {
    url.split_once(':').filter(|(authority, _)| authority.len() > 1 && !authority.contains(['/', '\\']))
}

fn host_of(authority: &str) -> &str {
    let host_and_port = authority.rsplit('@').next().unwrap_or_default();
    match host_and_port.rsplit_once(':') {
        Some((host, port)) if port.chars().all(|c| c.is_ascii_digit()) => host,
        _ => host_and_port,
    }
}

impl RemoteUrl {
    /// A relative path is taken from `base`.
    pub fn parse(url: &str, base: &Path) -> Self {
        let url = url.trim();
        if let Some(path) = url.strip_prefix("file://") {
            return Self::local(Path::new(&*percent_decode_str(path).decode_utf8_lossy()));
        }
        if let Some((_, address)) = url.split_once("://") {
            let (authority, path) = address.split_once('/').unwrap_or((address, ""));
            return Self::hosted(authority, &percent_decode_str(path).decode_utf8_lossy());
        }
        match split_scp_form(url) {
            Some((authority, path)) => Self::hosted(authority, &percent_decode_str(path).decode_utf8_lossy()),
            None => Self::local(&base.join(url)),
        }
    }

    /// Its path on its server; `None` for one on this machine.
    pub fn hosted_path(&self) -> Option<&str> {
        match self {
            Self::Hosted { path, .. } => Some(path),
            Self::Local(_) => None,
        }
    }

    fn local(path: &Path) -> Self {
        let path = clean(path);
        Self::Local(if path.ends_with(".git") { clean(&path.join("..")) } else { path })
    }

    fn hosted(authority: &str, path: &str) -> Self {
        let host = &*host_of(authority).to_lowercase();
        let path = path.to_lowercase();
        let path = path.trim_matches('/').trim_end_matches(".git");
        let mut parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
        let host = SSH_HOSTS.iter().find(|(alias, _)| *alias == host).map_or(host, |(_, main)| main);
        match (host, &parts[..]) {
            // Azure DevOps has `v3/ORGANIZATION/PROJECT/NAME` for `ORGANIZATION/PROJECT/_git/NAME`.
            ("dev.azure.com", _) => parts.retain(|part| !["v3", "_git"].contains(part)),
            // Bitbucket Data Center has `scm/PROJECT/NAME` over HTTPS, and `PROJECT/NAME` over SSH.
            (_, ["scm", _, _]) => parts = parts.split_off(1),
            _ => {}
        }
        Self::Hosted { host: host.to_owned(), path: parts.join("/") }
    }
}

impl std::fmt::Display for RemoteUrl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Hosted { host, path } => write!(f, "{host}/{path}"),
            Self::Local(path) => write!(f, "{}", path.display()),
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_repository_is_one() {
        for (url, canonical) in [
            ("https://example.com/org/repo", "example.com/org/repo"),
            ("https://me:to%40ken@Example.com:443/Org/repo.git/", "example.com/org/repo"),
            ("git@example.com:org/repo.git", "example.com/org/repo"),
            ("example.com:/org/repo", "example.com/org/repo"),
            ("ssh://git@example.com:2222/org/repo.git", "example.com/org/repo"),
            ("git://[::1]:9418/org/repo", "[::1]/org/repo"),
            ("ssh://git@ssh.github.com:443/org/repo", "github.com/org/repo"),
            ("https://org@dev.azure.com/org/my%20project/_git/repo", "dev.azure.com/org/my project/repo"),
            ("git@ssh.dev.azure.com:v3/org/my%20project/repo", "dev.azure.com/org/my project/repo"),
            ("https://example.com/scm/project/repo.git", "example.com/project/repo"),
            ("file:///srv/repo/.git", "/srv/repo"),
            ("../repo/", "/srv/repo"),
            ("./odd:name", "/srv/clone/odd:name"),
        ] {
            assert_eq!(RemoteUrl::parse(url, Path::new("/srv/clone")).to_string(), canonical, "{url}");
        }
    }
}
