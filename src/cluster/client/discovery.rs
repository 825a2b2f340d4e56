//! Which resource serves a kind. Each group and version is asked about once, when first needed.

use std::cell::RefCell;

use futures::future::try_join_all;
use rustc_hash::{FxHashMap, FxHashSet};

use super::address::{Address, Collection, group_path};
use super::api::Api;
use super::error::ApiResult;
use super::request::Detail;
use crate::change::Key;
use crate::cluster::json::{items, text};
use crate::diagnostic::{Diagnostic, problem, suggestion};
use crate::kustomize::Gvk;
use crate::yaml::{Node, Text};

#[derive(Clone)]
pub struct ApiResource {
    pub gvk: Gvk,
    plural: Text,
    pub is_namespaced: bool,
    pub has_status: bool,
}

#[derive(Default)]
pub struct Discovery {
    resources: RefCell<FxHashMap<Gvk, ApiResource>>,
}

impl ApiResource {
    /// `namespace` is ignored for a kind that has none.
    pub fn address(&self, namespace: &str, name: &str) -> Address {
        let Gvk { group, version, kind } = &self.gvk;
        let namespace = if self.is_namespaced { namespace } else { "" };
        let collection = Collection {
            group: group.clone(),
            version: version.clone(),
            plural: self.plural.clone(),
            namespace: namespace.into(),
        };
        Address { key: Key::new(group, kind, namespace, name), collection }
    }

    /// The resources that a CustomResourceDefinition will serve.
    pub fn defined_by(crd: &Node) -> impl Iterator<Item = Self> {
        let versions = crd.at(&["spec", "versions"]).map_or(&[][..], Node::items);
        versions.iter().map(|version| Self {
            gvk: Gvk {
                group: crd.text_at(&["spec", "group"]).into(),
                version: version.text_at(&["name"]).into(),
                kind: crd.text_at(&["spec", "names", "kind"]).into(),
            },
            plural: crd.text_at(&["spec", "names", "plural"]).into(),
            is_namespaced: crd.text_at(&["spec", "scope"]) != "Cluster",
            has_status: false,
        })
    }
}

impl Discovery {
    pub fn get(&self, gvk: &Gvk) -> Option<ApiResource> {
        self.resources.borrow().get(gvk).cloned()
    }

    pub fn forget_group(&self, group: &str) {
        self.resources.borrow_mut().retain(|gvk, _| gvk.group != group);
    }

    /// Asks about the kinds that are not known to be served. One may have been installed since.
    pub async fn learn<'a>(&self, api: &Api, kinds: impl IntoIterator<Item = &'a Gvk>) -> ApiResult<()> {
        let is_unknown = |gvk: &&Gvk| !gvk.version.is_empty() && !self.resources.borrow().contains_key(gvk);
        let group_versions: FxHashSet<_> =
            kinds.into_iter().filter(is_unknown).map(|gvk| (&gvk.group, &gvk.version)).collect();
        try_join_all(group_versions.into_iter().map(|(group, version)| self.learn_group(api, group, version))).await?;
        Ok(())
    }

    async fn learn_group(&self, api: &Api, group: &Text, version: &Text) -> ApiResult<()> {
        let list = api.get(group_path(group, version), Detail::Whole).await?.unwrap_or_default();
        let listed = items(&list, "/resources");
        for resource in listed {
            let plural = text(resource, "/name");
            let is_subresource = plural.contains('/');
            if is_subresource {
                continue;
            }
            let gvk = Gvk { group: group.clone(), version: version.clone(), kind: text(resource, "/kind").into() };
            let served = ApiResource {
                gvk: gvk.clone(),
                plural: plural.into(),
                is_namespaced: resource["namespaced"] == true,
                has_status: listed.iter().any(|other| text(other, "/name").strip_suffix("/status") == Some(plural)),
            };
            self.resources.borrow_mut().insert(gvk, served);
        }
        Ok(())
    }

    pub fn not_served(&self, gvk: &Gvk) -> Diagnostic {
        if gvk.version.is_empty() {
            return problem!("the object has no apiVersion");
        }
        let resources = self.resources.borrow();
        let neighbours = resources.keys().filter(|known| known.group == gvk.group && known.version == gvk.version);
        let hint = suggestion(&gvk.kind, neighbours.map(|known| known.kind.as_str())).unwrap_or_else(|| {
            "check the apiVersion, and that the kind's CustomResourceDefinition is installed".into()
        });
        problem!("the cluster has no kind {} in {}", gvk.kind, gvk.api_version()).help(hint)
    }
}
