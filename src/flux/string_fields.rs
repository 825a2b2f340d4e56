//! The places where Kubernetes takes only a string, so that a substituted `8080` must stay text.

/// `path` is the keys from the top of an object down to a value, with `[]` for a list's item.
pub fn wants_string(kind: &str, path: &[&str]) -> bool {
    match (kind, path) {
        (_, ["metadata", "name" | "namespace"]) => true,
        // These are a chart's own, whatever they are called, and Helm takes any type.
        (_, ["spec", rest @ ..]) if is_in_chart_values(rest) => false,
        ("CustomResourceDefinition", ["spec", ..]) => false,
        ("ConfigMap", ["data" | "binaryData", _]) | ("Secret", ["data" | "stringData", _]) => true,
        ("Service" | "ReplicationController", ["spec", "selector", _]) => true,
        ("Kustomization", ["spec", "postBuild", "substitute", _]) => true,
        (_, [.., "metadata" | "commonMetadata", "labels" | "annotations", _] | [.., "matchLabels", _]) => true,
        (_, [.., "spec", "nodeSelector", _] | [.., "matchExpressions", "[]", "values", "[]"]) => true,
        (_, [above @ .., "args" | "command", "[]"] | [above @ .., "env", "[]", "value"]) if is_container(above) => true,
        (_, [.., "exec", "command", "[]"]) => true,
        _ => false,
    }
}

fn is_container(path: &[&str]) -> bool {
    matches!(path, [.., "containers" | "initContainers" | "ephemeralContainers", "[]"])
}

/// A label selector's `matchExpressions` also has a field called `values`.
fn is_in_chart_values(path: &[&str]) -> bool {
    path.iter().any(|key| matches!(*key, "values" | "valuesObject")) && !path.contains(&"matchExpressions")
}
