//! `apply` and `diff`.

use std::rc::Rc;
use std::time::Instant;

use super::Status;
use super::args::{ApplyArgs, DiffArgs};
use super::run::Run;
use crate::cluster::Rollouts;
use crate::diagnostic::{Result, count, problem};
use crate::event::{Event, Mode};
use crate::report::Report;

pub async fn apply(args: &ApplyArgs, report: &Rc<Report>) -> Result<Status> {
    let (started, dry_run) = (Instant::now(), args.dry_run.is_set());
    let run = Run::new(report, &args.source, &args.connection);
    let rendered = run.render_for_cluster().await?;
    let mut session =
        run.session(&args.apply.inventory, args.apply.options(&args.source.render, dry_run), false).await?;
    let summary = session.apply(&rendered).await?;
    let mode = if dry_run { Mode::DryRun } else { Mode::Write };
    report.emit(Event::Summary { counts: summary.counts(), elapsed: started.elapsed(), mode });
    if summary.failed > 0 {
        return Ok(Status::Failed);
    }
    let rollouts = Rollouts::new(run.api().await?);
    session.track(&rendered, &summary, &rollouts).await?;
    match rollouts.finish().await {
        0 => {}
        failed => return Err(problem!("{} did not become ready, so nothing was pruned", count(failed, "object"))),
    }
    let removals = session.removals().await?;
    removals.spared.iter().for_each(|(key, why)| report.emit(Event::Kept { key: key.clone(), reason: why.clone() }));
    Ok(if session.remove(&removals).await? == 0 { Status::Done } else { Status::Failed })
}

pub async fn diff(args: &DiffArgs, report: &Rc<Report>) -> Result<Status> {
    let run = Run::new(report, &args.source, &args.connection);
    let rendered = run.render_for_cluster().await?;
    let preview = run
        .session(&args.apply.inventory, args.apply.options(&args.source.render, true), false)
        .await?
        .preview(&rendered)
        .await?;
    report.diff(&preview.differences, &preview.pruned);
    preview.failures.iter().for_each(|failure| report.emit(Event::Error(failure.clone())));
    Ok(match () {
        () if !preview.failures.is_empty() => Status::Failed,
        () if preview.differences.is_empty() && preview.pruned.is_empty() => Status::Done,
        () => Status::Differs,
    })
}
