//! What the user's `git` says about a checkout. A `git` that fails is an error: to go on without
//! its answer would take the checkout for another repository.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::program;
use super::remote_url::{RemoteUrl, SshAddress};
use crate::diagnostic::{Result, shown};

pub(super) const TIMEOUT: Duration = Duration::from_secs(30);

/// Inside a Git hook these point at the hook's repository, which may not be the one that is meant.
const REPOSITORY_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

pub struct Checkout {
    pub root: PathBuf,
}

pub struct Remote {
    pub name: String,
    /// After any `insteadOf`.
    pub url: RemoteUrl,
}

/// One of the addresses that a remote goes by.
pub struct Spelling {
    pub remote: String,
    pub url: RemoteUrl,
}

/// `git`, for the repository at `folder` and no other.
pub(super) fn git_in(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder);
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    command
}

impl Checkout {
    /// The checkout that a real path is in.
    pub fn containing(path: &Path) -> Option<Self> {
        let root = path.ancestors().find(|up| up.join(".git").exists())?;
        Some(Self { root: root.to_owned() })
    }

    pub fn remotes(&self) -> Result<Vec<Remote>> {
        let listing = self.git(&["remote", "--verbose"])?;
        let remote = |line: &str| {
            let (name, rest) = line.split_once('\t')?;
            let (url, _) = rest.rsplit_once(" (fetch)")?;
            Some(Remote { name: name.to_owned(), url: RemoteUrl::parse(url, &self.root) })
        };
        Ok(listing.lines().filter_map(remote).collect())
    }

    /// Every address of every remote: for fetching and for pushing, before and after `insteadOf`,
    /// and with the host that an SSH alias stands for.
    pub fn remote_spellings(&self) -> Result<Vec<Spelling>> {
        let mut urls = BTreeSet::new();
        let listing = self.git(&["remote", "--verbose"])?;
        for (remote, rest) in listing.lines().filter_map(|line| line.split_once('\t')) {
            if let Some((url, _)) = rest.rsplit_once(" (fetch)").or_else(|| rest.rsplit_once(" (push)")) {
                urls.insert((remote, url));
            }
        }
        let configuration = self.git(&["config", "--null", "--list"])?;
        for (key, url) in configuration.split('\0').filter_map(|entry| entry.split_once('\n')) {
            if let Some(remote) = key.strip_prefix("remote.").and_then(|rest| rest.strip_suffix(".url")) {
                urls.insert((remote, url));
            }
        }
        let mut spellings = Vec::new();
        for (remote, url) in urls {
            for url in without_ssh_alias(url).iter().map(String::as_str).chain([url]) {
                spellings.push(Spelling { remote: remote.to_owned(), url: RemoteUrl::parse(url, &self.root) });
            }
        }
        Ok(spellings)
    }

    /// The remote of the current branch's upstream.
    pub fn followed_remote(&self) -> Result<Option<String>> {
        self.last_line(&["for-each-ref", "--format=%(if)%(HEAD)%(then)%(upstream:remotename)%(end)", "refs/heads"])
    }

    /// The branch that is checked out, unless `HEAD` is detached.
    pub fn current_branch(&self) -> Result<Option<String>> {
        self.last_line(&["branch", "--show-current"])
    }

    /// The default branch of `origin`, if the clone has recorded it.
    pub fn default_branch(&self) -> Result<Option<String>> {
        self.last_line(&["for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/origin/HEAD"])
    }

    /// The file that has the remotes. A linked worktree shares that of the main one.
    pub fn config_file(&self) -> Result<PathBuf> {
        Ok(self.root.join(self.last_line(&["rev-parse", "--git-path", "config"])?.unwrap_or_default()))
    }

    /// The URL of `origin` as the configuration has it.
    pub fn written_origin(&self) -> Result<Option<String>> {
        self.last_line(&["config", "--default", "", "--get", "remote.origin.url"])
    }

    /// `None` before there is any commit.
    pub fn first_commit(&self) -> Result<Option<String>> {
        self.last_line(&["rev-list", "--max-parents=0", "--ignore-missing", "HEAD", "--"])
    }

    fn last_line(&self, arguments: &[&str]) -> Result<Option<String>> {
        Ok(self.git(arguments)?.lines().rfind(|line| !line.is_empty()).map(str::to_owned))
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        self.output(arguments)
            .map_err(|error| error.while_doing(format!("cannot tell which repository {} is", shown(&self.root))))
    }

    pub(super) fn output(&self, arguments: &[&str]) -> Result<String> {
        let output = program::look_up(git_in(&self.root).args(arguments), TIMEOUT)?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }
}

/// An SSH URL with the host that the user's SSH configuration gives it. `-G` only prints that, and
/// connects to nothing. With no `ssh` there is no alias to know of.
fn without_ssh_alias(url: &str) -> Option<String> {
    let SshAddress { host, path } = SshAddress::of(url)?;
    let output = program::look_up(Command::new("ssh").args(["-G", "--", host]), TIMEOUT).ok()?;
    let settings = String::from_utf8_lossy(&output);
    let real_host = settings.lines().find_map(|line| line.strip_prefix("hostname "))?;
    Some(format!("ssh://{real_host}/{path}"))
}
