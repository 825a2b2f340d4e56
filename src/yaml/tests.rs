//! Properties of reading and writing.

use proptest::prelude::*;
use serde_json::{Map, Value};

use super::*;
use crate::diagnostic::SourceFile;
use crate::seeded;

const PIECES: &[&str] = &[
    "a",
    "a rather long run of words",
    " ",
    "  ",
    "\n",
    "\n  ",
    "\t",
    "\r\n",
    ": ",
    ":",
    "- ",
    "? ",
    "#",
    "'",
    "\"",
    "\\",
    "[",
    "]",
    "{",
    "}",
    ",",
    "&a ",
    "*a",
    "<<",
    "!!str ",
    "!!int ",
    "!!binary ",
    "|",
    "|2",
    ">-",
    "---\n",
    "...",
    "%",
    "1",
    "0x",
    ".",
    "e",
    "yes",
    "~",
    "é",
    "😀",
    "\u{2028}",
    "\u{1}",
];

fn documents() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        4 => seeded::text(PIECES, 10).prop_map(Value::from),
        1 => any::<i32>().prop_map(Value::from),
        1 => any::<Option<bool>>().prop_map(Value::from),
    ];
    // Go writes the key `<<` bare, and then reads it as a merge.
    let keys = || seeded::text(PIECES, 3).prop_filter("not a merge key", |key| key != "<<");
    let tree = leaf.prop_recursive(4, 24, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((keys(), inner), 0..4).prop_map(|entries| Value::from(Map::from_iter(entries))),
        ]
    });
    tree.prop_map(|value| serde_json::json!({"top": value}))
}

#[test]
fn a_block_of_nothing_but_breaks_keeps_its_separators() {
    for text in ["\n\u{2028}", "\u{2028}\n", "\n\u{2029}\n"] {
        let written = emit(&from_json(&serde_json::json!({"a": text, "b": 1})));
        assert_eq!(parse_one(&SourceFile::new("test", written), Dialect::Manifest).unwrap().text_at(&["a"]), text);
    }
}

proptest! {
    #![proptest_config(seeded::config())]

    #[test]
    fn what_is_written_is_read_back(document in documents()) {
        let text = emit(&from_json(&document));
        let read = parse_one(&SourceFile::new("test", text.as_str()), Dialect::Manifest).and_then(|node| normalize(&node, Dialect::Manifest));
        let json = read.map(|node| serde_json::from_str::<Value>(&to_json(&node)).unwrap()).map_err(|error| error.message.clone());
        prop_assert_eq!(json, Ok(document), "{}", text);
    }

    #[test]
    fn any_text_is_refused_at_a_place_or_can_be_written(text in seeded::noise(PIECES, 24)) {
        let file = SourceFile::new("test", text.as_str());
        match parse(&file, Dialect::Manifest) {
            Err(error) => prop_assert!(error.mark.as_ref().is_some_and(|mark| mark.place().line > 0)),
            Ok(documents) => for document in documents {
                emit_as_written(&document, &file);
                if let Ok(normal) = normalize(&document, Dialect::Manifest) {
                    prop_assert!(emit(&normal).ends_with(['\n', '\u{2028}', '\u{2029}']), "the text is whole lines");
                }
            },
        }
    }
}
