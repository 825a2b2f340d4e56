//! Go's patterns, for names of files and for `${NAME#pattern}` and its kin: `*`, `?`, classes such as `[^a-z]`, and `\`.

use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::str::Chars;

type Pattern<'a> = Peekable<Chars<'a>>;

/// A pattern for whole names. Each file of a repository is held against dozens, nearly all of the first two kinds.
pub enum Glob {
    Name(String),
    /// What follows a `*`.
    Ending(String),
    Other(String),
}

impl Glob {
    pub fn new(pattern: &str) -> Self {
        let is_literal = |text: &str| !text.contains(['*', '?', '[', '\\']);
        match pattern.strip_prefix('*') {
            Some(ending) if is_literal(ending) => Self::Ending(ending.into()),
            None if is_literal(pattern) => Self::Name(pattern.into()),
            _ => Self::Other(pattern.into()),
        }
    }

    pub fn matches(&self, name: &str) -> bool {
        match self {
            Self::Name(only) => name == only,
            Self::Ending(ending) => name.ends_with(ending),
            Self::Other(pattern) => matching_starts(name, pattern).last() == Some(&name.chars().count()),
        }
    }
}

/// The lengths, in characters, of the starts of `value` that match `pattern`, from the shortest.
/// The empty start is not among them, and a malformed pattern matches nothing.
pub fn matching_starts(value: &str, pattern: &str) -> Vec<usize> {
    let value: Vec<char> = value.chars().collect();
    let mut pattern = pattern.chars().peekable();
    // matched[n] tells whether the pattern so far matches the first n characters.
    let mut matched = vec![false; value.len() + 1];
    matched[0] = true;
    while pattern.peek().is_some() {
        if take(&mut pattern, '*') {
            if let Some(shortest) = matched.iter().position(|matches| *matches) {
                matched[shortest..].fill(true);
            }
            continue;
        }
        let Some(class) = Class::read(&mut pattern) else { return Vec::new() };
        for (index, c) in value.iter().enumerate().rev() {
            matched[index + 1] = matched[index] && class.has(*c);
        }
        matched[0] = false;
    }
    (1..matched.len()).filter(|length| matched[*length]).collect()
}

/// Passes over `wanted` if it comes next, and says whether it did.
fn take(pattern: &mut Pattern<'_>, wanted: char) -> bool {
    pattern.next_if_eq(&wanted).is_some()
}

/// The characters that one place of a pattern accepts.
enum Class {
    Any,
    Only(char),
    Among(Vec<RangeInclusive<char>>),
    NotAmong(Vec<RangeInclusive<char>>),
}

impl Class {
    /// Takes one from the front of `pattern`; `None` if it is malformed.
    fn read(pattern: &mut Pattern<'_>) -> Option<Self> {
        match pattern.next()? {
            '?' => Some(Self::Any),
            '\\' => pattern.next().map(Self::Only),
            '[' if take(pattern, '^') => read_ranges(pattern).map(Self::NotAmong),
            '[' => read_ranges(pattern).map(Self::Among),
            c => Some(Self::Only(c)),
        }
    }

    fn has(&self, c: char) -> bool {
        match self {
            Self::Any => true,
            Self::Only(only) => c == *only,
            Self::Among(ranges) => ranges.iter().any(|range| range.contains(&c)),
            Self::NotAmong(ranges) => !ranges.iter().any(|range| range.contains(&c)),
        }
    }
}

/// One range or more, and the closing bracket.
fn read_ranges(pattern: &mut Pattern<'_>) -> Option<Vec<RangeInclusive<char>>> {
    let mut ranges = Vec::new();
    loop {
        let low = read_bound(pattern)?;
        let high = if take(pattern, '-') { read_bound(pattern)? } else { low };
        ranges.push(low..=high);
        if take(pattern, ']') {
            return Some(ranges);
        }
    }
}

fn read_bound(pattern: &mut Pattern<'_>) -> Option<char> {
    match pattern.next()? {
        '-' | ']' => None,
        '\\' => pattern.next(),
        c => Some(c),
    }
}
