//! The states that an object has been in, for `blame`.
//!
//! A state shares all that it has in common with the one before it. Only a build that asks for trails
//! starts any, and an object that has none notes nothing.

use std::sync::Arc;

use super::Object;
use crate::diagnostic::Mark;
use crate::yaml::{Node, Text};

#[derive(Debug)]
pub struct State {
    pub node: Node,
    pub cause: Cause,
}

#[derive(Clone, Debug)]
pub struct Cause {
    pub stage: Stage,
    /// What asked for the step.
    pub mark: Option<Mark>,
    /// Of the value that a replacement copies.
    pub source: Option<Mark>,
    /// Of a chart.
    pub template: Option<Text>,
    /// The document of a strategic merge.
    pub patch: Option<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Manifest,
    Generator,
    /// An entry of `helmCharts`.
    Chart,
    /// A HelmRelease.
    Release,
    Patch,
    FluxPatch,
    Namespace,
    NamePrefix,
    NameSuffix,
    Labels,
    Annotations,
    Replicas,
    Images,
    Replacement,
    Transformer,
    Hash,
    Reference,
    Var,
    /// It respells values, and adds what `buildMetadata` asks for.
    Printing,
    Decryption,
    Substitution,
    CommonMetadata,
    Checksum,
}

impl Stage {
    pub fn at<'a>(self, mark: impl Into<Option<&'a Mark>>) -> Cause {
        Cause { stage: self, mark: mark.into().cloned(), source: None, template: None, patch: None }
    }
}

impl Object {
    /// Oldest first.
    pub fn trail(&self) -> &[Arc<State>] {
        &self.trail
    }

    /// Adds the present state to the trail, if there is one.
    pub fn note(&mut self, cause: impl FnOnce() -> Cause) {
        if !self.trail.is_empty() {
            self.start_or_note(cause);
        }
    }

    /// For a step that has gone through states of its own.
    pub fn note_states(&mut self, states: Vec<State>) {
        if !states.is_empty() {
            Arc::make_mut(&mut self.0).trail.extend(states.into_iter().map(Arc::new));
        }
    }

    pub fn start_or_note(&mut self, cause: impl FnOnce() -> Cause) {
        if !self.trail.last().is_some_and(|last| last.node.is_shared_with(&self.node)) {
            let state = State { node: self.node.clone(), cause: cause() };
            Arc::make_mut(&mut self.0).trail.push(Arc::new(state));
        }
    }
}
