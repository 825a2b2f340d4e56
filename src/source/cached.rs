//! A result that is kept until something that it read changes.

use super::tracker::{Inputs, Tracker};

pub struct Cached<T>(Option<Kept<T>>);

struct Kept<T> {
    value: T,
    inputs: Inputs,
}

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Cached<T> {
    /// The kept value if its inputs are unchanged, and else what `work` gives. Either way the inputs
    /// count as read by `tracker`. A failure is not kept.
    pub fn get_or_try<E>(&mut self, tracker: &Tracker, work: impl FnOnce() -> Result<T, E>) -> Result<&mut T, E> {
        let kept = match self.take_if_fresh(tracker) {
            Some(kept) => kept,
            None => {
                let (value, inputs) = tracker.track(work);
                Kept { value: value?, inputs }
            }
        };
        Ok(&mut self.0.insert(kept).value)
    }

    /// Lets `work` add to the kept value, which starts afresh if any input so far has changed.
    pub fn update<R>(&mut self, tracker: &Tracker, work: impl FnOnce(&mut T) -> R) -> R
    where
        T: Default,
    {
        let kept = self.take_if_fresh(tracker);
        let kept = self.0.insert(kept.unwrap_or_else(|| Kept { value: T::default(), inputs: Inputs::default() }));
        let (result, inputs) = tracker.track(|| work(&mut kept.value));
        kept.inputs.extend(inputs);
        result
    }

    /// The value, if there is one and its inputs are unchanged.
    pub fn fresh(&self) -> Option<&T> {
        self.0.as_ref().filter(|kept| kept.inputs.are_fresh()).map(|kept| &kept.value)
    }

    pub fn clear(&mut self) {
        self.0 = None;
    }

    /// For a value that depends on more than files.
    pub fn clear_if(&mut self, is_outdated: impl FnOnce(&T) -> bool) {
        self.0.take_if(|kept| is_outdated(&kept.value));
    }

    fn take_if_fresh(&mut self, tracker: &Tracker) -> Option<Kept<T>> {
        self.0.take().filter(|kept| tracker.reuse(&kept.inputs))
    }
}
