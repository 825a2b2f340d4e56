//! The kustomization file: finding it in a folder, and reading its fields, the deprecated ones too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::finish::vars::Var;
use super::generate::helm::{Chart, HelmGlobals, LegacyChart};
use super::generate::{Generator, GeneratorOptions, Kind};
use super::object::Object;
use super::object::order::SortOptions;
use super::transform::{Image, LabelSet, PatchSource, Replacement, Replicas};
use crate::diagnostic::{Code, Mark, Result, problem, shown};
use crate::source::{self, Folder, Loader};
use crate::yaml::decode::{self, Fields, Mode, decode_fields};
use crate::yaml::{Node, Scalar, Text};

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub type Pairs = BTreeMap<Text, Scalar>;

#[derive(Clone, Default)]
pub struct Kustomization {
    /// The file's path; for one that is made in memory, the path that it would have.
    pub path: PathBuf,
    /// `None` if the file says nothing, or is not there.
    pub mark: Option<Mark>,
    pub is_component: bool,
    /// A kustomization of the same folder whose objects come first, as if it were a base.
    pub base: Option<Arc<Kustomization>>,
    /// Objects that are in no file, and come before the resources.
    pub objects: Vec<Object>,
    pub resources: Vec<Scalar>,
    pub components: Vec<Scalar>,
    pub namespace: Scalar,
    pub name_prefix: Scalar,
    pub name_suffix: Scalar,
    pub patches: Vec<PatchSource>,
    pub images: Vec<Image>,
    pub build_metadata: Vec<Scalar>,
    pub(super) crds: Vec<Scalar>,
    pub(super) configurations: Vec<Scalar>,
    pub(super) openapi: Pairs,
    pub(super) builtin_generators: Vec<Generator>,
    pub(super) helm_globals: HelmGlobals,
    pub(super) charts: Vec<Chart>,
    pub(super) merge_patches: Vec<Scalar>,
    pub(super) json_patches: Vec<PatchSource>,
    pub(super) labels: Vec<LabelSet>,
    pub(super) common_labels: Pairs,
    pub(super) common_annotations: Pairs,
    pub(super) replicas: Vec<Replicas>,
    pub(super) replacements: Vec<Replacement>,
    pub(super) vars: Vec<Var>,
    pub(super) generators: Vec<Scalar>,
    pub(super) transformers: Vec<Scalar>,
    pub(super) validators: Vec<Scalar>,
    pub(super) sort_options: Option<SortOptions>,
}

/// `metadata`, which is checked and then not used.
#[derive(Default)]
struct Metadata;

decode_fields!(Metadata, |fields| {
    for field in ["name", "namespace"] {
        fields.get::<Text>(field)?;
    }
    for field in ["labels", "annotations"] {
        fields.get::<Pairs>(field)?;
    }
    Metadata
});

impl Kustomization {
    /// One with no fields set, standing in for a file in `folder`.
    pub fn blank(folder: &Path) -> Self {
        Self { path: folder.join(FILE_NAMES[0]), ..Self::default() }
    }

    /// One that has only `base`, and keeps what kustomize takes from the outermost file alone.
    pub fn on_top_of(base: Arc<Kustomization>) -> Self {
        Self {
            path: base.path.clone(),
            build_metadata: base.build_metadata.clone(),
            sort_options: base.sort_options.clone(),
            base: Some(base),
            ..Self::default()
        }
    }

    pub fn exists_in(loader: &Loader, folder: &Folder) -> bool {
        !Self::files_in(loader, folder).is_empty()
    }

    /// The names of the kustomization files that a folder has.
    fn files_in(loader: &Loader, folder: &Folder) -> Vec<&'static str> {
        FILE_NAMES.into_iter().filter(|name| loader.kind(folder, name) == source::Kind::File).collect()
    }

    /// The folder's kustomization, if it has one. It may be without any field.
    pub fn find(loader: &Loader, folder: &Folder, mode: Mode) -> Result<Option<Self>> {
        let name = match Self::files_in(loader, folder).as_slice() {
            [] => return Ok(None),
            [name] => *name,
            names => {
                return Err(problem!(
                    "{} has more than one kustomization file: {}",
                    shown(&folder.path),
                    names.join(", ")
                ));
            }
        };
        let node = decode::read_config(&loader.file(folder, name)?.text()?)?;
        let read = if node.is_null() { Self::default() } else { Fields::read(&node, mode, Self::from_fields)? };
        let mark = if has_fields(&node) { node.mark().cloned() } else { None };
        Ok(Some(Self { path: folder.path.join(name), mark, ..read }))
    }

    /// The folder's kustomization, which must be there and say something.
    pub fn read(loader: &Loader, folder: &Folder) -> Result<Self> {
        let found = Self::find(loader, folder, Mode::Strict)?
            .ok_or_else(|| problem!("{} has no kustomization.yaml", shown(&folder.path)).code(Code::MissingFile))?;
        if found.mark.is_none() {
            return Err(problem!("{} is empty", shown(&found.path))
                .help("for a kustomization with no objects, write resources: []"));
        }
        Ok(found)
    }

    fn from_fields(fields: &mut Fields<'_>) -> Result<Self> {
        let is_component = check_kind(&fields.get("apiVersion")?, &fields.get("kind")?)?;
        fields.get::<Metadata>("metadata")?;
        let options: GeneratorOptions = fields.get("generatorOptions")?;
        let mut builtin_generators = Vec::new();
        for (field, kind) in [("configMapGenerator", Kind::ConfigMap), ("secretGenerator", Kind::Secret)] {
            for entry in fields.get::<Vec<Node>>(field)? {
                let generator =
                    Fields::read(&entry, fields.mode_for_embedded(), |fields| Generator::read(fields, kind))?;
                builtin_generators.push(generator.with_defaults(&options));
            }
        }
        let legacy_charts: Vec<LegacyChart> = fields.get("helmChartInflationGenerator")?;
        let helm_globals =
            fields.get::<Option<_>>("helmGlobals")?.unwrap_or_else(|| LegacyChart::globals(&legacy_charts));
        let mut charts: Vec<Chart> = fields.get("helmCharts")?;
        charts.extend(legacy_charts.into_iter().map(|legacy| legacy.chart));
        Ok(Self {
            is_component,
            builtin_generators,
            helm_globals,
            charts,
            resources: [fields.get::<Vec<_>>("resources")?, fields.get("bases")?].concat(),
            images: [fields.get::<Vec<_>>("images")?, fields.get("imageTags")?].concat(),
            components: fields.get("components")?,
            namespace: fields.get("namespace")?,
            name_prefix: fields.get("namePrefix")?,
            name_suffix: fields.get("nameSuffix")?,
            patches: fields.get("patches")?,
            build_metadata: fields.get("buildMetadata")?,
            crds: fields.get("crds")?,
            configurations: fields.get("configurations")?,
            openapi: fields.get("openapi")?,
            merge_patches: fields.get("patchesStrategicMerge")?,
            json_patches: fields.get("patchesJson6902")?,
            labels: fields.get("labels")?,
            common_labels: fields.get("commonLabels")?,
            common_annotations: fields.get("commonAnnotations")?,
            replicas: fields.get("replicas")?,
            replacements: decode::decode(&fields.get("replacements")?, fields.mode_for_embedded())?,
            vars: fields.get("vars")?,
            generators: fields.get("generators")?,
            transformers: fields.get("transformers")?,
            validators: fields.get("validators")?,
            sort_options: fields.get("sortOptions")?,
            ..Self::default()
        })
    }

    /// The files that it names as patches.
    pub fn patch_files(&self) -> impl Iterator<Item = &Scalar> {
        let paths = self.patches.iter().chain(&self.json_patches).map(|patch| &patch.path);
        paths.chain(&self.merge_patches).filter(|path| !path.text.is_empty() && !path.text.contains('\n'))
    }

    pub(super) fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(super) fn asks_for(&self, build_metadata: &str) -> bool {
        self.build_metadata.iter().any(|option| option.text == build_metadata)
    }
}

/// Whether the file says more than what kind it is.
fn has_fields(node: &Node) -> bool {
    node.entries().iter().any(|(key, value)| {
        let is_blank = value.is_null() || value.as_scalar().is_some_and(|scalar| scalar.text.is_empty());
        // kustomize moves these to other fields, which then stay unset when there is nothing to move.
        let is_void =
            value.is_nothing() && ["bases", "imageTags", "helmChartInflationGenerator"].contains(&key.text.as_str());
        !is_blank && !is_void && !["apiVersion", "kind"].iter().any(|name| key.text.eq_ignore_ascii_case(name))
    })
}

/// Whether the file is a Component.
fn check_kind(api_version: &Scalar, kind: &Scalar) -> Result<bool> {
    let wanted = match kind.text.as_str() {
        "" | "Kustomization" => "kustomize.config.k8s.io/v1beta1",
        "Component" => "kustomize.config.k8s.io/v1alpha1",
        other => {
            return Err(
                problem!("the kind of a kustomization file is Kustomization or Component, not {other}").at(&kind.mark)
            );
        }
    };
    if !api_version.text.is_empty() && api_version.text != wanted {
        let is_flux = api_version.text.starts_with("kustomize.toolkit.fluxcd.io/");
        let error = problem!("the apiVersion of this file must be {wanted}").at(&api_version.mark);
        return Err(error.help_if(is_flux.then_some("this is a Flux Kustomization: give its file another name")));
    }
    Ok(kind.text == "Component")
}
