//! The steps that wrote to a field, each with the line that it took the value from.

use std::sync::Arc;

use super::Blame;
use super::track::{Track, is_same_place};
use crate::change::Step;
use crate::diagnostic::{Mark, SourceFile};
use crate::flux::substitute::{Mention, mentions_in};
use crate::kustomize::{Cause, Stage};
use crate::yaml::{self, Dialect, Node, Scalar, Text};

pub struct Setting {
    pub stage: Stage,
    /// `None` if the step only works on the value that was there, as a substitution does.
    pub place: Option<Mark>,
    /// The replacement that brought the value from that place.
    pub via: Option<Mark>,
    /// Whether a parent has put the patch into the Kustomization's spec.
    pub is_inherited: bool,
    /// With no secret in it. `None` if the step removed the field.
    pub value: Option<Node>,
    pub variables: Vec<UsedVariable>,
}

pub struct UsedVariable {
    pub name: Text,
    /// `None` if nothing that is at hand defines it.
    pub source: Option<Arc<str>>,
    pub place: Option<Mark>,
    /// Whether a source that only the cluster has may define it.
    pub is_in_doubt: bool,
    /// Whether every use of it has a default.
    pub is_optional: bool,
}

/// Whether a stage makes a value out of the one that was there, and out of no line of its own.
fn reworks(stage: Stage) -> bool {
    matches!(stage, Stage::Hash | Stage::Reference | Stage::Var | Stage::Decryption | Stage::Substitution)
}

impl Blame<'_> {
    /// With `line`, only those that concern that line of a text.
    pub(super) fn settings(&self, track: &Track<'_>, line: Option<usize>) -> Vec<Setting> {
        let mut settings = Vec::new();
        let mut before = None;
        for (state, &after) in track.states.iter().zip(&track.values) {
            let cause = &state.cause;
            let old = std::mem::replace(&mut before, after);
            let (place, via) = match (old, after) {
                (None, None) => continue,
                (Some(_), None) => (removal_place(cause, &track.path.0), None),
                (Some(old), Some(new)) if !is_written(old, new, cause, track, line) => continue,
                (Some(_), Some(_)) if reworks(cause.stage) => (None, None),
                (_, Some(new)) => places(old, new, cause, line),
            };
            let spec_file = self.rendered.spec.as_ref().and_then(|spec| spec.file());
            let is_substitution = cause.stage == Stage::Substitution;
            settings.push(Setting {
                stage: cause.stage,
                is_inherited: cause.stage == Stage::FluxPatch && place.as_ref().map(Mark::path) != spec_file,
                place,
                via,
                value: after.map(|value| self.veil.node(value, track.cover, track.path.0.len())),
                variables: if is_substitution { self.variables_in(old, line) } else { Vec::new() },
            });
        }
        settings
    }

    fn variables_in(&self, written: Option<&Node>, line: Option<usize>) -> Vec<UsedVariable> {
        let Some(written) = written else { return Vec::new() };
        let only_line = line.and_then(|line| written.text().split('\n').nth(line)).map(Scalar::string);
        let mentions = only_line.as_ref().map_or_else(|| mentions_in(written), Mention::all_in);
        let mut used: Vec<UsedVariable> = Vec::new();
        for name in mentions.into_iter().flat_map(|mention| mention.names) {
            if used.iter().any(|known| known.name == name) {
                continue;
            }
            let variable = self.rendered.variables.get(&name);
            used.push(UsedVariable {
                source: variable.map(|variable| Arc::clone(&variable.source)),
                place: variable.and_then(|variable| variable.defined_at.0.clone()).filter(is_in_a_file),
                is_in_doubt: self.rendered.variables.may_be_from_unknown_source(&name),
                is_optional: self.rendered.uses.get(&name).is_some_and(|used| !used.is_required),
                name,
            });
        }
        used
    }
}

/// A step that repeats a value counts too, since the earlier line then no longer decides.
fn is_written(old: &Node, new: &Node, cause: &Cause, track: &Track<'_>, line: Option<usize>) -> bool {
    if cause.stage == Stage::Printing {
        return false;
    }
    let has_own_place = new.is_scalar() && new.mark().is_some() && !is_same_place(old.mark(), new.mark());
    let only_names_item = track.is_merge_key && cause.patch.as_ref().is_some_and(|patch| patch.as_map().is_some());
    if has_own_place && !reworks(cause.stage) && !only_names_item {
        return true;
    }
    match line {
        Some(line) => old.text().split('\n').nth(line) != new.text().split('\n').nth(line),
        None => !is_same_value(old, new),
    }
}

/// A JSON patch respells all values of its object, so that `0644` becomes `420`.
fn is_same_value(old: &Node, new: &Node) -> bool {
    let printed = |node| yaml::printed(node, Dialect::Manifest).ok();
    (old.is_scalar() && new.is_scalar() && old.text() == new.text()) || printed(old) == printed(new)
}

fn is_in_a_file(mark: &Mark) -> bool {
    !mark.path().to_string_lossy().starts_with('<')
}

/// The line that has the value, and the replacement that fetched it.
fn places(old: Option<&Node>, new: &Node, cause: &Cause, line: Option<usize>) -> (Option<Mark>, Option<Mark>) {
    let own = new.mark().filter(|mark| is_in_a_file(mark) && !is_same_place(old.and_then(Node::mark), Some(mark)));
    let Some(own) = own else { return (cause.mark.clone(), None) };
    let place = line.map_or_else(|| own.clone(), |line| line_of(new.text(), own, line));
    (Some(place), if cause.stage == Stage::Replacement { cause.mark.clone() } else { None })
}

/// A line of the text that starts at `start`, in a block scalar or as a file of its own.
fn line_of(text: &str, start: &Mark, line: usize) -> Mark {
    let offset = text.split_inclusive('\n').take(line).map(str::len).sum();
    let is_whole_file = start.file().text() == text;
    if is_whole_file { start.file().mark(offset) } else { SourceFile::embedded(text, Some(start)).mark(offset) }
}

fn removal_place(cause: &Cause, path: &[Step]) -> Option<Mark> {
    let found = match &cause.patch {
        Some(Node::Seq(operations)) => operations.items().iter().rfind(|operation| removes(operation, path)),
        Some(document) => Some(nearest_part(document, path)),
        None => None,
    };
    found.and_then(Node::mark).or(cause.mark.as_ref()).cloned()
}

/// Whether an operation of a JSON patch could have taken the field away. Positions shift while a patch
/// runs, so any counts.
fn removes(operation: &Node, path: &[Step]) -> bool {
    let pointer = operation.text_at(&[if operation.text_at(&["op"]) == "move" { "from" } else { "path" }]);
    let parts = Vec::from_iter(pointer.split('/').skip(1).map(|part| part.replace("~1", "/").replace("~0", "~")));
    let leads_there = |(part, step): (&String, &Step)| match step {
        Step::Key(key) => key == part,
        Step::Index(_) | Step::Item(_) => operation.text_at(&["op"]) != "add",
    };
    operation.text_at(&["op"]) != "test" && parts.len() <= path.len() && parts.iter().zip(path).all(leads_there)
}

/// As far as a strategic merge has the path.
fn nearest_part<'a>(mut part: &'a Node, path: &[Step]) -> &'a Node {
    for step in path {
        let inner = match step {
            Step::Key(key) => part.get(key),
            Step::Item(keys) => {
                part.items().iter().find(|item| keys.iter().all(|key| item.text_at(&[&key.field]) == key.value))
            }
            Step::Index(_) => None,
        };
        let Some(inner) = inner else { break };
        part = inner;
    }
    part
}
