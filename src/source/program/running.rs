//! The programs that are running, so that they can be ended from any thread.

use std::io;
use std::process::{Child, Command};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::SystemTime;

use super::family::Family;
use crate::parallel::lock;

/// Its value is `RUN.PROGRAM.`, and all that a program starts inherits it.
const TAG_VARIABLE: &str = "KUSTOMIZE_WATCH_PARENT";

static THIS_RUN: LazyLock<String> = LazyLock::new(|| {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    format!("{}-{}.", std::process::id(), now.as_nanos())
});

static PROGRAMS: Mutex<Programs> =
    Mutex::new(Programs { running: Vec::new(), started: 0, may_have_leftovers: false, is_closed: false });

struct Programs {
    running: Vec<u32>,
    started: u64,
    may_have_leftovers: bool,
    /// Set when we are about to end. A render on another thread may not know that.
    is_closed: bool,
}

fn programs() -> MutexGuard<'static, Programs> {
    lock(&PROGRAMS)
}

/// What becomes of the processes that outlive a program.
#[derive(PartialEq)]
pub enum Leftovers {
    End,
    Keep,
}

/// It is ended if it is still running when nobody waits for it any more.
pub struct Running {
    pub child: Child,
    tag: String,
}

impl Running {
    pub fn start(command: &mut Command, leftovers: Leftovers) -> io::Result<Self> {
        #[cfg(unix)]
        super::signals::listen();
        let mut programs = programs();
        if programs.is_closed {
            return Err(io::ErrorKind::Interrupted.into());
        }
        programs.started += 1;
        let value = format!("{}{}.", *THIS_RUN, programs.started);
        if leftovers == Leftovers::End {
            command.env(TAG_VARIABLE, &value);
            programs.may_have_leftovers = true;
        }
        let child = command.spawn()?;
        programs.running.push(child.id());
        Ok(Self { child, tag: format!("{TAG_VARIABLE}={value}") })
    }

    /// Ends it, and whatever it has started.
    pub fn end(&mut self) {
        Family { programs: vec![self.child.id()], tag: self.tag.clone() }.end();
        // For a system whose processes cannot be listed. It has ended already if these fail.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            self.end();
        }
        programs().running.retain(|id| *id != self.child.id());
    }
}

#[cfg(unix)]
pub fn is_any_running() -> bool {
    !programs().running.is_empty()
}

/// Ends every program of this run, and whatever they have started or left behind.
pub fn end_all() {
    let family = {
        let programs = programs();
        if programs.running.is_empty() && !programs.may_have_leftovers {
            return;
        }
        Family { programs: programs.running.clone(), tag: format!("{TAG_VARIABLE}={}", *THIS_RUN) }
    };
    family.end();
}

/// [`end_all`], after which no program starts.
pub fn close() {
    programs().is_closed = true;
    end_all();
}
