//! Objects that need a namespace and have none. We send them to the context's, as kubectl would.
//! Flux has no context, and refuses them.

use rustc_hash::FxHashMap;

use super::context::Context;
use super::query::{Attempt, Query};
use super::rendered::Resource;
use super::request::Goal;
use crate::diagnostic::{Code, count, problem};
use crate::flux::Spec;
use crate::kustomize::{Gvk, Object, Schema};

/// One warning for all of them, since they have one cure. A kind of unknown scope gets none.
pub fn warn_of_missing(context: &Context, spec: Option<&Spec>, resources: &[Resource]) -> Attempt<()> {
    let objects = || resources.iter().map(|resource| &resource.object);
    let is_allowed = |object: &Object| Code::NoNamespace.is_among(object.allowed_codes());
    let unplaced: Vec<&Object> =
        objects().filter(|object| object.id.namespace.is_empty() && !is_allowed(object)).collect();
    let defined = defined_kinds(objects());
    let known_scope = |gvk: &Gvk| {
        let by_definition = defined.get(&(gvk.group.as_str(), gvk.kind.as_str())).copied();
        by_definition.or_else(|| Schema::builtin().is_namespaced(gvk))
    };

    let may_ask = context.request.goal == Goal::Apply && context.request.asks_cluster();
    if may_ask {
        let unknown = unplaced.iter().map(|object| &object.id.gvk).filter(|gvk| known_scope(gvk).is_none());
        let mut queries: Vec<Query> = unknown.map(query_for).collect();
        queries.sort();
        queries.dedup();
        context.require(queries)?;
    }
    let mut refused = Vec::new();
    for object in unplaced {
        let is_namespaced = match known_scope(&object.id.gvk) {
            Some(is_namespaced) => is_namespaced,
            None if may_ask => {
                context.ask(&query_for(&object.id.gvk))?.iter().any(|kind| kind.text_at(&["scope"]) == "Namespaced")
            }
            None => false,
        };
        if is_namespaced {
            refused.push(object);
        }
    }

    let Some((first, others)) = refused.split_first() else { return Ok(()) };
    let mut warning =
        first.blame(problem!("the object has no namespace, so Flux would refuse it").code(Code::NoNamespace));
    if !others.is_empty() {
        warning = warning.help(format!("the same goes for {}", count(others.len(), "other object")));
    }
    context.warn(warning.help(match spec {
        Some(spec) => format!("set `targetNamespace` in {spec}, or `namespace` in the kustomization"),
        None => "set `metadata.namespace`, or `namespace` in the kustomization".to_owned(),
    }));
    Ok(())
}

/// Whether each kind that the render defines has namespaces, by its group and its name.
fn defined_kinds<'a>(objects: impl Iterator<Item = &'a Object>) -> FxHashMap<(&'a str, &'a str), bool> {
    let mut kinds = FxHashMap::default();
    for object in objects {
        if object.id.gvk.kind == "CustomResourceDefinition" && object.id.gvk.group == "apiextensions.k8s.io" {
            let node = &object.node;
            let kind = (node.text_at(&["spec", "group"]), node.text_at(&["spec", "names", "kind"]));
            kinds.insert(kind, node.text_at(&["spec", "scope"]) == "Namespaced");
        }
    }
    kinds
}

fn query_for(gvk: &Gvk) -> Query {
    Query::Kind { api_version: gvk.api_version(), kind: gvk.kind.clone() }
}
