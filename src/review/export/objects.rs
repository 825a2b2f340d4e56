//! The objects of one render as an export has them: with their final suffixes and their known
//! variables, and with the ciphertext and the secret variables that they were built with.

use rustc_hash::FxHashMap;

use super::variables::{Kept, is_deferred};
use crate::diagnostic::Result;
use crate::flux::sops;
use crate::flux::substitute::{self, Partly, mentions_in};
use crate::kustomize::Object;
use crate::render::{CHECKSUM_ANNOTATION, Rendered, Resource, stem};
use crate::yaml::{self, Node, Text};

pub struct Exported {
    /// One for each of the render's resources.
    pub nodes: Vec<Node>,
    /// `None` if Flux has nothing left to substitute. Otherwise each literal `$` is escaped.
    pub kept: Option<Kept>,
}

/// Whether Flux decrypts it as a whole, so that there is no telling which variables it has.
pub fn is_sealed(resource: &Resource) -> bool {
    resource.decrypted.history.decrypted && sops::has_envelope(&resource.built.node)
}

impl Exported {
    pub fn of(rendered: &Rendered, options: substitute::Options) -> Result<Self> {
        let variables = &rendered.variables;
        let is_substituted =
            |resource: &&Resource| rendered.has_post_build() && !substitute::is_disabled(&resource.decrypted.node);
        let substituted = || rendered.resources.iter().filter(is_substituted);
        let is_deferred = &|name: &str| is_deferred(rendered, name);
        let mut mentions = substituted().flat_map(|resource| mentions_in(&resource.built.node));
        let has_deferred = mentions.any(|mention| mention.names.iter().any(|name| is_deferred(name)));
        let may_have_variables = !variables.is_empty() || !variables.unseen_entries().is_empty();
        let has_sealed = may_have_variables && substituted().any(is_sealed);
        let is_left_to_flux = has_deferred || has_sealed;

        let mut partly = Partly { variables, options, is_deferred, needed: Default::default() };
        let hashed = rendered.resources.iter().filter(|resource| resource.built.history.wants_hash);
        let hashed: FxHashMap<Text, &Resource> = hashed.map(|resource| (resource.built.id.key(), resource)).collect();
        let mut nodes = Vec::new();
        for resource in &rendered.resources {
            let object = with_final_suffixes(resource, &hashed);
            let node = if is_sealed(resource) {
                object.node.clone()
            } else if is_left_to_flux {
                partly.substitute(&object)?
            } else if rendered.is_substituted() {
                substitute::substitute(&object, variables, options)?.object.node.clone()
            } else {
                object.node.clone()
            };
            nodes.push(with_checksum(node, resource));
        }
        if !is_left_to_flux {
            return Ok(Self { nodes, kept: None });
        }
        let mut needed = partly.needed;
        if has_sealed {
            needed.extend(variables.iter().map(|(name, _)| name.clone()));
        }
        let mut kept = Kept::for_variables(rendered, &needed)?;
        if has_sealed {
            kept.sources.extend(variables.unseen_entries());
        }
        Ok(Self { nodes, kept: Some(kept) })
    }
}

/// The built object, in which each name has the suffix that the render gave it. That covers the
/// ciphertext, since a placeholder has its digest.
fn with_final_suffixes(resource: &Resource, hashed: &FxHashMap<Text, &Resource>) -> Object {
    let keeps_variables = !substitute::is_disabled(&resource.built.node);
    let mut node = resource.built.node.clone();
    node.edit_linked(&mut |scalar| {
        let (mut text, mut rest) = (String::new(), scalar.text.as_str());
        for Resource { built, object, .. } in scalar.linked_names().iter().filter_map(|key| hashed.get(key)) {
            let Some((before, after)) = rest.split_once(built.id.name.as_str()) else { continue };
            let (old_stem, new_stem) = (stem(built).unwrap_or_default(), stem(object).unwrap_or_default());
            let suffix = &object.id.name[new_stem.len()..];
            text.extend([before, if keeps_variables { old_stem } else { new_stem }, suffix]);
            rest = after;
        }
        scalar.text = (text + rest).into();
    });
    let mut object = resource.built.clone();
    object.set_node(node);
    object
}

/// What `--roll-unhashed` has added.
fn with_checksum(mut node: Node, resource: &Resource) -> Node {
    const ANNOTATIONS: [&str; 4] = ["spec", "template", "metadata", "annotations"];
    let checksum = resource.object.node.at(&ANNOTATIONS).and_then(|all| all.get(CHECKSUM_ANNOTATION));
    match checksum {
        Some(checksum) if !is_sealed(resource) => {
            node.make_map_at(&ANNOTATIONS).insert(CHECKSUM_ANNOTATION, checksum.clone());
            yaml::sorted(&node)
        }
        _ => node,
    }
}
