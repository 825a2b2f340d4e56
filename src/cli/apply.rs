//! `apply` and `diff`.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use super::Status;
use super::config::Invocation;
use super::run::{Run, target_of};
use crate::diagnostic::Result;
use crate::event::Event;
use crate::report::Report;
use crate::sync::{Lifetime, Reconciler};

pub async fn apply(invocation: &Invocation, report: &Rc<Report>) -> Result<Status> {
    let started = Instant::now();
    let run = Run::new(report, &invocation.source)?;
    let rendered = run.render_for_cluster().await?;
    Ok(reconciler(&run, invocation).await?.reconcile(&rendered, started).await?.into())
}

pub async fn diff(invocation: &Invocation, report: &Rc<Report>) -> Result<Status> {
    let run = Run::new(report, &invocation.source)?;
    let rendered = run.render_for_cluster().await?;
    let preview = reconciler(&run, invocation).await?.preview(&rendered).await?;
    report.diff(&preview.differences, &preview.pruned);
    if !preview.failures.is_empty() {
        for failure in preview.failures {
            report.emit(Event::Error(failure));
        }
        return Ok(Status::Failed);
    }
    Ok(if preview.differences.is_empty() && preview.pruned.is_empty() { Status::Done } else { Status::Differs })
}

async fn reconciler(run: &Run<'_>, invocation: &Invocation) -> Result<Reconciler> {
    let files = Arc::clone(run.worker.record());
    Ok(Reconciler::new(run.cluster().await?, target_of(invocation)?, invocation.options.clone(), Lifetime::Once, files))
}
