//! The transformers, and running a kustomization's list of them.
//!
//! Each has a file of its own and a variant of [`Transformer`]. `fields` makes them from the fields
//! of a kustomization, and `plugin` from the objects that its `transformers` lists.

mod affix;
mod fields;
mod image_users;
mod images;
mod labels;
mod namespace;
mod patch;
mod replacement;
mod replicas;
mod validator;
mod value_add;

use std::sync::Arc;

pub use affix::Affix;
pub use fields::from_fields;
use image_users::ImageUsers;
pub use images::{Image, Images, container_images, image_name};
pub use labels::{LabelSet, Labels};
pub use namespace::Namespace;
pub use patch::{Patch, PatchSource, is_inline};
pub use replacement::Replacement;
pub use replicas::Replicas;
pub use value_add::ValueAdd;

use crate::diagnostic::{Diagnostic, Mark, Result, problem};
use crate::kustomize::field::spec::FieldSpec;
use crate::kustomize::generate::hash::add_suffix;
use crate::kustomize::memo::{Memo, Retention};
use crate::kustomize::object::Object;
use crate::kustomize::object::origin::Origin;
use crate::kustomize::object::set::ObjectSet;
use crate::kustomize::object::trail::{Cause, Stage};
use crate::kustomize::plugin::function::Function;
use crate::kustomize::site::Site;
use crate::yaml::{Node, Scalar};

pub enum Transformer {
    Patch(Box<Patch>),
    Namespace(Namespace),
    Affix(Affix),
    Labels(Labels),
    Replicas(Replicas, Vec<FieldSpec>),
    Images(Images),
    Replacements(Vec<Replacement>),
    ValueAdd(ValueAdd),
    Hash,
    Function(Function),
    /// A transformer that must change nothing, and the object that configured it.
    Validator(Box<Transformer>, Object),
}

/// What a transformer did to each object the last time.
type Results = Memo<(Object, Matched)>;

/// Whether a transformer found something to work on. Only the target of a patch and an entry of `images` can miss.
#[derive(Clone, Copy, PartialEq)]
enum Matched {
    Yes,
    No,
}

impl Matched {
    fn any(outcomes: &[Self]) -> Self {
        if outcomes.contains(&Self::Yes) { Self::Yes } else { Self::No }
    }
}

/// Whether a warning names what may have been meant. That takes a look at every object.
#[derive(Clone, Copy, PartialEq)]
pub enum Hints {
    With,
    Without,
}

const MOST_WARNINGS_WITH_HINTS: usize = 20;

/// A transformer in a kustomization's list.
pub struct Step {
    transformer: Transformer,
    origin: Option<Arc<Origin>>,
    results: Results,
    /// Of the object that configures it, if one does.
    mark: Option<Mark>,
}

impl Step {
    pub fn new(transformer: Transformer, origin: Option<Arc<Origin>>, retention: Retention) -> Self {
        Self { transformer, origin, results: Memo::new(retention), mark: None }
    }

    pub fn configured_by(self, config: &Object) -> Self {
        Self { mark: config.mark.clone(), ..self }
    }

    pub fn runs_a_program(&self) -> bool {
        matches!(self.transformer, Transformer::Function(_) | Transformer::Validator(..))
    }
}

/// Runs the steps, and gives a warning for each that found nothing to work on.
pub fn run(steps: &mut [Step], set: &mut ObjectSet, site: &Site<'_>) -> Result<Vec<Diagnostic>> {
    let mut unmatched: Vec<&Transformer> = Vec::new();
    let mut image_users = ImageUsers::default();
    for Step { transformer, origin, results, mark } in steps {
        let transformer = &*transformer;
        // A row of patches shares the indexes of the set, which dropping an object would end.
        if !matches!(transformer, Transformer::Patch(_)) {
            set.drop_deleted();
        }
        let matched = match transformer {
            Transformer::Images(images) => image_users.apply(images, set, results)?,
            _ => {
                image_users = ImageUsers::default();
                transformer.apply(set, site, results)?
            }
        };
        if site.options.keeps_trails {
            set.note(&transformer.cause(mark.as_ref()));
        }
        if matched == Matched::No {
            unmatched.push(transformer);
        }
        results.sweep();
        if let Some(origin) = origin {
            record_origin(set, origin)?;
        }
    }
    set.drop_deleted();
    let mut warnings = Vec::new();
    for transformer in unmatched {
        let hints = if warnings.len() < MOST_WARNINGS_WITH_HINTS { Hints::With } else { Hints::Without };
        warnings.extend(match transformer {
            Transformer::Patch(patch) => patch.no_match_warning(set, hints),
            Transformer::Images(images) => {
                Some(images.no_match_hint(if hints == Hints::With { set.objects() } else { &[] }))
            }
            _ => None,
        });
    }
    Ok(warnings)
}

/// kustomize notes a transformer on every object, changed or not. One with no origin yet is taken
/// to have been made by it.
fn record_origin(set: &mut ObjectSet, origin: &Arc<Origin>) -> Result<()> {
    set.edit_all(|object| {
        let history = object.history_mut();
        match history.origin {
            None => history.origin = Some(Arc::clone(origin)),
            Some(_) => history.transformations.push(Arc::clone(origin)),
        }
        Ok(())
    })
}

impl Transformer {
    pub fn patch(patch: Patch) -> Self {
        Self::Patch(Box::new(patch))
    }

    /// Patches and replacements note their own, which are more exact.
    fn cause(&self, config: Option<&Mark>) -> Cause {
        match self {
            Self::Namespace(namespace) => Stage::Namespace.at(namespace.mark().or(config)),
            Self::Affix(Affix { prefix: Some(prefix), .. }) if !prefix.text.is_empty() => {
                Stage::NamePrefix.at(&prefix.mark)
            }
            Self::Affix(Affix { suffix, .. }) => {
                Stage::NameSuffix.at(suffix.as_ref().and_then(|suffix| suffix.mark.as_ref()))
            }
            Self::Labels(labels) if labels.specs.iter().any(|spec| spec.path.ends_with("annotations")) => {
                Stage::Annotations.at(config)
            }
            Self::Labels(_) => Stage::Labels.at(config),
            Self::Replicas(..) => Stage::Replicas.at(config),
            Self::Images(images) => Stage::Images.at(images.value_mark()),
            Self::Hash => Stage::Hash.at(config),
            _ => Stage::Transformer.at(config),
        }
    }

    fn apply(&self, set: &mut ObjectSet, site: &Site<'_>, results: &mut Results) -> Result<Matched> {
        match self {
            Self::Patch(patch) => return patch.apply(set, site.schema, results),
            Self::Namespace(namespace) => {
                edit_each(set, results, |object| namespace.apply(object))?;
                set.check_unique()?;
            }
            Self::Affix(affix) => edit_each(set, results, |object| affix.apply(object))?,
            Self::Labels(labels) if labels.pairs.is_empty() => {}
            Self::Labels(labels) => edit_each(set, results, |object| labels.apply(object))?,
            Self::Images(images) => return ImageUsers::default().apply(images, set, results),
            Self::Hash => edit_each(set, results, add_suffix_if_wanted)?,
            Self::Replicas(replicas, specs) => replicas.apply(set, specs)?,
            Self::Replacements(replacements) => {
                for replacement in replacements {
                    replacement.apply(set)?;
                }
            }
            Self::ValueAdd(value) => value.apply(set)?,
            Self::Function(function) => function.transform(set, site)?,
            Self::Validator(inner, config) => validator::run(inner, set, site).map_err(|error| config.blame(error))?,
        }
        Ok(Matched::Yes)
    }
}

/// Runs a transformer that looks at one object at a time, so that its results can be kept.
fn edit_each(
    set: &mut ObjectSet,
    results: &mut Results,
    change: impl Fn(&mut Object) -> Result<()> + Sync,
) -> Result<()> {
    set.edit_each(results, |object| change(object).map(|()| Matched::Yes)).map(drop)
}

fn add_suffix_if_wanted(object: &mut Object) -> Result<()> {
    if object.history.wants_hash { add_suffix(object) } else { Ok(()) }
}

/// The scalar that a transformer is about to write to.
fn scalar_of(node: &mut Node) -> Result<&mut Scalar> {
    match node {
        Node::Scalar(scalar) => Ok(scalar),
        other => Err(problem!("expected a single value, found {}", other.describe()).at(other.mark())),
    }
}
