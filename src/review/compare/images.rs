//! The images that an object gains or changes.

use std::collections::{BTreeMap, BTreeSet};

use super::objects::Held;
use crate::change::Veil;
use crate::yaml::Node;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct ImageChange {
    pub before: Option<String>,
    pub after: String,
}

/// By the way to each, with the items of lists under their names.
type Images = BTreeMap<String, String>;

pub fn changes(before: Option<&Held<'_>>, after: &Held<'_>) -> Vec<ImageChange> {
    let old = before.map(images_of).unwrap_or_default();
    let mut changes = BTreeSet::new();
    for (place, image) in images_of(after) {
        let earlier = old.get(&place);
        let has_only_moved = earlier.is_none() && old.values().any(|known| *known == image);
        if earlier != Some(&image) && !has_only_moved {
            changes.insert(ImageChange { before: earlier.cloned(), after: image });
        }
    }
    Vec::from_iter(changes)
}

fn images_of(held: &Held<'_>) -> Images {
    let mut images = Images::new();
    if let Some(spec) = held.object().node.get("spec")
        && held.object().id.gvk.kind != "CustomResourceDefinition"
    {
        collect(spec, "", &held.veil(), &mut images);
    }
    images
}

/// Besides containers, this finds the `image` of custom resources and of the values of charts.
fn collect(node: &Node, place: &str, veil: &Veil<'_>, images: &mut Images) {
    if let Some(reference) = node.get("image").and_then(|image| reference(image, veil)) {
        images.insert(place.to_owned(), reference);
    }
    for (position, item) in node.items().iter().enumerate() {
        let name = item.get("name").map_or_else(|| position.to_string(), |name| name.text().to_owned());
        collect(item, &format!("{place}/{name}"), veil, images);
    }
    for (key, value) in node.entries().iter().filter(|(_, value)| !value.is_scalar()) {
        collect(value, &format!("{place}/{}", key.text), veil, images);
    }
}

fn reference(image: &Node, veil: &Veil<'_>) -> Option<String> {
    if !image.text_at(&[]).is_empty() {
        return Some(veil.text(image.text()).into());
    }
    let part = |name: &str, before: &str, after: &str| match image.text_at(&[name]) {
        "" => String::new(),
        text => format!("{before}{}{after}", veil.text(text)),
    };
    let name = part("registry", "", "/") + &part("repository", "", "");
    let version = part("tag", ":", "") + &part("digest", "@", "");
    match (name.is_empty(), version.is_empty()) {
        (true, true) => None,
        (true, false) => Some(format!("<the chart's image>{version}")),
        (false, _) => Some(name + &version),
    }
}
