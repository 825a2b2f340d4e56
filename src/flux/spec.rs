//! A Flux Kustomization, as of Flux 2.9.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::diagnostic::{Diagnostic, Mark, Result, problem, suggestion};
use crate::kustomize::{Image, PatchSource, Selector};
use crate::source::clean;
use crate::yaml::decode::{Decode, Fields, Mode, decode, decode_fields};
use crate::yaml::{self, Dialect, Node, Scalar, Text};

pub const GROUP: &str = "kustomize.toolkit.fluxcd.io";

/// Where Flux keeps a Kustomization that names no namespace, by convention.
pub const FLUX_NAMESPACE: &str = "flux-system";

#[derive(Clone, Default)]
pub struct Spec {
    pub name: Text,
    pub namespace: Text,
    pub mark: Option<Mark>,
    /// The `spec` as written, to tell whether two are the same.
    pub node: Node,
    pub path: Scalar,
    pub source_kind: Text,
    pub source_namespace: Text,
    pub source_name: Text,
    pub target_namespace: Scalar,
    pub name_prefix: Scalar,
    pub name_suffix: Scalar,
    pub patches: Vec<PatchSource>,
    pub images: Vec<Image>,
    pub components: Vec<Scalar>,
    pub ignore_missing_components: bool,
    pub build_metadata: Vec<Scalar>,
    pub common_metadata: CommonMetadata,
    pub decrypts: bool,
    pub post_build: Option<PostBuild>,
    pub prune: bool,
    pub force: bool,
    pub wait: bool,
    /// As written, or else Flux's default. `None` only if there is no `interval` to take that from.
    pub timeout: Option<Duration>,
    pub health_checks: Vec<HealthCheck>,
    pub ignore: Vec<IgnoreRule>,
    /// The render's warnings: of fields that may change the objects, or where they go.
    pub warnings: Vec<Diagnostic>,
    /// Fields that change how Flux applies, and that we do not honour.
    pub unhonoured_fields: Vec<Diagnostic>,
}

#[derive(Clone, Default)]
pub struct CommonMetadata {
    pub labels: BTreeMap<Text, Scalar>,
    pub annotations: BTreeMap<Text, Scalar>,
}

#[derive(Clone, Default)]
pub struct PostBuild {
    pub substitute: BTreeMap<Text, Scalar>,
    pub sources: Vec<SourceRef>,
    /// Whether to substitute even when no variable is defined.
    pub always: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SourceKind {
    #[default]
    ConfigMap,
    Secret,
}

/// An entry of `substituteFrom`.
#[derive(Clone, Debug, Default)]
pub struct SourceRef {
    pub kind: SourceKind,
    pub name: Text,
    pub optional: bool,
    pub mark: Option<Mark>,
}

#[derive(Clone, Default)]
pub struct HealthCheck {
    pub api_version: Text,
    pub kind: Text,
    pub namespace: Text,
    pub name: Text,
}

/// Fields, as JSON pointers, that are left to others once an object exists.
#[derive(Clone, Default)]
pub struct IgnoreRule {
    pub paths: Vec<Text>,
    pub target: Selector,
}

decode_fields!(CommonMetadata, |fields| CommonMetadata {
    labels: fields.get("labels")?,
    annotations: fields.get("annotations")?
});
decode_fields!(IgnoreRule, |fields| IgnoreRule { paths: fields.get("paths")?, target: fields.get("target")? });
decode_fields!(HealthCheck, |fields| HealthCheck {
    api_version: fields.get("apiVersion")?,
    kind: fields.get("kind")?,
    namespace: fields.get("namespace")?,
    name: fields.get("name")?,
});
decode_fields!(PostBuild, |fields| {
    let strategy: Scalar = fields.get("substituteStrategy")?;
    if !["", "WithVariables", "Always"].contains(&strategy.text.as_str()) {
        return Err(problem!("substituteStrategy is either WithVariables or Always").at(&strategy.mark));
    }
    PostBuild {
        substitute: fields.get("substitute")?,
        sources: fields.get("substituteFrom")?,
        always: strategy.text == "Always",
    }
});
decode_fields!(SourceRef, |fields| {
    let kind = SourceKind::parse(&fields.get::<Text>("kind")?);
    let name: Text = fields.get("name")?;
    let kind = match kind {
        Some(kind) if !name.is_empty() => kind,
        _ => {
            return Err(problem!("a source of variables has a name, and is a ConfigMap or a Secret").at(&fields.mark()));
        }
    };
    SourceRef { kind, name, optional: fields.get("optional")?, mark: fields.mark() }
});

impl SourceKind {
    pub fn parse(kind: &str) -> Option<Self> {
        [Self::ConfigMap, Self::Secret].into_iter().find(|known| known.name() == kind)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ConfigMap => "ConfigMap",
            Self::Secret => "Secret",
        }
    }
}

pub fn is_kustomization(node: &Node) -> bool {
    node.text_at(&["kind"]) == "Kustomization" && node.text_at(&["apiVersion"]).split('/').next() == Some(GROUP)
}

/// Each field, and what happens instead.
const UNHONOURED: [(&str, &str); 2] = [
    ("serviceAccountName", "the objects are applied as you; to use the account's rights, pass --as"),
    ("healthCheckExprs", "custom resources are judged by their Ready condition"),
];

/// These say when Flux runs and what it does on deletion, so they never change a result.
const IRRELEVANT: [&str; 4] = ["retryInterval", "dependsOn", "suspend", "deletionPolicy"];

impl Spec {
    pub fn read(object: &Node) -> Result<Self> {
        let identity = Self::outline(object);
        let subject = identity.to_string();
        Self::read_spec(object, identity).map_err(|error| error.at(object.mark()).about(subject))
    }

    fn read_spec(object: &Node, identity: Self) -> Result<Self> {
        let Some(written) = object.get("spec") else { return Err(problem!("the Kustomization has no spec")) };
        let node = yaml::normalize(written, Dialect::Manifest)?;
        Fields::read(&node, Mode::Lenient, |fields| Self::from_fields(fields, Self { node: node.clone(), ..identity }))
    }

    /// Only who it is and where it leads. That can be told even of one that [`read`](Self::read)
    /// would refuse, such as one whose parent has yet to substitute a variable in it.
    pub fn outline(object: &Node) -> Self {
        let text = |path: &[&str]| Text::from(object.text_at(path));
        let scalar = |node: &Node| Scalar::string(node.text()).at(node.mark());
        let namespace = match object.text_at(&["metadata", "namespace"]) {
            "" => FLUX_NAMESPACE,
            written => written,
        };
        let source_namespace = match object.text_at(&["spec", "sourceRef", "namespace"]) {
            "" => namespace,
            written => written,
        };
        Self {
            name: text(&["metadata", "name"]),
            namespace: namespace.into(),
            mark: object.mark().cloned(),
            path: object.at(&["spec", "path"]).map(scalar).unwrap_or_default(),
            source_kind: text(&["spec", "sourceRef", "kind"]),
            source_namespace: source_namespace.into(),
            source_name: text(&["spec", "sourceRef", "name"]),
            components: object.items_at(&["spec", "components"]).iter().map(scalar).collect(),
            ..Self::default()
        }
    }

    fn from_fields(fields: &mut Fields<'_>, identity: Self) -> Result<Self> {
        fn strict<T: Decode>(fields: &mut Fields<'_>, name: &'static str) -> Result<T> {
            decode(&fields.get(name)?, Mode::Strict)
        }
        let decryption: Node = fields.get("decryption")?;
        let default_timeout = fields.node("interval").and_then(|interval| default_timeout(interval.text()));
        let timeout =
            read_timeout(&fields.get("timeout")?)?.or(default_timeout).map(|timeout| timeout.max(SHORTEST_TIMEOUT));
        let mut spec = Self {
            path: strict(fields, "path")?,
            target_namespace: strict(fields, "targetNamespace")?,
            name_prefix: strict(fields, "namePrefix")?,
            name_suffix: strict(fields, "nameSuffix")?,
            patches: strict(fields, "patches")?,
            images: strict(fields, "images")?,
            components: strict(fields, "components")?,
            ignore_missing_components: strict(fields, "ignoreMissingComponents")?,
            build_metadata: strict(fields, "buildMetadata")?,
            common_metadata: strict(fields, "commonMetadata")?,
            decrypts: decryption.text_at(&["provider"]) == "sops",
            post_build: strict(fields, "postBuild")?,
            prune: strict(fields, "prune")?,
            force: strict(fields, "force")?,
            wait: strict(fields, "wait")?,
            timeout,
            health_checks: strict(fields, "healthChecks")?,
            ignore: strict(fields, "ignore")?,
            ..identity
        };
        if let Some(patch) = spec.patches.iter().find(|patch| !patch.path.text.is_empty()) {
            return Err(
                problem!("a patch of a Flux Kustomization is written inline, and has no path").at(&patch.path.mark)
            );
        }
        for (name, instead) in UNHONOURED {
            if let Some(value) = fields.node(name) {
                spec.unhonoured_fields.push(problem!("spec.{name} is not honoured: {instead}").at(value.mark()));
            }
        }
        if let Some(value) = fields.node("kubeConfig") {
            let instead = "Flux applies this to another cluster; the objects go to the cluster of your context";
            spec.warnings.push(problem!("spec.kubeConfig is not honoured: {instead}").at(value.mark()));
        }
        // Asking for a field makes it known. `sourceRef` is in the outline already.
        for name in IRRELEVANT.into_iter().chain(["sourceRef"]) {
            fields.node(name);
        }
        let notice = |key: &Scalar| {
            problem!("spec.{} is not a field of Flux 2.9, and is ignored", key.text)
                .at(&key.mark)
                .help_if(suggestion(&key.text, fields.known()))
        };
        spec.warnings.extend(fields.unknown().map(notice));
        Ok(spec)
    }

    /// `path`, relative to the root of the source; empty for the root itself.
    pub fn relative_path(&self) -> PathBuf {
        clean(&Path::new("/").join(&self.path.text)).components().skip(1).collect()
    }

    /// Whether its `path` is inside an artifact, and not inside a repository.
    pub fn is_from_artifact(&self) -> bool {
        self.source_kind == "ExternalArtifact"
    }

    pub fn is_same_object(&self, other: &Spec) -> bool {
        self.name == other.name && self.namespace == other.namespace
    }

    /// The file that defines it; `None` for one from a cluster.
    pub fn file(&self) -> Option<&Path> {
        self.mark.as_ref().map(Mark::path)
    }
}

/// Flux raises a shorter one to this, also one that is written.
const SHORTEST_TIMEOUT: Duration = Duration::from_secs(30);

fn read_timeout(timeout: &Scalar) -> Result<Option<Duration>> {
    if timeout.text.is_empty() {
        return Ok(None);
    }
    let duration = parse_duration(&timeout.text);
    duration.map(Some).ok_or_else(|| problem!("timeout is a duration such as 90s or 5m").at(&timeout.mark))
}

/// Flux stops waiting a little before its next run is due.
fn default_timeout(interval: &str) -> Option<Duration> {
    const MARGIN: Duration = Duration::from_secs(30);
    Some(parse_duration(interval)?.saturating_sub(MARGIN))
}

fn parse_duration(text: &str) -> Option<Duration> {
    text.parse::<jiff::SignedDuration>().ok()?.try_into().ok()
}

impl std::fmt::Display for Spec {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Flux Kustomization {}/{}", self.namespace, self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_timeout_is_as_written_or_else_from_the_interval() {
        for (spec, seconds) in [
            (serde_json::json!({"interval": "10m"}), Some(570)),
            (serde_json::json!({"interval": "1h0m0s"}), Some(3570)),
            (serde_json::json!({"interval": "1.5m"}), Some(60)),
            (serde_json::json!({"interval": "45s"}), Some(30)),
            (serde_json::json!({"interval": "500ms"}), Some(30)),
            (serde_json::json!({"interval": "10m", "timeout": "45s"}), Some(45)),
            (serde_json::json!({"interval": "10m", "timeout": "2s"}), Some(30)),
            (serde_json::json!({"interval": "${INTERVAL}"}), None),
            (serde_json::json!({"path": "./"}), None),
        ] {
            let read = Spec::read(&yaml::from_json(&serde_json::json!({"spec": spec}))).unwrap();
            assert_eq!(read.timeout, seconds.map(Duration::from_secs), "{spec}");
            assert!(read.warnings.is_empty(), "{spec}");
        }
    }
}
