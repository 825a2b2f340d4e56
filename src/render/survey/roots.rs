//! The root of a cluster: its spec, its bootstrap source, and the top of that source.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entries::Entry;
use super::walk::{build_partly, with_own_variables};
use super::{Cluster, ClusterIndex, Member, Origin, Progress, Standing, Survey};
use crate::diagnostic::{Code, Result, problem};
use crate::flux::source::inner_path;
use crate::flux::{FLUX_NAMESPACE, Placement, SourceName, Spec, SyncSettings, is_kustomization};
use crate::kustomize::{self, Built, Cache, Kustomization, Object, Retention, Schema};
use crate::render::context::Context;
use crate::render::effective::ClusterId;
use crate::render::query::Attempt;
use crate::yaml::decode::{Mode, decode};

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

impl Survey {
    /// Adds the cluster of an entry, and walks it.
    pub(super) fn open(&mut self, context: &Context, entry: Entry, evidence: Evidence<'_>) -> Attempt<ClusterIndex> {
        let root = self.repository.root.clone();
        let id = ClusterId { root: root.clone(), entry: entry.path() };
        if let Some(known) = self.clusters.iter().position(|cluster| cluster.id == id) {
            return Ok(known);
        }
        let placement = Placement { only: entry.only.clone(), ..Placement::of_folder(&entry.folder, &root) };
        let built = build_partly(context, &Spec::default(), &placement, None).map(Arc::new);
        let objects = built.as_ref().map_or(&[][..], |built| &built.objects);
        let first: Vec<&Object> = objects.iter().filter(|object| is_kustomization(&object.node)).collect();
        let outlines: Vec<Spec> = first.iter().map(|object| Spec::outline(&object.node)).collect();
        let likeliest_top = match evidence {
            Evidence::Operator { top, .. } => top.to_owned(),
            Evidence::SyncFile | Evidence::None => self.likeliest_top(&entry.folder, &outlines),
        };
        let own_root = self.own_root(&first, &entry.folder, &likeliest_top);
        if let Some(OwnRoot { folder, .. }) = &own_root
            && Entry::whole(folder) != entry
        {
            let evidence = if let Evidence::Operator { .. } = evidence { Evidence::None } else { evidence };
            return self.open(context, Entry::whole(folder), evidence);
        }

        if let (Evidence::SyncFile, None, [only]) = (evidence, &own_root, &outlines[..])
            && self.leads_somewhere(&likeliest_top, only)
        {
            let warning = problem!("this sync file is not in the folder {} that it has Flux apply", only.path.text);
            self.oddities.push(
                warning
                    .code(Code::MisplacedRoot)
                    .at(&only.path.mark)
                    .help("if it is a copy of another cluster's, change its path"),
            );
        }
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
            (None, _) => (Spec::default(), likeliest_top),
        };
        let bootstrap =
            if spec.name.is_empty() { self.likeliest_bootstrap(&top, &outlines) } else { Some(spec.source.clone()) };

        let (cluster, member) = (self.clusters.len(), self.members.len());
        let included = self.repository.included_by(&spec, &placement);
        self.members.push(Member {
            cluster,
            origin: Origin::Root { is_declared },
            files: [Some(id.entry.as_path()), spec.file()].into_iter().flatten().map(Path::to_owned).collect(),
            included: Default::default(),
            home: None,
            outline: spec,
            placement: Some(placement),
            built: Some(built),
            progress: Progress::Open,
        });
        self.set_included(member, included);
        let standing = if is_certain { Standing::Certain } else { Standing::Likely };
        self.clusters.push(Cluster {
            id,
            standing,
            bootstrap,
            top,
            generated,
            members: vec![member],
            parents: [member].into(),
            placed: BTreeSet::new(),
        });
        self.settle_root(context, member)?;
        self.walk(context, member)?;
        Ok(cluster)
    }

    fn own_root(&self, objects: &[&Object], entry: &Path, likeliest_top: &Path) -> Option<OwnRoot> {
        let roots = objects.iter().filter_map(|object| self.as_own_root(object, entry));
        // From a folder further in, an app's path such as `./production` may name the cluster's own folder.
        let roots = roots.filter(|root| likeliest_top.starts_with(&root.top));
        roots.min_by_key(|root| (root.spec.name != FLUX_NAMESPACE, root.spec.source.name != FLUX_NAMESPACE))
    }

    fn as_own_root(&self, object: &Object, entry: &Path) -> Option<OwnRoot> {
        let outline = Spec::outline(&object.node);
        let path = inner_path(&with_own_variables(object, &outline.path.text));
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
        kustomization.objects =
            settings.objects().into_iter().map(|node| Object::new(node, Schema::builtin())).collect();
        kustomization.patches = decode(&settings.patches(), Mode::Lenient)?;
        let cache = &mut Cache::new(Retention::Discard);
        let Built { objects, .. } =
            kustomize::build(&context.loader, &Default::default(), cache, &folder, &Arc::new(kustomization))?;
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
}
