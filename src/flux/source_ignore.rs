//! The files that Flux leaves out of a source: its own list, and those of `.sourceignore` files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use rustc_hash::FxHashMap;

use super::ignore_file::read_rules;
use crate::source::{Cached, FileType, Inputs, Loader};

const DEFAULT_NAMES: [&str; 16] = [
    ".git",
    ".gitignore",
    ".gitmodules",
    ".gitattributes",
    ".github",
    ".circleci",
    ".travis.yml",
    ".gitlab-ci.yml",
    "appveyor.yml",
    ".drone.yml",
    "cloudbuild.yaml",
    "codeship-services.yml",
    "codeship-steps.yml",
    ".goreleaser.yml",
    ".sops.yaml",
    ".flux.yaml",
];
const DEFAULT_ENDINGS: [&str; 8] = [".jpg", ".jpeg", ".gif", ".png", ".wmv", ".flv", ".tar.gz", ".zip"];

pub struct SourceIgnore<'a> {
    loader: &'a Loader,
    root: &'a Path,
    rules: FxHashMap<PathBuf, Option<Gitignore>>,
}

impl<'a> SourceIgnore<'a> {
    pub fn new(loader: &'a Loader, root: &'a Path) -> Self {
        Self { loader, root, rules: FxHashMap::default() }
    }

    pub fn excludes(&mut self, path: &Path, file_type: FileType) -> bool {
        let Ok(relative) = path.strip_prefix(self.root) else { return false };
        // The nearest file that has a rule for the path decides.
        for folder in path.ancestors().skip(1).take(relative.iter().count()) {
            let read = || read_rules(&self.loader.tracker, folder, ".sourceignore");
            let Some(rules) = self.rules.entry(folder.to_owned()).or_insert_with(read) else { continue };
            let verdict = rules.matched_path_or_any_parents(path, file_type == FileType::Folder);
            if !verdict.is_none() {
                return verdict.is_ignore();
            }
        }
        let mut names = relative.iter().filter_map(|name| name.to_str());
        names.any(|name| DEFAULT_NAMES.contains(&name) || DEFAULT_ENDINGS.iter().any(|ending| name.ends_with(ending)))
    }
}

/// Which of a build's files are excluded. The answers hold until a `.sourceignore` changes.
#[derive(Default)]
pub struct IgnoredFiles {
    answers: Cached<FxHashMap<OsString, bool>>,
}

impl IgnoredFiles {
    pub fn among<'i>(&mut self, read: &'i Inputs, ignore: &mut SourceIgnore<'_>) -> Vec<&'i Path> {
        self.answers.update(&ignore.loader.tracker, |answers| {
            let is_excluded = |file: &&Path| match answers.get(file.as_os_str()) {
                Some(answer) => *answer,
                None => *answers.entry(file.into()).or_insert(ignore.excludes(file, FileType::File)),
            };
            read.files().filter(is_excluded).collect()
        })
    }
}
