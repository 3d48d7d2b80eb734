use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Lets another thread end runs early. Its clones are one switch.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Option<Arc<AtomicBool>>);

impl Cancellation {
    /// For work that nobody can cancel.
    pub const NEVER: Self = Self(None);

    pub fn possible() -> Self {
        Self(Some(Arc::default()))
    }

    pub fn request(&self) {
        self.0.iter().for_each(|requested| requested.store(true, Ordering::Relaxed));
    }

    pub fn is_requested(&self) -> bool {
        self.0.as_ref().is_some_and(|requested| requested.load(Ordering::Relaxed))
    }
}

impl PartialEq for Cancellation {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }
}

impl Eq for Cancellation {}
