//! Simple statements and assignment.

use super::{Flow, MAX_SITES, Walker};
use crate::analysis::outline::never_completes;
use crate::analysis::{GuardKind, Step, Symbol, Use};
use crate::python::{Literal, Node};
use crate::types::Type;

impl<'a> Walker<'a> {
    pub(super) fn block(&mut self, block: Node<'a>) -> Flow {
        let stops = block.children().into_iter().any(|statement| self.statement(statement) == Flow::Stops);
        if stops { Flow::Stops } else { Flow::Continues }
    }

    pub(super) fn body(&mut self, node: Node<'a>) -> Flow {
        node.child("block").map_or(Flow::Continues, |block| self.block(block))
    }

    fn statement(&mut self, node: Node<'a>) -> Flow {
        self.line = node.line();
        match node.kind() {
            _ if self.facts.sites.len() > MAX_SITES => {}
            "if_statement" => return self.conditional(node, &node.fields("alternative")),
            "for_statement" | "while_statement" => self.repetition(node),
            "try_statement" => return self.try_statement(node),
            "with_statement" => return self.with(node),
            "match_statement" => self.matching(node),
            "function_definition" | "class_definition" => self.define(node, &[]),
            "decorated_definition" => {
                let decorators: Vec<Node> = node.children().into_iter().filter(|part| part.is("decorator")).collect();
                node.field("definition").into_iter().for_each(|definition| self.define(definition, &decorators));
            }
            "import_statement" | "import_from_statement" => self.import(node),
            "global_statement" | "nonlocal_statement" => {
                let names = node.children().into_iter().map(|name| name.text().to_owned());
                self.scopes[self.frame.scope].outer.extend(names);
            }
            "return_statement" => {
                let value = node.first().map_or(Symbol::NONE, |value| self.evaluate(value));
                self.frame.returns.push((self.path_condition(), value));
            }
            "break_statement" | "continue_statement" => {
                let state = (self.path_condition(), self.variables().clone());
                self.frame.loops.last_mut().into_iter().for_each(|exits| exits.push(state.clone()));
            }
            "raise_statement" => {
                for part in node.children() {
                    let exception = self.evaluate(part);
                    self.note(&exception, Use::Raised);
                    self.note_bases_of(&exception, Use::Raised);
                }
            }
            "assert_statement" => {
                let condition = node.first().map(|condition| self.test(condition)).unwrap_or_default();
                self.guard(GuardKind::Assertion, node.line(), node, condition);
            }
            "delete_statement" => node.children().into_iter().for_each(|target| self.delete(target)),
            "expression_statement" => {
                for part in node.children() {
                    let value = self.evaluate(part);
                    if part.is("call") {
                        self.note(&value, Use::Discarded);
                    }
                }
            }
            "future_import_statement" => self.postpones_annotations |= node.text().contains("annotations"),
            "type_alias_statement" => {}
            _ => drop(self.evaluate(node)),
        }
        if never_completes(node) { Flow::Stops } else { Flow::Continues }
    }

    pub(super) fn assignment(&mut self, node: Node<'a>) -> Symbol {
        let value = node.field("right").map(|right| self.evaluate(right));
        // Annotations of a function's locals are never evaluated.
        let evaluated = node.field("type").filter(|_| self.active.is_empty()).map(|ty| self.annotation(ty));
        let (Some(target), Some(value)) = (node.field("left"), value) else { return Symbol::Unknown };
        if let Some(annotation) = evaluated {
            self.declare(&value, &annotation.declared);
            self.note(&value, Use::Like(annotation.hint));
        } else if let Some(local) = node.field("type") {
            self.declare(&value, &self.declared_by(local));
        }
        self.assign(target, value.clone());
        value
    }

    pub(super) fn augmented_assignment(&mut self, node: Node<'a>) -> Symbol {
        let Some(target) = node.field("left") else { return Symbol::Unknown };
        let (before, operand) = (self.evaluate(target), self.evaluate_field(node, "right"));
        let after = self.arithmetic(node.text_of("operator").trim_end_matches('='), &before, &operand);
        self.assign(target, after);
        Symbol::Unknown
    }

    pub(super) fn assign(&mut self, target: Node<'a>, value: Symbol) {
        match target.kind() {
            "identifier" => self.bind(target.text(), value),
            "attribute" => {
                let (object, name) = (self.evaluate_field(target, "object"), self.attribute_name(target));
                self.note(&value, Use::Named(name.clone()));
                self.set_attribute(&object, &name, &value);
            }
            "subscript" => {
                let (container, key) = (self.evaluate_field(target, "value"), self.subscript_key(target));
                self.note_axes(&container, target);
                self.set_item(&container, &key, value);
            }
            "as_pattern_target" | "parenthesized_expression" => {
                target.first().into_iter().for_each(|inner| self.assign(inner, value.clone()));
            }
            "tuple_pattern" if !target.text().contains(',') => {
                target.first().into_iter().for_each(|inner| self.assign(inner, value.clone()));
            }
            "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list" | "expression_list" => {
                self.unpack(&target.children(), &value);
            }
            _ => {}
        }
    }

    fn unpack(&mut self, targets: &[Node<'a>], value: &Symbol) {
        for alternative in value.alternatives() {
            let source = match alternative {
                Symbol::Collection(id) => self.facts.collections[*id].source.clone(),
                other => Some(other.clone()),
            };
            let Some(source) = source else { continue };
            self.note(&source, Use::Unpacked(targets.len()));
            if targets.iter().any(|target| target.kind().starts_with("list_splat")) {
                self.note(&source, Use::Starred);
            }
        }
        for (index, target) in targets.iter().enumerate() {
            if target.kind().starts_with("list_splat") {
                let item = self.each(value);
                let rest = self.derived(Type::List, item, &Symbol::Unknown);
                target.first().into_iter().for_each(|inner| self.assign(inner, rest.clone()));
            } else {
                let item = self.item(value, &Symbol::Literal(Literal::Int(index as i64)));
                self.assign(*target, item);
            }
        }
    }

    fn delete(&mut self, target: Node<'a>) {
        match target.kind() {
            "expression_list" | "tuple" => target.children().into_iter().for_each(|inner| self.delete(inner)),
            "identifier" => {
                self.evaluate(target);
                self.variables().insert(target.text().into(), Symbol::Unbound);
            }
            _ => {
                self.evaluate(target);
                self.assign(target, Symbol::Unknown);
            }
        }
    }

    fn with(&mut self, node: Node<'a>) -> Flow {
        let items = node.child("with_clause").map(Node::children).unwrap_or_default();
        for mut item in items.into_iter().filter_map(|item| item.field("value")) {
            if item.is("parenthesized_expression") {
                item = item.first().unwrap_or(item);
            }
            let target = item.field("alias").filter(|_| item.is("as_pattern"));
            let expression = target.and(item.first()).unwrap_or(item);
            let manager = self.evaluate(expression);
            self.note_expectation(&manager, expression, node);
            self.note_suppression(&manager, node);
            if node.starts_with("async") {
                self.note(&manager, Use::Async);
            }
            let entered = self.map(&manager, &mut |walker, manager| match manager {
                Symbol::Place(id) => walker.step(*id, Step::Enter),
                Symbol::Instance(_) => walker.call_method(manager, "__enter__", Vec::new(), item),
                Symbol::Collection(_) if !walker.is_a_scan(manager) => walker.each(manager),
                other => other.clone(),
            });
            match target {
                Some(target) => self.assign(target, entered),
                None => self.note(&entered, Use::Discarded),
            }
        }
        // A manager may swallow what its block raises, so the lines after it are read in any case.
        self.body(node);
        Flow::Continues
    }
}
