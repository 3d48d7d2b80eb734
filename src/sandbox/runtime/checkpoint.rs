//! Saves a run the cost of its prefix and snippet, when only its driver is new.
//!
//! A method's file may take a hundred times longer to define its classes than the method takes to run. A checkpoint is
//! the state after that: the pages that differ from the snapshot, the host's side, and the fuel used. A run that starts
//! from one gives the very trace that it would have without, so when to take one is only a matter of speed.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use xxhash_rust::xxh3::xxh3_64;

use super::cache::Key;
use super::instance::Instance;
use crate::sandbox::wasi::Host;

const PAGE_BYTES: usize = 4096;

/// In the time that it takes to burn one unit of fuel, so many bytes are hashed or copied.
const BYTES_PER_FUEL: u64 = 3;

/// What one checkpoint may hold, and how many are kept.
const MAX_BYTES: usize = 16 << 20;
const MAX_KEPT: usize = 3;

/// To take one reads the whole snapshot, which makes it resident. Of a larger one, most is otherwise never touched.
const MAX_SNAPSHOT_BYTES: usize = 128 << 20;

/// Those of one program, by a hash of all that comes before the driver.
#[derive(Default)]
pub struct Checkpoints(Mutex<Records>);

#[derive(Default)]
struct Records {
    /// The one that was used last is last.
    kept: IndexMap<Key, Arc<Checkpoint>>,
    /// For the others: the fuel that went into reaching each, since that was last weighed.
    paid: IndexMap<Key, u64>,
}

pub struct Checkpoint {
    pub host: Host,
    pub fuel: u64,
    memory_bytes: usize,
    /// Each with its address.
    pages: Vec<(usize, [u8; PAGE_BYTES])>,
}

/// Tells which pages of a memory have changed.
pub struct PageHashes(Vec<u64>);

impl Checkpoints {
    pub(super) fn get(&self, key: Key) -> Option<Arc<Checkpoint>> {
        let kept = &mut self.records().kept;
        let checkpoint = kept.shift_remove(&key)?;
        kept.insert(key, Arc::clone(&checkpoint));
        Some(checkpoint)
    }

    pub(super) fn note_cost(&self, key: Key, fuel: u64) {
        *self.records().paid.entry(key).or_default() += fuel;
    }

    /// Whether doing without has cost as much by now as taking one would, in a memory of this size.
    pub(super) fn is_due(&self, key: Key, memory_bytes: usize) -> bool {
        let paid = &mut self.records().paid;
        memory_bytes <= MAX_SNAPSHOT_BYTES
            && paid.get(&key).is_some_and(|fuel| fuel * BYTES_PER_FUEL > memory_bytes as u64)
            && paid.swap_remove(&key).is_some()
    }

    pub(super) fn keep(&self, key: Key, checkpoint: Checkpoint) {
        let kept = &mut self.records().kept;
        kept.insert(key, Arc::new(checkpoint));
        if kept.len() > MAX_KEPT {
            kept.shift_remove_index(0);
        }
    }

    #[cfg(test)]
    pub fn count(&self) -> usize {
        self.records().kept.len()
    }

    fn records(&self) -> MutexGuard<'_, Records> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Checkpoint {
    /// `None` if it would be too large, or take longer to restore than to do without.
    pub fn take(instance: &mut Instance, snapshot: &PageHashes) -> Option<Self> {
        let (fuel, host_bytes) = (instance.fuel_used(), instance.host().bytes());
        let room =
            MAX_BYTES.min(fuel.saturating_mul(BYTES_PER_FUEL / 2) as usize).checked_sub(host_bytes)? / PAGE_BYTES;
        let memory = instance.memory();
        let pages: Vec<_> = snapshot.changed_in(memory).take(room + 1).collect();
        let memory_bytes = memory.len();
        (pages.len() <= room).then(|| Self { host: instance.host().clone(), fuel, memory_bytes, pages })
    }

    /// The instance must be new, and have a copy of the `host`.
    pub fn restore(&self, instance: &mut Instance) -> wasmtime::Result<()> {
        let memory = instance.memory_of_size(self.memory_bytes)?;
        self.pages.iter().for_each(|(address, page)| memory[*address..][..PAGE_BYTES].copy_from_slice(page));
        instance.charge(self.fuel)
    }
}

impl PageHashes {
    pub fn of(memory: &[u8]) -> Self {
        Self(memory.chunks(PAGE_BYTES).map(xxh3_64).collect())
    }

    fn changed_in(&self, memory: &[u8]) -> impl Iterator<Item = (usize, [u8; PAGE_BYTES])> {
        let before = self.0.iter().copied().chain(std::iter::repeat(xxh3_64(&[0; PAGE_BYTES])));
        let pages = (0..).step_by(PAGE_BYTES).zip(memory.as_chunks().0).zip(before);
        pages.filter(|((_, page), hash)| xxh3_64(*page) != *hash).map(|((address, page), _)| (address, *page))
    }
}
