//! One Python file of one revision, parsed once.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::definitions::{self, Definition, Kind, Lines, SCRIPT};
use crate::analysis::library;
use crate::python::imports::{self, Binding};
use crate::python::{self, Tree};
use crate::snippet::Snippet;

pub struct Module {
    /// From the root of its revision.
    pub path: String,
    pub snippet: Snippet,
    pub tree: Tree<'static>,
    pub definitions: IndexMap<String, Definition>,
    /// Those that run as it loads.
    pub imports: Vec<Binding>,
    /// Every name that it binds, a class's members among them: `fee`, `Cart.limit`.
    pub names: HashSet<String>,
}

impl Module {
    pub fn new(path: &str, snippet: Snippet) -> Self {
        let tree = Tree::owning(snippet.source.clone());
        let definitions = definitions::read(tree.root());
        let top = tree.root().descendants_where(|it| {
            !definitions::is_definition(it) && !imports::is_declaration(it) && !it.is("expression_statement")
        });
        let imports: Vec<Binding> = top.into_iter().flat_map(imports::bindings).collect();
        let mut names: HashSet<String> = imports.iter().map(|it| it.name.clone()).collect();
        for definition in definitions.values() {
            let bound = definition.pieces.iter().flat_map(|piece| &piece.binds);
            match definition.kind {
                Kind::Script => names.extend(bound.cloned()),
                Kind::Class => names.extend(bound.map(|name| format!("{}.{name}", definition.name))),
                Kind::Function | Kind::Variable => {}
            }
        }
        names.extend(definitions.keys().filter(|name| *name != SCRIPT).cloned());
        Self { path: path.to_owned(), snippet, tree, definitions, imports, names }
    }

    /// The imports and the other top-level statements that give a name its value.
    pub fn lines_binding<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Lines> {
        let imports = self.imports_of(if self.names.contains(name) { name } else { "*" }).map(|it| it.line..=it.line);
        let pieces = [name, SCRIPT].into_iter().filter_map(|it| self.definitions.get(it)).flat_map(|it| &it.pieces);
        imports.chain(pieces.filter(move |it| it.binds.iter().any(|it| it == name)).map(|it| it.lines.clone()))
    }

    pub fn imports_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Binding> {
        self.imports.iter().filter(move |it| it.name == name)
    }

    /// Whether code in it would certainly fail to find this name.
    pub fn lacks(&self, name: &str) -> bool {
        !(self.names.contains(name)
            || self.names.contains("*")
            || python::is_dunder(name)
            || library::builtin(name).is_some()
            || self.declares_global(name))
    }

    pub fn declares_global(&self, name: &str) -> bool {
        let mut lines = self.snippet.source.lines().filter_map(|line| line.trim_start().strip_prefix("global "));
        lines.any(|line| python::identifiers(line).any(|it| it == name))
    }

    /// The first `def` of a function.
    pub fn node_of(&self, function: &Definition) -> Option<python::Node<'_>> {
        let lines = function.extent.first()?;
        let nodes = self.tree.root().descendants_where(|it| it.span().has_line(*lines.start()));
        nodes.into_iter().find(|it| it.is("function_definition") && lines.contains(&it.line()))
    }

    pub fn evaluates_annotations(&self) -> bool {
        let is_lazy = |it: &python::Node| it.is("future_import_statement") && it.text().contains("annotations");
        !self.tree.root().children().iter().any(is_lazy)
    }

    /// The innermost definition that a line is in.
    pub fn definition_at(&self, line: u32) -> Option<&Definition> {
        self.definitions.values().rfind(|it| it.extent.iter().any(|lines| lines.contains(&line)))
    }
}
