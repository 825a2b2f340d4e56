//! Two users work on three folders in random order. `ROUNDS=2000` makes it a long run.
//!
//! The folders draw on one pool of objects and three namespaces, so they keep overlapping.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use rustix::process::Signal;

use crate::support::{ControlPlane, Output, Random, Space, Watch, first_seed, pause, size};

const USERS: [&str; 2] = ["ann", "bob"];
const FOLDERS: usize = 3;
/// Its files name no namespace, so each user puts it into their own with `-n`.
const PERSONAL_FOLDER: usize = 2;
const POOL: [&str; 7] = ["one", "two", "three", "four", "five", "account", ADOPTED];
/// It is in the cluster from the start. Folders may apply it, and none may delete it.
const ADOPTED: &str = "adopted";
const BYSTANDER: &str = "bystander";
/// After this many steps everyone deletes everything.
const EPISODE: u64 = 50;

#[derive(Clone, Debug)]
struct Folder {
    namespace: usize,
    objects: BTreeSet<&'static str>,
    /// The content of its generated Secret.
    secret: usize,
}

/// A folder, and the user whose own copy it is, if it is personal.
type Target = (usize, Option<usize>);
/// `KIND/NAMESPACE/NAME`
type Key = String;

#[derive(PartialEq, Debug)]
struct Version {
    uid: String,
    resource_version: String,
}

struct Simulation {
    spaces: [Space; 3],
    random: Random,
    /// What each user's clone has.
    clones: [Vec<Folder>; 2],
    /// What each target needs, by the last command that it was given.
    needed: BTreeMap<Target, BTreeSet<Key>>,
    at_start: BTreeMap<Key, Version>,
    cluster: BTreeMap<Key, Version>,
    milliseconds_to_kill: usize,
    kills_after_a_write: usize,
}

impl Simulation {
    fn new(plane: &ControlPlane, seed: u64) -> Self {
        let spaces = [(); 3].map(|()| plane.space(""));
        for space in &spaces {
            space.kubectl(&format!("create configmap {ADOPTED}"));
            space.kubectl(&format!("create configmap {BYSTANDER}"));
        }
        spaces[0].commit();
        for user in USERS {
            spaces[0].run(&format!("git clone --quiet . ../{user}")).ok();
        }
        let folder = |n: usize| Folder { namespace: 0, objects: POOL[n..n + 3].iter().copied().collect(), secret: 0 };
        let folders: Vec<Folder> = (0..FOLDERS).map(folder).collect();
        let (at_start, cluster) = (list(&spaces), list(&spaces));
        Self {
            spaces,
            random: Random::new(seed),
            clones: [folders.clone(), folders],
            needed: BTreeMap::new(),
            at_start,
            cluster,
            milliseconds_to_kill: 100,
            kills_after_a_write: 0,
        }
    }

    /// A user changes some files, or takes the other's, and runs a command.
    fn step(&mut self) {
        let (user, folder) = (self.random.below(USERS.len()), self.random.below(FOLDERS));
        if !self.random.one_in(4) {
            self.clones[user] = self.clones[1 - user].clone();
        }
        let (object, files) = (self.random.pick(&POOL), &mut self.clones[user]);
        match self.random.below(6) {
            0 => files[folder].namespace = self.random.below(self.spaces.len()),
            1 => files[folder].secret = self.random.below(3),
            2 => _ = files[folder].objects.insert(object),
            3 => _ = files[folder].objects.remove(object),
            4 => {
                let moved = files[(folder + 1) % FOLDERS].objects.pop_first();
                files[folder].objects.extend(moved);
            }
            _ => {}
        }
        let verb = self.random.pick(&["apply", "apply --prune", "apply --prune", "apply --prune", "delete --yes"]);
        let is_killed = self.random.one_in(3);
        self.run(user, folder, verb, is_killed);
    }

    fn run(&mut self, user: usize, folder: usize, verb: &str, is_killed: bool) {
        println!("{} {verb} {folder}, killed: {is_killed}, {:?}", USERS[user], self.clones[user][folder]);
        self.write_files(user, folder);
        let wanted = if verb.starts_with("apply") { self.rendered(user, folder) } else { BTreeSet::new() };
        let mut command = self.command(user, folder, verb);
        let output = if is_killed { self.run_and_kill(command) } else { Output::of(&mut command, "") };
        println!("{output}");

        let before = std::mem::replace(&mut self.cluster, list(&self.spaces));
        let needed = self.needed.entry((folder, (folder == PERSONAL_FOLDER).then_some(user))).or_default();
        if output.code.is_some() {
            output.ok();
            *needed = wanted;
        } else {
            needed.retain(|key| wanted.contains(key));
            self.kills_after_a_write += usize::from(self.cluster != before);
            if self.cluster == before {
                self.milliseconds_to_kill += self.milliseconds_to_kill / 5;
            }
        }
        self.check(&before);
    }

    /// The pause follows the speed of the machine.
    fn run_and_kill(&mut self, command: Command) -> Output {
        let mut running = Watch::of(command);
        pause((self.milliseconds_to_kill / 2 + self.random.below(1000) * self.milliseconds_to_kill / 1000) as u64);
        let output = running.stop(Signal::KILL);
        if output.code.is_some() {
            self.milliseconds_to_kill -= self.milliseconds_to_kill / 5;
        }
        output
    }

    fn check(&self, before: &BTreeMap<Key, Version>) {
        for (target, key) in self.needed.iter().flat_map(|(target, keys)| keys.iter().map(move |key| (target, key))) {
            let now = self.cluster.get(key).unwrap_or_else(|| panic!("{key} is gone, and {target:?} needs it"));
            assert!(before.get(key).is_none_or(|earlier| earlier.uid == now.uid), "{key} was deleted in between");
        }
        for (key, at_start) in &self.at_start {
            assert_eq!(self.cluster.get(key).map(|now| &now.uid), Some(&at_start.uid), "{key} is not ours to delete");
            if !key.ends_with(ADOPTED) {
                assert_eq!(self.cluster[key], *at_start, "{key} was written to");
            }
        }
    }

    fn delete_everything(&mut self) {
        let mut turns: Vec<(usize, usize)> =
            (0..USERS.len()).flat_map(|user| (0..FOLDERS).map(move |folder| (user, folder))).collect();
        while !turns.is_empty() {
            let (user, folder) = turns.swap_remove(self.random.below(turns.len()));
            self.run(user, folder, "delete --yes", false);
        }
        assert_eq!(Vec::from_iter(self.cluster.keys()), Vec::from_iter(self.at_start.keys()), "something is left");
    }

    fn namespace(&self, user: usize, folder: usize) -> &str {
        &self.spaces[if folder == PERSONAL_FOLDER { user } else { self.clones[user][folder].namespace }].namespace
    }

    fn command(&self, user: usize, folder: usize, verb: &str) -> Command {
        let name = USERS[user];
        let mut command = self.spaces[0].our_command(&format!("{verb} ../{name}/{folder}"));
        command.args(["--as", name, "--as-group", "system:masters"]);
        if folder == PERSONAL_FOLDER {
            command.args(["-n", self.namespace(user, folder)]);
        }
        command
    }

    fn write_files(&self, user: usize, folder: usize) {
        let Folder { objects, secret, .. } = &self.clones[user][folder];
        let manifest = |name: &&str| {
            let kind = if *name == "account" { "ServiceAccount" } else { "ConfigMap" };
            format!("---\n{{apiVersion: v1, kind: {kind}, metadata: {{name: {name}}}}}\n")
        };
        let ingress = format!(
            "{{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {{name: site{folder}}}, spec: \
             {{tls: [{{secretName: tls}}], defaultBackend: {{service: {{name: web, port: {{number: 80}}}}}}}}}}\n"
        );
        let mut kustomization =
            format!("resources: [all.yaml]\nsecretGenerator: [{{name: tls, literals: [key=value{secret}]}}]\n");
        if folder != PERSONAL_FOLDER {
            kustomization += &format!("namespace: {}\n", self.namespace(user, folder));
        }
        let path = format!("../{}/{folder}", USERS[user]);
        self.spaces[0].write(format!("{path}/kustomization.yaml"), kustomization);
        self.spaces[0].write(format!("{path}/all.yaml"), ingress + &objects.iter().map(manifest).collect::<String>());
    }

    fn rendered(&self, user: usize, folder: usize) -> BTreeSet<Key> {
        let objects = self.spaces[0].ours(&format!("build ../{}/{folder}", USERS[user])).objects();
        objects.iter().map(|object| key_of(object, self.namespace(user, folder))).collect()
    }
}

fn key_of(object: &serde_json::Value, namespace: &str) -> Key {
    format!("{}/{namespace}/{}", object["kind"], object["metadata"]["name"]).replace('"', "")
}

/// All objects of the kinds in play, inventories too.
fn list(spaces: &[Space]) -> BTreeMap<Key, Version> {
    let listed =
        spaces[0].get("configmaps,secrets,serviceaccounts,ingresses -A --field-selector metadata.name!=default");
    let mut all = BTreeMap::new();
    for object in listed["items"].as_array().unwrap() {
        let field = |name: &str| object["metadata"][name].as_str().unwrap().to_owned();
        if spaces.iter().any(|space| space.namespace == field("namespace")) {
            let version = Version { uid: field("uid"), resource_version: field("resourceVersion") };
            all.insert(key_of(object, &field("namespace")), version);
        }
    }
    all
}

#[test]
#[ignore = "needs a cluster and git"]
fn nothing_needed_is_deleted_and_nothing_is_left() {
    let plane = ControlPlane::new();
    let mut simulation = Simulation::new(&plane, first_seed());
    let steps = size(40);
    for step in 1..=steps {
        simulation.step();
        if step % EPISODE == 0 || step == steps {
            simulation.delete_everything();
        }
    }
    println!("{steps} steps; {} runs were killed after their first write", simulation.kills_after_a_write);
}
