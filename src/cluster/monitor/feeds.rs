//! The API watches of a monitor, each kept going by a task of its own.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::{Rc, Weak};

use serde_json::Value;
use tokio::task::spawn_local;

use super::Monitor;
use crate::change::Key;
use crate::cluster::client::{Address, Backoff, Cluster, Collection, Detail, Heard, Request, Urgency, list_and_watch};
use crate::cluster::json::text;
use crate::cluster::task::Task;
use crate::event::Event;
use crate::yaml::Text;

/// For a kind in more namespaces than this, one watch of all costs less than a connection for each.
const MOST_NAMESPACES: usize = 8;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Feed {
    kind: Text,
    collection: Collection,
    is_of_whole_pods: bool,
}

#[derive(Default)]
pub struct Feeds {
    running: BTreeMap<Feed, Task>,
    /// Set once the user has turned out not to have the right to watch all namespaces.
    is_confined: Rc<Cell<bool>>,
}

impl Feed {
    pub fn of(address: &Address) -> Self {
        Self { kind: address.key.kind.clone(), collection: address.collection.clone(), is_of_whole_pods: false }
    }

    pub fn of_pods(namespace: &str) -> Self {
        Self { kind: "Pod".into(), collection: Collection::new("v1", "pods", namespace), is_of_whole_pods: true }
    }

    pub fn detail(&self) -> Detail {
        if self.is_of_whole_pods { Detail::Whole } else { Detail::Metadata }
    }

    pub fn key_of(&self, object: &Value) -> Key {
        Key::new(
            &self.collection.group,
            &self.kind,
            text(object, "/metadata/namespace"),
            text(object, "/metadata/name"),
        )
    }

    pub fn covers(&self, key: &Key) -> bool {
        let namespace = &self.collection.namespace;
        key.is(&self.collection.group, &self.kind) && (namespace.is_empty() || *namespace == key.namespace)
    }

    fn everywhere(&self) -> Self {
        Self { collection: Collection { namespace: Text::default(), ..self.collection.clone() }, ..self.clone() }
    }
}

impl Feeds {
    pub fn adjust(&mut self, monitor: &Rc<Monitor>, wanted: BTreeSet<Feed>) {
        let mut by_kind: BTreeMap<Feed, Vec<Feed>> = BTreeMap::new();
        for feed in wanted {
            by_kind.entry(feed.everywhere()).or_default().push(feed);
        }
        let mut earlier = std::mem::take(&mut self.running);
        for (everywhere, each) in by_kind {
            let is_widened = each.len() > MOST_NAMESPACES && !self.is_confined.get();
            for feed in if is_widened { vec![everywhere] } else { each } {
                let start = || {
                    let confined = is_widened.then(|| Rc::clone(&self.is_confined));
                    Task(spawn_local(run(Rc::clone(&monitor.cluster), Rc::downgrade(monitor), feed.clone(), confined)))
                };
                let task = earlier.remove(&feed).unwrap_or_else(start);
                self.running.insert(feed, task);
            }
        }
    }
}

/// `confined` is set if a watch that stands for those of single namespaces is refused.
async fn run(cluster: Rc<Cluster>, monitor: Weak<Monitor>, feed: Feed, confined: Option<Rc<Cell<bool>>>) {
    let list = Request::list(&feed.collection, feed.detail());
    let hear = |heard: Heard<'_>| {
        if let Some(monitor) = monitor.upgrade() {
            monitor.hear(&feed, heard);
        }
    };
    let mut backoff = Backoff::default();
    loop {
        let result = list_and_watch(cluster.api(), &list, Urgency::Background, hear).await;
        match (&result, &confined, monitor.upgrade()) {
            (Err(error), Some(confined), Some(monitor)) if error.has_code(403) => {
                confined.set(true);
                return monitor.adjust();
            }
            (Err(error), None, _) if error.has_code(403) || error.has_code(405) => {
                let missed = if feed.is_of_whole_pods { "crashes and logs are" } else { "drift is" };
                let plural = &feed.collection.plural;
                return cluster.emit(Event::Notice(format!("you may not watch {plural}, so their {missed} not shown")));
            }
            // An apply tells of an outage when it meets one.
            _ => tokio::time::sleep(backoff.after(&result)).await,
        }
    }
}
