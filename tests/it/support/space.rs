//! A tree of files with a namespace of its own in a real cluster.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::{Output, PROJECT, SECOND_TIER, Tree, Watch, eventually};

/// A cluster for one test, which may stop it.
pub struct ControlPlane(Tree);

impl ControlPlane {
    pub fn new() -> Self {
        let plane = Self(Tree::new(""));
        plane.run("up");
        plane
    }

    pub fn run(&self, verb: &str) {
        self.0.tool(&[&format!("{PROJECT}/scripts/cluster"), verb, "."]).ok();
    }

    pub fn signal_server(&self, signal: &str) {
        self.0.tool(&["kill", "-s", signal, self.0.read("apiserver.pid").trim()]).ok();
    }

    pub fn space(&self, files: &str) -> Space {
        Space::in_cluster(&self.0.root, unique_name(), files)
    }
}

impl Drop for ControlPlane {
    fn drop(&mut self) {
        self.0.tool(&[&format!("{PROJECT}/scripts/cluster"), "stop", "."]);
    }
}

pub struct Space {
    tree: Tree,
    pub(super) cluster: PathBuf,
    pub namespace: String,
}

impl Deref for Space {
    type Target = Tree;

    fn deref(&self) -> &Tree {
        &self.tree
    }
}

/// The folder of the cluster that `scripts/test` has started.
fn shared_cluster() -> PathBuf {
    let folder = std::env::var_os("KUSTOMIZE_WATCH_CLUSTER");
    folder.unwrap_or_else(|| panic!("there is no cluster; {SECOND_TIER}")).into()
}

/// Snapshots know a namespace by this form.
fn unique_name() -> String {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    format!("t{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}

/// A Deployment with no Pods, whose environment comes from a ConfigMap.
pub fn deployment(name: &str, config: &str) -> String {
    format!(
        "apiVersion: apps/v1
kind: Deployment
metadata: {{name: {name}}}
spec:
  replicas: 0
  selector: {{matchLabels: {{app: {name}}}}}
  template:
    metadata: {{labels: {{app: {name}}}}}
    spec:
      containers:
      - name: main
        image: web:1
        envFrom: [{{configMapRef: {{name: {config}}}}}]
"
    )
}

impl Space {
    /// `@NS@`, in the files and in what is applied, stands for the namespace.
    pub fn new(files: &str) -> Self {
        Self::in_cluster(&shared_cluster(), unique_name(), files)
    }

    /// For the one test that uses this name. What an earlier run left there is deleted first.
    pub fn named(namespace: &str, files: &str) -> Self {
        let cluster = shared_cluster();
        let kubeconfig = format!("--kubeconfig={}", cluster.join("kubeconfig").display());
        Tree::new("").tool(&["kubectl", &kubeconfig, "delete", "namespace", namespace, "--ignore-not-found"]).ok();
        Self::in_cluster(&cluster, namespace.to_owned(), files)
    }

    /// A Deployment `web`, and its generated ConfigMap with `GREETING=hello`.
    pub fn with_app() -> Self {
        Self::new(&Self::app())
    }

    pub fn app() -> String {
        "-- kustomization.yaml\nconfigMapGenerator: [{name: config, envs: [app.env]}]\nresources:\n- web.yaml\n\
         -- app.env\nGREETING=hello\n-- web.yaml\n"
            .to_owned()
            + &deployment("web", "config")
    }

    fn in_cluster(cluster: &Path, namespace: String, files: &str) -> Self {
        let space = Self { tree: Tree::new(&files.replace("@NS@", &namespace)), cluster: cluster.into(), namespace };
        for (from, to) in [("kubeconfig", ".kube/config"), ("kubeconfig-dev", "dev")] {
            let kubeconfig = std::fs::read_to_string(cluster.join(from)).unwrap();
            let own = kubeconfig.replace("namespace: default", &format!("namespace: {}", space.namespace));
            space.write(space.home().join(to), own);
        }
        space.kubectl("create namespace @NS@");
        space
    }

    /// Flux's CRDs, without its controllers.
    pub fn with_flux(self) -> Self {
        static INSTALL: Once = Once::new();
        INSTALL.call_once(|| {
            let all = self
                .run("flux install --export --components source-controller,kustomize-controller,helm-controller")
                .objects();
            let definitions = all.iter().filter(|object| object["kind"] == "CustomResourceDefinition");
            self.apply(
                "flux",
                &json!({"apiVersion": "v1", "kind": "List", "items": definitions.collect::<Vec<_>>()}).to_string(),
            );
            self.kubectl("wait --for condition=Established crd -l app.kubernetes.io/part-of=flux");
        });
        self
    }

    #[track_caller]
    pub fn kubectl(&self, arguments: &str) -> Output {
        self.run(&format!("kubectl {}", arguments.replace("@NS@", &self.namespace))).ok()
    }

    /// Applies server-side as somebody else.
    #[track_caller]
    pub fn apply(&self, manager: &str, yaml: &str) {
        let words = ["kubectl", "apply", "--server-side", "--force-conflicts", "--field-manager", manager, "-f", "-"];
        self.pipe(&words, &yaml.replace("@NS@", &self.namespace)).ok();
    }

    /// Null when there is no such object.
    #[track_caller]
    pub fn get(&self, what: &str) -> Value {
        let found = self.kubectl(&format!("get {what} -o json --ignore-not-found --show-managed-fields"));
        serde_json::from_str(&found.stdout).unwrap_or_default()
    }

    #[track_caller]
    pub fn has(&self, what: &str) -> bool {
        !self.get(what).is_null()
    }

    /// Without the inventory.
    #[track_caller]
    pub fn names(&self, kind: &str) -> Vec<String> {
        let listed = self.kubectl(&format!("get {kind} -l !kustomize-watch/inventory -o name"));
        listed.stdout.lines().map(|line| line.split_once('/').unwrap().1.to_owned()).collect()
    }

    /// The data of the ConfigMap that a Deployment uses.
    pub fn settings_of(&self, deployment: &str) -> Value {
        let container = &self.get(&format!("deployment/{deployment}"))["spec"]["template"]["spec"]["containers"][0];
        let name = container["envFrom"][0]["configMapRef"]["name"].as_str();
        name.map_or(Value::Null, |name| self.get(&format!("configmap/{name}"))["data"].clone())
    }

    #[track_caller]
    pub fn await_greeting(&self, greeting: &str) {
        eventually(greeting, || self.settings_of("web")["GREETING"] == greeting);
    }

    #[track_caller]
    pub fn set_status(&self, what: &str, status: &Value) {
        let patch = json!({"status": status}).to_string();
        self.tool(&["kubectl", "patch", what, "--subresource=status", "--type=merge", "-p", &patch]).ok();
    }

    /// Does what a kubelet would for the Pods with a label, once there are any.
    #[track_caller]
    pub fn set_pod_status(&self, label: &str, status: &Value) {
        let pods = || self.kubectl(&format!("get pods -l {label} -o name")).stdout;
        eventually("Pods", || !pods().is_empty());
        for pod in pods().lines() {
            self.set_status(pod, status);
        }
    }

    /// Our program's requests in this namespace so far, as `VERB RESOURCE`.
    pub fn requests(&self) -> Vec<String> {
        // The server logs a request after it has answered, so this waits for a later one to show.
        let marker = format!("marker-{}", unique_name());
        self.get(&format!("configmap/{marker}"));
        let mut log = String::new();
        eventually("the audit log", || {
            log = String::from_utf8_lossy(&std::fs::read(self.cluster.join("audit.log")).unwrap()).into_owned();
            log.contains(&format!("\"{marker}\""))
        });
        let ours = log.lines().filter(|line| line.contains(&format!("/namespaces/{}/", self.namespace)));
        ours.filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter(|entry| entry["userAgent"].as_str().is_some_and(|agent| agent.contains("kustomize-watch")))
            .map(|entry| format!("{} {}", entry["verb"], entry["objectRef"]["resource"]).replace('"', ""))
            .collect()
    }

    /// The flag that makes a command run as a user who has no rights until some are granted.
    pub fn as_dev(&self) -> String {
        format!("--kubeconfig {}", self.home().join("dev").display())
    }

    /// Waits for a right such as `list pods`, since a new binding takes effect a moment later.
    #[track_caller]
    pub fn await_dev_may(&self, action: &str) {
        eventually(action, || self.run(&format!("kubectl auth can-i {action} {}", self.as_dev())).code == Some(0));
    }

    /// Starts a watch, and waits for its first apply, which must succeed.
    #[track_caller]
    pub fn watch(&self, arguments: &str) -> Watch {
        let mut watch = Watch::start(self, arguments);
        watch.expect_success();
        watch
    }
}
