//! The dates and times that Go's YAML libraries read: `2024-01-02`, `2024-01-02 3:04:05`, and
//! `2024-01-02T03:04:05.6+07:00`.

use std::ops::RangeInclusive;

use jiff::civil::{Date, Time};

pub(super) fn is_valid(text: &str) -> bool {
    json_text(text).is_some()
}

/// The text that Go's JSON gives the time; `None` if it is not one.
pub(super) fn json_text(text: &str) -> Option<String> {
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let (date, rest) = text.split_at(text.find(['T', 't', ' ']).unwrap_or(text.len()));
    let date = parse_date(date)?;
    if rest.is_empty() {
        return Some(format!("{date}T00:00:00Z"));
    }
    // After a space there is no zone, and after a `T` there must be one.
    let (clock, zone) = match rest.strip_prefix(' ') {
        Some(clock) => (clock.trim_start_matches(' '), "Z"),
        None => rest[1..].split_at(rest[1..].find(['Z', '+', '-'])?),
    };
    let zone = parse_zone(zone)?;
    let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
    if fraction.is_empty() || !is_digits(fraction) {
        return None;
    }
    let time = parse_time(clock)?;
    // Go keeps nanoseconds, and prints no zeros at the end.
    let fraction = fraction[..fraction.len().min(9)].trim_end_matches('0');
    let dot = if fraction.is_empty() { "" } else { "." };
    Some(format!("{date}T{time}{dot}{fraction}{zone}"))
}

fn parse_date(text: &str) -> Option<Date> {
    let mut parts = text.splitn(3, '-');
    let year = number(parts.next()?, 4..=4)?;
    let month = number(parts.next()?, 1..=2)?;
    let day = number(parts.next()?, 1..=2)?;
    Date::new(year, month, day).ok()
}

fn parse_time(text: &str) -> Option<Time> {
    let mut parts = text.splitn(3, ':');
    let hour = number(parts.next()?, 1..=2)?;
    let minute = number(parts.next()?, 1..=2)?;
    let second = number(parts.next()?, 1..=2)?;
    Time::new(hour, minute, second, 0).ok()
}

/// The zone as Go prints it.
fn parse_zone(text: &str) -> Option<&str> {
    if matches!(text, "Z" | "+00:00" | "-00:00") {
        return Some("Z");
    }
    let (hours, minutes) = text.strip_prefix(['+', '-'])?.split_once(':')?;
    let hours: u8 = number(hours, 2..=2)?;
    let minutes: u8 = number(minutes, 2..=2)?;
    if hours <= 24 && minutes <= 60 { Some(text) } else { None }
}

fn number<T: std::str::FromStr>(text: &str, digits: RangeInclusive<usize>) -> Option<T> {
    if !digits.contains(&text.len()) || !is_digits(text) {
        return None;
    }
    text.parse().ok()
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
