//! `delete` and `release`, which take back what the other commands did.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::rc::Rc;
use std::sync::Arc;

use super::Status;
use super::config::{Confirmation, Invocation};
use super::run::{Run, setup, targets_of};
use crate::change::Key;
use crate::cluster::{Destination, Failure, Identity, Owner, Release, Removals};
use crate::diagnostic::{Result, count, problem};
use crate::report::Report;
use crate::sync::{self, Deletion, Folders, Lifetime};

pub async fn delete(invocation: &Invocation, confirmation: Confirmation, report: &Rc<Report>) -> Result<Status> {
    let run = Run::new(report, &invocation.source)?;
    let deletion = open(&run, invocation).await?;
    let planned = deletion.plan().await?;
    if planned.iter().all(Removals::is_empty) {
        report.notice(if planned.iter().any(Removals::has_kept) {
            "there is nothing else to delete"
        } else {
            "there is nothing to delete"
        });
    } else if confirmation == Confirmation::Ask {
        confirm(&planned, run.cluster().await?.destination(), report)?;
    }
    Ok(deletion.execute(planned).await?.into())
}

async fn open(run: &Run<'_>, invocation: &Invocation) -> Result<Deletion> {
    let cluster = run.cluster().await?;
    let mut not_found = None;
    if let (Identity::NamedFolder(name), false) = (&invocation.identity, invocation.source.is_folder_given) {
        match Deletion::of_inventory(Rc::clone(&cluster), name, invocation.options.clone()).await {
            // The working folder may tell which one is meant, or have one that the name takes over.
            Err(Failure::Input(error)) => not_found = Some(error),
            found => return Ok(found?),
        }
    }
    let renders = run.render_for_cluster().await.map_err(|error| not_found.unwrap_or(error))?;
    let setup = setup(invocation, cluster, Lifetime::Once, Arc::clone(run.worker.record()))?;
    Ok(Deletion::of_renders(&setup, &renders).await?)
}

fn confirm(planned: &[Removals], destination: &Destination, report: &Report) -> Result<()> {
    let mut seen = BTreeSet::new();
    let to_delete: Vec<&Key> = planned.iter().flat_map(Removals::to_delete).filter(|key| seen.insert(*key)).collect();
    let to_restore: Vec<&Key> = planned.iter().flat_map(Removals::to_restore).collect();
    let lists = [("delete", to_delete), ("restore", to_restore)];
    for (verb, keys) in &lists {
        for key in keys {
            report.notice(format!("to {verb}: {key}"));
        }
    }
    if !std::io::stdin().is_terminal() {
        return Err(problem!("nothing was deleted, because there is no terminal to ask on")
            .help("`--yes` goes ahead without asking"));
    }
    let steps = lists
        .iter()
        .filter(|(_, keys)| !keys.is_empty())
        .map(|(verb, keys)| format!("{verb} {}", count(keys.len(), "object")));
    let mut question =
        format!("{} in context `{}`? [y/N]", steps.collect::<Vec<_>>().join(" and "), destination.name());
    question[..1].make_ascii_uppercase();
    match report.ask(&question).as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(problem!("nothing was deleted")),
    }
}

pub async fn release(invocation: &Invocation, report: &Rc<Report>) -> Result<Status> {
    let run = Run::new(report, &invocation.source)?;
    let cluster = run.cluster().await?;
    let targets = targets_of(invocation)?;
    let renders =
        Folders::new(vec![invocation.source.request.clone()]).render(&run.worker, &cluster).await.unwrap_or_default();
    let top = renders.parts.first().and_then(|top| top.rendered()).map(Arc::as_ref);
    let of_render = top.and_then(|rendered| rendered.spec.as_deref()).map(Owner::of_spec);
    let pick = invocation.source.request.pick.as_ref();
    let named = pick.and_then(|pick| Some(Owner { namespace: pick.namespace.clone()?, name: pick.name.clone() }));
    let release = match named.or(of_render) {
        Some(owner) if pick.is_some() => Release::AllOn(owner),
        owner => Release::OfTarget(owner),
    };
    let mut released = sync::release(&cluster, targets.first(), &invocation.options, top, &release).await?;
    for rendered in renders.parts.iter().skip(1).filter_map(|descendant| descendant.rendered()) {
        let release = Release::OfTarget(rendered.spec.as_deref().map(Owner::of_spec));
        released +=
            sync::release(&cluster, targets.of(rendered)?, &invocation.options, Some(rendered), &release).await?;
    }
    if released == 0 {
        report.notice("no Flux Kustomization is held for this folder");
    }
    Ok(Status::Done)
}
