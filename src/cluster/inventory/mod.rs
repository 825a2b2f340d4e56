//! The record, in the cluster, of what a target has applied and which of that we created.
//!
//! An object is entered before it is created, so that a run may be killed at any moment. The
//! entries are spread over small ConfigMaps, so that one more costs the same among 10 or 10,000.

mod contents;
mod format;
mod identity;
mod listing;
mod namespaces;
mod others;
mod placement;
mod repository;
mod search;
mod store;

pub use contents::Inventory;
pub use format::{Entry, Generation, Header, Location, MANAGER, Receipt};
pub use identity::{Identity, Target};
pub use namespaces::{Namespaces, Variables};
pub use others::{Bequest, OtherInventories, all_inventories, hand_over};
pub use repository::Fingerprint;
pub use search::{EarlierInventories, Found, Search, Takeover};
pub use store::InventoryStore;

/// A short digest of several texts. Stored names and labels are made of these.
pub fn digest(parts: &[&str]) -> String {
    crate::source::short_digest(parts.join("\0"), 8)
}
