//! Which variables reach the Pods of each workload, and whether a change of one restarts them.

mod reloader;
mod workload;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use workload::Reading;
pub use workload::{TEMPLATE, pod_template};

use crate::change::Key;
use crate::flux::SourceKind;
use crate::flux::sops::has_envelope;
use crate::flux::substitute::{self, Mention, mentions_in};
use crate::kustomize::Object;
use crate::render::{CHECKSUM_ANNOTATION, Rendered, Resource};
use crate::yaml::{Node, Scalar, Text};

/// On a Pod template: the variables that its configuration has, so that Flux changes it with them.
pub const VARIABLES_ANNOTATION: &str = "kustomize-watch/variables";

/// An object, with the render that it is from.
#[derive(Clone, Copy)]
pub struct Owned<'a> {
    pub rendered: &'a Rendered,
    pub resource: &'a Resource,
}

pub struct Workload<'a> {
    pub owned: Owned<'a>,
    /// The ConfigMaps and Secrets that its Pods read.
    pub configs: Vec<ReadConfig<'a>>,
    /// Those that they cannot start without, and that no render has.
    pub unrendered: BTreeSet<Key>,
    /// The expressions in the keys that they read.
    pub settings: Vec<Setting<'a>>,
}

pub struct ReadConfig<'a> {
    pub config: Owned<'a>,
    reading: Reading<'a>,
}

pub struct Setting<'a> {
    /// The ConfigMap or Secret.
    pub config: Owned<'a>,
    pub mention: Mention<'a>,
    pub is_reloaded: bool,
}

/// The workloads that a change of one variable restarts.
#[derive(Default)]
pub struct Restarts {
    pub under_us: BTreeSet<String>,
    pub under_flux: BTreeSet<String>,
}

/// The keys and values of a ConfigMap or a Secret.
fn content(config: &Object) -> impl Iterator<Item = &(Scalar, Node)> {
    ["data", "stringData", "binaryData"].into_iter().flat_map(|field| config.node.entries_at(&[field]))
}

impl ReadConfig<'_> {
    /// What the Pods read of some state of the object.
    pub fn content_of<'o>(&self, state: &'o Object) -> Vec<(&'o Text, &'o Node)> {
        content(state).filter(|(key, _)| self.reading.reads(&key.text)).map(|(key, value)| (&key.text, value)).collect()
    }
}

impl<'a> Owned<'a> {
    /// The expressions under the keys of a ConfigMap or a Secret that `is_wanted` accepts.
    fn content_mentions(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Mention<'a>> {
        let mut mentions = Vec::new();
        if !self.is_substituted() {
            return mentions;
        }
        for (key, value) in content(&self.resource.decrypted).filter(|(key, _)| is_wanted(&key.text)) {
            mentions.extend(Mention::all_in(key));
            mentions.extend(mentions_in(value));
        }
        mentions
    }

    pub fn is_substituted(&self) -> bool {
        self.rendered.has_post_build() && !substitute::is_disabled(&self.resource.decrypted.node)
    }
}

impl<'a> Workload<'a> {
    /// Those of renders that go to one cluster.
    pub fn all_of(renders: &[&'a Rendered]) -> Vec<Self> {
        let all = || {
            let owned = |rendered: &&'a Rendered| {
                let rendered = *rendered;
                rendered.resources.iter().map(move |resource| Owned { rendered, resource })
            };
            renders.iter().flat_map(owned)
        };
        let mut configs: FxHashMap<_, Vec<Owned<'a>>> = FxHashMap::default();
        for owned in all() {
            let id = &owned.resource.object.id;
            if id.gvk.group.is_empty()
                && let Some(kind) = SourceKind::parse(&id.gvk.kind)
            {
                configs.entry((kind, id.scope(), id.name.as_str())).or_default().push(owned);
            }
        }
        let mut workloads = Vec::new();
        for owned in all() {
            let object = &owned.resource.object;
            let Some(template) = pod_template(object) else { continue };
            let mut workload = Self { owned, configs: Vec::new(), unrendered: BTreeSet::new(), settings: Vec::new() };
            for reading in Reading::all_of(template) {
                let Some(named) = configs.get(&(reading.kind, object.id.scope(), reading.name)) else {
                    if !reading.is_optional {
                        workload.unrendered.insert(Key::new(
                            "",
                            reading.kind.name(),
                            &object.id.namespace,
                            reading.name,
                        ));
                    }
                    continue;
                };
                let own = named.iter().find(|config| std::ptr::eq(config.rendered, owned.rendered));
                workload.add_settings(*own.unwrap_or(&named[0]), reading);
            }
            workloads.push(workload);
        }
        workloads
    }

    fn add_settings(&mut self, config: Owned<'a>, reading: Reading<'a>) {
        let mentions = config.content_mentions(|key| reading.reads(key));
        let is_reloaded = !mentions.is_empty() && self.is_reloaded_for(&config);
        self.settings.extend(mentions.into_iter().map(|mention| Setting { config, mention, is_reloaded }));
        self.configs.push(ReadConfig { config, reading });
    }

    pub fn is_reloaded_for(&self, config: &Owned<'_>) -> bool {
        reloader::looks_after(&self.owned.resource.object, &config.resource.object)
    }

    /// The expressions in its Pod template.
    pub fn mentions(&self) -> Vec<Mention<'a>> {
        match pod_template(&self.owned.resource.decrypted) {
            Some(template) if self.owned.is_substituted() => mentions_in(template),
            _ => Vec::new(),
        }
    }

    /// Whether it reads an object that was not decrypted, and so may have any variable.
    pub fn reads_ciphertext(&self) -> bool {
        let mut configs = self.configs.iter().map(|read| read.config.resource);
        configs.any(|config| config.has_placeholders && has_envelope(&config.built.node))
    }

    /// An annotation of its Pod template, before substitution.
    pub fn written_annotation(&self, name: &str) -> Option<&'a Node> {
        pod_template(&self.owned.resource.decrypted)?.at(&["metadata", "annotations", name])
    }

    /// Whether the Kustomization that applies it also applies that configuration.
    pub fn is_beside(&self, config: &Owned<'_>) -> bool {
        std::ptr::eq(self.owned.rendered, config.rendered)
    }

    /// The variables of a setting for which Flux does not restart it, if its template has `in_template`.
    pub fn stale_names<'s>(&self, setting: &'s Setting<'_>, in_template: &[Mention<'_>]) -> Vec<&'s Text> {
        let source =
            |owned: &Owned<'_>, name: &str| owned.rendered.variables.get(name).map(|found| found.source.clone());
        let is_in_template = |name: &Text| {
            let is_same_variable =
                self.is_beside(&setting.config) || source(&self.owned, name) == source(&setting.config, name);
            is_same_variable && in_template.iter().any(|mention| mention.names.contains(name))
        };
        setting.mention.names.iter().filter(|name| !setting.is_reloaded && !is_in_template(name)).collect()
    }

    /// Whether any change of a ConfigMap or a Secret changes the template that we render.
    pub fn follows(&self, config: &Owned<'_>) -> bool {
        if !self.is_beside(config) {
            return false;
        }
        if config.resource.object.history.wants_hash {
            return self.owned.rendered.is_rehashed;
        }
        let template = pod_template(&self.owned.resource.object);
        template.is_some_and(|template| template.at(&["metadata", "annotations", CHECKSUM_ANNOTATION]).is_some())
    }
}

/// By the name of each variable of `rendered`. `workloads` are those of its cluster.
pub fn restarts_by_variable(rendered: &Rendered, workloads: &[Workload<'_>]) -> BTreeMap<Text, Restarts> {
    let mut all: BTreeMap<Text, Restarts> = BTreeMap::new();
    for workload in workloads {
        let id = || workload.owned.resource.object.id.to_string();
        let is_own = |owned: &Owned<'_>| std::ptr::eq(owned.rendered, rendered);
        let in_template = if is_own(&workload.owned) { workload.mentions() } else { Vec::new() };
        let settings = workload.settings.iter().filter(|setting| is_own(&setting.config));
        let reloaded = settings.filter(|setting| setting.is_reloaded).map(|setting| &setting.mention);
        for name in in_template.iter().chain(reloaded).flat_map(|mention| &mention.names) {
            let restarts = all.entry(name.clone()).or_default();
            restarts.under_flux.insert(id());
            restarts.under_us.insert(id());
        }
        let configs = workload.configs.iter().map(|read| &read.config);
        for config in configs.filter(|config| is_own(config) && workload.follows(config)) {
            // A suffix covers every key, also those that these Pods do not read.
            for name in config.content_mentions(|_| true).iter().flat_map(|mention| &mention.names) {
                all.entry(name.clone()).or_default().under_us.insert(id());
            }
        }
    }
    all
}
