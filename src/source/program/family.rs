//! Ending programs together with whatever they have started.
//!
//! A process group of its own would make that one call, but only the foreground group may ask for a
//! passphrase on the terminal. So programs stay in ours, and their processes are looked up.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind};

/// For removing lock files, and for turning the terminal's echo back on.
const TIME_TO_CLEAN_UP: Duration = Duration::from_secs(1);

/// A process that hangs in the kernel cannot be ended, and must not keep us.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

const PAUSE: Duration = Duration::from_millis(10);

pub struct Family {
    /// Our own children.
    pub programs: Vec<u32>,
    /// The start of an entry in their environment. It tells a process whose parent has gone.
    pub tag: String,
}

/// When each process started, since its id may pass to another.
type Members = FxHashMap<Pid, u64>;

impl Family {
    /// Asks all of its processes to end, and kills those that do not.
    pub fn end(&self) {
        let started = Instant::now();
        let mut members = Members::default();
        while started.elapsed() < LONGEST_WAIT {
            let Ok(mut system) = System::new() else { return };
            let asked = members;
            members = self.members(&mut system, &asked);
            if members.is_empty() {
                return;
            }
            let is_overdue = started.elapsed() >= TIME_TO_CLEAN_UP;
            for process in members.keys().filter_map(|id| system.process(*id)) {
                if is_overdue {
                    process.kill();
                } else if !asked.contains_key(&process.pid()) {
                    ask_to_end(process);
                }
            }
            std::thread::sleep(PAUSE);
        }
    }

    fn members(&self, system: &mut System, known: &Members) -> Members {
        let outline = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, outline);
        let neighbours = in_our_session(system);
        let with_environment = outline.with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&neighbours), true, with_environment);

        let us = Pid::from_u32(std::process::id());
        let is_tag = |entry: &OsString| entry.as_encoded_bytes().starts_with(self.tag.as_bytes());
        let is_member = |process: &&Process| {
            let is_program = process.parent() == Some(us) && self.programs.contains(&process.pid().as_u32());
            let is_known = known.get(&process.pid()) == Some(&process.start_time());
            is_program || is_known || process.environ().iter().any(is_tag)
        };
        let living = || system.processes().values().filter(|process| process.status() != ProcessStatus::Zombie);
        let mut ahead: Vec<&Process> = living().filter(is_member).collect();
        let mut members = Members::default();
        while let Some(parent) = ahead.pop() {
            if members.insert(parent.pid(), parent.start_time()).is_none() {
                ahead.extend(living().filter(|process| is_child(process, parent)));
            }
        }
        members
    }
}

/// Windows keeps the id of a parent that has ended, and may give it to a later process.
fn is_child(process: &Process, parent: &Process) -> bool {
    process.parent() == Some(parent.pid()) && process.start_time() >= parent.start_time()
}

/// An agent that is meant to outlive its starter, such as gpg-agent, has left the session. On
/// Windows a session is the whole login, and so tells nothing.
fn in_our_session(system: &System) -> Vec<Pid> {
    if cfg!(windows) {
        return Vec::new();
    }
    let ours = system.process(Pid::from_u32(std::process::id())).and_then(Process::session_id);
    system.processes().values().filter(|process| process.session_id() == ours).map(Process::pid).collect()
}

fn ask_to_end(process: &Process) {
    let can_be_asked = process.kill_with(Signal::Term).is_some();
    if !can_be_asked {
        process.kill();
    }
}
