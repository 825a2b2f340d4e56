//! One repository: the Flux Kustomizations that it declares, and where they lead.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::artifacts::{Artifact, is_generator};
use super::walk::yaml_files;
use crate::diagnostic::{Diagnostic, SourceFile};
use crate::flux::layering::own_or_scanned;
use crate::flux::spec::{GROUP, SourceKind, Spec, is_kustomization};
use crate::kustomize::{FILE_NAMES, Kustomization};
use crate::source::{Folder, Kind, Loader, Reach, Resolved, Tracker, clean, shared_depth};
use crate::yaml::{self, Dialect, Node};

/// Larger files are bundles of CRDs or data, and hold no Kustomization that people edit.
const LARGEST_FILE: u64 = 4 << 20;

/// How a JSON patch names a Kustomization's `path`.
const PATH_POINTER: &str = "/spec/path";

pub struct Repository {
    pub root: PathBuf,
    /// The Kustomizations as their own files have them, before any parent's changes.
    pub declared: Vec<Spec>,
    pub broken: Vec<BrokenFile>,
    artifacts: Vec<Artifact>,
    files: Vec<PathBuf>,
    patches_paths: bool,
    loader: Loader,
    layout: Rc<Tracker>,
    /// By folder, the files that its build reads as manifests or kustomizations.
    included: RefCell<FxHashMap<PathBuf, Rc<FxHashSet<PathBuf>>>>,
}

/// A file that speaks of Flux and cannot be read.
pub struct BrokenFile {
    pub file: Arc<SourceFile>,
    pub error: Diagnostic,
}

/// Where a Kustomization's `path` leads.
#[derive(Clone, PartialEq)]
pub struct Placement {
    pub folder: PathBuf,
    pub source_root: PathBuf,
}

impl Repository {
    pub(super) fn scan(root: &Path, layout: Rc<Tracker>) -> Self {
        let loader = Loader::new(layout.separate());
        let mut repository = Self {
            root: root.to_owned(),
            declared: Vec::new(),
            broken: Vec::new(),
            artifacts: Vec::new(),
            files: yaml_files(&loader.tracker, root),
            patches_paths: false,
            loader,
            layout,
            included: RefCell::default(),
        };
        let words = [&format!("{GROUP}/v1"), "ArtifactGenerator", PATH_POINTER];
        let about_flux: Vec<_> = repository.files_with(&words).collect();
        for file in about_flux {
            repository.take_in(file);
        }
        repository
    }

    fn take_in(&mut self, file: Arc<SourceFile>) {
        let documents = yaml::parse(&file, Dialect::Manifest).unwrap_or_else(|error| {
            self.broken.push(BrokenFile { file: Arc::clone(&file), error });
            Vec::new()
        });
        let mut kustomizations = 0;
        for document in &documents {
            if is_generator(document) {
                self.artifacts.extend(Artifact::all_of(&self.loader.tracker, document, file.path(), &self.root));
            } else if is_kustomization(document) && document.at(&["spec", "sourceRef"]).is_some() {
                self.declared.push(Spec::outline(document));
                kustomizations += 1;
            }
        }
        // A `path` that is no Kustomization's own may be in a patch for one.
        let paths = file.text().lines().filter(|line| line.trim_start().starts_with("path:")).count();
        self.patches_paths |= file.text().contains(PATH_POINTER) || paths > kustomizations;
    }

    /// Whether some patch might give a Kustomization another `path` than its own file does.
    pub fn patches_paths(&self) -> bool {
        self.patches_paths && !self.declared.is_empty()
    }

    /// The YAML files that have any of `words` in them.
    fn files_with<'a>(&'a self, words: &'a [&str]) -> impl Iterator<Item = Arc<SourceFile>> + 'a {
        self.files.iter().filter_map(move |path| {
            let bytes = self.loader.tracker.skim(path, LARGEST_FILE)?;
            let text = yaml::to_text(path, &bytes).ok()?;
            words.iter().any(|word| text.contains(word)).then(|| SourceFile::new(path, text))
        })
    }

    /// The files that define or generate a ConfigMap or a Secret of this name, or are broken and seem to.
    pub fn files_defining(&self, kind: SourceKind, name: &str) -> Vec<PathBuf> {
        let generators = match kind {
            SourceKind::ConfigMap => "configMapGenerator",
            SourceKind::Secret => "secretGenerator",
        };
        let kind = kind.name();
        let is_it = |node: &Node| node.text_at(&["kind"]) == kind && node.text_at(&["metadata", "name"]) == name;
        let generates_it = |node: &Node| {
            let entries = node.items_at(&[generators]);
            entries.iter().any(|entry| entry.text_at(&["name"]) == name)
        };
        let defines_it = |file: &Arc<SourceFile>| match yaml::parse(file, Dialect::Manifest) {
            Ok(documents) => documents.iter().any(|document| is_it(document) || generates_it(document)),
            Err(_) => file.text().contains(&format!("kind: {kind}")) && file.text().contains(&format!("name: {name}")),
        };
        self.files_with(&[name]).filter(defines_it).map(|file| file.path().to_owned()).collect()
    }

    /// The folder that a spec builds, if it is in this repository. `near` is the file of the spec
    /// or of its topmost parent, which tells one cluster's artifacts from another's.
    pub fn place(&self, spec: &Spec, near: &Path) -> Option<Placement> {
        let path = spec.relative_path();
        if spec.is_from_artifact() {
            let named = self.artifacts.iter().filter(|artifact| artifact.name == spec.source_name);
            if let Some(artifact) = named.max_by_key(|artifact| shared_depth(&artifact.file, near)) {
                return artifact.folders_at(&path).find_map(|folder| self.placement(&self.root, &folder));
            }
        }
        if path.as_os_str().is_empty() {
            // Every repository has a top, so this says nothing about which one is meant.
            let is_ours = spec.source_name == "flux-system"
                || self.declared.iter().all(|other| other.source_name == spec.source_name);
            if !is_ours || spec.source_kind != "GitRepository" {
                return None;
            }
            return self.placement(&self.root, &path);
        }
        // A source may be a part of the repository, as an OCI artifact pushed from a folder is.
        let inner_roots = spec
            .file()
            .into_iter()
            .flat_map(|file| file.ancestors().skip(1))
            .take_while(|up| up.starts_with(&self.root));
        std::iter::once(&*self.root).chain(inner_roots).find_map(|root| self.placement(root, &path))
    }

    fn placement(&self, source_root: &Path, path: &Path) -> Option<Placement> {
        let Resolved { real, kind: Kind::Folder } = self.layout.resolve(source_root, path) else { return None };
        Some(Placement { folder: real, source_root: source_root.to_owned() })
    }

    /// Whether a spec, built at `folder`, would read any of `files` as a manifest or a kustomization.
    pub fn reaches(&self, spec: &Spec, folder: &Path, files: &[PathBuf]) -> bool {
        let components = spec.components.iter().map(|component| clean(&folder.join(&component.text)));
        components.chain([folder.to_owned()]).any(|folder| {
            let included = self.included_by(&folder);
            files.iter().any(|file| included.contains(file))
        })
    }

    fn included_by(&self, folder: &Path) -> Rc<FxHashSet<PathBuf>> {
        if let Some(known) = self.included.borrow().get(folder) {
            return Rc::clone(known);
        }
        // This entry ends a cycle.
        self.included.borrow_mut().insert(folder.to_owned(), Rc::default());
        let mut files: FxHashSet<PathBuf> = FILE_NAMES.iter().map(|name| folder.join(name)).collect();
        let reach = Reach::Source(self.root.as_path().into());
        match own_or_scanned(&self.loader, &Folder { path: folder.into(), reach }) {
            Ok(Kustomization { resources, components, .. }) => {
                for entry in resources.iter().chain(&components) {
                    let Resolved { real, kind } = self.loader.tracker.resolve(folder, Path::new(&entry.text));
                    if kind == Kind::File {
                        files.insert(real);
                    } else if kind == Kind::Folder {
                        files.extend(self.included_by(&real).iter().cloned());
                    }
                }
            }
            // A kustomization that cannot be read probably lists what is below it.
            Err(_) => files.extend(self.files.iter().filter(|file| file.starts_with(folder)).cloned()),
        }
        let files = Rc::new(files);
        self.included.borrow_mut().insert(folder.to_owned(), Rc::clone(&files));
        files
    }

    /// The outermost folder above `file` whose own kustomization includes it.
    pub fn enclosing_kustomization(&self, file: &Path) -> Option<PathBuf> {
        let above = file.ancestors().skip(1).take_while(|up| up.starts_with(&self.root));
        above
            .filter(|up| Kustomization::exists_in(&self.loader, up) && self.included_by(up).contains(file))
            .last()
            .map(Path::to_owned)
    }
}
