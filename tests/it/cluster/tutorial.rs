//! The commands of the tutorial, as they are written there.

use super::terminal::on_terminal_in;
use crate::support::{ControlPlane, PROJECT, eventually, program};

#[test]
#[ignore = "needs a cluster, git and python"]
fn the_tutorial_does_what_it_says() {
    let plane = ControlPlane::new();
    let space = plane.space("");
    std::fs::create_dir(space.root.join("bin")).unwrap();
    space.symlink("bin/kubectl-kustomize_watch", program());
    space.symlink("examples", &format!("{PROJECT}/examples"));
    let mut commands = include_str!("../../../docs/tutorial.md").lines().filter_map(|line| line.strip_prefix("    $ "));
    let mut next = || commands.next().expect("the tutorial has another command");
    let run = |line: &str| space.tool(&["sh", "-c", &format!("PATH=\"$PWD/bin:$PATH\"; cd ~/shop && {line}")]);
    let service = || space.get("--namespace me service/web");

    space.tool(&["sh", "-c", next()]).ok();
    run(next()).ok().stdout_has("LOG_LEVEL");
    run(next()).exits(1).stdout_has("namespace: me");
    run(next()).ok();
    let arguments = next().strip_prefix("kubectl kustomize-watch ").unwrap();
    let (mut watch, mut press) = on_terminal_in(&space, "~/shop", arguments);
    watch.expect_success();

    run(next()).ok();
    watch.expect_stdout("site.conf changed").expect_success();
    press("d");
    watch.expect_stdout("timeout = 5");
    run(next()).ok();
    eventually("the image", || space.get("--namespace me deployment/web").to_string().contains("nginx:1.28"));

    run(next()).ok();
    watch.expect_stdout("tpye: NodePort").expect_stdout("did you mean type?");
    run(next()).ok();
    eventually("the Service's type", || service()["spec"]["type"] == "NodePort");

    run(next()).ok();
    watch.expect_stdout("has drifted");
    press("r");
    eventually("the Service", || !service().is_null());
    press("q");
    watch.expect_stdout("status 0");

    run(next()).ok().stdout_has("inventory me/");
    run(next()).ok();
    assert!(service().is_null() && space.has("namespace/me"));
    assert_eq!(commands.next(), None);
}
