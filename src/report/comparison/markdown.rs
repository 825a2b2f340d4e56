//! A comparison as a comment for a pull request. All that users wrote stands in code, where it cannot
//! format, link or mention anything.

use similar::ChangeTag;

use super::details::{self, Block};
use super::{Line, Span, summary};
use crate::diagnostic::count;
use crate::report::sanitizer::Sanitizer;
use crate::review::compare::Comparison;
use crate::source::Commit;

/// GitHub takes 65,536 characters. This counts bytes, and leaves room for a workflow's own words.
const MOST_BYTES: usize = 60_000;

// With these, no part can crowd out the others.
const MOST_SECTION_BYTES: usize = 4_000;
const MOST_OBJECT_BYTES: usize = 8_000;
const LONGEST_TEXT: usize = 300;

pub fn comment(comparison: &Comparison, base: Option<&Commit>, sanitizer: &Sanitizer) -> String {
    let mut text = format!("### {}\n", prose(&summary::headline(comparison, base), sanitizer));
    for section in summary::sections(comparison) {
        let items = section.lines.iter().map(|line| format!("- {}\n", prose(line, sanitizer)));
        text += &format!("\n**{}**\n\n", section.title);
        text += &within(MOST_SECTION_BYTES, items, |more| format!("- and {more} more\n"));
    }
    let objects = details::blocks(comparison).map(|block| object(&block, sanitizer));
    let left_out = |more| {
        format!(
            "\nThe differences of {} do not fit here. `kubectl kustomize-watch diff --base` has all.\n",
            count(more, "more object")
        )
    };
    let objects = within(MOST_BYTES.saturating_sub(text.len()), objects, left_out);
    if !objects.is_empty() {
        text += &format!("\n<details open><summary>Differences</summary>\n{objects}\n</details>\n");
    }
    text
}

/// The first of `parts` that fit, and then what `rest` says of the number of the others.
fn within(most_bytes: usize, mut parts: impl Iterator<Item = String>, rest: impl Fn(usize) -> String) -> String {
    let mut text = String::new();
    while let Some(part) = parts.next() {
        if text.len() + part.len() > most_bytes {
            return text + &rest(1 + parts.count());
        }
        text += &part;
    }
    text
}

fn object(block: &Block, sanitizer: &Sanitizer) -> String {
    let heading = prose(&block.heading, sanitizer);
    if block.rows.is_empty() {
        return format!("\n{heading}\n");
    }
    let texts = Vec::from_iter(block.rows.iter().map(|row| sanitizer.for_terminal(&row.text)));
    let rows = block.rows.iter().enumerate().map(|(position, row)| {
        let counterpart = match row.tag {
            ChangeTag::Delete => texts.get(position + 1),
            ChangeTag::Insert => position.checked_sub(1).map(|earlier| &texts[earlier]),
            ChangeTag::Equal => None,
        };
        format!("{} {}\n", row.tag, cut(from_difference(&texts[position], counterpart.map_or("", String::as_str))))
    });
    let rows = within(MOST_OBJECT_BYTES, rows, |more| format!("  … and {}\n", count(more, "more line")));
    let fence = fence_for(&rows, 3);
    format!("\n{heading}\n\n{fence}diff\n{rows}{fence}\n")
}

fn prose(line: &Line, sanitizer: &Sanitizer) -> String {
    let span = |span: &Span| match span {
        Span::Words(words) => words.clone(),
        Span::Alarm(words) => format!("⚠️ **{words}**"),
        Span::Name(name) => code(&cut(sanitizer.names_for_terminal(name))),
        Span::Message(message) => code(&cut(sanitizer.for_terminal(message))),
    };
    line.0.iter().map(span).collect()
}

/// `text` has no line break.
fn code(text: &str) -> String {
    let fence = fence_for(text, 1);
    let padding = if text.is_empty() || fence.len() > 1 { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// More backticks than `text` has in a row.
fn fence_for(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

/// A line that is too long starts shortly before it differs from `other`.
fn from_difference(text: &str, other: &str) -> String {
    const CONTEXT: usize = 40;
    let shared = text.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    if shared + CONTEXT < LONGEST_TEXT || shared == other.len().max(text.len()) {
        return text.to_owned();
    }
    format!("  …{}", &text[text.floor_char_boundary(shared - CONTEXT)..])
}

fn cut(mut text: String) -> String {
    if text.len() > LONGEST_TEXT {
        text.truncate(text.floor_char_boundary(LONGEST_TEXT));
        text.push('…');
    }
    text
}
