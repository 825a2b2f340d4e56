//! The field specs in force: the defaults, and those of `configurations` and `crds`.

use std::sync::{Arc, LazyLock};

use super::spec::{FieldSpec, add_specs, sort_specs};
use crate::diagnostic::Result;
use crate::kustomize::finish::order::compare_kinds;
use crate::kustomize::object::id::Gvk;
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
            config.sections[Section::CommonLabels as usize].extend(templates);
            Arc::new(config.sorted())
        });
        &DEFAULTS
    }

    /// Reads the format that `defaults.txt` describes.
    pub fn from_table(table: &str) -> Self {
        let gvk = |text: &str| {
            let mut parts = text.trim_start_matches('*').split('/').map(Into::into);
            let (kind, version, group) = (parts.next(), parts.next(), parts.next());
            Gvk {
                kind: kind.unwrap_or_default(),
                version: version.unwrap_or_default(),
                group: group.unwrap_or_default(),
            }
        };
        let mut config = Config::default();
        for block in table.split("\n[").skip(1) {
            let (heading, lines) = block.split_once("]\n").unwrap_or_default();
            let mut specs = Vec::new();
            for (kinds, paths) in
                lines.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '))
            {
                for (gvk, path) in kinds.split(',').flat_map(|kind| paths.split(' ').map(move |path| (gvk(kind), path)))
                {
                    let full =
                        path.strip_prefix("pod:").map(|rest| format!("{}/{rest}", pod_spec_path(&gvk.kind).join("/")));
                    specs.push(FieldSpec::new(
                        gvk,
                        full.as_deref().unwrap_or(path.trim_start_matches('+')),
                        path.starts_with('+'),
                    ));
                }
            }
            match SECTION_NAMES.iter().position(|name| *name == heading) {
                Some(section) => config.sections[section] = specs,
                None => config
                    .references
                    .push(References { target: gvk(heading.trim_start_matches("nameReference ")), fields: specs }),
            }
        }
        config
    }

    /// The specs that the extensions in a file of `crds` ask for.
    pub fn from_crds(definitions: &Node) -> Result<Self> {
        let mut config = Config::default();
        for (name, _) in definitions.entries() {
            let has = |field| properties(definitions, &name.text).iter().any(|(key, _)| key.text == field);
            if has("kind") && has("apiVersion") && has("metadata") {
                let gvk = Gvk::new("", name.text.rsplit('.').next().unwrap_or_default());
                config.add_crd_type(definitions, &gvk, &mut vec![name.text.as_str()], "")?;
            }
        }
        Ok(config)
    }

    /// `types` are the definitions that led here; the last is the one to read.
    fn add_crd_type<'a>(
        &mut self,
        definitions: &'a Node,
        gvk: &Gvk,
        types: &mut Vec<&'a str>,
        prefix: &str,
    ) -> Result<()> {
        for (name, property) in properties(definitions, types.last().unwrap_or(&"")) {
            let path = format!("{prefix}{}", name.text);
            for (extension, section) in [
                ("x-kubernetes-annotation", Section::CommonAnnotations),
                ("x-kubernetes-label-selector", Section::CommonLabels),
                ("x-kubernetes-identity", Section::NamePrefix),
            ] {
                if property.get(extension).is_some() {
                    add_specs(&mut self.sections[section as usize], &[FieldSpec::new(gvk.clone(), &path, false)])?;
                }
            }
            let reference = |part: &str| property.get(&format!("x-kubernetes-object-ref-{part}")).map(Node::text);
            if let (Some(version), Some(kind)) = (reference("api-version"), reference("kind")) {
                let field =
                    FieldSpec::new(gvk.clone(), &format!("{path}/{}", reference("name-key").unwrap_or("name")), false);
                self.add_references(&References {
                    target: Gvk { version: version.into(), kind: kind.into(), ..Gvk::default() },
                    fields: vec![field],
                })?;
            }
            if let Some(inner) = property
                .get("$ref")
                .map(Node::text)
                .filter(|inner| !types.contains(inner) && types.len() < DEEPEST_CRD_TYPE)
            {
                types.push(inner);
                self.add_crd_type(definitions, gvk, types, &format!("{path}/"))?;
                types.pop();
            }
        }
        Ok(())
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
        other.references.iter().try_for_each(|references| merged.add_references(references))?;
        Ok(merged.sorted())
    }

    fn sorted(mut self) -> Self {
        self.sections.iter_mut().for_each(|specs| sort_specs(specs));
        self.references.sort_by(|a, b| compare_kinds(&a.target, &b.target));
        self
    }
}

/// Types that refer to one another can make the paths grow without end.
const DEEPEST_CRD_TYPE: usize = 16;

fn properties<'a>(definitions: &'a Node, name: &str) -> &'a [(crate::yaml::Scalar, Node)] {
    let schema = definitions.get(name).and_then(|definition| definition.get("Schema").or(definition.get("schema")));
    schema.and_then(|schema| schema.get("properties")).map_or(&[], Node::entries)
}

/// Merges `more` into a layer's configuration, which is empty at first.
pub fn merge_into(config: &mut Option<Arc<Config>>, more: &Arc<Config>) -> Result<()> {
    let is_default = Arc::ptr_eq(more, Config::defaults());
    *config = Some(match config.as_ref() {
        // Every configuration has had the defaults merged in already.
        Some(known) if is_default || Arc::ptr_eq(known, more) => return Ok(()),
        Some(known) => Arc::new(known.merged(more)?),
        None if is_default => Arc::clone(more),
        None => Arc::new(Config::default().merged(more)?),
    });
    Ok(())
}
