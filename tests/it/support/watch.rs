//! Our program, running in the background.

use std::process::{Child, Command};

use tempfile::NamedTempFile;

use super::{Tree, eventually, spawn};

pub struct Watch {
    child: Child,
    log: NamedTempFile,
    /// How much of the log has been expected.
    seen: usize,
}

impl Watch {
    pub fn start(tree: &Tree, arguments: &str) -> Self {
        Self::of(tree.our_command(arguments))
    }

    pub fn of(mut command: Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let file = || log.as_file().try_clone().unwrap();
        Self { child: spawn(command.stdout(file()).stderr(file())), log, seen: 0 }
    }

    /// Standard output and error together.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.log.path()).unwrap()).into_owned()
    }

    /// Waits for `text`, after all that has been expected before.
    #[track_caller]
    pub fn expect(&mut self, text: &str) -> &mut Self {
        eventually(text, || {
            let has_ended = self.child.try_wait().unwrap().is_some();
            let found = self.log()[self.seen..].find(text);
            assert!(found.is_some() || !has_ended, "it ended without saying {text:?}");
            self.seen += found.map_or(0, |at| at + text.len());
            found.is_some()
        });
        self
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Gives the exit status.
    #[track_caller]
    pub fn end(&mut self) -> Option<i32> {
        eventually("the program to end", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code()
    }

    #[track_caller]
    pub fn stop(&mut self, signal: &str) -> Option<i32> {
        Command::new("kill").args(["-s", signal, &self.id().to_string()]).status().unwrap();
        self.end()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            let log = self.log();
            eprintln!("The program said:\n{}", &log[log.floor_char_boundary(log.len().saturating_sub(4000))..]);
        }
    }
}
