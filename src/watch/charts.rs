//! Edits to a chart of the repository. A watch hands over the HelmRelease, so they have no effect.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch::Receiver;

use super::files::FileWatcher;
use crate::diagnostic::{shown, some_of};
use crate::event::Event;
use crate::flux::helm::is_release;
use crate::render::{Holder, Rendered, Request, Worker};
use crate::source::{Loader, Record, Tracker};

/// So that a save is applied first.
const DELAY: Duration = Duration::from_millis(300);

const MOST_NAMED: usize = 3;

/// `renders` are those of the last cycle.
pub async fn follow(
    worker: &Worker,
    request: &Request,
    poll: Option<Duration>,
    mut renders: Receiver<Vec<Arc<Rendered>>>,
    emit: impl Fn(Event),
) {
    let record = Record::of_disk();
    let loader = Loader::new(Tracker::lasting(Arc::clone(&record)));
    let (mut charts, mut files) = (Vec::new(), None);
    loop {
        let edit = async {
            let Some(files): &mut Option<FileWatcher> = &mut files else { return std::future::pending().await };
            let missed = files.follow(&record);
            if missed.is_empty() { files.changed(&record).await } else { missed }
        };
        let changed = tokio::select! {
            changed = edit => changed,
            Ok(()) = renders.changed() => {
                tokio::time::sleep(DELAY).await;
                let holders = holders_of(&renders.borrow_and_update());
                charts = if holders.is_empty() { Vec::new() } else { worker.local_charts(request.clone(), holders).await };
                Vec::new()
            }
        };
        let edited = charts.iter().filter(|(folder, _)| changed.iter().any(|path| path.starts_with(folder)));
        let releases = Vec::from_iter(BTreeSet::from_iter(edited.map(|(_, release)| release.to_string())));
        if let (Some(path), false) = (changed.last(), releases.is_empty()) {
            emit(Event::Notice(format!(
                "{} is not applied: helm-controller takes the chart of {} from its source. `diff --charts` shows what the edit does",
                shown(path),
                some_of(&releases, MOST_NAMED)
            )));
        }
        for folder in BTreeSet::from_iter(charts.iter().map(|(folder, _)| folder)) {
            loader.watch_tree(folder);
            files.get_or_insert_with(|| FileWatcher::new(poll));
        }
    }
}

/// None, if there is no HelmRelease.
fn holders_of(renders: &[Arc<Rendered>]) -> Vec<Holder> {
    if !renders.iter().flat_map(|rendered| &rendered.resources).any(|resource| is_release(&resource.object.node)) {
        return Vec::new();
    }
    renders.iter().map(|rendered| Holder { position: 0, destination: None, rendered: Arc::clone(rendered) }).collect()
}
