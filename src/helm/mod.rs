//! The user's `helm`: fetching charts and rendering them, each once in a run and through the cache.
//!
//! Whatever comes from a repository of the user's follows `--` or an `=`, so it is never an option. Values
//! go through standard input.

mod chart;
mod complaint;
mod fetch;
mod output;

use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};

pub use chart::{Chart, Files};
pub use complaint::{named_template, named_value};
pub use fetch::Address;
use fetch::{Package, Repository};
pub use output::{Document, documents};
use rustc_hash::FxHashMap;

use crate::diagnostic::{Result, problem};
use crate::parallel::lock;
use crate::source::{Network, cache_folder, program, short_digest, store_in_cache};
use crate::yaml::{self, Node};

pub struct Helm {
    program: String,
    network: Network,
    capabilities: Capabilities,
    /// Those of `helm repo add`, which may have logins.
    repositories: OnceLock<Vec<Repository>>,
    packages: Once<Package>,
    outputs: Once<Arc<str>>,
}

/// What a chart is told of the cluster. Helm has defaults for both.
#[derive(Clone, Default)]
pub struct Capabilities {
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
}

/// One run of a chart's templates.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub chart: &'a Chart,
    pub name: &'a str,
    pub namespace: &'a str,
    pub values: &'a Node,
    /// If so, the output stays out of the cache.
    pub has_secret: bool,
    pub checks_schema: bool,
    /// A second run of the same shows which values are random.
    pub is_repeat: bool,
}

/// Results by name. A thread that asks for one that is being worked out waits for it.
struct Once<T>(Mutex<FxHashMap<String, Arc<OnceLock<Result<T>>>>>);

impl<T: Clone> Once<T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, name: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let slot = Arc::clone(lock(&self.0).entry(name.into()).or_default());
        slot.get_or_init(work).clone()
    }
}

impl Helm {
    pub fn new(program: String, network: Network, capabilities: Capabilities) -> Self {
        Self {
            program,
            network,
            capabilities,
            repositories: OnceLock::new(),
            packages: Once::new(),
            outputs: Once::new(),
        }
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        // With that, a failure would print the manifests and their secrets.
        command.env_remove("HELM_DEBUG");
        command
    }

    fn options(&self, run: &Run<'_>) -> Vec<String> {
        let mut options = Vec::from(["template", "--include-crds", "--values=-"].map(String::from));
        options.push(format!("--namespace={}", run.namespace));
        options.extend(self.capabilities.kube_version.iter().map(|version| format!("--kube-version={version}")));
        if !self.capabilities.api_versions.is_empty() {
            options.push(format!("--api-versions={}", self.capabilities.api_versions.join(",")));
        }
        if !run.checks_schema {
            options.push("--skip-schema-validation".into());
        }
        options
    }

    /// Equal for runs that are given the same.
    pub fn digest(&self, run: &Run<'_>) -> String {
        let given = (self.options(run), run.name, run.is_repeat, run.chart.digest(), yaml::to_json(run.values));
        short_digest(format!("{given:?}"), 32)
    }

    /// What `helm template` prints.
    pub fn template(&self, run: &Run<'_>) -> Result<Arc<str>> {
        let digest = self.digest(run);
        self.outputs.get(&digest, || {
            if run.has_secret {
                return self.run_templates(run);
            }
            let folder = cache_folder("chart-renders", &[&digest, &self.build_of_program()])?;
            if let Ok(output) = std::fs::read_to_string(folder.join("output")) {
                return Ok(output.into());
            }
            let output = self.run_templates(run)?;
            store_in_cache(&folder, "output", output.as_bytes())?;
            Ok(output)
        })
    }

    fn run_templates(&self, run: &Run<'_>) -> Result<Arc<str>> {
        let scratch = tempfile::tempdir().map_err(|error| problem!("cannot make a folder for the chart: {error}"))?;
        run.chart.write_to(scratch.path())?;
        let mut command = self.command();
        command.args(self.options(run)).args(["--", run.name]).arg(scratch.path());
        let output = program::run(&mut command, yaml::emit(run.values).as_bytes(), None).map_err(complaint::tidy)?;
        Ok(String::from_utf8_lossy(&output).into())
    }

    /// It changes when helm is upgraded, and takes no run of it.
    fn build_of_program(&self) -> String {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let name = PathBuf::from(&self.program);
        let candidates = std::env::split_paths(&folders).map(|folder| folder.join(&name)).chain([name.clone()]);
        let found =
            candidates.flat_map(|path| [path.with_extension("exe"), path]).find_map(|path| path.metadata().ok());
        format!("{:?}", found.map(|file| (file.len(), file.modified().ok())))
    }
}
