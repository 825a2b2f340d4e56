//! The render: from files and variables to the objects that Flux would apply, with honest names.
//!
//! It is synchronous, and knows no cluster, clock or terminal. Every command uses this one.

mod checksum;
mod children;
mod context;
mod duplicates;
mod find;
mod post_build;
mod rehash;
mod request;
mod sources;
mod stream;
#[cfg(test)]
mod tests;
mod tree;
mod uses;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

pub use children::{Child, LocalSource};
pub use context::{Answer, Query, Stop};
use context::{Attempt, Context, Kept, catch};
pub use rehash::stem;
pub use request::{Input, Pick, Request, SpecChoice, VariableFlags};
use rustc_hash::FxHashSet;
use tree::Effective;

use crate::diagnostic::{Diagnostic, Result, problem, shown};
use crate::flux::{IgnoredFiles, SourceIgnore, Spec, Variables, layering};
use crate::kustomize::{self, Built, Cache, Kustomization, Object};
use crate::source::{Folder, Reach, Record};
use crate::yaml::Text;

pub struct Rendered {
    /// In kustomize's order.
    pub resources: Vec<Resource>,
    pub warnings: Vec<Diagnostic>,
    /// The real path of the folder; `None` for standard input.
    pub folder: Option<PathBuf>,
    pub spec: Option<Arc<Spec>>,
    /// Whether there were Flux Kustomizations to choose among, so that the choice is worth telling.
    pub was_searched: bool,
    /// For a folder that only holds Flux Kustomizations: where each one's path leads.
    pub leads: Vec<String>,
    pub variables: Variables,
    pub uses: BTreeMap<Text, VariableUse>,
}

#[derive(Clone)]
pub struct Resource {
    pub object: Object,
    /// The positions of the ConfigMaps and Secrets of this render that it refers to.
    pub uses: Vec<usize>,
    pub is_encrypted: bool,
    /// Its values that a Secret's variable went into.
    pub secret_values: Vec<Text>,
}

#[derive(Default)]
pub struct VariableUse {
    /// The positions of the objects that use it.
    pub users: Vec<usize>,
    /// Whether any of them has no default for it.
    pub is_required: bool,
}

/// Renders one request, any number of times. Each time it redoes only what has changed.
pub struct Renderer {
    context: Context,
    spec: Kept<Option<Rc<Effective>>>,
    /// The first spec that was used. Losing it later is an error, and no reason to go on without.
    pinned: Option<Arc<Spec>>,
    /// The spec of a child, which takes the place of any search.
    given: Option<Rc<Effective>>,
    top: Kept<Top>,
    /// The spec that `top` and `cache` were made for.
    in_use: Option<Rc<Effective>>,
    built: Kept<Rc<Built>>,
    cache: Cache,
    ignored: IgnoredFiles,
    definitions: sources::Definitions,
    post_build: post_build::PostBuild,
}

/// The outermost kustomization.
#[derive(Clone)]
struct Top {
    spec: Option<Rc<Effective>>,
    folder: Folder,
    kustomization: Rc<Kustomization>,
}

impl Renderer {
    /// `repeats` is whether it is worth keeping what a later render could use.
    pub fn new(request: Request, repeats: bool) -> Self {
        Self::in_context(Context::new(request), repeats)
    }

    fn in_context(context: Context, repeats: bool) -> Self {
        Self {
            context,
            given: None,
            spec: Kept::default(),
            pinned: None,
            top: Kept::default(),
            in_use: None,
            built: Kept::default(),
            ignored: IgnoredFiles::default(),
            cache: if repeats { Cache::enabled() } else { Cache::default() },
            definitions: sources::Definitions::default(),
            post_build: post_build::PostBuild::new(repeats),
        }
    }

    /// The Flux Kustomizations among the objects of the last render, and warnings about the rest.
    pub fn children(&self, last: &Rendered, sources: &[LocalSource]) -> Result<(Vec<Child>, Vec<Diagnostic>)> {
        children::of(&self.context, last, self.in_use.as_deref(), sources)
    }

    /// A renderer of a child, which keeps what has been read, searched and decrypted.
    pub fn turn_to(mut self, Child(child): Child) -> Self {
        // Variables are still looked for in the first repository, whichever the child is in.
        let first = self.context.index.first().map(|repository| repository.root.clone());
        self.context.request.source_root = self.context.request.source_root.take().or(first);
        self.context.request.input = Input::Folder(child.placement.folder.clone());
        Self { given: Some(child), ..Self::in_context(self.context, false) }
    }

    /// The record of what has been read. Refreshing it is what makes the next render differ.
    pub fn disk(&self) -> &Record {
        self.context.loader.tracker.record()
    }

    /// Makes the next render run helm and functions again, whose inputs cannot all be known.
    pub fn forget_programs(&mut self) {
        self.built.clear();
    }

    pub fn answer(&mut self, query: Query, answer: Answer) {
        self.context.answers.insert(query, answer);
    }

    /// The objects of a cluster that the render depends on, as they are known.
    pub fn answers(&self) -> &BTreeMap<Query, Answer> {
        &self.context.answers
    }

    pub fn render(&mut self) -> Attempt<Rendered> {
        let loader = self.context.loader.for_render(self.context.request.network);
        let earlier = std::mem::replace(&mut self.context.loader, loader);
        let result = self.attempt();
        if result.is_err() {
            self.context.loader.tracker.inherit(earlier.tracker);
        }
        result
    }

    fn attempt(&mut self) -> Attempt<Rendered> {
        self.context.asked.take();
        self.context.warnings.take();
        let (built, top) = match self.context.request.input.clone() {
            Input::Folder(path) => {
                let top = self.top(&path)?;
                (self.build(&top)?, (Some(top.folder.path.to_path_buf()), top.spec))
            }
            Input::Stream(file) => {
                let spec = self.spec(&self.context.loader.locate(Path::new("."))?.real)?;
                let duplicates = self.context.request.kustomize.duplicates;
                (self.context.keeping(&mut self.built, || Ok(Rc::new(stream::read(&file, duplicates)?)))?, (None, spec))
            }
        };
        let ((folder, effective), context) = (top, &self.context);
        let spec = effective.as_ref().map(|effective| Arc::clone(&effective.spec));
        let variables = sources::gather(context, effective.as_deref(), &built.objects, &mut self.definitions)?;
        let output = self.post_build.run(context, &built, spec.as_deref(), &variables)?;

        let asked = context.asked.take();
        let mut seen = FxHashSet::default();
        // A parent gives its patches to all of its children, and many have no use for them.
        let parents = effective
            .as_ref()
            .and_then(|effective| effective.files.split_last())
            .map_or(&[][..], |(_, parents)| parents);
        let is_inherited = |warning: &Diagnostic| {
            let own = spec.as_ref().and_then(|spec| spec.file());
            warning
                .mark
                .as_ref()
                .is_some_and(|mark| Some(mark.path()) != own && parents.iter().any(|file| file == mark.path()))
        };
        let warnings = spec
            .iter()
            .flat_map(|spec| &spec.unknown_fields)
            .chain(built.warnings.iter().filter(|warning| !is_inherited(warning)))
            .cloned()
            .chain(context.warnings.take());
        let warnings = warnings.filter(|warning| seen.insert(warning.identity())).collect();
        self.context.answers.retain(|query, _| asked.contains(query));
        let has_flux = self.context.index.first().is_some_and(|repository| !repository.declared.is_empty());
        let was_searched =
            matches!(self.context.request.spec, SpecChoice::Search { .. }) && (has_flux || spec.is_some());
        let leads =
            folder.iter().filter(|_| spec.is_none()).flat_map(|folder| find::leads(&self.context, folder)).collect();
        Ok(Rendered {
            resources: output.resources,
            warnings,
            folder,
            spec,
            was_searched,
            leads,
            variables,
            uses: output.uses,
        })
    }

    fn spec(&mut self, folder: &Path) -> Attempt<Option<Rc<Effective>>> {
        if self.given.is_some() {
            return Ok(self.given.clone());
        }
        let (context, pinned) = (&self.context, self.pinned.clone());
        let choose = || match (find::choose(context, folder)?, &pinned) {
            (None, Some(lost)) => Err(problem!("{lost} no longer builds {}", shown(folder))
                .at(&lost.mark)
                .help("to go on without it, start again")
                .into()),
            (chosen, _) => Ok(chosen.map(Rc::new)),
        };
        let chosen = context.keeping(&mut self.spec, || {
            context.index.refresh_layout();
            let was_scanned = context.index.first().is_some();
            match catch(choose())? {
                // The spec may have moved to a file that the last scan did not see.
                Err(_) if was_scanned => {
                    context.index.forget_scans();
                    choose()
                }
                result => Ok(result?),
            }
        })?;
        self.pinned = chosen.as_ref().map(|chosen| Arc::clone(&chosen.spec));
        Ok(chosen)
    }

    fn top(&mut self, path: &Path) -> Attempt<Top> {
        let mut folder = self.context.loader.open_folder(path, Reach::OwnFolder)?;
        let spec = self.spec(&folder.path)?;
        let decrypted = self.in_use.as_ref().is_some_and(|effective| effective.spec.decrypts);
        self.in_use = spec.clone();
        let context = &self.context;
        let is_same = |top: &Top| {
            top.folder.path == folder.path && top.spec.as_ref().map(Rc::as_ptr) == spec.as_ref().map(Rc::as_ptr)
        };
        self.top.clear_if(|top| !is_same(&top.value));
        context.keeping(&mut self.top, || {
            (self.built, self.ignored) = (Kept::default(), IgnoredFiles::default());
            if spec.as_ref().is_some_and(|effective| effective.spec.decrypts) != decrypted {
                self.cache.clear();
            }
            let source = spec.as_ref().map(|effective| Reach::Source(effective.placement.source_root.as_path().into()));
            folder.reach = context.request.reach.clone().or(source).unwrap_or(Reach::OwnFolder);
            let kustomization =
                Rc::new(kustomization_of(context, &folder, spec.as_ref().map(|effective| &*effective.spec))?);
            Ok(Top { spec, folder, kustomization })
        })
    }

    fn build(&mut self, top: &Top) -> Attempt<Rc<Built>> {
        let context = &self.context;
        context.keeping(&mut self.built, || {
            let decrypts =
                context.request.decrypt || top.spec.as_ref().is_some_and(|effective| effective.spec.decrypts);
            let options = kustomize::Options {
                decryptor: decrypts.then(|| Arc::clone(&context.sops) as _),
                ..context.request.kustomize.clone()
            };
            let (built, inputs) = context.loader.tracker.track(|| {
                kustomize::build(&context.loader, &options, &mut self.cache, &top.folder, &top.kustomization)
            });
            if let Some(effective) = top.spec.as_ref().filter(|_| built.is_ok()) {
                let mut ignore = SourceIgnore::new(&context.loader, &effective.placement.source_root);
                // Flux builds from an archive that lacks these.
                for file in self.ignored.among(&inputs, &mut ignore) {
                    let warning = problem!("{} is left out of Flux's source, so Flux cannot build this", shown(file));
                    context.warn(warning.help("take it back in with a line that starts with ! in .sourceignore"));
                }
            }
            Ok(Rc::new(built?))
        })
    }
}

fn kustomization_of(context: &Context, folder: &Folder, spec: Option<&Spec>) -> Result<Kustomization> {
    let (loader, request) = (&context.loader, &context.request);
    let mut kustomization = match spec {
        Some(spec) => {
            layering::with_spec(loader, folder, layering::own_or_scanned(loader, folder)?, spec, request.layering)?
        }
        None if find::has_kustomization(context, &folder.path) => Kustomization::read(loader, folder)?,
        None => find::plain_manifests(context, folder)?,
    };
    if !request.build_metadata.is_empty() {
        kustomization.build_metadata = request.build_metadata.clone();
    }
    Ok(kustomization)
}
