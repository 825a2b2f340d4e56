//! The record of what was created.

use rustix::process::Signal;

use super::config_maps;
use crate::support::{PROJECT, Random, Space, Watch, pause, size};

#[test]
#[ignore = "needs a cluster"]
fn nothing_is_orphaned_by_kill_9() {
    const OBJECTS: usize = 40;
    let (space, mut random) = (Space::new(""), Random::new(1));
    let generate = |round: u64| {
        let generators: String =
            (0..OBJECTS).map(|n| format!("- {{name: c{n}-{}, literals: [round=r{round}]}}\n", round % 3)).collect();
        let options = format!("generatorOptions: {{labels: {{round: r{round}}}}}");
        space.write("kustomization.yaml", format!("{options}\nconfigMapGenerator:\n{generators}"));
    };
    let (mut round, mut kills_mid_apply, mut milliseconds) = (0, 0, 100);
    while round < size(12) || kills_mid_apply < 3 {
        round += 1;
        assert!(round < size(12) + 200, "only {kills_mid_apply} kills landed in the middle of an apply");
        generate(round);
        let mut apply = Watch::start(&space, "apply --prune");
        pause((milliseconds / 2 + random.below(milliseconds)) as u64);
        let output = apply.stop(Signal::KILL);
        let created = space.kubectl(&format!("get configmaps -l round=r{round} -o name")).stdout.lines().count();
        // The pause follows the speed of the machine.
        if output.code.is_some() {
            output.ok();
            milliseconds -= milliseconds / 3;
        } else if created == 0 {
            milliseconds += milliseconds / 2;
        } else if created < OBJECTS {
            kills_mid_apply += 1;
        } else {
            milliseconds -= milliseconds / 8;
        }
    }
    println!("{kills_mid_apply} of {round} kills landed in the middle of an apply");
    generate(0);
    space.ours("apply --prune").ok();
    let built = space.ours("build").objects();
    let names: Vec<&str> = built.iter().map(|object| object["metadata"]["name"].as_str().unwrap()).collect();
    assert_eq!(names, space.names("configmaps"));
}

#[test]
#[ignore = "needs a cluster and git"]
fn another_clone_knows_what_this_one_created() {
    let space = Space::new(&config_maps(&["one", "two"]));
    space.commit();
    space.ours("apply").ok();
    space.run("git clone --quiet . ../clone").ok();
    space.edit("../clone/kustomization.yaml", "- two.yaml\n", "");
    space.ours("apply --prune ../clone").ok().stdout_has("/two deleted");
}

#[test]
#[ignore = "needs a cluster"]
fn two_folders_do_not_share_one() {
    let space = Space::new("");
    for name in ["one", "two"] {
        space.add(&config_maps(&[name]).replace("-- ", &format!("-- {name}/app/")));
        space.ours(&format!("apply --prune {name}/app")).ok();
    }
    assert_eq!(space.names("configmaps"), ["one", "two"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_second_watch_is_told_of_the_first() {
    let space = Space::with_app();
    let mut first = space.watch("");
    let mut second = space.watch("");
    second.output().stderr_has(&format!("process {}", first.id()));
    first.stop(Signal::TERM).ok();
    second.stop(Signal::TERM).ok();
    space.ours("apply").ok().never_says("being watched");
}

#[test]
#[ignore = "needs a cluster"]
fn the_documented_rights_are_enough() {
    let space = Space::with_app();
    space.ours(&format!("apply {}", space.as_dev())).exits(1).stderr_has("cannot list resource \"configmaps\"");
    let page = std::fs::read_to_string(format!("{PROJECT}/docs/safety.md")).unwrap();
    space.apply(
        "admin",
        page.split("```").find(|block| block.contains("kind: Role\n")).unwrap().trim_start_matches("yaml"),
    );
    space.kubectl("create rolebinding dev --role kustomize-watch --user dev");
    space.await_dev_may("list configmaps");
    space.ours(&format!("apply --wait {}", space.as_dev())).ok();
    space.write("app.env", "GREETING=again\n");
    space.ours(&format!("apply --prune {}", space.as_dev())).ok().never_says("warning");
    space.ours(&format!("delete --yes {}", space.as_dev())).ok();
    assert_eq!(space.kubectl("get configmaps,deployments -o name").stdout, "");
}

/// `ROUNDS=10000` is the stated capacity.
#[test]
#[ignore = "needs a cluster"]
fn many_objects_are_spread_over_parts() {
    let (space, count) = (Space::new(""), size(450) as usize);
    let object = |n| format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: c{n}}}}}\n");
    space.ours_with("apply - --inventory many", &(0..count).map(object).collect::<String>()).ok();
    assert!(space.get("configmaps -l kustomize-watch/inventory")["items"].as_array().unwrap().len() > 1);
    space.ours_with("apply - --inventory many --prune", &object(7)).ok();
    assert_eq!(space.names("configmaps"), ["c7"]);
}

#[test]
#[ignore = "needs a cluster"]
fn one_from_a_later_release_is_left_alone() {
    let space = Space::new(&config_maps(&["one"]));
    space.ours("apply").ok();
    let name = space.kubectl("get configmaps -l kustomize-watch/inventory -o name").stdout;
    assert_eq!(space.get(&name)["data"]["version"], "1");
    space.kubectl(&format!(r#"patch {name} -p {{"data":{{"version":"2"}}}}"#));
    space.ours("apply").exits(1).stderr_has("upgrade");
    Space::new(&config_maps(&["elsewhere"])).ours("apply").ok();
}
