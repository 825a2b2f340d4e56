//! Which commit a revision from the command line stands for.

use crate::diagnostic::{Result, problem};
use crate::source::git::Checkout;

/// The digits of a commit's name that are shown.
const SHORT_LENGTH: usize = 8;

const FETCH_MORE: &str = "a shallow clone has too little history; run `git fetch --unshallow`, or give \
                          actions/checkout `fetch-depth: 0`";

#[derive(Clone)]
pub struct Commit {
    /// As the user wrote it.
    pub revision: String,
    pub id: String,
    /// Whether it is where `HEAD` left a branch that has moved on since.
    pub is_merge_base: bool,
}

impl Commit {
    /// A branch stands for its merge base with `HEAD`, so that its own later commits are no part of the change.
    pub fn named(checkout: &Checkout, revision: &str) -> Result<Self> {
        if revision.contains("..") || revision.starts_with('^') {
            return Err(problem!("`--base` takes one revision, such as origin/main, and not the range {revision}"));
        }
        let is_shallow = checkout.output(&["rev-parse", "--is-shallow-repository"])?.trim() == "true";
        let ask = |arguments: &[&str]| checkout.output(arguments).ok().map(|output| output.trim().to_owned());
        let verified = |name: &str| ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
        let Some(tip) = verified(revision).and_then(|object| verified(&format!("{object}^{{commit}}"))) else {
            let error = problem!("`--base` names no commit of this clone: {revision}");
            return Err(match verified(&format!("refs/remotes/origin/{revision}")) {
                Some(_) => error.help(format!("did you mean origin/{revision}?")),
                None => error.help_if(is_shallow.then_some(FETCH_MORE)),
            });
        };
        let full_name = ask(&["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", revision]);
        let is_branch =
            full_name.is_some_and(|name| name.starts_with("refs/heads/") || name.starts_with("refs/remotes/"));
        if !is_branch && revision != "FETCH_HEAD" {
            return Ok(Self { revision: revision.to_owned(), id: tip, is_merge_base: false });
        }
        let Some(id) = ask(&["merge-base", &tip, "HEAD"]) else {
            let help = if is_shallow { FETCH_MORE.to_owned() } else { format!("`--base {revision}~0` takes its tip") };
            return Err(problem!("HEAD and {revision} have no commit in common").help(help));
        };
        Ok(Self { revision: revision.to_owned(), is_merge_base: id != tip, id })
    }

    pub fn short_id(&self) -> &str {
        self.id.get(..SHORT_LENGTH).unwrap_or(&self.id)
    }
}
