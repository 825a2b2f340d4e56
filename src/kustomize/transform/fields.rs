//! The transformers that the fields of a kustomization ask for, in the order that kustomize runs them.

use super::{Affix, Images, Labels, Namespace, Patch, Replacement, Transformer};
use crate::diagnostic::Result;
use crate::kustomize::field::config::{Config, Section};
use crate::kustomize::kustomization::Kustomization;
use crate::kustomize::site::Site;
use crate::yaml::Scalar;

/// Each transformer comes with the kind that origin annotations give it.
pub fn from_fields(file: &Kustomization, config: &Config, site: &Site<'_>) -> Result<Vec<(&'static str, Transformer)>> {
    let specs = |section| config[section].to_vec();
    let mut steps = Vec::new();
    if !file.merge_patches.is_empty() {
        let patch = Patch::strategic_merge(&file.merge_patches, &Scalar::default(), site)?;
        steps.push(("PatchStrategicMergeTransformer", Transformer::patch(patch)));
    }
    for source in &file.patches {
        steps.push(("PatchTransformer", Transformer::patch(Patch::new(source, site)?)));
    }
    if !file.namespace.text.is_empty() {
        let namespace = Namespace::new(file.namespace.clone(), specs(Section::Namespace));
        steps.push(("NamespaceTransformer", Transformer::Namespace(namespace)));
    }
    if !file.name_prefix.text.is_empty() {
        let prefix = Affix::prefix(file.name_prefix.clone(), specs(Section::NamePrefix));
        steps.push(("PrefixTransformer", Transformer::Affix(prefix)));
    }
    if !file.name_suffix.text.is_empty() {
        let suffix = Affix::suffix(file.name_suffix.clone(), specs(Section::NameSuffix));
        steps.push(("SuffixTransformer", Transformer::Affix(suffix)));
    }
    for labels in &file.labels {
        steps.push(("LabelTransformer", Transformer::Labels(labels.resolve(config)?)));
    }
    // With `labels` this one runs even when it is empty, which shows in the transformer annotations.
    if !file.labels.is_empty() || !file.common_labels.is_empty() {
        let labels = Labels { pairs: file.common_labels.clone(), specs: specs(Section::CommonLabels) };
        steps.push(("LabelTransformer", Transformer::Labels(labels)));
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
