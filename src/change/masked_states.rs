//! The two states of a diff, with a mask for each value that is a secret or may have been one.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::mask::{Exposure, Mask};
use crate::flux::{Secrecy, is_content_field};
use crate::secrets::MASK;
use crate::yaml;

/// Fields whose old value is shown even in an object that has had a secret: names, amounts and
/// choices from a list.
const PLAIN_FIELDS: &str = "
    apiVersion kind name namespace secretName serviceAccountName claimName mountPath type protocol imagePullPolicy
    restartPolicy replicas minReplicas maxReplicas port containerPort targetPort cpu memory storage defaultMode
    failureThreshold successThreshold initialDelaySeconds periodSeconds timeoutSeconds terminationGracePeriodSeconds
";

/// Under these, the keys are the user's own, and say nothing of what the values are.
const FREE_FORM_FIELDS: [&str; 5] = ["data", "binaryData", "annotations", "labels", "values"];

/// The values at one place of the object.
#[derive(Default)]
struct Pair<'a> {
    before: Option<&'a mut Value>,
    after: Option<&'a mut Value>,
    /// What was sent. The server may have made `500m` of a secret `0.5`.
    rendered: Option<&'a mut Value>,
}

#[derive(Clone, Copy)]
struct Place<'a> {
    secrecy: Secrecy,
    /// The field that has the value, unless it is in a list or below a free-form field.
    field: Option<&'a str>,
    is_free_form: bool,
}

struct Walk<'a> {
    mask: &'a Mask,
    exposure: Exposure,
    /// The lines of the new state's values. An old line that is among them tells nothing new.
    new_lines: FxHashSet<String>,
}

pub fn mask(mask: &Mask, before: &mut Value, after: &mut Value) {
    let mut walk = Walk { mask, exposure: mask.exposure, new_lines: FxHashSet::default() };
    walk.note_new_values(after);
    let mut rendered = Value::Null;
    if let Some(object) = &mask.object
        && !mask.secret_values.is_empty()
    {
        rendered = serde_json::from_str(&yaml::to_json(&object.node)).unwrap_or_default();
    }
    let whole = Pair { before: Some(before), after: Some(after), rendered: Some(&mut rendered) };
    for (field, pair) in whole.into_children() {
        let is_content = mask.exposure == Exposure::AllContent && is_content_field(&field);
        let secrecy = if is_content { Secrecy::Secret } else { Secrecy::Public };
        walk.pair(pair, Place { secrecy, field: Some(&field), is_free_form: false });
    }
}

impl Walk<'_> {
    fn note_new_values(&mut self, value: &mut Value) {
        let Some(text) = text_of(value) else {
            for child in named_children(Some(value)).into_values() {
                self.note_new_values(child);
            }
            return;
        };
        if self.mask.secret_values.contains(&*text) {
            return;
        }
        // A secret also gets into an object through a replacement, or through a parent's patch.
        if self.exposure == Exposure::Nowhere && self.mask.secrets.are_in(&text) {
            self.exposure = Exposure::OldText;
        }
        self.new_lines.extend(text.lines().map(str::to_owned));
    }

    fn pair(&self, mut pair: Pair<'_>, mut place: Place<'_>) {
        // The old value at a place that now holds a secret is most likely the old secret.
        let was_sent_secret =
            pair.rendered.as_deref().and_then(text_of).is_some_and(|text| self.mask.secret_values.contains(&*text));
        if was_sent_secret || self.is_secret(pair.after.as_deref()) {
            place.secrecy = Secrecy::Secret;
        }
        if place.secrecy == Secrecy::Secret {
            pair.hide_scalars();
        } else {
            if self.is_secret(pair.before.as_deref()) {
                Pair { before: pair.before.take(), ..Pair::default() }.hide_scalars();
            }
            self.hide_lines(&mut pair, place);
        }
        let has_keys = pair.sides().any(Value::is_object);
        let is_free_form = place.is_free_form || place.field.is_some_and(|field| FREE_FORM_FIELDS.contains(&field));
        for (name, children) in pair.reborrow().into_children() {
            let field = (has_keys && !is_free_form).then_some(name.as_str());
            self.pair(children, Place { secrecy: place.secrecy, field, is_free_form });
        }
        self.hide_keys(&mut pair);
    }

    /// A file that only mentions a secret is left to be masked line by line.
    fn is_secret(&self, value: Option<&Value>) -> bool {
        let Some(text) = value.and_then(text_of) else { return false };
        self.mask.secret_values.contains(&*text) || (!text.contains('\n') && self.mask.secrets.are_in(&text))
    }

    fn hide_lines(&self, pair: &mut Pair<'_>, place: Place<'_>) {
        let differs = pair.before != pair.after;
        let may_be_old_secret = differs && self.may_be_old_secret(pair, place);
        if let Some(Value::String(text)) = pair.after.as_deref_mut() {
            *text = self.mask.secrets.hide(text);
        }
        let Some(before) = pair.before.as_deref_mut() else { return };
        let Some(text) = text_of(before) else { return };
        let mut shown = self.mask.secrets.hide(&text);
        if may_be_old_secret {
            let is_new = |line: &str| line.trim().is_empty() || self.new_lines.contains(line);
            let lines = shown.split('\n').map(|line| if is_new(line) { line } else { MASK });
            shown = lines.collect::<Vec<_>>().join("\n");
        }
        if shown != text {
            *before = shown.into();
        }
        if differs && pair.before == pair.after {
            pair.hide_scalars_that_differ();
        }
    }

    fn may_be_old_secret(&self, pair: &Pair<'_>, place: Place<'_>) -> bool {
        match (self.exposure, place.field) {
            (Exposure::Nowhere, _) => false,
            (Exposure::OldValues, _) | (_, None) => true,
            (_, Some("image")) => pair.before.as_deref().map(repository) != pair.after.as_deref().map(repository),
            (_, Some(field)) => {
                let is_boolean = pair.before.as_deref().is_some_and(Value::is_boolean);
                !is_boolean && !PLAIN_FIELDS.split_whitespace().any(|plain| plain == field)
            }
        }
    }

    /// Where a secret has gone into a key, a key that only the old state has may be the old secret.
    fn hide_keys(&self, pair: &mut Pair<'_>) {
        let keys_of = |side: &Option<&mut Value>| -> BTreeSet<String> {
            side.as_deref().and_then(Value::as_object).into_iter().flat_map(|map| map.keys().cloned()).collect()
        };
        if self.exposure == Exposure::Nowhere {
            return;
        }
        let (old_keys, new_keys) = (keys_of(&pair.before), keys_of(&pair.after));
        let mut hidden: BTreeSet<&String> = new_keys.iter().filter(|key| self.mask.is_secret(key)).collect();
        if hidden.is_empty() {
            return;
        }
        hidden.extend(old_keys.difference(&new_keys));
        for side in [&mut pair.before, &mut pair.after] {
            let Some(Value::Object(map)) = side else { continue };
            for (number, key) in hidden.iter().enumerate() {
                if let Some(mut value) = map.remove(*key) {
                    Pair { before: Some(&mut value), ..Pair::default() }.hide_scalars();
                    map.insert(format!("{MASK} (key {})", number + 1), value);
                }
            }
        }
    }
}

impl<'a> Pair<'a> {
    fn sides(&self) -> impl Iterator<Item = &Value> {
        self.before.as_deref().into_iter().chain(self.after.as_deref())
    }

    fn reborrow(&mut self) -> Pair<'_> {
        Pair {
            before: self.before.as_deref_mut(),
            after: self.after.as_deref_mut(),
            rendered: self.rendered.as_deref_mut(),
        }
    }

    fn hide_scalars(&mut self) {
        if self.before.is_some() && self.after.is_some() && self.before != self.after {
            self.hide_scalars_that_differ();
        } else {
            self.replace_scalars([MASK.to_owned(), MASK.to_owned()]);
        }
    }

    fn hide_scalars_that_differ(&mut self) {
        self.replace_scalars([format!("{MASK} (before)"), format!("{MASK} (after)")]);
    }

    fn replace_scalars(&mut self, masks: [String; 2]) {
        for (side, mask) in [&mut self.before, &mut self.after].into_iter().zip(masks) {
            if let Some(value) = side.take_if(|value| !value.is_object() && !value.is_array()) {
                *value = mask.into();
            }
        }
    }

    fn into_children(self) -> BTreeMap<String, Pair<'a>> {
        let mut pairs: BTreeMap<String, Pair<'a>> = BTreeMap::new();
        for (name, child) in named_children(self.before) {
            pairs.entry(name).or_default().before = Some(child);
        }
        for (name, child) in named_children(self.after) {
            pairs.entry(name).or_default().after = Some(child);
        }
        for (name, child) in named_children(self.rendered) {
            pairs.entry(name).or_default().rendered = Some(child);
        }
        pairs
    }
}

fn text_of(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::Object(_) | Value::Array(_) | Value::Null => None,
        Value::String(text) => Some(text.into()),
        other => Some(other.to_string().into()),
    }
}

/// An image without its tag and its digest.
fn repository(image: &Value) -> Option<&str> {
    let image = image.as_str()?;
    let last_part = image.rfind('/').unwrap_or(0);
    Some(image[last_part..].find([':', '@']).map_or(image, |end| &image[..last_part + end]))
}

/// The entries of a mapping by key, or the items of a list by `name` or else by position.
fn named_children(value: Option<&mut Value>) -> BTreeMap<String, &mut Value> {
    let items = match value {
        Some(Value::Object(map)) => return map.iter_mut().map(|(key, child)| (key.clone(), child)).collect(),
        Some(Value::Array(items)) => items,
        _ => return BTreeMap::new(),
    };
    let mut children = BTreeMap::new();
    for (index, item) in items.iter_mut().enumerate() {
        let mut name = item["name"].as_str().map_or_else(|| index.to_string(), str::to_owned);
        // Namesakes pair up in their order.
        while children.contains_key(&name) {
            name.push('\0');
        }
        children.insert(name, item);
    }
    children
}

#[cfg(test)]
mod tests {
    use super::super::Past::{self, HadSecret, NoKnownSecret};
    use super::*;

    /// `states` are the old one and the new one, and then the two as they are shown.
    #[track_caller]
    fn check(secrets: &[&str], past: Past, states: [&str; 4]) {
        let [mut before, mut after, shown @ ..] = states.map(|state| serde_yaml::from_str::<Value>(state).unwrap());
        Mask::of_yaml(states[1], secrets, past).objects(&mut before, &mut after);
        assert_eq!([before, after], shown);
    }

    #[test]
    fn a_place_that_holds_a_secret_shows_only_whether_it_differs() {
        let shown = ["{a: 1, b: '*** (before)'}", "{a: 1, b: '*** (after)'}"];
        check(&["42"], NoKnownSecret, ["{a: 1, b: 41}", "{a: 1, b: 42}", shown[0], shown[1]]);
        check(&["walnut"], NoKnownSecret, ["null", "{a: x walnut}", "null", "{a: '***'}"]);
        check(&["walnut"], NoKnownSecret, ["a: x walnut", "a: open", "a: '***'", "a: open"]);
        let secret = |same: &str, other: &str| format!("{{kind: Secret, data: {{a: '{same}', b: '{other}'}}}}");
        let [before, after] = ["*** (before)", "*** (after)"].map(|other| secret("***", other));
        check(&[], NoKnownSecret, [&secret("a", "b"), &secret("a", "c"), &before, &after]);
    }

    #[test]
    fn an_old_value_is_hidden_wherever_the_secret_has_moved() {
        check(&["new"], NoKnownSecret, ["a: [old, x]", "a: [-v, x, new]", "a: ['***', x]", "a: [-v, x, '***']"]);
        check(&[], HadSecret, ["a: \"x\\nold\\n\"", "a: \"x\\ny\\n\"", "a: \"x\\n***\\n\"", "a: \"x\\ny\\n\""]);
        check(&[], HadSecret, ["data: {name: old}", "data: {}", "data: {name: '***'}", "data: {}"]);
        let shown = ["a: {'*** (key 2)': '***'}", "a: {'*** (key 1)': '***'}"];
        check(&["new"], NoKnownSecret, ["a: {old: x}", "a: {new: x}", shown[0], shown[1]]);
    }

    #[test]
    fn ordinary_changes_stay_readable() {
        let (before, after) = ("{replicas: 1, image: 'r:5000/web:1'}", "{replicas: 2, image: 'r:5000/web:2'}");
        check(&[], HadSecret, [before, after, before, after]);
        check(&[], NoKnownSecret, ["a: old", "a: new", "a: old", "a: new"]);
    }

    #[test]
    fn a_secret_that_the_server_has_rewritten_is_hidden() {
        let (mut before, mut after) = (Value::Null, serde_json::json!({"cpu": "500m"}));
        Mask::of_yaml("cpu: '0.5'", &["0.5"], NoKnownSecret).objects(&mut before, &mut after);
        assert_eq!(after["cpu"], MASK);
    }
}
