//! Reading from the cluster all that a plan depends on.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::body::{ignored_paths, is_patch_only};
use super::memory::Memory;
use crate::change::Key;
use crate::cluster::client::{Address, ApiResource, Cluster, Detail, Fetched};
use crate::cluster::failure::{Failure, Result};
use crate::cluster::live::Live;
use crate::diagnostic::Diagnostic;
use crate::kustomize::{Gvk, Id, Object};
use crate::render::Rendered;
use crate::yaml::Text;

pub struct Observed {
    /// One for each object of the render, in its order.
    pub(super) objects: Vec<Observation>,
    pub(super) resend_all: bool,
}

#[expect(clippy::large_enum_variant, reason = "nearly every object is served, and a box would be one more allocation")]
pub(super) enum Observation {
    NotServed { key: Key, error: Diagnostic },
    Served { place: Place, state: State },
}

/// Where an object goes.
pub(super) struct Place {
    pub address: Address,
    /// Whether it can go only after a CustomResourceDefinition of this render.
    pub awaits_crd: bool,
}

pub(super) enum State {
    /// This run has applied the very same object, and has not looked again.
    AlreadyApplied,
    /// As this run's apply of an earlier form left it. It may have changed since.
    Remembered(Live),
    Missing,
    Present(Live),
    /// One with fields that `spec.ignore` names, for whose values it was read whole.
    PresentWithIgnored {
        object: Value,
        paths: Vec<Text>,
    },
    Unreadable(Diagnostic),
}

/// An object that has to be read.
struct Look {
    position: usize,
    address: Address,
    ignored: Vec<Text>,
}

impl Observation {
    pub fn uid(&self) -> Option<Text> {
        let Self::Served { state, .. } = self else { return None };
        match state {
            State::Remembered(live) | State::Present(live) => Some(live.uid.clone()),
            State::PresentWithIgnored { object, .. } => Some(Live::of(object).uid),
            State::AlreadyApplied | State::Missing | State::Unreadable(_) => None,
        }
    }
}

impl Observed {
    /// The objects whose kinds the cluster has or is about to have.
    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.objects.iter().filter_map(|observation| match observation {
            Observation::Served { place, .. } => Some(&place.address.key),
            Observation::NotServed { .. } => None,
        })
    }
}

/// The keys of a render's objects, for a command that does not apply them.
pub async fn locate(cluster: &Cluster, rendered: &Rendered) -> Result<Vec<Key>> {
    let locator = Locator::new(cluster, rendered).await?;
    let places = rendered.resources.iter().filter_map(|resource| locator.place_of(&resource.object.id));
    Ok(places.map(|place| place.address.key).collect())
}

pub async fn observe(cluster: &Cluster, rendered: &Rendered, memory: &Memory) -> Result<Observed> {
    let locator = Locator::new(cluster, rendered).await?;
    let mut objects = Vec::with_capacity(rendered.resources.len());
    let mut looks = Vec::new();
    for (position, resource) in rendered.resources.iter().enumerate() {
        let object = &resource.object;
        let Some(place) = locator.place_of(&object.id) else {
            let Id { gvk, namespace, name, .. } = &object.id;
            let key = Key::new(&gvk.group, &gvk.kind, namespace, name);
            objects.push(Observation::NotServed { key, error: cluster.not_served(gvk) });
            continue;
        };
        let state = recall(memory, &place.address.key, object);
        if !matches!(state, Some(State::AlreadyApplied)) && !place.awaits_crd {
            let spec = if is_patch_only(object) { None } else { rendered.spec.as_deref() };
            let ignored = ignored_paths(spec, object).map_err(Failure::Input)?;
            if state.is_none() || !ignored.is_empty() {
                looks.push(Look { position, address: place.address.clone(), ignored });
            }
        }
        objects.push(Observation::Served { place, state: state.unwrap_or(State::Missing) });
    }
    let (brief, whole): (Vec<Look>, Vec<Look>) = looks.into_iter().partition(|look| look.ignored.is_empty());
    for (looks, detail) in [(brief, Detail::Metadata), (whole, Detail::Whole)] {
        let addresses: Vec<&Address> = looks.iter().map(|look| &look.address).collect();
        let fetched = cluster.fetch(&addresses, detail).await?;
        for (look, fetched) in looks.into_iter().zip(fetched) {
            if let Observation::Served { state, .. } = &mut objects[look.position] {
                *state = state_of(fetched, look.ignored);
            }
        }
    }
    Ok(Observed { objects, resend_all: memory.resend_all })
}

fn recall(memory: &Memory, key: &Key, object: &Object) -> Option<State> {
    let remembered = memory.objects.get(key)?;
    if remembered.object.node == object.node {
        return Some(State::AlreadyApplied);
    }
    remembered.live.clone().map(State::Remembered)
}

fn state_of(fetched: Fetched, ignored: Vec<Text>) -> State {
    match fetched {
        Ok(None) => State::Missing,
        Ok(Some(object)) if ignored.is_empty() => State::Present(Live::of(&object)),
        Ok(Some(object)) => State::PresentWithIgnored { object, paths: ignored },
        Err(error) => State::Unreadable(Diagnostic::new(error.message())),
    }
}

struct Locator<'a> {
    cluster: &'a Cluster,
    /// The kinds that the render's own CustomResourceDefinitions define.
    coming: FxHashMap<Gvk, ApiResource>,
}

impl<'a> Locator<'a> {
    async fn new(cluster: &'a Cluster, rendered: &Rendered) -> Result<Self> {
        let objects = || rendered.resources.iter().map(|resource| &resource.object);
        cluster.discover(objects().map(|object| &object.id.gvk)).await?;
        let crds = objects().filter(|object| {
            object.id.gvk.kind == "CustomResourceDefinition" && object.id.gvk.group == "apiextensions.k8s.io"
        });
        let defined = crds.flat_map(|crd| ApiResource::defined_by(&crd.node));
        Ok(Self { cluster, coming: defined.map(|resource| (resource.gvk.clone(), resource)).collect() })
    }

    fn place_of(&self, id: &Id) -> Option<Place> {
        let namespace =
            if id.namespace.is_empty() { self.cluster.destination().namespace.as_str() } else { &id.namespace };
        if let Some(served) = self.cluster.resource(&id.gvk) {
            return Some(Place { address: served.address(namespace, &id.name), awaits_crd: false });
        }
        let coming = self.coming.get(&id.gvk)?;
        Some(Place { address: coming.address(namespace, &id.name), awaits_crd: true })
    }
}
