//! One Kustomization, or one plain folder, with all that is kept from one of its renders for the next.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::build::Build;
use super::children::{self, Child};
use super::conflicts;
use super::context::{Context, Dependencies, Shared, Stage};
use super::effective::Effective;
use super::find::{self, Choice, SpecFinder};
use super::post_build::PostBuild;
use super::query::{Attempt, Query, Stop, catch};
use super::rendered::{Rendered, VariableUse};
use super::request::{Goal, Input, Request};
use super::twins::Reuse;
use super::variables::{self, Definition, User, WantedSource};
use super::{namespaces, partial, secrecy, share, survey};
use crate::diagnostic::{Code, Diagnostic, Mark, Result, problem, suggestion};
use crate::flux::{RESTARTS_FILE, Variables};
use crate::kustomize::{Built, Object, Retention};
use crate::source::Tracker;
use crate::yaml::Text;

pub struct Unit {
    request: Request,
    pipeline: Pipeline,
    rendered: Stage<Arc<Rendered>>,
    /// `None` until a render has come to an end.
    last: Option<Result<Arc<Rendered>>>,
    /// What the last good render and the failed ones since have read, which keeps it watched.
    files: Option<Tracker>,
    /// What those renders have asked of the cluster.
    queries: BTreeSet<Query>,
}

/// The steps of a render, each with what it keeps.
struct Pipeline {
    spec: SpecFinder,
    build: Build,
    /// What the repository says each source of variables is. Searching is slow, so even a failure is kept.
    definitions: BTreeMap<Query, Stage<Result<Definition>>>,
    post_build: PostBuild,
    children: Vec<Child>,
}

/// What is to be rendered.
struct Start {
    /// `None` for standard input.
    folder: Option<PathBuf>,
    choice: Choice,
}

impl Start {
    /// Adds to a render's error what its spec has to do with it.
    fn explain(&self, error: Diagnostic) -> Diagnostic {
        let Some(effective) = &self.choice.effective else { return error };
        let help = format!("the folder is rendered as a part of {}; `--no-flux` goes without that", effective.spec);
        partial::excuse(error, effective.is_partial).help_if(effective.share.is_some().then_some(help))
    }
}

impl Unit {
    pub fn new(request: Request, retention: Retention) -> Self {
        Self::with_spec(request, SpecFinder::searching(), retention)
    }

    /// The unit of a Kustomization whose spec and place are known.
    pub fn given(request: Request, effective: Effective, retention: Retention) -> Self {
        Self::with_spec(request, SpecFinder::Given(effective.into()), retention)
    }

    fn with_spec(request: Request, spec: SpecFinder, retention: Retention) -> Self {
        let pipeline = Pipeline {
            spec,
            build: Build::new(retention),
            definitions: BTreeMap::new(),
            post_build: PostBuild::new(retention),
            children: Vec::new(),
        };
        Self { request, pipeline, rendered: Stage::default(), last: None, files: None, queries: BTreeSet::new() }
    }

    /// The last render, if another would only repeat it.
    pub fn kept(&self, shared: &Shared) -> Option<Arc<Rendered>> {
        shared.kept(&self.rendered).cloned()
    }

    pub fn render(&mut self, shared: &Shared) -> Attempt<Arc<Rendered>> {
        let context = Context::new(shared, &self.request);
        let result = context.run_stage(&mut self.rendered, || self.pipeline.run(&context));
        let result = result.map_err(|stop| match stop {
            Stop::Failed(error) => Stop::Failed(conflicts::explain(error)),
            needs => needs,
        });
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
        self.last = catch(result.clone()).ok();
        result
    }

    pub fn give(&mut self, new: Effective) {
        let SpecFinder::Given(choice) = &mut self.pipeline.spec else { return };
        if !choice.effective.as_ref().is_some_and(|old| old.is_like(&new)) {
            *choice = new.into();
            self.rendered.clear();
            self.pipeline.definitions.clear();
        }
    }

    pub fn queries(&self) -> &BTreeSet<Query> {
        &self.queries
    }

    pub fn children(&self) -> Vec<Child> {
        self.pipeline.children.clone()
    }

    pub fn forget_programs(&mut self) {
        self.rendered.clear();
        self.pipeline.build.forget_result();
    }

    /// For when the repository has changed in files that this has not read. Gives the last outcome.
    pub fn forget_searches(&mut self) -> Option<Result<Arc<Rendered>>> {
        self.rendered.clear();
        self.pipeline.spec.forget();
        self.pipeline.definitions.clear();
        self.last.take()
    }
}

impl Pipeline {
    fn run(&mut self, context: &Context) -> Attempt<Arc<Rendered>> {
        self.children.clear();
        let start = self.start(context)?;
        let result = match catch(self.twin(context, &start))? {
            Ok(Some(twin)) => Ok(twin),
            _ => catch(self.render(context, &start))?.map(Arc::new).map_err(|error| start.explain(error)),
        };
        if let (Some(folder), true) = (&start.folder, context.request.is_recursive) {
            let effective = start.choice.effective.as_deref();
            self.children = match &result {
                Ok(rendered) => children::of(context, rendered, effective)?,
                Err(_) => catch(children::of_failed(context, folder, effective))?.unwrap_or_default(),
            };
        }
        Ok(result?)
    }

    fn start(&mut self, context: &Context) -> Attempt<Start> {
        if let SpecFinder::Given(choice) = &self.spec {
            let folder = choice.effective.as_ref().map(|effective| effective.placement.folder.clone());
            return Ok(Start { folder, choice: choice.clone() });
        }
        let Input::Folder(path) = &context.request.input else {
            let choice = self.spec.find(context, &context.loader.locate(Path::new("."))?.real)?;
            return Ok(Start { folder: None, choice });
        };
        let folder = context.real_folder(path)?;
        let mut choice = self.spec.find(context, &folder)?;
        // An edit may have given a plain folder its first variable.
        if choice.depends_on_variables
            && let Ok(built) = catch(self.build.folder(context, &folder, None))?
            && find::lacks_variables(context, &built.objects)?
        {
            self.spec.forget();
            choice = self.spec.find(context, &folder)?;
        }
        Ok(Start { folder: Some(folder), choice })
    }

    /// The render of another version that this one would only repeat.
    fn twin(&mut self, context: &Context, Start { folder, choice }: &Start) -> Attempt<Option<Arc<Rendered>>> {
        let (Reuse::Of(twins), Some(effective)) = (&context.request.reuse, choice.effective.as_deref()) else {
            return Ok(None);
        };
        let Some(twin) = twins.with_same_build(effective, &context.loader.tracker) else { return Ok(None) };
        let built = Vec::from_iter(twin.resources.iter().map(|resource| resource.built.clone()));
        let variables = self.variables(context, Some(effective), folder.as_deref(), &built)?;
        Ok((variables == twin.variables).then(|| Arc::clone(twin)))
    }

    fn render(&mut self, context: &Context, Start { folder, choice }: &Start) -> Attempt<Rendered> {
        let mut build = || match (folder, &context.request.input) {
            (None, Input::Stream(file)) => self.build.stream(context, file),
            _ => self.build.folder(context, folder.as_deref().unwrap_or(Path::new("")), choice.effective.as_ref()),
        };
        let (whole, inputs) = if matches!(context.request.reuse, Reuse::Offer) {
            let (whole, inputs) = context.loader.tracker.track(build);
            (whole?, Some(inputs))
        } else {
            (build()?, None)
        };
        secrecy::note_built(context, &whole.objects);
        let effective = choice.effective.as_deref();
        let mut spec = effective.and_then(Effective::known_spec).cloned();
        let mut built = Arc::clone(&whole);
        let share = effective.and_then(|effective| effective.share.as_ref());
        if let (Some(share), Some(whole_spec)) = (share, &mut spec) {
            built = Arc::new(share::of(&whole, share, whole_spec)?);
            *whole_spec = Arc::new(share::spec_for(whole_spec, &built));
        }
        let variables = self.variables(context, effective, folder.as_deref(), &whole.objects)?;
        let output = self.post_build.run(context, &built, spec.as_deref(), &variables)?;
        secrecy::note_final_names(context, &output.resources);
        if effective.is_some() {
            namespaces::warn_of_missing(context, spec.as_deref(), &output.resources)?;
        }

        let mut rendered = Rendered {
            resources: output.resources,
            warnings: warnings(context, effective, folder.as_deref(), &built),
            unused_flags: [unused_values(context, &output.uses), output.unused_images].concat(),
            was_searched: spec.is_some() == effective.is_some()
                && find::had_choice(context, folder.as_deref(), effective)?,
            is_share: share.is_some(),
            lack: None,
            leads: choice.notes.clone(),
            folder: folder.clone(),
            spec,
            effective: effective.cloned(),
            is_rehashed: context.request.rehash,
            variables,
            uses: output.uses,
            inputs,
            release: None,
            secrets: Arc::clone(context.secrets),
        };
        if context.request.may_have_placeholders() {
            rendered.lack = partial::lack_of(&rendered, effective);
        }
        if let (Some(lack), Goal::Apply) = (&rendered.lack, context.request.goal) {
            let error = lack.clone().while_doing("a partial render can never be applied");
            return Err(error.help("leave out `--no-decrypt`").into());
        }
        if let (Some(folder), None, false) = (folder, effective, context.request.is_recursive) {
            rendered.leads.extend(find::leads(context, folder)?);
        }
        Ok(rendered)
    }

    fn variables(
        &mut self,
        context: &Context,
        effective: Option<&Effective>,
        folder: Option<&Path>,
        own: &[Object],
    ) -> Attempt<Variables> {
        let mut find = |wanted: &WantedSource| {
            let (Some(effective), Some(folder)) = (effective, folder) else { return Ok(Definition::UNKNOWN) };
            let kept = self.definitions.entry(wanted.query()).or_default();
            Ok(context.run_stage(kept, || catch(survey::definition(context, effective, folder, wanted)))??)
        };
        let with_spec = effective.filter(|effective| effective.known_spec().is_some());
        let user = with_spec.map(|effective| User {
            spec: &effective.spec,
            secrets: &effective.secrets,
            is_partial: effective.is_partial,
        });
        variables::gather(context, user, own, &mut find)
    }
}

/// Those of the spec, of kustomize and of all other steps, each once.
fn warnings(context: &Context, effective: Option<&Effective>, folder: Option<&Path>, built: &Built) -> Vec<Diagnostic> {
    let mut warnings = effective.map(|effective| effective.spec.warnings.clone()).unwrap_or_default();
    // A parent gives its patches to all of its children, and many have no use for them.
    let is_inherited = |warning| effective.is_some_and(|effective| effective.has_inherited(warning));
    warnings.extend(built.warnings.iter().filter(|warning| !is_inherited(warning)).cloned());
    // What `--fix` writes serves all clusters, and some may lack a workload.
    let is_in_fix =
        |warning: &Diagnostic| warning.mark.as_ref().is_some_and(|mark| mark.path().ends_with(RESTARTS_FILE));
    warnings.retain(|warning| warning.code != Code::UnmatchedPatch || !is_in_fix(warning));
    // A base may be somebody else's, and name images for more uses than this one.
    let is_own = |mark: &Mark| {
        mark.path().parent() == folder || effective.is_some_and(|own| own.spec.file() == Some(mark.path()))
    };
    warnings.retain(|warning| warning.code != Code::UnmatchedImage || warning.mark.as_ref().is_some_and(is_own));
    warnings.extend(context.take_warnings());
    let allowed_by_spec = effective.map_or("", |effective| &effective.spec.allowed_codes);
    warnings.retain(|warning| !warning.is_allowed_by_annotation() && !warning.code.is_among(allowed_by_spec));
    let mut seen = FxHashSet::default();
    warnings.retain(|warning| seen.insert(warning.identity()));
    warnings
}

/// A hint for each `--set` that no object asks for.
fn unused_values(context: &Context, uses: &BTreeMap<Text, VariableUse>) -> Vec<Diagnostic> {
    let names = context.request.variables.values.iter().map(|(name, _)| name);
    let hint = |name: &Text| {
        problem!("nothing uses the variable {name}, which `--set` defines")
            .code(Code::UnusedFlag)
            .help_if(suggestion(name, uses.keys().map(Text::as_str)))
    };
    names.filter(|name| !uses.contains_key(*name)).map(hint).collect()
}
