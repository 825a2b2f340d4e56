//! A Flux Kustomization, as of Flux 2.9.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::readiness::{Condition, HealthRule};
use super::source::{SourceName, inner_path};
use crate::diagnostic::{ALLOW_ANNOTATION, Code, Diagnostic, Mark, Result, problem, suggestion};
use crate::kustomize::{Gvk, Id, Image, PatchSource, Selector};
use crate::yaml::decode::{Fields, Mode, decode, decode_fields};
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
    pub metadata: Node,
    pub path: Scalar,
    pub source: SourceName,
    pub source_mark: Option<Mark>,
    pub depends_on: Vec<Dependency>,
    pub suspend: bool,
    /// Set by a `kubeConfig`, and equal for two that send their objects to the same other cluster.
    pub destination: Option<Text>,
    /// Its [`ALLOW_ANNOTATION`].
    pub allowed_codes: Text,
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
    pub health_rules: Vec<HealthRule>,
    pub ignore: Vec<IgnoreRule>,
    /// The render's warnings: of fields that may change the objects, or where they go.
    pub warnings: Vec<Diagnostic>,
    /// Fields that change how Flux applies, and that we do not honour.
    pub unhonoured_fields: Vec<Diagnostic>,
}

/// What tells a Kustomization from the others of its cluster.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name {
    pub namespace: Text,
    pub name: Text,
}

/// An entry of `dependsOn`.
#[derive(Clone)]
pub struct Dependency {
    pub name: Name,
    pub mark: Option<Mark>,
    /// `readyExpr`
    pub ready_when: Option<Condition>,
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

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

impl Dependency {
    fn read(entry: &Node, own_namespace: &str) -> Self {
        let SourceName { namespace, name, .. } = SourceName::read(entry, own_namespace);
        Self {
            name: Name { namespace, name },
            mark: entry.get("name").unwrap_or(entry).mark().cloned(),
            ready_when: Condition::in_field(entry, "readyExpr"),
        }
    }
}

impl HealthCheck {
    pub fn name_in(&self, spec: &Spec) -> Name {
        let namespace = if self.namespace.is_empty() { &spec.namespace } else { &self.namespace };
        Name { namespace: namespace.clone(), name: self.name.clone() }
    }
}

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

/// Whether an object has one of Flux's switches, such as `prune: disabled`, as a label or an annotation.
pub fn has_switch(object: &Node, name: &str, value: &str) -> bool {
    let key = format!("{GROUP}/{name}");
    ["labels", "annotations"].iter().any(|field| object.text_at(&["metadata", field, &key]).eq_ignore_ascii_case(value))
}

/// The fields that are read elsewhere or never change a result, each with the fields that it has.
const ONLY_SPELT_HERE: [(&str, &[&str]); 8] = [
    ("sourceRef", &["apiVersion", "kind", "name", "namespace"]),
    ("dependsOn", &["name", "namespace", "readyExpr"]),
    ("decryption", &["provider", "secretRef", "serviceAccountName"]),
    ("kubeConfig", &["configMapRef", "secretRef"]),
    ("healthCheckExprs", &["apiVersion", "kind", "current", "inProgress", "failed"]),
    ("retryInterval", &[]),
    ("suspend", &[]),
    ("deletionPolicy", &[]),
];

const TOP_FIELDS: [&str; 6] = ["apiVersion", "kind", "metadata", "spec", "status", "sops"];

fn unknown_field<'a>(parent: &str, key: &Scalar, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    problem!("{parent}.{} is not a field of Flux 2.9", key.text)
        .code(Code::UnknownField)
        .at(&key.mark)
        .help_if(suggestion(&key.text, known))
        .help("it is ignored here, and the API server refuses it")
}

fn unknown_fields(fields: &mut Fields<'_>) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (field, known) in ONLY_SPELT_HERE {
        let Some(value) = fields.node(field) else { continue };
        for (key, _) in value.items().iter().chain([value]).flat_map(Node::entries) {
            if !known.contains(&key.text.as_str()) {
                warnings.push(unknown_field(&format!("spec.{field}"), key, known.iter().copied()));
            }
        }
    }
    warnings.extend(fields.unknown().map(|key| unknown_field("spec", key, fields.known())));
    warnings
}

impl Spec {
    pub fn read(object: &Node) -> Result<Self> {
        let identity = Self::outline(object);
        let subject = identity.to_string();
        Self::read_spec(object, identity)
            .map_err(|error| error.at(object.mark()).about(subject).code(Code::InvalidSpec))
    }

    fn read_spec(object: &Node, identity: Self) -> Result<Self> {
        let Some(written) = object.get("spec") else { return Err(problem!("the Kustomization has no spec")) };
        let node = yaml::normalize(written, Dialect::Manifest)?;
        let mut spec =
            Self::from_fields(&mut Fields::of(&node, Mode::Exact)?, Self { node: node.clone(), ..identity })?;
        for (key, _) in object.entries().iter().filter(|(key, _)| !TOP_FIELDS.contains(&key.text.as_str())) {
            let warning = problem!("{} is not a field of a Flux Kustomization", key.text).code(Code::UnknownField);
            spec.warnings.push(warning.at(&key.mark).help("if it belongs to `spec`, indent it"));
        }
        Ok(spec)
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
        Self {
            name: text(&["metadata", "name"]),
            namespace: namespace.into(),
            mark: object.mark().cloned(),
            metadata: object.get("metadata").cloned().unwrap_or_default(),
            path: object.at(&["spec", "path"]).map(scalar).unwrap_or_default(),
            source: SourceName::read(object.at(&["spec", "sourceRef"]).unwrap_or(&Node::null()), namespace),
            source_mark: object.at(&["spec", "sourceRef"]).and_then(Node::mark).cloned(),
            depends_on: object
                .items_at(&["spec", "dependsOn"])
                .iter()
                .map(|entry| Dependency::read(entry, namespace))
                .collect(),
            destination: object
                .at(&["spec", "kubeConfig"])
                .map(|config| format!("{namespace} {}", yaml::to_json(config)).into()),
            suspend: object.text_at(&["spec", "suspend"]) == "true",
            allowed_codes: text(&["metadata", "annotations", ALLOW_ANNOTATION]),
            components: object.items_at(&["spec", "components"]).iter().map(scalar).collect(),
            ..Self::default()
        }
    }

    fn from_fields(fields: &mut Fields<'_>, identity: Self) -> Result<Self> {
        let decryption: Node = fields.get("decryption")?;
        let default_timeout = fields.node("interval").and_then(|interval| default_timeout(interval.text()));
        let timeout = read_timeout(&decode(&fields.get("timeout")?, Mode::Lenient)?)?.or(default_timeout);
        let timeout = timeout.map(|timeout| timeout.max(SHORTEST_TIMEOUT));
        let mut spec = Self {
            path: fields.get("path")?,
            target_namespace: fields.get("targetNamespace")?,
            name_prefix: fields.get("namePrefix")?,
            name_suffix: fields.get("nameSuffix")?,
            patches: fields.get("patches")?,
            images: fields.get("images")?,
            components: fields.get("components")?,
            ignore_missing_components: fields.get("ignoreMissingComponents")?,
            build_metadata: fields.get("buildMetadata")?,
            common_metadata: fields.get("commonMetadata")?,
            decrypts: decryption.text_at(&["provider"]) == "sops",
            post_build: fields.get("postBuild")?,
            prune: fields.get("prune")?,
            force: fields.get("force")?,
            wait: fields.get("wait")?,
            timeout,
            health_checks: fields.get("healthChecks")?,
            health_rules: fields.get::<Vec<Node>>("healthCheckExprs")?.iter().map(HealthRule::read).collect(),
            ignore: fields.get("ignore")?,
            ..identity
        };
        if let Some(patch) = spec.patches.iter().find(|patch| !patch.path.text.is_empty()) {
            return Err(
                problem!("a patch of a Flux Kustomization is written inline, and has no path").at(&patch.path.mark)
            );
        }
        if let Some(value) = fields.node("serviceAccountName") {
            let instead = "the objects are applied as you; to use the account's rights, pass `--as`";
            let warning = problem!("spec.serviceAccountName is not honoured: {instead}").code(Code::UnhonouredField);
            spec.unhonoured_fields.push(warning.at(value.mark()));
        }
        if let Some(value) = fields.node("kubeConfig") {
            let instead = "Flux applies this to another cluster; the objects go to the cluster of your context";
            spec.warnings.push(
                problem!("spec.kubeConfig is not honoured: {instead}").code(Code::UnhonouredField).at(value.mark()),
            );
        }
        spec.warnings.extend(unknown_fields(fields));
        Ok(spec)
    }

    /// `path`, relative to the root of the source; empty for the root itself.
    pub fn relative_path(&self) -> PathBuf {
        inner_path(&self.path.text)
    }

    pub fn id(&self) -> Name {
        Name { namespace: self.namespace.clone(), name: self.name.clone() }
    }

    /// The objects of `healthChecks`.
    pub fn checked_objects(&self) -> Vec<Id> {
        let id = |check: &HealthCheck| {
            let api_version = if check.api_version.is_empty() { "apps/v1" } else { &check.api_version };
            let Name { namespace, name } = check.name_in(self);
            Id { gvk: Gvk::new(api_version, &check.kind), name, namespace, cluster_scoped: false }
        };
        self.health_checks.iter().map(id).collect()
    }

    /// Whether kustomize gives other objects with it than without.
    pub fn changes_build(&self) -> bool {
        let has_text =
            [&self.target_namespace, &self.name_prefix, &self.name_suffix].iter().any(|field| !field.text.is_empty());
        has_text || !(self.patches.is_empty() && self.images.is_empty() && self.components.is_empty())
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

/// Whether it has the form that Flux's schemas ask for, such as `1h30m`.
pub fn is_go_duration(text: &str) -> bool {
    let mut units = text.split(|c: char| c.is_ascii_digit() || c == '.').filter(|unit| !unit.is_empty());
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.ends_with(['s', 'm', 'h'])
        && units.all(|unit| ["ms", "s", "m", "h"].contains(&unit))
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
