//! The connection to a cluster: requests, and where each kind of object is served.

mod address;
mod api;
mod body;
mod connection;
mod credentials;
mod discovery;
mod error;
mod kubeconfig;
mod oidc;
mod outage;
mod plugin;
mod proxy;
mod request;
mod session;
mod tls;
mod transport;
mod url;
mod watch;
mod window;

pub use address::{Address, Collection, group_path};
pub use api::{Api, Response};
pub use connection::{ConnectionFlags, Destination};
pub use discovery::ApiResource;
use discovery::Discovery;
pub use error::{ApiError, ApiResult, IgnoreStatus};
use futures::future::try_join_all;
pub use kubeconfig::read_kubeconfig;
pub use request::{Detail, Request};
use rustc_hash::FxHashMap;
use serde_json::Value;
pub use watch::{Backoff, Heard, Urgency, list_and_watch, stream_lines};

use super::failure::Result;
use super::json::{items, text};
use crate::change::Key;
use crate::diagnostic::Diagnostic;
use crate::event::{Event, Events};
use crate::kustomize::Gvk;

/// From this many objects of a collection on, one list is cheaper than a request for each.
const LIST_FROM: usize = 6;

/// Helm keeps each revision of a release in a Secret, so a list of whole Secrets may be megabytes.
const LIST_WHOLE_SECRETS_FROM: usize = 25;

pub struct Cluster {
    api: Api,
    discovery: Discovery,
}

/// One object: there, missing, or not to be read.
pub type Fetched = ApiResult<Option<Value>>;

impl Cluster {
    pub async fn connect(flags: &ConnectionFlags, events: Events) -> Result<Self> {
        Ok(Self { api: Api::connect(flags, events).await?, discovery: Discovery::default() })
    }

    pub fn destination(&self) -> &Destination {
        self.api.destination()
    }

    pub fn emit(&self, event: Event) {
        self.api.emit(event);
    }

    pub(super) fn api(&self) -> &Api {
        &self.api
    }

    /// Whether the server as a whole is in reach, after a request has failed as if it were not.
    pub(super) async fn answers(&self) -> bool {
        outage::server_answers(&self.api).await
    }

    /// Finds out which of these kinds are served. Those of a sick API are not, and
    /// [`not_served`](Self::not_served) says why.
    pub(super) async fn discover<'a>(&self, kinds: impl IntoIterator<Item = &'a Gvk>) -> ApiResult<()> {
        self.discovery.learn(&self.api, kinds).await
    }

    /// Makes the next look-up of a group's kinds ask again, since its versions may have changed.
    pub(super) fn forget_group(&self, group: &str) {
        self.discovery.forget_group(group);
    }

    /// What serves a kind that has been [discovered](Self::discover).
    pub(super) fn resource(&self, gvk: &Gvk) -> Option<ApiResource> {
        self.discovery.get(gvk)
    }

    pub(super) fn not_served(&self, gvk: &Gvk) -> Diagnostic {
        self.discovery.not_served(gvk)
    }

    /// Where an object that was applied in `version` is now, in any version. `None` if its kind is
    /// gone, and an error if a sick API keeps that from being known.
    pub(super) async fn address_of(&self, key: &Key, version: &str) -> ApiResult<Option<Address>> {
        let gvk = Gvk { group: key.group.clone(), version: version.into(), kind: key.kind.clone() };
        let resource = match self.discovery.find(&self.api, &gvk).await? {
            Some(resource) => Some(resource),
            None => self.resource_in_another_version(&gvk).await?,
        };
        Ok(resource.map(|resource| resource.address(&key.namespace, &key.name)))
    }

    pub(super) async fn resource_in_another_version(&self, gvk: &Gvk) -> ApiResult<Option<ApiResource>> {
        let path = format!("/apis/{}", address::escaped(&gvk.group));
        let group = match self.api.get(path, Detail::Whole).await {
            Ok(group) => group.unwrap_or_default(),
            Err(error) => return Err(outage::confined(&self.api, &gvk.group, &gvk.version, error).await?),
        };
        let versions = items(&group, "/versions").iter().map(|served| text(served, "/version"));
        let mut not_found = Ok(None);
        for version in versions.filter(|version| *version != gvk.version) {
            match self.discovery.find(&self.api, &Gvk { version: version.into(), ..gvk.clone() }).await {
                Ok(None) => {}
                Err(sickness) if !sickness.is_general() => not_found = Err(sickness),
                found => return found,
            }
        }
        not_found
    }

    /// The objects at `addresses`, in their order. A refusal concerns one object; only a server
    /// that is out of reach fails the whole.
    pub(super) async fn fetch(&self, addresses: &[&Address], detail: Detail) -> ApiResult<Vec<Fetched>> {
        let mut by_collection: FxHashMap<&Collection, Vec<usize>> = FxHashMap::default();
        for (position, address) in addresses.iter().enumerate() {
            by_collection.entry(&address.collection).or_default().push(position);
        }
        let fetches = by_collection.iter().map(|(collection, positions)| {
            let names = positions.iter().map(|position| addresses[*position].key.name.as_str()).collect();
            self.fetch_from(collection, names, detail)
        });
        let fetched = try_join_all(fetches).await?;
        let mut in_order = vec![Ok(None); addresses.len()];
        for (position, object) in by_collection.values().flatten().zip(fetched.into_iter().flatten()) {
            in_order[*position] = object;
        }
        Ok(in_order)
    }

    async fn fetch_from(&self, collection: &Collection, names: Vec<&str>, detail: Detail) -> ApiResult<Vec<Fetched>> {
        let confined = async |error| outage::confined(&self.api, &collection.group, &collection.version, error).await;
        let is_heavy = detail == Detail::Whole && collection.group.is_empty() && collection.plural == "secrets";
        let list_from = if is_heavy { LIST_WHOLE_SECRETS_FROM } else { LIST_FROM };
        if names.len() >= list_from {
            match self.api.list(collection, detail).await {
                Ok(listed) => {
                    let mut by_name: FxHashMap<String, Value> =
                        listed.into_iter().map(|object| (text(&object, "/metadata/name").to_owned(), object)).collect();
                    return Ok(names.into_iter().map(|name| Ok(by_name.remove(name))).collect());
                }
                Err(error) if error.is_general() => return Ok(vec![Err(confined(error).await?); names.len()]),
                // The user may lack the right to list, or one object that cannot be converted may spoil the list.
                Err(_) => {}
            }
        }
        let fetch_one = async |name: &str| match self.api.get(collection.item(name), detail).await {
            Ok(object) => Ok(Ok(object)),
            Err(error) => confined(error).await.map(Err),
        };
        try_join_all(names.into_iter().map(fetch_one)).await
    }
}
