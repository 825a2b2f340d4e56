//! A row of `images` entries, in which only the first has to look at every object.

use super::{Images, Matched, Results};
use crate::diagnostic::Result;
use crate::kustomize::object::Object;
use crate::kustomize::object::set::{ObjectSet, Positions};
use crate::yaml::Node;

#[derive(Default)]
pub struct ImageUsers<'a> {
    /// It has met any object that is malformed for its specs.
    first: Option<&'a Images>,
    /// By the values that they have had in any field that is named as an image's is. Made for the second entry.
    by_image: Option<Positions>,
}

impl<'a> ImageUsers<'a> {
    pub(super) fn apply(&mut self, images: &'a Images, set: &mut ObjectSet, results: &mut Results) -> Result<Matched> {
        let change = |object: &mut Object| Ok(if images.apply(object)? { Matched::Yes } else { Matched::No });
        if !self.first.is_some_and(|first| images.has_specs_of(first)) {
            *self = Self { first: Some(images), by_image: None };
            return Ok(Matched::any(&set.edit_each(results, change)?));
        }
        let fields = images.field_names();
        let by_image = self.by_image.get_or_insert_with(|| {
            let mut index = Positions::default();
            for (position, object) in set.objects().iter().enumerate() {
                add_images(&mut index, &fields, position, &object.node);
            }
            index
        });
        let positions = Vec::from_iter(by_image.where_text(|reference| images.matches(reference)));
        let outcomes = set.edit_at(positions.clone(), results, change)?;
        for position in positions {
            add_images(by_image, &fields, position, &set.objects()[position].node);
        }
        Ok(Matched::any(&outcomes))
    }
}

fn add_images(index: &mut Positions, fields: &[&str], position: usize, node: &Node) {
    for item in node.items() {
        add_images(index, fields, position, item);
    }
    for (key, value) in node.entries() {
        if fields.contains(&key.text.as_str()) {
            index.add(value.text(), position);
        }
        add_images(index, fields, position, value);
    }
}
