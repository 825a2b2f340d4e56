//! Whether Stakater's Reloader restarts a workload for a ConfigMap or a Secret, by their annotations.

use regex::Regex;

use super::workload::TEMPLATE;
use crate::kustomize::Object;
use crate::yaml::Node;

const DOMAIN: &str = "reloader.stakater.com";

pub fn looks_after(workload: &Object, config: &Object) -> bool {
    let kind = config.id.gvk.kind.to_lowercase();
    let annotation = |object: &'_ Node, name: &str| object.text_at(&["metadata", "annotations", name]).to_owned();
    let excluded = annotation(&workload.node, &format!("{kind}s.exclude.{DOMAIN}/reload"));
    let is_excluded = excluded.split(',').any(|name| name.trim() == config.id.name);
    if is_excluded || annotation(&config.node, &format!("{DOMAIN}/ignore")) == "true" {
        return false;
    }
    let names = [
        format!("{DOMAIN}/auto"),
        format!("{kind}.{DOMAIN}/auto"),
        format!("{DOMAIN}/search"),
        format!("{kind}.{DOMAIN}/reload"),
    ];
    // Those of the Pod template count only if the workload has none.
    let places = [Some(&workload.node), workload.node.at(&TEMPLATE)].into_iter().flatten();
    let mut settings = places.map(|place| names.each_ref().map(|name| annotation(place, name)));
    let Some([auto, auto_for_kind, search, listed]) = settings.find(|values| !values.concat().is_empty()) else {
        return false;
    };
    let is_listed = |pattern: &str| {
        Regex::new(&format!("^{}$", pattern.trim())).is_ok_and(|pattern| pattern.is_match(&config.id.name))
    };
    is_true(&auto)
        || is_true(&auto_for_kind)
        || (search == "true" && annotation(&config.node, &format!("{DOMAIN}/match")) == "true")
        || listed.split(',').any(is_listed)
}

/// As Go reads a boolean.
fn is_true(text: &str) -> bool {
    ["1", "t", "T", "true", "True", "TRUE"].contains(&text)
}
