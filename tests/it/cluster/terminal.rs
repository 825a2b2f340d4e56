//! The watch on a terminal: its keys, and what it leaves behind.

use std::io::Write;
use std::process::Stdio;

use super::config_maps;
use crate::support::{Space, Tree, Watch, eventually, program};

/// Runs a watch on a pseudo-terminal, and prints its exit status and that terminal's modes after it.
/// All that the terminal shows comes on stdout.
pub fn on_terminal(tree: &Tree, arguments: &str) -> (Watch, impl FnMut(&str) + use<>) {
    on_terminal_in(tree, ".", arguments)
}

pub fn on_terminal_in(tree: &Tree, folder: &str, arguments: &str) -> (Watch, impl FnMut(&str) + use<>) {
    let script = format!("cd {folder}; trap : INT; \"$0\" {arguments}; echo \"status $?\"; stty -a");
    let spawn = "import pty, sys; pty.spawn(sys.argv[1:])";
    let (reader, mut writer) = std::io::pipe().unwrap();
    let mut command = tree.command(&["python3", "-c", spawn, "sh", "-c", &script, program()]);
    command.stdin(Stdio::from(reader)).env("NO_COLOR", "1");
    (Watch::of(command), move |keys: &str| writer.write_all(keys.as_bytes()).unwrap())
}

#[test]
#[ignore = "needs a cluster and python"]
fn keys_pause_show_the_diff_apply_again_and_quit() {
    let space = Space::with_app();
    let (mut watch, mut press) = on_terminal(&space, "");
    watch.expect_stdout("2 applied");
    // A watch of the same files that is not paused shows when a save would have been applied.
    let elsewhere = Space::new("");
    let _witness = space.watch(&format!("--namespace {} --no-inventory", elsewhere.namespace));
    press("p");
    watch.expect_stdout("paused");
    space.write("app.env", "GREETING=later\n");
    elsewhere.await_greeting("later");
    press("d");
    watch.expect_stdout("no save has changed an object yet");
    assert_eq!(space.settings_of("web")["GREETING"], "hello");
    press("p");
    watch.expect_stdout("resumed").expect_stdout("app.env changed").expect_stdout("2 applied");
    press("d");
    watch.expect_stdout("+  GREETING: later");
    space.kubectl("delete deployment/web");
    press("r");
    watch.expect_stdout("/web created");
    press("q");
    watch.expect_stdout("status 0").expect_stdout(" icanon").expect_stdout(" echo ").end();
    // NO_COLOR leaves no colour.
    watch.output().never_says("\x1b[3");
}

#[test]
#[ignore = "needs a cluster and python"]
fn a_key_gives_consent_and_ctrl_c_restores_the_terminal() {
    let space = Space::new(&config_maps(&["a", "b", "c"]));
    let (mut watch, mut press) = on_terminal(&space, "--prune");
    watch.expect_stdout("3 applied");
    space.write("kustomization.yaml", "resources: [a.yaml]\n");
    watch.expect_stdout("third");
    press("y");
    eventually("the deletions", || space.names("configmaps") == ["a"]);
    press("\x03");
    watch.expect_stdout("status 0").expect_stdout(" icanon").expect_stdout(" echo ").end();
}

/// Answers "always" when a watch asks about a remote cluster, which must be out of reach.
pub fn trust_remote_cluster(tree: &Tree) {
    let (mut watch, mut press) = on_terminal(tree, "");
    watch.expect_stdout("[a]lways");
    press("a\n");
    watch.expect_stdout("cannot reach");
    press("q");
    watch.expect_stdout("status 0").end();
}

#[test]
#[ignore = "needs python"]
fn a_confirmed_cluster_can_be_remembered() {
    let tree = Tree::new(&Space::app());
    let _proxy = tree.use_remote_cluster();
    trust_remote_cluster(&tree);
    Watch::start(&tree, "").expect_stderr("cannot reach");
}

#[test]
#[ignore = "needs python"]
fn variables_fit_a_narrow_terminal() {
    let tree = Tree::shop();
    let spawn = "import pty, sys; pty.spawn(sys.argv[1:])";
    let script = "stty cols 80 rows 24; \"$0\" vars app --offline";
    let shown = tree.tool(&["python3", "-c", spawn, "sh", "-c", script, program()]).ok().stdout_has("LOG_LEVEL");
    assert!(shown.stdout.lines().skip_while(|line| !line.starts_with("NAME")).all(|line| line.len() <= 80), "{shown}");
    shown.stdout_has("NAME           LOG_LEVEL");
}
