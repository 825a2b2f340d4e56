//! How objects are told apart: by group, version, kind, namespace and name.

use crate::diagnostic::Result;
use crate::yaml::Text;
use crate::yaml::decode::Fields;

/// Stands for the namespace of a kind that has none. Patch targets can match this text.
const CLUSTER_SCOPE: &str = "_non_namespaceable_";

/// Group, version and kind. As a filter, an empty part matches anything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Gvk {
    pub group: Text,
    pub version: Text,
    pub kind: Text,
}

/// The kind nearly always settles the rest, and every object is hashed several times in a cycle.
impl std::hash::Hash for Gvk {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write(self.kind.as_bytes());
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Id {
    pub gvk: Gvk,
    pub name: Text,
    /// As written, so empty for most objects of a base.
    pub namespace: Text,
    /// Whether kustomize knows that the kind has no namespace. It takes unknown kinds to have one.
    pub cluster_scoped: bool,
}

impl Gvk {
    pub fn new(api_version: &str, kind: &str) -> Self {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self { group: group.into(), version: version.into(), kind: kind.into() }
    }

    /// From the `group`, `version` and `kind` that stand among other fields.
    pub fn read(fields: &mut Fields<'_>) -> Result<Self> {
        Ok(Self { group: fields.get("group")?, version: fields.get("version")?, kind: fields.get("kind")? })
    }

    pub fn api_version(&self) -> Text {
        if self.group.is_empty() {
            self.version.clone()
        } else {
            smol_str::format_smolstr!("{}/{}", self.group, self.version)
        }
    }

    /// Whether `other` passes this as a filter.
    pub fn selects(&self, other: &Gvk) -> bool {
        let passes = |filter: &Text, value: &Text| filter.is_empty() || filter == value;
        passes(&self.kind, &other.kind) && passes(&self.group, &other.group) && passes(&self.version, &other.version)
    }

    pub fn is_core(&self, kind: &str) -> bool {
        self.group.is_empty() && self.kind == kind
    }
}

impl Id {
    /// The namespace that counts when identities are compared.
    pub fn scope(&self) -> &str {
        match self.namespace.as_str() {
            _ if self.cluster_scoped => CLUSTER_SCOPE,
            "" => "default",
            namespace => namespace,
        }
    }

    /// The parts that tell one object from another.
    pub fn essence(&self) -> (&Text, &Gvk, &str) {
        (&self.name, &self.gvk, self.scope())
    }

    /// Whether both would be one object in a cluster.
    pub fn same(&self, other: &Id) -> bool {
        self.essence() == other.essence()
    }

    /// Equal exactly for identities that are the [`same`](Self::same).
    pub fn key(&self) -> Text {
        let Gvk { group, version, kind } = &self.gvk;
        smol_str::format_smolstr!("{group}\0{version}\0{kind}\0{}\0{}", self.scope(), self.name)
    }
}

impl std::fmt::Display for Id {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        write!(f, "{} {}{slash}{}", self.gvk.kind, self.namespace, self.name)
    }
}
