//! The result of `diff --base`. `summary` and `details` put it in words once, for `text` and `markdown` to lay out.

mod details;
pub mod json;
pub mod markdown;
mod summary;
pub mod text;

use crate::change::Key;
use crate::diagnostic::shown;
use crate::review::compare::Place;

/// A line names this many clusters or workloads, and counts the rest.
const MOST_NAMED: usize = 4;

#[derive(Clone, Copy)]
pub enum Layout {
    Terminal,
    Markdown,
}

/// A line of prose, in which what users wrote is kept apart from our own words.
#[derive(Clone, Default)]
struct Line(Vec<Span>);

#[derive(Clone)]
enum Span {
    Words(String),
    /// Ours, and not to be missed.
    Alarm(&'static str),
    /// Of an object, a file or a revision. It has no secret in it.
    Name(String),
    Message(String),
}

impl Line {
    fn with(mut self, span: Span) -> Self {
        self.0.push(span);
        self
    }

    fn words(self, words: impl Into<String>) -> Self {
        self.with(Span::Words(words.into()))
    }

    fn name(self, name: impl ToString) -> Self {
        self.with(Span::Name(name.to_string()))
    }

    fn object(self, key: &Key) -> Self {
        self.name(key)
    }

    fn names(mut self, names: impl IntoIterator<Item = impl ToString>, most: usize) -> Self {
        let mut names = Vec::from_iter(names.into_iter().map(|name| name.to_string()));
        names.dedup();
        for (position, name) in names.iter().take(most).enumerate() {
            self = if position == 0 { self } else { self.words(", ") }.name(name);
        }
        match names.len().saturating_sub(most) {
            0 => self,
            more => self.words(format!(" and {more} more")),
        }
    }

    /// With one cluster in all, there is no need to say where.
    fn in_clusters(self, places: &[Place], cluster_count: usize) -> Self {
        if cluster_count == 1 {
            return self;
        }
        self.words(" · ").names(places.iter().map(|place| shown(&place.cluster)), MOST_NAMED)
    }
}
