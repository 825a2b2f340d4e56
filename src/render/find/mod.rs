//! Which Flux Kustomization a folder is rendered with: from a file, the repository or the cluster.

mod choice;
mod in_cluster;
mod in_repository;
mod leads;
mod spec;

pub use choice::Choice;
pub use in_repository::lacks_variables;
pub use leads::{had_choice, leads};
pub use spec::SpecFinder;
