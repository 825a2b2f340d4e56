//! `status`, deleting by an inventory's name, and the JSON of `diff` and `delete`.

use serde_json::{Value, json};

use super::config_maps;
use crate::support::{ControlPlane, Output, Space};

fn events(output: &Output, name: &str) -> Vec<Value> {
    let all = output.stdout.lines().map(|line| serde_json::from_str::<Value>(line).expect(line));
    all.filter(|event| event["event"] == name).collect()
}

#[test]
#[ignore = "needs a cluster"]
fn status_lists_what_is_left_and_delete_takes_it_by_name_with_no_folder() {
    let plane = ControlPlane::new();
    let space = plane.space(&config_maps(&["a", "b"]));
    space.ours("status").ok().stdout_has("No inventory");
    space.ours("apply").ok();
    space.kubectl("delete configmap/b");
    space.ours("status").ok().stdout_has("2 objects, 1 ready").stdout_has("/b missing").stdout_has("changed by ");

    let listed = events(&space.ours("status -o json").ok(), "inventory");
    let [inventory] = &listed[..] else { panic!("{listed:?}") };
    let states: Vec<&Value> = inventory["objects"].as_array().unwrap().iter().map(|object| &object["state"]).collect();
    assert_eq!(states, ["ready", "missing"]);

    for file in ["kustomization.yaml", "a.yaml", "b.yaml"] {
        space.remove(file);
    }
    let delete = format!("delete --inventory {}", inventory["name"].as_str().unwrap());
    space.ours(&delete).exits(1).stderr_has("nothing was deleted");
    let deleted = events(&space.ours(&format!("{delete} --yes -o json")).ok(), "object");
    assert_eq!([&deleted[0]["name"], &deleted[0]["action"]], ["a", "deleted"]);
    assert_eq!(space.kubectl("get configmaps -o name").stdout, "");
}

#[test]
#[ignore = "needs a cluster"]
fn a_name_that_no_inventory_has_deletes_nothing() {
    let space = Space::new(&config_maps(&["a"]));
    space.ours(&format!("apply --inventory {}", space.namespace)).ok();
    space.remove("kustomization.yaml");
    space.write("a.yaml", "kind: [");
    space.ours("delete --inventory nobody-has-this --yes").exits(1).stderr_has("nobody-has-this");
    assert!(space.has("configmap/a"));
    space.ours(&format!("delete --inventory {} --yes", space.namespace)).ok();
    assert!(!space.has("configmap/a"));
}

#[test]
#[ignore = "needs a cluster"]
fn diff_as_json_has_each_change_and_no_secret() {
    let space = Space::new(&config_maps(&["a", "b"]));
    space.ours("apply").ok();
    space.edit("a.yaml", "a: b", "a: c");
    space.save("kustomization.yaml", "resources: [a.yaml]\nsecretGenerator: [{name: s, literals: [k=very-private]}]\n");
    let output = space.ours("diff --prune -o json").exits(1).never_says("very-private").never_says("dmVyeS1wcml2YXRl");
    let mut changes: Vec<Value> =
        events(&output, "difference").iter().map(|event| json!([event["kind"], event["action"]])).collect();
    changes.sort_by_key(Value::to_string);
    assert_eq!(json!(changes), json!([["ConfigMap", "configured"], ["ConfigMap", "deleted"], ["Secret", "created"]]));
}
