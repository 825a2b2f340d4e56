//! An OCI registry on loopback.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use super::{Tree, spawn};

pub struct Registry {
    /// `127.0.0.1:PORT`
    pub host: String,
    process: Child,
}

impl Registry {
    pub fn start(tree: &Tree) -> Self {
        let mut serve = tree.command(&["crane", "registry", "serve", "--address", "127.0.0.1:0"]);
        let mut process = spawn(serve.stderr(Stdio::piped()).stdout(Stdio::null()));
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let port = log.find_map(|line| Some(line.split_once("serving on port ")?.1.to_owned())).unwrap();
        // It would stop once the pipe is full.
        std::thread::spawn(move || log.count());
        Self { host: format!("127.0.0.1:{port}"), process }
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
