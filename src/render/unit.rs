//! One Kustomization, or one plain folder, with all that is kept from one of its renders for the next.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::build::Build;
use super::children::{self, Children};
use super::context::{Context, Dependencies, Shared, Stage};
use super::effective::Effective;
use super::find::{self, SpecFinder};
use super::namespaces;
use super::post_build::PostBuild;
use super::query::{Attempt, Query};
use super::rendered::Rendered;
use super::request::{Input, Request};
use super::secrecy;
use super::variables::{Fallback, Gatherer};
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::{Built, Retention};
use crate::source::Tracker;

pub struct Unit {
    request: Request,
    pipeline: Pipeline,
    rendered: Stage<Arc<Rendered>>,
    /// What the last good render and the failed ones since have read, which keeps it watched.
    files: Option<Tracker>,
    /// What those renders have asked of the cluster.
    queries: BTreeSet<Query>,
}

/// The steps of a render, each with what it keeps.
struct Pipeline {
    spec: SpecFinder,
    build: Build,
    variables: Gatherer,
    post_build: PostBuild,
    /// A child that cannot be read is no failure of this unit's own render.
    children: Result<Vec<Effective>>,
}

/// The objects as kustomize leaves them, and what they were built from.
struct Start {
    /// `None` for standard input.
    folder: Option<PathBuf>,
    effective: Option<Rc<Effective>>,
    built: Rc<Built>,
}

impl Unit {
    pub fn new(request: Request, retention: Retention) -> Self {
        Self::with_spec(request, SpecFinder::searching(), retention)
    }

    /// The unit of one of this one's [`children`](Self::children).
    pub fn child(&self, child: Effective, shared: &Shared) -> Self {
        let mut request = self.request.clone();
        request.input = Input::Folder(child.placement.folder.clone());
        // Variables are still looked for in the first repository, whichever the child is in.
        if request.source_root.is_none() {
            request.source_root = shared.index.first().map(|repository| repository.root.clone());
        }
        Self::with_spec(request, SpecFinder::Given(Rc::new(child)), shared.retention)
    }

    fn with_spec(request: Request, spec: SpecFinder, retention: Retention) -> Self {
        let pipeline = Pipeline {
            spec,
            build: Build::new(retention),
            variables: Gatherer::new(Fallback::Repository(find::definition)),
            post_build: PostBuild::new(retention),
            children: Ok(Vec::new()),
        };
        Self { request, pipeline, rendered: Stage::default(), files: None, queries: BTreeSet::new() }
    }

    pub fn render(&mut self, shared: &Shared) -> Attempt<Arc<Rendered>> {
        let context = Context::new(shared, &self.request);
        let result = context.run_stage(&mut self.rendered, || self.pipeline.run(&context).map(Arc::new));
        let Dependencies { files, mut queries } = context.into_dependencies();
        // A render that stopped early has not shown that the rest is no longer needed.
        if result.is_err() {
            queries.append(&mut self.queries);
            if let Some(earlier) = self.files.take() {
                files.inherit(earlier);
            }
        }
        self.files = Some(files);
        self.queries = queries;
        result
    }

    pub fn queries(&self) -> &BTreeSet<Query> {
        &self.queries
    }

    pub fn children(&self) -> Result<Vec<Effective>> {
        self.pipeline.children.clone()
    }

    pub fn forget_programs(&mut self) {
        self.rendered.clear();
        self.pipeline.build.forget_result();
    }
}

impl Pipeline {
    fn run(&mut self, context: &Context) -> Attempt<Rendered> {
        let Start { folder, effective, built } = self.start(context)?;
        secrecy::note_built(context, &built.objects);
        let effective = effective.as_deref();
        let spec = effective.map(|effective| Arc::clone(&effective.spec));
        let variables = self.variables.gather(context, effective, &built.objects)?;
        let output = self.post_build.run(context, &built, spec.as_deref(), &variables)?;
        secrecy::note_final_names(context, &output.resources);
        if let Some(spec) = &spec {
            namespaces::warn_of_missing(context, spec, &output.resources)?;
        }

        let mut rendered = Rendered {
            resources: output.resources,
            warnings: warnings(context, effective, &built),
            was_searched: find::had_choice(context, folder.as_deref(), effective)?,
            leads: Vec::new(),
            folder,
            spec,
            variables,
            uses: output.uses,
            secrets: Arc::clone(context.secrets),
        };
        if let Some(recursion) = &context.request.recursion {
            self.children =
                children::of(context, &rendered, effective, recursion).map(|Children { found, skipped }| {
                    rendered.warnings.extend(skipped);
                    found
                });
        } else if let (Some(folder), None) = (&rendered.folder, effective) {
            rendered.leads = find::leads(context, folder)?;
        }
        Ok(rendered)
    }

    fn start(&mut self, context: &Context) -> Attempt<Start> {
        match &context.request.input {
            Input::Folder(path) => {
                let folder = context.real_folder(path)?;
                let effective = self.spec.find(context, &folder)?;
                let built = self.build.folder(context, &folder, effective.as_ref())?;
                Ok(Start { folder: Some(folder), effective, built })
            }
            Input::Stream(file) => {
                let effective = self.spec.find(context, &context.loader.locate(Path::new("."))?.real)?;
                Ok(Start { folder: None, effective, built: self.build.stream(context, file)? })
            }
        }
    }
}

/// Those of the spec, of kustomize and of all other steps, each once.
fn warnings(context: &Context, effective: Option<&Effective>, built: &Built) -> Vec<Diagnostic> {
    let mut warnings = effective.map(|effective| effective.spec.warnings.clone()).unwrap_or_default();
    // A parent gives its patches to all of its children, and many have no use for them.
    let is_inherited = |warning| effective.is_some_and(|effective| effective.has_inherited(warning));
    warnings.extend(built.warnings.iter().filter(|warning| !is_inherited(warning)).cloned());
    warnings.extend(context.take_warnings());
    let mut seen = FxHashSet::default();
    warnings.retain(|warning| seen.insert(warning.identity()));
    warnings
}
