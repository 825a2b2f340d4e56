//! YAML's merge key, `<<`, which copies the entries of other mappings into this one.
//!
//! Of several merged mappings the first wins, and the mapping's own keys win over all; but
//! go-yaml v2 lets a merge override the keys that stand before it.

use rustc_hash::FxHashSet;

use super::node::{Node, Scalar, Style, Text};
use super::resolve::Dialect;
use crate::diagnostic::{Result, problem};

fn is_merge_key(key: &Scalar) -> bool {
    key.text == "<<" && key.style == Style::Plain
}

/// The entries, with each `<<` written out.
pub(super) fn expand(entries: Vec<(Scalar, Node)>, dialect: Dialect) -> Result<Vec<(Scalar, Node)>> {
    let mut merge_keys = entries.iter().map(|(key, _)| key).filter(|key| is_merge_key(key));
    if merge_keys.next().is_none() {
        return Ok(entries);
    }
    // The keys that a merge may not bring.
    let mut taken: FxHashSet<Text> = FxHashSet::default();
    if dialect == Dialect::Manifest {
        if let Some(second) = merge_keys.next() {
            return Err(problem!("invalid YAML: a mapping has two << keys")
                .at(&second.mark)
                .help("write <<: [*first, *second]"));
        }
        taken.extend(entries.iter().map(|(key, _)| key.text.clone()));
    }
    let mut expanded = Vec::with_capacity(entries.len());
    for (key, value) in entries {
        if !is_merge_key(&key) {
            expanded.push((key, value));
            continue;
        }
        let sources = if let Node::Seq(seq) = &value { seq.items() } else { std::slice::from_ref(&value) };
        for source in sources {
            let Node::Map(source) = source else {
                return Err(problem!("invalid YAML: << takes a mapping or a list of mappings").at(&key.mark));
            };
            for (key, value) in source.entries() {
                if taken.insert(key.text.clone()) {
                    expanded.push((key.clone(), value.clone()));
                }
            }
        }
        if dialect == Dialect::Config {
            taken.clear();
        }
    }
    Ok(expanded)
}
