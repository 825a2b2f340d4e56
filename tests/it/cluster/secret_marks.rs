//! Seeded: secrets of awkward shapes, each with a mark, go through every command while manifests
//! break and the secrets rotate. Only the objects that `build` prints may have a mark.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rustix::process::Signal;
use serde_json::json;

use super::secrets::{POD, complain, set_password, thing, web};
use crate::flux::sops::{encrypt, new_key};
use crate::support::{Output, Random, Space, Watch, eventually, for_seeds};

const FLAGS: &str = "--substitute-from secret/vars --decrypt";

/// What stands between the marks of one secret.
const AWKWARD: [&str; 19] =
    [" ", "  ", "\t", "\n", "\"", "'", "\\", "\\n", "%41", "/", "+", "&", "<", ": ", " #", "é", "😀", "}", "-"];

/// Ways to use the secret in a container. The server refuses the later ones, and quotes it.
const USES: [&str; 10] = [
    "args: ['--password=${PASSWORD}']",
    "args: [--verbose, '-p${PASSWORD}', last]",
    "env: [{name: A, value: 'a long line, so that Flux folds it once the value is in: ${PASSWORD} and on'}]",
    "command: [\"first\\n${PASSWORD}\\nlast\\n\"]",
    "args: ['x${PASSWORD^^}', 'x${PASSWORD:0:9}']",
    "args: [none]",
    "ports: [{containerPort: 80, name: 'P${PASSWORD}'}]",
    "ports: [{containerPort: 'p${PASSWORD}'}]",
    "imagePullPolicy: 'x${PASSWORD}'",
    "'x${PASSWORD}': 1",
];

const COMMANDS: [&str; 10] = [
    "apply",
    "apply -o json",
    "apply --dry-run",
    "apply --dry-run -o json",
    "diff",
    "diff --set PASSWORD=other",
    "vars",
    "vars -o json",
    "build",
    "build -o json",
];

struct Round<'a> {
    random: &'a mut Random,
    space: Space,
    recipient: String,
    thing: String,
    marks: Vec<String>,
    password: String,
    outputs: Vec<Output>,
}

impl Round<'_> {
    fn new_secret(&mut self) -> String {
        let mut secret = String::new();
        for part in 0..self.random.pick(&[1, 2, 2, 3, 12]) {
            if part > 0 {
                secret += self.random.pick(&AWKWARD);
            }
            let mark = format!("zq{:04}", self.random.below(10_000));
            secret += &mark;
            self.marks.push(mark);
        }
        self.marks.push(STANDARD.encode(&secret)[..8].to_owned());
        secret
    }

    fn rotate_variable(&mut self) {
        self.password = self.new_secret();
        set_password(&self.space, &self.password);
    }

    fn rotate_encrypted_secret(&mut self) {
        let value = self.new_secret();
        // `data` is refused, because the value is not base64.
        let field = self.random.pick(&["stringData", "stringData", "data"]);
        let secret =
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}, field: {"key": value}});
        encrypt(&self.space, &self.recipient, "login.yaml", &secret.to_string());
        if self.random.one_in(6) {
            // sops quotes a plain value among encrypted ones.
            let mut edited: serde_json::Value = serde_yaml::from_str(&self.space.read("login.yaml")).unwrap();
            edited[field]["plain"] = self.new_secret().into();
            self.space.write("login.yaml", edited.to_string());
        }
    }

    fn edit_deployment(&mut self) {
        self.space.save("web.yaml", &web(self.random.pick(&USES)));
    }

    fn change_something(&mut self) {
        match self.random.below(5) {
            0 | 1 => self.rotate_variable(),
            2 => self.rotate_encrypted_secret(),
            _ => self.edit_deployment(),
        }
    }

    fn run(&mut self, command: &str) {
        let mut output = self.space.ours(&format!("{command} {FLAGS}"));
        assert!(matches!(output.code, Some(0..=2)) && !output.stderr.contains("Usage:"), "{output}");
        if command.starts_with("build") {
            output.stdout.clear();
        }
        self.outputs.push(output);
    }

    /// A controller quotes the secret, which may then be rotated.
    fn wait_for_complaint(&mut self) {
        let quoted = match self.random.below(3) {
            0 => format!("db://app:{}@db", utf8_percent_encode(&self.password, NON_ALPHANUMERIC)),
            1 => json!(self.password).to_string(),
            _ => format!("{}...", self.password.chars().take(20).collect::<String>()),
        };
        // A render that fails has not created it.
        self.space.apply("test", &self.thing.replace("${PASSWORD}", "none"));
        complain(&self.space, &format!("unreachable: {quoted}"));
        if self.random.one_in(2) {
            self.rotate_variable();
        }
        self.space.write("only/thing.yaml", &self.thing);
        let format = self.random.pick(&["text", "json"]);
        self.run(&format!("apply only --force-conflicts --wait --timeout 300ms -o {format}"));
    }

    fn watch(&mut self) {
        let format = self.random.pick(&["text", "json"]);
        let mut watch = Watch::start(&self.space, &format!("watch {FLAGS} -o {format}"));
        for cycle in 0..3 {
            // An object of this name, or an error, shows that the watch has seen all before it.
            let name = format!("cycle-{cycle}");
            let errors_before = count_errors(&watch.output());
            self.change_something();
            self.space.save("cycle.yaml", &format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}"));
            eventually(&name, || {
                let output = watch.output();
                output.stdout.contains(&name) || count_errors(&output) > errors_before || output.code.is_some()
            });
        }
        self.outputs.push(watch.stop(Signal::TERM));
    }

    fn first_leak(&self) -> Option<String> {
        self.outputs.iter().find_map(|output| {
            let text = format!("{}{}", output.stdout, output.stderr).to_lowercase();
            let mark = self.marks.iter().find(|mark| text.contains(&mark.to_lowercase()))?;
            Some(format!("{mark} is shown by\n{output}"))
        })
    }
}

fn count_errors(output: &Output) -> usize {
    output.stderr.matches("error: ").count() + output.stdout.matches(r#""event":"error""#).count()
}

#[test]
#[ignore = "needs a cluster, sops and age"]
fn no_mark_of_a_secret_is_ever_printed() {
    for_seeds(2, |random| {
        let space = Space::new(&format!(
            "-- kustomization.yaml\nresources: [web.yaml, pod.yaml, thing.yaml, login.yaml, cycle.yaml]\n\
             configMapGenerator: [{{name: config, files: [app.conf]}}]\n\
             -- app.conf\nuser = app\npassword = ${{PASSWORD}}\n-- pod.yaml\n{POD}\
             -- cycle.yaml\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: cycle}}}}"
        ));
        let (recipient, thing) = (new_key(&space), thing(&space));
        space.write("thing.yaml", &thing);
        eventually("the default account", || space.has("serviceaccount/default"));
        let mut round =
            Round { random, space, recipient, thing, marks: Vec::new(), password: String::new(), outputs: Vec::new() };
        round.rotate_variable();
        round.rotate_encrypted_secret();
        round.space.write("web.yaml", web(USES[0]));
        round.run("apply");
        for command in COMMANDS {
            round.change_something();
            round.run(command);
        }
        round.wait_for_complaint();
        round.watch();
        round.run("delete --dry-run");
        round.run("delete --yes");
        round.space.kubectl("delete crd things.@NS@.example.com --wait=false");
        round.first_leak()
    });
}
