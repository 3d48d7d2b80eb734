//! A copy of a project's code and package data, taken once, and what the code imports.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

use super::archive::Archive;
use super::layout::{LAYOUTS, is_package, slashed};
use super::{data_files, fallbacks, module_of, sha256_of_files, store};
use crate::analysis::Imports;
use crate::home::Readers;
use crate::python::{self, SourceFile};
use crate::sandbox::{Blob, File};

const MAX_BYTES: u64 = 256 << 20;

/// Where copies are kept. The last part is the version of the format.
const CACHE: &str = "projects/1";
const CACHE_BYTES: u64 = 512 << 20;

pub struct Sources {
    pub folder: PathBuf,
    /// The host's folder that the paths of `files` start from.
    base: PathBuf,
    /// Of the files' paths and contents.
    pub sha256: String,
    pub files: Vec<File>,
    modules: BTreeMap<String, Module>,
}

struct Module {
    package: String,
    text: Blob,
    imports: OnceLock<Vec<String>>,
    fallbacks: OnceLock<Vec<RangeInclusive<u32>>>,
}

impl Module {
    fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.text.bytes().unwrap_or_default())
    }

    fn imports(&self) -> &[String] {
        self.imports.get_or_init(|| Imports::read(&self.text()).modules(Some(&self.package)))
    }
}

impl Sources {
    /// Leaves out links, hidden folders, virtual environments, and what the folder's `.gitignore` files name.
    pub fn read(folder: &Path) -> io::Result<Self> {
        let root = folder.canonicalize()?;
        fs::read_dir(&root)?;
        // A package keeps its name, and those of the packages around it.
        let base = root.ancestors().find(|folder| !is_package(folder)).unwrap_or(&root);
        let mut walk = ignore::WalkBuilder::new(&root);
        walk.parents(false).git_global(false).require_git(false).sort_by_file_name(Ord::cmp);
        walk.filter_entry(|entry| entry.depth() == 0 || !entry.path().join("pyvenv.cfg").exists());

        let mut found = Vec::new();
        for entry in walk.build() {
            let entry = entry.map_err(io::Error::other)?;
            if entry.file_type().is_some_and(|kind| kind.is_file()) {
                let size = entry.metadata().map_err(io::Error::other)?.len();
                found.push((slashed(entry.path().strip_prefix(base).unwrap_or(entry.path())), size));
            }
        }
        let (code, others): (Vec<_>, Vec<_>) = found.into_iter().partition(|(path, _)| path.ends_with(".py"));
        if code.is_empty() {
            return Err(io::Error::other("it holds no Python file"));
        }
        let mut room = MAX_BYTES;
        let mut read = |(path, size): (String, u64)| {
            let too_large = || io::Error::other(format!("it holds more than {} MiB of code and data", MAX_BYTES >> 20));
            room = room.checked_sub(size).ok_or_else(too_large)?;
            let bytes = fs::read(base.join(&path)).map_err(|error| io::Error::other(format!("{path}: {error}")))?;
            io::Result::Ok((path, bytes))
        };
        let mut files = code.into_iter().map(&mut read).collect::<io::Result<Vec<_>>>()?;
        // The code may well run without one that cannot be read.
        files.extend(data_files::named_by(&files, others).into_iter().flat_map(read));
        Ok(Self { folder: folder.to_owned(), base: base.to_owned(), ..Self::of(files) })
    }

    /// The project in one `folder` of some files that are in memory, without what is hidden. `base` is the folder that
    /// its modules are named from. All are paths from one root, which is the empty path.
    pub fn among<'a>(files: impl Iterator<Item = (&'a str, &'a [u8])>, folder: &str, base: &str) -> Self {
        let mut room = MAX_BYTES;
        let copy = |(path, bytes): (&str, &[u8])| {
            let path =
                slashed(Path::new(path).strip_prefix(base).ok().filter(|_| Path::new(path).starts_with(folder))?);
            let is_hidden = path.split('/').any(|name| name.starts_with('.'));
            let fits = path.ends_with(".py") || bytes.len() as u64 <= data_files::MAX_BYTES;
            room = room.checked_sub(bytes.len() as u64).filter(|_| fits && !is_hidden)?;
            Some((path, bytes.to_vec()))
        };
        Self { folder: folder.into(), base: base.into(), ..Self::of(files.filter_map(copy).collect()) }
    }

    /// A project, or none, with one more module. That takes the place of any of its name.
    pub fn with_module(project: Option<&Self>, name: &str, source: &str) -> Self {
        let copy = |(path, blob): &File| Some((str::from_utf8(path).ok()?.to_owned(), blob.bytes().ok()?.to_vec()));
        let mut files = Vec::from_iter(project.iter().flat_map(|it| &it.files).filter_map(copy));
        let own = format!("{}.py", name.replace('.', "/"));
        // It goes beside the rest of its package.
        let package = format!("{}/", python::top_level(name));
        let holds_it = |layout: &&str| {
            files
                .iter()
                .filter_map(|(path, _)| path.strip_prefix(layout))
                .any(|it| it.starts_with(&package) || it == own)
        };
        let path = format!("{}{own}", LAYOUTS.into_iter().find(holds_it).unwrap_or_default());
        files.retain(|(other, _)| *other != path);
        files.push((path, source.into()));
        Self::of(files)
    }

    /// The dotted name of one of the files that it was made [among](Self::among).
    pub fn module_among(&self, file: &Path) -> Option<String> {
        let is_package = |layout: &str| self.modules.contains_key(layout.trim_end_matches('/'));
        self.module_by_path(&slashed(file.strip_prefix(&self.base).ok()?), is_package)
    }

    pub(super) fn of(files: Vec<(String, Vec<u8>)>) -> Self {
        let sha256 = sha256_of_files(&files);
        let files: Vec<_> = files.into_iter().map(|(path, bytes)| (path, Blob::from(bytes))).collect();
        Self {
            folder: PathBuf::new(),
            base: PathBuf::new(),
            sha256,
            modules: modules(&files),
            files: files.into_iter().map(|(path, text)| (path.into(), text)).collect(),
        }
    }

    /// Leaves a copy in partex's folder, where [`Self::kept`] finds it.
    pub fn keep(&self) -> io::Result<()> {
        let Some(path) = store::path(CACHE, &self.sha256).filter(|path| !path.exists()) else { return Ok(()) };
        let files = self.files.iter().filter_map(|(name, blob)| Some((str::from_utf8(name).ok()?, blob.bytes().ok()?)));
        store::write(&path, Readers::Owner, files)?;
        store::prune(path.parent().unwrap_or(&path), CACHE_BYTES)
    }

    /// The copy with this hash, if there is one and it is still whole.
    pub fn kept(sha256: &str) -> Option<Self> {
        let (mut archive, entries) = Archive::open(&store::path(CACHE, sha256)?).ok()?;
        let files = entries.into_iter().map(|entry| Some((entry.name.clone(), archive.read(&entry).ok()?)));
        Some(Self::of(files.collect::<Option<_>>()?)).filter(|copy| copy.sha256 == sha256)
    }

    /// The dotted name by which one of the host's files is imported, if it is in the project.
    pub fn module_at(&self, file: &Path) -> Option<String> {
        let path = slashed(file.canonicalize().ok()?.strip_prefix(&self.base).ok()?);
        self.module_by_path(&path, |layout| is_package(&self.base.join(layout)))
    }

    fn module_by_path(&self, path: &str, is_package: impl Fn(&str) -> bool) -> Option<String> {
        let inner = LAYOUTS.iter().filter(|layout| !is_package(layout)).find_map(|layout| path.strip_prefix(layout));
        module_of(inner.unwrap_or(path)).filter(|name| self.modules.contains_key(name))
    }

    /// The paths of the files that only one of the two has, or that differ.
    pub fn changed_in<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a [u8]> {
        let [own, others] = [self, other]
            .map(|it| BTreeSet::from_iter(it.files.iter().map(|(path, blob)| (&path[..], blob.bytes().ok()))));
        own.symmetric_difference(&others).map(|(path, _)| *path).collect()
    }

    pub fn provides(&self, module: &str) -> bool {
        python::lineage(module).any(|name| self.modules.contains_key(name))
    }

    pub fn source_of(&self, name: &str) -> Option<SourceFile> {
        let module = self.modules.get(name)?;
        Some(SourceFile { text: module.text().into_owned(), is_package: module.package == name })
    }

    /// Under `src`, a module goes by the shorter of its two names.
    pub fn module_names(&self) -> impl Iterator<Item = &str> {
        let is_alias = |name: &str| {
            let inner = LAYOUTS.iter().find_map(|layout| name.strip_prefix(&layout.replace('/', ".")));
            inner.is_some_and(|inner| self.modules.contains_key(inner))
        };
        self.modules.keys().map(String::as_str).filter(move |name| !is_alias(name))
    }

    /// The package that a module's relative imports start from, and all that it imports.
    pub fn imports_of(&self, name: &str) -> Option<(&str, &[String])> {
        self.modules.get(name).map(|module| (module.package.as_str(), module.imports()))
    }

    /// The package that a snippet with relative imports comes from: of the modules from which most of those lead
    /// somewhere, the one that shares most lines with it. So it need not be known which file the snippet was cut from.
    pub fn package_of(&self, source: &str, imports: &Imports) -> Option<String> {
        let found = |package: &str| imports.relative(package).filter(|name| self.modules.contains_key(name)).count();
        let packages: BTreeSet<&str> = self.modules.values().map(|module| module.package.as_str()).collect();
        let counts: BTreeMap<&str, usize> = packages.into_iter().map(|package| (package, found(package))).collect();
        let most = *counts.values().max().filter(|most| **most > 0)?;
        let lines: BTreeSet<&str> = source.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let shared = |module: &Module| {
            module.text().lines().map(str::trim).filter(|line| lines.contains(line)).collect::<BTreeSet<_>>().len()
        };
        let candidates = self.modules.values().filter(|module| counts[module.package.as_str()] == most);
        // Under `src`, a module has two names, and the shorter is the one that it goes by.
        candidates
            .max_by_key(|module| (shared(module), Reverse(module.package.len())))
            .map(|module| module.package.clone())
    }

    /// For each of these modules, the lines on which it is prepared for an import to fail.
    pub fn fallbacks(&self, modules: &BTreeSet<String>) -> BTreeMap<String, Vec<RangeInclusive<u32>>> {
        let read = |module: &Module| module.fallbacks.get_or_init(|| fallbacks::read(&module.text())).clone();
        modules.iter().filter_map(|name| Some((name.clone(), read(self.modules.get(name)?)))).collect()
    }

    /// All that importing `modules` may go on to import: the project's own modules, and the others.
    pub fn reach(&self, modules: &[String]) -> (BTreeSet<String>, BTreeSet<String>) {
        let (mut own, mut others) = (BTreeSet::new(), BTreeSet::new());
        let mut pending: Vec<&String> = modules.iter().collect();
        while let Some(wanted) = pending.pop() {
            if !self.provides(wanted) {
                others.insert(wanted.clone());
            }
            for (name, module) in python::lineage(wanted).filter_map(|name| self.modules.get_key_value(name)) {
                if own.insert(name.clone()) {
                    pending.extend(module.imports());
                }
            }
        }
        (own, others)
    }
}

fn modules(files: &[(String, Blob)]) -> BTreeMap<String, Module> {
    let mut modules = BTreeMap::new();
    for (path, text) in files.iter().filter(|(path, _)| path.ends_with(".py")) {
        let inner = LAYOUTS.iter().find_map(|layout| path.strip_prefix(layout));
        for name in [Some(path.as_str()), inner].into_iter().flatten().filter_map(module_of) {
            let package =
                if path.ends_with("__init__.py") { &name } else { name.rsplit_once('.').map_or("", |it| it.0) };
            let (imports, fallbacks) = Default::default();
            let module = Module { package: package.to_owned(), text: text.clone(), imports, fallbacks };
            modules.entry(name).or_insert(module);
        }
    }
    modules
}
