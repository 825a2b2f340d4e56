//! What a render gives.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::charts::ReleaseFacts;
use super::effective::Effective;
use crate::diagnostic::Diagnostic;
use crate::flux::{Secrecy, SourceKind, SourceRef, Spec, Variables, placeholder};
use crate::kustomize::Object;
use crate::secrets::Secrets;
use crate::source::Inputs;
use crate::yaml::Text;

#[derive(Default)]
pub struct Rendered {
    /// In kustomize's order.
    pub resources: Vec<Resource>,
    pub warnings: Vec<Diagnostic>,
    /// Hints of the flags that have changed nothing here. Another render of a tree may use them.
    pub unused_flags: Vec<Diagnostic>,
    /// The real path of the folder; `None` for standard input.
    pub folder: Option<PathBuf>,
    pub spec: Option<Arc<Spec>>,
    /// How the spec reaches the cluster, and where it leads.
    pub effective: Option<Effective>,
    /// Whether the suffixes are those of the final content.
    pub is_rehashed: bool,
    /// Whether there were Flux Kustomizations to choose among, so that the choice is worth telling.
    pub was_searched: bool,
    /// Whether the objects are only those of the spec that come from the folder.
    pub is_share: bool,
    /// What the placeholders among the objects stand for, if there are any.
    pub lack: Option<Diagnostic>,
    /// For a plain folder: the Flux Kustomizations that it holds, and those that include it.
    pub leads: Vec<String>,
    pub variables: Variables,
    pub uses: BTreeMap<Text, VariableUse>,
    /// What the build has read, if that has been asked for.
    pub inputs: Option<Inputs>,
    /// If these are the objects of a HelmRelease's chart.
    pub release: Option<ReleaseFacts>,
    /// Those of the whole run.
    pub secrets: Arc<Secrets>,
}

impl Rendered {
    /// Whether an apply of either would do and say the same.
    pub fn is_like(&self, other: &Self) -> bool {
        let spec =
            |rendered: &Self| rendered.spec.as_ref().map(|spec| (spec.id(), spec.node.clone(), spec.metadata.clone()));
        let objects =
            |rendered: &'_ Self| Vec::from_iter(rendered.resources.iter().map(|resource| resource.object.node.clone()));
        let warnings = |rendered: &Self| Vec::from_iter(rendered.warnings.iter().map(Diagnostic::identity));
        self.folder == other.folder
            && spec(self) == spec(other)
            && objects(self) == objects(other)
            && warnings(self) == warnings(other)
    }

    /// Whether its objects are substituted, now or as soon as an optional source appears.
    pub fn has_post_build(&self) -> bool {
        !self.variables.is_empty() || self.spec.as_ref().is_some_and(|spec| spec.post_build.is_some())
    }

    /// Whether its objects have been substituted.
    pub fn is_substituted(&self) -> bool {
        let post_build = self.spec.as_ref().and_then(|spec| spec.post_build.as_ref());
        !self.variables.is_empty() || post_build.is_some_and(|post_build| post_build.always)
    }

    /// The entries of the spec's `substituteFrom` at these positions.
    pub fn sources_at(&self, positions: impl IntoIterator<Item = usize>) -> Vec<&SourceRef> {
        let Some(post_build) = self.spec.as_ref().and_then(|spec| spec.post_build.as_ref()) else { return Vec::new() };
        positions.into_iter().filter_map(|position| post_build.sources.get(position)).collect()
    }

    /// Whether the value that a variable has in the cluster comes from a Secret, or cannot be shown not to.
    pub fn may_be_secret(&self, name: &str) -> bool {
        let has_hidden_origin = self.variables.get(name).is_some_and(|variable| {
            variable.secrecy != Secrecy::Public || variable.is_derived || placeholder::is_in(&variable.value)
        });
        let sources = self.sources_at(self.variables.possible_entries(name));
        has_hidden_origin || sources.iter().any(|source| source.kind == SourceKind::Secret)
    }

    /// Whether an object is from the folder of definitions of a release's chart, which Helm does not manage.
    pub fn is_plain_crd(&self, object: &Object) -> bool {
        let is_listed = self.release.as_ref().is_some_and(|release| release.plain_crds.contains(&object.id.name));
        is_listed && object.id.gvk.kind == "CustomResourceDefinition"
    }

    pub fn has_secret_variables(&self) -> bool {
        self.variables.iter().any(|(_, variable)| variable.secrecy != Secrecy::Public)
    }
}

/// The hints of the flags that none of the renders has used.
pub fn unused_by_all<'a>(mut renders: impl Iterator<Item = &'a Rendered>) -> Vec<Diagnostic> {
    let mut hints = renders.next().map(|first| first.unused_flags.clone()).unwrap_or_default();
    for other in renders {
        hints.retain(|hint| other.unused_flags.iter().any(|theirs| theirs.message == hint.message));
    }
    hints
}

#[derive(Clone)]
pub struct Resource {
    pub object: Object,
    /// As kustomize left it.
    pub built: Object,
    /// As substitution found it.
    pub decrypted: Object,
    /// The positions of the ConfigMaps and Secrets of this render that it refers to.
    pub uses: Vec<usize>,
    /// Whether Flux would refuse it for being encrypted.
    pub is_encrypted: bool,
    /// Whether it had placeholders before its substitution, for values that were not decrypted.
    pub has_placeholders: bool,
    /// Whether a variable went into its namespace.
    pub has_variable_namespace: bool,
    /// Whether it uses a variable that takes the place of a secret one.
    pub overrides_secret: bool,
    /// Its keys and values that a Secret's variable went into, or that were decrypted.
    pub secret_values: Vec<Text>,
}

impl Resource {
    /// One that has been neither decrypted nor substituted.
    pub fn plain(object: Object) -> Self {
        Self {
            built: object.clone(),
            decrypted: object.clone(),
            object,
            uses: Vec::new(),
            is_encrypted: false,
            has_placeholders: false,
            has_variable_namespace: false,
            overrides_secret: false,
            secret_values: Vec::new(),
        }
    }
}

#[derive(Default)]
pub struct VariableUse {
    /// The positions of the objects that use it.
    pub users: Vec<usize>,
    /// Whether any of them has no default for it.
    pub is_required: bool,
}
