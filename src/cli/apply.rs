//! `apply` and `diff`.

use std::rc::Rc;
use std::time::Instant;

use super::Status;
use super::args::{ApplyArgs, DiffArgs, Format};
use super::run::Run;
use crate::cluster::Rollouts;
use crate::diagnostic::{Result, problem};
use crate::report::{self, Report, count};

pub async fn apply(args: &ApplyArgs, report: &Rc<Report>) -> Result<Status> {
    let (started, dry_run) = (Instant::now(), args.dry_run.is_set());
    report.options.set(report::Options {
        json: args.progress.output == Format::Json,
        verbose: args.progress.verbose,
        dry_run,
        has_keys: false,
    });
    let run = Run::new(report, &args.source, &args.connection);
    let rendered = run.render_for_cluster().await?;
    let mut session =
        run.session(&args.apply.inventory, args.apply.options(&args.source.render, dry_run), false).await?;
    let summary = session.apply(&rendered).await?;
    report.summary(&summary, started.elapsed());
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
    removals.spared.iter().for_each(|(key, why)| report.spared(key, why));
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
    report.result(
        &preview
            .differences
            .iter()
            .map(report::diff::unified)
            .chain(preview.pruned.iter().map(report::diff::pruned))
            .collect::<String>(),
    );
    preview.failures.iter().for_each(|failure| report.error(failure));
    Ok(match () {
        () if !preview.failures.is_empty() => Status::Failed,
        () if preview.differences.is_empty() && preview.pruned.is_empty() => Status::Done,
        () => Status::Differs,
    })
}
