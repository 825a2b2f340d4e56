//! The places where Kubernetes takes only a string, so that a substituted `8080` must stay text.

/// `path` is the keys from the top of an object down to a value, with `[]` for a list's item.
pub fn wants_string(kind: &str, path: &[&str]) -> bool {
    let in_container =
        |above: &[&str]| matches!(above, [.., "containers" | "initContainers" | "ephemeralContainers", "[]"]);
    match (kind, path) {
        (_, ["metadata", "name" | "namespace"]) => true,
        // These are a chart's own, whatever they are called, and Helm takes any type.
        (_, ["spec", rest @ ..])
            if rest.iter().any(|key| matches!(*key, "values" | "valuesObject"))
                && !rest.contains(&"matchExpressions") =>
        {
            false
        }
        ("CustomResourceDefinition", ["spec", ..]) => false,
        ("ConfigMap", ["data" | "binaryData", _]) | ("Secret", ["data" | "stringData", _]) => true,
        ("Service" | "ReplicationController", ["spec", "selector", _]) => true,
        ("Kustomization", ["spec", "postBuild", "substitute", _]) => true,
        (_, [.., "metadata" | "commonMetadata", "labels" | "annotations", _] | [.., "matchLabels", _]) => true,
        (_, [.., "spec", "nodeSelector", _] | [.., "matchExpressions", "[]", "values", "[]"]) => true,
        (_, [above @ .., "args" | "command", "[]"] | [above @ .., "env", "[]", "value"]) if in_container(above) => true,
        (_, [.., "exec", "command", "[]"]) => true,
        _ => false,
    }
}
