//! Adding the patch file to a kustomization's `transformers`, and taking it out, with every other byte kept.
//!
//! YAML has too many forms to tell the right place by rule. So each place is tried in turn, and the
//! first is taken after which the file reads as it should.

use crate::diagnostic::{Mark, SourceFile};
use crate::flux::RESTARTS_FILE;
use crate::yaml::decode::read_config;
use crate::yaml::{self, Dialect, Node};

const FIELD: &str = "transformers";
const BYTE_ORDER_MARK: &str = "\u{FEFF}";

/// What a kustomization says, as far as an edit must keep it.
#[derive(PartialEq)]
struct Meaning {
    others: Node,
    entries: Vec<Node>,
    documents: usize,
}

impl Meaning {
    fn of(text: &str) -> Option<Self> {
        let file = SourceFile::new("", text);
        let mut others = read_config(&file).ok()?;
        let entries = others.make_map().remove(FIELD).unwrap_or_default().items().to_vec();
        let documents = yaml::parse(&file, Dialect::Config).ok()?.into_iter().skip(1);
        Some(Self { others, entries, documents: documents.filter(|document| !document.is_null()).count() })
    }
}

fn is_ours(entry: &Node) -> bool {
    entry.text().trim_start_matches("./") == RESTARTS_FILE
}

/// `None` if no place is found. A text that has the entry stays as it is.
pub fn with_entry(text: &str) -> Option<String> {
    edited(text, |body, wanted| {
        if wanted.entries.iter().any(is_ours) {
            return vec![body.to_owned()];
        }
        wanted.entries.push(Node::string(RESTARTS_FILE));
        insertions(body).into_iter().map(|(at, new)| [&body[..at], &new, &body[at..]].concat()).collect()
    })
}

pub fn without_entry(text: &str) -> Option<String> {
    edited(text, |body, wanted| {
        wanted.entries.retain(|entry| !is_ours(entry));
        removals(body)
    })
}

/// `candidates` changes the meaning to the one that is wanted, and gives the texts that may have it.
fn edited(text: &str, candidates: impl FnOnce(&str, &mut Meaning) -> Vec<String>) -> Option<String> {
    let body = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    let mut wanted = Meaning::of(body)?;
    let candidates = candidates(body, &mut wanted);
    let found = candidates.into_iter().find(|candidate| Meaning::of(candidate).as_ref() == Some(&wanted))?;
    Some(text[..text.len() - body.len()].to_owned() + &found)
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |found| found + 1)
}

/// Offsets, each with the text to put there.
fn insertions(text: &str) -> Vec<(usize, String)> {
    let top = yaml::parse_one(&SourceFile::new("", text), Dialect::Config).unwrap_or_default();
    let offset = |mark: Option<&Mark>| mark.map_or(0, |mark| mark.offset());
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let after = |from: usize, wanted: char| text.match_indices(wanted).map(|(at, _)| at).filter(move |at| *at >= from);
    let last_key = offset(top.entries().last().and_then(|(key, _)| key.mark.as_ref()));
    let indent = " ".repeat(last_key - line_start(text, last_key));
    let own_key = top.entries().iter().find(|(key, _)| key.text == FIELD);
    let item = dash_after(text, offset(own_key.and_then(|(key, _)| key.mark.as_ref()))) + RESTARTS_FILE;
    let mut places = Vec::new();
    let Some((key, list)) = own_key else {
        let block = format!("{indent}{FIELD}:{newline}{item}{newline}");
        if text.is_empty() || text.ends_with('\n') {
            places.push((text.len(), block.clone()));
        }
        places.push((line_start(text, last_key), block));
        places.push((last_key, format!("\"{FIELD}\": [\"{RESTARTS_FILE}\"], ")));
        return places;
    };
    let from = offset(list.items().last().map_or(key.mark.as_ref(), Node::mark));
    places.extend(after(from, '\n').map(|end| (end + 1, format!("{item}{newline}"))));
    places.push((text.len(), format!("{newline}{item}")));
    for separator in [", ", ""] {
        places.extend(after(from, ']').map(|end| (end, format!("{separator}\"{RESTARTS_FILE}\""))));
    }
    places
}

/// How the first item at or after `from` starts, so that a new one looks like the file's others.
fn dash_after(text: &str, from: usize) -> String {
    let first = text[line_start(text, from)..].lines().find(|line| line.trim_start().starts_with("- "));
    let indent = first.map_or(2, |line| line.len() - line.trim_start().len());
    format!("{}- ", " ".repeat(indent))
}

/// The text less each stretch that may be the entry, the longest first.
fn removals(text: &str) -> Vec<String> {
    let without = |from: usize, to: usize| [&text[..from], &text[to..]].concat();
    let mut texts = Vec::new();
    for (at, _) in text.match_indices(RESTARTS_FILE) {
        let start = line_start(text, at);
        let above = line_start(text, start.saturating_sub(1));
        let is_below_key = text[above..start].trim() == format!("{FIELD}:");
        let is_only_item = |line: &str| line.split('#').next().is_some_and(|line| line.trim().starts_with("- "));
        let line = text[start..].split_inclusive('\n').next().unwrap_or_default();
        if is_only_item(line) {
            let starts = if is_below_key { vec![above, start] } else { vec![start] };
            for from in starts {
                // A file that ended without a line break does so again.
                let from = if line.ends_with('\n') { from } else { text[..from].trim_end_matches(['\r', '\n']).len() };
                texts.push(without(from, start + line.len()));
            }
        }
    }
    texts.push(text.replacen(&format!("\"{FIELD}\": [\"{RESTARTS_FILE}\"], "), "", 1));
    for entry in [format!("\"{RESTARTS_FILE}\""), format!("'{RESTARTS_FILE}'"), RESTARTS_FILE.to_owned()] {
        texts.extend([format!(", {entry}"), format!("{entry}, "), entry].map(|written| text.replacen(&written, "", 1)));
    }
    texts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_entry_comes_and_goes_in_every_style() {
        for (before, after) in [
            ("resources:\n- a\n# end\n", "resources:\n- a\n# end\ntransformers:\n- F\n"),
            ("\u{FEFF}resources:\r\n    - a\r\n", "\u{FEFF}resources:\r\n    - a\r\ntransformers:\r\n    - F\r\n"),
            ("kind: Kustomization\na: |\n  b", "kind: Kustomization\ntransformers:\n  - F\na: |\n  b"),
            ("---\nresources: [a]\n---\n", "---\ntransformers:\n  - F\nresources: [a]\n---\n"),
            ("transformers:\n  - t # why\nresources: [a]\n", "transformers:\n  - t # why\n  - F\nresources: [a]\n"),
            ("transformers:\n- |\n  a: b\n  c: d\n", "transformers:\n- |\n  a: b\n  c: d\n- F\n"),
            ("transformers:\n- t", "transformers:\n- t\n- F"),
            ("transformers: []\nresources: [a]\n", "transformers: [\"F\"]\nresources: [a]\n"),
            ("transformers: ['t]']\n", "transformers: ['t]', \"F\"]\n"),
            ("{\"resources\": [\"a\"]}\n", "{\"transformers\": [\"F\"], \"resources\": [\"a\"]}\n"),
        ] {
            let after = after.replace('F', RESTARTS_FILE);
            assert_eq!(with_entry(before).as_ref(), Some(&after), "{before:?}");
            assert_eq!(with_entry(&after).as_ref(), Some(&after));
            assert_eq!(without_entry(&after).as_deref(), Some(before));
            assert_eq!(without_entry(before).as_deref(), Some(before));
        }
    }
}
