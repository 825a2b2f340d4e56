//! Which resource serves a kind. Each group and version is asked about once, when first needed.

use std::cell::RefCell;

use futures::future::try_join_all;
use rustc_hash::{FxHashMap, FxHashSet};

use super::address::{Address, Collection, escaped, group_path};
use super::api::{Api, ApiResult, Detail, items, text};
use crate::change::Key;
use crate::diagnostic::{Diagnostic, problem, suggestion};
use crate::kustomize::Gvk;
use crate::yaml::{Node, Text};

#[derive(Clone)]
pub struct Served {
    plural: Text,
    namespaced: bool,
    pub has_status: bool,
}

#[derive(Default)]
pub struct Discovery {
    kinds: RefCell<FxHashMap<Gvk, Served>>,
}

impl Served {
    pub fn address(&self, gvk: &Gvk, namespace: &str, name: &str) -> Address {
        let namespace = Text::from(if self.namespaced { namespace } else { "" });
        let collection = Collection {
            group: gvk.group.clone(),
            version: gvk.version.clone(),
            plural: self.plural.clone(),
            namespace: namespace.clone(),
        };
        Address { key: Key::new(&gvk.group, &gvk.kind, &namespace, name), collection }
    }

    /// The kinds that a CustomResourceDefinition will serve.
    pub fn defined_by(definition: &Node) -> impl Iterator<Item = (Gvk, Served)> {
        let field = |path: &[&str]| Text::from(definition.text_at(path));
        let served = Served {
            plural: field(&["spec", "names", "plural"]),
            namespaced: field(&["spec", "scope"]) != "Cluster",
            has_status: false,
        };
        let versions = definition.at(&["spec", "versions"]).map_or(&[][..], Node::items).iter();
        versions.map(move |version| {
            (
                Gvk {
                    group: field(&["spec", "group"]),
                    version: version.text_at(&["name"]).into(),
                    kind: field(&["spec", "names", "kind"]),
                },
                served.clone(),
            )
        })
    }
}

impl Discovery {
    pub fn get(&self, gvk: &Gvk) -> Option<Served> {
        self.kinds.borrow().get(gvk).cloned()
    }

    /// Asks about the kinds that are not known to be served. One may have been installed since.
    pub async fn learn<'a>(&self, api: &Api, kinds: impl IntoIterator<Item = &'a Gvk>) -> ApiResult<()> {
        let unknown: FxHashSet<_> = kinds
            .into_iter()
            .filter(|gvk| !gvk.version.is_empty() && !self.kinds.borrow().contains_key(gvk))
            .map(|gvk| (&gvk.group, &gvk.version))
            .collect();
        let ask = async |(group, version): (&Text, &Text)| {
            let list = api.get(group_path(group, version), Detail::Whole).await?.unwrap_or_default();
            let resources = items(&list, "/resources");
            for resource in resources.iter().filter(|resource| !text(resource, "/name").contains('/')) {
                let plural = text(resource, "/name");
                let has_status =
                    resources.iter().any(|other| text(other, "/name").strip_suffix("/status") == Some(plural));
                let gvk = Gvk { group: group.clone(), version: version.clone(), kind: text(resource, "/kind").into() };
                self.kinds.borrow_mut().insert(
                    gvk,
                    Served { plural: plural.into(), namespaced: resource["namespaced"] == true, has_status },
                );
            }
            Ok(())
        };
        try_join_all(unknown.into_iter().map(ask)).await.map(drop)
    }

    /// Where an object of the inventory is now, in any version. `None` if its kind is gone.
    pub async fn locate(&self, api: &Api, key: &Key, version: &str) -> ApiResult<Option<Address>> {
        let find = async |version: &str| {
            let gvk = Gvk { group: key.group.clone(), version: version.into(), kind: key.kind.clone() };
            self.learn(api, [&gvk])
                .await
                .map(|()| self.get(&gvk).map(|served| served.address(&gvk, &key.namespace, &key.name)))
        };
        if let Some(address) = find(version).await? {
            return Ok(Some(address));
        }
        let group = api.get(format!("/apis/{}", escaped(&key.group)), Detail::Whole).await?.unwrap_or_default();
        for version in items(&group, "/versions") {
            if let Some(address) = find(text(version, "/version")).await? {
                return Ok(Some(address));
            }
        }
        Ok(None)
    }

    pub fn not_served(&self, gvk: &Gvk) -> Diagnostic {
        if gvk.version.is_empty() {
            return problem!("the object has no apiVersion");
        }
        let kinds = self.kinds.borrow();
        let neighbours = kinds
            .keys()
            .filter(|known| known.group == gvk.group && known.version == gvk.version)
            .map(|known| known.kind.as_str());
        let hint = suggestion(&gvk.kind, neighbours).unwrap_or_else(|| {
            "check the apiVersion, and that the kind's CustomResourceDefinition is installed".into()
        });
        problem!("the cluster has no kind {} in {}", gvk.kind, gvk.api_version()).help(hint)
    }
}
