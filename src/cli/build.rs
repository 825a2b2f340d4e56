//! `build` and `vars`, which change nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;
use std::rc::Rc;

use super::Status;
use super::args::{BuildArgs, Format, VarsArgs};
use super::run::Run;
use crate::diagnostic::{Result, problem};
use crate::event::{Basis, Event};
use crate::flux::Spec;
use crate::kustomize::{Id, Object};
use crate::render::{Rendered, Renderer, Request};
use crate::report::Report;
use crate::yaml::{self, Node};

async fn render(run: &Run<'_>, renderer: &mut Renderer) -> Result<Rendered> {
    run.render_with(renderer).await.map_err(|error| {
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
    rendered.leads.iter().for_each(|lead| run.report.notice(lead));
    run.check(rendered)
}

/// The folder's render and, if asked for, those of its descendants, each after its parent's.
async fn render_all(run: &Run<'_>, args: &BuildArgs) -> Result<Vec<Rendered>> {
    let mut renderer = Renderer::new(Request { recursive: args.recursive, ..run.request(false)? }, false);
    let mut rendered = render(run, &mut renderer).await?;
    let (mut all, mut waiting, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
    let name = |spec: &Spec| (spec.namespace.clone(), spec.name.clone());
    // A bootstrapped cluster's first Kustomization is among its own objects.
    seen.extend(rendered.spec.as_deref().map(name));
    loop {
        if args.recursive {
            let (children, warnings) = renderer.children(&rendered, &args.local_sources)?;
            waiting.extend(children.into_iter().rev().filter(|child| seen.insert(name(child.spec()))));
            rendered.warnings.extend(warnings);
            rendered.leads.clear();
        }
        if all.is_empty() { introduce(run, &rendered) } else { run.check(&rendered) }?;
        all.push(rendered);
        let Some(child) = waiting.pop() else { break };
        let task = format!("cannot render {}", child.spec());
        renderer = renderer.turn_to(child);
        rendered = render(run, &mut renderer).await.map_err(|error| error.while_doing(task))?;
    }
    // The process is about to end, and freeing takes time.
    std::mem::forget(renderer);
    Ok(all)
}

pub async fn build(args: &BuildArgs, report: &Rc<Report>) -> Result<Status> {
    let run = Run::new(report, &args.source, &args.connection);
    let rendered = render_all(&run, args).await?;
    let all = || rendered.iter().flat_map(|rendered| &rendered.resources).map(|resource| &resource.object);
    let skipped = all()
        .filter_map(|object| object.history.duplicate.as_ref())
        .inspect(|error| report.emit(Event::Error((*error).clone())))
        .count();
    let objects = || all().filter(|object| object.history.duplicate.is_none());
    match args.output.to_str() {
        Some("yaml") => report.result(&yaml::emit_stream(&objects().map(|object| &object.node).collect::<Vec<_>>())),
        Some("json") => {
            let items = objects().map(|object| object.node.clone()).collect::<Vec<_>>().into();
            let list = [("apiVersion", Node::string("v1")), ("kind", Node::string("List")), ("items", items)];
            report.result(&(yaml::to_json_indented(&list.into_iter().collect()) + "\n"));
        }
        _ => write_files(Path::new(&args.output), &objects().collect::<Vec<_>>())?,
    }
    std::mem::forget(rendered);
    Ok(if skipped == 0 { Status::Done } else { Status::Failed })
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
    let rendered = render(&run, &mut Renderer::new(request, false)).await?;
    introduce(&run, &rendered)?;
    match args.output {
        Format::Text => report.variables_as_table(&rendered),
        Format::Json => report.variables_as_json(&rendered),
    }
    Ok(Status::Done)
}
