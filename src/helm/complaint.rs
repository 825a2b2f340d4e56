//! What helm says when it fails, and the value or the template that it names there.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use crate::diagnostic::Diagnostic;
use crate::yaml::Node;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("it is valid")
}

/// The ways of naming a value: a template's expression, a schema's error in Helm 4 and in Helm 3, and a chart's own words.
static VALUES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"(?:(?<chart>[\w-]+): )?- at '/?(?<path>[^']*)':(?: additional properties '(?<extra>[^']*)')?",
        r"schema\(s\).*?: (?<chart>[\w-]+): - (?<path>\S+):(?: Additional property (?<extra>\S+))?",
        r"\.Values\.(?<path>[\w.]*\w)",
    ]
    .map(pattern)
});

static TEMPLATE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w.-]+/((?:[\w.-]+/)*templates/[\w./-]*\w)(?::(\d+))?"));

/// Without the advice that is for helm's own users.
pub(super) fn tidy(error: Diagnostic) -> Diagnostic {
    error.reworded(|message| {
        message.replace(" Use --debug flag to render out invalid YAML", "").replacen("failed: Error: ", "failed: ", 1)
    })
}

/// The part of `values` that a complaint is about, as far as that is there, and whether all of it is.
pub fn named_value<'a>(complaint: &str, values: &'a Node) -> Option<(&'a Node, bool)> {
    let found = VALUES.iter().find_map(|pattern| pattern.captures_iter(complaint).next())?;
    let part = |name: &str| found.name(name).map_or("", |part| part.as_str());
    let separator = if found[0].contains("- at '") { '/' } else { '.' };
    let keys = part("path").split(separator).chain([part("extra")]).filter(|key| !["", "(root)"].contains(key));
    // A dependency has its values under its name.
    let dependency = complaint.split_once("/charts/").and_then(|(_, rest)| rest.split('/').next());
    let mut node = values.get(dependency.unwrap_or(part("chart"))).unwrap_or(values);
    for key in keys {
        match node.get(key).or_else(|| node.items().get(key.parse::<usize>().ok()?)) {
            Some(inner) => node = inner,
            None => return (!std::ptr::eq(node, values)).then_some((node, node.is_scalar())),
        }
    }
    (!std::ptr::eq(node, values)).then_some((node, true))
}

/// Its path in the chart, and its line if that is one of the template and not of its output.
pub fn named_template(complaint: &str) -> Option<(PathBuf, usize)> {
    let found = TEMPLATE.captures_iter(complaint).last()?;
    Some((found[1].into(), found.get(2).and_then(|line| line.as_str().parse().ok()).unwrap_or(1)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::yaml;

    #[test]
    fn the_value_is_found_in_the_words_of_either_helm() {
        let values = yaml::from_json(&json!({"a": {"b": "ab", "l": ["l0"]}, "db": {"c": "dbc"}, "top": "top"}));
        let schema = "values don't meet the specifications of the schema(s) in the following chart(s):";
        for (complaint, expected) in [
            (format!("{schema} web: - at '/a/l/0': got string, want integer"), Some("l0")),
            (format!("{schema} web: - at '': additional properties 'top' not allowed"), Some("top")),
            (format!("{schema} db: - at '/c': got string, want integer"), Some("dbc")),
            (format!("{schema} web: - a.b: Invalid type. Expected: integer"), Some("ab")),
            (format!("{schema} web: - (root): Additional property top is not allowed"), Some("top")),
            ("web/templates/a.yaml:4:3 executing at <.Values.top.x>: can't evaluate field x".into(), Some("top")),
            ("web/charts/db/templates/a.yaml:4:3 at <.Values.c>: wrong type".into(), Some("dbc")),
            ("web/templates/a.yaml:4:3 at <.Values.missing.x>: nil pointer".into(), None),
        ] {
            assert_eq!(named_value(&complaint, &values).map(|(value, _)| value.text()), expected, "{complaint}");
        }
    }
}
