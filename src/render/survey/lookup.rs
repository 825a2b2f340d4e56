//! Finding an object that a cluster has: a source of variables, a Flux source or an ArtifactGenerator.
//!
//! The cluster's own tree comes first, then the trees that may be part of the same cluster, and last
//! the files that no other cluster renders, which someone may apply by hand.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::walk::{Finished, build_partly};
use super::{ClusterIndex, MemberIndex, Standing, Survey, with_survey};
use crate::diagnostic::{Code, Result, problem, suggestion};
use crate::flux::sops;
use crate::kustomize::hash::SUFFIX_LENGTH;
use crate::kustomize::{Built, Object, Positions, read_manifests};
use crate::render::context::Context;
use crate::render::effective::Effective;
use crate::render::post_build::stem;
use crate::render::query::{Attempt, catch};
use crate::render::variables::{Definition, Provider, WantedSource, Written};
use crate::source::shared_depth;
use crate::yaml::{Dialect, Node, Text};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Wanted {
    pub kind: Text,
    pub namespace: Text,
    /// Empty for all of the kind.
    pub name: Text,
}

#[derive(Default)]
pub struct Findings {
    pub objects: Vec<Found>,
    pub is_from_own_tree: bool,
}

pub struct Found {
    pub node: Node,
    has_secrets: bool,
    is_partial: bool,
    /// That whose tree has it.
    pub cluster: Option<ClusterIndex>,
    /// The path that tells which cluster it belongs to.
    near: PathBuf,
}

/// The positions of a build's objects.
pub struct Names {
    built: Arc<Built>,
    fixed: Positions,
    /// Those whose name or namespace may yet change.
    open: Vec<usize>,
}

impl Names {
    fn of(built: &Arc<Built>) -> Self {
        let mut names = Self { built: Arc::clone(built), fixed: Positions::default(), open: Vec::new() };
        for (position, object) in built.objects.iter().enumerate() {
            if has_variable_in_name(object) || stem(object).is_some() {
                names.open.push(position);
            } else {
                names.fixed.add(&object.id.name, position);
            }
        }
        names
    }
}

fn has_variable_in_name(object: &Object) -> bool {
    object.id.name.contains('$') || object.id.namespace.contains('$')
}

impl Wanted {
    /// An object with no namespace may be given any when it is applied.
    fn is(&self, object: &Node) -> bool {
        let (namespace, name) = (object.text_at(&["metadata", "namespace"]), object.text_at(&["metadata", "name"]));
        object.text_at(&["kind"]) == self.kind
            && (namespace.is_empty() || namespace == self.namespace)
            && (self.name.is_empty() || name == self.name)
    }

    /// A reference to a generated object has the suffix from after the rehash.
    fn is_rehashed(&self, object: &Object) -> bool {
        let has_stem = |stem: &str| self.name.starts_with(stem) && self.name.len() == stem.len() + 1 + SUFFIX_LENGTH;
        stem(object).is_some_and(has_stem) && Self { name: Text::default(), ..self.clone() }.is(&object.node)
    }

    fn may_be(&self, object: &Object) -> bool {
        object.id.gvk.kind == self.kind
            && (has_variable_in_name(object) || self.is(&object.node) || self.is_rehashed(object))
    }
}

/// What the repository says that a source of `user`'s variables is. `folder` is the one being rendered.
pub fn definition(context: &Context, user: &Effective, folder: &Path, wanted: &WantedSource) -> Attempt<Definition> {
    let root = match &user.cluster {
        Some(cluster) => cluster.root.clone(),
        None => context.root_of(folder)?,
    };
    let near = user.files.first().map_or(Path::new(""), PathBuf::as_path);
    with_survey(context, &root, |survey| {
        let cluster = user.cluster.as_ref().and_then(|id| survey.clusters.iter().position(|cluster| cluster.id == *id));
        survey.definition(context, cluster, wanted, near)
    })
}

fn has_same_data(a: &Node, b: &Node) -> bool {
    ["data", "stringData"].iter().all(|field| a.get(field) == b.get(field))
}

impl Survey {
    pub(super) fn definition(
        &mut self,
        context: &Context,
        cluster: Option<ClusterIndex>,
        wanted: &WantedSource,
        near: &Path,
    ) -> Attempt<Definition> {
        let Some(namespace) = wanted.namespace.clone() else { return Ok(Definition::UNKNOWN) };
        let source = wanted.source;
        let key = Wanted { kind: source.kind.name().into(), namespace, name: source.name.clone() };
        let findings = match catch(self.find(context, cluster, &key))? {
            Ok(findings) => findings,
            Err(error) if source.optional && error.code == Code::InvalidYaml => Arc::default(),
            Err(error) => return Err(error.into()),
        };
        // Of several clusters, ours is the one whose files are nearest.
        let nearness = |found: &Found| shared_depth(&found.near, near);
        let Some(first) = findings.objects.iter().max_by_key(|found| nearness(found)) else {
            if source.kind.name() == "Secret" && self.repository.makes_secret(&source.name) {
                return Ok(Definition::MadeInCluster);
            }
            let names = self.repository.names_of(source.kind.name());
            return Ok(Definition::Missing {
                hint: suggestion(&source.name, names.iter().map(Text::as_str).filter(|name| *name != source.name)),
            });
        };
        let nearest: Vec<&Found> = findings.objects.iter().filter(|found| nearness(found) == nearness(first)).collect();
        if nearest.iter().any(|other| !has_same_data(&other.node, &first.node)) {
            let mut error =
                problem!("the repository has {} different definitions of {}", nearest.len(), wanted.query());
            for found in nearest {
                error = error.also("defined", found.node.mark());
            }
            return Err(error.at(&source.mark).code(Code::InvalidVariables).help("pick one with `--vars-file`").into());
        }
        let is_cluster = cluster.is_some_and(|own| self.clusters[own].standing != Standing::Unused);
        let provider = match first.cluster {
            _ if findings.is_from_own_tree => Provider::OwnTree,
            Some(other) if is_cluster => Provider::OtherTree(self.clusters[other].id.entry.clone()),
            None if is_cluster && self.is_in_built_folder(cluster, &first.near) => Provider::Unrendered,
            _ => Provider::File,
        };
        let Found { node, has_secrets, is_partial, .. } = first;
        Ok(Definition::Written(Written {
            object: node.clone(),
            has_secrets: *has_secrets,
            is_partial: *is_partial,
            provider,
        }))
    }

    /// Whether a file lies in a folder that a Kustomization of the cluster builds, other than the whole repository.
    fn is_in_built_folder(&self, cluster: Option<ClusterIndex>, file: &Path) -> bool {
        let members = cluster.iter().flat_map(|cluster| &self.clusters[*cluster].members);
        let mut folders =
            members.filter(|member| self.members[**member].is_declared()).filter_map(|member| self.folder_of(*member));
        folders.any(|folder| folder != self.repository.root && file.starts_with(folder))
    }

    pub(super) fn find(
        &mut self,
        context: &Context,
        cluster: Option<ClusterIndex>,
        wanted: &Wanted,
    ) -> Attempt<Arc<Findings>> {
        let key = (cluster, wanted.clone());
        if let Some(known) = self.memos.objects.get(&key) {
            return Ok(Arc::clone(known));
        }
        let findings = Arc::new(self.search(context, cluster, wanted)?);
        self.memos.objects.insert(key, Arc::clone(&findings));
        Ok(findings)
    }

    fn search(&mut self, context: &Context, cluster: Option<ClusterIndex>, wanted: &Wanted) -> Attempt<Findings> {
        let mut files = self.repository.files_defining(&wanted.kind, &wanted.name);
        let mut objects = Vec::new();
        if let Some(own) = cluster {
            let Some(&root) = self.clusters[own].members.first() else { return Ok(Findings::default()) };
            for object in self.clusters[own].generated.iter().filter(|object| wanted.is(&object.node)) {
                objects.push(Found {
                    node: object.node.clone(),
                    has_secrets: false,
                    is_partial: false,
                    cluster,
                    near: self.members[root].files[0].clone(),
                });
            }
            // A member is built for this only if it includes one of the files.
            let mut members = self.including(&files);
            members.retain(|member| self.members[*member].cluster == own);
            members.extend(self.clusters[own].parents.iter().filter(|parent| self.members[**parent].built.is_some()));
            for member in members {
                objects.extend(self.rendered_by(context, member, wanted)?);
            }
            if !objects.is_empty() {
                return Ok(Findings { objects, is_from_own_tree: true });
            }
        }
        let mut providers = Vec::from_iter(self.including(&files));
        providers.retain(|member| self.counts(*member) && Some(self.members[*member].cluster) != cluster);
        providers.sort_by_key(|member| self.members[*member].cluster);
        let (kin, strangers): (Vec<MemberIndex>, Vec<MemberIndex>) = providers
            .into_iter()
            .partition(|member| cluster.is_none_or(|own| self.are_kin(own, self.members[*member].cluster)));
        for member in kin {
            objects.extend(self.rendered_by(context, member, wanted)?);
        }
        if objects.is_empty() {
            files.retain(|file| !strangers.iter().any(|member| self.members[*member].included.contains(file)));
            objects = as_written(context, &files, wanted)?;
        }
        Ok(Findings { objects, is_from_own_tree: false })
    }

    /// Those of a member's objects whose names do not rule them out.
    fn namesakes<'b>(&mut self, index: MemberIndex, built: &'b Arc<Built>, wanted: &Wanted) -> Vec<&'b Object> {
        if wanted.name.is_empty() {
            return built.objects.iter().collect();
        }
        let known = self.memos.names.entry(index).or_insert_with(|| Names::of(built));
        if !Arc::ptr_eq(&known.built, built) {
            *known = Names::of(built);
        }
        let positions = BTreeSet::from_iter(known.fixed.of(&wanted.name).iter().chain(&known.open));
        positions.into_iter().map(|position| &built.objects[*position]).collect()
    }

    fn rendered_by(&mut self, context: &Context, index: MemberIndex, wanted: &Wanted) -> Attempt<Vec<Found>> {
        let Ok(mut built) = catch(self.built(context, index))? else { return Ok(Vec::new()) };
        let has_encrypted_input = |object: &Object| {
            let may_decrypt_itself = object.node.get("sops").is_some();
            wanted.may_be(object) && !may_decrypt_itself && sops::first_ciphertext(&object.node).is_some()
        };
        if self.namesakes(index, &built, wanted).into_iter().any(has_encrypted_input) {
            let Effective { spec, placement, .. } = self.effective(context, index)?;
            if context.request.decrypts(Some(&spec)) {
                built = Arc::new(build_partly(context, &spec, &placement, Some(Arc::clone(context.sops) as _))?);
            }
            if let Some(error) = built.skipped.iter().find(|error| error.code == Code::DecryptionFailed) {
                return Err(error.clone().into());
            }
        }
        let mut found = Vec::new();
        for object in self.namesakes(index, &built, wanted).into_iter().filter(|object| wanted.may_be(object)) {
            let is_it_as_written = wanted.is(&object.node) || wanted.is_rehashed(object);
            let Finished { node, secrets, is_partial } = match catch(self.finish(context, index, object))? {
                Ok(finished) => finished,
                Err(error) if is_it_as_written => return Err(error.into()),
                Err(_) => continue,
            };
            if is_it_as_written || wanted.is(&node) {
                let member = &self.members[index];
                found.push(Found {
                    node,
                    has_secrets: !secrets.is_empty(),
                    is_partial,
                    cluster: Some(member.cluster),
                    near: member.files[0].clone(),
                });
            }
        }
        Ok(found)
    }
}

fn as_written(context: &Context, files: &[PathBuf], wanted: &Wanted) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    let mut broken = None;
    for file in files {
        let read = || read_manifests(&context.loader.open_file(file)?.text()?, Dialect::Manifest);
        match read() {
            Ok(objects) => {
                let matching = objects.into_iter().filter(|object| wanted.is(object));
                found.extend(matching.map(|node| Found {
                    node,
                    has_secrets: false,
                    is_partial: false,
                    cluster: None,
                    near: file.clone(),
                }));
            }
            // A kustomization that generates it is no manifest, and so fails in another way.
            Err(error) if error.code == Code::InvalidYaml => broken = Some(error),
            Err(_) => {}
        }
    }
    match broken {
        Some(error) if found.is_empty() && !wanted.name.is_empty() => {
            Err(error.help(format!("this file seems to define {} {}/{}", wanted.kind, wanted.namespace, wanted.name)))
        }
        _ => Ok(found),
    }
}
