//! Reading the resources of a kustomization on all cores.
//!
//! Each is built by a builder of its own. Their results are then taken in order, as long as they are what
//! one builder would have come to.

use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashMap;

use super::{Builder, Frame, Resource};
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::cache::{Cache, KeptFiles};
use crate::kustomize::memo::Retention;
use crate::source::{Folder, Loader};
use crate::yaml::Scalar;
use crate::{limits, parallel};

const LEAST_FOR_A_THREAD: usize = 6;

pub(super) struct Ahead {
    resource: Result<Resource>,
    loader: Loader,
    visits: FxHashMap<Folder, usize>,
    used_builtin_schema: bool,
    warnings: Vec<Diagnostic>,
    skipped: Vec<Diagnostic>,
}

impl Builder<'_> {
    /// For the first of `entries`, or for none. A watch has its cache instead, and programs run one at a time.
    pub(super) fn read_ahead(&self, frame: &Frame<'_>, entries: &[&Scalar]) -> Vec<Ahead> {
        let runs_programs = self.options.helm.is_some() || self.options.enable_exec;
        let is_plain = self.cache.retention == Retention::Discard && self.custom_schema.is_none() && !runs_programs;
        if !is_plain || self.is_ahead || entries.len() < 2 * LEAST_FOR_A_THREAD {
            return Vec::new();
        }
        let is_stopped = AtomicBool::new(false);
        let read = |entry: &&Scalar| {
            let ahead = if is_stopped.load(Ordering::Relaxed) { None } else { self.read_apart(frame, entry) };
            let may_go_on = ahead.as_ref().is_some_and(|ahead| ahead.resource.is_ok() || self.options.partial);
            is_stopped.fetch_or(!may_go_on, Ordering::Relaxed);
            ahead
        };
        parallel::map(entries.iter(), LEAST_FOR_A_THREAD, read).into_iter().map_while(|ahead| ahead).collect()
    }

    /// `None` if it has an `openapi`, which would hold for all that comes after it.
    fn read_apart(&self, frame: &Frame<'_>, entry: &Scalar) -> Option<Ahead> {
        let (loader, mut cache) = (self.loader.for_render(self.loader.network()), Cache::new(Retention::Discard));
        let mut builder = Builder::new(&loader, self.options, &mut cache, frame.kustomization);
        (builder.tracks_origins, builder.chain, builder.is_ahead) = (self.tracks_origins, self.chain.clone(), true);
        let resource = builder.resource(frame, entry, &mut KeptFiles::default());
        let Builder { custom_schema, visits, used_builtin_schema, warnings, skipped, .. } = builder;
        custom_schema.is_none().then_some(Ahead { resource, loader, visits, used_builtin_schema, warnings, skipped })
    }

    /// `None` if it goes over a limit, which building it again then reports.
    pub(super) fn take_over(&mut self, ahead: Ahead) -> Option<Result<Resource>> {
        let total = |folder: &Folder, visits: usize| self.visits.get(folder).unwrap_or(&0) + visits;
        if ahead.visits.iter().any(|(folder, visits)| total(folder, *visits) > limits::BASE_REPEATS) {
            return None;
        }
        for (folder, visits) in ahead.visits {
            *self.visits.entry(folder).or_default() += visits;
        }
        self.loader.tracker.absorb(ahead.loader.tracker);
        self.used_builtin_schema |= ahead.used_builtin_schema;
        self.warnings.extend(ahead.warnings);
        self.skipped.extend(ahead.skipped);
        Some(ahead.resource)
    }
}
