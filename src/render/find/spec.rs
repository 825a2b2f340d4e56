//! The order in which a folder's Flux Kustomization is looked for.

use std::path::Path;
use std::sync::Arc;

use super::choice::{Choice, root_by_path, standing_alone};
use super::{in_cluster, in_repository};
use crate::diagnostic::{Code, Result, problem, shown};
use crate::flux::{Spec, is_kustomization};
use crate::kustomize::read_manifests;
use crate::render::context::{Context, Stage};
use crate::render::effective::Effective;
use crate::render::query::Attempt;
use crate::render::request::{SearchScope, SpecChoice};
use crate::render::survey::with_survey;
use crate::yaml::{Dialect, Node};

pub enum SpecFinder {
    /// A child has its spec from its parent's render.
    Given(Choice),
    Searching {
        chosen: Stage<Choice>,
        /// The spec that is in use. Losing it is an error, and no reason to go on without.
        pinned: Option<Arc<Spec>>,
    },
}

impl SpecFinder {
    pub fn searching() -> Self {
        Self::Searching { chosen: Stage::default(), pinned: None }
    }

    /// `folder` is real.
    pub fn find(&mut self, context: &Context, folder: &Path) -> Attempt<Choice> {
        match self {
            Self::Given(given) => Ok(given.clone()),
            Self::Searching { chosen, pinned } => {
                let choice = context.run_stage(chosen, || choose(context, folder, pinned.as_deref()))?;
                *pinned = choice.effective.as_ref().and_then(|effective| effective.known_spec().cloned());
                Ok(choice)
            }
        }
    }

    /// Makes the next render search again.
    pub fn forget(&mut self) {
        if let Self::Searching { chosen, .. } = self {
            chosen.clear();
        }
    }
}

fn choose(context: &Context, folder: &Path, pinned: Option<&Spec>) -> Attempt<Choice> {
    let choice = match &context.request.spec {
        SpecChoice::None => Choice::default(),
        SpecChoice::File(path) => from_file(context, path, folder)?.into(),
        SpecChoice::Search(scope) => search(context, folder, *scope, pinned.is_some())?,
    };
    if choice.effective.is_some() {
        return Ok(choice);
    }
    let is_expected = context.request.pick.is_some() || pinned.is_some();
    if let (Some(obstacle), true) = (&choice.obstacle, is_expected) {
        return Err(obstacle.clone().into());
    }
    let error = match (&context.request.pick, pinned) {
        (Some(pick), _) => problem!("there is no Flux Kustomization {} for {}", pick.name, shown(folder))
            .help("give its file with `--kustomization-file`"),
        (None, Some(lost)) => problem!("{lost} no longer builds {}", shown(folder))
            .at(&lost.mark)
            .help("to go on without it, start again"),
        (None, None) => return Ok(choice),
    };
    Err(error.code(Code::UnclearKustomization).into())
}

fn search(context: &Context, folder: &Path, scope: SearchScope, is_pinned: bool) -> Attempt<Choice> {
    let request = context.request;
    let own = in_repository::own(context, folder)?;
    if own.effective.is_some() {
        return Ok(own);
    }
    if request.is_recursive
        && request.pick.is_none()
        && let Some(root) = with_survey(context, &context.root_of(folder)?, |survey| survey.root_at(context, folder))?
    {
        return Ok(root.into());
    }
    if request.pick.is_none()
        && scope == SearchScope::RepositoryAndCluster
        && request.asks_cluster()
        && let Some(live) = in_cluster::with_path(context, folder)?
    {
        return Ok(live.into());
    }
    let mut choice = in_repository::includer(context, folder, is_pinned)?;
    if let (None, Some(pick)) = (&choice.effective, &request.pick)
        && request.asks_cluster()
        && let Some(live) = in_cluster::named(context, pick, folder)?
    {
        return Ok(live.into());
    }
    if choice.effective.is_none() {
        choice.notes.extend(own.notes);
        choice.obstacle = own.obstacle;
    }
    Ok(choice)
}

fn from_file(context: &Context, path: &Path, folder: &Path) -> Result<Effective> {
    let file = context.loader.open_file(path)?;
    let documents = read_manifests(&file.text()?, Dialect::Manifest)?;
    let all: Vec<&Node> = documents.iter().filter(|node| is_kustomization(node)).collect();
    if all.is_empty() {
        let is_kustomize =
            documents.iter().any(|node| node.text_at(&["apiVersion"]).starts_with("kustomize.config.k8s.io/"));
        return Err(problem!("{} holds no Flux Kustomization", shown(&file.path))
            .help_if(is_kustomize.then_some("this is kustomize's own file: just give its folder")));
    }
    let is_meant = |spec: &Spec| match &context.request.pick {
        Some(pick) => pick.names(spec),
        None => all.len() == 1 || root_by_path(spec, folder).is_some(),
    };
    let meant: Vec<_> = all.iter().filter(|node| is_meant(&Spec::outline(node))).collect();
    if let [only] = meant.as_slice() {
        return standing_alone(context, Spec::read(only)?, folder);
    }
    let names: Vec<String> =
        all.iter().map(|node| Spec::outline(node)).map(|spec| format!("{}/{}", spec.namespace, spec.name)).collect();
    Err(problem!("{} holds the Flux Kustomizations {}", shown(&file.path), names.join(", "))
        .code(Code::UnclearKustomization)
        .help("pick one with `--kustomization NAME`"))
}
