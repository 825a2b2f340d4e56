//! What makes two checkouts the same repository. All is stored as digests, since a remote's address
//! and a local path are nothing to publish in a cluster.
//!
//! The remote decides. A shared first commit does not: every repository that began from one
//! template has it. Without a remote in common, only the very same checkout counts.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::digest;
use crate::cluster::person::host;
use crate::diagnostic::Result;
use crate::source::{Checkout, Remote, RemoteUrl};

/// A clone of a clone of a checkout on this machine is still that repository.
const MOST_LOCAL_ORIGINS: usize = 4;

/// What a run knows of its own repository.
#[derive(Clone, Default)]
pub struct Repository {
    /// Its own remote, and those of the local checkouts that it was cloned from.
    remotes: Vec<String>,
    /// `origin` as release 0.1.0 spelt it.
    written_remote: Option<String>,
    has_hosted_remote: bool,
    first_commit: Option<String>,
    /// The `.git` of this checkout and of those local ones. They outlast a move and a change of remote.
    clones: Vec<String>,
    /// The folder's path on this machine.
    place: String,
}

/// What an inventory or a hold says of the repository that last wrote it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    /// The written remote, the first commit and the place, in that order, as far as there are any.
    /// Release 0.1.0 stored only this, and appended those of earlier runs.
    repositories: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remotes: Vec<String>,
    /// `None` if release 0.1.0 wrote it.
    #[serde(skip_serializing_if = "Option::is_none")]
    clones: Option<Vec<String>>,
}

impl Fingerprint {
    pub(super) fn is_of_any(&self) -> bool {
        self.repositories.contains(&digest(&["any"]))
    }
}

impl Repository {
    pub fn of(folder: &Path) -> Result<Self> {
        let mut repository = Self::at(folder);
        let Some(checkout) = Checkout::containing(folder) else { return Ok(repository) };
        let mut origin = repository.add(&checkout)?;
        repository.written_remote = checkout.written_origin()?.map(|url| digest(&["remote", &released_spelling(&url)]));
        repository.first_commit = checkout.first_commit()?.map(|commit| digest(&["history", &commit]));
        for _ in 0..MOST_LOCAL_ORIGINS {
            let Some(local) = origin else { break };
            // What cannot be read of another checkout is only evidence that we do without.
            origin = repository.add(&local).unwrap_or(None);
        }
        Ok(repository)
    }

    /// An inventory with a name is the same from every repository.
    pub fn any(folder: &Path) -> Self {
        Self { written_remote: Some(digest(&["any"])), ..Self::at(folder) }
    }

    pub(super) fn for_folder(&self, folder: &Path) -> Self {
        Self { place: Self::at(folder).place, ..self.clone() }
    }

    fn at(folder: &Path) -> Self {
        Self { place: digest(&["checkout", &host(), &folder.to_string_lossy()]), ..Self::default() }
    }

    /// Notes a checkout and its remote. Gives that remote if it is a checkout on this machine.
    fn add(&mut self, checkout: &Checkout) -> Result<Option<Checkout>> {
        let git = checkout.root.join(".git");
        self.clones.extend(clone_digest(&git));
        // A linked worktree has only a file there, and shares the folder of the main one.
        if git.is_file() {
            self.clones.extend(checkout.config_file()?.parent().and_then(clone_digest));
        }
        // Any other remote may be the template that the repository began from.
        let Some(Remote { url, .. }) = checkout.remotes()?.into_iter().find(|remote| remote.name == "origin") else {
            return Ok(None);
        };
        let RemoteUrl::Local(path) = &url else {
            self.has_hosted_remote = true;
            self.remotes.push(digest(&["remote", &url.to_string()]));
            return Ok(None);
        };
        self.remotes.push(digest(&["remote", &host(), &url.to_string()]));
        Ok(Checkout::containing(path).filter(|local| local.root == *path))
    }

    /// Stays the same for as long as the repository is recognised from every checkout of it.
    pub fn key(&self) -> &str {
        self.remotes.last().or(self.written_remote.as_ref()).or(self.clones.last()).unwrap_or(&self.place)
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let released = [self.written_remote.as_ref(), self.first_commit.as_ref(), Some(&self.place)];
        Fingerprint {
            repositories: released.into_iter().flatten().cloned().collect(),
            remotes: self.remotes.clone(),
            clones: Some(self.clones.clone()),
        }
    }

    pub fn is(&self, stored: &Fingerprint) -> bool {
        let has = |digest: &Option<String>| digest.as_ref().is_some_and(|digest| stored.repositories.contains(digest));
        let shares_remote = has(&self.written_remote)
            || self
                .remotes
                .iter()
                .any(|remote| stored.remotes.contains(remote) || stored.repositories.contains(remote));
        let shares_clone = stored.clones.iter().flatten().any(|clone| self.clones.contains(clone));
        if shares_remote || shares_clone {
            return true;
        }
        // Build machines check every repository out at one path.
        let has_another_remote = !self.remotes.is_empty() && !stored.remotes.is_empty();
        let either_had_no_commit = self.first_commit.is_none() || stored.repositories.len() == 1;
        if self.is_at(stored) && !has_another_remote && (has(&self.first_commit) || either_had_no_commit) {
            return true;
        }
        // Release 0.1.0 had nothing but the first commit to know a repository with no remote by.
        let was_known_by_first_commit =
            stored.clones.is_none() && stored.repositories.first() == self.first_commit.as_ref();
        was_known_by_first_commit && self.first_commit.is_some() && !self.has_hosted_remote
    }

    /// Whether it was last written from this very checkout.
    pub fn is_checkout_of(&self, stored: &Fingerprint) -> bool {
        // Build machines make each new clone at one path.
        match (stored.clones.as_ref().and_then(|clones| clones.first()), self.clones.first()) {
            (Some(theirs), Some(ours)) => theirs == ours,
            _ => self.is_at(stored),
        }
    }

    pub fn shares_history_with(&self, stored: &Fingerprint) -> bool {
        self.first_commit.as_ref().is_some_and(|commit| stored.repositories.contains(commit))
    }

    fn is_at(&self, stored: &Fingerprint) -> bool {
        stored.repositories.contains(&self.place)
    }

    pub fn place(&self) -> &str {
        &self.place
    }
}

/// `None` on a file system that keeps no time of creation.
fn clone_digest(git: &Path) -> Option<String> {
    let created = git.metadata().and_then(|git| git.created()).ok()?;
    Some(digest(&["clone", &host(), &format!("{created:?}{}", inode(git))]))
}

/// Times are coarse, so two clones that are made together can have the same.
#[cfg(unix)]
fn inode(path: &Path) -> u64 {
    path.metadata().map_or(0, |found| std::os::unix::fs::MetadataExt::ino(&found))
}

#[cfg(not(unix))]
fn inode(_path: &Path) -> u64 {
    0
}

/// Stored digests are of this form, so it must never change.
fn released_spelling(url: &str) -> String {
    let address = url.split_once("://").map_or(url, |(_, rest)| rest);
    let address = address.split_once('@').map_or(address, |(_, rest)| rest);
    address.trim_end_matches('/').trim_end_matches(".git").replacen(':', "/", 1).to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each part is a word, or `-` for none: the remote, the first commit, the clone and the place.
    fn repository(description: &str) -> Repository {
        let parts: Vec<Option<String>> =
            description.split(' ').map(|word| (word != "-").then(|| word.into())).collect();
        Repository {
            remotes: Vec::from_iter(parts[0].clone()),
            written_remote: parts[0].clone(),
            has_hosted_remote: parts[0].is_some(),
            first_commit: parts[1].clone(),
            clones: Vec::from_iter(parts[2].clone()),
            place: parts[3].clone().unwrap(),
        }
    }

    #[test]
    fn only_evidence_makes_two_checkouts_one_repository() {
        for (case, stored, ours, now, as_released) in [
            ("a colleague's shallow clone", "shop first one here", "shop other two there", true, true),
            ("from one template", "shop first one here", "blog first two there", false, false),
            ("a copy that has lost its remote", "shop first one here", "- first two there", false, false),
            ("from one template with no remote", "- first one here", "- first two there", false, true),
            ("and only one has a remote", "- first one here", "blog first two there", false, false),
            ("a renamed remote", "shop first one here", "store first one here", true, true),
            ("a first remote", "- first one here", "shop first one here", true, true),
            ("a moved checkout", "- first one here", "- first one there", true, true),
            ("a build machine", "shop first one here", "blog other two here", false, false),
            ("and one template", "shop first one here", "blog first two here", false, true),
            ("a folder that has become a repository", "- - - here", "shop first one here", true, true),
            ("two folders outside Git", "- - - here", "- - - there", false, false),
        ] {
            let stored = repository(stored).fingerprint();
            assert_eq!(repository(ours).is(&stored), now, "{case}");
            let released = Fingerprint { repositories: stored.repositories, ..Fingerprint::default() };
            assert_eq!(repository(ours).is(&released), as_released, "{case}, as released");
        }
    }
}
