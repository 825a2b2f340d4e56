//! Running `git`, `helm`, `sops` and exec functions: never through a shell, and with no files between.
//!
//! Each has a deadline, and ends when we do, with whatever it has started.

mod family;
mod running;
#[cfg(unix)]
mod signals;

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

#[cfg(unix)]
pub use running::is_any_running;
pub use running::{Leftovers, Running};
#[cfg(unix)]
pub use signals::{is_hangup_ignored, leave_ending_to_command};

use super::files::read_limited;
use crate::diagnostic::{Result, problem};

/// In bytes.
const LONGEST_COMPLAINT: usize = 2000;
const MOST_COMPLAINTS_READ: u64 = 64 << 10;

/// How long standard error is read after a program has failed. An agent that it started may keep that open.
const TIME_FOR_LAST_WORDS: Duration = Duration::from_secs(1);

/// Long enough to pull a chart, or to find and type a passphrase.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

const TIMEOUT_VARIABLE: &str = "KUSTOMIZE_WATCH_EXEC_TIMEOUT";

const SHORTEST_PAUSE: Duration = Duration::from_micros(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

struct Finished {
    status: std::io::Result<ExitStatus>,
    output: Result<Vec<u8>, String>,
}

/// Gives `input` to a program and returns what it printed. Its complaints become the error.
/// With no `timeout` it has the default one.
pub fn run(command: &mut Command, input: &[u8], timeout: Option<Duration>) -> Result<Vec<u8>> {
    Ok(run_to_end(command, input, timeout, Leftovers::End)?.0)
}

/// [`run`] for a program whose versions differ in which stream they print on.
pub fn run_for_all_it_says(command: &mut Command) -> Result<String> {
    let (output, stderr) = run_to_end(command, &[], None, Leftovers::End)?;
    Ok(format!("{} {}", String::from_utf8_lossy(&output), stderr.text().unwrap_or_default()))
}

/// [`run`] for a program whose processes are ended only while it runs. A credential plugin may leave
/// a browser open. A look-up with `git` leaves nothing, and spares every apply the search for that.
pub fn look_up(command: &mut Command, timeout: Duration) -> Result<Vec<u8>> {
    Ok(run_to_end(command, &[], Some(timeout), Leftovers::Keep)?.0)
}

fn run_to_end(
    command: &mut Command,
    input: &[u8],
    timeout: Option<Duration>,
    leftovers: Leftovers,
) -> Result<(Vec<u8>, Complaints)> {
    let name = command.get_program().to_string_lossy().into_owned();
    let is_look_up = leftovers == Leftovers::Keep;
    let allowed = timeout.map_or_else(default_timeout, Ok)?;
    let spawned =
        Running::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()), leftovers);
    let mut program = spawned.map_err(|error| match error.kind() {
        ErrorKind::NotFound if !name.contains(std::path::is_separator) => {
            problem!("{name} is needed, and is not on the PATH")
        }
        _ => problem!("cannot run {name}: {error}"),
    })?;
    let stderr = Complaints::collect(program.child.stderr.take().expect("standard error is piped"));
    let finished = converse(&mut program.child, input, allowed);
    // A program that a signal has ended is no failure to report.
    #[cfg(unix)]
    signals::obey();
    let Some(Finished { status, output }) = finished else {
        program.end();
        let help = format!("to give it longer, set {TIMEOUT_VARIABLE} to a duration such as 10m");
        let mut message = format!("{name} did not finish in {} s", allowed.as_secs_f64());
        // A credential plugin may have asked for a login in a browser. What sops says may be a secret.
        if is_look_up && let Some(complaints) = stderr.text() {
            message += &format!(", and said: {complaints}");
        }
        return Err(problem!("{message}").help_if(timeout.is_none().then_some(help)));
    };
    let status = status.map_err(|error| problem!("cannot wait for {name}: {error}"))?;
    let output = output.map_err(|why| problem!("cannot read the output of {name}: {why}"))?;
    if status.success() {
        return Ok((output, stderr));
    }
    match stderr.text() {
        Some(complaints) => Err(problem!("{name} failed: {complaints}")),
        None => Err(problem!("{name} failed ({status})")),
    }
}

/// Ends all programs for good. The process calls this last, however its command has ended.
pub fn end_all() {
    #[cfg(unix)]
    signals::obey();
    running::close();
}

fn default_timeout() -> Result<Duration> {
    let written = std::env::var(TIMEOUT_VARIABLE).unwrap_or_default();
    if written.is_empty() {
        return Ok(DEFAULT_TIMEOUT);
    }
    match written.parse::<jiff::SignedDuration>() {
        Ok(duration) if duration.is_positive() => Ok(duration.unsigned_abs()),
        _ => Err(problem!("{TIMEOUT_VARIABLE} is a duration such as 90s or 5m, and not {written:?}")),
    }
}

/// `None` if the time runs out.
fn converse(child: &mut Child, input: &[u8], timeout: Duration) -> Option<Finished> {
    let started = Instant::now();
    let time_left = || timeout.saturating_sub(started.elapsed());
    if let Some(mut stdin) = child.stdin.take() {
        let input = input.to_vec();
        // A program may end without reading its input; its exit status says whether that is wrong.
        std::thread::spawn(move || stdin.write_all(&input));
    }
    let stdout = collect(child.stdout.take()?);
    let output = stdout.recv_timeout(time_left()).ok()?;
    // It has nearly always ended by now, but it may have closed its output and hang all the same.
    let mut pause = SHORTEST_PAUSE;
    loop {
        if let Some(status) = child.try_wait().transpose() {
            return Some(Finished { status, output });
        }
        if time_left().is_zero() {
            return None;
        }
        std::thread::sleep(pause);
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

/// Reads on a thread, so that a program never blocks on one full pipe while we wait on the other.
fn collect(stream: impl Read + Send + 'static) -> mpsc::Receiver<Result<Vec<u8>, String>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(read_limited(stream, 0)));
    receiver
}

/// The lines of a program's standard error, as they come.
struct Complaints(mpsc::Receiver<Vec<u8>>);

impl Complaints {
    fn collect(mut stream: impl Read + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            let beginning = BufReader::new(stream.by_ref().take(MOST_COMPLAINTS_READ));
            for line in beginning.split(b'\n').map_while(Result::ok) {
                // Nobody listens to a program that has succeeded.
                let _ = sender.send(line);
            }
            drop(sender);
            std::io::copy(&mut stream, &mut std::io::sink())
        });
        Self(receiver)
    }

    /// In one line. `None` if there are none.
    fn text(self) -> Option<String> {
        let deadline = Instant::now() + TIME_FOR_LAST_WORDS;
        let mut words = Vec::new();
        while let Ok(line) = self.0.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            words.extend(String::from_utf8_lossy(&line).split_whitespace().map(str::to_owned));
        }
        let mut text = words.join(" ");
        text.truncate(text.floor_char_boundary(LONGEST_COMPLAINT));
        (!text.is_empty()).then_some(text)
    }
}
