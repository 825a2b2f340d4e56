//! What the user's `git` says about a checkout. A `git` that fails is an error: to go on without
//! its answer would take the checkout for another repository.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::program;
use super::remote_url::RemoteUrl;
use crate::diagnostic::{Result, shown};

const TIMEOUT: Duration = Duration::from_secs(30);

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
        let output = program::run(git_in(&self.root).args(arguments), &[], Some(TIMEOUT))
            .map_err(|error| error.while_doing(format!("cannot tell which repository {} is", shown(&self.root))))?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }
}
