//! The Flux Kustomizations of a repository as Flux sees them: each rendered by its parent, which
//! may give it a namespace, patch it and substitute in it.
//!
//! Only the Kustomizations that lead to other Kustomizations are built.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::context::{Attempt, Context, catch};
use super::sources::{self, Definitions};
use crate::diagnostic::{Diagnostic, Result};
use crate::flux::layering::{self, Layering};
use crate::flux::{Placement, Repository, Spec, Variables, is_kustomization, substitute};
use crate::kustomize::{self, Built, Cache, Duplicates, Object};
use crate::source::{Folder, Reach};
use crate::yaml::{self, Dialect, Text};

/// A Kustomization as it reaches the cluster.
#[derive(Clone)]
pub struct Effective {
    pub spec: Arc<Spec>,
    pub placement: Placement,
    /// The files of its parents, from the top, and then its own.
    pub files: Vec<PathBuf>,
    /// The values of Secrets that its parents had at hand to paste into it.
    pub secrets: Vec<Text>,
}

pub type Wanted<'a> = &'a dyn Fn(&Spec, &Placement) -> bool;

/// The Kustomizations that `wanted` accepts. A parent that fails is an error only if it hides one.
pub fn find(context: &Context, repository: &Repository, wanted: Wanted<'_>) -> Attempt<Vec<Effective>> {
    let placed: Vec<(&Spec, &Path, Option<Placement>)> = repository
        .declared
        .iter()
        .filter_map(|spec| Some((spec, spec.file()?, repository.place(spec, spec.file()?))))
        .collect();
    let is_wanted = |spec: &Spec, placement: &Option<Placement>| {
        placement.as_ref().is_some_and(|placement| wanted(spec, placement))
    };
    let wanted_files: Vec<PathBuf> = placed
        .iter()
        .filter(|(spec, _, placement)| is_wanted(spec, placement))
        .map(|(_, file, _)| file.to_path_buf())
        .collect();
    // A path with a variable, or in another cluster's artifact, may turn out to be the one.
    let is_open = |spec: &Spec| spec.path.text.contains("${") || spec.source_kind == "ExternalArtifact";
    if wanted_files.is_empty() && !repository.declared.iter().any(is_open) && !repository.patches_paths() {
        return Ok(Vec::new());
    }
    let declaring: Vec<PathBuf> = placed.iter().map(|(_, file, _)| file.to_path_buf()).collect();
    let parents: Vec<_> = placed
        .iter()
        .filter_map(|(spec, _, placement)| Some((*spec, &placement.as_ref()?.folder)))
        .filter(|(spec, folder)| repository.reaches(spec, folder, &declaring))
        .collect();
    let mut walk =
        Walk { context, repository, wanted, declaring, wanted_files, rendered: Vec::new(), found: Vec::new() };

    let mut tops: Vec<(&Spec, &Path)> = Vec::new();
    for (spec, file, _) in &placed {
        // A bootstrapped cluster's first Kustomization includes its own file.
        let holds = |(parent, folder): &(&Spec, &PathBuf)| {
            !std::ptr::eq(*parent, *spec) && repository.reaches(parent, folder, &[file.to_path_buf()])
        };
        if !parents.iter().any(holds) {
            tops.push((spec, file));
        }
    }
    // Those that lead to others go first: one with a variable in its path may turn out to hold the rest.
    tops.sort_by_key(|(spec, _)| !parents.iter().any(|(parent, _)| std::ptr::eq(*parent, *spec)));
    for (spec, file) in tops {
        if !walk.rendered.iter().any(|rendered| rendered == file) {
            walk.start(spec, file)?;
        }
    }
    Ok(walk.found)
}

struct Walk<'a> {
    context: &'a Context,
    repository: &'a Repository,
    wanted: Wanted<'a>,
    declaring: Vec<PathBuf>,
    wanted_files: Vec<PathBuf>,
    /// The files whose Kustomizations some parent has rendered.
    rendered: Vec<PathBuf>,
    found: Vec<Effective>,
}

/// Builds a Kustomization's folder for a search: quietly, offline, and past what is broken.
pub fn build_partly(context: &Context, spec: &Spec, placement: &Placement) -> Result<Built> {
    let folder = Folder {
        path: placement.folder.as_path().into(),
        reach: Reach::Source(placement.source_root.as_path().into()),
    };
    let own = layering::own_or_scanned(&context.loader, &folder)?;
    let kustomization = Rc::new(layering::with_spec(&context.loader, &folder, own, spec, Layering::InPlace)?);
    let decryptor = (spec.decrypts && context.seeks_definition.get()).then(|| Arc::clone(&context.sops) as _);
    let options =
        kustomize::Options { duplicates: Duplicates::Skip, partial: true, decryptor, ..kustomize::Options::default() };
    kustomize::build(&context.loader, &options, &mut Cache::default(), &folder, &kustomization)
}

impl Walk<'_> {
    /// Begins at a Kustomization that no other one renders.
    fn start(&mut self, outline: &Spec, file: &Path) -> Attempt<()> {
        let Some(placement) = self.repository.place(outline, file).filter(|placement| self.matters(outline, placement))
        else {
            return Ok(());
        };
        // It may be applied by hand, or by a Kustomization that is only in the cluster.
        let is_own = |folder: &PathBuf| {
            self.repository.reaches(outline, &placement.folder, &[folder.join("kustomization.yaml")])
        };
        if let Some(folder) = self.repository.enclosing_kustomization(file).filter(|folder| !is_own(folder)) {
            let stand_in = Effective {
                spec: Arc::default(),
                placement: Placement { folder, source_root: self.repository.root.clone() },
                files: Vec::new(),
                secrets: Vec::new(),
            };
            return self.children(&stand_in, &[]);
        }
        let read = || {
            let documents = yaml::parse(&self.context.loader.open_file(file)?.text()?, Dialect::Manifest)?;
            let node =
                documents.iter().find(|node| is_kustomization(node) && Spec::outline(node).is_same_object(outline));
            node.map(Spec::read).transpose()
        };
        match read() {
            Ok(Some(spec)) => self.visit(spec, &[file.to_owned()], Vec::new(), &[]),
            Err(error) if (self.wanted)(outline, &placement) || self.hides_wanted(outline, &placement, &[]) => {
                Err(error.into())
            }
            Ok(None) | Err(_) => Ok(()),
        }
    }

    fn matters(&self, spec: &Spec, placement: &Placement) -> bool {
        (self.wanted)(spec, placement) || self.repository.reaches(spec, &placement.folder, &self.declaring)
    }

    /// Whether a spec should have rendered a wanted file that is not among `rendered`.
    fn hides_wanted(&self, spec: &Spec, placement: &Placement, rendered: &[&Path]) -> bool {
        let missing: Vec<PathBuf> =
            self.wanted_files.iter().filter(|file| !rendered.contains(&file.as_path())).cloned().collect();
        self.repository.reaches(spec, &placement.folder, &missing)
    }

    fn visit(&mut self, spec: Spec, files: &[PathBuf], secrets: Vec<Text>, above: &[&Spec]) -> Attempt<()> {
        let Some(placement) = self.repository.place(&spec, &files[0]) else { return Ok(()) };
        let effective = Effective { spec: Arc::new(spec), placement, files: files.to_vec(), secrets };
        if (self.wanted)(&effective.spec, &effective.placement) {
            self.found.push(effective.clone());
        }
        if self.repository.reaches(&effective.spec, &effective.placement.folder, &self.declaring) {
            self.children(&effective, above)?;
        }
        Ok(())
    }

    fn children(&mut self, parent: &Effective, above: &[&Spec]) -> Attempt<()> {
        let blame = |error: Diagnostic| {
            error.help("this is in a parent of the folder's Flux Kustomization; --kustomization-file or --no-flux goes without it")
        };
        let built = match build_partly(self.context, &parent.spec, &parent.placement) {
            Ok(built) => built,
            Err(error) if self.hides_wanted(&parent.spec, &parent.placement, &[]) => return Err(blame(error).into()),
            Err(_) => return Ok(()),
        };
        let children: Vec<(&Object, &Path)> = built
            .objects
            .iter()
            .filter(|object| is_kustomization(&object.node))
            .filter_map(|object| Some((object, object.mark.as_ref()?.path())))
            .collect();
        let files: Vec<&Path> = children.iter().map(|(_, file)| *file).collect();
        if let Some(error) =
            built.skipped.first().filter(|_| self.hides_wanted(&parent.spec, &parent.placement, &files))
        {
            return Err(blame(error.clone()).into());
        }
        self.rendered.extend(files.iter().map(|file| file.to_path_buf()));

        let above = [above, &[&*parent.spec]].concat();
        let variables = OnceCell::new();
        for (object, file) in children {
            let files = [&parent.files[..], &[file.to_owned()]].concat();
            let outline = Spec::outline(&object.node);
            let placement = self.repository.place(&outline, &files[0]);
            let may_matter = placement
                .as_ref()
                .map_or(outline.path.text.contains("${"), |placement| self.matters(&outline, placement));
            if !may_matter || above.iter().any(|ancestor| ancestor.is_same_object(&outline)) {
                continue;
            }
            match catch(self.as_applied(object, parent, &built, &variables))? {
                Ok((spec, secrets)) => self.visit(spec, &files, secrets, &above)?,
                Err(error)
                    if placement.as_ref().is_some_and(|placement| {
                        (self.wanted)(&outline, placement) || self.hides_wanted(&outline, placement, &[])
                    }) =>
                {
                    return Err(error.into());
                }
                // With its path unknown, this could have been the one.
                Err(error) if placement.is_none() && self.wanted_files.is_empty() => {
                    self.context.warn(error.while_doing(format!("cannot tell where {outline} leads")))
                }
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// A child after its parent's substitution, and the secret values that went into that.
    fn as_applied(
        &self,
        child: &Object,
        parent: &Effective,
        built: &Built,
        variables: &OnceCell<Variables>,
    ) -> Attempt<(Spec, Vec<Text>)> {
        let mut secrets = parent.secrets.clone();
        let mut node = child.node.clone();
        if let Some(post_build) =
            parent.spec.post_build.as_ref().filter(|_| child.node.any_value(&mut |scalar| scalar.text.contains('$')))
        {
            let variables = match variables.get() {
                Some(known) => known,
                None => {
                    let gathered =
                        sources::gather(self.context, Some(parent), &built.objects, &mut Definitions::default())?;
                    variables.get_or_init(|| gathered)
                }
            };
            if post_build.always || !variables.is_empty() {
                let result = substitute::substitute(child, variables, self.context.request.substitution)?;
                let used = result.uses.iter().filter_map(|used| variables.get(&used.name));
                secrets.extend(
                    used.filter(|variable| variable.secret && !variable.value.is_empty())
                        .map(|variable| variable.value.clone()),
                );
                node = result.object.node.clone();
            }
        }
        Ok((Spec::read(&node)?, secrets))
    }
}
