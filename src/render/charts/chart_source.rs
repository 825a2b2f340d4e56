//! Where the chart of a release comes from, and the chart as Flux's source would serve it.

use std::path::Path;
use std::sync::Arc;

use super::finder::{Finder, Holder};
use super::local::LocalChart;
use crate::diagnostic::{Code, Result, problem};
use crate::flux::helm::{ChartSpec, Release, merge};
use crate::flux::source::{Source, inner_path};
use crate::flux::{SourceName, placeholder};
use crate::helm::{Address, Chart, Helm};
use crate::render::query::{Attempt, catch};
use crate::source::File;
use crate::yaml::{self, Dialect, Node};

/// The digits of a manifest's digest that helm-controller adds to the chart's version.
const BUILD_DIGITS: usize = 12;

pub struct ChartSource {
    pub spec: ChartSpec,
    pub content: Content,
}

pub enum Content {
    Local(LocalChart),
    Remote(Address),
}

impl ChartSource {
    pub fn of<'a>(release: &Release, user: &'a Holder, finder: &Finder<'a>) -> Attempt<Self> {
        let spec = chart_spec(release, user, finder)?;
        let mark = spec.mark.clone();
        let content = catch(content(&spec, user, finder))?.map_err(|error| error.at(&mark))?;
        Ok(Self { spec, content })
    }

    pub fn chart(&self, helm: &Helm) -> Result<Chart> {
        let chart = match &self.content {
            Content::Local(local) => local.chart(helm),
            Content::Remote(address) => self.fetched(address, helm),
        };
        chart.map_err(|error| error.at(&self.spec.mark))
    }

    fn fetched(&self, address: &Address, helm: &Helm) -> Result<Chart> {
        let package = helm.fetch(address)?;
        let mut chart = Chart::packed(package.archive);
        if self.spec.source.kind == "OCIRepository" {
            chart.build = package.digest.get(..BUILD_DIGITS).map(str::to_owned);
        }
        if !self.spec.values_files.is_empty() {
            let files = chart.files()?;
            chart.defaults = defaults(&self.spec, |path| Ok(files.get(path).cloned()))?;
        }
        Ok(chart)
    }
}

/// The `valuesFiles`, merged. `None` if there are none.
pub(super) fn defaults(spec: &ChartSpec, read: impl Fn(&Path) -> Result<Option<File>>) -> Result<Option<Node>> {
    if spec.values_files.is_empty() {
        return Ok(None);
    }
    let mut merged = Node::empty_map();
    for path in &spec.values_files {
        match read(&inner_path(&path.text))? {
            Some(file) => {
                let values = yaml::normalize(&yaml::parse_one(&file.text()?, Dialect::Config)?, Dialect::Config)?;
                if !values.is_null() {
                    merge(&mut merged, &values);
                }
            }
            None if spec.ignores_missing_values_files => {}
            None => {
                return Err(problem!("there is no values file {}", path.text).code(Code::MissingFile).at(&path.mark));
            }
        }
    }
    Ok(Some(yaml::sorted(&merged)))
}

pub(super) fn chart_spec<'a>(release: &Release, user: &'a Holder, finder: &Finder<'a>) -> Attempt<ChartSpec> {
    let namespace = &release.id.namespace;
    match (release.spec.at(&["chart", "spec"]), release.spec.get("chartRef")) {
        (Some(spec), None) => Ok(ChartSpec::read(spec, namespace)),
        (None, Some(reference)) => {
            let source = SourceName::read(reference, namespace);
            if source.kind != "HelmChart" {
                return Ok(ChartSpec::whole(source, reference.mark()));
            }
            let object = source_object(&source, user, finder)?;
            Ok(ChartSpec::read(object.get("spec").unwrap_or(&Node::null()), &source.namespace))
        }
        _ => Err(problem!("a HelmRelease has either `chart` or `chartRef`").code(Code::InvalidSpec).into()),
    }
}

fn source_object<'a>(source: &SourceName, user: &'a Holder, finder: &Finder<'a>) -> Attempt<Node> {
    let missing = || problem!("its source {source} is not defined in this repository").code(Code::OtherSource);
    Ok(finder.object(user, source)?.ok_or_else(missing)?.node)
}

/// The files that have the chart, unless it is to be fetched.
pub(super) fn local_source(spec: &ChartSpec, user: &Holder, finder: &Finder<'_>) -> Attempt<Option<Arc<Source>>> {
    let context = finder.context;
    if !["HelmRepository", "OCIRepository"].contains(&spec.source.kind.as_str()) {
        return finder.files(user, &spec.source).map(Some);
    }
    let mapped = context.request.local_sources.iter().rfind(|local| local.source == spec.source.as_flag());
    Ok(mapped.map(|local| context.real_folder(&local.folder)).transpose()?.map(|folder| Source::folder(&folder)))
}

fn content<'a>(spec: &ChartSpec, user: &'a Holder, finder: &Finder<'a>) -> Attempt<Content> {
    let check_known = |texts: &[&str]| match texts.iter().any(|text| placeholder::is_in(text)) {
        true => Err(problem!("which chart it has depends on a value that is not known").code(Code::PartialRender)),
        false => Ok(()),
    };
    check_known(&[&spec.chart, &spec.version, &spec.source.name, &spec.source.namespace])?;
    if let Some(source) = local_source(spec, user, finder)? {
        return Ok(Content::Local(LocalChart::read(&finder.context.loader, &source, spec)?));
    }
    let object = source_object(&spec.source, user, finder)?;
    let url = object.text_at(&["spec", "url"]);
    let mut address = match spec.source.kind.as_str() {
        "OCIRepository" => address_in_registry(url, object.at(&["spec", "ref"]).unwrap_or(&Node::null()))?,
        _ => Address::new(url, &spec.chart, &spec.version),
    };
    check_known(&[&address.url, &address.version])?;
    address.is_plain_http = object.text_at(&["spec", "insecure"]) == "true";
    Ok(Content::Remote(address))
}

fn address_in_registry(url: &str, reference: &Node) -> Result<Address> {
    let (folder, name) = url.trim_end_matches('/').rsplit_once('/').unwrap_or((url, ""));
    let beyond_helm = |what: String| problem!("helm cannot fetch a chart by {what}").code(Code::OtherSource);
    match ["digest", "semver", "tag"].map(|field| reference.text_at(&[field])) {
        ["", "", tag] => {
            // A tag cannot have the plus sign of a version.
            let address = Address::new(folder, name, &tag.replace('_', "+"));
            let shown = if tag.is_empty() { "latest" } else { tag };
            if address.is_exact() || placeholder::is_in(tag) {
                Ok(address)
            } else {
                Err(beyond_helm(format!("the tag {shown}")))
            }
        }
        ["", _, _] if reference.get("semverFilter").is_some() => Err(beyond_helm("`semverFilter`".into())),
        ["", range, _] => Ok(Address::new(folder, name, range)),
        [digest, ..] => Ok(Address {
            url: format!("{folder}/{name}@{digest}"),
            version: String::new(),
            ..Address::new(folder, name, "")
        }),
    }
}
