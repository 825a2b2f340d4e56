//! Properties of the syntax of `${…}`.

use proptest::prelude::*;

use super::expression::{Piece, parse};
use super::operators::apply;
use crate::seeded;

const PIECES: &[&str] = &[
    "${A",
    "${A",
    "${#A",
    "$",
    "{",
    "}",
    "}",
    "}",
    ":",
    ":=",
    ":-",
    "=",
    "#",
    "##",
    "%",
    "%%",
    "/",
    "//",
    "/#",
    "/%",
    "^",
    ",",
    "*",
    "?",
    "[",
    "]",
    "[a-",
    "\\",
    "a",
    "é",
    " ",
    "-",
    "1",
    "99999999999999999999",
];

/// Evaluates with every variable set to `value`.
fn evaluate(pieces: &[Piece<'_>], value: &str) -> String {
    let each = pieces.iter().map(|piece| match piece {
        Piece::Text(text) => (*text).to_owned(),
        Piece::Expression(found) => {
            let arguments: Vec<String> = found.arguments.iter().map(|argument| evaluate(argument, value)).collect();
            apply(found.operator, value, &arguments).unwrap_or_default()
        }
    });
    each.collect()
}

proptest! {
    #![proptest_config(seeded::config())]

    #[test]
    fn doubling_each_dollar_keeps_any_text(text in seeded::noise(PIECES, 12).prop_filter("Flux ends at NUL", |text| !text.contains('\0'))) {
        let escaped = text.replace('$', "$$");
        prop_assert_eq!(parse(&escaped).ok().map(|pieces| evaluate(&pieces, "value")), Some(text));
    }

    #[test]
    fn an_expression_spans_its_braces_and_can_be_evaluated(text in seeded::noise(PIECES, 10), value in seeded::noise(PIECES, 4)) {
        let pieces = parse(&text).unwrap_or_default();
        for piece in &pieces {
            if let Piece::Expression(found) = piece {
                let written = &text[found.range.clone()];
                prop_assert!(written.starts_with("${") && written.ends_with('}') && written.contains(found.name), "{}", written);
            }
        }
        evaluate(&pieces, &value);
    }
}
