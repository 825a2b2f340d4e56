//! The server's complaint about a field, in plain words and at the line that set it.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::cluster::client::{Cluster, Detail, group_path};
use crate::diagnostic::{Diagnostic, Mark, suggestion};
use crate::kustomize::Object;
use crate::yaml::{Node, Tag};

/// A path, such as `spec.containers[0].image` or `.spec.ports[port=80,protocol="TCP"]`.
const PATH: &str = r#"\.?[a-z][\w/-]*(?:\.[\w/-]+|\[(?:"[^"]*"|[^\]"])*\])*"#;

/// What a complaint says of its path.
static COMPLAINT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let faults = "field not declared in schema|expected |Invalid value|Required value|Unsupported value|Forbidden|Duplicate value|Too long|Not found|field is immutable";
    let forms = format!(r#"(?<path>{PATH})(?:: (?<fault>{faults})| belongs to )|unknown field "(?<unknown>{PATH})""#);
    Regex::new(&forms).ok()
});

/// How far a path leads in an object.
struct Reached<'a> {
    node: &'a Node,
    /// That of the last key, for a field that should not be there.
    key_mark: Option<&'a Mark>,
    /// With `[]` for an item of a list.
    keys: Vec<&'a str>,
    is_whole: bool,
}

/// `error` has the server's words about `object`.
pub async fn explained(cluster: &Cluster, object: &Object, error: Diagnostic) -> Diagnostic {
    if error.message.contains("quantities must match")
        && let Some(value) = wrong_quantity(&object.node)
    {
        let error = error.reworded(|_| "this is not a quantity".into()).at(value.mark());
        return error.help("write a number with a unit such as m, k, M, G, Ki, Mi or Gi, or with none");
    }
    let Some(found) = COMPLAINT.as_ref().and_then(|complaint| complaint.captures(&error.message)) else { return error };
    let Some(path) = found.name("path").or(found.name("unknown")).map(|path| path.as_str()) else { return error };
    let fault = found.name("fault").map_or("", |fault| fault.as_str());
    let reached = follow(&object.node, path);
    let field = Some(path.trim_start_matches('.').to_owned());
    let mut new = error.clone();
    match (reached.keys.split_last(), reached.is_whole) {
        (Some((name, above)), true) if fault.starts_with("field not") || found.name("unknown").is_some() => {
            let known = fields_at(cluster, object, above).await;
            new = new.reworded(|_| format!("`{name}` is not a field here")).at(reached.key_mark);
            new = new.help_if(suggestion(name, known.iter().map(String::as_str)));
        }
        (Some(_), true) if fault == "expected " => {
            let name = reached.keys.iter().rfind(|key| **key != "[]").unwrap_or(&"");
            let wanted = found.get(0).map_or("", |start| &error.message[start.end()..]);
            new = new
                .reworded(|words| wrong_type(name, wanted, reached.node, object).unwrap_or_else(|| words.to_owned()));
        }
        (_, true) if fault == "Unsupported value" => {
            let supported = error.message.split_once("supported values:").map_or("", |(_, values)| values);
            new = new.help_if(suggestion(reached.node.text(), supported.split('"').skip(1).step_by(2)));
        }
        _ => {}
    }
    new.at(reached.node.mark()).in_field(field)
}

/// The server does not say where it is.
fn wrong_quantity(node: &Node) -> Option<&Node> {
    static QUANTITY: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"^[+-]?[0-9.]+([numkMGTPE]|[KMGTPE]i|[eE][+-]?[0-9]+)?$").ok());
    let is_wrong =
        |value: &&Node| value.is_scalar() && QUANTITY.as_ref().is_some_and(|form| !form.is_match(value.text()));
    let amounts = ["limits", "requests", "hard", "capacity"].into_iter().flat_map(|key| node.entries_at(&[key]));
    let own = amounts.map(|(_, value)| value).chain(node.get("sizeLimit")).find(is_wrong);
    own.or_else(|| node.entries().iter().map(|(_, value)| value).chain(node.items()).find_map(wrong_quantity))
}

/// `wanted` starts with the server's word for a type.
fn wrong_type(name: &str, wanted: &str, value: &Node, object: &Object) -> Option<String> {
    let types = [
        ("string", "a string"),
        ("numeric", "a number"),
        ("boolean", "true or false"),
        ("map", "a mapping"),
        ("list", "a list"),
    ];
    let (word, meaning) = types.into_iter().find(|(word, _)| wanted.starts_with(word))?;
    let is_string = value.as_scalar().is_some_and(|scalar| scalar.tag == Tag::Str);
    let advice = match word {
        "string" if object.is_secret() && value.is_scalar() => ". Put it in quotes".to_owned(),
        "string" if value.is_scalar() => format!(". Write `\"{}\"`", value.text()),
        "numeric" | "boolean" if is_string && serde_json::from_str::<Value>(value.text()).is_ok() => {
            ", with no quotes".to_owned()
        }
        _ => format!(", and is {}", value.describe()),
    };
    Some(format!("`{name}` must be {meaning}{advice}"))
}

fn follow<'a>(top: &'a Node, mut path: &str) -> Reached<'a> {
    let mut reached = Reached { node: top, key_mark: None, keys: Vec::new(), is_whole: false };
    while !path.is_empty() {
        let bracketed = path.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let rest = path.trim_start_matches('.');
        // A key may have dots in it, so the longest one that fits is taken.
        let fits = |key: &str| match bracketed {
            Some((inside, after)) => (inside == key).then_some(after),
            None => rest.strip_prefix(key).filter(|after| after.is_empty() || after.starts_with(['.', '['])),
        };
        let entries = reached.node.entries().iter().filter_map(|(key, value)| Some((key, value, fits(&key.text)?)));
        if let Some((key, value, after)) = entries.max_by_key(|(key, ..)| key.text.len()) {
            (reached.node, reached.key_mark, path) = (value, key.mark.as_ref(), after);
            reached.keys.push(&key.text);
        } else if let Some((item, after)) =
            bracketed.and_then(|(inside, after)| Some((item_of(reached.node, inside)?, after)))
        {
            (reached.node, path) = (item, after);
            reached.keys.push("[]");
        } else {
            return reached;
        }
    }
    Reached { is_whole: true, ..reached }
}

/// `selector` is a position, or keys with their values, of which the server may have defaulted some.
fn item_of<'a>(list: &'a Node, selector: &str) -> Option<&'a Node> {
    if let Ok(position) = selector.parse::<usize>() {
        return list.items().get(position);
    }
    let pairs = || selector.split(',').filter_map(|pair| pair.split_once('='));
    list.items()
        .iter()
        .find(|item| pairs().all(|(key, value)| item.get(key).is_none_or(|own| own.text() == value.trim_matches('"'))))
}

/// The fields that the server's schema has below these keys. None if it cannot be had.
async fn fields_at(cluster: &Cluster, object: &Object, keys: &[&str]) -> Vec<String> {
    let gvk = &object.id.gvk;
    let path = format!("/openapi/v3{}", group_path(&gvk.group, &gvk.version));
    let document = cluster.api().get(path, Detail::Whole).await.unwrap_or_default().unwrap_or_default();
    let is_of_kind = |schema: &&Value| schema["x-kubernetes-group-version-kind"][0]["kind"] == *gvk.kind;
    let schemas = document["components"]["schemas"].as_object().into_iter().flat_map(|schemas| schemas.values());
    let Some(mut schema) = { schemas }.find(is_of_kind) else { return Vec::new() };
    for key in keys {
        let any_key = &schema["additionalProperties"];
        schema = if *key == "[]" { &schema["items"] } else { schema["properties"].get(key).unwrap_or(any_key) };
        let reference = schema["$ref"].as_str().or(schema["allOf"][0]["$ref"].as_str());
        schema = reference.and_then(|reference| document.pointer(reference.trim_start_matches('#'))).unwrap_or(schema);
    }
    schema["properties"].as_object().into_iter().flat_map(|fields| fields.keys().cloned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::from_json;

    #[test]
    fn a_path_is_followed_in_each_of_the_servers_spellings() {
        let object = from_json(
            &serde_json::json!({"data": {"a": "1", "a.b": "2"}, "ports": [{"port": 1}, {"port": 2, "name": "3"}]}),
        );
        for (path, text, is_whole) in [
            (".data.a.b", "2", true),
            ("data[a.b]", "2", true),
            ("ports[1].name", "3", true),
            (r#".ports[port=2,protocol="TCP"].name"#, "3", true),
            ("ports[0].name", "", false),
        ] {
            let reached = follow(&object, path);
            assert_eq!((reached.node.text(), reached.is_whole), (text, is_whole), "{path}");
        }
    }
}
