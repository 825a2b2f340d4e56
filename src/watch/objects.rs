//! Cluster triggers: an API watch on each object that the render has asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::spawn_local;

use crate::cluster::{self, Cluster, Task};
use crate::event::ChangedObject;
use crate::render::{Answer, Answers, Query};
use crate::yaml::Node;

pub struct Objects {
    cluster: Rc<Cluster>,
    followed: BTreeMap<Query, Followed>,
    sender: UnboundedSender<(Query, Answer)>,
    receiver: UnboundedReceiver<(Query, Answer)>,
    /// What has changed and the renders do not know yet.
    news: Answers,
}

struct Followed {
    _task: Task,
    answer: Answer,
}

impl Objects {
    pub fn new(cluster: Rc<Cluster>) -> Self {
        let (sender, receiver) = unbounded_channel();
        Self { cluster, followed: BTreeMap::new(), sender, receiver, news: Answers::new() }
    }

    /// Watches exactly the objects that the renders have answers for.
    pub fn follow(&mut self, answers: &Answers) {
        self.followed.retain(|query, _| answers.contains_key(query));
        for (query, answer) in answers {
            if !self.followed.contains_key(query) {
                self.followed
                    .insert(query.clone(), Followed { _task: self.spawn(query.clone()), answer: answer.clone() });
            }
        }
    }

    fn spawn(&self, query: Query) -> Task {
        let cluster = Rc::clone(&self.cluster);
        let sender = self.sender.clone();
        // The receiver outlives the task.
        Task(spawn_local(async move {
            cluster::follow(&cluster, &query, |answer| _ = sender.send((query.clone(), answer))).await
        }))
    }

    /// Waits until one of the objects differs from what was known of it.
    pub async fn changed(&mut self) -> ChangedObject {
        while let Some((query, answer)) = self.receiver.recv().await {
            let Some(followed) = self.followed.get_mut(&query).filter(|followed| followed.answer != answer) else {
                continue;
            };
            let keys = changed_keys(&followed.answer, &answer);
            followed.answer = answer.clone();
            self.news.insert(query.clone(), answer);
            return ChangedObject { query, keys };
        }
        std::future::pending().await
    }

    pub fn take_news(&mut self) -> Answers {
        std::mem::take(&mut self.news)
    }
}

/// The keys of `data` that differ.
fn changed_keys(before: &Answer, after: &Answer) -> Vec<String> {
    let data =
        |answer: &Answer| answer.first().and_then(|object| object.get("data")).cloned().unwrap_or_else(Node::null);
    let (old, new) = (data(before), data(after));
    let names: BTreeSet<&str> = old.entries().iter().chain(new.entries()).map(|(key, _)| key.text.as_str()).collect();
    names.into_iter().filter(|name| old.get(name) != new.get(name)).map(str::to_owned).collect()
}
