//! Bringing a cluster in line with a render, and taking that back: the steps of `cluster`, in order.

mod delete;
mod emptied;
mod options;
mod reconciler;
mod release;
mod render;
mod stores;

pub use delete::Deletion;
pub use options::{InventoryOptions, NamespaceFlag, Options, Setting};
pub use reconciler::{Applied, Completion, Consent, Lifetime, Pruned, Reconciler};
pub use release::release;
pub use render::{Warnings, render};
