//! Entries of `dependsOn` that Flux would wait on for ever.

use std::collections::{BTreeMap, BTreeSet};

use super::findings::{Findings, Scene, Severity};
use crate::diagnostic::{Code, Diagnostic, Mark, problem, shown, suggestion};
use crate::flux::{Dependency, FLUX_NAMESPACE, Name, Spec, placeholder};
use crate::kustomize::Object;
use crate::render::{ClusterPlan, Visit};
use crate::yaml::Text;

/// The position of each visit, by the cluster that its Kustomization is in and by its name.
type Positions<'a> = BTreeMap<(&'a Option<Text>, Name), usize>;

pub fn check(plan: &ClusterPlan, visits: &[Visit], resource_sets: &[&Object], findings: &mut Findings) {
    let mut positions = Positions::new();
    for (position, visit) in visits.iter().enumerate() {
        positions.extend(visit.spec.as_ref().map(|spec| ((&visit.home, spec.id()), position)));
    }
    check_missing(plan, visits, resource_sets, findings);
    check_circles(plan, visits, &positions, findings);
}

fn check_missing(plan: &ClusterPlan, visits: &[Visit], resource_sets: &[&Object], findings: &mut Findings) {
    let specs = || visits.iter().filter_map(|visit| visit.spec.as_deref());
    let mut known: BTreeSet<Name> = specs().map(Spec::id).chain(plan.names.iter().cloned()).collect();
    // Bootstrap makes this one, whether or not its file is in the repository.
    known.insert(Name { namespace: FLUX_NAMESPACE.into(), name: FLUX_NAMESPACE.into() });
    for spec in specs() {
        let scene = Scene { cluster: Some(&plan.entry), spec: Some(spec) };
        let is_missing =
            |entry: &&Dependency| !known.contains(&entry.name) && !placeholder::is_in(&entry.name.to_string());
        for dependency in spec.depends_on.iter().filter(is_missing) {
            if let Some(folder) = plan.names_nearby.get(&dependency.name) {
                let warning = problem!(
                    "{} is taken from the tree of {}, as if that were the same cluster",
                    dependency.name,
                    shown(folder)
                );
                findings.add(Severity::Warning, &warning.code(Code::AssumedCluster).at(&dependency.mark), scene);
                continue;
            }
            let error = missing(spec, dependency, &known);
            match unseen_maker(spec, &dependency.name, visits, resource_sets) {
                Some(maker) => findings.add(Severity::Warning, &error.help(format!("{maker} may make it")), scene),
                None => {
                    let has_skipped =
                        visits.iter().any(|visit| visit.release.is_none() && visit.reason_to_skip().is_some());
                    let help = "if a skipped Kustomization makes it, give that one's files with `--local-sources`";
                    findings.add(Severity::Error, &error.help_if(has_skipped.then_some(help)), scene);
                }
            }
        }
    }
}

fn check_circles<'a>(plan: &ClusterPlan, visits: &'a [Visit], positions: &Positions<'a>, findings: &mut Findings) {
    let mut waits = dependencies(visits, positions);
    // With `wait`, a parent is not ready until its children are.
    for (position, visit) in visits.iter().enumerate() {
        if let Some(parent) = visit.parent.filter(|parent| visits[*parent].spec.as_ref().is_some_and(|spec| spec.wait))
        {
            waits[parent].push(Wait { on: position, mark: None });
        }
    }
    let scene = Scene { cluster: Some(&plan.entry), spec: None };
    let written = circles(&waits);
    for circle in &written {
        findings.add(Severity::Error, &circle.describe("Kustomizations wait for each other", visits), scene);
    }
    if !written.is_empty() {
        return;
    }
    // A child that a cluster has already does not wait for its parent, so such a circle shows only in a new one.
    let mut waits = dependencies(visits, positions);
    for (waits, visit) in waits.iter_mut().zip(visits) {
        waits.extend(visit.parent.map(|parent| Wait { on: parent, mark: None }));
    }
    let mut circles = circles(&waits);
    circles.dedup_by_key(|circle| circle.members[0]);
    for circle in circles {
        let warning = circle.describe("in a new cluster, Kustomizations would wait for each other", visits);
        findings.add(
            Severity::Warning,
            &warning.help("a Kustomization does not exist until its parent has been applied"),
            scene,
        );
    }
}

fn missing(spec: &Spec, Dependency { name, mark, .. }: &Dependency, known: &BTreeSet<Name>) -> Diagnostic {
    let hint = match known.iter().find(|known| known.name == name.name) {
        Some(namesake) => Some(format!("there is {namesake}: give the entry `namespace: {}`", namesake.namespace)),
        None => suggestion(&name.name, known.iter().map(|known| known.name.as_str())),
    };
    problem!("{} depends on {name}, which is not in the cluster's tree", spec.id())
        .code(Code::MissingDependency)
        .at(mark)
        .help_if(hint)
}

/// What could make a Kustomization of this name, out of our sight.
fn unseen_maker(user: &Spec, name: &Name, visits: &[Visit], resource_sets: &[&Object]) -> Option<String> {
    let has = |set: &Object, text: &str| set.node.any_value(&mut |scalar| scalar.text.contains(text));
    let may_make_it =
        |set: &&&Object| has(set, "kustomize.toolkit.fluxcd.io/") && (has(set, &name.name) || has(set, "<<"));
    if let Some(set) = resource_sets.iter().find(may_make_it) {
        return Some(format!("{}, which is not expanded,", set.id));
    }
    let mut failures =
        visits.iter().filter(|visit| visit.release.is_none()).filter_map(|visit| visit.outcome.as_ref().err());
    if let Some(broken) = failures.find(|error| error.code == Code::InvalidYaml).and_then(|error| error.mark.as_ref()) {
        return Some(format!("{}, which cannot be read,", shown(broken.path())));
    }
    // Within the user's own namespace, a wrong name is far likelier.
    let is_at_work_there = |spec: &&Spec| {
        name.namespace != user.namespace && [&spec.namespace, &spec.target_namespace.text].contains(&&name.namespace)
    };
    let skipped =
        visits.iter().filter(|visit| visit.reason_to_skip().is_some()).filter_map(|visit| visit.spec.as_deref());
    skipped.filter(is_at_work_there).map(|spec| format!("{}, which is skipped,", spec.id())).next()
}

/// One Kustomization cannot be ready before another.
struct Wait<'a> {
    on: usize,
    mark: Option<&'a Mark>,
}

struct Circle<'a> {
    members: Vec<usize>,
    mark: Option<&'a Mark>,
}

impl Circle<'_> {
    fn describe(&self, words: &str, visits: &[Visit]) -> Diagnostic {
        let round = self.members.iter().chain(self.members.first());
        let specs: Vec<&Spec> = round.filter_map(|member| visits[*member].spec.as_deref()).collect();
        let names: Vec<String> = specs.iter().map(|spec| spec.id().to_string()).collect();
        let diagnostic = problem!("{words}: {}", names.join(" → ")).code(Code::CircularDependency).at(self.mark);
        specs.iter().fold(diagnostic, |diagnostic, spec| diagnostic.allowing(&spec.allowed_codes))
    }
}

/// What each visit depends on.
fn dependencies<'a>(visits: &'a [Visit], positions: &Positions<'a>) -> Vec<Vec<Wait<'a>>> {
    let of_visit = |visit: &'a Visit| {
        let wait = |entry: &'a Dependency| {
            Some(Wait { on: *positions.get(&(&visit.home, entry.name.clone()))?, mark: entry.mark.as_ref() })
        };
        visit.spec.iter().flat_map(|spec| &spec.depends_on).filter_map(wait).collect()
    };
    visits.iter().map(of_visit).collect()
}

/// One circle for each wait that closes one, in a depth-first search.
fn circles<'a>(waits: &[Vec<Wait<'a>>]) -> Vec<Circle<'a>> {
    let mut circles = Vec::new();
    let mut is_entered = vec![false; waits.len()];
    for start in 0..waits.len() {
        // Each step of the path, with how many of its waits have been followed.
        let mut path = vec![(start, 0)];
        if std::mem::replace(&mut is_entered[start], true) {
            continue;
        }
        while let Some((node, followed)) = path.last_mut() {
            let Some(wait) = waits[*node].get(*followed) else {
                path.pop();
                continue;
            };
            *followed += 1;
            if !std::mem::replace(&mut is_entered[wait.on], true) {
                path.push((wait.on, 0));
            } else if let Some(first) = path.iter().position(|(node, _)| *node == wait.on) {
                let mark = path[first..].iter().find_map(|(node, followed)| waits[*node][followed - 1].mark);
                circles.push(Circle { members: path[first..].iter().map(|(node, _)| *node).collect(), mark });
            }
        }
    }
    circles
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_circle_is_found_once_and_a_diamond_is_none() {
        for (graph, expected) in [
            (vec![vec![1, 2], vec![3], vec![3], vec![]], vec![]),
            (vec![vec![0]], vec![vec![0]]),
            (vec![vec![1], vec![2], vec![1]], vec![vec![1, 2]]),
            (vec![vec![1], vec![0], vec![3], vec![2, 0]], vec![vec![0, 1], vec![2, 3]]),
        ] {
            let waits: Vec<Vec<Wait>> =
                graph.iter().map(|edges| edges.iter().map(|on| Wait { on: *on, mark: None }).collect()).collect();
            let found: Vec<Vec<usize>> = circles(&waits).into_iter().map(|circle| circle.members).collect();
            assert_eq!(found, expected, "{graph:?}");
        }
    }
}
