//! All that the render of one release takes from the tree, the repository and the cluster.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::chart_source::{ChartSource, chart_spec, local_source};
use super::finder::{Finder, Found, Holder};
use super::probe::{Variation, variations};
use super::run::Depth;
use crate::diagnostic::{Code, Diagnostic, Result, SourceFile, problem};
use crate::flux::helm::{Release, Values, ValuesRef, is_release};
use crate::flux::source::{Archive, inner_path};
use crate::flux::{SourceName, decode_base64, placeholder};
use crate::render::context::Context;
use crate::render::query::{Attempt, Stop, catch};
use crate::render::rendered::Resource;
use crate::render::request::OutsideSources;
use crate::secrets::{SHORTEST_SEARCHED, Secrets};
use crate::yaml::{self, Dialect, Node, Scalar, Tag, Text};

pub struct Order {
    /// The position of the visit that has the HelmRelease.
    pub parent: usize,
    pub release: Arc<Release>,
    /// The HelmRelease's annotation of that name.
    pub(super) allowed_codes: String,
    pub(super) inputs: Result<Inputs>,
}

pub(super) struct Inputs {
    pub source: ChartSource,
    pub merged: Merged,
    pub variations: Vec<Variation>,
    pub secrets: Arc<Secrets>,
    /// Whether the Kustomization has secret variables, any of which an earlier release may have had.
    pub has_secret_variables: bool,
}

#[derive(Default)]
pub(super) struct Merged {
    pub values: Node,
    /// The values that are secret, or have a secret in them.
    pub secret_values: BTreeSet<Text>,
    /// What they lack, in words.
    pub lacks: Vec<String>,
}

/// An entry of `valuesFrom`, with its object if that has been found.
pub(super) type Layer<'a> = (ValuesRef, Option<Found<'a>>);

fn releases(holder: &Holder) -> impl Iterator<Item = &Resource> {
    holder.rendered.resources.iter().filter(|resource| is_release(&resource.object.node))
}

/// In the order of `holders`. Stops once, for all that the cluster has to be asked.
pub fn orders(context: &Context, holders: &[Holder], depth: Depth) -> Attempt<Vec<Order>> {
    let finder = Finder::new(context, holders)?;
    let (mut orders, mut needs) = (Vec::new(), BTreeSet::new());
    for holder in holders {
        for resource in releases(holder) {
            let release = Arc::new(Release::of(&resource.object.node));
            let allowed_codes = resource.object.allowed_codes().to_owned();
            match inputs(&release, resource, holder, &finder, depth) {
                Err(Stop::Needs(queries)) => needs.extend(queries),
                done => orders.push(Order { parent: holder.position, release, allowed_codes, inputs: catch(done)? }),
            }
        }
    }
    if needs.is_empty() { Ok(orders) } else { Err(Stop::Needs(Vec::from_iter(needs))) }
}

/// The real folder of each chart that is at hand, with its release.
pub fn local_charts(context: &Context, holders: &[Holder]) -> Vec<(PathBuf, Release)> {
    let Ok(finder) = Finder::new(context, holders) else { return Vec::new() };
    let folder = |release: &Release, holder| {
        let spec = chart_spec(release, holder, &finder).ok()?;
        let source = local_source(&spec, holder, &finder).ok()??;
        let folder = Archive::open(&context.loader, &source).ok()?.folder(&inner_path(&spec.chart)).ok()?;
        Some(folder.path.to_path_buf())
    };
    let mut charts = Vec::new();
    for holder in holders {
        for release in releases(holder).map(|resource| Release::of(&resource.object.node)) {
            charts.extend(folder(&release, holder).map(|folder| (folder, release)));
        }
    }
    charts
}

fn inputs<'a>(
    release: &Release,
    resource: &'a Resource,
    holder: &'a Holder,
    finder: &Finder<'a>,
    depth: Depth,
) -> Attempt<Inputs> {
    if placeholder::is_in(&release.name()) || placeholder::is_in(release.namespace()) {
        return Err(problem!("its name depends on a value that is not known").code(Code::PartialRender).into());
    }
    let source = ChartSource::of(release, holder, finder)?;
    let mut layers: Vec<Layer<'a>> = Vec::new();
    for reference in release.values_from()? {
        let wanted = SourceName {
            kind: reference.kind.name().into(),
            namespace: release.id.namespace.clone(),
            name: reference.name.clone(),
        };
        let found = finder.object(holder, &wanted)?;
        if found.is_none()
            && !reference.is_optional
            && finder.context.request.outside_sources != OutsideSources::Placeholders
        {
            let error = problem!("its values are in {wanted}, which is not to be found").code(Code::MissingValues);
            let help = "give its manifest with `--vars-file`, or render without it with `--no-decrypt`";
            return Err(error.at(&reference.mark).help(help).into());
        }
        layers.push((reference, found));
    }
    let secrets = finder.context.secrets;
    let mut merged = Merged::of(release, &layers)?;
    merged.note_secrets(resource, &layers, secrets);
    let variations = match depth {
        Depth::Probed => variations(finder.context, (&holder.rendered, resource), &layers),
        _ => Vec::new(),
    };
    let has_secret_variables = holder.rendered.has_secret_variables();
    Ok(Inputs { source, merged, variations, secrets: Arc::clone(secrets), has_secret_variables })
}

impl Order {
    pub fn sent_elsewhere(&self) -> Diagnostic {
        self.blame(problem!("a `kubeConfig` sends it to another cluster").code(Code::OtherSource))
    }

    /// The other cluster that its own `kubeConfig` sends it to.
    pub fn destination(&self) -> Option<Text> {
        let config = self.release.spec.get("kubeConfig")?;
        Some(format!("{} {}", self.release.id.namespace, yaml::to_json(config)).into())
    }
}

impl Merged {
    pub(super) fn of(release: &Release, layers: &[Layer<'_>]) -> Result<Self> {
        let mut merged = Self::default();
        let mut values = Values::new(release.spec.get("values"));
        for (reference, found) in layers {
            let name = format!("{} {}", reference.kind.name(), reference.name);
            let Some(found) = found else {
                if !reference.is_optional {
                    merged.lacks.push(format!("{name} is not in the repository"));
                }
                continue;
            };
            let added = merged.add(&mut values, reference, found, &name);
            added.map_err(|error| error.at(&reference.mark).secret(found.is_secret).code(Code::MissingValues))?;
        }
        merged.values = values.finish();
        if placeholder::is_in_object(&merged.values) {
            merged.lacks.push("some values are placeholders".to_owned());
        }
        Ok(merged)
    }

    fn add(&mut self, values: &mut Values, reference: &ValuesRef, found: &Found<'_>, name: &str) -> Result<()> {
        let Some(content) = content(&found.node, &reference.key) else {
            return if reference.is_optional { Ok(()) } else { Err(problem!("{name} has no key {}", reference.key)) };
        };
        if !reference.target_path.is_empty() {
            let set = values.set(reference, &content);
            set.map_err(|error| error.while_doing(format!("cannot set {} from {name}", reference.target_path)))?;
            if found.is_secret {
                self.secret_values.extend([content.text.trim_matches(['\'', '"']).into(), content.text]);
            }
            return Ok(());
        }
        if placeholder::is_whole(content.text.trim()) {
            self.lacks.push(format!("{name} is not decrypted"));
            return Ok(());
        }
        let file = SourceFile::embedded(content.text.as_str(), content.mark.as_ref());
        let document =
            yaml::parse_one(&file, Dialect::Config).map_err(|error| error.while_doing(format!("in {name}")))?;
        if found.is_secret {
            yaml::sorted(&document).for_each_value(&mut |scalar| {
                if !matches!(scalar.tag, Tag::Bool | Tag::Null) {
                    self.secret_values.insert(scalar.text.clone());
                }
            });
            // Even with no value worth hiding, its render stays out of the cache.
            self.secret_values.insert(content.text);
        }
        values.add(&document)
    }

    /// Adds those that substitution or decryption has put in the HelmRelease or in its ConfigMaps.
    fn note_secrets(&mut self, release: &Resource, layers: &[Layer<'_>], secrets: &Secrets) {
        let origins = layers.iter().filter_map(|(_, found)| Some(found.as_ref()?.origin?.1));
        let known = Vec::from_iter(origins.chain([release]).flat_map(|resource| &resource.secret_values));
        self.secret_values.retain(|value| !value.is_empty() && !placeholder::is_in(value));
        for value in &self.secret_values {
            secrets.add(value.as_str());
        }
        // A file of values that has a secret in it is known only as a whole.
        self.secret_values
            .extend(known.iter().filter(|value| !placeholder::is_in(value)).map(|value| Text::clone(value)));
        self.values.for_each_value(&mut |scalar| {
            if secrets.are_in(&scalar.text)
                || (!known.is_empty() && scalar.tag != Tag::Bool && secrets.has(&scalar.text))
            {
                self.secret_values.insert(scalar.text.clone());
            }
        });
        // To a template every number is a float, and a long one is printed as `1.2345678e+07`.
        for number in self.secret_values.iter().filter_map(|value| value.parse::<f64>().ok()) {
            if let Some((digits, _)) = format!("{number:e}").split_once('e')
                && digits.len() > SHORTEST_SEARCHED
            {
                secrets.add(digits);
            }
        }
    }
}

/// The text under a key of a ConfigMap or a Secret.
fn content(object: &Node, key: &str) -> Option<Scalar> {
    let is_secret = object.text_at(&["kind"]) == "Secret";
    if is_secret && let Some(plain) = object.at(&["stringData", key]) {
        return plain.as_scalar().cloned();
    }
    let value = object.at(&["data", key])?;
    let written = value.text_at(&[]);
    let text = if is_secret { String::from_utf8_lossy(&decode_base64(written)?).into() } else { Text::from(written) };
    Some(Scalar::string(text).at(value.mark()))
}
