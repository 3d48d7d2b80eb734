//! A copy of a project's Python files, taken once, and what they import.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

use sha2::{Digest, Sha256};

use super::module_of;
use crate::analysis::Imports;
use crate::python::{self, SourceFile};
use crate::sandbox::{Blob, File};

const MAX_BYTES: u64 = 256 << 20;

/// The folders that hold a project's packages when its root does not. The guest has them on `sys.path`.
const LAYOUTS: [&str; 2] = ["src/", "lib/"];

/// The files that mark the root of a project.
const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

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
        let base = root.ancestors().find(|folder| !is_package(folder)).unwrap_or(&root);
        let mut walk = ignore::WalkBuilder::new(&root);
        walk.parents(false).git_global(false).require_git(false).sort_by_file_name(Ord::cmp);
        walk.filter_entry(|entry| entry.depth() == 0 || !entry.path().join("pyvenv.cfg").exists());

        let (mut hasher, mut size, mut files) = (Sha256::new(), 0, Vec::new());
        for entry in walk.build() {
            let entry = entry.map_err(io::Error::other)?;
            let path = slashed(entry.path().strip_prefix(base).unwrap_or(entry.path()));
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
            base: base.to_owned(),
            sha256: format!("{:x}", hasher.finalize()),
            modules: modules(&files),
            files: files.into_iter().map(|(path, text)| (path.into(), text)).collect(),
        })
    }

    /// The project that a Python file is a module of: its outermost package, or the root above that if a manifest marks
    /// one. A loose script has none.
    pub fn around(file: &Path) -> io::Result<Option<Self>> {
        let file = file.canonicalize()?;
        let Some(folder) = file.parent() else { return Ok(None) };
        // A folder without an `__init__.py` is a package too, if it is directly inside one.
        let is_inside = |it: &&Path| is_package(it) || (is_named(it) && it.parent().is_some_and(is_package));
        let package = folder.ancestors().take_while(is_inside).last();
        let base = package.and_then(Path::parent).unwrap_or(folder);
        let above = base.parent().filter(|_| LAYOUTS.iter().any(|layout| base.ends_with(layout)));
        let root = [Some(base), above].into_iter().flatten().find(|it| is_root(it));
        // The root is no use if it is too large, or if its `.gitignore` names the file.
        let has_file = |sources: &Self| sources.module_at(&file).is_some();
        match root.and_then(|root| Self::read(root).ok()).filter(has_file) {
            Some(whole) => Ok(Some(whole)),
            None => Ok(package.map(Self::read).transpose()?.filter(has_file)),
        }
    }

    /// The dotted name by which one of the host's files is imported, if it is in the project.
    pub fn module_at(&self, file: &Path) -> Option<String> {
        let path = slashed(file.canonicalize().ok()?.strip_prefix(&self.base).ok()?);
        let is_layout = |layout: &&&str| !is_package(&self.base.join(layout));
        let inner = LAYOUTS.iter().filter(is_layout).find_map(|layout| path.strip_prefix(layout));
        module_of(inner.unwrap_or(&path)).filter(|name| self.modules.contains_key(name))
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

fn is_named(folder: &Path) -> bool {
    folder.file_name().and_then(|name| name.to_str()).is_some_and(python::is_identifier)
}

fn is_package(folder: &Path) -> bool {
    is_named(folder) && folder.join("__init__.py").is_file()
}

fn is_root(folder: &Path) -> bool {
    MANIFESTS.iter().any(|manifest| folder.join(manifest).is_file())
}

/// A relative path as the guest writes it.
fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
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

#[test]
fn a_file_is_a_module_of_the_project_around_it() {
    let host = tempfile::tempdir().unwrap();
    let files = [
        "loose.py",
        "shop/__init__.py",
        "shop/plugins/gift.py",
        "app/pyproject.toml",
        "app/tool.py",
        "app/src/core/__init__.py",
        "app/src/core/money.py",
    ];
    for path in files.map(|path| host.path().join(path)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "").unwrap();
    }
    let found = |path: &str| {
        let file = host.path().join(path);
        let sources = Sources::around(&file).unwrap()?;
        Some(format!("{} in {}", sources.module_at(&file)?, sources.folder.file_name()?.display()))
    };
    assert_eq!(found("loose.py"), None);
    assert_eq!(found("shop/__init__.py").unwrap(), "shop in shop");
    assert_eq!(found("shop/plugins/gift.py").unwrap(), "shop.plugins.gift in shop");
    assert_eq!(found("app/tool.py").unwrap(), "tool in app");
    assert_eq!(found("app/src/core/money.py").unwrap(), "core.money in app");
}
