//! From built objects to final ones: decrypt, substitute, rehash, and Flux's common metadata.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::context::Context;
use super::rehash::{Change, Rehasher};
use super::uses::{self, Index, Reference};
use super::{Resource, VariableUse, checksum, duplicates};
use crate::diagnostic::{Diagnostic, Result, problem};
use crate::flux::substitute::{self, Use};
use crate::flux::{Spec, Variable, Variables, sops};
use crate::kustomize::{Built, Config, Memo, Object};
use crate::yaml::{self, Node, Text};

/// The results for single objects, kept so that a change of one file or one variable redoes only
/// the objects that it touches.
#[derive(Default)]
pub struct PostBuild {
    /// What all of the kept results depend on.
    basis: Option<Basis>,
    prepared: Memo<Rc<Prepared>>,
    rehasher: Rehasher,
    finished: Memo<(Object, Rc<[Reference]>)>,
}

#[derive(PartialEq)]
struct Basis {
    spec: Option<Node>,
    config: Arc<Config>,
    names: Vec<Text>,
}

struct Prepared {
    change: Change,
    /// Each variable that was asked for, as it was then.
    uses: Vec<(Use, Option<Variable>)>,
    warnings: Vec<Diagnostic>,
    is_encrypted: bool,
    secret_values: Vec<Text>,
}

pub struct Output {
    pub resources: Vec<Resource>,
    pub uses: BTreeMap<Text, VariableUse>,
}

impl PostBuild {
    pub fn new(keeps_results: bool) -> Self {
        Self {
            basis: None,
            prepared: Memo::new(keeps_results),
            rehasher: Rehasher::new(keeps_results),
            finished: Memo::new(keeps_results),
        }
    }

    pub fn run(
        &mut self,
        context: &Context,
        built: &Built,
        spec: Option<&Spec>,
        variables: &Variables,
    ) -> Result<Output> {
        let basis = Basis {
            spec: spec.map(|spec| spec.node.clone()),
            config: Arc::clone(&built.config),
            names: variables.iter().map(|(name, _)| name.clone()).collect(),
        };
        if self.basis.as_ref() != Some(&basis) {
            self.prepared.clear();
            self.finished.clear();
            self.basis = Some(basis);
        }
        let mut prepared = Vec::with_capacity(built.objects.len());
        for object in &built.objects {
            let holds = |known: &&Rc<Prepared>| {
                known.uses.iter().all(|(used, variable)| variables.get(&used.name) == variable.as_ref())
            };
            let result = match self.prepared.get(object).filter(holds) {
                Some(known) => Rc::clone(known),
                None => {
                    let result = Rc::new(prepare(context, object, spec, variables)?);
                    self.prepared.insert(object, || Rc::clone(&result));
                    result
                }
            };
            result.warnings.iter().cloned().for_each(|warning| context.warn(warning));
            prepared.push(result);
        }
        self.prepared.sweep();

        let changes: Vec<&Change> = prepared.iter().map(|prepared| &prepared.change).collect();
        let mut objects = if context.request.rehash {
            self.rehasher.rehash(&changes)?
        } else {
            changes.iter().map(|change| change.now.clone()).collect()
        };
        let references = objects
            .iter_mut()
            .map(|object| self.finished.edit(object, |object| Ok(finish(object, spec, &built.config))))
            .collect::<Result<Vec<_>>>()?;
        self.finished.sweep();
        let firsts = duplicates::firsts(&mut objects, context.request.kustomize.duplicates)?;
        // The positions that are left, and where each object or its first copy is among those.
        let kept: Vec<usize> = (0..objects.len()).filter(|position| firsts[*position] == *position).collect();
        let place = |position: usize| kept.partition_point(|kept| *kept < firsts[position]);
        if kept.len() < objects.len() {
            objects = kept.iter().map(|position| objects[*position].clone()).collect();
        }

        let index = Index::new(&objects);
        let linked: FxHashMap<&Text, usize> = changes
            .iter()
            .enumerate()
            .filter_map(|(position, change)| Some((change.key.as_ref()?, place(position))))
            .collect();
        let mut output = Output { resources: Vec::with_capacity(objects.len()), uses: BTreeMap::new() };
        for (position, object) in objects.iter().enumerate() {
            let (references, prepared) = (&references[kept[position]], &prepared[kept[position]]);
            let mut uses: Vec<usize> = prepared
                .change
                .links
                .iter()
                .filter_map(|key| linked.get(key).copied())
                .filter(|used| *used != position)
                .collect();
            for reference in references.iter() {
                match index.find(object, reference) {
                    Some(used) => uses.extend((!uses.contains(&used)).then_some(used)),
                    None => index.dangling(object, reference).into_iter().for_each(|warning| context.warn(warning)),
                }
            }
            for (used, _) in &prepared.uses {
                let entry = output.uses.entry(used.name.clone()).or_default();
                entry.is_required |= !used.has_default;
                if entry.users.last() != Some(&position) {
                    entry.users.push(position);
                }
            }
            output.resources.push(Resource {
                object: object.clone(),
                uses,
                is_encrypted: prepared.is_encrypted,
                secret_values: prepared.secret_values.clone(),
            });
        }
        if context.request.roll_unhashed {
            checksum::add_checksums(&mut output.resources);
        }
        Ok(output)
    }
}

fn prepare(context: &Context, built: &Object, spec: Option<&Spec>, variables: &Variables) -> Result<Prepared> {
    let mut object = built.clone();
    if spec.is_some() && object.id.gvk.version.is_empty() {
        return Err(object.blame(problem!("the object has no apiVersion")));
    }
    if context.request.decrypt || spec.is_some_and(|spec| spec.decrypts) {
        context.sops.decrypt_object(&mut object)?;
    }
    let is_encrypted = sops::is_encrypted(&object.node);
    let post_build = spec.and_then(|spec| spec.post_build.as_ref());
    let (mut uses, mut warnings, mut secret_values) = (Vec::new(), Vec::new(), Vec::new());
    if is_encrypted && spec.is_some() {
        warnings.push(
            object
                .blame(problem!("the object is encrypted, and the Flux Kustomization has no decryption"))
                .help("add spec.decryption, or pass --decrypt"),
        );
    }
    if !variables.is_empty()
        || post_build.is_some_and(|post_build| post_build.always)
        || context.request.substitution.lists_variables
    {
        let result = substitute::substitute(&object, variables, context.request.substitution)?;
        uses.extend(
            result
                .uses
                .into_iter()
                .map(|used| (variables.get(&used.name).cloned(), used))
                .map(|(variable, used)| (used, variable)),
        );
        warnings.extend(result.warnings);
        (object, secret_values) = (result.object, result.secret_values);
    } else if post_build.is_some() {
        warnings.extend(substitute::left_as_written(&object));
    }
    Ok(Prepared { change: Change::new(built, object)?, uses, warnings, is_encrypted, secret_values })
}

/// Adds `commonMetadata`, which Flux does last of all, and lists the object's references.
fn finish(object: &mut Object, spec: Option<&Spec>, config: &Config) -> Rc<[Reference]> {
    let common = spec.iter().flat_map(|spec| {
        [("labels", &spec.common_metadata.labels), ("annotations", &spec.common_metadata.annotations)]
    });
    for (field, pairs) in common.filter(|(_, pairs)| !pairs.is_empty()) {
        let mut node = object.node.clone();
        pairs
            .iter()
            .for_each(|(key, value)| node.make_map().map_at("metadata").map_at(field).insert(key, value.clone()));
        object.set_node(yaml::sorted(&node));
    }
    uses::references(object, config).into()
}
