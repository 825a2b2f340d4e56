//! Which of the folders that hold Kustomizations are clusters, once all of them have been walked.

use std::path::{Path, PathBuf};

use super::entries::depth;
use super::{ClusterIndex, Member, MemberIndex, Standing, Survey};
use crate::kustomize::FILE_NAMES;

impl Survey {
    /// A folder may have been opened before the cluster that builds it. Those before `first` stay.
    pub(super) fn absorb_inner_clusters(&mut self, first: ClusterIndex) {
        for inner in (first..self.clusters.len()).rev() {
            let root = &self.members[self.clusters[inner].members[0]];
            let own_files: Vec<&PathBuf> =
                root.included.iter().filter(|file| self.declaring_files.contains_key(*file)).collect();
            let entry = &self.clusters[inner].id.entry;
            let kustomizations = FILE_NAMES.map(|name| entry.join(name));
            let has_kustomization = kustomizations.iter().any(|file| root.included.contains(file));
            let includes_entry = |outer: &Member| {
                if has_kustomization {
                    return kustomizations.iter().any(|file| outer.included.contains(file));
                }
                own_files.iter().all(|file| outer.included.contains(*file))
            };
            let members = self.including(own_files.iter().copied().chain(&kustomizations));
            let members = members.into_iter().filter(|index| self.counts(*index)).map(|index| &self.members[index]);
            let is_included = members.filter(|member| member.cluster != inner).any(includes_entry);
            if is_included && !own_files.is_empty() {
                self.clusters[inner].standing = Standing::Absorbed;
            }
        }
    }

    /// Tells the clusters that nothing vouches for from Kustomizations that are only lying about.
    pub(super) fn judge_standings(&mut self) {
        let with = |standing| {
            Vec::from_iter((0..self.clusters.len()).filter(|index| self.clusters[*index].standing == standing))
        };
        let folders =
            |clusters: &[ClusterIndex]| Vec::from_iter(clusters.iter().map(|index| self.folder_of_cluster(*index)));
        let certain = folders(&with(Standing::Certain));
        let (mut unused, plausible): (Vec<_>, Vec<_>) =
            with(Standing::Likely).into_iter().partition(|index| self.is_out_of_place(*index, &certain));
        // An app has its Kustomization beside its manifests. A cluster may too, but then it is beside other clusters.
        let (self_contained, likely): (Vec<_>, Vec<_>) =
            plausible.into_iter().partition(|index| self.builds_only_itself(*index));
        let others = [certain, folders(&likely)].concat();
        let has_sibling =
            |index: &ClusterIndex| others.iter().any(|other| other.parent() == self.folder_of_cluster(*index).parent());
        unused.extend(self_contained.into_iter().filter(|index| !has_sibling(index)));
        // With nothing else to go by, an app's own folder is all the cluster there is.
        if !others.is_empty() {
            for index in unused {
                self.clusters[index].standing = Standing::Unused;
            }
        }
    }

    fn folder_of_cluster(&self, index: ClusterIndex) -> &Path {
        self.folder_of(self.clusters[index].members[0]).unwrap_or(&self.clusters[index].id.entry)
    }

    /// `certain` are the folders of the clusters that are beyond doubt.
    fn is_out_of_place(&self, index: ClusterIndex, certain: &[&Path]) -> bool {
        let (root, folder) = (&self.repository.root, self.folder_of_cluster(index));
        let below_root = folder.strip_prefix(root).unwrap_or(folder);
        let is_hidden = below_root.iter().any(|name| name.to_string_lossy().starts_with('.'));

        let is_of_another_cluster =
            |member: &MemberIndex| self.members[*member].cluster != index && !self.outline(*member).name.is_empty();
        let mut built = self.all_members().filter(is_of_another_cluster).filter_map(|member| self.folder_of(member));
        let is_in_built_folder = built.any(|built| folder.starts_with(built) && built != root);

        // Clusters are kept side by side, as `clusters/prod` or `clusters/prod/eu`.
        let levels_up = if depth(below_root) > 2 { 2 } else { 1 };
        let is_beside = |other: &&Path| {
            depth(other) == depth(folder) && other.ancestors().nth(levels_up) == folder.ancestors().nth(levels_up)
        };
        let is_apart = !certain.is_empty() && !certain.iter().any(is_beside);

        is_hidden || is_in_built_folder || is_apart
    }

    fn builds_only_itself(&self, index: ClusterIndex) -> bool {
        let folder = self.folder_of_cluster(index);
        let mut own = self.clusters[index].members.iter().filter(|member| self.members[**member].is_declared());
        folder != self.repository.root
            && own.all(|member| self.folder_of(*member).is_some_and(|built| built.starts_with(folder)))
    }
}
