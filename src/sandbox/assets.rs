//! The interpreter, its library and the harness, all embedded in the binary.

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::fs::{Blob, Mount, Tree};
use super::runtime::{Distribution, Layer};

macro_rules! embedded {
    ($($path:expr),+) => {
        concat!(env!("CARGO_MANIFEST_DIR"), "/python-wasm/", $($path),+)
    };
}

macro_rules! harness {
    ($($path:literal),+ $(,)?) => {
        &[$(($path, include_str!(embedded!("guest/_partex/", $path)))),+]
    };
}

static INTERPRETER: &[u8] = include_bytes!(embedded!("dist/python.wasm.zst"));
static STDLIB: &[u8] = include_bytes!(embedded!("dist/stdlib.tar.zst"));
static ZONEINFO: &[u8] = include_bytes!(embedded!("dist/zoneinfo.tar.zst"));

static HARNESS: &[(&str, &str)] = harness![
    "__init__.py",
    "accounts.py",
    "adapters/__init__.py",
    "adapters/concurrency.py",
    "adapters/files.py",
    "adapters/misc.py",
    "adapters/network.py",
    "adapters/pools.py",
    "adapters/processes.py",
    "adapters/screens.py",
    "autopsy.py",
    "behaviour/__init__.py",
    "behaviour/call_log.py",
    "behaviour/given.py",
    "behaviour/likeness.py",
    "behaviour/notices.py",
    "behaviour/sharing.py",
    "calls.py",
    "channel.py",
    "checks.py",
    "conditions.py",
    "counters.py",
    "decoy/__init__.py",
    "decoy/adoption.py",
    "decoy/branches.py",
    "decoy/building.py",
    "decoy/bytecode.py",
    "decoy/clock.py",
    "decoy/constants.py",
    "decoy/disguises.py",
    "decoy/entries.py",
    "decoy/evaluation.py",
    "decoy/files.py",
    "decoy/functions.py",
    "decoy/leads.py",
    "decoy/machine.py",
    "decoy/modules.py",
    "decoy/network.py",
    "decoy/planting.py",
    "decoy/processes.py",
    "decoy/remarks.py",
    "decoy/secrets.py",
    "decoy/unknown.py",
    "dependencies.py",
    "describe.py",
    "effects.py",
    "failure.py",
    "figures.py",
    "harness.py",
    "hazards.py",
    "imports.py",
    "inert.py",
    "instrument.py",
    "libraries.py",
    "observe.py",
    "origins.py",
    "other_machine.py",
    "outside.py",
    "portray.py",
    "recording.py",
    "routes.py",
    "scheduler.py",
    "seen.py",
    "sites.py",
    "spelling.py",
    "stand_ins.py",
    "subject.py",
    "surroundings.py",
    "substitutes/_multiprocessing.py",
    "substitutes/_posixsubprocess.py",
    "substitutes/grp.py",
    "substitutes/pwd.py",
    "substitutes/ssl.py",
    "tables.py",
    "trees.py",
    "uploads.py",
    "values.py",
    "world.py",
];

/// The snapshot that runs start from.
pub static LAYERS: [Layer; 2] = [
    Layer { step: "starting Python", setup: include_str!(embedded!("guest/boot.py")) },
    Layer { step: "loading the standard library", setup: include_str!(embedded!("guest/common.py")) },
];

/// The same for the science runtime.
pub static SCIENCE_LAYERS: [Layer; 4] = [
    Layer { step: "starting the interpreter", setup: include_str!(embedded!("guest/adopt.py")) },
    LAYERS[0],
    LAYERS[1],
    Layer { step: "loading numpy, pandas and the other packages", setup: include_str!(embedded!("guest/science.py")) },
];

/// CPython 3.13 with its standard library.
pub fn core() -> Distribution {
    let library = Mount::read_only("/usr/local/lib/python3.13", Tree::from_archive(STDLIB));
    distribution("3.13.5", Blob::lazy(|| Ok(INTERPRETER.to_vec())), xxh3_128(INTERPRETER), library, STDLIB)
}

/// An interpreter and its library, with what every one is given. `library_id` stands for the library's contents.
pub fn distribution(
    python: &'static str,
    compressed_wasm: Blob,
    wasm_hash: u128,
    library: Mount,
    library_id: &[u8],
) -> Distribution {
    let mut files = Xxh3::new();
    let harness = HARNESS.iter().flat_map(|(path, text)| [path.as_bytes(), text.as_bytes()]);
    for bytes in [library_id, ZONEINFO].into_iter().chain(harness) {
        files.update(bytes);
    }
    let mounts = vec![
        library,
        Mount::read_only("/usr/local/lib/partex/_partex", Tree::from_texts(HARNESS)),
        Mount::read_only("/usr/share/zoneinfo", Tree::from_archive(ZONEINFO)),
    ];
    Distribution { python, compressed_wasm, wasm_hash, mounts, mounts_hash: files.digest128() }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn every_file_of_the_harness_is_embedded() {
        let folder = Path::new(embedded!("guest/_partex"));
        for entry in ignore::Walk::new(folder) {
            let path = entry.unwrap().into_path();
            let embedded = super::HARNESS.iter().any(|(name, _)| folder.join(name) == path);
            assert!(embedded || path.extension().is_none_or(|extension| extension != "py"), "{}", path.display());
        }
    }
}
