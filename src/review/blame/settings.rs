//! The steps that wrote to a field, each with the line that it took the value from.

use std::sync::Arc;

use super::Blame;
use super::track::{Track, is_same_place};
use crate::change::Step;
use crate::diagnostic::{Mark, SourceFile};
use crate::flux::substitute::{Mention, mentions_in};
use crate::kustomize::{Cause, Stage};
use crate::render::Rendered;
use crate::yaml::{self, Dialect, Node, Scalar, Text};

pub struct Setting {
    pub stage: Stage,
    /// `None` if the step only works on the value that was there, as a substitution does.
    pub place: Option<Mark>,
    /// The replacement, or the `copy` or `move`, that brought the value from that place.
    pub via: Option<Mark>,
    /// Of the chart, for a HelmRelease.
    pub template: Option<Text>,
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
            let variables = match (&place, after) {
                _ if cause.stage == Stage::Substitution => self.variables_in(old, line),
                (Some(place), Some(value)) => self.variables_of_parents(place, value.text(), 0),
                _ => Vec::new(),
            };
            settings.push(Setting {
                stage: cause.stage,
                is_inherited: cause.stage == Stage::FluxPatch && place.as_ref().map(Mark::path) != spec_file,
                place,
                via,
                template: cause.template.clone(),
                value: after.map(|value| self.veil.node(value, track.cover, track.path.0.len())),
                variables,
            });
        }
        settings
    }

    fn variables_in(&self, written: Option<&Node>, line: Option<usize>) -> Vec<UsedVariable> {
        let Some(written) = written else { return Vec::new() };
        let only_line = line.and_then(|line| written.text().split('\n').nth(line)).map(Scalar::string);
        let mentions = only_line.as_ref().map_or_else(|| mentions_in(written), Mention::all_in);
        self.look_up(mentions, self.rendered, 0)
    }

    /// Those that are written at `place` in a Flux Kustomization, and that a parent has filled in to give `value`.
    fn variables_of_parents(&self, place: &Mark, value: &str, generation: usize) -> Vec<UsedVariable> {
        let place = place.place();
        let (Some(parent), Some(excerpt)) = (self.parents.get(generation), place.excerpt) else { return Vec::new() };
        let rest = Scalar::string(String::from_iter(excerpt.chars().skip(place.column - 1).take_while(|c| *c != ',')));
        let mut mentions = Mention::all_in(&rest);
        mentions.retain(|mention| !value.contains(mention.text));
        if mentions.iter().flat_map(|mention| &mention.names).all(|name| parent.uses.contains_key(name)) {
            return self.look_up(mentions, parent, generation + 1);
        }
        Vec::new()
    }

    /// Each is followed by those that its own value was made from.
    fn look_up(&self, mentions: Vec<Mention<'_>>, owner: &Rendered, generation: usize) -> Vec<UsedVariable> {
        let mut used: Vec<UsedVariable> = Vec::new();
        for name in mentions.into_iter().flat_map(|mention| mention.names) {
            if used.iter().any(|known| known.name == name) {
                continue;
            }
            let variable = owner.variables.get(&name);
            let place = variable.and_then(|variable| variable.defined_at.0.clone()).filter(is_in_a_file);
            let inner = place
                .as_ref()
                .zip(variable)
                .map(|(place, variable)| self.variables_of_parents(place, &variable.value, generation));
            used.push(UsedVariable {
                source: variable.map(|variable| Arc::clone(&variable.source)),
                place,
                is_in_doubt: owner.variables.may_be_from_unknown_source(&name),
                is_optional: owner.uses.get(&name).is_some_and(|used| !used.is_required),
                name,
            });
            used.extend(inner.into_iter().flatten());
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
    let only_names_item = track.is_merge_key && cause.patch.is_some();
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

/// The line that has the value, and the replacement or the operation that fetched it.
fn places(old: Option<&Node>, new: &Node, cause: &Cause, line: Option<usize>) -> (Option<Mark>, Option<Mark>) {
    let own = new.mark().filter(|mark| is_in_a_file(mark) && !is_same_place(old.and_then(Node::mark), Some(mark)));
    let place = match (own, line) {
        (Some(own), Some(line)) => line_of(new.text(), own, line),
        (Some(own), None) => own.clone(),
        (None, _) => {
            return (cause.source.clone().or(cause.mark.clone()), cause.source.as_ref().and(cause.mark.clone()));
        }
    };
    let is_from_elsewhere = cause.mark.as_ref().is_some_and(|mark| !mark.is_in(own.unwrap_or(mark).file()));
    let is_copy = match cause.stage {
        Stage::Patch | Stage::FluxPatch => is_from_elsewhere,
        stage => stage == Stage::Replacement,
    };
    (Some(place), if is_copy { cause.mark.clone() } else { None })
}

/// A line of the text that starts at `start`, in a block scalar or as a file of its own.
fn line_of(text: &str, start: &Mark, line: usize) -> Mark {
    let offset = text.split_inclusive('\n').take(line).map(str::len).sum();
    let is_whole_file = start.file().text() == text;
    if is_whole_file { start.file().mark(offset) } else { SourceFile::embedded(text, Some(start)).mark(offset) }
}

fn removal_place(cause: &Cause, path: &[Step]) -> Option<Mark> {
    let in_patch = cause.patch.as_ref().and_then(|document| nearest_part(document, path).mark());
    in_patch.or(cause.mark.as_ref()).cloned()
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
