//! A long watch of a tree under random edits and drift. `ROUNDS=1000` makes it a soak.

use serde_json::json;

use super::terminal::on_terminal;
use super::trees::member;
use crate::support::{Random, Space, deployment, eventually, pause, size};

const APPS: usize = 10;

/// Resident kibibytes and open files.
fn footprint(space: &Space, process: &str) -> (usize, usize) {
    let memory = space.run(&format!("ps -o rss= -p {process}")).ok().stdout.trim().parse().unwrap();
    let listed = std::fs::read_dir(format!("/proc/{process}/fd")).map(Iterator::count);
    (memory, listed.unwrap_or_else(|_| space.run(&format!("lsof -p {process}")).ok().stdout.lines().count()))
}

fn child_of(space: &Space, process: &str) -> String {
    space.run(&format!("pgrep -P {process}")).ok().stdout.trim().to_owned()
}

fn write_app(space: &Space, app: usize, round: u64) {
    let manifest = deployment(&format!("app{app}"), &format!("config{app}"));
    let manifest = manifest
        .replace("web:1", &format!("web:{round}"))
        .replace("  replicas", "  revisionHistoryLimit: 1\n  replicas");
    space.write(format!("app{app}/app.yaml"), manifest);
}

fn write_listing(space: &Space, app: usize, extra: u64) {
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": format!("extra{app}-{extra}")}});
    space.write(format!("app{app}/extra{extra}.yaml"), object.to_string());
    space.write(
        format!("app{app}/kustomization.yaml"),
        format!(
            "resources: [app.yaml, extra{extra}.yaml]\nconfigMapGenerator: [{{name: config{app}, envs: [app.env]}}]\n"
        ),
    );
}

/// Waits until each app has one `extra` ConfigMap.
fn await_pruning(space: &Space) {
    eventually("the pruning", || {
        space.names("configmaps").iter().filter(|name| name.starts_with("extra")).count() == APPS
    });
}

#[test]
#[ignore = "needs a cluster and python"]
fn the_cluster_ends_equal_to_the_build_and_the_watch_stays_small() {
    let (space, mut random, rounds) = (Space::new(""), Random::new(7), size(60));
    space.init_repository();
    let write_settings =
        |app, round| space.write(format!("app{app}/app.env"), format!("ROUND=r{round}\nWORD=${{WORD}}\n"));
    for app in 0..APPS {
        let dependencies = if app == 0 { String::new() } else { format!("{{name: app{}}}", app / 3) };
        let fields = format!(
            "targetNamespace: @NS@, dependsOn: [{dependencies}], \
             postBuild: {{substituteFrom: [{{kind: ConfigMap, name: vars}}]}}"
        );
        space.add(&member(&format!("app{app}"), &fields).replace("@NS@", &space.namespace));
        write_app(&space, app, 0);
        write_settings(app, 0);
        write_listing(&space, app, 0);
    }
    space.kubectl("create configmap vars --from-literal WORD=w");
    let (mut watch, mut press) = on_terminal(&space, "-r cluster --yes --mend-drift");
    for _ in 0..=APPS {
        watch.expect_success();
    }
    let process = child_of(&space, &child_of(&space, &watch.id().to_string()));
    let mut early = (0, 0);
    for round in 1..=rounds {
        let app = random.below(APPS);
        match random.below(10) {
            0 => _ = space.kubectl(&format!(r#"patch configmap/vars -p {{"data":{{"WORD":"w{round}"}}}}"#)),
            1 => write_listing(&space, app, round % 5),
            2 | 3 => {
                space.write(format!("app{app}/app.yaml"), random.pick(&["", "kind: [", "a: ${UNSET}"]));
                pause(random.below(200) as u64);
                write_app(&space, app, round);
            }
            4 => write_app(&space, app, round),
            // Earlier drift may have taken the object.
            5 => _ = space.run(&format!("kubectl set image deployment/app{app} main=theirs:{round}")),
            6 => _ = space.kubectl(&format!("delete deployment/app{app} --ignore-not-found --wait=false")),
            _ => write_settings(app, round),
        }
        pause(random.below(60) as u64);
        if round % 100 == 0 {
            press("r");
            await_pruning(&space);
        }
        if round == rounds / 3 {
            early = footprint(&space, &process);
        }
    }
    let mut built = space.ours("build -r cluster").objects();
    built.retain(|object| object["kind"] != "Kustomization");
    let built = json!({"apiVersion": "v1", "kind": "List", "items": built}).to_string();
    // For the objects that have drifted too often to be mended unasked.
    press("r");
    eventually("the cluster to equal the build", || {
        space.pipe(&["kubectl", "diff", "--server-side", "--force-conflicts", "-f", "-"], &built).code == Some(0)
    });
    await_pruning(&space);
    let late = footprint(&space, &process);
    println!("(KiB, files) after a third: {early:?}; at the end: {late:?}");
    // Connections come and go with the requests in flight.
    assert!(late.0 < early.0 * 5 / 4 && late.1 <= early.1 + 2 * APPS, "{early:?} grew to {late:?}");
}
