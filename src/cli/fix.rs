//! `check --fix`: works the edits out, renders them, and only then makes or prints them.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use super::clusters::Clusters;
use super::config::RenderConfig;
use crate::diagnostic::{Code, Result, count, problem, shown, some_of};
use crate::event::{Event, Mode};
use crate::flux::RESTARTS_FILE;
use crate::report::Report;
use crate::review::fix::{Fix, Planner, harm_between};
use crate::source::{Checkout, Draft, Edit, Record, real_path};

/// The notice of what will roll names this many workloads.
const MOST_NAMED: usize = 10;

pub async fn fix(source: &RenderConfig, mode: Mode, report: &Rc<Report>) -> Result<()> {
    let mut clusters = render_repository(source, &Draft::default(), report).await?;
    let (planner, folders) = clusters.planner();
    let relisted = Draft(folders.iter().flat_map(|folder| planner.relist(folder).0).collect());
    if !relisted.0.is_empty() {
        clusters = render_repository(source, &relisted, report).await?;
    }
    let (planner, folders) = clusters.planner();
    let mut fixes: Vec<Fix> = folders.iter().map(|folder| planner.fix(folder)).collect();
    let draft = loop {
        let mut draft = relisted.clone();
        draft.0.extend(fixes.iter().flat_map(|fix| fix.draft.0.clone()));
        if fixes.iter().all(|fix| fix.draft.0.is_empty()) {
            break draft;
        }
        let after = render_repository(source, &draft, report).await?;
        if !withdraw_harmful(&mut fixes, &planner, &clusters, &after)? {
            break draft;
        }
    };
    for obstacle in fixes.iter().flat_map(|fix| &fix.obstacles) {
        report.emit(Event::Warning(obstacle.clone().code(Code::StaleConfig)));
    }
    let edits = draft.edits()?;
    if edits.is_empty() {
        report.notice("there is nothing that `--fix` can change");
    }
    match mode {
        Mode::Write => make(edits, report)?,
        Mode::DryRun => print(&edits, &clusters.plan.root, report),
    }
    let workloads = Vec::from_iter(fixes.into_iter().flat_map(|fix| fix.workloads).collect::<BTreeSet<_>>());
    if !workloads.is_empty() {
        let (number, names) = (count(workloads.len(), "workload"), some_of(&workloads, MOST_NAMED));
        report.notice(format!("Flux's first reconcile of this change will roll {number} once: {names}"));
    }
    Ok(())
}

async fn render_repository(source: &RenderConfig, draft: &Draft, report: &Rc<Report>) -> Result<Clusters> {
    let mut clusters = Clusters::render(source, Record::new(Arc::new(draft.clone())), report).await?;
    clusters.add_the_others(source, report).await?;
    Ok(clusters)
}

/// Gives whether there were any.
fn withdraw_harmful(fixes: &mut [Fix], planner: &Planner<'_>, before: &Clusters, after: &Clusters) -> Result<bool> {
    let mut pairs = before.visits().zip(after.visits());
    let Some((visit, harm)) = pairs.find_map(|(old, new)| Some((old, harm_between(old, new)?))) else {
        if before.visits().count() != after.visits().count() {
            return Err(problem!("nothing is fixed: the repository would have other Kustomizations afterwards"));
        }
        return Ok(false);
    };
    let suspects = fixes.iter_mut().filter(|fix| !fix.draft.0.is_empty() && planner.reaches(&fix.folder, visit));
    // A base's fix is the likelier cause, since an overlay's own is the last step of its build.
    let is_own = |fix: &&mut Fix| visit.placement.as_ref().is_some_and(|own| own.folder == fix.folder);
    let Some(fix) = suspects.min_by_key(is_own) else { return Err(harm.while_doing("nothing is fixed")) };
    fix.obstacles.push(harm.while_doing(format!("nothing is fixed in {}", shown(&fix.folder))));
    (fix.draft, fix.workloads) = Default::default();
    Ok(true)
}

fn make(mut edits: Vec<Edit>, report: &Report) -> Result<()> {
    // However far this gets, no kustomization lists a patch file that is not there.
    edits.sort_by_key(|edit| match (edit.path.ends_with(RESTARTS_FILE), &edit.after) {
        (true, Some(_)) => 0,
        (false, _) => 1,
        (true, None) => 2,
    });
    for edit in edits {
        edit.make()?;
        let path = shown(&edit.path);
        report.notice(match (&edit.before, &edit.after) {
            (None, _) if !edit.path.ends_with(RESTARTS_FILE) => {
                format!(
                    "wrote {path}; Flux no longer scans that folder, so run `--fix` again when its files come or go"
                )
            }
            (None, _) => format!("wrote {path}"),
            (_, None) => format!("removed {path}"),
            _ => format!("updated {path}"),
        });
    }
    Ok(())
}

fn print(edits: &[Edit], root: &Path, report: &Report) {
    let here = real_path(".").unwrap_or_default();
    // `git apply` takes paths from the top of a checkout, or else from the working folder.
    let base = match Checkout::containing(root) {
        Some(checkout) => checkout.root,
        None if root.starts_with(&here) => here.clone(),
        None => root.to_owned(),
    };
    report.patch(edits, &base);
    if base != here && !edits.is_empty() {
        report
            .notice(format!("run `git apply` in {}: it passes over files outside its working folder", base.display()));
    }
}
