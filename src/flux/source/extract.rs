//! The strategy `Extract` of an ArtifactGenerator. A tarball is unpacked in memory.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;

use super::inner_path;
use crate::diagnostic::{Result, problem, shown};
use crate::limits;
use crate::source::File;

pub fn is_tarball(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    name.ends_with(".tar.gz") || name.ends_with(".tgz")
}

/// Its regular files, by their paths in it. Each goes by a name below the tarball's own.
pub fn files(tarball: &File) -> Result<Vec<(PathBuf, File)>> {
    unpack(tarball).map_err(|error| problem!("cannot unpack {}: {error}", shown(&tarball.path)))
}

fn unpack(tarball: &File) -> io::Result<Vec<(PathBuf, File)>> {
    let limit = limits::EXPANDED_BYTES as u64;
    let mut archive = tar::Archive::new(MultiGzDecoder::new(&*tarball.bytes));
    let mut files = Vec::new();
    for entry in archive.entries()? {
        let mut entry = entry?;
        if entry.raw_file_position().saturating_add(entry.size()) > limit {
            return Err(io::Error::other(format!("its content is larger than {} MiB", limit >> 20)));
        }
        if !entry.header().entry_type().is_file() {
            continue;
        }
        let path = inner_path(&entry.path()?.to_string_lossy());
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes)?;
        files.push((path.clone(), File::new(tarball.path.join(path), bytes)));
    }
    Ok(files)
}
