//! What each form of `${…}` does to a value.

use super::expression::{Case, End, Extent, Occurrence, Operator};
use super::glob;
use crate::limits;

/// `Err` says why Flux could not compute it either. It never holds a part of the value.
pub fn apply(operator: Operator, value: &str, arguments: &[String]) -> Result<String, &'static str> {
    let first = arguments.first().map_or("", String::as_str);
    let second = arguments.get(1).map(String::as_str);
    Ok(match operator {
        Operator::Default if value.is_empty() => first.to_owned(),
        Operator::Value | Operator::Default => value.to_owned(),
        Operator::Length => value.len().to_string(),
        Operator::CaseOfFirst(case) => change_case_of_first(value, case),
        Operator::CaseOfAll(case) => value.chars().map(|c| change_case(c, case)).collect(),
        Operator::Substring => substring(value, first, second)?.to_owned(),
        Operator::Trim(End::Front, extent) => trim_front(value, first, extent),
        // Flux turns the value and the pattern round, so a class such as [0-9] never matches here.
        Operator::Trim(End::Back, extent) => reversed(&trim_front(&reversed(value), &reversed(first), extent)),
        Operator::Replace(Occurrence::First) => value.replacen(first, second.unwrap_or(""), 1),
        Operator::Replace(Occurrence::All) => replace_all(value, first, second.unwrap_or(""))?,
        Operator::Replace(Occurrence::At(end)) => replace_at(end, value, first, second),
    })
}

fn change_case_of_first(value: &str, case: Case) -> String {
    let mut rest = value.chars();
    match rest.next() {
        Some(first) => format!("{}{}", change_case(first, case), rest.as_str()),
        None => String::new(),
    }
}

/// Go maps each character to one character, so `ß` has no capital.
fn change_case(c: char, case: Case) -> char {
    match case {
        Case::Upper if c.to_uppercase().len() > 1 => c,
        Case::Upper => c.to_uppercase().next().unwrap_or(c),
        Case::Lower => c.to_lowercase().next().unwrap_or(c),
    }
}

/// Positions count bytes. An argument that is not a number leaves the value whole.
fn substring<'a>(value: &'a str, position: &str, length: Option<&str>) -> Result<&'a str, &'static str> {
    let Ok(position) = position.parse::<isize>() else { return Ok(value) };
    let start = if position < 0 { value.len().saturating_add_signed(position) } else { position.unsigned_abs() };
    let mut end = value.len();
    if let Some(length) = length {
        let Ok(length) = length.parse::<isize>() else { return Ok(value) };
        // A negative length does no harm only where it still ends at or past the end of the value.
        let wanted_end = start.checked_add_signed(length);
        if length < 0 && wanted_end.is_none_or(|wanted_end| wanted_end < value.len()) {
            return Err("Flux cannot take a negative length");
        }
        end = wanted_end.unwrap_or(usize::MAX).min(value.len());
    }
    value.get(start.min(value.len())..end).ok_or("it would cut a character in two")
}

/// `value` less its shortest or longest start that matches `pattern`. The empty start never does.
fn trim_front(value: &str, pattern: &str, extent: Extent) -> String {
    let lengths = glob::matching_starts(value, pattern);
    let length = match extent {
        Extent::Shortest => lengths.first(),
        Extent::Longest => lengths.last(),
    };
    value.chars().skip(length.copied().unwrap_or(0)).collect()
}

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}

/// In every replacement `old` is plain text, not a pattern.
fn replace_all(value: &str, old: &str, new: &str) -> Result<String, &'static str> {
    let growth = value.matches(old).count().saturating_mul(new.len());
    if growth as u64 > limits::FILE_BYTES {
        return Err("the result is too large");
    }
    Ok(value.replace(old, new))
}

/// With nothing to put in the place of `old`, Flux leaves it there.
fn replace_at(end: End, value: &str, old: &str, new: Option<&str>) -> String {
    let Some(new) = new else { return value.to_owned() };
    let replaced = match end {
        End::Front => value.strip_prefix(old).map(|rest| format!("{new}{rest}")),
        End::Back => value.strip_suffix(old).map(|rest| format!("{rest}{new}")),
    };
    replaced.unwrap_or_else(|| value.to_owned())
}
