//! The connection to a cluster: requests, and where each kind of object is served.

mod address;
mod api;
mod body;
mod connection;
mod credentials;
mod discovery;
mod error;
mod kubeconfig;
mod plugin;
mod proxy;
mod request;
mod session;
mod tls;
mod transport;
mod url;
mod watch;

pub use address::{Address, Collection};
pub use api::{Api, IN_FLIGHT, Response};
pub use connection::{ConnectionFlags, Destination};
pub use discovery::ApiResource;
use discovery::Discovery;
pub use error::{ApiError, ApiResult, IgnoreStatus};
use futures::future::try_join_all;
pub use kubeconfig::read_kubeconfig;
pub use request::{Detail, Request};
use rustc_hash::FxHashMap;
use serde_json::Value;
pub use watch::list_and_watch;

use super::failure::Result;
use super::json::{items, text};
use crate::change::Key;
use crate::diagnostic::Diagnostic;
use crate::event::{Event, Events};
use crate::kustomize::Gvk;

/// From this many objects of a collection on, one list is cheaper than a request for each.
const LIST_FROM: usize = 6;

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

    /// Finds out which of these kinds are served.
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

    /// Where an object that was applied in `version` is now, in any version. `None` if its kind is gone.
    pub(super) async fn address_of(&self, key: &Key, version: &str) -> ApiResult<Option<Address>> {
        if let Some(address) = self.address_in_version(key, version).await? {
            return Ok(Some(address));
        }
        let path = format!("/apis/{}", address::escaped(&key.group));
        let group = self.api.get(path, Detail::Whole).await?.unwrap_or_default();
        for served in items(&group, "/versions") {
            if let Some(address) = self.address_in_version(key, text(served, "/version")).await? {
                return Ok(Some(address));
            }
        }
        Ok(None)
    }

    async fn address_in_version(&self, key: &Key, version: &str) -> ApiResult<Option<Address>> {
        let gvk = Gvk { group: key.group.clone(), version: version.into(), kind: key.kind.clone() };
        self.discover([&gvk]).await?;
        Ok(self.resource(&gvk).map(|resource| resource.address(&key.namespace, &key.name)))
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
        if names.len() >= LIST_FROM
            && let Some(listed) = self.api.list(collection, detail).await.ignore_status(&[400, 403, 404, 405])?
        {
            let mut by_name: FxHashMap<String, Value> =
                listed.into_iter().map(|object| (text(&object, "/metadata/name").to_owned(), object)).collect();
            return Ok(names.into_iter().map(|name| Ok(by_name.remove(name))).collect());
        }
        let fetch_one = async |name: &str| match self.api.get(collection.item(name), detail).await {
            Err(outage) if outage.is_transient() => Err(outage),
            fetched => Ok(fetched),
        };
        try_join_all(names.into_iter().map(fetch_one)).await
    }
}
