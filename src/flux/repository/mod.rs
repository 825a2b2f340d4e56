//! What a repository holds for Flux, found by one pass over its files.
//!
//! All of it is read into records of its own, which are not watched: a save must not cost a scan,
//! and an unrelated file must not cause a render. A render reads again whatever turns out to matter.

mod artifacts;
mod index;
mod root;
mod scan;
mod walk;

pub use index::Index;
pub use scan::{Placement, Repository};
