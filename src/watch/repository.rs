//! Changes in the rest of the repository: a new Flux Kustomization, or a new source of variables.
//!
//! No render has read these files, so they are watched apart from the inputs. Nearly all such changes
//! turn out to mean nothing, and then there is no cycle.

use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::sync::mpsc::UnboundedSender;

use super::files::FileWatcher;
use crate::render::Worker;

/// Most of these changes are saves of inputs too, whose render is to come first.
const DELAY: Duration = Duration::from_millis(300);

/// Where files cannot be watched, a whole repository is too much to look at as often as the inputs.
const SHORTEST_POLL: Duration = Duration::from_secs(2);

/// Sends the files that change what is rendered. `rendered` tells of each render, which may have scanned.
pub async fn follow(worker: &Worker, poll: Option<Duration>, rendered: &Notify, news: UnboundedSender<Vec<PathBuf>>) {
    rendered.notified().await;
    let record = worker.scanned();
    let mut files = FileWatcher::new(poll).polling_at_most_every(SHORTEST_POLL);
    loop {
        let mut changed = files.follow(record);
        if changed.is_empty() {
            tokio::select! {
                () = rendered.notified() => continue,
                paths = files.changed(record) => changed = paths,
            }
        }
        tokio::time::sleep(DELAY).await;
        let effective = worker.rescan(changed).await;
        if !effective.is_empty() && news.send(effective).is_err() {
            return;
        }
    }
}
