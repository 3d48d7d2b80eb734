//! The compiled interpreter, its snapshots, and instances of the two together.
//!
//! Code is compiled once and imports its memory. A snapshot is a second module that holds no code and exports a
//! memory image, so making one takes no compiler, and they can be stacked.

mod cache;
mod engine;
mod instance;
mod split;

use wasmtime::{Linker, Module};

pub use cache::default_folder as default_cache_folder;

use super::fs::{FileSystem, Mount};
use super::protocol::{Request, SERVE};
use super::recorder::{Ending, Recorder};
use super::wasi::{self, Host};
use super::{Error, GivenFiles, Limits, Settings};
use cache::{Cache, Key};
use engine::Pool;
use instance::Instance;

/// Raise it when the host changes what a snapshot captures: the shape of the modules, or an answer given at start-up.
const SNAPSHOT_FORMAT: u32 = 1;

/// A build of CPython as a WASI reactor, with the files that it needs.
pub struct Distribution {
    pub compressed_wasm: &'static [u8],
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
pub struct Snapshot(Module);

pub struct Runtime {
    pool: Pool,
    cache: Cache,
    distribution: Distribution,
    /// Stands for the engine and the interpreter.
    key: Key,
    code: Module,
    linker: Linker<Host>,
}

impl Runtime {
    pub fn open(distribution: Distribution, settings: &Settings, progress: &dyn Fn(&str)) -> Result<Self, Error> {
        let pool = Pool::new(settings.slots)?;
        let engine = pool.engine();
        let cache = Cache::new(settings.cache.clone());
        let key = Key::of((SNAPSHOT_FORMAT, engine.precompile_compatibility_hash(), distribution.compressed_wasm));
        let code = cache.module(engine, key, progress, || {
            progress("compiling the interpreter");
            Ok(Module::new(engine, distribution.split()?.code)?)
        })?;
        let linker = wasi::linker(engine)?;
        Ok(Self { pool, cache, distribution, key, code, linker })
    }

    /// Lets a test start with no snapshots, without the seconds that it takes to compile the interpreter.
    #[cfg(test)]
    pub fn move_cache(&mut self, folder: &std::path::Path) {
        self.cache = Cache::new(Some(folder.to_owned()));
    }

    /// The snapshot that results from `layers`, in order. Only those that are not in the cache are run.
    pub fn snapshot(&self, layers: &[Layer], progress: &dyn Fn(&str)) -> Result<Snapshot, Error> {
        let engine = self.pool.engine();
        let Some((top, below)) = layers.split_last() else {
            return Ok(Snapshot(Module::new(engine, self.distribution.split()?.memory)?));
        };
        let build = || {
            let base = self.snapshot(below, progress)?;
            progress(top.step);
            Ok(Module::new(engine, self.apply(top, &base, below.is_empty())?)?)
        };
        let setups: Vec<_> = layers.iter().map(|layer| layer.setup).collect();
        let key = Key::of((self.key, env!("CARGO_PKG_VERSION"), self.distribution.mounts_hash, setups));
        self.cache.module(engine, key, progress, build).map(Snapshot)
    }

    /// Runs a layer's set-up on `base`, and gives the resulting memory as a module.
    fn apply(&self, layer: &Layer, base: &Snapshot, first: bool) -> Result<Vec<u8>, Error> {
        let mut instance = self.instantiate(base, None, &Limits::OWN_WORK)?;
        if first {
            instance.initialize()?;
        }
        match instance.turn(layer.setup) {
            Ending::Returned => Ok(split::memory_module(instance.memory())),
            ending => {
                let output = format!("{ending:?}\n{}", instance.finish(ending.clone()).into_trace().stderr);
                Err(Error::Setup { step: layer.step.to_owned(), output })
            }
        }
    }

    /// Has the harness carry out one request in a fresh instance.
    pub fn serve(&self, snapshot: &Snapshot, request: &Request, limits: &Limits) -> Result<Recorder, Error> {
        let mut instance = self.instantiate(snapshot, Some(request), limits)?;
        let ending = instance.turn(SERVE);
        Ok(instance.finish(ending))
    }

    fn instantiate(
        &self,
        snapshot: &Snapshot,
        request: Option<&Request>,
        limits: &Limits,
    ) -> Result<Instance<'_>, Error> {
        let files = FileSystem::new(&self.distribution.mounts, request.and_then(Request::snippet), limits);
        let files = files.with(request.map_or(GivenFiles::NONE, Request::files));
        let host = Host::new(files, request, limits);
        Ok(Instance::new(self.pool.slot(), &self.linker, &self.code, &snapshot.0, host, limits)?)
    }
}

impl Distribution {
    fn split(&self) -> Result<split::Halves, Error> {
        let wasm = zstd::decode_all(self.compressed_wasm).map_err(|error| Error::Interpreter(error.to_string()))?;
        split::split(&wasm).map_err(|error| Error::Interpreter(error.to_string()))
    }
}
