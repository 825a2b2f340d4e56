//! The cluster: connecting, planning and applying, and all that makes that safe to leave running.
//!
//! An apply is [`observe`], [`plan`] and [`execute`]. What it leaves behind is a [`Pruner`]'s work.
//! `sync` puts these steps together.

mod apply;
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
mod owner;
mod patch_only;
mod person;
mod policy;
mod prune;
mod queries;
mod stage;
mod stores;

pub use apply::{ChangeSet, LastChange, Memory, Plan, differences, execute, locate, observe, plan};
pub use client::{Cluster, ConnectionFlags, Destination, read_kubeconfig};
pub use failure::{Failure, Result};
pub use health::{Rollouts, has_rollout};
pub use hold::{BesideFlux, Holder, Holds, Release};
pub use inventory::{Identity, Namespaces, Search, Takeover, Target, Variables};
pub use owner::Owner;
pub use person::Person;
pub use policy::{Conflicts, DEFAULT_MANAGER, Immutable, PatchOnly, Policy, Protected};
pub use prune::{Candidates, Desired, Pruner, Removals, Scope, Unrendered};
pub use queries::{answer, follow, kustomization_names, namespace_names};
pub use stores::Stores;
