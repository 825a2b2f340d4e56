//! One pass over a repository: the Flux Kustomizations that it declares, and where they lead.
//!
//! Nothing read here is watched. The render reads again whatever turns out to matter.

use std::cell::RefCell;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::artifacts::{Artifact, is_generator};
use super::layering::own_or_scanned;
use super::spec::{GROUP, Spec, is_kustomization};
use crate::diagnostic::{Diagnostic, SourceFile};
use crate::kustomize::{FILE_NAMES, Kustomization};
use crate::source::{Folder, Kind, Loader, Reach, Record, Resolved, clean};
use crate::yaml::{self, Dialect, Node};

/// A search stops here, in case it was started in something that is not a repository.
const MOST_ENTRIES: usize = 200_000;

/// Larger files are bundles of CRDs or data, and hold no Kustomization that people edit.
const LARGEST_FILE: u64 = 4 << 20;

pub struct Repository {
    pub root: PathBuf,
    /// The Kustomizations as their own files have them, before any parent's changes.
    pub declared: Vec<Spec>,
    /// Files that speak of Flux and cannot be read: their text, and why.
    pub broken: Vec<(String, Diagnostic)>,
    artifacts: Vec<Artifact>,
    files: Vec<PathBuf>,
    patches_paths: bool,
    loader: Loader,
    reaches: RefCell<FxHashMap<PathBuf, Rc<FxHashSet<PathBuf>>>>,
}

/// Where a Kustomization's `path` leads.
#[derive(Clone, PartialEq)]
pub struct Placement {
    pub folder: PathBuf,
    pub source_root: PathBuf,
}

/// The top of the repository that `folder` is in: its Git root or, in a copy that has no Git, the
/// outermost folder that looks like one, the working folder, or the folder above.
pub fn search_root(folder: &Path) -> PathBuf {
    let shared = [dirs::home_dir(), std::env::temp_dir().canonicalize().ok()];
    let own: Vec<&Path> = folder
        .ancestors()
        .take_while(|up| up.parent().is_some() && !shared.iter().flatten().any(|shared| shared == up))
        .collect();
    let has = |up: &Path, names: &[&str]| names.iter().any(|name| up.join(name).exists());
    let here = std::env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default();
    let git = folder.ancestors().find(|up| has(up, &[".git"]));
    let marked = || {
        own.iter().rev().find(|up| has(up, &[".sourceignore", ".gitignore", ".gitattributes", ".github", ".sops.yaml"]))
    };
    git.or_else(|| marked().or(own.iter().skip(1).find(|up| **up == here)).or(own.get(1)).copied())
        .unwrap_or(folder)
        .to_owned()
}

/// How many leading parts two paths have in common.
pub fn shared_depth(a: &Path, b: &Path) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

impl Repository {
    /// `namespace` is for the Kustomizations that have none.
    pub fn scan(root: &Path, namespace: &str) -> Self {
        let walk = ignore::WalkBuilder::new(root)
            .hidden(false)
            .parents(false)
            .ignore(false)
            .git_global(false)
            .filter_entry(|entry| entry.file_name() != ".git")
            .build();
        let is_yaml = |path: &Path| {
            path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml")
                || path.ends_with("Kustomization")
        };
        let mut files: Vec<PathBuf> = walk
            .take(MOST_ENTRIES)
            .flatten()
            .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
            .map(ignore::DirEntry::into_path)
            .filter(|path| is_yaml(path))
            .collect();
        files.sort();
        let loader = Loader::new(Record::of_disk());
        let mut repository = Self {
            root: root.to_owned(),
            declared: Vec::new(),
            broken: Vec::new(),
            artifacts: Vec::new(),
            files,
            patches_paths: false,
            loader,
            reaches: RefCell::default(),
        };
        let mentions: Vec<_> =
            repository.files_with(&[&format!("{GROUP}/v1"), "ArtifactGenerator", "/spec/path"]).collect();
        for file in mentions {
            let declared = repository.declared.len();
            let read = yaml::parse(&file, Dialect::Manifest).map(|documents| {
                for document in &documents {
                    if is_generator(document) {
                        repository.artifacts.extend(Artifact::all_of(document, file.path(), root));
                    } else if is_kustomization(document) && document.at(&["spec", "sourceRef"]).is_some() {
                        repository.declared.push(Spec::outline(document, namespace));
                    }
                }
            });
            let paths = file.text().lines().filter(|line| line.trim_start().starts_with("path:")).count();
            repository.patches_paths |=
                file.text().contains("/spec/path") || paths > repository.declared.len() - declared;
            repository.broken.extend(read.err().map(|error| (file.text().to_owned(), error)));
        }
        repository
    }

    /// Whether some patch might give a Kustomization another `path` than its own file does.
    pub fn patches_paths(&self) -> bool {
        self.patches_paths && !self.declared.is_empty()
    }

    /// The YAML files that have any of `words` in them.
    fn files_with<'a>(&'a self, words: &'a [&str]) -> impl Iterator<Item = Arc<SourceFile>> + 'a {
        self.files.iter().filter_map(move |path| {
            let file = std::fs::File::open(path).ok()?;
            let mut bytes = Vec::with_capacity(4096);
            file.take(LARGEST_FILE).read_to_end(&mut bytes).ok().filter(|size| (*size as u64) < LARGEST_FILE)?;
            let text = yaml::to_text(path, &bytes).ok()?;
            words.iter().any(|word| text.contains(word)).then(|| SourceFile::new(path, text))
        })
    }

    /// The files that define or generate a ConfigMap or a Secret of this name, or are broken and seem to.
    pub fn files_defining(&self, kind: &str, name: &str) -> Vec<PathBuf> {
        let generators = if kind == "Secret" { "secretGenerator" } else { "configMapGenerator" };
        let defines = |document: &Node| {
            document.text_at(&["kind"]) == kind && document.text_at(&["metadata", "name"]) == name
                || document
                    .get(generators)
                    .is_some_and(|entries| entries.items().iter().any(|entry| entry.text_at(&["name"]) == name))
        };
        let seems_to = |text: &str| text.contains(&format!("kind: {kind}")) && text.contains(&format!("name: {name}"));
        let words = [name];
        let found = self.files_with(&words).filter(|file| {
            yaml::parse(file, Dialect::Manifest)
                .map_or_else(|_| seems_to(file.text()), |documents| documents.iter().any(defines))
        });
        found.map(|file| file.path().to_owned()).collect()
    }

    /// The folder that a spec builds, if it is in this repository. `near` is the file of the spec
    /// or of its topmost parent, which tells one cluster's artifacts from another's.
    pub fn place(&self, spec: &Spec, near: &Path) -> Option<Placement> {
        let path = spec.relative_path();
        let real = |folder: PathBuf, source_root: &Path| {
            Some(Placement {
                folder: folder.canonicalize().ok().filter(|real| real.is_dir())?,
                source_root: source_root.to_owned(),
            })
        };
        if spec.source_kind == "ExternalArtifact" {
            let named = self.artifacts.iter().filter(|artifact| artifact.name == spec.source_name);
            if let Some(artifact) = named.max_by_key(|artifact| shared_depth(&artifact.file, near)) {
                return artifact.folders_at(&path).find_map(|folder| real(folder, &self.root));
            }
        }
        if path.as_os_str().is_empty() {
            // Every repository has a top, so this says nothing about which one is meant.
            let is_ours = spec.source_name == "flux-system"
                || self.declared.iter().all(|other| other.source_name == spec.source_name);
            return real(self.root.clone(), &self.root).filter(|_| is_ours && spec.source_kind == "GitRepository");
        }
        // A source may be a part of the repository, as an OCI artifact pushed from a folder is.
        let inner_roots = spec.file().into_iter().flat_map(Path::ancestors).take_while(|up| up.starts_with(&self.root));
        std::iter::once(&*self.root).chain(inner_roots).find_map(|root| real(root.join(&path), root))
    }

    /// Whether a spec, built at `folder`, would read any of `files` as a manifest or a kustomization.
    pub fn reaches(&self, spec: &Spec, folder: &Path, files: &[PathBuf]) -> bool {
        let components = spec.components.iter().map(|component| clean(&folder.join(&component.text)));
        components.chain([folder.to_owned()]).any(|folder| {
            let reach = self.reach(&folder);
            files.iter().any(|file| reach.contains(file))
        })
    }

    fn reach(&self, folder: &Path) -> Rc<FxHashSet<PathBuf>> {
        if let Some(known) = self.reaches.borrow().get(folder) {
            return Rc::clone(known);
        }
        // This entry ends a cycle.
        self.reaches.borrow_mut().insert(folder.to_owned(), Rc::default());
        let mut files: FxHashSet<PathBuf> = FILE_NAMES.iter().map(|name| folder.join(name)).collect();
        match own_or_scanned(
            &self.loader,
            &Folder { path: folder.into(), reach: Reach::Source(self.root.as_path().into()) },
        ) {
            Ok(Kustomization { resources, components, .. }) => {
                for entry in resources.iter().chain(&components) {
                    match self.loader.tracker.resolve(folder, Path::new(&entry.text)) {
                        Resolved { real: file, kind: Kind::File } => _ = files.insert(file),
                        Resolved { real: inner, kind: Kind::Folder } => {
                            files.extend(self.reach(&inner).iter().cloned())
                        }
                        _ => {}
                    }
                }
            }
            // A kustomization that cannot be read probably lists what is below it.
            Err(_) => files.extend(self.files.iter().filter(|file| file.starts_with(folder)).cloned()),
        }
        let files = Rc::new(files);
        self.reaches.borrow_mut().insert(folder.to_owned(), Rc::clone(&files));
        files
    }

    /// The outermost folder above `file` whose own kustomization includes it.
    pub fn enclosing_kustomization(&self, file: &Path) -> Option<PathBuf> {
        let above = file.ancestors().skip(1).take_while(|up| up.starts_with(&self.root));
        above
            .filter(|up| !Kustomization::files_in(&self.loader, up).is_empty() && self.reach(up).contains(file))
            .last()
            .map(Path::to_owned)
    }
}
