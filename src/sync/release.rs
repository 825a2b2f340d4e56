//! Handing held Kustomizations back to Flux.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::options::{NamespaceFlag, Options};
use super::stores::Located;
use crate::cluster::{self, Cluster, Holder, Holds, Release, Result, Stores, Takeover, Target};
use crate::diagnostic::Diagnostic;
use crate::event::{Event, Mode};
use crate::render::Rendered;

/// `rendered` only serves to list what we added. A hold must end even when the files are broken.
pub async fn release(
    cluster: Rc<Cluster>,
    target: Target,
    options: &Options,
    rendered: Option<&Rendered>,
    release: &Release,
) -> Result<()> {
    let mut stores = None;
    if let Some(rendered) = rendered {
        match open_stores(&cluster, &target, options, rendered).await {
            Ok(open) => stores = Some(open),
            Err(failure) => cluster.emit(Event::Notice(Diagnostic::from(failure).message.clone())),
        }
    }
    let released = Holds::new(Rc::clone(&cluster), target, Holder::Target).release(release).await?;
    if released == 0 {
        cluster.emit(Event::Notice("no Flux Kustomization is held for this folder".into()));
    } else if let Some(stores) = &stores {
        report_additions(&cluster, stores);
    }
    Ok(())
}

async fn open_stores(cluster: &Rc<Cluster>, target: &Target, options: &Options, rendered: &Rendered) -> Result<Stores> {
    let keys = cluster::locate(cluster, rendered).await?;
    // Only to look: releasing changes no inventory.
    let options = Options { mode: Mode::DryRun, namespace_flag: NamespaceFlag::Absent, ..options.clone() };
    Located::new(cluster, &options, rendered, keys.iter().collect())
        .open_stores(cluster, target, &options, Takeover::OfSameObjects)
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
