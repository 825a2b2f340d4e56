//! Carrying out a plan: in stages, with the inventory written first.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::time::Duration;

use futures::StreamExt;
use serde_json::Value;

use super::inventory::Entry;
use super::live::Live;
use super::plan::{Action, Plan, Send};
use super::send::Sent;
use super::{Applied, Session};
use crate::change::Key;
use crate::change::Mask;
use crate::cluster::client::{Address, Detail, IN_FLIGHT, Request};
use crate::cluster::json::items;
use crate::diagnostic::{Diagnostic, Result, problem};
use crate::event::{Change, Event, Outcome};
use crate::render::{Rendered, Resource, stem};
use crate::source::shared_depth;
use crate::yaml::Text;

/// Marks a Namespace that had to be created before the inventory that is kept in it.
const CREATED_FOR: &str = "kustomize-watch/created-for";

const DEFINITION_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Summary {
    pub applied: usize,
    pub unchanged: usize,
    pub skipped: usize,
    pub failed: usize,
    /// The objects that were written, whose rollouts are worth following.
    pub written: Vec<Address>,
    /// Whether something may have become ready to be pruned.
    pub may_leave_something: bool,
}

impl Summary {
    pub fn counts(&self) -> crate::event::Counts {
        let Self { applied, unchanged, skipped, failed, .. } = *self;
        crate::event::Counts { applied, unchanged, skipped, failed }
    }
}

/// Each stage is done before the next begins.
pub fn stage(key: &Key) -> usize {
    match (key.group.as_str(), key.kind.as_str()) {
        _ if key.is_namespace() || key.is_crd() => 0,
        ("", "ConfigMap" | "Secret" | "ResourceQuota" | "LimitRange") => 1,
        ("rbac.authorization.k8s.io", "Role" | "ClusterRole")
        | (_, "StorageClass" | "PriorityClass" | "RuntimeClass" | "IngressClass") => 1,
        ("", "ServiceAccount" | "Service" | "PersistentVolume" | "PersistentVolumeClaim")
        | ("rbac.authorization.k8s.io", _) => 2,
        // These send requests to a Service, and would block the rest until it runs.
        ("admissionregistration.k8s.io" | "apiregistration.k8s.io", _) => 4,
        _ => 3,
    }
}

fn relative(file: &Path, folder: &Path) -> Text {
    let common = shared_depth(file, folder);
    let parts = std::iter::repeat_n("..".into(), folder.iter().count() - common)
        .chain(file.iter().skip(common).map(|part| part.to_string_lossy()));
    if file.is_absolute() { parts.collect::<Vec<_>>().join("/").into() } else { Text::default() }
}

impl Session {
    pub(super) async fn execute(&mut self, plan: &Plan, rendered: &Rendered) -> Result<Summary> {
        let mut results: Vec<Option<Change>> = plan
            .steps
            .iter()
            .map(|step| match &step.action {
                Action::Keep => Some(Change::Unchanged),
                Action::Skip(reason) => Some(Change::Skipped(reason.clone())),
                Action::Refuse(error) => Some(Change::Failed(error.clone())),
                Action::Send(send) => self.is_current(send).then_some(Change::Unchanged),
            })
            .collect();
        for (index, result) in results.iter().enumerate().filter_map(|(index, result)| Some((index, result.as_ref()?)))
        {
            self.conclude(plan, rendered, index, result, None);
        }
        let mut waiting: Vec<(usize, &Send)> = plan.sends().filter(|(index, _)| results[*index].is_none()).collect();
        waiting.sort_by_key(|(_, send)| (stage(&send.address.key), send.is_patch_only));
        let new_home = self.write_ahead(&waiting, rendered).await?;

        let (done, outage) = (Cell::new(0), RefCell::new(None));
        for batch in waiting.chunk_by(|(_, a), (_, b)| {
            stage(&a.address.key) == stage(&b.address.key) && !a.is_patch_only && !b.is_patch_only
        }) {
            let finished = match batch {
                [(index, send)] if send.is_patch_only => {
                    vec![(*index, self.send_patch(send, self.file_of(&rendered.resources[*index])).await)]
                }
                _ => {
                    let (session, results, total) = (&*self, &results, waiting.len());
                    let run = async |(index, send): &(usize, &Send)| {
                        let failed = rendered.resources[*index]
                            .uses
                            .iter()
                            .find(|used| matches!(results[**used], Some(Change::Failed(_))));
                        let known_outage: Option<Diagnostic> = outage.borrow().clone();
                        let sent = match (failed, known_outage) {
                            (_, Some(outage)) => Err(outage),
                            (Some(used), None) => Err(problem!(
                                "it is not applied, because it uses {}, which failed",
                                plan.steps[*used].key
                            )),
                            (None, None) => session.send(send, rendered).await,
                        };
                        outage.replace_with(|known| {
                            known.take().or(sent.as_ref().err().filter(|error| error.is_passing).cloned())
                        });
                        done.set(done.get() + 1);
                        session.cluster.api().emit(Event::Progress { done: done.get(), total });
                        (*index, sent)
                    };
                    futures::stream::iter(batch).map(run).buffered(IN_FLIGHT).collect().await
                }
            };
            for (index, sent) in finished {
                let (result, live) = match sent {
                    Err(error) if error.is_passing => {
                        outage.replace(Some(error));
                        continue;
                    }
                    Err(error) => (Change::Failed(error), None),
                    Ok(Sent { change, live, warnings }) => {
                        let (resource, key) = (&rendered.resources[index], &plan.steps[index].key);
                        for warning in warnings {
                            self.cluster.api().emit(Event::Warning(problem!(
                                "{key}: {}",
                                Mask::new(rendered, resource).message(&warning)
                            )));
                        }
                        (if new_home.as_ref() == Some(key) { Change::Created } else { change }, live)
                    }
                };
                self.conclude(plan, rendered, index, &result, live);
                results[index] = Some(result);
            }
            if let Some(outage) = outage.take() {
                return Err(outage);
            }
        }
        self.save_inventory().await?;

        let mut summary = Summary::default();
        for (step, result) in plan.steps.iter().zip(results.iter().flatten()) {
            *match result {
                Change::Unchanged => &mut summary.unchanged,
                Change::Skipped(_) => &mut summary.skipped,
                Change::Failed(_) => &mut summary.failed,
                _ => &mut summary.applied,
            } += 1;
            if let (Action::Send(send), true) = (&step.action, result.is_write()) {
                summary.written.push(send.address.clone());
            }
        }
        Ok(summary)
    }

    /// Enters the objects that are about to be created. Gives the Namespace that had to come first.
    async fn write_ahead(&mut self, waiting: &[(usize, &Send)], rendered: &Rendered) -> Result<Option<Key>> {
        if self.options.dry_run || !self.options.keeps_inventory {
            return Ok(None);
        }
        for (index, send) in waiting.iter().filter(|(_, send)| send.live.is_none()) {
            let entry = Entry { created: true, ..self.entry_for(send, &rendered.resources[*index]) };
            self.inventory.borrow_mut().set(&send.address.key, Some(entry));
        }
        let is_home = |send: &&Send| {
            send.address.key.is_namespace()
                && send.address.key.name == self.inventory.borrow().namespace
                && !send.is_patch_only
        };
        let Some(home) =
            waiting.iter().map(|(_, send)| *send).find(is_home).filter(|_| !self.inventory.borrow().is_stored())
        else {
            return self.save_inventory().await.map(|()| None);
        };
        // The mark tells a later run that we created it, if this one dies before it has written
        // that down. The ordinary apply takes the mark away again.
        let mut body = home.body.clone();
        body["metadata"]["annotations"][CREATED_FOR] = self.inventory.borrow().name.as_str().into();
        let namespace = match home.live {
            None => {
                self.cluster
                    .api()
                    .send(&Request::apply(home.address.path(), &body, &home.manager))
                    .await
                    .map_err(|error| Diagnostic::from(error).about(&home.address.key))?
                    .body
            }
            Some(_) => self.cluster.api().get(home.address.path(), Detail::Metadata).await?.unwrap_or_default(),
        };
        if namespace["metadata"]["annotations"][CREATED_FOR] == self.inventory.borrow().name.as_str() {
            let entry =
                Entry { version: "v1".into(), uid: Live::of(&namespace).uid, created: true, ..Entry::default() };
            self.inventory.borrow_mut().set(&home.address.key, Some(entry));
        }
        self.save_inventory().await?;
        Ok(home.live.is_none().then(|| home.address.key.clone()))
    }

    fn entry_for(&self, send: &Send, resource: &Resource) -> Entry {
        let known = self
            .inventory
            .borrow()
            .get(&send.address.key)
            .and_then(|entry| entry.generated.clone())
            .filter(|_| send.replaces.is_none());
        Entry {
            version: send.address.collection.version.clone(),
            generated: stem(&resource.object).map(|stem| {
                (stem.into(), known.map_or_else(|| jiff::Timestamp::now().as_millisecond(), |(_, since)| since))
            }),
            file: self.file_of(resource),
            ..Entry::default()
        }
    }

    fn file_of(&self, resource: &Resource) -> Text {
        resource.object.mark.as_ref().map(|mark| relative(mark.path(), &self.target.folder)).unwrap_or_default()
    }

    /// Reports what became of an object, and notes it for the next apply and in the inventory.
    fn conclude(&mut self, plan: &Plan, rendered: &Rendered, index: usize, result: &Change, live: Option<Live>) {
        let (step, resource) = (&plan.steps[index], &rendered.resources[index]);
        let object = &resource.object;
        let send = match &step.action {
            // Counted, and no more: nothing happened to it, not even a look.
            Action::Keep => return,
            Action::Send(send) => Some(send),
            Action::Skip(_) | Action::Refuse(_) => None,
        };
        let reported = match result {
            Change::Failed(error) => {
                Change::Failed(super::diff::blame(&Mask::new(rendered, resource), error.clone(), &step.key, object))
            }
            other => other.clone(),
        };
        let replaces = send.and_then(|send| send.replaces.clone());
        self.cluster.api().emit(Event::Object(Outcome {
            key: step.key.clone(),
            change: reported,
            replaces,
            origin: object.mark.clone(),
        }));
        if self.options.dry_run {
            return;
        }
        if let Change::Failed(_) = result {
            self.applied.remove(&step.key);
            return;
        }
        let live = live.or_else(|| send.and_then(|send| send.live.clone()));
        if let Some((send, live)) = send.zip(live.as_ref()).filter(|(send, _)| !send.is_patch_only) {
            let before = self.inventory.borrow().get(&step.key).cloned().unwrap_or_default();
            let was_ours = before.created
                && (before.uid == live.uid
                    || before.uid.is_empty()
                        && send.live.as_ref().is_none_or(|found| found.appliers.contains(&send.manager)));
            let created =
                was_ours || matches!(result, Change::Created) || before.created && matches!(result, Change::Recreated);
            let entry = Entry {
                uid: live.uid.clone(),
                created,
                applied: send.digest().map(|digest| (live.resource_version.clone(), digest)),
                ..self.entry_for(send, resource)
            };
            match send.is_remembered && entry == (Entry { applied: entry.applied.clone(), ..before }) {
                true => self.inventory.borrow_mut().set_lazily(&step.key, entry),
                false => self.inventory.borrow_mut().set(&step.key, Some(entry)),
            }
        }
        self.applied.insert(
            step.key.clone(),
            Applied { object: object.clone(), live, was_skipped: matches!(result, Change::Skipped(_)) },
        );
    }

    /// Waits until a new or changed CustomResourceDefinition is served.
    pub(super) async fn await_definition(&self, address: &Address, mut definition: Value) -> Result<()> {
        let started = tokio::time::Instant::now();
        loop {
            let condition = |name: &str| {
                items(&definition, "/status/conditions")
                    .iter()
                    .find(|condition| condition["type"] == name)
                    .cloned()
                    .unwrap_or_default()
            };
            match (condition("Established"), condition("NamesAccepted")) {
                (established, _) if established["status"] == "True" => return Ok(()),
                (_, names) if names["status"] == "False" => {
                    return Err(problem!(
                        "the definition is not served: {}",
                        names["message"].as_str().unwrap_or_default()
                    ));
                }
                _ if started.elapsed() > DEFINITION_TIMEOUT => {
                    return Err(problem!("the definition is not served after {DEFINITION_TIMEOUT:?}"));
                }
                _ => tokio::time::sleep((started.elapsed() / 4).max(Duration::from_millis(10))).await,
            }
            definition = self.cluster.api().get(address.path(), Detail::Whole).await?.unwrap_or_default();
        }
    }
}
