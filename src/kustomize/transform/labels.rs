//! `labels`, `commonLabels` and `commonAnnotations`.

use crate::diagnostic::{Result, problem};
use crate::kustomize::field::config::{Config, Section};
use crate::kustomize::field::spec::{Create, FieldSpec, add_specs};
use crate::kustomize::kustomization::Pairs;
use crate::kustomize::object::id::Gvk;
use crate::kustomize::object::{Object, quoted_string};
use crate::yaml::decode::decode_fields;
use crate::yaml::{Node, Scalar};

/// An entry of `labels`.
#[derive(Clone, Default)]
pub struct LabelSet {
    pairs: Pairs,
    in_selectors: bool,
    in_templates: bool,
    fields: Vec<FieldSpec>,
}

decode_fields!(LabelSet, |fields| LabelSet {
    pairs: fields.get("pairs")?,
    in_selectors: fields.get("includeSelectors")?,
    in_templates: fields.get("includeTemplates")?,
    fields: fields.get("fields")?,
});

/// Sets keys in the mappings that the specs lead to.
pub struct Labels {
    pub pairs: Pairs,
    pub specs: Vec<FieldSpec>,
}

impl LabelSet {
    pub fn resolve(&self, config: &Config) -> Result<Labels> {
        let mut specs = self.fields.clone();
        add_specs(&mut specs, &config[Section::Labels])?;
        if self.in_selectors {
            add_specs(&mut specs, &config[Section::CommonLabels])?;
        } else {
            add_specs(&mut specs, if self.in_templates { &config[Section::TemplateLabels] } else { &[] })?;
            add_specs(&mut specs, &[FieldSpec::new(Gvk::default(), "metadata/labels", true)])?;
        }
        Ok(Labels { pairs: self.pairs.clone(), specs })
    }
}

impl Labels {
    pub fn apply(&self, object: &mut Object) -> Result<()> {
        let places = self
            .specs
            .iter()
            .filter(|spec| spec.gvk.selects(&object.id.gvk) && spec.reaches(&object.node, Create::Map));
        let is_shared = match places
            .map(|spec| if spec.path == "metadata/labels" || spec.path == "metadata/annotations" { 1 } else { 2 })
            .sum()
        {
            0 => return Ok(()),
            weight => weight > 1,
        };
        let values: Vec<_> = self
            .pairs
            .iter()
            .map(|(key, value)| {
                (
                    key,
                    Scalar {
                        links: is_shared.then(|| object.new_group()),
                        ..quoted_string(&value.text).at(value.mark.as_ref())
                    },
                )
            })
            .collect();
        object.edit_fields(&self.specs, Create::Map, |node| {
            let map = match node {
                Node::Map(map) => map,
                null if null.is_null() => return Ok(()),
                other => {
                    return Err(problem!(
                        "expected a mapping to put labels or annotations in, found {}",
                        other.describe()
                    )
                    .at(other.mark()));
                }
            };
            for (key, value) in &values {
                match map.get_mut(key) {
                    Some(Node::Scalar(old)) => old.overwrite(value),
                    _ => map.insert(key, value.clone()),
                }
            }
            Ok(())
        })
    }
}
