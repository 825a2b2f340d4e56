//! The logs of our Pods: a stream for each life of each container.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use jiff::Timestamp;
use tokio::task::spawn_local;

use super::pods::{Pod, Run};
use crate::change::Key;
use crate::cluster::client::{Backoff, Cluster, Collection, Detail, Request, stream_lines};
use crate::cluster::json::{items, text};
use crate::cluster::task::Task;
use crate::event::Event;

/// Of what a container wrote before its log was asked for.
const EARLIER_LINES: &str = "20";

#[derive(Clone, Copy, PartialEq)]
pub enum Logs {
    Shown,
    Hidden,
}

pub struct Streams {
    cluster: Rc<Cluster>,
    logs: Logs,
    /// By the Pod's uid. One that has ended stays, so that it is not begun again.
    running: BTreeMap<String, BTreeMap<Run, Task>>,
}

impl Streams {
    pub fn new(cluster: Rc<Cluster>, logs: Logs) -> Self {
        Self { cluster, logs, running: BTreeMap::new() }
    }

    pub fn toggle(&mut self) -> Logs {
        self.logs = if self.logs == Logs::Shown { Logs::Hidden } else { Logs::Shown };
        self.logs
    }

    pub fn adjust<'a>(&mut self, pods: impl Iterator<Item = &'a Pod>) {
        let mut earlier = std::mem::take(&mut self.running);
        if self.logs == Logs::Hidden {
            return;
        }
        for pod in pods {
            let mut streams = earlier.remove(&pod.uid).unwrap_or_default();
            for run in &pod.runs {
                // The life before may still have its last lines to give.
                streams.retain(|old, _| old.container != run.container || old.restarts + 1 >= run.restarts);
                let is_first = !streams.keys().any(|old| old.container == run.container);
                let start =
                    || Task(spawn_local(follow(Rc::clone(&self.cluster), pod.key.clone(), run.clone(), is_first)));
                streams.entry(run.clone()).or_insert_with(start);
            }
            self.running.insert(pod.uid.clone(), streams);
        }
    }
}

/// Until that life of the container is over. A broken stream goes on from the time of its last line.
async fn follow(cluster: Rc<Cluster>, pod: Key, run: Run, is_first: bool) {
    let path = Collection::new("v1", "pods", &pod.namespace).item(&pod.name);
    let log = Request::get(format!("{path}/log"), Detail::Whole).with("container", &run.container);
    let log = log.with("follow", "true").with("timestamps", "true");
    let last_time: Cell<Option<Timestamp>> = Cell::new(None);
    let mut backoff = Backoff::default();
    loop {
        let shown_until = last_time.get();
        let request = match shown_until {
            Some(time) => log.clone().with("sinceTime", &time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()),
            None if is_first => log.clone().with("tailLines", EARLIER_LINES),
            None => log.clone(),
        };
        let show = |stamped: &str| {
            let (stamp, rest) = stamped.split_once(' ').unwrap_or((stamped, ""));
            let (time, line) = stamp.parse().map_or_else(|_| (Timestamp::now(), stamped), |time| (time, rest));
            if shown_until.is_none_or(|shown| time > shown) {
                last_time.set(Some(time));
                cluster.emit(Event::Log { pod: pod.clone(), container: run.container.clone(), line: line.to_owned() });
            }
        };
        let result = stream_lines(cluster.api(), &request, show).await;
        if let Some(error) = result.as_ref().err().filter(|error| error.has_code(403)) {
            return cluster.emit(Event::Notice(format!("cannot show the log of {pod}: {}", error.message())));
        }
        tokio::time::sleep(backoff.after(&result)).await;
        if !is_running(&cluster, &path, &run).await {
            return;
        }
    }
}

/// `true` also if that cannot be told.
async fn is_running(cluster: &Cluster, path: &str, run: &Run) -> bool {
    let Ok(pod) = cluster.api().get(path.to_owned(), Detail::Whole).await else { return true };
    let pod = pod.unwrap_or_default();
    let mut containers =
        items(&pod, "/status/initContainerStatuses").iter().chain(items(&pod, "/status/containerStatuses"));
    containers.any(|status| {
        text(status, "/name") == run.container
            && status["restartCount"] == run.restarts
            && status["state"]["running"].is_object()
    })
}
