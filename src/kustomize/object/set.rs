//! The objects of one kustomization, in order, with an index by name.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::Object;
use super::duplicates::{Duplicates, twice};
use super::id::Id;
use crate::diagnostic::Result;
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
        let index = self.by_name.get_or_init(|| {
            let mut index = FxHashMap::with_capacity_and_hasher(self.objects.len(), Default::default());
            self.objects.iter().enumerate().for_each(|(position, object)| add_to_index(&mut index, position, object));
            index
        });
        index
            .get(name)
            .into_iter()
            .flatten()
            .map(|&position| (position, &self.objects[position]))
            .filter(|(_, object)| !object.is_deleted())
    }

    /// The positions of the objects that have, or once had, `id`.
    pub fn ever_called(&self, id: &Id) -> Vec<usize> {
        self.named(&id.name)
            .filter(|(_, object)| object.ids().any(|known| known.same(id)))
            .map(|(position, _)| position)
            .collect()
    }

    pub fn push(&mut self, object: Object, duplicates: Duplicates) -> Result<()> {
        let first = self.named(&object.id.name).find(|(_, known)| known.id.same(&object.id)).map(|(first, _)| first);
        if let Some(first) = first {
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
        let name = object.id.name.clone();
        let result = change(object);
        if let Some(index) = self.by_name.get_mut().filter(|_| object.id.name != name) {
            add_to_index(index, position, object);
        }
        result
    }

    pub fn edit_all(&mut self, mut change: impl FnMut(&mut Object) -> Result<()>) -> Result<()> {
        (0..self.objects.len()).try_for_each(|position| self.edit(position, &mut change))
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
                return Err(twice(first, object));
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
