//! Sets wasmtime up for many short runs.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};

use wasmtime::{Config, Enabled, Engine, Instance, Module, PoolingAllocationConfig, Store};

use super::address_space::{AddressLimit, GROWTH};
use super::split;
use crate::sandbox::Error;

/// Enough that CPython's own checks fire first, and deep recursion is a `RecursionError`.
const WASM_STACK_BYTES: usize = 16 << 20;
/// An instance has a stack of its own, and the host's side of its calls runs there too.
const HOST_STACK_BYTES: usize = 4 << 20;

/// Pages up to this much are reset by copying, which is cheaper than faulting them in again on the next run.
const RESIDENT_BYTES: usize = 4 << 20;

/// A page that any run has written stays among those, so they grow to four times what one run writes, and crowd out the
/// ones that it does. After so many runs they are let go.
const RUNS_BETWEEN_CLEARINGS: u32 = 64;

/// An engine, and the permits for its instances.
pub struct Pool {
    engine: Engine,
    pub permits: Semaphore,
    /// For work that a run is waiting on. With an ordinary permit, that could wait for the run in turn.
    pub spare: Semaphore,
    /// A memory with no image. To put it in a slot takes the snapshot's pages out.
    blank: Module,
    runs: AtomicU32,
}

pub struct Semaphore {
    free: Mutex<u32>,
    freed: Condvar,
}

/// The right to one instance. The allocator would fail when full, where this waits.
pub struct Permit<'a>(&'a Semaphore);

impl Pool {
    pub fn new(permits: u32) -> Result<Self, Error> {
        let permits = permits.max(1);
        let (engine, permits) = match AddressLimit::of_this_process().map(AddressLimit::check).transpose()? {
            Some(limit) => (Engine::new(&compact())?, permits.min(limit.jobs() as u32)),
            None => {
                // The pool reserves all its address space at once, which a host may refuse. Runs are then only slower.
                let pooled = Engine::new(config().allocation_strategy(pooling(permits.saturating_add(1))));
                (pooled.or_else(|_| Engine::new(&config()))?, permits)
            }
        };
        let blank = Module::new(&engine, split::memory_module(&[]))?;
        Ok(Self { engine, permits: Semaphore::new(permits), spare: Semaphore::new(1), blank, runs: 1.into() })
    }

    /// Comes before each run, whose permit shows that a slot is free.
    pub fn clear_a_slot_if_due(&self, _: &Permit) -> wasmtime::Result<()> {
        if self.runs.fetch_add(1, Ordering::Relaxed).is_multiple_of(RUNS_BETWEEN_CLEARINGS) {
            let mut store = Store::new(&self.engine, ());
            store.set_fuel(u64::MAX)?;
            Instance::new(&mut store, &self.blank, &[])?;
        }
        Ok(())
    }

    /// A run takes the slot that has its snapshot's pages, or else the last that was used. So two snapshots that take
    /// turns would each push the other out, unless they have once been in use together.
    pub fn seat_apart(&self, snapshots: [&Module; 2]) -> wasmtime::Result<()> {
        let _permits = (self.permits.take(), self.spare.take());
        let mut store = Store::new(&self.engine, ());
        store.set_fuel(u64::MAX)?;
        snapshots.into_iter().try_for_each(|snapshot| Instance::new(&mut store, snapshot, &[]).map(drop))
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }
}

impl Semaphore {
    fn new(count: u32) -> Self {
        Self { free: Mutex::new(count), freed: Condvar::new() }
    }

    pub fn take(&self) -> Permit<'_> {
        let free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        *self.freed.wait_while(free, |free| *free == 0).unwrap_or_else(PoisonError::into_inner) -= 1;
        Permit(self)
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        *self.0.free.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        self.0.freed.notify_one();
    }
}

fn config() -> Config {
    let mut config = Config::new();
    config
        .consume_fuel(true)
        .max_wasm_stack(WASM_STACK_BYTES)
        .async_stack_size(WASM_STACK_BYTES + HOST_STACK_BYTES)
        // Every snapshot is mapped copy-on-write, however large or sparse.
        .memory_guaranteed_dense_image_size(1 << 32)
        // Nobody reads a backtrace of CPython's C, and its tables would be checksummed on every start.
        .wasm_backtrace_max_frames(None::<NonZeroUsize>)
        .generate_address_map(false);
    config
}

/// For little address space.
fn compact() -> Config {
    let mut config = config();
    config
        .memory_reservation(0)
        .memory_reservation_for_growth(GROWTH)
        .memory_guard_size(1 << 16)
        .gc_heap_reservation(0)
        .gc_heap_reservation_for_growth(1 << 20)
        .gc_heap_guard_size(1 << 16)
        // The C library reserves 64 MiB for the heap of each thread, and never gives that back.
        .parallel_compilation(false);
    config
}

fn pooling(permits: u32) -> PoolingAllocationConfig {
    let mut pooling = PoolingAllocationConfig::new();
    pooling
        .total_core_instances(permits.saturating_mul(2))
        // An interpreter with C++ in it keeps its exceptions in a heap, which takes the place of a memory.
        .total_memories(permits.saturating_mul(2))
        .total_tables(permits)
        .total_gc_heaps(permits)
        .total_stacks(permits)
        .table_elements(1 << 18)
        .max_core_instance_size(16 << 20)
        // With no allowance, a run takes the slot that the last one warmed and not a new one.
        .max_unused_warm_slots(0)
        .pagemap_scan(Enabled::Auto);
    // Without the scan, wasmtime would reset the lowest pages whether or not they were used.
    if PoolingAllocationConfig::is_pagemap_scan_available() {
        pooling.linear_memory_keep_resident(RESIDENT_BYTES).table_keep_resident(RESIDENT_BYTES);
    }
    pooling
}
