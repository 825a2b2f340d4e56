//! The message of a panic. Rust's own would pass by the sanitizer.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::Write;
use std::panic::PanicHookInfo;

/// From now on, on any thread.
pub fn report_panics_safely() {
    std::panic::set_hook(Box::new(|panic| {
        // If even this fails, there is nobody left to tell.
        let _ = writeln!(std::io::stderr(), "{}", message(panic));
    }));
}

fn message(panic: &PanicHookInfo<'_>) -> String {
    // A formatted message may quote whatever was being read, even before it is known to be a secret.
    let cause = panic.payload().downcast_ref::<&'static str>();
    let cause = cause.unwrap_or(&"its message is not shown, because it may quote a secret");
    let place = panic.location().map_or_else(String::new, |location| format!(" at {location}"));
    let message = format!("error: the program panicked{place}, which is a bug: {cause}");
    let backtrace = Backtrace::capture();
    if backtrace.status() == BacktraceStatus::Captured { format!("{message}\n{backtrace}") } else { message }
}
