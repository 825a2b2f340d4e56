//! `build` and `vars`, which change nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use super::Status;
use super::args::OutputFormat;
use super::config::{BuildOutput, RenderConfig};
use super::run::Run;
use crate::cluster::Failure;
use crate::diagnostic::{Result, problem};
use crate::event::{Basis, Event};
use crate::kustomize::{Id, Object};
use crate::render::{Rendered, Resource, UnitId, UnitTree};
use crate::report::Report;
use crate::yaml::{self, Node};

async fn render(run: &Run<'_>, unit: UnitId) -> Result<Arc<Rendered>> {
    run.render(unit).await.map_err(|failure| match failure {
        Failure::Input(error) => error,
        Failure::Transient(error) | Failure::Refused(error) | Failure::NoAccess(error) => {
            error.help("--offline takes the variables from the repository, and --vars-file from a file")
        }
    })
}

fn announce_spec(report: &Report, rendered: &Rendered) {
    if rendered.was_searched {
        report.notice(format!("using {}", Basis::of(rendered)));
    }
}

/// The folder's render and, if asked for, those of its descendants, each after its parent's.
async fn render_all(run: &Run<'_>, source: &RenderConfig) -> Result<Vec<Arc<Rendered>>> {
    let mut tree = UnitTree::new(&run.worker, source.request.clone());
    let mut all = Vec::new();
    while let Some(rendered) = tree.render_next(async |unit| render(run, unit).await).await? {
        if all.is_empty() {
            announce_spec(run.report, &rendered);
        }
        run.report_warnings(&rendered)?;
        all.push(rendered);
    }
    Ok(all)
}

pub async fn build(source: &RenderConfig, output: &BuildOutput, report: &Rc<Report>) -> Result<Status> {
    let run = Run::new(report, source)?;
    let rendered = render_all(&run, source).await?;
    let mut objects = Vec::new();
    let mut status = Status::Done;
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
            return Err(problem!("{} and {} would be written to the same file", other.id, object.id));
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
    let rendered = render(&run, run.add_unit().await).await?;
    announce_spec(report, &rendered);
    run.report_warnings(&rendered)?;
    match format {
        OutputFormat::Text => report.variables_as_table(&rendered),
        OutputFormat::Json => report.variables_as_json(&rendered),
    }
    Ok(Status::Done)
}
