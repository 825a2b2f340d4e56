//! One repository: the files that speak of Flux, and which kustomizations include them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::includes::Includes;
use super::scanned::{SECRET_MAKER, Scanned};
use super::sync::SyncSettings;
use super::walk::{files_where, is_yaml};
use crate::diagnostic::{Diagnostic, SourceFile};
use crate::flux::source::Placement;
use crate::flux::spec::Spec;
use crate::parallel::{self, lock};
use crate::source::{Folder, Loader, Reach};
use crate::yaml::{self, Node, Text};

/// Larger files are bundles of CRDs or data, and hold no Kustomization that people edit.
const LARGEST_FILE: u64 = 4 << 20;

const LEAST_FILES_FOR_A_THREAD: usize = 30;

/// Each YAML file, and what it has to say.
type ScannedFiles = BTreeMap<PathBuf, Option<Arc<Scanned>>>;

pub struct Repository {
    pub root: PathBuf,
    /// The Kustomizations as their own files have them, before any parent's changes. Some are patches.
    pub declared: Vec<Spec>,
    files: ScannedFiles,
    includes: Includes,
    graph: OnceLock<Graph>,
    /// By kind, for those that have been asked for.
    definitions: Mutex<FxHashMap<String, Arc<[Definition]>>>,
}

/// An object that a file defines or generates.
struct Definition {
    /// `None` if the file cannot be read, and only seems to have one.
    name: Option<Text>,
    file: Arc<SourceFile>,
}

/// All kustomizations of the repository, from what is listed to who lists it.
#[derive(Default)]
struct Graph {
    /// By the path of a file or a folder.
    listers: FxHashMap<PathBuf, Vec<PathBuf>>,
    components: FxHashSet<PathBuf>,
    patches: FxHashSet<PathBuf>,
}

impl Repository {
    pub(super) fn scan(root: &Path, loader: Loader) -> Self {
        Self::scan_except(root, loader, &ScannedFiles::new())
    }

    /// The repository as it is now, after `changed` files and folders have been refreshed in its record.
    pub(super) fn rescan(&self, loader: Loader, changed: &[PathBuf]) -> Self {
        let mut known = self.files.clone();
        for path in changed {
            known.remove(path);
        }
        Self::scan_except(&self.root, loader, &known)
    }

    fn scan_except(root: &Path, loader: Loader, known: &ScannedFiles) -> Self {
        let read = |path: &Path| {
            let text = yaml::to_text(path, &loader.tracker.skim(path, LARGEST_FILE)?).ok()?;
            Scanned::new(SourceFile::new(path, text)).map(Arc::new)
        };
        let scan = |path: PathBuf| {
            let scanned = known.get(&path).cloned().unwrap_or_else(|| read(&path));
            // This parses the file, if it may have one.
            let _ = scanned.as_ref().map(|scanned| scanned.kustomizations());
            (path, scanned)
        };
        let paths = files_where(&loader.tracker, root, is_yaml);
        let files = ScannedFiles::from_iter(parallel::map(paths.into_iter(), LEAST_FILES_FOR_A_THREAD, scan));
        let declared =
            files.values().flatten().flat_map(|scanned| scanned.kustomizations()).map(Spec::outline).collect();
        Self {
            root: root.to_owned(),
            declared,
            files,
            includes: Includes::new(loader),
            graph: OnceLock::new(),
            definitions: Mutex::default(),
        }
    }

    /// The files for which a search might get other answers from `earlier`.
    pub(super) fn news_since(&self, earlier: &Self) -> Vec<PathBuf> {
        let is_news = |path: &&PathBuf| match (self.file(path), earlier.file(path)) {
            (Some(now), Some(then)) => !Arc::ptr_eq(now, then) && !now.says_same_as(then),
            (None, None) => false,
            _ => true,
        };
        let paths: BTreeSet<&PathBuf> = self.files.keys().chain(earlier.files.keys()).filter(is_news).collect();
        paths.into_iter().cloned().collect()
    }

    fn file(&self, path: &Path) -> Option<&Arc<Scanned>> {
        self.files.get(path)?.as_ref()
    }

    fn scanned(&self) -> impl Iterator<Item = &Scanned> {
        self.files.values().flatten().map(Arc::as_ref)
    }

    /// For a look at the files that is not one of a render's inputs.
    pub fn loader(&self) -> &Loader {
        &self.includes.loader
    }

    /// The files that speak of Flux Kustomizations, with their documents.
    pub fn declaring(&self) -> impl Iterator<Item = (&Arc<SourceFile>, &[Node])> {
        let declaring = self.scanned().filter(|scanned| scanned.may_declare());
        declaring.filter_map(|scanned| Some((&scanned.file, scanned.documents().as_deref().ok()?)))
    }

    /// The files that speak of Flux Kustomizations and cannot be read.
    pub fn broken(&self) -> impl Iterator<Item = (&SourceFile, &Diagnostic)> {
        let declaring = self.scanned().filter(|scanned| scanned.may_declare());
        declaring.filter_map(|scanned| Some((&*scanned.file, scanned.documents().as_ref().err()?)))
    }

    /// Whether a path is outside the checkouts that lie in this one, such as submodules and worktrees.
    pub fn is_own(&self, path: &Path) -> bool {
        let mut folders = path.ancestors().take_while(|up| *up != self.root);
        !folders.any(|folder| self.loader().tracker.kind(&folder.join(".git")).exists())
    }

    /// The names that are written for objects of a kind.
    pub fn names_of(&self, kind: &str) -> BTreeSet<Text> {
        self.definitions_of(kind).iter().filter_map(|definition| definition.name.clone()).collect()
    }

    fn definitions_of(&self, kind: &str) -> Arc<[Definition]> {
        let of_file = |scanned: &Scanned| {
            let definition = |name| Definition { name, file: Arc::clone(&scanned.file) };
            match scanned.names_of(kind) {
                Some(names) => names.into_iter().map(|name| definition(Some(name.into()))).collect(),
                None => vec![definition(None)],
            }
        };
        let all = || self.scanned().flat_map(of_file).collect();
        Arc::clone(lock(&self.definitions).entry(kind.into()).or_insert_with(all))
    }

    /// Those with an object of `kind` whose written name `fits`, and the broken ones that seem to define `name`.
    fn files_with(&self, kind: &str, name: &str, fits: impl Fn(&str) -> bool) -> Vec<PathBuf> {
        let is_it = |definition: &&Definition| match &definition.name {
            Some(written) => fits(written),
            None => definition.file.text().contains(&format!("name: {name}")),
        };
        let mut files =
            Vec::from_iter(self.definitions_of(kind).iter().filter(is_it).map(|found| found.file.path().to_owned()));
        files.dedup();
        files
    }

    /// Bootstrap's sync files.
    pub fn sync_files(&self) -> impl Iterator<Item = &Path> {
        self.scanned().filter(|scanned| scanned.is_sync_file()).map(|scanned| scanned.file.path())
    }

    pub fn sync_settings(&self) -> Vec<SyncSettings> {
        self.scanned().flat_map(Scanned::syncs).collect()
    }

    /// The files that define or generate an object that may come to have this name, through a prefix, a
    /// suffix or a variable. With an empty name, those of all objects of the kind.
    pub fn files_defining(&self, kind: &str, name: &str) -> Vec<PathBuf> {
        self.files_with(kind, name, |written| name.is_empty() || may_become(written, name))
    }

    /// Whether there is an object from which a controller makes a Secret of this name.
    pub fn makes_secret(&self, name: &str) -> bool {
        !self.files_with(SECRET_MAKER, name, |written| written == name).is_empty()
    }

    /// The real paths of the manifests and kustomizations that a spec includes at `placement`.
    pub fn included_by(&self, spec: &Spec, placement: &Placement) -> FxHashSet<PathBuf> {
        self.includes.of_spec(spec, placement)
    }

    /// Whether it is used as a patch, and never as a manifest.
    pub fn is_patch(&self, file: &Path) -> bool {
        self.graph().patches.contains(file) && !self.graph().listers.contains_key(file)
    }

    /// The folders of the outermost kustomizations that include a file; `None` if none lists it.
    pub fn outermost_including(&self, file: &Path) -> Option<BTreeSet<PathBuf>> {
        let graph = self.graph();
        let mut waiting: Vec<&PathBuf> = graph.listers.get(file)?.iter().collect();
        let mut seen = FxHashSet::default();
        let mut outermost = BTreeSet::new();
        while let Some(folder) = waiting.pop() {
            if !seen.insert(folder) {
                continue;
            }
            match graph.listers.get(folder) {
                Some(listers) => waiting.extend(listers),
                None if graph.components.contains(folder) => {}
                None => drop(outermost.insert(folder.clone())),
            }
        }
        Some(outermost)
    }

    /// The outermost kustomizations in a folder that cannot be built whole, since it has bases or components
    /// beside those that use them. Empty for any other folder.
    pub fn overlays_in(&self, folder: &Path) -> Vec<&Path> {
        let graph = self.graph();
        let files = self.scanned().filter(|scanned| scanned.is_kustomization_file());
        let all = files.filter_map(|scanned| scanned.file.path().parent()).filter(|own| own.starts_with(folder));
        let (parts, overlays): (Vec<&Path>, Vec<&Path>) =
            all.partition(|own| graph.listers.contains_key(*own) || graph.components.contains(*own));
        let is_apart = |part: &&Path| !overlays.iter().any(|overlay| part.starts_with(overlay));
        if !parts.contains(&folder) && parts.iter().any(is_apart) { overlays } else { Vec::new() }
    }

    fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| {
            let mut graph = Graph::default();
            let files = self.scanned().filter(|scanned| scanned.is_kustomization_file());
            for folder in files.filter_map(|scanned| scanned.file.path().parent()) {
                let reach = Reach::Source(self.root.as_path().into());
                let listed = self.includes.listed_by(&Folder { path: folder.into(), reach });
                let inner_folders = listed.folders.iter().map(|inner| inner.path.to_path_buf());
                for path in listed.files.iter().cloned().chain(inner_folders) {
                    graph.listers.entry(path).or_default().push(folder.to_owned());
                }
                graph.patches.extend(listed.patches.iter().cloned());
                if listed.is_component {
                    graph.components.insert(folder.to_owned());
                }
            }
            graph
        })
    }
}

/// Whether a name that is `written` may be `name` once it has been built and substituted.
fn may_become(written: &str, name: &str) -> bool {
    if !written.contains("${") {
        return !written.is_empty() && name.contains(written);
    }
    let start = written.split("${").next().unwrap_or_default();
    name.contains(start) && name.contains(written.rsplit('}').next().unwrap_or_default())
}
