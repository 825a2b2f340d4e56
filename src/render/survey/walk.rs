//! From a cluster's root to all of its Kustomizations.
//!
//! A child may need a source or a variable that a later one renders. So the walk goes over those that
//! are left until none gets any further.

use std::sync::Arc;

use super::{Member, MemberIndex, Memos, Origin, Progress, Survey};
use crate::diagnostic::Result;
use crate::flux::layering::{self, Layering};
use crate::flux::substitute::{self, Unset};
use crate::flux::{Placement, Secrecy, SourceKind, Spec, Variables, is_kustomization, placeholder};
use crate::kustomize::{self, Built, Cache, Decryptor, Duplicates, Object, Retention};
use crate::render::context::Context;
use crate::render::effective::Effective;
use crate::render::query::{Attempt, catch};
use crate::render::{partial, variables};
use crate::yaml::{Node, Scalar, Text};

/// An object after the decryption and the substitution of the Kustomization that renders it.
pub struct Finished {
    pub node: Node,
    /// The values that were decrypted, or that a secret went into.
    pub secrets: Vec<Text>,
    /// Whether a value that is not known has gone into it.
    pub is_partial: bool,
}

/// Builds a Kustomization's folder quietly, offline, and past what is broken.
pub fn build_partly(
    context: &Context,
    spec: &Spec,
    placement: &Placement,
    decryptor: Option<Arc<dyn Decryptor>>,
) -> Result<Built> {
    let top = layering::own_or_scanned(&context.loader, placement)?;
    let kustomization = layering::with_spec(&context.loader, &top.folder, top.kustomization, spec, Layering::InPlace)?;
    let manifests = Some(Arc::clone(context.manifests));
    let options =
        kustomize::Options { duplicates: Duplicates::Skip, partial: true, manifests, decryptor, ..Default::default() };
    kustomize::build(
        &context.loader,
        &options,
        &mut Cache::new(Retention::Discard),
        &top.folder,
        &Arc::new(kustomization),
    )
}

/// `path` with the inline variables of the Kustomization that has it, which are its own if it is a root.
pub fn with_own_variables(object: &Object, path: &str) -> String {
    let substituted = || {
        let mut variables = Variables::default();
        for (name, value) in object.node.entries_at(&["spec", "postBuild", "substitute"]) {
            variables.set(name, value.text_at(&[]).as_bytes(), &"".into(), Secrecy::Public).ok()?;
        }
        let options = substitute::Options { unset: Unset::Report, ..Default::default() };
        Some(
            substitute::substitute(object, &variables, options).ok()?.object.node.text_at(&["spec", "path"]).to_owned(),
        )
    };
    if path.contains('$') { substituted().unwrap_or_else(|| path.to_owned()) } else { path.to_owned() }
}

/// Its encrypted values are known as such one by one, so they cast no doubt on the others.
fn is_source_of_variables(object: &Object) -> bool {
    SourceKind::parse(&object.id.gvk.kind).is_some()
}

fn has_expression(node: &Node) -> bool {
    node.any_value(&mut |scalar: &Scalar| scalar.text.contains('$'))
}

/// Whether its parent's substitution or decryption may change who it is or where it leads.
fn is_unsettled(object: &Node) -> bool {
    let fields: [&[&str]; 5] = [
        &["metadata", "name"],
        &["metadata", "namespace"],
        &["spec", "path"],
        &["spec", "sourceRef"],
        &["spec", "components"],
    ];
    object.get("sops").is_some() || fields.iter().filter_map(|field| object.at(field)).any(has_expression)
}

impl Survey {
    /// A root that renders itself ends up as it has rendered itself, and is built with that spec.
    pub(super) fn settle_root(&mut self, context: &Context, root: MemberIndex) -> Attempt<()> {
        let name = self.members[root].outline.id();
        let has_rules =
            catch(self.effective(context, root))?.is_ok_and(|effective| effective.placement.source.has_own_rules());
        if has_rules || self.members[root].outline.changes_build() {
            self.members[root].built = None;
        }
        let Ok(built) = catch(self.built(context, root))? else { return Ok(()) };
        let is_root = |object: &&Object| is_kustomization(&object.node) && Spec::outline(&object.node).id() == name;
        if self.members[root].is_declared()
            && let Some(object) = built.objects.iter().find(is_root)
            && let Ok(finished) = catch(self.finish(context, root, object))?
            && let Ok(spec) = Spec::read(&finished.node)
        {
            let member = &mut self.members[root];
            if spec.node != member.outline.node && spec.changes_build() {
                member.built = None;
            }
            member.outline = spec;
        }
        let member = &self.members[root];
        if member.is_declared() {
            self.clusters[member.cluster].placed.insert(member.identity());
        }
        Ok(())
    }

    /// Takes the members from `first` on as far as they go.
    pub(super) fn walk(&mut self, context: &Context, first: MemberIndex) -> Attempt<()> {
        let mut has_grown = true;
        while has_grown {
            has_grown = false;
            self.memos = Memos::default();
            let mut index = first;
            while index < self.members.len() {
                if self.members[index].placement.is_none() && self.members[index].progress == Progress::Open {
                    has_grown |= catch(self.place_member(context, index))?.is_ok();
                }
                if self.members[index].placement.is_some() && self.members[index].progress == Progress::Open {
                    has_grown |= catch(self.add_children(context, index))?.is_ok();
                }
                index += 1;
            }
        }
        Ok(())
    }

    fn place_member(&mut self, context: &Context, index: MemberIndex) -> Attempt<()> {
        if let Origin::Child { parent, object } = self.members[index].origin.clone()
            && is_unsettled(&object.node)
        {
            self.members[index].outline = Spec::outline(&self.finish(context, parent, &object)?.node);
        }
        let (cluster, outline) = (self.members[index].cluster, self.members[index].outline.clone());
        let identity = self.members[index].identity();
        if self.clusters[cluster].placed.contains(&identity) {
            self.members[index].progress = Progress::Repeat;
            return Ok(());
        }
        let placement = self.place(context, cluster, &outline)?.placement;
        self.clusters[cluster].placed.insert(identity);
        self.set_included(index, self.repository.included_by(&outline, &placement));
        self.members[index].placement = Some(placement);
        Ok(())
    }

    fn add_children(&mut self, context: &Context, parent: MemberIndex) -> Attempt<()> {
        let has_children = self.members[parent].included.iter().any(|file| self.declaring_files.contains_key(file));
        if has_children && !self.is_in_a_loop(parent) {
            let built = self.built(context, parent)?;
            let cluster = self.members[parent].cluster;
            self.clusters[cluster].parents.insert(parent);
            let home = self.members[parent].outline.destination.clone().or_else(|| self.members[parent].home.clone());
            for object in built.objects.iter().filter(|object| is_kustomization(&object.node)) {
                let Some(mark) = &object.mark else { continue };
                self.clusters[cluster].members.push(self.members.len());
                self.members.push(Member {
                    cluster,
                    origin: Origin::Child { parent, object: object.clone() },
                    home: home.clone(),
                    outline: Spec::outline(&object.node),
                    files: [&self.members[parent].files[..], &[mark.path().to_owned()]].concat(),
                    placement: None,
                    included: Default::default(),
                    built: None,
                    progress: Progress::Open,
                });
            }
        }
        self.members[parent].progress = Progress::Done;
        Ok(())
    }

    /// Whether an ancestor builds the same folder. With a prefix, its children would go on for ever.
    fn is_in_a_loop(&self, index: MemberIndex) -> bool {
        let folder = |index: MemberIndex| {
            let placement = self.members[index].placement.as_ref()?;
            placement.only.is_empty().then_some(&placement.folder)
        };
        let mut ancestors = std::iter::successors(self.members[index].parent(), |above| self.members[*above].parent());
        ancestors.any(|above| folder(above) == folder(index))
    }

    pub(super) fn built(&mut self, context: &Context, index: MemberIndex) -> Attempt<Arc<Built>> {
        if let Some(built) = &self.members[index].built {
            return Ok(built.clone()?);
        }
        let Effective { spec, placement, .. } = self.effective(context, index)?;
        let built = build_partly(context, &spec, &placement, None).map(Arc::new);
        Ok(self.members[index].built.insert(built).clone()?)
    }

    /// A member as it reaches the cluster.
    pub fn effective(&mut self, context: &Context, index: MemberIndex) -> Attempt<Effective> {
        if let Some(known) = self.memos.effective.get(&index) {
            return Ok(known.clone()?);
        }
        let result = catch(self.work_out_effective(context, index))?;
        self.memos.effective.insert(index, result.clone());
        Ok(result?)
    }

    fn work_out_effective(&mut self, context: &Context, index: MemberIndex) -> Attempt<Effective> {
        if self.members[index].parent().is_none() {
            return self.effective_root(context, index);
        }
        let cluster = self.members[index].cluster;
        self.with_inheritance(context, index, |survey, spec| survey.place(context, cluster, spec))
    }

    /// A member as its parent leaves it, where `place` puts it.
    pub(super) fn with_inheritance(
        &mut self,
        context: &Context,
        index: MemberIndex,
        place: impl FnOnce(&mut Self, &Spec) -> Attempt<Effective>,
    ) -> Attempt<Effective> {
        let Member { origin, files, outline, .. } = &self.members[index];
        let (files, outline) = (files.clone(), outline.clone());
        let Origin::Child { parent, object } = origin.clone() else {
            return Ok(Effective { files, ..place(self, &outline)? });
        };
        let Finished { node, secrets, is_partial } = self.finish(context, parent, &object)?;
        let secrets = [self.effective(context, parent)?.secrets, secrets].concat();
        let placed = catch(Spec::read(&node).map_err(Into::into).and_then(|spec| place(self, &spec)))?;
        Ok(Effective { files, secrets, is_partial, ..placed.map_err(|error| partial::excuse(error, is_partial))? })
    }

    fn effective_root(&mut self, context: &Context, index: MemberIndex) -> Attempt<Effective> {
        let Member { cluster, outline, files, placement, .. } = &self.members[index];
        let (cluster, spec, files) = (*cluster, outline.clone(), files.clone());
        if spec.name.is_empty()
            && let Some(walked) = placement.clone()
        {
            return self.without_spec(context, cluster, walked, files);
        }
        Ok(Effective { files, ..self.place(context, cluster, &spec)? })
    }

    /// What the Kustomization `owner` makes of one of its objects.
    pub(super) fn finish(&mut self, context: &Context, owner: MemberIndex, object: &Object) -> Attempt<Finished> {
        let mut object = object.clone();
        let mut secrets = Vec::new();
        let spec = self.spec_of(context, owner)?;
        if context.request.decrypts(Some(&spec)) {
            secrets = context.sops.decrypt_object(&mut object)?;
        }
        let is_owner_partial = self.members[owner].parent().is_some() && self.effective(context, owner)?.is_partial;
        let mut is_partial = is_owner_partial
            || (context.request.may_have_placeholders()
                && placeholder::is_in_object(&object.node)
                && !is_source_of_variables(&object));
        if let Some(post_build) = &spec.post_build
            && has_expression(&object.node)
            && let Some(variables) = self.variables(context, owner)?
            && (post_build.always || !variables.is_empty())
        {
            let result = substitute::substitute(&object, &variables, context.request.substitution)?;
            for secret in &result.derived_secrets {
                context.secrets.add(secret.as_str());
            }
            is_partial |= result.uses.iter().any(|used| variables.is_unresolved(&used.name));
            secrets.extend(result.secret_values);
            object = result.object;
        }
        Ok(Finished { node: object.node.clone(), secrets, is_partial })
    }

    /// A root's is known before its source is, which may be among its own objects.
    fn spec_of(&mut self, context: &Context, index: MemberIndex) -> Attempt<Arc<Spec>> {
        match self.members[index].origin {
            Origin::Root { .. } => Ok(Arc::new(self.members[index].outline.clone())),
            Origin::Child { .. } => Ok(self.effective(context, index)?.spec),
        }
    }

    /// `None` while they are being gathered: a source that a Kustomization renders itself counts as written.
    fn variables(&mut self, context: &Context, index: MemberIndex) -> Attempt<Option<Arc<Variables>>> {
        if let Some(known) = self.memos.variables.get(&index) {
            return Ok(Some(known.clone()?));
        }
        if self.busy_members.contains(&index) {
            return Ok(None);
        }
        self.busy_members.push(index);
        let gathered = catch(self.gather(context, index));
        self.busy_members.pop();
        let result = gathered?.map(Arc::new);
        self.memos.variables.insert(index, result.clone());
        Ok(Some(result?))
    }

    fn gather(&mut self, context: &Context, index: MemberIndex) -> Attempt<Variables> {
        let spec = self.spec_of(context, index)?;
        let (secrets, is_partial) = match self.members[index].origin {
            Origin::Root { .. } => (Vec::new(), false),
            Origin::Child { .. } => {
                let effective = self.effective(context, index)?;
                (effective.secrets, effective.is_partial)
            }
        };
        let built = self.built(context, index)?;
        let (cluster, near) = (self.members[index].cluster, self.members[index].files[0].clone());
        let user = variables::User { spec: &spec, secrets: &secrets, is_partial };
        variables::gather(context, Some(user), &built.objects, &mut |wanted| {
            self.definition(context, Some(cluster), wanted, &near)
        })
    }
}
