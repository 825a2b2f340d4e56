//! `--charts`, with the real helm.

mod live;
mod render;
mod review;
mod sources;

use crate::flux::kustomization;
use crate::review::{cluster, committed};
use crate::support::{Output, Tree};

/// A chart `web` in `charts/web`, whose Deployment reads its ConfigMap.
pub const CHART: &str = r#"
-- charts/web/Chart.yaml
apiVersion: v2
name: web
version: 1.0.0
appVersion: "1"
-- charts/web/values.yaml
replicas: 1
level: info
checksum: true
-- charts/web/templates/config.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels: {helm.sh/chart: web-{{ .Chart.Version | replace "+" "_" }}}
data:
  level: {{ .Values.level | quote }}
-- charts/web/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels: {helm.sh/chart: web-{{ .Chart.Version | replace "+" "_" }}}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      {{- if .Values.checksum }}
      annotations: {checksum/config: {{ include (print .Template.BasePath "/config.yaml") . | sha256sum }}}
      {{- end }}
    spec:
      containers:
      - name: web
        image: web:{{ .Chart.AppVersion }}
        envFrom: [{configMapRef: {name: {{ .Values.config | default .Release.Name }}}}]
"#;

pub const OWN_CHART: &str =
    "chart: {spec: {chart: ./charts/web, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}";

/// A HelmRelease in the namespace `demo`. Each of `fields` is a line of its spec.
pub fn release(name: &str, fields: &[&str]) -> String {
    let fields: String = fields.iter().map(|field| format!("  {field}\n")).collect();
    format!(
        "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: {name}, namespace: demo}}\nspec:\n  interval: 1h\n{fields}"
    )
}

/// A committed repository with [`CHART`], whose Kustomization `apps` has these objects and the variable `LEVEL`.
pub fn repository_with(objects: &str) -> Tree {
    let apps = kustomization("apps", "./apps", "postBuild: {substitute: {LEVEL: info}}");
    committed(&format!("{}-- apps/all.yaml\n{objects}{CHART}", cluster("prod", &apps)))
}

/// Runs our program, and gives the arguments of each run of helm too.
pub fn with_helm_log(tree: &Tree, arguments: &str) -> (Output, Vec<String>) {
    let (program, log) = (tree.home().join("helm"), tree.home().join("helm.log"));
    if !program.exists() {
        tree.write_program(program.to_str().unwrap(), "#!/bin/sh\necho \"$*\" >> \"$0.log\"\nexec helm \"$@\"\n");
    }
    tree.write(&log, "");
    let output = tree.ours(&format!("{arguments} --helm-command {}", program.display()));
    (output, tree.read(log.to_str().unwrap()).lines().map(str::to_owned).collect())
}
