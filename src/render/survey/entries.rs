//! Finding a repository's clusters, and the root of each.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::walk::build_partly;
use super::{Cluster, ClusterIndex, Member, Memos, Origin, Progress, Standing, Survey};
use crate::diagnostic::Result;
use crate::flux::source::inner_path;
use crate::flux::{FLUX_NAMESPACE, Placement, Repository, SourceName, Spec, SyncSettings, is_kustomization};
use crate::kustomize::{self, Built, Cache, FILE_NAMES, Kustomization, Object, Retention};
use crate::render::context::Context;
use crate::render::effective::ClusterId;
use crate::render::query::Attempt;
use crate::source::{Folder, Kind, Reach};
use crate::yaml::decode::{Mode, decode};

/// A folder that may be a cluster's.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub folder: PathBuf,
    /// As in [`Placement`].
    pub only: Vec<PathBuf>,
}

/// What speaks for an entry.
#[derive(Clone, Copy)]
pub enum Evidence<'a> {
    SyncFile,
    Operator { settings: &'a SyncSettings, top: &'a Path },
    None,
}

/// A Kustomization whose build includes its own file.
struct OwnRoot {
    spec: Spec,
    folder: PathBuf,
    top: PathBuf,
}

impl Entry {
    pub fn whole(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), only: Vec::new() }
    }

    fn path(&self) -> PathBuf {
        self.only.first().map_or_else(|| self.folder.clone(), |name| self.folder.join(name))
    }
}

fn depth(path: &Path) -> usize {
    path.iter().count()
}

impl Survey {
    pub(super) fn of(context: &Context, repository: Rc<Repository>) -> Attempt<Self> {
        let mut survey = Self {
            declaring_files: repository.declared.iter().filter_map(Spec::file).map(Path::to_owned).collect(),
            repository: Rc::clone(&repository),
            clusters: Vec::new(),
            members: Vec::new(),
            memos: Memos::default(),
            busy_members: Vec::new(),
            busy_sources: Vec::new(),
            remotes: None,
        };
        for file in repository.sync_files() {
            for entry in survey.entries_of_sync_file(file) {
                survey.open(context, entry, Evidence::SyncFile)?;
            }
        }
        for settings in &repository.sync_settings() {
            if let Some((top, folder)) = survey.place_sync(settings) {
                survey.open(context, Entry::whole(&folder), Evidence::Operator { settings, top: &top })?;
            }
        }
        let named = survey.clusters.len();
        let mut candidates = Vec::from_iter(survey.candidates());
        candidates.sort_by_key(|(entry, _)| depth(&entry.folder));
        for (entry, files) in candidates {
            if !survey.members.iter().any(|member| files.iter().any(|file| member.included.contains(file))) {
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
    fn tops_above<'f>(&self, folder: &'f Path) -> Vec<&'f Path> {
        let mut tops: Vec<&Path> = folder.ancestors().take_while(|up| up.starts_with(&self.repository.root)).collect();
        tops.reverse();
        tops
    }

    fn is_folder(&self, top: &Path, path: &Path) -> bool {
        self.repository.loader().tracker.resolve(top, path).kind == Kind::Folder
    }

    /// Bootstrap puts its files in a folder of the cluster's, which is named after Flux's namespace.
    fn entries_of_sync_file(&self, file: &Path) -> Vec<Entry> {
        let Some(own_folder) = file.parent() else { return Vec::new() };
        let is_empty = !self.declaring_files.contains(file);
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

    fn plain_folder(&self, folder: &Path) -> Folder {
        Folder { path: folder.into(), reach: Reach::Source(self.repository.root.as_path().into()) }
    }

    /// Adds the cluster of an entry, and walks it.
    pub(super) fn open(&mut self, context: &Context, entry: Entry, evidence: Evidence<'_>) -> Attempt<ClusterIndex> {
        let root = self.repository.root.clone();
        let id = ClusterId { root: root.clone(), entry: entry.path() };
        if let Some(known) = self.clusters.iter().position(|cluster| cluster.id == id) {
            return Ok(known);
        }
        let placement = Placement { only: entry.only.clone(), ..Placement::of_folder(&entry.folder, &root) };
        let built = build_partly(context, &Spec::default(), &placement, None).map(Rc::new);
        let objects = built.as_ref().map_or(&[][..], |built| &built.objects);
        let first: Vec<&Object> = objects.iter().filter(|object| is_kustomization(&object.node)).collect();
        let own_root = self.own_root(&first, &entry.folder);
        if let Some(OwnRoot { folder, .. }) = &own_root
            && Entry::whole(folder) != entry
        {
            let evidence = if let Evidence::Operator { .. } = evidence { Evidence::None } else { evidence };
            return self.open(context, Entry::whole(folder), evidence);
        }

        let outlines: Vec<Spec> = first.iter().map(|object| Spec::outline(&object.node)).collect();
        let is_declared = own_root.is_some();
        // An app that keeps its Kustomization among its manifests renders itself too.
        let is_certain = !matches!(evidence, Evidence::None)
            || (is_declared && (first.len() > 1 || outlines[0].name == FLUX_NAMESPACE));
        let mut generated = Vec::new();
        let (spec, top) = match (own_root, evidence) {
            (Some(OwnRoot { spec, top, .. }), _) => (spec, top),
            (None, Evidence::Operator { settings, top }) => {
                generated = self.operator_objects(context, settings).unwrap_or_default();
                let object = generated.iter().find(|object| is_kustomization(&object.node));
                let spec = object.and_then(|object| Spec::read(&object.node).ok()).unwrap_or_default();
                (Spec { mark: settings.mark().cloned(), ..spec }, top.to_owned())
            }
            (None, _) => (Spec::default(), self.likeliest_top(&entry.folder, &outlines)),
        };
        let bootstrap =
            if spec.name.is_empty() { self.likeliest_bootstrap(&top, &outlines) } else { Some(spec.source.clone()) };

        let (cluster, member) = (self.clusters.len(), self.members.len());
        self.members.push(Member {
            cluster,
            origin: Origin::Root { is_declared },
            files: [Some(id.entry.as_path()), spec.file()].into_iter().flatten().map(Path::to_owned).collect(),
            included: self.repository.included_by(&spec, &placement),
            outline: spec,
            placement: Some(placement),
            built: Some(built),
            progress: Progress::Open,
        });
        let standing = if is_certain { Standing::Certain } else { Standing::Likely };
        self.clusters.push(Cluster {
            id,
            standing,
            bootstrap,
            top,
            generated,
            members: vec![member],
            placed: BTreeSet::new(),
        });
        self.settle_root(context, member)?;
        self.walk(context, member)?;
        Ok(cluster)
    }

    fn own_root(&self, objects: &[&Object], entry: &Path) -> Option<OwnRoot> {
        let roots = objects.iter().filter_map(|object| self.as_own_root(object, entry));
        roots.min_by_key(|root| root.spec.source.name != FLUX_NAMESPACE)
    }

    fn as_own_root(&self, object: &Object, entry: &Path) -> Option<OwnRoot> {
        let outline = Spec::outline(&object.node);
        let path = inner_path(&super::walk::with_own_variables(object, &outline.path.text));
        let mut tops = self.tops_above(entry);
        if path.as_os_str().is_empty() {
            // A tenant's path is often the top too, of its own repository.
            let may_be_ours = outline.source.name == FLUX_NAMESPACE || self.is_only_git_source(&outline.source);
            tops.truncate(usize::from(may_be_ours));
        }
        let top = tops.into_iter().find(|top| entry.starts_with(top.join(&path)))?;
        let folder: PathBuf = top.join(&path).components().collect();
        let included = self.repository.included_by(&outline, &Placement::of_folder(&folder, &self.repository.root));
        if outline.source.is_artifact() || !included.contains(outline.file()?) {
            return None;
        }
        Some(OwnRoot { spec: Spec::read(&object.node).ok()?, folder, top: top.to_owned() })
    }

    fn is_only_git_source(&self, source: &SourceName) -> bool {
        source.kind == "GitRepository" && self.repository.declared.iter().all(|other| other.source.name == source.name)
    }

    fn operator_objects(&self, context: &Context, settings: &SyncSettings) -> Result<Vec<Object>> {
        let folder = self.plain_folder(&self.repository.root);
        let mut kustomization = Kustomization::blank(&folder.path);
        kustomization.objects = settings.objects();
        kustomization.patches = decode(&settings.patches(), Mode::Lenient)?;
        let cache = &mut Cache::new(Retention::Discard);
        let Built { objects, .. } =
            kustomize::build(&context.loader, &Default::default(), cache, &folder, &Rc::new(kustomization))?;
        Ok(objects)
    }

    fn leads_somewhere(&self, top: &Path, spec: &Spec) -> bool {
        let path = spec.relative_path();
        !spec.source.is_artifact() && !path.as_os_str().is_empty() && self.is_folder(top, &path)
    }

    /// The outermost folder from which the most paths of the bootstrap source exist.
    fn likeliest_top(&self, entry: &Path, first: &[Spec]) -> PathBuf {
        let is_usual = |spec: &&Spec| spec.source.name == FLUX_NAMESPACE;
        let has_usual = first.iter().any(|spec| is_usual(&spec));
        let telling: Vec<&Spec> = first.iter().filter(|spec| !has_usual || is_usual(spec)).collect();
        let existing = |top: &&Path| Reverse(telling.iter().filter(|spec| self.leads_somewhere(top, spec)).count());
        self.tops_above(entry).into_iter().min_by_key(existing).unwrap_or(&self.repository.root).to_owned()
    }

    /// The source of the usual name, or else the only one of which some path is here.
    fn likeliest_bootstrap(&self, top: &Path, first: &[Spec]) -> Option<SourceName> {
        if let Some(usual) = first.iter().find(|spec| spec.source.name == FLUX_NAMESPACE && !spec.source.is_artifact())
        {
            return Some(usual.source.clone());
        }
        let builds_top =
            |spec: &Spec| spec.relative_path().as_os_str().is_empty() && self.is_only_git_source(&spec.source);
        let telling = first.iter().filter(|spec| self.leads_somewhere(top, spec) || builds_top(spec));
        let mut sources = BTreeSet::from_iter(telling.map(|spec| &spec.source));
        let only = sources.pop_first()?;
        sources.is_empty().then(|| only.clone())
    }

    /// A folder may have been opened before the cluster that builds it. Those before `first` stay.
    fn absorb_inner_clusters(&mut self, first: ClusterIndex) {
        for inner in (first..self.clusters.len()).rev() {
            let root = &self.members[self.clusters[inner].members[0]];
            let own_files: Vec<&PathBuf> =
                root.included.iter().filter(|file| self.declaring_files.contains(*file)).collect();
            let entry = &self.clusters[inner].id.entry;
            let kustomizations = FILE_NAMES.map(|name| entry.join(name));
            let has_kustomization = kustomizations.iter().any(|file| root.included.contains(file));
            let includes_entry = |outer: &Member| {
                if has_kustomization {
                    return kustomizations.iter().any(|file| outer.included.contains(file));
                }
                own_files.iter().all(|file| outer.included.contains(*file))
            };
            let mut others =
                self.all_members().map(|index| &self.members[index]).filter(|member| member.cluster != inner);
            if !own_files.is_empty() && others.any(includes_entry) {
                drop(others);
                self.clusters[inner].standing = Standing::Absorbed;
            }
        }
    }

    /// Tells the clusters that nothing vouches for from Kustomizations that are only lying about.
    fn judge_standings(&mut self) {
        let certain: Vec<PathBuf> = self.entries_with(Standing::Certain).collect();
        let doubtful = (0..self.clusters.len()).filter(|index| self.clusters[*index].standing == Standing::Likely);
        let (unused, likely): (Vec<_>, Vec<_>) = doubtful.partition(|index| self.seems_unused(*index, &certain));
        // With nothing else to go by, an app's own folder is all the cluster there is.
        let has_cluster = !certain.is_empty() || !likely.is_empty();
        for index in unused {
            if has_cluster {
                self.clusters[index].standing = Standing::Unused;
            }
        }
    }

    fn entries_with(&self, standing: Standing) -> impl Iterator<Item = PathBuf> + '_ {
        self.clusters.iter().filter(move |cluster| cluster.standing == standing).map(|cluster| cluster.id.entry.clone())
    }

    fn seems_unused(&self, index: ClusterIndex, certain: &[PathBuf]) -> bool {
        let cluster = &self.clusters[index];
        let Some(Placement { folder, .. }) = &self.members[cluster.members[0]].placement else { return true };
        let below_root = folder.strip_prefix(&self.repository.root).unwrap_or(folder);
        let is_hidden = below_root.iter().any(|name| name.to_string_lossy().starts_with('.'));

        // Clusters are kept side by side, as `clusters/prod` or `clusters/prod/eu`.
        let is_beside = |other: &PathBuf| {
            let levels_up = if depth(below_root) > 2 { 2 } else { 1 };
            depth(other) == depth(folder) && other.ancestors().nth(levels_up) == folder.ancestors().nth(levels_up)
        };
        let folder_of = |index: &usize| self.members[*index].placement.as_ref().map(|placement| &placement.folder);
        let others = self
            .all_members()
            .filter(|other| self.members[*other].cluster != index && !self.outline(*other).name.is_empty());
        let is_in_built_folder = others
            .filter_map(|other| folder_of(&other))
            .any(|built| folder.starts_with(built) && *built != self.repository.root);
        let mut own_folders = cluster.members.iter().filter(|own| self.members[**own].is_declared()).map(folder_of);
        let builds_only_itself =
            *folder != self.repository.root && own_folders.all(|own| own.is_some_and(|own| own.starts_with(folder)));

        is_hidden || is_in_built_folder || builds_only_itself || !(certain.is_empty() || certain.iter().any(is_beside))
    }
}
