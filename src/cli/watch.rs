//! `watch`: checking the cluster, then running until a key or a signal ends it.

use std::io::IsTerminal;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::Status;
use super::config::{Confirmation, Invocation};
use super::run::setup;
use super::settings::Settings;
use super::terminal::{Signals, Terminal};
use crate::cluster::{Cluster, Destination, Monitor, Person};
use crate::diagnostic::{Result, problem};
use crate::render::{Input, Request, Retention, Worker};
use crate::report::Report;
use crate::source::{Loader, Reach, Record};
use crate::sync::{Lifetime, Members, Setup};
use crate::watch;

/// How long the way out may take when the cluster does not answer.
const CLOSING_TIMEOUT: Duration = Duration::from_secs(10);

pub async fn watch(
    invocation: Invocation,
    options: watch::Options,
    confirmation: Confirmation,
    report: &Rc<Report>,
) -> Result<Status> {
    // Huge pages make a build faster, but a watch would hold on to them all day. A refusal costs only that memory.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    for folder in std::iter::once(&invocation.source.folder).chain(&invocation.more_folders) {
        Loader::of_disk().open_folder(folder, Reach::OwnFolder)?;
    }
    let cluster = Rc::new(Cluster::connect(&invocation.source.connection, report.events()).await?);
    if confirmation == Confirmation::Ask && !cluster.destination().is_local() {
        confirm(cluster.destination(), report)?;
    }
    let worker = Worker::start(Record::of_disk(), Retention::Keep, report.secrets())?;
    let monitor = Monitor::new(Rc::clone(&cluster), options.logs);
    let setup = setup(&invocation, cluster, Lifetime::Watch(Person::me()), Arc::clone(worker.record()))?;
    let mut members = Members::new(Setup { monitor: Some(Rc::clone(&monitor)), ..setup });

    let mut signals = Signals::listen()?;
    // The terminal is as it was when this block ends.
    let result = {
        let (mut terminal, keys) = if report.is_for_people() { Terminal::listen() } else { Terminal::absent() };
        let first = invocation.source.request;
        let more =
            invocation.more_folders.into_iter().map(|folder| Request { input: Input::Folder(folder), ..first.clone() });
        let requests = std::iter::once(first.clone()).chain(more).collect();
        tokio::select! {
            biased;
            () = signals.next() => Ok(()),
            () = terminal.keep_mode() => Ok(()),
            () = report.closed() => Ok(()),
            result = watch::run(worker, requests, &mut members, monitor, options, keys) => result,
        }
    };
    // What is left on the screen is not an error's to report.
    let _ = report.finish();
    close(&mut members, &mut signals).await?;
    result.map(|()| Status::Done)
}

async fn close(members: &mut Members, signals: &mut Signals) -> Result<()> {
    let was_holding = members.is_holding();
    let closed = tokio::select! {
        closed = members.close() => closed.map_err(Into::into),
        () = tokio::time::sleep(CLOSING_TIMEOUT) => Err(problem!("the cluster does not answer")),
        () = signals.next() => Err(problem!("interrupted")),
    };
    match closed {
        Err(error) if was_holding => Err(error
            .while_doing("the Flux Kustomization may still be held")
            .help("run `kubectl kustomize-watch release` for this folder")),
        // The inventory has every object already; it only still names this watch.
        _ => Ok(()),
    }
}

/// A watch applies every save, so it must not end up on a shared cluster by a forgotten context.
fn confirm(destination: &Destination, report: &Report) -> Result<()> {
    let mut settings = Settings::read()?;
    if settings.trusts(destination) {
        return Ok(());
    }
    let host = destination.server.host().unwrap_or_default();
    let doubt = format!("the context {} ({host}) is not plainly local", destination.name());
    let refusal = problem!("{doubt}").help(format!("to watch there, say so: `--context {}`", destination.name()));
    if !std::io::stdin().is_terminal() {
        return Err(refusal);
    }
    match report.ask(&format!("Every save will be applied, and {doubt}. Watch there? [y]es, [a]lways, [N]o")).as_str() {
        "y" | "yes" => Ok(()),
        "a" | "always" => settings.trust(destination),
        _ => Err(refusal),
    }
}
