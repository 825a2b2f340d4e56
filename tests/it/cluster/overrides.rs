//! `--image`, `--images-file` and `--target-namespace`.

use serde_json::json;

use crate::support::{Space, Tree, deployment, eventually};

fn image(space: &Space) -> String {
    space.kubectl("get deployment/web -o jsonpath={..image}").stdout
}

#[test]
#[ignore = "needs kustomize"]
fn overrides_give_what_an_overlay_would_and_substitute_nothing() {
    let subject = "subjects: [{kind: ServiceAccount, name: web, namespace: shop}, {kind: ServiceAccount, name: ci, namespace: ci}]";
    let tree = Tree::new(&format!(
        "-- app/kustomization.yaml\nnamespace: shop\nresources: [all.yaml]\nconfigMapGenerator: [{{name: config, literals: ['a=${{A}}']}}]\n\
         -- app/all.yaml\n{}---\n{{apiVersion: v1, kind: Namespace, metadata: {{name: shop}}}}\n\
         ---\n{{apiVersion: v1, kind: ServiceAccount, metadata: {{name: web, namespace: shop}}}}\n\
         ---\n{{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {{name: web}}, {subject}}}\n\
         -- mine/kustomization.yaml\nnamespace: mine\nresources: [../app]\nimages: [{{name: web, newName: 'local:5000/web', newTag: '7'}}]",
        deployment("web", "config")
    ));
    let ours = tree.ours("build app --target-namespace mine --image web=other --image web=local:5000/web:7");
    assert_eq!(ours.never_says("warning").objects(), tree.run("kustomize build mine").objects());
}

#[test]
#[ignore = "needs a cluster"]
fn a_watch_follows_the_images_file_and_waits_while_it_is_empty() {
    let space = Space::with_app();
    space.write("../images", "# built just now\nweb=web:2\n");
    let mut watch = space.watch("--images-file ../images");
    assert_eq!(image(&space), "web:2");
    space.write("../images", "");
    watch.expect_stderr("images is empty");
    assert_eq!(image(&space), "web:2");
    space.write("../images", "web=web:3\r\n");
    eventually("the new image", || image(&space) == "web:3");
}

#[test]
#[ignore = "needs a cluster"]
fn a_copy_in_another_namespace_has_an_inventory_of_its_own() {
    let (space, mine) = (Space::with_app(), Space::new(""));
    space.append("kustomization.yaml", &format!("namespace: {}\n", space.namespace));
    let flag = format!("--target-namespace {}", mine.namespace);
    for arguments in ["apply --prune", &format!("apply --prune {flag}"), "apply --prune"] {
        space.ours(arguments).ok().never_says("deleted");
    }
    assert_eq!(mine.settings_of("web"), json!({"GREETING": "hello"}));
    space.ours(&format!("delete --yes {flag}")).ok();
    assert!(space.has("deployment/web") && !mine.has("deployment/web"));
}

#[test]
#[ignore = "needs a cluster"]
fn a_copy_does_not_take_the_originals_binding() {
    let space = Space::new(
        "-- all.yaml
{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot, namespace: @NS@}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: @NS@}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: robot, namespace: @NS@}]",
    );
    let copy = Space::new("");
    space.ours("apply").ok();
    space.ours(&format!("apply --target-namespace {}", copy.namespace)).ok().stdout_has("leaves it as it is");
    assert!(copy.has("serviceaccount/robot"));
    assert_eq!(space.get("clusterrolebinding/@NS@")["subjects"][0]["namespace"], space.namespace);
}

#[test]
fn an_images_file_may_have_quotes_and_comments() {
    let tree = Tree::new(&Space::app());
    for line in ["web=\"web:2\"", "web='web:2' # built today", "web = web:2"] {
        tree.write("images", line);
        tree.ours("build --images-file images").ok().stdout_has("image: web:2\n");
    }
    tree.write("images", "# built today\rweb=web:2\r");
    tree.ours("build --images-file images").exits(1).stderr_has("carriage returns");
}
