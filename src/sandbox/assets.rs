//! The interpreter, its library and the harness, all embedded in the binary.

use xxhash_rust::xxh3::Xxh3;

use super::fs::{Mount, Tree};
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
    "adapters/__init__.py",
    "adapters/concurrency.py",
    "adapters/files.py",
    "adapters/misc.py",
    "adapters/network.py",
    "adapters/pools.py",
    "adapters/processes.py",
    "behaviour.py",
    "channel.py",
    "describe.py",
    "effects.py",
    "failure.py",
    "harness.py",
    "imports.py",
    "instrument.py",
    "observe.py",
    "outside.py",
    "portray.py",
    "probes.py",
    "recording.py",
    "scheduler.py",
    "sites.py",
    "substitutes/_multiprocessing.py",
    "substitutes/_posixsubprocess.py",
    "substitutes/grp.py",
    "substitutes/pwd.py",
    "substitutes/ssl.py",
    "values.py",
    "world.py",
];

/// The snapshot that runs start from.
pub static LAYERS: [Layer; 2] = [
    Layer { step: "starting Python", setup: include_str!(embedded!("guest/boot.py")) },
    Layer { step: "loading the standard library", setup: include_str!(embedded!("guest/common.py")) },
];

/// CPython 3.13 with its standard library.
pub fn core() -> Distribution {
    let mut files = Xxh3::new();
    let harness = HARNESS.iter().flat_map(|(path, text)| [path.as_bytes(), text.as_bytes()]);
    for bytes in [STDLIB, ZONEINFO].into_iter().chain(harness) {
        files.update(bytes);
    }
    Distribution {
        compressed_wasm: INTERPRETER,
        mounts: vec![
            Mount { path: "/usr/local/lib/python3.13", tree: Tree::from_archive(STDLIB) },
            Mount { path: "/usr/local/lib/partex/_partex", tree: Tree::from_texts(HARNESS) },
            Mount { path: "/usr/share/zoneinfo", tree: Tree::from_archive(ZONEINFO) },
        ],
        mounts_hash: files.digest128(),
    }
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
