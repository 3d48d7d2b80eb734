//! Keeps compiled modules on disk. Any trouble with the disk only costs time.
//!
//! An entry is a serialized module followed by a checksum of its key and its bytes. Entries appear by renaming and
//! are never changed. The checksum guards against damage: whoever can write to the folder is trusted.

use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use wasmtime::{Engine, Module};
use xxhash_rust::xxh3::Xxh3;

use crate::home::{self, Readers};
use crate::sandbox::Error;

const CHECKSUM_BYTES: usize = 16;
const MINUTE: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// An entry that no build has used for this long is removed when another is added.
const STALE_AFTER: Duration = DAY.saturating_mul(14);

/// So are those that were used longest ago, beyond this many bytes. Each upgrade leaves a set of snapshots behind.
const ROOM: u64 = 1 << 30;

/// `sandbox` under `PARTEX_HOME`, or under partex's folder in the platform's cache.
pub fn default_folder() -> Option<PathBuf> {
    Some(home::folder()?.join("sandbox"))
}

/// A hash of everything that an entry depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u128);

impl Key {
    pub fn of(inputs: impl Hash) -> Self {
        let mut hasher = Xxh3::new();
        inputs.hash(&mut hasher);
        Self(hasher.digest128())
    }
}

#[derive(Clone)]
pub struct Cache {
    folder: Option<PathBuf>,
    room: u64,
    /// Why a module could not be stored. Its sections share it.
    fault: Arc<OnceLock<String>>,
}

impl Cache {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, room: ROOM, fault: Arc::default() }
    }

    /// A cache in a folder within this one, from which the oldest entries go once there are `room` bytes.
    pub fn section(&self, name: &str, room: u64) -> Self {
        Self { folder: self.folder.as_ref().map(|folder| folder.join(name)), room, ..self.clone() }
    }

    pub fn fault(&self) -> Option<&str> {
        self.fault.get().map(String::as_str)
    }

    pub fn prune(&self) {
        _ = self.folder.as_ref().map(|folder| prune(folder, self.room));
    }

    /// Loads the bytes under `key`, or makes and stores them. They are too many and too cheap to lock or prune for.
    /// They may come from a project's code, so no other user can read them.
    pub fn bytes(&self, key: Key, make: impl FnOnce() -> Result<Vec<u8>, Error>) -> Result<Vec<u8>, Error> {
        let Some(folder) = &self.folder else { return make() };
        let entry = CachedFiles { folder, key };
        entry.read().or_else(|_| {
            let bytes = make()?;
            _ = home::write_whole(&entry.path("bytes"), Readers::Owner, |file| entry.write(file, &bytes));
            Ok(bytes)
        })
    }

    /// Loads the module under `key`, or builds and stores it.
    pub fn module(
        &self,
        engine: &Engine,
        key: Key,
        progress: &dyn Fn(&str),
        build: impl FnOnce() -> Result<Module, Error>,
    ) -> Result<Module, Error> {
        let Some(folder) = &self.folder else { return build() };
        let entry = CachedFiles { folder, key };
        if let Ok(module) = entry.load(engine) {
            return Ok(module);
        }
        // The lock only saves work: without it, two builders would each put a whole entry in place.
        let _lock = entry.lock(progress);
        let unloadable = match entry.load(engine) {
            Ok(module) => return Ok(module),
            Err(error) => error,
        };
        let module = build()?;
        self.prune();
        // The stored copy is preferred because its pages are shared between processes.
        Ok(entry.store(&module).and_then(|()| entry.load(engine)).unwrap_or_else(|error| {
            let is_absent =
                unloadable.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::NotFound);
            let found =
                if is_absent { "lacks an entry".to_owned() } else { format!("has an unusable entry ({unloadable})") };
            let cause = error.downcast_ref::<io::Error>().map_or_else(|| error.to_string(), |it| it.kind().to_string());
            _ = self.fault.set(format!("the cache {} {found}, and cannot be written to ({cause})", folder.display()));
            module
        }))
    }
}

struct CachedFiles<'a> {
    folder: &'a Path,
    key: Key,
}

impl CachedFiles<'_> {
    fn path(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("{:032x}.{extension}", self.key.0))
    }

    fn checksum(&self, bytes: impl Read) -> io::Result<[u8; CHECKSUM_BYTES]> {
        let mut hasher = Xxh3::new();
        self.key.hash(&mut hasher);
        io::copy(&mut BufReader::with_capacity(128 << 10, bytes), &mut hasher)?;
        Ok(hasher.digest128().to_le_bytes())
    }

    /// The file, if it is whole, and the length of what comes before its checksum.
    fn open(&self, extension: &str) -> wasmtime::Result<(File, u64)> {
        let mut file = File::open(self.path(extension))?;
        let metadata = file.metadata()?;
        let length = metadata.len().saturating_sub(CHECKSUM_BYTES as u64);
        let actual = self.checksum((&file).take(length))?;
        let mut expected = [0; CHECKSUM_BYTES];
        file.read_exact(&mut expected)?;
        wasmtime::ensure!(actual == expected, "the entry is damaged");
        if age(&metadata) > MINUTE {
            _ = file.set_modified(SystemTime::now());
        }
        Ok((file, length))
    }

    fn read(&self) -> wasmtime::Result<Vec<u8>> {
        let (mut file, length) = self.open("bytes")?;
        let mut bytes = Vec::new();
        file.rewind()?;
        file.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn load(&self, engine: &Engine) -> wasmtime::Result<Module> {
        let (file, _) = self.open("cwasm")?;
        // SAFETY: this maps the file as native code. The checksum, read through this same handle, shows that it is
        // what `store` wrote for this key, and partex never writes to an entry once it is in place.
        unsafe { Module::deserialize_open_file(engine, file) }
    }

    fn store(&self, module: &Module) -> wasmtime::Result<()> {
        let bytes = module.serialize()?;
        Ok(home::write_whole(&self.path("cwasm"), Readers::All, |file| self.write(file, &bytes))?)
    }

    fn write(&self, mut file: &File, bytes: &[u8]) -> io::Result<()> {
        file.write_all(bytes)?;
        file.write_all(&self.checksum(bytes)?)
    }

    fn lock(&self, progress: &dyn Fn(&str)) -> io::Result<File> {
        fs::create_dir_all(self.folder)?;
        let file = File::create(self.path("lock"))?;
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            progress("waiting for another partex to finish its first start");
            file.lock()?;
        }
        Ok(file)
    }
}

fn age(metadata: &fs::Metadata) -> Duration {
    metadata.modified().ok().and_then(|modified| modified.elapsed().ok()).unwrap_or_default()
}

fn prune(folder: &Path, room: u64) -> io::Result<()> {
    let entries = fs::read_dir(folder)?.flatten().filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)));
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by_cached_key(|(_, metadata)| age(metadata));
    let mut used = 0;
    for (path, metadata) in entries {
        used += metadata.len();
        let kept_for = match path.extension().and_then(|extension| extension.to_str()) {
            Some("cwasm" | "bytes") if used > room => Duration::ZERO,
            Some("cwasm" | "bytes") => STALE_AFTER,
            Some("lock" | "partial") => DAY,
            _ => continue,
        };
        if age(&metadata) >= kept_for {
            _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::sandbox::runtime::split::{MEMORY, memory_module};

    /// Asks for a small module, and says whether it had to be built.
    fn builds(folder: &Path, name: &str) -> bool {
        let engine = Engine::default();
        let mut built = false;
        let build = || {
            built = true;
            Ok(Module::new(&engine, memory_module(&vec![1; 1 << 16]))?)
        };
        let module = Cache::new(Some(folder.to_owned())).module(&engine, Key::of(name), &|_| (), build).unwrap();
        assert!(module.get_export(MEMORY).is_some());
        built
    }

    fn path(folder: &Path, name: &str) -> PathBuf {
        CachedFiles { folder, key: Key::of(name) }.path("cwasm")
    }

    #[test]
    fn a_damaged_entry_is_rebuilt() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        assert!(builds(folder, "a") && !builds(folder, "a"));
        let damages: [fn(&mut Vec<u8>); 4] =
            [|bytes| bytes[1 << 15] ^= 1, |bytes| bytes.truncate(1 << 15), |bytes| bytes.push(0), Vec::clear];
        for damage in damages {
            let mut bytes = fs::read(path(folder, "a")).unwrap();
            damage(&mut bytes);
            fs::write(path(folder, "a"), bytes).unwrap();
            assert!(builds(folder, "a") && !builds(folder, "a"));
        }
        fs::copy(path(folder, "a"), path(folder, "b")).unwrap();
        assert!(builds(folder, "b"), "an entry under another's name was loaded");
    }

    #[test]
    fn a_folder_that_cannot_be_made_only_costs_time() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let folder = file.path().join("cache");
        assert!(builds(&folder, "a") && builds(&folder, "a"));
    }

    #[test]
    fn first_starts_at_once_build_once() {
        let folder = tempfile::tempdir().unwrap();
        let count = AtomicUsize::new(0);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| count.fetch_add(builds(folder.path(), "a").into(), Ordering::Relaxed));
            }
        });
        assert_eq!(count.into_inner(), 1);
    }

    #[test]
    fn bytes_are_made_again_when_damaged_or_crowded_out() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(Some(folder.path().to_owned())).section("small", 10);
        let get = |made: u8| cache.bytes(Key::of("a"), || Ok(vec![made])).unwrap()[0];
        assert_eq!([get(1), get(2)], [1, 1]);
        fs::write(path(&folder.path().join("small"), "a").with_extension("bytes"), [1; 17]).unwrap();
        assert_eq!([get(3), get(4)], [3, 3]);
        cache.prune();
        assert_eq!(get(5), 5);
    }

    #[test]
    fn only_unused_entries_are_pruned() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        assert!(builds(folder, "used") && builds(folder, "unused"));
        for name in ["used", "unused"] {
            let file = File::options().write(true).open(path(folder, name)).unwrap();
            file.set_modified(SystemTime::now() - STALE_AFTER - DAY).unwrap();
        }
        assert!(!builds(folder, "used") && builds(folder, "new"));
        assert!(path(folder, "used").exists() && !path(folder, "unused").exists());
    }
}
