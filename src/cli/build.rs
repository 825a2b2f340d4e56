//! `build` and `vars`, which change nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use super::Status;
use super::args::OutputFormat;
use super::config::{BuildOutput, OnFailure, RenderConfig};
use super::run::Run;
use crate::diagnostic::{Code, Diagnostic, Result, problem};
use crate::event::{Basis, Event};
use crate::kustomize::{Id, Object};
use crate::render::{Rendered, Resource, Tree, Visit};
use crate::report::{Listing, Report};
use crate::yaml::{self, Node};

/// The renders that have succeeded, each after its parent's.
struct Renders {
    all: Vec<Arc<Rendered>>,
    /// The failures of the others have been reported.
    has_failure: bool,
}

/// Renders the folder and, if that is asked for, its descendants.
async fn render_all(run: &Run<'_>, source: &RenderConfig) -> Result<Renders> {
    let visits = Tree::new(&run.worker, &source.request).of_folder(async |unit| run.render_in_tree(unit).await).await?;
    let mut renders = Renders { all: Vec::new(), has_failure: false };
    for visit in &visits {
        if let Err(error) = report_visit(run, visit, source) {
            run.report.emit(Event::Error(error));
            renders.has_failure = true;
        } else {
            renders.all.extend(visit.outcome.iter().cloned());
        }
    }
    Ok(renders)
}

fn report_visit(run: &Run<'_>, visit: &Visit, source: &RenderConfig) -> Result<()> {
    let child = visit.spec.as_ref().filter(|_| visit.parent.is_some());
    let about_child = |diagnostic: &Diagnostic, words: &str| match child {
        Some(spec) => diagnostic.clone().while_doing(format!("{words} {spec}")),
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
            let name = rendered.spec.as_ref().map(|spec| format!(" of {spec}")).unwrap_or_default();
            lack.clone().while_doing(format!("the render{name} is partial, and must not be applied"))
        }
    };
    if warning.code.is_among(visit.spec.as_ref().map_or("", |spec| &spec.allowed_codes)) {
        return Ok(());
    }
    Ok(source.warnings.report_list(&[warning], &*run.report.events())?)
}

pub async fn build(
    source: &RenderConfig,
    output: &BuildOutput,
    on_failure: OnFailure,
    report: &Rc<Report>,
) -> Result<Status> {
    let run = Run::new(report, source)?;
    let Renders { all: rendered, has_failure } = render_all(&run, source).await?;
    if has_failure && on_failure == OnFailure::PrintNothing {
        return Ok(Status::Failed);
    }
    let mut objects = Vec::new();
    let mut status = if has_failure { Status::Failed } else { Status::Done };
    for Resource { object, .. } in rendered.iter().flat_map(|rendered| &rendered.resources) {
        if let Some(error) = &object.history.duplicate {
            report.emit(Event::Error(error.clone()));
            status = Status::Failed;
        } else {
            objects.push(object);
        }
    }
    match output {
        BuildOutput::Yaml => {
            report.result(&yaml::emit_stream(&objects.iter().map(|object| &object.node).collect::<Vec<_>>()))
        }
        BuildOutput::Json => report.result(&as_json_list(&objects)),
        BuildOutput::Folder(folder) => write_files(folder, &objects)?,
    }
    Ok(status)
}

fn as_json_list(objects: &[&Object]) -> String {
    let items: Vec<Node> = objects.iter().map(|object| object.node.clone()).collect();
    let list = [("apiVersion", Node::string("v1")), ("kind", Node::string("List")), ("items", items.into())];
    yaml::to_json_indented(&list.into_iter().collect()) + "\n"
}

/// kustomize's name for an object's file, with nothing in it that a path would obey.
fn file_name(id: &Id, with_namespace: bool) -> String {
    let namespace = if with_namespace && !id.cluster_scoped { id.scope() } else { "" };
    let parts =
        [namespace, &id.gvk.group, &id.gvk.version, &id.gvk.kind, &id.name].into_iter().filter(|part| !part.is_empty());
    let is_special = |c: char| c.is_control() || "/\\".contains(c) || (cfg!(windows) && ":*?\"<>|".contains(c));
    parts.collect::<Vec<_>>().join("_").to_lowercase().replace(is_special, "_") + ".yaml"
}

fn write_files(folder: &Path, objects: &[&Object]) -> Result<()> {
    let namespaces: BTreeSet<&str> =
        objects.iter().filter(|object| !object.id.cluster_scoped).map(|object| object.id.scope()).collect();
    let mut files = BTreeMap::new();
    for object in objects {
        if let Some(other) = files.insert(file_name(&object.id, namespaces.len() > 1), object) {
            let error = problem!("{} and {} would be written to the same file", other.id, object.id);
            let help = "two Kustomizations render it: `check` names them";
            return Err(error.at(&object.mark).help_if((other.id == object.id).then_some(help)));
        }
    }
    std::fs::create_dir_all(folder)
        .map_err(|error| problem!("cannot make the folder {}: {error}", folder.display()))?;
    for (name, object) in files {
        let path = folder.join(name);
        write_file(&path, object).map_err(|error| problem!("cannot write {}: {error}", path.display()))?;
    }
    Ok(())
}

fn write_file(path: &Path, object: &Object) -> std::io::Result<()> {
    let mut options = std::fs::File::options();
    options.write(true).create(true).truncate(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if object.is_secret() { 0o600 } else { 0o666 });
    options.open(path)?.write_all(yaml::emit(&object.node).as_bytes())
}

pub async fn vars(source: &RenderConfig, format: OutputFormat, report: &Rc<Report>) -> Result<Status> {
    let run = Run::new(report, source)?;
    let Renders { all, has_failure } = render_all(&run, source).await?;
    let listing = match (&source.request.recursion, all.first()) {
        (Some(_), _) => Listing::Tree(&all),
        (None, Some(rendered)) => Listing::Folder(rendered),
        (None, None) => return Ok(Status::Failed),
    };
    match format {
        OutputFormat::Text => report.variables_as_table(listing),
        OutputFormat::Json => report.variables_as_json(listing),
    }
    Ok(if has_failure { Status::Failed } else { Status::Done })
}
