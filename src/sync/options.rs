//! How a target is applied.

use std::time::Duration;

use crate::cluster::{BesideFlux, Policy, Variables};
use crate::event::Mode;
use crate::yaml::Text;

#[derive(Clone)]
pub struct Options {
    pub mode: Mode,
    pub policy: Policy,
    pub beside_flux: BesideFlux,
    pub prune: Setting,
    pub wait: Setting,
    /// `None` leaves it to the Flux spec.
    pub timeout: Option<Duration>,
    /// `None` keeps no inventory.
    pub inventory: Option<InventoryOptions>,
    pub namespace_flag: NamespaceFlag,
    pub variables: Variables,
    pub target_namespace: Option<Text>,
}

/// Whether `-n` is given, and what it may decide.
#[derive(Clone, Copy)]
pub enum NamespaceFlag {
    Absent,
    ForObjects,
    /// `--substitute-from` names an object, which is looked for there.
    AlsoForVariables,
}

/// A flag that stands in place of a field of the Flux spec.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    On,
    Off,
    AsInSpec,
}

#[derive(Clone)]
pub struct InventoryOptions {
    pub namespace: Option<Text>,
}

impl Setting {
    pub(super) fn is_on(self, in_spec: bool) -> bool {
        match self {
            Self::On => true,
            Self::Off => false,
            Self::AsInSpec => in_spec,
        }
    }
}

impl From<Option<bool>> for Setting {
    fn from(flag: Option<bool>) -> Self {
        match flag {
            Some(true) => Self::On,
            Some(false) => Self::Off,
            None => Self::AsInSpec,
        }
    }
}
