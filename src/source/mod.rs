//! Where input comes from. Every read goes through one [`Loader`], whose record of files, folder
//! listings and missing paths is both the watch set and the key of every cache.

mod disk;
mod loader;
pub mod program;
mod remote;
mod repo_url;

pub use disk::{Disk, Inputs, Kind, clean};
pub use loader::{File, Folder, Loader, Reach, Target};
pub use remote::{Network, cache_folder};
pub use repo_url::RepoUrl;

/// Whether a URL names this machine. Go's programs never use a proxy to reach it.
pub fn is_loopback(uri: &http::Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
}
