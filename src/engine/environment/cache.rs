//! Sandboxes that are opened when a snippet first needs them, and kept for the next.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;

use crate::engine::Error;
use crate::libraries::science::{self, Installation};
use crate::sandbox::{self, Sandbox};

/// Each may hold a whole snapshot in memory.
const MOST_LAYERED: usize = 4;

/// A sandbox with libraries, and the modules that could not be loaded into it.
type Layered = (Sandbox, BTreeSet<String>);

/// Whoever finds it empty fills it, while the others wait. A failure leaves it empty.
type Lazy<T> = Mutex<Option<T>>;

#[derive(Default)]
pub struct SandboxCache {
    /// Is told each slow step of opening the science runtime. There are none unless partex has been upgraded.
    pub progress: Option<fn(&str)>,
    /// Is told why those steps will be needed again, if they will.
    pub on_cache_fault: Option<fn(&str)>,
    science: Lazy<Sandbox>,
    /// The one that was used last is last.
    layered: Mutex<IndexMap<String, Arc<Lazy<Layered>>>>,
}

impl SandboxCache {
    pub(super) fn check(&self) -> Result<(), science::Error> {
        Installation::locate()?.check()
    }

    pub fn science(&self) -> Result<Sandbox, Error> {
        let open = || Installation::locate()?.open(&self.progress.unwrap_or(|_| ()));
        let warn = |opened: &Sandbox| opened.cache_fault().into_iter().for_each(self.on_cache_fault.unwrap_or(|_| ()));
        fill(&self.science, || open().inspect(warn)).map_err(Error::library)
    }

    pub(super) fn layered(
        &self,
        key: String,
        build: impl FnOnce() -> Result<Layered, sandbox::Error>,
    ) -> Result<Layered, Error> {
        let mut all = lock(&self.layered);
        let lazy = all.shift_remove(&key).unwrap_or_default();
        all.insert(key, Arc::clone(&lazy));
        if all.len() > MOST_LAYERED {
            all.shift_remove_index(0);
        }
        drop(all);
        fill(&lazy, build).map_err(Error::internal)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn fill<T: Clone, E>(lazy: &Lazy<T>, make: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    match &mut *lock(lazy) {
        Some(made) => Ok(made.clone()),
        empty => Ok(empty.insert(make()?).clone()),
    }
}
