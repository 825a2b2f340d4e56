//! Small pieces of wording, and the one place where users' text is made safe for a terminal.

use std::time::Duration;

/// `text` with control characters, and those that reorder a line, written out as escapes.
pub fn safe(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .flat_map(|c| c.escape_default().filter(move |_| is_unsafe(c)).chain((!is_unsafe(c)).then_some(c)))
        .collect()
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn duration(time: Duration) -> String {
    match time.as_millis() {
        millis @ ..1000 => format!("{millis} ms"),
        1000..60_000 => format!("{:.1} s", time.as_secs_f64()),
        _ => format!("{} min {} s", time.as_secs() / 60, time.as_secs() % 60),
    }
}

/// The first few of `names`, and how many more there are.
pub fn some_of(names: &[String], most: usize) -> String {
    match names.len().saturating_sub(most) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names[..most].join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_what_a_terminal_would_obey() {
        assert_eq!(safe("a\x1b[2J\r\n\u{9b}\u{202e}é\\"), "a\\u{1b}[2J\\r\\n\\u{9b}\\u{202e}é\\");
    }
}
