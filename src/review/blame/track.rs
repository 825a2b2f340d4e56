//! One field, followed through all the states of its object.

use std::collections::BTreeSet;
use std::slice;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::change::items::{self, Pair};
use crate::change::{Cover, FieldPath, ItemKey, Step, Veil};
use crate::diagnostic::{Mark, some_of, suggestion};
use crate::kustomize::{Object, Position, Schema, Stage, State};
use crate::yaml::{Node, Text};

/// A message names this many of the fields that there are.
const MOST_NAMED: usize = 12;

#[derive(Clone)]
pub struct Track<'a> {
    pub states: &'a [Arc<State>],
    /// Its value in each state.
    pub values: Vec<Option<&'a Node>>,
    /// With no secret in it.
    pub path: FieldPath,
    pub cover: Cover,
    /// Whether a strategic merge names it only to say which item of a list is meant.
    pub is_merge_key: bool,
    position: Option<Position<'static>>,
    /// For an item of a list that is merged by key.
    merge_keys: &'static [Text],
}

/// The last field of a path that there is, and what is missing there.
pub struct DeadEnd<'a> {
    track: Box<Track<'a>>,
    step: Step,
}

pub fn is_same_place(a: Option<&Mark>, b: Option<&Mark>) -> bool {
    a.zip(b).is_some_and(|(a, b)| a.is_in(b.file()) && a.offset() == b.offset())
}

impl<'a> Track<'a> {
    pub fn of(object: &'a Object) -> Self {
        Self {
            states: object.trail(),
            values: object.trail().iter().map(|state| Some(&state.node)).collect(),
            path: FieldPath::default(),
            cover: Cover::None,
            is_merge_key: false,
            position: Schema::builtin().root(&object.id.gvk),
            merge_keys: &[],
        }
    }

    /// `None` if it has been removed.
    pub fn now(&self) -> Option<&'a Node> {
        self.values.last().copied().flatten()
    }

    fn latest(&self) -> Option<&'a Node> {
        self.values.iter().rev().find_map(|value| *value)
    }

    fn child(&self, step: Step, mut values: Vec<Option<&'a Node>>) -> Self {
        // A variable has become a mapping or a list, so its expression is what each part was before.
        if let Some(first) = values.iter().position(Option::is_some)
            && self.states[first].cause.stage == Stage::Substitution
            && self.values[..first].last().copied().flatten().is_some_and(Node::is_scalar)
        {
            values[..first].copy_from_slice(&self.values[..first]);
        }
        let path = FieldPath([&self.path.0[..], &[step]].concat());
        Self {
            states: self.states,
            values,
            path,
            cover: self.cover,
            is_merge_key: false,
            position: None,
            merge_keys: &[],
        }
    }

    pub fn field(&self, key: &str, veil: &Veil<'_>) -> Self {
        let mut values = Vec::from_iter(self.values.iter().map(|parent| (*parent)?.get(key)));
        // A key that had a variable in it is known by the place of its value.
        if let Some(first) = values.iter().position(Option::is_some)
            && first > 0
            && self.states[first].cause.stage == Stage::Substitution
            && let Some((written, _)) = self.values[first - 1]
                .iter()
                .flat_map(|parent| parent.entries())
                .find(|(_, value)| is_same_place(value.mark(), values[first].and_then(Node::mark)))
        {
            for (value, parent) in values[..first].iter_mut().zip(&self.values) {
                *value = parent.and_then(|parent| parent.get(&written.text));
            }
        }
        Self {
            cover: veil.cover(self.cover, self.path.0.len(), key),
            is_merge_key: self.merge_keys.iter().any(|merge_key| merge_key == key),
            position: self.position.and_then(|position| position.field(key)),
            ..self.child(Step::Key(veil.text(key)), values)
        }
    }

    /// The items that the list has now, in order, and then those that it has lost.
    pub fn items(&self, veil: &Veil<'_>) -> Vec<Self> {
        let (mut lives, mut lost): (Vec<Vec<Option<&'a Node>>>, Vec<_>) = (Vec::new(), Vec::new());
        let mut before: &[Node] = &[];
        for (step, list) in self.values.iter().enumerate() {
            let after = list.map_or(&[][..], Node::items);
            let mut earlier: FxHashMap<usize, _> = std::mem::take(&mut lives).into_iter().enumerate().collect();
            for pair in pair_up(before, after, self.states[step].cause.stage) {
                let mut life =
                    pair.before.and_then(|at| earlier.remove(&at)).unwrap_or_else(|| vec![None; self.values.len()]);
                life[step] = pair.after.map(|at| &after[at]);
                if pair.after.is_some() { lives.push(life) } else { lost.push(life) }
            }
            before = after;
        }
        let latest = |life: &Vec<Option<&Node>>| life.iter().rev().find_map(|value| value.cloned()).unwrap_or_default();
        let (kept, gone) = (Vec::from_iter(lives.iter().map(latest)), Vec::from_iter(lost.iter().map(latest)));
        let mut tracks = Vec::new();
        let keys_of_kept = items::keys_of([&kept, &[]]);
        for (index, (values, item)) in lives.into_iter().chain(lost).zip(kept.iter().chain(&gone)).enumerate() {
            let keys = if index < kept.len() { keys_of_kept } else { items::keys_of([&kept, slice::from_ref(item)]) };
            let key = |field: &&str| ItemKey { field: (*field).into(), value: veil.text(item.text_at(&[field])) };
            let is_keyed = !keys.is_empty() && self.cover == Cover::None;
            let step = if is_keyed { Step::Item(keys.iter().map(key).collect()) } else { Step::Index(index) };
            tracks.push(Self {
                position: self.position.and_then(Position::item),
                merge_keys: self.position.and_then(Position::merge_keys).unwrap_or_default(),
                ..self.child(step, values)
            });
        }
        tracks
    }

    pub fn follow(mut self, path: &FieldPath, veil: &Veil<'_>) -> Result<Self, DeadEnd<'a>> {
        let mut steps = &path.0[..];
        while let Some(step) = steps.first() {
            let found = match (step, self.latest()) {
                (Step::Key(_) | Step::Index(_), Some(Node::Map(_))) => self.field_among(steps, veil),
                _ => self.item(step, veil).map(|item| (item, 1)),
            };
            let Some((track, taken)) = found else { return Err(DeadEnd { track: self.into(), step: step.clone() }) };
            (self, steps) = (track, &steps[taken..]);
        }
        Ok(self)
    }

    /// With the number of steps that its key takes: few would quote `app.kubernetes.io/name`.
    fn field_among(&self, steps: &[Step], veil: &Veil<'_>) -> Option<(Self, usize)> {
        let mut parts = Vec::new();
        for step in steps {
            match step {
                Step::Key(key) => parts.push(key.to_string()),
                Step::Index(index) => parts.push(index.to_string()),
                Step::Item(_) => break,
            }
            let field = self.field(&parts.join("."), veil);
            if field.latest().is_some() {
                return Some((field, parts.len()));
            }
        }
        None
    }

    fn item(&self, step: &Step, veil: &Veil<'_>) -> Option<Self> {
        let mut items = self.items(veil).into_iter();
        let has_keys = |keys: &[ItemKey], item: &Node| keys.iter().all(|key| item.text_at(&[&key.field]) == key.value);
        let at_position = |index: usize| {
            let latest = self.values.iter().rev().flatten().find_map(|list| list.items().get(index))?;
            self.items(veil)
                .into_iter()
                .find(|item| item.values.iter().flatten().any(|value| std::ptr::eq(*value, latest)))
        };
        match step {
            Step::Index(index) => at_position(*index),
            Step::Key(index) => at_position(index.parse().ok()?),
            Step::Item(keys) => items.find(|item| item.values.iter().flatten().any(|value| has_keys(keys, value))),
        }
    }
}

fn pair_up(before: &[Node], after: &[Node], stage: Stage) -> Vec<Pair> {
    let keeps_order = !matches!(stage, Stage::Patch | Stage::FluxPatch | Stage::Replacement | Stage::Transformer)
        || before.iter().zip(after).all(|(old, new)| is_same_place(old.mark(), new.mark()));
    if keeps_order && before.len() == after.len() {
        return (0..after.len()).map(|at| Pair { before: Some(at), after: Some(at) }).collect();
    }
    match items::keys_of([before, after]) {
        [] => items::pairs_by(before, after, |item| format!("{:?} {}", item.mark(), item.text())),
        keys => items::pairs(before, after, keys),
    }
}

impl DeadEnd<'_> {
    pub fn help(&self, veil: &Veil<'_>) -> Option<String> {
        let entries = self.track.values.iter().flatten().flat_map(|value| value.entries());
        let mut names = Vec::from_iter(BTreeSet::from_iter(entries.map(|(key, _)| veil.text(&key.text).to_string())));
        if let Step::Key(key) = &self.step
            && let Some(suggestion) = suggestion(key, names.iter().map(String::as_str))
        {
            return Some(suggestion);
        }
        for item in self.track.items(veil) {
            names.push(FieldPath(item.path.0[self.track.path.0.len()..].to_vec()).to_string());
        }
        let parent = if self.track.path.0.is_empty() { "it".to_owned() } else { self.track.path.to_string() };
        (!names.is_empty()).then(|| format!("{parent} has had {}", some_of(&names, MOST_NAMED)))
    }
}
