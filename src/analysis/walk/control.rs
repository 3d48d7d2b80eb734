//! Branches, loops and handlers.

use super::scopes::Variables;
use super::{Flow, Walker};
use crate::analysis::{GuardKind, Handler, Operand, Step, Symbol, Use};
use crate::python::Node;
use crate::types::Type;

impl<'a> Walker<'a> {
    /// Reads `read` on a copy of the variables, and gives that copy back if control goes on from it.
    pub(super) fn branch(&mut self, condition: &Symbol, read: impl FnOnce(&mut Self) -> Flow) -> Option<Variables> {
        let before = self.variables().clone();
        self.frame.conditions.push(condition.clone());
        let flow = read(self);
        self.frame.conditions.pop();
        let after = std::mem::replace(self.variables(), before);
        (flow == Flow::Continues).then_some(after)
    }

    /// An `if` or `elif`, with the clauses after it.
    pub(super) fn conditional(&mut self, node: Node<'a>, rest: &[Node<'a>]) -> Flow {
        let Some(test) = node.field("condition") else { return self.body(node) };
        self.line = node.line();
        let condition = self.test(test);
        self.guard(GuardKind::Branch, node.line(), test, condition.clone());
        let then = self.branch(&condition, |walker| walker.body(node));
        let otherwise = self.branch(&condition.clone().negated(), |walker| match rest.split_first() {
            Some((next, rest)) => walker.conditional(*next, rest),
            None => Flow::Continues,
        });
        match (then, otherwise) {
            (None, None) => return Flow::Stops,
            (Some(only), None) | (None, Some(only)) => *self.variables() = only,
            (Some(then), Some(otherwise)) => {
                *self.variables() = otherwise;
                self.join(&condition, then);
            }
        }
        Flow::Continues
    }

    /// A `while` is read twice, since it is the second pass that must end it.
    pub(super) fn repetition(&mut self, node: Node<'a>) {
        self.pass(node);
        if self.frame.loops.len() < 2 && self.effort > 0 && node.is("while_statement") {
            self.via(node, |walker| walker.pass(node));
        }
        if let Some(otherwise) = node.field("alternative")
            && let Some(after) = self.branch(&Symbol::Unknown, |walker| walker.body(otherwise))
        {
            self.join(&Symbol::Unknown, after);
        }
    }

    fn pass(&mut self, node: Node<'a>) {
        self.line = node.line();
        let (kind, head) = match node.field("condition") {
            Some(test) => (GuardKind::While, test),
            None => (GuardKind::Branch, node.field("right").unwrap_or(node)),
        };
        let condition = if kind == GuardKind::While { self.test(head) } else { self.evaluate_field(node, "right") };
        self.guard(kind, node.line(), head, condition.clone());
        self.frame.loops.push(Vec::new());
        let finished = self.branch(&condition, |walker| {
            if let Some(target) = node.field("left") {
                if node.starts_with("async") {
                    walker.note(&condition, Use::Async);
                }
                let item = walker.each(&condition);
                walker.assign(target, item);
            }
            walker.body(node)
        });
        let left = self.frame.loops.pop().unwrap_or_default();
        for (condition, after) in finished.map(|after| (condition, after)).into_iter().chain(left) {
            // Code that reads a loop's variables afterwards counts on the loop having run.
            let variables = self.variables();
            for (name, value) in &after {
                variables.entry(name.clone()).or_insert_with(|| value.clone());
            }
            self.join(&condition, after);
        }
    }

    pub(super) fn try_statement(&mut self, node: Node<'a>) -> Flow {
        let Some(guarded) = node.field("body") else { return Flow::Continues };
        let before = self.variables().clone();
        let mut flow = self.block(guarded);
        let within = self.variables().clone();
        if let (Flow::Continues, Some(otherwise)) = (flow, node.child("else_clause")) {
            flow = self.body(otherwise);
        }
        for clause in node.children().into_iter().filter(|clause| clause.is("except_clause")) {
            let handled = self.branch(&Symbol::Unknown, |walker| {
                *walker.variables() = before.clone();
                walker.join(&Symbol::Unknown, within.clone());
                walker.handler(clause, node, guarded)
            });
            if let Some(handled) = handled {
                let unhandled = std::mem::replace(self.variables(), handled);
                if flow == Flow::Continues {
                    self.join(&Symbol::Unknown, unhandled);
                }
                flow = Flow::Continues;
            }
        }
        match node.child("finally_clause").map(|clause| self.body(clause)) {
            Some(Flow::Stops) => Flow::Stops,
            _ => flow,
        }
    }

    fn handler(&mut self, clause: Node<'a>, statement: Node, guarded: Node) -> Flow {
        self.line = clause.line();
        let head = clause.field("value");
        let alias = head.filter(|head| head.is("as_pattern")).and_then(|head| head.field("alias"));
        let caught = head.map(|head| self.evaluate(alias.and(head.first()).unwrap_or(head)));
        let exceptions = caught.map(|caught| self.members(&caught)).unwrap_or_default();
        exceptions.iter().for_each(|exception| self.note(exception, Use::Caught));
        if let Some(alias) = alias.or(clause.field("alias")) {
            let instance = match exceptions.first() {
                Some(Symbol::Place(class)) => {
                    let first = Operand::UNKNOWN;
                    self.step(*class, Step::Call { site: self.route_through(clause), first })
                }
                _ => Symbol::of_type(Type::EXCEPTION),
            };
            self.assign(alias, instance);
        }
        let (line, try_line, guarded) = (clause.line(), statement.line(), guarded.span());
        self.facts.handlers.push(Handler { line, exceptions, try_line, guarded, entry_point: self.entry_point });
        self.body(clause)
    }

    /// `with suppress(OSError):` is a `try` whose handler does nothing.
    pub(super) fn note_suppression(&mut self, manager: &Symbol, statement: Node) {
        if let (Type::Library("contextlib.suppress"), Some(block)) = (self.ty(manager), statement.child("block")) {
            let (line, guarded, entry_point) = (statement.line(), block.span(), self.entry_point);
            self.facts.suppressions.push(Handler {
                line,
                exceptions: Vec::new(),
                try_line: line,
                guarded,
                entry_point,
            });
        }
    }

    /// The classes in `(A, B)`, or the one class.
    pub(super) fn members(&self, classes: &Symbol) -> Vec<Symbol> {
        match classes {
            Symbol::Collection(id) => self.facts.collections[*id].items.clone(),
            _ => vec![classes.clone()],
        }
    }
}
