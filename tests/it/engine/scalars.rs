//! Texts that YAML and JSON treat specially.

use crate::support::Random;

/// As written in a file.
pub const PLAIN: [&str; 44] = [
    "yes",
    "no",
    "on",
    "Off",
    "y",
    "N",
    "true",
    "False",
    "null",
    "~",
    "0644",
    "0o644",
    "089",
    "0x1F",
    "0b11",
    "1e3",
    "1_000",
    "1.10",
    "-0",
    "+1",
    ".5",
    "1.",
    "1e-7",
    "1e21",
    "12345678901234567890",
    "9007199254740993",
    "2024-01-02",
    "2024-01-02T03:04:05Z",
    "2024-01-02 03:04:05",
    "=",
    "1:30",
    "a:b",
    "a#b",
    "-a",
    "é",
    "'it''s'",
    "\"1\"",
    "''",
    "!!str 1",
    "[]",
    "{}",
    "[1, a]",
    "{a: null}",
    "web",
];

const PIECES: [&str; 36] = [
    "word",
    "a long run of words that has to be folded somewhere",
    " ",
    "  ",
    "\n",
    "\n\n",
    "\t",
    "\r\n",
    ":",
    ": ",
    " #",
    "-",
    "'",
    "\"",
    "\\",
    "<",
    "&",
    "{",
    "}",
    "[",
    ",",
    "*",
    "%",
    "1",
    "true",
    "é",
    "日本",
    "😀",
    "\u{a0}",
    "\u{2028}",
    "\u{1}",
    "\u{1b}",
    "\u{0}",
    "---",
    "|",
    "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
];

pub fn text(random: &mut Random) -> String {
    random.text(&PIECES, 7)
}

pub fn quoted(text: &str) -> String {
    serde_json::to_string(text).unwrap().replace('\u{2028}', "\\L")
}

/// Any value, for a place in a block mapping.
pub fn value(random: &mut Random) -> String {
    if random.one_in(2) { random.pick(&PLAIN).to_owned() } else { quoted(&text(random)) }
}
