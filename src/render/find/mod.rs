//! What a render finds out from the rest of the repository: its Flux Kustomization (`spec`), and the
//! `definition` of a source of its variables. Both are a `search` through the Kustomizations.

mod definition;
mod leads;
mod provenance;
mod search;
mod spec;

pub use definition::definition;
pub use leads::{had_choice, leads};
pub use spec::SpecFinder;
