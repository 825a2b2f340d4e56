//! A manifest that has been saved beside the inputs, and that no kustomization lists.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::sync::mpsc::UnboundedReceiver;

use crate::diagnostic::{Code, problem, shown};
use crate::event::Event;
use crate::kustomize::{FILE_NAMES, read_manifests};
use crate::source::{Loader, Record};
use crate::yaml::Dialect;

/// Most people list a file soon after they have made it.
const GRACE: Duration = Duration::from_secs(2);

/// `saved` are the paths in watched folders that no render has read.
pub async fn follow(mut saved: UnboundedReceiver<PathBuf>, record: &Record, emit: impl Fn(Event)) {
    let mut paths = Vec::new();
    while saved.recv_many(&mut paths, usize::MAX).await > 0 {
        tokio::time::sleep(GRACE).await;
        paths.dedup();
        for path in paths.drain(..).filter(|path| !record.knows(path) && is_manifest(path)) {
            let mut beside = FILE_NAMES.iter().map(|name| path.with_file_name(name));
            if let Some(kustomization) = beside.find(|file| record.has_read(file)) {
                let hint = problem!("{} is not applied, because no kustomization lists it", shown(&path));
                let hint = hint.code(Code::UnlistedManifest).help(format!("add it to {}", shown(&kustomization)));
                emit(Event::Warning(hint));
            }
        }
    }
}

fn is_manifest(path: &Path) -> bool {
    let objects = Loader::of_disk().open_file(path).and_then(|file| read_manifests(&file.text()?, Dialect::Manifest));
    objects.is_ok_and(|objects| objects.iter().any(|object| object.get("apiVersion").is_some()))
}
