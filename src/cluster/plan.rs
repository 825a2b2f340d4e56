//! What to do with each object, as a value that `diff`, `--dry-run` and `apply` share.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::body::{body_of, ignored_paths, is_patch_only, keep_live_values};
use super::inventory::{Inventory, digest};
use super::live::{Live, has_switch};
use super::{FLUX_MANAGER, Session};
use crate::change::Key;
use crate::cluster::client::{Address, ApiError, ApiResource, Detail};
use crate::diagnostic::{Diagnostic, Result, problem};
use crate::kustomize::Id;
use crate::render::{Rendered, stem};
use crate::yaml::Text;

pub struct Plan {
    /// One for each object of the render, in its order.
    pub steps: Vec<Step>,
    pub positions: FxHashMap<Key, usize>,
}

pub struct Step {
    pub key: Key,
    pub action: Action,
}

pub enum Action {
    /// It is known to be as it should.
    Keep,
    Skip(String),
    Refuse(Diagnostic),
    Send(Box<Send>),
}

pub struct Send {
    pub address: Address,
    pub body: Value,
    pub manager: Text,
    /// `None` if it does not exist.
    pub live: Option<Live>,
    /// Whether `live` is from our last apply, and may be out of date.
    pub is_remembered: bool,
    pub is_patch_only: bool,
    /// Whether it can go only after a CustomResourceDefinition of this render.
    pub awaits_definition: bool,
    pub replaces: Option<Text>,
}

impl Send {
    /// What the inventory keeps to know the body again. A Secret's could be used to guess it.
    pub fn digest(&self) -> Option<Text> {
        (self.address.key.kind != "Secret").then(|| digest(&[&self.manager, &self.body.to_string()]).into())
    }
}

impl Plan {
    pub fn sends(&self) -> impl Iterator<Item = (usize, &Send)> {
        self.steps.iter().enumerate().filter_map(|(index, step)| {
            if let Action::Send(send) = &step.action { Some((index, &**send)) } else { None }
        })
    }
}

/// Where each object goes, and whether its kind is yet to be defined.
pub(super) type Located = Vec<Result<(Address, bool), (Key, Diagnostic)>>;

impl Session {
    pub(super) async fn locate(&self, rendered: &Rendered) -> Result<Located> {
        let objects = || rendered.resources.iter().map(|resource| &resource.object);
        self.cluster.discover(objects().map(|object| &object.id.gvk)).await?;
        let definitions = objects().filter(|object| object.id.gvk.kind == "CustomResourceDefinition");
        let coming: FxHashMap<_, _> = definitions
            .flat_map(|object| ApiResource::defined_by(&object.node))
            .map(|resource| (resource.gvk.clone(), resource))
            .collect();
        let locate = |id: &Id| {
            let namespace =
                if id.namespace.is_empty() { self.cluster.destination().namespace.as_str() } else { &id.namespace };
            match (self.cluster.resource(&id.gvk), coming.get(&id.gvk)) {
                (Some(served), _) => Ok((served.address(namespace, &id.name), false)),
                (None, Some(served)) => Ok((served.address(namespace, &id.name), true)),
                (None, None) => Err((
                    Key {
                        group: id.gvk.group.clone(),
                        kind: id.gvk.kind.clone(),
                        namespace: id.namespace.clone(),
                        name: id.name.clone(),
                    },
                    self.cluster.not_served(&id.gvk),
                )),
            }
        };
        Ok(objects().map(|object| locate(&object.id)).collect())
    }

    pub(super) async fn plan(&mut self, rendered: &Rendered) -> Result<Plan> {
        let located = self.locate(rendered).await?;
        self.open_inventory(Some(rendered), &located).await?;
        let mut positions = FxHashMap::with_capacity_and_hasher(located.len(), Default::default());
        let mut steps = Vec::with_capacity(located.len());
        for (resource, located) in rendered.resources.iter().zip(located) {
            let object = &resource.object;
            let (address, awaits_definition) = match located {
                Ok(found) => found,
                Err((key, error)) => {
                    steps.push(Step { key, action: Action::Refuse(error) });
                    continue;
                }
            };
            let key = address.key.clone();
            // kustomize tells two apart by their version, or by a namespace that is left to the context.
            if let Some(first) = positions.insert(key.clone(), steps.len()) {
                return Err(problem!("{key} is defined twice")
                    .at(&object.mark)
                    .also("first", &rendered.resources[first].object.mark));
            }
            let known = self.applied.get(&key);
            let action = if let Some(error) = &object.history.duplicate {
                Action::Refuse(error.clone())
            } else if known.is_some_and(|known| known.object.node == object.node) {
                Action::Keep
            } else if resource.is_encrypted {
                Action::Refuse(
                    problem!("the object is encrypted, and is never applied so")
                        .help("give the Flux Kustomization spec.decryption, or pass --decrypt"),
                )
            } else {
                let (live, manager) = (known.and_then(|known| known.live.clone()), self.options.manager.clone());
                let send = |body| Send {
                    address: address.clone(),
                    body,
                    manager,
                    is_remembered: live.is_some(),
                    live,
                    is_patch_only: is_patch_only(object),
                    awaits_definition,
                    replaces: None,
                };
                body_of(object, &address).map_or_else(Action::Refuse, |body| Action::Send(Box::new(send(body))))
            };
            steps.push(Step { key, action });
        }
        let mut plan = Plan { steps, positions };
        self.observe(&mut plan).await?;
        self.decide(&mut plan, rendered).await?;
        Ok(plan)
    }

    /// Looks at the objects that are to be sent and that we have not applied in this run.
    async fn observe(&self, plan: &mut Plan) -> Result<()> {
        let unseen: Vec<(usize, &Address)> = plan
            .sends()
            .filter(|(_, send)| !send.is_remembered && !send.awaits_definition)
            .map(|(index, send)| (index, &send.address))
            .collect();
        let (indexes, addresses): (Vec<usize>, Vec<&Address>) = unseen.into_iter().unzip();
        let found = self.cluster.fetch(&addresses, Detail::Metadata).await?;
        for (index, found) in indexes.into_iter().zip(found) {
            match (found, &mut plan.steps[index].action) {
                (Ok(object), Action::Send(send)) => send.live = object.as_ref().map(Live::of),
                (Err(error), action) => *action = Action::Refuse(error.into()),
                (Ok(_), _) => {}
            }
        }
        Ok(())
    }

    async fn decide(&self, plan: &mut Plan, rendered: &Rendered) -> Result<()> {
        let stems: Vec<Key> = plan
            .sends()
            .filter_map(|(index, send)| {
                Some(Key { name: stem(&rendered.resources[index].object)?.into(), ..send.address.key.clone() })
            })
            .collect();
        let current = current_generations(&self.inventory.borrow(), stems);
        for (step, resource) in plan.steps.iter_mut().zip(&rendered.resources) {
            let Action::Send(send) = &mut step.action else { continue };
            if let Some(reason) = reason_to_skip(send) {
                step.action = Action::Skip(reason.into());
                continue;
            }
            if send.is_patch_only {
                if send.live.is_none() {
                    step.action =
                        Action::Refuse(problem!("the object does not exist, and a patch-only object never creates it"));
                }
                continue;
            }
            // Under any other name, a field that we remove would stay, and Flux's would conflict.
            let applied_by_flux = send.live.as_ref().filter(|live| live.was_applied_by(FLUX_MANAGER));
            if let Some(owner) = applied_by_flux.and_then(|live| live.flux_owner.as_ref()) {
                owner.add_labels(&mut send.body);
                send.manager = FLUX_MANAGER.into();
            }
            let ignored = ignored_paths(rendered.spec.as_deref(), &resource.object)?;
            if send.live.is_some() && !ignored.is_empty() {
                match self.cluster.api().get(send.address.path(), Detail::Whole).await {
                    Ok(live) => live.iter().for_each(|live| keep_live_values(&mut send.body, live, &ignored)),
                    Err(outage @ ApiError::Unavailable(_)) => return Err(outage.into()),
                    Err(error) => {
                        step.action = Action::Refuse(error.into());
                        continue;
                    }
                }
            }
            if let Some(stem) = stem(&resource.object) {
                let latest = current.get(&Key { name: stem.into(), ..step.key.clone() }).cloned().flatten();
                send.replaces = latest.map(|(_, name)| name).filter(|name| *name != step.key.name);
            }
        }
        Ok(())
    }

    /// Whether the inventory shows that an object was sent just so and has not been written since.
    pub(super) fn is_current(&self, send: &Send) -> bool {
        let inventory = self.inventory.borrow();
        let applied = inventory.get(&send.address.key).and_then(|entry| entry.applied.as_ref());
        let live = send.live.as_ref().filter(|_| !send.is_remembered && !send.is_patch_only && !self.trusts_nothing);
        applied.zip(live).is_some_and(|((version, digest), live)| {
            *version == live.resource_version && send.digest().as_ref() == Some(digest)
        })
    }
}

fn reason_to_skip(send: &Send) -> Option<&'static str> {
    match &send.live {
        _ if has_switch(&send.body, "reconcile", "disabled") => Some("it is marked reconcile: disabled"),
        _ if has_switch(&send.body, "ssa", "ignore") => Some("it is marked ssa: Ignore"),
        Some(live) if live.reconcile_disabled && !send.is_patch_only => {
            Some("in the cluster it is marked to be left alone")
        }
        Some(_) if has_switch(&send.body, "ssa", "IfNotPresent") => Some("it exists, and is marked ssa: IfNotPresent"),
        _ => None,
    }
}

/// For each of `stems`, the generated object that last became the current one, and when.
fn current_generations(inventory: &Inventory, stems: Vec<Key>) -> FxHashMap<Key, Option<(i64, Text)>> {
    let mut current: FxHashMap<Key, Option<(i64, Text)>> = stems.into_iter().map(|stem| (stem, None)).collect();
    let generated = inventory
        .entries()
        .take(if current.is_empty() { 0 } else { usize::MAX })
        .filter_map(|(key, entry)| Some((key, entry.generated.as_ref()?)));
    for (key, (stem, since)) in generated {
        if let Some(latest) = current.get_mut(&Key { name: stem.clone(), ..key.clone() }) {
            *latest = latest.take().max(Some((*since, key.name.clone())));
        }
    }
    current
}
