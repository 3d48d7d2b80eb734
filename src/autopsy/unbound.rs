//! A name that has no value: on any path, or on the one that was taken.

use super::syntax::{self, bindings, guards_of, quoted, scope_of};
use super::table::HABITS;
use super::warrants::both;
use super::{Charge, Extent, Grounds, Scene};
use crate::python::{self, Node};

impl<'t> Scene<'t> {
    pub(super) fn unbound(&self) -> Option<Charge> {
        let name = Some(self.node).filter(|it| it.is("identifier") && self.failed_here())?;
        let visible = syntax::scopes_seen_from(name);
        let targets = visible.map(|scope| bindings(scope, name.text())).find(|it| !it.is_empty()).unwrap_or_default();
        let targets = Vec::from_iter(targets.into_iter().map(|(target, _)| target));
        let Some(&first) = targets.first() else {
            return self.accuse(syntax::first_mention(name), self.undefined(name));
        };
        let is_earlier = |target: &&Node| target.line() < name.line() && !self.is_in_another_arm(**target);
        let grounds = match &Vec::from_iter(targets.iter().filter(is_earlier).copied())[..] {
            _ if scope_of(first).is("module") && !scope_of(name).is("module") => match self.extent {
                Extent::WholeFile => self.skipped_on_import(first),
                _ => return None,
            },
            [] => self.on_this_path(Vec::new()).map(|_| format!("nothing gives {} a value before this", quoted(name))),
            earlier => self.skipped(earlier),
        };
        self.accuse(first, grounds)
    }

    fn undefined(&self, name: Node) -> Grounds {
        let file = self.flow.file;
        let is_global_somewhere =
            file.mentions(name.text()).iter().any(|it| it.parent().is_some_and(|it| it.is("global_statement")));
        let may_be_provided = HABITS.provided_names.contains(name.text())
            || python::is_dunder(name.text())
            || ["import *", "globals()", "builtins."].iter().any(|it| file.text().contains(it));
        match is_global_somewhere || may_be_provided {
            true => Err(format!("{} may be defined by the time that this runs", quoted(name))),
            false => Ok(format!("nothing defines {}", quoted(name))),
        }
    }

    fn skipped_on_import(&self, target: Node) -> Grounds {
        match guards_of(target).iter().any(|it| it.text().ends_with("TYPE_CHECKING")) {
            true => Ok(format!("line {} defines {} only for a type checker", target.line(), quoted(target))),
            false => Err(format!("line {} may define {} on another machine", target.line(), quoted(target))),
        }
    }

    /// Whether the target and the use are in different arms of one `if`, which only a loop can join.
    fn is_in_another_arm(&self, target: Node) -> bool {
        let shared = target.ancestors().find(|it| it.holds(self.node));
        let is_in_a_loop = || target.ancestors().any(|it| matches!(it.kind(), "for_statement" | "while_statement"));
        shared.is_some_and(|it| it.is("if_statement")) && !is_in_a_loop()
    }

    /// These would have given it a value, and the path went round them.
    fn skipped(&self, targets: &[Node<'t>]) -> Grounds {
        let (name, last) = (quoted(self.node), targets[targets.len() - 1]);
        let around = |target: Node<'t>| target.ancestors().take_while(|it| !it.holds(self.node));
        let is_own = |guard: &Node| !guards_of(self.node).contains(guard);
        let tests = Vec::from_iter(targets.iter().flat_map(|it| guards_of(*it)).filter(is_own));
        let loops = targets.iter().flat_map(|it| around(*it)).filter(|it| it.is("for_statement"));
        let walked = Vec::from_iter(loops.filter_map(|it| it.field("right")));
        // One `if` says that its test may fail. Several may be meant to cover all cases, and a loop to have a round.
        let is_one_choice = targets.len() == 1 && walked.is_empty() && !around(last).any(|it| it.is("while_statement"));
        let invitation = self.on_this_path(if is_one_choice { Vec::new() } else { [&tests[..], &walked].concat() })?;
        tests.iter().flat_map(|it| self.inputs(*it)).try_for_each(|it| self.check_callers(&it))?;
        if last.ancestors().nth(2).is_some_and(|it| it.is("except_clause"))
            && self.flow.trace.covered.contains(&last.line())
        {
            return Ok(format!("Python forgets {name} when the handler on line {} ends", last.line()));
        }
        let how = match (walked.last(), tests.last()) {
            (Some(all), _) => format!("the loop on line {} may end without setting {name}", all.line()),
            (_, Some(test)) if is_one_choice => {
                format!("only line {} sets {name}, and {} can be false", last.line(), quoted(*test))
            }
            (_, Some(_)) => format!("no branch that sets {name} is taken"),
            _ if last.ancestors().any(|it| it.is("try_statement")) => {
                format!("a failure skips line {}, which sets {name}", last.line())
            }
            _ => format!("this path does not keep what line {} gives {name}", last.line()),
        };
        Ok(both(invitation, how))
    }

    /// Whether the inputs that decide these expressions are fair. Those of a test that is around the use alone must be
    /// too, since it may be the very one that makes the use safe: `if found: use(match)`.
    fn on_this_path(&self, mut deciding: Vec<Node<'t>>) -> Result<Option<String>, String> {
        let targets = bindings(scope_of(self.node), self.node.text());
        let is_shared = |guard: &Node| targets.iter().any(|(target, _)| guards_of(*target).contains(guard));
        let has_an_earlier = targets.iter().any(|(target, _)| target.line() < self.node.line());
        deciding.extend(guards_of(self.node).into_iter().filter(|it| has_an_earlier && !is_shared(it)));
        self.invitation(&Vec::from_iter(deciding.into_iter().flat_map(|it| self.inputs(it))))
    }
}
