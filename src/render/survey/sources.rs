//! What a `sourceRef` stands for: a view of local files, or a source that is not at hand.

use std::path::PathBuf;
use std::sync::Arc;

use super::evidence::is_usual;
use super::lookup::{Findings, Wanted};
use super::{ClusterIndex, Survey};
use crate::diagnostic::{Code, Diagnostic, problem, suggestion};
use crate::flux::source::{FETCHED_KINDS, Fetched, Generator, Include, Source, inner_path, is_generator};
use crate::flux::{Placement, SourceName, Spec, placeholder};
use crate::render::context::Context;
use crate::render::effective::Effective;
use crate::render::query::{Attempt, Stop};
use crate::yaml::Node;

pub const UNDEFINED: &str = "is not defined in this repository";

/// A source whose files are at hand.
#[derive(Clone)]
pub struct Resolved {
    pub source: Arc<Source>,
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

pub type Outcome<T> = Result<T, NoSource>;

pub fn unknown(name: &SourceName, reason: impl Into<String>) -> NoSource {
    NoSource::Elsewhere(Elsewhere { name: name.clone(), reason: reason.into(), is_certain: false })
}

pub fn skipped(name: &SourceName, reason: &str) -> Diagnostic {
    problem!("its source {name} {reason}")
        .code(Code::OtherSource)
        .help(format!("to render it, give `--local-sources {}=DIR`", name.as_flag()))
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
                let hint = if reason == UNDEFINED || name.is_artifact() {
                    self.similar_source(context, cluster, &name)?
                } else {
                    None
                };
                return Err(at_source(skipped(&name, &reason).help_if(hint)).into());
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

    /// What the name of a source that is not defined may be a misspelling of.
    fn similar_source(
        &mut self,
        context: &Context,
        cluster: ClusterIndex,
        name: &SourceName,
    ) -> Attempt<Option<String>> {
        if !name.is_artifact() {
            let bootstrap = self.clusters[cluster].bootstrap.iter().map(|bootstrap| bootstrap.name.as_str());
            return Ok(suggestion(&name.name, bootstrap.filter(|known| *known != name.name)));
        }
        let generators = self.generators(context, cluster, name)?;
        let templates = generators.objects.iter().flat_map(|found| found.node.items_at(&["spec", "artifacts"]));
        Ok(suggestion(&name.name, templates.map(|template| template.text_at(&["name"]))))
    }

    /// Those in the namespace of an artifact.
    fn generators(
        &mut self,
        context: &Context,
        cluster: ClusterIndex,
        artifact: &SourceName,
    ) -> Attempt<Arc<Findings>> {
        let wanted =
            Wanted { kind: "ArtifactGenerator".into(), namespace: artifact.namespace.clone(), name: "".into() };
        self.find(context, Some(cluster), &wanted)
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
        let mut local_sources = context.request.local_sources.iter();
        let mapped = local_sources.rfind(|local| local.source == name.as_flag());
        self.used_local_sources.extend(mapped.map(|local| local.source.clone()));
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

    pub(super) fn source_object(
        &mut self,
        context: &Context,
        cluster: ClusterIndex,
        name: &SourceName,
    ) -> Attempt<Option<Node>> {
        let wanted = Wanted { kind: name.kind.clone(), namespace: name.namespace.clone(), name: name.name.clone() };
        Ok(self.find(context, Some(cluster), &wanted)?.objects.first().map(|found| found.node.clone()))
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
        let repository = Arc::clone(&self.repository);
        for found in self.generators(context, cluster, name)?.objects.iter().filter(|found| is_generator(&found.node)) {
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
