//! Recording what the release leaves in a cluster, and putting it there again.

use base64::Engine;
use regex::Regex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Output, PROJECT, Space, eventually, objects};

/// The text of a fixture. Under `RECORD`, it is first made by `record` and stored.
pub fn read_or_record(file: &str, record: impl FnOnce() -> String) -> String {
    let path = format!("{PROJECT}/tests/released/{file}");
    if std::env::var_os("RECORD").is_some() {
        assert!(std::env::var_os("KUSTOMIZE_WATCH_PROGRAM").is_some(), "only a released program is recorded");
        std::fs::write(&path, record()).unwrap();
    }
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
}

/// A space as the release left it. `name` names the fixture and the namespace. `prepare` makes the
/// files, and `run_release` has the commands that were recorded: it runs only under `RECORD`.
pub fn left_by_release(name: &str, prepare: impl Fn(&Space), run_release: impl FnOnce(&Space)) -> Space {
    let new_space = || {
        let space = Space::named(&format!("released-{name}"), "");
        prepare(&space);
        if has_flux_file(&space) { space.with_flux() } else { space }
    };
    let fixture = read_or_record(&format!("{name}.yaml"), || {
        let space = new_space();
        run_release(&space);
        record(&space, name)
    });
    let space = new_space();
    restore(&space, name, fixture);
    space
}

/// Makes the tree a repository whose first commit is the same on every machine.
pub fn commit_with_fixed_history(space: &Space) {
    space.init_repository();
    let mut first = space.command(&["git", "commit", "--allow-empty", "--message", &space.namespace]);
    for role in ["AUTHOR", "COMMITTER"] {
        first.env(format!("GIT_{role}_NAME"), "test");
        first.env(format!("GIT_{role}_EMAIL"), "test@example.com");
        first.env(format!("GIT_{role}_DATE"), "2026-01-01T00:00:00Z");
    }
    Output::of(&mut first, "").ok();
    space.commit();
}

/// The same, with a remote that nothing ever contacts.
pub fn commit_with_remote(space: &Space) {
    commit_with_fixed_history(space);
    space.run(&format!("git remote add origin https://git.invalid/shop/{}.git", space.namespace)).ok();
}

fn has_flux_file(space: &Space) -> bool {
    space.root.join("flux.yaml").exists()
}

/// Outside Git, the release knew a folder by its host and path, so these digests cannot be stored.
/// They are computed as the release did, which recording proves: only then do the placeholders appear.
fn digests_of_checkout(space: &Space, folder: &str) -> [(&'static str, String); 3] {
    let digest = |parts: &[&str]| -> String {
        Sha256::digest(parts.join("\0"))[..8].iter().map(|byte| format!("{byte:02x}")).collect()
    };
    let host = hostname::get().unwrap().into_string().unwrap();
    let checkout = digest(&["checkout", &host, space.root.join(folder).to_str().unwrap()]);
    let label = digest(&[&digest(&["folder", folder]), ""]);
    [
        ("DIGEST_OF_NAME", digest(&[&label, &checkout])),
        ("DIGEST_OF_INVOCATION", digest(&[&checkout, &space.namespace])),
        ("DIGEST_OF_CHECKOUT", checkout),
    ]
}

fn live_objects(space: &Space) -> Vec<Value> {
    let flux = if has_flux_file(space) { ",kustomizations" } else { "" };
    space.get(&format!("configmaps,secrets,deployments{flux}"))["items"].as_array().unwrap().clone()
}

/// Whether it is a part of an inventory, or the saved values of patches.
fn is_record(object: &Value) -> bool {
    object["metadata"]["name"].as_str().unwrap().starts_with("kustomize-watch-")
}

fn remove(object: &mut Value, field: &str) -> Value {
    object.as_object_mut().unwrap().remove(field).unwrap_or_default()
}

fn record(space: &Space, name: &str) -> String {
    let mut text = String::new();
    for mut object in live_objects(space) {
        remove(&mut object, "status");
        remove(&mut object["metadata"], "creationTimestamp");
        remove(&mut object["metadata"], "generation");
        let managers = object["metadata"]["managedFields"].as_array_mut().unwrap();
        managers.retain(|entry| entry["manager"] != "kube-controller-manager");
        if object["kind"] == "Secret" {
            // So that it can be read, and its uids replaced.
            for (key, value) in remove(&mut object, "data").as_object().unwrap() {
                let bytes = base64::engine::general_purpose::STANDARD.decode(value.as_str().unwrap()).unwrap();
                object["stringData"][key] = String::from_utf8(bytes).unwrap().into();
            }
        }
        if object["kind"] == "ConfigMap" && !is_record(&object) {
            text += &format!("--- {object}\n");
        } else {
            text += &format!("---\n{}", serde_yaml::to_string(&object).unwrap());
        }
    }
    if !space.root.join(".git").exists() && space.root.join(name).exists() {
        for (placeholder, digest) in digests_of_checkout(space, name) {
            assert!(text.contains(&digest), "the release computes {placeholder} in another way");
            text = text.replace(&digest, placeholder);
        }
    }
    let person = Regex::new(r#""user":"[^"]*","host":"[^"]*""#).unwrap();
    person.replace_all(&text, r#""user":"alice","host":"laptop.example""#).into_owned()
}

/// Creates the objects, and then the records, with the objects' new uids and versions in them.
fn restore(space: &Space, name: &str, mut fixture: String) {
    for (placeholder, digest) in digests_of_checkout(space, name) {
        fixture = fixture.replace(placeholder, &digest);
    }
    let mut recorded = objects(&fixture);
    recorded.retain(|object| !is_record(object));
    create(space, recorded.clone());

    let live = live_objects(space);
    let field = |object: &Value, name: &str| object["metadata"][name].as_str().unwrap().to_owned();
    let applied = |object: &Value| format!(r#""applied":["{}""#, field(object, "resourceVersion"));
    let mut lines: Vec<String> = fixture.lines().map(str::to_owned).collect();
    for old in &recorded {
        let is_same = |new: &&Value| new["kind"] == old["kind"] && field(new, "name") == field(old, "name");
        let new = live.iter().find(is_same).unwrap();
        let old_uid = field(old, "uid");
        // Only in the object's own entry: its old version may be another's new one.
        for line in lines.iter_mut().filter(|line| line.contains(&old_uid)) {
            *line = line.replace(&old_uid, &field(new, "uid")).replace(&applied(old), &applied(new));
        }
    }
    let mut records = objects(&lines.join("\n"));
    records.retain(is_record);
    create(space, records);
}

/// Creates objects with the field managers that they list.
fn create(space: &Space, mut objects: Vec<Value>) {
    for object in &mut objects {
        remove(&mut object["metadata"], "uid");
        remove(&mut object["metadata"], "resourceVersion");
    }
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string();
    space.pipe(&["kubectl", "create", "-f", "-"], &list).ok();
    // Whoever creates an object owns all of it. An update that changes no field may name other
    // owners, and can meet a controller's write.
    eventually("the owners to be set", || {
        let output = space.pipe(&["kubectl", "replace", "-f", "-"], &list);
        assert!(output.code == Some(0) || output.stderr.contains("has been modified"), "{output}");
        output.code == Some(0)
    });
}
