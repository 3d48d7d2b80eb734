//! The way in for text from a model, a generator, the user or a saved result.

use std::collections::HashSet;
use std::ops::Range;

use super::idioms::{IDIOMS, RECEIVER};
use super::{Argument, Brackets, Class, Context, Form, Import, Item, Origin, Passing, Piece, Value};
use crate::python::imports::dotted;
use crate::python::{Literal, Node, Tree};

impl Context {
    /// Never fails: a section that cannot be parsed is kept as it is, for CPython to judge.
    pub fn parse(prefix: &str, driver: &str, origin: Origin) -> Self {
        let mut parser = Parser::new(origin);
        Self::new(parser.statements(prefix), parser.statements(driver))
    }

    /// With another prefix.
    pub fn with_prefix(&self, prefix: &str, origin: Origin) -> Self {
        Self::parse(prefix, "", origin).with_driver_of(self)
    }

    /// Whether all of it has structure, and so can be checked.
    pub fn is_parsed(&self) -> bool {
        !self.values().any(|value| matches!(value.form(), Form::Unparsed(_)))
    }
}

impl Value {
    pub fn parse(expression: &str, origin: Origin) -> Self {
        Parser::new(origin).expression(expression)
    }
}

pub(super) struct Parser {
    origin: Origin,
    /// The variables that are known to hold a stand-in.
    stand_ins: HashSet<String>,
}

impl Parser {
    pub fn new(origin: Origin) -> Self {
        Self { origin, stand_ins: HashSet::new() }
    }

    /// For text that is to go into a context.
    pub fn within(context: &Context, origin: Origin) -> Self {
        let mut parser = Self::new(origin);
        context.items().for_each(|(_, item)| parser.learn(item));
        parser
    }

    pub fn statements(&mut self, text: &str) -> Vec<Item> {
        let tree = Tree::parse(text);
        if !tree.is_sound() {
            return vec![Item::Raw { code: self.unparsed(text), binds: Vec::new() }];
        }
        let mut items = Vec::new();
        for statement in tree.root().children() {
            let item = self.item(statement);
            self.learn(&item);
            items.push(item);
        }
        items
    }

    pub fn expression(&self, text: &str) -> Value {
        let tree = Tree::parse(text.trim());
        match tree.expression().filter(|only| tree.is_sound() && only.text() == text.trim() && !only.is("assignment")) {
            Some(only) => self.value(only),
            None => self.unparsed(text),
        }
    }

    fn unparsed(&self, text: &str) -> Value {
        Value::from_origin(Form::Unparsed(text.trim_end().to_owned()), self.origin)
    }

    fn learn(&mut self, item: &Item) {
        // The attributes and calls of the driver's instance are judged each by itself.
        if item.holds_stand_in() && item.name() != Some(RECEIVER) {
            self.stand_ins.extend(item.binds().into_iter().map(str::to_owned));
        }
    }

    fn item(&self, node: Node) -> Item {
        let only = node.first().filter(|_| node.is("expression_statement") && node.children().len() == 1);
        let item = match only.unwrap_or(node) {
            it if it.is("assignment") => self.assignment(it),
            it if it.is("augmented_assignment") => None,
            it if only.is_some() => Some(Item::Call(self.value(it))),
            it if it.is("import_statement") || it.is("import_from_statement") => Some(Item::Import(import(it))),
            it if it.is("class_definition") => self.class(it),
            it if it.is("function_definition") => {
                Some(Item::Function { name: it.text_of("name").to_owned(), code: self.code(it) })
            }
            _ => None,
        };
        item.unwrap_or_else(|| Item::Raw {
            code: self.code(only.unwrap_or(node)),
            binds: node.binds().into_iter().map(str::to_owned).collect(),
        })
    }

    fn assignment(&self, node: Node) -> Option<Item> {
        let (target, value) = (node.field("left")?, node.field("right")?);
        let is_plain = node.field("type").is_none() && !value.is("assignment");
        is_plain.then(|| Item::Bind { target: self.value(target), value: self.value(value) })
    }

    fn class(&self, node: Node) -> Option<Item> {
        let body = node.field("body").filter(|_| node.field("type_parameters").is_none())?;
        let members = body.children().into_iter().filter(|member| !member.is("pass_statement"));
        let first = body.first()?;
        let deeper = if first.line() == node.line() { "    " } else { "" };
        Some(Item::Class(Class {
            name: node.text_of("name").to_owned(),
            bases: node.field("superclasses").map_or_else(Vec::new, |bases| self.arguments(bases)),
            members: members.map(|member| self.item(member)).collect(),
            indent: format!("{}{deeper}", first.indentation()),
        }))
    }

    fn value(&self, node: Node) -> Value {
        let form = self.form(node).unwrap_or_else(|| Form::Code(self.pieces(node, node.bytes())));
        let is_made_up = |name: &str| self.stand_ins.contains(name) || IDIOMS.makes_stand_ins(name);
        let names_a_stand_in = matches!(&form, Form::Name(name) if is_made_up(name));
        Value::from_origin(form, if names_a_stand_in { Origin::StandIn } else { self.origin })
    }

    fn form(&self, node: Node) -> Option<Form> {
        let field = |name: &str| node.field(name).map(|part| self.value(part));
        let each = || node.children().into_iter().map(|part| self.value(part)).collect::<Vec<_>>();
        Some(match node.kind() {
            "identifier" => Form::Name(node.text().to_owned()),
            "attribute" => Form::Attribute(field("object")?, node.text_of("attribute").to_owned()),
            // `table[0,]` has a tuple for its key.
            "subscript" if node.tokens(|part| part.is_named()).len() == 2 => {
                Form::Subscript(field("value")?, field("subscript")?)
            }
            "list" => Form::Collection(Brackets::List, each()),
            "tuple" => Form::Collection(Brackets::Tuple, each()),
            "set" => Form::Collection(Brackets::Set, each()),
            "dictionary" if node.children().iter().all(|pair| pair.is("pair")) => {
                let pair = |pair: Node| Some((self.value(pair.field("key")?), self.value(pair.field("value")?)));
                Form::Dict(node.children().into_iter().map(pair).collect::<Option<_>>()?)
            }
            "call" => Form::Call(field("function")?, self.arguments(node.field("arguments")?)),
            "conditional_expression" => Form::Choice(each().try_into().ok()?),
            "lambda" => {
                let parameters = node.field("parameters").map(|all| self.pieces(all, all.bytes()));
                Form::Lambda(parameters.unwrap_or_default(), field("body")?)
            }
            _ if let Some(literal) = Literal::of(node) => {
                let spelling = (literal.to_string() != node.text()).then(|| node.text().to_owned());
                Form::Literal(literal, spelling)
            }
            "string" => Form::Format(self.pieces(node, node.bytes())),
            _ => return None,
        })
    }

    fn arguments(&self, list: Node) -> Vec<Argument> {
        // The brackets of `sum(x for x in xs)` are the call's.
        if list.is("generator_expression") {
            let inside = list.bytes().start + 1..list.bytes().end - 1;
            return vec![Value::from_origin(Form::Code(self.pieces(list, inside)), self.origin).into()];
        }
        let argument = |node: Node| {
            let (passing, value) = match node.kind() {
                "keyword_argument" => (Passing::Keyword(node.text_of("name").to_owned()), node.field("value")),
                "list_splat" => (Passing::Sequence, node.first()),
                "dictionary_splat" => (Passing::Mapping, node.first()),
                _ => (Passing::Positional, None),
            };
            Argument { passing, value: self.value(value.unwrap_or(node)) }
        };
        list.children().into_iter().map(argument).collect()
    }

    fn code(&self, node: Node) -> Value {
        Value::from_origin(Form::Code(self.pieces(node, node.bytes())), self.origin)
    }

    /// These bytes of a node as they are written, but for the expressions and statements in them.
    fn pieces(&self, node: Node, bytes: Range<usize>) -> Vec<Piece> {
        let text = |from: usize, to: usize| {
            let between = node.text().get(from - node.bytes().start..to - node.bytes().start);
            between.filter(|text| !text.is_empty()).map(|text| Piece::Text(text.to_owned()))
        };
        let (mut pieces, mut done) = (Vec::new(), bytes.start);
        for (part, piece) in self.structured_parts(node) {
            pieces.extend(text(done, part.bytes().start).into_iter().chain([piece]));
            done = part.bytes().end;
        }
        pieces.extend(text(done, bytes.end));
        pieces
    }

    fn structured_parts<'a>(&self, node: Node<'a>) -> Vec<(Node<'a>, Piece)> {
        let own_name = node.field("name").map(Node::span);
        let parts = node.children().into_iter().filter(|part| Some(part.span()) != own_name);
        let structured = parts.flat_map(|part| match part.kind() {
            _ if node.is("block") && !part.is("case_clause") => vec![(part, Piece::Item(self.item(part)))],
            "assignment" | "class_definition" | "function_definition" => vec![(part, Piece::Item(self.item(part)))],
            kind if STRUCTURED.contains(&kind) => vec![(part, Piece::Value(self.value(part)))],
            _ => self.structured_parts(part),
        });
        structured.collect()
    }
}

/// The expressions that have a [`Form`] of their own. Any other is text around such ones.
const STRUCTURED: [&str; 16] = [
    "attribute",
    "call",
    "conditional_expression",
    "dictionary",
    "false",
    "float",
    "identifier",
    "integer",
    "lambda",
    "list",
    "none",
    "set",
    "string",
    "subscript",
    "true",
    "tuple",
];

fn import(node: Node) -> Import {
    let name = |node: Node| (dotted(node.field("name").unwrap_or(node)), node.field("alias").map(dotted));
    let names = node.fields("name").into_iter().chain(node.child("wildcard_import"));
    Import { from: node.field("module_name").map(dotted), names: names.map(name).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_rendered_as_it_was_written() {
        let text = include_str!("../../fixtures/contexts/every_form.py");
        let context = Context::of(text, "");
        assert!(context.is_parsed());
        assert_eq!(context.prefix(), text);
    }

    #[test]
    fn layout_is_not_kept_where_there_is_structure() {
        let context = Context::of("a=f( 1,\n  b = [2 ,] )  # why\n\nclass A: x = 1; y = 2\nimport os ,sys", "");
        assert_eq!(context.prefix(), "a = f(1, b=[2])\nclass A:\n    x = 1\n    y = 2\nimport os, sys\n");
    }

    #[test]
    fn text_that_cannot_be_parsed_is_kept_whole() {
        let context = Context::of("a = [1\n", "f()");
        assert_eq!((context.prefix(), context.driver(), context.is_parsed()), ("a = [1\n", "f()\n", false));
        for not_one_expression in ["1, 2", "a = 1", "1 +", ""] {
            assert!(matches!(Value::parse(not_one_expression, Origin::Given).form(), Form::Unparsed(_)));
        }
    }

    #[test]
    fn each_value_has_its_origin() {
        let context = Context::of("class Fake: pass\na = [1]\nb = Fake()\nc = b\nd = Order.__new__(Order)", "");
        let origins: Vec<Origin> = context.items().flat_map(|(_, item)| item.values()).map(Value::origin).collect();
        assert_eq!(origins, [Origin::Suggested, Origin::StandIn, Origin::StandIn, Origin::StandIn]);
    }
}
