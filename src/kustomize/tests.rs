//! Properties of the parsers of field paths and selectors.

use proptest::prelude::*;
use serde_json::json;

use super::field::path::{self, Step};
use super::select::labels::LabelSelector;
use crate::seeded;
use crate::yaml::{Node, from_json};

const PATH_PIECES: &[&str] =
    &["a", "list", ".", ".", ".", "[", "]", "=", "[name=a]", "*", "0", "1", "99999999999", "-", "\\", "(", " ", "é"];
const SELECTOR_PIECES: &[&str] =
    &["a", "b", "a/b", "1", " ", ",", "=", "==", "!=", "!", " in ", " notin ", "(", ")", "<", ">"];

fn steps() -> impl Strategy<Value = Vec<(String, Step)>> {
    let step = prop_oneof![
        "[a-z]{1,3}".prop_map(|name| (name.clone(), Step::Field(name))),
        "[a-z]\\.[a-z/]{1,3}".prop_map(|name| (format!("[{name}]"), Step::Field(name))),
        ("[a-z]{1,3}", "[a-z.]{1,4}")
            .prop_map(|(field, value)| (format!("[{field}={value}]"), Step::Item { field, value })),
        Just(("0".to_owned(), Step::Index(0))),
    ];
    prop::collection::vec(step, 1..6)
}

proptest! {
    #![proptest_config(seeded::config())]

    #[test]
    fn a_path_is_read_as_the_steps_that_it_was_written_from(steps in steps()) {
        let (written, steps): (Vec<String>, Vec<Step>) = steps.into_iter().unzip();
        prop_assert_eq!(path::parse(&written.join(".")).ok(), Some(steps));
    }

    #[test]
    fn any_path_reports_the_places_that_it_changed(path in seeded::noise(PATH_PIECES, 10), creates: bool) {
        let Ok(steps) = path::parse(&path) else { return Ok(()) };
        let mut node = from_json(&json!({"a": {"a": null}, "list": [{"name": "a"}, "a", []]}));
        let _ = path::get(&node, &steps);
        let blank = if creates { Some(Node::null()) } else { None };
let mut changed = 0;
        let count = path::visit(&mut node, &steps, blank.as_ref(), &mut |_| {
            changed += 1;
            Ok(())
        });
        // What kustomize makes below a null, it counts and drops.
        prop_assert!(count.ok().is_none_or(|count| count == changed || creates && count > changed));
    }

    #[test]
    fn selectors_joined_by_a_comma_must_both_match(one in seeded::noise(SELECTOR_PIECES, 5), two in seeded::noise(SELECTOR_PIECES, 5)) {
        let labels = from_json(&json!({"a": "1", "a/b": "b"}));
        let matches = |text: &str| LabelSelector::parse(text).ok().map(|selector| selector.matches(Some(&labels)));
        if let (Some(first), Some(second), Some(both)) = (matches(&one), matches(&two), matches(&format!("{one},{two}"))) {
            prop_assert_eq!(both, first && second);
        }
    }
}
