//! `export`: renders with no cluster and no keys, and replaces an earlier export whole.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

use super::Status;
use super::config::{ExportOptions, RenderConfig};
use super::run::Run;
use crate::diagnostic::{Code, Result, count, problem, shown, some_of};
use crate::event::Basis;
use crate::flux::EXPORT_MARKER;
use crate::kustomize::FILE_NAMES;
use crate::render::{Tree, Visit};
use crate::report::Report;
use crate::review::export::{Export, SPEC_FILE};
use crate::review::{Findings, Scene, Severity};
use crate::source::{absolute, real_path};
use crate::sync::Warnings;

const MARKER_TEXT: &str = "# `kubectl kustomize-watch export` replaces all that is in this folder.\nversion: 1\n";

/// An export may be the work tree of a branch.
const SPARED: &str = ".git";

pub async fn export(source: &RenderConfig, options: ExportOptions, report: &Rc<Report>) -> Result<Status> {
    check_is_replaceable(&options.folder)?;
    let run = Run::new(report, source)?;
    let visits = Tree::new(&run.worker, &source.request).of_folder(async |unit| run.render_in_tree(unit).await).await?;
    check_is_no_input(&options.folder, &visits)?;
    let mut findings = Findings::new(options.allowed);
    for visit in &visits {
        note_outcome(visit, &mut findings, report);
    }
    let export = Export::of(&visits, &options.export, &mut findings)?;
    let mut has_failed = false;
    for finding in findings.into_list() {
        has_failed |= finding.severity == Severity::Error
            || (matches!(source.warnings, Warnings::Fail) && !finding.diagnostic.code.is_hint());
        report.finding(finding);
    }
    if has_failed {
        report.notice("nothing has been written");
        return Ok(Status::Failed);
    }
    replace_content(&options.folder, &export.files)
        .map_err(|error| problem!("cannot write to {}: {error}", options.folder.display()))?;
    describe(&export, &options.folder, source, report);
    Ok(Status::Done)
}

fn note_outcome(visit: &Visit, findings: &mut Findings, report: &Report) {
    let scene = Scene { cluster: None, spec: visit.spec.as_deref() };
    let about_spec = |words: &str| visit.spec.as_ref().map(|spec| format!("{words} {spec}"));
    match &visit.outcome {
        Ok(rendered) => {
            if visit.parent.is_none() && rendered.was_searched {
                report.notice(format!("using {}", Basis::of(rendered)));
            }
            for warning in visit.doubts.iter().chain(&rendered.warnings) {
                findings.add(Severity::Warning, warning, scene);
            }
        }
        Err(error) => {
            let error = about_spec("cannot export").map_or(error.clone(), |words| error.clone().while_doing(words));
            // Only what is in another source goes on working beside an export.
            match visit.reason_to_skip().map(|reason| reason.code) {
                Some(Code::OtherSource | Code::SuspendedParent) => findings.add(Severity::Warning, &error, scene),
                _ => findings.insist(error),
            }
        }
    }
}

fn describe(export: &Export, folder: &Path, source: &RenderConfig, report: &Report) {
    let folder = real_path(folder).unwrap_or_else(|_| folder.to_owned());
    report.notice(format!("wrote {} to {}", count(export.files.len(), "file"), shown(&folder)));
    if let Some(source) = &export.source {
        report.notice(format!("the Kustomizations expect them from {source}"));
    }
    if export.files.contains_key(SPEC_FILE) {
        report
            .notice(format!("put {} in the place of the Kustomization that Flux has", shown(&folder.join(SPEC_FILE))));
    }
    if !source.request.is_recursive && !export.unchanged.is_empty() {
        let names = some_of(&Vec::from_iter(export.unchanged.iter().map(String::as_str)), 5);
        report
            .notice(format!("these Kustomizations keep their source and path, unless you add `--recursive`: {names}"));
    }
}

fn check_is_replaceable(folder: &Path) -> Result<()> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        entries => entries.map_err(|error| problem!("cannot write to {}: {error}", folder.display()))?,
    };
    if entries.flatten().all(|entry| entry.file_name() == SPARED) {
        return Ok(());
    }
    match fs::read_to_string(folder.join(EXPORT_MARKER)) {
        Ok(text) if text.lines().eq(MARKER_TEXT.lines()) => Ok(()),
        Ok(_) => Err(problem!("{} is an export in a format that this release does not know", folder.display())),
        Err(_) => Err(problem!("{} is not empty, and is no earlier export", folder.display())
            .help("give a new folder, or empty this one")),
    }
}

/// The real path that a folder has, or will have once it is made.
fn future_path(folder: &Path) -> Option<PathBuf> {
    let folder = absolute(folder).ok()?;
    folder.ancestors().find_map(|up| Some(real_path(up).ok()?.join(folder.strip_prefix(up).ok()?)))
}

fn check_is_no_input(folder: &Path, visits: &[Visit]) -> Result<()> {
    let Some(output) = future_path(folder) else { return Ok(()) };
    for rendered in visits.iter().flat_map(|visit| &visit.outcome) {
        let Some(input) = &rendered.folder else { continue };
        let is_scanned = !FILE_NAMES.iter().any(|name| input.join(name).exists());
        let marks = rendered.resources.iter().flat_map(|resource| &resource.built.mark);
        let is_read = marks.map(|mark| mark.path()).chain([input.as_path()]).any(|path| path.starts_with(&output));
        if is_read || (is_scanned && output.starts_with(input)) {
            return Err(problem!("{} is among the files that {} is rendered from", shown(&output), shown(input))
                .help("give a folder outside them"));
        }
    }
    Ok(())
}

/// Nothing old goes until all that is new is on the disk.
fn replace_content(folder: &Path, files: &BTreeMap<String, Vec<u8>>) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join(EXPORT_MARKER), MARKER_TEXT)?;
    let mut old = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    old.retain(|entry| entry.file_name() != SPARED && entry.file_name() != EXPORT_MARKER);
    let new = tempfile::tempdir_in(folder)?;
    for (path, content) in files {
        let path = new.path().join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, content)?;
    }
    for entry in old {
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        } else {
            fs::remove_file(entry.path())?;
        }
    }
    for entry in fs::read_dir(new.path())?.collect::<io::Result<Vec<_>>>()? {
        fs::rename(entry.path(), folder.join(entry.file_name()))?;
    }
    Ok(())
}
