//! Opening a target's inventory and saved patch values. Where they are depends on the render.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::options::{NamespaceFlag, Options};
use super::render::Renders;
use super::setup::Setup;
use crate::change::Key;
use crate::cluster::{
    Cluster, EarlierInventories, Failure, Namespaces, Owner, Result, Search, Stores, Takeover, Target,
};
use crate::diagnostic::{Diagnostic, Mark, problem};
use crate::render::Rendered;
use crate::yaml::Text;

/// A render's objects, once it is known where each goes.
pub struct Located<'a> {
    rendered: &'a Rendered,
    keys: Vec<&'a Key>,
    pub namespaces: Namespaces,
}

impl<'a> Located<'a> {
    /// `keys` are those of the objects of `rendered`.
    pub fn new(cluster: &Cluster, options: &Options, rendered: &'a Rendered, keys: Vec<&'a Key>) -> Self {
        let namespaces = Namespaces::of(rendered, &keys, &cluster.destination().namespace, options.variables);
        Self { rendered, keys, namespaces }
    }

    /// Refuses, as kubectl does, an `-n` that would be ignored. The user expects the objects there.
    pub fn check_namespace_flag(
        &self,
        cluster: &Cluster,
        options: &Options,
        has_left_objects_in: impl FnOnce(&str) -> bool,
    ) -> Result<()> {
        let given = &cluster.destination().namespace;
        let decides_something = match options.namespace_flag {
            NamespaceFlag::Absent => return Ok(()),
            NamespaceFlag::ForObjects => false,
            // With a spec, they are looked for in its namespace.
            NamespaceFlag::AlsoForVariables => self.rendered.spec.is_none(),
        };
        let Some(main) = self.namespaces.main() else { return Ok(()) };
        if decides_something
            || self.namespaces.contains(given)
            || has_left_objects_in(given)
            || self.may_have_unserved_object_in(given)
        {
            return Ok(());
        }
        Err(Failure::Refused(
            idle_namespace_flag(given, main).help_if(
                self.rendered
                    .is_share
                    .then_some("to go without the Flux Kustomization that includes the folder, give `--no-flux`"),
            ),
        ))
    }

    /// An object whose API is down or missing has no key, so only its manifest tells where it would go.
    fn may_have_unserved_object_in(&self, given: &str) -> bool {
        let served: FxHashSet<(&Text, &Text)> = self.keys.iter().map(|key| (&key.group, &key.kind)).collect();
        self.rendered.resources.iter().map(|resource| &resource.object.id).any(|id| {
            !served.contains(&(&id.gvk.group, &id.gvk.kind)) && (id.namespace.is_empty() || id.namespace == given)
        })
    }

    /// Nothing is written if the run is refused for its `-n`.
    pub async fn open_stores(
        &self,
        cluster: &Rc<Cluster>,
        target: &Target,
        options: &Options,
        takeover: Takeover,
        earlier: &EarlierInventories,
    ) -> Result<Stores> {
        let Some(inventory) = &options.inventory else {
            self.check_namespace_flag(cluster, options, |_| false)?;
            return Stores::in_memory(cluster, target).await;
        };
        let owner = self.rendered.spec.as_deref().map(Owner::of_spec);
        let (kustomization, share_of) =
            if self.rendered.is_share { (None, owner.as_ref()) } else { (owner.as_ref(), None) };
        let search = Search {
            target,
            kustomization,
            share_of,
            keys: &self.keys,
            namespaces: &self.namespaces,
            default_namespace: &cluster.destination().namespace,
            given_home: inventory.namespace.as_ref(),
            variables: options.variables,
            spec_file: self.rendered.spec.as_ref().and_then(|spec| spec.mark.as_ref()).map(Mark::path),
            takeover,
            earlier,
        };
        let found = search.run(cluster).await?;
        self.check_namespace_flag(cluster, options, |namespace| found.lists_objects_in(namespace))?;
        let stores = Stores::open(cluster, &search, found, options.mode).await?;
        stores.inventory().note_chosen(&self.namespaces);
        Ok(stores)
    }
}

fn idle_namespace_flag(given: &str, main: &str) -> Diagnostic {
    problem!("no object is in the namespace {given}, which `--namespace` names: each has its own, such as {main}")
        .help(format!("to put them there, give `--target-namespace {given}`; or leave the flag out"))
}

/// For several renders, of which it is enough that one has a use for the flag.
pub fn check_shared_namespace_flag(setup: &Setup, renders: &Renders) -> Result<()> {
    let given = &setup.cluster.destination().namespace;
    let ids = || {
        renders
            .all()
            .flat_map(|rendered| &rendered.resources)
            .map(|resource| &resource.object.id)
            .filter(|id| !id.cluster_scoped)
    };
    let is_idle = matches!(setup.options.namespace_flag, NamespaceFlag::ForObjects)
        && renders.first_broken().is_none()
        && ids().all(|id| !id.namespace.is_empty() && id.namespace != *given);
    match ids().next() {
        Some(first) if is_idle => Err(Failure::Refused(idle_namespace_flag(given, &first.namespace))),
        _ => Ok(()),
    }
}
