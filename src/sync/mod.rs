//! Bringing a cluster in line with a render, and taking that back: the steps of `cluster`, in order.

mod delete;
mod emptied;
mod following;
mod member;
mod members;
mod options;
mod order;
mod reconciler;
mod release;
mod render;
mod setup;
mod stores;
mod turns;

pub use delete::Deletion;
pub use member::Refused;
pub use members::{Members, Wish};
pub use options::{InventoryOptions, NamespaceFlag, Options, Setting};
pub use reconciler::{Applied, Completion, Consent, Lifetime, Pruned};
pub use release::release;
pub use render::{Folders, Renders, Warnings, render};
pub use setup::{Setup, Targets};
