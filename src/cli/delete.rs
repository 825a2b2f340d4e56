//! `delete` and `release`, which take back what the other commands did.

use std::io::IsTerminal;
use std::rc::Rc;

use super::Status;
use super::args::{DeleteArgs, ReleaseArgs};
use super::run::Run;
use crate::cluster::{ApplyOptions, Owner};
use crate::diagnostic::{Result, count, problem};
use crate::event::Event;
use crate::render::SearchScope;
use crate::report::Report;

pub async fn delete(args: &DeleteArgs, report: &Rc<Report>) -> Result<Status> {
    let dry_run = args.dry_run.is_set();
    let run = Run::new(report, &args.source, &args.connection);
    let rendered = run.render_for_cluster().await?;
    let mut session = run
        .session(&args.inventory, ApplyOptions { dry_run, ..args.inventory.options(&args.source.render) }, false)
        .await?;
    let rendered_keys = session.open(Some(&rendered)).await?;
    // Other pipelines may share the inventory of an input that has no name.
    let removals = session
        .removal_of_all((run.is_stream() && args.inventory.inventory.is_none()).then_some(&rendered_keys))
        .await?;
    removals.spared.iter().for_each(|(key, why)| report.emit(Event::Kept { key: key.clone(), reason: why.clone() }));
    if removals.is_empty() {
        report.notice("there is nothing to delete");
    } else if !args.yes && !dry_run {
        removals.deletions().for_each(|removal| report.notice(format!("to delete: {}", removal.address.key)));
        removals.withdrawn.iter().for_each(|key| report.notice(format!("to restore: {key}")));
        if !std::io::stdin().is_terminal() {
            return Err(problem!("nothing was deleted, because there is no terminal to ask on")
                .help("--yes goes ahead without asking"));
        }
        let objects = count(removals.deletions().count() + removals.withdrawn.len(), "object");
        if !matches!(
            report
                .ask(&format!("Go ahead with {objects} in {}? [y/N]", run.api().await?.destination().name()))
                .as_str(),
            "y" | "yes"
        ) {
            return Err(problem!("nothing was deleted"));
        }
    }
    let failed = session.remove(&removals).await?;
    session.drop_empty_inventory().await?;
    Ok(if failed == 0 { Status::Done } else { Status::Failed })
}

pub async fn release(args: &ReleaseArgs, report: &Rc<Report>) -> Result<Status> {
    let run = Run::new(report, &args.source, &args.connection);
    let mut session = run.session(&args.inventory, args.inventory.options(&args.source.render), false).await?;
    // The render only serves to list what we added. A hold must end even when the files are broken.
    let rendered = run.render(run.request(SearchScope::RepositoryAndCluster)?).await.ok();
    if rendered.is_some() {
        session.open(rendered.as_deref()).await.err().iter().for_each(|error| report.notice(&error.message));
    }
    let pick = args.source.render.kustomization.as_ref();
    let picked = pick.and_then(|pick| Some(Owner { namespace: pick.namespace.clone()?, name: pick.name.clone() }));
    let spec = picked.or_else(|| rendered?.spec.as_deref().map(Owner::of_spec));
    if session.release(spec.as_ref(), pick.is_some()).await? == 0 {
        report.notice("no Flux Kustomization is held for this folder");
    }
    Ok(Status::Done)
}
