//! A message about an object that holds a secret, or has held one.
//!
//! Servers, webhooks and controllers quote the live object, whose secrets may be unknown here. So
//! this goes by what may be shown: prose, fields, and what the manifest itself says in the open.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::mask::{Exposure, Mask};
use crate::diagnostic::path_ranges;
use crate::flux::is_content_field;
use crate::secrets::{MASK, is_common_word};
use crate::yaml::Node;

/// What follows one of these is a name or a rule, and not from the object. A wording that is missing
/// here costs only a mask too many.
const BEFORE_NAMES: [&str; 14] = [
    "User ",
    "resource ",
    "API group ",
    "namespace ",
    "namespaces ",
    "webhook ",
    "ValidatingAdmissionPolicy ",
    "with binding ",
    "belongs to ",
    "PodSecurity ",
    "supported values: ",
    "e.g. ",
    "regex used for validation is ",
    "container ",
];

/// A message is a row of these, with spaces and punctuation between.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let diff = r"(?<diff>@@ -\d.*)";
    // To the last brace, since those inside may be quoted, and the message may have been cut short.
    let structure = r"(?<structure>\{(?:.*\}|.*))";
    let quoted = r#"(?<quoted>"(?:[^"\\]|\\.)*"?|'[^']*')"#;
    let word = r#"[^\s"'(\[`{](?:[^\s"{`]*[^\s"{.,:;)`])?"#;
    Regex::new(&format!("(?s){diff}|{structure}|{quoted}|{word}")).expect("the pattern is valid")
});

/// Words, reasons such as `CrashLoopBackOff`, small amounts, flags, and the paths of fields.
static PROSE: LazyLock<Regex> = LazyLock::new(|| {
    let word = r"[A-Za-z][a-z]{0,15}(?:'[a-z]{1,2}|\(s\)?)?|[A-Z]{1,5}|[A-Z]{0,3}(?:[A-Z][a-z]{1,15}){1,7}";
    let hyphenated = r"(?:--|non-|re-|read-|alpha-)[a-z-]+|a-z|A-Z|0-9";
    let amount = r"\d{1,3}(?:/\d{1,3}|(?:\.\d+)?(?:m?s|m|h|%))?";
    let field = r"\.?(?:spec|metadata|status|data|stringData)(?:\.[A-Za-z]+|\[(?:\d+|\*)\])+";
    Regex::new(&format!("^(?:{word}|{hyphenated}|{amount}|{field})$")).expect("the pattern is valid")
});

struct Judge<'a> {
    mask: &'a Mask,
    /// The runs of letters and digits in the object's keys and in its public values.
    public_words: FxHashSet<&'a str>,
}

pub fn without_unknown_values(mask: &Mask, message: &str) -> String {
    let judge = Judge::new(mask);
    let mut shown = String::with_capacity(message.len());
    let mut done = 0;
    let mut is_name = false;
    for token in TOKEN.captures_iter(message) {
        let whole = token.get_match();
        let (before, text) = (&message[..whole.start()], whole.as_str());
        shown += &message[done..whole.start()];
        done = whole.end();
        if !text.contains(char::is_alphanumeric) && !judge.is_own_secret(text) {
            shown += text;
            continue;
        }
        let is_quoted = token.name("quoted").is_some();
        let continues_list = is_name && is_quoted && before.ends_with(", ");
        let may_hold_credentials = text.contains(['@', '=']) || text.contains("://");
        let is_announced = continues_list || BEFORE_NAMES.iter().any(|words| before.ends_with(words));
        is_name = is_announced && !may_hold_credentials;
        if token.name("diff").is_some() {
            shown += "(the difference is not shown, because it may hold a secret)";
        } else if token.name("structure").is_some() {
            shown += &if judge.is_public(text) { text.to_owned() } else { format!("{{{MASK}}}") };
        } else if is_name || judge.is_public(text) {
            shown += text;
        } else if is_quoted {
            shown += &format!("{0}{MASK}{0}", &text[..1]);
        } else {
            // The server puts a number after `Invalid value:` without quotes.
            let is_prose = PROSE.is_match(text) && !before.ends_with("value: ");
            shown += if is_prose || !path_ranges(text).is_empty() { text } else { MASK };
        }
    }
    shown + &message[done..]
}

impl<'a> Judge<'a> {
    fn new(mask: &'a Mask) -> Self {
        let mut judge = Self { mask, public_words: FxHashSet::default() };
        for (field, node) in mask.object.iter().flat_map(|object| object.node.entries()) {
            judge.note_text(&field.text);
            if mask.exposure != Exposure::AllContent || !is_content_field(&field.text) {
                judge.note_node(node);
                continue;
            }
            for (key, _) in node.entries() {
                judge.note_text(&key.text);
            }
        }
        judge
    }

    fn note_node(&mut self, node: &'a Node) {
        self.note_text(node.text());
        for item in node.items() {
            self.note_node(item);
        }
        for (key, value) in node.entries() {
            self.note_text(&key.text);
            self.note_node(value);
        }
    }

    fn note_text(&mut self, text: &'a str) {
        if !self.mask.is_secret(text) {
            self.public_words.extend(words(text));
        }
    }

    fn is_own_secret(&self, token: &str) -> bool {
        let value = token.trim_matches(['"', '\'']);
        !value.is_empty() && self.mask.secret_values.contains(value)
    }

    /// Whether a token says only what the manifest does, or is the name of an object.
    fn is_public(&self, token: &str) -> bool {
        let value = token.trim_matches(['"', '\'']);
        if self.is_name(value) {
            return true;
        }
        let is_quoted = value.len() < token.len();
        // In quotes a common word is a value, and one that the manifest lacks may be an old secret.
        let is_public = |word: &str| self.public_words.contains(word) || (!is_quoted && is_common_word(word));
        !self.is_own_secret(token) && words(value).all(is_public)
    }

    /// With or without its namespace. A workload's Pods are named after it.
    fn is_name(&self, text: &str) -> bool {
        let own_name = self.mask.object.as_ref().map(|object| object.id.name.as_str());
        let is_of_pod = own_name.and_then(|name| text.strip_prefix(name)).is_some_and(|rest| POD_SUFFIX.is_match(rest));
        is_of_pod || text.split('/').all(|name| self.mask.secrets.is_public_name(name))
    }
}

/// Kubernetes makes its random suffixes without vowels.
static POD_SUFFIX: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("^(?:-[0-9b-df-hj-np-tv-xz]{1,10}){0,2}$").expect("the pattern is valid"));

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::super::Past;
    use super::*;

    const POD: &str = "{kind: Pod, metadata: {name: web}, spec: {image: 'r.test/web:1', pin: 42, key: pecan-9052}}";

    fn shown(message: &str) -> String {
        Mask::of_yaml(POD, &["42", "pecan-9052"], Past::NoKnownSecret).message(message)
    }

    #[test]
    fn what_the_manifest_does_not_say_is_hidden() {
        for (message, masked) in [
            (r#"Invalid value: "old \" nut": too long"#, r#"Invalid value: "***": too long"#),
            ("Invalid value: 42: too low", "Invalid value: ***: too low"),
            ("unreachable: db://app:walnut@db.", "unreachable: ***."),
            ("no resource db://app:walnut@db", "no resource ***"),
            ("from walnut-4417 to pecan-9052 (xKqPzLmw)", "from *** to *** (***)"),
            ("it was 'old nut' and can't change", "it was '***' and can't change"),
            (r#"Invalid value: {"a":"}old"}: immutable"#, "Invalid value: {***}: immutable"),
            ("no: @@ -1,7 +1,7 @@ - old + new", "no: (the difference is not shown, because it may hold a secret)"),
        ] {
            assert_eq!(shown(message), masked);
        }
    }

    #[test]
    fn prose_fields_and_names_stay() {
        for message in [
            r#"Pod "web" is invalid: spec.containers[0].ports[1].name: must be no more than 15 characters"#,
            "pod updates may not change fields other than `spec.containers[*].image`,`spec.tolerations` (only additions)",
            "not ready after 2s: Pod web-5d4f8-x2x9z: cannot pull the image r.test/web:1: ImagePullBackOff",
            "0/3 nodes are available: 3 node(s) didn't match",
            r#"User "dev" cannot patch resource "pods" in API group "" in the namespace "t-1""#,
            r#"supported values: "Always", "OnFailure""#,
            "conflict: .spec.replicas belongs to some-operator",
        ] {
            assert_eq!(shown(message), message);
        }
    }

    #[test]
    fn an_object_without_secrets_keeps_its_messages() {
        let message = r#"Invalid value: "a-1": @@ -1 {"b": 2}"#;
        assert_eq!(Mask::of_yaml(POD, &[], Past::NoKnownSecret).message(message), message);
        assert_ne!(Mask::of_yaml(POD, &[], Past::HadSecret).message(message), message);
    }
}
