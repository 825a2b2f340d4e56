//! JSON patches (RFC 6902) as kustomize's library applies them.
//!
//! A conforming crate would refuse patches that work there: `replace` adds a missing key, `copy`
//! from one gives null, and an index may count from the end. Working on nodes also keeps positions.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result, SourceFile, problem};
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
        let is_list = document.is_null() || matches!(document, Node::Seq(_));
        match document.items().iter().find(|item| item.as_map().is_none()).or((!is_list).then_some(&document)) {
            None => Ok(Self { operations: document.items().to_vec() }),
            Some(other) => Err(problem!("expected a list of operations, each with op and path").at(other.mark())),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.operations.is_empty()
    }

    pub fn apply(&self, node: &mut Node) -> Result<()> {
        let mut document = yaml::normalize(node, Dialect::Manifest)?;
        for operation in &self.operations {
            apply(&mut document, operation)
                .map_err(|error| error.at(operation.get("path").unwrap_or(operation).mark()))?;
            // Only these can make the object much larger or deeper than the patch itself.
            if operation.get("from").is_some()
                || operation.get("value").is_some_and(|value| value.as_scalar().is_none())
            {
                yaml::check_size(&document).map_err(|error| error.at(operation.mark()))?;
            }
        }
        if document.as_map().is_none() {
            return Err(problem!("the patch turns the object into {}", document.describe()));
        }
        *node = rewritten(&document).unwrap_or(document);
        Ok(())
    }
}

fn apply(document: &mut Node, operation: &Node) -> Result<()> {
    let pointer = |field: &str| match operation.get(field) {
        Some(Node::Scalar(pointer)) if pointer.tag == Tag::Str => Ok(pointer.text.as_str()),
        _ => Err(problem!("the operation has no {field}")),
    };
    let value = || operation.get("value").cloned().unwrap_or_else(Node::null);
    let (name, path) = (pointer("op")?, pointer("path")?);
    let outcome = match name {
        "replace" if path.is_empty() => {
            *document = value();
            Ok(())
        }
        "test" if path.is_empty() => check(*document == value()),
        "add" => Slot::find(document, path).and_then(|slot| slot.add(value())),
        "remove" => Slot::find(document, path).and_then(Slot::remove).map(drop),
        "replace" => Slot::find(document, path).and_then(|slot| slot.set(value())),
        "test" => Slot::find(document, path).and_then(|slot| check(slot.get()? == value())),
        "move" | "copy" => Slot::find(document, pointer("from")?)
            .and_then(|slot| if name == "move" { slot.remove() } else { slot.get() })
            .and_then(|value| Slot::find(document, path)?.add(value)),
        _ => {
            return Err(
                problem!("unknown operation {name}").help("it is one of add, remove, replace, move, copy and test")
            );
        }
    };
    outcome.map_err(|error| error.while_doing(format!("cannot {name} {path}")))
}

fn check(holds: bool) -> Result<()> {
    if holds { Ok(()) } else { Err(problem!("the object has another value there")) }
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
        keys.try_fold(Slot { parent: document, key }, |slot, key| Ok(Slot { parent: slot.enter()?, key }))
    }

    fn missing(&self) -> Diagnostic {
        let keys = self.parent.entries().iter().map(|(key, _)| key.text.as_str());
        match &self.parent {
            Node::Seq(seq) => problem!("the list has {} items, and none at {}", seq.items().len(), self.key),
            _ => {
                problem!("the object has no {} there", self.key).help_if(crate::diagnostic::suggestion(&self.key, keys))
            }
        }
    }

    /// The index that the key stands for in a list of `length`.
    fn index(&self, length: usize) -> Result<usize> {
        let index =
            self.key.parse::<isize>().ok().and_then(|index| {
                if index < 0 { length.checked_add_signed(index) } else { Some(index.unsigned_abs()) }
            });
        index.filter(|index| *index < length).ok_or_else(|| self.missing())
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

    fn get(self) -> Result<Node> {
        match &self.parent {
            Node::Map(map) => Ok(map.get(&self.key).cloned().unwrap_or_else(Node::null)),
            list => Ok(list.items()[self.position()?].clone()),
        }
    }

    fn set(self, value: Node) -> Result<()> {
        let position = self.position();
        match self.parent {
            Node::Seq(seq) => seq.items_mut()[position?] = value,
            other => other.make_map().insert(&self.key, value),
        }
        Ok(())
    }

    fn add(self, value: Node) -> Result<()> {
        let length = self.parent.items().len();
        let index = if self.key == "-" { Ok(length) } else { self.index(length + 1) };
        match self.parent {
            Node::Seq(seq) => seq.items_mut().insert(index?, value),
            other => other.make_map().insert(&self.key, value),
        }
        Ok(())
    }

    fn remove(self) -> Result<Node> {
        let position = self.position()?;
        Ok(match self.parent {
            Node::Seq(seq) => seq.items_mut().remove(position),
            other => other.make_map().entries_mut().remove(position).1,
        })
    }
}

/// The tree as kustomize reads it back from the patched JSON; `None` if that is no change.
/// Every number has been a float, the quoting is the writer's own, and no node is shared.
fn rewritten(node: &Node) -> Option<Node> {
    match node {
        Node::Scalar(scalar) => {
            let new = match scalar.tag {
                Tag::Str => Scalar { style: yaml::natural_style(&scalar.text), ..Scalar::string(scalar.text.clone()) },
                Tag::Int | Tag::Float if scalar.tag == Tag::Float || scalar.text.len() > 6 => {
                    let text = yaml::float_text(scalar.text.parse().ok()?);
                    Scalar::new(&text, yaml::resolve(&text, Dialect::Manifest))
                }
                _ => Scalar::new(scalar.text.clone(), scalar.tag),
            };
            (new.style != scalar.style || new.text != scalar.text || scalar.links.is_some())
                .then(|| new.at(node.mark()).into())
        }
        Node::Seq(seq) => {
            let mut copy: Option<yaml::Seq> = None;
            for (index, item) in
                seq.items().iter().enumerate().filter_map(|(index, item)| Some((index, rewritten(item)?)))
            {
                copy.get_or_insert_with(|| seq.clone()).items_mut()[index] = item;
            }
            copy.map(Node::from)
        }
        Node::Map(map) => {
            let mut copy: Option<yaml::Map> = None;
            for (index, value) in
                map.entries().iter().enumerate().filter_map(|(index, (_, value))| Some((index, rewritten(value)?)))
            {
                copy.get_or_insert_with(|| map.clone()).entries_mut()[index].1 = value;
            }
            copy.map(Node::from)
        }
    }
}
