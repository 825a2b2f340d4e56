//! What `export` writes, and what it refuses.

use std::collections::VecDeque;
use std::os::unix::fs::PermissionsExt;

use base64::Engine;
use serde_json::{Value, json};

use super::{FROM_BOTH, FROM_VARS, flux_build, of_kind, post_build, read_objects, reader, shop, source};
use crate::flux::kustomization;
use crate::flux::sops::{encrypt, new_key};
use crate::repository::{Verdict, of_source, settings};
use crate::support::{Registry, Tree, objects};

const DECRYPTS: &str = "decryption: {provider: sops}";
const SPEC: &str = "../out/flux-kustomization.yaml";

/// The objects of all Kustomizations of an export, whose files are decrypted first as Flux would have them.
pub fn as_flux_applies(tree: &Tree, export: &str) -> Vec<Value> {
    tree.run("rm -rf ../opened").ok();
    tree.run(&format!("cp -r {export} ../opened")).ok();
    for file in tree.run("grep -rl ENC.AES256_GCM ../opened").stdout.lines() {
        tree.run(&format!("sops decrypt --ignore-mac --in-place {file}")).ok();
    }
    let is_spec = |object: &Value| object["kind"] == "Kustomization";
    let mut waiting = VecDeque::from_iter(tree.run("kustomize build ../opened").objects().into_iter().filter(is_spec));
    // The root has the sources of variables.
    waiting.make_contiguous().sort_by_key(|spec| spec["metadata"]["name"] != "flux-system");
    let (mut known, mut built) = (Vec::new(), Vec::new());
    while let Some(spec) = waiting.pop_front() {
        if !built.contains(&spec["metadata"]["name"]) {
            built.push(spec["metadata"]["name"].clone());
            let objects = flux_build(tree, "../opened", &spec, &known);
            waiting = objects.iter().filter(|object| is_spec(object)).cloned().chain(waiting).collect();
            known.extend(objects);
        }
    }
    known
}

/// Sorted, with the values of Secrets decoded. A reference with another suffix than its object's keeps it.
pub fn without_suffixes(all: Vec<Value>) -> Vec<Value> {
    let mut text: String = all.iter().map(|object| format!("---\n{object}\n")).collect();
    for object in &all {
        let name = object["metadata"]["name"].as_str().unwrap();
        if let Some((stem, _)) = name.rsplit_once('-').filter(|(_, suffix)| suffix.len() == 10) {
            text = text.replace(name, stem);
        }
    }
    let mut all = objects(&text);
    for secret in all.iter_mut().filter(|object| object["kind"] == "Secret") {
        for value in
            secret.get_mut("data").and_then(Value::as_object_mut).into_iter().flat_map(|data| data.values_mut())
        {
            let encoded = value.as_str().unwrap().replace('\n', "");
            *value =
                json!(String::from_utf8(base64::engine::general_purpose::STANDARD.decode(encoded).unwrap()).unwrap());
        }
    }
    all
}

fn template(tree: &Tree) -> Value {
    read_objects(tree, "../out/flux-system/app/shop_deployment_web.yaml").remove(0)["spec"]["template"].clone()
}

/// The shop with a root, and with a secret variable in its ConfigMap. Gives the recipient too.
fn encrypted_shop(fields: &str) -> (Tree, String) {
    let tree = shop(&format!("{fields} {DECRYPTS}, {}", post_build(FROM_BOTH)));
    let recipient = new_key(&tree);
    encrypt(&tree, &recipient, "clusters/prod/hidden.yaml", &source("Secret", "hidden", json!({"TOKEN": "walnut"})));
    tree.write("clusters/prod/flux-system/gotk-sync.yaml", kustomization("flux-system", "./clusters/prod", DECRYPTS));
    tree.append("app/kustomization.yaml", "      - token=${TOKEN:0:4} $$5\n");
    (tree, recipient)
}

#[test]
fn the_kustomization_keeps_its_name_and_loses_what_has_been_done() {
    let fields = "namePrefix: p-, targetNamespace: there, images: [{name: web, newTag: v2}], wait: true,";
    let tree = shop(&format!("{fields} {}", post_build(FROM_VARS)));
    tree.append("app/kustomization.yaml", "      - price=$$5 $${KEPT}\n");
    tree.ours("export app -o ../out --path-prefix ./rendered/prod/ --source-ref OCIRepository/ci/shop").ok();
    let spec = read_objects(&tree, SPEC).remove(0);
    assert_eq!(spec["metadata"], json!({"name": "app", "namespace": "flux-system"}));
    let source = json!({"kind": "OCIRepository", "name": "shop", "namespace": "ci"});
    assert_eq!(
        spec["spec"],
        json!({"interval": "1h", "prune": true, "wait": true, "path": "./rendered/prod/flux-system/app", "sourceRef": source})
    );
    assert_eq!(tree.ours("build --no-flux ../out").objects(), tree.ours("build --offline app").objects());
}

#[test]
#[ignore = "needs sops and age"]
fn a_secret_variable_stays_with_its_source_and_its_rotation_rolls_the_pods() {
    let (tree, recipient) = encrypted_shop("");
    tree.ours("export app -o ../out").ok();
    let post_build = &read_objects(&tree, SPEC)[0]["spec"]["postBuild"];
    assert_eq!(*post_build, json!({"substituteFrom": [{"kind": "Secret", "name": "hidden"}]}));
    let data = &read_objects(&tree, "../out/flux-system/app/shop_configmap_web.yaml")[0]["data"];
    assert_eq!(*data, json!({"level": "info", "token": "${TOKEN:0:4} $$5"}));
    let before = template(&tree);
    encrypt(&tree, &recipient, "clusters/prod/hidden.yaml", &source("Secret", "hidden", json!({"TOKEN": "hazel"})));
    tree.ours("export app -o ../out").ok();
    assert_ne!(template(&tree), before);
}

#[test]
#[ignore = "needs flux, kustomize, sops and age"]
fn variables_inside_ciphertext_and_from_a_parent_still_arrive() {
    let (tree, recipient) = encrypted_shop("");
    let sealed = source("Secret", "sealed", json!({"url": "walnut@${ZONE} $$"})).replace("flux-system", "shop");
    encrypt(&tree, &recipient, "app/sealed.yaml", &sealed);
    tree.edit("app/kustomization.yaml", "resources:", "resources:\n  - sealed.yaml\n  - child.yaml");
    let inline = post_build("substitute: {OWN: 'x-${TOKEN}', NEAR: '$$$$ ${ZONE}'}");
    tree.write("app/child.yaml", kustomization("child", "./child", &inline));
    tree.write("child/config.yaml", settings("shop", "child", "${OWN} ${NEAR}"));
    tree.ours("export -r clusters/prod -o ../out").ok();
    tree.run("grep -r walnut ../out").exits(1);
    let applied = without_suffixes(as_flux_applies(&tree, "../out"));
    let named = |name: &str, kind: &str| {
        applied.iter().find(|object| object["metadata"]["name"] == name && object["kind"] == kind).unwrap()
    };
    assert_eq!(named("sealed", "Secret")["stringData"]["url"], "walnut@north $");
    assert_eq!(named("child", "ConfigMap")["data"]["k"], "x-walnut $$ north");
}

#[test]
fn a_value_that_only_the_cluster_has_is_left_to_flux_with_a_warning() {
    let sources = "substituteFrom: [{kind: ConfigMap, name: vars}, {kind: Secret, name: hidden, optional: true}]";
    let tree = shop(&post_build(sources));
    tree.append("app/kustomization.yaml", "      - token=${TOKEN:=none} $$\n");
    tree.ours("export app -o ../out --warnings-as-errors").exits(1);
    assert!(!tree.root.join("../out").exists());
    tree.ours("export app -o ../out")
        .ok()
        .stderr_has("only the cluster can have a value for TOKEN")
        .stderr_has("the repository's value for LEVEL");
    let post_build = &read_objects(&tree, SPEC)[0]["spec"]["postBuild"];
    assert_eq!(post_build["substituteFrom"], json!([{"kind": "Secret", "name": "hidden", "optional": true}]));
    // With no variable at all, Flux would leave the escapes and the default as they are.
    assert_eq!(post_build["substitute"].as_object().unwrap().len(), 1);
}

#[test]
fn configuration_with_a_fixed_name_rolls_only_with_a_checksum() {
    let tree = shop(&post_build(FROM_VARS));
    tree.write("app/web.yaml", reader("web", "plain") + &settings("shop", "plain", "${ZONE}"));
    tree.ours("export app -o ../out").ok().stderr_has("when ZONE changes").stderr_has("--roll-unhashed");
    tree.ours("export app -o ../out --roll-unhashed").ok().never_says("warning");
    let before = template(&tree);
    tree.ours("export app -o ../out --roll-unhashed --set ZONE=south").ok();
    assert_ne!(template(&tree), before);
}

#[test]
#[ignore = "needs diff"]
fn an_export_replaces_an_earlier_one_and_nothing_else() {
    let tree = shop(&post_build(FROM_VARS));
    tree.write("branch/.git", "gitdir: elsewhere");
    let states = Verdict::of(&tree, "").states();
    let export = |folder: &str| tree.ours(&format!("export -r clusters/prod -o {folder}"));
    export("out").ok();
    assert_eq!(Verdict::of(&tree, "").states(), states);
    tree.write("out/flux-system/gone/old.yaml", "old");
    for folder in ["out", "branch"] {
        export(folder).ok();
    }
    assert_eq!(tree.read("branch/.git"), "gitdir: elsewhere");
    tree.tool(&["diff", "-r", "-x", ".git", "out", "branch"]).ok();
    export("app").exits(1).stderr_has("no earlier export");
    export("clusters/prod/out").exits(1).stderr_has("is rendered from");
    tree.edit("app/kustomization.yaml", "web.yaml", "missing.yaml");
    export("out").exits(1).stderr_has("missing.yaml");
    tree.tool(&["diff", "-r", "-x", ".git", "out", "branch"]).ok();
}

#[test]
fn a_tenant_of_another_source_is_left_as_it_is() {
    let tree = shop(&post_build(FROM_VARS));
    let tenant = of_source("OCIRepository/tenant", "tenant", "./deploy", "targetNamespace: t");
    tree.write("clusters/prod/tenant.yaml", &tenant);
    tree.ours("export -r clusters/prod -o ../out").ok().stderr_has("tenant");
    assert_eq!(read_objects(&tree, "../out/_root/flux-system_kustomization_tenant.yaml"), objects(&tenant));
}

#[test]
fn a_secret_in_the_clear_is_refused_unless_it_is_allowed() {
    let tree = shop(&post_build(FROM_VARS));
    tree.append(
        "app/kustomization.yaml",
        "secretGenerator: [{name: s, namespace: shop, literals: [password=walnut]}]\n",
    );
    tree.ours("export app -o ../out").exits(1).stderr_has("plain-secret").never_says("walnut");
    tree.ours("export app -o ../out --allow plain-secret").ok();
    tree.ours("export app -o ../out --decrypt").exits(1);
}

#[test]
#[ignore = "needs sops and age"]
fn what_cannot_stay_encrypted_is_refused() {
    let (tree, recipient) = encrypted_shop("");
    let patch = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web, namespace: shop}\ndata: {key: walnut}\n";
    encrypt(&tree, &recipient, "app/patch.yaml", patch);
    tree.append("app/kustomization.yaml", "patches: [{path: patch.yaml}]\n");
    tree.ours("export app -o ../out --allow not-exportable").exits(1).stderr_has("encrypted patch");

    let (tree, _) = encrypted_shop("nameSuffix: '-${TOKEN}',");
    let root = kustomization("flux-system", "./clusters/prod", &format!("{DECRYPTS}, {}", post_build(FROM_BOTH)));
    tree.write("clusters/prod/flux-system/gotk-sync.yaml", root);
    tree.ours("export -r clusters/prod -o ../out").exits(1).stderr_has("TOKEN in spec.nameSuffix");
    tree.ours("export app -o ../out").exits(1).stderr_has("--recursive");
}

#[test]
#[ignore = "needs flux, crane, kustomize, sops and age"]
fn an_export_goes_through_a_registry() {
    let (tree, _) = encrypted_shop("");
    tree.ours("export -r clusters/prod -o ../out --source-ref OCIRepository/rendered").ok();
    let registry = Registry::start(&tree);
    let url = format!("oci://{}/shop:v1", registry.host);
    let pushed =
        tree.run(&format!("flux push artifact {url} --path ../out --source https://example.test/shop --revision v1"));
    std::fs::create_dir(tree.root.join("pulled")).unwrap();
    let pulled = tree.run(&format!("flux pull artifact {url} --output pulled"));
    pushed.ok();
    pulled.ok();
    let applied = as_flux_applies(&tree, "pulled");
    let config = applied.iter().find(|object| object["data"]["token"] == "waln $5").unwrap();
    let reference =
        of_kind(&applied, "Deployment").pointer("/spec/template/spec/containers/0/envFrom/0/configMapRef/name");
    assert_eq!(reference, Some(&config["metadata"]["name"]));
}

#[test]
fn build_keeps_the_files_with_secrets_to_their_owner() {
    let tree = shop(&post_build(FROM_BOTH));
    tree.write("clusters/prod/hidden.yaml", source("Secret", "hidden", json!({"TOKEN": "walnut"})));
    tree.append("app/web.yaml", &settings("shop", "plain", "${LEVEL}"));
    let mode =
        |file: &str| std::fs::metadata(tree.root.join("../out").join(file)).unwrap().permissions().mode() & 0o777;
    tree.ours("build --offline app -o ../out").ok().never_says("secrets");
    tree.edit("app/web.yaml", "${LEVEL}", "${TOKEN}");
    tree.ours("build --offline app -o ../out").ok().stderr_has("wrote secrets in the clear to 1 file");
    assert_eq!(mode("v1_configmap_plain.yaml"), 0o600);
    assert_ne!(mode("apps_v1_deployment_web.yaml"), 0o600);
}

#[test]
#[ignore = "needs sops and age"]
fn each_value_of_a_secret_is_judged_by_itself() {
    let (tree, recipient) = encrypted_shop("");
    let in_shop = |name, values| source("Secret", name, values).replace("flux-system", "shop");
    encrypt(&tree, &recipient, "app/sealed.yaml", &in_shop("sealed", json!({"safe": "walnut"})));
    encrypt(&tree, &recipient, "app/empty.json", "{}");
    tree.append("app/web.yaml", &in_shop("mixed", json!({"safe": "a:${TOKEN}", "url": "a:b@${ZONE}"})));
    tree.edit("app/kustomization.yaml", "resources:", "resources:\n  - sealed.yaml");
    let patch = "patches: [{target: {name: sealed}, patch: '- {op: add, path: /stringData/added, value: x}'}]\n";
    tree.append(
        "app/kustomization.yaml",
        &format!("{patch}secretGenerator: [{{name: e, namespace: shop, files: [empty.json]}}]\n"),
    );
    let output = tree.ours("export app -o ../out").ok().never_says("empty.json");
    output.stderr_has("shop/sealed in the clear: added\n").stderr_has("shop/mixed in the clear: url\n");
}

#[test]
fn a_flag_does_not_put_a_secrets_variable_in_the_clear() {
    let tree = shop(&post_build("substituteFrom: [{kind: Secret, name: hidden}]"));
    tree.write("clusters/prod/hidden.yaml", source("Secret", "hidden", json!({"LEVEL": "walnut"})));
    tree.ours("export app -o ../out --set LEVEL=hazel").exits(1).stderr_has("plain-secret");
}

#[test]
fn what_still_points_at_the_repository_is_named() {
    let tree = shop(&post_build(FROM_VARS));
    tree.write("clusters/prod/flux-system/gotk-sync.yaml", kustomization("flux-system", "./clusters/prod", ""));
    let chart = "{chart: ./charts/db, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}";
    let release =
        "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: db, namespace: shop}\n";
    tree.append("app/web.yaml", &format!("{release}spec: {{chart: {{spec: {chart}}}}}\n"));
    tree.ours("export -r clusters/prod -o ../out").ok().stderr_has("HelmRelease shop/db reads the repository's files");
    let output = tree
        .ours("export -r clusters/prod -o ../out --source-ref OCIRepository/ci/typo")
        .ok()
        .never_says("HelmRelease");
    output.stderr_has("ci/typo is not among the exported objects").stderr_has("no-cross-namespace-refs");
    tree.ours("export app -o ../out --path-prefix ../up").exits(1);
}
