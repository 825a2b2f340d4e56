//! The two kinds of patch: strategic merge, which a schema guides, and JSON Patch.

pub mod json;
pub mod merge;
mod merge_keys;
pub mod schema;
