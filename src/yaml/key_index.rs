//! Looking up many keys in one mapping.

use rustc_hash::FxHashMap;

use super::node::{Map, Node};

/// Up to this many entries, a search takes less time than a hash.
const SMALL: usize = 16;

pub struct KeyIndex<'a> {
    map: &'a Map,
    /// Empty for a small mapping.
    positions: FxHashMap<&'a str, usize>,
}

impl<'a> KeyIndex<'a> {
    pub fn new(map: &'a Map) -> Self {
        let mut positions = FxHashMap::default();
        if map.entries().len() > SMALL {
            positions.extend(
                map.entries().iter().enumerate().rev().map(|(position, (key, _))| (key.text.as_str(), position)),
            );
        }
        Self { map, positions }
    }

    /// That of the first, if the key is repeated.
    pub fn position(&self, key: &str) -> Option<usize> {
        if self.positions.is_empty() { self.map.position(key) } else { self.positions.get(key).copied() }
    }

    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.position(key).map(|position| &self.map.entries()[position].1)
    }
}
