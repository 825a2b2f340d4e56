//! A long watch under random edits. `ROUNDS=1000` makes it a soak.

use super::config_map;
use crate::support::{Random, Space, deployment, eventually, pause, size};

const APPS: usize = 4;
const FLAGS: &str = "--substitute-from configmap/vars";

/// Resident kibibytes and open files.
fn footprint(space: &Space, process: u32) -> (usize, usize) {
    let memory = space.run(&format!("ps -o rss= -p {process}")).ok().stdout.trim().parse().unwrap();
    let listed = std::fs::read_dir(format!("/proc/{process}/fd")).map(Iterator::count);
    (memory, listed.unwrap_or_else(|_| space.run(&format!("lsof -p {process}")).ok().stdout.lines().count()))
}

fn write_app(space: &Space, app: usize, round: u64) {
    let manifest = deployment(&format!("app{app}"), &format!("config{app}"));
    let manifest = manifest
        .replace("web:1", &format!("web:{round}"))
        .replace("  replicas", "  revisionHistoryLimit: 1\n  replicas");
    space.write(format!("app{app}.yaml"), manifest);
}

fn write_listing(space: &Space, extra: u64) {
    space.add(&config_map(&format!("extra{extra}")));
    let each = |line: fn(usize) -> String| (0..APPS).map(line).collect::<String>();
    let resources = each(|app| format!("- app{app}.yaml\n"));
    let generators = each(|app| format!("- {{name: config{app}, envs: [app{app}.env]}}\n"));
    space.write(
        "kustomization.yaml",
        format!("resources:\n{resources}- extra{extra}.yaml\nconfigMapGenerator:\n{generators}"),
    );
}

/// Waits until the one `extra` ConfigMap that is listed is the only one.
fn await_pruning(space: &Space) {
    let listing = space.read("kustomization.yaml");
    eventually("the pruning", || {
        let mut extras = space.names("configmaps");
        extras.retain(|name| name.starts_with("extra"));
        matches!(&extras[..], [only] if listing.contains(only))
    });
}

#[test]
#[ignore = "needs a cluster"]
fn the_cluster_ends_equal_to_the_build_and_the_watch_stays_small() {
    let (space, mut random, rounds) = (Space::new(""), Random::new(7), size(60));
    let write_settings = |app, round| space.write(format!("app{app}.env"), format!("ROUND=r{round}\nWORD=${{WORD}}\n"));
    for app in 0..APPS {
        write_app(&space, app, 0);
        write_settings(app, 0);
    }
    write_listing(&space, 0);
    space.kubectl("create configmap vars --from-literal WORD=w");
    let watch = space.watch(&format!("--prune --yes {FLAGS}"));
    let mut early = (0, 0);
    for round in 1..=rounds {
        let app = random.below(APPS);
        match random.below(8) {
            0 => {
                space.kubectl(&format!(r#"patch configmap/vars -p {{"data":{{"WORD":"w{round}"}}}}"#));
            }
            1 => write_listing(&space, round % 5),
            2 | 3 => {
                space.write(format!("app{app}.yaml"), random.pick(&["", "kind: [", "a: ${UNSET}"]));
                pause(random.below(200) as u64);
                write_app(&space, app, round);
            }
            4 => write_app(&space, app, round),
            _ => write_settings(app, round),
        }
        pause(random.below(60) as u64);
        if round % 100 == 0 {
            await_pruning(&space);
        }
        if round == rounds / 3 {
            early = footprint(&space, watch.id());
        }
    }
    let built = space.ours(&format!("build {FLAGS}")).ok().stdout;
    eventually("the cluster to equal the build", || {
        space.pipe(&["kubectl", "diff", "--server-side", "-f", "-"], &built).code == Some(0)
    });
    await_pruning(&space);
    let late = footprint(&space, watch.id());
    println!("(KiB, files) after a third: {early:?}; at the end: {late:?}");
    // Up to eight connections come and go with the requests in flight.
    assert!(late.0 < early.0 * 5 / 4 && late.1 <= early.1 + 10, "{early:?} grew to {late:?}");
}
