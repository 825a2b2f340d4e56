//! `patches`, `patchesStrategicMerge` and `patchesJson6902`: reading a patch and finding its objects.

use std::sync::Arc;

use super::Results;
use crate::diagnostic::{Diagnostic, Mark, Result, SourceFile, problem};
use crate::kustomize::FileRole;
use crate::kustomize::layer::Site;
use crate::kustomize::object::id::Id;
use crate::kustomize::object::manifest::read_manifests;
use crate::kustomize::object::set::ObjectSet;
use crate::kustomize::object::{History, Object, flatten_metadata, identify};
use crate::kustomize::patch::json::JsonPatch;
use crate::kustomize::patch::merge::merge;
use crate::kustomize::patch::schema::Schema;
use crate::kustomize::select::{Matcher, Selector};
use crate::yaml::decode::{Fields, decode_fields};
use crate::yaml::{self, Dialect, Node, Scalar};

/// Stands in an object's annotations, during a patch, for those that kustomize hides there.
const HIDDEN: &str = "internal.config.kubernetes.io/previousNames";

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

#[derive(Clone, Copy, Default)]
pub struct Renaming {
    name: bool,
    kind: bool,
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
            target: fields.get("target")?,
            allowed: fields.get("options")?,
            from_flux: false,
            mark: fields.mark(),
        })
    }

    fn load(&self, site: &Site<'_>, text: &str) -> Result<Arc<SourceFile>> {
        match (self.path.text.as_str(), text) {
            ("", "") => Err(problem!("the patch has neither a path nor a text").at(&self.mark)),
            ("", text) => Ok(SourceFile::embedded(text, self.text.mark.as_ref())),
            (path, "") => site
                .loader
                .file(site.folder, path)
                .and_then(|file| site.decrypted(file, path, FileRole::Other))
                .map_err(|error| error.at(&self.path.mark))?
                .text(),
            _ => Err(problem!("the patch has both a path and a text").at(&self.mark)),
        }
    }

    fn is_for_secrets(&self) -> bool {
        self.target.as_ref().is_some_and(|target| target.gvk.kind.contains("Secret"))
    }
}

pub struct Patch {
    body: Body,
    target: Option<(Selector, Matcher)>,
    allowed: Renaming,
    from_flux: bool,
}

enum Body {
    Merge(Vec<Node>),
    /// `remembers` is whether references follow an object that the patch renames.
    Json {
        patch: JsonPatch,
        remembers: bool,
    },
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
    ["labels", "annotations"].iter().for_each(|field| flatten_metadata(&mut patch, field));
    patch
}

impl Patch {
    /// An entry of `patches`, which may be of either kind.
    pub fn new(source: &PatchSource, site: &Site<'_>) -> Result<Self> {
        let read = || {
            let file = source.load(site, source.text.text.trim())?;
            let body = match read_manifests(&file, Dialect::Manifest) {
                Ok(patches) if source.target.is_none() => Body::Merge(patches),
                Ok(patches) if patches.len() <= 1 => Body::Merge(patches.into_iter().map(flattened).collect()),
                Ok(patches) => return Err(problem!("a patch with a target is a single document").at(patches[1].mark())),
                Err(_) if matches!(yaml::parse_one(&file, Dialect::Config)?, Node::Seq(_)) => {
                    Body::Json { patch: JsonPatch::read(&file)?, remembers: true }
                }
                Err(error) => return Err(error),
            };
            if matches!(body, Body::Json { .. }) && source.target.is_none() {
                return Err(problem!("a JSON patch needs a target").at(&source.mark));
            }
            Self::aimed(body, source)
        };
        read().map_err(|error| error.secret(source.is_for_secrets()))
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
        Self::aimed(Body::Json { patch, remembers: false }, source)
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
        Self::aimed(Body::Merge(patches), &PatchSource::default())
    }

    fn aimed(body: Body, source: &PatchSource) -> Result<Self> {
        let target = source
            .target
            .as_ref()
            .map(|target| target.compile().map(|matcher| (target.clone(), matcher)))
            .transpose()?;
        Ok(Self { body, target, allowed: source.allowed, from_flux: source.from_flux })
    }

    /// Gives whether any object was chosen.
    pub(super) fn apply(&self, set: &mut ObjectSet, schema: &Schema, results: &mut Results) -> Result<bool> {
        let mut chose = self.target.is_none();
        match (&self.body, &self.target) {
            (Body::Merge(patches), _) if patches.is_empty() => return Ok(true),
            (Body::Merge(patches), None) => {
                for patch in patches {
                    let position = target_of(patch, set, schema)?;
                    // Kept results tell objects apart, but not the patches of one file.
                    let mut unkept = Results::default();
                    let results = if patches.len() == 1 { &mut *results } else { &mut unkept };
                    set.edit(position, |object| {
                        results.edit(object, |object| self.merge_into(object, patch, schema).map(|()| true))
                    })?;
                }
            }
            (_, None) => {}
            (body, Some((_, matcher))) => {
                let change = |object: &mut Object| match body {
                    _ if !matcher.matches(object)? => Ok(false),
                    Body::Merge(patches) => self.merge_into(object, &patches[0], schema).map(|()| true),
                    Body::Json { patch, remembers } => apply_json(object, patch, *remembers).map(|()| true),
                };
                for position in matcher.candidates(set) {
                    chose |= set.edit(position, |object| results.edit(object, change))?;
                }
            }
        }
        set.drop_deleted();
        if self.allowed.name || self.allowed.kind {
            set.check_unique()?;
        }
        Ok(chose)
    }

    fn merge_into(&self, object: &mut Object, patch: &Node, schema: &Schema) -> Result<()> {
        if self.allowed.name || self.allowed.kind {
            object.remember_id();
        }
        let mut target = object.node.clone();
        let could_wipe = [&["$patch"][..], &["metadata", "$patch"], &["metadata", "annotations"]]
            .iter()
            .any(|path| patch.at(path).is_some());
        let is_watched = could_wipe && object.history.is_annotated();
        if is_watched {
            target.make_map().map_at("metadata").map_at("annotations").insert(HIDDEN, Node::string(""));
        }
        let Some(mut merged) = merge(&target, patch, schema).map_err(|error| object.blame(error))? else {
            object.set_node(Node::null());
            return Ok(());
        };
        if is_watched
            && merged
                .at_mut(&["metadata", "annotations"])
                .and_then(Node::as_map_mut)
                .and_then(|annotations| annotations.remove(HIDDEN))
                .is_none()
        {
            let History { duplicate, decrypted, .. } = std::mem::take(object.history_mut());
            *object.history_mut() = History { duplicate, decrypted, ..History::default() };
        }
        let kept: [(&[&str], bool); 4] = [
            (&["apiVersion"], true),
            (&["kind"], !self.allowed.kind),
            (&["metadata", "name"], !self.allowed.name),
            (&["metadata", "namespace"], true),
        ];
        for (path, _) in kept.into_iter().filter(|(_, is_kept)| *is_kept) {
            let Some((field, above)) = path.split_last() else { continue };
            let parent = above.iter().fold(merged.make_map(), |map, key| map.map_at(key));
            match object.node.at(path).filter(|_| !object.node.text_at(path).is_empty()) {
                Some(old) => parent.insert(field, old.clone()),
                None => _ = parent.remove(field),
            }
        }
        object.set_node(merged);
        Ok(())
    }

    /// The warning for a patch whose target chose nothing. `set` is as the kustomization left it.
    pub fn idle_warning(&self, set: &ObjectSet) -> Option<Diagnostic> {
        let (selector, matcher) = self.target.as_ref()?;
        let warning = problem!("the patch's target {selector} matches no object").at(&selector.mark);
        Some(match matcher.select(set).ok()?.first().map(|&position| &set.objects()[position].id) {
            Some(id) => warning.help(format!("it would match {id}, but a kustomization's patches run before its namespace, prefix, suffix and labels")).help(match self.from_flux {
                true => "Flux adds its patches to the folder's own kustomization; --overlay runs them on top of it instead",
                false => "move the patch to an overlay",
            }),
            None if selector.name.is_empty() => warning,
            None => warning.help_if(nearest_objects(&selector.gvk.kind, &selector.name, set)),
        })
    }
}

fn apply_json(object: &mut Object, patch: &JsonPatch, remembers: bool) -> Result<()> {
    if remembers {
        object.remember_id();
    }
    let is_annotated = object.history.is_annotated();
    object.edit(|node| {
        // Patches that add an annotation to an object with none rely on the hidden ones.
        if is_annotated {
            node.make_map().map_at("metadata").map_at("annotations");
        }
        patch.apply(node)?;
        flatten_metadata(node, "annotations");
        Ok(())
    })
}

/// The one object that a patch names.
fn target_of(patch: &Node, set: &ObjectSet, schema: &Schema) -> Result<usize> {
    let id = identify(patch, schema);
    match set.ever_called(&id).as_slice() {
        &[position] => Ok(position),
        [] => Err(problem!("the patch is for {id} ({}), and there is no such object", id.gvk.api_version())
            .at(patch.mark())
            .help_if(nearest_objects(&id.gvk.kind, &id.name, set))),
        several => {
            let error =
                problem!("the patch is for {id}, and {} objects have been called that", several.len()).at(patch.mark());
            Err(several
                .iter()
                .map(|&position| &set.objects()[position])
                .fold(error, |error, object| error.also(object.id.to_string(), &object.mark)))
        }
    }
}

fn nearest_objects(kind: &str, name: &str, set: &ObjectSet) -> Option<String> {
    let distance = |id: &Id| {
        let letters =
            if name.len().abs_diff(id.name.len()) > 16 { name.len() } else { strsim::osa_distance(name, &id.name) };
        (letters <= name.len() / 2).then(|| letters + if kind.is_empty() || id.gvk.kind == kind { 0 } else { 3 })
    };
    let mut near: Vec<(usize, &Id)> = set
        .objects()
        .iter()
        .filter_map(|object| Some((object.ids().filter_map(distance).min()?, &object.id)))
        .collect();
    near.sort_by_key(|(distance, _)| *distance);
    let names: Vec<String> = near.iter().take(3).map(|(_, id)| format!("{id} ({})", id.gvk.api_version())).collect();
    (!names.is_empty()).then(|| format!("nearest: {}", names.join(", ")))
}
