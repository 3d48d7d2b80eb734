//! The files of one revision, and what a dotted name means among them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::definitions::{Definition, Kind};
use super::module::Module;
use crate::libraries::LAYOUTS;
use crate::python;
use crate::snippet::{Format, Snippet, SnippetReader, Unusable};

/// Imports and bases are followed so far, since they may go round in a circle.
const MAX_HOPS: usize = 8;

/// Paths are from the root, with `/` between their parts. Python files are parsed when they are first asked about.
#[derive(Default)]
pub struct Revision {
    reader: SnippetReader,
    files: BTreeMap<String, File>,
}

struct File {
    bytes: Arc<[u8]>,
    module: OnceLock<Option<Arc<Module>>>,
}

/// Where a dotted name leads: to a file, and to a name in that, which is empty for the module itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub path: String,
    pub name: String,
}

/// The classes that a class inherits from.
#[derive(Default)]
pub struct Ancestry<'a> {
    pub known: Vec<(&'a Module, &'a Definition)>,
    /// The nearest that is from outside the project, and so may have any member or call any.
    pub foreign: Option<&'a str>,
}

impl Revision {
    pub fn new(files: impl IntoIterator<Item = (String, Arc<[u8]>)>, reader: SnippetReader) -> Self {
        let files = files.into_iter().map(|(path, bytes)| (path, File { bytes, module: OnceLock::new() }));
        Self { reader, files: files.collect() }
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files.iter().map(|(path, file)| (path.as_str(), &*file.bytes))
    }

    pub fn has(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// Whether a file has a function, a class or a variable of this name.
    pub fn defines(&self, path: &str, name: &str) -> bool {
        !name.is_empty() && self.module(path).is_some_and(|module| module.definitions.contains_key(name))
    }

    /// The folder that a file's imports start from: the nearest outside its package in which they find something.
    pub fn root_for(&self, path: &str) -> String {
        let imports = self.module(path).map_or(&[][..], |module| &module.imports);
        let is_found_in = |root: &&str| {
            let mut names = imports.iter().map(|it| python::top_level(&it.target)).filter(|name| !name.is_empty());
            names.any(|name| self.has_module(root, name) && !crate::analysis::library::is_module(name))
        };
        // A relative import needs a package, even in a folder that has no `__init__.py`.
        let is_in_a_package = imports.iter().any(|it| it.target.starts_with('.'));
        let mut roots = self.roots_above(path).filter(|root| !is_in_a_package || *root != folder_of(path)).peekable();
        let nearest = roots.peek().copied().unwrap_or_default();
        let root = roots.find(is_found_in).unwrap_or(nearest);
        let above = LAYOUTS.iter().find(|layout| format!("/{root}/").ends_with(&format!("/{layout}")));
        above.map_or(root, |_| folder_of(root)).to_owned()
    }

    /// The folder itself, or else the one that holds the outermost package around it.
    pub fn outside_packages<'a>(&self, folder: &'a str) -> &'a str {
        folders_from(folder).find(|folder| !self.is_package(folder)).unwrap_or_default()
    }

    /// A file that is absent, or has no code, is empty.
    pub fn read(&self, path: &str) -> Result<Snippet, Unusable> {
        match self.files.get(path).map(|file| self.reader.module(&file.bytes)) {
            None | Some(Err(Unusable::Empty)) => Ok(Snippet::verbatim("")),
            Some(read) => read,
        }
    }

    /// `None` if it is absent, or is not text.
    pub(super) fn module(&self, path: &str) -> Option<&Module> {
        self.parsed(path).map(Arc::as_ref)
    }

    pub(super) fn shared_module(&self, path: &str) -> Option<Arc<Module>> {
        self.parsed(path).cloned()
    }

    fn parsed(&self, path: &str) -> Option<&Arc<Module>> {
        self.files.get(path)?.module.get_or_init(|| Some(Module::new(path, self.read(path).ok()?).into())).as_ref()
    }

    /// Whether an import in the file `from` would certainly fail. `None` if it is of nothing in the project.
    pub(super) fn lacks(&self, from: &str, target: &str) -> Option<bool> {
        let Place { path, name } = self.locate(from, target)?;
        let (name, module) = (python::top_level(&name), self.module(&path));
        let has_it = |module: &Module| !module.lacks(name) || module.names.contains("__getattr__");
        // A folder without an `__init__.py` can be imported too.
        let is_a_folder = path.strip_suffix("/__init__.py").is_some_and(|package| self.has_module(package, name));
        // In its own `__init__.py`, `from . import fees` binds the very name that it looks for.
        let is_its_own = path == from && module.is_some_and(|it| it.imports_of(name).any(|it| it.target == target));
        Some(!name.is_empty() && !is_a_folder && (is_its_own || !module.is_none_or(has_it)))
    }

    /// The Python files that have any of these words.
    pub(super) fn mentioning(&self, words: &regex::bytes::Regex) -> impl Iterator<Item = &Module> {
        let found = self.files().filter(|(path, bytes)| is_python(path) && words.is_match(bytes));
        found.filter_map(|(path, _)| self.module(path))
    }

    /// What the target of an import in the file `from` is, if it is in the project.
    pub(super) fn locate(&self, from: &str, target: &str) -> Option<Place> {
        let dotted = target.trim_start_matches('.');
        let roots: Vec<String> = match (target.len() - dotted.len()).checked_sub(1) {
            Some(levels_up) => vec![folders_from(folder_of(from)).nth(levels_up)?.to_owned()],
            None if crate::analysis::library::is_module(python::top_level(dotted)) => return None,
            None => {
                let with_layouts =
                    |root| [""].into_iter().chain(LAYOUTS).map(move |it| join(root, it.trim_end_matches('/')));
                self.roots_above(from).flat_map(with_layouts).collect()
            }
        };
        let modules = || python::lineage(dotted).chain((dotted.len() < target.len()).then_some(""));
        roots.iter().find_map(|root| {
            modules().find_map(|module| {
                let stem = join(root, &module.replace('.', "/"));
                let path = [join(&stem, "__init__.py"), format!("{stem}.py")].into_iter().find(|it| self.has(it))?;
                Some(Place { path, name: dotted[module.len()..].trim_start_matches('.').to_owned() })
            })
        })
    }

    /// Where a name in a file is defined, by way of any imports that hand it on. `None` if not in the project.
    pub(super) fn origin(&self, mut place: Place) -> Option<Place> {
        for _ in 0..MAX_HOPS {
            let first = python::top_level(&place.name);
            let Some(binding) = self.module(&place.path)?.imports.iter().rfind(|it| it.name == first) else { break };
            let next = self.locate(&place.path, &format!("{}{}", binding.target, &place.name[first.len()..]))?;
            if next == place {
                break;
            }
            place = next;
        }
        Some(place)
    }

    pub(super) fn ancestry<'a>(&'a self, module: &'a Module, class: &'a Definition) -> Ancestry<'a> {
        let (mut ancestry, mut generation) = (Ancestry::default(), vec![(module, class)]);
        for _ in 0..MAX_HOPS {
            let bases =
                generation.iter().flat_map(|&(module, class)| class.bases.iter().map(move |base| (module, base)));
            let bases = bases.filter(|(_, base)| !["object", "ABC", "Generic"].iter().any(|it| base.ends_with(it)));
            let class =
                |module: &Module, base: &String| self.class(Place { path: module.path.clone(), name: base.clone() });
            let found = Vec::from_iter(bases.map(|(module, base)| class(module, base).ok_or(base.as_str())));
            ancestry.foreign = ancestry.foreign.or(found.iter().find_map(|it| it.err()));
            generation = found.into_iter().flatten().collect();
            generation.retain(|(_, class)| !ancestry.known.iter().any(|(_, known)| std::ptr::eq(*known, *class)));
            ancestry.known.extend(&generation);
        }
        ancestry
    }

    pub(super) fn class(&self, place: Place) -> Option<(&Module, &Definition)> {
        let place = self.origin(place)?;
        let module = self.module(&place.path)?;
        Some((module, module.definitions.get(&place.name).filter(|it| it.kind == Kind::Class)?))
    }

    /// The folders that may be on `sys.path` when a file runs, the nearest first.
    fn roots_above<'a>(&self, path: &'a str) -> impl Iterator<Item = &'a str> {
        // A folder without an `__init__.py` is a package too, if it is directly inside one.
        let is_inside = |folder: &&str| self.is_package(folder) || self.is_package(folder_of(folder));
        folders_from(folder_of(path)).filter(move |folder| !is_inside(folder))
    }

    fn is_package(&self, folder: &str) -> bool {
        folder.rsplit('/').next().is_some_and(python::is_identifier) && self.has(&join(folder, "__init__.py"))
    }

    fn has_module(&self, root: &str, name: &str) -> bool {
        let folder = join(root, name) + "/";
        let has_folder = self.files.range(folder.clone()..).next().is_some_and(|(path, _)| path.starts_with(&folder));
        has_folder || self.has(&format!("{}.py", join(root, name)))
    }
}

impl<'a> Ancestry<'a> {
    /// The nearest class that has this member.
    pub fn having(&self, member: &str) -> Option<(&'a Module, &'a Definition)> {
        self.known.iter().copied().find(|(module, class)| module.names.contains(&format!("{}.{member}", class.name)))
    }
}

pub fn is_python(path: &str) -> bool {
    Format::of(Path::new(path)) == Some(Format::Python)
}

/// By the conventions of pytest and Django.
pub fn is_test(path: &str) -> bool {
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
    // A `test` inside a package is as likely to be a part of it, as `django/test` is.
    let is_in_tests = folder.split('/').any(|name| name == "tests") || folder.split('/').next() == Some("test");
    is_in_tests
        || file.starts_with("test_")
        || file.ends_with("_test.py")
        || ["conftest.py", "tests.py"].contains(&file)
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `a/b`, then `a`, then the root.
fn folders_from(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}

fn join(folder: &str, name: &str) -> String {
    let slash = if folder.is_empty() || name.is_empty() { "" } else { "/" };
    format!("{folder}{slash}{name}")
}
