//! The commands that need no cluster.

use crate::flux::kustomization;
use crate::support::{Transcript, Tree};

#[test]
fn build() {
    Transcript::new(&Tree::shop()).run("build --offline app").assert_snapshot("build");
}

#[test]
fn build_in_other_forms() {
    let tree = Tree::new("-- app/kustomization.yaml\nconfigMapGenerator: [{name: config, literals: ['a=x${A}']}]");
    let stream = "{apiVersion: v1, kind: ConfigMap, metadata: {name: piped}, data: {a: 'x${A}'}}";
    Transcript::new(&tree)
        .run("build app --set A=b -o json")
        .run("build app --set A=b -o out")
        .add(&tree.ours_with("build - --set A=b", stream))
        .assert_snapshot("build-forms");
}

#[test]
fn build_recursive() {
    let child = kustomization("web", "./web", "targetNamespace: web, postBuild: {substitute: {WORD: hello}}");
    let foreign = kustomization("far", "./far", "").replace("name: flux-system}", "name: other}");
    let tree = Tree::new(&format!(
        "-- cluster/root.yaml\n{}-- apps/web.yaml\n{child}-- apps/far.yaml\n{foreign}\
         -- web/kustomization.yaml\nconfigMapGenerator: [{{name: web, literals: ['word=${{WORD}}']}}]",
        kustomization("apps", "./apps", "")
    ));
    tree.init_repository();
    let mut transcript = Transcript::new(&tree);
    transcript.run("build --offline -r apps");
    tree.edit("web/kustomization.yaml", "WORD", "WROD");
    transcript.note("The child uses a variable that is not set.").run("build --offline -r apps");
    transcript.assert_snapshot("build-recursive");
}

#[test]
fn vars() {
    let tree = Tree::shop();
    tree.write("more.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: more}, stringData: {TOKEN: hunter2}}");
    Transcript::new(&tree)
        .run("vars --offline app")
        .run("vars --offline app --set LOG_LEVEL=debug --vars-file more.yaml")
        .run("vars --offline app -o json")
        .run("vars --no-flux app")
        .assert_snapshot("vars");
}

#[test]
fn warnings() {
    let tree = Tree::new(
        "-- kustomization.yaml\nresources: [a.yaml]\n\
         patches:\n- target: {kind: Service}\n  patch: '- {op: remove, path: /spec}'\n\
         -- a.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  port: \"${PORT}\"",
    );
    Transcript::new(&tree)
        .run("build --set PORT=80")
        .run("build --set PORT=80 --warnings-as-errors")
        .assert_snapshot("warnings");
}
