//! What each form of `${…}` does to a value.

use super::expression::{End, Occurrence, Operator};

/// `Err` says why Flux could not compute it either. It never holds a part of the value.
pub fn apply(operator: Operator, value: &str, arguments: &[String]) -> Result<String, &'static str> {
    let first = arguments.first().map_or("", String::as_str);
    Ok(match operator {
        Operator::Default if value.is_empty() => first.to_owned(),
        Operator::Value | Operator::Default => value.to_owned(),
        Operator::Length => value.len().to_string(),
        Operator::Case { upper, all } => value
            .chars()
            .enumerate()
            .map(|(index, c)| if all || index == 0 { change_case(c, upper) } else { c })
            .collect(),
        Operator::Substring => substring(value, first, arguments.get(1))?.to_owned(),
        Operator::Trim { end: End::Front, longest } => {
            trim(value.chars().collect(), first.chars().collect(), longest).collect()
        }
        // Flux turns the value and the pattern round, so a class such as [0-9] never matches here.
        Operator::Trim { end: End::Back, longest } => {
            trim(value.chars().rev().collect(), first.chars().rev().collect(), longest).rev().collect()
        }
        // What is searched for is plain text, not a pattern.
        Operator::Replace(occurrence) => match (occurrence, arguments.get(1).map(String::as_str)) {
            (Occurrence::First, new) => value.replacen(first, new.unwrap_or(""), 1),
            (Occurrence::All, new) => replace_all(value, first, new.unwrap_or(""))?,
            (Occurrence::At(_), None) => value.to_owned(),
            (Occurrence::At(End::Front), Some(new)) => {
                value.strip_prefix(first).map_or_else(|| value.to_owned(), |rest| format!("{new}{rest}"))
            }
            (Occurrence::At(End::Back), Some(new)) => {
                value.strip_suffix(first).map_or_else(|| value.to_owned(), |rest| format!("{rest}{new}"))
            }
        },
    })
}

fn replace_all(value: &str, old: &str, new: &str) -> Result<String, &'static str> {
    let growth = value.matches(old).count().saturating_mul(new.len());
    if growth as u64 > crate::limits::FILE_BYTES { Err("the result is too large") } else { Ok(value.replace(old, new)) }
}

/// Go maps each character to one character, so `ß` has no capital.
fn change_case(c: char, upper: bool) -> char {
    let changed: Vec<char> = if upper { c.to_uppercase().collect() } else { c.to_lowercase().take(1).collect() };
    if let [one] = changed[..] { one } else { c }
}

/// Positions count bytes. An argument that is not a number leaves the value whole.
fn substring<'a>(value: &'a str, position: &str, length: Option<&String>) -> Result<&'a str, &'static str> {
    let (Ok(position), Ok(length)) = (position.parse::<isize>(), length.map(|text| text.parse::<isize>()).transpose())
    else {
        return Ok(value);
    };
    let start = if position < 0 { value.len().saturating_add_signed(position) } else { position.unsigned_abs() };
    let end = length.map_or(usize::MAX, |length| start.saturating_add_signed(length));
    if length.is_some_and(|length| length < 0)
        && (end < value.len() || value.is_empty() && start < length.unwrap_or(0).unsigned_abs())
    {
        return Err("Flux cannot take a negative length");
    }
    value.get(start.min(value.len())..end.min(value.len())).ok_or("it would cut a character in two")
}

/// `value` less its shortest or longest start that matches `pattern`. The empty start never does.
fn trim(value: Vec<char>, pattern: Vec<char>, longest: bool) -> impl DoubleEndedIterator<Item = char> {
    // matched[n] tells whether the pattern so far matches the first n characters.
    let mut matched = vec![false; value.len() + 1];
    matched[0] = true;
    let mut rest = pattern.as_slice();
    while !rest.is_empty() {
        if let ['*', after @ ..] = rest {
            let first = matched.iter().position(|matches| *matches).unwrap_or(matched.len());
            matched[first..].fill(true);
            rest = after;
        } else {
            let class = Class::read(&mut rest);
            for end in (0..matched.len()).rev() {
                matched[end] =
                    end > 0 && matched[end - 1] && class.as_ref().is_some_and(|class| class.has(value[end - 1]));
            }
        }
    }
    let mut lengths = (1..matched.len()).filter(|length| matched[*length]);
    value.into_iter().skip(if longest { lengths.next_back() } else { lengths.next() }.unwrap_or(0))
}

/// The characters that one place of a pattern accepts.
struct Class {
    ranges: Vec<(char, char)>,
    negated: bool,
}

impl Class {
    /// Takes one from the front of `pattern`; `None` if it is malformed, and so matches nothing.
    fn read(pattern: &mut &[char]) -> Option<Self> {
        let next = |pattern: &mut &[char]| pattern.split_off_first().copied();
        let only = |c| Some(Self { ranges: vec![(c, c)], negated: false });
        match next(pattern)? {
            '?' => return Some(Self { ranges: Vec::new(), negated: true }),
            '\\' => return only(next(pattern)?),
            '[' => {}
            c => return only(c),
        }
        let skip = |pattern: &mut &[char], c| pattern.first() == Some(&c) && next(pattern).is_some();
        let bound = |pattern: &mut &[char]| match next(pattern)? {
            '-' | ']' => None,
            '\\' => next(pattern),
            c => Some(c),
        };
        let mut class = Self { ranges: Vec::new(), negated: skip(pattern, '^') };
        while class.ranges.is_empty() || !skip(pattern, ']') {
            let low = bound(pattern)?;
            class.ranges.push((low, if skip(pattern, '-') { bound(pattern)? } else { low }));
        }
        Some(class)
    }

    fn has(&self, c: char) -> bool {
        self.ranges.iter().any(|(low, high)| (*low..=*high).contains(&c)) != self.negated
    }
}
