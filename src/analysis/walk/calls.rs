//! Calls, by what is called.

use super::Walker;
use crate::analysis::library::STDLIB;
use crate::analysis::{GuardKind, Operand, PlaceId, Relation, Root, Step, Symbol, Use};
use crate::python::{Literal, Node};
use crate::types::Type;

#[derive(Clone)]
pub struct Call<'a> {
    pub node: Node<'a>,
    pub positional: Vec<Symbol>,
    pub keywords: Vec<(String, Symbol)>,
    /// Whether there is a `*items`, whose example is then among the positional arguments.
    pub starred: bool,
    /// The `**mapping`, if any.
    pub mapping: Option<Symbol>,
}

impl<'a> Call<'a> {
    pub fn new(node: Node<'a>, positional: Vec<Symbol>) -> Self {
        Self { node, positional, keywords: Vec::new(), starred: false, mapping: None }
    }

    pub fn keyword(&self, name: &str) -> Option<&Symbol> {
        self.keywords.iter().find(|(keyword, _)| keyword == name).map(|(_, value)| value)
    }

    /// Whether it has `name=True`.
    pub fn is_set(&self, name: &str) -> bool {
        self.keyword(name).is_some_and(|value| value.is(&Symbol::TRUE))
    }

    pub fn argument(&self, index: usize) -> Symbol {
        self.positional.get(index).cloned().unwrap_or_default()
    }

    pub fn values(&self) -> impl Iterator<Item = &Symbol> {
        self.positional.iter().chain(self.keywords.iter().map(|(_, value)| value))
    }
}

impl<'a> Walker<'a> {
    pub(super) fn call_expression(&mut self, node: Node<'a>) -> Symbol {
        let callee = self.evaluate_field(node, "function");
        let call = self.arguments(node, node.field("arguments"));
        if let Some(function) = node.field("function").filter(|function| function.text_of("object") == "self") {
            self.assertion(function.text_of("attribute"), &call);
        }
        self.call(&callee, &call)
    }

    pub(super) fn arguments(&mut self, node: Node<'a>, list: Option<Node<'a>>) -> Call<'a> {
        let mut call = Call::new(node, Vec::new());
        let arguments = list.map(|list| if list.is("argument_list") { list.children() } else { vec![list] });
        for argument in arguments.unwrap_or_default() {
            match argument.kind() {
                "keyword_argument" => {
                    let (name, value) = (argument.text_of("name").to_owned(), self.evaluate_field(argument, "value"));
                    self.note(&value, Use::Named(name.clone()));
                    call.keywords.push((name, value));
                }
                "dictionary_splat" => {
                    let mapping = argument.first().map(|inner| self.evaluate(inner)).unwrap_or_default();
                    self.note(&mapping, Use::Keywords);
                    call.mapping = Some(mapping);
                }
                kind => {
                    call.starred |= kind == "list_splat";
                    call.positional.push(self.element(argument));
                }
            }
        }
        call
    }

    pub(super) fn call(&mut self, callee: &Symbol, call: &Call<'a>) -> Symbol {
        self.map(callee, &mut |walker, callee| match callee {
            Symbol::Place(id) => walker.call_place(*id, call),
            Symbol::Library(route) | Symbol::ThirdParty(route, _) if walker.is_installed(route) => {
                walker.call_installed(route, callee, call)
            }
            Symbol::Library(name) => walker.call_library(name, call),
            Symbol::Method(receiver, name) => walker.call_real_method(receiver, name, call),
            Symbol::Function(function, receiver) => walker.follow(*function, receiver.as_deref(), call),
            Symbol::Class(class, _) => walker.instantiate(*class, call, None),
            Symbol::Command(id, _) => walker.call_click_command(*id, call.node),
            Symbol::Instance(_) => walker.call_method(callee, "__call__", call.positional.clone(), call.node),
            _ => walker.computed(Type::Unknown, call.values().chain([callee])),
        })
    }

    pub(super) fn call_method(&mut self, object: &Symbol, name: &str, with: Vec<Symbol>, node: Node<'a>) -> Symbol {
        let method = self.attribute(object, name);
        self.call(&method, &Call::new(node, with))
    }

    fn call_place(&mut self, callee: PlaceId, call: &Call<'a>) -> Symbol {
        let tests_an_end = matches!(self.facts.places.name(callee), "startswith" | "endswith");
        let operand = |first| if tests_an_end { self.example_of(first) } else { self.operand(first) };
        let first = call.positional.first().map_or(Operand::Typed(Type::None), operand);
        let result = self.step(callee, Step::Call { site: self.route_through(call.node), first });
        let positional = (!call.starred).then_some(call.positional.len());
        let keywords = !call.keywords.is_empty() || call.mapping.is_some();
        self.facts.places.note(callee, Use::Arguments { positional, keywords });
        if let Step::Root(Root::Patch(path)) = &self.facts.places[callee].step {
            match STDLIB.outside.get(path) {
                None | Some(Type::Unknown) => {}
                _ if STDLIB.exit_statuses.contains(path) => {
                    self.note_similar(&result, &Symbol::Literal(Literal::Int(0)))
                }
                Some(reply) => self.note(&result, Use::Like(reply.clone())),
            }
        }
        if self.facts.has_tables() {
            self.call_table_method(callee, call);
        }
        self.call_page_method(callee, &result, call);
        // The callee may turn out to be the method of a real value, for which these are known.
        match (self.facts.places.name(callee), &call.positional[..]) {
            ("get" | "pop" | "setdefault", [_, default]) => self.note_similar(&result, default),
            ("join", [items]) if matches!(self.facts.places[callee].step, Step::Attribute(_)) => {
                self.note(items, Use::Like(Type::List));
            }
            ("execute", [_, parameters]) if matches!(self.facts.places.root_of(callee), Root::File { .. }) => {
                let parameters = parameters.constant(&self.facts.collections);
                parameters.into_iter().for_each(|parameters| self.note(&result, Use::Example(parameters)));
            }
            ("sort", []) => {
                let items = self.facts.places[callee].parent.map(Symbol::Place).unwrap_or_default();
                self.apply_key(&items, call);
            }
            _ => {}
        }
        result
    }

    /// `self.assertEqual(a, b)` guards the next line as `assert a == b` does.
    fn assertion(&mut self, helper: &str, call: &Call<'a>) {
        let Some(sign) = STDLIB.assertions.get(helper) else { return };
        let (first, node) = (call.argument(0), call.node);
        let second = if helper.ends_with("None") { Symbol::NONE } else { call.argument(1) };
        let condition = match sign.as_str() {
            "" | "not" => {
                self.note(&first, Use::Tested);
                if sign.is_empty() { first } else { first.negated() }
            }
            "isinstance" => self.is_instance(Relation::InstanceOf, &first, &second, node),
            sign => self.compare(sign, &first, &second, node),
        };
        self.guard(GuardKind::Assertion, node.line(), node, condition);
    }

    /// Reads the `key=` function of a sort on one of the items.
    pub(super) fn apply_key(&mut self, items: &Symbol, call: &Call<'a>) {
        let item = self.each(items);
        let key = match call.keyword("key") {
            Some(function) => self.call(function, &Call::new(call.node, vec![item])),
            None => item,
        };
        self.note(&key, Use::Ordered);
    }
}
