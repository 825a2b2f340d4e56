//! What a `sourceRef` stands for, and whether its files are this repository's.
//!
//! A path that exists here proves nothing: every team has an `./apps`. The cluster's bootstrap source is
//! this repository, and so is another with its URL and its branch.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::lookup::Wanted;
use super::revision::Revision;
use super::{ClusterIndex, Standing, Survey};
use crate::diagnostic::{Code, Diagnostic, problem, shown};
use crate::flux::source::{FETCHED_KINDS, Fetched, Generator, Include, Source, inner_path, is_generator};
use crate::flux::{FLUX_NAMESPACE, Placement, SourceName, Spec, placeholder};
use crate::render::context::Context;
use crate::render::effective::Effective;
use crate::render::provenance::{Provenance, Remotes};
use crate::render::query::{Attempt, Stop};
use crate::source::{Checkout, RemoteUrl};
use crate::yaml::Node;

const GIT: &str = "GitRepository";
const UNDEFINED: &str = "is not defined in this repository";

/// A source whose files are at hand.
#[derive(Clone)]
pub struct Resolved {
    source: Arc<Source>,
    /// What Flux may see otherwise.
    doubts: Vec<Diagnostic>,
}

/// A source whose files are not at hand.
#[derive(Clone)]
pub struct Elsewhere {
    /// It may be one that the wanted source is made from.
    pub name: SourceName,
    /// Completes "its source NAME …".
    pub reason: String,
    /// If not, it may be this repository after all.
    pub is_certain: bool,
}

pub enum NoSource {
    Elsewhere(Elsewhere),
    Stop(Stop),
}

impl From<Stop> for NoSource {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

impl From<Diagnostic> for NoSource {
    fn from(error: Diagnostic) -> Self {
        Self::Stop(Stop::Failed(error))
    }
}

type Outcome<T> = Result<T, NoSource>;

fn another(name: &SourceName, reason: String) -> NoSource {
    NoSource::Elsewhere(Elsewhere { name: name.clone(), reason, is_certain: true })
}

fn unknown(name: &SourceName, reason: impl Into<String>) -> NoSource {
    NoSource::Elsewhere(Elsewhere { name: name.clone(), reason: reason.into(), is_certain: false })
}

fn skipped(name: &SourceName, reason: &str) -> Diagnostic {
    problem!("its source {name} {reason}")
        .code(Code::OtherSource)
        .help(format!("to render it, give `--local-sources {}=DIR`", name.as_flag()))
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

fn is_usual(name: &SourceName) -> bool {
    name.name == FLUX_NAMESPACE && name.namespace == FLUX_NAMESPACE
}

impl Survey {
    /// Where a Kustomization of a cluster leads. It has no parents yet.
    pub(super) fn place(&mut self, context: &Context, cluster: ClusterIndex, spec: &Spec) -> Attempt<Effective> {
        let at_source = |error: Diagnostic| error.at(&spec.source_mark).at(&spec.mark).about(spec);
        let deciding = [&spec.path.text, &spec.source.kind, &spec.source.namespace, &spec.source.name];
        if deciding.iter().any(|text| placeholder::is_in(text)) {
            let error = problem!("its path or its source depends on a value that is not known");
            return Err(error.code(Code::PartialRender).at(&spec.path.mark).about(spec).into());
        }
        let Resolved { source, doubts } = match self.source(context, cluster, &spec.source) {
            Ok(resolved) => resolved,
            Err(NoSource::Stop(Stop::Failed(error))) => return Err(at_source(error).into()),
            Err(NoSource::Stop(needs)) => return Err(needs),
            Err(NoSource::Elsewhere(Elsewhere { name, reason, .. })) => {
                return Err(at_source(skipped(&name, &reason)).into());
            }
        };
        let placement = Placement::new(self.repository.loader(), source, spec.relative_path());
        let is_guess = doubts.iter().any(|doubt| doubt.code == Code::InvalidSource);
        let placement = placement.map_err(|error| {
            if is_guess && error.code == Code::MissingPath {
                return at_source(skipped(&spec.source, UNDEFINED));
            }
            error.at(&spec.path.mark).at(&spec.mark).about(spec)
        })?;
        Ok(Effective {
            cluster: Some(self.clusters[cluster].id.clone()),
            doubts: doubts.into_iter().map(|doubt| doubt.at(&spec.source_mark)).collect(),
            ..Effective::new(spec.clone(), placement)
        })
    }

    /// A root whose spec is outside Git. It is read from the bootstrap source, if that has it.
    pub(super) fn without_spec(
        &mut self,
        context: &Context,
        cluster: ClusterIndex,
        mut placement: Placement,
        files: Vec<PathBuf>,
    ) -> Attempt<Effective> {
        if let Some(bootstrap) = self.clusters[cluster].bootstrap.clone() {
            match self.source(context, cluster, &bootstrap) {
                Ok(Resolved { source, .. }) => {
                    if let Source::Fetched(Fetched { top, .. }) = &*source
                        && let Ok(path) = placement.folder.strip_prefix(top)
                    {
                        placement = Placement { path: path.to_owned(), source: Arc::clone(&source), ..placement };
                    }
                }
                Err(NoSource::Stop(needs @ Stop::Needs(_))) => return Err(needs),
                Err(_) => {}
            }
        }
        let cluster = Some(self.clusters[cluster].id.clone());
        Ok(Effective { cluster, files, ..Effective::new(Spec::default(), placement) })
    }

    pub(super) fn source(&mut self, context: &Context, cluster: ClusterIndex, name: &SourceName) -> Outcome<Resolved> {
        let key = (cluster, name.clone());
        if let Some(known) = self.memos.sources.get(&key) {
            return known.clone().map_err(NoSource::Elsewhere);
        }
        if self.busy_sources.contains(name) {
            return self.source_of_itself(cluster, name);
        }
        self.busy_sources.push(name.clone());
        let outcome = self.work_out_source(context, cluster, name);
        self.busy_sources.pop();
        let result = match outcome {
            Ok(resolved) => Ok(resolved),
            Err(NoSource::Elsewhere(elsewhere)) => Err(elsewhere),
            Err(stop) => return Err(stop),
        };
        self.memos.sources.insert(key, result.clone());
        result.map_err(NoSource::Elsewhere)
    }

    /// The object of the bootstrap source may be rendered by a Kustomization that has that source.
    fn source_of_itself(&self, cluster: ClusterIndex, name: &SourceName) -> Outcome<Resolved> {
        if self.clusters[cluster].bootstrap.as_ref() == Some(name) || (is_usual(name) && !name.is_artifact()) {
            return Ok(Resolved { source: Source::folder(&self.clusters[cluster].top), doubts: Vec::new() });
        }
        Err(unknown(name, "is made from itself"))
    }

    fn work_out_source(&mut self, context: &Context, cluster: ClusterIndex, name: &SourceName) -> Outcome<Resolved> {
        let mut local_sources = context.request.recursion.iter().flat_map(|recursion| &recursion.local_sources);
        let mapped = local_sources.rfind(|local| local.source == name.as_flag());
        let mapped = mapped.map(|local| context.real_folder(&local.folder)).transpose()?;
        if name.is_artifact() {
            return match mapped {
                Some(folder) => Ok(Resolved { source: Source::folder(&folder), doubts: Vec::new() }),
                None => self.artifact(context, cluster, name),
            };
        }
        if !FETCHED_KINDS.contains(&name.kind.as_str()) || name.name.is_empty() {
            let error = problem!(
                "`spec.sourceRef` must name a GitRepository, an OCIRepository, a Bucket or an ExternalArtifact"
            );
            return Err(error.code(Code::InvalidSpec).into());
        }
        let object = self.source_object(context, cluster, name)?;
        let mut doubts = Vec::new();
        let top = match mapped {
            Some(folder) => folder,
            None => {
                let top = self.top_if_ours(context, cluster, name, object.as_ref(), &mut doubts)?;
                self.checked_top(context, name, object.as_ref(), top, &mut doubts)?
            }
        };
        let fetched = match &object {
            Some(object) => self.with_rules(context, cluster, name, object, top)?,
            None => Fetched { top, ..Fetched::default() },
        };
        Ok(Resolved { source: Arc::new(Source::Fetched(fetched)), doubts })
    }

    fn source_object(&mut self, context: &Context, cluster: ClusterIndex, name: &SourceName) -> Attempt<Option<Node>> {
        let wanted = Wanted { kind: name.kind.clone(), namespace: name.namespace.clone(), name: name.name.clone() };
        Ok(self.find(context, Some(cluster), &wanted)?.objects.first().map(|found| found.node.clone()))
    }

    /// The cluster whose bootstrap source this is: its own, or one that it may be a part of.
    fn bootstrapped_by(&self, cluster: ClusterIndex, is_it: impl Fn(&SourceName) -> bool) -> Option<ClusterIndex> {
        let has_it = |index: &ClusterIndex| self.clusters[*index].bootstrap.as_ref().is_some_and(&is_it);
        let kin = (0..self.clusters.len())
            .filter(has_it)
            .filter(|other| self.clusters[*other].standing == Standing::Certain && self.are_kin(cluster, *other));
        [cluster].into_iter().filter(has_it).chain(kin).next()
    }

    fn top_if_ours(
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
            if let Some(object) = object.filter(|_| is_guess && name.kind == GIT)
                && self.remotes(context)?.judge(&url_of(object)) == Provenance::Another
            {
                return Err(another(name, format!("is {}", url_of(object))));
            }
            return Ok(self.clusters[owner].top.clone());
        }
        if is_usual(name) && (object.is_none() || !self.has_root(cluster)) {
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

    fn remotes(&mut self, context: &Context) -> Result<Rc<Remotes>, Diagnostic> {
        if let Some(known) = &self.remotes {
            return Ok(Rc::clone(known));
        }
        let remotes = Rc::new(Remotes::of(context, &self.repository.root)?);
        Ok(Rc::clone(self.remotes.insert(remotes)))
    }

    /// A GitRepository has the whole repository. A folder can be its top only as a copy of another one.
    fn checked_top(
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

    fn with_rules(
        &mut self,
        context: &Context,
        cluster: ClusterIndex,
        name: &SourceName,
        object: &Node,
        top: PathBuf,
    ) -> Outcome<Fetched> {
        let mut includes = Vec::new();
        for include in object.items_at(&["spec", "include"]) {
            let included = SourceName { name: include.text_at(&["repository", "name"]).into(), ..name.clone() };
            let to = inner_path(match include.text_at(&["toPath"]) {
                "" => &included.name,
                written => written,
            });
            let source = match self.source(context, cluster, &included) {
                Ok(resolved) => Ok(resolved.source),
                Err(NoSource::Elsewhere(Elsewhere { name, reason, .. })) => Err(format!(
                    "{} is included from the source {name}, which {reason}; to render it, give `--local-sources {}=DIR`",
                    to.display(),
                    name.as_flag()
                )),
                Err(stop) => return Err(stop),
            };
            includes.push(Include {
                source,
                from: inner_path(include.text_at(&["fromPath"])),
                to,
                mark: include.mark().cloned(),
            });
        }
        Ok(Fetched {
            top,
            ignore: object.text_at(&["spec", "ignore"]).into(),
            sparse: object.items_at(&["spec", "sparseCheckout"]).iter().map(|path| path.text_at(&[]).into()).collect(),
            includes,
        })
    }

    fn artifact(&mut self, context: &Context, cluster: ClusterIndex, name: &SourceName) -> Outcome<Resolved> {
        let wanted = Wanted { kind: "ArtifactGenerator".into(), namespace: name.namespace.clone(), name: "".into() };
        let repository = Rc::clone(&self.repository);
        for found in
            self.find(context, Some(cluster), &wanted)?.objects.iter().filter(|found| is_generator(&found.node))
        {
            let mut doubts = Vec::new();
            let mut find_source = |source: &SourceName| {
                let resolved = self.source(context, found.cluster.unwrap_or(cluster), source)?;
                doubts.extend(resolved.doubts);
                Ok::<_, NoSource>(resolved.source)
            };
            if let Some(artifact) =
                Generator(&found.node).artifact(&name.name, repository.loader(), &mut find_source)?
            {
                return Ok(Resolved { source: Arc::new(Source::Artifact(artifact)), doubts });
            }
        }
        Err(unknown(name, "is not made by any ArtifactGenerator of this cluster"))
    }
}
