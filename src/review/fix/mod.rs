//! `check --fix`: a patch file beside each Flux Kustomization's own kustomization, which puts the
//! variables of a workload's configuration into its Pod template.
//!
//! A folder may be built by several clusters, and be the base of others, so it is judged by all of them.

mod entry;
mod listing;
mod patches;
mod verify;
mod wanted;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use patches::OWNER_LINE;
use rustc_hash::FxHashSet;
pub use verify::harm_between;
use wanted::Wanted;

use super::findings::{Findings, Severity};
use super::restarts::{VARIABLES_ANNOTATION, pod_template};
use crate::diagnostic::{Code, Diagnostic, Result, SourceFile, problem, shown, some_of};
use crate::flux::source::Archive;
use crate::flux::{Includes, Placement, RESTARTS_FILE};
use crate::kustomize::FILE_NAMES;
use crate::render::{Resource, Visit};
use crate::source::{Draft, Kind, Loader};
use crate::yaml::{self, Dialect, Node};

/// A message names this many workloads, and counts the rest.
const MOST_NAMED: usize = 5;

/// All Kustomizations of a repository, each with the files that it builds.
pub struct Planner<'a> {
    includes: Includes,
    visits: Vec<(&'a Visit, FxHashSet<PathBuf>)>,
}

/// A folder that some Kustomization has as its `path`.
struct Site<'a> {
    folder: &'a Path,
    /// Those that have it as their `path`.
    builders: Vec<&'a Visit>,
    /// Those too that have it as a base.
    includers: Vec<&'a Visit>,
}

impl Site<'_> {
    /// Whether it may be one that has to have a kustomization.
    fn is_base(&self) -> bool {
        self.includers.len() > self.builders.len()
    }
}

/// What is to be done in one folder.
#[derive(Default)]
pub struct Fix {
    pub folder: PathBuf,
    /// Empty if it is up to date.
    pub draft: Draft,
    /// The workloads whose Pod template changes.
    pub workloads: BTreeSet<String>,
    /// Why some are not cured.
    pub obstacles: Vec<Diagnostic>,
}

/// Whether any of these has been fixed, which is quicker to tell than where.
pub fn has_fix<'a>(loader: &Loader, mut visits: impl Iterator<Item = &'a Visit>) -> bool {
    visits.any(|visit| {
        let mut resources = visit.outcome.iter().flat_map(|rendered| &rendered.resources);
        let is_annotated = |resource: &Resource| {
            pod_template(&resource.built)
                .and_then(|template| template.at(&["metadata", "annotations", VARIABLES_ANNOTATION]))
                .is_some()
        };
        own_placement(visit).is_some_and(|placement| has_patch_file(loader, &placement.folder))
            || resources.any(is_annotated)
    })
}

/// Without a spec, nothing is known of the variables that a folder gets.
fn own_placement(visit: &Visit) -> Option<&Placement> {
    visit.placement.as_ref().filter(|placement| placement.only.is_empty() && visit.spec.is_some())
}

fn has_patch_file(loader: &Loader, folder: &Path) -> bool {
    loader.tracker.kind(&folder.join(RESTARTS_FILE)).exists()
}

impl<'a> Planner<'a> {
    /// `loader` must see the files that `visits` were rendered from.
    pub fn new(loader: Loader, visits: impl Iterator<Item = &'a Visit>) -> Self {
        let includes = Includes::new(loader);
        let with_files = |visit: &'a Visit| {
            Some((visit, includes.of_spec(&visit.spec.clone().unwrap_or_default(), visit.placement.as_ref()?)))
        };
        Self { visits: visits.filter_map(with_files).collect(), includes }
    }

    /// The folders below `root` that these build, and those of their bases that have been fixed.
    pub fn folders_of(&self, visits: &[&Visit], root: &Path) -> BTreeSet<PathBuf> {
        let mut folders = BTreeSet::new();
        let own: FxHashSet<*const Visit> = visits.iter().map(|visit| std::ptr::from_ref(*visit)).collect();
        for (visit, files) in self.visits.iter().filter(|(visit, _)| own.contains(&std::ptr::from_ref(*visit))) {
            let Some(placement) = own_placement(visit) else { continue };
            let bases = files.iter().filter(|file| FILE_NAMES.iter().any(|name| file.ends_with(name)));
            let fixed =
                bases.filter_map(|file| file.parent()).filter(|base| has_patch_file(&self.includes.loader, base));
            folders.extend(
                fixed.chain([&*placement.folder]).filter(|folder| folder.starts_with(root)).map(Path::to_owned),
            );
        }
        folders
    }

    fn site<'s>(&'s self, folder: &'s Path) -> Site<'s> {
        let is_builder = |visit: &Visit| own_placement(visit).is_some_and(|placement| placement.folder == folder);
        let own_file = FILE_NAMES.iter().map(|name| folder.join(name)).find(|file| self.kind(file) == Kind::File);
        // A scan from above builds a folder as a base as soon as that has a kustomization.
        let includes = |files: &FxHashSet<PathBuf>| match &own_file {
            Some(own) => files.contains(own),
            None => files.iter().any(|file| file.starts_with(folder)),
        };
        let is_above = |visit: &Visit| visit.placement.as_ref().is_some_and(|own| folder.starts_with(&own.folder));
        let includers = self
            .visits
            .iter()
            .filter(|(visit, files)| is_builder(visit) || ((own_file.is_some() || is_above(visit)) && includes(files)));
        let includers: Vec<&Visit> = includers.map(|(visit, _)| *visit).collect();
        Site { folder, builders: includers.iter().copied().filter(|visit| is_builder(visit)).collect(), includers }
    }

    fn kind(&self, path: &Path) -> Kind {
        self.includes.loader.tracker.kind(path)
    }

    /// Whether a fix in `folder` may change what `visit` renders.
    pub fn reaches(&self, folder: &Path, visit: &Visit) -> bool {
        let is_under = |files: &FxHashSet<PathBuf>| files.iter().any(|file| file.starts_with(folder));
        self.visits.iter().any(|(known, files)| std::ptr::eq(*known, visit) && is_under(files))
    }

    /// Brings the list of a kustomization that an earlier fix has written up to date. That takes no
    /// render, and one may fail for a file that has gone.
    pub fn relist(&self, folder: &Path) -> Draft {
        let mut draft = Draft::default();
        let path = folder.join(FILE_NAMES[0]);
        let placement = self.site(folder).builders.first().and_then(|visit| visit.placement.as_ref());
        if let (Ok(Some(old)), Some(placement)) = (self.text(&path), placement)
            && listing::is_ours(&old)
            && let Ok(new) = listing::text_for(&self.includes.loader, placement)
            && !says_the_same(&old, &new)
        {
            draft.0.insert(path, Some(new));
        }
        draft
    }

    pub fn fix(&self, folder: &Path) -> Fix {
        let site = self.site(folder);
        let Wanted { annotations, changing, mut obstacles } = Wanted::at(&site);
        let text = (!annotations.is_empty()).then(|| patches::file_text(&annotations));
        let mut fix = Fix { folder: folder.to_owned(), ..Fix::default() };
        if text.is_some() || has_patch_file(&self.includes.loader, folder) {
            match self.draft(&site, text) {
                Ok(draft) => (fix.draft, fix.workloads) = (draft, changing),
                Err(error) => obstacles.push(error.while_doing(format!("nothing is fixed in {}", shown(folder)))),
            }
        }
        Fix { obstacles, ..fix }
    }

    /// The edits after which the folder has this patch file, or none.
    fn draft(&self, site: &Site<'_>, patches: Option<String>) -> Result<Draft> {
        if let Some(failed) = site.builders.iter().find(|visit| visit.outcome.is_err()) {
            return Err(problem!("{} cannot be rendered", failed.spec.clone().unwrap_or_default()));
        }
        let mut draft = Draft::default();
        // A folder that is no Kustomization's `path` any more only loses its fix.
        let by_itself = Placement::of_folder(site.folder, site.folder);
        let placement = site.builders.first().and_then(|visit| visit.placement.as_ref()).unwrap_or(&by_itself);
        let patch_file = site.folder.join(RESTARTS_FILE);
        let old_patches = self.text(&patch_file)?;
        if old_patches.as_ref().is_some_and(|text| !text.contains(OWNER_LINE)) {
            return Err(problem!("{} lacks the comment that `--fix` starts it with", shown(&patch_file)));
        }
        let path = self.kustomization_of(placement)?;
        let old = self.text(&path)?;
        let new = match (&old, &patches) {
            (None, None) => None,
            (None, Some(_)) => Some(listing::text_for(&self.includes.loader, placement)?),
            (Some(old), None) if listing::is_ours(old) && !site.is_base() => None,
            (Some(old), _) => {
                let edited = if patches.is_some() { entry::with_entry(old) } else { entry::without_entry(old) };
                let error = || problem!("`transformers` in {} is written in a way that cannot be edited", shown(&path));
                Some(edited.ok_or_else(error)?)
            }
        };
        if new != old {
            draft.0.insert(path, new);
        }
        if !old_patches.zip(patches.as_ref()).is_some_and(|(old, new)| says_the_same(&old, new)) {
            draft.0.insert(patch_file, patches);
        }
        Ok(draft)
    }

    /// The real path that the kustomization has, or would have.
    fn kustomization_of(&self, placement: &Placement) -> Result<PathBuf> {
        let loader = &self.includes.loader;
        let folder = Archive::open(loader, &placement.source)?.folder(&placement.path)?;
        let found = FILE_NAMES.iter().find_map(|name| loader.real_file(&folder, name));
        match found {
            Some(path) if path.parent() != Some(&placement.folder) => {
                Err(problem!("its kustomization is {}, in another folder", shown(&path)))
            }
            _ => Ok(found.unwrap_or_else(|| placement.folder.join(FILE_NAMES[0]))),
        }
    }

    fn text(&self, path: &Path) -> Result<Option<String>> {
        match self.kind(path) {
            Kind::Missing => return Ok(None),
            Kind::File => {}
            _ => return Err(problem!("{} is not a plain file", shown(path))),
        }
        let bytes = self.includes.loader.open_file(path)?.bytes;
        String::from_utf8(bytes.to_vec()).map(Some).map_err(|_| problem!("{} is not saved as UTF-8", shown(path)))
    }

    /// Warns if `--fix` would change what it has written in a folder.
    pub fn check(&self, folder: &Path, findings: &mut Findings) {
        if !has_patch_file(&self.includes.loader, folder) {
            return;
        }
        let Fix { draft, workloads, .. } = self.fix(folder);
        let (file, cause) = if !self.relist(folder).0.is_empty() {
            (
                FILE_NAMES[0],
                "it does not list the manifests that the folder has, and Flux applies only those listed".into(),
            )
        } else if draft.0.is_empty() {
            return;
        } else if workloads.is_empty() {
            (RESTARTS_FILE, "it has a patch that no Kustomization needs there".to_owned())
        } else {
            let workloads = some_of(&Vec::from_iter(workloads), MOST_NAMED);
            (RESTARTS_FILE, format!("other variables now belong in the annotation of {workloads}"))
        };
        let warning = problem!("the fix is out of date: {cause}")
            .code(Code::OutdatedFix)
            .at(&SourceFile::new(folder.join(file), "").mark(0))
            .help("run `kubectl kustomize-watch check --fix`");
        findings.add_stray(Severity::Warning, warning);
    }
}

/// Git or a formatter may have changed line ends and quotes.
fn says_the_same(a: &str, b: &str) -> bool {
    let documents = |text: &str| -> Result<Vec<Node>> {
        let parsed = yaml::parse(&SourceFile::new("", text), Dialect::Config)?;
        parsed.iter().map(|document| yaml::normalize(document, Dialect::Config)).collect()
    };
    matches!((documents(a), documents(b)), (Ok(a), Ok(b)) if a == b)
}
