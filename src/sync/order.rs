//! Which Kustomizations of a run come before which. Nothing here reads the cluster.

use rustc_hash::{FxHashMap, FxHashSet};

use super::options::Setting;
use super::render::Part;
use crate::flux::{Condition, GROUP, Name};
use crate::kustomize::Object;

#[derive(Clone)]
pub struct Edge {
    /// The position of the one that comes first.
    pub on: usize,
    pub reason: Reason,
}

#[derive(Clone)]
pub enum Reason {
    /// It renders this one's spec.
    Parent,
    /// With its `readyExpr`.
    DependsOn(Option<Condition>),
    /// It has a Namespace or a definition that this one uses. Flux would fail and try again.
    Provider,
}

/// For each part, those before it.
pub fn edges(parts: &[Part], wait: Setting) -> Vec<Vec<Edge>> {
    let named =
        parts.iter().enumerate().rev().filter_map(|(position, part)| Some((part.spec.as_ref()?.id(), position)));
    let by_name: FxHashMap<Name, usize> = named.collect();
    let mut children = vec![Vec::new(); parts.len()];
    for (position, part) in parts.iter().enumerate() {
        if let Some(parent) = part.parent {
            children[parent].push(position);
        }
    }
    // In Flux, a Kustomization that waits for its objects waits for its children among them.
    let awaited_by = |position: usize| -> Vec<usize> {
        let Some(spec) = &parts[position].spec else { return Vec::new() };
        if wait == Setting::Off {
            return Vec::new();
        }
        if spec.wait {
            return children[position].clone();
        }
        let checks = spec
            .health_checks
            .iter()
            .filter(|check| check.kind == "Kustomization" && check.api_version.starts_with(GROUP));
        checks.filter_map(|check| by_name.get(&check.name_in(spec)).copied()).collect()
    };
    let mut all = Vec::new();
    for (position, part) in parts.iter().enumerate() {
        let mut edges = Vec::from_iter(part.parent.map(|on| Edge { on, reason: Reason::Parent }));
        for dependency in part.spec.iter().flat_map(|spec| &spec.depends_on) {
            let Some(&on) = by_name.get(&dependency.name) else { continue };
            edges.push(Edge { on, reason: Reason::DependsOn(dependency.ready_when.clone()) });
            let mut waiting =
                if dependency.ready_when.is_some() || part.parent == Some(on) { Vec::new() } else { awaited_by(on) };
            while let Some(on) = waiting.pop() {
                if on != position && edges.iter().all(|edge| edge.on != on) {
                    edges.push(Edge { on, reason: Reason::DependsOn(None) });
                    waiting.extend(awaited_by(on));
                }
            }
        }
        all.push(edges);
    }
    all
}

/// Adds the edges to providers, where those close no circle.
pub fn add_providers(parts: &[Part], edges: &mut [Vec<Edge>]) {
    let objects = |part: &'_ Part| {
        Vec::from_iter(
            part.rendered()
                .into_iter()
                .flat_map(|rendered| &rendered.resources)
                .map(|resource| resource.object.clone()),
        )
    };
    let objects: Vec<Vec<Object>> = parts.iter().map(objects).collect();
    // By group and kind, or with no group by the name of a Namespace.
    let mut providers: FxHashMap<(&str, &str), usize> = FxHashMap::default();
    for (position, object) in
        objects.iter().enumerate().flat_map(|(position, own)| own.iter().map(move |object| (position, object)))
    {
        let provided = match object.id.gvk.kind.as_str() {
            "Namespace" => ("", object.id.name.as_str()),
            "CustomResourceDefinition" => {
                (object.node.text_at(&["spec", "group"]), object.node.text_at(&["spec", "names", "kind"]))
            }
            _ => continue,
        };
        providers.entry(provided).or_insert(position);
    }
    for (position, own) in objects.iter().enumerate() {
        let needs = own.iter().flat_map(|object| {
            [("", object.id.namespace.as_str()), (object.id.gvk.group.as_str(), object.id.gvk.kind.as_str())]
        });
        let mut needed: Vec<usize> = needs.filter_map(|need| providers.get(&need).copied()).collect();
        needed.sort_unstable();
        needed.dedup();
        for on in needed {
            if !leads_to(edges, on, position) {
                edges[position].push(Edge { on, reason: Reason::Provider });
            }
        }
    }
}

fn leads_to(edges: &[Vec<Edge>], from: usize, to: usize) -> bool {
    let (mut waiting, mut seen) = (vec![from], FxHashSet::default());
    while let Some(position) = waiting.pop() {
        if position == to {
            return true;
        }
        waiting.extend(edges[position].iter().map(|edge| edge.on).filter(|on| seen.insert(*on)));
    }
    false
}

/// Each comes after those that it has an edge to, as far as circles allow.
pub fn in_order(edges: &[Vec<Edge>]) -> Vec<usize> {
    let (mut order, mut is_met) = (Vec::new(), vec![false; edges.len()]);
    for first in 0..edges.len() {
        let mut path = Vec::from_iter((!std::mem::replace(&mut is_met[first], true)).then_some(first));
        while let Some(&last) = path.last() {
            match edges[last].iter().find(|edge| !is_met[edge.on]) {
                Some(edge) => {
                    is_met[edge.on] = true;
                    path.push(edge.on);
                }
                None => order.extend(path.pop()),
            }
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::super::render::{Outcome, PartId};
    use super::*;
    use crate::flux::Spec;

    fn part(name: &str, parent: Option<usize>, spec: serde_json::Value) -> Part {
        let spec = Spec::read(&crate::yaml::from_json(&serde_json::json!({"metadata": {"name": name}, "spec": spec})))
            .unwrap();
        let outcome = Outcome::Rendered(Arc::default());
        Part { id: PartId::Folder(0), label: name.into(), spec: Some(Arc::new(spec)), parent, outcome }
    }

    #[test]
    fn a_dependent_comes_after_the_children_that_its_dependency_waits_for() {
        let parts = [
            part("apps", None, serde_json::json!({"dependsOn": [{"name": "infra"}, {"name": "elsewhere"}]})),
            part("infra", None, serde_json::json!({"wait": true})),
            part("dns", Some(1), serde_json::json!({"dependsOn": [{"name": "infra"}]})),
        ];
        assert_eq!(in_order(&edges(&parts, Setting::AsInSpec)), [1, 2, 0]);
        assert_eq!(in_order(&edges(&parts, Setting::Off)), [1, 0, 2]);
    }
}
