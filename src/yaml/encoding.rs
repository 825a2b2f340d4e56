//! From a file's bytes to text: UTF-8 or UTF-16, with or without a byte order mark.

use std::path::Path;

use crate::diagnostic::{Code, Diagnostic, Result, SourceFile, problem};

pub fn to_text(path: &Path, bytes: &[u8]) -> Result<String> {
    match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(path, rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(path, rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => match std::str::from_utf8(rest) {
            Ok(text) => Ok(text.to_owned()),
            Err(error) => Err(invalid(path, &String::from_utf8_lossy(&rest[..error.valid_up_to()]), "UTF-8")),
        },
    }
}

fn utf16(path: &Path, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String> {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(decoded.map_err(|_| invalid(path, &text, "UTF-16"))?);
    }
    if odd.is_empty() { Ok(text) } else { Err(invalid(path, &text, "UTF-16")) }
}

fn invalid(path: &Path, readable: &str, encoding: &str) -> Diagnostic {
    // The part that would tell whether this is a Secret may be in what could not be read.
    let file = SourceFile::with_secrecy(path, readable, true);
    problem!("the text is not valid {encoding}")
        .code(Code::InvalidYaml)
        .at(&file.mark(readable.len()))
        .help("save the file as UTF-8")
}
