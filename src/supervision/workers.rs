//! Threads for work that nests: files, then the functions of each, then the runs for those.
//!
//! A thread works through its own list, and starts a helper whenever a job is spare. So many files keep every core busy,
//! and so does one. Unlike in a pool that steals work, a thread that waits never takes up another file meanwhile, which
//! would hold both in memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{io, iter, panic, thread};

use super::deadline::Deadline;

/// The stack that a search needs. Its analysis recurses as deeply as the Python nests.
const STACK_BYTES: usize = 32 << 20;
/// How long work that is past its deadline is still waited for.
const GRACE: Duration = Duration::from_secs(1);

/// Runs `f` on a thread with the stack for a search. A panic in `f` carries on in the caller.
pub fn on_deep_stack<T: Send>(f: impl FnOnce() -> T + Send) -> io::Result<T> {
    thread::scope(|scope| Ok(join(thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, f)?)))
}

/// Its clones share their jobs. The default has one.
#[derive(Clone, Debug, Default)]
pub struct Workers {
    /// Below zero while a thread that has stopped waiting has not yet got its job back.
    spare: Arc<AtomicIsize>,
}

impl Workers {
    /// The thread that calls [`Self::map`] is one of the `jobs`.
    pub fn new(jobs: usize) -> Self {
        Self { spare: Arc::new((jobs.cast_signed() - 1).into()) }
    }

    /// The results in the order of the items, however many threads had a part in them.
    pub fn map<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let work_on_the_next = || {
            let index = next.fetch_add(1, Ordering::Relaxed);
            Some((index, work(items.get(index)?)))
        };
        let help = || {
            let results: Vec<_> = iter::from_fn(work_on_the_next).collect();
            self.give_up_a_job();
            results
        };
        let mut results = Vec::new();
        thread::scope(|scope| {
            let mut helpers = Vec::new();
            loop {
                while next.load(Ordering::Relaxed) + helpers.len() + 1 < items.len() && self.take_a_job() {
                    // Where no more threads can be had, the work only takes longer.
                    helpers.extend(thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, help));
                }
                let Some(result) = work_on_the_next() else { break };
                results.push(result);
            }
            if !helpers.is_empty() {
                self.give_up_a_job();
                results.extend(helpers.into_iter().flat_map(join));
                self.spare.fetch_sub(1, Ordering::Relaxed);
            }
        });
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Like [`Self::map`] over the numbers below `count`, but what has not ended soon after the deadline is left running,
    /// and has no result. That suits a command which is about to end. `on_done` is told of each result.
    pub fn map_until<R: Send + 'static>(
        &self,
        deadline: &Deadline,
        count: usize,
        work: impl Fn(usize) -> R + Send + Sync + 'static,
        on_done: impl Fn(),
    ) -> io::Result<Vec<Option<R>>> {
        let (workers, (sender, receiver)) = (self.clone(), mpsc::channel());
        let all = move || workers.map(&Vec::from_iter(0..count), |&index| _ = sender.send((index, work(index))));
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(all)?;
        let (mut results, mut is_late) = (Vec::from_iter((0..count).map(|_| None)), false);
        loop {
            match receiver.recv_timeout(GRACE) {
                Ok((index, result)) => {
                    results[index] = Some(result);
                    on_done();
                }
                Err(RecvTimeoutError::Timeout) if is_late => return Ok(results),
                Err(RecvTimeoutError::Timeout) => is_late = deadline.has_passed(),
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic));
        Ok(results)
    }

    fn take_a_job(&self) -> bool {
        self.spare.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |spare| (spare > 0).then(|| spare - 1)).is_ok()
    }

    fn give_up_a_job(&self) {
        self.spare.fetch_add(1, Ordering::Relaxed);
    }
}

fn join<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn nested_work_keeps_its_order_and_gives_every_job_back() {
        let workers = Workers::new(3);
        let table = workers.map(&[1, 2, 3, 4, 5], |row| workers.map(&[1, 10, 100], |column| row * column));
        assert_eq!(table, [1, 2, 3, 4, 5].map(|row| [row, row * 10, row * 100]));
        assert_eq!(workers.spare.load(Ordering::Relaxed), 2);
    }

    #[test]
    fn the_parts_of_a_single_item_get_the_spare_jobs() {
        let (workers, all_at_once) = (Workers::new(3), Barrier::new(3));
        let leaders = workers.map(&[()], |()| workers.map(&[(); 3], |()| all_at_once.wait().is_leader())).concat();
        assert_eq!(leaders.into_iter().filter(|&it| it).count(), 1);
    }

    #[test]
    fn work_that_ignores_the_deadline_is_not_waited_for() {
        let (deadline, release) = (Deadline::new(Some(Duration::ZERO), Arc::default()), Arc::new(Barrier::new(2)));
        let held = Arc::clone(&release);
        let work = move |index| index == 1 && held.wait().is_leader();
        assert_eq!(Workers::default().map_until(&deadline, 3, work, || ()).unwrap(), [Some(false), None, None]);
        release.wait();
    }

    #[test]
    fn one_job_starts_no_thread() {
        let threads = Workers::default().map(&[(); 4], |()| thread::current().id());
        assert_eq!(threads, [thread::current().id(); 4]);
    }
}
