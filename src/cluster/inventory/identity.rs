//! What makes two runs the same target, so that they share an inventory and no others do.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::source::program;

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
    /// Set for standard input with no name. Several pipelines may share such an inventory, so what
    /// is missing from one input is not thereby removed.
    pub is_shared: bool,
}

pub fn digest(parts: &[&str]) -> String {
    crate::source::short_digest(&parts.join("\0"), 8)
}

pub fn host() -> String {
    hostname::get().map(|name| name.to_string_lossy().into_owned()).unwrap_or_default()
}

/// The same text for the SSH and the HTTPS address of a repository.
fn canonical_remote(url: &str) -> String {
    let address = url.split_once("://").map_or(url, |(_, rest)| rest);
    let address = address.split_once('@').map_or(address, |(_, rest)| rest);
    address.trim_end_matches('/').trim_end_matches(".git").replacen(':', "/", 1).to_lowercase()
}

impl Target {
    /// `folder` is the working folder when the input is a stream.
    pub fn new(folder: &Path, is_stream: bool, name: Option<&str>) -> Self {
        let checkout = digest(&["checkout", &host(), &folder.to_string_lossy()]);
        if let Some(name) = name {
            return Self {
                label: name.to_owned(),
                place: digest(&["name", name]),
                repositories: vec![digest(&["any"])],
                checkout,
                folder: folder.to_owned(),
                is_shared: false,
            };
        }
        let root = folder.ancestors().find(|up| up.join(".git").exists());
        let git = |arguments: &[&str]| {
            let output = program::run(
                Command::new("git").current_dir(root?).args(arguments),
                &[],
                Some(Duration::from_secs(10)),
            )
            .ok()?;
            String::from_utf8(output).ok()?.lines().last().map(str::to_owned)
        };
        let remote =
            git(&["config", "--get", "remote.origin.url"]).map(|url| digest(&["remote", &canonical_remote(&url)]));
        let history = git(&["rev-list", "--max-parents=0", "HEAD"]).map(|commit| digest(&["history", &commit]));
        let relative = root
            .and_then(|root| folder.strip_prefix(root).ok())
            .or(folder.file_name().map(Path::new))
            .unwrap_or(folder);
        let label = relative
            .iter()
            .map(|part| part.to_string_lossy())
            .chain(is_stream.then_some("-".into()))
            .collect::<Vec<_>>()
            .join("/");
        let repositories = [remote, history, Some(checkout.clone())].into_iter().flatten().collect();
        Self {
            place: digest(&["folder", &label]),
            label,
            repositories,
            checkout,
            folder: folder.to_owned(),
            is_shared: is_stream,
        }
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
