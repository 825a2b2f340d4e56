//! `export`: renders as files that Flux can be pointed at, with honest suffixes and no secret in the clear.

mod layout;
mod objects;
mod references;
mod secrets;
mod spec;
mod variables;

use std::collections::{BTreeMap, BTreeSet};

use layout::{Contents, Layout};
use objects::Exported;
use rustc_hash::FxHashMap;
use spec::{Parent, Rewrite};

use super::findings::{Findings, Scene, Severity};
use super::stale;
use crate::diagnostic::{Code, Result, problem, shown};
use crate::flux::{Name, SourceName, Spec, is_kustomization, substitute};
use crate::render::{Rendered, Visit};
use crate::source::Loader;
use crate::yaml::{self, Node, Text};

/// At the top, for a Kustomization that is not among the exported objects.
pub const SPEC_FILE: &str = "flux-kustomization.yaml";

pub struct Options {
    /// From the top of the source to the export; empty, or ending in a slash.
    pub path_prefix: String,
    pub source: Option<SourceName>,
    pub substitution: substitute::Options,
}

pub struct Export {
    /// By their paths from the top, with `/` between the parts.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The one that the Kustomizations refer to, if there are any.
    pub source: Option<SourceName>,
    /// The Kustomizations among the objects that have not been rewritten.
    pub unchanged: BTreeSet<String>,
}

/// One render on its way out.
struct Part<'a> {
    visit: &'a Visit,
    rendered: &'a Rendered,
    exported: Exported,
    contents: Contents,
}

struct Exporter<'a> {
    parts: Vec<Part<'a>>,
    /// The position of each Kustomization's part, by the cluster that it is in and its name.
    positions: FxHashMap<(Option<&'a Text>, Name), usize>,
    options: &'a Options,
    source: Option<SourceName>,
}

impl Export {
    /// What is wrong with single objects goes to `findings`. The result is of use only if no error is among them.
    pub fn of(visits: &[Visit], options: &Options, findings: &mut Findings) -> Result<Self> {
        let mut layout = Layout::default();
        let mut parts = Vec::new();
        for visit in visits {
            let Ok(rendered) = &visit.outcome else { continue };
            check_is_whole_kustomization(rendered)?;
            let exported = Exported::of(rendered, options.substitution)?;
            if exported.kept.is_some() && visit.spec.is_none() {
                return Err(problem!("Flux must fill in some variables, and no Flux Kustomization is known for that")
                    .help("give it with `--kustomization-file`"));
            }
            parts.push(Part { visit, rendered, exported, contents: layout.new_folder(visit.spec.as_deref()) });
        }
        let name_of = |part: &Part<'_>| part.visit.spec.as_deref().map(Spec::id);
        let positions = parts.iter().enumerate().rev();
        let positions = positions.filter_map(|(at, part)| Some(((part.visit.home.as_ref(), name_of(part)?), at)));
        let exporter =
            Exporter { positions: positions.collect(), source: source_for(&parts, options)?, options, parts };
        warn_of_stale_config(visits, findings);
        exporter.finish(layout, findings)
    }
}

fn check_is_whole_kustomization(rendered: &Rendered) -> Result<()> {
    let (true, Some(spec), Some(folder)) = (rendered.is_share, &rendered.spec, &rendered.folder) else { return Ok(()) };
    Err(problem!("{} is only a part of {spec}, which would prune all the rest", shown(folder))
        .code(Code::NotExportable)
        .help(format!("export its path, {}", spec.path.text)))
}

/// An artifact's copy operations name the repository's files, so it cannot serve an export.
fn source_for(parts: &[Part<'_>], options: &Options) -> Result<Option<SourceName>> {
    let mut sources = parts.iter().filter_map(|part| Some(&part.visit.spec.as_ref()?.source)).peekable();
    if sources.peek().is_none() {
        return Ok(None);
    }
    match options.source.as_ref().or_else(|| sources.find(|source| !source.is_artifact())) {
        Some(source) => Ok(Some(source.clone())),
        None => Err(problem!("the source is an ExternalArtifact, which cannot serve an export")
            .help("name the source that will with `--source-ref`")),
    }
}

/// Of the workloads that no suffix and no checksum restarts, and of those whose annotation would leak.
fn warn_of_stale_config(visits: &[Visit], findings: &mut Findings) {
    for workload in stale::workloads_of(visits) {
        stale::check_annotation(&workload, Scene::of(workload.owned.rendered), findings);
        let in_template = workload.mentions();
        let mut first = None;
        let mut names = BTreeSet::new();
        for setting in workload.settings.iter().filter(|setting| !workload.follows(&setting.config)) {
            for name in workload.stale_names(setting, &in_template) {
                first.get_or_insert(setting);
                names.insert(name.as_str());
            }
        }
        let Some(first) = first else { continue };
        let help =
            workload.is_beside(&first.config).then_some("`--roll-unhashed` adds a checksum of it to the template");
        let warning = stale::warning(&workload, first, &names).help_if(help);
        findings.add(Severity::Warning, &warning, Scene::of(workload.owned.rendered));
    }
}

impl<'a> Exporter<'a> {
    fn path_of(&self, part: &Part<'_>) -> String {
        format!("./{}{}", self.options.path_prefix, part.contents.folder())
    }

    fn rewrite_of(&self, position: usize) -> Option<Rewrite<'_>> {
        let part = &self.parts[position];
        Some(Rewrite {
            spec: part.visit.spec.as_deref()?,
            path: self.path_of(part),
            source: self.source.as_ref()?,
            kept: part.exported.kept.as_ref(),
        })
    }

    fn finish(mut self, mut layout: Layout, findings: &mut Findings) -> Result<Export> {
        let (mut rewritten, mut unchanged) = (BTreeSet::new(), BTreeSet::new());
        let mut all_nodes = Vec::new();
        for part in &self.parts {
            all_nodes.push(self.with_children_rewritten(part, &mut rewritten, &mut unchanged, findings));
        }
        if let Some(top) = self.parts.first() {
            layout.lead_to(&top.contents);
            if !rewritten.contains(&0)
                && let Some(rewrite) = self.rewrite_of(0)
            {
                let node = rewrite.alone(top.rendered.effective.as_ref())?;
                layout.files.insert(SPEC_FILE.to_owned(), yaml::emit(&node).into_bytes());
            }
        }
        self.warn_of_references(rewritten.contains(&0), findings);
        let loader = Loader::of_disk();
        for (Part { rendered, mut contents, .. }, nodes) in self.parts.drain(..).zip(all_nodes) {
            let scene = Scene::of(rendered);
            for warning in variables::warnings(rendered) {
                findings.add(Severity::Warning, &warning, scene);
            }
            for (severity, exposure) in variables::exposures(rendered) {
                findings.add(severity, &exposure, scene);
            }
            for (resource, mut node) in rendered.resources.iter().zip(nodes) {
                let encrypted = secrets::take_encrypted_files(&mut node, resource, &loader)?;
                if let Some((severity, exposure)) = secrets::exposure(rendered, resource, &node, &encrypted) {
                    findings.add(severity, &exposure, scene);
                }
                let errors =
                    [secrets::check_is_whole(&node, resource).err(), resource.object.history.duplicate.clone()];
                for error in errors.into_iter().flatten() {
                    findings.insist(error);
                }
                layout.add_object(&mut contents, &resource.built, &node, encrypted);
            }
            layout.close(contents);
        }
        Ok(Export { files: layout.files, source: self.source, unchanged })
    }

    fn warn_of_references(&self, renders_itself: bool, findings: &mut Findings) {
        let (Some(source), Some(top)) = (&self.source, self.parts.first()) else { return };
        let top_path = self.path_of(top);
        let objects_of = |part: &Part<'a>| part.rendered.resources.iter().map(|resource| &resource.object);
        for part in &self.parts {
            let of_spec = part.visit.spec.as_ref().and_then(|spec| references::of_spec(spec, source));
            let of_objects = objects_of(part).filter_map(|object| references::of_object(object, source, &top_path));
            for warning in of_objects.chain(of_spec) {
                findings.add(Severity::Warning, &warning, Scene::of(part.rendered));
            }
        }
        if renders_itself
            && self.options.source.is_some()
            && let Some(warning) = references::of_missing_source(source, self.parts.iter().flat_map(objects_of))
        {
            findings.add_stray(Severity::Warning, warning);
        }
    }

    /// `rewritten` gets the positions of their parts, and `unchanged` the names of those that have none.
    fn with_children_rewritten(
        &self,
        part: &Part<'_>,
        rewritten: &mut BTreeSet<usize>,
        unchanged: &mut BTreeSet<String>,
        findings: &mut Findings,
    ) -> Vec<Node> {
        let mut nodes = part.exported.nodes.clone();
        for (resource, node) in part.rendered.resources.iter().zip(&mut nodes) {
            if !is_kustomization(&resource.object.node) {
                continue;
            }
            let name = Spec::outline(&resource.object.node).id();
            let position = self.positions.get(&(part.visit.destination(), name.clone())).copied();
            let Some((position, rewrite)) = position.and_then(|at| Some((at, self.rewrite_of(at)?))) else {
                unchanged.insert(name.to_string());
                continue;
            };
            rewritten.insert(position);
            let is_substituted = part.exported.kept.is_some() && !substitute::is_disabled(node);
            let parent = if is_substituted { Parent::Substitutes } else { Parent::Applies };
            let result = rewrite.check_against(part.rendered, resource).and_then(|()| rewrite.apply_to(node, parent));
            if let Err(error) = result {
                findings.insist(error);
            }
        }
        nodes
    }
}
