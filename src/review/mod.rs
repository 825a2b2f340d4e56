//! What can be said about a repository from its renders alone. Nothing here knows a cluster.

pub mod blame;
mod check;
pub mod compare;
mod dependencies;
pub mod export;
mod findings;
pub mod fix;
mod manifests;
mod owners;
mod restarts;
mod stale;
mod stale_charts;

pub use check::{Checked, Row, State, Totals};
pub use findings::{Finding, Findings, Scene, Severity};
pub use restarts::{Restarts, Workload, restarts_by_variable};
