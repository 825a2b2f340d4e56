//! Work on single objects, kept under each object's address. That stays the same for as long as
//! nothing has changed the object.

use rustc_hash::FxHashMap;

use super::object::Object;
use crate::diagnostic::Result;
use crate::parallel;

pub const LEAST_OBJECTS_FOR_A_THREAD: usize = 100;

/// Whether results are kept for a later build.
#[derive(Clone, Copy, PartialEq)]
pub enum Retention {
    /// This is faster for a single build.
    Discard,
    Keep,
}

/// The results of one function of an object.
pub struct Memo<T> {
    retention: Retention,
    /// By the object's address.
    results: FxHashMap<usize, Entry<T>>,
}

struct Entry<T> {
    /// Held so that its address cannot pass to another.
    _object: Object,
    result: T,
    /// Since the last sweep.
    was_used: bool,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self::new(Retention::Discard)
    }
}

impl<T> Memo<T> {
    pub fn new(retention: Retention) -> Self {
        Self { retention, results: FxHashMap::default() }
    }

    pub fn clear(&mut self) {
        self.results.clear();
    }

    /// Forgets the objects that have not been asked about since the last sweep.
    pub fn sweep(&mut self) {
        self.results.retain(|_, entry| std::mem::take(&mut entry.was_used));
    }

    pub fn get(&mut self, object: &Object) -> Option<&T> {
        let entry = self.results.get_mut(&object.address())?;
        entry.was_used = true;
        Some(&entry.result)
    }

    pub fn insert(&mut self, object: &Object, result: impl FnOnce() -> T) {
        if self.retention == Retention::Keep {
            self.results.insert(object.address(), Entry { _object: object.clone(), result: result(), was_used: true });
        }
    }
}

impl<T: Clone> Memo<(Object, T)> {
    /// Changes `object` as `change` does, or as it did the last time.
    pub fn edit(&mut self, object: &mut Object, change: impl FnOnce(&mut Object) -> Result<T>) -> Result<T> {
        if self.retention == Retention::Discard {
            return change(object);
        }
        if let Some((changed, result)) = self.get(object) {
            *object = changed.clone();
            return Ok(result.clone());
        }
        let before = object.clone();
        let result = change(object)?;
        self.insert(&before, || (object.clone(), result.clone()));
        Ok(result)
    }

    /// The error is that of the first object that has one. Where nothing is kept, all cores take part.
    pub fn edit_all(
        &mut self,
        objects: &mut [Object],
        change: impl Fn(&mut Object) -> Result<T> + Sync,
    ) -> Result<Vec<T>>
    where
        T: Send,
    {
        if self.retention == Retention::Keep {
            return objects.iter_mut().map(|object| self.edit(object, &change)).collect();
        }
        parallel::try_map(objects.iter_mut(), LEAST_OBJECTS_FOR_A_THREAD, change)
    }

    /// Makes the next [`edit`](Self::edit) of `object` do its work again.
    pub fn forget(&mut self, object: &Object) {
        self.results.remove(&object.address());
    }
}
