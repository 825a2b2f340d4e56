//! Where one entry of `substituteFrom` is taken from: a `--vars-file`, the render's own objects, the
//! cluster, or the repository. The first that has it wins.

use std::path::PathBuf;

use super::files::variables_of;
use crate::diagnostic::{Code, Diagnostic, Result, problem, shown};
use crate::flux::{SourceRef, Variables};
use crate::kustomize::Object;
use crate::render::context::Context;
use crate::render::query::{Attempt, Query, catch};
use crate::render::request::{Goal, OutsideSources};
use crate::render::secrecy;
use crate::yaml::{Node, Text};

/// Finds a source in the repository. That takes the variables of other Kustomizations, so it is
/// built on this module and handed in.
pub type FindDefinition<'f> = &'f mut dyn FnMut(&WantedSource) -> Attempt<Definition>;

/// What the repository says about a source of variables.
#[derive(Clone)]
pub enum Definition {
    Written(Written),
    /// A controller makes it, from an object such as an ExternalSecret.
    MadeInCluster,
    Missing {
        hint: Option<String>,
    },
}

#[derive(Clone)]
pub struct Written {
    pub object: Node,
    /// Whether it has been decrypted, or a secret has been substituted in it.
    pub has_secrets: bool,
    /// Whether a variable that is not known has been substituted in it.
    pub is_partial: bool,
    pub provider: Provider,
}

impl Definition {
    /// For a source that cannot be looked for.
    pub const UNKNOWN: Self = Self::Missing { hint: None };
}

/// What brings a definition to the cluster.
#[derive(Clone, PartialEq)]
pub enum Provider {
    OwnTree,
    /// The tree of this folder, which may be a part of the same cluster.
    OtherTree(PathBuf),
    /// Nothing that is known. Someone may apply the file by hand.
    File,
    /// Nothing, although its file is in a folder that the cluster builds.
    Unrendered,
}

pub struct WantedSource<'a> {
    pub source: &'a SourceRef,
    /// Flux looks in that of the Kustomization. With none, it is the context's.
    pub namespace: Option<Text>,
}

impl WantedSource<'_> {
    pub fn query(&self) -> Query {
        Query::Source { kind: self.source.kind, namespace: self.namespace.clone(), name: self.source.name.clone() }
    }

    fn is(&self, object: &Node) -> bool {
        let written = object.text_at(&["metadata", "namespace"]);
        let may_be_in_namespace =
            written.is_empty() || self.namespace.as_ref().is_none_or(|namespace| namespace == written);
        has_kind_and_name(object, self.source) && may_be_in_namespace
    }
}

pub fn has_kind_and_name(object: &Node, source: &SourceRef) -> bool {
    object.text_at(&["kind"]) == source.kind.name() && object.text_at(&["metadata", "name"]) == source.name
}

pub struct Lookup<'a> {
    pub context: &'a Context<'a>,
    pub namespace: Option<Text>,
    /// The objects of this very render, which is about to apply them.
    pub own: &'a [Object],
    /// The objects of `--vars-file`.
    pub stand_ins: &'a [Node],
}

impl<'a> Lookup<'a> {
    fn wanted<'s>(&self, source: &'s SourceRef) -> WantedSource<'s> {
        WantedSource { source, namespace: self.namespace.clone() }
    }

    /// A whole tree brings its own sources, whatever the cluster has for now.
    fn is_tree_first(&self) -> bool {
        self.context.request.is_recursive
    }

    /// Stops unless the cluster has answered for all of `sources` that it is certain to be asked for.
    pub fn require(&self, sources: impl Iterator<Item = &'a SourceRef>) -> Attempt<()> {
        if !self.context.request.asks_cluster() || self.is_tree_first() {
            return Ok(());
        }
        let wanted = sources.map(|source| self.wanted(source));
        self.context.require(wanted.filter(|wanted| self.at_hand(wanted).is_none()).map(|wanted| wanted.query()))
    }

    pub fn variables(&self, source: &SourceRef, find: FindDefinition<'_>) -> Attempt<Variables> {
        let context = self.context;
        let wanted = self.wanted(source);
        if let Some(object) = self.at_hand(&wanted) {
            return Ok(variables_of(context, object)?);
        }
        let query = wanted.query();
        let definition = catch(find(&wanted))?;
        if let Ok(Definition::Written(written)) = &definition
            && written.provider == Provider::OwnTree
            && self.is_tree_first()
        {
            return Ok(self.variables_in(written)?);
        }
        let asks_cluster = context.request.asks_cluster();
        if asks_cluster && let Some(live) = context.ask(&query)?.first() {
            secrecy::note_content(context.secrets, live);
            let variables = Variables::of_object(live, &format!("{query} in the cluster"))?;
            // The cluster's is used, so a definition that cannot be found or read is no obstacle.
            if let Ok(Definition::Written(Written { object, .. })) = definition {
                self.warn_of_differences(&query, &variables, &object);
            }
            return Ok(variables);
        }
        let has_placeholders = context.request.outside_sources == OutsideSources::Placeholders;
        match definition? {
            Definition::Written(written) => {
                if let Some(warning) = self.doubt_about(&written.provider, &query) {
                    context.warn(warning.at(&source.mark).also("defined", written.object.mark()));
                }
                Ok(self.variables_in(&written)?)
            }
            Definition::MadeInCluster if has_placeholders => {
                Ok(Variables::of_unknown_source(format!("{query} is made in the cluster")))
            }
            // Nothing says that an optional one exists at all.
            _ if source.optional => Ok(Variables::of_absent_source()),
            Definition::Missing { hint } if has_placeholders => {
                let hint = hint.map(|hint| format!(" ({hint})")).unwrap_or_default();
                Ok(Variables::of_unknown_source(format!("{query} is not in the repository{hint}")))
            }
            Definition::Missing { hint } => Err(self.missing(source, &query, hint).into()),
            Definition::MadeInCluster => Err(self.missing(source, &query, None).into()),
        }
    }

    /// Why Flux may not have the repository's definition.
    fn doubt_about(&self, provider: &Provider, query: &Query) -> Option<Diagnostic> {
        Some(match provider {
            _ if self.context.request.asks_cluster() => {
                problem!("{query} is not in the cluster, so the repository's is used").code(Code::VariablesDiffer)
            }
            Provider::OtherTree(folder) if self.is_tree_first() => {
                problem!("{query} is taken from the tree of {}, as if that were the same cluster", shown(folder))
                    .code(Code::AssumedCluster)
            }
            Provider::Unrendered => {
                problem!("no Kustomization renders {query}, so its file is used as if it were applied by hand")
                    .code(Code::AssumedCluster)
            }
            Provider::OwnTree | Provider::OtherTree(_) | Provider::File => return None,
        })
    }

    fn variables_in(&self, written: &Written) -> Result<Variables> {
        let mut variables = variables_of(self.context, &written.object)?;
        if written.is_partial {
            variables = variables.all_derived();
            variables.doubt_all();
        }
        if written.has_secrets {
            variables = variables.all_secret();
            secrecy::note_variables(self.context, &variables);
        }
        Ok(variables)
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
            problem!("{query} in the cluster differs from the repository's in {names}; the cluster's is used")
                .code(Code::VariablesDiffer);
        self.context.warn(warning.also("defined", definition.mark()).help("`--vars-file` uses a file in its place"));
    }

    fn missing(&self, source: &SourceRef, query: &Query, hint: Option<String>) -> Diagnostic {
        let error = if self.context.request.asks_cluster() {
            problem!("{query} is neither in the cluster nor in the repository")
        } else {
            problem!("{query} is not in the repository, and `--offline` keeps the cluster from being asked")
        };
        let error = error
            .at(&source.mark)
            .code(Code::MissingVariables)
            .help_if(hint)
            .help("create it, or give its manifest with `--vars-file`");
        error.help_if(
            (self.context.request.goal == Goal::Print)
                .then_some("`--no-decrypt` renders with placeholders in its place"),
        )
    }
}
