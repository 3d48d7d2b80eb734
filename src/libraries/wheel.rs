//! One wheel: what it says of itself, and its files.
//!
//! A wheel is unpacked once, to `wheels/1/<its SHA-256>.zip`. That holds the files as they are installed, uncompressed,
//! and lets a result be replayed when the folder of wheels is gone.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use pep508_rs::pep440_rs::{Version, VersionSpecifiers};
use pep508_rs::{PackageName, Requirement};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::archive::{self, Archive, ArchiveMember, Refusal};
use super::{module_of, sha256};
use crate::sandbox::File;
use crate::{home, schema};

/// The last part is the version of the format.
const CACHE: &str = "wheels/1";

/// What is kept of a wheel is held in memory.
const MAX_KEPT_BYTES: u64 = 512 << 20;
const MAX_METADATA_BYTES: u64 = 16 << 20;

pub struct Wheel {
    path: PathBuf,
    pub file: String,
    pub name: PackageName,
    pub version: Version,
    pub python: Option<VersionSpecifiers>,
    pub requirements: Vec<Requirement>,
    pub modules: BTreeSet<String>,
    unpacked: OnceLock<Result<Arc<Unpacked>, Refusal>>,
}

pub struct Unpacked {
    pub id: schema::Wheel,
    pub modules: BTreeSet<String>,
    pub files: Vec<File>,
}

impl Wheel {
    pub fn open(path: &Path, file: &str) -> Result<Self, Refusal> {
        let (mut archive, entries) = Archive::open(path)?;
        let is_metadata =
            |it: &&ArchiveMember| it.name.strip_suffix(".dist-info/METADATA").is_some_and(|it| !it.contains('/'));
        let metadata = entries.iter().find(is_metadata).ok_or(Refusal::Malformed("it has no METADATA"))?;
        archive::check_size(std::slice::from_ref(metadata), MAX_METADATA_BYTES)?;
        let metadata = String::from_utf8_lossy(&archive.read(metadata)?).into_owned();
        let field = |wanted: &'static str| {
            let headers = metadata.lines().take_while(|line| !line.is_empty()).filter_map(|line| line.split_once(':'));
            headers.filter(move |(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.trim())
        };
        Ok(Self {
            path: path.to_owned(),
            file: file.to_owned(),
            name: field("Name").find_map(|it| it.parse().ok()).ok_or(Refusal::Malformed("it has no valid name"))?,
            version: field("Version")
                .find_map(|it| it.parse().ok())
                .ok_or(Refusal::Malformed("it has no valid version"))?,
            python: field("Requires-Python").find_map(|text| text.parse().ok()),
            requirements: field("Requires-Dist")
                .filter(|text| is_tame(text))
                .filter_map(|text| text.parse().ok())
                .collect(),
            modules: entries.iter().filter_map(|entry| module_of(installed_path(&entry.name)?)).collect(),
            unpacked: OnceLock::new(),
        })
    }

    pub fn unpack(&self) -> Result<Arc<Unpacked>, &Refusal> {
        let unpack = || {
            let id = schema::Wheel { file: self.file.clone(), sha256: sha256(&self.path)? };
            if let Some(cached) = Unpacked::cached(&id) {
                return Ok(cached.into());
            }
            let files = read(&self.path, installed_path)?;
            // Without the cache, the next start unpacks it again.
            _ = cache_path(&id).map(|path| store(&path, &files));
            Ok(Unpacked::new(id, files).into())
        };
        self.unpacked.get_or_init(unpack).as_ref().cloned()
    }
}

impl Unpacked {
    fn new(id: schema::Wheel, files: Vec<(String, Vec<u8>)>) -> Self {
        let modules = files.iter().filter_map(|(path, _)| module_of(path)).collect();
        Self { id, modules, files: files.into_iter().map(|(path, bytes)| (path.into(), bytes.into())).collect() }
    }

    /// The wheel with this hash, if it was unpacked before and is still whole.
    pub fn cached(id: &schema::Wheel) -> Option<Self> {
        Some(Self::new(id.clone(), read(&cache_path(id)?, |name| Some(name)).ok()?))
    }

    pub fn provides(&self, module: &str) -> bool {
        super::provides(&self.modules, module)
    }

    pub fn is_native(&self) -> bool {
        self.files.iter().any(|(path, _)| is_native(&String::from_utf8_lossy(path)))
    }
}

/// The parser of markers recurses on brackets, and its work can double with each clause.
fn is_tame(requirement: &str) -> bool {
    requirement.len() <= 512
}

fn is_native(path: &str) -> bool {
    [".so", ".pyd", ".dylib", ".dll", ".a"].iter().any(|extension| path.ends_with(extension)) || path.contains(".so.")
}

/// Where in `site-packages` an installer would put an entry, if there.
fn installed_path(name: &str) -> Option<&str> {
    match name.split_once('/') {
        _ if name.contains("__pycache__") => None,
        Some((top, rest)) if top.ends_with(".data") => rest.strip_prefix("purelib/").or(rest.strip_prefix("platlib/")),
        _ => Some(name),
    }
}

/// Native code is of no use in the sandbox, and most of the bulk. It is left empty, to show where it was.
fn read(path: &Path, place: impl Fn(&str) -> Option<&str>) -> Result<Vec<(String, Vec<u8>)>, Refusal> {
    let (mut archive, entries) = Archive::open(path)?;
    let (native, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| is_native(&entry.name));
    archive::check_size(&others, MAX_KEPT_BYTES)?;
    let mut files = std::collections::BTreeMap::new();
    files.extend(native.iter().filter_map(|entry| Some((place(&entry.name)?.to_owned(), Vec::new()))));
    for entry in &others {
        if let Some(path) = place(&entry.name) {
            files.insert(path.to_owned(), archive.read(entry)?);
        }
    }
    Ok(files.into_iter().collect())
}

/// The hash may come from a saved result, so it is checked before it becomes a path.
fn cache_path(id: &schema::Wheel) -> Option<PathBuf> {
    let is_hash = id.sha256.len() == 64 && id.sha256.bytes().all(|digit| digit.is_ascii_hexdigit());
    Some(home::folder().filter(|_| is_hash)?.join(CACHE).join(format!("{}.zip", id.sha256)))
}

fn store(path: &Path, files: &[(String, Vec<u8>)]) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let partial = tempfile::NamedTempFile::new_in(folder)?;
    let mut zip = ZipWriter::new(BufWriter::new(partial.as_file()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))?;
        zip.write_all(bytes)?;
    }
    zip.finish()?.flush()?;
    partial.persist(path)?;
    Ok(())
}
