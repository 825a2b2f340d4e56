//! Who is running something, and since when. Inventories and holds store this.

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Person {
    pub user: String,
    pub host: String,
    pub pid: u32,
    pub since: String,
}

pub fn host() -> String {
    hostname::get().map(|name| name.to_string_lossy().into_owned()).unwrap_or_default()
}

impl Person {
    pub fn me() -> Self {
        let user = ["USER", "USERNAME", "LOGNAME"].iter().find_map(|name| std::env::var(name).ok());
        Self {
            user: user.unwrap_or_else(|| "someone".into()),
            host: host(),
            pid: std::process::id(),
            since: jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
        }
    }

    /// `false` only when it is certain: the process was on this machine, and is gone.
    pub fn may_be_running(&self) -> bool {
        self.host != host() || may_exist(self.pid)
    }
}

#[cfg(unix)]
fn may_exist(pid: u32) -> bool {
    let Some(pid) = i32::try_from(pid).ok().and_then(rustix::process::Pid::from_raw) else { return true };
    rustix::process::test_kill_process(pid) != Err(rustix::io::Errno::SRCH)
}

#[cfg(not(unix))]
fn may_exist(_pid: u32) -> bool {
    true
}

impl std::fmt::Display for Person {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} on {} (process {}) since {}", self.user, self.host, self.pid, self.since)
    }
}
