//! What happens once, after the outermost kustomization: suffixes, references, vars, order, and
//! the form in which the objects are printed.

pub mod order;
pub mod references;
pub mod vars;

use std::sync::Arc;

use self::references::Resolver;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::cache::{Memo, Retention};
use crate::kustomize::field::config::Config;
use crate::kustomize::generate::hash;
use crate::kustomize::kustomization::Kustomization;
use crate::kustomize::layer::Layer;
use crate::kustomize::object::origin::Origin;
use crate::kustomize::object::{Object, check_identity, flatten_metadata};
use crate::yaml::{self, Dialect, Node, Scalar, Tag};

/// The version that `managedByLabel` names: the one whose output this engine gives.
const MANAGED_BY: &str = "kustomize-v5.8.1";

const ORIGIN: &str = "config.kubernetes.io/origin";
const TRANSFORMATIONS: &str = "alpha.config.kubernetes.io/transformations";

/// The annotations that tools use while they work, after `internal.config.kubernetes.io/`.
const INTERNAL: [&str; 16] = [
    "previousKinds",
    "previousNames",
    "previousNamespaces",
    "prefixes",
    "suffixes",
    "allowNameChange",
    "allowKindChange",
    "refBy",
    "generatorBehavior",
    "needsHashSuffix",
    "path",
    "index",
    "seqindent",
    "id",
    "annotations-migration-resource-id",
    "helm-generated",
];
const LEGACY_INTERNAL: [&str; 3] = ["config.kubernetes.io/path", "config.kubernetes.io/index", "config.k8s.io/id"];

#[derive(Default)]
pub struct Finishing {
    hashed: Memo<(Object, ())>,
    references: Resolver,
    printed: Memo<(Object, bool)>,
    /// The `buildMetadata` that `printed` holds for.
    metadata: BuildMetadata,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct BuildMetadata {
    origin: bool,
    transformations: bool,
    managed_by: bool,
}

impl Finishing {
    pub fn new(retention: Retention) -> Self {
        Self {
            hashed: Memo::new(retention),
            references: Resolver::new(retention),
            printed: Memo::new(retention),
            ..Self::default()
        }
    }
}

pub fn finish(
    layer: Layer,
    config: &Arc<Config>,
    root: &Kustomization,
    kept: &mut Finishing,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Object>> {
    let mut set = layer.set;
    set.edit_all(|object| if object.history.wants_hash { kept.hashed.edit(object, add_suffix) } else { Ok(()) })?;
    kept.hashed.sweep();
    let mut set = kept.references.resolve(&set, config)?;
    vars::expand(&layer.vars, &mut set, config, warnings)?;
    set.check_unique()?;

    let metadata = BuildMetadata {
        origin: root.asks_for("originAnnotations"),
        transformations: root.asks_for("transformerAnnotations"),
        managed_by: root.asks_for("managedByLabel"),
    };
    if std::mem::replace(&mut kept.metadata, metadata) != metadata {
        kept.printed.clear();
    }
    let mut objects = Vec::with_capacity(set.objects().len());
    for mut object in set.into_objects() {
        let is_printed = kept.printed.edit(&mut object, |object| {
            let is_local = object.annotation("config.kubernetes.io/local-config").is_some_and(|value| value != "false");
            if is_local { Ok(false) } else { make_printable(object, metadata).map(|()| true) }
        })?;
        objects.extend(is_printed.then_some(object));
    }
    kept.printed.sweep();
    order::sort(&mut objects, root.sort_options.as_ref())?;
    Ok(objects)
}

pub fn add_suffix(object: &mut Object) -> Result<()> {
    let suffix = hash::suffix(&object.node).map_err(|error| object.blame(error))?;
    object.remember_id();
    let mut id = object.id.clone();
    id.name = smol_str::format_smolstr!("{}-{suffix}", id.name);
    object.edit(|node| {
        if let Some(Node::Scalar(name)) = node.at_mut(&["metadata", "name"]) {
            name.overwrite(&Scalar::new(id.name.clone(), Tag::Open));
            // A var that copies the name takes this link along.
            name.link_names(vec![id.key()]);
        }
        Ok(())
    })
}

pub fn is_internal_annotation(key: &str) -> bool {
    key.strip_prefix("internal.config.kubernetes.io/").is_some_and(|name| INTERNAL.contains(&name))
        || LEGACY_INTERNAL.contains(&key)
}

fn make_printable(object: &mut Object, metadata: BuildMetadata) -> Result<()> {
    let history = &object.history;
    let origin = history.origin.as_ref().filter(|_| metadata.origin).map(|origin| origin.annotation());
    let transformations = (metadata.transformations && !history.transformations.is_empty())
        .then(|| Origin::list_annotation(&history.transformations));
    object.edit(|node| {
        check_identity(node)?;
        let is_dropped = |key: &str| {
            is_internal_annotation(key)
                || key == ORIGIN && !metadata.origin
                || key == TRANSFORMATIONS && !metadata.transformations
        };
        if node
            .at(&["metadata", "annotations"])
            .is_some_and(|annotations| annotations.entries().iter().any(|(key, _)| is_dropped(&key.text)))
        {
            node.make_map()
                .map_at("metadata")
                .map_at("annotations")
                .entries_mut()
                .retain(|(key, _)| !is_dropped(&key.text));
        }
        let managed_by = metadata.managed_by.then(|| MANAGED_BY.to_owned());
        for (field, key, value) in [
            ("annotations", ORIGIN, origin),
            ("annotations", TRANSFORMATIONS, transformations),
            ("labels", "app.kubernetes.io/managed-by", managed_by),
        ] {
            if let Some(value) = value {
                node.make_map().map_at("metadata").map_at(field).insert(key, Node::string(value));
            }
        }
        flatten_metadata(node, "annotations");
        *node = yaml::printed(node, Dialect::Manifest)?;
        Ok(())
    })
}
