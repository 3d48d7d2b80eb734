//! The imports of a test file.

use std::collections::{BTreeMap, BTreeSet};

use super::case::Case;
use crate::analysis::declarations::Declarations;
use crate::analysis::library;
use crate::context::{Context, Import, Item};
use crate::python;

/// pytest takes a name at the top of a file for a test or a hook if it starts with one of these.
const COLLECTED: [&str; 7] = ["test", "Test", "setup", "setUp", "teardown", "tearDown", "pytest_"];
const MAX_LINE: usize = 100;

pub struct Imports<'a> {
    module: &'a str,
    declarations: &'a Declarations,
    /// What each name at the top of the file stands for.
    meanings: BTreeMap<String, String>,
    top: BTreeSet<Import>,
}

impl<'a> Imports<'a> {
    pub fn new(module: &'a str, declarations: &'a Declarations) -> Self {
        Self { module, declarations, meanings: BTreeMap::new(), top: BTreeSet::new() }
    }

    /// Imports what a test function reads. Gives the lines that have to go inside it, since at the top of the file a
    /// name would mean something else.
    pub fn supply(&mut self, decorator: &Context, body: &Context, parameters: &[String], cases: &[&Case]) -> String {
        let statements = || body.items().flat_map(|(_, item)| item.statements());
        let is_local =
            |name: &&str| parameters.iter().any(|it| it == name) || statements().any(|it| it.binds().contains(name));
        let reads = |context: &'_ Context| {
            context.items().flat_map(|(_, item)| item.reads()).map(str::to_owned).collect::<BTreeSet<_>>()
        };
        let (outside, inside) = (reads(decorator), reads(body));
        let mut own = BTreeSet::new();
        for name in outside.iter().chain(inside.iter().filter(|it| !is_local(&it.as_str()))) {
            for import in self.binding(name, cases) {
                let meaning = import.bindings().map(|(_, meaning)| meaning).collect::<String>();
                let is_collected = COLLECTED.iter().any(|it| name.starts_with(it)) && !outside.contains(name);
                let is_free = !is_collected && *self.meanings.entry(name.clone()).or_insert(meaning.clone()) == meaning;
                if is_free {
                    self.top.insert(import)
                } else {
                    own.insert(import)
                };
            }
        }
        own.into_iter().map(|import| format!("{}\n", Item::Import(import))).collect()
    }

    /// There can be several, as for `os` and `os.path`.
    fn binding(&self, name: &str, cases: &[&Case]) -> Vec<Import> {
        let single = |import: &Import| -> Vec<Import> {
            import.names.iter().map(|it| Import { from: import.from.clone(), names: vec![it.clone()] }).collect()
        };
        let all = cases.iter().flat_map(|case| &case.imports).flat_map(single);
        let known: Vec<Import> = all.filter(|import| import.bindings().any(|(bound, _)| bound == name)).collect();
        match name {
            "pytest" => vec![Import::module(name, name)],
            _ if known.is_empty() && self.declarations.is_bound(name) => vec![Import::member(self.module, name, name)],
            _ => known,
        }
    }

    /// In the usual three blocks: the standard library, others, and the project.
    pub fn at_the_top(&self) -> String {
        let mut blocks: [BTreeMap<Option<&str>, Vec<String>>; 3] = Default::default();
        for Import { from, names } in &self.top {
            for (name, alias) in names {
                let package = python::top_level(from.as_deref().unwrap_or(name));
                let block = if package == python::top_level(self.module) {
                    2
                } else {
                    usize::from(!library::is_module(package))
                };
                let text = alias.as_ref().map_or(name.clone(), |alias| format!("{name} as {alias}"));
                blocks[block].entry(from.as_deref()).or_default().push(text);
            }
        }
        let block = |block: &BTreeMap<_, Vec<String>>| block.iter().map(|(&from, names)| lines(from, names)).collect();
        blocks.iter().filter(|it| !it.is_empty()).map(block).collect::<Vec<String>>().join("\n")
    }
}

fn lines(from: Option<&str>, names: &[String]) -> String {
    let Some(module) = from else { return names.iter().map(|name| format!("import {name}\n")).collect() };
    let line = format!("from {module} import {}\n", names.join(", "));
    if line.len() <= MAX_LINE {
        return line;
    }
    format!("from {module} import (\n{})\n", names.iter().map(|name| format!("    {name},\n")).collect::<String>())
}
