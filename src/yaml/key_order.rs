//! The order in which Go's YAML writers put the keys of a mapping: `a2` comes before `a10`.

use super::node::{Node, Scalar};

pub(super) fn is_sorted(entries: &[(Scalar, Node)]) -> bool {
    entries.windows(2).all(|pair| precedes(&pair[0].0.text, &pair[1].0.text))
}

/// A stable merge sort. The order is not transitive for some keys with leading zeros, and the
/// standard library's sort may panic on such a comparison.
pub(super) fn sort(mut entries: Vec<(Scalar, Node)>) -> Vec<(Scalar, Node)> {
    if entries.len() <= 16 {
        for end in 1..entries.len() {
            let place = entries[..end].iter().rposition(|(key, _)| !precedes(&entries[end].0.text, &key.text));
            entries[place.map_or(0, |index| index + 1)..=end].rotate_right(1);
        }
        return entries;
    }
    let mut merged = Vec::with_capacity(entries.len());
    let mut right = sort(entries.split_off(entries.len() / 2)).into_iter().peekable();
    for entry in sort(entries) {
        merged.extend(std::iter::from_fn(|| right.next_if(|(key, _)| precedes(&key.text, &entry.0.text))));
        merged.push(entry);
    }
    merged.extend(right);
    merged
}

fn precedes(a: &str, b: &str) -> bool {
    let common = a.floor_char_boundary(a.bytes().zip(b.bytes()).take_while(|(x, y)| x == y).count());
    let (Some(x), Some(y)) = (a[common..].chars().next(), b[common..].chars().next()) else {
        return a.len() < b.len();
    };
    match (x.is_alphabetic(), y.is_alphabetic()) {
        (true, true) => x < y,
        (true, false) => false,
        (false, true) => true,
        (false, false) => {
            // A zero in the middle of a number counts, where a leading one does not.
            let in_number = (x == '0' || y == '0')
                && a[..common].bytes().rev().take_while(u8::is_ascii_digit).any(|digit| digit != b'0');
            let number = |rest: &str| {
                let digits = rest.bytes().take_while(u8::is_ascii_digit);
                digits.fold((i64::from(in_number), 0), |(value, length), digit| {
                    (value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0')), length + 1)
                })
            };
            (number(&a[common..]), x) < (number(&b[common..]), y)
        }
    }
}
