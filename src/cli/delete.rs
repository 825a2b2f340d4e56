//! `delete` and `release`, which take back what the other commands did.

use std::io::IsTerminal;
use std::rc::Rc;

use super::Status;
use super::config::{Confirmation, Invocation};
use super::run::{Run, target_of};
use crate::cluster::{Destination, Owner, Release, Removals};
use crate::diagnostic::{Result, count, problem};
use crate::report::Report;
use crate::sync::{self, Deletion};

pub async fn delete(invocation: &Invocation, confirmation: Confirmation, report: &Rc<Report>) -> Result<Status> {
    let run = Run::new(report, &invocation.source)?;
    let rendered = run.render_for_cluster().await?;
    let cluster = run.cluster().await?;
    let deletion =
        Deletion::open(Rc::clone(&cluster), &target_of(invocation)?, invocation.options.clone(), &rendered).await?;
    let removals = deletion.plan().await?;
    if removals.is_empty() {
        report.notice(if removals.has_kept() {
            "there is nothing else to delete"
        } else {
            "there is nothing to delete"
        });
    } else if confirmation == Confirmation::Ask {
        confirm(&removals, cluster.destination(), report)?;
    }
    Ok(deletion.execute(&removals).await?.into())
}

fn confirm(removals: &Removals, destination: &Destination, report: &Report) -> Result<()> {
    for key in removals.to_delete() {
        report.notice(format!("to delete: {key}"));
    }
    for key in removals.to_restore() {
        report.notice(format!("to restore: {key}"));
    }
    if !std::io::stdin().is_terminal() {
        return Err(problem!("nothing was deleted, because there is no terminal to ask on")
            .help("`--yes` goes ahead without asking"));
    }
    let counted = [("delete", removals.to_delete().count()), ("restore", removals.to_restore().len())];
    let steps = counted
        .iter()
        .filter(|(_, number)| *number > 0)
        .map(|(verb, number)| format!("{verb} {}", count(*number, "object")));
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
    let target = target_of(invocation)?;
    let rendered = run.render(run.add_unit().await).await.ok();
    let of_render = rendered.as_ref().and_then(|rendered| rendered.spec.as_deref()).map(Owner::of_spec);
    let pick = invocation.source.request.pick.as_ref();
    let named = pick.and_then(|pick| Some(Owner { namespace: pick.namespace.clone()?, name: pick.name.clone() }));
    let release = match named.or(of_render) {
        Some(owner) if pick.is_some() => Release::AllOn(owner),
        owner => Release::OfTarget(owner),
    };
    sync::release(cluster, target, &invocation.options, rendered.as_deref(), &release).await?;
    Ok(Status::Done)
}
