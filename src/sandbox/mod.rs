//! Runs Python in CPython compiled to WASI: text in, [`Trace`] out.
//!
//! Every run is a fresh instance of a snapshot, with its own in-memory file system, clock and random numbers. What
//! the code does is a value; [`Error`] is for the sandbox's own failures. `python-wasm/guest` is the other half.

mod assets;
mod calls;
mod effects;
mod error;
mod figures;
mod fs;
mod given;
mod libraries;
mod program;
mod protocol;
mod recorder;
mod runtime;
#[cfg(test)]
mod tests;
mod wasi;

use std::path::PathBuf;
use std::sync::Arc;

pub use error::Error;
pub use fs::{Blob, File, Tree};
pub use given::GivenFiles;
pub use libraries::{Interpreter, Introspection, Libraries, Questions};
pub use program::{Job, Program, Purpose};

use crate::limits::Limits;
use crate::python::Installed;
use crate::trace::{CallDetail, Invalid, SplitDriver, Trace};
use protocol::Request;
use recorder::Recorder;
use runtime::{Distribution, Layer, Runtime, Snapshot};

/// The host stack that a thread needs to use a [`Sandbox`]. Deep recursion in Python is deep recursion on the host.
pub const STACK_BYTES: usize = 64 << 20;

/// Runs `f` on a thread with [`STACK_BYTES`] of stack. A panic in `f` carries on in the caller.
pub fn on_deep_stack<T: Send>(f: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, f)?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// How to open a [`Sandbox`].
#[derive(Clone, Debug)]
pub struct Settings {
    /// Where native code and snapshots are kept. Without a writable one, every start is a first start.
    pub cache: Option<PathBuf>,
    /// How many runs can be under way at once; more wait their turn. Each reserves 8 GiB of address space.
    pub max_instances: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { cache: runtime::default_cache_folder(), max_instances: 64 }
    }
}

/// A started interpreter, shared by all workers. Each of them needs [`STACK_BYTES`] of stack.
#[derive(Clone)]
pub struct Sandbox {
    runtime: Arc<Runtime>,
    snapshot: Snapshot,
    /// What it is known to have beyond the standard library.
    pub installed: Arc<Installed>,
    /// How many times more fuel an ordinary snippet burns here than with the standard library alone.
    pub fuel_scale: u64,
}

impl Sandbox {
    /// Opens the sandbox with the default [`Settings`]. `progress` is told each slow step of a first start.
    pub fn open(progress: &(dyn Fn(&str) + Sync)) -> Result<Self, Error> {
        Self::open_with(&Settings::default(), progress)
    }

    pub fn open_with(settings: &Settings, progress: &(dyn Fn(&str) + Sync)) -> Result<Self, Error> {
        Self::start(assets::core(), &assets::LAYERS, settings, progress)
    }

    fn start(
        distribution: Distribution,
        layers: &[Layer],
        settings: &Settings,
        progress: &(dyn Fn(&str) + Sync),
    ) -> Result<Self, Error> {
        let open = || {
            let runtime = Runtime::open(distribution, settings, progress)?;
            let snapshot = runtime.snapshot(layers, progress)?;
            Ok(Self { runtime: runtime.into(), snapshot, installed: Arc::default(), fuel_scale: 1 })
        };
        on_deep_stack(open).map_err(Error::Thread)?
    }

    /// Has CPython parse a snippet and add its counters. This costs several runs, so do it once a snippet.
    pub fn compile(&self, source: &str) -> Result<Result<Program, Invalid>, Error> {
        self.compile_for(Purpose::Coverage, source)
    }

    pub fn compile_for(&self, purpose: Purpose, source: &str) -> Result<Result<Program, Invalid>, Error> {
        Ok(self
            .serve(&Request::Compile { source, purpose }, &Limits::for_compiling(source.as_bytes()))?
            .into_program(source))
    }

    /// Runs a prefix, a snippet and a driver in a fresh instance.
    pub fn run(&self, job: &Job, limits: &Limits) -> Result<Trace, Error> {
        Ok(self.serve(&Request::Run(job), limits)?.into_trace())
    }

    /// Runs a program as it is, with no counters. An uncaught exception prints its traceback.
    pub fn script(&self, source: &str, limits: &Limits) -> Result<Trace, Error> {
        Ok(self.serve(&Request::Script { source }, limits)?.into_trace())
    }

    /// Runs a job for its observations. It covers nothing, and costs as much as compiling.
    pub fn probe(&self, job: &Job, limits: &Limits) -> Result<Trace, Error> {
        Ok(self.serve(&Request::Probe(job), limits)?.into_trace())
    }

    /// Runs a job, and observes all that a caller could see it do. Its prefix and driver must be marked for that.
    pub fn watch(&self, job: &Job, limits: &Limits) -> Result<Trace, Error> {
        Ok(self.serve(&Request::Watch(job), limits)?.into_trace())
    }

    /// Runs a job's prefix and snippet, then each of `drivers` in place of its own.
    pub fn call_each(
        &self,
        job: &Job,
        drivers: &[SplitDriver],
        detail: CallDetail,
        limits: &Limits,
    ) -> Result<Trace, Error> {
        Ok(self.serve(&Request::CallEach { job, drivers, detail }, limits)?.into_trace())
    }

    fn serve(&self, request: &Request, limits: &Limits) -> Result<Recorder, Error> {
        self.runtime.serve(&self.snapshot, request, limits)
    }
}
