//! A text with its quoting undone, so that a secret is found however it was printed.
//!
//! Nothing tells how a text was quoted, or how often, so there is a reading for each way. Spaces and
//! quotation marks are left out of the search altogether: folding and quoting add and remove them.

use std::ops::Range;

/// A server quotes a webhook, which quotes JSON.
const DEEPEST_QUOTING: usize = 3;

pub struct Reading {
    /// With the escapes decoded.
    bytes: Vec<u8>,
    /// Where each byte starts in the text, and then where the text ends.
    origins: Vec<usize>,
    /// The bytes that the search looks at.
    pub essence: Vec<u8>,
    /// Where each of those is in `bytes`.
    positions: Vec<usize>,
}

/// An escape: how many bytes it takes, and what it stands for.
struct Escape {
    length: usize,
    meaning: Vec<u8>,
}

type Decoder = fn(&[u8]) -> Option<Escape>;

pub fn all_of(text: &str) -> Vec<Reading> {
    let mut readings = vec![Reading::new(text.into(), (0..=text.len()).collect())];
    let mut first_of_depth = 0;
    for _ in 0..DEEPEST_QUOTING {
        let shallower = first_of_depth..readings.len();
        first_of_depth = readings.len();
        for position in shallower {
            for decoder in [backslash_escape, percent_escape] {
                let Some(deeper) = readings[position].decoded(decoder) else { continue };
                if readings.iter().all(|known| known.bytes != deeper.bytes) {
                    readings.push(deeper);
                }
            }
        }
    }
    readings
}

/// What the search looks for of a secret.
pub fn essence_of(text: &str) -> Vec<u8> {
    let mut essence = text.to_owned();
    essence.retain(is_essential);
    essence.into()
}

/// A URL's query has `+` for a space.
fn is_essential(c: char) -> bool {
    !c.is_whitespace() && !c.is_control() && !matches!(c, '"' | '\'' | '\\' | '+')
}

impl Reading {
    fn new(bytes: Vec<u8>, origins: Vec<usize>) -> Self {
        let mut positions = Vec::with_capacity(bytes.len());
        let mut start = 0;
        for chunk in bytes.utf8_chunks() {
            for (offset, c) in chunk.valid().char_indices().filter(|(_, c)| is_essential(*c)) {
                positions.extend(start + offset..start + offset + c.len_utf8());
            }
            start += chunk.valid().len() + chunk.invalid().len();
        }
        let essence = positions.iter().map(|position| bytes[*position]).collect();
        Self { bytes, origins, essence, positions }
    }

    /// `None` if it has no such escape.
    fn decoded(&self, decoder: Decoder) -> Option<Self> {
        let (mut bytes, mut origins) = (Vec::new(), Vec::new());
        let mut at = 0;
        while at < self.bytes.len() {
            let origin = self.origins[at];
            if let Some(Escape { length, meaning }) = decoder(&self.bytes[at..]) {
                bytes.extend(meaning);
                at += length;
            } else {
                bytes.push(self.bytes[at]);
                at += 1;
            }
            origins.resize(bytes.len(), origin);
        }
        origins.push(self.origins[at]);
        (bytes != self.bytes).then(|| Self::new(bytes, origins))
    }

    /// Where a part of the essence is in the text.
    pub fn origin(&self, part: Range<usize>) -> Range<usize> {
        self.origins[self.positions[part.start]]..self.origins[self.positions[part.end - 1] + 1]
    }

    /// All that comes before a part of the essence, with its spaces.
    pub fn before(&self, part: &Range<usize>) -> &[u8] {
        &self.bytes[..self.positions[part.start]]
    }

    pub fn after(&self, part: &Range<usize>) -> &[u8] {
        &self.bytes[self.positions[part.end - 1] + 1..]
    }
}

fn hexadecimal(digits: &[u8]) -> Option<u32> {
    digits
        .iter()
        .try_fold(0, |number: u32, digit| number.checked_mul(16)?.checked_add(char::from(*digit).to_digit(16)?))
}

fn one_byte(length: usize, digits: &[u8]) -> Option<Escape> {
    Some(Escape { length, meaning: vec![hexadecimal(digits)?.try_into().ok()?] })
}

fn one_character(length: usize, c: char) -> Escape {
    Escape { length, meaning: c.to_string().into() }
}

fn percent_escape(text: &[u8]) -> Option<Escape> {
    one_byte(3, text.strip_prefix(b"%")?.get(..2)?)
}

/// Those of Go, JSON, YAML and Rust.
fn backslash_escape(text: &[u8]) -> Option<Escape> {
    match text.strip_prefix(b"\\")? {
        [b'x', digits @ ..] => one_byte(4, digits.get(..2)?),
        [b'U', digits @ ..] => Some(one_character(10, char::from_u32(hexadecimal(digits.get(..8)?)?)?)),
        [b'u', b'{', rest @ ..] => {
            let digits = rest.iter().take(7).position(|byte| *byte == b'}')?;
            Some(one_character(digits + 4, char::from_u32(hexadecimal(&rest[..digits])?)?))
        }
        [b'u', ..] => utf16_escape(text),
        [b'\\', ..] => Some(one_character(2, '\\')),
        // Each of these is a space or a control character, and the search does not ask which.
        [letter, ..] if b"0abefnrtvLNP_".contains(letter) => Some(one_character(2, ' ')),
        _ => None,
    }
}

fn utf16_escape(text: &[u8]) -> Option<Escape> {
    let unit = |at: usize| u16::try_from(hexadecimal(text.get(at..at + 6)?.strip_prefix(b"\\u")?)?).ok();
    let c = char::decode_utf16([unit(0)?].into_iter().chain(unit(6))).next()?.ok()?;
    Some(one_character(6 * c.len_utf16(), c))
}
