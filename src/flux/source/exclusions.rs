//! The files that Flux leaves out of a source's archive.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Fetched;
use super::pattern::{self, Pattern};
use crate::flux::repository::files_where;
use crate::source::{FileType, Kind, Tracker};
use crate::yaml;

const IGNORE_FILE: &str = ".sourceignore";

static OF_GIT: LazyLock<Vec<Pattern>> = LazyLock::new(|| patterns(".git/ .gitignore .gitmodules .gitattributes"));

/// These hold only for a source that has no pattern of its own, anywhere.
static DEFAULTS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    patterns(
        "*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .github/ .circleci/ .travis.yml .gitlab-ci.yml \
         appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml .goreleaser.yml \
         .sops.yaml .flux.yaml",
    )
});

fn patterns(words: &str) -> Vec<Pattern> {
    words.split(' ').map(Pattern::new).collect()
}

/// Why a file is left out.
#[derive(Clone, Copy, PartialEq)]
pub enum Exclusion {
    SparseCheckout,
    SpecIgnore,
    IgnoreFile,
    Default,
}

impl Exclusion {
    pub fn way_out(self) -> &'static str {
        match self {
            Self::SparseCheckout => "add its folder to the source's `spec.sparseCheckout`",
            Self::SpecIgnore => "take it back in with a line that starts with ! in the source's `spec.ignore`",
            Self::IgnoreFile | Self::Default => "take it back in with a line that starts with ! in .sourceignore",
        }
    }
}

pub struct Exclusions<'a> {
    tracker: &'a Tracker,
    source: &'a Fetched,
    of_spec: Vec<Pattern>,
    /// By the path of their folder.
    of_files: RefCell<FxHashMap<String, Rc<[Pattern]>>>,
    has_patterns: OnceCell<bool>,
}

/// The last pattern that holds for a path decides: whether it is kept.
fn verdict(patterns: &[Pattern], names: &[&str], file_type: FileType) -> Option<bool> {
    patterns.iter().rfind(|pattern| pattern.holds_for(names, file_type)).map(|pattern| pattern.keeps)
}

fn with_names<T>(path: &Path, work: impl FnOnce(&[&str]) -> T) -> T {
    let names: Vec<Cow<'_, str>> = path.iter().map(|name| name.to_string_lossy()).collect();
    work(&names.iter().map(Cow::as_ref).collect::<Vec<_>>())
}

/// Whether a file is left out of an archive that has no patterns.
pub fn is_left_out_by_default(path: &Path) -> bool {
    with_names(path, |names| [&OF_GIT, &DEFAULTS].iter().any(|list| verdict(list, names, FileType::File).is_some()))
}

impl<'a> Exclusions<'a> {
    pub fn new(tracker: &'a Tracker, source: &'a Fetched) -> Self {
        let of_spec = pattern::parse(&source.ignore);
        Self { tracker, source, of_spec, of_files: RefCell::default(), has_patterns: OnceCell::new() }
    }

    pub fn top(&self) -> &Path {
        &self.source.top
    }

    /// `path` is from the top of the source.
    pub fn of(&self, path: &Path, file_type: FileType) -> Option<Exclusion> {
        with_names(path, |names| self.of_names(names, file_type))
    }

    fn of_names(&self, names: &[&str], file_type: FileType) -> Option<Exclusion> {
        if !self.is_checked_out(names, file_type) {
            return Some(Exclusion::SparseCheckout);
        }
        if let Some(keeps) = verdict(&self.of_spec, names, file_type) {
            return (!keeps).then_some(Exclusion::SpecIgnore);
        }
        let mut has_pattern_above = !self.of_spec.is_empty();
        for depth in (0..names.len()).rev() {
            let (folder, below) = names.split_at(depth);
            let patterns = self.patterns_in(folder);
            if let Some(keeps) = verdict(&patterns, below, file_type) {
                return (!keeps).then_some(Exclusion::IgnoreFile);
            }
            has_pattern_above |= !patterns.is_empty();
        }
        let is_among = |list: &[Pattern]| verdict(list, names, file_type).is_some();
        let is_default = is_among(&OF_GIT) || (is_among(&DEFAULTS) && !has_pattern_above && !self.has_patterns());
        is_default.then_some(Exclusion::Default)
    }

    /// Flux's Git library compares the text of the paths, so `app` brings `apps` along.
    fn is_checked_out(&self, names: &[&str], file_type: FileType) -> bool {
        if self.source.sparse.is_empty() || names.is_empty() {
            return true;
        }
        let path = names.join("/");
        self.source.sparse.iter().map(|start| start.strip_prefix("./").unwrap_or(start)).any(|start| {
            path.starts_with(start) || (file_type == FileType::Folder && start.starts_with(&format!("{path}/")))
        })
    }

    fn patterns_in(&self, folder: &[&str]) -> Rc<[Pattern]> {
        let read = || {
            let names = [folder, &[IGNORE_FILE]].concat();
            if !self.is_checked_out(&names, FileType::File) {
                return None;
            }
            let path = PathBuf::from_iter(names);
            if self.tracker.kind(&self.source.top.join(&path)) == Kind::Missing {
                return None;
            }
            let text = yaml::to_text(&path, &self.tracker.read_if_file(&self.source.top, &path)?).ok()?;
            Some(pattern::parse(&text))
        };
        let mut of_files = self.of_files.borrow_mut();
        Rc::clone(of_files.entry(folder.join("/")).or_insert_with(|| read().unwrap_or_default().into()))
    }

    fn has_patterns(&self) -> bool {
        *self.has_patterns.get_or_init(|| {
            let top = &self.source.top;
            let files = files_where(&self.tracker.separate(), top, |file| file.ends_with(IGNORE_FILE));
            let mut folders = files.iter().filter_map(|file| file.parent()?.strip_prefix(top).ok());
            folders.any(|folder| !with_names(folder, |names| self.patterns_in(names)).is_empty())
        })
    }
}
