//! From the arguments to a command, and from its outcome to the exit status.

mod apply;
mod args;
mod build;
mod complete;
mod delete;
mod flags;
mod link;
mod run;
mod settings;
mod terminal;
mod watch;

use std::ffi::OsString;
use std::path::Path;
use std::rc::Rc;

use args::{Cli, Command};
use clap::FromArgMatches;
use clap::error::ErrorKind;

use crate::diagnostic::{Result, problem};
use crate::event::Event;
use crate::report::{Format, Paths, Report, Verbosity};

const KUBECTL_NAME: &str = "kubectl-kustomize_watch";
const COMPLETION_NAME: &str = "kubectl_complete-kustomize_watch";
const FLUX_NAME: &str = "flux-kustomize-watch";

enum Status {
    Done,
    /// The cause has been reported.
    Failed,
    Differs,
}

/// Runs the program, and gives its exit status.
pub fn main(mut arguments: Vec<OsString>) -> u8 {
    let called_as = arguments.drain(..arguments.len().min(1)).next().unwrap_or_default();
    let called_as = Path::new(&called_as).file_stem().unwrap_or_default();
    let name = if called_as == FLUX_NAME { "flux kustomize-watch" } else { "kubectl kustomize-watch" };
    let mut definition = args::definition(name);
    let report = Report::new(Format::Text(Verbosity::ChangesOnly), Paths::new(None, None));
    let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime,
        Err(error) => {
            report.emit(Event::Error(problem!("cannot start: {error}")));
            return 1;
        }
    };

    let asks_completion = arguments.first().is_some_and(|first| first == "__complete" || first == "__completeNoDesc");
    if asks_completion || called_as == COMPLETION_NAME {
        let words: Vec<String> = arguments
            .iter()
            .skip(usize::from(asks_completion))
            .map(|word| word.to_string_lossy().into_owned())
            .collect();
        report.result(&runtime.block_on(complete::complete(&definition, &words)));
        return 0;
    }
    let command = match parse(&mut definition, arguments) {
        Ok(command) => command,
        Err(error) => {
            // Help for a reader who has left is no failure.
            let _ = error.print();
            return if error.use_stderr() { 2 } else { 0 };
        }
    };
    let report = report_for(&command);
    let outcome = tokio::task::LocalSet::new().block_on(&runtime, execute(&command, &report));
    let written = report.finish().map_err(|error| problem!("cannot write the output: {error}"));
    let status = outcome.and_then(|status| written.map(|()| status)).unwrap_or_else(|error| {
        report.emit(Event::Error(error.clone()));
        Status::Failed
    });
    // A look-up of a host name may still be blocking, and is not worth waiting for.
    runtime.shutdown_background();
    match (status, command) {
        (Status::Done, _) => 0,
        // kubectl keeps 1 for a difference.
        (Status::Failed, Command::Diff(_)) => 2,
        (Status::Failed | Status::Differs, _) => 1,
    }
}

fn report_for(command: &Command) -> Rc<Report> {
    let format = match command.progress() {
        Some(progress) if progress.output == args::Format::Json => Format::Json,
        Some(progress) if progress.verbose => Format::Text(Verbosity::AllObjects),
        _ => Format::Text(Verbosity::ChangesOnly),
    };
    let working_folder = Path::new(".").canonicalize().ok();
    let folder = match command.source() {
        Some(source) if source.path != Path::new("-") => source.path.canonicalize().ok(),
        _ => working_folder.clone(),
    };
    let repository = folder.iter().flat_map(|folder| folder.ancestors()).find(|up| up.join(".git").exists());
    Report::new(format, Paths::new(repository, working_folder.as_deref()))
}

fn parse(definition: &mut clap::Command, arguments: Vec<OsString>) -> Result<Command, clap::Error> {
    let arguments = std::iter::once(KUBECTL_NAME.into()).chain(args::with_command_first(definition, arguments));
    let command = Cli::from_arg_matches(&definition.try_get_matches_from_mut(arguments)?)?.command;
    let Some(source) = command.source() else { return Ok(command) };
    let takes_stream = !matches!(command, Command::Watch(_) | Command::Release(_));
    let unwatchable = (!takes_stream && source.path == Path::new("-"))
        .then_some("this command takes a folder, and not standard input");
    match source.render.misuse().or(unwatchable) {
        Some(misuse) => Err(definition.error(ErrorKind::InvalidValue, misuse)),
        None => Ok(command),
    }
}

async fn execute(command: &Command, report: &Rc<Report>) -> Result<Status> {
    match command {
        Command::Watch(args) => watch::watch(args, report).await,
        Command::Apply(args) => apply::apply(args, report).await,
        Command::Build(args) => build::build(args, report).await,
        Command::Diff(args) => apply::diff(args, report).await,
        Command::Vars(args) => build::vars(args, report).await,
        Command::Delete(args) => delete::delete(args, report).await,
        Command::Release(args) => delete::release(args, report).await,
        Command::Link(args) => link::link(args, report),
        Command::Completion { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut args::definition(KUBECTL_NAME), KUBECTL_NAME, &mut script);
            report.result(&String::from_utf8_lossy(&script));
            Ok(Status::Done)
        }
    }
}
