//! Patch-only objects: setting fields of an object that someone else owns, and giving them back.
//!
//! Withdrawing a partial apply is destructive: an overridden key is deleted and replicas fall to 1.
//! So each field's earlier value and owners are saved first, in a Secret beside the inventory.

mod saved;
mod store;

pub use store::{PatchStore, missing_target};
