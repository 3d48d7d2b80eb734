//! Imports, and names in the standard library.

use super::Walker;
use super::calls::Call;
use crate::analysis::library::{self, Role, STDLIB};
use crate::analysis::{Root, Step, Symbol, Use, imports};
use crate::python::{self, Node};

/// The package that a snippet with relative imports is taken to be in, outermost first.
const PACKAGES: [&str; 5] = ["project", "app", "core", "tools", "local"];

impl crate::analysis::Facts {
    /// The `__package__` that the relative imports need, if there are any.
    pub fn package(&self) -> Option<String> {
        let made_up = || PACKAGES[..self.package_depth].join(".");
        (self.package_depth > 0).then(|| self.installed.package.clone().unwrap_or_else(made_up))
    }
}

pub fn package_depth(root: Node) -> usize {
    let dots = root.descendants().into_iter().filter(|node| node.is("import_prefix"));
    dots.map(|dots| dots.text().matches('.').count()).max().unwrap_or(0).min(PACKAGES.len())
}

impl<'a> Walker<'a> {
    pub(super) fn import(&mut self, node: Node<'a>) {
        let source = node.field("module_name").map(|name| self.absolute(name.text()));
        let module = source.as_deref().map(|source| self.module(source));
        if let (Some(Symbol::Library(real)), Some(_)) = (&module, node.child("wildcard_import")) {
            self.star_imports.push(real.to_string());
        }
        for imported in node.fields("name") {
            let (path, alias) = (imported.field("name").unwrap_or(imported).text(), imported.field("alias"));
            let (name, value) = match (&module, alias) {
                (Some(module), _) => (alias.map_or(path, Node::text), self.attribute(module, path)),
                (None, Some(alias)) => {
                    self.module(python::top_level(path));
                    (alias.text(), self.module(path))
                }
                (None, None) => {
                    let top = python::top_level(path);
                    self.module(path);
                    (top, self.module(top))
                }
            };
            self.record(imported, &value, None);
            self.bind(name, value);
        }
        module.into_iter().for_each(|module| self.record(node, &module, None));
    }

    /// `__import__('os.path')` gives `os`, unless it is told what to take from there. `import_module` gives `os.path`.
    pub(super) fn import_by_name(&mut self, function: &str, call: &Call<'a>) -> Option<Symbol> {
        let path = call.argument(0).text().filter(|path| path.split('.').all(python::is_identifier))?;
        let (whole, top) = (self.module(&path), self.module(python::top_level(&path)));
        let takes_members = call.positional.len() > 3 || call.keyword("fromlist").is_some();
        Some(if function == "__import__" && !takes_members { top } else { whole })
    }

    fn absolute(&self, name: &str) -> String {
        if let Some(real) = imports::absolute(name, self.facts.installed.package.as_deref()) {
            return real;
        }
        let rest = name.trim_start_matches('.');
        let dots = name.len() - rest.len();
        let package = if dots == 0 { &[] } else { &PACKAGES[..(self.facts.package_depth + 1).saturating_sub(dots)] };
        package.iter().copied().chain(Some(rest).filter(|rest| !rest.is_empty())).collect::<Vec<_>>().join(".")
    }

    fn module(&mut self, path: &str) -> Symbol {
        let mut names = path.split('.');
        let top = names.next().unwrap_or(path);
        let trusted = !self.facts.distrusted.contains(&format!("{top}."));
        if trusted && (library::is_module(path) || self.facts.installed.modules.contains(path)) {
            return Symbol::Library(path.into());
        }
        if let Some(real) = STDLIB.moved.get(path).filter(|real| trusted && library::is_module(real)) {
            return self.link(Root::Module(path.to_owned()), real);
        }
        // A missing submodule of a real package is a module in its own right.
        let real_package = trusted && (library::is_module(top) || self.is_installed(top));
        let mut module = Symbol::Place(self.root(Root::Module(if real_package { path } else { top }.to_owned())));
        for name in names.filter(|_| !real_package) {
            if let Symbol::Place(parent) = module {
                module = self.step(parent, Step::Attribute(name.to_owned()));
            }
        }
        self.note(&module, Use::Imported(path.to_owned()));
        module
    }

    /// Notes that the prefix must supply a real thing under another name.
    pub(super) fn link(&mut self, root: Root, real: &str) -> Symbol {
        let link = (root, real.to_owned());
        if !self.facts.links.contains(&link) {
            self.facts.links.push(link);
        }
        self.library(real)
    }

    /// A name that the library has. The parts of it that are the program's world are places.
    pub(super) fn library(&mut self, path: &str) -> Symbol {
        let root = match path {
            "sys.argv" => Root::Argv,
            "sys.stdin" => Root::Stdin,
            "os.environ" => Root::Environ,
            "input" => Root::Input,
            _ if STDLIB.outside.contains_key(path)
                || STDLIB.platform.iter().any(|fact| fact == path)
                || (path.contains('.') && self.facts.distrusted.contains(path)) =>
            {
                Root::Patch(path.to_owned())
            }
            _ => return Symbol::Library(path.into()),
        };
        Symbol::Place(self.root(root))
    }

    pub(super) fn library_attribute(&mut self, owner: &str, name: &str) -> Symbol {
        if self.is_installed(owner) {
            return self.installed_attribute(owner, name, &Default::default());
        }
        let path = format!("{owner}.{name}");
        let Some(item) = library::lookup(owner) else { return Symbol::Unknown };
        if item.role == Role::Module && library::is_module(&path) && path != "os.path" {
            self.facts.submodules.insert(path.clone());
        }
        match item.role {
            _ if library::lookup(&path).is_some() && item.role != Role::Value => self.library(&path),
            Role::Module if name.starts_with('_') => Symbol::Unknown,
            Role::Module => match STDLIB.moved.get(&path) {
                Some(real) => self.link(Root::Patch(path), real),
                None => Symbol::Place(self.root(Root::Patch(path))),
            },
            Role::Class => {
                library::attribute(&item.ty(), name).map_or(Symbol::Unknown, |it| Symbol::Library(it.name.into()))
            }
            Role::Value => self.attribute(&Symbol::of_type(item.ty()), name),
            Role::Function => Symbol::Unknown,
        }
    }
}
