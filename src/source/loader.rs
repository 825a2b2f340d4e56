//! Paths as a kustomization writes them: relative to its folder, within its reach, or remote.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::files::{Kind, read_limited};
use super::record::Record;
use super::remote::{Network, Remotes};
use super::repo_url::{RepoUrl, without_credentials};
use super::tracker::{Resolved, Tracker};
use super::view::{Item, Place};
use crate::diagnostic::{Code, Diagnostic, Result, SourceFile, nearest, problem, shown};
use crate::yaml;

/// How many of a folder's names are compared with one that is missing.
const MOST_NEIGHBOURS: usize = 10_000;

pub struct Loader {
    pub tracker: Tracker,
    network: Network,
    remotes: Arc<Remotes>,
}

/// Which files a kustomization may read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// Files in or below its own folder, and bases anywhere: kustomize's default.
    OwnFolder,
    Anywhere,
    /// Files and bases anywhere below the root of a Flux source.
    Source(Arc<Path>),
    /// As `Source`, for one that is put together from files of several places.
    View(Place),
    /// As `OwnFolder`, with bases kept inside the clone of a remote repository.
    Clone(Arc<Path>),
}

/// A folder that paths are relative to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Folder {
    /// Real. In a view, it is the folder that this one was copied from, or else a name in angle brackets.
    pub path: Arc<Path>,
    pub reach: Reach,
}

#[derive(Clone, PartialEq, Eq)]
pub struct File {
    pub path: PathBuf,
    pub bytes: Arc<[u8]>,
    /// Set when no part of the content may be shown.
    pub secret: bool,
}

/// What an entry of `resources` turned out to be.
pub enum Target {
    File(File),
    Folder(Folder),
}

impl Folder {
    /// Whether it is `other`, or below that.
    pub fn is_inside(&self, other: &Folder) -> bool {
        match (&self.reach, &other.reach) {
            (Reach::View(own), Reach::View(other)) => own.path.starts_with(&other.path),
            _ => self.path.starts_with(&other.path),
        }
    }
}

impl Target {
    pub fn into_file(self) -> Result<File> {
        match self {
            Self::File(file) => Ok(file),
            Self::Folder(folder) => Err(folder_for_file(&folder.path)),
        }
    }

    pub fn into_folder(self) -> Result<Folder> {
        match self {
            Self::Folder(folder) => Ok(folder),
            Self::File(file) => Err(file_for_folder(&file.path)),
        }
    }
}

fn folder_for_file(path: &Path) -> Diagnostic {
    problem!("{} is a folder, where a file is expected", shown(path))
}

fn file_for_folder(path: &Path) -> Diagnostic {
    problem!("{} is a file, where a folder is expected", shown(path))
}

impl File {
    pub fn new(path: impl Into<PathBuf>, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { path: path.into(), bytes: bytes.into(), secret: false }
    }

    pub fn from_reader(name: &str, reader: impl Read) -> Result<Self> {
        let bytes = read_limited(reader, 0).map_err(|why| problem!("cannot read {name}: {why}"))?;
        Ok(Self::new(name, bytes))
    }

    /// The content as text, whatever its encoding.
    pub fn text(&self) -> Result<Arc<SourceFile>> {
        Ok(SourceFile::with_secrecy(&self.path, yaml::to_text(&self.path, &self.bytes)?, self.secret))
    }
}

impl Loader {
    /// An offline loader.
    pub fn new(tracker: Tracker) -> Self {
        Self { tracker, network: Network::Offline, remotes: Arc::default() }
    }

    /// An offline loader of the disk, for a look at it outside any render.
    pub fn of_disk() -> Self {
        Self::new(Tracker::new(Record::of_disk()))
    }

    /// A loader with a tracker of its own, which shares this one's record and what it has fetched.
    pub fn for_render(&self, network: Network) -> Self {
        let tracker = Tracker::new(Arc::clone(self.tracker.record()));
        Self { tracker, network, remotes: Arc::clone(&self.remotes) }
    }

    pub fn network(&self) -> Network {
        self.network
    }

    /// Where a path from the command line leads.
    pub fn locate(&self, path: &Path) -> Result<Resolved> {
        self.tracker.locate(path).map_err(|error| problem!("cannot find {}: {error}", path.display()))
    }

    /// A folder named on the command line.
    pub fn open_folder(&self, path: &Path, reach: Reach) -> Result<Folder> {
        let found = self.locate(path)?;
        if found.kind != Kind::Folder {
            return Err(self.unexpected(&found));
        }
        Ok(Folder { path: found.real.into(), reach })
    }

    /// A file named on the command line.
    pub fn open_file(&self, path: &Path) -> Result<File> {
        self.read(self.locate(path)?)
    }

    /// A file or a URL that a kustomization in `from` names.
    pub fn file(&self, from: &Folder, path: &str) -> Result<File> {
        if is_http(path) {
            return Ok(File::new(without_credentials(path), self.remotes.download(path, self.network)?));
        }
        if let Reach::View(place) = &from.reach {
            return self.in_view(from, place, path)?.into_file();
        }
        self.file_within_reach(from, self.tracker.resolve(&from.path, Path::new(path)))
    }

    /// What a local path leads to from `from`.
    pub fn kind(&self, from: &Folder, path: &str) -> Kind {
        let Reach::View(place) = &from.reach else { return self.tracker.resolve(&from.path, Path::new(path)).kind };
        match place.join(path).and_then(|place| place.item(&self.tracker)) {
            Some(Item::File(_) | Item::Made(_)) => Kind::File,
            Some(Item::Folder(_) | Item::Unavailable(_)) => Kind::Folder,
            None => Kind::Missing,
        }
    }

    /// The real path of the file that a local path leads to from `from`, without a read of it.
    pub fn real_file(&self, from: &Folder, path: &str) -> Option<PathBuf> {
        let Reach::View(place) = &from.reach else {
            let Resolved { real, kind } = self.tracker.resolve(&from.path, Path::new(path));
            return (kind == Kind::File).then_some(real);
        };
        match place.join(path)?.item(&self.tracker)? {
            Item::File(real) => Some(real),
            Item::Made(_) | Item::Folder(_) | Item::Unavailable(_) => None,
        }
    }

    fn in_view(&self, from: &Folder, here: &Place, path: &str) -> Result<Target> {
        let Some(place) = here.join(path) else { return Err(problem!("{path} is outside {}", here.view.name)) };
        let Some(item) = place.item(&self.tracker) else {
            return Err(self.not_in_view(from, &place, path));
        };
        self.open_item(place, item)
    }

    fn not_in_view(&self, from: &Folder, place: &Place, path: &str) -> Diagnostic {
        let error = problem!("{} has no {}", place.view.name, place.path.display()).code(Code::MissingFile);
        if !from.path.is_absolute() {
            return error;
        }
        let on_disk = self.tracker.resolve(&from.path, Path::new(path));
        if !on_disk.kind.exists() {
            return self.unexpected(&on_disk);
        }
        error.help(format!("{} has not been copied there", shown(&on_disk.real)))
    }

    pub fn open_item(&self, place: Place, item: Item) -> Result<Target> {
        match item {
            Item::Folder(real) => Ok(Target::Folder(Folder { path: real.into(), reach: Reach::View(place) })),
            Item::File(real) => self.read(Resolved { real, kind: Kind::File }).map(Target::File),
            Item::Made(file) => Ok(Target::File(file)),
            Item::Unavailable(why) => Err(Diagnostic::new(why).code(Code::OtherSource)),
        }
    }

    /// A folder or a repository that a kustomization in `from` names.
    pub fn folder(&self, from: &Folder, path: &str) -> Result<Folder> {
        let Some(url) = RepoUrl::parse(path) else { return self.local_folder(from, path) };
        let clone: Arc<Path> = self.remotes.clone_of(&url, self.network)?.into();
        let top = Folder { path: Arc::clone(&clone), reach: Reach::Clone(clone) };
        self.local_folder(&top, &format!("./{}", url.path)).map_err(|error| error.while_doing(format!("in {url}")))
    }

    /// An entry of `resources`, which may be any of the four.
    pub fn target(&self, from: &Folder, path: &str) -> Result<Target> {
        if is_http(path) {
            return self.http_target(from, path);
        }
        if let Reach::View(_) = &from.reach {
            let is_file = self.kind(from, path) == Kind::File;
            return if is_file {
                self.file(from, path).map(Target::File)
            } else {
                self.folder(from, path).map(Target::Folder)
            };
        }
        let found = self.tracker.resolve(&from.path, Path::new(path));
        if found.kind == Kind::File {
            return self.file_within_reach(from, found).map(Target::File);
        }
        self.folder(from, path).map(Target::Folder)
    }

    fn http_target(&self, from: &Folder, address: &str) -> Result<Target> {
        let Some(url) = RepoUrl::parse(address) else { return self.file(from, address).map(Target::File) };
        if url.is_certain() {
            return self.folder(from, address).map(Target::Folder);
        }
        // The address alone does not tell: a repository's page answers too, with HTML.
        let download_error = match self.file(from, address) {
            Ok(file) if !file.bytes.trim_ascii_start().starts_with(b"<") => return Ok(Target::File(file)),
            Ok(_) => None,
            Err(error) => Some(error),
        };
        self.folder(from, address).map(Target::Folder).map_err(|clone_error| match download_error {
            Some(error) => error.help(format!("it is not a Git repository either: {}", clone_error.message)),
            None => clone_error,
        })
    }

    fn local_folder(&self, from: &Folder, path: &str) -> Result<Folder> {
        if path.is_empty() {
            return Err(problem!("the path is empty"));
        }
        if let Reach::View(place) = &from.reach {
            return self.in_view(from, place, path)?.into_folder();
        }
        let found = self.tracker.resolve(&from.path, Path::new(path));
        if found.kind != Kind::Folder {
            return Err(self.unexpected(&found));
        }
        if Path::new(path).is_absolute() {
            return Err(problem!("the path of a base must be relative, and {path} is not"));
        }
        if let Reach::Source(root) | Reach::Clone(root) = &from.reach {
            confine(&found.real, root, &from.reach)?;
        }
        Ok(Folder { path: found.real.into(), reach: from.reach.clone() })
    }

    fn file_within_reach(&self, from: &Folder, found: Resolved) -> Result<File> {
        if found.kind == Kind::File {
            match &from.reach {
                Reach::Anywhere | Reach::View(_) => {}
                Reach::Source(root) => confine(&found.real, root, &from.reach)?,
                Reach::OwnFolder | Reach::Clone(_) => confine(&found.real, &from.path, &from.reach)?,
            }
        }
        self.read(found)
    }

    fn read(&self, found: Resolved) -> Result<File> {
        if found.kind != Kind::File {
            return Err(self.unexpected(&found));
        }
        let bytes =
            self.tracker.read(&found.real).map_err(|why| problem!("cannot read {}: {why}", shown(&found.real)))?;
        Ok(File::new(found.real, bytes))
    }

    fn unexpected(&self, found: &Resolved) -> Diagnostic {
        let name = shown(&found.real);
        match &found.kind {
            Kind::Missing => {
                problem!("{name} does not exist").code(Code::MissingFile).help_if(self.similar_name(&found.real))
            }
            Kind::File => file_for_folder(&found.real),
            Kind::Folder | Kind::Link(_) => folder_for_file(&found.real),
            Kind::Unusable(why) => problem!("cannot read {name}: {why}"),
        }
    }

    fn similar_name(&self, missing: &Path) -> Option<String> {
        Some(format!("did you mean {}?", self.nearest_neighbour(missing)?))
    }

    /// What `path`, from the real folder `top`, may be a misspelling of.
    pub fn similar_path(&self, top: &Path, path: &Path) -> Option<PathBuf> {
        let unwatched = self.tracker.separate();
        let mut mended = PathBuf::new();
        for name in path {
            let Resolved { real, kind } = unwatched.resolve(top, &mended.join(name));
            if kind.exists() {
                mended.push(name);
            } else {
                mended.push(self.nearest_neighbour(&real)?);
            }
        }
        (mended != path).then_some(mended)
    }

    fn nearest_neighbour(&self, missing: &Path) -> Option<String> {
        // A hint is not worth a render whenever a neighbour appears.
        let unwatched = self.tracker.separate();
        let neighbours = unwatched.list(missing.parent()?).ok()?;
        let names = neighbours.iter().take(MOST_NEIGHBOURS).filter_map(|listed| listed.name.to_str());
        nearest(missing.file_name()?.to_str()?, names).map(str::to_owned)
    }

    /// Reads every file below a folder that another program will read, so that all are watched.
    pub fn watch_tree(&self, real: &Path) {
        self.watch_unseen(real, &mut FxHashSet::default());
    }

    fn watch_unseen(&self, folder: &Path, seen: &mut FxHashSet<PathBuf>) {
        // Links may lead in a circle.
        if !seen.insert(folder.to_owned()) {
            return;
        }
        let Ok(listing) = self.tracker.list(folder) else { return };
        for listed in listing.iter().filter(|listed| listed.name != ".git") {
            let Resolved { real, kind } = self.tracker.resolve(folder, Path::new(&listed.name));
            if kind == Kind::Folder {
                self.watch_unseen(&real, seen);
            } else if kind == Kind::File {
                // An unreadable file is the program's to complain of.
                let _ = self.tracker.read(&real);
            }
        }
    }
}

fn is_http(path: &str) -> bool {
    path.split_once("://")
        .is_some_and(|(scheme, _)| scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https"))
}

fn confine(real: &Path, root: &Path, reach: &Reach) -> Result<()> {
    if real.starts_with(root) {
        return Ok(());
    }
    let error = problem!("{} is outside {}", shown(real), shown(root));
    Err(match reach {
        Reach::Source(_) | Reach::View(_) => {
            error.help("Flux reads only what is in its source; if the source is wider, give `--source-root`")
        }
        Reach::Clone(_) => error.help("a remote base reads only its own files"),
        Reach::OwnFolder | Reach::Anywhere => {
            error.help("move the file, or allow it with `--load-restrictor LoadRestrictionsNone`")
        }
    })
}
