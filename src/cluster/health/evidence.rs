//! What a developer would fetch next about a failure. Whatever cannot be had is left out.

use serde_json::Value;

use super::pods::{last_run, restarted_container, troubled_container};
use crate::change::Key;
use crate::cluster::client::{Api, Collection, Detail, Request};
use crate::cluster::json::{items, text};
use crate::event::Evidence;

const MOST_EVENTS: usize = 3;
const LOG_LINES: &str = "10";

/// `pod` is the one of `key`'s that is in trouble, if any is.
pub async fn gather(api: &Api, key: &Key, pod: Option<&Value>) -> Evidence {
    let Some(pod) = pod else {
        let selector = format!("involvedObject.kind={},involvedObject.name={}", key.kind, key.name);
        return Evidence { events: warning_events(api, &key.namespace, &selector).await, ..Evidence::default() };
    };
    let container = troubled_container(pod).or(restarted_container(pod));
    let run = container.and_then(last_run);
    let log = async {
        let (Some(container), Some(_)) = (container, run) else { return Vec::new() };
        let path = Collection::new("v1", "pods", &key.namespace).item(text(pod, "/metadata/name")) + "/log";
        let mut request =
            Request::get(path, Detail::Whole).with("container", text(container, "/name")).with("tailLines", LOG_LINES);
        if container["state"]["terminated"].is_null() {
            request = request.with("previous", "true");
        }
        api.lines(&request).await.unwrap_or_default()
    };
    let selector = format!("involvedObject.uid={}", text(pod, "/metadata/uid"));
    let (events, log) = tokio::join!(warning_events(api, &key.namespace, &selector), log);
    let message = run.map_or("", |run| text(run, "/message"));
    Evidence { termination_message: message.lines().map(str::to_owned).collect(), events, log }
}

/// The latest, oldest first.
async fn warning_events(api: &Api, namespace: &str, selector: &str) -> Vec<String> {
    let list = Request::list(&Collection::new("v1", "events", namespace), Detail::Whole);
    let Ok(listed) = api.send(&list.with("fieldSelector", &format!("type=Warning,{selector}"))).await else {
        return Vec::new();
    };
    let mut events: Vec<&Value> = items(&listed.body, "/items").iter().collect();
    events.sort_by_key(|event| text(event, "/lastTimestamp").max(text(event, "/eventTime")));
    events[events.len().saturating_sub(MOST_EVENTS)..].iter().map(|event| super::status::reason(event)).collect()
}
