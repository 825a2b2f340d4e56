//! Where one entry of `substituteFrom` is taken from: a `--vars-file`, the render's own objects, the
//! cluster, or the repository. The first that has it wins.

use std::collections::BTreeMap;

use super::files::variables_of;
use crate::diagnostic::{Diagnostic, Result, problem};
use crate::flux::{SourceRef, Variables};
use crate::kustomize::Object;
use crate::render::context::{Context, Stage};
use crate::render::effective::Effective;
use crate::render::query::{Attempt, Query, catch};
use crate::render::secrecy;
use crate::source::Network;
use crate::yaml::{Node, Text};

/// Finds a source in the repository. That takes the variables of other Kustomizations, so it is
/// built on this module and handed in.
pub type FindDefinition = fn(&Context, &WantedSource) -> Attempt<Option<Node>>;

/// What stands for a source that is neither at hand nor in the cluster.
#[derive(Clone, Copy)]
pub enum Fallback {
    /// Its definition there. One that has none is an error, unless it is optional.
    Repository(FindDefinition),
    Empty,
}

/// A source of variables, and the Kustomization that names it.
pub struct WantedSource<'a> {
    pub source: &'a SourceRef,
    pub user: Option<&'a Effective>,
}

impl WantedSource<'_> {
    /// Flux looks for a source in the namespace of the Kustomization.
    fn namespace(&self) -> Option<&Text> {
        self.user.map(|user| &user.spec.namespace)
    }

    pub fn query(&self) -> Query {
        Query::Source { kind: self.source.kind, namespace: self.namespace().cloned(), name: self.source.name.clone() }
    }

    pub fn is(&self, object: &Node) -> bool {
        let written = object.text_at(&["metadata", "namespace"]);
        let may_be_in_namespace = written.is_empty() || self.namespace().is_none_or(|namespace| namespace == written);
        has_kind_and_name(object, self.source) && may_be_in_namespace
    }
}

pub fn has_kind_and_name(object: &Node, source: &SourceRef) -> bool {
    object.text_at(&["kind"]) == source.kind.name() && object.text_at(&["metadata", "name"]) == source.name
}

/// What the repository says each source is. Searching is slow, so even a failure is kept.
pub struct Definitions {
    fallback: Fallback,
    found: BTreeMap<Query, Stage<Result<Option<Node>>>>,
}

impl Definitions {
    pub fn new(fallback: Fallback) -> Self {
        Self { fallback, found: BTreeMap::new() }
    }

    fn get(&mut self, context: &Context, wanted: &WantedSource) -> Attempt<Result<Option<Node>>> {
        let Fallback::Repository(find) = self.fallback else { return Ok(Ok(None)) };
        context.run_stage(self.found.entry(wanted.query()).or_default(), || catch(find(context, wanted)))
    }
}

pub struct Lookup<'a> {
    pub context: &'a Context<'a>,
    pub effective: Option<&'a Effective>,
    /// The objects of this very render, which is about to apply them.
    pub own: &'a [Object],
    /// The objects of `--vars-file`.
    pub stand_ins: &'a [Node],
    pub definitions: &'a mut Definitions,
}

impl<'a> Lookup<'a> {
    /// Stops unless the cluster has answered for all of `sources` that it will be asked for.
    pub fn require(&self, sources: impl Iterator<Item = &'a SourceRef>) -> Attempt<()> {
        if !self.uses_cluster() {
            return Ok(());
        }
        let wanted = sources.map(|source| WantedSource { source, user: self.effective });
        self.context.require(wanted.filter(|wanted| self.at_hand(wanted).is_none()).map(|wanted| wanted.query()))
    }

    pub fn variables(&mut self, source: &SourceRef) -> Attempt<Variables> {
        let context = self.context;
        let wanted = WantedSource { source, user: self.effective };
        if let Some(object) = self.at_hand(&wanted) {
            return Ok(variables_of(context, object)?);
        }
        let query = wanted.query();
        let live = if self.uses_cluster() { context.ask(&query)?.first().cloned() } else { None };
        if let Some(live) = &live {
            secrecy::note_content(context, live);
        }
        let definition = self.definitions.get(context, &wanted)?;
        if let Some(live) = live {
            let variables = Variables::of_object(&live, &format!("{query} in the cluster"))?;
            // The cluster's is used, so a definition that cannot be found or read is no obstacle.
            if let Ok(Some(definition)) = definition {
                self.warn_of_differences(&query, &variables, &definition);
            }
            return Ok(variables);
        }
        let Some(definition) = definition? else {
            if source.optional || matches!(self.definitions.fallback, Fallback::Empty) {
                return Ok(Variables::default());
            }
            return Err(self.missing(source, &query).into());
        };
        if self.uses_cluster() {
            let warning = problem!("{query} is not in the cluster, so the repository's is used");
            context.warn(warning.also("defined", definition.mark()));
        }
        Ok(variables_of(context, &definition)?)
    }

    fn uses_cluster(&self) -> bool {
        self.context.request.network == Network::Online
    }

    fn at_hand(&self, wanted: &WantedSource) -> Option<&'a Node> {
        if let Some(stand_in) = self.stand_ins.iter().rfind(|object| has_kind_and_name(object, wanted.source)) {
            return Some(stand_in);
        }
        let own = self.own.iter().find(|object| object.id.name == wanted.source.name && wanted.is(&object.node))?;
        Some(&own.node)
    }

    fn warn_of_differences(&self, query: &Query, live: &Variables, definition: &Node) {
        let Ok(written) = variables_of(self.context, definition) else { return };
        let names = written.differences(live).join(", ");
        if names.is_empty() {
            return;
        }
        let warning =
            problem!("{query} in the cluster differs from the repository's in {names}; the cluster's is used");
        self.context.warn(warning.also("defined", definition.mark()).help("--vars-file uses a file in its place"));
    }

    fn missing(&self, source: &SourceRef, query: &Query) -> Diagnostic {
        let error = if self.uses_cluster() {
            problem!("{query} is neither in the cluster nor in the repository")
        } else {
            problem!("{query} is not in the repository, and --offline keeps the cluster from being asked")
        };
        error.at(&source.mark).help("create it, or give its manifest with --vars-file")
    }
}
