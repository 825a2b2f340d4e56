//! Which resource serves a kind. Each group and version is asked about once, when first needed.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use futures::future::try_join_all;
use rustc_hash::{FxHashMap, FxHashSet};

use super::address::{Address, Collection, group_path};
use super::api::Api;
use super::error::{ApiError, ApiResult, CHECK_SERVER};
use super::outage;
use super::request::Detail;
use crate::change::Key;
use crate::cluster::json::{items, text};
use crate::diagnostic::{Diagnostic, problem, suggestion};
use crate::kustomize::Gvk;
use crate::yaml::{Node, Text};

/// For this long a sick API is not asked again, so that its objects do not each wait for it in turn.
const SICKNESS_IS_NEWS: Duration = Duration::from_secs(2);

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
    /// By `apiVersion`, the APIs that would not say what they serve when they were last asked.
    sick: RefCell<FxHashMap<String, Sickness>>,
}

struct Sickness {
    error: ApiError,
    seen: Instant,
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

    /// `None` only if the kind is known not to be served.
    pub async fn find(&self, api: &Api, gvk: &Gvk) -> ApiResult<Option<ApiResource>> {
        self.learn(api, [gvk]).await?;
        match (self.get(gvk), self.sick.borrow().get(&*gvk.api_version())) {
            (None, Some(sickness)) => Err(sickness.error.clone()),
            (resource, _) => Ok(resource),
        }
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
        let api_version = if group.is_empty() { version.to_string() } else { format!("{group}/{version}") };
        if self.sick.borrow().get(&api_version).is_some_and(|sickness| sickness.seen.elapsed() < SICKNESS_IS_NEWS) {
            return Ok(());
        }
        let list = match api.get(group_path(group, version), Detail::Whole).await {
            Ok(None) if api_version == "v1" => {
                return Err(ApiError::NoAccess(format!("the server has no /api/v1; {CHECK_SERVER}")));
            }
            Ok(list) => list.unwrap_or_default(),
            // Nothing works without the core API, which has the inventory.
            Err(error) if group.is_empty() => return Err(error),
            Err(error) => {
                let error = outage::confined(api, group, version, error).await?;
                self.sick.borrow_mut().insert(api_version, Sickness { error, seen: Instant::now() });
                return Ok(());
            }
        };
        self.sick.borrow_mut().remove(&api_version);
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
        if let Some(sickness) = self.sick.borrow().get(&*gvk.api_version()) {
            let error = Diagnostic::new(sickness.error.message());
            return error.help(format!("`kubectl describe apiservice {}.{}` may tell why", gvk.version, gvk.group));
        }
        let resources = self.resources.borrow();
        let neighbours = resources.keys().filter(|known| known.group == gvk.group && known.version == gvk.version);
        let hint = suggestion(&gvk.kind, neighbours.map(|known| known.kind.as_str())).unwrap_or_else(|| {
            "check the apiVersion, and that the kind's CustomResourceDefinition is installed".into()
        });
        problem!("the cluster has no kind {} in {}", gvk.kind, gvk.api_version()).help(hint)
    }
}
