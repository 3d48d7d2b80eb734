//! Expressions, by their syntax.

use super::{MAX_NESTING, Walker};
use crate::analysis::{Collection, Site, Step, Symbol, Use};
use crate::python::{Literal, Node};
use crate::types::Type;

impl<'a> Walker<'a> {
    pub(super) fn evaluate(&mut self, node: Node<'a>) -> Symbol {
        if self.nesting > MAX_NESTING {
            return Symbol::Unknown;
        }
        self.effort = self.effort.saturating_sub(1);
        self.facts.expressions_read += 1;
        self.nesting += 1;
        let (symbol, guessed) = match node.kind() {
            "identifier" => self.variable(node.text()),
            _ => (self.compound(node), false),
        };
        self.nesting -= 1;
        let symbol = symbol.bounded();
        self.record(node, &symbol, guessed.then(|| node.text().to_owned()));
        symbol
    }

    pub(super) fn record(&mut self, node: Node, symbol: &Symbol, guessed: Option<String>) {
        if !matches!(symbol, Symbol::Unknown | Symbol::Literal(_)) {
            self.facts.sites.push(Site {
                span: node.span(),
                symbol: symbol.clone(),
                guessed,
                entry_point: self.entry_point,
            });
        }
    }

    pub(super) fn evaluate_field(&mut self, node: Node<'a>, field: &str) -> Symbol {
        node.field(field).map(|part| self.evaluate(part)).unwrap_or_default()
    }

    /// Evaluates something whose truth is asked for.
    pub(super) fn test(&mut self, node: Node<'a>) -> Symbol {
        let symbol = self.evaluate(node);
        self.note(&symbol, Use::Tested);
        symbol
    }

    fn compound(&mut self, node: Node<'a>) -> Symbol {
        let parts = node.children();
        match (node.kind(), &parts[..]) {
            ("none" | "true" | "false" | "integer" | "float", _) => {
                Literal::of(node).map_or(Symbol::Unknown, Symbol::Literal)
            }
            ("string" | "concatenated_string", _) => self.string(node),
            ("parenthesized_expression" | "type", [inner]) => self.evaluate(*inner),
            ("attribute", _) => {
                let (object, name) = (self.evaluate_field(node, "object"), self.attribute_name(node));
                self.attribute(&object, &name)
            }
            ("member_type", [object, name]) => {
                let object = self.evaluate(*object);
                self.attribute(&object, name.text())
            }
            ("subscript", _) => self.subscript(node),
            ("generic_type", [generic, arguments]) => {
                let (generic, arguments) = (self.evaluate(*generic), self.evaluate(*arguments));
                self.item(&generic, &arguments)
            }
            ("call", _) => self.call_expression(node),
            ("assignment", _) => self.assignment(node),
            ("augmented_assignment", _) => self.augmented_assignment(node),
            ("named_expression", _) => {
                let value = self.evaluate_field(node, "value");
                self.bind(node.text_of("name"), value.clone());
                value
            }
            ("binary_operator", _) => {
                let (left, right) = (self.evaluate_field(node, "left"), self.evaluate_field(node, "right"));
                self.arithmetic(node.text_of("operator"), &left, &right)
            }
            ("unary_operator", _) => self.unary(node),
            ("comparison_operator", _) => self.comparisons(node),
            ("not_operator", [inner]) => self.test(*inner).negated(),
            ("boolean_operator", [left, right]) => {
                let (left, right) = (self.test(*left), self.evaluate(*right));
                if node.text_of("operator") == "and" {
                    return left.and(right);
                }
                self.note_similar(&left, &right);
                left.or(right)
            }
            ("conditional_expression", [then, test, otherwise]) => {
                let condition = self.test(*test);
                Symbol::choice(condition, self.evaluate(*then), self.evaluate(*otherwise))
            }
            ("await", [inner]) => {
                let awaited = self.evaluate(*inner);
                self.awaited(&awaited)
            }
            ("yield", _) => {
                let mut value = parts.first().map(|inner| self.evaluate(*inner)).unwrap_or_default();
                if node.text().split_whitespace().nth(1) == Some("from") {
                    value = self.each(&value);
                }
                self.frame.yields.push(value);
                Symbol::Unknown
            }
            ("lambda", _) => self.function(node),
            ("list", _) => self.display(Type::List, &parts),
            ("set", _) => self.display(Type::Set, &parts),
            ("tuple" | "expression_list" | "pattern_list", _) => self.display(Type::Tuple, &parts),
            ("dictionary", _) => self.dictionary(&parts),
            ("list_comprehension", _) => self.comprehension(Type::List, node),
            ("set_comprehension", _) => self.comprehension(Type::Set, node),
            ("dictionary_comprehension", _) => self.comprehension(Type::Dict, node),
            ("generator_expression", _) => self.comprehension(Type::Iterator, node),
            _ => {
                parts.iter().for_each(|part| drop(self.evaluate(*part)));
                Symbol::Unknown
            }
        }
    }

    pub(super) fn awaited(&mut self, awaitable: &Symbol) -> Symbol {
        self.map(awaitable, &mut |walker, awaitable| match awaitable {
            Symbol::Place(id) => walker.step(*id, Step::Await),
            other => other.clone(),
        })
    }

    fn string(&mut self, node: Node<'a>) -> Symbol {
        if let Some(literal) = Literal::of(node) {
            return Symbol::Literal(literal);
        }
        let mut values = Vec::new();
        for field in node.descendants_where(|part| part.is("string")).into_iter().filter(|it| it.is("interpolation")) {
            let value = self.evaluate_field(field, "expression");
            if let Some(specifier) = field.field("format_specifier") {
                self.formatted(&value, specifier.text());
                for nested in specifier.children() {
                    let width = self.evaluate_field(nested, "expression");
                    self.note(&width, Use::Like(Type::Int));
                }
            }
            values.push(value);
        }
        // What is looked for in `f"{user}@{host}"` can be put in either.
        let reading = values.iter().rfind(|value| matches!(value, Symbol::Reading(Type::Str, _)));
        self.reading_on(reading.unwrap_or(&Symbol::Unknown), &[], self.computed(Type::Str, &values))
    }

    /// What a format specifier, of either style, demands of its value.
    pub(super) fn formatted(&mut self, value: &Symbol, specifier: &str) {
        match specifier.chars().last() {
            _ if specifier.contains("%Y") || specifier.contains("%H") => self.note(value, Use::Needs(Type::DATETIME)),
            Some('d' | 'x' | 'X' | 'o' | 'b' | 'c' | 'i' | ',') => self.note(value, Use::Needs(Type::Int)),
            Some('f' | 'e' | 'g' | 'E' | 'G' | '%') => self.note(value, Use::Needs(Type::Float)),
            _ => {}
        }
    }

    fn display(&mut self, ty: Type, parts: &[Node<'a>]) -> Symbol {
        let items: Vec<Symbol> = parts.iter().map(|part| self.element(*part)).collect();
        if ty == Type::Set {
            items.iter().for_each(|item| self.note(item, Use::Hashed));
        }
        let exact = !parts.iter().any(|part| part.is("list_splat"));
        let filled = Symbol::Literal(Literal::Bool(!items.is_empty()));
        self.collect(Collection { ty, items, exact, filled, ..Collection::default() })
    }

    /// An element of a display or an argument list; for `*items`, one of the items.
    pub(super) fn element(&mut self, node: Node<'a>) -> Symbol {
        match node.first().filter(|_| node.is("list_splat")) {
            Some(inner) => {
                let items = self.evaluate(inner);
                self.each(&items)
            }
            None => self.evaluate(node),
        }
    }

    fn dictionary(&mut self, parts: &[Node<'a>]) -> Symbol {
        let filled = if parts.is_empty() { Symbol::FALSE } else { Symbol::TRUE };
        let mut dictionary = Collection { ty: Type::Dict, exact: true, filled, ..Collection::default() };
        for part in parts {
            if part.is("pair") {
                self.pair(*part, &mut dictionary);
            } else {
                let merged = part.first().map(|inner| self.evaluate(inner)).unwrap_or_default();
                self.note(&merged, Use::Keywords);
                dictionary.exact = false;
            }
        }
        self.collect(dictionary)
    }

    fn pair(&mut self, node: Node<'a>, into: &mut Collection) {
        let key = self.evaluate_field(node, "key");
        self.note(&key, Use::Hashed);
        into.keys.push(key);
        into.items.push(self.evaluate_field(node, "value"));
    }

    fn comprehension(&mut self, ty: Type, node: Node<'a>) -> Symbol {
        let outer = self.frame.scope;
        self.frame.scope = self.open_scope(outer);
        let mut made = Collection { ty, filled: Symbol::TRUE, ..Collection::default() };
        for clause in node.children() {
            let condition = match (clause.kind(), clause.field("left")) {
                ("for_in_clause", Some(target)) => {
                    let items = self.evaluate_field(clause, "right");
                    let item = self.each(&items);
                    self.assign(target, item);
                    made.source = Some(items.clone());
                    items
                }
                ("if_clause", _) => clause.first().map(|test| self.test(test)).unwrap_or_default(),
                _ => continue,
            };
            made.filled = made.filled.and(condition);
        }
        match node.field("body") {
            Some(pair) if pair.is("pair") => self.pair(pair, &mut made),
            _ => made.items.push(self.evaluate_field(node, "body")),
        }
        self.frame.scope = outer;
        self.collect(made)
    }
}
