//! What speaks against an accident of any kind.

use std::collections::HashSet;

use super::Scene;

use super::syntax::{self, quoted, scope_of};
use super::table::HABITS;
use crate::python::{self, Node};

impl<'t> Scene<'t> {
    /// What speaks against an accident of any kind.
    pub(super) fn general_doubt(&self) -> Option<String> {
        self.caught_by_callers().or_else(|| self.tampered_with()).or_else(|| self.may_have_ended())
    }

    fn caught_by_callers(&self) -> Option<String> {
        let is_caught = |usage: &Node| usage.ancestors().any(|it| self.catches_it(it, *usage));
        let helper = self.helper().filter(|&it| syntax::uses_of(it).iter().all(is_caught))?;
        Some(format!("the callers of `{}` catch it", helper.text_of("name")))
    }

    /// `queue.head = Stub()`, where the class keeps its own `head`, and keeps it in step with its `tail`.
    fn tampered_with(&self) -> Option<String> {
        let is_set_by_the_driver =
            |field: &str| syntax::attribute_targets(self.driver, &field["self.".len()..]).next().is_some();
        let undeclared = self.inputs(self.node).into_iter().filter(|it| it.warrant.is_none());
        let mut fields =
            undeclared.filter_map(|it| Some(format!("self.{}", python::top_level(it.name.strip_prefix("self.")?))));
        let field = fields.find(|it| is_set_by_the_driver(it) && !self.flow.assignments(it).is_empty())?;
        Some(format!("the class may never give `{field}` such a value"))
    }

    fn may_have_ended(&self) -> Option<String> {
        let mut earlier = scope_of(self.node).descendants().into_iter().filter(|it| it.line() < self.node.line());
        let callee = earlier.find(|&it| it.is("call") && self.may_never_return(it))?.field("function")?;
        Some(format!("the real {} on line {} may never return", quoted(callee), callee.line()))
    }

    fn catches_it(&self, statement: Node, inner: Node) -> bool {
        let handles = |clause: Node| {
            let classes = clause.first().filter(|it| !it.is("block"));
            classes.is_none_or(|it| python::identifiers(it.text()).any(|class| self.failure.is(class)))
        };
        let is_in_its_body = statement.is("try_statement") && statement.field("body").is_some_and(|it| it.holds(inner));
        is_in_its_body && statement.children().into_iter().filter(|it| it.is("except_clause")).any(handles)
    }

    /// `parser.error('no name')`, where that is made up and has run.
    fn may_never_return(&self, call: Node<'t>) -> bool {
        let has = |node: Node, words: &HashSet<String>| {
            python::words(syntax::last_name(node)).iter().any(|it| words.contains(it))
        };
        let is_made_up = || self.flow.planted.contains(syntax::last_name(call)) || self.has_absent_modules();
        call.parent().is_some_and(|it| it.is("expression_statement"))
            && has(call, &HABITS.endings)
            && !syntax::receiver_of(call).is_some_and(|it| has(it, &HABITS.loggers))
            && self.flow.has_run(call)
            && is_made_up()
    }
}
