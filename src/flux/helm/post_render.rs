//! From a chart's output to the objects of its release.

use std::sync::Arc;

use super::release::{GROUP, PostRenderer, Release};
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::{self, Built, Cache, Kustomization, Object, Options, Retention, Schema, Stage};
use crate::source::{Folder, Loader, Reach};
use crate::yaml::{self, Dialect, Node, Scalar, Text};

pub const CRD_FOLDER: &str = "crds";

const HOOK_ANNOTATION: &str = "helm.sh/hook";

pub fn is_hook(object: &Object) -> bool {
    object.annotation(HOOK_ANNOTATION).is_some()
}

/// Whether the policies for hooks and tests let it into the cluster.
pub fn is_wanted(object: &Object, release: &Release) -> bool {
    let Some(events) = object.annotation(HOOK_ANNOTATION) else { return true };
    events.split(',').map(str::trim).any(|event| match event.split_once('-') {
        _ if event.starts_with("test") => release.is_on(&["test", "enable"]),
        Some((_, "delete")) => !release.is_on(&["uninstall", "disableHooks"]),
        Some((_, action)) => !release.is_on(&[action, "disableHooks"]),
        None => true,
    })
}

/// `crds` are those of the chart's folder for them. Gives the warnings too.
pub fn post_render(
    release: &Release,
    crds: Vec<Object>,
    templated: Vec<Object>,
) -> Result<(Vec<Object>, Vec<Diagnostic>)> {
    let strategy = release.spec.text_at(&["postRenderStrategy"]);
    let is_together = matches!(strategy, "" | "combined");
    let (mut hooks, objects): (Vec<_>, Vec<_>) =
        templated.into_iter().partition(|object| is_hook(object) && !is_together);
    let (objects, warnings) = run_renderers(release, objects)?;
    if strategy == "separate" && !hooks.is_empty() {
        (hooks, _) = run_renderers(release, hooks)?;
    }
    let mut all = Vec::new();
    for mut crd in
        crds.into_iter().filter(|crd| release.applies_crds() && crd.id.gvk.kind == "CustomResourceDefinition")
    {
        add_origin_labels(&mut crd, release);
        all.push(crd);
    }
    all.extend(objects.into_iter().chain(hooks).filter(|object| is_wanted(object, release)));
    for object in &mut all {
        add_namespace(object, release);
        object.edit(|node| yaml::printed(node, Dialect::Manifest).map(|printed| *node = printed))?;
        object.note(|| Stage::Printing.at(None));
    }
    Ok((all, warnings))
}

fn run_renderers(release: &Release, mut objects: Vec<Object>) -> Result<(Vec<Object>, Vec<Diagnostic>)> {
    let mut warnings = Vec::new();
    for PostRenderer { patches, images } in release.post_renderers()? {
        // Nothing is read from it.
        let folder = Folder { path: std::path::Path::new("<post-renderer>").into(), reach: Reach::OwnFolder };
        let options =
            Options { keeps_trails: objects.iter().any(|object| !object.trail().is_empty()), ..Options::default() };
        let mut kustomization = Kustomization::blank(&folder.path);
        (kustomization.objects, kustomization.patches, kustomization.images) = (objects, patches, images);
        let mut cache = Cache::new(Retention::Discard);
        let built: Built =
            kustomize::build(&Loader::of_disk(), &options, &mut cache, &folder, &Arc::new(kustomization))?;
        objects = built.objects;
        warnings.extend(built.warnings);
    }
    let common = release.common_metadata()?;
    for object in &mut objects {
        set_metadata(object, "labels", common.labels.clone());
        set_metadata(object, "annotations", common.annotations.clone());
        object.note(|| Stage::CommonMetadata.at(None));
        add_origin_labels(object, release);
    }
    Ok((objects, warnings))
}

fn add_origin_labels(object: &mut Object, release: &Release) {
    let label = |name: &str, value: &Text| (format!("{GROUP}/{name}").into(), Scalar::string(value.clone()));
    set_metadata(object, "labels", [label("name", &release.id.name), label("namespace", &release.id.namespace)]);
    object.note(|| Stage::Release.at(&release.mark));
}

fn set_metadata(object: &mut Object, field: &str, pairs: impl IntoIterator<Item = (Text, Scalar)>) {
    let mut node = object.node.clone();
    for (key, value) in pairs {
        node.make_map_at(&["metadata", field]).insert(&key, Scalar::string(value.text).at(value.mark.as_ref()));
    }
    object.set_node(node);
}

/// Helm leaves that to the moment of the install. Only a cluster could tell the scope of a custom kind.
pub fn add_namespace(object: &mut Object, release: &Release) {
    if object.id.namespace.is_empty() && Schema::builtin().is_namespaced(&object.id.gvk) == Some(true) {
        let mut node = object.node.clone();
        node.make_map_at(&["metadata"]).insert("namespace", Node::string(release.namespace()));
        object.set_node(node);
        object.note(|| Stage::Release.at(&release.mark));
    }
}
