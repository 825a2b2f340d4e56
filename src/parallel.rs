//! Work on all cores. Work that is started from within such work gets only the cores that are left.
//!
//! A pool that steals work is no choice here: a thread that waits while it holds the survey would take up
//! a render that needs the survey.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;

use crate::limits;

static SPARE_CORES: LazyLock<AtomicUsize> = LazyLock::new(|| (cores() - 1).into());

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// A panic ends the program through the thread that had it, and need not panic the others too.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The results, in the order of `items`. A thread is worth starting for `least_for_a_thread` of them.
pub fn map<I, R>(items: I, least_for_a_thread: usize, work: impl Fn(I::Item) -> R + Sync) -> Vec<R>
where
    I: ExactSizeIterator + Send,
    R: Send,
{
    let wanted = (items.len() / least_for_a_thread).saturating_sub(1);
    if wanted == 0 {
        return items.map(work).collect();
    }
    let spare = SPARE_CORES.update(Ordering::Relaxed, Ordering::Relaxed, |spare| spare.saturating_sub(wanted));
    let helpers = spare.min(wanted);
    let results = map_with_helpers(items, helpers, work);
    SPARE_CORES.fetch_add(helpers, Ordering::Relaxed);
    results
}

/// The error is that of the first item that has one. Once it is known, no later item is begun.
pub fn try_map<I, R, E>(
    items: I,
    least_for_a_thread: usize,
    work: impl Fn(I::Item) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E>
where
    I: ExactSizeIterator + Send,
    R: Send,
    E: Send,
{
    let first_failure = AtomicUsize::new(usize::MAX);
    let attempt = |(position, item)| {
        let result = (position < first_failure.load(Ordering::Relaxed)).then(|| work(item))?;
        Some(result.inspect_err(|_| _ = first_failure.fetch_min(position, Ordering::Relaxed)))
    };
    map(items.enumerate(), least_for_a_thread, attempt).into_iter().flatten().collect()
}

/// As [`map`] with so many more threads, for work that mostly waits.
pub fn map_with_helpers<I, R>(items: I, helpers: usize, work: impl Fn(I::Item) -> R + Sync) -> Vec<R>
where
    I: Iterator + Send,
    R: Send,
{
    let queue = Mutex::new(items.enumerate());
    let take_share = || {
        let mine = std::iter::from_fn(|| lock(&queue).next());
        Vec::from_iter(mine.map(|(position, item)| (position, work(item))))
    };
    let mut results = thread::scope(|scope| {
        // The work of a thread that cannot be started is left to the others.
        let start = |_| thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, take_share).ok();
        let threads = Vec::from_iter((0..helpers).filter_map(start));
        let mut results = take_share();
        for thread in threads {
            results.extend(thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_error_wins() {
        assert_eq!(try_map(0..1000, 1, |number| if number % 7 == 6 { Err(number) } else { Ok(()) }), Err(6));
    }

    #[test]
    fn results_keep_their_order_also_when_work_is_nested() {
        let sums = map_with_helpers(0..200_usize, 3, |outer| map(0..outer, 2, |inner| inner).iter().sum::<usize>());
        assert_eq!(sums, Vec::from_iter((0..200).map(|outer| (0..outer).sum::<usize>())));
    }
}
