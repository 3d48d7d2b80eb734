//! The names that a file's imports bind.

use super::installed::{last_name, top_level};
use super::syntax::Node;

/// One name that an import binds. That of `from a import *` is `*`.
#[derive(Clone)]
pub struct Binding {
    pub name: String,
    /// What it stands for, with any leading dots: `..shop.fee`.
    pub target: String,
    /// What has to exist. It is more than the target for `import a.b`, which binds `a`.
    pub loaded: String,
    pub line: u32,
}

/// Whether all that a top-level statement does is to import, or to inform a type checker.
pub fn is_declaration(statement: Node) -> bool {
    statement.kind().contains("import") || (is_for_checkers(statement) && statement.field("alternative").is_none())
}

pub fn is_for_checkers(statement: Node) -> bool {
    statement.is("if_statement") && last_name(statement.text_of("condition")) == "TYPE_CHECKING"
}

/// The name of a module or a member, without the spaces that an import may have around its dots.
pub fn dotted(name: Node) -> String {
    name.text().split_whitespace().collect()
}

/// Nothing, unless `statement` is an import.
pub fn bindings(statement: Node) -> Vec<Binding> {
    let line = statement.line();
    let binding = |name: &str, target: String| Binding { name: name.to_owned(), loaded: target.clone(), target, line };
    let names = || {
        let aliased = |it: Node| (dotted(it.field("name").unwrap_or(it)), it.field("alias").map(dotted));
        statement.fields("name").into_iter().map(aliased)
    };
    match (statement.kind(), statement.field("module_name").map(dotted)) {
        ("import_statement", _) => {
            let each = names().map(|(module, alias)| match alias {
                Some(alias) => binding(&alias, module),
                None => {
                    let top = top_level(&module).to_owned();
                    Binding { loaded: module, ..binding(&top, top.clone()) }
                }
            });
            each.collect()
        }
        ("import_from_statement", Some(module)) if statement.child("wildcard_import").is_some() => {
            vec![binding("*", module)]
        }
        ("import_from_statement", Some(module)) => {
            let dot = if module.ends_with('.') { "" } else { "." };
            let each =
                names().map(|(name, alias)| binding(alias.as_ref().unwrap_or(&name), format!("{module}{dot}{name}")));
            each.collect()
        }
        _ => Vec::new(),
    }
}
