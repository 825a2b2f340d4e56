//! Two of kustomize's transformers, for objects whose build is over.

use std::collections::BTreeSet;

use super::field::config::{Config, Section};
use super::object::Object;
use super::transform::{Image, Images, Namespace, container_images, image_name};
use crate::diagnostic::Result;
use crate::yaml::{self, Dialect, Scalar, Text};

/// As `kustomize edit set image NAME=REFERENCE` would. Gives whether any object has that image.
pub fn set_image(objects: &mut [Object], name: &Scalar, reference: &str, config: &Config) -> Result<bool> {
    let images = Images::new(Image::replacing(name, reference), config[Section::Images].to_vec())?;
    let mut is_found = false;
    for object in objects {
        if images.apply(object)? {
            is_found = true;
            object.set_node(yaml::printed(&object.node, Dialect::Manifest)?);
        }
    }
    Ok(is_found)
}

/// Of all containers, without tags and digests.
pub fn image_names(objects: &[Object]) -> BTreeSet<&str> {
    objects.iter().flat_map(|object| container_images(&object.node)).map(|(_, image)| image_name(image)).collect()
}

pub fn set_namespace(object: &mut Object, namespace: &Text, config: &Config) -> Result<()> {
    Namespace::new(Scalar::string(namespace.clone()), config[Section::Namespace].to_vec()).move_object(object)
}
