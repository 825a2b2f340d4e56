//! Rendering with a cluster at hand: one folder or several, each alone or with its descendants.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use futures::future::try_join_all;

use crate::change::Key;
use crate::cluster::{self, Cluster, Failure, Result, is_patch_only};
use crate::diagnostic::{Code, Diagnostic, problem, shown};
use crate::event::{Event, Start};
use crate::flux::{Name, Spec};
use crate::render::{Input, Rendered, Request, Stop, Tree, UnitId, Units, Visit, Worker, unused_by_all};

/// What a render's warnings do.
#[derive(Clone, Copy)]
pub enum Warnings {
    Show,
    Fail,
}

/// The folders of the command line, with what is kept from one of their renders for the next.
pub struct Folders(Vec<(Request, Units)>);

#[derive(Default)]
pub struct Renders {
    /// Each comes after its parent.
    pub parts: Vec<Part>,
    /// Whether the descendants have been asked for.
    pub is_tree: bool,
    pub withheld: Vec<Withheld>,
    warnings: Vec<Diagnostic>,
}

/// A Kustomization that is skipped, and that Flux is not to apply either.
pub struct Withheld {
    pub name: Name,
    pub rendered: Option<Arc<Rendered>>,
}

/// One Kustomization, or one plain folder.
pub struct Part {
    pub id: PartId,
    /// For people.
    pub label: String,
    pub spec: Option<Arc<Spec>>,
    pub parent: Option<usize>,
    pub outcome: Outcome,
}

/// The same in every render.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum PartId {
    /// By its position on the command line.
    Folder(usize),
    /// The number tells apart those that several parents render in different ways.
    Descendant(Name, usize),
}

pub enum Outcome {
    Rendered(Arc<Rendered>),
    Broken(Diagnostic),
    /// With the reason why it is not ours to apply.
    Skipped(String),
}

/// Renders, fetching whatever the render turns out to need. `connect` is called only then.
pub async fn render(
    worker: &Worker,
    unit: UnitId,
    connect: impl AsyncFn() -> Result<Rc<Cluster>>,
) -> Result<Arc<Rendered>> {
    loop {
        let queries = match worker.render(unit).await {
            Ok(rendered) => return Ok(rendered),
            Err(Stop::Failed(error)) => return Err(Failure::Input(error)),
            Err(Stop::Needs(queries)) => queries,
        };
        let cluster = connect().await.map_err(|error| error.while_doing(format!("cannot read {}", queries[0])))?;
        let answers = try_join_all(queries.iter().map(|query| cluster::answer(&cluster, query))).await?;
        for (query, answer) in queries.into_iter().zip(answers) {
            worker.answer(query, answer).await;
        }
    }
}

impl Folders {
    pub fn new(requests: Vec<Request>) -> Self {
        Self(requests.into_iter().map(|request| (request, Units::default())).collect())
    }

    /// The failure of a render is an error only if there is no other.
    pub async fn render(&mut self, worker: &Worker, cluster: &Rc<Cluster>) -> Result<Renders> {
        let is_tree = self.0.iter().any(|(request, _)| request.is_recursive);
        let is_alone = !is_tree && self.0.len() == 1;
        let render_one = async |unit| match render(worker, unit, async || Ok(Rc::clone(cluster))).await {
            Ok(rendered) => Ok(Ok(rendered)),
            Err(Failure::Input(error) | Failure::Refused(error)) if !is_alone => Ok(Err(error)),
            Err(failure) => Err(failure),
        };
        let mut renders = Renders { is_tree, ..Renders::default() };
        let mut counts = rustc_hash::FxHashMap::default();
        for (number, (request, units)) in self.0.iter_mut().enumerate() {
            let offset = renders.parts.len();
            let folder = if let Input::Folder(path) = &request.input { path.clone() } else { PathBuf::from("-") };
            for visit in Tree::new(worker, request).keeping(units).of_folder(&render_one).await? {
                let name = visit.spec.as_ref().map(|spec| spec.id());
                let id = match &name {
                    Some(name) if visit.parent.is_some() => {
                        let namesakes = counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(0);
                        PartId::Descendant(name.clone(), *namesakes)
                    }
                    _ => PartId::Folder(number),
                };
                if let (Some(name), Some(_)) = (&name, reason_to_withhold(&visit)) {
                    renders
                        .withheld
                        .push(Withheld { name: name.clone(), rendered: visit.outcome.as_ref().ok().cloned() });
                }
                let label = name.map_or_else(|| shown(&folder), |name| name.to_string());
                renders.warnings.extend_from_slice(&visit.doubts);
                let (outcome, parent) = (outcome_of(&visit), visit.parent.map(|parent| parent + offset));
                renders.parts.push(Part { id, label, spec: visit.spec, parent, outcome });
            }
        }
        Ok(renders)
    }
}

fn reason_to_withhold(visit: &Visit) -> Option<&'static str> {
    visit.parent?;
    if visit.destination().is_some() {
        return Some("a `kubeConfig` sends it to another cluster");
    }
    visit.spec.as_ref()?.suspend.then_some("it is suspended")
}

fn outcome_of(visit: &Visit) -> Outcome {
    if let Some(reason) = reason_to_withhold(visit) {
        return Outcome::Skipped(reason.into());
    }
    match (&visit.outcome, visit.reason_to_skip()) {
        (_, Some(reason)) if reason.code != Code::PartialRender => Outcome::Skipped(reason.message.clone()),
        (Ok(rendered), _) => Outcome::Rendered(Arc::clone(rendered)),
        (Err(error), _) => Outcome::Broken(error.clone()),
    }
}

impl Part {
    pub fn rendered(&self) -> Option<&Arc<Rendered>> {
        if let Outcome::Rendered(rendered) = &self.outcome { Some(rendered) } else { None }
    }
}

impl Renders {
    /// Whether it is one folder by itself, whose failure is that of the run.
    pub fn is_single(&self) -> bool {
        !self.is_tree && self.parts.len() == 1
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Rendered>> {
        self.parts.iter().filter_map(Part::rendered)
    }

    pub fn first_broken(&self) -> Option<&Part> {
        self.parts.iter().find(|part| matches!(part.outcome, Outcome::Broken(_)))
    }

    /// Of the objects that two of them render in different ways, and would take from each other at each apply.
    fn clashes(&self) -> Vec<Diagnostic> {
        let mut firsts = rustc_hash::FxHashMap::default();
        let mut warnings = Vec::new();
        for part in &self.parts {
            for object in part.rendered().iter().flat_map(|rendered| &rendered.resources).map(|one| &one.object) {
                let (label, first) = *firsts.entry(Key::of(&object.id)).or_insert((&part.label, object));
                if first.node != object.node && !is_patch_only(first) && !is_patch_only(object) {
                    let warning = problem!("{label} and {} render {} in different ways", part.label, object.id);
                    let warning = warning.code(Code::OwnedTwice).at(&object.mark).also("the other", &first.mark);
                    warnings.push(warning.help("the one that is applied last wins; keep it in one of them"));
                }
            }
        }
        warnings
    }

    /// For each folder of the command line.
    pub fn starts(&self, cluster: &Cluster) -> Vec<Start> {
        let destination = cluster.destination();
        let tops = self.parts.iter().filter(|part| part.parent.is_none()).filter_map(Part::rendered);
        let mut starts: Vec<Start> =
            tops.map(|top| Start::new(top, destination.name(), &destination.namespace)).collect();
        if self.is_tree {
            let descendants = self.parts.iter().filter(|part| part.parent.is_some()).count();
            for start in &mut starts {
                (start.namespace, start.descendants) = (None, Some(descendants));
            }
        }
        starts
    }

    /// Shows the warnings and the hints of all, and fails for the warnings if that was asked for.
    pub fn report_warnings(&self, warnings: Warnings, events: &dyn Fn(Event)) -> Result<()> {
        let mut all = self.warnings.clone();
        all.extend(self.all().flat_map(|rendered| rendered.warnings.iter().cloned()));
        if self.parts.len() > 1 {
            all.extend(self.clashes());
        }
        if self.first_broken().is_none() {
            all.extend(unused_by_all(self.all().map(Arc::as_ref)));
        }
        warnings.report(&all, events)
    }
}

impl Warnings {
    /// Shows warnings, and fails for them if that was asked for.
    pub fn report(self, warnings: &[Diagnostic], events: &dyn Fn(Event)) -> Result<()> {
        events(Event::RenderWarnings(warnings.to_vec()));
        let how_many = match (self, warnings.iter().filter(|warning| !warning.code.is_hint()).count()) {
            (Self::Show, _) | (Self::Fail, 0) => return Ok(()),
            (Self::Fail, 1) => "there is a warning".to_owned(),
            (Self::Fail, count) => format!("there are {count} warnings"),
        };
        Err(Failure::Input(problem!("{how_many}, and `--warnings-as-errors` is set")))
    }
}
