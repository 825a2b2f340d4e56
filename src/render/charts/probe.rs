//! What a variable does to a chart's objects. Templates can do anything with a value, so the only way
//! to know is to render again with another.

use std::collections::BTreeMap;

use super::finder::{Found, Origin};
use super::order::{Layer, Merged};
use crate::diagnostic::{Diagnostic, Result};
use crate::flux::Secrecy;
use crate::flux::helm::Release;
use crate::flux::substitute::{self, mentions_in};
use crate::kustomize::Object;
use crate::render::context::Context;
use crate::yaml::{Node, Scalar, Text};

/// A release as it would be if one variable had another value.
pub(super) struct Variation {
    pub variable: Text,
    pub place: Diagnostic,
    pub release: Release,
    pub values: Node,
}

pub struct Probe {
    pub variable: Text,
    /// It has no message, and points at the variable's first use.
    pub place: Diagnostic,
    pub objects: Vec<Object>,
}

/// One for each variable in the HelmRelease or in its values. One that cannot be varied is left out.
pub(super) fn variations(context: &Context, release: Origin<'_>, layers: &[Layer<'_>]) -> Vec<Variation> {
    let mut places = BTreeMap::new();
    for (rendered, resource) in
        [release].into_iter().chain(layers.iter().filter_map(|(_, found)| found.as_ref()?.origin))
    {
        if !rendered.has_post_build() || substitute::is_disabled(&resource.decrypted.node) {
            continue;
        }
        for mention in mentions_in(&resource.decrypted.node) {
            for name in &mention.names {
                places.entry(name.clone()).or_insert_with(|| mention.locate(&resource.decrypted, Diagnostic::new("")));
            }
        }
    }
    let vary = |(variable, place): (Text, Diagnostic)| -> Result<Variation> {
        let release = Release::of(&varied(context, release, &variable)?);
        let mut other_layers = Vec::new();
        for (reference, found) in layers {
            let other = found.as_ref().map(|found| -> Result<Found<'_>> {
                let node = found.origin.map_or(Ok(found.node.clone()), |origin| varied(context, origin, &variable))?;
                Ok(Found { node, ..*found })
            });
            other_layers.push((reference.clone(), other.transpose()?));
        }
        Ok(Variation { values: Merged::of(&release, &other_layers)?.values, variable, place, release })
    };
    places.into_iter().flat_map(vary).collect()
}

fn varied(context: &Context, (rendered, resource): Origin<'_>, name: &Text) -> Result<Node> {
    if !rendered.has_post_build() {
        return Ok(resource.object.node.clone());
    }
    let mut variables = rendered.variables.clone();
    let known = variables.get(name).cloned();
    let value = another(known.as_ref().map_or("", |known| &known.value));
    let secrecy = known.map_or(Secrecy::Public, |known| known.secrecy);
    variables.set(&Scalar::string(name.clone()), value.as_bytes(), &"".into(), secrecy)?;
    let substituted = |variables| substitute::substitute(&resource.decrypted, variables, context.request.substitution);
    let (before, after) = (substituted(&rendered.variables)?.object, substituted(&variables)?.object);
    Ok(with_changes(&resource.object.node, &before.node, &after.node))
}

/// A value of the same type.
fn another(value: &str) -> String {
    match (value, value.parse::<i32>()) {
        ("true", _) => "false".to_owned(),
        ("false", _) => "true".to_owned(),
        (_, Ok(number)) => (i64::from(number) + 1).to_string(),
        _ => format!("{value}1"),
    }
}

/// `finished` with what differs between `before` and `after`. It keeps the suffixes of the rehash.
fn with_changes(finished: &Node, before: &Node, after: &Node) -> Node {
    let inner = |finished: Option<&Node>, before: Option<&Node>, after: &Node| match finished.zip(before) {
        Some((finished, before)) => with_changes(finished, before, after),
        None => after.clone(),
    };
    match after {
        _ if before == after => finished.clone(),
        Node::Scalar(_) => after.clone(),
        Node::Seq(seq) => {
            let items = seq.items().iter().enumerate();
            Vec::from_iter(items.map(|(at, item)| inner(finished.items().get(at), before.items().get(at), item))).into()
        }
        Node::Map(map) => {
            let entry = |(key, value): &(Scalar, Node)| {
                (key.text.clone(), inner(finished.get(&key.text), before.get(&key.text), value))
            };
            map.entries().iter().map(entry).collect()
        }
    }
}
