//! Which state of a repository a source follows.

use crate::yaml::Node;

#[derive(Debug, PartialEq)]
pub enum Revision {
    Branch(String),
    /// A tag, a commit, a digest or a range of versions, with the word for it.
    Pinned {
        word: &'static str,
        value: String,
    },
}

impl Revision {
    /// Of the fields of `spec.ref`, the most exact one wins, as in Flux.
    pub fn of(source: &Node) -> Self {
        let field = |name: &str| source.text_at(&["spec", "ref", name]);
        let pinned = |word: &'static str, value: &str| Self::Pinned { word, value: value.to_owned() };
        if let Some(word) = ["digest", "commit"].into_iter().find(|word| !field(word).is_empty()) {
            return pinned(word, field(word));
        }
        match field("name") {
            "" => {}
            name => {
                let tag = name.strip_prefix("refs/tags/").map_or_else(|| pinned("ref", name), |tag| pinned("tag", tag));
                return name.strip_prefix("refs/heads/").map_or(tag, |branch| Self::Branch(branch.to_owned()));
            }
        }
        if let Some(word) = ["semver", "tag"].into_iter().find(|word| !field(word).is_empty()) {
            return pinned(word, field(word));
        }
        match (field("branch"), source.text_at(&["kind"])) {
            ("", "GitRepository") => Self::Branch("master".to_owned()),
            ("", _) => pinned("tag", "latest"),
            (branch, _) => Self::Branch(branch.to_owned()),
        }
    }
}

impl std::fmt::Display for Revision {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Branch(branch) => write!(f, "branch {branch}"),
            Self::Pinned { word, value } => write!(f, "{word} {value}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::yaml;

    #[test]
    fn every_spelling_of_a_revision_is_the_same_one() {
        for (kind, reference, expected) in [
            ("GitRepository", json!({}), "branch master"),
            ("GitRepository", json!({"branch": "main"}), "branch main"),
            ("GitRepository", json!({"name": "refs/heads/main", "tag": "v1"}), "branch main"),
            ("GitRepository", json!({"name": "refs/tags/v1"}), "tag v1"),
            ("GitRepository", json!({"branch": "main", "tag": "v1"}), "tag v1"),
            ("GitRepository", json!({"branch": "main", "commit": "abc"}), "commit abc"),
            ("OCIRepository", json!({}), "tag latest"),
            ("OCIRepository", json!({"semver": "1.x", "tag": "v1"}), "semver 1.x"),
        ] {
            let source = yaml::from_json(&json!({"kind": kind, "spec": {"ref": reference}}));
            assert_eq!(Revision::of(&source).to_string(), expected, "{reference}");
        }
    }
}
