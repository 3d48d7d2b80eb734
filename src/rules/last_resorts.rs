//! The moves that give up something real for a stand-in.

use super::moves::{Change, Move};
use super::plan_run::PlanRun;
use crate::analysis::{EntryPointId, Facts, GuardKind, PlaceId};
use crate::values::plan::Goal;

impl PlanRun<'_> {
    pub fn is_last_resort(&self, next: &Move) -> bool {
        let facts = &self.plan.facts;
        let fakes_a_real_value = |(place, goal): &(PlaceId, Goal)| {
            let is_real = self.kinds.get(place).is_some_and(|kind| !kind.is_stand_in());
            is_real && matches!(goal, Goal::Kind(kind) if kind.is_stand_in())
        };
        let is_roundabout = |call: EntryPointId| skips_constructor(facts, call) || skips_parser(facts, call);
        matches!(&next.change, Change::Goals(goals) if goals.iter().any(fakes_a_real_value))
            || next.entry_point.is_some_and(|call| !self.plan.runs(Some(call)) && is_roundabout(call))
    }

    /// Whether the call has a stand-in for `self`, and this run got into the same method on a real instance.
    pub fn makes_needless(&self, call: EntryPointId) -> bool {
        let facts = &self.plan.facts;
        let Some(method) = facts.entry_points.get(call).filter(|_| skips_constructor(facts, call)) else {
            return false;
        };
        let is_real = |&own: &EntryPointId| {
            facts.entry_points.get(own).is_some_and(|it| it.lines == method.lines) && !skips_constructor(facts, own)
        };
        let is_in_body = |line: &u32| line > method.lines.start() && line <= method.lines.end();
        self.plan.calls.iter().any(is_real) && self.trial.trace.line_fuel.keys().any(is_in_body)
    }
}

fn skips_constructor(facts: &Facts, call: EntryPointId) -> bool {
    facts.call_chain(call).filter_map(|id| facts.entry_points.get(id)).any(|it| it.skips_constructor())
}

/// Whether it hands made-up arguments to a function that the command line leads to.
fn skips_parser(facts: &Facts, call: EntryPointId) -> bool {
    let Some(call) = facts.entry_points.get(call).filter(|it| !it.parameters.is_empty()) else { return false };
    facts.guards.iter().any(|guard| guard.kind == GuardKind::Command && guard.line == *call.lines.start())
}
