//! What the tests share.

mod output;
mod random;
mod space;
mod tree;
mod watch;

use std::time::{Duration, Instant};

pub use output::{Output, objects};
pub use random::{Random, for_seeds, size};
pub use space::{ControlPlane, Space, deployment};
pub use tree::Tree;
pub use watch::Watch;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_kubectl-kustomize_watch");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// Waits for a condition. The limit only keeps a failing test from hanging.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(90), "gave up waiting for {what}");
        pause(50);
    }
}

pub fn pause(milliseconds: u64) {
    std::thread::sleep(Duration::from_millis(milliseconds));
}
