//! Follows a value back from where it failed: through variables, attributes of `self` and the calls on the stack.
//!
//! It goes by the statements that ran, so of two assignments in the arms of an `if` it knows which one counts.

use std::collections::BTreeSet;

use super::syntax::{self, Bound, Passed, bindings, bound_to, class_of, scope_of, statement_of};
use crate::analysis::{library, written_parameters};
use crate::python::{self, Literal, Node};
use crate::trace::Trace;

/// No value is followed through more expressions than this.
const MAX_STEPS: usize = 64;

/// Where a value is first seen.
#[derive(Clone, Copy, PartialEq)]
pub enum Source<'t> {
    /// `None`, `[]`, `text.split()`
    Expression(Node<'t>),
    /// One of the things in this.
    Item(Node<'t>),
    /// That of this name, in this function, which no call on the stack is seen to fill.
    Parameter(Node<'t>, &'t str),
    /// A name or an attribute that the context supplies.
    Planted(Node<'t>),
    /// A function, a class, a module, or a caught exception.
    Definition,
}

impl<'t> Source<'t> {
    pub fn expression(self) -> Option<Node<'t>> {
        if let Self::Expression(node) = self { Some(node) } else { None }
    }

    pub fn is(self, test: impl FnOnce(Node<'t>) -> bool) -> bool {
        self.expression().is_some_and(test)
    }

    pub fn constant(self) -> Option<Literal> {
        Literal::of(self.expression()?)
    }
}

/// All that is known of one value.
#[derive(Default)]
pub struct Trail<'t> {
    /// There are several after `a or b`.
    pub sources: Vec<Source<'t>>,
    /// The expressions that it has been the value of, the latest first.
    pub aliases: Vec<Node<'t>>,
    /// The calls on the stack that handed it on, the innermost first.
    pub handovers: Vec<Handover<'t>>,
}

pub struct Handover<'t> {
    pub call: Node<'t>,
    pub function: Node<'t>,
    pub parameter: &'t str,
}

pub struct Flow<'t> {
    pub file: Node<'t>,
    /// What each frame of the snippet was evaluating, outermost first.
    pub frames: Vec<Node<'t>>,
    pub trace: &'t Trace,
    pub planted: BTreeSet<String>,
}

impl<'t> Flow<'t> {
    pub fn trail(&self, expression: Node<'t>) -> Trail<'t> {
        let mut trail = Trail::default();
        self.follow(expression, &mut trail);
        trail
    }

    fn follow(&self, node: Node<'t>, trail: &mut Trail<'t>) {
        let node = syntax::bare(node);
        if trail.aliases.contains(&node) || trail.aliases.len() >= MAX_STEPS {
            return;
        }
        trail.aliases.push(node);
        match (node.kind(), &node.children()[..]) {
            ("conditional_expression", &[first, _, second]) | ("boolean_operator", &[first, second]) => {
                self.follow(first, trail);
                self.follow(second, trail);
            }
            ("identifier", _) => self.follow_name(node, trail),
            ("attribute", _) => self.follow_attribute(node, trail),
            _ => trail.sources.push(Source::Expression(node)),
        }
    }

    fn follow_binding(&self, bound: Bound<'t>, trail: &mut Trail<'t>) {
        match bound {
            Bound::Value(value) => self.follow(value, trail),
            Bound::Item(all) => trail.sources.push(Source::Item(all)),
            Bound::Definition => trail.sources.push(Source::Definition),
        }
    }

    fn follow_name(&self, node: Node<'t>, trail: &mut Trail<'t>) {
        let name = node.text();
        let clauses = node.ancestors().flat_map(Node::children).filter(|it| it.is("for_in_clause"));
        let mut targets = clauses.filter_map(|it| it.field("left")).flat_map(|it| it.mentions(name));
        if let Some(bound) = targets.find_map(bound_to) {
            return self.follow_binding(bound, trail);
        }
        for scope in syntax::scopes_seen_from(node) {
            let all = bindings(scope, name);
            if all.iter().any(|&(target, _)| self.imports_a_stand_in(target)) {
                break;
            }
            let mut reaching = self.reaching(node, all.clone());
            if reaching.is_empty() && written_parameters(scope).iter().any(|it| it.name == name) {
                return self.follow_parameter(scope, name, trail);
            }
            // Of a test that never ran, all that can be said is what it would go by.
            if reaching.is_empty() && !scope.is("module") {
                reaching.extend(all.into_iter().map(|(_, bound)| bound));
            }
            // What a prefix binds may be assigned again, but not imported or defined again.
            let is_replaced = reaching.iter().all(|it| matches!(it, Bound::Definition)) || scope != scope_of(node);
            if scope.is("module") && is_replaced && self.planted.contains(name) {
                break;
            }
            if !reaching.is_empty() {
                return reaching.into_iter().for_each(|bound| self.follow_binding(bound, trail));
            }
        }
        let is_builtin = library::builtin(name).is_some() && !self.planted.contains(name);
        trail.sources.push(if is_builtin { Source::Definition } else { Source::Planted(node) });
    }

    /// `from store import load as fetch`, where the context makes up `store` or `load`.
    fn imports_a_stand_in(&self, target: Node) -> bool {
        let statement = statement_of(target);
        let own = target.parent().filter(|_| statement.kind().starts_with("import"));
        let names = own.into_iter().chain(statement.field("module_name")).flat_map(|it| python::identifiers(it.text()));
        names.into_iter().any(|it| self.planted.contains(it))
    }

    fn follow_parameter(&self, function: Node<'t>, name: &'t str, trail: &mut Trail<'t>) {
        if let Some(all) = syntax::items_given_to(function) {
            return trail.sources.push(Source::Item(all));
        }
        let entered = self.frames.iter().position(|&frame| scope_of(frame) == function);
        let call = entered
            .and_then(|at| self.frames.get(at.checked_sub(1)?))
            .filter(|it| syntax::is_a_call_of(**it, function));
        let default = || written_parameters(function).into_iter().find(|it| it.name == name)?.default;
        let given = call.and_then(|&call| match syntax::passed(call, function, name) {
            Passed::Argument(argument) => Some((call, argument)),
            Passed::Nothing => Some((call, default()?)),
            Passed::Unknown => None,
        });
        let Some((call, value)) = given else { return trail.sources.push(Source::Parameter(function, name)) };
        trail.handovers.push(Handover { call, function, parameter: name });
        self.follow(value, trail);
    }

    fn follow_attribute(&self, node: Node<'t>, trail: &mut Trail<'t>) {
        let name = node.text_of("attribute");
        let mut set = Vec::new();
        if matches!(node.text_of("object"), "self" | "cls") {
            let (near, far) =
                self.assignments(node.text()).into_iter().partition(|it| scope_of(it.0) == scope_of(node));
            set = self.reaching(node, near);
            if set.is_empty() && !self.planted.contains(name) {
                set.extend(far.into_iter().filter(|it| self.has_run(it.0)).map(|it| it.1));
            }
            if set.is_empty() && !self.planted.contains(name) {
                let in_the_class = class_of(node).map(|class| bindings(class, name)).unwrap_or_default();
                let constants = in_the_class.into_iter().filter(|&(target, _)| !syntax::is_a_field(target));
                set.extend(constants.map(|it| it.1).filter(|it| matches!(it, Bound::Value(_))));
            }
        }
        match set.is_empty() {
            true if self.planted.contains(name) => trail.sources.push(Source::Planted(node)),
            true => trail.sources.push(Source::Expression(node)),
            false => set.into_iter().for_each(|bound| self.follow_binding(bound, trail)),
        }
    }

    /// Of `self.size`, say, anywhere in the file.
    pub fn assignments(&self, target: &str) -> Vec<(Node<'t>, Bound<'t>)> {
        self.file.mentions(target).into_iter().filter_map(|it| Some((it, bound_to(it)?))).collect()
    }

    /// Of the bindings that ran, the last before a use, and those after it in a loop that it is in.
    fn reaching(&self, usage: Node<'t>, mut all: Vec<(Node<'t>, Bound<'t>)>) -> Vec<Bound<'t>> {
        // A module's own statements have run before any are counted.
        if all.first().is_some_and(|&(target, _)| scope_of(target).is("module") && !scope_of(usage).is("module")) {
            return all.into_iter().map(|it| it.1).collect();
        }
        // In `size = size + 1`, the use comes first.
        let is_its_own = |bound| matches!(bound, Bound::Value(value) | Bound::Item(value) if value.holds(usage));
        all.retain(|&(target, bound)| {
            self.has_run(target) || (statement_of(target).holds(usage) && !is_its_own(bound))
        });
        let is_before =
            |&(target, bound): &(Node, Bound<'t>)| target.bytes().end <= usage.bytes().start && !is_its_own(bound);
        let (before, after): (Vec<_>, Vec<_>) = all.into_iter().partition(is_before);
        let comes_round = |&(target, _): &(Node, Bound)| {
            let is_a_loop = |it: &Node| matches!(it.kind(), "for_statement" | "while_statement");
            let is_bound_anew = |round: Node| before.last().is_some_and(|it| round.holds(it.0));
            scope_of(target) != scope_of(usage)
                || target.ancestors().filter(is_a_loop).any(|it| it.holds(usage) && !is_bound_anew(it))
        };
        // Without one before it, the first round has the parameter, or fails.
        let later = after.iter().filter(|it| !before.is_empty() && comes_round(it));
        before.last().into_iter().chain(later).map(|it| it.1).collect()
    }

    pub fn has_run(&self, node: Node) -> bool {
        let statement = statement_of(node);
        match statement.kind() {
            "for_statement" => self.trace.branches.contains(&(statement.line(), true)),
            // A line counts only if all its statements ran, and a `def` has run long before its body.
            _ if scope_of(statement).is("function_definition") && scope_of(statement).line() == statement.line() => {
                true
            }
            _ => self.trace.covered.contains(&statement.line()),
        }
    }
}
