//! What the renders and `check` want to know of a survey.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entries::Entry;
use super::roots::Evidence;
use super::sources::{Elsewhere, NoSource, skipped};
use super::{ClusterIndex, Member, MemberIndex, Origin, Standing, Survey};
use crate::diagnostic::{Code, Diagnostic, problem};
use crate::flux::source::Source;
use crate::flux::{Name, Placement, SourceKind, SourceName, SourceRef, Spec};
use crate::kustomize::FILE_NAMES;
use crate::render::children::Child;
use crate::render::context::Context;
use crate::render::effective::{ClusterId, Effective};
use crate::render::query::{Attempt, Stop, catch};
use crate::render::variables::{Definition, Provider, WantedSource, Written};

/// What there is to check in a folder.
#[derive(Default)]
pub struct Plan {
    /// The top of the repository.
    pub root: PathBuf,
    pub clusters: Vec<ClusterPlan>,
    /// The folders or files of Kustomizations that no cluster renders.
    pub unused: Vec<PathBuf>,
    /// What is wrong outside any cluster's tree.
    pub oddities: Vec<Diagnostic>,
}

pub struct ClusterPlan {
    pub entry: PathBuf,
    /// Otherwise it is a folder that has been asked for, and that no cluster renders.
    pub is_in_use: bool,
    /// Its root, or those of its Kustomizations that have to do with the folder.
    pub roots: Vec<Child>,
    /// The Kustomizations that it has, or would have if all of its parents could be rendered.
    pub names: BTreeSet<Name>,
    /// Those of the trees that may be other parts of the same cluster, each with its folder.
    pub names_nearby: BTreeMap<Name, PathBuf>,
}

/// A Kustomization whose `path` reads like a folder, and which could not be placed there.
pub struct Unplaced {
    pub member: MemberIndex,
    pub error: Diagnostic,
    /// Set if that is because of its source.
    pub elsewhere: Option<Elsewhere>,
}

impl Survey {
    pub fn outline(&self, member: MemberIndex) -> &Spec {
        &self.members[member].outline
    }

    pub fn folder_of(&self, member: MemberIndex) -> Option<&Path> {
        Some(&self.members[member].placement.as_ref()?.folder)
    }

    pub fn declared(&self) -> impl Iterator<Item = MemberIndex> + '_ {
        self.all_members().filter(|index| self.members[*index].is_declared())
    }

    pub fn is_in_use(&self, member: MemberIndex) -> bool {
        self.clusters[self.members[member].cluster].standing != Standing::Unused
    }

    /// Whether its build takes in a folder that is not its own.
    pub fn includes(&self, member: MemberIndex, folder: &Path) -> bool {
        let included = &self.members[member].included;
        let is_around_own = self.folder_of(member).is_none_or(|own| own.starts_with(folder));
        let loader = self.repository.loader();
        let kustomization =
            FILE_NAMES.iter().map(|name| folder.join(name)).find(|file| loader.tracker.kind(file).exists());
        match kustomization {
            _ if is_around_own => false,
            Some(file) => included.contains(&file),
            None => included.iter().any(|file| file.starts_with(folder)),
        }
    }

    pub fn substitutes(&self, member: MemberIndex) -> bool {
        match &self.members[member].origin {
            Origin::Root { .. } => self.outline(member).post_build.is_some(),
            Origin::Child { object, .. } => object.node.at(&["spec", "postBuild"]).is_some_and(|node| !node.is_null()),
        }
    }

    /// Those that could not be placed: with the `path` of `folder`, or else of no path that can be told.
    pub fn unplaced(&mut self, context: &Context, folder: &Path) -> Attempt<(Vec<Unplaced>, Vec<Diagnostic>)> {
        let (mut with_path, mut untold) = (Vec::new(), Vec::new());
        for member in Vec::from_iter(self.declared().filter(|member| self.folder_of(*member).is_none())) {
            let Member { cluster, outline, .. } = &self.members[member];
            let (cluster, outline) = (*cluster, outline.clone());
            let has_path = self.clusters[cluster].top.join(outline.relative_path()) == folder;
            if !has_path && !outline.path.text.contains('$') && !outline.source.is_artifact() {
                continue;
            }
            let Err(error) = catch(self.effective(context, member))? else { continue };
            let elsewhere = match self.source(context, cluster, &outline.source) {
                Err(NoSource::Elsewhere(elsewhere)) => Some(elsewhere),
                Err(NoSource::Stop(needs @ Stop::Needs(_))) => return Err(needs),
                _ => None,
            };
            if has_path {
                with_path.push(Unplaced { member, error, elsewhere });
            } else if self.is_in_use(member) && ![Code::OtherSource, Code::MissingPath].contains(&error.code) {
                untold.push(error.while_doing(format!("cannot tell where {outline} leads")));
            }
        }
        Ok((with_path, untold))
    }

    /// A member as it reaches the cluster, for the real folder `folder` whatever its source is.
    pub fn effective_at(&mut self, context: &Context, member: MemberIndex, folder: &Path) -> Attempt<Effective> {
        let cluster = &self.clusters[self.members[member].cluster];
        let (placement, cluster) = (Placement::of_folder(folder, &cluster.top), Some(cluster.id.clone()));
        self.with_inheritance(context, member, |_, spec| {
            Ok(Effective { cluster, ..Effective::new(spec.clone(), placement) })
        })
    }

    /// Why a file that declares a Kustomization for `folder` has not been rendered by the parent that
    /// includes it, if that is so.
    pub fn failure_that_hides(&mut self, context: &Context, folder: &Path) -> Attempt<Option<Diagnostic>> {
        let has_path =
            |spec: &&Spec| !spec.relative_path().as_os_str().is_empty() && folder.ends_with(spec.relative_path());
        let files: Vec<PathBuf> =
            self.repository.declared.iter().filter(has_path).filter_map(Spec::file).map(Path::to_owned).collect();
        for parent in Vec::from_iter(self.all_members()) {
            let has_rendered = |file: &PathBuf| {
                let mut others = self.clusters[self.members[parent].cluster].members.iter();
                others.any(|other| self.members[*other].files.last() == Some(file))
            };
            if !files.iter().any(|file| self.members[parent].included.contains(file) && !has_rendered(file)) {
                continue;
            }
            let failure = match catch(self.built(context, parent))? {
                Ok(built) => built.skipped.first().cloned(),
                Err(error) => Some(error),
            };
            if failure.is_some() {
                return Ok(failure);
            }
        }
        Ok(None)
    }

    /// The root of the cluster whose folder this is, if it is one.
    pub fn root_at(&mut self, context: &Context, folder: &Path) -> Attempt<Option<Effective>> {
        let cluster = self.clusters.iter().find(|cluster| cluster.id.entry == folder);
        match cluster.filter(|cluster| matches!(cluster.standing, Standing::Certain | Standing::Likely)) {
            Some(cluster) => self.effective(context, cluster.members[0]).map(Some),
            None => Ok(None),
        }
    }

    /// A folder that is rendered with its descendants counts as a cluster, whatever else it is.
    fn cluster_at(&mut self, context: &Context, entry: &Path) -> Attempt<ClusterIndex> {
        let known = self.clusters.len();
        let cluster = match self.clusters.iter().position(|cluster| cluster.id.entry == entry) {
            Some(cluster) => cluster,
            None => self.open(context, Entry::whole(entry), Evidence::None)?,
        };
        if cluster >= known || self.clusters[cluster].standing == Standing::Absorbed {
            self.clusters[cluster].standing = Standing::Unused;
            self.walk(context, self.clusters[cluster].members[0])?;
        }
        Ok(cluster)
    }

    /// Where a Kustomization leads that a unit of the cluster has rendered.
    pub fn place_in(&mut self, context: &Context, cluster: &ClusterId, spec: &Spec) -> Attempt<Effective> {
        let cluster = self.cluster_at(context, &cluster.entry)?;
        self.place(context, cluster, spec)
    }

    /// An object that a HelmRelease of the cluster names, if the repository has it.
    pub fn object_in(
        &mut self,
        context: &Context,
        cluster: &ClusterId,
        wanted: &SourceName,
    ) -> Attempt<Option<Written>> {
        let cluster = self.cluster_at(context, &cluster.entry)?;
        let near = self.clusters[cluster].id.entry.clone();
        if let Some(kind) = SourceKind::parse(&wanted.kind) {
            let source = SourceRef { kind, name: wanted.name.clone(), ..SourceRef::default() };
            let wanted = WantedSource { source: &source, namespace: Some(wanted.namespace.clone()) };
            let Definition::Written(written) = self.definition(context, Some(cluster), &wanted, &near)? else {
                return Ok(None);
            };
            return Ok(Some(written));
        }
        let object = self.source_object(context, cluster, wanted)?;
        Ok(object.map(|object| Written { object, has_secrets: false, is_partial: false, provider: Provider::File }))
    }

    /// The files of a source that a HelmRelease of the cluster has its chart in.
    pub fn source_in(&mut self, context: &Context, cluster: &ClusterId, name: &SourceName) -> Attempt<Arc<Source>> {
        let cluster = self.cluster_at(context, &cluster.entry)?;
        match self.source(context, cluster, name) {
            Ok(resolved) => Ok(resolved.source),
            Err(NoSource::Stop(stop)) => Err(stop),
            Err(NoSource::Elsewhere(Elsewhere { name, reason, .. })) => Err(skipped(&name, &reason).into()),
        }
    }

    /// The children of a Kustomization as far as they can be told, for when its render has failed.
    pub fn children_of(&mut self, context: &Context, cluster: &ClusterId, parent: Option<Name>) -> Attempt<Vec<Child>> {
        let cluster = self.cluster_at(context, &cluster.entry)?;
        let members = self.clusters[cluster].members.clone();
        let parent = match parent {
            Some(name) => members.iter().copied().find(|member| self.outline(*member).id() == name),
            None => members.first().copied(),
        };
        let mut children = Vec::new();
        for member in members {
            if parent.is_some() && self.members[member].parent() == parent && self.members[member].is_declared() {
                children.push(self.child(context, member)?);
            }
        }
        Ok(children)
    }

    fn child(&mut self, context: &Context, member: MemberIndex) -> Attempt<Child> {
        let placed = catch(self.effective(context, member))?;
        let spec = match &placed {
            Ok(effective) => Arc::clone(&effective.spec),
            Err(_) => Arc::new(self.outline(member).clone()),
        };
        Ok(Child { spec, placed, is_declared: self.members[member].is_declared() })
    }

    /// The clusters in a real folder. If it has none, the Kustomizations that have to do with it.
    pub fn plan(&mut self, context: &Context, folder: &Path) -> Attempt<Plan> {
        let mut plan = Plan { root: self.repository.root.clone(), ..Plan::default() };
        let mut roots: Vec<MemberIndex> = Vec::new();
        for cluster in self.clusters.iter().filter(|cluster| cluster.id.entry.starts_with(folder)) {
            match cluster.standing {
                Standing::Certain | Standing::Likely => roots.push(cluster.members[0]),
                Standing::Unused => plan.unused.push(cluster.id.entry.clone()),
                Standing::Absorbed => {}
            }
        }
        if roots.is_empty() {
            plan.unused.clear();
            roots = self.members_for(folder);
        }
        if roots.is_empty() {
            let repository = Arc::clone(&self.repository);
            let overlays = repository.overlays_in(folder);
            for entry in if overlays.is_empty() { vec![folder] } else { overlays } {
                let cluster = self.cluster_at(context, entry)?;
                roots.push(self.clusters[cluster].members[0]);
            }
        }
        for root in roots {
            let cluster = self.members[root].cluster;
            let entry = self.clusters[cluster].id.entry.clone();
            let child = self.child(context, root)?;
            match plan.clusters.iter_mut().find(|known| known.entry == entry) {
                Some(known) => known.roots.push(child),
                None => plan.clusters.push(self.cluster_plan(cluster, child)),
            }
        }
        plan.clusters.sort_by(|a, b| a.entry.cmp(&b.entry));
        plan.unused.sort();
        plan.oddities = self.oddities_in(context, folder);
        Ok(plan)
    }

    /// Those among `entries` that this version of the repository has, each from its root.
    pub fn whole_clusters(&mut self, context: &Context, entries: &BTreeSet<PathBuf>) -> Attempt<Vec<ClusterPlan>> {
        let mut plans = Vec::new();
        for index in 0..self.clusters.len() {
            let cluster = &self.clusters[index];
            if cluster.standing != Standing::Absorbed && entries.contains(&cluster.id.entry) {
                let root = self.child(context, cluster.members[0])?;
                plans.push(self.cluster_plan(index, root));
            }
        }
        Ok(plans)
    }

    fn oddities_in(&self, context: &Context, folder: &Path) -> Vec<Diagnostic> {
        let is_included =
            |file: &Path| self.including([&file.to_owned()]).into_iter().any(|member| self.counts(member));
        let mut oddities = self.oddities.clone();
        for (_, error) in self.repository.broken().filter(|(file, _)| !is_included(file.path())) {
            oddities.push(
                error
                    .clone()
                    .help("this file seems to hold a Flux Kustomization, and no cluster is known to include it"),
            );
        }
        oddities.retain(|oddity| oddity.mark.as_ref().is_some_and(|mark| mark.path().starts_with(folder)));
        for local in context.request.local_sources.iter() {
            // A HelmRelease may have any source that the repository defines.
            let (kind, name) = (local.source.split('/').next(), local.source.rsplit('/').next());
            let is_defined = kind.zip(name).is_some_and(|(kind, name)| self.repository.names_of(kind).contains(name));
            let may_have_charts = context.request.renders_charts && is_defined;
            if !self.used_local_sources.contains(&local.source) && !may_have_charts {
                oddities
                    .push(problem!("no Kustomization has the source {}, which `--local-sources` names", local.source));
            }
        }
        oddities
    }

    /// Those that build a folder or something in it, or are written in it. Failing these, its includers.
    fn members_for(&self, folder: &Path) -> Vec<MemberIndex> {
        let is_inside = |member: &MemberIndex| {
            let places = [self.folder_of(*member), self.outline(*member).file()];
            places.iter().flatten().any(|place| place.starts_with(folder))
        };
        let mut members: Vec<MemberIndex> = self.declared().filter(is_inside).collect();
        if members.is_empty() {
            members.extend(self.all_members().filter(|member| self.includes(*member, folder)));
        }
        if members.iter().any(|member| self.is_in_use(*member)) {
            members.retain(|member| self.is_in_use(*member));
        }
        // A tree comes to the descendants by itself.
        let chosen = BTreeSet::from_iter(members.iter().copied());
        let ancestors = |member: MemberIndex| {
            std::iter::successors(self.members[member].parent(), |above| self.members[*above].parent())
        };
        members.retain(|member| !ancestors(*member).any(|above| chosen.contains(&above)));
        members
    }

    fn cluster_plan(&self, cluster: ClusterIndex, root: Child) -> ClusterPlan {
        let mut names = self.names_in(cluster);
        let mut names_nearby = BTreeMap::new();
        let is_nearby = |other: &ClusterIndex| {
            *other != cluster && self.clusters[*other].standing != Standing::Unused && self.are_kin(cluster, *other)
        };
        for other in (0..self.clusters.len()).filter(is_nearby) {
            names_nearby
                .extend(self.names_in(other).into_iter().map(|name| (name, self.clusters[other].id.entry.clone())));
        }
        // What is switched off is meant for one of the others.
        if self.clusters[cluster].standing == Standing::Unused {
            names.extend(std::mem::take(&mut names_nearby).into_keys());
        }
        let is_in_use = self.clusters[cluster].standing != Standing::Unused;
        ClusterPlan {
            entry: self.clusters[cluster].id.entry.clone(),
            is_in_use,
            roots: vec![root],
            names,
            names_nearby,
        }
    }

    fn names_in(&self, cluster: ClusterIndex) -> BTreeSet<Name> {
        let mut names = BTreeSet::new();
        for Member { outline, included, built, .. } in
            self.clusters[cluster].members.iter().map(|member| &self.members[*member])
        {
            names.insert(outline.id());
            let is_whole = matches!(built, Some(Ok(built)) if built.skipped.is_empty());
            if !is_whole {
                names.extend(included.iter().filter_map(|file| self.declaring_files.get(file)).flatten().cloned());
            }
        }
        names
    }
}
