//! `build` and `vars`, which change nothing.

use std::rc::Rc;
use std::sync::Arc;

use super::Status;
use super::args::OutputFormat;
use super::charts::add_releases;
use super::config::{BuildOutput, OnFailure, RenderConfig};
use super::files;
use super::run::Run;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::event::{Basis, Event};
use crate::render::{Depth, Rendered, Tree, Visit};
use crate::report::{Listing, Report};
use crate::yaml::{self, Node};

/// The renders that have succeeded, each after its parent's.
struct Renders {
    all: Vec<Arc<Rendered>>,
    /// The failures of the others have been reported.
    has_failure: bool,
    /// The failure of a chart is no reason to print nothing.
    has_failed_kustomization: bool,
}

/// Renders the folder and, if that is asked for, its descendants.
async fn render_all(run: &Run<'_>, source: &RenderConfig) -> Result<Renders> {
    let mut visits =
        Tree::new(&run.worker, &source.request).of_folder(async |unit| run.render_in_tree(unit).await).await?;
    add_releases(run, &mut visits, Depth::Plain).await?;
    let mut renders = Renders { all: Vec::new(), has_failure: false, has_failed_kustomization: false };
    for visit in &visits {
        if let Err(error) = report_visit(run, visit, source) {
            run.report.emit(Event::Error(error));
            renders.has_failure = true;
            renders.has_failed_kustomization |= visit.release.is_none();
        } else {
            renders.all.extend(visit.outcome.iter().cloned());
        }
    }
    if !renders.has_failure {
        run.report_unused_flags(renders.all.iter().map(Arc::as_ref));
    }
    Ok(renders)
}

fn report_visit(run: &Run<'_>, visit: &Visit, source: &RenderConfig) -> Result<()> {
    let child = match (&visit.release, &visit.spec) {
        (Some(release), _) => Some(release.to_string()),
        (None, Some(spec)) if visit.parent.is_some() => Some(spec.to_string()),
        _ => None,
    };
    let about_child = |diagnostic: &Diagnostic, words: &str| match &child {
        Some(child) => diagnostic.clone().while_doing(format!("{words} {child}")),
        None => diagnostic.clone(),
    };
    let warning = match (&visit.outcome, visit.reason_to_skip()) {
        (_, Some(reason)) => about_child(reason, "skipped"),
        (Err(error), None) => {
            let help = (error.code == Code::DecryptionFailed)
                .then_some("`--no-decrypt` renders with placeholders in its place");
            return Err(about_child(error, "cannot render").help_if(help));
        }
        (Ok(rendered), None) => {
            if child.is_none() && rendered.was_searched {
                run.report.notice(format!("using {}", Basis::of(rendered)));
            }
            for doubt in &visit.doubts {
                run.report.emit(Event::Warning(doubt.clone()));
            }
            run.report_warnings(rendered)?;
            let Some(lack) = &rendered.lack else { return Ok(()) };
            let name = rendered
                .spec
                .as_ref()
                .map(ToString::to_string)
                .or(child)
                .map(|name| format!(" of {name}"))
                .unwrap_or_default();
            lack.clone().while_doing(format!("the render{name} is partial, and must not be applied"))
        }
    };
    if warning.code.is_among(visit.spec.as_ref().map_or("", |spec| &spec.allowed_codes)) {
        return Ok(());
    }
    Ok(source.warnings.report(&[warning], &*run.report.events())?)
}

pub async fn build(
    source: &RenderConfig,
    output: &BuildOutput,
    on_failure: OnFailure,
    report: &Rc<Report>,
) -> Result<Status> {
    let run = Run::new(report, source)?;
    let Renders { all: rendered, has_failure, has_failed_kustomization } = render_all(&run, source).await?;
    if has_failed_kustomization && on_failure == OnFailure::PrintNothing {
        return Ok(Status::Failed);
    }
    let mut resources = Vec::new();
    let mut status = if has_failure { Status::Failed } else { Status::Done };
    for resource in rendered.iter().flat_map(|rendered| &rendered.resources) {
        if let Some(error) = &resource.object.history.duplicate {
            report.emit(Event::Error(error.clone()));
            status = Status::Failed;
        } else {
            resources.push(resource);
        }
    }
    let nodes: Vec<&Node> = resources.iter().map(|resource| &resource.object.node).collect();
    match output {
        BuildOutput::Yaml => report.result(&yaml::emit_stream(&nodes)),
        BuildOutput::Json => report.result(&as_json_list(&nodes)),
        BuildOutput::Folder(folder) => files::write(folder, &resources, report)?,
    }
    Ok(status)
}

fn as_json_list(nodes: &[&Node]) -> String {
    let items: Vec<Node> = nodes.iter().copied().cloned().collect();
    let list = [("apiVersion", Node::string("v1")), ("kind", Node::string("List")), ("items", items.into())];
    yaml::to_json_indented(&list.into_iter().collect()) + "\n"
}

pub async fn vars(source: &RenderConfig, format: OutputFormat, report: &Rc<Report>) -> Result<Status> {
    let run = Run::new(report, source)?;
    let Renders { all, has_failure, .. } = render_all(&run, source).await?;
    let listing = match all.first() {
        _ if source.request.is_recursive => Listing::Tree(&all),
        Some(rendered) => Listing::Folder(rendered),
        None => return Ok(Status::Failed),
    };
    match format {
        OutputFormat::Text => report.variables_as_table(listing),
        OutputFormat::Json => report.variables_as_json(listing),
    }
    Ok(if has_failure { Status::Failed } else { Status::Done })
}
