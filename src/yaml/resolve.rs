//! What unquoted text means to Go's YAML libraries, and how Go prints the value.

use super::timestamp;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tag {
    /// Not decided yet: the text and the style will say.
    #[default]
    Open,
    Null,
    Bool,
    Int,
    Float,
    Timestamp,
    Binary,
    Str,
}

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
            if dialect == Dialect::Manifest && timestamp::is_valid(text) {
                Tag::Timestamp
            } else if integer(text).is_some() {
                Tag::Int
            } else if float(text).is_some() {
                Tag::Float
            } else {
                Tag::Str
            }
        }
        // No word with a meaning is longer than `false`.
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
pub(super) fn looks_typed(text: &str) -> bool {
    resolve(text, Dialect::Config) != Tag::Str || timestamp::is_valid(text) || is_sexagesimal(text)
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
    let has_sign = unsigned.len() < text.len();
    if has_sign && i64::try_from(value).is_err() {
        return None;
    }
    Some(value)
}

/// The sign of an infinity is dropped, since JSON refuses both.
pub(super) fn float(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if matches!(unsigned, ".inf" | ".Inf" | ".INF") {
        return Some(f64::INFINITY);
    }
    if matches!(text, ".nan" | ".NaN" | ".NAN") {
        return Some(f64::NAN);
    }
    if text.starts_with('_') {
        return None;
    }
    // After a leading dot Go's own syntax applies, where `_` may only stand between digits.
    let is_digit_at = |index: usize| text.as_bytes().get(index).is_some_and(u8::is_ascii_digit);
    if text.starts_with('.')
        && !text.match_indices('_').all(|(index, _)| is_digit_at(index - 1) && is_digit_at(index + 1))
    {
        return None;
    }
    let text = without_underscores(text);
    let is_decimal = text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E'));
    if !is_decimal {
        return None;
    }
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

/// YAML 1.1's base 60, as in `1:30`. Go never reads it, but quotes it for those who do.
fn is_sexagesimal(text: &str) -> bool {
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let is_below_60 = |part: &str| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    let Some((first, rest)) = whole.split_once(':') else { return false };
    is_digits(first) && is_digits(fraction) && rest.split(':').all(is_below_60)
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
