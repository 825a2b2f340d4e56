//! Differences as a unified diff.

use std::time::Duration;

use console::style;
use similar::{ChangeTag, TextDiff};

use super::sanitizer::Sanitizer;
use crate::change::{Difference, Key};

/// After this long the diff is still right, but may not be the shortest.
const SEARCH_TIMEOUT: Duration = Duration::from_secs(2);

pub fn unified(differences: &[Difference], pruned: &[Key], sanitizer: &Sanitizer) -> String {
    let mut text = String::new();
    for difference in differences {
        let old_name = match &difference.replaces {
            _ if difference.before.is_empty() => "/dev/null".to_owned(),
            Some(name) => difference.key.with_name(name).to_string(),
            None => difference.key.to_string(),
        };
        let remark = if difference.is_recreation { " (recreated)" } else { "" };
        text += &header(&old_name, &format!("{}{remark}", difference.key), sanitizer);
        text += &hunks(difference, sanitizer);
    }
    for key in pruned {
        text += &header(&key.to_string(), "/dev/null (pruned)", sanitizer);
    }
    text
}

fn header(old_name: &str, new_name: &str, sanitizer: &Sanitizer) -> String {
    let line = |sign: &str, name: &str| style(format!("{sign} {}", sanitizer.for_terminal(name))).bold();
    format!("{}\n{}\n", line("---", old_name), line("+++", new_name))
}

fn hunks(difference: &Difference, sanitizer: &Sanitizer) -> String {
    let diff = TextDiff::configure().timeout(SEARCH_TIMEOUT).diff_lines(&difference.before, &difference.after);
    let mut text = String::new();
    for hunk in diff.unified_diff().iter_hunks() {
        text += &format!("{}\n", style(hunk.header()).cyan());
        for change in hunk.iter_changes() {
            let content = sanitizer.for_terminal(change.value().trim_end_matches('\n'));
            let line = style(format!("{}{content}", change.tag()));
            let coloured = match change.tag() {
                ChangeTag::Delete => line.red(),
                ChangeTag::Insert => line.green(),
                ChangeTag::Equal => line,
            };
            text += &format!("{coloured}\n");
        }
    }
    text
}
