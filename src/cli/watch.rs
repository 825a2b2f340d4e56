//! `watch`: checking the cluster, then running until a key or a signal ends it.

use std::io::IsTerminal;
use std::rc::Rc;
use std::time::Duration;

use tokio::sync::mpsc::unbounded_channel;

use super::Status;
use super::args::{Format, WatchArgs};
use super::run::Run;
use super::settings::Settings;
use super::terminal::{Keys, Signals};
use crate::cluster::Destination;
use crate::diagnostic::{Result, problem};
use crate::event::{Event, Keyboard};
use crate::render::{Retention, SearchScope, Worker};
use crate::report::Report;
use crate::source::Record;
use crate::watch::{self, Command, Watch};

/// How long the way out may take when the cluster does not answer.
const CLOSING_TIMEOUT: Duration = Duration::from_secs(10);

pub async fn watch(args: &WatchArgs, report: &Rc<Report>) -> Result<Status> {
    let json = args.progress.output == Format::Json;
    let run = Run::new(report, &args.source, &args.connection);
    run.folder()?;
    let api = run.api().await?;
    if !(args.yes
        || run.connection.context.is_some()
        || run.connection.server.is_some()
        || api.destination().is_local())
    {
        confirm(api.destination(), report)?;
    }
    let mut session = run.session(&args.apply.inventory, args.apply.options(&args.source.render, false), true).await?;

    let (sender, mut commands) = unbounded_channel();
    let mut signals = Signals::listen()?;
    let mut keys = if json { None } else { Keys::listen() };
    let keyboard = if keys.is_some() { Keyboard::Available } else { Keyboard::Absent };
    let read_keys = async {
        while let Some(command) = Keys::next(keys.as_mut()).await.filter(|command| *command != Command::Quit) {
            // The watch is the receiver, and lives as long as this does.
            let _ = sender.send(command);
        }
    };
    let tell = |event: Event| report.emit(event);
    let options = watch::Options {
        poll: args.poll.map(|interval| interval.max(Duration::from_millis(10))),
        keyboard,
        consents: args.yes,
        warnings_as_errors: args.source.render.warnings_as_errors,
    };
    let worker = Worker::start(Record::of_disk(), Retention::Keep)?;
    let unit = worker.add(run.request(SearchScope::RepositoryAndCluster)?).await;
    let mut watch = Watch::new(worker, unit, &mut session, api, options, &tell);
    let result = tokio::select! {
        biased;
        () = signals.next() => Ok(()),
        () = read_keys => Ok(()),
        () = report.closed() => Ok(()),
        result = watch.run(&mut commands) => result,
    };
    drop((watch, keys));
    // What is left on the screen is not an error's to report.
    let _ = report.finish();

    let was_holding = session.is_holding();
    let closed = tokio::select! {
        closed = tokio::time::timeout(CLOSING_TIMEOUT, session.close()) => closed.unwrap_or_else(|_| Err(problem!("the cluster does not answer"))),
        () = signals.next() => Err(problem!("interrupted")),
    };
    match closed {
        Err(error) if was_holding => {
            Err(error.while_doing("the Flux Kustomization may still be held").help("run release for this folder"))
        }
        // The inventory has every object already; it only still names this watch.
        _ => result.map(|()| Status::Done),
    }
}

/// A watch applies every save, so it must not end up on a shared cluster by a forgotten context.
fn confirm(destination: &Destination, report: &Report) -> Result<()> {
    let mut settings = Settings::read()?;
    if settings.trusts(destination) {
        return Ok(());
    }
    let what = format!(
        "the context {} ({}) is not plainly local",
        destination.name(),
        destination.server.host().unwrap_or_default()
    );
    let refusal = problem!("{what}").help(format!("to watch there, say so: --context {}", destination.name()));
    if !std::io::stdin().is_terminal() {
        return Err(refusal);
    }
    match report.ask(&format!("Every save will be applied, and {what}. Watch there? [y]es, [a]lways, [N]o")).as_str() {
        "y" | "yes" => Ok(()),
        "a" | "always" => settings.trust(destination),
        _ => Err(refusal),
    }
}
