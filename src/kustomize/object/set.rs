//! The objects of one kustomization, in order, with an index by name.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::Object;
use super::duplicates::{Duplicates, defined_twice};
use super::id::Id;
use super::trail::Cause;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::memo::Memo;
use crate::yaml::Text;

#[derive(Clone, Default)]
pub struct ObjectSet {
    objects: Vec<Object>,
    /// The positions of the objects that have had each name. Made when first needed.
    by_name: OnceLock<Positions>,
    /// For each label or annotation that a selector has asked about, the objects that have had each value.
    by_value: FxHashMap<MetadataKey, Positions>,
    has_deleted: bool,
    /// Whether two objects may have one identity for now.
    may_have_twins: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MetadataKey {
    /// `labels` or `annotations`.
    pub field: &'static str,
    pub name: Text,
}

impl MetadataKey {
    fn add_to(&self, index: &mut Positions, position: usize, object: &Object) {
        if let Some(value) = object.node.at(&["metadata", self.field, &self.name]) {
            index.add(value.text(), position);
        }
    }
}

/// Positions in a set by some text of their objects, in rising order.
#[derive(Clone, Default)]
pub struct Positions(FxHashMap<Text, Vec<usize>>);

impl Positions {
    pub fn add(&mut self, text: &str, position: usize) {
        let positions = self.0.entry(text.into()).or_default();
        if let Err(place) = positions.binary_search(&position) {
            positions.insert(place, position);
        }
    }

    pub fn of(&self, text: &str) -> &[usize] {
        self.0.get(text).map_or(&[], Vec::as_slice)
    }

    pub fn where_text(&self, fits: impl Fn(&str) -> bool) -> BTreeSet<usize> {
        self.0.iter().filter(|(text, _)| fits(text)).flat_map(|(_, positions)| positions).copied().collect()
    }
}

fn add_to_index(index: &mut Positions, position: usize, object: &Object) {
    for id in object.ids() {
        index.add(&id.name, position);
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
        let positions = index.of(name);
        positions.iter().map(|&position| (position, &self.objects[position])).filter(|(_, object)| !object.is_deleted())
    }

    fn make_index(&self) -> Positions {
        let mut index = Positions::default();
        for (position, object) in self.objects.iter().enumerate() {
            add_to_index(&mut index, position, object);
        }
        index
    }

    /// The positions of the objects that have, or once had, one of `values` under `key`.
    pub fn with_value(&mut self, key: MetadataKey, values: &[String]) -> BTreeSet<usize> {
        let index = self.by_value.entry(key).or_insert_with_key(|key| {
            let mut index = Positions::default();
            for (position, object) in self.objects.iter().enumerate() {
                key.add_to(&mut index, position, object);
            }
            index
        });
        values.iter().flat_map(|value| index.of(value)).copied().collect()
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
            self.by_value.clear();
            return duplicates.settle(&mut self.objects[first], &object);
        }
        if let Some(index) = self.by_name.get_mut() {
            add_to_index(index, self.objects.len(), &object);
        }
        self.by_value.clear();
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
        for (key, index) in &mut self.by_value {
            key.add_to(index, position, object);
        }
        self.has_deleted |= object.is_deleted();
        result
    }

    /// For a change that looks at one object at a time. All cores take part.
    pub fn edit_each<T: Clone + Send>(
        &mut self,
        kept: &mut Memo<(Object, T)>,
        change: impl Fn(&mut Object) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.by_name.take();
        self.by_value.clear();
        let results = kept.edit_all(&mut self.objects, change);
        self.has_deleted |= self.objects.iter().any(Object::is_deleted);
        results
    }

    /// The same for the objects at `positions`.
    pub fn edit_at<T: Clone + Send>(
        &mut self,
        positions: Vec<usize>,
        kept: &mut Memo<(Object, T)>,
        change: impl Fn(&mut Object) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut chosen = Vec::from_iter(positions.iter().map(|position| self.objects[*position].clone()));
        let results = kept.edit_all(&mut chosen, change)?;
        for (position, changed) in positions.into_iter().zip(chosen) {
            self.edit(position, |object| *object = changed);
        }
        Ok(results)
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
        if std::mem::take(&mut self.has_deleted) {
            self.objects.retain(|object| !object.is_deleted());
            self.by_name.take();
            self.by_value.clear();
        }
    }

    pub fn suspect_twins(&mut self) {
        self.may_have_twins = true;
    }

    /// As [`Self::check_unique`], if there is a reason to look.
    pub fn check_suspected_twins(&mut self) -> Result<()> {
        if std::mem::take(&mut self.may_have_twins) { self.check_unique() } else { Ok(()) }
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
        Self { objects: objects.into_iter().collect(), ..Self::default() }
    }
}
