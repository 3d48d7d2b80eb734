//! Sandboxes with more than the standard library: the science interpreter, and layers of wheels and projects.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_128;

use super::fs::{Blob, File, Mount, Tree};
use super::protocol::Request;
use super::runtime::Layer;
use super::{Error, Sandbox, Settings, assets};
use crate::limits::Limits;
use crate::python::{Literal, lineage};
use crate::supervision::Deadline;

/// `guest/_partex/libraries.py` knows these too.
const WHEELS: &str = "/usr/local/lib/site-packages";
const PROJECT: &str = "/usr/local/lib/project";

/// Its interpreter expects a zip file here. A folder serves as well, and spares the guest the unpacking.
const SCIENCE_LIBRARY: &str = "/usr/local/lib/python315.zip";
/// Printing a table takes about ten times the fuel of a small program, and laying out a figure more.
const SCIENCE_FUEL_SCALE: u64 = 10;

const ON_THE_DECOY: &str = "\nfrom _partex import decoy; decoy.install(for_a_package=True)";

/// After this many modules have stopped a layer, it is made with none loaded.
const MOST_FATAL: usize = 3;

/// The science runtime's files.
pub struct Interpreter {
    pub python: &'static str,
    /// Stands for the contents of the two below.
    pub id: &'static str,
    pub compressed_wasm: Blob,
    pub library: Tree,
}

/// Read-only files to import from.
pub struct Libraries {
    pub project: Vec<File>,
    pub wheels: Vec<File>,
    /// Stands for their contents, if they will be the same another day. The snapshot is then kept on disk.
    pub lasting_name: Option<String>,
    /// The modules that runs should not have to load.
    pub preloaded: BTreeSet<String>,
    /// The project's modules that get a stand-in for what they cannot import, except on these lines.
    pub fallbacks: BTreeMap<String, Vec<RangeInclusive<u32>>>,
    /// Python for the harness to run before it loads those.
    pub preamble: String,
    /// Whether the project is a package under inspection. It is then loaded on the decoy machine, and is writable.
    pub is_suspect: bool,
}

/// What to find out about the libraries in a sandbox, by dotted name.
#[derive(Default, Serialize)]
pub struct Questions {
    /// Modules to import, in order.
    pub modules: Vec<String>,
    /// Modules and classes whose members to list.
    pub listed: BTreeSet<String>,
    /// Ways into the modules, such as `numpy.linalg.det` or `flask.Flask().route`.
    pub routes: BTreeSet<String>,
}

/// The answers. They come from a guest that has run the libraries' code, and are only advice.
#[derive(Default, Deserialize)]
pub struct Introspection {
    /// Those that were imported, and their packages.
    pub modules: BTreeSet<String>,
    /// Those that are there and could not be, with the reason.
    pub failures: BTreeMap<String, String>,
    /// What the project imports and has a stand-in for. One that is there has the reason why it does not import.
    pub replaced: BTreeMap<String, Option<String>>,
    pub members: BTreeMap<String, BTreeSet<String>>,
    /// The routes that end in a name that their module lacks.
    pub missing: BTreeSet<String>,
    /// For routes to something callable, the names of its positional parameters.
    pub parameters: BTreeMap<String, Vec<String>>,
}

impl Sandbox {
    pub fn open_science(
        interpreter: Interpreter,
        settings: &Settings,
        progress: &(dyn Fn(&str) + Sync),
    ) -> Result<Self, Error> {
        let Interpreter { python, id, compressed_wasm, library } = interpreter;
        let library = Mount::read_only(SCIENCE_LIBRARY, library);
        let distribution =
            assets::distribution(python, compressed_wasm, xxh3_128(id.as_bytes()), library, id.as_bytes());
        Ok(Self {
            fuel_scale: SCIENCE_FUEL_SCALE,
            ..Self::start(distribution, &assets::SCIENCE_LAYERS, settings, progress)?
        })
    }

    /// Its version of Python, such as `3.13.5`.
    pub fn python(&self) -> &'static str {
        self.runtime.distribution.python
    }

    /// A sandbox like this one that can import from `libraries`, and the modules whose import ends the interpreter or
    /// never ends at all.
    pub fn with_libraries(&self, libraries: Libraries) -> Result<(Self, BTreeSet<String>), Error> {
        let Libraries { project, wheels, lasting_name, preloaded, fallbacks, mut preamble, is_suspect } = libraries;
        preamble.extend(is_suspect.then_some(ON_THE_DECOY));
        let pairs = |blocks: Vec<_>| blocks.into_iter().map(RangeInclusive::into_inner).collect::<Vec<_>>();
        let fallbacks = json!(BTreeMap::from_iter(fallbacks.into_iter().map(|(name, blocks)| (name, pairs(blocks)))));
        let mounts = [(PROJECT, project), (WHEELS, wheels)].map(|(path, files)| {
            // What it compiles is kept for later searches, which have other deadlines.
            let compiler = self.until(&Deadline::NEVER);
            let tree = Tree::lazy(move || Ok(compiler.with_bytecode(files)));
            Mount { path, tree, is_writable: is_suspect && path == PROJECT }
        });
        let (mut fatal, limits) = (BTreeSet::new(), Limits { deadline: self.deadline.clone(), ..Limits::IMPORTING });
        loop {
            let is_safe = |name: &&String| fatal.len() < MOST_FATAL && lineage(name).all(|it| !fatal.contains(it));
            let names = Literal::List(preloaded.iter().filter(is_safe).map(|name| name.as_str().into()).collect());
            let setup = &format!("{preamble}\npreload({names}, {fallbacks})\nsettle()");
            let layer = Layer { step: "loading libraries", setup };
            match self.runtime.extend(&self.snapshot, &mounts, &layer, lasting_name.as_deref(), &limits) {
                Ok(snapshot) => return Ok((Self { snapshot, ..self.clone() }, fatal)),
                Err(_) if self.deadline.has_passed() => return Err(Error::Deadline),
                Err(Error::Setup { answer, .. }) if names.is_truthy() => {
                    // The guest names each module before it loads it, but what it says cannot be relied on.
                    match preloaded.iter().filter(is_safe).find(|name| name.as_bytes() == answer) {
                        Some(culprit) => _ = fatal.insert(culprit.clone()),
                        None => fatal.clone_from(&preloaded),
                    }
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Makes it faster for runs to alternate between this sandbox and another of its interpreter.
    pub fn prepare_to_alternate_with(&self, other: &Self) -> Result<(), Error> {
        self.runtime.seat_apart([&self.snapshot, &other.snapshot])
    }

    /// Puts a `.pyc` file beside each module, to be compiled in an instance of its own when it is first read. So a run
    /// burns the same fuel whatever the cache holds, and modules that nothing imports are never compiled.
    fn with_bytecode(&self, files: Vec<File>) -> Vec<File> {
        let tag: String = self.python().split('.').take(2).collect();
        let compiled = files.iter().filter_map(|(path, source)| {
            let stem = str::from_utf8(path).ok()?.strip_suffix(".py")?;
            let (folder, name) = stem.split_at(stem.rfind('/').map_or(0, |slash| slash + 1));
            let (compiler, source) = (self.clone(), source.clone());
            let bytecode = Blob::lazy(move || {
                let source = source.bytes().map_err(|error| io::Error::other(error.to_string()))?;
                compiler.runtime.bytecode(&compiler.snapshot, source).map_err(io::Error::other)
            });
            Some((format!("{folder}__pycache__/{name}.cpython-{tag}.pyc").into_bytes(), bytecode))
        });
        // One that a package brings along comes later, and so is the one that stays.
        [compiled.collect(), files].concat()
    }

    /// Libraries that wreck the harness give no answers.
    pub fn introspect(&self, questions: &Questions) -> Result<Option<Introspection>, Error> {
        let request = Request::Introspection { questions: &json!(questions).to_string() };
        let answer = self.serve_in_time(&request, Limits::IMPORTING)?.answer;
        Ok(answer.and_then(|answer| serde_json::from_slice(&answer).ok()))
    }
}
