//! Contexts around the conditions of a changed line: each way that they can fall, and each on its very boundary.
//!
//! Covering a line shows little about a change to it: `<` and `<=` agree everywhere but at one value.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::plan_run::PlanRun;
use super::solve::{self, Observed};
use crate::analysis::{Facts, Handler, Relation, Symbol};
use crate::context::Context;
use crate::search::SearchState;
use crate::values;
use crate::values::plan::{Goal, Goals, Plan};

/// How many plans are varied.
const BASES: usize = 4;
/// How many conditions of one statement are varied together.
const TOGETHER: usize = 4;
const MAX_COMBINATIONS: usize = 40;
const MAX_CONTEXTS: usize = 400;

/// `plan_runs` come best first.
pub fn around(plan_runs: &[PlanRun], state: &SearchState, changed: &BTreeSet<u32>) -> Vec<Context> {
    let mut seen = BTreeSet::new();
    let reaching = plan_runs.iter().filter(|run| {
        let reached: Vec<u32> = run.trial.trace.covered.intersection(changed).copied().collect();
        !reached.is_empty() && seen.insert((reached, run.plan.calls.clone()))
    });
    let (mut near, mut far) = (Vec::new(), Vec::new());
    for run in reaching.take(BASES) {
        let (plan, covered) = (run.plan, &run.trial.trace.covered);
        near.extend(failing(run, changed));
        for &line in covered {
            let choices: Vec<Vec<Goals>> =
                conditions(plan, state, line).iter().map(|it| ways_to_fall(&plan.facts, it)).collect();
            if changed.contains(&line) {
                near.extend(combinations(plan, &choices));
            }
            // What a changed line computes may only matter at a condition further on.
            far.extend(choices.iter().flatten().map(|goals| plan.with(goals)));
        }
    }
    near.iter()
        .chain(&far)
        .take(MAX_CONTEXTS)
        .map(|plan| values::build(plan, &state.outline.variables).context)
        .collect()
}

/// One way into a handler says nothing of the other exceptions that it catches, or used to.
fn failing(run: &PlanRun, changed: &BTreeSet<u32>) -> Vec<Plan> {
    let (plan, source) = (run.plan, run.state.source);
    let handlers = plan.facts.handlers.iter().filter(|it| changed.contains(&it.line) && plan.runs(it.entry_point));
    let for_each_class = handlers.flat_map(|handler| {
        handler.exceptions.iter().map(|class| Handler { exceptions: vec![class.clone()], ..handler.clone() })
    });
    let changes = for_each_class.flat_map(|handler| run.ways_to_raise(&handler).into_iter().take(TOGETHER));
    changes.map(|change| change.apply(plan, source)).collect()
}

/// The simple conditions in a statement: comparisons, and values whose truth is tested.
fn conditions(plan: &Plan, state: &SearchState, line: u32) -> Vec<Symbol> {
    let facts = &plan.facts;
    let guards = facts.guards.iter().filter(|it| it.line == line && plan.runs(it.entry_point)).map(|it| &it.condition);
    let sites =
        facts.sites.iter().filter(|it| state.outline.start_of(it.span.start.0) == line && plan.runs(it.entry_point));
    let logical = sites.map(|site| &site.symbol).filter(|it| {
        matches!(it, Symbol::Compare(..) | Symbol::Not(_) | Symbol::And(_) | Symbol::Or(_) | Symbol::If(_))
    });
    let mut pending: Vec<&Symbol> = guards.chain(logical).collect();
    pending.reverse();
    let mut found: Vec<Symbol> = Vec::new();
    while let Some(symbol) = pending.pop() {
        match symbol {
            Symbol::Not(inner) => pending.push(inner),
            Symbol::And(parts) | Symbol::Or(parts) => pending.extend(parts.iter().rev()),
            Symbol::If(parts) => pending.push(&parts[0]),
            _ if found.iter().any(|known| is_same(known, symbol)) => {}
            _ => found.push(symbol.clone()),
        }
    }
    found
}

fn is_same(one: &Symbol, other: &Symbol) -> bool {
    one.is(other)
        || matches!((one, other), (Symbol::Compare(_, a, _), Symbol::Compare(_, b, _)) if a[0].is(&b[0]) && a[1].is(&b[1]))
}

/// Goals that put a condition on its boundary, make it true, and make it false.
fn ways_to_fall(facts: &Facts, condition: &Symbol) -> Vec<Goals> {
    let ways = |symbol: &Symbol, truth: &Goal, count| {
        solve::ways(facts, &Observed::new(), symbol, truth).into_iter().take(count)
    };
    let boundary = match condition {
        Symbol::Compare(Relation::Less, sides, span) => Some(Symbol::Compare(Relation::Equal, Rc::clone(sides), *span)),
        _ => None,
    };
    let on_boundary = boundary.iter().flat_map(|equal| ways(equal, &Goal::Truthy, 1));
    on_boundary.chain(ways(condition, &Goal::Truthy, 2)).chain(ways(condition, &Goal::Falsy, 2)).collect()
}

fn combinations(plan: &Plan, choices: &[Vec<Goals>]) -> Vec<Plan> {
    let open = choices.iter().filter(|ways| !ways.is_empty()).take(TOGETHER);
    open.fold(vec![plan.clone()], |plans, ways| {
        ways.iter().flat_map(|goals| plans.iter().map(|plan| plan.with(goals))).take(MAX_COMBINATIONS).collect()
    })
}
