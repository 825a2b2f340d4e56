//! Files in memory, for tests. A folder is there for as long as some file is below it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::files::{FileType, Files, Kind, Listed, Status};

#[derive(Default)]
pub struct Memory {
    texts: Mutex<BTreeMap<PathBuf, String>>,
}

impl Memory {
    /// The real path of a file or folder. It is absolute on every platform, and on no disk.
    pub fn path(relative: &str) -> PathBuf {
        super::real_path("/").unwrap().join("only-in-memory").join(relative).components().collect()
    }

    pub fn with(files: &[(&str, &str)]) -> Arc<Self> {
        let memory = Arc::new(Self::default());
        for (path, text) in files {
            memory.write(path, text);
        }
        memory
    }

    /// Gives the file's real path.
    pub fn write(&self, relative: &str, text: &str) -> PathBuf {
        self.texts.lock().unwrap().insert(Self::path(relative), text.to_owned());
        Self::path(relative)
    }
}

impl Files for Memory {
    fn kind(&self, path: &Path) -> Status {
        match self.texts.lock().unwrap().keys().find(|file| file.starts_with(path)) {
            Some(file) if file == path => Kind::File.into(),
            Some(_) => Kind::Folder.into(),
            None => Kind::Missing.into(),
        }
    }

    fn read(&self, path: &Path, _expected_size: u64) -> Result<Vec<u8>, String> {
        match self.texts.lock().unwrap().get(path) {
            Some(text) => Ok(text.clone().into_bytes()),
            None => Err("no such file or directory".to_owned()),
        }
    }

    fn list(&self, path: &Path) -> Result<Vec<Listed>, String> {
        let mut types = BTreeMap::new();
        for file in self.texts.lock().unwrap().keys() {
            let Ok(below) = file.strip_prefix(path) else { continue };
            let mut parts = below.iter();
            let Some(name) = parts.next() else { continue };
            let file_type = if parts.next().is_some() { FileType::Folder } else { FileType::File };
            types.insert(name.to_owned(), file_type);
        }
        Ok(types.into_iter().map(|(name, file_type)| Listed { name, file_type }).collect())
    }
}
