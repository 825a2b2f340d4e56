//! Programs have a deadline and end with us, with whatever they have started.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::cluster::terminal::on_terminal;
use crate::support::{Output, Space, Tree, Watch, eventually, program};

const FUNCTION: &str = "-- kustomization.yaml\nresources: [a.yaml]\ntransformers: [f.yaml]\n\
    -- a.yaml\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n\
    -- f.yaml\napiVersion: example.com/v1\nkind: Hang\nmetadata:\n  name: f\n  annotations:\n    \
    config.kubernetes.io/function: 'exec: {path: ./f.sh}'";

/// Starts a child that has lost its environment, one whose parent has gone, and one that will not
/// be asked to end. `../pids` appears once all of them run.
const HANG: &str = "#!/bin/sh
env -i /bin/sleep 300 & echo $! >>../started
(/bin/sleep 300 >/dev/null 2>&1 & echo $! >>../started)
trap '' HUP INT TERM
/bin/sleep 300 & echo $! $$ >>../started
/bin/mv ../started ../pids
wait
";

fn tree_with(script: &str) -> Tree {
    let tree = Tree::new(FUNCTION);
    tree.write_program("f.sh", script);
    tree
}

#[track_caller]
fn await_start(tree: &Tree) {
    eventually("the program to start", || tree.root.join("../pids").exists());
}

/// One that has ended stays a zombie where nothing adopts orphans.
fn is_running(tree: &Tree, pid: &str) -> bool {
    let state = tree.tool(&["ps", "-o", "stat=", "-p", pid]).stdout;
    !state.trim().is_empty() && !state.contains('Z')
}

#[track_caller]
fn assert_all_have_ended(tree: &Tree) {
    for pid in tree.read("../pids").split_whitespace() {
        eventually("the program's processes to end", || !is_running(tree, pid));
    }
}

#[test]
#[ignore = "needs ps and python"]
fn a_signal_ends_the_programs_and_then_us() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let tree = tree_with(HANG);
        let build = tree.our_command_heeding_signals("build --enable-exec").stderr(Stdio::piped()).spawn().unwrap();
        await_start(&tree);
        kill_process(Pid::from_child(&build), signal).unwrap();
        let ended = build.wait_with_output().unwrap();
        assert_eq!((ended.status.signal(), &*String::from_utf8_lossy(&ended.stderr)), (Some(signal.as_raw()), ""));
        assert_all_have_ended(&tree);
    }
}

#[test]
#[ignore = "needs a cluster and ps"]
fn a_watch_ends_while_helm_or_sops_hangs() {
    let chart = "-- kustomization.yaml\nhelmCharts: [{name: web, releaseName: web}]\n\
                 -- charts/web/Chart.yaml\n{apiVersion: v2, name: web, version: 1.0.0}\n-- charts/web/values.yaml\n{}";
    let secret = "-- kustomization.yaml\nresources: [secret.yaml]\n-- secret.yaml\napiVersion: v1\nkind: Secret\n\
                  metadata: {name: one}\nstringData: {k: 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]'}\n\
                  sops: {mac: 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]', version: 3.9.0}";
    for (name, files, flag, signal) in
        [("helm", chart, "--enable-helm", Signal::INT), ("sops", secret, "--decrypt", Signal::TERM)]
    {
        let space = Space::new(files);
        space.write_program(&format!("../bin/{name}"), &HANG.replace("../", &format!("{}/../", space.root.display())));
        let mut command = space.our_command(flag);
        command.env("PATH", format!("{}/../bin:{}", space.root.display(), std::env::var("PATH").unwrap()));
        let mut watch = Watch::of(command);
        await_start(&space);
        watch.stop(signal).ok();
        assert_all_have_ended(&space);
    }
}

#[test]
#[ignore = "needs ps"]
fn a_program_is_ended_at_its_deadline_even_with_its_output_closed() {
    for script in [HANG.to_owned(), HANG.replace("#!/bin/sh\n", "#!/bin/sh\nexec >&- 2>&-\n")] {
        let tree = tree_with(&script);
        // On a loaded machine the deadline may pass before the script has got anywhere.
        eventually("a run that got as far as hanging", || {
            Output::of(tree.our_command("build --enable-exec").env("KUSTOMIZE_WATCH_EXEC_TIMEOUT", "500ms"), "")
                .exits(1)
                .stderr_has("did not finish in 0.5 s")
                .stderr_has("KUSTOMIZE_WATCH_EXEC_TIMEOUT");
            tree.root.join("../pids").exists()
        });
        assert_all_have_ended(&tree);
    }
}

#[test]
#[ignore = "needs ps and python"]
fn what_a_program_leaves_behind_ends_with_us_unless_it_is_a_daemon() {
    let daemon = "import subprocess as s; \
                  print(s.Popen(['sleep', '300'], start_new_session=True, stdout=s.DEVNULL, stderr=s.DEVNULL).pid)";
    let script =
        format!("#!/bin/sh\nsleep 300 >/dev/null 2>&1 & echo $! >../pids\npython3 -c \"{daemon}\" >../daemon\ncat\n");
    let tree = tree_with(&script);
    tree.ours("build --enable-exec").ok();
    assert_all_have_ended(&tree);
    let daemon = tree.read("../daemon");
    assert!(is_running(&tree, daemon.trim()));
    kill_process(Pid::from_raw(daemon.trim().parse().unwrap()).unwrap(), Signal::KILL).unwrap();
}

#[test]
#[ignore = "needs nohup"]
fn a_signal_that_we_were_started_to_ignore_stays_ignored() {
    let tree = tree_with("#!/bin/sh\nkill -HUP $PPID $$\ncat\n");
    tree.tool(&["nohup", program(), "build", "--enable-exec"]).ok().stdout_has("name: a");
}

#[test]
#[ignore = "needs a cluster and nohup"]
fn a_watch_under_nohup_outlives_a_hangup() {
    let space = Space::with_app();
    let mut watch = Watch::of(space.command(&["nohup", program()]));
    watch.expect_success().signal(Signal::HUP);
    space.write("app.env", "GREETING=still\n");
    watch.expect_success().stop(Signal::TERM).ok();
}

#[test]
#[ignore = "needs a cluster and python"]
fn a_program_can_ask_on_the_terminal() {
    let space = Space::new(FUNCTION);
    space.write_program(
        "f.sh",
        "#!/bin/sh\necho Passphrase: >/dev/tty\nread -r typed </dev/tty\necho $typed >../typed\ncat\n",
    );
    for (command, success) in [("build", "name: a"), ("watch", "1 applied")] {
        let (mut run, mut press) = on_terminal(&space, &format!("{command} --enable-exec"));
        run.expect_stdout("Passphrase:");
        // Each of these letters is also a key of the watch.
        press(&format!("qpdry {command}\n"));
        run.expect_stdout(success);
        assert_eq!(space.read("../typed"), format!("qpdry {command}\n"));
        if command == "watch" {
            press("q");
        }
        run.expect_stdout("status 0").end();
    }
}

#[test]
#[ignore = "needs a cluster, ps and python"]
fn a_key_ends_a_watch_whose_program_hangs() {
    let space = Space::new(FUNCTION);
    space.write_program("f.sh", HANG);
    let (mut watch, mut press) = on_terminal(&space, "--enable-exec");
    await_start(&space);
    press("q");
    watch.expect_stdout("status 0").end();
    assert_all_have_ended(&space);
}
