//! The objects of one kustomization, in order, with an index by name.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::Object;
use super::duplicates::{Duplicates, defined_twice};
use super::id::Id;
use super::trail::Cause;
use crate::diagnostic::{Diagnostic, Result};
use crate::yaml::Text;

#[derive(Clone, Default)]
pub struct ObjectSet {
    objects: Vec<Object>,
    /// The positions of the objects that have had each name. Made when first needed.
    by_name: OnceCell<FxHashMap<Text, Vec<usize>>>,
}

fn add_to_index(index: &mut FxHashMap<Text, Vec<usize>>, position: usize, object: &Object) {
    for id in object.ids() {
        let positions = index.entry(id.name.clone()).or_default();
        if let Err(place) = positions.binary_search(&position) {
            positions.insert(place, position);
        }
    }
}

impl ObjectSet {
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    pub fn into_objects(self) -> Vec<Object> {
        self.objects
    }

    /// The objects that have, or once had, `name`, with their positions.
    pub fn named(&self, name: &str) -> impl Iterator<Item = (usize, &Object)> + use<'_> {
        let index = self.by_name.get_or_init(|| self.make_index());
        let positions = index.get(name).map(Vec::as_slice).unwrap_or_default();
        positions.iter().map(|&position| (position, &self.objects[position])).filter(|(_, object)| !object.is_deleted())
    }

    fn make_index(&self) -> FxHashMap<Text, Vec<usize>> {
        let mut index = FxHashMap::with_capacity_and_hasher(self.objects.len(), Default::default());
        for (position, object) in self.objects.iter().enumerate() {
            add_to_index(&mut index, position, object);
        }
        index
    }

    /// The positions of the objects that have, or once had, `id`.
    pub fn ever_called(&self, id: &Id) -> Vec<usize> {
        self.named(&id.name)
            .filter(|(_, object)| object.ids().any(|known| known.same(id)))
            .map(|(position, _)| position)
            .collect()
    }

    pub fn push(&mut self, object: Object, duplicates: Duplicates) -> Result<()> {
        let same = self.named(&object.id.name).find(|(_, known)| known.id.same(&object.id));
        if let Some((first, _)) = same {
            return duplicates.settle(&mut self.objects[first], &object);
        }
        if let Some(index) = self.by_name.get_mut() {
            add_to_index(index, self.objects.len(), &object);
        }
        self.objects.push(object);
        Ok(())
    }

    /// Changes the object at `position`.
    pub fn edit<T>(&mut self, position: usize, change: impl FnOnce(&mut Object) -> T) -> T {
        let object = &mut self.objects[position];
        let old_name = object.id.name.clone();
        let result = change(object);
        if object.id.name != old_name
            && let Some(index) = self.by_name.get_mut()
        {
            add_to_index(index, position, object);
        }
        result
    }

    pub fn edit_all(&mut self, mut change: impl FnMut(&mut Object) -> Result<()>) -> Result<()> {
        for position in 0..self.objects.len() {
            self.edit(position, &mut change)?;
        }
        Ok(())
    }

    /// Adds to the trail of each object that has changed, and starts that of a new one.
    pub fn note(&mut self, cause: &Cause) {
        for object in &mut self.objects {
            object.start_or_note(|| cause.clone());
        }
    }

    /// Adds to `error` where each of the objects at `positions` was defined.
    pub fn point_out(&self, positions: &[usize], mut error: Diagnostic) -> Diagnostic {
        for &position in positions {
            let object = &self.objects[position];
            error = error.also(object.id.to_string(), &object.mark);
        }
        error
    }

    pub fn drop_deleted(&mut self) {
        if self.objects.iter().any(Object::is_deleted) {
            self.objects.retain(|object| !object.is_deleted());
            self.by_name.take();
        }
    }

    /// Refuses a set in which a change has given two objects one identity.
    pub fn check_unique(&self) -> Result<()> {
        let mut seen = FxHashMap::with_capacity_and_hasher(self.objects.len(), Default::default());
        for object in self.objects.iter().filter(|object| !object.is_deleted()) {
            if let Some(first) = seen.insert(object.id.essence(), object) {
                return Err(defined_twice(first, object));
            }
        }
        Ok(())
    }
}

impl FromIterator<Object> for ObjectSet {
    fn from_iter<I: IntoIterator<Item = Object>>(objects: I) -> Self {
        Self { objects: objects.into_iter().collect(), by_name: OnceCell::new() }
    }
}
