//! Where input comes from: files, remote bases, and other programs.
//!
//! A render reads through its [`Loader`], which knows kustomize's rules for paths. Below that, its
//! [`Tracker`] notes each read in a [`Record`] that all renders share, and the record asks some
//! [`Files`](files::Files), such as the disk. The record is the watch set, and what a tracker has
//! noted is the key of every [`Cached`] result.

mod cached;
mod conflict;
mod digest;
mod disk;
mod draft;
mod entry;
mod files;
mod git;
mod loader;
#[cfg(test)]
mod memory;
mod path;
pub mod program;
mod record;
mod remote;
mod remote_url;
mod repo_url;
mod revision;
#[cfg(test)]
mod tests;
mod tracker;
mod view;
mod watched_file;

pub use cached::Cached;
pub use conflict::merge_conflict_in;
pub use digest::short_digest;
pub use disk::real_path;
pub use draft::{Draft, Edit};
pub use files::{FileType, Kind, Listed};
pub use git::{Checkout, Remote, Spelling};
pub use loader::{File, Folder, Loader, Reach, Target};
#[cfg(test)]
pub use memory::Memory;
pub use path::{absolute, clean, common_ancestor, shared_depth};
pub use record::Record;
pub use remote::{Network, cache_folder, cache_home, is_loopback, store_in_cache};
pub use remote_url::RemoteUrl;
pub use repo_url::RepoUrl;
pub use revision::{Commit, Revision, WorkingTree};
pub use tracker::{Inputs, Resolved, Tracker};
pub use view::{Item, Place, View};
pub use watched_file::WatchedFile;
