//! `patches`, `patchesStrategicMerge` and `patchesJson6902`: reading a patch and running it on a set.
//!
//! `target` finds the objects, and `object` patches one of them.

mod object;
mod target;

use std::sync::Arc;

use self::target::Target;
use super::{Hints, Matched, Results};
use crate::diagnostic::{Code, Diagnostic, Mark, Result, SourceFile, problem};
use crate::kustomize::object::manifest::read_manifests;
use crate::kustomize::object::set::ObjectSet;
use crate::kustomize::object::trail::{Cause, Stage};
use crate::kustomize::object::{Object, flatten_labels_and_annotations};
use crate::kustomize::options::FileRole;
use crate::kustomize::patch::json::JsonPatch;
use crate::kustomize::patch::schema::Schema;
use crate::kustomize::select::Selector;
use crate::kustomize::site::Site;
use crate::yaml::decode::{Fields, decode, decode_fields};
use crate::yaml::{self, Dialect, Node, Scalar};

/// An entry of `patches`.
#[derive(Clone, Default)]
pub struct PatchSource {
    pub path: Scalar,
    pub text: Scalar,
    pub target: Option<Selector>,
    pub allowed: Renaming,
    /// Set when it comes from a Flux spec and runs inside the folder's own kustomization.
    pub from_flux: bool,
    pub mark: Option<Mark>,
}

/// What a patch's `options` let it change of an object's identity.
#[derive(Clone, Copy, Default)]
pub struct Renaming {
    name: bool,
    kind: bool,
}

impl Renaming {
    fn is_allowed(self) -> bool {
        self.name || self.kind
    }
}

decode_fields!(PatchSource, |fields| PatchSource::read(fields)?);
decode_fields!(Renaming, |fields| Renaming {
    name: fields.get("allowNameChange")?,
    kind: fields.get("allowKindChange")?
});

impl PatchSource {
    pub fn read(fields: &mut Fields<'_>) -> Result<Self> {
        Ok(Self {
            path: fields.get("path")?,
            text: fields.get("patch")?,
            target: decode(&fields.get("target")?, fields.mode_for_embedded())?,
            allowed: fields.get("options")?,
            from_flux: false,
            mark: fields.mark(),
        })
    }

    fn load(&self, site: &Site<'_>, text: &str) -> Result<Arc<SourceFile>> {
        match (self.path.text.as_str(), text) {
            ("", "") => Err(problem!("the patch has neither a path nor a text").at(&self.mark)),
            ("", text) => Ok(SourceFile::embedded(text, self.text.mark.as_ref())),
            (path, "") => {
                let at_path = |error: Diagnostic| error.at(&self.path.mark);
                let file = site.loader.file(site.folder, path).map_err(at_path)?;
                site.decrypted(file, path, FileRole::Other).map_err(at_path)?.text()
            }
            _ => Err(problem!("the patch has both a path and a text").at(&self.mark)),
        }
    }

    fn is_for_secrets(&self) -> bool {
        self.target.as_ref().is_some_and(|target| target.gvk.kind.contains("Secret"))
    }
}

pub struct Patch {
    body: Body,
    /// With none, each document of a strategic merge names its own object.
    target: Option<Target>,
    allowed: Renaming,
    from_flux: bool,
}

enum Body {
    Merge(Vec<Node>),
    /// From `patches`. References follow an object that it renames.
    Json(JsonPatch),
    /// From `patchesJson6902`, where they do not.
    Json6902(JsonPatch),
}

/// Whether an entry that may be a path is YAML instead.
pub fn is_inline(entry: &str) -> bool {
    entry.contains('\n')
        || entry.contains(": ")
        || entry.trim_start().starts_with(['{', '#'])
        || entry.trim().is_empty()
}

/// kustomize rewrites the labels and annotations of a patch as strings when it picks the objects
/// itself, so a null there sets the text `null` and removes nothing.
fn flattened(mut patch: Node) -> Node {
    flatten_labels_and_annotations(&mut patch);
    patch
}

impl Patch {
    /// An entry of `patches`, which may be of either kind.
    pub fn new(source: &PatchSource, site: &Site<'_>) -> Result<Self> {
        Self::of_either_kind(source, site).map_err(|error| error.secret(source.is_for_secrets()))
    }

    fn of_either_kind(source: &PatchSource, site: &Site<'_>) -> Result<Self> {
        let file = source.load(site, source.text.text.trim())?;
        let body = match read_manifests(&file, Dialect::Manifest) {
            Ok(patches) if source.target.is_none() => Body::Merge(patches),
            Ok(patches) if patches.len() <= 1 => Body::Merge(patches.into_iter().map(flattened).collect()),
            Ok(patches) => return Err(problem!("a patch with a target is a single document").at(patches[1].mark())),
            Err(error) => {
                let is_list = matches!(yaml::parse_one(&file, Dialect::Config)?, Node::Seq(_));
                if !is_list {
                    return Err(error);
                }
                Body::Json(JsonPatch::read(&file)?)
            }
        };
        if matches!(body, Body::Json(_)) && source.target.is_none() {
            return Err(problem!("a JSON patch needs a target").at(&source.mark));
        }
        Self::with_body(body, source)
    }

    pub fn json_6902(source: &PatchSource, site: &Site<'_>) -> Result<Self> {
        if source.target.as_ref().is_none_or(|target| target.name.is_empty()) {
            return Err(problem!("the patch needs a target with a name").at(&source.mark));
        }
        let patch = JsonPatch::read(&source.load(site, &source.text.text)?)
            .map_err(|error| error.secret(source.is_for_secrets()))?;
        if patch.is_empty() {
            return Err(problem!("the patch has no operations").at(&source.mark));
        }
        Self::with_body(Body::Json6902(patch), source)
    }

    /// `entries` are paths or patches; `text` is more patches.
    pub fn strategic_merge(entries: &[Scalar], text: &Scalar, site: &Site<'_>) -> Result<Self> {
        let mut patches = Vec::new();
        for entry in entries.iter().chain([text]) {
            let file = if is_inline(&entry.text) {
                SourceFile::embedded(entry.text.as_str(), entry.mark.as_ref())
            } else {
                site.text(entry)?
            };
            patches.extend(read_manifests(&file, Dialect::Manifest)?.into_iter().map(flattened));
        }
        if patches.is_empty() {
            return Err(problem!("the patches are empty").at(entries.first().and_then(|entry| entry.mark.as_ref())));
        }
        Self::with_body(Body::Merge(patches), &PatchSource::default())
    }

    fn with_body(body: Body, source: &PatchSource) -> Result<Self> {
        let target = source.target.as_ref().map(Target::new).transpose()?;
        Ok(Self { body, target, allowed: source.allowed, from_flux: source.from_flux })
    }

    /// The objects that it deletes stay in the set, as deleted ones.
    pub(super) fn apply(&self, set: &mut ObjectSet, schema: &Schema, results: &mut Results) -> Result<Matched> {
        let mut matched = Matched::Yes;
        match (&self.body, &self.target) {
            (Body::Merge(patches), _) if patches.is_empty() => return Ok(Matched::Yes),
            (Body::Merge(patches), None) => self.apply_by_name(patches, set, schema, results)?,
            (_, Some(target)) => matched = self.apply_to_target(target, set, schema, results)?,
            // A JSON patch with no target is refused when it is read.
            (_, None) => {}
        }
        match &self.body {
            _ if self.allowed.is_allowed() => set.check_unique()?,
            // kustomize bears with twins until it gathers the objects anew, as it does after a merge with a target.
            Body::Json(patch) | Body::Json6902(patch) if patch.may_change_identity() => set.suspect_twins(),
            Body::Merge(_) if self.target.is_some() => set.check_suspected_twins()?,
            _ => {}
        }
        Ok(matched)
    }

    fn apply_by_name(
        &self,
        patches: &[Node],
        set: &mut ObjectSet,
        schema: &Schema,
        results: &mut Results,
    ) -> Result<()> {
        // Kept results tell objects apart, but not the patches of one file.
        let mut unkept = Results::default();
        let results = if patches.len() == 1 { results } else { &mut unkept };
        for patch in patches {
            let position = target::named_by(patch, set, schema)?;
            let merge = |object: &mut Object| {
                self.merge_into(object, patch, schema)?;
                Ok(Matched::Yes)
            };
            set.edit(position, |object| results.edit(object, merge))?;
        }
        Ok(())
    }

    fn apply_to_target(
        &self,
        target: &Target,
        set: &mut ObjectSet,
        schema: &Schema,
        results: &mut Results,
    ) -> Result<Matched> {
        let patch_if_matched = |object: &mut Object| {
            if object.is_deleted() || !target.matcher.matches(object)? {
                return Ok(Matched::No);
            }
            self.patch_object(object, schema)?;
            Ok(Matched::Yes)
        };
        let outcomes = match target.matcher.few_candidates(set) {
            Some(positions) => set.edit_at(positions, results, patch_if_matched)?,
            None => set.edit_each(results, patch_if_matched)?,
        };
        Ok(Matched::any(&outcomes))
    }

    fn stage(&self) -> Stage {
        if self.from_flux { Stage::FluxPatch } else { Stage::Patch }
    }

    fn merge_into(&self, object: &mut Object, patch: &Node, schema: &Schema) -> Result<()> {
        object::apply_merge(object, patch, self.allowed, schema)?;
        object.note(|| Cause { patch: Some(patch.clone()), ..self.stage().at(patch.mark()) });
        Ok(())
    }

    fn patch_object(&self, object: &mut Object, schema: &Schema) -> Result<()> {
        match &self.body {
            // A patch with a target is a single document.
            Body::Merge(patches) => self.merge_into(object, &patches[0], schema),
            Body::Json(patch) => {
                object.remember_id();
                object::apply_json(object, patch, self.stage())
            }
            Body::Json6902(patch) => object::apply_json(object, patch, self.stage()),
        }
    }

    /// The warning for a patch whose target chose nothing. `set` is as the kustomization left it.
    pub fn no_match_warning(&self, set: &ObjectSet, hints: Hints) -> Option<Diagnostic> {
        let Target { selector, matcher } = self.target.as_ref()?;
        let warning =
            problem!("the patch's target {selector} matches no object").code(Code::UnmatchedPatch).at(&selector.mark);
        let matching_now = matcher.select(set).ok()?;
        if let Some(&position) = matching_now.first() {
            let id = &set.objects()[position].id;
            let cause = format!(
                "it would match {id}, but a kustomization's patches run before its namespace, prefix, suffix and labels"
            );
            let way_out = if self.from_flux {
                "Flux adds its patches to the folder's own kustomization; `--overlay` runs them on top of it instead"
            } else {
                "move the patch to an overlay"
            };
            return Some(warning.help(cause).help(way_out));
        }
        if selector.name.is_empty() || hints == Hints::Without {
            return Some(warning);
        }
        Some(warning.help_if(target::nearest_objects(&selector.gvk.kind, &selector.name, set)))
    }
}
