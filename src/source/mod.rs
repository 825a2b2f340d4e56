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
use sha2::{Digest, Sha256};

/// Whether a URL names this machine. Go's programs never use a proxy to reach it.
pub fn is_loopback(uri: &http::Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// The first `bytes` of the SHA-256 of `text`, in hexadecimal.
pub fn short_digest(text: &str, bytes: usize) -> String {
    Sha256::digest(text).iter().take(bytes).map(|byte| format!("{byte:02x}")).collect()
}
