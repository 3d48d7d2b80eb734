//! What a command and its searches share: when to stop, how far they have got, and the threads that they may use.

mod cancellation;
mod deadline;
mod progress;
mod workers;

pub use cancellation::Cancellation;
pub use deadline::Deadline;
pub use progress::Progress;
pub use workers::{Workers, on_deep_stack};

/// By default a search has no deadline, nobody to tell, and only its own thread.
#[derive(Clone, Debug, Default)]
pub struct Supervision {
    pub deadline: Deadline,
    pub progress: Progress,
    pub workers: Workers,
}

/// It is no part of what a search is asked, so options that differ only in this are equal.
impl PartialEq for Supervision {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
