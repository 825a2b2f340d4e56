//! What the tests share.

mod gateway;
mod kubelet;
mod output;
mod random;
mod registry;
mod server;
mod space;
mod transcript;
mod tree;
mod watch;

use std::process::{Child, Command};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub use gateway::{Gateway, Seen};
pub use kubelet::Kubelet;
pub use output::{Output, objects};
pub use random::{Random, first_seed, for_seeds, size};
pub use registry::Registry;
pub use server::Server;
pub use space::{ControlPlane, Space, deployment};
pub use transcript::Transcript;
pub use tree::Tree;
pub use watch::Watch;

pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

const SECOND_TIER: &str = "a test that needs it is marked #[ignore = \"needs …\"], and scripts/test runs it";

/// The program under test: this build, or the one at the absolute path in `KUSTOMIZE_WATCH_PROGRAM`.
pub fn program() -> &'static str {
    static PATH: LazyLock<String> = LazyLock::new(|| {
        std::env::var("KUSTOMIZE_WATCH_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_kubectl-kustomize_watch").into())
    });
    &PATH
}

/// A command as a user would type it.
fn command_line(command: &Command) -> String {
    let name = command.get_program().to_string_lossy();
    let mut words = vec![if name == program() { "kubectl kustomize-watch".into() } else { name }];
    words.extend(command.get_args().map(|argument| argument.to_string_lossy()));
    words.join(" ")
}

fn spawn(command: &mut Command) -> Child {
    let name = command.get_program().to_owned();
    command.spawn().unwrap_or_else(|error| panic!("cannot run {name:?}: {error}; {SECOND_TIER}"))
}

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
