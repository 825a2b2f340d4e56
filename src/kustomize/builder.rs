//! One kustomization's part of the build: its resources, then its generators, its components and
//! its transformers.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cache::{Cache, KeptFiles, LayerCache};
use super::field::config::{self, Config};
use super::finish::vars;
use super::generate::{Behavior, absorb};
use super::kustomization::Kustomization;
use super::layer::Layer;
use super::memo::Retention;
use super::object::Object;
use super::object::manifest::read_manifests;
use super::object::origin::Origin;
use super::object::set::ObjectSet;
use super::options::Options;
use super::patch::schema::Schema;
use super::plugin;
use super::site::Site;
use super::transform::{self, Step};
use crate::diagnostic::{Diagnostic, Result, SourceFile, problem, shown};
use crate::limits;
use crate::source::{Cached, Folder, Loader, RepoUrl, Target};
use crate::yaml::decode::{Mode, decode, read_config};
use crate::yaml::{Dialect, Scalar, Text};

/// A kustomization being built, and what it has from those above it.
struct Frame<'a> {
    folder: &'a Folder,
    kustomization: &'a Rc<Kustomization>,
    /// The origin of the folder, when origins are wanted.
    origin: Option<Origin>,
    /// The nearest `namespace`, which Helm charts take as their own.
    namespace: Text,
}

pub struct Builder<'a> {
    loader: &'a Loader,
    options: &'a Options,
    cache: &'a mut Cache,
    tracks_origins: bool,
    /// The first `openapi` found holds for the rest of the build.
    custom_schema: Option<Rc<Schema>>,
    /// Whether kustomize would have begun with its built-in schema, which a custom one then extends.
    used_builtin_schema: bool,
    /// Counts the things met that make a layer depend on more than its own files.
    uncacheable: usize,
    chain: Vec<Folder>,
    visits: FxHashMap<Folder, usize>,
    pub warnings: Vec<Diagnostic>,
    pub skipped: Vec<Diagnostic>,
}

impl<'a> Builder<'a> {
    pub fn new(loader: &'a Loader, options: &'a Options, cache: &'a mut Cache, root: &Kustomization) -> Self {
        let tracks_origins = !root.build_metadata.is_empty();
        Self {
            loader,
            options,
            cache,
            tracks_origins,
            custom_schema: None,
            used_builtin_schema: false,
            uncacheable: 0,
            chain: Vec::new(),
            visits: FxHashMap::default(),
            warnings: Vec::new(),
            skipped: Vec::new(),
        }
    }

    pub fn root(&mut self, folder: &Folder, kustomization: &Rc<Kustomization>) -> Result<Layer> {
        let frame = Frame {
            folder,
            kustomization,
            origin: self.tracks_origins.then(Origin::default),
            namespace: kustomization.namespace.text.clone(),
        };
        self.within(folder, |builder, kept| builder.accumulate(&frame, Layer::default(), kept))
    }

    /// Whether kept results are good here. Origins and custom schemas come from outside a layer.
    fn may_reuse(&self) -> bool {
        self.cache.retention == Retention::Keep && !self.tracks_origins && self.custom_schema.is_none()
    }

    /// Runs `work` one level down, with that level's part of the cache.
    fn within<T>(&mut self, folder: &Folder, work: impl FnOnce(&mut Self, &mut LayerCache) -> Result<T>) -> Result<T> {
        self.chain.push(folder.clone());
        let (key, mut kept) =
            self.cache.layers.remove_entry(&self.chain).filter(|_| self.may_reuse()).unwrap_or_default();
        let result = work(self, &mut kept);
        if self.may_reuse() {
            kept.pass = self.cache.pass;
            self.cache.layers.insert(if key.is_empty() { self.chain.clone() } else { key }, kept);
        }
        self.chain.pop();
        result
    }

    /// `work`'s result, from `kept` if nothing that it read has changed.
    fn keeping<T: Clone>(&mut self, kept: &mut Cached<T>, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if !self.may_reuse() {
            return work(self);
        }
        let (loader, uncacheable) = (self.loader, self.uncacheable);
        let value = kept.get_or_try(&loader.tracker, || work(self))?.clone();
        if self.uncacheable != uncacheable {
            kept.clear();
        }
        Ok(value)
    }

    fn with_site<T>(&self, folder: &Folder, work: impl FnOnce(&Site<'_>) -> T) -> T {
        work(&Site {
            loader: self.loader,
            folder,
            options: self.options,
            schema: self.custom_schema.as_deref().unwrap_or(Schema::builtin()),
        })
    }

    fn accumulate(&mut self, frame: &Frame<'_>, mut layer: Layer, kept: &mut LayerCache) -> Result<Layer> {
        let kustomization = frame.kustomization;
        if !kept.parts_of.as_ref().is_some_and(|known| Rc::ptr_eq(known, kustomization)) {
            kept.parts_of = Some(Rc::clone(kustomization));
            kept.steps.clear();
            kept.generated.clear();
            kept.files.retain(|path, _| self.loader.tracker.record().knows(path));
        }
        let mut steps = || {
            self.read_schema(frame)?;
            if let Some(base) = &kustomization.base {
                let inner = Frame {
                    kustomization: base,
                    origin: frame.origin.clone(),
                    namespace: frame.namespace.clone(),
                    folder: frame.folder,
                };
                layer =
                    self.within(frame.folder, |builder, kept| builder.accumulate(&inner, Layer::default(), kept))?;
            }
            for entry in &kustomization.resources {
                if self.options.partial && (entry.text.contains("://") || RepoUrl::parse(&entry.text).is_some()) {
                    continue;
                }
                match self.add_resource(frame, entry, &mut layer, &mut kept.files) {
                    Err(error) if self.options.partial => self.skipped.push(error),
                    result => result?,
                }
            }
            config::merge_into(
                &mut layer.config,
                &self.with_site(frame.folder, |site| read_config_files(site, kustomization))?,
            )?;
            self.generate(frame, &mut layer.set, kept)?;
            for entry in &kustomization.components {
                let folder = self.loader.folder(frame.folder, &entry.text).map_err(|error| error.at(&entry.mark))?;
                layer = self.descend(frame, entry, &folder, Some(std::mem::take(&mut layer)))?;
            }
            self.transform(frame, &mut layer, kept)?;
            vars::bind(&kustomization.vars, &mut layer.set)?;
            vars::add(&mut layer.vars, &kustomization.vars)
        };
        steps().map_err(|error| error.via(&kustomization.path))?;
        Ok(layer)
    }

    fn read_schema(&mut self, frame: &Frame<'_>) -> Result<()> {
        let openapi = &frame.kustomization.openapi;
        let schema = match (openapi.get("path"), openapi.get("version").filter(|version| !version.text.is_empty())) {
            _ if self.custom_schema.is_some() => return Ok(()),
            (None, None) => return Ok(()),
            (Some(path), None) => Schema::from_openapi(
                &read_config(&self.with_site(frame.folder, |site| site.text(path))?)?,
                self.used_builtin_schema,
            )?,
            (None, Some(version)) if version.text == "v1.21.2" => Schema::builtin().clone(),
            (None, Some(version)) => {
                return Err(problem!("the only built-in OpenAPI version is v1.21.2").at(&version.mark));
            }
            (Some(path), Some(_)) => return Err(problem!("openapi takes a path or a version, not both").at(&path.mark)),
        };
        // What was kept before this point does not tell whether it used the built-in schema.
        self.cache.retention = Retention::Discard;
        self.custom_schema = Some(Rc::new(schema));
        self.uncacheable += 1;
        Ok(())
    }

    fn add_resource(
        &mut self,
        frame: &Frame<'_>,
        entry: &Scalar,
        layer: &mut Layer,
        kept: &mut KeptFiles,
    ) -> Result<()> {
        let objects = match self.loader.target(frame.folder, &entry.text).map_err(|error| error.at(&entry.mark))? {
            Target::File(file) => match kept.get(&file.path).filter(|(bytes, _)| Arc::ptr_eq(bytes, &file.bytes)) {
                Some((_, objects)) => objects.clone(),
                None => {
                    let objects = self.read_objects(frame, &file.text()?, &entry.text)?;
                    kept.extend(self.may_reuse().then(|| (file.path, (file.bytes, objects.clone()))));
                    objects
                }
            },
            Target::Folder(folder) => {
                let base = self.descend(frame, entry, &folder, None)?;
                base.config.iter().try_for_each(|more| config::merge_into(&mut layer.config, more))?;
                vars::add(&mut layer.vars, &base.vars)?;
                base.set.into_objects()
            }
        };
        objects.into_iter().try_for_each(|object| layer.set.push(object, self.options.duplicates))
    }

    fn read_objects(&mut self, frame: &Frame<'_>, text: &Arc<SourceFile>, entry: &str) -> Result<Vec<Object>> {
        let origin = frame.origin.as_ref().map(|origin| Arc::new(origin.join(entry)));
        let schema = self.custom_schema.as_deref().unwrap_or(Schema::builtin());
        let objects = read_manifests(text, Dialect::Manifest)?.into_iter().map(|node| {
            let mut object = Object::new(node, schema);
            self.used_builtin_schema |= schema.root(&object.id.gvk).is_none();
            object.history_mut().wants_hash =
                object.annotation("internal.config.kubernetes.io/needsHashSuffix") == Some("enabled");
            object.history_mut().origin = origin.clone();
            object
        });
        Ok(objects.collect())
    }

    /// Builds a base, or runs a component on the layer `so_far`.
    fn descend(&mut self, parent: &Frame<'_>, entry: &Scalar, folder: &Folder, so_far: Option<Layer>) -> Result<Layer> {
        self.check_descent(folder).map_err(|error| error.at(&entry.mark))?;
        self.within(folder, |builder, kept| {
            let is_component = so_far.is_some();
            let mut whole = std::mem::take(&mut kept.whole);
            let build = |builder: &mut Self| {
                let read = |builder: &mut Self| Kustomization::read(builder.loader, folder).map(Rc::new);
                let blame = |error: Diagnostic| match &error.mark {
                    Some(mark) => error.clone().via(mark.path()),
                    None => error.at(&entry.mark),
                };
                let kustomization = &builder.keeping(&mut kept.kustomization, read).map_err(blame)?;
                if kustomization.is_component != is_component {
                    let (kind, field) =
                        if is_component { ("not a Component", "resources") } else { ("a Component", "components") };
                    return Err(problem!("{} is {kind}", shown(&folder.path))
                        .at(&entry.mark)
                        .help(format!("list it under {field}")));
                }
                let namespace = Some(&kustomization.namespace.text)
                    .filter(|own| !own.is_empty())
                    .unwrap_or(&parent.namespace)
                    .clone();
                let frame = Frame {
                    folder,
                    kustomization,
                    origin: parent.origin.as_ref().map(|origin| origin.join(&entry.text)),
                    namespace,
                };
                let known = builder.warnings.len();
                let layer = builder.accumulate(&frame, so_far.unwrap_or_default(), kept)?;
                Ok((layer, builder.warnings.split_off(known)))
            };
            let built = if is_component { build(builder) } else { builder.keeping(&mut whole, build) };
            kept.whole = whole;
            let (layer, warnings) = built?;
            builder.warnings.extend(warnings);
            Ok(layer)
        })
    }

    fn check_descent(&mut self, folder: &Folder) -> Result<()> {
        let visits = self.visits.entry(folder.clone()).or_default();
        *visits += 1;
        match self.chain.iter().find(|above| above.path.starts_with(&folder.path)) {
            Some(above) if above.path == folder.path => Err(problem!("{} includes itself", shown(&folder.path))),
            Some(above) => {
                Err(problem!("{} cannot be a base of {}, which is inside it", shown(&folder.path), shown(&above.path)))
            }
            None if self.chain.len() >= limits::BASE_DEPTH => {
                Err(problem!("bases are nested more than {} deep", limits::BASE_DEPTH))
            }
            None if *visits > limits::BASE_REPEATS => {
                Err(problem!("{} is included more than {} times", shown(&folder.path), limits::BASE_REPEATS))
            }
            None => Ok(()),
        }
    }

    fn generate(&mut self, frame: &Frame<'_>, set: &mut ObjectSet, kept: &mut LayerCache) -> Result<()> {
        let (kustomization, duplicates) = (frame.kustomization, self.options.duplicates);
        let file = frame.origin.as_ref().map(|origin| origin.join(&kustomization.file_name()));
        let mut add = |mut object: Object, behavior, origin: Option<Arc<Origin>>| {
            if origin.is_some() {
                object.history_mut().origin = origin;
            }
            absorb(set, object, behavior, duplicates)
        };
        for (index, generator) in kustomization.builtin_generators.iter().enumerate() {
            let known = kept.generated.entry(index).or_default();
            let object =
                self.keeping(known, |builder| builder.with_site(frame.folder, |site| generator.generate(site)))?;
            add(
                object,
                generator.behavior,
                file.as_ref().map(|file| file.builtin(&format!("{}Generator", generator.kind.name()))),
            )?;
        }
        for chart in &kustomization.charts {
            // The chart's namespace may come from a kustomization above.
            self.uncacheable += 1;
            for object in
                self.with_site(frame.folder, |site| chart.inflate(site, &kustomization.helm_globals, &frame.namespace))?
            {
                add(object, Behavior::Create, file.as_ref().map(|file| file.builtin("HelmChartInflationGenerator")))?;
            }
        }
        for config in self.plugin_configs(frame, &kustomization.generators)? {
            for (object, behavior) in self.with_site(frame.folder, |site| plugin::generate(&config, site))? {
                add(object, behavior, plugin::origin(&config))?;
            }
        }
        Ok(())
    }

    /// The objects that configure plugins. An entry is a file, a folder, or the text itself.
    fn plugin_configs(&mut self, frame: &Frame<'_>, entries: &[Scalar]) -> Result<Vec<Object>> {
        let (inline, paths): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| transform::is_inline(&entry.text));
        let mut layer = Layer::default();
        for entry in inline {
            let objects = self.read_objects(
                frame,
                &SourceFile::embedded(entry.text.as_str(), entry.mark.as_ref()),
                &frame.kustomization.file_name(),
            )?;
            objects.into_iter().try_for_each(|object| layer.set.push(object, self.options.duplicates))?;
        }
        for entry in paths {
            self.add_resource(frame, entry, &mut layer, &mut KeptFiles::default())?;
        }
        let configs = layer.set.into_objects();
        // A function may read anything, and give another answer each time.
        self.uncacheable += configs.iter().filter(|config| !plugin::is_builtin(config)).count();
        Ok(configs)
    }

    fn transform(&mut self, frame: &Frame<'_>, layer: &mut Layer, kept: &mut LayerCache) -> Result<()> {
        let config = layer.config.clone().unwrap_or_default();
        let (loader, known_warnings) = (self.loader, self.warnings.len());
        kept.steps.clear_if(|(known, _)| *known != config);
        let (_, steps) = kept.steps.get_or_try(&loader.tracker, || {
            let steps = self.prepare_steps(frame, &config)?;
            Ok::<_, Diagnostic>((config, steps))
        })?;
        let is_reusable =
            self.may_reuse() && self.warnings.len() == known_warnings && !steps.iter().any(Step::runs_a_program);
        self.used_builtin_schema |=
            !frame.kustomization.patches.is_empty() || !frame.kustomization.merge_patches.is_empty();
        let warnings = self.with_site(frame.folder, |site| transform::run(steps, &mut layer.set, site));
        if !is_reusable {
            kept.steps.clear();
        }
        self.warnings.extend(warnings?);
        Ok(())
    }

    fn prepare_steps(&mut self, frame: &Frame<'_>, config: &Config) -> Result<Vec<Step>> {
        let kustomization = frame.kustomization;
        let retention = if self.may_reuse() { Retention::Keep } else { Retention::Discard };
        let file = frame.origin.as_ref().map(|origin| origin.join(&kustomization.file_name()));
        let builtin = self.with_site(frame.folder, |site| transform::from_fields(kustomization, config, site))?;
        let mut steps: Vec<Step> = builtin
            .into_iter()
            .map(|(kind, transformer)| Step::new(transformer, file.as_ref().map(|file| file.builtin(kind)), retention))
            .collect();
        for (entries, validates) in [(&kustomization.transformers, false), (&kustomization.validators, true)] {
            for config in self.plugin_configs(frame, entries)? {
                let transformer = self.with_site(frame.folder, |site| plugin::transformer(&config, site))?;
                steps.push(match validates {
                    true => Step::new(
                        transform::Transformer::Validator(Box::new(transformer), config),
                        None,
                        Retention::Discard,
                    ),
                    false => Step::new(transformer, plugin::origin(&config), retention),
                });
            }
        }
        Ok(steps)
    }
}

/// The defaults, with the kustomization's `configurations` and `crds`.
fn read_config_files(site: &Site<'_>, kustomization: &Kustomization) -> Result<Arc<Config>> {
    if kustomization.configurations.is_empty() && kustomization.crds.is_empty() {
        return Ok(Arc::clone(Config::defaults()));
    }
    let mut own = Config::default();
    for path in &kustomization.configurations {
        own = own.merged(&decode(&read_config(&site.text(path)?)?, Mode::Strict)?)?;
    }
    let mut config = Config::defaults().merged(&own)?;
    for path in &kustomization.crds {
        config = config.merged(&Config::from_crds(&read_config(&site.text(path)?)?)?)?;
    }
    Ok(Arc::new(config))
}
