//! What a text imports, and what it seems to have imported before it was cut out.

use std::collections::BTreeMap;

use super::third_party::THIRD_PARTY;
use super::{Facts, Root, guess};
use crate::python::imports::dotted;
use crate::python::{self, Literal, Tree};

/// Every import in a text, wherever it stands.
pub struct Imports(Vec<Import>);

struct Import {
    /// As written, with any leading dots.
    module: String,
    members: Vec<String>,
    starred: bool,
}

impl Imports {
    pub fn read(source: &str) -> Self {
        let mut imports = Vec::new();
        if !source.contains("import") {
            return Self(imports);
        }
        let whole = |module: String| Import { module, members: Vec::new(), starred: false };
        let tree = Tree::parse(source);
        for node in tree.root().descendants() {
            let names = || node.fields("name").into_iter().map(|name| dotted(name.field("name").unwrap_or(name)));
            match node.kind() {
                "import_statement" => imports.extend(names().map(whole)),
                "import_from_statement" => imports.extend(node.field("module_name").map(|module| Import {
                    module: dotted(module),
                    members: names().collect(),
                    starred: node.child("wildcard_import").is_some(),
                })),
                "call"
                    if matches!(
                        node.text_of("function"),
                        "__import__" | "import_module" | "importlib.import_module"
                    ) =>
                {
                    imports.extend(node.field("arguments").and_then(|it| Literal::of(it.first()?)?.text()).map(whole));
                }
                _ => {}
            }
        }
        Self(imports)
    }

    /// The dotted name of each module, and of each thing taken from one, which may be a module too. Relative imports
    /// count only within a `package`.
    pub fn modules(&self, package: Option<&str>) -> Vec<String> {
        self.0.iter().flat_map(|import| import.names(package)).collect()
    }

    /// The same, for the relative imports alone.
    pub fn relative(&self, package: &str) -> impl Iterator<Item = String> {
        self.0
            .iter()
            .filter(|import| import.module.starts_with('.'))
            .flat_map(move |import| import.names(Some(package)))
    }

    pub fn starred(&self, package: Option<&str>) -> Vec<String> {
        self.0.iter().filter(|import| import.starred).filter_map(|import| absolute(&import.module, package)).collect()
    }
}

impl Import {
    fn names(&self, package: Option<&str>) -> Vec<String> {
        let Some(module) = absolute(&self.module, package) else { return Vec::new() };
        let members = self.members.iter().map(|member| format!("{module}.{member}"));
        std::iter::once(module.clone()).chain(members).collect()
    }
}

/// The module that a name such as `..tools` means in `package`.
pub(super) fn absolute(name: &str, package: Option<&str>) -> Option<String> {
    let rest = name.trim_start_matches('.');
    let Some(levels_up) = (name.len() - rest.len()).checked_sub(1) else { return Some(name.to_owned()) };
    let base = python::lineage(package.filter(|package| !package.is_empty())?).nth(levels_up)?;
    Some(if rest.is_empty() { base.to_owned() } else { format!("{base}.{rest}") })
}

/// The unresolved names that stand for a library that `is_offered`, or for a member of one: `np`, `requests`, `Flask`.
pub fn lost_imports(source: &str, is_offered: impl Fn(&str) -> bool) -> BTreeMap<String, String> {
    let tree = Tree::parse(source);
    let mut lost = BTreeMap::new();
    for (name, used) in guess::mentions(tree.root()) {
        let customary = THIRD_PARTY.aliases.get(name).or(THIRD_PARTY.functions.get(name).filter(|_| used.called));
        let real = customary.map(String::as_str).or((!used.called).then_some(name));
        lost.extend(real.filter(|real| is_offered(real)).map(|real| (name.to_owned(), real.to_owned())));
    }
    if !lost.is_empty() {
        let places = Facts::read(source).places;
        lost.retain(|name, _| places.find_root(Root::Name(name.clone())).is_some());
    }
    // Code can be all about tables and never name pandas.
    for (alias, signs) in &THIRD_PARTY.signs {
        let mut words = source.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let in_code = || tree.root().descendants().iter().any(|it| it.is("identifier") && signs.includes(it.text()));
        let library = &THIRD_PARTY.aliases[alias];
        if words.any(|word| signs.includes(word)) && in_code() && is_offered(library) {
            lost.insert(alias.clone(), library.clone());
        }
    }
    lost
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_imports_need_a_package() {
        let imports =
            Imports::read("import a.b as c\nfrom ..d import e\ndef f():\n    from . import *\n__import__('g')");
        assert_eq!(imports.modules(None), ["a.b", "g"]);
        assert_eq!(imports.modules(Some("p.q")), ["a.b", "p.d", "p.d.e", "p.q", "g"]);
        assert_eq!(imports.starred(Some("p")), ["p"]);
    }

    #[test]
    fn only_unresolved_names_are_lost_imports() {
        let lost = |source| lost_imports(source, |module| module != "user").into_values().collect::<Vec<_>>();
        assert_eq!(lost("plt = f()\nplt.show()\nyaml.dump(np.eye(user.size))"), ["numpy", "yaml"]);
        assert_eq!(lost("user.dropna()"), ["pandas"]);
        assert_eq!(lost("print('dropna')"), [""; 0]);
    }
}
