//! The transformers, and the order in which a kustomization's fields turn into them.

mod affix;
mod images;
mod labels;
mod namespace;
mod patch;
mod replacement;
mod replicas;
mod value_add;

use std::sync::Arc;

pub use affix::Affix;
pub use images::{Image, Images};
pub use labels::{LabelSet, Labels};
pub use namespace::Namespace;
pub use patch::{Patch, PatchSource, is_inline};
pub use replacement::Replacement;
pub use replicas::Replicas;
pub use value_add::ValueAdd;

use crate::diagnostic::{Diagnostic, Result, problem};
use crate::kustomize::cache::{Memo, Retention};
use crate::kustomize::field::config::{Config, Section};
use crate::kustomize::field::spec::FieldSpec;
use crate::kustomize::finish::add_suffix;
use crate::kustomize::kustomization::Kustomization;
use crate::kustomize::layer::Site;
use crate::kustomize::object::origin::Origin;
use crate::kustomize::object::set::ObjectSet;
use crate::kustomize::object::{Object, flatten_metadata};
use crate::kustomize::plugin::function::Function;
use crate::yaml::{self, Dialect, Node, Scalar};

pub enum Transformer {
    Patch(Box<Patch>),
    Namespace(Namespace),
    Affix(Affix),
    Labels(Labels),
    Replicas(Replicas, Vec<FieldSpec>),
    Images(Images),
    Replacements(Vec<Replacement>),
    ValueAdd(ValueAdd),
    Hash,
    Function(Function),
    /// A transformer that must change nothing, and the object that configured it.
    Validator(Box<Transformer>, Object),
}

/// What a transformer did to each object, and whether it chose that object.
type Results = Memo<(Object, bool)>;

pub struct Step {
    transformer: Transformer,
    origin: Option<Arc<Origin>>,
    results: Results,
}

impl Step {
    pub fn new(transformer: Transformer, origin: Option<Arc<Origin>>, retention: Retention) -> Self {
        Self { transformer, origin, results: Memo::new(retention) }
    }

    pub fn runs_a_program(&self) -> bool {
        matches!(self.transformer, Transformer::Function(_) | Transformer::Validator(..))
    }
}

/// The transformers that a kustomization's own fields ask for, in kustomize's order, each with the
/// name that origins give it.
pub fn from_fields(file: &Kustomization, config: &Config, site: &Site<'_>) -> Result<Vec<(&'static str, Transformer)>> {
    let specs = |section| config[section].to_vec();
    let given = |scalar: &Scalar| (!scalar.text.is_empty()).then(|| scalar.clone());
    let mut steps = Vec::new();
    if !file.merge_patches.is_empty() {
        steps.push((
            "PatchStrategicMergeTransformer",
            Transformer::patch(Patch::strategic_merge(&file.merge_patches, &Scalar::default(), site)?),
        ));
    }
    for source in &file.patches {
        steps.push(("PatchTransformer", Transformer::patch(Patch::new(source, site)?)));
    }
    if let Some(name) = given(&file.namespace) {
        steps.push(("NamespaceTransformer", Transformer::Namespace(Namespace::new(name, specs(Section::Namespace)))));
    }
    if let prefix @ Some(_) = given(&file.name_prefix) {
        steps.push((
            "PrefixTransformer",
            Transformer::Affix(Affix { prefix, suffix: None, specs: specs(Section::NamePrefix) }),
        ));
    }
    if let suffix @ Some(_) = given(&file.name_suffix) {
        steps.push((
            "SuffixTransformer",
            Transformer::Affix(Affix { prefix: None, suffix, specs: specs(Section::NameSuffix) }),
        ));
    }
    for labels in &file.labels {
        steps.push(("LabelTransformer", Transformer::Labels(labels.resolve(config)?)));
    }
    if !file.labels.is_empty() || !file.common_labels.is_empty() {
        steps.push((
            "LabelTransformer",
            Transformer::Labels(Labels { pairs: file.common_labels.clone(), specs: specs(Section::CommonLabels) }),
        ));
    }
    if !file.common_annotations.is_empty() {
        let annotations = Labels { pairs: file.common_annotations.clone(), specs: specs(Section::CommonAnnotations) };
        steps.push(("AnnotationsTransformer", Transformer::Labels(annotations)));
    }
    for source in &file.json_patches {
        steps.push(("PatchJson6902Transformer", Transformer::patch(Patch::json_6902(source, site)?)));
    }
    for replicas in &file.replicas {
        steps.push(("ReplicaCountTransformer", Transformer::Replicas(replicas.clone(), specs(Section::Replicas))));
    }
    for image in &file.images {
        steps.push(("ImageTagTransformer", Transformer::Images(Images::new(image.clone(), specs(Section::Images))?)));
    }
    if !file.replacements.is_empty() {
        steps.push(("ReplacementTransformer", Transformer::Replacements(Replacement::load(&file.replacements, site)?)));
    }
    Ok(steps)
}

/// Runs the steps, and gives a warning for each patch whose target chose nothing.
pub fn run(steps: &mut [Step], set: &mut ObjectSet, site: &Site<'_>) -> Result<Vec<Diagnostic>> {
    let mut idle = Vec::new();
    for Step { transformer, origin, results } in steps {
        if !transformer.apply(set, site, results)? {
            idle.push(&*transformer);
        }
        results.sweep();
        if let Some(origin) = origin {
            set.edit_all(|object| {
                let history = object.history_mut();
                match history.origin {
                    None => history.origin = Some(Arc::clone(origin)),
                    Some(_) => history.transformations.push(Arc::clone(origin)),
                }
                Ok(())
            })?;
        }
    }
    Ok(idle
        .into_iter()
        .filter_map(
            |transformer| if let Transformer::Patch(patch) = transformer { patch.idle_warning(set) } else { None },
        )
        .collect())
}

impl Transformer {
    pub fn patch(patch: Patch) -> Self {
        Self::Patch(Box::new(patch))
    }

    /// Gives `false` for a patch that chose no object.
    fn apply(&self, set: &mut ObjectSet, site: &Site<'_>, results: &mut Results) -> Result<bool> {
        let mut each = |set: &mut ObjectSet, change: &dyn Fn(&mut Object) -> Result<()>| {
            set.edit_all(|object| results.edit(object, |object| change(object).map(|()| true)).map(drop))
        };
        match self {
            Self::Patch(patch) => return patch.apply(set, site.schema, results),
            Self::Namespace(namespace) => {
                each(set, &|object| namespace.apply(object)).and_then(|()| set.check_unique())?
            }
            Self::Affix(affix) => each(set, &|object| affix.apply(object))?,
            Self::Labels(labels) if labels.pairs.is_empty() => {}
            Self::Labels(labels) => each(set, &|object| labels.apply(object))?,
            Self::Images(images) => each(set, &|object| images.apply(object))?,
            Self::Hash => each(set, &|object| if object.history.wants_hash { add_suffix(object) } else { Ok(()) })?,
            Self::Replicas(replicas, specs) => replicas.apply(set, specs)?,
            Self::Replacements(replacements) => {
                replacements.iter().try_for_each(|replacement| replacement.apply(set))?
            }
            Self::ValueAdd(value) => value.apply(set)?,
            Self::Function(function) => function.transform(set, site)?,
            Self::Validator(validator, config) => {
                validate(validator, set, site).map_err(|error| config.blame(error))?
            }
        }
        Ok(true)
    }
}

/// A validator may mark objects with the label `validated-by`, and do nothing else.
fn validate(validator: &Transformer, set: &mut ObjectSet, site: &Site<'_>) -> Result<()> {
    let contents = |set: &ObjectSet| {
        let content = |object: &Object| {
            let mut node = object.node.clone();
            node.at_mut(&["metadata", "labels"])
                .and_then(Node::as_map_mut)
                .and_then(|labels| labels.remove("validated-by"));
            ["labels", "annotations"].iter().for_each(|field| flatten_metadata(&mut node, field));
            Ok((object.id.key(), yaml::normalize(&node, Dialect::Manifest)?))
        };
        set.objects().iter().map(content).collect::<Result<std::collections::BTreeMap<_, _>>>()
    };
    let before = contents(set)?;
    validator.apply(set, site, &mut Results::default())?;
    if contents(set)? == before {
        Ok(())
    } else {
        Err(problem!("the validator changed the objects").help("list it under transformers"))
    }
}

/// The scalar that a transformer is about to write to.
fn scalar_of(node: &mut Node) -> Result<&mut Scalar> {
    match node {
        Node::Scalar(scalar) => Ok(scalar),
        other => Err(problem!("expected a single value, found {}", other.describe()).at(other.mark())),
    }
}
