//! The folders of a repository that may be clusters.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::roots::Evidence;
use super::{Memos, Survey};
use crate::flux::source::{Source, inner_path};
use crate::flux::{Name, Placement, Repository, Spec, SyncSettings};
use crate::kustomize::{FILE_NAMES, Kustomization};
use crate::render::context::Context;
use crate::render::provenance::Provenance;
use crate::render::query::Attempt;
use crate::source::{Folder, Kind, Reach, RemoteUrl};

/// A folder that may be a cluster's.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub folder: PathBuf,
    /// If not empty, these files of the folder are the cluster, and nothing else of it.
    pub only: Vec<PathBuf>,
}

impl Entry {
    pub fn whole(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), only: Vec::new() }
    }

    pub(super) fn path(&self) -> PathBuf {
        self.only.first().map_or_else(|| self.folder.clone(), |name| self.folder.join(name))
    }
}

pub fn depth(path: &Path) -> usize {
    path.iter().count()
}

impl Survey {
    pub(super) fn of(context: &Context, repository: Arc<Repository>) -> Attempt<Self> {
        for (file, documents) in repository.declaring() {
            context.manifests.offer(file, documents);
        }
        let mut declaring_files: FxHashMap<PathBuf, Vec<Name>> = FxHashMap::default();
        for (file, spec) in repository.declared.iter().filter_map(|spec| Some((spec.file()?, spec))) {
            declaring_files.entry(file.to_owned()).or_default().push(spec.id());
        }
        let mut survey = Self {
            declaring_files,
            includers: FxHashMap::default(),
            repository: Arc::clone(&repository),
            clusters: Vec::new(),
            members: Vec::new(),
            oddities: Vec::new(),
            used_local_sources: FxHashSet::default(),
            memos: Memos::default(),
            busy_members: Vec::new(),
            busy_sources: Vec::new(),
            remotes: None,
        };
        for file in repository.sync_files().filter(|file| repository.is_own(file)) {
            for entry in survey.entries_of_sync_file(file) {
                survey.open(context, entry, Evidence::SyncFile)?;
            }
        }
        let is_own = |settings: &&SyncSettings| settings.mark().is_some_and(|mark| repository.is_own(mark.path()));
        for settings in repository.sync_settings().iter().filter(is_own) {
            if let Some((top, folder)) = survey.place_sync(settings) {
                survey.open(context, Entry::whole(&folder), Evidence::Operator { settings, top: &top })?;
            } else {
                survey.note_wrong_sync_path(context, settings);
            }
        }
        let named = survey.clusters.len();
        let mut candidates = Vec::from_iter(survey.candidates());
        candidates.retain(|(entry, _)| repository.is_own(&entry.folder));
        candidates.sort_by_key(|(entry, _)| depth(&entry.folder));
        for (entry, files) in candidates {
            if !files.iter().any(|file| survey.includers.contains_key(file)) {
                survey.open(context, entry, Evidence::None)?;
            }
        }
        survey.absorb_inner_clusters(named);
        survey.judge_standings();
        // One part of a cluster may have what another one was waiting for.
        survey.walk(context, 0)?;
        Ok(survey)
    }

    /// The folders between the repository's top and `folder`, outermost first.
    pub(super) fn tops_above<'f>(&self, folder: &'f Path) -> Vec<&'f Path> {
        let mut tops: Vec<&Path> = folder.ancestors().take_while(|up| up.starts_with(&self.repository.root)).collect();
        tops.reverse();
        tops
    }

    pub(super) fn is_folder(&self, top: &Path, path: &Path) -> bool {
        self.repository.loader().tracker.resolve(top, path).kind == Kind::Folder
    }

    /// Bootstrap puts its files in a folder of the cluster's, which is named after Flux's namespace.
    fn entries_of_sync_file(&self, file: &Path) -> Vec<Entry> {
        let Some(own_folder) = file.parent() else { return Vec::new() };
        let is_empty = !self.declaring_files.contains_key(file);
        let outermost = match self.repository.outermost_including(file) {
            Some(outermost) => outermost,
            // It is left over from before, since the kustomization beside it does not list it.
            None if !is_empty && self.has_kustomization(own_folder) => return Vec::new(),
            None => [own_folder.to_owned()].into(),
        };
        let entry = |folder: &PathBuf| match folder.parent() {
            Some(above) if is_empty && folder == own_folder && above.starts_with(&self.repository.root) => {
                Entry::whole(above)
            }
            _ => Entry::whole(folder),
        };
        outermost.iter().map(entry).collect()
    }

    /// The source's top and the cluster's folder. An OCI artifact is often made from one folder.
    fn place_sync(&self, settings: &SyncSettings) -> Option<(PathBuf, PathBuf)> {
        let path = inner_path(settings.path());
        // Every repository has a top, so that path says nothing about which one is meant.
        if path.as_os_str().is_empty() && self.declaring_files.is_empty() {
            return None;
        }
        let top =
            self.tops_above(settings.mark()?.path().parent()?).into_iter().find(|top| self.is_folder(top, &path))?;
        Some((top.to_owned(), self.repository.loader().tracker.resolve(top, &path).real))
    }

    /// The path may be one of another repository, so it counts as wrong only if something says that it is ours.
    fn note_wrong_sync_path(&mut self, context: &Context, settings: &SyncSettings) {
        let source = Source::folder(&self.repository.root);
        let Err(error) = Placement::new(self.repository.loader(), source, inner_path(settings.path())) else { return };
        let url = RemoteUrl::parse(settings.url(), Path::new(""));
        let mut has_our_url =
            || self.remotes(context).is_ok_and(|remotes| remotes.judge(&url) == Provenance::ThisRepository);
        if !settings.path().contains('$') && (error.suggestion().is_some() || has_our_url()) {
            self.oddities.push(error.at(settings.mark()));
        }
    }

    /// The outermost kustomizations that include a Kustomization, and the folders of those that none
    /// includes. Each comes with the files by which it shows in another cluster's tree.
    fn candidates(&self) -> BTreeMap<Entry, Vec<PathBuf>> {
        let mut candidates = BTreeMap::new();
        let mut loose: BTreeMap<&Path, Vec<&Spec>> = BTreeMap::new();
        for spec in &self.repository.declared {
            let Some((file, folder)) = spec.file().and_then(|file| Some((file, file.parent()?))) else { continue };
            let outermost = self.repository.outermost_including(file).unwrap_or_default();
            if outermost.is_empty() && !spec.source.name.is_empty() && !self.repository.is_patch(file) {
                loose.entry(folder).or_default().push(spec);
            }
            for folder in outermost {
                candidates.insert(Entry::whole(&folder), FILE_NAMES.map(|name| folder.join(name)).to_vec());
            }
        }
        for (folder, specs) in loose {
            for (entry, files) in self.loose_entries(folder, &specs) {
                candidates.insert(entry, files);
            }
        }
        candidates
    }

    /// Flux would scan the folder, unless that shows to be something else than a cluster's.
    fn loose_entries(&self, folder: &Path, specs: &[&Spec]) -> Vec<(Entry, Vec<PathBuf>)> {
        let files =
            Vec::from_iter(BTreeSet::from_iter(specs.iter().filter_map(|spec| spec.file()).map(Path::to_owned)));
        let only = |files: &[PathBuf]| {
            let only = files.iter().filter_map(|file| file.file_name()).map(PathBuf::from).collect();
            (Entry { folder: folder.to_owned(), only }, files.to_vec())
        };
        let names: FxHashSet<_> = specs.iter().map(|spec| spec.id()).collect();
        if names.len() < specs.len() {
            return files.chunks(1).map(only).collect();
        }
        let leads_inside = |spec: &&Spec| {
            let path = spec.relative_path();
            let top = self.tops_above(folder).into_iter().find(|top| self.is_folder(top, &path));
            !spec.source.is_artifact() && top.is_some_and(|top| top.join(&path).starts_with(folder))
        };
        if folder == self.repository.root || self.has_kustomization(folder) || specs.iter().any(leads_inside) {
            return vec![only(&files)];
        }
        vec![(Entry::whole(folder), files)]
    }

    fn has_kustomization(&self, folder: &Path) -> bool {
        Kustomization::exists_in(self.repository.loader(), &self.plain_folder(folder))
    }

    pub(super) fn plain_folder(&self, folder: &Path) -> Folder {
        Folder { path: folder.into(), reach: Reach::Source(self.repository.root.as_path().into()) }
    }
}
