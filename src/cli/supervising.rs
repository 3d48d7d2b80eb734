//! What bounds a command that searches: its time, Ctrl-C, and the cores that it may use.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use signal_hook::consts::SIGINT;
use signal_hook::flag;

use super::Status;
use crate::engine::Options;
use crate::sandbox::AddressLimit;
use crate::supervision::{Deadline, Progress, Supervision, Workers};

static INTERRUPT: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Starts the clock. From here on, Ctrl-C stops the searches and lets them report; a second one ends partex.
pub fn supervised(options: Options, max_time: Option<Duration>, jobs: usize) -> Options {
    // If this fails, the first one does.
    _ = flag::register_conditional_shutdown(SIGINT, Status::Interrupted as i32, Arc::clone(&INTERRUPT))
        .and_then(|_| flag::register(SIGINT, Arc::clone(&INTERRUPT)));
    let deadline = Deadline::new(max_time, Arc::clone(&INTERRUPT));
    Options {
        supervision: Supervision { deadline, progress: Progress::watched(), workers: Workers::new(jobs) },
        ..options
    }
}

pub fn was_interrupted() -> bool {
    INTERRUPT.load(Ordering::Relaxed)
}

/// As many as were `asked` for, or else one for each core; but no more than fit in the address space.
pub fn jobs(asked: Option<u16>) -> usize {
    let wanted = asked.map_or_else(|| thread::available_parallelism().map_or(1, NonZeroUsize::get), usize::from);
    AddressLimit::of_this_process().map_or(wanted, |limit| wanted.min(limit.jobs())).max(1)
}
