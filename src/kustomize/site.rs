//! What a generator or a transformer may use.

use std::sync::Arc;

use super::options::{FileRole, Options};
use super::patch::schema::Schema;
use crate::diagnostic::{Result, SourceFile};
use crate::source::{File, Folder, Loader};
use crate::yaml::Scalar;

pub struct Site<'a> {
    pub loader: &'a Loader,
    pub folder: &'a Folder,
    pub options: &'a Options,
    pub schema: &'a Schema,
}

impl Site<'_> {
    pub fn decrypted(&self, file: File, name: &str, role: FileRole) -> Result<File> {
        match &self.options.decryptor {
            Some(decryptor) => decryptor.decrypt(file, name, role),
            None => Ok(file),
        }
    }

    /// The text of the file that `path` names.
    pub fn text(&self, path: &Scalar) -> Result<Arc<SourceFile>> {
        self.loader.file(self.folder, &path.text).map_err(|error| error.at(&path.mark))?.text()
    }
}
