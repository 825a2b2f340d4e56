//! Where the values of a rendered object come from.
//!
//! The object's trail has each state that it was in. A `Track` follows one field through all of them,
//! and its `settings` are the steps that wrote to it.

mod lines;
mod search;
mod settings;
mod track;

pub use lines::Line;
pub use search::{Wanted, names_of};
pub use settings::{Setting, UsedVariable};
use track::Track;

use crate::change::{FieldPath, Veil};
use crate::diagnostic::{Result, problem};
use crate::render::{Rendered, Resource};

pub struct Blame<'a> {
    rendered: &'a Rendered,
    resource: &'a Resource,
    /// Those of the Kustomizations above, the nearest first.
    parents: Vec<&'a Rendered>,
    veil: Veil<'a>,
}

pub struct History {
    pub field: FieldPath,
    pub settings: Vec<Setting>,
}

impl<'a> Blame<'a> {
    pub fn new(rendered: &'a Rendered, resource: &'a Resource, parents: Vec<&'a Rendered>) -> Self {
        Self { rendered, resource, parents, veil: Veil::new(rendered, resource) }
    }

    pub fn lines(&self) -> Vec<Line> {
        lines::of(self, &Track::of(&self.resource.object))
    }

    pub fn history(&self, path: &FieldPath) -> Result<History> {
        let object = &self.resource.object;
        let track = Track::of(object).follow(path, &self.veil).map_err(|dead_end| {
            problem!("{} never had the field {path}", object.id).help_if(dead_end.help(&self.veil))
        })?;
        let settings = self.settings(&track, None);
        Ok(History { field: track.path, settings })
    }
}
