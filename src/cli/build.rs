//! `build` and `vars`, which change nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use super::Status;
use super::args::{BuildArgs, Format, VarsArgs};
use super::run::Run;
use crate::diagnostic::{Result, problem};
use crate::event::{Basis, Event};
use crate::kustomize::{Id, Object};
use crate::render::{Recursion, Rendered, Resource, SearchScope, UnitId, UnitTree, Worker};
use crate::report::Report;
use crate::yaml::{self, Node};

async fn render(run: &Run<'_>, worker: &Worker, unit: UnitId) -> Result<Arc<Rendered>> {
    run.render_with(worker, unit).await.map_err(|error| {
        let way_out = error
            .is_from_cluster
            .then_some("--offline takes the variables from the repository, and --vars-file from a file");
        error.help_if(way_out)
    })
}

fn introduce(run: &Run<'_>, rendered: &Rendered) -> Result<()> {
    if rendered.was_searched {
        run.report.notice(format!("using {}", Basis::of(rendered)));
    }
    for lead in &rendered.leads {
        run.report.notice(lead);
    }
    run.check(rendered)
}

/// The folder's render and, if asked for, those of its descendants, each after its parent's.
async fn render_all(run: &Run<'_>, args: &BuildArgs) -> Result<Vec<Arc<Rendered>>> {
    let mut request = run.request(SearchScope::Repository)?;
    if args.recursive {
        request.recursion = Some(Recursion { local_sources: args.local_sources.clone() });
    }
    let worker = run.worker()?;
    let mut tree = UnitTree::new(&worker, request);
    let mut all = Vec::new();
    while let Some(rendered) = tree.render_next(async |unit| render(run, &worker, unit).await).await? {
        if all.is_empty() {
            introduce(run, &rendered)?;
        } else {
            run.check(&rendered)?;
        }
        all.push(rendered);
    }
    Ok(all)
}

pub async fn build(args: &BuildArgs, report: &Rc<Report>) -> Result<Status> {
    let run = Run::new(report, &args.source, &args.connection);
    let rendered = render_all(&run, args).await?;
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
    match args.output.to_str() {
        Some("yaml") => {
            report.result(&yaml::emit_stream(&objects.iter().map(|object| &object.node).collect::<Vec<_>>()))
        }
        Some("json") => report.result(&as_json_list(&objects)),
        _ => write_files(Path::new(&args.output), &objects)?,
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

pub async fn vars(args: &VarsArgs, report: &Rc<Report>) -> Result<Status> {
    let run = Run::new(report, &args.source, &args.connection);
    let mut request = run.request(SearchScope::Repository)?;
    request.substitution.allow_unset = true;
    request.substitution.lists_variables = true;
    let worker = run.worker()?;
    let rendered = render(&run, &worker, worker.add(request).await).await?;
    introduce(&run, &rendered)?;
    match args.output {
        Format::Text => report.variables_as_table(&rendered),
        Format::Json => report.variables_as_json(&rendered),
    }
    Ok(Status::Done)
}
