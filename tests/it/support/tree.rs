//! A temporary folder of files to run programs in.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::{Output, PROJECT, Server, program};

/// What would let the machine's settings into a test.
const UNSET: [&str; 10] = [
    "CLICOLOR_FORCE",
    "COLUMNS",
    "FLUXCD_PLUGINS",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_WORK_TREE",
    "KUBECONFIG",
    "KUBERNETES_SERVICE_HOST",
    "XDG_CACHE_HOME",
    "XDG_DATA_HOME",
];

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
        tree.init_repository();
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
        copy_folder(&Path::new(PROJECT).join(folder), &self.root);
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

    /// Replaces a file in one step. A watch may see a `write` in two, with an empty file between.
    pub fn save(&self, path: &str, content: &str) {
        let draft = self.scratch.path().join("draft");
        std::fs::write(&draft, content).unwrap();
        std::fs::rename(draft, self.root.join(path)).unwrap();
    }

    pub fn write_program(&self, path: &str, script: &str) {
        self.write(path, script);
        std::fs::set_permissions(self.root.join(path), std::fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn symlink(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.root.join(path)).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no {old:?}");
        self.save(path, &text.replacen(old, new, 1));
    }

    pub fn append(&self, path: &str, text: &str) {
        self.save(path, &(self.read(path) + text));
    }

    pub fn remove(&self, path: &str) {
        let path = self.root.join(path);
        if path.is_dir() {
            std::fs::remove_dir_all(path).unwrap();
        } else {
            std::fs::remove_file(path).unwrap();
        }
    }

    /// Makes it a Git repository with no commits, which takes no `git`.
    pub fn init_repository(&self) {
        self.write(".git/HEAD", "ref: refs/heads/main\n");
        for folder in [".git/objects", ".git/refs"] {
            std::fs::create_dir_all(self.root.join(folder)).unwrap();
        }
    }

    /// Makes `prod`, a cluster that is not local, the current context. Gives the proxy at which all
    /// requests for it end.
    pub fn use_remote_cluster(&self) -> Server {
        let proxy = Server::answering("502 Bad Gateway", "");
        let cluster = format!("{{server: 'https://prod.invalid:6443', proxy-url: '{}'}}", proxy.url);
        self.write(
            self.home().join(".kube/config"),
            format!(
                "current-context: prod\ncontexts: [{{name: prod, context: {{cluster: prod}}}}]\n\
                 clusters: [{{name: prod, cluster: {cluster}}}]\n"
            ),
        );
        proxy
    }

    pub fn commit(&self) {
        self.run("git init --quiet --initial-branch main").ok();
        self.run("git add --all").ok();
        self.run("git -c user.name=test -c user.email=test@example.com commit --quiet --allow-empty -m test").ok();
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(&self.root).stdin(Stdio::null()).env("HOME", self.home());
        for name in UNSET {
            command.env_remove(name);
        }
        command.env("XDG_CONFIG_HOME", self.home().join(".config"));
        command.env("SOPS_AGE_KEY_FILE", self.home().join("age.txt")).env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    /// A command for our program. The arguments are split at spaces.
    pub fn our_command(&self, arguments: &str) -> Command {
        let mut command = self.command(&[program()]);
        command.args(arguments.split_whitespace());
        command
    }

    /// The tests may themselves have been started to ignore SIGINT or SIGHUP.
    pub fn our_command_heeding_signals(&self, arguments: &str) -> Command {
        let reset = "import os, signal, sys\nfor number in 1, 2, 15: signal.signal(number, signal.SIG_DFL)\n\
                     os.execv(sys.argv[1], sys.argv[1:])";
        let mut command = self.command(&["python3", "-c", reset, program()]);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn ours(&self, arguments: &str) -> Output {
        self.ours_with(arguments, "")
    }

    pub fn ours_with(&self, arguments: &str, input: &str) -> Output {
        Output::of(&mut self.our_command(arguments), input)
    }

    pub fn run(&self, line: &str) -> Output {
        self.tool(&line.split_whitespace().collect::<Vec<_>>())
    }

    pub fn tool(&self, words: &[&str]) -> Output {
        self.pipe(words, "")
    }

    pub fn pipe(&self, words: &[&str], input: &str) -> Output {
        Output::of(&mut self.command(words), input)
    }
}

fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap() {
        let entry = entry.unwrap();
        let (kind, target) = (entry.file_type().unwrap(), to.join(entry.file_name()));
        if kind.is_dir() {
            copy_folder(&entry.path(), &target);
        } else if kind.is_symlink() {
            std::os::unix::fs::symlink(std::fs::read_link(entry.path()).unwrap(), target).unwrap();
        } else {
            std::fs::copy(entry.path(), target).unwrap();
        }
    }
}
