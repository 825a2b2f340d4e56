//! A tree of files that is on no disk: real files, put in other places than their own.
//!
//! A file keeps its real path, so that errors and the watch name what the user can edit.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::files::Kind;
use super::loader::File;
use super::path::clean;
use super::tracker::{Resolved, Tracker};

#[derive(PartialEq, Eq)]
pub struct View {
    /// For messages, such as `the artifact apps`.
    pub name: String,
    /// A real folder whose content shows wherever no item is.
    beneath: Option<PathBuf>,
    /// By their paths from the top. The folders above each are here too.
    items: BTreeMap<PathBuf, Item>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Item {
    /// With the real folder that it stands for.
    Folder(PathBuf),
    File(PathBuf),
    /// A file whose content no real one has.
    Made(File),
    /// A folder whose content is not at hand, with the reason.
    Unavailable(String),
}

/// A path in a view.
#[derive(Clone, PartialEq, Eq)]
pub struct Place {
    pub view: Arc<View>,
    /// From the top, and empty for that.
    pub path: PathBuf,
}

impl View {
    /// `top` stands for the view's top in messages, until a real folder is copied there.
    pub fn empty(name: String, top: &Path) -> Self {
        Self { name, beneath: None, items: BTreeMap::from([(PathBuf::new(), Item::Folder(top.to_owned()))]) }
    }

    pub fn over(name: String, real: &Path) -> Self {
        Self { beneath: Some(real.to_owned()), ..Self::empty(name, real) }
    }

    pub fn get(&self, path: &Path) -> Option<&Item> {
        self.items.get(path)
    }

    /// Puts an item in the place of any earlier one, and makes the folders above it.
    pub fn put(&mut self, path: PathBuf, item: Item) {
        let missing: Vec<&Path> = path.ancestors().skip(1).take_while(|up| !self.items.contains_key(*up)).collect();
        for folder in missing.into_iter().rev() {
            let (Some(parent), Some(name)) = (folder.parent(), folder.file_name()) else { continue };
            let Some(Item::Folder(real)) = self.items.get(parent) else { continue };
            self.items.insert(folder.to_owned(), Item::Folder(real.join(name)));
        }
        self.items.insert(path, item);
    }
}

impl Place {
    pub fn top(view: View) -> Self {
        Self { view: Arc::new(view), path: PathBuf::new() }
    }

    /// `None` if that is outside the view.
    pub fn join(&self, path: impl AsRef<Path>) -> Option<Self> {
        let path = clean(&self.path.join(path));
        let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
        is_inside.then(|| Self { view: Arc::clone(&self.view), path })
    }

    pub fn item(&self, tracker: &Tracker) -> Option<Item> {
        if let Some(item) = self.view.get(&self.path) {
            return Some(item.clone());
        }
        let nearest_above = self.path.ancestors().find_map(|up| self.view.get(up));
        if let Some(unavailable @ Item::Unavailable(_)) = nearest_above {
            return Some(unavailable.clone());
        }
        match tracker.resolve(self.view.beneath.as_ref()?, &self.path) {
            Resolved { real, kind: Kind::File } => Some(Item::File(real)),
            Resolved { real, kind: Kind::Folder } => Some(Item::Folder(real)),
            _ => None,
        }
    }

    /// The real folder whose content shows here too.
    pub fn beneath(&self) -> Option<PathBuf> {
        Some(clean(&self.view.beneath.as_ref()?.join(&self.path)))
    }

    /// The items that have been put in this folder.
    pub fn items(&self) -> impl Iterator<Item = (OsString, &Item)> {
        let below = self.view.items.range(self.path.clone()..).take_while(|(path, _)| path.starts_with(&self.path));
        below
            .filter(|(path, _)| path.parent() == Some(&self.path))
            .filter_map(|(path, item)| Some((path.file_name()?.to_owned(), item)))
    }
}

impl Hash for Place {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.path.hash(state);
    }
}

impl std::fmt::Debug for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} in {}", self.path.display(), self.view.name)
    }
}
