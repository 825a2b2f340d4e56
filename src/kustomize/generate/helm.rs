//! `helmCharts`, rendered by the real `helm`.
//!
//! kustomize pulls a missing chart into the user's folder. Here it goes to the cache instead.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::diagnostic::{Code, Mark, Result, problem, shown};
use crate::kustomize::object::Object;
use crate::kustomize::object::manifest::read_manifests;
use crate::kustomize::object::order::or_if_empty;
use crate::kustomize::patch::merge::merge;
use crate::kustomize::site::Site;
use crate::source::{File, Kind, Network, cache_folder, program};
use crate::yaml::decode::{Fields, decode_fields};
use crate::yaml::{self, Dialect, Node, Scalar, Text};

#[derive(Clone, Default)]
pub struct HelmGlobals {
    chart_home: Text,
    config_home: Text,
}

#[derive(Clone, Default)]
pub struct Chart {
    name: Text,
    version: Text,
    repository: Text,
    release: Text,
    namespace: Text,
    values_file: Scalar,
    more_values_files: Vec<Scalar>,
    inline_values: Node,
    values_merge: Text,
    devel: bool,
    /// The fields that pass straight to `helm template`.
    flags: Vec<String>,
    mark: Option<Mark>,
}

/// An entry of the deprecated `helmChartInflationGenerator`.
#[derive(Default)]
pub struct LegacyChart {
    pub chart: Chart,
    globals: HelmGlobals,
}

decode_fields!(HelmGlobals, |fields| HelmGlobals::read(fields)?);
decode_fields!(Chart, |fields| Chart::read(fields)?);
decode_fields!(LegacyChart, |fields| {
    // kustomize accepts these four and does nothing with them.
    for field in ["chartRepoName", "helmBin", "releaseNamespace"] {
        fields.get::<Text>(field)?;
    }
    fields.get::<Vec<Text>>("extraArgs")?;
    let chart = Chart {
        name: fields.get("chartName")?,
        version: fields.get("chartVersion")?,
        repository: fields.get("chartRepoUrl")?,
        release: fields.get("releaseName")?,
        values_file: fields.get("values")?,
        inline_values: fields.get("valuesLocal")?,
        values_merge: fields.get("valuesMerge")?,
        mark: fields.mark(),
        ..Chart::default()
    };
    LegacyChart {
        chart,
        globals: HelmGlobals { chart_home: fields.get("chartHome")?, config_home: fields.get("helmHome")? },
    }
});

/// The program, kept away from the user's own configuration as kustomize keeps it.
struct Helm<'a> {
    program: &'a str,
    home: PathBuf,
}

impl Helm<'_> {
    fn command(&self) -> Command {
        let mut command = Command::new(self.program);
        command
            .env("HELM_CONFIG_HOME", &self.home)
            .env("HELM_CACHE_HOME", self.home.join(".cache"))
            .env("HELM_DATA_HOME", self.home.join(".data"));
        command
    }
}

impl HelmGlobals {
    pub fn read(fields: &mut Fields<'_>) -> Result<Self> {
        Ok(Self { chart_home: fields.get("chartHome")?, config_home: fields.get("configHome")? })
    }
}

impl LegacyChart {
    pub fn globals(charts: &[LegacyChart]) -> HelmGlobals {
        let last = |field: fn(&HelmGlobals) -> &Text| {
            charts.iter().map(|chart| field(&chart.globals)).rfind(|text| !text.is_empty()).cloned().unwrap_or_default()
        };
        HelmGlobals {
            chart_home: last(|globals| &globals.chart_home),
            config_home: last(|globals| &globals.config_home),
        }
    }
}

impl Chart {
    pub fn read(fields: &mut Fields<'_>) -> Result<Self> {
        let mut flags: Vec<String> =
            fields.get::<Vec<Text>>("apiVersions")?.iter().map(|version| format!("--api-versions={version}")).collect();
        for (field, flag) in [("nameTemplate", "--name-template"), ("kubeVersion", "--kube-version")] {
            let value: Text = fields.get(field)?;
            if !value.is_empty() {
                flags.push(format!("{flag}={value}"));
            }
        }
        for (field, flag) in [
            ("includeCRDs", "--include-crds"),
            ("skipTests", "--skip-tests"),
            ("skipHooks", "--no-hooks"),
            ("debug", "--debug"),
        ] {
            if fields.get(field)? {
                flags.push(flag.to_owned());
            }
        }
        Ok(Self {
            name: fields.get("name")?,
            version: fields.get("version")?,
            repository: fields.get("repo")?,
            release: fields.get("releaseName")?,
            namespace: fields.get("namespace")?,
            values_file: fields.get("valuesFile")?,
            more_values_files: fields.get("additionalValuesFiles")?,
            inline_values: fields.get("valuesInline")?,
            values_merge: fields.get("valuesMerge")?,
            devel: fields.get("devel")?,
            flags,
            mark: fields.mark(),
        })
    }

    /// The chart's objects. `namespace` is the kustomization's, for a chart that has none.
    pub fn inflate(&self, site: &Site<'_>, globals: &HelmGlobals, namespace: &str) -> Result<Vec<Object>> {
        let nodes = self.template(site, globals, namespace).map_err(|error| error.at(&self.mark))?;
        let objects = nodes.into_iter().map(|node| {
            let mut object = Object::new(node, site.schema);
            object.history_mut().from_helm = true;
            object
        });
        Ok(objects.collect())
    }

    fn template(&self, site: &Site<'_>, globals: &HelmGlobals, namespace: &str) -> Result<Vec<Node>> {
        let Some(program) = &site.options.helm else {
            return Err(problem!("helmCharts runs helm").help("allow it with `--enable-helm`; Flux itself never does"));
        };
        if self.name.is_empty() {
            return Err(problem!("the chart has no name"));
        }
        let home = match globals.config_home.as_str() {
            "" => cache_folder("helm-home", &[])?,
            given => given.into(),
        };
        let helm = Helm { program, home };
        let local = self.local_path(globals);
        let chart = self.locate(site, &local, &helm)?;
        site.loader.watch_tree(&chart);

        let mut command = helm.command();
        command.args(["template", "--values=-"]).args(&self.flags);
        for path in &self.more_values_files {
            let file = site.loader.file(site.folder, &path.text).map_err(|error| error.at(&path.mark))?;
            command.arg("--values").arg(file.path);
        }
        let namespace = or_if_empty(&self.namespace, namespace);
        if !namespace.is_empty() {
            command.arg(format!("--namespace={namespace}"));
        }
        if self.release.is_empty() {
            command.args(["--generate-name", "--"]);
        } else {
            command.args(["--", &self.release]);
        }
        let output = program::run(command.arg(&chart), &self.values(site, &local, &chart)?, None)?;
        read_manifests(&File::new(format!("<output of helm for {}>", self.name), output).text()?, Dialect::Manifest)
    }

    /// Where the chart is looked for first, from the kustomization's folder.
    fn local_path(&self, globals: &HelmGlobals) -> String {
        let home = or_if_empty(&globals.chart_home, "charts");
        if self.version.is_empty() || self.repository.is_empty() {
            return format!("{home}/{}", self.name);
        }
        format!("{home}/{name}-{}/{name}", self.version, name = self.name)
    }

    /// The chart's folder: the local one if it is there, else in the cache.
    fn locate(&self, site: &Site<'_>, local: &str, helm: &Helm) -> Result<PathBuf> {
        let local = site.loader.tracker.resolve(&site.folder.path, Path::new(local));
        if local.kind == Kind::Folder {
            return Ok(local.real);
        }
        if self.repository.is_empty() {
            return Err(problem!("there is no chart at {}, and no repo to pull it from", shown(&local.real)));
        }
        let devel = if self.devel { "devel" } else { "" };
        let cache = cache_folder("charts", &[&self.repository, &self.name, &self.version, devel])?;
        let pulled = cache.join("chart");
        if pulled.is_dir() {
            return Ok(pulled);
        }
        if site.loader.network() == Network::Offline {
            return Err(problem!("the chart {} is not in the cache", self.name)
                .code(Code::NotCached)
                .help("run once without `--offline`"));
        }
        let cannot_store = |error| problem!("cannot store the chart in {}: {error}", shown(&cache));
        let work = tempfile::tempdir_in(&cache).map_err(cannot_store)?;
        let unpacked = self.pull(helm, work.path())?;
        match std::fs::rename(unpacked, &pulled) {
            // Another run may have got there first.
            Err(error) if !pulled.is_dir() => Err(cannot_store(error)),
            _ => Ok(pulled),
        }
    }

    /// Unpacks the chart below `folder`, and gives its own folder.
    fn pull(&self, helm: &Helm, folder: &Path) -> Result<PathBuf> {
        let mut command = helm.command();
        command.args(["pull", "--untar", "--untardir"]).arg(folder);
        if self.devel {
            command.arg("--devel");
        }
        if !self.version.is_empty() {
            command.arg(format!("--version={}", self.version));
        }
        if self.repository.starts_with("oci://") {
            command.arg("--").arg(format!("{}/{}", self.repository.trim_end_matches('/'), self.name));
        } else {
            command.arg(format!("--repo={}", self.repository)).arg("--").arg(&self.name);
        }
        program::run(&mut command, &[], None)?;
        Ok(folder.join(self.name.rsplit('/').next().unwrap_or_default()))
    }

    /// The values file with `valuesInline` merged in.
    fn values(&self, site: &Site<'_>, local: &str, chart: &Path) -> Result<Vec<u8>> {
        let file = || match self.values_file.text.as_str() {
            // This read is what makes kustomize refuse a chart that is out of the kustomization's reach.
            "" if site.loader.kind(site.folder, local) == Kind::Folder => {
                let values = site.loader.file(site.folder, &format!("{local}/values.yaml"));
                values.map_err(|error| error.while_doing(format!("cannot use the chart {}", self.name)))
            }
            "" => site.loader.open_file(&chart.join("values.yaml")),
            path => site.loader.file(site.folder, path).map_err(|error| error.at(&self.values_file.mark)),
        };
        let parsed = || yaml::parse_one(&file()?.text()?, Dialect::Manifest);
        let over = |below: &Node, above: &Node| {
            if above.is_null() { Ok(Some(below.clone())) } else { merge(below, above, site.schema) }
        };
        let merged = match or_if_empty(&self.values_merge, "override") {
            "override" | "merge" | "replace" if self.inline_values.is_nothing() => return Ok(file()?.bytes.to_vec()),
            "override" => over(&parsed()?, &self.inline_values)?,
            "merge" => over(&self.inline_values, &parsed()?)?,
            "replace" => Some(self.inline_values.clone()),
            _ => return Err(problem!("valuesMerge is one of override, merge and replace")),
        };
        Ok(yaml::emit(&yaml::normalize(&merged.unwrap_or_default(), Dialect::Config)?).into_bytes())
    }
}
