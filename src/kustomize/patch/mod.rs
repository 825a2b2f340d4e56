//! The two kinds of patch: strategic merge, which a schema guides, and JSON Patch.

pub mod json;
pub mod merge;
pub mod schema;
