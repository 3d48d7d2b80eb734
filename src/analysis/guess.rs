//! Whether an unresolved name is really a missing import.

use std::collections::HashMap;

use super::library::{self, Role, STDLIB, StdlibItem};
use crate::python::Node;

/// How a name is used anywhere in the snippet.
#[derive(Default)]
pub struct Mentions<'a> {
    pub attributes: Vec<&'a str>,
    pub called: bool,
}

pub fn mentions(root: Node<'_>) -> HashMap<&str, Mentions<'_>> {
    let mut all: HashMap<&str, Mentions> = HashMap::new();
    for node in root.descendants() {
        let subject = match node.kind() {
            "attribute" => node.field("object"),
            "call" => node.field("function"),
            "decorator" => node.first(),
            _ => None,
        };
        if let Some(name) = subject.filter(|subject| subject.is("identifier")) {
            let mentions = all.entry(name.text()).or_default();
            match node.kind() {
                "attribute" => mentions.attributes.push(node.text_of("attribute")),
                _ => mentions.called = true,
            }
        }
    }
    all
}

/// The real thing that the name most likely means, if its uses agree with one.
pub fn import_for(name: &str, used: &Mentions) -> Option<&'static str> {
    let listed = |list: &[String]| list.iter().any(|listed| listed == name);
    if let Some(item) = STDLIB.aliases.get(name).and_then(|real| library::lookup(real)) {
        let fits = match item.role {
            Role::Module => is_used_as(item, used),
            Role::Function => used.called,
            _ => used.attributes.is_empty(),
        };
        return fits.then_some(item.name);
    }
    if let Some(module) = library::lookup(name).filter(|item| item.role == Role::Module) {
        let common = !listed(&STDLIB.rarely_modules) && name != "datetime";
        let some_real = used.attributes.iter().any(|attribute| has(module, attribute));
        if is_used_as(module, used) || (common && some_real && !used.called) {
            return Some(module.name);
        }
    }
    if name == "path" {
        return library::lookup("os.path").filter(|module| is_used_as(*module, used)).map(|module| module.name);
    }
    if listed(&STDLIB.rarely_imports) {
        return None;
    }
    let exported = STDLIB.exporters.iter().filter_map(|module| library::lookup(&format!("{module}.{name}")));
    let capital = name.starts_with(char::is_uppercase);
    let mut fitting = exported.filter(|item| match item.role {
        Role::Module => false,
        Role::Value => capital || name.contains('_'),
        _ if used.attributes.is_empty() => used.called || capital || name.contains('_'),
        _ => used.attributes.iter().all(|attribute| has(*item, attribute)),
    });
    fitting.next().map(|item| item.name)
}

/// Whether the name can mean nothing but the module. To stand in for that would only hide a wrong use of it.
pub fn is_surely_module(name: &str, used: &Mentions) -> bool {
    let is_known = |module: StdlibItem| module.role == Role::Module && is_used_as(module, used);
    library::lookup(name).is_some_and(is_known) && !STDLIB.rarely_modules.iter().any(|listed| listed == name)
}

fn is_used_as(module: StdlibItem, used: &Mentions) -> bool {
    !used.called && !used.attributes.is_empty() && used.attributes.iter().all(|attribute| has(module, attribute))
}

fn has(item: StdlibItem, attribute: &str) -> bool {
    let path = format!("{}.{attribute}", item.name);
    library::lookup(&path).is_some()
        || STDLIB.moved.contains_key(&path)
        || (item.role == Role::Class && library::attribute(&item.ty(), attribute).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::python::Tree;

    #[test]
    fn uses_decide_what_a_name_means() {
        let cases = [
            ("datetime", "datetime.timedelta(1)", Some("datetime")),
            ("datetime", "datetime.now()", Some("datetime.datetime")),
            ("string", "string.digits", Some("string")),
            ("string", "string.upper()", None),
            ("time", "time()", Some("time.time")),
            ("defaultdict", "defaultdict(list)", Some("collections.defaultdict")),
            ("product", "print(product)", None),
            ("xrange", "xrange(3)", Some("range")),
            ("t", "t.start()", None),
        ];
        for (name, source, expected) in cases {
            let tree = Tree::parse(source);
            let used = mentions(tree.root()).remove(name).unwrap_or_default();
            assert_eq!(import_for(name, &used), expected, "{source}");
        }
    }
}
