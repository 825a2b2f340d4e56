//! The images that an object gains or changes.

use std::collections::BTreeSet;

use super::objects::Held;
use crate::kustomize::image_name;
use crate::yaml::{Node, Text};

pub struct ImageChange {
    pub before: Option<Text>,
    pub after: Text,
}

pub fn changes(before: Option<&Held<'_>>, after: &Held<'_>) -> Vec<ImageChange> {
    let (old, new) = (before.map(images_of).unwrap_or_default(), images_of(after));
    let mut gone = Vec::from_iter(old.difference(&new));
    let mut changes = Vec::new();
    for image in new.difference(&old) {
        let namesake = gone.iter().position(|old| image_name(old) == image_name(image));
        changes.push(ImageChange { before: namesake.map(|at| gone.remove(at).clone()), after: image.clone() });
    }
    if let ([only], [ImageChange { before: before @ None, .. }]) = (&gone[..], &mut changes[..]) {
        *before = Some((*only).clone());
    }
    changes
}

fn images_of(held: &Held<'_>) -> BTreeSet<Text> {
    let mut images = BTreeSet::new();
    if let Some(spec) = held.object().node.get("spec")
        && held.object().id.gvk.kind != "CustomResourceDefinition"
    {
        let veil = held.veil();
        collect(spec, &|text| veil.text(text), &mut images);
    }
    images
}

/// Besides containers, this finds the `image` of custom resources and of the values of charts.
fn collect(node: &Node, shown: &dyn Fn(&str) -> Text, images: &mut BTreeSet<Text>) {
    if let Some(image) = node.get("image") {
        let [registry, repository, tag] = ["registry", "repository", "tag"].map(|part| shown(image.text_at(&[part])));
        let slash = if registry.is_empty() { "" } else { "/" };
        if !repository.is_empty() && !tag.is_empty() {
            images.insert(format!("{registry}{slash}{repository}:{tag}").into());
        } else if !image.text_at(&[]).is_empty() {
            images.insert(shown(image.text()));
        }
    }
    for child in node.items().iter().chain(node.entries().iter().map(|(_, value)| value)) {
        collect(child, shown, images);
    }
}
