//! Telling apart the items of a list that is merged by key: containers by `name`, or ports by
//! `containerPort` and `protocol`.

use crate::yaml::{Node, Text};

/// An item's value for each merge key. It is empty where the item lacks the key.
pub type Identity = Vec<Text>;

/// The merge keys of one list.
pub struct MergeKeys(Vec<Text>);

impl MergeKeys {
    /// Those of `keys` that any item has, and the distinct identities of the items, in order.
    pub fn of_items<'a>(items: impl Iterator<Item = &'a Node>, keys: &[Text]) -> (Self, Vec<Identity>) {
        let mut identities: Vec<Identity> = Vec::new();
        for item in items {
            let identity = keys.iter().map(|key| item.text_at(&[key]).into()).collect();
            if !identities.contains(&identity) {
                identities.push(identity);
            }
        }
        if keys.len() > 1 {
            complete_partial(&mut identities);
        }
        let is_used = |column: &usize| identities.iter().any(|identity| !identity[*column].is_empty());
        let used: Vec<usize> = (0..keys.len()).filter(is_used).collect();
        if used.is_empty() || used.len() == keys.len() {
            return (Self(keys.to_vec()), identities);
        }
        let only_used = |row: &[Text]| used.iter().map(|&column| row[column].clone()).collect::<Vec<_>>();
        (Self(only_used(keys)), identities.iter().map(|identity| only_used(identity)).collect())
    }

    pub fn names(&self) -> &[Text] {
        &self.0
    }

    /// The values of the keys that an item has. Unlike an [`Identity`] it leaves no gaps.
    pub fn values_of(&self, item: &Node) -> Vec<Text> {
        self.0.iter().filter_map(|key| item.get(key)).map(|value| value.text().into()).collect()
    }

    /// Whether an item has each value that `identity` gives. One that gives none matches nothing.
    pub fn identifies(&self, item: &Node, identity: &[Text]) -> bool {
        let mut given = self.0.iter().zip(identity).filter(|(_, value)| !value.is_empty()).peekable();
        given.peek().is_some() && given.all(|(key, value)| item.get(key).is_some_and(|found| found.text() == value))
    }

    /// Whether an item has these values for the first keys. An empty value only asks for the key.
    pub fn has_values(&self, item: &Node, values: &[Text]) -> bool {
        let has =
            |key: &Text, value: &Text| item.get(key).is_some_and(|found| value.is_empty() || found.text() == value);
        !values.is_empty() && self.0.iter().zip(values).all(|(key, value)| has(key, value))
    }

    /// Puts `item` in the place of those that have `values`, or else at the end.
    pub fn replace_or_push(&self, items: &mut Vec<Node>, item: Node, values: &[Text]) {
        let mut replaced = false;
        for other in items.iter_mut() {
            if self.has_values(other, values) {
                *other = item.clone();
                replaced = true;
            }
        }
        if !replaced {
            items.push(item);
        }
    }
}

/// A port with no protocol takes that of another item with its number.
fn complete_partial(identities: &mut [Identity]) {
    for first in 0..identities.len() {
        let original = identities[first].clone();
        for second in 0..identities.len() {
            let pairs = || original.iter().zip(&identities[second]);
            let shares_a_value = pairs().any(|(a, b)| a == b);
            let conflicts = pairs().any(|(a, b)| a != b && !a.is_empty() && !b.is_empty());
            if shares_a_value && !conflicts {
                // The greater of two is the one that is not empty.
                identities[first] = pairs().map(|(a, b)| a.max(b).clone()).collect();
                identities[second] = identities[first].clone();
            }
        }
    }
}
