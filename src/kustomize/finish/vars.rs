//! `vars`: `$(NAME)` in certain fields becomes the value of a field of another object.

use std::collections::BTreeMap;

use crate::diagnostic::{Code, Diagnostic, Mark, Result, problem};
use crate::kustomize::field::config::{Config, Section};
use crate::kustomize::field::path::{self, Step};
use crate::kustomize::field::spec::Create;
use crate::kustomize::object::Object;
use crate::kustomize::object::id::{Gvk, Id};
use crate::kustomize::object::set::ObjectSet;
use crate::yaml::decode::decode_fields;
use crate::yaml::{Dialect, Node, Scalar, Style, Tag, Text, normalize};

#[derive(Clone, Default)]
pub struct Var {
    name: Text,
    object: ObjectRef,
    field: FieldRef,
    mark: Option<Mark>,
}

#[derive(Clone, Default)]
struct ObjectRef(Id);

#[derive(Clone, Default)]
struct FieldRef(Text);

decode_fields!(Var, |fields| Var {
    name: fields.get("name")?,
    object: fields.get("objref")?,
    field: fields.get("fieldref")?,
    mark: fields.mark()
});
decode_fields!(FieldRef, |fields| FieldRef(fields.get("fieldPath")?));
decode_fields!(ObjectRef, |fields| {
    let mut gvk = Gvk::read(fields)?;
    let api_version: Text = fields.get("apiVersion")?;
    match api_version.split('/').collect::<Vec<_>>()[..] {
        [group, version] => {
            gvk.group = group.into();
            gvk.version = version.into();
        }
        [version] if !version.is_empty() => gvk.version = version.into(),
        _ => {}
    }
    ObjectRef(Id { gvk, name: fields.get("name")?, namespace: fields.get("namespace")?, cluster_scoped: false })
});

/// Ties each var to its object, now, while the object can still be found by the name given.
pub fn bind(vars: &[Var], set: &mut ObjectSet) -> Result<()> {
    for var in vars {
        let wanted = &var.object.0;
        let is_wanted = |id: &Id| {
            if wanted.namespace.is_empty() { id.name == wanted.name && id.gvk == wanted.gvk } else { id.same(wanted) }
        };
        let found = set.named(&wanted.name).filter(|(_, object)| object.ids().any(is_wanted));
        let positions: Vec<usize> = found.map(|(position, _)| position).collect();
        match positions[..] {
            [] => {}
            [position] => set.edit(position, |object| object.var_names_mut().push(var.name.clone())),
            _ => {
                return Err(problem!("the var {} could mean several objects called {wanted}", var.name)
                    .at(&var.mark)
                    .help("give objref a namespace"));
            }
        }
    }
    Ok(())
}

/// Adds `more` to a layer's vars, whose names must be unique in the whole build.
pub fn add(known: &mut Vec<Var>, more: &[Var]) -> Result<()> {
    for var in more {
        if let Some(first) = known.iter().find(|first| first.name == var.name) {
            return Err(problem!("the var {} is defined twice", var.name).at(&var.mark).also("first", &first.mark));
        }
        known.push(var.clone());
    }
    Ok(())
}

struct Value {
    scalar: Scalar,
    used: bool,
}

/// Replaces the vars in the fields of `varReference`, and warns of each var that is not used.
pub fn expand(vars: &[Var], set: &mut ObjectSet, config: &Config, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    if vars.is_empty() {
        return Ok(());
    }
    let mut values = BTreeMap::new();
    for var in vars {
        if let Some(scalar) = value_of(var, set).map_err(|error| error.at(&var.mark))? {
            values.insert(var.name.clone(), Value { scalar, used: false });
        }
    }
    set.edit_all(|object| expand_object(object, config, &mut values))?;
    for var in vars {
        let is_used = values.get(&var.name).is_some_and(|value| value.used);
        if !is_used {
            warnings.push(problem!("the var {} replaces nothing", var.name).code(Code::UnusedVar).at(&var.mark));
        }
    }
    Ok(())
}

/// `None` for a mapping or a list, which kustomize leaves unreplaced.
fn value_of(var: &Var, set: &ObjectSet) -> Result<Option<Scalar>> {
    let Some(object) = set.objects().iter().find(|object| object.var_names.contains(&var.name)) else {
        return Err(problem!("the var {} refers to {}, which is not in the build", var.name, var.object.0));
    };
    let path = if var.field.0.is_empty() { "metadata.name" } else { &var.field.0 };
    let Some(found) = path::get(&object.node, &parse_path(path)?)? else {
        return Err(problem!("{} has no {path} for the var {}", object.id, var.name));
    };
    let Some(scalar) = found.as_scalar() else { return Ok(None) };
    let typed = match scalar.tag {
        Tag::Int => {
            let Ok(decimal) = scalar.text.parse::<i64>() else {
                return Err(problem!("the var {} is an integer that is not decimal", var.name));
            };
            Scalar::new(decimal.to_string(), Tag::Int)
        }
        Tag::Float | Tag::Bool => {
            let normal = normalize(&Scalar::new(scalar.text.clone(), scalar.tag).into(), Dialect::Manifest)?;
            Scalar::new(normal.text(), scalar.tag)
        }
        _ => Scalar::string(scalar.text.clone()),
    };
    Ok(Some(Scalar { links: scalar.links.clone(), ..typed }))
}

/// In a var's path an index may also be written `name[0]`.
fn parse_path(path: &str) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for part in path::split(path) {
        if let Some(unclosed) = part.strip_suffix(']')
            && let Some((name, index)) = unclosed.rsplit_once('[')
            && let Ok(index) = index.parse()
        {
            steps.push(Step::Field(name.to_owned()));
            steps.push(Step::Index(index));
        } else {
            steps.push(Step::parse(&part)?);
        }
    }
    Ok(steps)
}

fn expand_object(object: &mut Object, config: &Config, values: &mut BTreeMap<Text, Value>) -> Result<()> {
    if !object.node.any_value(&mut |scalar| scalar.text.contains('$')) {
        return Ok(());
    }
    let gvk = object.id.gvk.clone();
    object.edit(|node| {
        for spec in config[Section::VarReference].iter().filter(|spec| spec.gvk.selects(&gvk)) {
            spec.visit(node, Create::Nothing, &mut |field| expand_field(field, values))?;
        }
        Ok(())
    })
}

/// A field that vars may stand in is a string, a list of strings, or a mapping.
fn expand_field(node: &mut Node, values: &mut BTreeMap<Text, Value>) -> Result<()> {
    match node {
        Node::Scalar(_) => expand_string(node, values),
        Node::Seq(seq) => {
            for item in seq.items_mut() {
                if !item.as_scalar().is_some_and(is_string) {
                    return Err(problem!(
                        "expected a string in a list that vars may stand in, found {}",
                        item.describe()
                    )
                    .at(item.mark()));
                }
                expand_string(item, values);
            }
        }
        Node::Map(map) => {
            for (_, value) in map.entries_mut() {
                expand_string(value, values);
            }
        }
    }
    Ok(())
}

fn is_string(scalar: &Scalar) -> bool {
    matches!(scalar.tag, Tag::Str | Tag::Open)
}

/// Anything but a string is left alone.
fn expand_string(node: &mut Node, values: &mut BTreeMap<Text, Value>) {
    let Node::Scalar(scalar) = node else { return };
    if !is_string(scalar) {
        return;
    }
    let mut text = String::new();
    let mut tag = Tag::Str;
    let mut names = scalar.linked_names().to_vec();
    let mut rest = scalar.text.as_str();
    while let Some((before, after)) = rest.split_once('$') {
        text += before;
        let Some((name, after_name)) = after.strip_prefix('(').and_then(|inside| inside.split_once(')')) else {
            // `$$` stands for one `$`.
            text.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        match values.get_mut(name) {
            Some(value) => {
                value.used = true;
                text += &value.scalar.text;
                names.extend_from_slice(value.scalar.linked_names());
                // A var that is the whole value brings its type along.
                if name.len() + "$()".len() == scalar.text.len() {
                    tag = value.scalar.tag;
                }
            }
            None => text += &format!("$({name})"),
        }
        rest = after_name;
    }
    text += rest;
    if text != scalar.text {
        scalar.rewrite(text);
    }
    scalar.tag = tag;
    scalar.style = Style::Plain;
    if !names.is_empty() {
        scalar.link_names(names);
    }
}
