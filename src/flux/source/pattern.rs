//! A line of `.sourceignore` or `spec.ignore`.
//!
//! It looks like a line of `.gitignore`, but Flux judges each file by its whole path and never rules
//! a folder out first. A pattern holds for a file if it matches the file or any folder above it.

use crate::flux::glob::Glob;
use crate::source::FileType;

const ANY_FOLDERS: &str = "**";

pub struct Pattern {
    /// Set by a leading `!`.
    pub keeps: bool,
    only_folders: bool,
    /// With no slash before its end, it matches a name at any depth.
    is_anchored: bool,
    parts: Vec<Glob>,
}

pub fn parse(text: &str) -> Vec<Pattern> {
    text.lines().filter(|line| !line.starts_with('#') && !line.trim().is_empty()).map(Pattern::new).collect()
}

impl Pattern {
    pub fn new(line: &str) -> Self {
        let text = line.strip_prefix('!').unwrap_or(line);
        let text = if text.ends_with("\\ ") { text } else { text.trim_end_matches(' ') };
        let body = text.strip_suffix('/').unwrap_or(text);
        Self {
            keeps: line.starts_with('!'),
            only_folders: text.ends_with('/'),
            is_anchored: body.contains('/'),
            parts: body.split('/').filter(|part| !part.is_empty()).map(Glob::new).collect(),
        }
    }

    /// `names` are the parts of a path, from the folder that the pattern is written for.
    pub fn holds_for(&self, names: &[&str], file_type: FileType) -> bool {
        let Some(length) = self.matched_length(names) else { return false };
        let matches_a_folder = length < names.len() || file_type == FileType::Folder;
        matches_a_folder || !self.only_folders
    }

    /// How many of `names` the match takes.
    fn matched_length(&self, names: &[&str]) -> Option<usize> {
        let mut length = 0;
        let mut may_skip = !self.is_anchored;
        for part in &self.parts {
            if self.is_anchored
                && let Glob::Other(text) = part
                && text.contains(ANY_FOLDERS)
            {
                if text != ANY_FOLDERS {
                    return None;
                }
                may_skip = true;
                continue;
            }
            // Flux takes the first name that fits, and does not come back to try a later one.
            let skipped = names[length..].iter().position(|name| part.matches(name))?;
            if skipped > 0 && !may_skip {
                return None;
            }
            length += skipped + 1;
            may_skip = false;
        }
        (length > 0).then_some(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_holds_for_a_file_through_any_folder_above_it() {
        for (line, path, expected) in [
            ("*.md", "a/b.md", true),
            ("docs", "a/docs/b.yaml", true),
            ("docs/", "a/docs", false),
            ("docs/", "a/docs/b.yaml", true),
            ("/docs", "a/docs/b.yaml", false),
            ("/*", "a/b/c.yaml", true),
            ("a/*.yaml", "a/b/c.yaml", false),
            ("a/**/c.yaml", "a/b/b/c.yaml", true),
            ("a/**/c.yaml", "a/c.yaml", true),
            ("a/**", "a/b.yaml", true),
            ("**/b/c", "b/x/b/c", false),
            ("a/**.yaml", "a/b.yaml", false),
            ("b.yaml  ", "b.yaml", true),
            ("[", "[", false),
            ("/", "a", false),
        ] {
            let names: Vec<&str> = path.split('/').collect();
            assert_eq!(Pattern::new(line).holds_for(&names, FileType::File), expected, "{line} and {path}");
        }
    }
}
