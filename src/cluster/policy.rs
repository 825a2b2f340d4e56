//! What the user allows a run to do.

use crate::yaml::Text;

/// Flux absorbs managers whose names start with `kubectl`, so it can later remove a field that we added.
pub const DEFAULT_MANAGER: &str = "kubectl-kustomize-watch";

#[derive(Clone)]
pub struct Policy {
    pub manager: Text,
    pub conflicts: Conflicts,
    pub immutable: Immutable,
    pub protected: Protected,
    pub patch_only: PatchOnly,
    /// Under `--target-namespace`. A copy changes an object with no namespace only if it has created it.
    pub is_copy: bool,
}

/// When another manager owns a field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Conflicts {
    Refuse,
    Force,
    /// As `Force`, but the replicas of an autoscaler are left to it.
    Mend,
}

/// When a field cannot be changed. The spec or the object may still ask for `Recreate`.
#[derive(Clone, Copy, PartialEq)]
pub enum Immutable {
    Refuse,
    Recreate,
}

/// For an object whose deletion takes data or other objects along.
#[derive(Clone, Copy, PartialEq)]
pub enum Protected {
    Keep,
    Delete,
}

/// A patch-only object needs an inventory, to save the values that it overrides.
#[derive(Clone, Copy, PartialEq)]
pub enum PatchOnly {
    Allow,
    Refuse,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            manager: DEFAULT_MANAGER.into(),
            conflicts: Conflicts::Refuse,
            immutable: Immutable::Refuse,
            protected: Protected::Keep,
            patch_only: PatchOnly::Allow,
            is_copy: false,
        }
    }
}
