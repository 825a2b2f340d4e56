//! The user's settings: the clusters on which a watch may run without asking.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::cluster::Destination;
use crate::diagnostic::{Result, problem};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    version: u32,
    #[serde(default)]
    trusted_clusters: Vec<Trusted>,
}

/// A name may come to stand for another cluster, so the server counts too.
#[derive(PartialEq, Serialize, Deserialize)]
struct Trusted {
    context: String,
    server: String,
}

impl From<&Destination> for Trusted {
    fn from(destination: &Destination) -> Self {
        Self {
            context: destination.context.clone(),
            server: destination.server.to_string().trim_end_matches('/').to_owned(),
        }
    }
}

fn path() -> Result<PathBuf> {
    let home = std::env::var_os("XDG_CONFIG_HOME")
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
        .or_else(dirs::config_dir);
    Ok(home
        .ok_or_else(|| problem!("there is no folder for settings").help("set XDG_CONFIG_HOME"))?
        .join("kustomize-watch/settings.yaml"))
}

impl Settings {
    pub fn read() -> Result<Self> {
        let path = path()?;
        let cannot = |why: &dyn std::fmt::Display| problem!("cannot read {}: {why}", path.display());
        let settings: Self = match std::fs::read_to_string(&path) {
            Ok(text) => serde_yaml::from_str(&text).map_err(|error| cannot(&error))?,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                Self { version: VERSION, trusted_clusters: Vec::new() }
            }
            Err(error) => return Err(cannot(&error)),
        };
        if settings.version == VERSION {
            Ok(settings)
        } else {
            Err(cannot(&format!("it has version {}, and this release reads {VERSION}", settings.version)))
        }
    }

    pub fn trusts(&self, destination: &Destination) -> bool {
        self.trusted_clusters.contains(&destination.into())
    }

    pub fn trust(&mut self, destination: &Destination) -> Result<()> {
        self.trusted_clusters.push(destination.into());
        let path = path()?;
        let write = || {
            let folder = path.parent().unwrap_or(&path);
            std::fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            serde_yaml::to_writer(&mut file, self).map_err(std::io::Error::other)?;
            file.persist(&path).map(drop).map_err(std::io::Error::from)
        };
        write().map_err(|error| problem!("cannot write {}: {error}", path.display()))
    }
}
