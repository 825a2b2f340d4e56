//! JSON patches (RFC 6902) as kustomize's library applies them.
//!
//! A conforming crate would refuse patches that work there: `replace` adds a missing key, `copy`
//! from one gives null, and an index may count from the end. Working on nodes also keeps positions.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result, SourceFile, problem, suggestion};
use crate::yaml::decode::read_config;
use crate::yaml::{self, Dialect, Node, Scalar, Tag};

#[derive(Clone)]
pub struct JsonPatch {
    operations: Vec<Node>,
}

impl JsonPatch {
    pub fn read(file: &Arc<SourceFile>) -> Result<Self> {
        let document = read_config(file)?;
        if file.text().starts_with('[') && serde_json::from_str::<serde::de::IgnoredAny>(file.text()).is_err() {
            let error = problem!("a patch that starts with [ must be strict JSON").at(document.mark());
            return Err(error.help("quote every key and string, or write the list with dashes"));
        }
        let malformed = |node: &Node| problem!("expected a list of operations, each with op and path").at(node.mark());
        if !document.is_null() && !matches!(document, Node::Seq(_)) {
            return Err(malformed(&document));
        }
        if let Some(item) = document.items().iter().find(|item| item.as_map().is_none()) {
            return Err(malformed(item));
        }
        Ok(Self { operations: document.items().to_vec() })
    }

    pub fn is_empty(&self) -> bool {
        self.operations.is_empty()
    }

    pub fn may_change_identity(&self) -> bool {
        const IDENTITY: [&str; 6] = ["", "/apiVersion", "/kind", "/metadata", "/metadata/name", "/metadata/namespace"];
        self.operations.iter().filter_map(|operation| operation.get("path")).any(|path| IDENTITY.contains(&path.text()))
    }

    /// `after_each` is shown each operation with its result.
    pub fn apply(&self, node: &mut Node, mut after_each: impl FnMut(&Node, &Node)) -> Result<()> {
        let mut document = yaml::normalize(node, Dialect::Manifest)?;
        for operation in &self.operations {
            let mark = operation.get("path").unwrap_or(operation).mark();
            apply_operation(&mut document, operation).map_err(|error| error.at(mark))?;
            after_each(operation, &document);
            // Only these can make the object much larger or deeper than the patch itself.
            let adds_a_collection = operation.get("value").is_some_and(|value| !value.is_scalar());
            if adds_a_collection || operation.get("from").is_some() {
                yaml::check_size(&document).map_err(|error| error.at(operation.mark()))?;
            }
        }
        if document.as_map().is_none() {
            return Err(problem!("the patch turns the object into {}", document.describe()));
        }
        *node = read_back(&document).unwrap_or(document);
        Ok(())
    }
}

fn apply_operation(document: &mut Node, operation: &Node) -> Result<()> {
    let string_field = |field: &str| match operation.get(field) {
        Some(Node::Scalar(scalar)) if scalar.tag == Tag::Str => Ok(scalar.text.as_str()),
        _ => Err(problem!("the operation has no {field}")),
    };
    let name = string_field("op")?;
    let path = string_field("path")?;
    let value = operation.get("value").cloned().unwrap_or_else(Node::null);
    let outcome = match name {
        "add" => add(document, path, value),
        "remove" => remove(document, path).map(drop),
        "replace" => replace(document, path, value),
        "test" => test(document, path, &value),
        "move" => remove(document, string_field("from")?).and_then(|moved| add(document, path, moved)),
        "copy" => get(document, string_field("from")?).and_then(|copied| add(document, path, copied)),
        _ => {
            return Err(
                problem!("unknown operation {name}").help("it is one of add, remove, replace, move, copy and test")
            );
        }
    };
    outcome.map_err(|error| error.while_doing(format!("cannot {name} {path}")))
}

fn get(document: &mut Node, path: &str) -> Result<Node> {
    let slot = Slot::find(document, path)?;
    match &slot.parent {
        Node::Map(map) => Ok(map.get(&slot.key).cloned().unwrap_or_else(Node::null)),
        list => Ok(list.items()[slot.position()?].clone()),
    }
}

fn add(document: &mut Node, path: &str, value: Node) -> Result<()> {
    let slot = Slot::find(document, path)?;
    let length = slot.parent.items().len();
    let is_in_list = matches!(slot.parent, Node::Seq(_));
    let index = if is_in_list && slot.key != "-" { slot.index(length + 1)? } else { length };
    match slot.parent {
        Node::Seq(seq) => seq.items_mut().insert(index, value),
        other => other.make_map().insert(&slot.key, value),
    }
    Ok(())
}

fn remove(document: &mut Node, path: &str) -> Result<Node> {
    let slot = Slot::find(document, path)?;
    let position = slot.position()?;
    match slot.parent {
        Node::Seq(seq) => Ok(seq.items_mut().remove(position)),
        other => Ok(other.make_map().entries_mut().remove(position).1),
    }
}

fn replace(document: &mut Node, path: &str, value: Node) -> Result<()> {
    if path.is_empty() {
        *document = value;
        return Ok(());
    }
    let slot = Slot::find(document, path)?;
    if let Node::Map(map) = slot.parent {
        map.insert(&slot.key, value);
        return Ok(());
    }
    let position = slot.position();
    match slot.parent {
        Node::Seq(seq) => seq.items_mut()[position?] = value,
        other => other.make_map().insert(&slot.key, value),
    }
    Ok(())
}

fn test(document: &mut Node, path: &str, value: &Node) -> Result<()> {
    let is_equal = if path.is_empty() { document == value } else { get(document, path)? == *value };
    if !is_equal {
        return Err(problem!("the object has another value there"));
    }
    Ok(())
}

/// A key or an index of a collection, which may be vacant.
struct Slot<'a> {
    parent: &'a mut Node,
    key: String,
}

impl<'a> Slot<'a> {
    fn find(document: &'a mut Node, pointer: &str) -> Result<Self> {
        // Whatever stands before the first slash is passed over.
        let mut keys = pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~"));
        let key = keys.next().ok_or_else(|| problem!("a path starts with /"))?;
        let mut slot = Slot { parent: document, key };
        for key in keys {
            slot = Slot { parent: slot.enter()?, key };
        }
        Ok(slot)
    }

    fn missing(&self) -> Diagnostic {
        if let Node::Seq(seq) = &self.parent {
            return problem!("the list has {} items, and none at {}", seq.items().len(), self.key);
        }
        let keys = self.parent.entries().iter().map(|(key, _)| key.text.as_str());
        problem!("the object has no {} there", self.key).help_if(suggestion(&self.key, keys))
    }

    /// The index that the key stands for in a list of `length`.
    fn index(&self, length: usize) -> Result<usize> {
        let index = match self.key.parse::<isize>() {
            Ok(from_end @ ..0) => length.checked_add_signed(from_end),
            Ok(from_start) => Some(from_start.unsigned_abs()),
            Err(_) => None,
        };
        match index {
            Some(index) if index < length => Ok(index),
            _ => Err(self.missing()),
        }
    }

    fn position(&self) -> Result<usize> {
        match &self.parent {
            Node::Map(map) => map.position(&self.key).ok_or_else(|| self.missing()),
            other => self.index(other.items().len()),
        }
    }

    fn enter(self) -> Result<&'a mut Node> {
        let position = self.position()?;
        let child = match self.parent {
            Node::Map(map) => &mut map.entries_mut()[position].1,
            Node::Seq(seq) => &mut seq.items_mut()[position],
            scalar => scalar,
        };
        match child {
            Node::Scalar(_) => Err(problem!("{} is {}, and has nothing inside", self.key, child.describe())),
            collection => Ok(collection),
        }
    }
}

/// The tree as kustomize reads it back from the patched JSON; `None` if that is no change.
/// Every number has been a float, the quoting is the writer's own, and no node is shared.
fn read_back(node: &Node) -> Option<Node> {
    match node {
        Node::Scalar(scalar) => read_back_scalar(scalar).map(Node::from),
        Node::Seq(seq) => {
            let mut copy: Option<yaml::Seq> = None;
            for (index, item) in seq.items().iter().enumerate() {
                if let Some(item) = read_back(item) {
                    copy.get_or_insert_with(|| seq.clone()).items_mut()[index] = item;
                }
            }
            copy.map(Node::from)
        }
        Node::Map(map) => {
            let mut copy: Option<yaml::Map> = None;
            for (index, (_, value)) in map.entries().iter().enumerate() {
                if let Some(value) = read_back(value) {
                    copy.get_or_insert_with(|| map.clone()).entries_mut()[index].1 = value;
                }
            }
            copy.map(Node::from)
        }
    }
}

fn read_back_scalar(old: &Scalar) -> Option<Scalar> {
    // As a float, an integer of up to six digits is written as it was.
    let may_be_respelt = old.tag == Tag::Float || (old.tag == Tag::Int && old.text.len() > 6);
    let new = if old.tag == Tag::Str {
        Scalar { style: yaml::natural_style(&old.text), ..Scalar::string(old.text.clone()) }
    } else if may_be_respelt {
        let text = yaml::float_text(old.text.parse().ok()?);
        Scalar::new(&text, yaml::resolve(&text, Dialect::Manifest))
    } else {
        Scalar::new(old.text.clone(), old.tag)
    };
    if new.style == old.style && new.text == old.text && old.links.is_none() {
        return None;
    }
    Some(new.at(old.mark.as_ref()))
}
