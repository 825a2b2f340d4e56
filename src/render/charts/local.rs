//! A chart in a source whose files are at hand, with the dependencies that source-controller would add.

use std::path::{Path, PathBuf};

use super::ChartVersion;
use super::chart_source::defaults;
use crate::diagnostic::{Code, Mark, Result, problem};
use crate::flux::helm::ChartSpec;
use crate::flux::source::{Archive, Source, inner_path};
use crate::helm::{Address, Chart, Files, Helm};
use crate::source::{File, Item, Loader};
use crate::yaml::{self, Dialect, Node, Scalar};

/// Dependencies that are nested deeper than this go round in a circle.
const MOST_NESTED: usize = 10;

#[derive(Default)]
pub struct LocalChart {
    files: Files,
    /// If it is an archive, and not a folder.
    packed: Option<File>,
    /// The dependencies that are to be fetched, each with its place in the chart.
    remote: Vec<(PathBuf, Address)>,
    defaults: Option<Node>,
    version: Scalar,
}

impl LocalChart {
    pub(super) fn read(loader: &Loader, source: &Source, spec: &ChartSpec) -> Result<Self> {
        let archive = Archive::open(loader, source)?;
        let path = inner_path(&spec.chart);
        let mut chart = Self { defaults: defaults(spec, |path| file_at(&archive, path))?, ..Self::default() };
        match file_at(&archive, &path)? {
            Some(packed) => chart.packed = Some(packed),
            None => chart.version = chart.add_folder(&archive, &path, Path::new(""))?,
        }
        Ok(chart)
    }

    /// Adds the chart at `path` of the source under `place`, and gives its version.
    fn add_folder(&mut self, archive: &Archive<'_>, path: &Path, place: &Path) -> Result<Scalar> {
        archive.folder(path)?;
        if place.iter().count() > 2 * MOST_NESTED {
            return Err(problem!("the dependencies of the chart go round in a circle"));
        }
        for (inner, item) in archive.all_below(path)? {
            if let (Some(file), Ok(below)) = (open(archive, item)?, inner.strip_prefix(path)) {
                self.files.insert(place.join(below), file);
            }
        }
        let Some(description) = self.document(&place.join("Chart.yaml"))? else {
            return Err(problem!("./{} has no Chart.yaml", path.display()).code(Code::MissingFile));
        };
        // A chart of `apiVersion: v1` has files of its own for its dependencies.
        let mut listing = description.clone();
        for name in ["requirements.yaml", "requirements.lock", "Chart.lock"] {
            listing = self.document(&place.join(name))?.unwrap_or(listing);
        }
        let subcharts = place.join("charts");
        let mut missing: Vec<&Node> = Vec::new();
        for dependency in listing.items_at(&["dependencies"]) {
            let is_alias_of_earlier = missing.iter().any(|earlier| coordinates(earlier) == coordinates(dependency));
            let [name, _, url] = coordinates(dependency);
            if !url.is_empty() && !is_alias_of_earlier && !self.has_subchart(&subcharts, name) {
                missing.push(dependency);
            }
        }
        for (position, dependency) in missing.iter().enumerate() {
            let [name, ..] = coordinates(dependency);
            let has_namesake = missing[..position].iter().any(|earlier| coordinates(earlier)[0] == name);
            let folder = if has_namesake { format!("{name}-{position}") } else { name.to_owned() };
            let added = self.add_dependency(archive, dependency, path, subcharts.join(inner_path(&folder)));
            added.map_err(|error| error.at(dependency.mark()))?;
        }
        if !missing.is_empty() {
            self.stop_ignoring_subcharts(place);
        }
        Ok(description.get("version").and_then(Node::as_scalar).cloned().unwrap_or_default())
    }

    fn document(&self, path: &Path) -> Result<Option<Node>> {
        self.files.get(path).map(|file| yaml::parse_one(&file.text()?, Dialect::Config)).transpose()
    }

    /// As a folder or as an archive.
    fn has_subchart(&self, subcharts: &Path, name: &str) -> bool {
        let folder = subcharts.join(inner_path(name));
        self.files.keys().any(|known| {
            let after_name = known.file_name().and_then(|file| file.to_str()?.strip_prefix(name)?.strip_prefix('-'));
            let has_version =
                after_name.is_some_and(|rest| rest.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit()));
            known.starts_with(&folder) || (known.parent() == Some(subcharts) && has_version)
        })
    }

    fn add_dependency(&mut self, archive: &Archive<'_>, dependency: &Node, path: &Path, place: PathBuf) -> Result<()> {
        let [name, version, url] = coordinates(dependency);
        match url.strip_prefix("file://") {
            Some(relative) => {
                drop(self.add_folder(archive, &inner_path(&path.join(relative).to_string_lossy()), &place)?)
            }
            None => self.remote.push((place, Address::new(url, name, version))),
        }
        Ok(())
    }

    /// source-controller adds the dependencies once `.helmignore` has had its effect.
    fn stop_ignoring_subcharts(&mut self, place: &Path) {
        let Some(file) = self.files.get_mut(&place.join(".helmignore")) else { return };
        let is_kept = |line: &&str| line.trim().trim_matches(['/', '*']) != "charts";
        let kept = Vec::from_iter(String::from_utf8_lossy(&file.bytes).lines().filter(is_kept).map(str::to_owned));
        *file = File::new("", kept.join("\n").into_bytes());
    }

    pub(super) fn chart(&self, helm: &Helm) -> Result<Chart> {
        let mut files = self.files.clone();
        for (place, address) in &self.remote {
            let dependency = Chart::packed(helm.fetch(address)?.archive).files()?;
            files.extend(dependency.into_iter().map(|(path, file)| (place.join(path), file)));
        }
        let mut chart = self.packed.clone().map_or_else(|| Chart::loose(files), Chart::packed);
        chart.defaults = self.defaults.clone();
        Ok(chart)
    }

    /// `None` for an archive.
    pub(super) fn version(&self) -> Option<ChartVersion> {
        let mut own = Chart::loose(self.files.clone());
        own.defaults = self.defaults.clone();
        self.packed.is_none().then(|| ChartVersion { version: self.version.clone(), digest: own.digest() })
    }

    /// A line of one of its files.
    pub(super) fn mark(&self, path: &Path, line: usize) -> Option<Mark> {
        let file = self.files.get(path)?.text().ok()?;
        Some(file.mark(file.text().split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum()))
    }
}

fn coordinates(dependency: &Node) -> [&str; 3] {
    ["name", "version", "repository"].map(|field| dependency.text_at(&[field]))
}

fn open(archive: &Archive<'_>, item: Item) -> Result<Option<File>> {
    match item {
        Item::File(real) => archive.loader.open_file(&real).map(Some),
        Item::Made(file) => Ok(Some(file)),
        Item::Folder(_) => Ok(None),
        Item::Unavailable(why) => Err(problem!("{why}").code(Code::OtherSource)),
    }
}

fn file_at(archive: &Archive<'_>, path: &Path) -> Result<Option<File>> {
    archive.item(path)?.map_or(Ok(None), |item| open(archive, item))
}
