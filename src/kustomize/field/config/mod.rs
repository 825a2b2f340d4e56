//! The field specs in force: the defaults, and those of `configurations` and `crds`.
//!
//! They tell each transformer which fields to change, and which fields name another object.

mod crds;
mod table;

use std::sync::{Arc, LazyLock};

use crate::diagnostic::Result;
use crate::kustomize::field::spec::{FieldSpec, add_specs, sort_specs};
use crate::kustomize::object::id::Gvk;
use crate::kustomize::object::order::compare_kinds;
use crate::yaml::Node;
use crate::yaml::decode::decode_fields;

/// The lists of a configuration file, apart from `nameReference`.
#[derive(Clone, Copy)]
pub enum Section {
    NamePrefix,
    NameSuffix,
    Namespace,
    CommonLabels,
    Labels,
    TemplateLabels,
    CommonAnnotations,
    VarReference,
    Images,
    Replicas,
}

/// In the order of [`Section`].
const SECTION_NAMES: [&str; 10] = [
    "namePrefix",
    "nameSuffix",
    "namespace",
    "commonLabels",
    "labels",
    "templateLabels",
    "commonAnnotations",
    "varReference",
    "images",
    "replicas",
];

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Config {
    sections: [Vec<FieldSpec>; SECTION_NAMES.len()],
    pub references: Vec<References>,
}

/// The fields that hold the name of an object of one kind.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct References {
    pub target: Gvk,
    pub fields: Vec<FieldSpec>,
}

decode_fields!(References, |fields| References { target: Gvk::read(fields)?, fields: fields.get("fieldSpecs")? });
decode_fields!(Config, |fields| {
    let mut config = Config { references: fields.get("nameReference")?, ..Config::default() };
    for (specs, name) in config.sections.iter_mut().zip(SECTION_NAMES) {
        *specs = fields.get(name)?;
    }
    config.sorted()
});

impl std::ops::Index<Section> for Config {
    type Output = [FieldSpec];

    fn index(&self, section: Section) -> &[FieldSpec] {
        &self.sections[section as usize]
    }
}

/// Where a kind keeps its Pod spec.
pub fn pod_spec_path(kind: &str) -> &'static [&'static str] {
    match kind {
        "Pod" => &["spec"],
        "PodTemplate" => &["template", "spec"],
        "CronJob" => &["spec", "jobTemplate", "spec", "template", "spec"],
        _ => &["spec", "template", "spec"],
    }
}

impl Config {
    pub fn defaults() -> &'static Arc<Config> {
        static DEFAULTS: LazyLock<Arc<Config>> = LazyLock::new(|| {
            let mut config = Config::from_table(include_str!("defaults.txt"));
            let templates = config[Section::TemplateLabels].to_vec();
            config.section_mut(Section::CommonLabels).extend(templates);
            Arc::new(config.sorted())
        });
        &DEFAULTS
    }

    /// Reads the format that `defaults.txt` describes.
    pub fn from_table(table: &str) -> Self {
        table::read(table)
    }

    /// The specs that the extensions in a file of `crds` ask for.
    pub fn from_crds(definitions: &Node) -> Result<Self> {
        crds::read(definitions)
    }

    fn section_mut(&mut self, section: Section) -> &mut Vec<FieldSpec> {
        &mut self.sections[section as usize]
    }

    fn add_references(&mut self, more: &References) -> Result<()> {
        match self.references.iter_mut().find(|known| known.target == more.target) {
            Some(known) => add_specs(&mut known.fields, &more.fields),
            None => {
                self.references.push(more.clone());
                Ok(())
            }
        }
    }

    /// The fields of a kind that hold a name, each with the kind that it names.
    pub fn reference_fields<'a>(&'a self, gvk: &'a Gvk) -> impl Iterator<Item = (&'a Gvk, &'a FieldSpec)> {
        let all = self
            .references
            .iter()
            .flat_map(|references| references.fields.iter().map(|field| (&references.target, field)));
        all.filter(|(_, field)| field.gvk.selects(gvk))
    }

    pub fn merged(&self, other: &Config) -> Result<Config> {
        let mut merged = self.clone();
        for (specs, more) in merged.sections.iter_mut().zip(&other.sections) {
            add_specs(specs, more)?;
        }
        for references in &other.references {
            merged.add_references(references)?;
        }
        Ok(merged.sorted())
    }

    fn sorted(mut self) -> Self {
        for specs in &mut self.sections {
            sort_specs(specs);
        }
        self.references.sort_by(|a, b| compare_kinds(&a.target, &b.target));
        self
    }
}

/// Merges `more` into a layer's configuration, which is empty at first.
pub fn merge_into(config: &mut Option<Arc<Config>>, more: &Arc<Config>) -> Result<()> {
    let is_default = Arc::ptr_eq(more, Config::defaults());
    let merged = match config {
        // Every configuration has had the defaults merged in already.
        Some(known) if is_default || Arc::ptr_eq(known, more) => return Ok(()),
        Some(known) => Arc::new(known.merged(more)?),
        None if is_default => Arc::clone(more),
        None => Arc::new(Config::default().merged(more)?),
    };
    *config = Some(merged);
    Ok(())
}
