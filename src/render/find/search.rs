//! A search through the Flux Kustomizations of a repository as Flux sees them: each rendered by its
//! parent, which may give it a namespace, patch it and substitute in it.
//!
//! Only the Kustomizations that lead to other Kustomizations are built.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, Result};
use crate::flux::layering::{self, Layering};
use crate::flux::{Placement, Repository, Spec, Variables, is_kustomization, substitute};
use crate::kustomize::{self, Built, Cache, Duplicates, Object, Retention};
use crate::render::context::Context;
use crate::render::effective::Effective;
use crate::render::query::{Attempt, catch};
use crate::render::tree::{NodeId, Tree, Visits, Waiting};
use crate::render::variables::{Fallback, FindDefinition, Gatherer};
use crate::source::{Folder, Reach};
use crate::yaml::{self, Dialect, Text};

/// What a search is for.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// A folder's Flux Kustomization. The parents' own sources of variables are found with this.
    Spec(FindDefinition),
    /// A source of variables. It may be generated from encrypted files, so the builds decrypt. The
    /// parents' own sources are not searched for, since that search would meet the same parents.
    Definition,
}

pub type IsWanted<'a> = &'a dyn Fn(&Spec, &Placement) -> bool;

/// The Kustomizations that `is_wanted` accepts. A parent that fails is an error only if it hides one.
pub fn search(
    context: &Context,
    repository: &Repository,
    purpose: Purpose,
    is_wanted: IsWanted,
) -> Attempt<Vec<Effective>> {
    let declared: Vec<Declared> =
        repository.declared.iter().filter_map(|spec| Declared::new(repository, spec)).collect();
    let wanted_files: Vec<PathBuf> = declared
        .iter()
        .filter(|one| one.placement.as_ref().is_some_and(|placement| is_wanted(one.outline, placement)))
        .map(|one| one.file.to_owned())
        .collect();
    // A path with a variable, or in another cluster's artifact, may turn out to be the one.
    let is_unsettled = |spec: &Spec| has_variable_in_path(spec) || spec.is_from_artifact();
    if wanted_files.is_empty() && !repository.declared.iter().any(is_unsettled) && !repository.patches_paths() {
        return Ok(Vec::new());
    }
    let mut search = Search {
        context,
        repository,
        purpose,
        is_wanted,
        declaring_files: declared.iter().map(|one| one.file.to_owned()).collect(),
        wanted_files,
        rendered_files: FxHashSet::default(),
        tree: Tree::new(Visits::OncePerBranch),
        found: Vec::new(),
    };
    for root in search.roots(&declared) {
        if search.rendered_files.contains(root.file) {
            continue;
        }
        search.visit_root(root)?;
        while let Some(Waiting { parent, child }) = search.tree.next_to_visit() {
            search.visit_child(parent, &child)?;
        }
    }
    Ok(search.found)
}

/// Builds a Kustomization's folder for a search: quietly, offline, and past what is broken.
pub fn build_partly(context: &Context, effective: &Effective, purpose: Purpose) -> Result<Built> {
    let Effective { spec, placement, .. } = effective;
    let folder = Folder {
        path: placement.folder.as_path().into(),
        reach: Reach::Source(placement.source_root.as_path().into()),
    };
    let own = layering::own_or_scanned(&context.loader, &folder)?;
    let kustomization = Rc::new(layering::with_spec(&context.loader, &folder, own, spec, Layering::InPlace)?);
    let mut options = kustomize::Options { duplicates: Duplicates::Skip, partial: true, ..Default::default() };
    if spec.decrypts && matches!(purpose, Purpose::Definition) {
        options.decryptor = Some(Arc::clone(context.sops) as _);
    }
    kustomize::build(&context.loader, &options, &mut Cache::new(Retention::Discard), &folder, &kustomization)
}

fn has_variable_in_path(spec: &Spec) -> bool {
    spec.path.text.contains("${")
}

struct Search<'a> {
    context: &'a Context<'a>,
    repository: &'a Repository,
    purpose: Purpose,
    is_wanted: IsWanted<'a>,
    /// The files that hold any Kustomization.
    declaring_files: Vec<PathBuf>,
    /// The files that hold one that is wanted as it is written.
    wanted_files: Vec<PathBuf>,
    /// The files whose Kustomizations some parent has rendered.
    rendered_files: FxHashSet<PathBuf>,
    tree: Tree<Parent, Child>,
    found: Vec<Effective>,
}

/// A Kustomization as its own file has it.
struct Declared<'a> {
    outline: &'a Spec,
    file: &'a Path,
    placement: Option<Placement>,
}

/// A Kustomization that has been built for the sake of its children.
struct Parent {
    effective: Effective,
    objects: Vec<Object>,
    /// Gathered only once a child needs them, since that may ask the cluster.
    variables: OnceCell<Variables>,
}

/// A Kustomization as its parent has built it, before substitution.
struct Child {
    object: Object,
    outline: Spec,
    /// As in [`Effective`].
    files: Vec<PathBuf>,
}

/// A child after its parent's substitution.
struct Substituted {
    spec: Spec,
    /// As in [`Effective`].
    secrets: Vec<Text>,
}

impl<'a> Declared<'a> {
    fn new(repository: &Repository, outline: &'a Spec) -> Option<Self> {
        let file = outline.file()?;
        Some(Self { outline, file, placement: repository.place(outline, file) })
    }

    fn reaches(&self, repository: &Repository, files: &[PathBuf]) -> bool {
        self.placement.as_ref().is_some_and(|placement| repository.reaches(self.outline, &placement.folder, files))
    }
}

impl AsRef<Spec> for Child {
    fn as_ref(&self) -> &Spec {
        &self.outline
    }
}

impl Search<'_> {
    /// The Kustomizations that no other one seems to render.
    fn roots<'d>(&self, declared: &'d [Declared<'d>]) -> Vec<&'d Declared<'d>> {
        let (parents, leaves): (Vec<_>, Vec<_>) =
            declared.iter().partition(|one| one.reaches(self.repository, &self.declaring_files));
        let has_parent = |child: &Declared| {
            let file = [child.file.to_owned()];
            // A bootstrapped cluster's first Kustomization includes its own file.
            parents
                .iter()
                .any(|parent| !std::ptr::eq(parent.outline, child.outline) && parent.reaches(self.repository, &file))
        };
        // Those that lead to others go first: one with a variable in its path may turn out to hold the rest.
        parents.iter().chain(&leaves).copied().filter(|one| !has_parent(one)).collect()
    }

    fn visit_root(&mut self, root: &Declared) -> Attempt<()> {
        let Some(placement) = &root.placement else { return Ok(()) };
        if !self.matters(root.outline, placement) {
            return Ok(());
        }
        // It may be applied by hand, or by a Kustomization that is only in the cluster.
        if let Some(folder) = self.repository.enclosing_kustomization(root.file)
            && !root.reaches(self.repository, &[folder.join("kustomization.yaml")])
        {
            let placement = Placement { folder, source_root: self.repository.root.clone() };
            let stand_in = Effective { spec: Arc::default(), placement, files: Vec::new(), secrets: Vec::new() };
            return self.expand(None, stand_in);
        }
        match self.read(root) {
            Ok(Some(spec)) => self.visit(None, Substituted { spec, secrets: Vec::new() }, vec![root.file.to_owned()]),
            Err(error) if self.is_needed(root.outline, placement) => Err(error.into()),
            Ok(None) | Err(_) => Ok(()),
        }
    }

    /// The whole spec, from its file as that is now.
    fn read(&self, declared: &Declared) -> Result<Option<Spec>> {
        let documents = yaml::parse(&self.context.loader.open_file(declared.file)?.text()?, Dialect::Manifest)?;
        let object = documents
            .iter()
            .find(|node| is_kustomization(node) && Spec::outline(node).is_same_object(declared.outline));
        object.map(Spec::read).transpose()
    }

    fn visit_child(&mut self, parent: NodeId, child: &Child) -> Attempt<()> {
        let Child { object, outline, files } = child;
        let placement = self.repository.place(outline, &files[0]);
        let may_matter = match &placement {
            Some(placement) => self.matters(outline, placement),
            None => has_variable_in_path(outline),
        };
        if !may_matter {
            return Ok(());
        }
        let error = match catch(self.substitute(object, self.tree.node(parent)))? {
            Ok(substituted) => return self.visit(Some(parent), substituted, files.clone()),
            Err(error) => error,
        };
        match &placement {
            Some(placement) if self.is_needed(outline, placement) => return Err(error.into()),
            // With its path unknown, this could have been the one.
            None if self.wanted_files.is_empty() => {
                self.context.warn(error.while_doing(format!("cannot tell where {outline} leads")));
            }
            _ => {}
        }
        Ok(())
    }

    fn visit(&mut self, parent: Option<NodeId>, substituted: Substituted, files: Vec<PathBuf>) -> Attempt<()> {
        let Substituted { spec, secrets } = substituted;
        let Some(placement) = self.repository.place(&spec, &files[0]) else { return Ok(()) };
        let effective = Effective { spec: Arc::new(spec), placement, files, secrets };
        if (self.is_wanted)(&effective.spec, &effective.placement) {
            self.found.push(effective.clone());
        }
        if self.has_children(&effective.spec, &effective.placement) {
            self.expand(parent, effective)?;
        }
        Ok(())
    }

    /// Builds a Kustomization, and puts its children next in line.
    fn expand(&mut self, parent: Option<NodeId>, effective: Effective) -> Attempt<()> {
        let Effective { spec, placement, .. } = &effective;
        let built = match build_partly(self.context, &effective, self.purpose) {
            Ok(built) => built,
            Err(error) if self.hides_wanted(spec, placement, &[]) => return Err(blame_parent(error).into()),
            Err(_) => return Ok(()),
        };
        let mut children = Vec::new();
        let mut rendered_files = Vec::new();
        for object in built.objects.iter().filter(|object| is_kustomization(&object.node)) {
            let Some(mark) = &object.mark else { continue };
            let files = effective.files_of_child(mark.path());
            children.push(Child { object: object.clone(), outline: Spec::outline(&object.node), files });
            rendered_files.push(mark.path().to_owned());
        }
        if let Some(error) = built.skipped.first()
            && self.hides_wanted(spec, placement, &rendered_files)
        {
            return Err(blame_parent(error.clone()).into());
        }
        self.rendered_files.extend(rendered_files);
        let spec = Arc::clone(spec);
        let node = Parent { effective, objects: built.objects, variables: OnceCell::new() };
        self.tree.add(parent, Some(&spec), node, children);
        Ok(())
    }

    fn substitute(&self, child: &Object, parent: &Parent) -> Attempt<Substituted> {
        let mut secrets = parent.effective.secrets.clone();
        let mut child = child.clone();
        if self.context.request.decrypt || parent.effective.spec.decrypts {
            secrets.extend(self.context.sops.decrypt_object(&mut child)?);
        }
        if let Some(post_build) = &parent.effective.spec.post_build
            && child.node.any_value(&mut |scalar| scalar.text.contains('$'))
        {
            let variables = self.variables(parent)?;
            if post_build.always || !variables.is_empty() {
                let result = substitute::substitute(&child, variables, self.context.request.substitution)?;
                for secret in &result.derived_secrets {
                    self.context.secrets.add(secret.as_str());
                }
                secrets.extend(result.secret_values);
                child = result.object;
            }
        }
        Ok(Substituted { spec: Spec::read(&child.node)?, secrets })
    }

    fn variables<'p>(&self, parent: &'p Parent) -> Attempt<&'p Variables> {
        if let Some(known) = parent.variables.get() {
            return Ok(known);
        }
        let fallback = match self.purpose {
            Purpose::Spec(find) => Fallback::Repository(find),
            Purpose::Definition => Fallback::Empty,
        };
        let gathered = Gatherer::new(fallback).gather(self.context, Some(&parent.effective), &parent.objects)?;
        Ok(parent.variables.get_or_init(|| gathered))
    }

    fn has_children(&self, spec: &Spec, placement: &Placement) -> bool {
        self.repository.reaches(spec, &placement.folder, &self.declaring_files)
    }

    /// Whether a Kustomization is worth a visit.
    fn matters(&self, spec: &Spec, placement: &Placement) -> bool {
        (self.is_wanted)(spec, placement) || self.has_children(spec, placement)
    }

    /// Whether the search fails if this Kustomization does.
    fn is_needed(&self, spec: &Spec, placement: &Placement) -> bool {
        (self.is_wanted)(spec, placement) || self.hides_wanted(spec, placement, &[])
    }

    /// Whether a spec should have rendered a wanted file that is not among `rendered`.
    fn hides_wanted(&self, spec: &Spec, placement: &Placement, rendered: &[PathBuf]) -> bool {
        let missing: Vec<PathBuf> = self.wanted_files.iter().filter(|file| !rendered.contains(file)).cloned().collect();
        self.repository.reaches(spec, &placement.folder, &missing)
    }
}

fn blame_parent(error: Diagnostic) -> Diagnostic {
    error.help(
        "this is in a parent of the folder's Flux Kustomization; --kustomization-file or --no-flux goes without it",
    )
}
