//! A kustomization's generators: the built-in ones, its charts and its plugins.

use std::sync::Arc;

use super::{Builder, Frame};
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::cache::LayerCache;
use crate::kustomize::generate::{Behavior, absorb};
use crate::kustomize::object::Object;
use crate::kustomize::object::origin::Origin;
use crate::kustomize::object::set::ObjectSet;
use crate::kustomize::object::trail::Stage;
use crate::kustomize::plugin;

impl Builder<'_> {
    pub(super) fn generate(&mut self, frame: &Frame<'_>, set: &mut ObjectSet, kept: &mut LayerCache) -> Result<()> {
        let kustomization = frame.kustomization;
        let duplicates = self.options.duplicates;
        let file = frame.file_origin();
        let is_in_share = self.is_in_share(&frame.folder.path);
        let keeps_trails = self.options.keeps_trails;
        let mut add = |mut object: Object, behavior, origin: Option<Arc<Origin>>| {
            let stage = if object.history.from_helm { Stage::Chart } else { Stage::Generator };
            let cause = keeps_trails.then(|| stage.at(&object.mark));
            if is_in_share {
                object.add_to_share();
            }
            if origin.is_some() {
                object.history_mut().origin = origin;
            }
            absorb(set, object, behavior, duplicates)?;
            if let Some(cause) = cause {
                set.note(&cause);
            }
            Ok::<_, Diagnostic>(())
        };
        for (index, generator) in kustomization.builtin_generators.iter().enumerate() {
            let known = kept.generated.entry(index).or_default();
            let object = self.keeping(known, |builder| generator.generate(&builder.site(frame)))?;
            let origin = file.as_ref().map(|file| file.builtin(&format!("{}Generator", generator.kind.name())));
            add(object, generator.behavior, origin)?;
        }
        for chart in &kustomization.charts {
            // The chart's namespace may come from a kustomization above.
            self.uncacheable += 1;
            for object in chart.inflate(&self.site(frame), &kustomization.helm_globals, &frame.namespace)? {
                add(object, Behavior::Create, file.as_ref().map(|file| file.builtin("HelmChartInflationGenerator")))?;
            }
        }
        for config in self.plugin_configs(frame, &kustomization.generators)? {
            for (object, behavior) in plugin::generate(&config, &self.site(frame))? {
                add(object, behavior, plugin::origin(&config))?;
            }
        }
        Ok(())
    }
}
