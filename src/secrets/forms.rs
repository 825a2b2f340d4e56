//! The texts that give a secret away: itself, its base64, and the credentials inside a longer one.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// A longer secret is a file, and nothing puts a file into the middle of other base64.
const LONGEST_EMBEDDED: usize = 256;

/// A shorter part of a secret is too likely to stand in other text by chance.
const SHORTEST_PART: usize = 8;

/// A file's settings are mostly shorter than this, and mostly no secret.
const SHORTEST_SETTING: usize = 20;

/// A setting with one of these in its name is secret at any length.
const CREDENTIAL_NAMES: [&str; 5] = ["pass", "secret", "token", "key", "auth"];

pub fn of(value: &[u8]) -> Vec<String> {
    let mut forms = vec![STANDARD.encode(value)];
    if value.len() <= LONGEST_EMBEDDED {
        // Inside other base64, as in `user:password`, a text has one of three spellings.
        for rest in (0..3).filter_map(|skipped| value.get(skipped..)) {
            let whole_groups = STANDARD.encode(&rest[..rest.len() - rest.len() % 3]);
            if whole_groups.len() >= SHORTEST_PART {
                forms.push(whole_groups);
            }
        }
    }
    if let Ok(text) = std::str::from_utf8(value) {
        forms.push(text.to_owned());
        // An expression is the user's own text, and messages must be able to quote it.
        forms.extend(parts(text).into_iter().filter(|part| !part.contains("${")).map(str::to_owned));
    }
    forms
}

/// Whoever reads a file or a URL may quote just one thing from it.
fn parts(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for line in text.lines() {
        parts.extend(secret_of_line(line));
        parts.extend(line.split("://").skip(1).filter_map(password_of_url));
    }
    let words = text.split(|c: char| c.is_whitespace() || "\"'=:@,;/&?()[]{}<>".contains(c));
    parts.extend(words.filter(|word| looks_generated(word)));
    parts
}

fn secret_of_line(line: &str) -> Option<&str> {
    let Some((name, value)) = line.split_once(": ").or_else(|| line.split_once('=')) else {
        let is_heading = line.trim_end().ends_with(':');
        return (!is_heading && line.trim().len() >= SHORTEST_PART).then_some(line);
    };
    (is_credential_name(name) || value.len() >= SHORTEST_SETTING).then_some(value.trim_end_matches(','))
}

pub fn is_credential_name(name: &str) -> bool {
    let name = name.to_lowercase();
    CREDENTIAL_NAMES.iter().any(|word| name.contains(word))
}

fn password_of_url(after_scheme: &str) -> Option<&str> {
    let authority = after_scheme.split(['/', ' ']).next()?;
    let (user_and_password, _) = authority.rsplit_once('@')?;
    Some(user_and_password.split_once(':')?.1)
}

fn looks_generated(word: &str) -> bool {
    word.len() >= SHORTEST_PART && word.contains(|c: char| c.is_ascii_digit()) && word.contains(char::is_alphabetic)
}
