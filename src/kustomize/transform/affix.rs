//! `namePrefix` and `nameSuffix`.

use std::slice;

use super::scalar_of;
use crate::diagnostic::Result;
use crate::kustomize::field::spec::{Create, FieldSpec};
use crate::kustomize::object::Object;
use crate::yaml::{Scalar, Tag};

pub struct Affix {
    pub prefix: Option<Scalar>,
    pub suffix: Option<Scalar>,
    pub specs: Vec<FieldSpec>,
}

impl Affix {
    pub fn apply(&self, object: &mut Object) -> Result<()> {
        let gvk = object.original_id().gvk.clone();
        // The names of these follow rules of their own.
        if matches!(
            (&*gvk.group, &*gvk.kind),
            (_, "CustomResourceDefinition" | "Namespace") | ("apiregistration.k8s.io", "APIService")
        ) {
            return Ok(());
        }
        for (affix, is_prefix) in [(&self.prefix, true), (&self.suffix, false)] {
            let Some(Scalar { text: affix, .. }) = affix else { continue };
            for spec in self.specs.iter().filter(|spec| spec.gvk.selects(&gvk)) {
                if spec.path == "metadata/name" && !affix.is_empty() {
                    object.remember_id();
                    let history = object.history_mut();
                    if is_prefix { &mut history.prefixes } else { &mut history.suffixes }.push(affix.clone());
                }
                object.edit_fields(slice::from_ref(spec), Create::Scalar, |node| {
                    let name = scalar_of(node)?;
                    name.overwrite(&Scalar::new(
                        if is_prefix { format!("{affix}{}", name.text) } else { format!("{}{affix}", name.text) },
                        Tag::Open,
                    ));
                    Ok(())
                })?;
            }
        }
        Ok(())
    }
}
