//! From the arguments to a command, and from its outcome to the exit status.

mod apply;
mod args;
mod blame;
mod build;
mod charts;
mod check;
mod clusters;
mod compare;
mod complete;
mod config;
mod definition;
mod delete;
mod export;
mod files;
mod fix;
mod flags;
mod link;
mod run;
mod settings;
mod status;
mod terminal;
mod watch;

use std::ffi::OsString;
use std::path::Path;
use std::rc::Rc;

use args::Command;
use config::Config;
use definition::{COMPLETION_NAME, FLUX_NAME, definition};
use tokio::runtime::Runtime;

use crate::diagnostic::{Result, problem};
use crate::event::Event;
use crate::report::{Format, Paths, Report, Verbosity, report_panics_safely};
use crate::sync::Completion;

enum Status {
    Done,
    /// The cause has been reported.
    Failed,
    Differs,
}

impl From<Completion> for Status {
    fn from(completion: Completion) -> Self {
        match completion {
            Completion::Whole => Self::Done,
            Completion::Partial => Self::Failed,
        }
    }
}

/// Runs the program, and gives its exit status.
pub fn main(mut arguments: impl Iterator<Item = OsString>) -> u8 {
    report_panics_safely();
    let program = arguments.next().unwrap_or_default();
    let called_as = Path::new(&program).file_stem().unwrap_or_default();
    let arguments: Vec<OsString> = arguments.collect();
    let mut definition =
        definition(if called_as == FLUX_NAME { "flux kustomize-watch" } else { "kubectl kustomize-watch" });
    let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime,
        Err(error) => {
            plain_report().emit(Event::Error(problem!("cannot start: {error}")));
            return 1;
        }
    };
    let words_to_complete = match arguments.split_first() {
        Some((first, words)) if first == "__complete" || first == "__completeNoDesc" => Some(words),
        _ if called_as == COMPLETION_NAME => Some(&arguments[..]),
        _ => None,
    };
    if let Some(words) = words_to_complete {
        plain_report().result(&runtime.block_on(complete::complete(&definition, words)));
        return 0;
    }
    match definition::parse(&mut definition, arguments) {
        Ok(command) => run(command, runtime),
        Err(error) => {
            // Help for a reader who has left is no failure.
            let _ = error.print();
            if error.use_stderr() { 2 } else { 0 }
        }
    }
}

/// For what is printed before there is a command.
fn plain_report() -> Rc<Report> {
    Report::new(Format::Text(Verbosity::ChangesOnly), Paths::new(None, None))
}

fn run(command: Command, runtime: Runtime) -> u8 {
    // kubectl's diff keeps 1 for a difference.
    let failure_code = if matches!(command, Command::Diff(_)) { 2 } else { 1 };
    let report = Report::new(config::report_format(&command), config::report_paths(&command));
    let outcome = tokio::task::LocalSet::new().block_on(&runtime, execute(command, &report));
    // A look-up of a host name may still be blocking, and is not worth waiting for.
    runtime.shutdown_background();
    let written = report.finish().map_err(|error| problem!("cannot write the output: {error}"));
    match (outcome, written) {
        (Err(error), _) | (_, Err(error)) => {
            report.emit(Event::Error(error));
            failure_code
        }
        (Ok(Status::Done), _) => 0,
        (Ok(Status::Differs), _) => 1,
        (Ok(Status::Failed), _) => failure_code,
    }
}

async fn execute(command: Command, report: &Rc<Report>) -> Result<Status> {
    match Config::resolve(command)? {
        Config::Watch(invocation, options, confirmation) => {
            watch::watch(invocation, options, confirmation, report).await
        }
        Config::Apply(invocation) => apply::apply(&invocation, report).await,
        Config::Diff(invocation) => apply::diff(&invocation, report).await,
        Config::Compare(source, options) => compare::compare(&source, &options, report).await,
        Config::Delete(invocation, confirmation) => delete::delete(&invocation, confirmation, report).await,
        Config::Release(invocation) => delete::release(&invocation, report).await,
        Config::Status(connection) => status::status(&connection, report).await,
        Config::Build(source, output, on_failure) => build::build(&source, &output, on_failure, report).await,
        Config::Check(source, options) => check::check(&source, options, report).await,
        Config::Blame(source, options) => blame::blame(&source, &options, report).await,
        Config::Export(source, options) => export::export(&source, options, report).await,
        Config::Vars(source, format) => build::vars(&source, format, report).await,
        Config::Link(args) => link::link(&args, report),
        Config::Completion(shell) => {
            report.result(&complete::script(shell));
            Ok(Status::Done)
        }
    }
}
