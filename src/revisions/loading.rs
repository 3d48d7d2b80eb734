//! Why a module would no longer import. A comparison runs only the part of a file that it needs, and so does not tell.

use std::collections::{HashMap, HashSet};

use super::definitions::Kind;
use super::fault::{Fault, UNDEFINED};
use super::module::Module;
use super::revision::Revision;
use crate::analysis::library;
use crate::compare::Side;
use crate::python::imports::{self, Binding};
use crate::python::{self, Literal, Node};

/// Imports within imports are followed so deep.
const MAX_DEPTH: usize = 64;

/// Those that the old version of the file did not have.
pub fn faults(revisions: [&Revision; 2], modules: [&Module; 2]) -> Vec<Fault> {
    let [old, new] = modules.map(outside_functions);
    if old == new {
        return Vec::new();
    }
    let [before, after] = modules.map(certain_imports);
    let added = Vec::from_iter(after.iter().filter(|it| !before.iter().any(|old| old.loaded == it.loaded)));
    let (revision, new) = (revisions[Side::New], modules[Side::New]);
    let mut entries = vec![new.path.clone()];
    entries.extend(added.iter().filter_map(|it| Some(revision.locate(&new.path, &it.loaded)?.path)));
    entries.dedup();
    let of_a_side = |side: Side| {
        let (revision, module) = (revisions[side], modules[side]);
        let circles =
            entries.iter().filter_map(|path| Loader { revision, reached: HashMap::new() }.load(path, 0).err());
        [early_uses(module), missing_exports(revision, module), circles.collect()].concat()
    };
    let mut found = of_a_side(Side::New);
    if !found.is_empty() {
        let known = of_a_side(Side::Old);
        found.retain(|it| !known.iter().any(|old| (&old.name, old.problem) == (&it.name, it.problem)));
    }
    found.extend(added.iter().filter_map(|it| failed_import(revision, new, it)));
    found
}

/// Its text, less the bodies of its functions.
fn outside_functions(module: &Module) -> String {
    let (root, mut text, mut from) = (module.tree.root(), String::new(), 0);
    let nodes = root.descendants_where(|it| !it.is("function_definition") && !it.is("expression_statement"));
    for body in nodes.into_iter().filter(|it| it.is("function_definition")).filter_map(|it| it.field("body")) {
        text += module.snippet.source.get(from..body.bytes().start).unwrap_or_default();
        from = body.bytes().end;
    }
    text + module.snippet.source.get(from..).unwrap_or_default()
}

/// Those that are under no `if` or `try`.
fn certain_imports(module: &Module) -> Vec<Binding> {
    module.tree.root().children().into_iter().flat_map(imports::bindings).collect()
}

pub fn failed_import(revision: &Revision, module: &Module, import: &Binding) -> Option<Fault> {
    let (home, rest) = library::split_module(&import.loaded);
    let (name, top) = (python::top_level(rest), python::top_level(home));
    let is_shadowed = || revision.files().any(|(path, _)| path.trim_end_matches(".py").split('/').any(|it| it == top));
    let problem = if revision.lacks(&module.path, &import.loaded) == Some(true) {
        "is imported, but the project does not have it"
    } else if ["", "builtins"].contains(&home) || name.is_empty() || name.starts_with('_') {
        return None;
    } else if library::lookup(&format!("{home}.{name}")).is_none() && !is_shadowed() {
        "is imported, but the standard library does not have it"
    } else {
        return None;
    };
    Some(Fault::new(module, import.line, &import.loaded, problem))
}

fn missing_exports(revision: &Revision, module: &Module) -> Vec<Fault> {
    let statements = module.tree.root().children().into_iter().filter_map(Node::first);
    let lists = statements.filter(|it| it.text_of("left") == "__all__").filter_map(|it| it.field("right"));
    let items = lists.flat_map(|it| it.descendants_where(|it| matches!(it.kind(), "list" | "tuple")));
    let is_missing = |name: &str| {
        let is_a_submodule =
            || module.path.ends_with("__init__.py") && revision.lacks(&module.path, &format!(".{name}")) != Some(true);
        module.lacks(name) && !module.names.contains("__getattr__") && !is_a_submodule()
    };
    let names = items.filter(|it| it.is("string")).filter_map(|it| Some((it.line(), Literal::of(it)?.text()?)));
    let fault = |(line, name): (u32, String)| Fault::new(module, line, &name, "is in __all__, but is not defined");
    names.filter(|(_, name)| is_missing(name)).map(fault).collect()
}

/// The names that are read as a module loads, before anything has bound them.
fn early_uses(module: &Module) -> Vec<Fault> {
    let (mut bound, mut found) = (HashSet::new(), Vec::new());
    let has_annotations = module.evaluates_annotations();
    for statement in module.tree.root().children().into_iter().filter(|it| !it.is("future_import_statement")) {
        let is_for_checkers = imports::is_for_checkers(statement);
        let Some(statement) = (if is_for_checkers { statement.field("alternative") } else { Some(statement) }) else {
            continue;
        };
        let is_run = |node: Node| match node.kind() {
            "block" => !node.parent().is_some_and(|it| it.is("function_definition") || imports::is_for_checkers(it)),
            "type" => has_annotations,
            "try_statement" => !node.text().contains("NameError"),
            "lambda" | "type_alias_statement" | "dotted_name" | "aliased_import" => false,
            _ => true,
        };
        bound.extend(statement.binds());
        if bound.contains("*") {
            break;
        }
        let nodes = if is_run(statement) { statement.descendants_where(is_run) } else { Vec::new() };
        let own: HashSet<&str> = nodes.iter().flat_map(|it| bound_within(*it)).collect();
        let labels: HashSet<usize> = nodes.iter().filter_map(|it| Some(label(*it)?.bytes().start)).collect();
        let is_unbound = |name: &str| {
            let is_a_global = || module.names.contains(name) && library::builtin(name).is_none();
            !bound.contains(name) && (module.lacks(name) || is_a_global()) && !module.declares_global(name)
        };
        for node in nodes.iter().filter(|it| it.is("identifier") && !labels.contains(&it.bytes().start)) {
            let (name, line) = (node.text(), node.line());
            if own.contains(name) {
                continue;
            }
            let is_called = || node.parent().is_some_and(|it| it.is("call"));
            let needed = if bound.contains(name) && is_called() { needs(module, name) } else { vec![name] };
            for name in needed.into_iter().filter(|it| is_unbound(it)) {
                let problem = if module.lacks(name) { UNDEFINED } else { "is needed before it is defined" };
                found.push(Fault::new(module, line, name, problem));
            }
        }
    }
    found
}

/// The names of its module that a function uses, itself or through other functions.
fn needs<'a>(module: &'a Module, function: &'a str) -> Vec<&'a str> {
    let (mut names, mut next) = (indexmap::IndexSet::from([function]), 0);
    while let Some(&name) = names.get_index(next) {
        let used = module.definitions.get(name).filter(|it| it.kind == Kind::Function).map(|it| it.uses.names.keys());
        names.extend(used.into_iter().flatten().filter(|it| module.names.contains(*it)).map(String::as_str));
        next += 1;
    }
    names.into_iter().collect()
}

/// The identifier in a node that is no variable: the `b` of `a.b`, `f(b=1)` or `def f(b)`.
fn label(node: Node) -> Option<Node> {
    match node.kind() {
        "function_definition" | "class_definition" => node.field("name"),
        "attribute" | "member_type" => node.children().pop(),
        "keyword_argument" | "default_parameter" | "typed_default_parameter" => node.field("name"),
        "typed_parameter" | "list_splat_pattern" | "dictionary_splat_pattern" => node.first(),
        _ => Some(node).filter(|it| it.is("identifier") && it.parent().is_some_and(|it| it.is("parameters"))),
    }
}

/// What a node binds in a scope inside the module's: a class, a comprehension, a pattern or a list of type parameters.
pub fn bound_within(node: Node<'_>) -> Vec<&str> {
    match node.kind() {
        "class_definition" | "function_definition" => {
            let members = node.field("body").filter(|_| node.is("class_definition")).map(Node::binds);
            [members, node.field("type_parameters").map(Node::roots)].into_iter().flatten().flatten().collect()
        }
        "for_in_clause" | "type_alias_statement" => node.field("left").map(Node::roots).unwrap_or_default(),
        "case_pattern" => node.roots(),
        _ => Vec::new(),
    }
}

/// Follows imports as Python does, to find one that asks a half-loaded module for what it has yet to define.
struct Loader<'a> {
    revision: &'a Revision,
    /// The line that each module has got to.
    reached: HashMap<String, u32>,
}

impl Loader<'_> {
    fn load(&mut self, path: &str, depth: usize) -> Result<(), Fault> {
        for (at, _) in path.match_indices('/') {
            self.run(&format!("{}/__init__.py", &path[..at]), depth)?;
        }
        self.run(path, depth)
    }

    fn run(&mut self, path: &str, depth: usize) -> Result<(), Fault> {
        let revision = self.revision;
        let is_due = depth < MAX_DEPTH && !self.reached.contains_key(path);
        let Some(module) = revision.module(path).filter(|_| is_due) else { return Ok(()) };
        for import in certain_imports(module) {
            self.reached.insert(path.to_owned(), import.line);
            let Some(place) = revision.locate(path, &import.loaded).filter(|it| it.path != path) else { continue };
            self.load(&place.path, depth + 1)?;
            let home = revision.module(&place.path).filter(|it| it.names.contains(&place.name));
            let first = home.and_then(|home| {
                let own = home.definitions.get(&place.name).into_iter().flat_map(|it| it.extent.clone());
                own.chain(home.lines_binding(&place.name)).map(|it| *it.start()).min()
            });
            if first.zip(self.reached.get(&place.path)).is_some_and(|(first, reached)| first >= *reached) {
                let problem = "is imported in a circle, before its module has defined it";
                return Err(Fault::new(module, import.line, &import.loaded, problem));
            }
        }
        self.reached.insert(path.to_owned(), u32::MAX);
        Ok(())
    }
}
