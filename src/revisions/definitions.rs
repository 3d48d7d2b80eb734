//! A file's code, divided among its functions, classes and variables. Each statement belongs to one.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;

use indexmap::IndexMap;

use crate::compare::Statements;
use crate::python::imports;
use crate::python::{self, Node, last_name};

/// The name of the definition that has all the top-level code which belongs to no other.
pub const SCRIPT: &str = "";

/// Decorators that neither read a function's annotations nor arrange for it to be called.
const PLAIN_DECORATORS: [&str; 15] = [
    "abstractmethod",
    "asynccontextmanager",
    "cache",
    "cached_property",
    "classmethod",
    "contextmanager",
    "deleter",
    "deprecated",
    "final",
    "lru_cache",
    "override",
    "property",
    "setter",
    "staticmethod",
    "wraps",
];

pub type Lines = RangeInclusive<u32>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `def total(self): ...`, with all that is inside it.
    Function,
    /// `class Cart(Base): limit = 3`, without its methods.
    Class,
    /// `LIMIT = 3`, if nothing else at the top level binds or fills that name.
    Variable,
    /// `logging.basicConfig()`
    Script,
}

pub struct Definition {
    /// Dotted: `Cart.total`.
    pub name: String,
    pub kind: Kind,
    /// A property has one for each accessor, and a class one for its header and each attribute.
    pub pieces: Vec<Piece>,
    /// All its lines, with a class's methods.
    pub extent: Vec<Lines>,
    /// Without any annotations that have no bearing on what it does.
    pub statements: Statements,
    pub uses: Uses,
    /// How many arguments a function must be given.
    pub arity: usize,
    /// A class's bases, as they are written.
    pub bases: Vec<String>,
    /// Its first decorator that may do anything: `app.route`.
    pub decorator: Option<String>,
}

/// One whole statement, or the header of a class.
pub struct Piece {
    pub lines: Lines,
    pub binds: Vec<String>,
}

/// What a definition mentions, each with the line on which it first does.
#[derive(Default)]
pub struct Uses {
    /// The names that it does not bind itself.
    pub names: HashMap<String, u32>,
    pub attributes: HashMap<String, u32>,
    /// The names in annotations that are not quoted.
    pub in_annotations: HashMap<String, u32>,
}

impl Definition {
    /// The `total` of `Cart.total`.
    pub fn own_name(&self) -> &str {
        last_name(&self.name)
    }

    /// The `Cart` of `Cart.total`.
    pub fn owner(&self) -> Option<&str> {
        self.name.rsplit_once('.').map(|(owner, _)| owner)
    }

    pub fn is_private(&self) -> bool {
        self.own_name().starts_with('_') && !python::is_dunder(self.own_name())
    }

    pub fn lines(&self) -> Vec<Lines> {
        self.pieces.iter().map(|piece| piece.lines.clone()).collect()
    }

    /// The line on which it first mentions another definition of its file.
    pub fn use_of(&self, other: &Self) -> Option<u32> {
        let mentions = if other.owner().is_some() { &self.uses.attributes } else { &self.uses.names };
        mentions.get(other.own_name()).copied().filter(|_| self.name != other.name)
    }

    fn new(name: &str, kind: Kind) -> Self {
        let (pieces, extent, statements, uses, arity, bases, decorator) = Default::default();
        Self { name: name.to_owned(), kind, pieces, extent, statements, uses, arity, bases, decorator }
    }

    /// Takes in a statement, but for the definitions in its blocks.
    fn add(&mut self, statement: Node) {
        let is_plain = |name: &&str| PLAIN_DECORATORS.contains(&last_name(name));
        self.decorator = self.decorator.take().or(decorators(statement).find(|it| !is_plain(it)).map(Into::into));
        let is_apart = |node: Node| self.kind != Kind::Function && is_definition(node) && !is_own(node, statement);
        let annotations_matter = match self.kind {
            Kind::Function => self.decorator.is_some(),
            Kind::Class => true,
            Kind::Variable | Kind::Script => false,
        };
        let is_moot = |node: Node| !annotations_matter && is_annotation(node);
        self.statements.extend(Statements::of(statement, is_apart, is_moot));
        let nodes = statement.descendants_where(|node| !is_apart(node));
        self.uses.add(&nodes, self.kind == Kind::Function, annotations_matter);
        self.extent.push(lines_of(statement));

        let inner = unwrapped(statement);
        let piece = |it: Node| Piece { lines: lines_of(it), binds: bound_by(it).into_iter().map(Into::into).collect() };
        match (self.kind, inner.field("body")) {
            (Kind::Class, Some(body)) => {
                let header = inner.field("superclasses").map_or(inner.line(), |bases| bases.span().end.0);
                self.pieces.push(Piece { lines: statement.line()..=header, binds: Vec::new() });
                self.pieces.extend(body.children().into_iter().filter(|it| !is_definition(*it)).map(piece));
                let bases = inner.field("superclasses").into_iter().flat_map(Node::children);
                let bases = bases.filter(|base| !base.is("keyword_argument"));
                self.bases.extend(bases.map(|base| base.field("value").unwrap_or(base).text().to_owned()));
            }
            _ => self.pieces.push(piece(statement)),
        }
        let parameters = inner.field("parameters").into_iter().flat_map(Node::children);
        self.arity = parameters.filter(|it| matches!(it.kind(), "identifier" | "typed_parameter")).count();
    }
}

impl Uses {
    fn add(&mut self, nodes: &[Node], has_locals: bool, annotations_matter: bool) {
        let locals = if has_locals { locals(nodes) } else { HashSet::new() };
        let mut annotation_end = 0;
        let mut not_variables = HashSet::new();
        for node in nodes {
            let note =
                |uses: &mut HashMap<String, u32>, it: Node| _ = uses.entry(it.text().into()).or_insert(it.line());
            match node.kind() {
                "type" => annotation_end = annotation_end.max(node.bytes().end),
                "attribute" => {
                    node.field("attribute").into_iter().for_each(|it| note(&mut self.attributes, it));
                    not_variables.extend(node.field("attribute").map(Node::span));
                }
                "keyword_argument" | "function_definition" | "class_definition" => {
                    not_variables.extend(node.field("name").map(Node::span));
                }
                "import_statement" | "import_from_statement" => {
                    not_variables.extend(node.descendants().into_iter().map(Node::span));
                }
                "identifier" if !not_variables.contains(&node.span()) && !locals.contains(node.text()) => {
                    let is_annotation = node.bytes().end <= annotation_end;
                    if is_annotation {
                        note(&mut self.in_annotations, *node);
                    }
                    if !is_annotation || annotations_matter {
                        note(&mut self.names, *node);
                    }
                }
                _ => {}
            }
        }
    }
}

/// By name, in order. There is always a [`SCRIPT`].
pub fn read(root: Node) -> IndexMap<String, Definition> {
    let mut found = IndexMap::from([(SCRIPT.to_owned(), Definition::new(SCRIPT, Kind::Script))]);
    let mut add = |name: &str, kind, statement| {
        found.entry(name.to_owned()).or_insert_with(|| Definition::new(name, kind)).add(statement);
    };
    let top = Vec::from_iter(root.children().into_iter().filter(|it| !imports::is_declaration(*it)));
    let mut bindings: HashMap<&str, usize> = HashMap::new();
    top.iter().flat_map(|it| bound_by(*it)).for_each(|name| *bindings.entry(name).or_default() += 1);
    for &statement in top.iter().filter(|it| !is_definition(**it)) {
        match variable(statement).filter(|name| bindings.get(name) == Some(&1)) {
            Some(name) => add(name, Kind::Variable, statement),
            None => add(SCRIPT, Kind::Script, statement),
        }
    }
    let mut pending = Vec::from_iter(definitions_in(root).rev().map(|it| (String::new(), it)));
    while let Some((owner, statement)) = pending.pop() {
        let inner = unwrapped(statement);
        let name = owner + inner.text_of("name");
        if inner.is("class_definition") {
            add(&name, Kind::Class, statement);
            pending.extend(definitions_in(inner).rev().map(|member| (format!("{name}."), member)));
        } else if !decorators(statement).any(|name| last_name(name) == "overload") {
            add(&name, Kind::Function, statement);
        }
    }
    found
}

/// The names that a statement binds, or may fill as `handlers.append(log)` does.
fn bound_by(statement: Node<'_>) -> Vec<&str> {
    let statement = unwrapped(statement);
    let call = statement.child("call").filter(|_| statement.is("expression_statement"));
    let filled = call.and_then(|call| call.field("function")?.field("object")).map(Node::roots);
    [statement.binds(), filled.unwrap_or_default()].concat()
}

fn variable(statement: Node<'_>) -> Option<&str> {
    let assignment = statement.child("assignment").filter(|_| statement.is("expression_statement"))?;
    let is_plain = assignment.field("right").is_some_and(|value| !value.is("assignment"));
    assignment.field("left").filter(|name| is_plain && name.is("identifier")).map(Node::text)
}

/// The names that are a function's own, or those of a function inside it.
fn locals<'a>(nodes: &[Node<'a>]) -> HashSet<&'a str> {
    let (mut locals, mut globals) = (HashSet::new(), BTreeSet::new());
    let own = nodes.iter().position(|node| node.is("function_definition")).map_or(0, |at| at + 1);
    for node in &nodes[own..] {
        match node.kind() {
            "global_statement" => globals.extend(node.children().into_iter().map(Node::text)),
            "parameters" | "lambda_parameters" => locals.extend(node.children().into_iter().filter_map(parameter)),
            "assignment" | "for_statement" | "for_in_clause" => {
                locals.extend(node.field("left").into_iter().flat_map(targets));
            }
            "as_pattern_target" => locals.extend(targets(*node)),
            "case_pattern" => locals.extend(node.child("dotted_name").map(Node::text)),
            "named_expression" | "function_definition" | "class_definition" => _ = locals.insert(node.text_of("name")),
            "import_statement" | "import_from_statement" => locals.extend(node.binds()),
            _ => {}
        }
    }
    // In `def f(limit=limit)`, the default is not the parameter.
    let defaults = nodes.iter().filter(|node| node.kind().ends_with("default_parameter"));
    globals.extend(defaults.map(|parameter| parameter.text_of("value")));
    locals.retain(|name| !globals.contains(name));
    locals
}

pub fn parameter(node: Node<'_>) -> Option<&str> {
    node.descendants().into_iter().find(|it| it.is("identifier")).map(Node::text)
}

/// The `a` of the target `a, b.c`.
fn targets(target: Node<'_>) -> Vec<&str> {
    let is_member = |node: Node| matches!(node.kind(), "attribute" | "subscript");
    let nodes = if is_member(target) { Vec::new() } else { target.descendants_where(|node| !is_member(node)) };
    nodes.into_iter().filter(|node| node.is("identifier")).map(Node::text).collect()
}

/// An annotation, or the `:` or `->` before one.
fn is_annotation(node: Node) -> bool {
    let is_annotated = |parent: Node| parent.field("type").is_some();
    node.is("->")
        || (node.is("type") && !is_in_an_alias(node))
        || (node.is(":") && node.parent().is_some_and(is_annotated))
}

fn is_in_an_alias(node: Node) -> bool {
    node.parent().is_some_and(|parent| parent.is("type_alias_statement"))
}

pub fn is_definition(node: Node) -> bool {
    matches!(node.kind(), "function_definition" | "class_definition" | "decorated_definition")
}

fn is_own(node: Node, statement: Node) -> bool {
    [statement, unwrapped(statement)].iter().any(|it| it.span() == node.span())
}

fn definitions_in(scope: Node<'_>) -> impl DoubleEndedIterator<Item = Node<'_>> {
    let nodes = scope.descendants_where(|node| !is_definition(node) && !node.is("expression_statement"));
    nodes.into_iter().skip(1).filter(|node| is_definition(*node))
}

pub fn unwrapped(statement: Node) -> Node {
    statement.field("definition").unwrap_or(statement)
}

/// Each without its arguments: `functools.lru_cache` for `@functools.lru_cache(8)`.
pub fn decorators(statement: Node<'_>) -> impl Iterator<Item = &str> {
    let all = statement.children().into_iter().filter(|it| it.is("decorator")).filter_map(Node::first);
    all.map(|it| it.field("function").unwrap_or(it).text())
}

fn lines_of(node: Node) -> Lines {
    node.line()..=node.line() + node.text().trim_end().matches('\n').count() as u32
}
