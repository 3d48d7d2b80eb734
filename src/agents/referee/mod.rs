//! Refuses what a model writes if it breaks fair play, or could do harm once pasted outside the sandbox.
//!
//! It catches mistakes and shortcuts, by reading. It is no defence against code written to get past it: that is the
//! sandbox's job.

mod fair_play;
mod harm;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

pub use harm::made_harmless;

use crate::analysis::{Facts, Outline};
use crate::context::Context;
use crate::python::{Node, Tree};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Forbidden {
    replaceable: Vec<String>,
    inert_commands: Vec<String>,
    names: Vec<Group>,
    calls: Vec<Group>,
}

#[derive(Deserialize)]
struct Group {
    reason: String,
    names: Vec<String>,
}

static FORBIDDEN: LazyLock<Forbidden> =
    LazyLock::new(|| toml::from_str(include_str!("forbidden.toml")).expect("the bundled table is valid"));

pub struct Referee<'a> {
    source: &'a str,
    facts: Facts,
    outline: Outline,
}

impl<'a> Referee<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, facts: Facts::read(source), outline: Outline::read(source) }
    }

    /// Why the context must not run. `is_trusted` tells the statements that the model only inherited.
    pub fn objection(&self, context: &Context, is_trusted: impl Fn(&str) -> bool) -> Option<String> {
        let text = format!("{}\n{}", context.prefix(), context.driver());
        let tree = Tree::parse(&text);
        let imports = Imports::read(tree.root());
        tree.root().children().into_iter().find_map(|statement| {
            let reason = (forbidden(statement, &imports))
                .or_else(|| self.foul(statement, tree.root(), &imports))
                .or_else(|| self.hazard(statement, &imports))?;
            (!is_trusted(statement.text())).then_some(reason)
        })
    }
}

fn forbidden(statement: Node, imports: &Imports) -> Option<String> {
    statement.descendants().into_iter().find_map(|node| {
        let (groups, name) = match node.kind() {
            "identifier" => (&FORBIDDEN.names, node.text().to_owned()),
            "call" => (&FORBIDDEN.calls, imports.resolve(node.text_of("function"))),
            _ => return None,
        };
        let matches = |listed: &String| *listed == name || (listed.starts_with('.') && name.ends_with(listed));
        let group = groups.iter().find(|group| group.names.iter().any(matches))?;
        Some(format!("`{name}` {}", group.reason))
    })
}

/// The full name behind each name that the context imports.
struct Imports(HashMap<String, String>);

impl Imports {
    fn read(root: Node) -> Self {
        let mut names = HashMap::new();
        for import in root.descendants().into_iter().filter(|node| node.kind().starts_with("import_")) {
            let from = import.field("module_name").map(|module| format!("{}.", module.text())).unwrap_or_default();
            for name in import.fields("name") {
                let real = name.field("name").unwrap_or(name).text();
                names.insert(name.field("alias").map_or(real, Node::text).to_owned(), format!("{from}{real}"));
            }
        }
        Self(names)
    }

    fn resolve(&self, dotted: &str) -> String {
        let (first, rest) = dotted.split_at(dotted.find('.').unwrap_or(dotted.len()));
        format!("{}{rest}", self.0.get(first).map_or(first, String::as_str))
    }
}
