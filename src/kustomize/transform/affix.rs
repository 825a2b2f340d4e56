//! `namePrefix` and `nameSuffix`. Each object records what it was given, which later tells apart
//! objects that once had the same name.

use std::slice;

use super::scalar_of;
use crate::diagnostic::Result;
use crate::kustomize::field::spec::{Create, FieldSpec};
use crate::kustomize::object::Object;
use crate::kustomize::object::id::Gvk;
use crate::yaml::{Scalar, Tag, Text};

pub struct Affix {
    pub prefix: Option<Scalar>,
    pub suffix: Option<Scalar>,
    pub specs: Vec<FieldSpec>,
}

#[derive(Clone, Copy)]
enum Side {
    Prefix,
    Suffix,
}

impl Affix {
    pub fn prefix(prefix: Scalar, specs: Vec<FieldSpec>) -> Self {
        Self { prefix: Some(prefix), suffix: None, specs }
    }

    pub fn suffix(suffix: Scalar, specs: Vec<FieldSpec>) -> Self {
        Self { prefix: None, suffix: Some(suffix), specs }
    }

    pub fn apply(&self, object: &mut Object) -> Result<()> {
        let gvk = object.original_id().gvk.clone();
        if keeps_its_name(&gvk) {
            return Ok(());
        }
        for (side, affix) in [(Side::Prefix, &self.prefix), (Side::Suffix, &self.suffix)] {
            let Some(affix) = affix else { continue };
            for spec in self.specs.iter().filter(|spec| spec.gvk.selects(&gvk)) {
                attach(object, spec, side, &affix.text)?;
            }
        }
        Ok(())
    }
}

/// The names of these kinds follow rules of their own.
fn keeps_its_name(gvk: &Gvk) -> bool {
    match gvk.kind.as_str() {
        "CustomResourceDefinition" | "Namespace" => true,
        "APIService" => gvk.group == "apiregistration.k8s.io",
        _ => false,
    }
}

fn attach(object: &mut Object, spec: &FieldSpec, side: Side, affix: &Text) -> Result<()> {
    if spec.path == "metadata/name" && !affix.is_empty() {
        object.remember_id();
        match side {
            Side::Prefix => object.history_mut().prefixes.push(affix.clone()),
            Side::Suffix => object.history_mut().suffixes.push(affix.clone()),
        }
    }
    object.edit_fields(slice::from_ref(spec), Create::Scalar, |node| {
        let name = scalar_of(node)?;
        let text = match side {
            Side::Prefix => format!("{affix}{}", name.text),
            Side::Suffix => format!("{}{affix}", name.text),
        };
        name.overwrite(&Scalar::new(text, Tag::Open));
        Ok(())
    })
}
