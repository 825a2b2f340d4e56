//! Cluster triggers: an API watch on each object that the render has asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::{JoinHandle, spawn_local};

use crate::cluster::{self, Cluster};
use crate::render::{Answer, Answers, Query, Worker};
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

    /// Watches exactly the objects that the renders have answers for.
    pub fn follow(&mut self, answers: &Answers) {
        self.tasks.extract_if(.., |query, _| !answers.contains_key(query)).for_each(|(_, task)| task.abort());
        for query in answers.keys() {
            self.tasks.entry(query.clone()).or_insert_with(|| {
                let (api, query, sender) = (Rc::clone(&self.api), query.clone(), self.sender.clone());
                spawn_local(async move {
                    cluster::follow(&api, &query, |answer| _ = sender.send((query.clone(), answer))).await
                })
            });
        }
    }
}

/// Gives the worker an object's new state. If that is news, gives the keys of `data` that changed.
pub async fn update(worker: &Worker, query: &Query, answer: Answer) -> Option<Vec<String>> {
    let answers = worker.answers().await;
    let before = answers.get(query).filter(|before| **before != answer)?;
    let data =
        |answer: &Answer| answer.first().and_then(|object| object.get("data")).cloned().unwrap_or_else(Node::null);
    let (old, new) = (data(before), data(&answer));
    let names: BTreeSet<&str> = old.entries().iter().chain(new.entries()).map(|(key, _)| key.text.as_str()).collect();
    let changed = names.into_iter().filter(|name| old.get(name) != new.get(name)).map(str::to_owned).collect();
    worker.answer(query.clone(), answer).await;
    Some(changed)
}
