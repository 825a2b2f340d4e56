//! `kubectl kustomize-watch`: renders a folder as Flux would, names generated ConfigMaps and
//! Secrets after their content once variables are substituted, and applies the result.
//!
//! The crate is a program, and [`run`] is all of its interface. Each module uses only those below
//! it in this list.

mod cli;

mod report;
mod review;

mod watch;

mod sync;

mod cluster;

mod event;

mod change;

mod render;

mod flux;
mod helm;

mod kustomize;

mod source;

mod yaml;

mod secrets;

mod parallel;

mod diagnostic;
mod limits;
#[cfg(test)]
mod seeded;

use std::process::ExitCode;

/// Runs the program with the arguments of the process.
pub fn run() -> ExitCode {
    let main = std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(|| cli::main(std::env::args_os()));
    // A panic has printed its own message, and 101 is Rust's status for one.
    let status = main.map_or(1, |main| main.join().unwrap_or(101));
    source::program::end_all();
    ExitCode::from(status)
}
