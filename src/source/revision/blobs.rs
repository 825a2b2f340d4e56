//! The content of committed files, from one `git cat-file` that answers for all of them.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{ChildStdin, Stdio};
use std::sync::{Mutex, mpsc};

use crate::diagnostic::{Result, problem};
use crate::parallel::lock;
use crate::source::files::read_limited;
use crate::source::git::{TIMEOUT, git_in};
use crate::source::program::{Leftovers, Running};
use crate::source::remote::Network;

type Answer = Result<Vec<u8>, String>;

pub struct Blobs {
    /// `None` once an answer has failed to come, since the next one could be taken for it.
    dialogue: Mutex<Option<Dialogue>>,
    _git: Running,
}

struct Dialogue {
    questions: ChildStdin,
    answers: mpsc::Receiver<Answer>,
}

impl Blobs {
    pub fn start(root: &Path, network: Network) -> Result<Self> {
        let mut command = git_in(root);
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // A partial clone fetches what it lacks.
        if network == Network::Offline {
            command.env("GIT_NO_LAZY_FETCH", "1");
        }
        let mut git =
            Running::start(&mut command, Leftovers::Keep).map_err(|error| problem!("cannot run git: {error}"))?;
        let questions = git.child.stdin.take().expect("standard input is piped");
        let mut output = BufReader::new(git.child.stdout.take().expect("standard output is piped"));
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || {
            while let Ok(answer) = next_answer(&mut output)
                && sender.send(answer).is_ok()
            {}
        });
        Ok(Self { dialogue: Mutex::new(Some(Dialogue { questions, answers })), _git: git })
    }

    pub fn read(&self, blob: &str) -> Answer {
        let mut dialogue = lock(&self.dialogue);
        let answer = dialogue.as_mut().and_then(|Dialogue { questions, answers }| {
            writeln!(questions, "{blob}").ok()?;
            answers.recv_timeout(TIMEOUT).ok()
        });
        if answer.is_none() {
            *dialogue = None;
        }
        answer.unwrap_or_else(|| Err("git did not give its content".into()))
    }
}

/// Git writes `ID TYPE SIZE`, the content and a line feed, or else `ID missing`.
fn next_answer(output: &mut impl BufRead) -> io::Result<Answer> {
    let mut header = String::new();
    if output.read_line(&mut header)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let Some(Ok(size)) = header.split_whitespace().nth(2).map(str::parse::<u64>) else {
        return Ok(Err("this clone lacks its content".into()));
    };
    let mut content = output.take(size);
    let answer = read_limited(&mut content, size);
    io::copy(&mut content, &mut io::sink())?;
    output.read_exact(&mut [0])?;
    Ok(answer)
}
