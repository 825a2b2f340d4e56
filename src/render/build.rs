//! kustomize's part of a render: the folder's kustomization with the spec put into it, and its build.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::context::{Context, Stage};
use super::effective::Effective;
use super::query::Attempt;
use super::request::{Goal, SpecChoice};
use super::{conflicts, find, stream};
use crate::diagnostic::{Code, Diagnostic, problem, shown};
use crate::flux::layering;
use crate::flux::source::LeftOutFiles;
use crate::kustomize::{self, Built, Cache, Kustomization, Retention};
use crate::source::{File, Folder, Kind, Reach, clean};

pub struct Build {
    /// What the rest was made for.
    basis: BuildKey,
    top: Stage<Top>,
    built: Stage<Arc<Built>>,
    cache: Cache,
    left_out: LeftOutFiles,
}

#[derive(Default)]
struct BuildKey {
    folder: PathBuf,
    effective: Option<Arc<Effective>>,
}

/// The outermost kustomization.
#[derive(Clone)]
struct Top {
    folder: Folder,
    kustomization: Arc<Kustomization>,
}

impl BuildKey {
    fn is_same(&self, other: &BuildKey) -> bool {
        self.folder == other.folder
            && self.effective.as_ref().map(Arc::as_ptr) == other.effective.as_ref().map(Arc::as_ptr)
    }

    fn decrypts(&self) -> bool {
        self.effective.as_ref().is_some_and(|effective| effective.spec.decrypts)
    }

    fn share(&self) -> Option<&PathBuf> {
        self.effective.as_ref()?.share.as_ref()
    }
}

impl Build {
    pub fn new(retention: Retention) -> Self {
        Self {
            basis: BuildKey::default(),
            top: Stage::default(),
            built: Stage::default(),
            cache: Cache::new(retention),
            left_out: LeftOutFiles::default(),
        }
    }

    /// The layers that run no program stay in the cache.
    pub fn forget_result(&mut self) {
        self.built.clear();
    }

    pub fn stream(&mut self, context: &Context, file: &File) -> Attempt<Arc<Built>> {
        context.run_stage(&mut self.built, || Ok(Arc::new(stream::read(file, context.request.kustomize.duplicates)?)))
    }

    /// Builds a real folder.
    pub fn folder(
        &mut self,
        context: &Context,
        folder: &Path,
        effective: Option<&Arc<Effective>>,
    ) -> Attempt<Arc<Built>> {
        self.rebase(BuildKey { folder: folder.to_owned(), effective: effective.cloned() });
        let effective = effective.map(Arc::as_ref);
        let top = context.run_stage(&mut self.top, || {
            self.built.clear();
            self.left_out = LeftOutFiles::default();
            read_top(context, folder, effective)
        })?;
        context.run_stage(&mut self.built, || {
            let mut options = context.request.kustomize.clone();
            options.manifests = context.request.is_recursive.then(|| Arc::clone(context.manifests));
            options.share = self.basis.share().cloned();
            if context.request.decrypts(effective.map(|effective| &*effective.spec)) {
                options.decryptor = Some(Arc::clone(context.sops) as _);
            }
            let loader = &context.loader;
            let (built, inputs) = loader
                .tracker
                .track(|| kustomize::build(loader, &options, &mut self.cache, &top.folder, &top.kustomization));
            conflicts::check(context, &inputs, built.as_ref().map_or(&[], |built| &built.objects))?;
            let built = built?;
            if let Some(effective) = effective {
                for warning in self.left_out.among(&inputs, loader, &effective.placement.source) {
                    context.warn(warning.at(&effective.spec.path.mark));
                }
            }
            Ok(Arc::new(built))
        })
    }

    fn rebase(&mut self, basis: BuildKey) {
        if !basis.is_same(&self.basis) {
            self.top.clear();
        }
        if basis.decrypts() != self.basis.decrypts() || basis.share() != self.basis.share() {
            self.cache.clear();
        }
        self.basis = basis;
    }
}

fn read_top(context: &Context, folder: &Path, effective: Option<&Effective>) -> Attempt<Top> {
    let Context { loader, request, .. } = context;
    let mut folder = Folder { path: folder.into(), reach: request.reach.clone().unwrap_or(Reach::OwnFolder) };
    let mut kustomization = match effective {
        Some(Effective { spec, placement, .. }) => {
            let blame = |error: Diagnostic| error.code(Code::BuildFailed);
            let top = layering::own_or_scanned(loader, placement).map_err(blame)?;
            for warning in top.warnings {
                context.warn(warning.at(&spec.path.mark));
            }
            folder = match (&request.reach, &top.folder.reach) {
                (Some(given), Reach::Source(_)) => Folder { reach: given.clone(), ..top.folder },
                _ => top.folder,
            };
            layering::with_spec(loader, &folder, top.kustomization, spec, request.layering)?
        }
        None if Kustomization::exists_in(loader, &folder) => {
            Kustomization::read(loader, &folder).map_err(|error| error.code(Code::BuildFailed))?
        }
        None => plain_manifests(context, &folder)?,
    };
    if !request.build_metadata.is_empty() {
        kustomization.build_metadata = request.build_metadata.clone();
    }
    Ok(Top { folder, kustomization: Arc::new(kustomization) })
}

/// A folder that has no kustomization and no spec, scanned as Flux would scan it. One that holds
/// Flux Kustomizations or other kustomizations is more likely the wrong folder than a wish for all.
fn plain_manifests(context: &Context, folder: &Folder) -> Attempt<Kustomization> {
    let error = problem!("{} has no kustomization.yaml", shown(&folder.path)).code(Code::MissingFile);
    // `build --no-flux` does as kustomize does. For an apply, the flag only goes without a spec.
    if matches!(context.request.spec, SpecChoice::None) && context.request.goal == Goal::Print {
        return Err(error.into());
    }
    let wants_all = context.request.is_recursive;
    let leads = find::leads(context, &folder.path)?;
    if !wants_all && !leads.is_empty() {
        return Err(leads.into_iter().fold(error, Diagnostic::help).into());
    }
    let scanned =
        layering::scanned_with_links(&context.loader, &folder.path).map_err(|why| why.while_doing(&error.message))?;
    let mut entries = scanned.resources.iter().map(|entry| clean(&folder.path.join(&entry.text)));
    if !wants_all && let Some(inner) = entries.find(|path| context.loader.tracker.kind(path) == Kind::Folder) {
        return Err(error.help(format!("there is one in {}", shown(&inner))).into());
    }
    if scanned.resources.is_empty() {
        return Err(error.help("it has no other YAML file either").into());
    }
    Ok(scanned)
}
