//! `vars`: `$(NAME)` in certain fields becomes the value of a field of another object.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Mark, Result, problem};
use crate::kustomize::field::config::{Config, Section};
use crate::kustomize::field::path::{self, Step};
use crate::kustomize::field::spec::Create;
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
    match fields.get::<Text>("apiVersion")?.split('/').collect::<Vec<_>>()[..] {
        [group, version] => (gvk.group, gvk.version) = (group.into(), version.into()),
        [version] if !version.is_empty() => gvk.version = version.into(),
        _ => {}
    }
    ObjectRef(Id { gvk, name: fields.get("name")?, namespace: fields.get("namespace")?, cluster_scoped: false })
});

/// Ties each var to its object, now, while the object can still be found by the name given.
pub fn bind(vars: &[Var], set: &mut ObjectSet) -> Result<()> {
    for var in vars {
        let wanted = &var.object.0;
        let is_it = |id: &Id| {
            if wanted.namespace.is_empty() { id.name == wanted.name && id.gvk == wanted.gvk } else { id.same(wanted) }
        };
        match set
            .named(&wanted.name)
            .filter(|(_, object)| object.ids().any(is_it))
            .map(|(position, _)| position)
            .collect::<Vec<_>>()[..]
        {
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

pub fn expand(vars: &[Var], set: &mut ObjectSet, config: &Config, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    if vars.is_empty() {
        return Ok(());
    }
    let mut values = BTreeMap::new();
    for var in vars {
        values.extend(
            value_of(var, set)
                .map_err(|error| error.at(&var.mark))?
                .map(|scalar| (var.name.clone(), Value { scalar, used: false })),
        );
    }
    set.edit_all(|object| {
        if !object.node.any_value(&mut |scalar| scalar.text.contains('$')) {
            return Ok(());
        }
        let gvk = object.id.gvk.clone();
        let mut specs = config[Section::VarReference].iter().filter(|spec| spec.gvk.selects(&gvk));
        object.edit(|node| {
            specs.try_for_each(|spec| spec.visit(node, Create::Nothing, &mut |found| expand_field(found, &mut values)))
        })
    })?;
    let unused = vars.iter().filter(|var| values.get(&var.name).is_none_or(|value| !value.used));
    warnings.extend(unused.map(|var| problem!("the var {} replaces nothing", var.name).at(&var.mark)));
    Ok(())
}

/// `None` for a mapping or a list, which kustomize leaves unreplaced.
fn value_of(var: &Var, set: &ObjectSet) -> Result<Option<Scalar>> {
    let object = set.objects().iter().find(|object| object.var_names.contains(&var.name));
    let object =
        object.ok_or_else(|| problem!("the var {} refers to {}, which is not in the build", var.name, var.object.0))?;
    let path = if var.field.0.is_empty() { "metadata.name" } else { &var.field.0 };
    let mut steps = Vec::new();
    for part in path::split(path) {
        // Here an index may also be written name[0].
        match part
            .strip_suffix(']')
            .and_then(|rest| rest.rsplit_once('['))
            .and_then(|(name, index)| Some((name, index.parse().ok()?)))
        {
            Some((name, index)) => steps.extend([Step::Field(name.to_owned()), Step::Index(index)]),
            None => steps.push(Step::parse(&part)?),
        }
    }
    let found = path::get(&object.node, &steps)?
        .ok_or_else(|| problem!("{} has no {path} for the var {}", object.id, var.name))?;
    let Some(scalar) = found.as_scalar() else { return Ok(None) };
    let typed = match (scalar.tag, scalar.text.parse::<i64>()) {
        (Tag::Int, Ok(decimal)) => Scalar::new(decimal.to_string(), Tag::Int),
        (Tag::Int, Err(_)) => return Err(problem!("the var {} is an integer that is not decimal", var.name)),
        (Tag::Float | Tag::Bool, _) => Scalar::new(
            normalize(&Scalar::new(scalar.text.clone(), scalar.tag).into(), Dialect::Manifest)?.text(),
            scalar.tag,
        ),
        _ => Scalar::string(scalar.text.clone()),
    };
    Ok(Some(Scalar { links: scalar.links.clone(), ..typed }))
}

fn expand_field(node: &mut Node, values: &mut BTreeMap<Text, Value>) -> Result<()> {
    let is_string = |node: &Node| node.as_scalar().is_some_and(|scalar| matches!(scalar.tag, Tag::Str | Tag::Open));
    if let Some(other) = node.items().iter().find(|item| !is_string(item)) {
        return Err(
            problem!("expected a string in a list that vars may stand in, found {}", other.describe()).at(other.mark())
        );
    }
    let mut expand = |node: &mut Node| {
        if let (true, Node::Scalar(scalar)) = (is_string(node), node) {
            expand_scalar(scalar, values);
        }
    };
    match node {
        Node::Scalar(_) => expand(node),
        Node::Seq(seq) => seq.items_mut().iter_mut().for_each(expand),
        Node::Map(map) => map.entries_mut().iter_mut().for_each(|(_, value)| expand(value)),
    }
    Ok(())
}

fn expand_scalar(scalar: &mut Scalar, values: &mut BTreeMap<Text, Value>) {
    let (mut text, mut tag, mut names) = (String::new(), Tag::Str, scalar.linked_names().to_vec());
    let mut rest = scalar.text.as_str();
    while let Some((before, after)) = rest.split_once('$') {
        text += before;
        let Some((name, after_name)) = after.strip_prefix('(').and_then(|inside| inside.split_once(')')) else {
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
    (scalar.tag, scalar.style) = (tag, Style::Plain);
    if !names.is_empty() {
        scalar.link_names(names);
    }
}
