//! `ValueAddTransformer`: sets a field, or adds a folder to the path that it holds.

use super::{Namespace, scalar_of};
use crate::diagnostic::{Result, problem};
use crate::kustomize::field::path::{self, Step};
use crate::kustomize::field::spec::split_path;
use crate::kustomize::object::Object;
use crate::kustomize::object::origin::clean_slash_path;
use crate::kustomize::object::set::ObjectSet;
use crate::kustomize::select::Selector;
use crate::kustomize::site::Site;
use crate::yaml::decode::{Fields, Mode, decode_fields, read_config};
use crate::yaml::{Node, Scalar, Tag, Text};

pub struct ValueAdd {
    value: Text,
    targets: Vec<Target>,
}

#[derive(Default)]
struct Target {
    selector: Selector,
    path: Text,
    /// From 1, the place in a file path that the value takes; 0 replaces the whole.
    position: i64,
}

decode_fields!(Target, |fields| Target {
    selector: fields.get("selector")?,
    path: fields.get("fieldPath")?,
    position: fields.get("filePathPosition")?
});

impl ValueAdd {
    pub fn read(fields: &mut Fields<'_>, site: &Site<'_>) -> Result<Self> {
        let value = match fields.get::<Text>("value")?.trim() {
            "" => site.folder.path.file_name().unwrap_or_default().to_string_lossy().into(),
            given => given.into(),
        };
        let mut targets: Vec<Target> = fields.get("targets")?;
        let path: Scalar = fields.get("targetFilePath")?;
        if !path.text.is_empty() {
            let file = read_config(&site.text(&path)?)?;
            let more: Vec<Target> = Fields::read(&file, Mode::Lenient, |fields| fields.get("targets"))?;
            targets.extend(more);
        }
        if targets.is_empty() || targets.iter().any(|target| target.path.is_empty() || target.position < 0) {
            return Err(problem!(
                "expected targets, each with a fieldPath and a filePathPosition that is not negative"
            ));
        }
        Ok(Self { value, targets })
    }

    pub fn apply(&self, set: &mut ObjectSet) -> Result<()> {
        for target in &self.targets {
            for position in target.selector.compile()?.select(set)? {
                set.edit(position, |object| self.add(object, target))?;
            }
        }
        Ok(())
    }

    fn add(&self, object: &mut Object, target: &Target) -> Result<()> {
        if target.path == "metadata/namespace" {
            return Namespace::new(Scalar::string(self.value.clone()), Vec::new()).move_object(object);
        }
        let steps = split_path(&target.path, '/').iter().map(|part| Step::parse(part)).collect::<Result<Vec<_>>>()?;
        let blank = Node::from(Scalar::default());
        let mut write = |node: &mut Node| {
            let field = scalar_of(node)?;
            field.overwrite(&Scalar::new(self.added_to(&field.text, target.position), Tag::Open));
            Ok(())
        };
        object.edit(|node| path::visit(node, &steps, Some(&blank), &mut write))?;
        Ok(())
    }

    /// What a field that holds `old` becomes.
    fn added_to(&self, old: &str, position: i64) -> String {
        let Ok(index) = usize::try_from(position - 1) else { return self.value.to_string() };
        let mut parts: Vec<&str> = old.split('/').filter(|part| !part.is_empty()).collect();
        parts.insert(index.min(parts.len()), &self.value);
        let root = if old.starts_with('/') { "/" } else { "" };
        clean_slash_path(&format!("{root}{}", parts.join("/")))
    }
}
