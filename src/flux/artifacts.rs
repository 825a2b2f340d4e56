//! ArtifactGenerator: artifacts put together from folders of a repository. A Kustomization whose
//! source is one has a `path` inside the artifact, which is traced back here.

use std::path::{Path, PathBuf};

use crate::source::clean;
use crate::yaml::Node;

pub struct Artifact {
    pub name: String,
    /// The file of its generator.
    pub file: PathBuf,
    /// Folders of the repository, each with the folder of the artifact that it becomes.
    copies: Vec<(PathBuf, PathBuf)>,
}

pub fn is_generator(node: &Node) -> bool {
    node.text_at(&["kind"]) == "ArtifactGenerator"
        && node.text_at(&["apiVersion"]).starts_with("source.extensions.fluxcd.io/")
}

/// `@alias/a/b` without the alias.
fn inside(path: &str) -> &str {
    path.split_once('/').map_or("", |(_, rest)| rest)
}

impl Artifact {
    pub fn all_of(generator: &Node, file: &Path, root: &Path) -> Vec<Self> {
        let pattern: Vec<&str> = inside(generator.text_at(&["spec", "pathPattern"])).split_terminator('/').collect();
        let mut artifacts = Vec::new();
        for captures in captures(root, &pattern) {
            let fill = |text: &str| {
                captures.iter().fold(text.to_owned(), |text, (placeholder, value)| text.replace(placeholder, value))
            };
            for artifact in generator.at(&["spec", "artifacts"]).map_or(&[][..], Node::items) {
                let copies = artifact.get("copy").map_or(&[][..], Node::items).iter();
                let copies = copies.filter_map(|copy| {
                    folder_copy(inside(&fill(copy.text_at(&["from"]))), inside(&fill(copy.text_at(&["to"]))), root)
                });
                artifacts.push(Self {
                    name: fill(artifact.text_at(&["name"])).to_lowercase(),
                    file: file.to_owned(),
                    copies: copies.collect(),
                });
            }
        }
        artifacts
    }

    /// The folders of the repository that are at `path` in the artifact, the last copied first.
    pub fn folders_at<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = PathBuf> + 'a {
        self.copies.iter().rev().filter_map(move |(from, to)| Some(from.join(path.strip_prefix(to).ok()?)))
    }
}

/// The two ends of a copy that moves a folder's content, by the rules of `cp`.
fn folder_copy(from: &str, to: &str, root: &Path) -> Option<(PathBuf, PathBuf)> {
    let fixed: PathBuf = from.split('/').take_while(|part| !part.contains(['*', '?', '[', '{'])).collect();
    let is_pattern = fixed.iter().count() < from.split_terminator('/').count();
    let to = match fixed.file_name().filter(|_| !is_pattern) {
        Some(name) => Path::new(to).join(name),
        None => PathBuf::from(to),
    };
    Some((root.join(clean(&fixed)), clean(&to))).filter(|(from, _)| from.is_dir())
}

/// For each folder that a `pathPattern` matches, its placeholders and their values.
fn captures(folder: &Path, pattern: &[&str]) -> Vec<Vec<(String, String)>> {
    let Some((part, rest)) = pattern.split_first() else { return vec![Vec::new()] };
    let Some((before, placeholder, after)) = part
        .find('{')
        .zip(part.find('}'))
        .and_then(|(open, close)| Some((&part[..open], part.get(open..=close)?, &part[close + 1..])))
    else {
        return if folder.join(part).is_dir() { captures(&folder.join(part), rest) } else { Vec::new() };
    };
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| entry.path().is_dir()) {
        let name = entry.file_name().to_string_lossy().into_owned();
        for mut inner in name
            .strip_prefix(before)
            .and_then(|name| name.strip_suffix(after))
            .into_iter()
            .flat_map(|_| captures(&entry.path(), rest))
        {
            inner.push((placeholder.to_owned(), name[before.len()..name.len() - after.len()].to_owned()));
            found.push(inner);
        }
    }
    found
}
