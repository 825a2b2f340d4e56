//! Many units at once, and what they share: the files that have been read, the scanned
//! repositories, decrypted texts, and the cluster's answers.

use std::sync::Arc;

use super::context::Shared;
use super::effective::Effective;
use super::query::{Answer, Answers, Attempt, Query};
use super::rendered::Rendered;
use super::request::Request;
use super::unit::Unit;
use crate::diagnostic::Result;
use crate::flux::Index;
use crate::flux::sops::Sops;
use crate::kustomize::Retention;
use crate::secrets::Secrets;
use crate::source::{Loader, Record, Tracker};

pub struct Workspace {
    shared: Shared,
    units: Vec<Unit>,
}

#[derive(Clone, Copy)]
pub struct UnitId(usize);

impl Workspace {
    /// Refreshing `record` is what makes a later render differ. The renders add to `secrets`.
    pub fn new(record: Arc<Record>, retention: Retention, secrets: Arc<Secrets>) -> Self {
        let loader = Loader::new(Tracker::new(record));
        let index = Index::beside(&loader.tracker);
        let sops = Arc::new(Sops::new(Arc::clone(&secrets)));
        let shared = Shared { loader, secrets, sops, index, answers: Answers::new(), retention };
        Self { shared, units: Vec::new() }
    }

    pub fn add(&mut self, request: Request) -> UnitId {
        self.insert(Unit::new(request, self.shared.retention))
    }

    /// `child` is one of the [`children`](Self::children) of `parent`.
    pub fn add_child(&mut self, parent: UnitId, child: Effective) -> UnitId {
        self.insert(self.units[parent.0].child(child, &self.shared))
    }

    fn insert(&mut self, unit: Unit) -> UnitId {
        self.units.push(unit);
        UnitId(self.units.len() - 1)
    }

    /// Redoes only what has changed. If nothing has, this gives the very same result.
    pub fn render(&mut self, id: UnitId) -> Attempt<Arc<Rendered>> {
        if self.shared.retention == Retention::Keep {
            self.shared.secrets.forget_oldest();
        }
        let unit = &mut self.units[id.0];
        let asked_before = unit.queries().clone();
        let result = unit.render(&self.shared);
        for query in asked_before.difference(self.units[id.0].queries()) {
            if !self.is_asked(query) {
                self.shared.answers.remove(query);
            }
        }
        result
    }

    /// The Flux Kustomizations among the objects of a recursive unit's last render.
    pub fn children(&self, id: UnitId) -> Result<Vec<Effective>> {
        self.units[id.0].children()
    }

    /// An answer that comes when no unit asks any more is dropped.
    pub fn answer(&mut self, query: Query, answer: Answer) {
        if self.is_asked(&query) {
            self.shared.answers.insert(query, answer);
        }
    }

    /// The objects of a cluster that the renders depend on, as they are known.
    pub fn answers(&self) -> &Answers {
        &self.shared.answers
    }

    /// Makes the next renders run helm and functions again, whose inputs cannot all be known.
    pub fn forget_programs(&mut self) {
        for unit in &mut self.units {
            unit.forget_programs();
        }
    }

    fn is_asked(&self, query: &Query) -> bool {
        // The newest unit is the likeliest to be asking.
        self.units.iter().rev().any(|unit| unit.queries().contains(query))
    }
}
