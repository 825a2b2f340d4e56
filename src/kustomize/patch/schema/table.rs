//! Reading the built-in schema. The top of `schema.txt` describes the format.

use rustc_hash::FxHashMap;

use super::{Schema, Shape, ShapeId};
use crate::kustomize::object::id::Gvk;
use crate::yaml::Text;

type Types<'a> = FxHashMap<&'a str, ShapeId>;

pub fn read(table: &str) -> Schema {
    let mut schema = Schema::default();
    let mut types = Types::default();
    for line in table.lines() {
        let words: Vec<&str> = line.split(' ').collect();
        match words.as_slice() {
            ["type", name, fields @ ..] => {
                let shape = read_type(&mut schema, fields, &types);
                types.insert(name, shape);
            }
            ["kinds", type_name, api_version, kinds @ ..] => {
                for kind in kinds {
                    let gvk = Gvk::new(api_version, kind.trim_start_matches('*'));
                    schema.cluster_scoped.insert(gvk.clone(), kind.starts_with('*'));
                    schema.kinds.insert(gvk, types[type_name]);
                }
            }
            _ => {}
        }
    }
    schema
}

/// Each of `fields` is `name=Type`, `name[keys]` or `name[keys]=Type`.
fn read_type(schema: &mut Schema, fields: &[&str], types: &Types<'_>) -> ShapeId {
    let mut shape = Shape::default();
    for field in fields {
        let (field, inner) = match field.split_once('=') {
            Some((field, type_name)) => (field, Some(types[type_name])),
            None => (*field, None),
        };
        if let Some((name, keys)) = field.split_once('[') {
            let keys = keys.trim_end_matches(']').split_terminator(',').map(Text::from).collect();
            let list = schema.add(Shape { items: inner, merge_keys: Some(keys), ..Shape::default() });
            shape.fields.insert(name.into(), list);
        } else if let Some(inner) = inner {
            shape.fields.insert(field.into(), inner);
        }
    }
    schema.add(shape)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_checkout_has_the_same_table() {
        let schema = read(&include_str!("schema.txt").lines().collect::<Vec<_>>().join("\r\n"));
        let builtin = Schema::builtin();
        assert_eq!((&schema.kinds, &schema.cluster_scoped), (&builtin.kinds, &builtin.cluster_scoped));
        let pod_spec = schema.root(&Gvk::new("v1", "Pod")).unwrap().field("spec").unwrap();
        assert_eq!(pod_spec.field("volumes").unwrap().merge_keys().unwrap(), ["name"]);
    }
}
