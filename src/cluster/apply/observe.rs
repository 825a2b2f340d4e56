//! Reading from the cluster all that a plan depends on.

use std::rc::Rc;
use std::time::Duration;

use futures::future::try_join3;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::body::is_patch_only;
use super::ignore::ignored_paths;
use super::locate::Locator;
use super::memory::{Memory, Remedy};
use super::siblings::Siblings;
use crate::change::Key;
use crate::cluster::client::{Address, Cluster, Collection, Detail, Fetched};
use crate::cluster::failure::{Failure, Result};
use crate::cluster::live::{Live, is_terminating};
use crate::diagnostic::{Diagnostic, count};
use crate::event::Event;
use crate::kustomize::Id;
use crate::render::Rendered;
use crate::yaml::Text;

/// Long enough for an empty Namespace to go.
const DELETION_PATIENCE: Duration = Duration::from_secs(10);
const DELETION_POLL: Duration = Duration::from_millis(250);

pub struct Observed {
    /// One for each object of the render, in its order.
    pub(super) objects: Vec<Observation>,
    /// Of the namespaces that objects were looked for in, those that are being deleted.
    pub(super) terminating_namespaces: FxHashSet<Text>,
    pub(super) resend_all: bool,
    pub(super) remedies: FxHashMap<Key, Remedy>,
    pub(super) siblings: Rc<Siblings>,
}

pub(super) enum Observation {
    NotServed { key: Key, error: Diagnostic },
    Served { address: Address, state: State },
}

pub(super) enum State {
    /// This run has applied the very same object, and has not looked again.
    AlreadyApplied,
    Missing,
    Present(Box<Present>),
    Unreadable(Diagnostic),
}

#[derive(Default)]
pub(super) struct Present {
    pub live: Live,
    /// The whole object, if more than its metadata was read.
    pub object: Option<Value>,
    /// The fields that `spec.ignore` names.
    pub ignored: Vec<Text>,
    /// Whether this run has applied it before.
    pub is_remembered: bool,
}

/// An object that has to be read.
struct Look {
    position: usize,
    address: Address,
    detail: Detail,
    ignored: Vec<Text>,
}

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// The objects that this run has not applied as they now are.
    Changed,
    All,
}

/// The result of one round of reads.
struct Sighting {
    observed: Observed,
    terminating: Vec<Address>,
    /// Whether something that this run had applied is gone, going or replaced.
    has_loss: bool,
}

impl Observation {
    pub fn uid(&self) -> Option<Text> {
        match self {
            Self::Served { state: State::Present(present), .. } => Some(present.live.uid.clone()),
            _ => None,
        }
    }
}

impl Observed {
    pub(super) fn missing_keys(&self) -> impl Iterator<Item = &Key> {
        self.objects.iter().filter_map(|observation| match observation {
            Observation::Served { address, state: State::Missing } => Some(&address.key),
            _ => None,
        })
    }

    /// The objects whose kinds the cluster has or is about to have.
    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.objects.iter().filter_map(|observation| match observation {
            Observation::Served { address, .. } => Some(&address.key),
            Observation::NotServed { .. } => None,
        })
    }
}

pub async fn observe(cluster: &Cluster, rendered: &Rendered, memory: &Memory) -> Result<Observed> {
    let mut locator = Locator::new(cluster, rendered).await?;
    locator.expect(memory.siblings.foreseen_kinds());
    locator.find_served_versions().await?;
    let observer = Observer { cluster, rendered, memory, locator };
    let sighting = observer.look(Extent::Changed).await?;
    // A watch that is under way does not hold up a save for a deletion. It tries again anyway.
    let waits = memory.is_empty() && !sighting.terminating.is_empty();
    if waits {
        await_deletions(cluster, &sighting.terminating).await?;
    }
    // What took one object may have taken others, as the deletion of a Namespace does.
    if waits || sighting.has_loss {
        return Ok(observer.look(Extent::All).await?.observed);
    }
    Ok(sighting.observed)
}

/// Waits a little for objects to go. Those that stay are for the plan to refuse.
async fn await_deletions(cluster: &Cluster, terminating: &[Address]) -> Result<()> {
    let subject = match terminating {
        [only] => only.key.to_string(),
        all => count(all.len(), "object"),
    };
    cluster.emit(Event::Notice(format!("waiting up to {DELETION_PATIENCE:?} for the deletion of {subject} to end")));
    let addresses: Vec<&Address> = terminating.iter().collect();
    let started = Instant::now();
    while started.elapsed() < DELETION_PATIENCE {
        sleep(DELETION_POLL).await;
        let fetched = cluster.fetch(&addresses, Detail::Metadata).await?;
        if !fetched.iter().flatten().flatten().any(is_terminating) {
            break;
        }
    }
    Ok(())
}

struct Observer<'a> {
    cluster: &'a Cluster,
    rendered: &'a Rendered,
    memory: &'a Memory,
    locator: Locator<'a>,
}

impl Observer<'_> {
    async fn look(&self, extent: Extent) -> Result<Sighting> {
        let (objects, looks) = self.prepare(extent)?;
        let namespaces = namespaces_of(&looks);
        let (brief, whole): (Vec<Look>, Vec<Look>) =
            looks.into_iter().partition(|look| look.detail == Detail::Metadata);
        let (briefly_fetched, wholly_fetched, fetched_namespaces) = try_join3(
            self.cluster.fetch(&Vec::from_iter(brief.iter().map(|look| &look.address)), Detail::Metadata),
            self.cluster.fetch(&Vec::from_iter(whole.iter().map(|look| &look.address)), Detail::Whole),
            self.cluster.fetch(&Vec::from_iter(&namespaces), Detail::Metadata),
        )
        .await?;
        let observed = Observed {
            objects,
            terminating_namespaces: FxHashSet::default(),
            resend_all: self.memory.resend_all,
            remedies: self.memory.remedies.clone(),
            siblings: Rc::clone(&self.memory.siblings),
        };
        let mut sighting = Sighting { observed, terminating: Vec::new(), has_loss: false };
        for (look, fetched) in brief.into_iter().zip(briefly_fetched).chain(whole.into_iter().zip(wholly_fetched)) {
            sighting.add_object(look, fetched, self.memory);
        }
        for (address, fetched) in namespaces.into_iter().zip(fetched_namespaces) {
            // Many users may not read their Namespace. The server then still refuses to create in one that is going.
            if let Ok(namespace) = fetched {
                sighting.add_namespace(address, namespace.as_ref(), self.memory);
            }
        }
        Ok(sighting)
    }

    /// What is known of each object without a read, and the reads that are needed.
    fn prepare(&self, extent: Extent) -> Result<(Vec<Observation>, Vec<Look>)> {
        let mut objects = Vec::with_capacity(self.rendered.resources.len());
        let mut looks = Vec::new();
        for (position, resource) in self.rendered.resources.iter().enumerate() {
            let object = &resource.object;
            let Some(address) = self.locator.address_of(&object.id) else {
                let Id { gvk, namespace, name, .. } = &object.id;
                let key = Key::new(&gvk.group, &gvk.kind, namespace, name);
                objects.push(Observation::NotServed { key, error: self.cluster.not_served(gvk) });
                continue;
            };
            let remembered = self.memory.objects.get(&address.key);
            let is_as_applied = remembered.is_some_and(|known| known.object.node == object.node && !known.is_paused)
                && !self.memory.remedies.contains_key(&address.key);
            if is_as_applied && (extent == Extent::Changed || remembered.is_some_and(|known| known.is_given_up)) {
                objects.push(Observation::Served { address, state: State::AlreadyApplied });
                continue;
            }
            let mut state = State::Missing;
            match self.locator.readable_address_of(&object.id) {
                Ok(None) => {}
                Ok(Some(readable)) => {
                    let spec = if is_patch_only(object) { None } else { self.rendered.spec.as_deref() };
                    let ignored = ignored_paths(spec, object).map_err(Failure::Input)?;
                    // What is sure to be written would be read whole a round trip later. A Secret has no receipt.
                    let is_due = (remembered.is_some() && !is_as_applied) || object.is_secret();
                    let needs_whole = is_due || !ignored.is_empty() || readable.collection != address.collection;
                    let detail = if needs_whole { Detail::Whole } else { Detail::Metadata };
                    looks.push(Look { position, address: readable, detail, ignored });
                }
                Err(error) => state = State::Unreadable(Diagnostic::new(error.message())),
            }
            objects.push(Observation::Served { address, state });
        }
        Ok((objects, looks))
    }
}

impl Sighting {
    fn add_object(&mut self, look: Look, fetched: Fetched, memory: &Memory) {
        let applied_uid = memory.objects.get(&look.address.key).and_then(|remembered| remembered.uid.as_ref());
        let found = match fetched {
            Err(error) => State::Unreadable(Diagnostic::new(error.message())),
            Ok(None) => {
                self.has_loss |= applied_uid.is_some();
                State::Missing
            }
            Ok(Some(object)) => {
                let live = Live::of(&object);
                self.has_loss |= applied_uid.is_some_and(|uid| *uid != live.uid || live.is_terminating);
                if live.is_terminating {
                    self.terminating.push(look.address);
                }
                let object = (look.detail == Detail::Whole).then_some(object);
                State::Present(Box::new(Present {
                    live,
                    object,
                    ignored: look.ignored,
                    is_remembered: applied_uid.is_some(),
                }))
            }
        };
        if let Observation::Served { state, .. } = &mut self.observed.objects[look.position] {
            *state = found;
        }
    }

    fn add_namespace(&mut self, address: Address, namespace: Option<&Value>, memory: &Memory) {
        if namespace.is_some_and(|namespace| !is_terminating(namespace)) {
            return;
        }
        let name = &address.key.name;
        self.has_loss |= memory.objects.keys().any(|key| key.namespace == *name || *key == address.key);
        if namespace.is_some() {
            self.observed.terminating_namespaces.insert(name.clone());
            if !self.terminating.iter().any(|known| known.key == address.key) {
                self.terminating.push(address);
            }
        }
    }
}

/// The Namespaces that the objects are in.
fn namespaces_of(looks: &[Look]) -> Vec<Address> {
    let names: FxHashSet<&Text> = looks.iter().map(|look| &look.address.key.namespace).collect();
    let address = |name: &Text| Address {
        key: Key::new("", "Namespace", "", name),
        collection: Collection::new("v1", "namespaces", ""),
    };
    names.into_iter().filter(|name| !name.is_empty()).map(address).collect()
}
