//! What the archive of a source holds.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::exclusions::{Exclusion, Exclusions};
use super::{Fetched, Include, Source};
use crate::diagnostic::{Code, Diagnostic, Result, problem, shown};
use crate::limits;
use crate::source::{Cached, FileType, Folder, Inputs, Item, Kind, Loader, Place, Reach, Resolved, View, clean};

/// Paths are from the top of the source.
pub struct Archive<'a> {
    pub loader: &'a Loader,
    layout: Layout<'a>,
    /// An artifact has none: what it leaves out has not been copied.
    exclusions: Option<Exclusions<'a>>,
}

enum Layout<'a> {
    /// All is where it is on the disk, below this real folder.
    Disk(&'a Path),
    View(Place),
}

/// What a folder of an archive holds.
#[derive(Default)]
pub struct Contents {
    /// By their paths. A folder that is left out is here too, since a file below it may be kept.
    pub items: BTreeMap<PathBuf, Item>,
    /// The real paths of the symbolic links that Flux drops.
    pub links: Vec<PathBuf>,
}

impl<'a> Archive<'a> {
    pub fn open(loader: &'a Loader, source: &'a Source) -> Result<Self> {
        let fetched = match source {
            Source::Fetched(fetched) => fetched,
            Source::Artifact(artifact) => {
                let layout = Layout::View(Place::top(artifact.assemble(loader)?));
                return Ok(Self { loader, layout, exclusions: None });
            }
        };
        let layout = if fetched.includes.is_empty() {
            Layout::Disk(&fetched.top)
        } else {
            Layout::View(Place::top(with_includes(loader, fetched)?))
        };
        Ok(Self { loader, layout, exclusions: Some(Exclusions::new(&loader.tracker, fetched)) })
    }

    /// What is at `path`, if anything is that the archive keeps.
    pub fn item(&self, path: &Path) -> Result<Option<Item>> {
        let Some(parent) = path.parent() else { return Ok(Some(Item::Folder(self.folder(path)?.path.to_path_buf()))) };
        match self.item(parent)? {
            Some(Item::Folder(_)) => Ok(self.contents(parent)?.items.remove(path)),
            Some(Item::Unavailable(why)) => Ok(Some(Item::Unavailable(why))),
            _ => Ok(None),
        }
    }

    /// The folder that a Kustomization with this `path` builds.
    pub fn folder(&self, path: &Path) -> Result<Folder> {
        match &self.layout {
            Layout::Disk(top) => match self.loader.tracker.resolve(top, path) {
                Resolved { real, kind: Kind::Folder } => {
                    Ok(Folder { path: real.into(), reach: Reach::Source((*top).into()) })
                }
                Resolved { kind: Kind::File, .. } => Err(not_a_folder(path)),
                Resolved { .. } => {
                    let error = problem!("path {} does not exist", written(path)).code(Code::MissingPath);
                    Err(error.help_if(
                        self.loader.similar_path(top, path).map(|path| format!("did you mean {}?", written(&path))),
                    ))
                }
            },
            Layout::View(top) => {
                let place = Place { path: path.to_owned(), ..top.clone() };
                match place.item(&self.loader.tracker) {
                    Some(Item::File(_) | Item::Made(_)) => Err(not_a_folder(path)),
                    Some(item) => self.loader.open_item(place, item)?.into_folder(),
                    None => {
                        Err(problem!("path {} does not exist in {}", written(path), top.view.name)
                            .code(Code::MissingPath))
                    }
                }
            }
        }
    }

    /// The real folder that makes up all that is at `path`. Copying `app/` to `app/` gives `app/app/`,
    /// which Flux's scan then finds.
    pub(super) fn copied_folder(&self, path: &Path) -> Result<PathBuf> {
        let real = self.folder(path)?.path;
        if real.is_absolute() {
            return Ok(real.to_path_buf());
        }
        match Vec::from_iter(self.contents(path)?.items).as_slice() {
            [(only, Item::Folder(_))] => self.copied_folder(only),
            _ => Ok(real.to_path_buf()),
        }
    }

    pub fn contents(&self, folder: &Path) -> Result<Contents> {
        if folder.iter().count() > limits::BASE_DEPTH {
            return Err(problem!("{} is nested more than {} folders deep", shown(folder), limits::BASE_DEPTH));
        }
        let mut contents = Contents::default();
        match &self.layout {
            Layout::Disk(top) => self.add_from_disk(&top.join(folder), folder, &mut contents)?,
            Layout::View(top) => {
                let place = Place { path: folder.to_owned(), ..top.clone() };
                if let Some(real) = place.beneath() {
                    self.add_from_disk(&real, folder, &mut contents)?;
                }
                contents.items.extend(place.items().map(|(name, item)| (folder.join(name), item.clone())));
            }
        }
        contents.items.retain(|path, item| {
            matches!(item, Item::Folder(_) | Item::Unavailable(_)) || self.exclusion(path, FileType::File).is_none()
        });
        Ok(contents)
    }

    fn add_from_disk(&self, place: &Path, folder: &Path, contents: &mut Contents) -> Result<()> {
        let tracker = &self.loader.tracker;
        let Resolved { real, kind: Kind::Folder } = tracker.resolve(self.disk_top().unwrap_or(place), place) else {
            return Ok(());
        };
        let listing = tracker.list(&real).map_err(|why| problem!("cannot list {}: {why}", shown(&real)))?;
        for name in listing.iter().map(|listed| &listed.name).filter(|name| *name != ".git") {
            let (path, real) = (folder.join(name), real.join(name));
            match tracker.kind(&real) {
                Kind::File => drop(contents.items.insert(path, Item::File(real))),
                Kind::Folder => drop(contents.items.insert(path, Item::Folder(real))),
                Kind::Link(_) if self.exclusion(&path, FileType::File).is_none() => contents.links.push(real),
                Kind::Link(_) | Kind::Missing | Kind::Unusable(_) => {}
            }
        }
        Ok(())
    }

    /// All that is below `folder`, each folder before its content.
    pub fn all_below(&self, folder: &Path) -> Result<BTreeMap<PathBuf, Item>> {
        let mut all = BTreeMap::new();
        for (path, item) in self.contents(folder)?.items {
            if let Item::Folder(_) = item {
                all.append(&mut self.all_below(&path)?);
            }
            all.insert(path, item);
        }
        Ok(all)
    }

    fn disk_top(&self) -> Option<&Path> {
        Some(self.exclusions.as_ref()?.top())
    }

    fn exclusion(&self, path: &Path, file_type: FileType) -> Option<Exclusion> {
        // A folder may be given that is outside its source.
        if path.has_root() {
            return None;
        }
        self.exclusions.as_ref()?.of(path, file_type)
    }

    /// The warning for a `path` that is on the disk, and that Flux does not find. A folder that is left
    /// out counts only if `is_empty`, since a file that is kept brings its folders back.
    pub fn warning_for_path(&self, path: &Path, is_empty: bool) -> Option<Diagnostic> {
        let top = self.disk_top()?;
        let mut places = path.ancestors().map(|up| clean(&top.join(up)));
        if let Some(link) = places.find(|place| matches!(self.loader.tracker.kind(place), Kind::Link(_))) {
            return Some(link_warning(&link));
        }
        let real = clean(&top.join(path));
        if is_empty && self.loader.tracker.list(&real).is_ok_and(|listing| listing.is_empty()) {
            let warning = problem!("{} is empty, and Git keeps no empty folder", shown(&real)).code(Code::MissingPath);
            return Some(warning.help("if it is a submodule, check that out"));
        }
        let exclusion = self.exclusion(path, FileType::Folder)?;
        is_empty.then(|| left_out_warning(&real, exclusion))
    }
}

/// A path as a spec has it.
fn written(path: &Path) -> String {
    format!("./{}", path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

fn not_a_folder(path: &Path) -> Diagnostic {
    problem!("path {} is a file, where a folder is expected", written(path)).code(Code::MissingPath)
}

fn link_warning(link: &Path) -> Diagnostic {
    problem!("{} is a symbolic link, which Flux's source lacks, so Flux cannot build this", shown(link))
        .code(Code::LeftOutOfSource)
        .help("name what it leads to")
}

fn left_out_warning(real: &Path, exclusion: Exclusion) -> Diagnostic {
    problem!("{} is left out of Flux's source, so Flux cannot build this", shown(real))
        .code(Code::LeftOutOfSource)
        .help(exclusion.way_out())
}

fn with_includes(loader: &Loader, fetched: &Fetched) -> Result<View> {
    let mut view = View::over("the source".to_owned(), &fetched.top);
    for include in &fetched.includes {
        add_include(loader, include, &mut view).map_err(|error| error.at(&include.mark).code(Code::InvalidSource))?;
    }
    Ok(view)
}

fn add_include(loader: &Loader, Include { source, from, to, .. }: &Include, view: &mut View) -> Result<()> {
    let source = match source {
        Ok(source) => source,
        Err(why) => {
            view.put(to.clone(), Item::Unavailable(why.clone()));
            return Ok(());
        }
    };
    let included = Archive::open(loader, source)?;
    let Some(item) = included.item(from)? else {
        return Err(problem!("the included source has no {}", written(from)));
    };
    view.put(to.clone(), item);
    for (path, item) in included.all_below(from)? {
        view.put(to.join(path.strip_prefix(from).unwrap_or(&path)), item);
    }
    Ok(())
}

/// Which of a build's files its source lacks. The answers hold until a `.sourceignore` changes.
#[derive(Default)]
pub struct LeftOutFiles {
    answers: Cached<FxHashMap<OsString, Option<Exclusion>>>,
}

impl LeftOutFiles {
    /// A warning for each. They are built all the same, since a working copy is often ahead of its rules.
    pub fn among(&mut self, read: &Inputs, loader: &Loader, source: &Source) -> Vec<Diagnostic> {
        let Source::Fetched(fetched) = source else { return Vec::new() };
        let exclusions = Exclusions::new(&loader.tracker, fetched);
        let mut warnings: Vec<Diagnostic> =
            read.links().filter(|link| link.starts_with(&fetched.top)).map(link_warning).collect();
        self.answers.update(&loader.tracker, |answers| {
            for file in read.files() {
                let judge = || exclusions.of(file.strip_prefix(&fetched.top).ok()?, FileType::File);
                let exclusion = match answers.get(file.as_os_str()) {
                    Some(known) => *known,
                    None => *answers.entry(file.into()).or_insert(judge()),
                };
                warnings.extend(exclusion.map(|exclusion| left_out_warning(file, exclusion)));
            }
        });
        warnings
    }
}
