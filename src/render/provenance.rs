//! Whether a Flux Kustomization of the cluster builds this repository.
//!
//! A matching `path` proves nothing: every team has an `./apps`. The URL of its source decides. Its
//! branch does not, since a checkout is usually on another one while it is being worked on.

use std::path::Path;

use super::context::Context;
use super::query::{Attempt, Query, RepositoryKind};
use crate::diagnostic::{Result, shown};
use crate::flux::Spec;
use crate::source::{Checkout, RemoteUrl, Spelling};

/// A clone of a clone of a checkout on this machine is still that repository.
const MOST_LOCAL_CLONES: usize = 4;

#[derive(Debug, PartialEq)]
pub enum Provenance {
    ThisRepository,
    Another,
    /// With the reason.
    Unknown(String),
}

/// What a checkout says of where it comes from.
#[derive(Default)]
pub struct Remotes {
    /// `origin`, the only remote, or the one that the current branch follows.
    own: Vec<RemoteUrl>,
    /// Such a remote may be what ours is a fork of, or only the template that it began from.
    others: Vec<RemoteUrl>,
}

/// What tells the provenance of a spec, if its kind of source says where its files are from.
pub fn source_query(spec: &Spec) -> Option<Query> {
    let kind = RepositoryKind::parse(&spec.source.kind)?;
    Some(Query::Repository { kind, namespace: spec.source.namespace.clone(), name: spec.source.name.clone() })
}

pub fn provenance(context: &Context, spec: &Spec, remotes: &Remotes) -> Attempt<Provenance> {
    let Some(query) = source_query(spec) else {
        return Ok(Provenance::Unknown(format!("its source is a {}, which names no repository", spec.source.kind)));
    };
    let answer = context.ask(&query)?;
    let Some(source) = answer.first() else {
        return Ok(Provenance::Unknown(format!("its source, {query}, does not exist or may not be read")));
    };
    Ok(match source.text_at(&["repository"]) {
        "" => Provenance::Unknown(format!("its source, {query}, does not say which repository it is from")),
        url => remotes.judge(&RemoteUrl::parse(url, Path::new(""))),
    })
}

impl Remotes {
    pub fn of(context: &Context, folder: &Path) -> Result<Self> {
        let mut remotes = Self::default();
        let Some(checkout) = Checkout::containing(folder) else { return Ok(remotes) };
        let mut cloned_from = remotes.add(&checkout)?;
        // Reading it makes it an input, so that a watch sees a remote change.
        let _ = context.loader.open_file(&checkout.config_file()?);
        for _ in 0..MOST_LOCAL_CLONES {
            let Some(local) = cloned_from else { break };
            // What cannot be read of another checkout is only evidence that we do without.
            cloned_from = remotes.add(&local).unwrap_or(None);
        }
        Ok(remotes)
    }

    /// Gives the checkout on this machine that it was cloned from, if there is one.
    fn add(&mut self, checkout: &Checkout) -> Result<Option<Checkout>> {
        let spellings = checkout.remote_spellings()?;
        let followed = checkout.followed_remote()?;
        let has_one_remote = spellings.iter().all(|other| other.remote == spellings[0].remote);
        let mut cloned_from = None;
        for Spelling { remote, url } in spellings {
            let is_own = remote == "origin" || has_one_remote || followed.as_ref() == Some(&remote);
            if !is_own {
                self.others.push(url);
                continue;
            }
            if let RemoteUrl::Local(path) = &url {
                cloned_from = Checkout::containing(path).filter(|local| local.root == *path);
            }
            self.own.push(url);
        }
        Ok(cloned_from)
    }

    pub fn judge(&self, source: &RemoteUrl) -> Provenance {
        if self.own.contains(source) {
            return Provenance::ThisRepository;
        }
        let unknown = |reason: &str| Provenance::Unknown(format!("its source is {source}, {reason}"));
        if self.others.contains(source) {
            return unknown("which is a remote of this checkout, but not `origin`");
        }
        let Some(path) = source.hosted_path() else { return unknown("which is not the URL of a server") };
        // A mirror, or the name that the server has inside the cluster.
        if let Some(namesake) = self.own.iter().chain(&self.others).find(|url| url.hosted_path() == Some(path)) {
            return unknown(&format!("which may be another address of the remote {namesake}"));
        }
        if self.own.iter().any(|url| url.hosted_path().is_some()) {
            return Provenance::Another;
        }
        match self.own.last() {
            Some(RemoteUrl::Local(path)) => unknown(&format!("and this checkout is a clone of {}", shown(path))),
            _ => unknown("and this folder has no Git remote `origin` to compare that with"),
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_a_url_that_plainly_is_or_is_not_the_remote_decides() {
        let urls = |list: &str| list.split_whitespace().map(|url| RemoteUrl::parse(url, Path::new("/"))).collect();
        let source = RemoteUrl::parse("ssh://git@example.com/team/shop", Path::new(""));
        for (own, others, expected) in [
            ("https://example.com/team/shop.git", "", "this"),
            ("/srv/clone git@example.com:team/shop", "example.com:team/blog", "this"),
            ("example.com:team/blog", "", "another"),
            ("example.com:me/shop", "example.com:you/shop", "another"),
            ("example.com:team/shop-staging", "", "another"),
            ("example.com:me/shop", "example.com:team/shop", "unknown"),
            ("work:team/shop", "", "unknown"),
            ("example.com:me/shop", "https://mirror.example.com/team/shop", "unknown"),
            ("", "example.com:me/shop example.com:you/shop", "unknown"),
            ("/srv/shop.git", "", "unknown"),
            ("", "", "unknown"),
        ] {
            let judged = match (Remotes { own: urls(own), others: urls(others) }).judge(&source) {
                Provenance::ThisRepository => "this",
                Provenance::Another => "another",
                Provenance::Unknown(_) => "unknown",
            };
            assert_eq!(judged, expected, "{own} and {others}");
        }
    }
}
