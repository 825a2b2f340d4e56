//! Pieces of messages: paths, counts, causes and suggestions.

use std::borrow::Borrow;
use std::ops::Range;
use std::path::Path;

/// These enclose a path in a message. Unicode reserves them for a program's own use.
const PATH_START: char = '\u{FDD0}';
const PATH_END: char = '\u{FDD1}';

/// A path for a message. It is marked as one, so that `report` can show it from the top of the
/// repository, which the layer that writes the message does not know.
pub fn shown(path: &Path) -> String {
    format!("{PATH_START}{}{PATH_END}", path.display())
}

/// `message` with each path that [`shown`] put in it replaced.
pub fn replace_paths(message: &str, replacement: impl Fn(&Path) -> String) -> String {
    let mut replaced = String::with_capacity(message.len());
    let mut rest = message;
    while let Some((before, from_path)) = rest.split_once(PATH_START)
        && let Some((path, after)) = from_path.split_once(PATH_END)
    {
        replaced += before;
        replaced += &replacement(Path::new(path));
        rest = after;
    }
    replaced + rest
}

/// Where the paths are that [`shown`] put in `message`, with their marks.
pub fn path_ranges(message: &str) -> Vec<Range<usize>> {
    let ends = message.match_indices(PATH_END).map(|(end, mark)| end + mark.len());
    message.match_indices(PATH_START).zip(ends).map(|((start, _), end)| start..end).collect()
}

pub fn count(number: usize, noun: &str) -> String {
    if number == 1 { format!("1 {noun}") } else { format!("{number} {noun}s") }
}

/// The first few of `names`, and how many more there are.
pub fn some_of(names: &[impl Borrow<str>], most: usize) -> String {
    match names.len().saturating_sub(most) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names[..most].join(", ")),
    }
}

/// An error and its causes on one line, without the repeats that wrapping adds.
pub fn with_causes(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()) {
        let cause = cause.to_string();
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and nothing this long is a typing mistake.
    if word.len() > 256 {
        return None;
    }
    let word = word.to_lowercase();
    let allowed = (word.chars().count() / 3).max(1);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= 512)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// `did you mean …?` for the nearest candidate.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(word, candidates).map(|candidate| format!("did you mean {candidate}?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_close_words() {
        let fields = ["resources", "replicas", "namespace"];
        assert_eq!(nearest("resorces", fields), Some("resources"));
        assert_eq!(nearest("nmaespace", fields), Some("namespace"));
        assert_eq!(nearest("volumes", fields), None);
    }
}
