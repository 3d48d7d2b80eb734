//! Sets wasmtime up for many short runs.

use std::num::NonZeroUsize;
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig};

use crate::sandbox::{Error, STACK_BYTES};

/// How often a running instance looks at the wall clock.
const TICK: Duration = Duration::from_millis(50);

/// Enough that CPython's own checks fire first, and deep recursion is a `RecursionError`.
const WASM_STACK_BYTES: usize = STACK_BYTES / 4;

/// Pages up to this much are reset by copying, which is cheaper than faulting them in again on the next run.
const RESIDENT_BYTES: usize = 4 << 20;

/// An engine, and the permits for its instances.
pub struct Pool {
    engine: Engine,
    pub permits: Semaphore,
    /// For work that a run is waiting on. With an ordinary permit, that could wait for the run in turn.
    pub spare: Semaphore,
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
        // The pool reserves all its address space at once, which a host may refuse. Runs are then only slower.
        let engine = Engine::new(config().allocation_strategy(pooling(permits.saturating_add(1))))
            .or_else(|_| Engine::new(&config()))?;
        let weak = engine.weak();
        let tick = move || {
            while weak.upgrade().map(|engine| engine.increment_epoch()).is_some() {
                thread::sleep(TICK);
            }
        };
        thread::Builder::new().name("sandbox clock".to_owned()).spawn(tick).map_err(Error::Thread)?;
        Ok(Self { engine, permits: Semaphore::new(permits), spare: Semaphore::new(1) })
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
        .epoch_interruption(true)
        .max_wasm_stack(WASM_STACK_BYTES)
        // Nothing here is async, but wasmtime checks the one size against the other.
        .async_stack_size(STACK_BYTES)
        // Every snapshot is mapped copy-on-write, however large or sparse.
        .memory_guaranteed_dense_image_size(1 << 32)
        // Nobody reads a backtrace of CPython's C, and its tables would be checksummed on every start.
        .wasm_backtrace_max_frames(None::<NonZeroUsize>)
        .generate_address_map(false);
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
