//! From built objects to final ones: decrypt, substitute, rehash, and Flux's common metadata. Then
//! the `checks` look at the result.

mod checks;
mod checksum;
mod duplicates;
mod overrides;
mod prepare;
mod rehash;
mod uses;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use checksum::CHECKSUM_ANNOTATION;
use prepare::{Means, Prepared, prepare};
pub use rehash::stem;
use rehash::{Change, Rehasher};
use rustc_hash::FxHashMap;
use uses::{Reference, Targets};

use super::context::Context;
use super::rendered::{Resource, VariableUse};
use crate::diagnostic::{Diagnostic, Result};
use crate::flux::{GROUP, Spec, Variables};
use crate::kustomize::{Built, Config, LEAST_OBJECTS_FOR_A_THREAD, Memo, Object, Retention, Stage};
use crate::parallel;
use crate::yaml::{self, Node, Text};

/// The results for single objects, kept so that a change of one file or one variable redoes only
/// the objects that it touches.
pub struct PostBuild {
    /// What all of the kept results depend on.
    basis: Option<CacheKey>,
    prepared: Memo<Arc<Prepared>>,
    rehasher: Rehasher,
    finished: Memo<(Object, Arc<[Reference]>)>,
}

#[derive(PartialEq)]
struct CacheKey {
    spec: Option<Node>,
    config: Arc<Config>,
    variable_names: Vec<Text>,
}

pub struct Output {
    pub resources: Vec<Resource>,
    pub uses: BTreeMap<Text, VariableUse>,
    pub unused_images: Vec<Diagnostic>,
}

impl PostBuild {
    pub fn new(retention: Retention) -> Self {
        Self {
            basis: None,
            prepared: Memo::new(retention),
            rehasher: Rehasher::new(retention),
            finished: Memo::new(retention),
        }
    }

    pub fn run(
        &mut self,
        context: &Context,
        built: &Built,
        spec: Option<&Spec>,
        variables: &Variables,
    ) -> Result<Output> {
        self.rebase(CacheKey {
            spec: spec.map(|spec| spec.node.clone()),
            config: Arc::clone(&built.config),
            variable_names: variables.iter().map(|(name, _)| name.clone()).collect(),
        });
        let mut prepared = self.prepare_all(context, built, spec, variables)?;
        let changes: Vec<&Change> = prepared.iter().map(|prepared| &prepared.change).collect();
        let mut objects = if context.request.rehash {
            self.rehasher.rehash(&changes)?
        } else {
            changes.iter().map(|change| change.now.clone()).collect()
        };
        for (prepared, object) in prepared.iter().zip(&objects) {
            for warning in &prepared.warnings {
                context.warn(with_final_name(warning, &prepared.change, object));
            }
        }
        let mut references = self.finish_all(context, &mut objects, spec, &built.config)?;

        let unused_images = overrides::set_images(context, &mut objects, &built.config)?;
        if let Some(namespace) = &context.request.overrides.namespace {
            overrides::set_namespace(context, &mut objects, namespace, &built.config)?;
        }

        let copies = duplicates::find(&mut objects, context.request)?;
        let mut by_link = FxHashMap::default();
        for (position, change) in changes.iter().enumerate() {
            if let Some(key) = &change.key {
                by_link.insert(key.clone(), copies.position_after_removal(position));
            }
        }
        copies.remove_from(&mut objects);
        copies.remove_from(&mut references);
        copies.remove_from(&mut prepared);

        let targets = Targets::new(&objects);
        for warning in checks::run(&checks::Finished { objects: &objects, references: &references, targets: &targets })
        {
            context.warn(warning);
        }
        let mut resources = Vec::with_capacity(objects.len());
        for (position, (object, prepared)) in objects.iter().zip(&prepared).enumerate() {
            let linked = prepared.change.links.iter().filter_map(|key| by_link.get(key).copied());
            let mut uses: Vec<usize> = linked.filter(|used| *used != position).collect();
            for used in references[position].iter().filter_map(|reference| targets.find(object, reference)) {
                if !uses.contains(&used) {
                    uses.push(used);
                }
            }
            resources.push(Resource {
                object: object.clone(),
                built: prepared.change.built.clone(),
                decrypted: prepared.decrypted.clone(),
                uses,
                has_variable_namespace: prepared.change.built.id.namespace != prepared.change.now.id.namespace,
                is_encrypted: prepared.is_encrypted,
                has_placeholders: prepared.has_placeholders,
                overrides_secret: prepared.overrides_secret(),
                secret_values: prepared.secret_values.clone(),
            });
        }
        if context.request.roll_unhashed {
            checksum::add_checksums(&mut resources);
            for resource in &mut resources {
                resource.object.note(|| Stage::Checksum.at(None));
            }
        }
        Ok(Output { resources, uses: variable_uses(&prepared), unused_images })
    }

    fn rebase(&mut self, basis: CacheKey) {
        if self.basis.as_ref() != Some(&basis) {
            self.prepared.clear();
            self.finished.clear();
            self.basis = Some(basis);
        }
    }

    fn prepare_all(
        &mut self,
        context: &Context,
        built: &Built,
        spec: Option<&Spec>,
        variables: &Variables,
    ) -> Result<Vec<Arc<Prepared>>> {
        let means = Means { request: context.request, sops: context.sops, secrets: context.secrets };
        let kept = |object| self.prepared.get(object).filter(|known| known.holds_for(variables)).cloned();
        let kept = Vec::from_iter(built.objects.iter().map(kept));
        // It is not worth a thread to find that nearly all are kept.
        let least =
            LEAST_OBJECTS_FOR_A_THREAD * kept.len().max(1) / kept.iter().filter(|kept| kept.is_none()).count().max(1);
        let all = parallel::try_map(built.objects.iter().zip(kept), least, |(object, kept)| {
            let prepared = kept.map_or_else(|| prepare(&means, object, spec, variables).map(Arc::new), Ok)?;
            prepared.note_secrets(&means);
            Ok::<_, Diagnostic>(prepared)
        })?;
        for (object, prepared) in built.objects.iter().zip(&all) {
            self.prepared.insert(object, || Arc::clone(prepared));
        }
        self.prepared.sweep();
        Ok(all)
    }

    /// Adds `commonMetadata`, which Flux does last of all, and gives each object's references.
    fn finish_all(
        &mut self,
        context: &Context,
        objects: &mut [Object],
        spec: Option<&Spec>,
        config: &Config,
    ) -> Result<Vec<Arc<[Reference]>>> {
        let has_owner_labels = context.request.owner_labels;
        let references = self.finished.edit_all(objects, |object| {
            if let Some(spec) = spec {
                add_common_metadata(object, spec);
                object.note(|| Stage::CommonMetadata.at(None));
                if has_owner_labels {
                    add_owner_labels(object, spec);
                }
            }
            Ok(uses::references(object, config).into())
        })?;
        self.finished.sweep();
        Ok(references)
    }
}

/// The suffix that an object had when the warning was made is not one that any cluster will see.
fn with_final_name(warning: &Diagnostic, change: &Change, object: &Object) -> Diagnostic {
    if change.built.history.wants_hash { warning.clone().now_about(&object.id) } else { warning.clone() }
}

fn add_common_metadata(object: &mut Object, spec: &Spec) {
    for (field, pairs) in [("labels", &spec.common_metadata.labels), ("annotations", &spec.common_metadata.annotations)]
    {
        if pairs.is_empty() {
            continue;
        }
        let mut node = object.node.clone();
        let map = node.make_map_at(&["metadata", field]);
        for (key, value) in pairs {
            map.insert(key, value.clone());
        }
        object.set_node(yaml::sorted(&node));
    }
}

fn add_owner_labels(object: &mut Object, spec: &Spec) {
    let mut node = object.node.clone();
    let labels = node.make_map_at(&["metadata", "labels"]);
    labels.insert(&format!("{GROUP}/name"), Node::string(spec.name.clone()));
    labels.insert(&format!("{GROUP}/namespace"), Node::string(spec.namespace.clone()));
    object.set_node(yaml::sorted(&node));
}

fn variable_uses(objects: &[Arc<Prepared>]) -> BTreeMap<Text, VariableUse> {
    let mut uses: BTreeMap<Text, VariableUse> = BTreeMap::new();
    for (position, prepared) in objects.iter().enumerate() {
        for used in prepared.uses() {
            let entry = uses.entry(used.name.clone()).or_default();
            entry.is_required |= !used.has_default;
            if entry.users.last() != Some(&position) {
                entry.users.push(position);
            }
        }
    }
    uses
}
