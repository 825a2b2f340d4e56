//! What a render gives.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::flux::{Secrecy, Spec, Variables};
use crate::kustomize::Object;
use crate::secrets::Secrets;
use crate::yaml::Text;

#[derive(Default)]
pub struct Rendered {
    /// In kustomize's order.
    pub resources: Vec<Resource>,
    pub warnings: Vec<Diagnostic>,
    /// The real path of the folder; `None` for standard input.
    pub folder: Option<PathBuf>,
    pub spec: Option<Arc<Spec>>,
    /// Whether there were Flux Kustomizations to choose among, so that the choice is worth telling.
    pub was_searched: bool,
    /// For a folder that only holds Flux Kustomizations: where each one's path leads.
    pub leads: Vec<String>,
    pub variables: Variables,
    pub uses: BTreeMap<Text, VariableUse>,
    /// Those of the whole run.
    pub secrets: Arc<Secrets>,
}

impl Rendered {
    pub fn has_secret_variables(&self) -> bool {
        self.variables.iter().any(|(_, variable)| variable.secrecy != Secrecy::Public)
    }
}

#[derive(Clone)]
pub struct Resource {
    pub object: Object,
    /// The positions of the ConfigMaps and Secrets of this render that it refers to.
    pub uses: Vec<usize>,
    /// Whether Flux would refuse it for being encrypted.
    pub is_encrypted: bool,
    /// Whether a variable went into its namespace.
    pub has_variable_namespace: bool,
    /// Whether it uses a variable that takes the place of a secret one.
    pub overrides_secret: bool,
    /// Its keys and values that a Secret's variable went into, or that were decrypted.
    pub secret_values: Vec<Text>,
}

#[derive(Default)]
pub struct VariableUse {
    /// The positions of the objects that use it.
    pub users: Vec<usize>,
    /// Whether any of them has no default for it.
    pub is_required: bool,
}
