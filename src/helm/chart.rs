//! A chart in memory, as source-controller and helm-controller have changed it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Result, problem};
use crate::flux::source::unpacked;
use crate::source::{File, short_digest};
use crate::yaml::{self, Dialect, Node};

/// By their paths in the chart.
pub type Files = BTreeMap<PathBuf, File>;

#[derive(Clone)]
pub struct Chart {
    content: Content,
    /// In the place of `values.yaml`.
    pub defaults: Option<Node>,
    /// In the place of what follows `+` in its version.
    pub build: Option<String>,
}

#[derive(Clone)]
enum Content {
    /// It is unpacked only for a render that the cache lacks.
    Packed(File),
    Loose(Files),
}

impl Chart {
    pub fn packed(archive: File) -> Self {
        Self { content: Content::Packed(archive), defaults: None, build: None }
    }

    pub fn loose(files: Files) -> Self {
        Self { content: Content::Loose(files), defaults: None, build: None }
    }

    pub fn files(&self) -> Result<Files> {
        match &self.content {
            Content::Loose(files) => Ok(files.clone()),
            Content::Packed(archive) => {
                let mut files = Files::from_iter(
                    unpacked(archive)?.into_iter().map(|(path, file)| (path.iter().skip(1).collect(), file)),
                );
                // It has had its effect, and would now also apply to the dependencies.
                files.remove(Path::new(".helmignore"));
                Ok(files)
            }
        }
    }

    pub fn digest(&self) -> String {
        let of = |file: &File| short_digest(&file.bytes, 32);
        let content = match &self.content {
            Content::Packed(archive) => of(archive),
            Content::Loose(files) => files.iter().map(|(path, file)| format!("{path:?}{}", of(file))).collect(),
        };
        short_digest(format!("{content} {:?} {:?}", self.defaults.as_ref().map(yaml::to_json), self.build), 32)
    }

    pub(super) fn write_to(&self, folder: &Path) -> Result<()> {
        let mut files = self.files()?;
        if let Some(defaults) = &self.defaults {
            files.insert("values.yaml".into(), File::new("", yaml::emit(defaults).into_bytes()));
        }
        if let (Some(build), Some(file)) = (&self.build, files.get_mut(Path::new("Chart.yaml"))) {
            *file = File::new("", with_build(file, build)?.into_bytes());
        }
        for (path, file) in files {
            let target = folder.join(&path);
            let made = std::fs::create_dir_all(target.parent().unwrap_or(folder));
            made.and_then(|()| std::fs::write(&target, &file.bytes))
                .map_err(|error| problem!("cannot unpack {} of the chart: {error}", path.display()))?;
        }
        Ok(())
    }
}

fn with_build(description: &File, build: &str) -> Result<String> {
    let mut node = yaml::parse_one(&description.text()?, Dialect::Config)?;
    let version = node.text_at(&["version"]).trim_start_matches('v').split('+').next().unwrap_or_default().to_owned();
    // As a number, `appVersion: 1.10` would lose a digit.
    if let Some(written) = node.get("appVersion").map(|version| Node::string(version.text())) {
        node.make_map().insert("appVersion", written);
    }
    node.make_map().insert("version", Node::string(format!("{version}+{build}")));
    Ok(yaml::emit(&yaml::normalize(&node, Dialect::Config)?))
}
