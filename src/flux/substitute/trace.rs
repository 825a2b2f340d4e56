//! Following secrets through a substitution: where they end up, and what they look like there.

use std::collections::BTreeSet;

use super::Run;
use super::expand::Expansion;
use crate::flux::variables::Variable;
use crate::secrets::{ALWAYS_DISTINCT, SHORTEST_SEARCHED};
use crate::yaml::{self, Dialect, Node, Text};

impl Run<'_> {
    /// `new` is what a key or a value became, with `expansions` in it.
    pub(super) fn trace_secrets(&mut self, new: &Node, expansions: &[&Expansion]) {
        let is_secret = |name: &Text| self.expander.variables.get(name).is_some_and(Variable::is_secret);
        let with_secret = expansions.iter().filter(|expansion| expansion.names.iter().any(is_secret));
        let pasted: BTreeSet<&str> = with_secret.map(|expansion| expansion.value.as_str()).collect();
        if pasted.is_empty() {
            return;
        }
        // The final object has 420 for 0644.
        let printed = yaml::printed(new, Dialect::Config).unwrap_or_default();
        let mut texts = BTreeSet::new();
        collect_texts(new, &mut texts);
        collect_texts(&printed, &mut texts);
        for text in texts {
            self.secret_values.push(text.into());
            for secret in pasted.iter().filter(|secret| !secret.is_empty()) {
                self.derived_secrets.extend(traces(secret, text).into_iter().map(Text::from));
            }
        }
        self.derived_secrets.extend(pasted.into_iter().map(Text::from));
    }
}

fn collect_texts<'a>(node: &'a Node, texts: &mut BTreeSet<&'a str>) {
    if node.is_scalar() && !node.is_null() {
        texts.insert(node.text());
    }
    for item in node.items() {
        collect_texts(item, texts);
    }
    for (key, value) in node.entries() {
        texts.insert(&key.text);
        collect_texts(value, texts);
    }
}

/// The parts of `text` that give `secret` away, and that a search for it would miss.
fn traces<'a>(secret: &str, text: &'a str) -> Vec<&'a str> {
    if !text.contains(secret) {
        // YAML has altered it, so there is no telling where it is.
        return vec![text];
    }
    if secret.len() >= ALWAYS_DISTINCT {
        return Vec::new();
    }
    let is_missed_in = |word: &&str| {
        let Some((before, after)) = word.split_once(secret) else { return false };
        secret.len() < SHORTEST_SEARCHED
            || before.ends_with(char::is_alphanumeric)
            || after.starts_with(char::is_alphanumeric)
    };
    text.split_whitespace().filter(is_missed_in).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_that_a_search_would_miss_is_known_by_its_surroundings() {
        assert_eq!(traces("42", "run --pin=42 now"), ["--pin=42"]);
        assert_eq!(traces("walnut", "-pwalnut --password=walnut"), ["-pwalnut"]);
        assert_eq!(traces("walnut #4417", "walnut"), ["walnut"]);
    }
}
