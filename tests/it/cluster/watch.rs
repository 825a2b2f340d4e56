//! The watch: what triggers it, and that it ends on the last state.

use rustix::process::Signal;

use super::{config_map, flux_file};
use crate::support::{PROJECT, Space, Tree, Watch, deployment, eventually, pause, program};

#[test]
#[ignore = "needs a cluster, kustomize and python"]
fn a_changed_variable_rolls_only_the_app_that_uses_it() {
    let space = Space::new("");
    space.tool(&["python3", "-B", &format!("{PROJECT}/bench/workload.py"), "repo", "4", &space.namespace]).ok();
    space.kubectl("apply -f repo/cluster-vars.yaml");
    space.symlink("kubectl-kustomize_watch", program());
    let mut command =
        space.command(&["kubectl", "kustomize-watch", "--kustomization-file", "repo/flux.yaml", "repo/overlay"]);
    command.env("PATH", format!("{}:{}", space.root.display(), std::env::var("PATH").unwrap()));
    let mut watch = Watch::of(command);
    watch.expect_stdout("21 applied");
    eventually("four ReplicaSets", || space.names("replicasets").len() == 4);

    space.kubectl(r#"patch configmap/cluster-vars -p {"data":{"APP0_GREETING":"hi"}}"#);
    watch.expect_stdout("changed: APP0_GREETING").expect_stdout("2 applied, 19 unchanged");
    eventually("a fifth ReplicaSet", || space.names("replicasets").len() == 5);
    for app in ["app1", "app2", "app3"] {
        assert_eq!(space.get(&format!("deployment/{app}"))["metadata"]["generation"], 1);
    }
    for (variable, value) in [("${CLUSTER_NAME}", "dev"), ("${LOG_LEVEL:=info}", "info"), ("${APP0_GREETING}", "hi")] {
        space.edit("repo/apps/base/app0/kustomization.yaml", variable, value);
    }
    space.edit("repo/apps/base/app0/app.conf", "${CLUSTER_NAME}", "dev");
    let by_hand = space.run("kustomize build repo/apps/base/app0").object("ConfigMap");
    let container = &space.get("deployment/app0")["spec"]["template"]["spec"]["containers"][0];
    assert_eq!(container["envFrom"][0]["configMapRef"]["name"], by_hand["metadata"]["name"]);
    watch.stop(Signal::INT).ok();
    assert_eq!(space.names("deployments").len(), 4);
}

#[test]
#[ignore = "needs a cluster"]
fn variable_sources_may_be_created_changed_and_deleted() {
    let sources = "[{kind: ConfigMap, name: plain, optional: true}, {kind: Secret, name: hidden, optional: true}]";
    let space = Space::new(
        &(Space::app()
            + &flux_file(&format!("prune: false, postBuild: {{substitute: {{A: b}}, substituteFrom: {sources}}}"))),
    );
    space.write("app.env", "GREETING=${WORD:=default}\n");
    let mut watch = space.watch("--kustomization-file flux.yaml");
    space.await_greeting("default");
    space.kubectl("create configmap plain --from-literal WORD=created");
    space.await_greeting("created");
    space.kubectl("create secret generic hidden --from-literal WORD=hunter2");
    space.await_greeting("hunter2");
    space.kubectl("delete secret/hidden configmap/plain");
    space.await_greeting("default");
    watch.output().never_says("hunter2");
}

#[test]
#[ignore = "needs a cluster and git"]
fn saves_of_every_kind_converge() {
    let space = Space::new(&Space::app().replace("\n-- ", "\n-- base/").replacen("-- ", "-- base/", 1));
    space.write("overlay/kustomization.yaml", "resources:\n- ../base\n");
    space.commit();
    let mut watch = space.watch("overlay");
    for round in ["renamed", "again"] {
        space.write("base/.swap", format!("GREETING={round}\n"));
        space.run("mv base/.swap base/app.env").ok();
        space.await_greeting(round);
    }
    space.run("git checkout .").ok();
    space.await_greeting("hello");

    space.run("cp -R base next").ok();
    space.write("next/app.env", "GREETING=replaced\n");
    space.remove("base");
    watch.expect_stderr("base does not exist");
    space.run("mv next base").ok();
    space.await_greeting("replaced");
    for count in 0..=40 {
        space.write("base/app.env", format!("GREETING=burst{count}\n"));
        pause(count % 7 * 4);
    }
    space.await_greeting("burst40");
}

#[test]
#[ignore = "needs a cluster"]
fn a_file_that_was_missing_is_watched_for() {
    let space = Space::with_app();
    let mut watch = space.watch("");
    space.append("kustomization.yaml", "- deep/er/extra.yaml\n");
    watch.expect_stderr("deep/er/extra.yaml").expect_stderr("nothing was applied");
    space.add(&config_map("extra").replace("-- ", "-- deep/er/"));
    watch.expect_stdout("/extra created");
}

#[test]
#[ignore = "needs a cluster"]
fn a_broken_render_applies_nothing_and_the_watch_goes_on() {
    let space = Space::with_app();
    space.append("web.yaml", "a: [\n");
    let mut watch = Watch::start(&space, "");
    watch.expect_stderr("web.yaml:14");
    space.write("app.env", "GREETING=meanwhile\n");
    space.edit("web.yaml", "kind:", "# still broken\nkind:");
    watch.expect_stderr("web.yaml:15").expect_stderr("nothing was applied");
    assert_eq!(space.names("configmaps"), [""; 0]);
    space.write("web.yaml", deployment("web", "config"));
    space.await_greeting("meanwhile");
}

#[test]
#[ignore = "needs a cluster"]
fn only_what_changed_is_sent() {
    let space = Space::with_app();
    space.add(&config_map("dropped"));
    space.append("kustomization.yaml", "- dropped.yaml\n");
    space.ours("apply").ok();
    space.edit("kustomization.yaml", "- dropped.yaml\n", "");
    let mut watch = space.watch("--wait=false");
    // The first apply is followed by a look for things to prune, which ends with this line.
    watch.expect_stdout("/dropped kept");
    let before = space.requests().len();
    space.append("web.yaml", "# a comment\n");
    watch.expect_stdout("0 applied, 2 unchanged");
    assert_eq!(space.requests().len(), before);
    space.edit("web.yaml", "web:1", "web:2");
    watch.expect_stdout("1 applied, 1 unchanged");
    assert_eq!(space.requests()[before..], ["get deployments", "patch deployments"]);
}

#[test]
#[ignore = "needs a cluster and git"]
fn the_parent_of_the_kustomization_is_watched() {
    let parent = flux_file(
        "prune: false, patches: [{target: {kind: Kustomization}, patch: '- {op: add, path: /spec/postBuild, value: {substitute: {WORD: first}}}'}]",
    );
    let space = Space::new(&Space::app().replace("-- ", "-- app/"));
    let in_space = |file: String| file.replace("@NS@", &space.namespace);
    space.add(&in_space(parent.replace("path: ./,", "path: ./specs,").replace("name: app,", "name: parent,")));
    space.add(&in_space(flux_file("prune: false").replace("path: ./,", "path: ./app,").replace("-- ", "-- specs/")));
    space.write("app/app.env", "GREETING=${WORD}\n");
    space.commit();
    let _watch = space.watch("app");
    space.await_greeting("first");
    space.edit("flux.yaml", "first", "second");
    space.await_greeting("second");
}

#[test]
#[ignore = "needs a cluster, sops and age"]
fn a_file_is_decrypted_again_only_when_it_changes() {
    let space = Space::with_app();
    let recipient = crate::flux::sops::new_key(&space);
    crate::flux::sops::encrypt(&space, &recipient, "vars.env", "WORD=hunter2\n");
    let (real, path) = (space.run("which sops").ok().stdout, std::env::var("PATH").unwrap());
    space.write_program("bin/sops", &format!("#!/bin/sh\necho run >>../runs\nexec '{}' \"$@\"\n", real.trim()));
    let mut command = space.command(&[program(), "--env-file", "vars.env"]);
    command.env("PATH", format!("{}/bin:{path}", space.root.display()));
    let mut watch = Watch::of(command);
    watch.expect_stdout("2 applied");
    space.write("app.env", "GREETING=${WORD}\n");
    space.await_greeting("hunter2");
    assert_eq!(space.read("../runs"), "run\n");
    crate::flux::sops::encrypt(&space, &recipient, "next.env", "WORD=hunter3\n");
    space.run("mv next.env vars.env").ok();
    space.await_greeting("hunter3");
    assert_eq!(space.read("../runs"), "run\nrun\n");
}

#[test]
#[ignore = "needs a cluster"]
fn polling_sees_changes_too() {
    let space = Space::with_app();
    let _watch = space.watch("--poll=50ms");
    space.write("app.env", "GREETING=hallo\n");
    space.await_greeting("hallo");
}

#[test]
#[ignore = "needs a cluster"]
fn each_warning_shows_once() {
    let space = Space::with_app();
    space.write("app.env", "GREETING=hello\nPORT=${PORT}\n");
    let mut watch = space.watch("--set PORT=80");
    space.edit("web.yaml", "web:1", "web:2");
    watch.expect_stdout("1 applied");
    let output = watch.output();
    assert_eq!(output.stderr.matches("warning:").count(), 1, "{output}");
}

#[test]
#[ignore = "needs a cluster, flux and git"]
fn a_live_kustomization_is_the_fallback_and_is_watched() {
    let space = Space::with_app().with_flux();
    space.write("app.env", "GREETING=${WORD}\n");
    space.commit();
    let live = |word| {
        flux_file(&format!("prune: false, postBuild: {{substitute: {{WORD: {word}}}}}")).replace("-- flux.yaml", "")
    };
    space.apply("admin", &live("live"));
    let mut watch = space.watch(&format!("--kustomization {}/app", space.namespace));
    space.await_greeting("live");
    watch.output().stderr_has("(from the cluster)");
    space.apply("admin", &live("changed"));
    space.await_greeting("changed");
}

#[test]
#[ignore = "needs a cluster, sops and age"]
fn a_changed_encrypted_variable_rolls_the_deployment() {
    let fields =
        "prune: false, decryption: {provider: sops}, postBuild: {substituteFrom: [{kind: Secret, name: vars}]}";
    let space = Space::new(&(Space::app() + &flux_file(fields)));
    space.write("app.env", "GREETING=${WORD}\n");
    let recipient = crate::flux::sops::new_key(&space);
    let encrypt = |word: &str| {
        let secret =
            format!("{{apiVersion: v1, kind: Secret, metadata: {{name: vars}}, stringData: {{WORD: {word}}}}}");
        crate::flux::sops::encrypt(&space, &recipient, "vars.sops.yaml", &secret);
    };
    encrypt("first");
    let mut watch = space.watch("--kustomization-file flux.yaml --vars-file vars.sops.yaml");
    eventually("a ReplicaSet", || space.names("replicasets").len() == 1);
    encrypt("hunter2");
    space.await_greeting("hunter2");
    eventually("a second ReplicaSet", || space.names("replicasets").len() == 2);
    watch.output().never_says("hunter2");
}

#[test]
#[ignore = "needs a cluster and git"]
fn the_clusters_variables_win_over_the_repositorys_and_that_is_said() {
    let space = Space::new(
        &(Space::app() + &flux_file("prune: false, postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}")),
    );
    space.write("app.env", "GREETING=${WORD}\n");
    let vars = format!(
        "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: vars, namespace: {}}}, data: {{WORD: repo}}}}",
        space.namespace
    );
    space.write("vars.yaml", &vars);
    space.commit();
    space.ours("build").ok().stdout_has("GREETING: repo");
    space.apply("admin", &vars.replace("repo", "live"));
    space.ours("build").ok().stdout_has("GREETING: live").stderr_has("differs from the repository's in WORD");
    space.ours("build --offline").ok().stdout_has("GREETING: repo");
}

#[test]
fn a_cluster_that_is_not_plainly_local_must_be_asked_for() {
    let tree = Tree::new(&Space::app());
    let proxy = tree.use_remote_cluster();
    tree.ours("watch").exits(1).stderr_has("not plainly local").stderr_has("--context prod");
    assert_eq!(proxy.requests(), [""; 0]);
    Watch::start(&tree, "--context prod").expect_stderr("cannot reach prod.invalid");
}
