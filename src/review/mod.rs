//! What can be said about a repository from its renders alone. Nothing here knows a cluster.

mod check;
mod dependencies;
mod findings;
mod manifests;
mod owners;

pub use check::{Checked, Row, State, Totals};
pub use findings::{Finding, Findings, Severity};
