//! Paths as a kustomization writes them: relative to its folder, within its reach, or remote.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::disk::{Disk, Kind, read_limited};
use super::remote::{Network, Remotes};
use super::repo_url::{RepoUrl, without_credentials};
use crate::diagnostic::{Diagnostic, Result, SourceFile, problem, shown, suggestion};
use crate::yaml;

pub struct Loader {
    pub disk: Disk,
    remotes: Remotes,
}

/// Which files a kustomization may read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// Files in or below its own folder, and bases anywhere: kustomize's default.
    OwnFolder,
    Anywhere,
    /// Files and bases anywhere below the root of a Flux source.
    Source(Arc<Path>),
    /// As `OwnFolder`, with bases kept inside the clone of a remote repository.
    Clone(Arc<Path>),
}

/// A real folder that paths are relative to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Folder {
    pub path: Arc<Path>,
    pub reach: Reach,
}

#[derive(Clone)]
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
    pub fn new(network: Network) -> Self {
        Self { disk: Disk::default(), remotes: Remotes::new(network) }
    }

    pub fn network(&self) -> Network {
        self.remotes.network
    }

    /// The real place of a path from the command line, and what is there.
    pub fn locate(&self, path: &Path) -> Result<(PathBuf, Kind)> {
        let absolute =
            std::path::absolute(path).map_err(|error| problem!("cannot find {}: {error}", path.display()))?;
        Ok(self.disk.resolve(Path::new(""), &absolute))
    }

    /// A folder named on the command line.
    pub fn open_folder(&self, path: &Path, reach: Reach) -> Result<Folder> {
        match self.locate(path)? {
            (real, Kind::Folder) => Ok(Folder { path: real.into(), reach }),
            (real, kind) => Err(self.unexpected(&real, &kind)),
        }
    }

    /// A file named on the command line.
    pub fn open_file(&self, path: &Path) -> Result<File> {
        let (real, kind) = self.locate(path)?;
        self.read(real, &kind)
    }

    /// A file or a URL that a kustomization in `from` names.
    pub fn file(&self, from: &Folder, path: &str) -> Result<File> {
        if is_http(path) {
            return Ok(File::new(without_credentials(path), self.remotes.download(path)?));
        }
        let (real, kind) = self.disk.resolve(&from.path, Path::new(path));
        self.file_within_reach(from, real, &kind)
    }

    /// A folder or a repository that a kustomization in `from` names.
    pub fn folder(&self, from: &Folder, path: &str) -> Result<Folder> {
        if let Some(url) = RepoUrl::parse(path) {
            let clone: Arc<Path> = self.remotes.clone_of(&url)?.into();
            let top = Folder { path: Arc::clone(&clone), reach: Reach::Clone(clone) };
            return self
                .local_folder(&top, &format!("./{}", url.path))
                .map_err(|error| error.while_doing(format!("in {url}")));
        }
        self.local_folder(from, path)
    }

    /// An entry of `resources`, which may be any of the four.
    pub fn target(&self, from: &Folder, path: &str) -> Result<Target> {
        if is_http(path) {
            return match RepoUrl::parse(path) {
                None => self.file(from, path).map(Target::File),
                Some(url) if url.is_certain() => self.folder(from, path).map(Target::Folder),
                // The address alone does not tell: a repository's page answers too, with HTML.
                Some(_) => match self.file(from, path) {
                    Ok(file) if !file.bytes.trim_ascii_start().starts_with(b"<") => Ok(Target::File(file)),
                    download => self.folder(from, path).map(Target::Folder).map_err(|error| match download {
                        Err(first) => first.help(format!("it is not a Git repository either: {}", error.message)),
                        Ok(_) => error,
                    }),
                },
            };
        }
        match self.disk.resolve(&from.path, Path::new(path)) {
            (real, Kind::File) => self.file_within_reach(from, real, &Kind::File).map(Target::File),
            _ => self.folder(from, path).map(Target::Folder),
        }
    }

    fn local_folder(&self, from: &Folder, path: &str) -> Result<Folder> {
        if path.is_empty() {
            return Err(problem!("the path is empty"));
        }
        let (real, kind) = self.disk.resolve(&from.path, Path::new(path));
        if kind != Kind::Folder {
            return Err(self.unexpected(&real, &kind));
        }
        if Path::new(path).is_absolute() {
            return Err(problem!("the path of a base must be relative, and {path} is not"));
        }
        if let Reach::Source(root) | Reach::Clone(root) = &from.reach {
            confine(&real, root, &from.reach)?;
        }
        Ok(Folder { path: real.into(), reach: from.reach.clone() })
    }

    fn file_within_reach(&self, from: &Folder, real: PathBuf, kind: &Kind) -> Result<File> {
        match &from.reach {
            _ if *kind != Kind::File => {}
            Reach::Anywhere => {}
            Reach::Source(root) => confine(&real, root, &from.reach)?,
            Reach::OwnFolder | Reach::Clone(_) => confine(&real, &from.path, &from.reach)?,
        }
        self.read(real, kind)
    }

    fn read(&self, real: PathBuf, kind: &Kind) -> Result<File> {
        if *kind != Kind::File {
            return Err(self.unexpected(&real, kind));
        }
        let bytes = self.disk.read(&real).map_err(|why| problem!("cannot read {}: {why}", shown(&real)))?;
        Ok(File::new(real, bytes))
    }

    fn unexpected(&self, real: &Path, kind: &Kind) -> Diagnostic {
        let name = shown(real);
        match kind {
            Kind::Missing => problem!("{name} does not exist").help_if(similar_name(real)),
            Kind::File => problem!("{name} is a file, where a folder is expected"),
            Kind::Folder | Kind::Link(_) => problem!("{name} is a folder, where a file is expected"),
            Kind::Unusable(why) => problem!("cannot read {name}: {why}"),
        }
    }

    /// Reads every file below a folder that another program will read, so that all are watched.
    pub fn touch_tree(&self, real: &Path, seen: &mut Vec<PathBuf>) {
        if seen.iter().any(|folder| folder == real) {
            return;
        }
        seen.push(real.to_owned());
        for name in self.disk.list(real).iter().flat_map(|names| names.iter()).filter(|name| *name != ".git") {
            match self.disk.resolve(real, Path::new(name)) {
                (file, Kind::File) => _ = self.disk.read(&file),
                (folder, Kind::Folder) => self.touch_tree(&folder, seen),
                _ => {}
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
        Reach::Source(_) => {
            error.help("Flux reads only what is in its source; if the source is wider, give --source-root")
        }
        Reach::Clone(_) => error.help("a remote base reads only its own files"),
        Reach::OwnFolder | Reach::Anywhere => {
            error.help("move the file, or allow it with --load-restrictor LoadRestrictionsNone")
        }
    })
}

/// The listing is not recorded: a hint is not worth a render whenever a neighbour appears.
fn similar_name(missing: &Path) -> Option<String> {
    let neighbours = std::fs::read_dir(missing.parent()?).ok()?.flatten().take(10_000);
    let names: Vec<String> = neighbours.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    suggestion(missing.file_name()?.to_str()?, names.iter().map(String::as_str))
}
