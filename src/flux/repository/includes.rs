//! Which files a build would read as manifests or kustomizations, found without building.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::flux::layering;
use crate::flux::source::{Archive, Placement};
use crate::flux::spec::Spec;
use crate::kustomize::{FILE_NAMES, Kustomization};
use crate::parallel::lock;
use crate::source::{Folder, Loader, Target};
use crate::yaml::Scalar;
use crate::yaml::decode::Mode;

pub type Files = Arc<FxHashSet<PathBuf>>;

/// What one kustomization names itself.
#[derive(Default)]
pub struct Listed {
    pub files: Vec<PathBuf>,
    pub folders: Vec<Folder>,
    pub patches: Vec<PathBuf>,
    pub is_component: bool,
}

pub struct Includes {
    pub loader: Loader,
    listed: Mutex<FxHashMap<Folder, Arc<Listed>>>,
    included: Mutex<FxHashMap<Folder, Files>>,
}

impl Includes {
    pub fn new(loader: Loader) -> Self {
        Self { loader, listed: Mutex::default(), included: Mutex::default() }
    }

    /// The real paths of the files that a spec includes when it is built at `placement`.
    pub fn of_spec(&self, spec: &Spec, placement: &Placement) -> FxHashSet<PathBuf> {
        let Ok(folder) =
            Archive::open(&self.loader, &placement.source).and_then(|archive| archive.folder(&placement.path))
        else {
            return FxHashSet::default();
        };
        let mut files = FxHashSet::default();
        let mut entries = spec.components.clone();
        if placement.only.is_empty() && Kustomization::exists_in(&self.loader, &folder) {
            files.extend(self.of_folder(&folder).iter().cloned());
        } else if let Ok(scanned) = layering::own_or_scanned(&self.loader, placement) {
            entries.extend(scanned.kustomization.resources);
        }
        self.add(&self.resolve(&folder, &entries), &mut files);
        files
    }

    fn of_folder(&self, folder: &Folder) -> Files {
        if let Some(known) = lock(&self.included).get(folder) {
            return Arc::clone(known);
        }
        // This entry ends a cycle.
        lock(&self.included).insert(folder.clone(), Files::default());
        let mut files = FxHashSet::default();
        self.add(&self.listed_by(folder), &mut files);
        let files = Arc::new(files);
        lock(&self.included).insert(folder.clone(), Arc::clone(&files));
        files
    }

    fn add(&self, listed: &Listed, files: &mut FxHashSet<PathBuf>) {
        files.extend(listed.files.iter().cloned());
        for folder in &listed.folders {
            files.extend(self.of_folder(folder).iter().cloned());
        }
    }

    /// Its own file is among the files.
    pub fn listed_by(&self, folder: &Folder) -> Arc<Listed> {
        if let Some(known) = lock(&self.listed).get(folder) {
            return Arc::clone(known);
        }
        let mut listed = match Kustomization::find(&self.loader, folder, Mode::Lenient) {
            Ok(Some(kustomization)) => Listed {
                patches: self.resolve(folder, kustomization.patch_files()).files,
                is_component: kustomization.is_component,
                ..self.resolve(folder, kustomization.resources.iter().chain(&kustomization.components))
            },
            Ok(None) => Listed::default(),
            Err(_) => self.all_below(&folder.path),
        };
        listed.files.extend(FILE_NAMES.iter().filter_map(|name| self.loader.real_file(folder, name)));
        let listed = Arc::new(listed);
        lock(&self.listed).insert(folder.clone(), Arc::clone(&listed));
        listed
    }

    /// A kustomization that cannot be read probably lists what is below it.
    fn all_below(&self, folder: &Path) -> Listed {
        let files = super::walk::files_where(&self.loader.tracker, folder, super::walk::is_yaml);
        Listed { files, ..Listed::default() }
    }

    fn resolve<'a>(&self, folder: &Folder, entries: impl IntoIterator<Item = &'a Scalar>) -> Listed {
        let mut listed = Listed::default();
        for Scalar { text, .. } in entries {
            if let Some(file) = self.loader.real_file(folder, text) {
                listed.files.push(file);
            } else if self.loader.kind(folder, text).exists()
                && let Ok(Target::Folder(inner)) = self.loader.target(folder, text)
            {
                listed.folders.push(inner);
            }
        }
        listed
    }
}
