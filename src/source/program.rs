//! Running `git`, `helm`, `sops` and exec functions: never through a shell, and with no files between.

use std::io::{ErrorKind, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::files::read_limited;
use crate::diagnostic::{Result, problem};

/// In bytes.
const LONGEST_COMPLAINT: usize = 2000;

type Collected = mpsc::Receiver<Result<Vec<u8>, String>>;

/// Gives `input` to a program and returns what it printed. Its complaints become the error.
pub fn run(command: &mut Command, input: &[u8], timeout: Option<Duration>) -> Result<Vec<u8>> {
    let name = command.get_program().to_string_lossy().into_owned();
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.map_err(|error| match error.kind() {
        ErrorKind::NotFound if !name.contains(std::path::is_separator) => {
            problem!("{name} is needed, and is not on the PATH")
        }
        _ => problem!("cannot run {name}: {error}"),
    })?;
    if let Some(mut stdin) = child.stdin.take() {
        let input = input.to_vec();
        // A program may end without reading its input; its exit status says whether that is wrong.
        std::thread::spawn(move || stdin.write_all(&input));
    }
    let stdout = child.stdout.take().map(collect);
    let stderr = child.stderr.take().map(collect);
    let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let receive = |stream: Option<Collected>| match deadline {
        Some(deadline) => stream?.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok(),
        None => stream?.recv().ok(),
    };
    let (Some(output), Some(complaints)) = (receive(stdout), receive(stderr)) else {
        // It has ended already if these fail.
        let _ = child.kill().and_then(|()| child.wait());
        return Err(problem!("{name} did not finish in {} s", timeout.unwrap_or_default().as_secs()));
    };
    let status = child.wait().map_err(|error| problem!("cannot wait for {name}: {error}"))?;
    let output = output.map_err(|why| problem!("cannot read the output of {name}: {why}"))?;
    if status.success() {
        return Ok(output);
    }
    let complaints =
        String::from_utf8_lossy(&complaints.unwrap_or_default()).split_whitespace().collect::<Vec<_>>().join(" ");
    if complaints.is_empty() {
        return Err(problem!("{name} failed ({status})"));
    }
    Err(problem!("{name} failed: {}", &complaints[..complaints.floor_char_boundary(LONGEST_COMPLAINT)]))
}

/// Reads on a thread, so that a program never blocks on one full pipe while we wait on the other.
fn collect(stream: impl Read + Send + 'static) -> Collected {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(read_limited(stream, 0)));
    receiver
}
