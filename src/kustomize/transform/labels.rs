//! `labels`, `commonLabels` and `commonAnnotations`.

use crate::diagnostic::{Result, problem};
use crate::kustomize::field::config::{Config, Section};
use crate::kustomize::field::spec::{Create, FieldSpec, add_specs};
use crate::kustomize::kustomization::Pairs;
use crate::kustomize::object::id::Gvk;
use crate::kustomize::object::{Object, quoted_string};
use crate::yaml::decode::decode_fields;
use crate::yaml::{Node, Scalar, Text};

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
    /// The transformer for this entry: its own `fields`, and the specs that its flags ask for.
    pub fn resolve(&self, config: &Config) -> Result<Labels> {
        let mut specs = self.fields.clone();
        add_specs(&mut specs, &config[Section::Labels])?;
        if self.in_selectors {
            add_specs(&mut specs, &config[Section::CommonLabels])?;
        } else {
            if self.in_templates {
                add_specs(&mut specs, &config[Section::TemplateLabels])?;
            }
            add_specs(&mut specs, &[FieldSpec::creating(Gvk::default(), "metadata/labels")])?;
        }
        Ok(Labels { pairs: self.pairs.clone(), specs })
    }
}

impl Labels {
    pub fn apply(&self, object: &mut Object) -> Result<()> {
        let mut reaching = self
            .specs
            .iter()
            .filter(|spec| spec.gvk.selects(&object.id.gvk) && spec.reaches(&object.node, Create::Map));
        let Some(first) = reaching.next() else { return Ok(()) };
        // Any other path may go through a list, and so lead to several mappings by itself.
        let is_own_metadata = first.path == "metadata/labels" || first.path == "metadata/annotations";
        let is_one_place = is_own_metadata && reaching.next().is_none();
        let mut pairs = Vec::with_capacity(self.pairs.len());
        for (key, value) in &self.pairs {
            let mut value = quoted_string(&value.text).at(value.mark.as_ref());
            if !is_one_place {
                value.links = Some(object.new_group());
            }
            pairs.push((key, value));
        }
        object.edit_fields(&self.specs, Create::Map, |node| set_pairs(node, &pairs))
    }
}

fn set_pairs(node: &mut Node, pairs: &[(&Text, Scalar)]) -> Result<()> {
    if node.is_null() {
        return Ok(());
    }
    let Node::Map(map) = node else {
        return Err(
            problem!("expected a mapping to put labels or annotations in, found {}", node.describe()).at(node.mark())
        );
    };
    for (key, value) in pairs {
        match map.get_mut(key) {
            Some(Node::Scalar(old)) => old.overwrite(value),
            _ => map.insert(key, value.clone()),
        }
    }
    Ok(())
}
