use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Ends calls from another thread. Its clones are one switch, which stays set.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(pub(super) Arc<AtomicBool>);

impl Cancellation {
    /// Each call whose [`Options`](crate::Options) have this soon ends, with an error of the kind `stopped`.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`Self::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl PartialEq for Cancellation {
    fn eq(&self, other: &Self) -> bool {
        self.is_cancelled() == other.is_cancelled()
    }
}
