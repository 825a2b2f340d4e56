//! A HelmRelease.

use crate::diagnostic::{Code, Mark, Result, problem};
use crate::flux::spec::CommonMetadata;
use crate::flux::{FLUX_NAMESPACE, Name, SourceKind, SourceName};
use crate::kustomize::{Image, PatchSource};
use crate::source::short_digest;
use crate::yaml::decode::{Mode, decode, decode_fields};
use crate::yaml::{Node, Scalar, Text};

pub const GROUP: &str = "helm.toolkit.fluxcd.io";

/// Helm takes no longer name, so helm-controller puts a digest in the place of the end.
const LONGEST_NAME: usize = 53;
const DIGEST_BYTES: usize = 6;

#[derive(Clone)]
pub struct Release {
    pub id: Name,
    pub mark: Option<Mark>,
    pub metadata: Node,
    pub spec: Node,
}

/// If any of this changes, helm-controller uninstalls the release and installs another.
#[derive(Clone, Default)]
pub struct Target {
    pub name: Text,
    pub namespace: Text,
    pub storage_namespace: Text,
    /// Empty if it is not known.
    pub chart_name: Text,
}

/// The spec of a HelmChart, whether it is an object of its own or a part of a HelmRelease.
pub struct ChartSpec {
    /// A name in a repository of charts, or a path in another source.
    pub chart: Text,
    pub version: Text,
    pub source: SourceName,
    pub values_files: Vec<Scalar>,
    pub ignores_missing_values_files: bool,
    /// Whether each revision of the source is a new chart, and not only each version.
    pub follows_revisions: bool,
    pub mark: Option<Mark>,
}

/// An entry of `valuesFrom`.
#[derive(Clone, Default)]
pub struct ValuesRef {
    pub kind: SourceKind,
    pub name: Text,
    pub key: Text,
    pub target_path: Text,
    pub is_optional: bool,
    pub is_literal: bool,
    pub mark: Option<Mark>,
}

#[derive(Default)]
pub(super) struct PostRenderer {
    pub patches: Vec<PatchSource>,
    pub images: Vec<Image>,
}

decode_fields!(PostRenderer, |fields| PostRenderer { patches: fields.get("patches")?, images: fields.get("images")? });
decode_fields!(ValuesRef, |fields| {
    let Some(kind) = SourceKind::parse(&fields.get::<Text>("kind")?) else {
        return Err(problem!("values come from a ConfigMap or a Secret").at(&fields.mark()));
    };
    let key: Text = fields.get("valuesKey")?;
    ValuesRef {
        kind,
        name: fields.get("name")?,
        key: if key.is_empty() { "values.yaml".into() } else { key },
        target_path: fields.get("targetPath")?,
        is_optional: fields.get("optional")?,
        is_literal: fields.get("literal")?,
        mark: fields.mark(),
    }
});

pub fn is_release(node: &Node) -> bool {
    node.text_at(&["kind"]) == "HelmRelease" && node.text_at(&["apiVersion"]).split('/').next() == Some(GROUP)
}

impl Release {
    pub fn of(object: &Node) -> Self {
        let namespace = match object.text_at(&["metadata", "namespace"]) {
            "" => FLUX_NAMESPACE,
            written => written,
        };
        Self {
            id: Name { namespace: namespace.into(), name: object.text_at(&["metadata", "name"]).into() },
            mark: object.mark().cloned(),
            metadata: object.get("metadata").cloned().unwrap_or_default(),
            spec: object.get("spec").cloned().unwrap_or_default(),
        }
    }

    /// As Helm knows it.
    pub fn name(&self) -> String {
        let name = match (self.spec.text_at(&["releaseName"]), self.spec.text_at(&["targetNamespace"])) {
            ("", "") => self.id.name.to_string(),
            ("", namespace) => format!("{namespace}-{}", self.id.name),
            (written, _) => written.to_owned(),
        };
        if name.len() <= LONGEST_NAME {
            return name;
        }
        let start = &name[..name.floor_char_boundary(LONGEST_NAME - 2 * DIGEST_BYTES - 1)];
        format!("{start}-{}", short_digest(&name, DIGEST_BYTES))
    }

    pub fn namespace(&self) -> &str {
        self.own_namespace_unless("targetNamespace")
    }

    pub fn storage_namespace(&self) -> &str {
        self.own_namespace_unless("storageNamespace")
    }

    pub fn target(&self, chart_name: Text) -> Target {
        let (namespace, storage_namespace) = (self.namespace().into(), self.storage_namespace().into());
        Target { name: self.name().into(), namespace, storage_namespace, chart_name }
    }

    fn own_namespace_unless(&self, field: &str) -> &str {
        match self.spec.text_at(&[field]) {
            "" => &self.id.namespace,
            written => written,
        }
    }

    pub fn is_on(&self, path: &[&str]) -> bool {
        self.spec.text_at(path) == "true"
    }

    pub fn values_from(&self) -> Result<Vec<ValuesRef>> {
        decode(self.spec.get("valuesFrom").unwrap_or(&Node::null()), Mode::Lenient)
    }

    pub(super) fn post_renderers(&self) -> Result<Vec<PostRenderer>> {
        let entries = self.spec.items_at(&["postRenderers"]).iter().filter_map(|entry| entry.get("kustomize"));
        let renderers: Vec<PostRenderer> = entries.map(|entry| decode(entry, Mode::Lenient)).collect::<Result<_>>()?;
        match renderers.iter().flat_map(|renderer| &renderer.patches).find(|patch| !patch.path.text.is_empty()) {
            Some(patch) => {
                let error = problem!("the patch of a post-renderer is written inline, and has no path");
                Err(error.code(Code::InvalidSpec).at(&patch.path.mark))
            }
            None => Ok(renderers),
        }
    }

    pub(super) fn common_metadata(&self) -> Result<CommonMetadata> {
        decode(self.spec.get("commonMetadata").unwrap_or(&Node::null()), Mode::Lenient)
    }

    /// Whether the chart's `crds` folder is ever applied.
    pub(super) fn applies_crds(&self) -> bool {
        self.spec.text_at(&["install", "crds"]) != "Skip"
            || self.spec.text_at(&["upgrade", "crds"]).starts_with("Create")
    }

    pub fn updates_crds(&self) -> bool {
        self.spec.text_at(&["upgrade", "crds"]) == "CreateReplace"
    }
}

impl Target {
    /// What differs from an `earlier` one, in words.
    pub fn change_since(&self, earlier: &Self) -> Option<&'static str> {
        let parts = [
            ("storage namespace", &self.storage_namespace, &earlier.storage_namespace),
            ("namespace", &self.namespace, &earlier.namespace),
            ("release name", &self.name, &earlier.name),
            ("chart name", &self.chart_name, &earlier.chart_name),
        ];
        parts.into_iter().find(|(_, new, old)| new != old && !new.is_empty() && !old.is_empty()).map(|(part, ..)| part)
    }
}

impl ChartSpec {
    /// `namespace` is that of the object that has the spec.
    pub fn read(spec: &Node, namespace: &str) -> Self {
        let files = spec.get("valuesFile").into_iter().chain(spec.items_at(&["valuesFiles"]));
        Self {
            chart: spec.text_at(&["chart"]).into(),
            version: spec.text_at(&["version"]).into(),
            source: SourceName::read(spec.get("sourceRef").unwrap_or(&Node::null()), namespace),
            values_files: files.filter_map(Node::as_scalar).cloned().collect(),
            ignores_missing_values_files: spec.text_at(&["ignoreMissingValuesFiles"]) == "true",
            follows_revisions: spec.text_at(&["reconcileStrategy"]) == "Revision",
            mark: spec.get("chart").unwrap_or(spec).mark().cloned(),
        }
    }

    /// For a source that is one chart.
    pub fn whole(source: SourceName, mark: Option<&Mark>) -> Self {
        Self { source, follows_revisions: true, mark: mark.cloned(), ..Self::read(&Node::null(), "") }
    }
}

impl std::fmt::Display for Release {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "HelmRelease {}", self.id)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::yaml;

    #[test]
    fn a_release_is_named_as_helm_controller_names_it() {
        let long = "n".repeat(54);
        for (spec, name, namespace) in [
            (json!({}), "web", "own"),
            (json!({"targetNamespace": "shop"}), "shop-web", "shop"),
            (json!({"targetNamespace": "shop", "releaseName": "mine"}), "mine", "shop"),
            (json!({"releaseName": long[1..]}), &long[1..], "own"),
            (json!({"releaseName": long}), &format!("{}-b905c05321dd", &long[..40]), "own"),
        ] {
            let object = json!({"metadata": {"name": "web", "namespace": "own"}, "spec": spec});
            let release = Release::of(&yaml::from_json(&object));
            assert_eq!((release.name().as_str(), release.namespace()), (name, namespace));
        }
    }
}
