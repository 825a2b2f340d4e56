//! What makes two runs the same target, so that they share an inventory and no others do.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::cluster::person::host;
use crate::source::program;

/// What a target's objects are known by.
#[derive(Clone, PartialEq)]
pub enum Identity {
    /// The repository and the folder in it.
    Folder,
    /// Standard input with no name. Several pipelines may share such an inventory, so what is
    /// missing from one input is not thereby removed.
    Stream,
    /// `--inventory`
    Named(String),
}

/// All digests, since a remote's address and a local path are nothing to publish in a cluster.
#[derive(Clone)]
pub struct Target {
    /// The folder's place in its repository, for people.
    pub label: String,
    /// That place, or the name given with `--inventory`.
    pub place: String,
    /// Ways to recognise the repository; two runs are of one repository if any agrees. A shallow
    /// clone has another first commit, and a fork another remote.
    pub repositories: Vec<String>,
    /// This checkout on this machine.
    pub checkout: String,
    /// The real path of the folder.
    pub folder: PathBuf,
    pub identity: Identity,
}

pub fn digest(parts: &[&str]) -> String {
    crate::source::short_digest(&parts.join("\0"), 8)
}

/// The same text for the SSH and the HTTPS address of a repository.
fn canonical_remote(url: &str) -> String {
    let address = url.split_once("://").map_or(url, |(_, rest)| rest);
    let address = address.split_once('@').map_or(address, |(_, rest)| rest);
    address.trim_end_matches('/').trim_end_matches(".git").replacen(':', "/", 1).to_lowercase()
}

/// The last line that `git` prints in the repository at `root`.
fn git(root: &Path, arguments: &[&str]) -> Option<String> {
    let mut command = Command::new("git");
    let output = program::run(command.current_dir(root).args(arguments), &[], Some(Duration::from_secs(10))).ok()?;
    String::from_utf8(output).ok()?.lines().last().map(str::to_owned)
}

/// The digests of a repository's remote and of its first commit, as far as it has them.
fn repository_digests(root: &Path) -> Vec<String> {
    let mut digests = Vec::new();
    if let Some(url) = git(root, &["config", "--get", "remote.origin.url"]) {
        digests.push(digest(&["remote", &canonical_remote(&url)]));
    }
    if let Some(commit) = git(root, &["rev-list", "--max-parents=0", "HEAD"]) {
        digests.push(digest(&["history", &commit]));
    }
    digests
}

impl Target {
    /// `folder` is the working folder when the input is a stream.
    pub fn new(folder: PathBuf, identity: Identity) -> Self {
        let checkout = digest(&["checkout", &host(), &folder.to_string_lossy()]);
        if let Identity::Named(name) = &identity {
            let repositories = vec![digest(&["any"])];
            return Self {
                label: name.clone(),
                place: digest(&["name", name]),
                repositories,
                checkout,
                folder,
                identity,
            };
        }
        let root = folder.ancestors().find(|up| up.join(".git").exists());
        let mut repositories = root.map(repository_digests).unwrap_or_default();
        repositories.push(checkout.clone());
        let relative = folder.strip_prefix(root.or(folder.parent()).unwrap_or(Path::new(""))).unwrap_or(&folder);
        let mut parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
        if identity == Identity::Stream {
            parts.push("-".into());
        }
        let label = parts.join("/");
        Self { place: digest(&["folder", &label]), label, repositories, checkout, folder, identity }
    }

    pub fn is_of(&self, repositories: &[String]) -> bool {
        repositories.iter().any(|known| self.repositories.contains(known))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_addresses_of_a_repository_are_one() {
        assert_eq!(
            canonical_remote("git@example.com:Org/repo.git"),
            canonical_remote("https://me:token@example.com/org/repo/")
        );
        assert_ne!(canonical_remote("git@example.com:org/repo.git"), canonical_remote("git@example.com:org/other.git"));
    }
}
