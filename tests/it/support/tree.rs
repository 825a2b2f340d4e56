//! A temporary folder of files to run programs in.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::{Output, PROGRAM, PROJECT};

pub struct Tree {
    /// Holds the files, and beside them a home folder, so that nothing of the user's is touched.
    scratch: TempDir,
    pub root: PathBuf,
}

impl Tree {
    /// In `files`, a line `-- PATH` starts each file.
    pub fn new(files: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("tree");
        let tree = Self { scratch, root };
        std::fs::create_dir_all(&tree.root).unwrap();
        std::fs::create_dir_all(tree.home()).unwrap();
        tree.add(files);
        tree
    }

    /// `examples/shop` as a repository of its own.
    pub fn shop() -> Self {
        let tree = Self::new("");
        tree.copy("examples/shop");
        tree.commit();
        tree
    }

    pub fn add(&self, files: &str) {
        for file in format!("\n{files}").split("\n-- ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap_or((file, ""));
            self.write(path, format!("{}\n", text.trim_end_matches('\n')));
        }
    }

    /// Copies in the content of one of the project's folders.
    pub fn copy(&self, folder: &str) {
        self.tool(&["cp", "-R", &format!("{PROJECT}/{folder}/."), "."]).ok();
    }

    /// Leaves the files for a person to look at.
    pub fn keep(self) -> PathBuf {
        self.scratch.keep().join("tree")
    }

    pub fn home(&self) -> PathBuf {
        self.scratch.path().join("home")
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn write_program(&self, path: &str, script: &str) {
        self.write(path, script);
        self.tool(&["chmod", "+x", path]).ok();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no {old:?}");
        self.write(path, text.replacen(old, new, 1));
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    pub fn remove(&self, path: &str) {
        self.tool(&["rm", "-r", path]).ok();
    }

    pub fn commit(&self) {
        self.run("git init --quiet --initial-branch main").ok();
        self.run("git add --all").ok();
        self.run("git -c user.name=test -c user.email=test@example.com commit --quiet --allow-empty -m test").ok();
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(&self.root).stdin(Stdio::null()).env("HOME", self.home());
        for name in ["KUBECONFIG", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "FLUXCD_PLUGINS"] {
            command.env_remove(name);
        }
        command.env("SOPS_AGE_KEY_FILE", self.home().join("age.txt"));
        command
    }

    /// Runs our program; the arguments are split at spaces.
    pub fn ours(&self, arguments: &str) -> Output {
        self.ours_with(arguments, "")
    }

    pub fn ours_with(&self, arguments: &str, input: &str) -> Output {
        self.pipe(&[PROGRAM].into_iter().chain(arguments.split_whitespace()).collect::<Vec<_>>(), input)
    }

    pub fn run(&self, line: &str) -> Output {
        self.tool(&line.split_whitespace().collect::<Vec<_>>())
    }

    pub fn tool(&self, words: &[&str]) -> Output {
        self.pipe(words, "")
    }

    pub fn pipe(&self, words: &[&str], input: &str) -> Output {
        let mut command = self.command(words);
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = child.unwrap_or_else(|error| panic!("cannot run {}: {error}; use scripts/test", words[0]));
        let mut stdin = child.stdin.take().unwrap();
        let done = std::thread::scope(|scope| {
            // A program may end without reading its input.
            scope.spawn(move || _ = stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&done.stdout), text(&done.stderr));
        Output { command: words.join(" "), code: done.status.code(), stdout, stderr }
    }
}
