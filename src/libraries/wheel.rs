//! One wheel, as a file or installed: what it says of itself, and its files.
//!
//! A wheel is unpacked once, to `wheels/1/<its SHA-256>.zip`. That holds the files as they are installed, uncompressed,
//! and lets a result be replayed when the folder of wheels is gone.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use pep508_rs::pep440_rs::{Version, VersionSpecifiers};
use pep508_rs::{PackageName, Requirement};

use super::archive::{self, Archive, ArchiveMember, Refusal};
use super::site::Distribution;
use super::{module_of, sha256, sha256_of_files, store};
use crate::analysis::Imports;
use crate::home::Readers;
use crate::sandbox::File;
use crate::schema;

/// The last part is the version of the format.
const CACHE: &str = "wheels/1";

/// What is kept of a wheel is held in memory.
pub const MAX_KEPT_BYTES: u64 = 512 << 20;
const MAX_METADATA_BYTES: u64 = 16 << 20;

/// Where a wheel's files are.
#[derive(Clone)]
pub enum Offer {
    Archive(PathBuf),
    Installed(Distribution),
}

pub struct Wheel {
    offer: Offer,
    pub file: String,
    pub name: PackageName,
    pub version: Version,
    pub python: Option<VersionSpecifiers>,
    pub requirements: Vec<Requirement>,
    pub modules: BTreeSet<String>,
    /// The groups and the names of the plug-ins that it offers.
    entry_points: BTreeSet<String>,
    unpacked: OnceLock<Result<Arc<Unpacked>, Refusal>>,
}

pub struct Unpacked {
    pub id: schema::Wheel,
    pub modules: BTreeSet<String>,
    pub files: Vec<File>,
}

/// What a wheel says of itself, without being unpacked.
struct Contents {
    metadata: String,
    entry_points: String,
    modules: BTreeSet<String>,
}

impl Offer {
    pub fn name(&self) -> String {
        match self {
            Self::Archive(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            Self::Installed(installed) => installed.name.clone(),
        }
    }

    fn contents(&self) -> Result<Contents, Refusal> {
        match self {
            Self::Archive(path) => {
                let (mut archive, entries) = Archive::open(path)?;
                let mut info = |file: &str| -> Result<Option<String>, Refusal> {
                    let is_it = |it: &&ArchiveMember| {
                        it.name.split_once('/').is_some_and(|(top, rest)| top.ends_with(".dist-info") && rest == file)
                    };
                    let Some(member) = entries.iter().find(is_it) else { return Ok(None) };
                    archive::check_size(std::slice::from_ref(member), MAX_METADATA_BYTES)?;
                    Ok(Some(String::from_utf8_lossy(&archive.read(member)?).into_owned()))
                };
                Ok(Contents {
                    metadata: info("METADATA")?.ok_or(Refusal::Malformed("it has no METADATA"))?,
                    entry_points: info("entry_points.txt")?.unwrap_or_default(),
                    modules: entries.iter().filter_map(|entry| module_of(installed_path(&entry.name)?)).collect(),
                })
            }
            Self::Installed(installed) => {
                let info = |file: &str| {
                    let bytes = installed.file(&format!("{}/{file}", installed.name)).map(fs::read).transpose();
                    bytes.map(|bytes| bytes.map(|it| String::from_utf8_lossy(&it).into_owned()))
                };
                // A package may be called `_private`, and a distribution may not.
                let made_up = || format!("Name: unlisted-{}-0\nVersion: 0", installed.name);
                Ok(Contents {
                    metadata: info("METADATA")?.unwrap_or_else(made_up),
                    entry_points: info("entry_points.txt")?.unwrap_or_default(),
                    modules: installed.paths.iter().filter_map(|path| module_of(path)).collect(),
                })
            }
        }
    }
}

impl Wheel {
    pub fn open(offer: &Offer) -> Result<Self, Refusal> {
        let Contents { metadata, entry_points, modules } = offer.contents()?;
        let field = |wanted: &'static str| {
            let headers = metadata.lines().take_while(|line| !line.is_empty()).filter_map(|line| line.split_once(':'));
            headers.filter(move |(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.trim())
        };
        Ok(Self {
            offer: offer.clone(),
            file: offer.name(),
            name: field("Name").find_map(|it| it.parse().ok()).ok_or(Refusal::Malformed("it has no valid name"))?,
            version: field("Version")
                .find_map(|it| it.parse().ok())
                .ok_or(Refusal::Malformed("it has no valid version"))?,
            python: field("Requires-Python").find_map(|text| text.parse().ok()),
            requirements: field("Requires-Dist")
                .filter(|text| is_tame(text))
                .filter_map(|text| text.parse().ok())
                .collect(),
            modules,
            entry_points: plug_ins(&entry_points),
            unpacked: OnceLock::new(),
        })
    }

    /// Whether one of these is its distribution, a module of it, or one of its entry points.
    pub fn answers_to(&self, names: &BTreeSet<String>) -> bool {
        let is_its_name =
            |name: &str| name.len() == self.name.as_ref().len() && name.parse().ok().as_ref() == Some(&self.name);
        names.iter().any(|it| is_its_name(it) || super::provides(&self.modules, it) || self.entry_points.contains(it))
    }

    /// Of its file, or of the files that it installed.
    pub fn sha256(&self) -> Result<String, Refusal> {
        Ok(match &self.offer {
            Offer::Archive(path) => sha256(path)?,
            Offer::Installed(installed) => sha256_of_files(&read_installed(installed)?),
        })
    }

    /// What a package without metadata imports, since nothing says what it requires.
    pub fn undeclared_imports(&self) -> Vec<String> {
        let is_unlisted = matches!(self.offer, Offer::Installed(_)) && !self.file.ends_with(".dist-info");
        let Some(Ok(unpacked)) = is_unlisted.then(|| self.unpack()) else { return Vec::new() };
        let code = unpacked.files.iter().filter(|(path, _)| path.ends_with(b".py")).flat_map(|(_, text)| text.bytes());
        code.flat_map(|text| Imports::read(&String::from_utf8_lossy(text)).modules(None)).collect()
    }

    pub fn unpack(&self) -> Result<Arc<Unpacked>, &Refusal> {
        let unpack = || {
            let id = schema::Wheel { file: self.file.clone(), sha256: self.sha256()? };
            if let Some(cached) = Unpacked::cached(&id) {
                return Ok(cached.into());
            }
            let files = match &self.offer {
                Offer::Archive(path) => read(path, installed_path)?,
                Offer::Installed(installed) => read_installed(installed)?,
            };
            // Without the cache, the next start unpacks it again.
            let stored = files.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice()));
            _ = store::path(CACHE, &id.sha256).map(|path| store::write(&path, Readers::All, stored));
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
        Some(Self::new(id.clone(), read(&store::path(CACHE, &id.sha256)?, |name| Some(name)).ok()?))
    }

    pub fn provides(&self, module: &str) -> bool {
        super::provides(&self.modules, module)
    }

    pub fn is_native(&self) -> bool {
        self.files.iter().any(|(path, _)| is_native(&String::from_utf8_lossy(path)))
    }
}

/// The groups and names in an `entry_points.txt`. Commands are not among them, since no library loads those.
fn plug_ins(text: &str) -> BTreeSet<String> {
    let (mut found, mut group) = (BTreeSet::new(), "");
    for line in text.lines().map(str::trim) {
        if let Some(header) = line.strip_prefix('[') {
            group = header.trim_end_matches(']');
        } else if let Some((name, _)) = line.split_once('=').filter(|_| !group.ends_with("_scripts")) {
            found.extend([group, name.trim()].map(str::to_owned));
        }
    }
    found
}

/// The parser of markers recurses on brackets, and its work can double with each clause.
fn is_tame(requirement: &str) -> bool {
    requirement.len() <= 512
}

pub fn is_native(path: &str) -> bool {
    [".so", ".pyd", ".dylib", ".dll", ".a"].iter().any(|extension| path.ends_with(extension)) || path.contains(".so.")
}

/// The sandbox compiles a wheel's modules for itself.
fn installed_path(name: &str) -> Option<&str> {
    in_site_packages(name).filter(|_| !name.contains("__pycache__"))
}

/// Where in `site-packages` an installer would put an entry, if there.
pub fn in_site_packages(name: &str) -> Option<&str> {
    match name.split_once('/') {
        Some((top, rest)) if top.ends_with(".data") => rest.strip_prefix("purelib/").or(rest.strip_prefix("platlib/")),
        _ => Some(name),
    }
}

/// Native code is of no use in the sandbox, and most of the bulk. It is left empty, to show where it was.
fn read(path: &Path, place: impl Fn(&str) -> Option<&str>) -> Result<Vec<(String, Vec<u8>)>, Refusal> {
    let (mut archive, entries) = Archive::open(path)?;
    let (native, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| is_native(&entry.name));
    archive::check_size(&others, MAX_KEPT_BYTES)?;
    let mut files = BTreeMap::new();
    files.extend(native.iter().filter_map(|entry| Some((place(&entry.name)?.to_owned(), Vec::new()))));
    for entry in &others {
        if let Some(path) = place(&entry.name) {
            files.insert(path.to_owned(), archive.read(entry)?);
        }
    }
    Ok(files.into_iter().collect())
}

pub fn too_large() -> Refusal {
    Refusal::Bomb(format!("over {} MiB", MAX_KEPT_BYTES >> 20))
}

fn read_installed(installed: &Distribution) -> Result<Vec<(String, Vec<u8>)>, Refusal> {
    let (mut files, mut size) = (BTreeMap::new(), 0);
    for (path, file) in installed.paths.iter().filter_map(|path| Some((path, installed.file(path)?))) {
        size += if is_native(path) { 0 } else { file.metadata()?.len() };
        if size > MAX_KEPT_BYTES {
            return Err(too_large());
        }
        files.insert(path.clone(), if is_native(path) { Vec::new() } else { fs::read(file)? });
    }
    Ok(files.into_iter().collect())
}
