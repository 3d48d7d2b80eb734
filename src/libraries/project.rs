//! A copy of a project's Python files, taken once, and what they import.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

use sha2::{Digest, Sha256};

use super::module_of;
use crate::analysis::Imports;
use crate::python;
use crate::sandbox::{Blob, File};

const MAX_BYTES: u64 = 256 << 20;

/// The folders that hold a project's packages when its root does not. The guest has them on `sys.path`.
const LAYOUTS: [&str; 2] = ["src/", "lib/"];

pub struct Sources {
    pub folder: PathBuf,
    /// Of the files' paths and contents.
    pub sha256: String,
    pub files: Vec<File>,
    modules: BTreeMap<String, Module>,
}

struct Module {
    package: String,
    text: Blob,
    imports: OnceLock<Vec<String>>,
}

impl Module {
    fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.text.bytes().unwrap_or_default())
    }
}

impl Sources {
    /// Leaves out links, hidden folders, virtual environments, and what the folder's `.gitignore` files name.
    pub fn read(folder: &Path) -> io::Result<Self> {
        let root = folder.canonicalize()?;
        fs::read_dir(&root)?;
        // A package keeps its name, and those of the packages around it.
        let is_package = |it: &Path| {
            it.join("__init__.py").is_file()
                && it.file_name().and_then(|it| it.to_str()).is_some_and(python::is_identifier)
        };
        let base = root.ancestors().find(|folder| !is_package(folder)).unwrap_or(&root);
        let mut walk = ignore::WalkBuilder::new(&root);
        walk.parents(false).git_global(false).require_git(false).sort_by_file_name(Ord::cmp);
        walk.filter_entry(|entry| entry.depth() == 0 || !entry.path().join("pyvenv.cfg").exists());

        let (mut hasher, mut size, mut files) = (Sha256::new(), 0, Vec::new());
        for entry in walk.build() {
            let entry = entry.map_err(io::Error::other)?;
            let parts = entry.path().strip_prefix(base).into_iter().flatten().map(|part| part.to_string_lossy());
            let path = parts.collect::<Vec<_>>().join("/");
            if !path.ends_with(".py") || !entry.file_type().is_some_and(|kind| kind.is_file()) {
                continue;
            }
            size += entry.metadata().map_err(io::Error::other)?.len();
            if size > MAX_BYTES {
                return Err(io::Error::other(format!("it holds more than {} MiB of Python", MAX_BYTES >> 20)));
            }
            let bytes = fs::read(entry.path()).map_err(|error| io::Error::other(format!("{path}: {error}")))?;
            hasher.update(format!("{path}\0{}\0", bytes.len()));
            hasher.update(&bytes);
            files.push((path, Blob::from(bytes)));
        }
        if files.is_empty() {
            return Err(io::Error::other("it holds no Python file"));
        }
        Ok(Self {
            folder: folder.to_owned(),
            sha256: format!("{:x}", hasher.finalize()),
            modules: modules(&files),
            files: files.into_iter().map(|(path, text)| (path.into(), text)).collect(),
        })
    }

    pub fn provides(&self, module: &str) -> bool {
        python::lineage(module).any(|name| self.modules.contains_key(name))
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
                    pending.extend(
                        module.imports.get_or_init(|| Imports::read(&module.text()).modules(Some(&module.package))),
                    );
                }
            }
        }
        (own, others)
    }
}

fn modules(files: &[(String, Blob)]) -> BTreeMap<String, Module> {
    let mut modules = BTreeMap::new();
    for (path, text) in files {
        let inner = LAYOUTS.iter().find_map(|layout| path.strip_prefix(layout));
        for name in [Some(path.as_str()), inner].into_iter().flatten().filter_map(module_of) {
            let package =
                if path.ends_with("__init__.py") { &name } else { name.rsplit_once('.').map_or("", |it| it.0) };
            let module = Module { package: package.to_owned(), text: text.clone(), imports: OnceLock::new() };
            modules.entry(name).or_insert(module);
        }
    }
    modules
}
