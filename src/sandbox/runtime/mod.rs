//! The compiled interpreter, its snapshots, and instances of the two together.
//!
//! Code is compiled once and imports its memory. A snapshot is a second module that holds no code and exports a
//! memory image, so making one takes no compiler, and they can be stacked.

mod address_space;
mod cache;
mod checkpoint;
mod engine;
mod instance;
mod split;

use std::sync::{Arc, OnceLock};

use wasmtime::{Linker, Module};

pub use address_space::AddressLimit;
pub use cache::default_folder as default_cache_folder;
pub use checkpoint::Checkpoints;

use super::fs::{Blob, FileSystem, Mount};
use super::protocol::{Request, SERVE, SERVE_TWICE};
use super::recorder::{Ending, Recorder};
use super::wasi::{self, Host, StoreData};
use super::{Error, GivenFiles, Settings};
use crate::limits::Limits;
use cache::{Cache, Key};
use checkpoint::{Checkpoint, PageHashes};
use engine::{Pool, Semaphore};
use instance::Instance;

/// Raise it when the host changes the shape of the compiled interpreter. That takes minutes to make for a large one.
const CODE_FORMAT: u32 = 1;

/// Raise it when the host changes what a snapshot captures, such as an answer given at start-up.
const SNAPSHOT_FORMAT: u32 = 1;

/// The disk that may go to snapshots with wheels in them, and to bytecode.
const LAYER_BYTES: u64 = 2 << 30;
const BYTECODE_BYTES: u64 = 512 << 20;

/// A build of CPython as a WASI reactor, with the files that it needs.
pub struct Distribution {
    /// Such as `3.13.5`.
    pub python: &'static str,
    pub compressed_wasm: Blob,
    pub wasm_hash: u128,
    pub mounts: Vec<Mount>,
    pub mounts_hash: u128,
}

/// One step from a snapshot to the next.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    /// What to tell the user while it runs.
    pub step: &'a str,
    /// Python that runs in the harness's namespace. What it does to memory is kept; what it does to files is not.
    pub setup: &'a str,
}

/// The interpreter's memory, between two calls.
#[derive(Clone)]
pub struct Snapshot {
    memory: Module,
    key: Key,
    /// The files that it has beside the distribution's.
    mounts: Vec<Mount>,
    /// Worked out for its first checkpoint.
    pages: Arc<OnceLock<PageHashes>>,
}

pub struct Runtime {
    pool: Pool,
    cache: Cache,
    pub distribution: Distribution,
    /// Stands for the engine and the interpreter.
    key: Key,
    code: Module,
    linker: Linker<StoreData>,
}

impl Runtime {
    pub fn open(distribution: Distribution, settings: &Settings, progress: &dyn Fn(&str)) -> Result<Self, Error> {
        let pool = Pool::new(settings.max_instances)?;
        let engine = pool.engine();
        let cache = Cache::new(settings.cache.clone());
        let key = Key::of((CODE_FORMAT, engine.precompile_compatibility_hash(), distribution.wasm_hash));
        let code = cache.module(engine, key, progress, || {
            let wasm = distribution.split()?.code;
            AddressLimit::of_this_process().map_or(Ok(()), |limit| limit.check_for_compiling(wasm.len()))?;
            progress("compiling the interpreter");
            Ok(Module::new(engine, wasm)?)
        })?;
        let linker = wasi::linker(engine)?;
        Ok(Self { pool, cache, distribution, key, code, linker })
    }

    pub fn cache_fault(&self) -> Option<&str> {
        self.cache.fault()
    }

    /// Lets a test start with no snapshots, without the seconds that it takes to compile the interpreter.
    #[cfg(test)]
    pub fn move_cache(&mut self, folder: &std::path::Path) {
        self.cache = Cache::new(Some(folder.to_owned()));
    }

    /// The snapshot that results from `layers`, in order. Only those that are not in the cache are run.
    pub fn snapshot(&self, layers: &[Layer], progress: &dyn Fn(&str)) -> Result<Snapshot, Error> {
        let engine = self.pool.engine();
        let setups: Vec<_> = layers.iter().map(|layer| layer.setup).collect();
        let build = (SNAPSHOT_FORMAT, env!("CARGO_PKG_VERSION"));
        let key = Key::of((self.key, build, self.distribution.mounts_hash, setups));
        let memory = match layers.split_last() {
            None => Module::new(engine, self.distribution.split()?.memory)?,
            Some((top, below)) => self.cache.module(engine, key, progress, || {
                let base = self.snapshot(below, progress)?;
                progress(top.step);
                self.apply(top, &base, below.is_empty(), &Limits::OWN_WORK)
            })?,
        };
        Ok(Snapshot { memory, key, mounts: Vec::new(), pages: Arc::default() })
    }

    /// `base` with more files, and after a layer that may run their code. It is kept on disk if it has a `name`, which
    /// must then stand for the contents of the files.
    pub fn extend(
        &self,
        base: &Snapshot,
        mounts: &[Mount],
        layer: &Layer,
        name: Option<&str>,
        limits: &Limits,
    ) -> Result<Snapshot, Error> {
        let key = Key::of((base.key, name, layer.setup));
        let base = Snapshot { mounts: mounts.to_vec(), key, ..base.clone() };
        let cache = name.map_or(Cache::new(None), |_| self.cache.section("layers", LAYER_BYTES));
        let memory = cache.module(self.pool.engine(), key, &|_| (), || {
            self.bytecode_cache().prune();
            self.apply(layer, &base, false, limits)
        })?;
        Ok(Snapshot { memory, pages: Arc::default(), ..base })
    }

    /// Runs a layer's set-up on `base`, and gives the resulting memory.
    fn apply(&self, layer: &Layer, base: &Snapshot, first: bool, limits: &Limits) -> Result<Module, Error> {
        let mut instance = self.instantiate(&self.pool.permits, base, self.host(base, None, limits), limits)?;
        if first {
            instance.initialize()?;
        }
        let ending = instance.turn(layer.setup);
        instance.check()?;
        match ending {
            Ending::Returned => Ok(Module::new(self.pool.engine(), split::memory_module(instance.memory()))?),
            ending => {
                let mut recorder = instance.finish(ending.clone());
                let answer = recorder.answer.take().unwrap_or_default();
                let output = format!("{ending:?}\n{}", recorder.into_trace().stderr);
                Err(Error::Setup { step: layer.step.to_owned(), output, answer })
            }
        }
    }

    pub fn seat_apart(&self, snapshots: [&Snapshot; 2]) -> Result<(), Error> {
        Ok(self.pool.seat_apart(snapshots.map(|it| &it.memory))?)
    }

    /// Has the harness carry out one request in a fresh instance.
    pub fn serve(
        &self,
        snapshot: &Snapshot,
        request: &Request,
        checkpoints: &Checkpoints,
        limits: &Limits,
    ) -> Result<Recorder, Error> {
        let Some(drivers) = request.second_message().filter(|_| request.has_a_driver()) else {
            return self.serve_in_one_turn(&self.pool.permits, snapshot, request, limits);
        };
        let (mut instance, mut ending) = self.up_to_the_drivers(snapshot, request, checkpoints, limits)?;
        if ending == Ending::Returned {
            instance.host().post(drivers);
            ending = instance.turn(SERVE);
        }
        instance.check()?;
        Ok(instance.finish(ending))
    }

    /// An instance that has run a job's prefix and snippet, or is as if it had, and how that ended.
    fn up_to_the_drivers(
        &self,
        snapshot: &Snapshot,
        request: &Request,
        checkpoints: &Checkpoints,
        limits: &Limits,
    ) -> Result<(Instance<'_>, Ending), Error> {
        let message = request.first_message();
        let key = Key::of((snapshot.key, &message, limits.memory_mib));
        if let Some(checkpoint) = checkpoints.get(key).filter(|it| it.fuel < limits.fuel) {
            let mut instance = self.instantiate(&self.pool.permits, snapshot, checkpoint.host.clone(), limits)?;
            checkpoint.restore(&mut instance)?;
            return Ok((instance, Ending::Returned));
        }
        let host = self.host(snapshot, Some(request), limits);
        let mut instance = self.instantiate(&self.pool.permits, snapshot, host, limits)?;
        let is_due = checkpoints.is_due(key, instance.memory().len());
        let before = is_due.then(|| snapshot.pages.get_or_init(|| PageHashes::of(instance.memory())));
        instance.host().post(message);
        let ending = instance.turn(SERVE);
        if ending == Ending::Returned {
            match before.and_then(|before| Checkpoint::take(&mut instance, before)) {
                Some(checkpoint) => checkpoints.keep(key, checkpoint),
                None => checkpoints.note_cost(key, instance.fuel_used()),
            }
        }
        Ok((instance, ending))
    }

    fn serve_in_one_turn(
        &self,
        permits: &Semaphore,
        snapshot: &Snapshot,
        request: &Request,
        limits: &Limits,
    ) -> Result<Recorder, Error> {
        let mut instance = self.instantiate(permits, snapshot, self.host(snapshot, Some(request), limits), limits)?;
        let second = request.second_message();
        let serve = if second.is_some() { SERVE_TWICE } else { SERVE };
        instance.host().post([request.first_message(), second.unwrap_or_default()].concat());
        let ending = instance.turn(serve);
        instance.check()?;
        Ok(instance.finish(ending))
    }

    /// The contents of a `.pyc` file, or nothing for source that does not compile. A run may be waiting for it.
    pub fn bytecode(&self, snapshot: &Snapshot, source: &[u8]) -> Result<Vec<u8>, Error> {
        self.bytecode_cache().bytes(Key::of((self.distribution.wasm_hash, source)), || {
            let (request, limits) = (Request::Bytecode { source }, Limits::for_compiling(source));
            Ok(self.serve_in_one_turn(&self.pool.spare, snapshot, &request, &limits)?.answer.unwrap_or_default())
        })
    }

    fn bytecode_cache(&self) -> Cache {
        self.cache.section("bytecode", BYTECODE_BYTES)
    }

    fn host(&self, snapshot: &Snapshot, request: Option<&Request>, limits: &Limits) -> Host {
        let mounts = self.distribution.mounts.iter().chain(&snapshot.mounts);
        let files = FileSystem::new(mounts, request.and_then(Request::snippet), limits);
        Host::new(files.with(request.map_or(GivenFiles::NONE, Request::files)), request, limits)
    }

    fn instantiate<'a>(
        &self,
        permits: &'a Semaphore,
        snapshot: &Snapshot,
        host: Host,
        limits: &Limits,
    ) -> Result<Instance<'a>, Error> {
        let permit = permits.take();
        self.pool.clear_a_slot_if_due(&permit)?;
        Ok(Instance::new(permit, &self.linker, &self.code, &snapshot.memory, host, limits)?)
    }
}

impl Distribution {
    fn split(&self) -> Result<split::Halves, Error> {
        let unusable = |error: &dyn std::error::Error| Error::Interpreter(error.to_string());
        let compressed = self.compressed_wasm.bytes().map_err(|error| unusable(error))?;
        split::split(&zstd::decode_all(compressed).map_err(|error| unusable(&error))?).map_err(|error| unusable(&error))
    }
}
