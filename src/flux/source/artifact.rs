//! An artifact of an ArtifactGenerator: its copy operations, carried out on a view.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};

use super::exclusions::is_left_out_by_default;
use super::{Archive, Source, extract, inner_path, merge};
use crate::diagnostic::{Code, Diagnostic, Mark, Result, problem};
use crate::flux::glob::Glob;
use crate::source::{File, Item, Loader, View};
use crate::yaml::Text;

pub struct Artifact {
    pub name: Text,
    pub copies: Vec<CopyOperation>,
}

pub struct CopyOperation {
    pub source: Arc<Source>,
    /// These two are without their `@alias/`.
    pub from: String,
    pub to: String,
    pub exclude: Vec<String>,
    pub strategy: Strategy,
    pub mark: Option<Mark>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Strategy {
    Overwrite,
    Merge,
    Extract,
}

impl Artifact {
    pub(super) fn assemble(&self, loader: &Loader) -> Result<View> {
        let stand_in_for_top = PathBuf::from(format!("<artifact {}>", self.name));
        let mut view = View::empty(format!("the artifact {}", self.name), &stand_in_for_top);
        for operation in &self.copies {
            operation.run(loader, &mut view).map_err(|error| {
                let action = format!("cannot copy {} into the artifact {}", operation.from, self.name);
                error.while_doing(action).at(&operation.mark).code(Code::InvalidSource)
            })?;
        }
        Ok(view)
    }
}

fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?', '[', ']'])
}

/// A pattern in which `**` stands for any folders.
fn deep_pattern(text: &str) -> Result<GlobMatcher> {
    let glob = GlobBuilder::new(text).literal_separator(true).backslash_escape(true).build();
    Ok(glob.map_err(|error| problem!("the pattern {text} is malformed: {}", error.kind()))?.compile_matcher())
}

impl CopyOperation {
    fn run(&self, loader: &Loader, view: &mut View) -> Result<()> {
        let archive = Archive::open(loader, &self.source)?;
        let exclude = self.exclude.iter().map(|text| deep_pattern(text)).collect::<Result<_>>()?;
        let mut copier = Copier { operation: self, archive, exclude, to: inner_path(&self.to), view };
        if is_pattern(&self.from) { copier.copy_matches() } else { copier.copy_one() }
    }
}

struct Copier<'a> {
    operation: &'a CopyOperation,
    archive: Archive<'a>,
    exclude: Vec<GlobMatcher>,
    to: PathBuf,
    view: &'a mut View,
}

impl Copier<'_> {
    /// As `cp -r` does it: a folder always goes inside the destination.
    fn copy_one(&mut self) -> Result<()> {
        let from = inner_path(&self.operation.from);
        let Some(item) = self.archive.item(&from)? else { return Err(problem!("the source has no such path")) };
        let is_folder = matches!(item, Item::Folder(_));
        if !is_folder && self.is_excluded(&from, Path::new("")) {
            return Ok(());
        }
        if self.operation.strategy == Strategy::Extract {
            if is_folder || !extract::is_tarball(&from) {
                return Err(problem!("the strategy Extract takes a .tar.gz or .tgz file"));
            }
            return self.extract(item);
        }
        let goes_inside =
            is_folder || self.operation.to.ends_with('/') || matches!(self.view.get(&self.to), Some(Item::Folder(_)));
        let destination = match from.file_name() {
            Some(name) if goes_inside => self.to.join(name),
            _ => self.to.clone(),
        };
        self.copy(&from, item, destination, &from)
    }

    /// Only `DIR/**` drops the start of the paths. What any other pattern matches keeps its whole path.
    fn copy_matches(&mut self) -> Result<()> {
        let pattern = self.operation.from.trim_start_matches("./");
        let base: PathBuf = pattern.split('/').take_while(|part| !is_pattern(part)).collect();
        let mut matches = self.matches(pattern, &base)?;
        if matches.is_empty() {
            return Err(problem!("no file of the source matches"));
        }
        matches.retain(|(path, _)| !self.is_excluded(path, &base));
        if matches.is_empty() {
            return Err(problem!("all files that match are excluded"));
        }
        if self.operation.strategy == Strategy::Extract {
            for (path, item) in matches {
                if extract::is_tarball(&path) && !matches!(item, Item::Folder(_)) {
                    self.extract(item)?;
                }
            }
            return Ok(());
        }
        let drops_base = pattern.strip_suffix("/**").is_some_and(|start| !is_pattern(start));
        let start = if drops_base { &base } else { Path::new("") };
        let to = self.to.clone();
        let destination =
            |path: &Path| to.join(path.strip_prefix(start).unwrap_or(path)).components().collect::<PathBuf>();
        // The folder that the matches are in is the one that a user edits and watches.
        if let Some(folder) = self.archive.item(&base)? {
            self.view.put(destination(&base), folder);
        }
        for (path, item) in matches {
            self.copy(&path, item, destination(&path), &base)?;
        }
        Ok(())
    }

    /// `**` is no more than `*` here, except in the search for tarballs. Folders are copied whole.
    fn matches(&self, pattern: &str, base: &Path) -> Result<Vec<(PathBuf, Item)>> {
        let Some(top) = self.archive.item(base)? else { return Ok(Vec::new()) };
        if self.operation.strategy == Strategy::Extract {
            let matcher = deep_pattern(pattern)?;
            return Ok(self.archive.all_below(base)?.into_iter().filter(|(path, _)| matcher.is_match(path)).collect());
        }
        let mut matches = vec![(base.to_owned(), top)];
        for part in pattern.split('/').skip_while(|part| !is_pattern(part)) {
            let mut inner = Vec::new();
            for (folder, _) in matches.iter().filter(|(_, item)| matches!(item, Item::Folder(_))) {
                inner.extend(self.archive.contents(folder)?.items);
            }
            let glob = Glob::new(part);
            inner.retain(|(path, _)| path.file_name().is_some_and(|name| glob.matches(&name.to_string_lossy())));
            matches = inner;
        }
        Ok(matches)
    }

    /// A pattern is tried on the whole path, on the path from `base`, and on the name alone.
    fn is_excluded(&self, path: &Path, base: &Path) -> bool {
        let name = Path::new(path.file_name().unwrap_or_default());
        let spellings = [path, path.strip_prefix(base).unwrap_or(path)];
        self.exclude.iter().any(|matcher| {
            let is_for_names = !matcher.glob().glob().contains('/');
            spellings.iter().any(|spelling| matcher.is_match(spelling)) || (is_for_names && matcher.is_match(name))
        })
    }

    /// A merge holds for the files that the operation names or matches, and not for those in a folder.
    fn copy(&mut self, from: &Path, item: Item, destination: PathBuf, base: &Path) -> Result<()> {
        if let Item::Folder(_) = item {
            return self.copy_folder(from, item, destination, base);
        }
        let merged = match self.view.get(&destination) {
            Some(earlier) if self.operation.strategy == Strategy::Merge => {
                Item::Made(merge::files(&self.read(earlier.clone())?, &self.read(item)?)?)
            }
            _ => item,
        };
        self.put_file(destination, merged);
        Ok(())
    }

    fn copy_folder(&mut self, from: &Path, folder: Item, destination: PathBuf, base: &Path) -> Result<()> {
        self.view.put(destination.clone(), folder);
        for (path, item) in self.archive.contents(from)?.items {
            if self.is_excluded(&path, base) {
                continue;
            }
            let inner = destination.join(path.file_name().unwrap_or_default());
            match item {
                Item::Folder(_) => self.copy_folder(&path, item, inner, base)?,
                _ => self.put_file(inner, item),
            }
        }
        Ok(())
    }

    fn extract(&mut self, tarball: Item) -> Result<()> {
        for (path, file) in extract::files(&self.read(tarball)?)? {
            self.put_file(self.to.join(path), Item::Made(file));
        }
        Ok(())
    }

    /// The artifact is an archive too, and always has the default exclusions.
    fn put_file(&mut self, path: PathBuf, item: Item) {
        if !is_left_out_by_default(&path) {
            self.view.put(path, item);
        }
    }

    fn read(&self, item: Item) -> Result<File> {
        match item {
            Item::File(real) | Item::Folder(real) => self.archive.loader.open_file(&real),
            Item::Made(file) => Ok(file),
            Item::Unavailable(why) => Err(Diagnostic::new(why).code(Code::OtherSource)),
        }
    }
}
