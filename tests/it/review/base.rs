//! `diff --base`: which revision it reads, what it calls a difference, and how it prints that.

use serde_json::json;

use super::{changes, cluster, committed, events, workload};
use crate::flux::kustomization;
use crate::flux::sops::{encrypt, new_key};
use crate::repository::{demo, settings};
use crate::support::{Transcript, Tree};

fn one_app(objects: &str) -> Tree {
    committed(&format!("{}-- apps/all.yaml\n{objects}", cluster("prod", &kustomization("apps", "./apps", ""))))
}

fn fleet() -> Tree {
    let kustomizations = |region: &str| {
        let variables = format!("postBuild: {{substitute: {{REGION: {region}, LEVEL: info}}}}");
        kustomization("apps", "./apps", &variables) + &kustomization("data", "./data", "")
    };
    committed(&format!(
        "{}{}-- apps/kustomization.yaml\nnamespace: demo\nresources: [web.yaml, worker.yaml]\nconfigMapGenerator:\n\
         - {{name: web, files: [site.conf], literals: ['REGION=${{REGION}}']}}\n- {{name: worker, literals: ['LEVEL=${{LEVEL}}']}}\n\
         -- apps/site.conf\nworkers = 2\nport = 80\n-- apps/web.yaml\n{}-- apps/worker.yaml\n{}\
         -- data/claim.yaml\n{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: db, namespace: demo}}}}\n\
         -- data/settings.yaml\n{}",
        cluster("prod", &kustomizations("eu")),
        cluster("test", &kustomizations("us")),
        workload("web", "envFrom: [{configMapRef: {name: web}}], env: [{name: A, value: a}, {name: B, value: b}]"),
        workload("worker", "envFrom: [{configMapRef: {name: worker}}]"),
        demo("settings", "1"),
    ))
}

#[test]
#[ignore = "needs git"]
fn the_summary_comes_first_and_a_shared_change_is_shown_once() {
    let tree = fleet();
    tree.edit("apps/site.conf", "workers = 2", "workers = 4");
    tree.edit("apps/web.yaml", "env: [", "env: [{name: NEW, value: x}, ");
    tree.edit("apps/web.yaml", "web:1", "web:2");
    tree.edit("clusters/test/apps.yaml", "LEVEL: info", "LEVEL: debug");
    tree.remove("data/claim.yaml");
    let commit = tree.run("git rev-parse --short=8 HEAD").ok().stdout;
    let mut transcript = Transcript::new(&tree);
    for format in ["text", "markdown"] {
        let mut output = tree.ours(&format!("diff --base HEAD -o {format}")).exits(1);
        output.stdout = output.stdout.replace(commit.trim(), "COMMIT");
        transcript.add(&output);
    }
    transcript.assert_snapshot("diff-base");
}

#[test]
#[ignore = "needs git"]
fn only_what_differs_is_rendered_twice_and_the_repository_is_untouched() {
    let tree = fleet();
    let rendered_twice = || events(&tree.ours("diff --base HEAD -o json"), "compared")[0]["renderedTwice"].clone();
    tree.ours("diff --base HEAD").ok().stdout_has("No object changes in 2 clusters");
    assert_eq!(rendered_twice(), 0);
    tree.edit("data/settings.yaml", "1", "2");
    // Git would refresh its index for this.
    tree.save("apps/web.yaml", &tree.read("apps/web.yaml"));
    let state = || tree.run("find . -printf %p%T@%s").ok().stdout;
    let before = state();
    assert_eq!(rendered_twice(), 2);
    assert_eq!(state(), before);
    tree.edit("clusters/prod/apps.yaml", "REGION: eu", "REGION: asia");
    assert_eq!(rendered_twice(), 4);
}

#[test]
#[ignore = "needs git"]
fn a_variable_of_another_kustomization_is_an_input() {
    let from = "postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}";
    let objects = kustomization("apps", "./apps", from) + &kustomization("vars", "./vars", "");
    let vars = settings("flux-system", "vars", "old");
    let tree =
        committed(&format!("{}-- vars/a.yaml\n{vars}-- apps/a.yaml\n{}", cluster("prod", &objects), demo("a", "${k}")));
    tree.edit("vars/a.yaml", "old", "new");
    assert_eq!(changes(&tree.ours("diff --base HEAD -o json")), ["changed ConfigMap a", "changed ConfigMap vars"]);
}

#[test]
#[ignore = "needs git"]
fn a_branch_stands_for_its_merge_base_and_a_commit_for_itself() {
    let tree = one_app(&demo("a", "1"));
    tree.run("git branch topic").ok();
    tree.write("apps/later.yaml", demo("later", "1"));
    tree.commit();
    tree.run("git switch --quiet topic").ok();
    tree.edit("apps/all.yaml", "\"1\"", "\"2\"");
    tree.commit();
    tree.write("apps/untracked.yaml", demo("untracked", "1"));
    assert_eq!(changes(&tree.ours("diff --base main -o json")), ["added ConfigMap untracked", "changed ConfigMap a"]);
    tree.ours("diff --base main").exits(1).stdout_has("(merge base ");
    assert!(changes(&tree.ours("diff --base main~0 -o json")).contains(&"removed ConfigMap later".into()));
    tree.ours("diff --base nope").exits(2).stderr_has("names no commit");
    tree.ours("diff --base=--output=made").exits(2).stderr_has("names no commit");
    tree.ours("diff --base main --context prod").exits(2).stderr_has("cannot be used with");
    tree.ours("diff -o markdown").exits(2).stderr_has("--base");
    Tree::new("").ours("diff --base main").exits(2).stderr_has("is in no Git repository");
}

#[test]
#[ignore = "needs git"]
fn links_submodules_and_line_endings_are_as_a_checkout_has_them() {
    let module = committed(&format!("-- m.yaml\n{}", demo("module", "1")));
    let tree = Tree::new(&format!(
        "-- app/kustomization.yaml\nresources: [link.yaml, module/m.yaml]\nconfigMapGenerator: [{{name: c, files: [c.txt]}}]\n\
         -- app/one.yaml\n{}-- app/two.yaml\n{}-- .gitattributes\n*.txt text eol=crlf",
        demo("linked", "1"),
        demo("linked", "2")
    ));
    tree.write("app/c.txt", "a\r\nb\r\n");
    tree.symlink("app/link.yaml", "one.yaml");
    tree.commit();
    tree.run(&format!("git -c protocol.file.allow=always submodule add {} app/module", module.root.display())).ok();
    tree.commit();
    tree.save("app/c.txt", "a\r\nb\r\n");
    tree.ours("diff --base HEAD app").ok();
    tree.remove("app/link.yaml");
    tree.symlink("app/link.yaml", "two.yaml");
    tree.edit("app/module/m.yaml", "\"1\"", "\"2\"");
    let output = tree.ours("diff --base HEAD app -o json");
    assert_eq!(changes(&output), ["changed ConfigMap linked", "changed ConfigMap module"]);
}

#[test]
#[ignore = "needs git"]
fn a_folder_stands_for_the_clusters_that_use_it_in_either_version() {
    let tree = committed(&format!(
        "{}-- apps/kustomization.yaml\nresources: [a.yaml, ../old]\n-- apps/a.yaml\n{}\
         -- old/kustomization.yaml\nresources: [o.yaml]\n-- old/o.yaml\n{}",
        cluster("prod", &kustomization("apps", "./apps", "")),
        demo("a", "1"),
        demo("o", "1")
    ));
    tree.add(&format!("-- new/kustomization.yaml\nresources: [n.yaml]\n-- new/n.yaml\n{}", demo("n", "1")));
    tree.edit("apps/kustomization.yaml", "old", "new");
    for folder in ["old", "new", "clusters/prod"] {
        let output = tree.ours(&format!("diff --base HEAD {folder} -o json"));
        assert_eq!(changes(&output), ["added ConfigMap n", "removed ConfigMap o"], "{output}");
    }
    tree.ours("diff --base HEAD nowhere").exits(2).stderr_has("does not exist");
}

#[test]
#[ignore = "needs git"]
fn a_failure_on_either_side_is_named_and_removes_nothing() {
    let tree = committed(&format!(
        "{}-- apps/a.yaml\n{}{}-- child/c.yaml\n{}",
        cluster("prod", &kustomization("apps", "./apps", "")),
        demo("a", "1"),
        kustomization("child", "./child", ""),
        demo("c", "1")
    ));
    let whole = tree.read("apps/a.yaml");
    tree.write("apps/a.yaml", "kind: [");
    let named = |side: &str| {
        let output = tree.ours("diff --base HEAD").exits(2).stdout_has(&format!("flux-system/apps, {side}"));
        output.never_says("removed").never_says("added");
    };
    named("with this change");
    tree.commit();
    named("with and without this change");
    tree.write("apps/a.yaml", whole);
    named("at the base");
}

#[test]
#[ignore = "needs git"]
fn items_are_matched_by_their_keys() {
    let container = |env: &str, ports: &str, args: &str| {
        workload("web", &format!("env: [{env}], ports: [{ports}], args: [{args}]"))
    };
    let (a, b) = ("{name: A, value: a}", "{name: B, value: b}");
    let (tcp, udp) = ("{containerPort: 53, protocol: TCP}", "{containerPort: 53, protocol: UDP}");
    let tree = one_app(&container(&format!("{a}, {b}"), &format!("{tcp}, {udp}"), "x, y"));
    tree.write("apps/all.yaml", container(&format!("{b}, {}", a.replace(": a", ": c")), udp, "w, x, y"));
    let output = tree.ours("diff --base HEAD -o json");
    let field = |name: &str| format!("spec.template.spec.containers[name=\"main\"].{name}");
    let expected = json!([
        {"field": field("args[0]"), "action": "added", "after": "w"},
        {"field": field("env[name=\"A\"].value"), "action": "changed", "before": "a", "after": "c"},
        {"field": field("env"), "action": "reordered", "before": ["A", "B"], "after": ["B", "A"]},
        {"field": field("ports[containerPort=53,protocol=\"TCP\"]"), "action": "removed", "before": {"containerPort": 53, "protocol": "TCP"}},
    ]);
    assert_eq!(events(&output, "change")[0]["fields"], expected);
}

#[test]
#[ignore = "needs git and sops"]
fn secret_and_encrypted_values_show_only_as_changed() {
    let secret = |namespace: &str, name: &str, value: &str| {
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: {name}, namespace: {namespace}}}\nstringData: {{{name}: {value}}}\n"
        )
    };
    let fields = "decryption: {provider: sops}, postBuild: {substituteFrom: [{kind: Secret, name: sealed}, {kind: Secret, name: open}]}";
    let tree = Tree::new(&cluster("prod", &kustomization("apps", "./apps", fields)));
    let recipient = new_key(&tree);
    let write = |value: &str| {
        encrypt(&tree, &recipient, "apps/sealed.yaml", &secret("flux-system", "sealed", &format!("sealed-{value}")));
        tree.write("apps/open.yaml", secret("flux-system", "open", &format!("open-{value}")));
    };
    tree.write("apps/user.yaml", demo("a", "x.${sealed}") + &demo("b", "x.${open}"));
    write("walnut");
    tree.commit();
    write("almond");
    tree.write("apps/new.yaml", secret("demo", "pin", "'41'"));
    tree.remove(tree.home().join("age.txt").to_str().unwrap());
    for format in ["text", "markdown", "json"] {
        let output = tree.ours(&format!("diff --base HEAD -o {format}")).exits(1);
        output
            .never_says("walnut")
            .never_says("almond")
            .never_says("ENC[")
            .never_says("PLACEHOLDER")
            .never_says("'41'")
            .never_says("\"41\"");
    }
    let output = tree.ours("diff --base HEAD").stdout_has("stringData.sealed: an encrypted value changes");
    let output = output.stdout_has("data.k: an encrypted value changes").stdout_has("data.k: a secret value changes");
    output.stdout_has("stringData.open: a secret value changes");
}

#[test]
#[ignore = "needs git"]
fn markdown_fits_a_comment_and_keeps_text_as_text() {
    let tree = one_app(&demo("a", "1"));
    let many: String = (0..2000).map(|number| demo(&format!("c{number}"), &"é".repeat(100))).collect();
    tree.write("apps/all.yaml", demo("'a`@team</details>'", "```\\n@team\\n\\e[2J") + &many);
    let comment = tree.ours("diff --base HEAD -o markdown").exits(1).stdout;
    assert!(comment.len() < 65_536 && comment.ends_with("has all.\n\n</details>\n"), "{comment}");
    assert!(
        comment.contains("\n`` ConfigMap demo/a`@team</details> `` is added") && comment.contains("\n````diff\n"),
        "{comment}"
    );
    assert!(comment.contains("Flux would prune") && !comment.contains('\x1b'));
}

#[test]
#[ignore = "needs git"]
fn what_git_is_told_to_overlook_makes_no_false_result() {
    let tree = one_app(&demo("a", "1"));
    tree.add(&format!("-- .gitignore\nlocal.yaml\n-- apps/far/b.yaml\n{}", demo("b", "1")));
    tree.commit();
    tree.write("apps/local.yaml", demo("local", "1"));
    tree.run("git sparse-checkout set --no-cone /* !/apps/far/").ok();
    tree.ours("diff --base HEAD").ok();
    tree.run("git update-index --assume-unchanged apps/all.yaml").ok();
    tree.edit("apps/all.yaml", "\"1\"", "\"2\"");
    assert_eq!(changes(&tree.ours("diff --base HEAD -o json")), ["changed ConfigMap a"]);
}

#[test]
#[ignore = "needs git"]
fn what_is_skipped_is_told_and_a_suspended_parent_hides_nothing() {
    let objects = kustomization("parent", "./parent", "suspend: true") + &kustomization("remote", "./remote", "");
    let tree = committed(&format!(
        "{}-- parent/a.yaml\n{}-- child/a.yaml\n{}-- remote/kustomization.yaml\nresources: ['https://example.invalid/a.yaml']",
        cluster("prod", &objects),
        kustomization("child", "./child", ""),
        demo("a", "1")
    ));
    tree.edit("child/a.yaml", "\"1\"", "\"2\"");
    let output = tree.ours("diff --base HEAD --offline").exits(1).stdout_has("ConfigMap demo/a changes");
    output.stdout_has("Not compared\n  flux-system/remote, with and without this change");
}

#[test]
#[ignore = "needs git"]
fn a_plain_repository_stands_for_its_overlays() {
    let overlay = |name: &str| format!("-- {name}/kustomization.yaml\nresources: [../base]\n");
    let base = format!("-- base/kustomization.yaml\nresources: [a.yaml]\n-- base/a.yaml\n{}", demo("a", "1"));
    let tree = committed(&(overlay("prod") + &overlay("test") + &base));
    tree.edit("base/a.yaml", "\"1\"", "\"2\"");
    tree.ours("diff --base HEAD").exits(1).stdout_has("ConfigMap demo/a changes · prod, test");
    tree.ours("blame cm/a").exits(1).stdout_has("ConfigMap demo/a · prod\nConfigMap demo/a · test");
}

#[test]
#[ignore = "needs git, sops and age"]
fn a_value_that_has_lost_its_encryption_is_called_out_and_not_shown() {
    let tree = Tree::new(&cluster("prod", &kustomization("apps", "./apps", "decryption: {provider: sops}")));
    encrypt(&tree, &new_key(&tree), "apps/a.yaml", &demo("a", "walnut"));
    tree.commit();
    tree.write("apps/a.yaml", demo("a", "walnut"));
    tree.ours("diff --base HEAD").stdout_has("No longer encrypted\n  ConfigMap demo/a: data.k").never_says("walnut");
}

#[test]
#[ignore = "needs git"]
fn a_long_value_is_cut_around_its_difference_and_images_are_found_in_values() {
    let release = |end: &str| {
        let values = format!("image: {{tag: {end}}}, long: {}{end}", "x".repeat(500));
        format!(
            "{{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {{name: a}}, spec: {{values: {{{values}}}}}}}"
        )
    };
    let tree = one_app(&release("old"));
    tree.write("apps/all.yaml", release("new"));
    let output = tree.ours("diff --base HEAD -o markdown").stdout_has("xold\n+   …x").stdout_has("xnew\n");
    output.stdout_has("`<the chart's image>:old` → `<the chart's image>:new`");
}
