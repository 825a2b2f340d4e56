//! Which of the folders that hold Kustomizations are clusters, once all of them have been walked.

use std::path::PathBuf;

use super::entries::depth;
use super::{ClusterIndex, Member, Standing, Survey};
use crate::flux::Placement;
use crate::kustomize::FILE_NAMES;

impl Survey {
    /// A folder may have been opened before the cluster that builds it. Those before `first` stay.
    pub(super) fn absorb_inner_clusters(&mut self, first: ClusterIndex) {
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
    pub(super) fn judge_standings(&mut self) {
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
