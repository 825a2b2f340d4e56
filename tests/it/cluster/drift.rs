//! What others do to the objects of a running watch.

use serde_json::json;

use super::terminal::on_terminal;
use crate::support::{Space, Watch, eventually};

fn image(space: &Space) -> serde_json::Value {
    space.get("deployment/web")["spec"]["template"]["spec"]["containers"][0]["image"].clone()
}

#[test]
#[ignore = "needs a cluster and python"]
fn drift_is_told_with_its_field_and_manager_and_a_key_mends_it() {
    let space = Space::with_app();
    let (mut watch, mut press) = on_terminal(&space, "");
    watch.expect_stdout("2 applied");
    let before = space.get("deployment/web")["spec"].clone();
    for (command, told) in [
        ("scale deployment/web --replicas 2", "kubectl has changed spec.replicas"),
        ("set image deployment/web main=web:9", "kubectl-set has changed spec.template.spec.containers"),
        (
            r#"patch deployment/web --type json -p [{"op":"remove","path":"/spec/template/spec/containers/0/envFrom"}]"#,
            "envFrom has been removed",
        ),
        ("delete deployment/web", "it has been deleted"),
    ] {
        space.kubectl(command);
        watch.expect_stdout("has drifted").expect_stdout(told);
        assert_ne!(space.get("deployment/web")["spec"], before);
        press("r");
        watch.expect_success();
        assert_eq!(space.get("deployment/web")["spec"], before);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn saves_status_and_added_fields_are_no_drift() {
    let space = Space::with_app();
    let mut watch = Watch::start(&space, "-o json");
    watch.expect_stdout(r#""event":"summary""#);
    space.kubectl("annotate deployment/web note=theirs");
    space.edit("web.yaml", "web:1", "web:2");
    watch.expect_stdout(r#""event":"summary""#);
    space.kubectl("scale deployment/web --replicas 1");
    let said = watch.expect_stdout(r#""event":"drift""#).expect_stdout("\n").output();
    let first = said.stdout.lines().find(|line| line.contains(r#""event":"drift""#)).unwrap();
    let first: serde_json::Value = serde_json::from_str(first).unwrap();
    assert_eq!(first["fields"], json!([{"field": "spec.replicas", "manager": "kubectl"}]));
}

#[test]
#[ignore = "needs a cluster"]
fn mend_drift_mends_unasked_and_backs_off_from_a_fight() {
    let space = Space::with_app();
    let mut watch = space.watch("--mend-drift");
    for command in
        ["delete deployment/web", "set image deployment/web main=web:8", "set image deployment/web main=web:9"]
    {
        space.kubectl(command);
        watch.expect_stdout("mending drift").expect_success();
        assert_eq!(image(&space), "web:1");
    }
    space.kubectl("set image deployment/web main=theirs:1");
    watch.expect_stderr("keeps drifting");
    space.kubectl(&format!("delete configmap/{}", space.names("configmaps")[0]));
    watch.expect_stdout("mending drift").expect_success();
    assert_eq!(image(&space), "theirs:1");
}

#[test]
#[ignore = "needs a cluster"]
fn an_autoscaler_keeps_its_replicas_and_does_not_block_a_save() {
    let space = Space::with_app();
    let mut watch = space.watch("--mend-drift");
    for (replicas, greeting) in [(3, "again"), (4, "more")] {
        let scale = r#"patch deployment/web --subresource scale --field-manager kube-controller-manager --type merge"#;
        space.kubectl(&format!(r#"{scale} -p {{"spec":{{"replicas":{replicas}}}}}"#));
        space.save("app.env", &format!("GREETING={greeting}\n"));
        watch.expect_success();
        eventually(greeting, || space.settings_of("web")["GREETING"] == greeting);
        assert_eq!(space.get("deployment/web")["spec"]["replicas"], replicas);
    }
    let said = watch.output().never_says("has drifted");
    assert_eq!(said.stderr.matches("an autoscaler has set").count(), 1, "{said}");
    space.ours("apply").ok();
    assert_eq!(space.get("deployment/web")["spec"]["replicas"], 4);
}

#[test]
#[ignore = "needs a cluster"]
fn a_change_under_fluxs_mark_is_drift_once_the_mark_is_off() {
    let space = Space::with_app();
    let mut watch = space.watch("");
    space.kubectl("annotate deployment/web kustomize.toolkit.fluxcd.io/reconcile=disabled");
    space.kubectl("set image deployment/web main=web:9");
    // Later drift gives the watch time to look at the Deployment.
    space.kubectl(&format!("delete configmap/{}", space.names("configmaps")[0]));
    watch.expect_stderr("it has been deleted").output().never_says("kubectl-set");
    space.kubectl("annotate deployment/web kustomize.toolkit.fluxcd.io/reconcile-");
    watch.expect_stderr("kubectl-set has changed");
}
