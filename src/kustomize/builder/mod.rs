//! Building each kustomization's layer: its resources, then its generators, its components and its
//! transformers.

mod ahead;
mod generators;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cache::{BuiltLayer, Cache, KeptFiles, LayerCache, ParsedFile, Steps};
use super::field::config::{self, Config};
use super::finish::vars;
use super::kustomization::Kustomization;
use super::layer::Layer;
use super::memo::Retention;
use super::object::Object;
use super::object::manifest::read_manifests;
use super::object::origin::Origin;
use super::object::trail::Stage;
use super::options::Options;
use super::patch::schema::Schema;
use super::plugin;
use super::site::Site;
use super::transform::{self, Step};
use crate::diagnostic::{Diagnostic, Result, SourceFile, problem, shown};
use crate::limits;
use crate::source::{Cached, File, Folder, Loader, RepoUrl, Target};
use crate::yaml::decode::{Mode, decode, read_config};
use crate::yaml::{Dialect, Node, Scalar, Text};

/// A kustomization being built, and what it has from those above it.
#[derive(Clone)]
struct Frame<'a> {
    folder: &'a Folder,
    kustomization: &'a Arc<Kustomization>,
    /// The origin of the folder, when origins are wanted.
    origin: Option<Origin>,
    /// The nearest `namespace`, which Helm charts take as their own.
    namespace: Text,
}

impl Frame<'_> {
    /// The origin of the kustomization's own file.
    fn file_origin(&self) -> Option<Origin> {
        Some(self.origin.as_ref()?.join(&self.kustomization.file_name()))
    }
}

/// What a folder is to the kustomization that names it.
enum Role {
    Base,
    /// With the layer so far, which it works on.
    Component(Layer),
}

/// What an entry of `resources` gives.
enum Resource {
    File(Vec<Object>),
    Base(Layer),
}

pub struct Builder<'a> {
    loader: &'a Loader,
    options: &'a Options,
    cache: &'a mut Cache,
    tracks_origins: bool,
    /// The first `openapi` found holds for the rest of the build.
    custom_schema: Option<Arc<Schema>>,
    /// Whether kustomize would have begun with its built-in schema, which a custom one then extends.
    used_builtin_schema: bool,
    /// Counts the things met that make a layer depend on more than its own files.
    uncacheable: usize,
    /// Whether it works for another builder, beside others.
    is_ahead: bool,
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
            is_ahead: false,
            chain: Vec::new(),
            visits: FxHashMap::default(),
            warnings: Vec::new(),
            skipped: Vec::new(),
        }
    }

    pub fn root(&mut self, folder: &Folder, kustomization: &Arc<Kustomization>) -> Result<Layer> {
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
        let mut kept = self.cache.layers.remove(&self.chain).unwrap_or_default();
        if !self.may_reuse() {
            kept = LayerCache::default();
        }
        let result = work(self, &mut kept);
        if self.may_reuse() {
            kept.pass = self.cache.pass;
            self.cache.layers.insert(self.chain.clone(), kept);
        }
        self.chain.pop();
        result
    }

    /// `work`'s result, from `kept` if nothing that it read has changed.
    fn keeping<T: Clone>(&mut self, kept: &mut Cached<T>, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if !self.may_reuse() {
            return work(self);
        }
        let loader = self.loader;
        let uncacheable_before = self.uncacheable;
        let value = kept.get_or_try(&loader.tracker, || work(self))?.clone();
        if self.uncacheable != uncacheable_before {
            kept.clear();
        }
        Ok(value)
    }

    fn site<'s>(&'s self, frame: &Frame<'s>) -> Site<'s> {
        Site {
            loader: self.loader,
            folder: frame.folder,
            options: self.options,
            schema: self.custom_schema.as_deref().unwrap_or(Schema::builtin()),
        }
    }

    /// Adds a kustomization's work to `layer`, which is empty unless that is a component.
    fn accumulate(&mut self, frame: &Frame<'_>, layer: Layer, kept: &mut LayerCache) -> Result<Layer> {
        let kustomization = frame.kustomization;
        if !kept.parts_of.as_ref().is_some_and(|known| Arc::ptr_eq(known, kustomization)) {
            kept.parts_of = Some(Arc::clone(kustomization));
            kept.steps.clear();
            kept.generated.clear();
            kept.files.retain(|path, _| self.loader.tracker.record().knows(path));
        }
        self.run_fields(frame, layer, kept).map_err(|error| error.via(&kustomization.path))
    }

    /// In kustomize's order.
    fn run_fields(&mut self, frame: &Frame<'_>, mut layer: Layer, kept: &mut LayerCache) -> Result<Layer> {
        let kustomization = frame.kustomization;
        self.read_schema(frame)?;
        if let Some(base) = &kustomization.base {
            let inner = Frame { kustomization: base, ..frame.clone() };
            layer = self.within(frame.folder, |builder, kept| builder.accumulate(&inner, Layer::default(), kept))?;
        }
        for object in &kustomization.objects {
            layer.set.push(object.clone(), self.options.duplicates)?;
        }
        let is_wanted = |entry: &&Scalar| !(self.options.partial && is_remote(&entry.text));
        let entries = Vec::from_iter(kustomization.resources.iter().filter(is_wanted));
        let mut ahead = self.read_ahead(frame, &entries).into_iter();
        for entry in entries {
            let resource = match ahead.next().and_then(|ahead| self.take_over(ahead)) {
                Some(resource) => resource,
                None => self.resource(frame, entry, &mut kept.files),
            };
            match resource.and_then(|resource| self.add_resource(frame, resource, &mut layer)) {
                Err(error) if self.options.partial => self.skipped.push(error),
                result => result?,
            }
        }
        config::merge_into(&mut layer.config, &read_config_files(&self.site(frame), kustomization)?)?;
        self.generate(frame, &mut layer.set, kept)?;
        for entry in &kustomization.components {
            if self.options.partial && is_remote(&entry.text) {
                continue;
            }
            let folder = self.loader.folder(frame.folder, &entry.text).map_err(|error| error.at(&entry.mark))?;
            layer = self.descend(frame, entry, &folder, Role::Component(layer))?;
        }
        self.transform(frame, &mut layer, kept)?;
        vars::bind(&kustomization.vars, &mut layer.set)?;
        vars::add(&mut layer.vars, &kustomization.vars)?;
        Ok(layer)
    }

    fn read_schema(&mut self, frame: &Frame<'_>) -> Result<()> {
        if self.custom_schema.is_some() {
            return Ok(());
        }
        let openapi = &frame.kustomization.openapi;
        let version = openapi.get("version").filter(|version| !version.text.is_empty());
        let schema = match (openapi.get("path"), version) {
            (None, None) => return Ok(()),
            (Some(path), None) => {
                let document = read_config(&self.site(frame).text(path)?)?;
                Schema::from_openapi(&document, self.used_builtin_schema)?
            }
            (None, Some(version)) if version.text == "v1.21.2" => Schema::builtin().clone(),
            (None, Some(version)) => {
                return Err(problem!("the only built-in OpenAPI version is v1.21.2").at(&version.mark));
            }
            (Some(path), Some(_)) => return Err(problem!("openapi takes a path or a version, not both").at(&path.mark)),
        };
        // What was kept before this point does not tell whether it used the built-in schema.
        self.cache.retention = Retention::Discard;
        self.custom_schema = Some(Arc::new(schema));
        self.uncacheable += 1;
        Ok(())
    }

    fn resource(&mut self, frame: &Frame<'_>, entry: &Scalar, kept: &mut KeptFiles) -> Result<Resource> {
        Ok(match self.loader.target(frame.folder, &entry.text).map_err(|error| error.at(&entry.mark))? {
            Target::File(file) => Resource::File(self.objects_of(frame, file, &entry.text, kept)?),
            Target::Folder(folder) => Resource::Base(self.descend(frame, entry, &folder, Role::Base)?),
        })
    }

    fn add_resource(&self, frame: &Frame<'_>, resource: Resource, layer: &mut Layer) -> Result<()> {
        let objects = match resource {
            Resource::File(objects) => objects,
            Resource::Base(base) => {
                if let Some(config) = &base.config {
                    config::merge_into(&mut layer.config, config)?;
                }
                vars::add(&mut layer.vars, &base.vars)?;
                base.set.into_objects()
            }
        };
        for mut object in objects {
            if self.is_in_share(&frame.folder.path)
                || object.mark.as_ref().is_some_and(|mark| self.is_in_share(mark.path()))
            {
                object.add_to_share();
            }
            layer.set.push(object, self.options.duplicates)?;
        }
        Ok(())
    }

    fn is_in_share(&self, real: &Path) -> bool {
        self.options.share.as_ref().is_some_and(|share| real.starts_with(share))
    }

    fn objects_of(&mut self, frame: &Frame<'_>, file: File, entry: &str, kept: &mut KeptFiles) -> Result<Vec<Object>> {
        if let Some(parsed) = kept.get(&file.path)
            && Arc::ptr_eq(&parsed.bytes, &file.bytes)
        {
            return Ok(parsed.objects.clone());
        }
        let nodes = match &self.options.manifests {
            Some(shared) => shared.read(&file)?,
            None => read_manifests(&file.text()?, Dialect::Manifest)?,
        };
        let objects = self.objects_from(frame, nodes, entry);
        if self.may_reuse() {
            kept.insert(file.path, ParsedFile { bytes: file.bytes, objects: objects.clone() });
        }
        Ok(objects)
    }

    fn objects_from(&mut self, frame: &Frame<'_>, nodes: Vec<Node>, entry: &str) -> Vec<Object> {
        let origin = frame.origin.as_ref().map(|origin| Arc::new(origin.join(entry)));
        let schema = self.custom_schema.as_deref().unwrap_or(Schema::builtin());
        let mut objects = Vec::with_capacity(nodes.len());
        for node in nodes {
            let mut object = Object::new(node, schema);
            self.used_builtin_schema |= schema.root(&object.id.gvk).is_none();
            object.history_mut().wants_hash =
                object.annotation("internal.config.kubernetes.io/needsHashSuffix") == Some("enabled");
            object.history_mut().origin = origin.clone();
            if self.options.keeps_trails {
                let cause = Stage::Manifest.at(&object.mark);
                object.start_or_note(|| cause);
            }
            objects.push(object);
        }
        objects
    }

    /// Builds the folder that `entry` of `parent` names.
    fn descend(&mut self, parent: &Frame<'_>, entry: &Scalar, folder: &Folder, role: Role) -> Result<Layer> {
        self.check_descent(folder).map_err(|error| error.at(&entry.mark))?;
        let built = self.within(folder, |builder, kept| {
            // A component's result depends on the layer that it is given, and not only on files.
            if let Role::Component(_) = role {
                return builder.build_layer(parent, entry, folder, role, kept);
            }
            let mut whole = std::mem::take(&mut kept.whole);
            let built = builder.keeping(&mut whole, |builder| builder.build_layer(parent, entry, folder, role, kept));
            kept.whole = whole;
            built
        })?;
        self.warnings.extend(built.warnings);
        Ok(built.layer)
    }

    fn build_layer(
        &mut self,
        parent: &Frame<'_>,
        entry: &Scalar,
        folder: &Folder,
        role: Role,
        kept: &mut LayerCache,
    ) -> Result<BuiltLayer> {
        let read = |builder: &mut Self| Kustomization::read(builder.loader, folder).map(Arc::new);
        let blame = |error: Diagnostic| match &error.mark {
            Some(mark) => error.clone().via(mark.path()),
            None => error.at(&entry.mark),
        };
        let kustomization = &self.keeping(&mut kept.kustomization, read).map_err(blame)?;
        let misplaced = |kind: &str, field: &str| {
            problem!("{} is {kind}", shown(&folder.path)).at(&entry.mark).help(format!("list it under {field}"))
        };
        let start = match role {
            Role::Base if kustomization.is_component => return Err(misplaced("a Component", "components")),
            Role::Base => Layer::default(),
            Role::Component(so_far) if kustomization.is_component => so_far,
            Role::Component(_) => return Err(misplaced("not a Component", "resources")),
        };
        let own_namespace = &kustomization.namespace.text;
        let frame = Frame {
            folder,
            kustomization,
            origin: parent.origin.as_ref().map(|origin| origin.join(&entry.text)),
            namespace: if own_namespace.is_empty() { parent.namespace.clone() } else { own_namespace.clone() },
        };
        let warned_before = self.warnings.len();
        let layer = self.accumulate(&frame, start, kept)?;
        Ok(BuiltLayer { layer, warnings: self.warnings.split_off(warned_before) })
    }

    fn check_descent(&mut self, folder: &Folder) -> Result<()> {
        let visits = self.visits.entry(folder.clone()).or_default();
        *visits += 1;
        if let Some(above) = self.chain.iter().find(|above| above.is_inside(folder)) {
            if folder.is_inside(above) {
                return Err(problem!("{} includes itself", shown(&folder.path)));
            }
            return Err(problem!(
                "{} cannot be a base of {}, which is inside it",
                shown(&folder.path),
                shown(&above.path)
            ));
        }
        if self.chain.len() >= limits::BASE_DEPTH {
            return Err(problem!("bases are nested more than {} deep", limits::BASE_DEPTH));
        }
        if *visits > limits::BASE_REPEATS {
            return Err(problem!("{} is included more than {} times", shown(&folder.path), limits::BASE_REPEATS));
        }
        Ok(())
    }

    /// The objects that configure plugins. An entry is a file, a folder, or the text itself.
    fn plugin_configs(&mut self, frame: &Frame<'_>, entries: &[Scalar]) -> Result<Vec<Object>> {
        let (inline, paths): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| transform::is_inline(&entry.text));
        let mut layer = Layer::default();
        for entry in inline {
            let text = SourceFile::embedded(entry.text.as_str(), entry.mark.as_ref());
            for object in
                self.objects_from(frame, read_manifests(&text, Dialect::Manifest)?, &frame.kustomization.file_name())
            {
                layer.set.push(object, self.options.duplicates)?;
            }
        }
        for entry in paths {
            let resource = self.resource(frame, entry, &mut KeptFiles::default())?;
            self.add_resource(frame, resource, &mut layer)?;
        }
        let configs = layer.set.into_objects();
        // A function may read anything, and give another answer each time.
        self.uncacheable += configs.iter().filter(|config| !plugin::is_builtin(config)).count();
        Ok(configs)
    }

    fn transform(&mut self, frame: &Frame<'_>, layer: &mut Layer, kept: &mut LayerCache) -> Result<()> {
        let config = layer.config.clone().unwrap_or_default();
        let loader = self.loader;
        let warned_before = self.warnings.len();
        kept.steps.clear_if(|known| known.config != config);
        let Steps { steps, .. } = kept.steps.get_or_try(&loader.tracker, || {
            let steps = self.prepare_steps(frame, &config)?;
            Ok::<_, Diagnostic>(Steps { config, steps })
        })?;
        let is_reusable =
            self.may_reuse() && self.warnings.len() == warned_before && !steps.iter().any(Step::runs_a_program);
        self.used_builtin_schema |=
            !frame.kustomization.patches.is_empty() || !frame.kustomization.merge_patches.is_empty();
        let warnings = transform::run(steps, &mut layer.set, &self.site(frame));
        if !is_reusable {
            kept.steps.clear();
        }
        self.warnings.extend(warnings?);
        Ok(())
    }

    fn prepare_steps(&mut self, frame: &Frame<'_>, config: &Config) -> Result<Vec<Step>> {
        let kustomization = frame.kustomization;
        let retention = if self.may_reuse() { Retention::Keep } else { Retention::Discard };
        let file = frame.file_origin();
        let builtin = transform::from_fields(kustomization, config, &self.site(frame))?;
        let mut steps: Vec<Step> = builtin
            .into_iter()
            .map(|(kind, transformer)| Step::new(transformer, file.as_ref().map(|file| file.builtin(kind)), retention))
            .collect();
        for config in self.plugin_configs(frame, &kustomization.transformers)? {
            let transformer = plugin::transformer(&config, &self.site(frame))?;
            steps.push(Step::new(transformer, plugin::origin(&config), retention).configured_by(&config));
        }
        for config in self.plugin_configs(frame, &kustomization.validators)? {
            let transformer = plugin::transformer(&config, &self.site(frame))?;
            let validator = transform::Transformer::Validator(Box::new(transformer), config);
            steps.push(Step::new(validator, None, Retention::Discard));
        }
        Ok(steps)
    }
}

fn is_remote(entry: &str) -> bool {
    entry.contains("://") || RepoUrl::parse(entry).is_some()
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
