//! The files of a repository, less those that Git ignores. Links are not followed.

use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;

use super::ignore_file::read_rules;
use crate::flux::EXPORT_MARKER;
use crate::source::{FileType, Kind, Listed, Tracker};

/// A walk stops here, in case it was started in something that is not a repository.
const MOST_ENTRIES: usize = 200_000;

/// A folder with one of these is the top of a work tree.
const VERSION_CONTROL: [&str; 2] = [".git", ".jj"];

/// The files below the real folder `root` that `is_wanted` accepts, sorted.
pub fn files_where(tracker: &Tracker, root: &Path, is_wanted: fn(&Path) -> bool) -> Vec<PathBuf> {
    // The folders above the root are not to be watched.
    let above = tracker.separate();
    let is_top = |up: &Path| VERSION_CONTROL.iter().any(|name| above.resolve(up, Path::new(name)).kind.exists());
    // The rules of the folders above `root` do not count.
    let no_rules = Rules { own: None, outer: None };
    let in_work_tree = root.ancestors().any(is_top);
    let mut walk = Walk { tracker, root, is_wanted, entries: 0, files: Vec::new() };
    walk.folder(root, in_work_tree.then_some(&no_rules));
    walk.files
}

/// One file's rules, and those that it overrides.
struct Rules<'a> {
    own: Option<Gitignore>,
    outer: Option<&'a Rules<'a>>,
}

impl Rules<'_> {
    fn ignore(&self, path: &Path, file_type: FileType) -> bool {
        if let Some(own) = &self.own {
            let verdict = own.matched(path, file_type == FileType::Folder);
            if !verdict.is_none() {
                return verdict.is_ignore();
            }
        }
        self.outer.is_some_and(|outer| outer.ignore(path, file_type))
    }
}

struct Walk<'a> {
    tracker: &'a Tracker,
    root: &'a Path,
    is_wanted: fn(&Path) -> bool,
    entries: usize,
    files: Vec<PathBuf>,
}

impl Walk<'_> {
    /// `outer` is `None` outside a work tree, where a `.gitignore` means nothing.
    fn folder(&mut self, folder: &Path, outer: Option<&Rules<'_>>) {
        let Ok(listing) = self.tracker.list(folder) else { return };
        let has = |name: &str| listing.iter().any(|listed| listed.name == name);
        // An export is a copy of Kustomizations and objects that are found elsewhere.
        if has(EXPORT_MARKER) && folder != self.root {
            return;
        }
        // A work tree inside another one has only its own rules.
        let excluded =
            VERSION_CONTROL.into_iter().any(has).then(|| Rules { own: exclusions(self.tracker, folder), outer: None });
        let outer = excluded.as_ref().or(outer);
        let own =
            if outer.is_some() && has(".gitignore") { read_rules(self.tracker, folder, ".gitignore") } else { None };
        let rules = outer.map(|outer| Rules { own, outer: Some(outer) });

        for Listed { name, file_type } in listing.iter() {
            if self.entries >= MOST_ENTRIES {
                return;
            }
            let path = folder.join(name);
            if name == ".git" || rules.as_ref().is_some_and(|rules| rules.ignore(&path, *file_type)) {
                continue;
            }
            self.entries += 1;
            match file_type {
                FileType::Folder => self.folder(&path, rules.as_ref()),
                FileType::File if (self.is_wanted)(&path) => self.files.push(path),
                FileType::File | FileType::Other => {}
            }
        }
    }
}

pub fn is_yaml(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml") || path.ends_with("Kustomization")
}

/// The rules in `info/exclude`, for the work tree whose top is `top`.
fn exclusions(tracker: &Tracker, top: &Path) -> Option<Gitignore> {
    let first_line = |file: &Path| {
        let bytes = tracker.read_if_file(top, file)?;
        Some(String::from_utf8_lossy(&bytes).lines().next()?.to_owned())
    };
    let mut git_folder = PathBuf::from(".git");
    // In a linked work tree, `.git` is a file that leads to the main one's folder.
    if tracker.resolve(top, &git_folder).kind == Kind::File {
        let own = PathBuf::from(first_line(&git_folder)?.strip_prefix("gitdir: ")?);
        git_folder = own.join(first_line(&own.join("commondir"))?);
    }
    read_rules(tracker, top, git_folder.join("info/exclude"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Record;

    const FILES: &[(&str, &str)] = &[
        ("main/.git/info/exclude", "excluded*.yaml\n"),
        ("main/.git/worktrees/w/commondir", "../..\n"),
        ("main/.git/inside.yaml", ""),
        ("main/.gitignore", "\u{FEFF}*.local.yaml\r\n/build/\n!excluded-but-kept.yaml\n"),
        ("main/.hidden/a.yml", ""),
        ("main/a/.gitignore", "!kept.local.yaml\nown.yaml\n"),
        ("main/a/Kustomization", ""),
        ("main/a/build/a.yaml", ""),
        ("main/a/kept.local.yaml", ""),
        ("main/a/other.local.yaml", ""),
        ("main/a/own.yaml", ""),
        ("main/a-b.yaml", ""),
        ("main/a.yaml", ""),
        ("main/build/a.yaml", ""),
        ("main/excluded-but-kept.yaml", ""),
        ("main/excluded.yaml", ""),
        ("main/nested/.git/HEAD", ""),
        ("main/nested/a.local.yaml", ""),
        ("main/notes.txt", ""),
        ("linked/.git", "gitdir: @/main/.git/worktrees/w\n"),
        ("linked/a.yaml", ""),
        ("linked/excluded.yaml", ""),
        ("plain/.gitignore", "a.yaml\n"),
        ("plain/a.yaml", ""),
    ];

    #[test]
    fn finds_what_the_ignore_crate_finds() {
        let scratch = tempfile::tempdir().unwrap();
        let top = crate::source::real_path(scratch.path()).unwrap();
        for (path, text) in FILES {
            let path = top.join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text.replace('@', top.to_str().unwrap())).unwrap();
        }
        for root in ["", "main", "main/a", "linked", "plain"].map(|root| top.join(root)) {
            let walk = ignore::WalkBuilder::new(&root)
                .hidden(false)
                .parents(false)
                .git_global(false)
                .filter_entry(|entry| entry.file_name() != ".git")
                .build();
            let mut expected: Vec<PathBuf> =
                walk.flatten().map(ignore::DirEntry::into_path).filter(|path| is_yaml(path)).collect();
            expected.sort();
            assert!(!expected.is_empty());
            assert_eq!(files_where(&Tracker::new(Record::of_disk()), &root, is_yaml), expected);
        }
    }
}
