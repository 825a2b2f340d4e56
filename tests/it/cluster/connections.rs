//! A watch behind a gateway: compression, dead connections, and logins that run out.

use rustix::process::Signal;
use serde_json::json;

use super::kubeconfig::{EC_KEY, certificate, gateway, kubeconfig};
use crate::support::{Gateway, Space, Watch, eventually};

/// A cluster that is not on loopback by its name, so that compression is on.
struct Remote {
    space: Space,
    gateway: Gateway,
    token: String,
}

impl Remote {
    fn new() -> Self {
        let space = Space::with_app();
        space.write("app.env", "GREETING=${WORD}\n");
        space.kubectl("create configmap vars --from-literal WORD=first");
        let setting = |field: &str| space.kubectl(&format!("config view --raw -o jsonpath={{..{field}}}")).stdout;
        Self { gateway: gateway(&space, Some(setting("server"))), token: setting("token"), space }
    }

    /// Writes a kubeconfig, and gives the flags that use it.
    fn flags(&self, user: &str) -> String {
        let proxy = format!("http://127.0.0.1:{}", self.gateway.port);
        let cluster = format!("server: 'https://api.invalid', certificate-authority: server.crt, proxy-url: '{proxy}'");
        self.space.write("../home/.kube/remote", kubeconfig(&cluster, user));
        format!("--kubeconfig ../home/.kube/remote -n {}", self.space.namespace)
    }

    fn watch(&self, user: &str, arguments: &str) -> Watch {
        self.space.watch(&format!("{} --yes --substitute-from configmap/vars {arguments}", self.flags(user)))
    }

    fn watch_with_token(&self, arguments: &str) -> Watch {
        self.watch(&format!("token: '{}'", self.token), arguments)
    }

    fn set_word(&self, word: &str) {
        self.space.kubectl(&format!(r#"patch configmap/vars -p {{"data":{{"WORD":"{word}"}}}}"#));
    }

    /// Gives the targets of the requests up to the next watches.
    fn await_watches(&self, count: usize) -> Vec<String> {
        let mut targets = Vec::new();
        eventually("a watch", || {
            targets.extend(self.gateway.take_seen().into_iter().map(|seen| seen.target));
            targets.iter().filter(|target| target.contains("watch=true")).count() >= count
        });
        targets
    }

    /// A plugin whose answer has always expired already, and shows the certificate `NAME.crt`.
    fn plugin(&self, first: &str, name: &str) {
        certificate(&self.space, name, EC_KEY);
        let [certificate, key] = ["crt", "key"].map(|end| self.space.read(&format!("../home/.kube/{name}.{end}")));
        let status = json!({"token": self.token, "clientCertificateData": certificate, "clientKeyData": key,
            "expirationTimestamp": "2020-01-01T00:00:00Z"});
        let script = format!("{first}\ncat <<'END'\n{}\nEND\n", json!({"status": status}));
        self.space.save("../home/login", &script);
    }
}

const PLUGIN: &str = "exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: sh, args: [../home/login]}";

#[test]
#[ignore = "needs a cluster"]
fn variables_are_followed_through_gzip() {
    let remote = Remote::new();
    let mut watch = remote.watch_with_token("");
    for word in ["second", "third"] {
        remote.set_word(word);
        remote.space.await_greeting(word);
    }
    let (watches, others): (Vec<_>, Vec<_>) =
        remote.gateway.take_seen().into_iter().partition(|seen| seen.target.contains("watch=true"));
    assert!(others.iter().all(|seen| seen.accepts_gzip));
    assert!(!watches.is_empty() && watches.iter().all(|seen| !seen.accepts_gzip));
    let lists = others.iter().filter(|seen| seen.target.contains("metadata.name%3Dvars"));
    assert_eq!(lists.count(), 1, "the changes came by the watch");
    watch.output().never_says("cannot watch");
}

#[test]
#[ignore = "needs a cluster"]
fn a_save_over_dead_connections_costs_one_timeout() {
    let remote = Remote::new();
    let names: Vec<String> = (0..12).map(|number| format!("other{number}")).collect();
    for name in &names {
        remote.space.add(&super::config_map(name));
        remote.space.append("kustomization.yaml", &format!("- {name}.yaml\n"));
    }
    let mut watch = remote.watch_with_token("--request-timeout 5s --wait=false");
    remote.gateway.go_half_open();
    remote.gateway.take_seen();
    remote.space.edit("other0.yaml", "a: b", "a: saved");
    watch.expect_success();
    assert_eq!(remote.space.get("configmap/other0")["data"]["a"], "saved");
    let tries = remote.gateway.take_seen().into_iter().filter(|seen| seen.target.contains("/other0")).count();
    // The read that is lost, the read again, and the write.
    assert!(tries <= 3, "it took {tries} tries");
}

#[test]
#[ignore = "needs a cluster"]
fn a_watch_on_variables_goes_on_where_it_ended_and_finds_out_that_it_is_dead() {
    let remote = Remote::new();
    let _watch = remote.watch_with_token("--request-timeout 3s");
    remote.await_watches(2);
    remote.set_word("second");
    remote.space.await_greeting("second");
    remote.gateway.take_seen();
    remote.await_watches(1);
    remote.gateway.go_half_open();
    remote.set_word("third");
    remote.space.await_greeting("third");
}

#[test]
#[ignore = "needs a cluster"]
fn a_plugin_runs_again_after_its_expiry_and_may_fail_or_hang() {
    let remote = Remote::new();
    remote.plugin("", "early");
    let mut watch = remote.watch(PLUGIN, "");
    let early = remote.gateway.take_seen().remove(0).certificate;

    remote.plugin("echo no session >&2; exit 1", "unused");
    remote.space.write("app.env", "GREETING=renewed\n");
    watch.expect_stderr("no session");
    remote.plugin("", "late");
    remote.space.write("app.env", "GREETING=later\n");
    remote.space.await_greeting("later");
    let late = remote.gateway.take_seen().pop().unwrap().certificate;
    assert!(!early.is_empty() && !late.is_empty() && early != late);

    // It hangs for as long as the watch lives.
    remote.plugin("touch ../home/hanging; while kill -0 $PPID; do sleep 0.1; done", "unused");
    remote.space.write("app.env", "GREETING=never\n");
    eventually("the plugin to hang", || remote.space.home().join("hanging").exists());
    watch.stop(Signal::TERM).ok().never_says(&remote.token);
}

#[test]
#[ignore = "needs a cluster"]
fn a_login_that_fails_in_the_middle_of_an_apply_is_blamed_on_no_object() {
    let remote = Remote::new();
    for name in ["one", "two", "three"] {
        remote.space.add(&super::config_map(name).replace("-- ", "-- plain/"));
    }
    // An apply enters its objects in the inventory just before it writes them.
    let namespace = &remote.space.namespace;
    let has_inventory =
        format!("kubectl get configmaps -n {namespace} -l kustomize-watch/inventory -o name | grep -q .");
    remote.plugin(&format!("if {has_inventory}; then echo no session >&2; exit 1; fi"), "me");
    let output = remote.space.ours(&format!("apply plain {}", remote.flags(PLUGIN))).exits(1);
    assert_eq!(output.stderr.matches("no session").count(), 1, "{output}");
    output.never_says("/one failed").never_says("trying again");
}
