//! What has been said already. A watch meets the same things in every cycle, and says each once.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Diagnostic;
use crate::event::{Basis, Change, Event, Outcome};

/// A watch may run for weeks, and names change with every save.
const MOST_REMEMBERED: usize = 4096;

#[derive(Default)]
pub struct Repeats {
    /// Of each folder.
    bases: FxHashMap<Option<PathBuf>, Basis>,
    warnings_of_last_render: FxHashSet<String>,
    said: FxHashSet<String>,
}

impl Repeats {
    /// The part of an event that is new, if any.
    pub fn news_in(&mut self, mut event: Event) -> Option<Event> {
        let is_news = match &mut event {
            Event::Start(start) => {
                self.bases.insert(start.folder.clone(), start.basis.clone()).as_ref() != Some(&start.basis)
            }
            Event::RenderWarnings(warnings) => {
                let identities = warnings.iter().map(Diagnostic::identity).collect();
                let known = std::mem::replace(&mut self.warnings_of_last_render, identities);
                warnings.retain(|warning| !known.contains(&warning.identity()));
                !warnings.is_empty()
            }
            Event::Warning(warning) => self.is_first(warning.identity()),
            Event::Kept { key, reason } => self.is_first(format!("{key}{reason}")),
            Event::Object(Outcome { key, change: Change::Skipped(reason), .. }) => {
                self.is_first(format!("{key}{reason}"))
            }
            Event::Unpruned(keys) => self.is_first(format!("{keys:?}")),
            _ => true,
        };
        is_news.then_some(event)
    }

    fn is_first(&mut self, identity: String) -> bool {
        if self.said.len() > MOST_REMEMBERED {
            self.said.clear();
        }
        self.said.insert(identity)
    }
}
