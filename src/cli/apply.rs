//! `apply` and `diff`.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use super::Status;
use super::charts::beside_stored;
use super::config::Invocation;
use super::run::{Run, setup};
use crate::diagnostic::Result;
use crate::event::Event;
use crate::report::{Layout, Report};
use crate::review::compare::Comparison;
use crate::sync::{Completion, Lifetime, Members};

pub async fn apply(invocation: &Invocation, report: &Rc<Report>) -> Result<Status> {
    let started = Instant::now();
    let run = Run::new(report, &invocation.source)?;
    let renders = run.render_for_cluster().await?;
    Ok(members(&run, invocation, Lifetime::Once).await?.reconcile(&renders, started).await?.into())
}

pub async fn diff(invocation: &Invocation, report: &Rc<Report>) -> Result<Status> {
    let run = Run::new(report, &invocation.source)?;
    let renders = run.render_for_cluster().await?;
    let (preview, completion) = members(&run, invocation, Lifetime::Preview).await?.preview(&renders).await?;
    report.diff(&preview.differences, &preview.pruned);
    for failure in preview.failures {
        report.emit(Event::Error(failure));
    }
    let mut releases = Comparison::default();
    if let Some(options) = &invocation.source.charts {
        releases = beside_stored(&run, options, &renders).await?;
        report.comparison(&releases, None, Layout::Terminal);
        invocation.source.warnings.report(&releases.warnings, &*report.events())?;
    }
    let is_same = preview.differences.is_empty() && preview.pruned.is_empty() && releases.clusters.is_empty();
    Ok(match completion {
        Completion::Partial => Status::Failed,
        Completion::Whole if releases.has_failure() => Status::Failed,
        Completion::Whole if is_same => Status::Done,
        Completion::Whole => Status::Differs,
    })
}

async fn members(run: &Run<'_>, invocation: &Invocation, lifetime: Lifetime) -> Result<Members> {
    Ok(Members::new(setup(invocation, run.cluster().await?, lifetime, Arc::clone(run.worker.record()))?))
}
