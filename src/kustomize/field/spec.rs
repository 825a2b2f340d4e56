//! Field specs: where in which kinds a transformer acts, such as `spec/template/metadata/labels`.
//!
//! A path goes through lists without naming them. `name[]` says that a list is expected.

use std::sync::Arc;

use crate::diagnostic::{Mark, Result, problem};
use crate::kustomize::object::id::Gvk;
use crate::kustomize::object::order::compare_kinds;
use crate::limits;
use crate::yaml::decode::decode_fields;
use crate::yaml::{Node, Scalar, Text};

#[derive(Clone, Debug, Default)]
pub struct FieldSpec {
    pub gvk: Gvk,
    pub path: Text,
    pub create: bool,
    steps: Arc<[Step]>,
    mark: Option<Mark>,
}

#[derive(Debug)]
struct Step {
    field: Text,
    is_list: bool,
}

/// What a transformer needs at the end of the path, if the spec lets it be made.
#[derive(Clone, Copy, PartialEq)]
pub enum Create {
    Nothing,
    Scalar,
    Map,
}

decode_fields!(FieldSpec, |fields| {
    let spec = FieldSpec::new(Gvk::read(fields)?, &fields.get::<Text>("path")?);
    let create = fields.get("create")?;
    if spec.steps.len() > limits::NESTING {
        return Err(problem!("the path has more than {} parts", limits::NESTING).at(&fields.mark()));
    }
    FieldSpec { create, mark: fields.mark(), ..spec }
});

impl PartialEq for FieldSpec {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path && self.gvk == other.gvk && self.create == other.create
    }
}

impl Eq for FieldSpec {}

/// Cuts a path at each `separator` that no backslash escapes.
pub fn split_path(path: &str, separator: char) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for part in path.strip_prefix(separator).unwrap_or(path).split(separator) {
        match parts.last_mut() {
            Some(last) if last.ends_with('\\') => {
                last.pop();
                last.push(separator);
                last.push_str(part);
            }
            _ => parts.push(part.to_owned()),
        }
    }
    parts
}

impl FieldSpec {
    pub fn last_field(&self) -> Option<&str> {
        Some(&self.steps.last()?.field)
    }

    /// A spec for a path that is passed over where it is missing.
    pub fn new(gvk: Gvk, path: &str) -> Self {
        let steps = split_path(path, '/').iter().map(|part| Step::parse(part)).collect();
        Self { gvk, path: path.into(), create: false, steps, mark: None }
    }

    /// A spec for a path that is made where it is missing.
    pub fn creating(gvk: Gvk, path: &str) -> Self {
        Self { create: true, ..Self::new(gvk, path) }
    }

    /// Calls `change` on each node that the path leads to. The kind is the caller's to check.
    pub fn visit(
        &self,
        node: &mut Node,
        create: Create,
        change: &mut impl FnMut(&mut Node) -> Result<()>,
    ) -> Result<()> {
        self.walk(node, &self.steps, self.allowed(create), change)
    }

    /// Whether [`visit`](Self::visit) would have anything to do. Asking first keeps the tree shared.
    pub fn reaches(&self, node: &Node, create: Create) -> bool {
        reaches(node, &self.steps, self.allowed(create))
    }

    /// Calls `read` on each node that the path leads to.
    pub fn find<'a>(&self, node: &'a Node, read: &mut impl FnMut(&'a Node)) {
        find(node, &self.steps, read);
    }

    /// What may be made, when a transformer would like to make `wanted`.
    fn allowed(&self, wanted: Create) -> Create {
        if self.create { wanted } else { Create::Nothing }
    }

    fn walk(
        &self,
        node: &mut Node,
        steps: &[Step],
        create: Create,
        change: &mut impl FnMut(&mut Node) -> Result<()>,
    ) -> Result<()> {
        let Some((step, rest)) = steps.split_first() else { return change(node) };
        if !reaches(node, steps, create) {
            return Ok(());
        }
        let map = match node {
            Node::Map(map) => map,
            Node::Seq(seq) => {
                for item in seq.items_mut() {
                    self.walk(item, steps, create, change)?;
                }
                return Ok(());
            }
            scalar => {
                return Err(problem!("expected a mapping on the way to {}, found {}", self.path, scalar.describe())
                    .at(scalar.mark()));
            }
        };
        if !step.is_name() {
            return Err(problem!("the path {:?} may hold only field names", self.path)
                .at(&self.mark)
                .help("a path goes through every item of a list by itself"));
        }
        let child = map.get_or_insert_with(&step.field, Node::null);
        if child.is_null() {
            match create {
                _ if step.is_list => *child = Node::empty_seq(),
                Create::Nothing => {}
                Create::Scalar if rest.is_empty() => *child = Scalar::default().into(),
                Create::Scalar | Create::Map => *child = Node::empty_map(),
            }
        }
        self.walk(child, rest, create, change)
    }
}

impl Step {
    fn parse(part: &str) -> Self {
        Self { field: part.trim_end_matches("[]").trim().into(), is_list: part.ends_with("[]") }
    }

    /// Whether this is a field's name, and not an index, a wildcard or a choice of items.
    fn is_name(&self) -> bool {
        match self.field.as_bytes() {
            [] | [b'*' | b'-'] | [b'[', .., b']'] => false,
            [b'0'..=b'9' | b'-' | b'+', ..] => self.field.parse::<i64>().is_err(),
            _ => true,
        }
    }
}

/// Whether a walk would get to the end of `steps`, make something, or meet an error.
fn reaches(node: &Node, steps: &[Step], create: Create) -> bool {
    let Some((step, rest)) = steps.split_first() else { return true };
    let creates = create != Create::Nothing;
    match node {
        Node::Scalar(_) => !node.is_null(),
        Node::Seq(seq) => seq.items().iter().any(|item| reaches(item, steps, create)),
        Node::Map(_) if !step.is_name() => true,
        Node::Map(map) => match map.get(&step.field) {
            None => creates && !step.is_list,
            Some(child) if child.is_null() && (creates || step.is_list) => true,
            Some(child) => reaches(child, rest, create),
        },
    }
}

fn find<'a>(node: &'a Node, steps: &[Step], read: &mut impl FnMut(&'a Node)) {
    let Some((step, rest)) = steps.split_first() else { return read(node) };
    if let Node::Seq(seq) = node {
        for item in seq.items() {
            find(item, steps, read);
        }
    } else if let Some(child) = node.get(&step.field) {
        find(child, rest, read);
    }
}

/// Adds each of `more` unless a spec with its path is there for a kind that it covers.
///
/// So a spec for one kind keeps out a later one for all kinds, as it does in kustomize.
pub fn add_specs(specs: &mut Vec<FieldSpec>, more: &[FieldSpec]) -> Result<()> {
    for new in more {
        match specs.iter().find(|known| known.path == new.path && new.gvk.selects(&known.gvk)) {
            None => specs.push(new.clone()),
            Some(known) if known.create == new.create => {}
            Some(known) => {
                return Err(problem!("two field specs for {} disagree on create", new.path)
                    .at(new.mark.as_ref().or(known.mark.as_ref())));
            }
        }
    }
    Ok(())
}

pub fn sort_specs(specs: &mut [FieldSpec]) {
    specs.sort_by(|a, b| compare_kinds(&a.gvk, &b.gvk));
}
