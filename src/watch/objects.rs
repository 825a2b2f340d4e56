//! Cluster triggers: an API watch on each object that the render has asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::{JoinHandle, spawn_local};

use crate::cluster::{self, Cluster};
use crate::render::{Answer, Query, Renderer};
use crate::yaml::Node;

pub struct Objects {
    api: Rc<Cluster>,
    tasks: BTreeMap<Query, JoinHandle<()>>,
    sender: UnboundedSender<(Query, Answer)>,
    pub answers: UnboundedReceiver<(Query, Answer)>,
}

impl Objects {
    pub fn new(api: Rc<Cluster>) -> Self {
        let (sender, answers) = unbounded_channel();
        Self { api, tasks: BTreeMap::new(), sender, answers }
    }

    /// Watches exactly the objects that the renderer has answers for.
    pub fn follow(&mut self, renderer: &Renderer) {
        self.tasks
            .extract_if(.., |query, _| !renderer.answers().contains_key(query))
            .for_each(|(_, task)| task.abort());
        for query in renderer.answers().keys() {
            self.tasks.entry(query.clone()).or_insert_with(|| {
                let (api, query, sender) = (Rc::clone(&self.api), query.clone(), self.sender.clone());
                spawn_local(async move {
                    cluster::follow(&api, &query, |answer| _ = sender.send((query.clone(), answer))).await
                })
            });
        }
    }
}

/// Gives the renderer an object's new state. If that is news, gives the keys of `data` that changed.
pub fn update(renderer: &mut Renderer, query: &Query, answer: Answer) -> Option<Vec<String>> {
    let before = renderer.answers().get(query).filter(|before| **before != answer)?;
    let data =
        |answer: &Answer| answer.first().and_then(|object| object.get("data")).cloned().unwrap_or_else(Node::null);
    let (old, new) = (data(before), data(&answer));
    let names: BTreeSet<&str> = old.entries().iter().chain(new.entries()).map(|(key, _)| key.text.as_str()).collect();
    let changed = names.into_iter().filter(|name| old.get(name) != new.get(name)).map(str::to_owned).collect();
    renderer.answer(query.clone(), answer);
    Some(changed)
}
