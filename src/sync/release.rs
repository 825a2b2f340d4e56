//! Handing held Kustomizations back to Flux.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::options::{NamespaceFlag, Options};
use super::stores::Located;
use crate::cluster::{self, Cluster, Holder, Holds, Release, Result, Stores, Takeover, Target};
use crate::diagnostic::Diagnostic;
use crate::event::{Event, Mode};
use crate::render::Rendered;

/// Gives how many Kustomizations had a hold. `rendered` only serves to list what we added: a hold must end
/// even when the files are broken.
pub async fn release(
    cluster: &Rc<Cluster>,
    target: Target,
    options: &Options,
    rendered: Option<&Rendered>,
    release: &Release,
) -> Result<usize> {
    let released = Holds::new(Rc::clone(cluster), target.clone(), Holder::Target).release(release).await?;
    if released > 0
        && let Some(rendered) = rendered
    {
        match open_stores(cluster, &target, options, rendered).await {
            Ok(stores) => report_additions(cluster, &stores),
            Err(failure) => cluster.emit(Event::Notice(Diagnostic::from(failure).message.clone())),
        }
    }
    Ok(released)
}

async fn open_stores(cluster: &Rc<Cluster>, target: &Target, options: &Options, rendered: &Rendered) -> Result<Stores> {
    let keys = cluster::locate(cluster, rendered).await?;
    // Only to look: releasing changes no inventory.
    let options = Options { mode: Mode::DryRun, namespace_flag: NamespaceFlag::Absent, ..options.clone() };
    Located::new(cluster, &options, rendered, keys.iter().collect())
        .open_stores(cluster, target, &options, Takeover::OfSameObjects, &Default::default())
        .await
}

/// Flux prunes only what its own inventory lists.
pub(super) fn report_additions(cluster: &Cluster, stores: &Stores) {
    let inventory = stores.inventory().contents();
    let added: BTreeSet<String> =
        inventory.entries().filter(|(_, entry)| entry.created).map(|(key, _)| key.to_string()).collect();
    if !added.is_empty() {
        cluster.emit(Event::Notice(format!(
            "nothing was deleted, and Flux will not prune what we added: {}. Run `kubectl kustomize-watch delete` to remove them",
            Vec::from_iter(added).join(", ")
        )));
    }
}
