//! `build` and `vars`, which change nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;
use std::rc::Rc;

use super::Status;
use super::args::{BuildArgs, Format, VarsArgs};
use super::run::Run;
use crate::diagnostic::{Result, problem};
use crate::kustomize::{Id, Object};
use crate::render::{Rendered, Request};
use crate::report::{self, Report};
use crate::yaml::{self, Node};

async fn render(run: &Run<'_>, request: Request) -> Result<Rendered> {
    let rendered = run.render(request).await.map_err(|error| {
        let way_out = error
            .is_from_cluster
            .then_some("--offline takes the variables from the repository, and --vars-file from a file");
        error.help_if(way_out)
    })?;
    if rendered.was_searched {
        run.report.notice(&format!("using {}", report::basis(&rendered)));
    }
    rendered.leads.iter().for_each(|lead| run.report.notice(lead));
    run.check(&rendered)?;
    Ok(rendered)
}

pub async fn build(args: &BuildArgs, report: &Rc<Report>) -> Result<Status> {
    let run = Run::new(report, &args.source, &args.connection);
    let rendered = render(&run, run.request(false)?).await?;
    let objects = || rendered.resources.iter().map(|resource| &resource.object);
    match args.output.to_str() {
        Some("yaml") => {
            report.result(&objects().map(|object| yaml::emit(&object.node)).collect::<Vec<_>>().join("---\n"))
        }
        Some("json") => {
            let items = objects().map(|object| object.node.clone()).collect::<Vec<_>>().into();
            let list = [("apiVersion", Node::string("v1")), ("kind", Node::string("List")), ("items", items)];
            report.result(&(yaml::to_json_indented(&list.into_iter().collect()) + "\n"));
        }
        _ => write_files(Path::new(&args.output), &objects().collect::<Vec<_>>())?,
    }
    // The process is about to end, and freeing takes time.
    std::mem::forget(rendered);
    Ok(Status::Done)
}

/// kustomize's name for an object's file, with nothing in it that a path would obey.
fn file_name(id: &Id, with_namespace: bool) -> String {
    let namespace = if with_namespace && !id.cluster_scoped { id.scope() } else { "" };
    let parts =
        [namespace, &id.gvk.group, &id.gvk.version, &id.gvk.kind, &id.name].into_iter().filter(|part| !part.is_empty());
    let is_special = |c: char| c.is_control() || "/\\".contains(c) || cfg!(windows) && ":*?\"<>|".contains(c);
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
        let (path, mut options) = (folder.join(name), std::fs::File::options());
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, if object.is_secret() { 0o600 } else { 0o666 });
        let written = options
            .write(true)
            .create(true)
            .truncate(true)
            .open(&path)
            .and_then(|mut file| file.write_all(yaml::emit(&object.node).as_bytes()));
        written.map_err(|error| problem!("cannot write {}: {error}", path.display()))?;
    }
    Ok(())
}

pub async fn vars(args: &VarsArgs, report: &Rc<Report>) -> Result<Status> {
    let run = Run::new(report, &args.source, &args.connection);
    let mut request = run.request(false)?;
    (request.substitution.allow_unset, request.substitution.lists_variables) = (true, true);
    let rendered = render(&run, request).await?;
    report.result(&match args.output {
        Format::Text => report::variables::as_table(&rendered),
        Format::Json => format!("{:#}\n", report::variables::as_json(&rendered)),
    });
    Ok(Status::Done)
}
