//! What unquoted text means to Go's YAML libraries, and how Go prints the value.

use super::node::Tag;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Resources and strategic-merge patches (go-yaml v3): `yes` is a string, a date is a time.
    Manifest,
    /// Kustomizations, JSON patches and substituted text (go-yaml v2): `yes` is true, a date is a
    /// string, and the last of two equal keys wins.
    Config,
}

/// The tag of an unquoted scalar.
pub fn resolve(text: &str, dialect: Dialect) -> Tag {
    match text.as_bytes().first() {
        None => Tag::Null,
        Some(b'0'..=b'9' | b'+' | b'-' | b'.') => {
            if dialect == Dialect::Manifest && timestamp(text).is_some() {
                Tag::Timestamp
            } else if integer(text).is_some() {
                Tag::Int
            } else if float(text).is_some() {
                Tag::Float
            } else {
                Tag::Str
            }
        }
        Some(_) if text.len() > 5 => Tag::Str,
        Some(_) => match text {
            "~" | "null" | "Null" | "NULL" => Tag::Null,
            "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => Tag::Bool,
            _ if dialect == Dialect::Config && boolean(text).is_some() => Tag::Bool,
            _ => Tag::Str,
        },
    }
}

/// Whether go-yaml v2 quotes this string to keep it from being read as something else.
pub fn looks_typed(text: &str) -> bool {
    resolve(text, Dialect::Config) != Tag::Str || timestamp(text).is_some() || is_sexagesimal(text)
}

pub(super) fn boolean(text: &str) -> Option<bool> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Some(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

fn without_underscores(text: &str) -> std::borrow::Cow<'_, str> {
    if text.contains('_') { text.replace('_', "").into() } else { text.into() }
}

/// An integer that fits 64 bits, signed or not. A leading zero means octal.
pub(super) fn integer(text: &str) -> Option<i128> {
    if text.starts_with(['_', '.']) {
        return None;
    }
    let text = without_underscores(text);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let value = if text.starts_with('-') { -magnitude } else { magnitude };
    (unsigned.len() == text.len() || i64::try_from(value).is_ok()).then_some(value)
}

pub(super) fn float(text: &str) -> Option<f64> {
    match text.strip_prefix(['+', '-']).unwrap_or(text) {
        ".inf" | ".Inf" | ".INF" => return Some(f64::INFINITY),
        ".nan" | ".NaN" | ".NAN" if text.starts_with('.') => return Some(f64::NAN),
        _ => {}
    }
    // After a leading dot Go's own syntax applies, where `_` may only stand between digits.
    let is_between_digits =
        |(index, _)| [index - 1, index + 1].iter().all(|&i| text.as_bytes().get(i).is_some_and(u8::is_ascii_digit));
    if text.starts_with('_') || text.starts_with('.') && !text.match_indices('_').all(is_between_digits) {
        return None;
    }
    let text = without_underscores(text);
    let is_decimal = text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E'));
    text.parse().ok().filter(|value: &f64| is_decimal && value.is_finite())
}

/// YAML 1.1's base 60, as in `1:30`. Go never reads it, but quotes it for those who do.
fn is_sexagesimal(text: &str) -> bool {
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    whole.split_once(':').is_some_and(|(first, rest)| {
        is_digits(first)
            && is_digits(fraction)
            && rest.split(':').all(|part| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']))
    })
}

/// A date or a time in one of the forms that Go reads, in the form that Go's JSON gives it.
pub(super) fn timestamp(text: &str) -> Option<String> {
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let number = |part: &str, widths: std::ops::RangeInclusive<usize>| {
        (widths.contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit()))
            .then(|| part.parse::<i16>().ok())?
    };
    let small = |part: Option<&str>| i8::try_from(number(part?, 1..=2)?).ok();
    let (date, rest) = text.split_at(text.find(['T', 't', ' ']).unwrap_or(text.len()));
    let mut parts = date.splitn(3, '-');
    let date =
        jiff::civil::Date::new(number(parts.next()?, 4..=4)?, small(parts.next())?, small(parts.next())?).ok()?;
    if rest.is_empty() {
        return Some(format!("{date}T00:00:00Z"));
    }
    let (clock, zone) = match rest.strip_prefix(' ') {
        Some(clock) => (clock.trim_start_matches(' '), "Z"),
        None => rest[1..].split_at(rest[1..].find(['Z', '+', '-'])?),
    };
    let zone = match zone {
        "Z" | "+00:00" | "-00:00" => "Z",
        _ => {
            let (hours, minutes) = zone.strip_prefix(['+', '-'])?.split_once(':')?;
            (number(hours, 2..=2)? <= 24 && number(minutes, 2..=2)? <= 60).then_some(zone)?
        }
    };
    let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
    if fraction.is_empty() || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let mut parts = clock.splitn(3, ':');
    let time = jiff::civil::Time::new(small(parts.next())?, small(parts.next())?, small(parts.next())?, 0).ok()?;
    let fraction = fraction[..fraction.len().min(9)].trim_end_matches('0');
    let dot = if fraction.is_empty() { "" } else { "." };
    Some(format!("{date}T{time}{dot}{fraction}{zone}"))
}

/// The shortest digits that give `value` back, and the power of ten of the first.
fn scientific(value: f64) -> (String, i32) {
    let text = format!("{value:e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.to_owned(), exponent.parse().unwrap_or(0))
}

/// A float as Go's YAML writers and `%v` with a threshold of six digits print it.
pub fn float_text(value: f64) -> String {
    match scientific(value) {
        (_, -4..=5) => value.to_string(),
        (digits, exponent) => format!("{digits}e{exponent:+03}"),
    }
}

/// A float as Go's JSON prints it.
pub(super) fn json_float_text(value: f64) -> String {
    match scientific(value) {
        (_, -6..=20) => value.to_string(),
        (digits, exponent) => format!("{digits}e{exponent:+}"),
    }
}
