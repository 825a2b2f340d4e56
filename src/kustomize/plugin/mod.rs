//! The entries of `generators`, `transformers` and `validators`: objects that configure a built-in
//! step or a function.

pub mod function;

use std::sync::Arc;

use self::function::Function;
use crate::diagnostic::{Diagnostic, Result, problem, suggestion};
use crate::kustomize::field::spec::FieldSpec;
use crate::kustomize::generate::helm::{Chart, HelmGlobals};
use crate::kustomize::generate::{Behavior, Generator, Kind};
use crate::kustomize::object::Object;
use crate::kustomize::object::origin::Origin;
use crate::kustomize::site::Site;
use crate::kustomize::transform::{
    Affix, Images, Labels, Namespace, Patch, PatchSource, Replacement, Transformer, ValueAdd,
};
use crate::yaml::decode::{Fields, Mode};
use crate::yaml::{self, Dialect, Node, Scalar, Text};

// These two lists serve only to suggest a kind for one that is misspelt.
const GENERATORS: [&str; 4] =
    ["ConfigMapGenerator", "SecretGenerator", "HelmChartInflationGenerator", "IAMPolicyGenerator"];
const TRANSFORMERS: [&str; 14] = [
    "AnnotationsTransformer",
    "HashTransformer",
    "ImageTagTransformer",
    "LabelTransformer",
    "NamespaceTransformer",
    "PatchJson6902Transformer",
    "PatchStrategicMergeTransformer",
    "PatchTransformer",
    "PrefixSuffixTransformer",
    "PrefixTransformer",
    "ReplacementTransformer",
    "ReplicaCountTransformer",
    "SuffixTransformer",
    "ValueAddTransformer",
];

pub fn is_builtin(config: &Object) -> bool {
    config.id.gvk.group.is_empty() && config.id.gvk.version == "builtin"
}

/// The origin of what the plugin does, when origins are wanted.
pub fn origin(config: &Object) -> Option<Arc<Origin>> {
    config.history.origin.as_ref().map(|origin| origin.configuring(&config.id))
}

/// Runs `read` on the fields of a plugin's configuration. Errors come back naming that object.
fn read_fields<T>(config: &Object, read: impl FnOnce(&mut Fields<'_>) -> Result<T>) -> Result<T> {
    let node = yaml::printed(&config.node, Dialect::Manifest).map_err(|error| config.blame(error))?;
    Fields::read(&node, Mode::Lenient, read).map_err(|error| config.blame(error))
}

fn unknown(config: &Object, role: &str, known: &[&str]) -> Diagnostic {
    problem!("there is no built-in {role} {}", config.id.gvk.kind)
        .help_if(suggestion(&config.id.gvk.kind, known.iter().copied()))
}

pub fn generate(config: &Object, site: &Site<'_>) -> Result<Vec<(Object, Behavior)>> {
    if !is_builtin(config) {
        return Function::new(config, site)?.generate(site);
    }
    read_fields(config, |fields| match config.id.gvk.kind.as_str() {
        "ConfigMapGenerator" => Ok(vec![run_generator(Kind::ConfigMap, config, fields, site)?]),
        "SecretGenerator" => Ok(vec![run_generator(Kind::Secret, config, fields, site)?]),
        "HelmChartInflationGenerator" => {
            let objects = Chart::read(fields)?.inflate(site, &HelmGlobals::read(fields)?, "")?;
            Ok(objects.into_iter().map(|object| (object, Behavior::Create)).collect())
        }
        "IAMPolicyGenerator" => Ok(vec![(Object::new(workload_identity(fields)?, site.schema), Behavior::Create)]),
        _ => Err(unknown(config, "generator", &GENERATORS)),
    })
}

/// The object takes its name and namespace from the plugin's `metadata`, unless they are given.
fn run_generator(kind: Kind, config: &Object, fields: &mut Fields<'_>, site: &Site<'_>) -> Result<(Object, Behavior)> {
    let mut generator = Generator::read(fields, kind)?;
    if generator.name.text.is_empty() {
        generator.name = Scalar::string(config.id.name.clone());
    }
    if generator.namespace.text.is_empty() {
        generator.namespace = Scalar::string(config.id.namespace.clone());
    }
    Ok((generator.generate(site)?, generator.behavior))
}

/// A ServiceAccount tied to a Google service account.
fn workload_identity(fields: &mut Fields<'_>) -> Result<Node> {
    if fields.get::<Text>("cloud")? != "gke" {
        return Err(problem!("the only cloud that IAMPolicyGenerator knows is gke"));
    }
    let google: Node = fields.get("serviceAccount")?;
    let mut metadata: Node = fields.get("kubernetesService")?;
    let address = format!("{}@{}.iam.gserviceaccount.com", google.text_at(&["name"]), google.text_at(&["projectId"]));
    metadata
        .make_map()
        .entries_mut()
        .retain(|(key, value)| ["name", "namespace"].contains(&key.text.as_str()) && !value.text().is_empty());
    metadata.make_map_at(&["annotations"]).insert("iam.gke.io/gcp-service-account", Node::string(address));
    Ok(Node::from_iter([
        ("apiVersion", Node::string("v1")),
        ("kind", Node::string("ServiceAccount")),
        ("metadata", metadata),
    ]))
}

pub fn transformer(config: &Object, site: &Site<'_>) -> Result<Transformer> {
    if !is_builtin(config) {
        return Function::new(config, site).map(Transformer::Function);
    }
    read_fields(config, |fields| builtin_transformer(config, fields, site))
}

fn builtin_transformer(config: &Object, fields: &mut Fields<'_>, site: &Site<'_>) -> Result<Transformer> {
    let specs: Option<Vec<FieldSpec>> = fields.get("fieldSpecs")?;
    let has_specs = specs.is_some();
    let specs = specs.unwrap_or_default();
    Ok(match config.id.gvk.kind.as_str() {
        "AnnotationsTransformer" => Transformer::Labels(Labels { pairs: fields.get("annotations")?, specs }),
        "LabelTransformer" => Transformer::Labels(Labels { pairs: fields.get("labels")?, specs }),
        "HashTransformer" => Transformer::Hash,
        "ImageTagTransformer" => Transformer::Images(Images::new(fields.get("imageTag")?, specs)?),
        "NamespaceTransformer" => {
            let mark = config.node.at(&["metadata", "namespace"]).and_then(Node::mark);
            Transformer::Namespace(Namespace::read(
                fields,
                Scalar::string(config.id.namespace.clone()).at(mark),
                specs,
            )?)
        }
        "PatchJson6902Transformer" => {
            let source = PatchSource {
                path: fields.get("path")?,
                text: fields.get("jsonOp")?,
                target: fields.get("target")?,
                mark: fields.mark(),
                ..PatchSource::default()
            };
            Transformer::patch(Patch::json_6902(&source, site)?)
        }
        "PatchStrategicMergeTransformer" => {
            let paths: Vec<Scalar> = fields.get("paths")?;
            Transformer::patch(Patch::strategic_merge(&paths, &fields.get("patches")?, site)?)
        }
        "PatchTransformer" => Transformer::patch(Patch::new(&PatchSource::read(fields)?, site)?),
        "PrefixSuffixTransformer" | "PrefixTransformer" | "SuffixTransformer" if !has_specs => {
            return Err(problem!("fieldSpecs is required"));
        }
        "PrefixSuffixTransformer" => Transformer::Affix(Affix {
            prefix: Some(fields.get("prefix")?),
            suffix: Some(fields.get("suffix")?),
            specs,
        }),
        "PrefixTransformer" => Transformer::Affix(Affix::prefix(fields.get("prefix")?, specs)),
        "SuffixTransformer" => Transformer::Affix(Affix::suffix(fields.get("suffix")?, specs)),
        "ReplacementTransformer" => {
            let entries: Vec<Replacement> = fields.get("replacements")?;
            Transformer::Replacements(Replacement::load(&entries, site)?)
        }
        "ReplicaCountTransformer" => Transformer::Replicas(fields.get("replica")?, specs),
        "ValueAddTransformer" => Transformer::ValueAdd(ValueAdd::read(fields, site)?),
        _ => return Err(unknown(config, "transformer", &TRANSFORMERS)),
    })
}
