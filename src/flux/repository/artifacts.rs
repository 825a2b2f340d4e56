//! ArtifactGenerator: artifacts put together from folders of a repository. A Kustomization whose
//! source is one has a `path` inside the artifact, which is traced back here.

use std::path::{Path, PathBuf};

use crate::source::{Kind, Resolved, Tracker, clean};
use crate::yaml::Node;

pub struct Artifact {
    pub name: String,
    /// The file of its generator.
    pub file: PathBuf,
    copies: Vec<FolderCopy>,
}

/// A folder of the repository, and the folder of the artifact that it becomes.
struct FolderCopy {
    from: PathBuf,
    to: PathBuf,
}

/// A placeholder of a `pathPattern`, with its braces, and what it matched.
struct Capture {
    placeholder: String,
    value: String,
}

pub fn is_generator(node: &Node) -> bool {
    node.text_at(&["kind"]) == "ArtifactGenerator"
        && node.text_at(&["apiVersion"]).starts_with("source.extensions.fluxcd.io/")
}

/// `@alias/a/b` without the alias.
fn without_alias(path: &str) -> &str {
    path.split_once('/').map_or("", |(_, rest)| rest)
}

impl Artifact {
    /// The artifacts of the generator in `file`, in the repository at `root`.
    pub fn all_of(tracker: &Tracker, generator: &Node, file: &Path, root: &Path) -> Vec<Self> {
        let pattern: Vec<&str> =
            without_alias(generator.text_at(&["spec", "pathPattern"])).split_terminator('/').collect();
        let mut artifacts = Vec::new();
        for captures in matches(tracker, root, &pattern) {
            let filled = |node: &Node, field: &str| {
                let text = node.text_at(&[field]).to_owned();
                captures.iter().fold(text, |text, capture| text.replace(&capture.placeholder, &capture.value))
            };
            for artifact in generator.items_at(&["spec", "artifacts"]) {
                let operations = artifact.items_at(&["copy"]);
                let copies = operations
                    .iter()
                    .map(|copy| FolderCopy::new(root, &filled(copy, "from"), &filled(copy, "to")))
                    .filter(|copy| tracker.resolve(root, &copy.from).kind == Kind::Folder)
                    .collect();
                artifacts.push(Self { name: filled(artifact, "name").to_lowercase(), file: file.to_owned(), copies });
            }
        }
        artifacts
    }

    /// The folders of the repository that are at `path` in the artifact, the last copied first.
    pub fn folders_at<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = PathBuf> + 'a {
        self.copies.iter().rev().filter_map(move |copy| Some(copy.from.join(path.strip_prefix(&copy.to).ok()?)))
    }
}

impl FolderCopy {
    /// By the rules of `cp`: a folder goes inside `to`, and what a pattern matches goes straight there.
    fn new(root: &Path, from: &str, to: &str) -> Self {
        let from = without_alias(from);
        let fixed: PathBuf = from.split('/').take_while(|part| !part.contains(['*', '?', '[', '{'])).collect();
        let is_pattern = fixed.iter().count() < from.split_terminator('/').count();
        let mut to = PathBuf::from(without_alias(to));
        if !is_pattern && let Some(name) = fixed.file_name() {
            to.push(name);
        }
        Self { from: root.join(clean(&fixed)), to: clean(&to) }
    }
}

/// The captures of each folder that a `pathPattern` matches below the real folder `folder`.
fn matches(tracker: &Tracker, folder: &Path, pattern: &[&str]) -> Vec<Vec<Capture>> {
    let Some((part, rest)) = pattern.split_first() else { return vec![Vec::new()] };
    let matches_in = |name: &Path| match tracker.resolve(folder, name) {
        Resolved { real, kind: Kind::Folder } => matches(tracker, &real, rest),
        _ => Vec::new(),
    };
    let Some(Placeholder { before, name: placeholder, after }) = Placeholder::find(part) else {
        return matches_in(Path::new(part));
    };
    let Ok(listing) = tracker.list(folder) else { return Vec::new() };
    let mut found = Vec::new();
    for listed in listing.iter() {
        let name = listed.name.to_string_lossy();
        let Some(value) = name.strip_prefix(before).and_then(|name| name.strip_suffix(after)) else { continue };
        for mut captures in matches_in(Path::new(&listed.name)) {
            captures.push(Capture { placeholder: placeholder.to_owned(), value: value.to_owned() });
            found.push(captures);
        }
    }
    found
}

/// One part of a `pathPattern`, such as `app-{name}-base`.
struct Placeholder<'a> {
    before: &'a str,
    /// With its braces.
    name: &'a str,
    after: &'a str,
}

impl<'a> Placeholder<'a> {
    fn find(part: &'a str) -> Option<Self> {
        let open = part.find('{')?;
        let close = part.find('}')?;
        Some(Self { before: &part[..open], name: part.get(open..=close)?, after: &part[close + 1..] })
    }
}
