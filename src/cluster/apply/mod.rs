//! An apply in three steps: `observe` reads the cluster, `plan` decides, and `execute` sends.
//!
//! `apply`, `--dry-run` and `diff` take the same three. They differ in the mode of the last. `diff`
//! does not ask whether a running Flux would undo the changes, so that it can be used beside one.

mod blanks;
mod body;
mod change_set;
mod early_entries;
mod entries;
mod execute;
mod ignore;
mod last_change;
mod locate;
mod memory;
mod needs;
mod observe;
mod plan;
mod predict;
mod preview;
mod receipt;
mod recreate;
mod refusal;
mod rejection;
mod settle;
mod siblings;
mod takeover;
#[cfg(test)]
mod tests;
mod write;

pub use body::is_patch_only;
pub use change_set::ChangeSet;
pub use early_entries::observe_and_enter;
pub use execute::execute;
pub use last_change::LastChange;
pub use locate::locate;
pub use memory::{Memory, Remedy};
pub use observe::observe;
pub use plan::{Plan, plan};
pub use preview::differences;
pub use settle::drop_idle_writes;
pub use siblings::Siblings;
