//! Whether the files of a source are this repository's, and which folder is its top.
//!
//! A path that exists here proves nothing: every team has an `./apps`. The cluster's bootstrap source is
//! this repository, and so is another with its URL and its branch.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::revision::Revision;
use super::sources::{Elsewhere, NoSource, Outcome, UNDEFINED, unknown};
use super::{ClusterIndex, Standing, Survey};
use crate::diagnostic::{Code, Diagnostic, problem, shown};
use crate::flux::{FLUX_NAMESPACE, SourceName, placeholder};
use crate::render::context::Context;
use crate::render::provenance::{Provenance, Remotes};
use crate::source::{Checkout, RemoteUrl};
use crate::yaml::Node;

const GIT: &str = "GitRepository";

fn another(name: &SourceName, reason: String) -> NoSource {
    NoSource::Elsewhere(Elsewhere { name: name.clone(), reason, is_certain: true })
}

fn url_of(source: &Node) -> RemoteUrl {
    let address = match source.text_at(&["kind"]) {
        "Bucket" => {
            format!("bucket://{}/{}", source.text_at(&["spec", "endpoint"]), source.text_at(&["spec", "bucketName"]))
        }
        _ => source.text_at(&["spec", "url"]).to_owned(),
    };
    RemoteUrl::parse(&address, Path::new(""))
}

/// Whether it has the name that bootstrap gives by default.
pub fn is_usual(name: &SourceName) -> bool {
    name.name == FLUX_NAMESPACE && name.namespace == FLUX_NAMESPACE
}

impl Survey {
    /// The cluster whose bootstrap source this is: its own, or one that it may be a part of.
    fn bootstrapped_by(&self, cluster: ClusterIndex, is_it: impl Fn(&SourceName) -> bool) -> Option<ClusterIndex> {
        let has_it = |index: &ClusterIndex| self.clusters[*index].bootstrap.as_ref().is_some_and(&is_it);
        let kin = (0..self.clusters.len())
            .filter(has_it)
            .filter(|other| self.clusters[*other].standing == Standing::Certain && self.are_kin(cluster, *other));
        [cluster].into_iter().filter(has_it).chain(kin).next()
    }

    pub(super) fn top_if_ours(
        &mut self,
        context: &Context,
        cluster: ClusterIndex,
        name: &SourceName,
        object: Option<&Node>,
        doubts: &mut Vec<Diagnostic>,
    ) -> Outcome<PathBuf> {
        let own_top = self.clusters[cluster].top.clone();
        if let Some(owner) = self.bootstrapped_by(cluster, |bootstrap| bootstrap == name) {
            // Only its paths speak for the source of a cluster that has no root, so its URL may speak against it.
            let has_root_for_it =
                |index: ClusterIndex| self.has_root(index) && self.clusters[index].bootstrap.as_ref() == Some(name);
            let is_guess = name.name != FLUX_NAMESPACE && !(0..self.clusters.len()).any(has_root_for_it);
            if is_guess
                && name.kind == GIT
                && let Some(object) = object
                && self.remotes(context)?.judge(&url_of(object)) == Provenance::Another
            {
                return Err(another(name, format!("is {}", url_of(object))));
            }
            return Ok(self.clusters[owner].top.clone());
        }
        if is_usual(name) && (object.is_none() || !self.has_root(cluster)) {
            if let Some(bootstrap) = self.clusters[cluster].bootstrap.as_ref().filter(|bootstrap| is_usual(bootstrap)) {
                let doubt = problem!("the source {name} is not defined, and is taken for {bootstrap}");
                doubts.push(doubt.code(Code::InvalidSource).help("Flux does not find a source of another kind"));
            }
            return Ok(own_top);
        }
        if let Some(object) = object {
            return self.top_by_address(context, cluster, name, object);
        }
        let is_namesake = |bootstrap: &SourceName| bootstrap.kind == name.kind && bootstrap.name == name.name;
        let Some(owner) = self.bootstrapped_by(cluster, is_namesake) else {
            return Err(unknown(name, UNDEFINED));
        };
        let doubt = problem!("the source {name} is not defined, and is taken for the bootstrap source of that name");
        doubts.push(
            doubt
                .code(Code::InvalidSource)
                .help("Flux looks in the Kustomization's own namespace, unless `sourceRef.namespace` is set"),
        );
        Ok(self.clusters[owner].top.clone())
    }

    /// By its URL and its revision, beside those of the bootstrap source or else of the checkout.
    fn top_by_address(
        &mut self,
        context: &Context,
        cluster: ClusterIndex,
        name: &SourceName,
        object: &Node,
    ) -> Outcome<PathBuf> {
        let written = object.text_at(&["spec", "url"]);
        if written.contains('$') || placeholder::is_in(written) {
            return Err(unknown(name, "has a URL that is not known"));
        }
        let owner = self.bootstrapped_by(cluster, |bootstrap| bootstrap.kind == name.kind);
        let bootstrap = match owner.and_then(|owner| Some((owner, self.clusters[owner].bootstrap.clone()?))) {
            Some((owner, bootstrap)) => self.source_object(context, owner, &bootstrap)?,
            None => None,
        };
        let (url, revision) = (url_of(object), Revision::of(object));
        if bootstrap.as_ref().is_none_or(|bootstrap| url_of(bootstrap) != url) {
            let provenance =
                if name.kind == GIT { self.remotes(context)?.judge(&url) } else { Provenance::Unknown(String::new()) };
            let differs_from_bootstrap =
                bootstrap.as_ref().is_some_and(|bootstrap| url_of(bootstrap).hosted_path() != url.hosted_path());
            match provenance {
                Provenance::ThisRepository => {}
                Provenance::Unknown(_) if !differs_from_bootstrap => return Err(unknown(name, format!("is {url}"))),
                Provenance::Unknown(_) | Provenance::Another => return Err(another(name, format!("is {url}"))),
            }
        }
        let is_same_revision = match (&bootstrap, &revision) {
            (Some(bootstrap), _) => Revision::of(bootstrap) == revision,
            (None, Revision::Branch(branch)) => self.is_own_branch(branch)?,
            (None, Revision::Pinned { .. }) => false,
        };
        if !is_same_revision {
            // People do work on the files that another branch or a tag of theirs will have.
            return Err(unknown(name, format!("follows the {revision} of this repository")));
        }
        Ok(owner.map_or(&self.repository.root, |owner| &self.clusters[owner].top).clone())
    }

    /// The branch that is checked out, and the one that it is going to be merged into.
    fn is_own_branch(&self, branch: &str) -> Result<bool, Diagnostic> {
        let Some(checkout) = Checkout::containing(&self.repository.root) else { return Ok(false) };
        let is_default =
            checkout.default_branch()?.map_or(["main", "master"].contains(&branch), |default| default == branch);
        Ok(is_default || checkout.current_branch()?.as_deref() == Some(branch))
    }

    pub(super) fn remotes(&mut self, context: &Context) -> Result<Arc<Remotes>, Diagnostic> {
        if let Some(known) = &self.remotes {
            return Ok(Arc::clone(known));
        }
        let remotes = Arc::new(Remotes::of(context, &self.repository.root)?);
        Ok(Arc::clone(self.remotes.insert(remotes)))
    }

    /// A GitRepository has the whole repository. A folder can be its top only as a copy of another one.
    pub(super) fn checked_top(
        &mut self,
        context: &Context,
        name: &SourceName,
        object: Option<&Node>,
        top: PathBuf,
        doubts: &mut Vec<Diagnostic>,
    ) -> Outcome<PathBuf> {
        let root = self.repository.root.clone();
        let is_checkout = Checkout::containing(&root).is_some_and(|checkout| checkout.root == root);
        if name.kind != GIT || top == root || !is_checkout {
            return Ok(top);
        }
        if let Some(object) = object
            && self.remotes(context)?.judge(&url_of(object)) == Provenance::ThisRepository
        {
            return Ok(root);
        }
        let doubt = problem!("the paths of {name} exist only below {}, which is taken for its top", shown(&top));
        doubts.push(doubt.code(Code::SourceTop).help("Flux takes them from the top of the Git repository"));
        Ok(top)
    }
}
