//! When `--mend-drift` gives way to whoever keeps changing an object back.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::change::Key;

const MOST_MENDS: usize = 3;
const WINDOW: Duration = Duration::from_secs(600);

#[derive(Default)]
pub struct Fights {
    mends: FxHashMap<Key, Vec<Instant>>,
}

impl Fights {
    /// Whether drift of an object is to be mended now, which is then counted.
    pub fn allows(&mut self, key: &Key, now: Instant) -> bool {
        self.mends.retain(|_, times| times.last().is_some_and(|last| now - *last < WINDOW));
        let times = self.mends.entry(key.clone()).or_default();
        times.retain(|time| now - *time < WINDOW);
        let is_allowed = times.len() < MOST_MENDS;
        if is_allowed {
            times.push(now);
        }
        is_allowed
    }

    pub fn forget(&mut self) {
        self.mends.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fourth_drift_in_a_row_is_left_and_a_later_one_is_not() {
        let (mut fights, start, key) = (Fights::default(), Instant::now(), Key::default());
        let verdicts = [0, 1, 2, 3, 700].map(|seconds| fights.allows(&key, start + Duration::from_secs(seconds)));
        assert_eq!(verdicts, [true, true, true, false, true]);
    }
}
