//! `match`: each pattern becomes the condition that it tests.

use std::rc::Rc;

use super::Walker;
use crate::analysis::{GuardKind, Relation, Step, Symbol, Use};
use crate::python::{Literal, Node};
use crate::types::Type;

impl<'a> Walker<'a> {
    pub(super) fn matching(&mut self, node: Node<'a>) {
        let subject = match node.fields("subject").into_iter().map(|part| self.evaluate(part)).collect::<Vec<_>>() {
            one if one.len() == 1 => one[0].clone(),
            many => self.sequence(Type::Tuple, many),
        };
        let mut unmatched = Symbol::TRUE;
        for case in node.field("body").map(Node::children).unwrap_or_default() {
            self.line = case.line();
            let patterns: Vec<Node> = case.children().into_iter().filter(|part| part.is("case_pattern")).collect();
            let mut condition = match patterns[..] {
                [only] => self.pattern(only, &subject),
                _ => self.sequence_pattern(&patterns, &subject, case),
            };
            if let Some(test) = case.field("guard").and_then(Node::first) {
                condition = condition.and(self.test(test));
            }
            self.guard(GuardKind::Case, case.line(), case, unmatched.clone().and(condition.clone()));
            if let Some(after) = self.branch(&condition, |walker| walker.body(case)) {
                self.join(&condition, after);
            }
            unmatched = unmatched.and(condition.negated());
        }
    }

    fn pattern(&mut self, node: Node<'a>, subject: &Symbol) -> Symbol {
        let parts = node.children();
        if let Some(literal) =
            Literal::of(node).or_else(|| node.is("case_pattern").then(|| Literal::parse(node.text()))?)
            && !matches!(literal, Literal::List(_) | Literal::Tuple(_))
        {
            return self.compare("==", subject, &Symbol::Literal(literal), node);
        }
        match (node.kind(), &parts[..]) {
            ("case_pattern", [inner]) => self.pattern(*inner, subject),
            ("dotted_name", [name]) | ("splat_pattern", [name]) => {
                self.bind(name.text(), subject.clone());
                Symbol::TRUE
            }
            ("dotted_name", _) => {
                let value = self.dotted(node);
                self.compare("==", subject, &value, node)
            }
            ("as_pattern", [inner, name]) => {
                self.bind(name.text(), subject.clone());
                self.pattern(*inner, subject)
            }
            ("union_pattern", _) => parts.iter().fold(Symbol::FALSE, |any, part| any.or(self.pattern(*part, subject))),
            ("list_pattern" | "tuple_pattern", _) => self.sequence_pattern(&parts, subject, node),
            ("dict_pattern", _) => {
                let mut all = is_instance(subject, Symbol::Library("dict".into()), node);
                for (key, inner) in node.fields("key").into_iter().zip(node.fields("value")) {
                    let key = Literal::of(key).map_or(Symbol::Unknown, Symbol::Literal);
                    let item = self.item(subject, &key);
                    all = all.and(self.compare("in", &key, subject, node)).and(self.pattern(inner, &item));
                }
                all
            }
            ("class_pattern", [class, arguments @ ..]) => {
                let class = self.dotted(*class);
                self.note(&class, Use::Class);
                let instance = is_instance(subject, class, node);
                arguments.iter().fold(instance, |all, argument| all.and(self.pattern(*argument, subject)))
            }
            ("keyword_pattern", [name, inner]) => {
                let value = self.attribute(subject, name.text());
                self.pattern(*inner, &value)
            }
            _ => Symbol::TRUE,
        }
    }

    fn sequence_pattern(&mut self, parts: &[Node<'a>], subject: &Symbol, node: Node) -> Symbol {
        let mut all = Symbol::TRUE;
        if let Symbol::Place(id) = subject {
            let length = self.step(*id, Step::Through("len"));
            let wanted = Symbol::Literal(Literal::Int(parts.len() as i64));
            all = is_instance(subject, Symbol::Library("list".into()), node)
                .and(self.compare("==", &length, &wanted, node));
        }
        for (index, part) in parts.iter().enumerate() {
            let item = self.item(subject, &Symbol::Literal(Literal::Int(index as i64)));
            all = all.and(self.pattern(*part, &item));
        }
        all
    }

    fn dotted(&mut self, node: Node<'a>) -> Symbol {
        let mut names = node.children().into_iter().map(Node::text);
        let first = names.next().map(|name| self.variable(name).0).unwrap_or_default();
        names.fold(first, |value, name| self.attribute(&value, name))
    }
}

fn is_instance(subject: &Symbol, class: Symbol, node: Node) -> Symbol {
    Symbol::Compare(Relation::InstanceOf, Rc::new([subject.clone(), class]), node.span())
}
