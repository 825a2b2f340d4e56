//! Edits of files as a diff that `git apply` takes.

use std::path::Path;

use similar::{ChangeTag, TextDiff};

use super::sanitizer::Sanitizer;
use crate::diagnostic::SourceFile;
use crate::source::Edit;

const CONTEXT_LINES: usize = 3;

/// `base` is the folder that paths start from.
pub fn of(edit: &Edit, base: &Path, sanitizer: &Sanitizer) -> String {
    let relative = edit.path.strip_prefix(base).unwrap_or(&edit.path);
    let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
    let [old_name, new_name] = ["a", "b"].map(|side| quoted(&format!("{side}/{}", parts.join("/"))));
    let mut text = format!("diff --git {old_name} {new_name}\n");
    text += &match (&edit.before, &edit.after) {
        (None, _) => format!("new file mode 100644\n--- /dev/null\n+++ {new_name}\n"),
        (_, None) => format!("deleted file mode 100644\n--- {old_name}\n+++ /dev/null\n"),
        _ => format!("--- {old_name}\n+++ {new_name}\n"),
    };
    text + &hunks(edit.before.as_deref().unwrap_or_default(), edit.after.as_deref().unwrap_or_default(), sanitizer)
}

/// As Git writes a path that is not plain.
fn quoted(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\"\\".contains(&byte);
    if path.bytes().all(is_plain) {
        return path.to_owned();
    }
    let escape = |byte: u8| if is_plain(byte) { char::from(byte).to_string() } else { format!("\\{byte:03o}") };
    format!("\"{}\"", path.bytes().map(escape).collect::<String>())
}

fn hunks(before: &str, after: &str, sanitizer: &Sanitizer) -> String {
    let file = SourceFile::new("", before);
    let line_starts: Vec<usize> = std::iter::once(0).chain(before.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let diff = TextDiff::from_lines(before, after);
    let mut text = String::new();
    for group in diff.grouped_ops(CONTEXT_LINES) {
        let all: Vec<_> = group.iter().flat_map(|operation| diff.iter_changes(operation)).collect();
        let is_context = |line: &similar::Change<&str>| line.tag() == ChangeTag::Equal;
        let may_be_shown = |line: &&similar::Change<&str>| {
            let start = line.old_index().and_then(|index| line_starts.get(index)).copied().unwrap_or(0);
            file.mark(start).place().excerpt.is_some() && !sanitizer.secrets().are_in(line.value())
        };
        let first_change = all.iter().position(|line| !is_context(line)).unwrap_or(0);
        let changes_end = all.iter().rposition(|line| !is_context(line)).map_or(0, |last| last + 1);
        let start = first_change - all[..first_change].iter().rev().take_while(may_be_shown).count();
        // Git takes a hunk with no line after it to be at the end of the file.
        let end = all.len().min(changes_end + all[changes_end..].iter().take_while(may_be_shown).count().max(1));
        let lines = &all[start..end];
        let range = |first: usize, absent: ChangeTag| {
            let length = lines.iter().filter(|line| line.tag() != absent).count();
            format!("{},{length}", first + start + usize::from(length > 0))
        };
        let old_range = range(group[0].old_range().start, ChangeTag::Insert);
        text += &format!("@@ -{old_range} +{} @@\n", range(group[0].new_range().start, ChangeTag::Delete));
        for line in lines {
            let is_secret = is_context(line) && !may_be_shown(&line);
            let content = if is_secret { sanitizer.plain(line.value()) } else { line.value().to_owned() };
            let ending = if line.missing_newline() { "\n\\ No newline at end of file\n" } else { "" };
            text += &format!("{}{content}{ending}", line.tag());
        }
    }
    text
}
