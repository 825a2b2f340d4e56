//! What all Kustomizations of a run are applied with.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use tokio::sync::Notify;

use super::options::Options;
use super::reconciler::Lifetime;
use crate::cluster::{Cluster, Failure, Identity, Monitor, Result, Target};
use crate::render::Rendered;
use crate::source::Record;
use crate::yaml::Text;

pub struct Setup {
    pub cluster: Rc<Cluster>,
    pub options: Options,
    pub lifetime: Lifetime,
    pub targets: Targets,
    /// The record that the renders read through.
    pub files: Arc<Record>,
    /// Whether the run may apply more than one.
    pub is_shared: bool,
    /// For a watch.
    pub monitor: Option<Rc<Monitor>>,
    /// Is told when something that is waited for has become ready, or has failed.
    pub news: Rc<Notify>,
}

/// Gives each folder the target that it has when it is applied alone.
pub struct Targets {
    /// That of the first folder on the command line.
    first: Target,
    target_namespace: Option<Text>,
    /// One for each checkout, so that `git` runs once for it.
    known: RefCell<Vec<Target>>,
}

impl Targets {
    /// `folder` is real.
    pub fn new(folder: PathBuf, identity: Identity, target_namespace: Option<Text>) -> crate::diagnostic::Result<Self> {
        let first = Target::new(folder, identity)?;
        Ok(Self { known: vec![first.clone()].into(), first, target_namespace })
    }

    pub fn first(&self) -> Target {
        self.first.clone().moved_to(self.target_namespace.as_deref())
    }

    pub fn of(&self, rendered: &Rendered) -> Result<Target> {
        // An artifact that is put together from several folders has none of its own.
        let Some(folder) =
            rendered.folder.as_ref().filter(|folder| folder.is_absolute() && **folder != self.first.folder)
        else {
            return Ok(self.first());
        };
        let mut known = self.known.borrow_mut();
        let target = match known.iter().find_map(|other| other.beside(folder)) {
            Some(target) => target,
            None => {
                let target = Target::new(folder.clone(), Identity::Folder).map_err(Failure::Input)?;
                known.push(target.clone());
                target
            }
        };
        Ok(target.moved_to(self.target_namespace.as_deref()))
    }
}
