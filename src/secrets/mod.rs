//! Every secret that a run has met, and the search for them in text.
//!
//! A render adds each secret as it reads it, so they are known even if it then fails. `report` hides
//! them in all that it prints.

mod forms;
mod index;
mod reading;
mod vocabulary;

use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

pub use forms::is_credential_name;
use index::Index;
pub use index::{ALWAYS_DISTINCT, SHORTEST_SEARCHED};
use rustc_hash::FxHashSet;
pub use vocabulary::is_common_word;

use crate::diagnostic::path_ranges;
use crate::parallel::lock;

/// What stands for a secret.
pub const MASK: &str = "***";

/// A watch remembers this many bytes of secrets and names at least, and about twice as many at most.
const GENERATION_BYTES: usize = 8 << 20;

/// The API server takes no longer name.
const LONGEST_NAME: usize = 253;

#[derive(Default)]
pub struct Secrets(Mutex<Generations>);

/// What is still in use is added again by each render, so only the past is ever forgotten.
#[derive(Default)]
struct Generations {
    current: Generation,
    previous: Generation,
}

#[derive(Default)]
struct Generation {
    values: FxHashSet<Box<[u8]>>,
    index: Index,
    names: FxHashSet<Box<str>>,
    bytes: usize,
}

impl Secrets {
    fn lock(&self) -> MutexGuard<'_, Generations> {
        lock(&self.0)
    }

    pub fn add(&self, value: impl AsRef<[u8]>) {
        let value = value.as_ref();
        let current = &mut self.lock().current;
        if value.is_empty() || current.values.contains(value) {
            return;
        }
        current.values.insert(value.into());
        current.bytes += value.len();
        for form in forms::of(value) {
            current.index.add(&form);
        }
    }

    /// Notes the name of an object or a namespace. It is printed in any case, so to mask a secret
    /// that is part of it would hide nothing, and would tell what the secret is.
    pub fn add_public_name(&self, name: &str) {
        let current = &mut self.lock().current;
        if !current.names.contains(name) {
            current.names.insert(name.into());
            current.bytes += name.len();
        }
    }

    /// Keeps a long watch within its bound. It is for the moment before a render.
    pub fn forget_oldest(&self) {
        let generations = &mut *self.lock();
        if generations.current.bytes > GENERATION_BYTES {
            generations.previous = std::mem::take(&mut generations.current);
        }
    }

    /// Whether this very text has been added, however short it is.
    pub fn has(&self, value: &str) -> bool {
        self.lock().both().iter().any(|generation| generation.values.contains(value.as_bytes()))
    }

    pub fn is_public_name(&self, name: &str) -> bool {
        self.lock().is_public_name(name)
    }

    pub fn are_in(&self, text: &str) -> bool {
        !self.find(text).is_empty()
    }

    /// `text` with a [`MASK`] for each secret.
    pub fn hide(&self, text: &str) -> String {
        let mut hidden = String::with_capacity(text.len());
        let mut done = 0;
        for range in self.find(text) {
            hidden += &text[done..range.start];
            hidden += MASK;
            done = range.end;
        }
        hidden + &text[done..]
    }

    /// In order, and apart from each other.
    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let generations = self.lock();
        let mut found = Vec::new();
        if generations.both().iter().all(|generation| generation.values.is_empty()) {
            return found;
        }
        for reading in reading::all_of(text) {
            for generation in generations.both() {
                found.extend(generation.index.find(&reading));
            }
        }
        let paths = path_ranges(text);
        let is_in_path = |range: &Range<usize>| {
            let next = paths.partition_point(|path| path.end <= range.start);
            paths.get(next).is_some_and(|path| path.start < range.end)
        };
        found.retain(|range| !is_in_path(range));
        let mut found = merged(found, text);
        found.retain(|range| !generations.is_public_name(name_around(text, range)));
        found
    }
}

impl Generations {
    fn both(&self) -> [&Generation; 2] {
        [&self.current, &self.previous]
    }

    fn is_public_name(&self, name: &str) -> bool {
        self.both().iter().any(|generation| generation.names.contains(name))
    }
}

/// Joins the ranges that touch, or that have only what the search passes over between them.
fn merged(mut ranges: Vec<Range<usize>>, text: &str) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    let mut joined: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        let (start, end) = (text.floor_char_boundary(range.start), text.ceil_char_boundary(range.end));
        match joined.last_mut() {
            Some(last) if start <= last.end || text[last.end..start].chars().all(|c| matches!(c, ' ' | '+')) => {
                last.end = last.end.max(end);
            }
            _ => joined.push(start..end),
        }
    }
    joined
}

/// The range, and on both sides as much as could belong to the same name.
fn name_around<'a>(text: &'a str, range: &Range<usize>) -> &'a str {
    let is_of_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
    let before = text.as_bytes()[..range.start].iter().rev().take(LONGEST_NAME).take_while(is_of_name).count();
    let after = text.as_bytes()[range.end..].iter().take(LONGEST_NAME).take_while(is_of_name).count();
    text[range.start - before..range.end + after].trim_end_matches('.')
}

#[cfg(test)]
mod tests;
