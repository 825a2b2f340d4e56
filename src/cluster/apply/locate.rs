//! Where each object of a render goes, also if the render itself brings its kind or its version.

use futures::future::join_all;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::change::Key;
use crate::cluster::client::{Address, ApiResource, ApiResult, Cluster};
use crate::cluster::failure::Result;
use crate::kustomize::{Gvk, Id};
use crate::render::Rendered;

/// The keys of a render's objects, for a command that does not apply them.
pub async fn locate(cluster: &Cluster, rendered: &Rendered) -> Result<Vec<Key>> {
    let locator = Locator::new(cluster, rendered).await?;
    let addresses = rendered.resources.iter().filter_map(|resource| locator.address_of(&resource.object.id));
    Ok(addresses.map(|address| address.key).collect())
}

pub(super) struct Locator<'a> {
    cluster: &'a Cluster,
    rendered: &'a Rendered,
    /// The kinds that the render's own CustomResourceDefinitions define.
    coming: FxHashMap<Gvk, ApiResource>,
    /// For a coming version, another one in which the cluster has the kind already.
    served: FxHashMap<Gvk, ApiResult<Option<ApiResource>>>,
}

impl<'a> Locator<'a> {
    pub async fn new(cluster: &'a Cluster, rendered: &'a Rendered) -> Result<Self> {
        let objects = || rendered.resources.iter().map(|resource| &resource.object);
        cluster.discover(objects().map(|object| &object.id.gvk)).await?;
        let crds = objects().filter(|object| {
            object.id.gvk.kind == "CustomResourceDefinition" && object.id.gvk.group == "apiextensions.k8s.io"
        });
        let defined = crds.flat_map(|crd| ApiResource::defined_by(&crd.node));
        let coming = defined.map(|resource| (resource.gvk.clone(), resource)).collect();
        Ok(Self { cluster, rendered, coming, served: FxHashMap::default() })
    }

    /// Takes these kinds to be coming too.
    pub fn expect(&mut self, kinds: Vec<ApiResource>) {
        self.coming.extend(kinds.into_iter().map(|resource| (resource.gvk.clone(), resource)));
    }

    /// An object of a version that is yet to come may exist, since all versions are the same objects.
    pub async fn find_served_versions(&mut self) -> Result<()> {
        let used = self.rendered.resources.iter().map(|resource| &resource.object.id.gvk);
        let awaited: FxHashSet<&Gvk> =
            used.filter(|gvk| self.coming.contains_key(gvk) && self.cluster.resource(gvk).is_none()).collect();
        let found = join_all(awaited.iter().map(|gvk| self.cluster.resource_in_another_version(gvk))).await;
        for (gvk, found) in awaited.into_iter().zip(found) {
            match found {
                Err(outage) if outage.is_general() => return Err(outage.into()),
                found => self.served.insert(gvk.clone(), found),
            };
        }
        Ok(())
    }

    /// Where the object is to be sent. `None` if its kind is neither served nor coming.
    pub fn address_of(&self, id: &Id) -> Option<Address> {
        let resource = self.cluster.resource(&id.gvk).or_else(|| self.coming.get(&id.gvk).cloned())?;
        Some(self.address_in(&resource, id))
    }

    /// Where the object can be read now. `None` if it cannot exist yet.
    pub fn readable_address_of(&self, id: &Id) -> ApiResult<Option<Address>> {
        let resource = match self.served.get(&id.gvk) {
            Some(served) => served.clone()?,
            None => self.cluster.resource(&id.gvk),
        };
        Ok(resource.map(|resource| self.address_in(&resource, id)))
    }

    fn address_in(&self, resource: &ApiResource, id: &Id) -> Address {
        let namespace =
            if id.namespace.is_empty() { self.cluster.destination().namespace.as_str() } else { &id.namespace };
        resource.address(namespace, &id.name)
    }
}
