//! Reads off a context's text which of the things that it supplies are made up.

use std::collections::BTreeSet;

use super::parts::{defined_name, names_read};
use super::{Context, Section};
use crate::python::{Literal, Node, Tree};

/// Library classes whose whole purpose is to pass for something else.
const PRETENDERS: [&str; 7] =
    ["SimpleNamespace", "Mock", "MagicMock", "AsyncMock", "ModuleType", "nullcontext", "namedtuple"];

/// What a driver wraps a call in, only to make it run.
const RUNNERS: [&str; 6] = ["list", "run", "islice", "drain", "interrupt", "interrupt_async"];

impl Context {
    /// `words` are the snippet's, which tell what it uses from what only helps to build that.
    pub fn stand_ins(&self, words: &BTreeSet<&str>) -> Vec<String> {
        let mut listed = Vec::new();
        let mut made_up = BTreeSet::new();
        for (section, text) in self.sections() {
            let tree = Tree::parse(text);
            for statement in tree.root().children() {
                let pretends = |node: &Node| {
                    node.kind().ends_with("_definition") || node.is("lambda") || PRETENDERS.contains(&node.text())
                };
                let inherits = names_read(statement).iter().any(|name| made_up.contains(*name));
                let pretends = inherits || patches_a_module(statement) || statement.descendants().iter().any(pretends);
                if statement.kind().starts_with("import") || !pretends {
                    continue;
                }
                match defined_name(statement) {
                    Some(name) if section == Section::Driver && RUNNERS.contains(&name.as_str()) => {}
                    Some(name) => {
                        listed.extend((section == Section::Prefix && words.contains(&*name)).then(|| name.clone()));
                        made_up.insert(name);
                    }
                    None => listed.extend(label(statement)),
                }
            }
        }
        let mut seen = BTreeSet::new();
        listed.retain(|name| seen.insert(name.clone()));
        listed
    }

    /// The made-up functions with names like `assertShape` or `assert_frame_equal`, which check nothing.
    pub fn idle_assertions(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for (_, text) in self.sections() {
            let tree = Tree::parse(text);
            for node in tree.root().descendants() {
                let name = node.field("name").or(node.field("left")).map_or("", Node::text);
                let name = name.rsplit('.').next().unwrap_or(name);
                let value = node.field("value").or(node.field("right"));
                let is_real = value.is_some_and(|value| value.is("attribute") && value.text_of("attribute") == name);
                let checks = || node.descendants().iter().any(|it| it.is("assert_statement"));
                if name.trim_start_matches('_').starts_with("assert") && !is_real && !checks() {
                    names.insert(name.to_owned());
                }
            }
        }
        names
    }
}

/// Whether it sets something such as `sys.platform`. Input and arguments are there to be set.
fn patches_a_module(statement: Node) -> bool {
    let target = statement.first().and_then(|it| it.field("left")).filter(|target| target.is("attribute"));
    target.is_some_and(|target| {
        matches!(target.text_of("object").trim_start_matches('_'), "sys" | "os" | "platform")
            && !matches!(target.text_of("attribute"), "stdin" | "argv")
    })
}

/// What a statement that defines no name stands in for.
fn label(statement: Node) -> Option<String> {
    match statement.first()?.field("left") {
        Some(target) if target.text_of("value").ends_with(".modules") => {
            Literal::of(target.field("subscript")?)?.text()
        }
        Some(target) => Some(target.text().trim_start_matches('_').to_owned()),
        None => {
            let calls = statement.descendants().into_iter().filter(|node| node.is("call"));
            let mut callees = calls
                .filter_map(|call| call.field("function"))
                .map(|callee| callee.field("attribute").unwrap_or(callee).text());
            let called = callees.find(|name| !RUNNERS.contains(name))?;
            Some(format!("arguments of {}", called.split('(').next()?))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn made_up_things_are_listed_and_real_ones_are_not() {
        let prefix = "import os, sys\nclass Stub: pass\nsys.modules['PIL'] = Stub()\nos.system = lambda *_: 0\n\
                      self = [Stub()]\nsize = 3\nday = datetime.date.min\n";
        let context = Context { prefix: prefix.into(), driver: "list(walk(Stub()))\narea(2)\n".into() };
        let found = context.stand_ins(&["self", "size", "day"].into());
        assert_eq!(found, ["PIL", "os.system", "self", "arguments of walk"]);
    }
}
