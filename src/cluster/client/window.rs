//! How many requests are in flight: few beside a near server, many for a distant one, and fewer again
//! once it says that it is busy.

use std::cell::Cell;
use std::time::Duration;

use http::Version;
use tokio::sync::{Semaphore, SemaphorePermit};

/// For a near server, more than this gains nothing and takes its time from others.
const FEWEST: usize = 8;

/// An API server takes 100 streams on a connection.
const MOST_STREAMS: usize = 96;
const MOST_CONNECTIONS: usize = 32;

/// Larger bodies go only [`FEWEST`] at a time. On a slow link, each would use up its timeout behind the others.
const LARGE_BYTES: usize = 8 << 10;

pub struct Window {
    slots: Semaphore,
    large_slots: Semaphore,
    /// The slots that are free or taken.
    opened: Cell<usize>,
    quickest_answer: Cell<Option<Duration>>,
    /// Halved when the server is busy or does not answer, and raised by one with each answer.
    ceiling: Cell<usize>,
}

pub struct Slot<'a> {
    window: &'a Window,
    _large: Option<SemaphorePermit<'a>>,
}

impl Default for Window {
    fn default() -> Self {
        Self {
            slots: Semaphore::new(FEWEST),
            large_slots: Semaphore::new(FEWEST),
            opened: FEWEST.into(),
            quickest_answer: None.into(),
            ceiling: MOST_STREAMS.into(),
        }
    }
}

impl Window {
    /// One for each millisecond of a round trip, which is about what a server can take.
    pub fn size(&self) -> usize {
        let milliseconds = self.quickest_answer.get().unwrap_or_default().as_millis();
        usize::try_from(milliseconds).unwrap_or(usize::MAX).clamp(FEWEST, self.ceiling.get())
    }

    pub async fn enter(&self, body_bytes: usize) -> Slot<'_> {
        let large = if body_bytes > LARGE_BYTES { self.large_slots.acquire().await.ok() } else { None };
        if let Ok(permit) = self.slots.acquire().await {
            permit.forget();
        }
        Slot { window: self, _large: large }
    }

    pub fn note_answer(&self, time: Duration, version: Version) {
        self.quickest_answer.update(|quickest| Some(quickest.map_or(time, |quickest| quickest.min(time))));
        let most = if version == Version::HTTP_2 { MOST_STREAMS } else { MOST_CONNECTIONS };
        self.ceiling.update(|ceiling| most.min(ceiling + 1));
    }

    pub fn note_busy(&self) {
        self.ceiling.set(FEWEST.max(self.size() / 2));
    }
}

impl Drop for Slot<'_> {
    /// Once the window is full, those that wait go together when it has nearly emptied, as one round trip.
    fn drop(&mut self) {
        let (window, size) = (self.window, self.window.size());
        let mut opened = window.opened.get() - 1;
        opened -= window.slots.forget_permits(opened.saturating_sub(size));
        let is_full = window.slots.available_permits() == 0;
        if opened < size && (!is_full || opened < FEWEST) {
            window.slots.add_permits(size - opened);
            opened = size;
        }
        window.opened.set(opened);
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn fill(window: &Window) -> Vec<Slot<'_>> {
        std::iter::from_fn(|| tokio::task::unconstrained(window.enter(0)).now_or_never()).collect()
    }

    fn after_answer(milliseconds: u64, version: Version) -> Window {
        let window = Window::default();
        window.note_answer(Duration::from_millis(milliseconds), version);
        drop(window.enter(0).now_or_never());
        window
    }

    #[test]
    fn it_grows_with_the_distance() {
        for (milliseconds, version, expected) in [
            (1, Version::HTTP_2, 8),
            (30, Version::HTTP_2, 30),
            (200, Version::HTTP_2, 96),
            (200, Version::HTTP_11, 32),
        ] {
            assert_eq!(fill(&after_answer(milliseconds, version)).len(), expected);
        }
    }

    #[test]
    fn a_full_window_opens_again_all_at_once() {
        let window = after_answer(50, Version::HTTP_2);
        let mut slots = fill(&window);
        slots.truncate(FEWEST);
        assert_eq!(fill(&window).len(), 0);
        slots.pop();
        assert_eq!(fill(&window).len(), 50 - slots.len());
    }

    #[test]
    fn large_bodies_do_not_fill_it() {
        let window = after_answer(200, Version::HTTP_2);
        let large = Vec::from_iter(std::iter::from_fn(|| window.enter(LARGE_BYTES + 1).now_or_never()));
        assert_eq!((large.len(), fill(&window).len()), (FEWEST, MOST_STREAMS - FEWEST));
    }

    #[test]
    fn it_yields_to_a_busy_server() {
        let window = after_answer(200, Version::HTTP_2);
        for expected in [48, 24, 12, 8, 8] {
            window.note_busy();
            drop(window.enter(0).now_or_never());
            assert_eq!(fill(&window).len(), expected);
        }
    }
}
