//! The order in which Go's YAML writers put the keys of a mapping: `a2` comes before `a10`.

use super::node::{Node, Scalar};

pub(super) fn is_sorted(entries: &[(Scalar, Node)]) -> bool {
    entries.windows(2).all(|pair| precedes(&pair[0].0.text, &pair[1].0.text))
}

/// A stable merge sort. The order is not transitive for some keys with leading zeros, and the
/// standard library's sort may panic on such a comparison.
pub(super) fn sort(mut entries: Vec<(Scalar, Node)>) -> Vec<(Scalar, Node)> {
    if entries.len() <= 16 {
        insertion_sort(&mut entries);
        return entries;
    }
    let mut merged = Vec::with_capacity(entries.len());
    let mut right = sort(entries.split_off(entries.len() / 2)).into_iter().peekable();
    for entry in sort(entries) {
        while let Some(earlier) = right.next_if(|(key, _)| precedes(&key.text, &entry.0.text)) {
            merged.push(earlier);
        }
        merged.push(entry);
    }
    merged.extend(right);
    merged
}

fn insertion_sort(entries: &mut [(Scalar, Node)]) {
    for next in 1..entries.len() {
        let mut place = next;
        while place > 0 && precedes(&entries[next].0.text, &entries[place - 1].0.text) {
            place -= 1;
        }
        entries[place..=next].rotate_right(1);
    }
}

/// The first characters that differ decide: letters come after all others, and digits are compared
/// as the numbers that they start.
fn precedes(a: &str, b: &str) -> bool {
    let common_bytes = a.bytes().zip(b.bytes()).take_while(|(x, y)| x == y).count();
    let (common, a_rest) = a.split_at(a.floor_char_boundary(common_bytes));
    let b_rest = &b[common.len()..];
    let (Some(x), Some(y)) = (a_rest.chars().next(), b_rest.chars().next()) else {
        return a.len() < b.len();
    };
    match (x.is_alphabetic(), y.is_alphabetic()) {
        (true, true) => x < y,
        (true, false) => false,
        (false, true) => true,
        (false, false) => {
            // A zero in the middle of a number counts, where a leading one does not.
            let is_inner_zero = (x == '0' || y == '0')
                && common.bytes().rev().take_while(u8::is_ascii_digit).any(|digit| digit != b'0');
            let carried = i64::from(is_inner_zero);
            (Number::at_start(a_rest, carried), x) < (Number::at_start(b_rest, carried), y)
        }
    }
}

/// Ordered by value, and then by length.
#[derive(PartialEq, PartialOrd)]
struct Number {
    value: i64,
    digits: usize,
}

impl Number {
    /// `carried` stands for the digits before `text`. The value overflows as it does in Go.
    fn at_start(text: &str, carried: i64) -> Self {
        let mut number = Self { value: carried, digits: 0 };
        for digit in text.bytes().take_while(u8::is_ascii_digit) {
            number.value = number.value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
            number.digits += 1;
        }
        number
    }
}
