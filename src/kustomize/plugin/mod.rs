//! The entries of `generators`, `transformers` and `validators`: objects that configure a built-in
//! step or a function.

pub mod function;

use std::sync::Arc;

use self::function::Function;
use crate::diagnostic::{Diagnostic, Result, problem, suggestion};
use crate::kustomize::field::spec::FieldSpec;
use crate::kustomize::generate::helm::{Chart, HelmGlobals};
use crate::kustomize::generate::{Behavior, Generator, Kind};
use crate::kustomize::layer::Site;
use crate::kustomize::object::Object;
use crate::kustomize::object::origin::Origin;
use crate::kustomize::transform::{
    Affix, Images, Labels, Namespace, Patch, PatchSource, Replacement, Replicas, Transformer, ValueAdd,
};
use crate::yaml::decode::{Fields, Mode};
use crate::yaml::{self, Dialect, Node, Scalar, Text};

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

pub fn origin(config: &Object) -> Option<Arc<Origin>> {
    config.history.origin.as_ref().map(|origin| origin.configuring(&config.id))
}

fn read<T>(config: &Object, read: impl FnOnce(&mut Fields<'_>) -> Result<T>) -> Result<T> {
    let node = yaml::printed(&config.node, Dialect::Manifest);
    node.and_then(|node| Fields::read(&node, Mode::Lenient, read)).map_err(|error| config.blame(error))
}

fn unknown(config: &Object, role: &str, known: &[&str]) -> Diagnostic {
    problem!("there is no built-in {role} {}", config.id.gvk.kind)
        .help_if(suggestion(&config.id.gvk.kind, known.iter().copied()))
}

pub fn generate(config: &Object, site: &Site<'_>) -> Result<Vec<(Object, Behavior)>> {
    if !is_builtin(config) {
        return Function::new(config, site)?.generate(site);
    }
    let create = |objects: Vec<Object>| objects.into_iter().map(|object| (object, Behavior::Create)).collect();
    read(config, |fields| match config.id.gvk.kind.as_str() {
        name @ ("ConfigMapGenerator" | "SecretGenerator") => {
            let mut generator =
                Generator::read(fields, if name == "SecretGenerator" { Kind::Secret } else { Kind::ConfigMap })?;
            for (own, fallback) in
                [(&mut generator.name, &config.id.name), (&mut generator.namespace, &config.id.namespace)]
            {
                if own.text.is_empty() {
                    *own = Scalar::string(fallback.clone());
                }
            }
            Ok(vec![(generator.generate(site)?, generator.behavior)])
        }
        "HelmChartInflationGenerator" => {
            Chart::read(fields)?.inflate(site, &HelmGlobals::read(fields)?, "").map(create)
        }
        "IAMPolicyGenerator" => Ok(create(vec![Object::new(workload_identity(fields)?, site.schema)])),
        _ => Err(unknown(config, "generator", &GENERATORS)),
    })
}

/// A ServiceAccount tied to a Google service account.
fn workload_identity(fields: &mut Fields<'_>) -> Result<Node> {
    if fields.get::<Text>("cloud")? != "gke" {
        return Err(problem!("the only cloud that IAMPolicyGenerator knows is gke"));
    }
    let (google, mut metadata): (Node, Node) = (fields.get("serviceAccount")?, fields.get("kubernetesService")?);
    let address = format!("{}@{}.iam.gserviceaccount.com", google.text_at(&["name"]), google.text_at(&["projectId"]));
    metadata
        .make_map()
        .entries_mut()
        .retain(|(key, value)| ["name", "namespace"].contains(&key.text.as_str()) && !value.text().is_empty());
    metadata.make_map().map_at("annotations").insert("iam.gke.io/gcp-service-account", Node::string(address));
    Ok([("apiVersion", Node::string("v1")), ("kind", Node::string("ServiceAccount")), ("metadata", metadata)]
        .into_iter()
        .collect())
}

pub fn transformer(config: &Object, site: &Site<'_>) -> Result<Transformer> {
    if !is_builtin(config) {
        return Function::new(config, site).map(Transformer::Function);
    }
    read(config, |fields| {
        let given: Option<Vec<FieldSpec>> = fields.get("fieldSpecs")?;
        let specs = given.clone().unwrap_or_default();
        Ok(match config.id.gvk.kind.as_str() {
            "AnnotationsTransformer" => Transformer::Labels(Labels { pairs: fields.get("annotations")?, specs }),
            "LabelTransformer" => Transformer::Labels(Labels { pairs: fields.get("labels")?, specs }),
            "HashTransformer" => Transformer::Hash,
            "ImageTagTransformer" => Transformer::Images(Images::new(fields.get("imageTag")?, specs)?),
            "NamespaceTransformer" => Transformer::Namespace(Namespace::read(fields, &config.id.namespace, specs)?),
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
            "PatchStrategicMergeTransformer" => Transformer::patch(Patch::strategic_merge(
                &fields.get::<Vec<_>>("paths")?,
                &fields.get("patches")?,
                site,
            )?),
            "PatchTransformer" => Transformer::patch(Patch::new(&PatchSource::read(fields)?, site)?),
            "PrefixSuffixTransformer" | "PrefixTransformer" | "SuffixTransformer" if given.is_none() => {
                return Err(problem!("fieldSpecs is required"));
            }
            kind @ ("PrefixSuffixTransformer" | "PrefixTransformer" | "SuffixTransformer") => {
                let mut affix =
                    |field, ignored_by| if kind == ignored_by { Ok(None) } else { fields.get(field).map(Some) };
                Transformer::Affix(Affix {
                    prefix: affix("prefix", "SuffixTransformer")?,
                    suffix: affix("suffix", "PrefixTransformer")?,
                    specs,
                })
            }
            "ReplacementTransformer" => {
                Transformer::Replacements(Replacement::load(&fields.get::<Vec<_>>("replacements")?, site)?)
            }
            "ReplicaCountTransformer" => Transformer::Replicas(fields.get::<Replicas>("replica")?, specs),
            "ValueAddTransformer" => Transformer::ValueAdd(ValueAdd::read(fields, site)?),
            _ => return Err(unknown(config, "transformer", &TRANSFORMERS)),
        })
    })
}
