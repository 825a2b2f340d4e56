//! What happens once, after the outermost kustomization: suffixes, references, vars, order, and
//! the form in which the objects are printed.

mod printable;
pub mod references;
pub mod vars;

use std::sync::Arc;

use self::printable::{BuildMetadata, make_printable};
use self::references::Resolver;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::field::config::Config;
use crate::kustomize::generate::hash::add_suffix;
use crate::kustomize::kustomization::Kustomization;
use crate::kustomize::layer::Layer;
use crate::kustomize::memo::{Memo, Retention};
use crate::kustomize::object::Object;
use crate::kustomize::object::order;
use crate::kustomize::object::set::ObjectSet;
use crate::kustomize::object::trail::Stage;
use crate::kustomize::options::Options;

/// What the steps of [`finish`] keep from one build for the next.
#[derive(Default)]
pub struct Finishing {
    hashed: Memo<(Object, ())>,
    references: Resolver,
    /// Each object in its printed form, and whether it is printed at all.
    printed: Memo<(Object, bool)>,
    /// The `buildMetadata` that `printed` holds for.
    metadata: BuildMetadata,
}

impl Finishing {
    pub fn new(retention: Retention) -> Self {
        Self {
            hashed: Memo::new(retention),
            references: Resolver::new(retention),
            printed: Memo::new(retention),
            ..Self::default()
        }
    }

    fn add_suffixes(&mut self, set: &mut ObjectSet) -> Result<()> {
        set.edit_all(|object| {
            if object.history.wants_hash {
                self.hashed.edit(object, add_suffix)?;
            }
            Ok(())
        })?;
        self.hashed.sweep();
        Ok(())
    }

    /// The objects in the form in which they are printed, without those that are local configuration.
    fn printable_objects(&mut self, set: ObjectSet, metadata: BuildMetadata) -> Result<Vec<Object>> {
        if self.metadata != metadata {
            self.metadata = metadata;
            self.printed.clear();
        }
        let mut objects = set.into_objects();
        let are_printed = self.printed.edit_all(&mut objects, |object| {
            if is_local_config(object) {
                return Ok(false);
            }
            make_printable(object, metadata)?;
            object.note(|| Stage::Printing.at(None));
            Ok(true)
        })?;
        let mut are_printed = are_printed.into_iter();
        objects.retain(|_| are_printed.next() == Some(true));
        self.printed.sweep();
        Ok(objects)
    }
}

pub fn finish(
    layer: Layer,
    config: &Arc<Config>,
    root: &Kustomization,
    options: &Options,
    kept: &mut Finishing,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Object>> {
    let mut set = layer.set;
    let note = |set: &mut ObjectSet, stage: Stage| {
        if options.keeps_trails {
            set.note(&stage.at(None));
        }
    };
    kept.add_suffixes(&mut set)?;
    note(&mut set, Stage::Hash);
    let mut set = kept.references.resolve(&set, config)?;
    note(&mut set, Stage::Reference);
    vars::expand(&layer.vars, &mut set, config, warnings)?;
    note(&mut set, Stage::Var);
    set.check_unique()?;
    let mut objects = kept.printable_objects(set, BuildMetadata::of(root))?;
    order::sort(&mut objects, root.sort_options.as_ref())?;
    Ok(objects)
}

fn is_local_config(object: &Object) -> bool {
    object.annotation("config.kubernetes.io/local-config").is_some_and(|value| value != "false")
}
