//! Differences as a unified diff.

use console::style;
use similar::{ChangeTag, TextDiff};

use super::text::safe;
use crate::change::{Difference, Key};

pub fn unified(difference: &Difference) -> String {
    let Difference { key, replaces, before, after } = difference;
    let old = match replaces {
        _ if before.is_empty() => "/dev/null".to_owned(),
        Some(name) => key.with_name(name).to_string(),
        None => key.to_string(),
    };
    let mut text = format!(
        "{}\n{}\n",
        style(format!("--- {}", safe(&old))).bold(),
        style(format!("+++ {}", safe(&key.to_string()))).bold()
    );
    let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(before, after);
    for hunk in diff.unified_diff().iter_hunks() {
        text += &format!("{}\n", style(hunk.header()).cyan());
        for change in hunk.iter_changes() {
            let line = style(format!("{}{}", change.tag(), safe(change.value().trim_end_matches('\n'))));
            text += &format!(
                "{}\n",
                match change.tag() {
                    ChangeTag::Delete => line.red(),
                    ChangeTag::Insert => line.green(),
                    ChangeTag::Equal => line,
                }
            );
        }
    }
    text
}

pub fn pruned(key: &Key) -> String {
    format!("{}\n{}\n", style(format!("--- {}", safe(&key.to_string()))).bold(), style("+++ /dev/null (pruned)").bold())
}
