//! Moves towards lines that a run did not reach: flip a guard, enter a handler, call a definition.

use std::collections::BTreeSet;

use super::moves::{Aim, Change, Move, interleave};
use super::plan_run::PlanRun;
use super::solve;
use crate::analysis::{EntryPointId, Guard, GuardKind, Operand, PlaceId, Root, Symbol};
use crate::trace::Trace;
use crate::values::Kind;
use crate::values::plan::{Goal, Goals};

impl PlanRun<'_> {
    /// Everything that might lead from this run to one of the `wanted` lines: a group of moves for each aim.
    pub fn steering(&self, wanted: &BTreeSet<u32>) -> Vec<Vec<Move>> {
        let (facts, Trace { covered, branches, .. }) = (&self.plan.facts, &self.trial.trace);
        let untaken = branches.iter().map(|&(line, way)| (line, !way)).filter(|other| !branches.contains(other));
        let flips = untaken.map(|(line, way)| self.flips(line, way));

        let is_match_reached =
            |case: u32| self.state.outline.enclosing(case).next().is_some_and(|it| covered.contains(&it));
        let cases = (facts.guards.iter())
            .filter(|it| it.kind == GuardKind::Case && wanted.contains(&it.line) && is_match_reached(it.line))
            .map(|case| Aim::Clause(case.line).by(self.satisfying(case, &Goal::Truthy), case.entry_point));
        let handlers = (facts.handlers.iter())
            .filter(|it| covered.contains(&it.try_line) && !covered.contains(&it.line))
            .map(|handler| Aim::Clause(handler.line).by(self.ways_to_raise(handler), handler.entry_point));
        let commands = (facts.guards.iter())
            .filter(|it| it.kind == GuardKind::Command && wanted.iter().any(|&line| it.span.has_line(line)))
            .map(|handler| Aim::Clause(handler.line).by(self.satisfying(handler, &Goal::Truthy), handler.entry_point));
        let calls = (facts.entry_points.ids())
            .filter(|&id| self.is_worth_calling(id, wanted))
            .map(|id| Aim::Enter(id).by(vec![Change::NONE], Some(id)));
        flips.chain(cases).chain(handlers).chain(commands).chain(calls).collect()
    }

    /// Whether a call that the driver does not make yet would get to a definition with a wanted line in it.
    fn is_worth_calling(&self, id: EntryPointId, wanted: &BTreeSet<u32>) -> bool {
        let (facts, outline, trace) = (&self.plan.facts, &self.state.outline, &self.trial.trace);
        let call = &facts.entry_points[id];
        if call.is_preparation || self.plan.calls.contains(&id) || wanted.range(call.lines.clone()).next().is_none() {
            return false;
        }
        let outermost = &facts.entry_points[facts.call_chain(id).last().unwrap_or(id)];
        let line = *outermost.lines.start();
        let class = outline.enclosing(line).last().filter(|_| outermost.extras.is_some());
        // A definition with its body on the same line has run, though the line is not covered yet.
        let is_defined = trace.line_fuel.contains_key(&class.unwrap_or(line));
        is_defined && !outline.redefinition(line).is_some_and(|(again, _)| trace.covered.contains(&again))
    }

    fn flips(&self, line: u32, way: bool) -> Vec<Move> {
        let guards = self
            .plan
            .facts
            .guards
            .iter()
            .filter(|it| it.line == line && matches!(it.kind, GuardKind::Branch | GuardKind::While));
        // Those that this run went through come before those that need a further call.
        let (own, others): (Vec<_>, Vec<_>) = guards.partition(|guard| self.plan.runs(guard.entry_point));
        let aim = Aim::Branch(line, way);
        let (guards, truth) = (own.iter().take(6).chain(others.iter().take(4)), Goal::truth(way));
        let mut moves = interleave(guards.map(|it| aim.by(self.satisfying(it, &truth), it.entry_point)).collect());
        let longer = aim.by(self.more_passes(line), None);
        moves.splice(moves.len().min(3)..moves.len().min(3), longer);
        moves
    }

    /// A guard in a loop may depend on what an earlier pass left behind.
    fn more_passes(&self, line: u32) -> Vec<Change> {
        let facts = &self.plan.facts;
        let around: Vec<u32> = self.state.outline.enclosing(line).collect();
        let heads = facts.guards.iter().filter(|it| around.contains(&it.line) && self.plan.runs(it.entry_point));
        let walked = heads.flat_map(|head| head.condition.places(&facts.collections)).filter(|id| {
            let spec = self.spec(*id);
            self.kinds.get(id) == Some(&Kind::List) && spec.variant() == 0 && !spec.any_element().is_empty()
        });
        walked.take(2).map(|id| Change::goal(id, Goal::Variant(1))).collect()
    }

    /// Changes that might give a guard this truth, most likely first.
    pub fn satisfying(&self, guard: &Guard, truth: &Goal) -> Vec<Change> {
        let mut ways = solve::ways(&self.plan.facts, self.observed, &guard.condition, truth);
        ways.retain(|way| way.iter().all(|(place, goal)| self.plan.permits(*place, goal)));
        let forced: Vec<Goals> = ways.iter().take(2).filter_map(|goals| self.with_objects(goals)).collect();
        let held: Vec<Goals> = ways.iter().take(2).filter_map(|goals| self.staying_on_the_path(guard, goals)).collect();
        let mut changes: Vec<Change> = interleave(vec![ways, held]).into_iter().map(Change::Goals).collect();
        let is_unnamed_file =
            |id: &PlaceId| matches!(self.plan.facts.places.root_of(*id), Root::File { path: Operand::Typed(_), .. });
        if has_comparison(&guard.condition)
            || guard.condition.places(&self.plan.facts.collections).iter().any(is_unnamed_file)
        {
            changes.insert(changes.len().min(2), Change::Probe);
        }
        // What a real instance computes cannot be set, but another instance may compute something else.
        let places = guard.condition.places(&self.plan.facts.collections).into_iter();
        let mut built =
            places.filter_map(|place| self.plan.facts.places.lineage(place).find(|id| self.kinds.contains_key(id)));
        changes.extend(built.find(|id| self.kinds[id] == Kind::Instance).into_iter().flat_map(other_instances));
        changes.extend(forced.into_iter().map(Change::Goals));
        changes.extend(self.guesses(guard.span).map(Change::Distrust));
        changes
    }

    /// The goals, with those that keep the earlier guards on the same values falling as they did on the way here.
    fn staying_on_the_path(&self, guard: &Guard, goals: &Goals) -> Option<Goals> {
        let (facts, branches) = (&self.plan.facts, &self.trial.trace.branches);
        let is_affected = |(place, _): &(PlaceId, Goal)| {
            goals.iter().any(|(own, _)| facts.places.lineage(*own).any(|it| it == *place))
        };
        let earlier = facts
            .guards
            .iter()
            .filter(|it| it.line < guard.line && it.entry_point == guard.entry_point && it.kind == GuardKind::Branch);
        let mut all = goals.clone();
        for earlier in earlier.rev().take(8) {
            let [no, yes] = [false, true].map(|way| branches.contains(&(earlier.line, way)));
            let ways = if no == yes {
                Vec::new()
            } else {
                solve::ways(facts, self.observed, &earlier.condition, &Goal::truth(yes))
            };
            let agrees = |way: &Goals| {
                !way.iter().any(|(place, goal)| all.iter().any(|(own, it)| own == place && it.conflicts_with(goal)))
            };
            let way = ways.into_iter().find(agrees).filter(|way| way.iter().any(is_affected));
            all.extend(way.into_iter().flatten());
        }
        (all.len() > goals.len()).then_some(all)
    }

    /// The goals again, with stand-ins for the real values whose methods would not heed them.
    pub fn with_objects(&self, goals: &Goals) -> Option<Goals> {
        let places = &self.plan.facts.places;
        let unbuilt = goals.iter().filter(|(place, _)| !self.kinds.contains_key(place));
        let owners = unbuilt.filter_map(|(place, _)| places.lineage(*place).find(|id| self.kinds.contains_key(id)));
        let forced: Goals =
            owners.filter(|id| !self.kinds[id].is_stand_in()).map(|id| (id, Goal::Kind(Kind::Object))).collect();
        (!forced.is_empty()).then(|| [goals.clone(), forced].concat())
    }
}

pub fn other_instances(place: PlaceId) -> impl Iterator<Item = Change> {
    (1..=3).map(move |nth| Change::goal(place, Goal::Variant(nth)))
}

fn has_comparison(condition: &Symbol) -> bool {
    match condition {
        Symbol::Compare(..) => true,
        Symbol::Not(inner) => has_comparison(inner),
        Symbol::And(parts) | Symbol::Or(parts) => parts.iter().any(has_comparison),
        _ => false,
    }
}
