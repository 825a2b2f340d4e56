//! The line breaks that a string gains or loses when Go writes it and reads it again.

use super::quoting::fits_block;

const NEXT_LINE: char = '\u{85}';

/// JSON leaves NEL raw, and the YAML reader folds it like a line break inside quotes.
pub(super) fn fold_next_lines(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((line, after)) = rest.split_once(NEXT_LINE) {
        folded += line.trim_end_matches(' ');
        rest = after.trim_start_matches([' ', NEXT_LINE]);
        let empty_lines = after[..after.len() - rest.len()].matches(NEXT_LINE).count();
        push_breaks(&mut folded, empty_lines);
    }
    folded + rest
}

/// The value of a `>` block after go-yaml has written it and read it again; `None` if it is not
/// written as a block, and so stays as it is.
///
/// To keep a line break from folding, the writer doubles it. It should look at the next line to
/// decide, and looks at the first one, so breaks are gained before indented lines or else lost.
pub(super) fn refold(text: &str) -> Option<String> {
    if !fits_block(text) {
        return None;
    }
    let is_indented = |line: &str| line.starts_with(' ');
    let writer_doubles = !is_indented(text.trim_start_matches('\n'));
    let mut result = String::with_capacity(text.len() + 8);
    let mut rest = text;
    while let Some(end) = rest.find('\n') {
        let line = &rest[..end];
        let next = rest[end..].trim_start_matches('\n');
        let mut breaks = rest.len() - end - next.len();
        if !line.is_empty() && !is_indented(line) {
            // The reader folds one break away between two lines that are not indented, and clips
            // the end of the block unless that has empty lines.
            let reader_drops_one = if next.is_empty() { writer_doubles && breaks == 1 } else { !is_indented(next) };
            if writer_doubles {
                breaks += 1;
            }
            if reader_drops_one {
                breaks -= 1;
            }
        }
        result += line;
        push_breaks(&mut result, breaks);
        rest = next;
    }
    Some(result + rest)
}

/// Two lines that folding leaves with no break between them are joined by a space.
fn push_breaks(text: &mut String, count: usize) {
    if count == 0 {
        text.push(' ');
    } else {
        text.extend(std::iter::repeat_n('\n', count));
    }
}
