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
pub use runtime::{AddressLimit, Checkpoints};

use crate::limits::Limits;
use crate::python::Installed;
use crate::supervision::{Deadline, on_deep_stack};
use crate::trace::{CallDetail, Invalid, SplitDriver, Trace};
use protocol::Request;
use recorder::Recorder;
use runtime::{Distribution, Layer, Runtime, Snapshot};

/// How to open a [`Sandbox`].
#[derive(Clone, Debug)]
pub struct Settings {
    /// Where native code and snapshots are kept. Without a writable one, every start is a first start.
    pub cache: Option<PathBuf>,
    /// How many runs can be under way at once; more wait their turn. Fewer can where the address space is limited.
    pub max_instances: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { cache: runtime::default_cache_folder(), max_instances: 64 }
    }
}

/// A started interpreter, shared by all workers.
#[derive(Clone)]
pub struct Sandbox {
    runtime: Arc<Runtime>,
    snapshot: Snapshot,
    deadline: Deadline,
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

    fn open_with(settings: &Settings, progress: &(dyn Fn(&str) + Sync)) -> Result<Self, Error> {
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
            let (installed, deadline) = Default::default();
            Ok(Self { runtime: runtime.into(), snapshot, deadline, installed, fuel_scale: 1 })
        };
        on_deep_stack(open).map_err(Error::Thread)?
    }

    /// The same sandbox, which gives up compiling and loading libraries at this deadline. Runs go by their own limits.
    pub fn until(&self, deadline: &Deadline) -> Self {
        Self { deadline: deadline.clone(), ..self.clone() }
    }

    /// Why the next start will have to compile again, if it will.
    pub fn cache_fault(&self) -> Option<&str> {
        self.runtime.cache_fault()
    }

    /// Has CPython parse a snippet and add its counters. This costs several runs, so do it once a snippet.
    pub fn compile(&self, source: &str) -> Result<Result<Program, Invalid>, Error> {
        self.compile_for(Purpose::Coverage, source)
    }

    pub fn compile_for(&self, purpose: Purpose, source: &str) -> Result<Result<Program, Invalid>, Error> {
        let limits = Limits::for_compiling(source.as_bytes());
        Ok(self.serve_in_time(&Request::Compile { source, purpose }, limits)?.into_program(source))
    }

    /// Runs a prefix, a snippet and a driver in a fresh instance.
    pub fn run(&self, job: &Job, limits: &Limits) -> Result<Trace, Error> {
        self.run_from(&Checkpoints::default(), job, limits)
    }

    /// The same, and faster for a prefix that has run before. All jobs that share `checkpoints` must have the same files.
    pub fn run_from(&self, checkpoints: &Checkpoints, job: &Job, limits: &Limits) -> Result<Trace, Error> {
        Ok(self.runtime.serve(&self.snapshot, &Request::Run(job), checkpoints, limits)?.into_trace())
    }

    /// Runs a program as it is, with no counters. An uncaught exception prints its traceback.
    pub fn script(&self, source: &str, limits: &Limits) -> Result<Trace, Error> {
        Ok(self.serve(&Request::Script { source }, limits)?.into_trace())
    }

    /// Runs a job's prefix and snippet, then each of `drivers` in place of its own.
    pub fn call_each(
        &self,
        checkpoints: &Checkpoints,
        job: &Job,
        drivers: &[SplitDriver],
        detail: CallDetail,
        limits: &Limits,
    ) -> Result<Trace, Error> {
        let request = Request::CallEach { job, drivers, detail };
        Ok(self.runtime.serve(&self.snapshot, &request, checkpoints, limits)?.into_trace())
    }

    fn serve(&self, request: &Request, limits: &Limits) -> Result<Recorder, Error> {
        self.runtime.serve(&self.snapshot, request, &Checkpoints::default(), limits)
    }

    /// For work that is of no use unless it is finished. That the deadline cut it short says nothing about the code.
    fn serve_in_time(&self, request: &Request, limits: Limits) -> Result<Recorder, Error> {
        let recorder = self.serve(request, &Limits { deadline: self.deadline.clone(), ..limits })?;
        if recorder.has_timed_out() && self.deadline.has_passed() { Err(Error::Deadline) } else { Ok(recorder) }
    }
}
