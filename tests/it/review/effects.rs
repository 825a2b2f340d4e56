//! What `diff --base` says that Flux will do: restart, prune, or fail on an immutable field.

use serde_json::Value;

use super::{cluster, committed, events, workload};
use crate::flux::kustomization;
use crate::repository::demo;
use crate::support::{Space, Tree};

/// `NAME FIELD` for each event, sorted.
fn verdicts(tree: &Tree, event: &str, field: &str) -> Vec<String> {
    let line = |event: &Value| format!("{} {}", event["name"].as_str().unwrap(), event[field]).replace('"', "");
    let mut lines = Vec::from_iter(events(&tree.ours("diff --base HEAD -o json"), event).iter().map(line));
    lines.sort();
    lines
}

#[test]
#[ignore = "needs git"]
fn a_workload_restarts_only_if_flux_changes_its_template_or_reloader_steps_in() {
    let reads = |name: &str| format!("envFrom: [{{configMapRef: {{name: {name}}}}}]");
    let reloader = "annotations: {reloader.stakater.com/auto: 'true'}, namespace";
    let workloads = [
        workload("hashed", &reads("literal")),
        workload("substituted", &reads("variable")),
        workload("fixed", &reads("fixed")),
        workload("reloaded", &reads("fixed")).replace("namespace", reloader),
        workload("other-key", "env: [{name: A, valueFrom: {configMapKeyRef: {name: fixed, key: other}}}]"),
        workload("paused", &reads("literal")).replace("replicas: 1", "paused: true"),
        workload("idle", &reads("literal")).replace("replicas: 1", "replicas: 0"),
        workload("deprived", &reads("gone")),
        workload("tidied", "resources: {}"),
        workload("scaled", "").replace("replicas: 1", "replicas: ${A}"),
    ];
    let objects =
        kustomization("apps", "./apps", "postBuild: {substitute: {A: '1'}}") + &kustomization("config", "./config", "");
    let tree = committed(&format!(
        "{}-- apps/kustomization.yaml\nnamespace: demo\nresources: [all.yaml]\nconfigMapGenerator:\n\
         - {{name: literal, literals: [A=old]}}\n- {{name: variable, literals: ['A=x${{A}}']}}\n-- apps/all.yaml\n{}-- config/a.yaml\n{}",
        cluster("prod", &objects),
        workloads.concat(),
        demo("fixed", "old") + &demo("gone", "old")
    ));
    tree.edit("apps/kustomization.yaml", "old", "new");
    tree.edit("apps/all.yaml", "resources: {}", "");
    tree.write("config/a.yaml", demo("fixed", "new"));
    tree.edit("clusters/prod/apps.yaml", "A: '1'", "A: '2'");
    let expected = [
        "deprived deprived",
        "fixed stale",
        "hashed restarts",
        "idle stale",
        "paused stale",
        "reloaded reloaded",
        "substituted stale",
    ];
    assert_eq!(verdicts(&tree, "restart", "state"), expected);
}

#[test]
#[ignore = "needs git"]
fn pruning_follows_the_spec_the_marks_and_the_deletion_policy() {
    let unpruned = |name: &str, fields: &str| kustomization(name, name, fields).replace("prune: true", "prune: false");
    let staying = kustomization("pruning", "pruning", "") + &unpruned("keeping", "");
    let leaving = kustomization("mirrored", "mirrored", "")
        + &kustomization("orphaning", "orphaning", "deletionPolicy: Orphan")
        + &unpruned("deleting", "deletionPolicy: Delete");
    let tree = Tree::new(&cluster("prod", &(staying.clone() + &leaving)));
    for name in ["pruning", "keeping", "mirrored", "orphaning", "deleting"] {
        tree.write(format!("{name}/a.yaml"), demo(&format!("in-{name}"), "1"));
    }
    let mark = "labels: {kustomize.toolkit.fluxcd.io/prune: disabled}, namespace";
    tree.append("pruning/a.yaml", &(demo("marked", "1").replace("namespace", mark) + &demo("moving", "1")));
    tree.commit();
    tree.write("clusters/prod/apps.yaml", staying);
    tree.write("pruning/a.yaml", "");
    tree.write("keeping/a.yaml", demo("moving", "1"));
    let expected = [
        "deleting true",
        "in-deleting true",
        "in-keeping false",
        "in-mirrored true",
        "in-orphaning false",
        "in-pruning true",
        "marked false",
        "mirrored true",
        "moving null",
        "orphaning true",
    ];
    assert_eq!(verdicts(&tree, "change", "pruned"), expected);
    tree.ours("diff --base HEAD").stdout_has("from flux-system/pruning to flux-system/keeping; Flux prunes it if");
}

#[test]
#[ignore = "needs a cluster"]
fn a_field_is_called_immutable_exactly_if_the_server_refuses_its_change() {
    let pods = "template: {metadata: {labels: {a: x, b: x}}, spec: {containers: [{name: c, image: 'i:1'}]}}";
    let apps = format!("spec: {{selector: {{matchLabels: {{a: x}}}}, minReadySeconds: 1, {pods}}}");
    let set = apps.replace("minReadySeconds: 1", "serviceName: one, podManagementPolicy: OrderedReady, replicas: 0");
    let job = format!("spec: {{suspend: true, {pods}}}").replace("containers", "restartPolicy: Never, containers");
    let claim = "spec: {accessModes: [ReadWriteOnce], storageClassName: one, resources: {requests: {storage: 1Gi}}}";
    let role = "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: one}";
    let cases = [
        ("apps/v1 Deployment", &*apps, "{a: x}", "{b: x}"),
        ("apps/v1 Deployment", &apps, "i:1", "i:2"),
        ("apps/v1 DaemonSet", &apps, "{a: x}", "{b: x}"),
        ("apps/v1 StatefulSet", &set, "one", "two"),
        ("apps/v1 StatefulSet", &set, "OrderedReady", "Parallel"),
        ("apps/v1 StatefulSet", &set, "podManagementPolicy: OrderedReady,", ""),
        ("batch/v1 Job", &job, "i:1", "i:2"),
        ("v1 PersistentVolumeClaim", claim, "one", "two"),
        ("v1 PersistentVolumeClaim", claim, "Once", "Many"),
        ("v1 Service", "spec: {clusterIP: '', ports: [{port: 80}]}", "''", "None"),
        ("v1 Secret", "type: Opaque", "Opaque", "mine"),
        ("v1 Secret", "type: Opaque", "type: Opaque", ""),
        ("v1 ConfigMap", "immutable: true, data: {a: one}", "one", "two"),
        ("v1 ConfigMap", "data: {a: one}", "data: {a: one}", "immutable: true, data: {a: two}"),
        ("rbac.authorization.k8s.io/v1 RoleBinding", role, "one", "two"),
    ];
    let space = Space::new("");
    let write = |number: usize, kind: &str, content: &str| {
        let (version, kind) = kind.split_once(' ').unwrap();
        let object = format!("{{apiVersion: {version}, kind: {kind}, metadata: {{name: o{number}}}, {content}}}");
        space.write(format!("{number}.yaml"), object);
        space.run(&format!("kubectl apply --server-side -f {number}.yaml"))
    };
    for (number, (kind, content, ..)) in cases.iter().enumerate() {
        write(number, kind, content).ok();
    }
    space.commit();
    let mut refused = Vec::new();
    for (number, (kind, content, old, new)) in cases.iter().enumerate() {
        let is_refused = write(number, kind, &content.replacen(old, new, 1)).code != Some(0);
        refused.push(format!("o{number} {}", if is_refused { "false" } else { "null" }));
    }
    refused.sort();
    assert_eq!(verdicts(&space, "change", "recreated"), refused);
}
