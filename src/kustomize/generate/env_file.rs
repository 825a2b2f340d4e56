//! Files of `KEY=VALUE` lines, as a generator's `envs` reads them: quotes are part of the value.

use std::sync::Arc;

use crate::diagnostic::SourceFile;
use crate::yaml::Scalar;

/// Each key and its value, with positions. A line with no `=` has an empty value.
pub fn read(file: &Arc<SourceFile>) -> Vec<(Scalar, Scalar)> {
    let mut pairs = Vec::new();
    let mut end = 0;
    for whole in file.text().split_inclusive('\n') {
        end += whole.len();
        let indented = whole.trim_start();
        let line = indented.strip_suffix('\n').unwrap_or(indented);
        let line = line.strip_suffix('\r').unwrap_or(line);
        let (key, value) = line.split_once('=').unwrap_or((line, ""));
        if !key.is_empty() && !key.starts_with('#') {
            let key_offset = end - indented.len();
            let value_offset = key_offset + line.len() - value.len();
            let string_at = |text, offset| Scalar::string(text).at(Some(&file.mark(offset)));
            pairs.push((string_at(key, key_offset), string_at(value, value_offset)));
        }
    }
    pairs
}
