//! What a repository holds for Flux, found by one pass over its files.
//!
//! All of it is read into a record of its own, apart from the renders': a save must not wait for a
//! scan, and an unrelated file must not cause a render. A render reads again whatever turns out to matter.

mod ignore_file;
mod includes;
mod index;
mod root;
mod scan;
mod scanned;
mod sync;
mod walk;

pub use includes::Includes;
pub use index::Index;
pub use scan::Repository;
pub use sync::SyncSettings;
pub use walk::{files_where, is_yaml};
