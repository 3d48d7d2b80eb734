//! What a value depends on from outside the code.

use std::fmt;

use super::Scene;
use super::flow::Source;
use super::syntax::{self, Bound, arguments, class_of, last_name, scope_of};
use super::table::HABITS;
use crate::analysis::written_parameters;
use crate::python::Node;
use crate::types::Type;

/// No value is searched for its inputs through more expressions than this.
const MAX_EXPRESSIONS: usize = 200;

/// The expressions that give a collection of a known class.
const DISPLAYS: [&str; 9] = [
    "list",
    "tuple",
    "set",
    "dictionary",
    "expression_list",
    "list_comprehension",
    "set_comprehension",
    "dictionary_comprehension",
    "generator_expression",
];

/// A value that comes from outside the code.
#[derive(Clone, PartialEq)]
pub struct Input<'t> {
    pub name: &'t str,
    /// The function whose parameter it is.
    pub function: Option<Node<'t>>,
    /// What the code says that it is, and how it says so: "is declared `int`".
    pub ty: Type,
    pub warrant: Option<String>,
    pub defaults_to_none: bool,
}

impl Input<'_> {
    pub fn is_the_receiver(&self) -> bool {
        self.function.is_some() && matches!(self.name, "self" | "cls")
    }
}

impl fmt::Display for Input<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "`{}` {}", self.name, self.warrant.as_deref().unwrap_or("has no declared type"))
    }
}

impl<'t> Scene<'t> {
    /// `None` for a source that is the code's own.
    pub(super) fn input(&self, source: Source<'t>) -> Option<Input<'t>> {
        let unknown = |name| Input { name, function: None, ty: Type::Unknown, warrant: None, defaults_to_none: false };
        match source {
            Source::Parameter(function, name) => {
                let written = written_parameters(function).into_iter().find(|it| it.name == name)?;
                let (ty, warrant) = self.warrant(function, &written).unzip();
                let defaults_to_none = written.default.is_some_and(|it| it.is("none"));
                Some(Input { name, function: Some(function), ty: ty.unwrap_or_default(), warrant, defaults_to_none })
            }
            Source::Planted(node) => {
                let owner =
                    self.class_around(node).filter(|_| node.text_of("object") == "self" && !self.is_made_up("self"));
                let ty = owner.map(|it| self.declarations.member_type(&it, last_name(node))).unwrap_or_default();
                let warrant = ty.is_informative().then(|| format!("is declared `{ty}`"));
                Some(Input { ty, warrant, ..unknown(node.text()) })
            }
            Source::Expression(node) if HABITS.world.contains(last_name(node)) => Some(unknown(last_name(node))),
            _ => None,
        }
    }

    pub(super) fn class_around(&self, node: Node) -> Option<Type> {
        self.declarations.type_named(class_of(node)?.text_of("name"), None)
    }

    /// All that a value is computed from.
    pub(super) fn inputs(&self, node: Node<'t>) -> Vec<Input<'t>> {
        self.inputs_among(self.sources_through(node, |it| self.parts(it)))
    }

    /// Those that decide how long it is, or whether it is still what it started as: its own, but for the items that
    /// are written out, and those of the tests and loops around whatever else would change it.
    pub(super) fn deciding_inputs(&self, node: Node<'t>) -> Vec<Input<'t>> {
        let inside = |source| match source {
            Source::Expression(it) if matches!(it.kind(), "list" | "tuple") && it.child("list_splat").is_none() => {
                let nested = it.children().into_iter().filter(|it| gives_a_collection(*it));
                nested.chain(self.changes_to(it).into_iter().flat_map(syntax::controls_of)).collect()
            }
            Source::Expression(it) => self
                .parts(source)
                .into_iter()
                .chain(self.changes_to(it).into_iter().flat_map(syntax::controls_of))
                .collect(),
            _ => self.parts(source),
        };
        self.inputs_among(self.sources_through(node, inside))
    }

    fn inputs_among(&self, sources: Vec<Source<'t>>) -> Vec<Input<'t>> {
        let mut inputs = Vec::new();
        for input in sources.into_iter().filter_map(|it| self.input(it)) {
            inputs.extend((!inputs.contains(&input)).then_some(input));
        }
        inputs
    }

    /// The `rows` of `rows.append(row)` and of `rows += more`, for the `[]` of `rows = []`, whether or not they ran.
    fn changes_to(&self, value: Node<'t>) -> Vec<Node<'t>> {
        let assignments = value.ancestors().take_while(|it| it.is("assignment"));
        let targets = assignments.filter_map(|it| it.field("left")).filter(|it| it.is("identifier"));
        let changes_it = |it: &Node| {
            syntax::bound_to(*it).is_some() || it.parent().is_some_and(|it| HABITS.fillers.contains(last_name(it)))
        };
        targets.flat_map(|it| scope_of(it).mentions(it.text())).filter(changes_it).collect()
    }

    /// The sources of a value, and those of the expressions that `inside` gives for each of them.
    pub(super) fn sources_through(
        &self,
        node: Node<'t>,
        inside: impl Fn(Source<'t>) -> Vec<Node<'t>>,
    ) -> Vec<Source<'t>> {
        let (mut sources, mut pending) = (Vec::new(), vec![node]);
        while let Some(node) = pending.pop().filter(|_| sources.len() < MAX_EXPRESSIONS) {
            for source in self.flow.trail(node).sources {
                if !sources.contains(&source) {
                    pending.extend(inside(source));
                    sources.push(source);
                }
            }
        }
        sources
    }

    /// The expressions that it is made of, and those that were put into it.
    pub(super) fn parts(&self, source: Source<'t>) -> Vec<Node<'t>> {
        match source {
            Source::Item(all) => vec![all],
            Source::Expression(node) => match node.kind() {
                "attribute" => Vec::from_iter(node.field("object")),
                "call" => {
                    node.field("function").into_iter().chain(arguments(node)).chain(self.fillings(node)).collect()
                }
                "for_in_clause" => node.fields("right"),
                "lambda" => Vec::new(),
                _ => [node.children(), self.fillings(node)].concat(),
            },
            _ => Vec::new(),
        }
    }

    /// The `row` of `rows.append(row)` and `rows[0] = row`, for the `[]` of `rows = []`.
    fn fillings(&self, collection: Node<'t>) -> Vec<Node<'t>> {
        let Some(target) = collection.parent().filter(|it| it.is("assignment")).and_then(|it| it.field("left")) else {
            return Vec::new();
        };
        let scope = if target.is("attribute") { self.flow.file } else { scope_of(target) };
        let filling = |mention: Node<'t>| {
            let access = mention.parent().filter(|it| self.flow.has_run(*it))?;
            match syntax::bound_to(access) {
                Some(Bound::Value(value)) if access.is("subscript") => {
                    Some([access.fields("subscript"), vec![value]].concat())
                }
                _ => access.parent().filter(|_| HABITS.fillers.contains(last_name(access))).map(arguments),
            }
        };
        scope.mentions(target.text()).into_iter().filter_map(filling).flatten().collect()
    }
}

pub fn gives_a_collection(node: Node) -> bool {
    DISPLAYS.contains(&node.kind()) || (node.is("call") && HABITS.give_collections.contains(node.text_of("function")))
}
