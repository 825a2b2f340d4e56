//! An API that is down while the cluster is up fails its own objects, and no others.

use std::net::TcpListener;

use super::apply::WIDGETS;
use super::config_map;
use crate::support::{ControlPlane, Space, eventually};

/// On a cluster of its own, since no namespace can be deleted while an API is sick.
#[test]
#[ignore = "needs a cluster"]
fn a_sick_api_fails_only_its_own_objects() {
    let plane = ControlPlane::new();

    let space = plane.space(&format!(
        "-- odd.yaml\n{{apiVersion: sick.example.com/v1, kind: Odd, metadata: {{name: odd}}}}{}",
        config_map("plain")
    ));
    space.apply(
        "admin",
        "{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.sick.example.com}, spec: \
         {group: sick.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 1, service: {name: absent, namespace: @NS@}}}",
    );
    space.kubectl("wait apiservice/v1.sick.example.com --for condition=Available=false");
    space.ours("diff").exits(2).stdout_has("+kind: ConfigMap").stderr_has("sick.example.com/v1 is not working");
    space.ours("apply").exits(1).stdout_has("/plain created").stderr_has("sick.example.com/v1 is not working");
    space.kubectl("delete apiservice/v1.sick.example.com");

    let space = plane.space(WIDGETS);
    let definition = space.read("all.yaml").rsplit("---\n").next().unwrap().to_owned();
    let second = definition.lines().last().unwrap().replace("v1", "v2").replace("storage: true", "storage: false");
    let definition = format!("{}\n{second}\n", definition.trim_end());
    space.apply("admin", &definition);
    space.kubectl("wait crd/widgets.@NS@.example.com --for condition=Established");
    let group = format!("{}.example.com", space.namespace);
    let widget = |number| format!("---\n{{apiVersion: {group}/v2, kind: Widget, metadata: {{name: w{number}}}}}\n");
    space.write("app/widgets.yaml", (0..8).map(widget).collect::<String>());
    eventually("the kind", || space.ours("apply app").code == Some(0));
    let conversion = "  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], \
                      clientConfig: {service: {name: absent, namespace: @NS@}}}}";
    space.apply("admin", &(definition + conversion));
    eventually("the webhook", || space.run(&format!("kubectl get widgets.v2.{group} w0")).code != Some(0));
    space.add(&config_map("plain").replace("-- ", "-- app/"));
    space.ours("apply app").exits(1).stdout_has("/plain created").stdout_has("8 failed").stderr_has(&group);
}

/// The server repeats the unknown field in a 500, which then reads like trouble with its storage.
#[test]
#[ignore = "needs a cluster"]
fn a_500_for_one_manifest_is_no_outage_whatever_it_says() {
    let space = Space::with_app();
    space.add(&config_map("odd").replace(" data:", " etcdserver: 1, data:"));
    space.append("kustomization.yaml", "- odd.yaml\n");
    let output = space.ours("apply").exits(1).stdout_has("/web created").stdout_has("/odd failed");
    output.stderr_has("etcdserver").never_says("trying again").never_says("may have happened");
}

#[test]
#[ignore = "needs a cluster"]
fn a_write_that_hangs_does_not_stop_the_later_stages() {
    let (space, silent) = (Space::with_app(), TcpListener::bind("127.0.0.1:0").unwrap());
    let webhook = format!(
        "{{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {{name: @NS@}}, \
         webhooks: [{{name: silent.example.com, clientConfig: {{url: 'https://{}'}}, sideEffects: None, \
         admissionReviewVersions: [v1], objectSelector: {{matchLabels: {{hangs: @NS@}}}}, \
         rules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}}]}}]}}",
        silent.local_addr().unwrap()
    );
    space.apply("admin", &webhook);
    space.add(&config_map("odd").replace("name: odd", &format!("name: odd, labels: {{hangs: {}}}", space.namespace)));
    space.append("kustomization.yaml", "- odd.yaml\n");
    let trial = "kubectl create -f odd.yaml --dry-run=server --validate=false --request-timeout 1s";
    eventually("the webhook", || space.run(trial).stderr.to_lowercase().contains("timeout"));
    let output = space.ours("apply --request-timeout 1s");
    space.kubectl("delete validatingwebhookconfiguration @NS@");
    output.exits(1).stdout_has("/odd failed").stderr_has("the cluster is working");
    assert!(space.has("deployment/web"));
}

#[test]
#[ignore = "needs a cluster"]
fn a_namespace_flag_is_not_refused_because_its_objects_cannot_be_placed() {
    let (space, own) =
        (Space::new(&config_map("plain").replace("name: plain", "name: plain, namespace: @NS@")), Space::new(""));
    space.write("odd.yaml", "{apiVersion: absent.example.com/v1, kind: Odd, metadata: {name: odd}}");
    space.ours(&format!("apply -n {}", own.namespace)).exits(1).stdout_has("/plain created").stderr_has("no kind Odd");
}
