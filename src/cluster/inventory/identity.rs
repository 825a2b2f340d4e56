//! What makes two runs the same target, so that they share an inventory and no others do.

use std::path::{Path, PathBuf};

use super::digest;
use super::repository::Repository;
use crate::diagnostic::Result;
use crate::source::Checkout;

/// What a target's objects are known by.
#[derive(Clone, PartialEq)]
pub enum Identity {
    /// The repository and the folder in it.
    Folder,
    /// Standard input with no name. Several pipelines may share such an inventory, so what is
    /// missing from one input is not thereby removed.
    Stream,
    /// The name that `--inventory` gives.
    NamedFolder(String),
    NamedStream(String),
}

#[derive(Clone)]
pub struct Target {
    /// The folder's place in its repository, or the name, for people.
    pub label: String,
    /// The same as a digest.
    pub place: String,
    pub repository: Repository,
    /// The real path of the folder.
    pub folder: PathBuf,
    pub identity: Identity,
    /// For a named folder: the same without the name, whose inventory the name takes over.
    pub(super) unnamed: Option<Box<Result<Target>>>,
}

impl Target {
    /// `folder` is the working folder when the input is a stream.
    pub fn new(folder: PathBuf, identity: Identity) -> Result<Self> {
        if let Identity::NamedFolder(name) | Identity::NamedStream(name) = &identity {
            let unnamed = match identity {
                Identity::NamedFolder(_) => Some(Box::new(Self::new(folder.clone(), Identity::Folder))),
                _ => None,
            };
            let repository = Repository::any(&folder);
            return Ok(Self {
                label: name.clone(),
                place: digest(&["name", name]),
                repository,
                folder,
                identity,
                unnamed,
            });
        }
        let repository = Repository::of(&folder)
            .map_err(|error| error.help("the inventory is known by the repository; `--inventory NAME` needs no git"))?;
        Ok(Self::in_repository(repository, folder, identity))
    }

    /// That of another folder, if it is in the same checkout.
    pub fn beside(&self, folder: &Path) -> Option<Self> {
        let is_same_checkout = Checkout::containing(folder)?.root == Checkout::containing(&self.folder)?.root;
        (is_same_checkout && self.identity == Identity::Folder)
            .then(|| Self::in_repository(self.repository.for_folder(folder), folder.to_owned(), Identity::Folder))
    }

    fn in_repository(repository: Repository, folder: PathBuf, identity: Identity) -> Self {
        let checkout = Checkout::containing(&folder);
        let base = checkout.as_ref().map(|checkout| checkout.root.as_path()).or(folder.parent());
        let relative = folder.strip_prefix(base.unwrap_or(Path::new(""))).unwrap_or(&folder);
        let mut parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
        if identity == Identity::Stream {
            parts.push("-".into());
        }
        let label = parts.join("/");
        Self { place: digest(&["folder", &label]), label, repository, folder, identity, unnamed: None }
    }

    /// A copy that `--target-namespace` makes shares nothing with the others, unless they have one name.
    pub fn moved_to(mut self, namespace: Option<&str>) -> Self {
        let Some(namespace) = namespace else { return self };
        if matches!(self.identity, Identity::Folder | Identity::Stream) {
            self.place = digest(&[&self.place, "namespace", namespace]);
        }
        self.unnamed = self.unnamed.map(|unnamed| Box::new(unnamed.map(|target| target.moved_to(Some(namespace)))));
        self
    }
}
