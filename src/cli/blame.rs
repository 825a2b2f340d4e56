//! `blame`: finds one object under a folder, and tells where its values come from.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use super::Status;
use super::charts::add_releases;
use super::clusters::Clusters;
use super::config::{BlameOptions, RenderConfig};
use super::run::Run;
use crate::change::{Key, Veil};
use crate::diagnostic::{Diagnostic, Result, count, problem, suggestion};
use crate::event::Event;
use crate::render::{Depth, Pick, Rendered, Resource, SpecChoice, Tree, Visit, stem};
use crate::report::{Answer, Report, Subject};
use crate::review::blame::{Blame, Wanted, names_of};

/// The visits of a cluster, or those of a folder whose spec has been given.
struct Scope {
    cluster: Option<PathBuf>,
    visits: Vec<Visit>,
}

/// The render that an object is in.
#[derive(Clone, Copy)]
struct Home<'a> {
    scope: &'a Scope,
    visit: &'a Visit,
    rendered: &'a Rendered,
}

pub async fn blame(source: &RenderConfig, options: &BlameOptions, report: &Rc<Report>) -> Result<Status> {
    let scopes = render(source, report).await?;
    let pick = source.request.pick.as_ref();
    if let Some(pick) = pick
        && !scopes.iter().flat_map(|scope| &scope.visits).flat_map(|visit| &visit.spec).any(|spec| pick.names(spec))
    {
        return Err(problem!("no Flux Kustomization here is called {}", pick.name));
    }
    let found = options.wanted.among(objects(&scopes, pick));
    let failures = Vec::from_iter(scopes.iter().flat_map(|scope| &scope.visits).filter_map(failure));
    let (home, resource) = match found[..] {
        [only] => only,
        [] => {
            for failure in &failures {
                report.emit(Event::Error(failure.clone()));
            }
            return Err(not_found(&options.wanted, &scopes, failures.len()));
        }
        _ => {
            report.matches(&Vec::from_iter(found.iter().map(|(home, resource)| subject(home, resource))));
            let error = problem!("{} objects match {}", found.len(), options.wanted);
            return Err(error.help("give a cluster's folder, `-n`, `--kustomization` or the whole name"));
        }
    };
    if !failures.is_empty() {
        report
            .notice(format!("{} failed and could not be searched; `check` says why", count(failures.len(), "render")));
    }
    let visits = &home.scope.visits;
    let ancestors = std::iter::successors(home.visit.parent, |above| visits[*above].parent);
    let parents = ancestors.map_while(|above| visits[above].outcome.as_deref().ok()).collect();
    let blame = Blame::new(home.rendered, resource, parents);
    let answer = match &options.field {
        Some(field) => Answer::History(blame.history(field)?),
        None => Answer::Lines(blame.lines()),
    };
    report.blame(&subject(&home, resource), &answer);
    Ok(Status::Done)
}

/// What may complete `partial` to `KIND/NAME`.
pub async fn completions(source: &RenderConfig, partial: &str, report: &Rc<Report>) -> Vec<String> {
    let scopes = render(source, report).await.unwrap_or_default();
    let typed_kind = partial.split_once('/').and_then(|(kind, _)| Wanted::parse(&format!("{kind}/name")).ok());
    let mut offers = Vec::new();
    for (home, resource) in objects(&scopes, None) {
        let id = &resource.object.id;
        let kind = match &typed_kind {
            Some(typed) if typed.has_kind(&id.gvk) => typed.kind.to_string(),
            _ if partial.starts_with(char::is_uppercase) => id.gvk.kind.to_string(),
            _ => id.gvk.kind.to_lowercase(),
        };
        let name = stem(&resource.object).unwrap_or(&id.name);
        if Veil::new(home.rendered, resource).text(&id.name) == id.name {
            let has_namespace = partial.matches('/').count() > 1;
            offers.push(if has_namespace {
                format!("{kind}/{}/{name}", id.namespace)
            } else {
                format!("{kind}/{name}")
            });
        }
    }
    offers
}

async fn render(source: &RenderConfig, report: &Rc<Report>) -> Result<Vec<Scope>> {
    if let SpecChoice::Search(_) = source.request.spec {
        let Clusters { plan, trees, .. } = Clusters::with_releases(source, Depth::Traced, report).await?;
        let entries = plan.clusters.into_iter().map(|cluster| Some(cluster.entry));
        return Ok(entries.zip(trees).map(|(cluster, visits)| Scope { cluster, visits }).collect());
    }
    let run = Run::new(report, source)?;
    let mut visits =
        Tree::new(&run.worker, &source.request).of_folder(async |unit| run.render_in_tree(unit).await).await?;
    add_releases(&run, &mut visits, Depth::Traced).await?;
    Ok(vec![Scope { cluster: None, visits }])
}

fn objects<'a>(scopes: &'a [Scope], pick: Option<&Pick>) -> impl Iterator<Item = (Home<'a>, &'a Resource)> + use<'a> {
    let mut homes = Vec::new();
    for scope in scopes {
        for visit in &scope.visits {
            let is_picked = pick.is_none_or(|pick| visit.spec.as_ref().is_some_and(|spec| pick.names(spec)));
            if let (Ok(rendered), true) = (&visit.outcome, is_picked) {
                homes.push(Home { scope, visit, rendered });
            }
        }
    }
    homes.into_iter().flat_map(|home| home.rendered.resources.iter().map(move |resource| (home, resource)))
}

fn subject(home: &Home<'_>, resource: &Resource) -> Subject {
    let key = Veil::new(home.rendered, resource).key(&Key::of(&resource.object.id));
    Subject { key, cluster: home.scope.cluster.clone(), kustomization: home.visit.name() }
}

fn failure(visit: &Visit) -> Option<Diagnostic> {
    let (Err(error), None) = (visit.outcome.clone(), visit.reason_to_skip()) else { return None };
    Some(match visit.name() {
        Some(name) => error.while_doing(format!("cannot render {name}")),
        None => error,
    })
}

fn not_found(wanted: &Wanted, scopes: &[Scope], failures: usize) -> Diagnostic {
    let limit = if failures > 0 { " in what could be rendered" } else { "" };
    let error = problem!("no object matches {wanted}{limit}");
    let of_kind = Vec::from_iter(objects(scopes, None).filter(|(_, one)| wanted.has_kind(&one.object.id.gvk)));
    if of_kind.is_empty() {
        let kinds = objects(scopes, None).map(|(_, resource)| resource.object.id.gvk.kind.as_str());
        return error.help_if(suggestion(&wanted.kind, BTreeSet::from_iter(kinds)));
    }
    match of_kind.iter().find(|(_, resource)| names_of(resource).contains(wanted.name.as_str())) {
        Some((home, resource)) => error.help(format!("there is {}", subject(home, resource).in_words())),
        None => error.help_if(suggestion(&wanted.name, of_kind.iter().flat_map(|(_, resource)| names_of(resource)))),
    }
}
