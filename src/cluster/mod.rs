//! The cluster: connecting, planning and applying, and all that makes that safe to leave running.
//!
//! An apply is [`observe`], [`plan`] and [`execute`]. What it leaves behind is a [`Pruner`]'s work.
//! `sync` puts these steps together.

mod apply;
mod autoscaler;
mod birth;
mod client;
mod containers;
mod deletion;
mod failure;
mod fields;
mod health;
mod hold;
mod inventory;
mod json;
mod live;
mod monitor;
mod overview;
mod owner;
mod patch_only;
mod person;
mod policy;
mod prune;
mod queries;
mod releases;
mod stage;
mod stores;
mod task;

pub use apply::{
    ChangeSet, LastChange, Memory, Plan, Remedy, Siblings, differences, drop_idle_writes, execute, is_patch_only,
    locate, observe, observe_and_enter, plan,
};
pub use client::{Address, Cluster, ConnectionFlags, Destination, read_kubeconfig};
pub use failure::{Failure, Result};
pub use health::{Criteria, Readiness, Rollouts, address_of_check, has_rollout, lacks_of};
pub use hold::{BesideFlux, HoldOn, Holder, Holds, Release};
pub use inventory::{EarlierInventories, Identity, Namespaces, Search, Takeover, Target, Variables};
pub use monitor::{Logs, Monitor};
pub use overview::{Health, InventoryState, Overview, find_inventory, overview};
pub use owner::Owner;
pub use person::Person;
pub use policy::{Conflicts, DEFAULT_MANAGER, Immutable, PatchOnly, Policy, Protected};
pub use prune::{Candidates, Desired, Pruner, Removals, Scope, Unrendered};
pub use queries::{answer, follow, kustomization_names, namespace_names};
pub use releases::{capabilities, stored_release};
pub use stores::Stores;
pub use task::Task;
