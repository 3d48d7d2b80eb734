//! Contexts around the conditions of a changed line: each way that they can fall, and each on its very boundary.
//!
//! Covering a line shows little about a change to it: `<` and `<=` agree everywhere but at one value.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use super::moves::interleave;
use super::plan_run::PlanRun;
use super::solve::{self, Observed};
use crate::analysis::{EntryPointParameter, Facts, Handler, Relation, Symbol};
use crate::context::Context;
use crate::search::SearchState;
use crate::supervision::Deadline;
use crate::values;
use crate::values::plan::{Goal, Goals, Plan};

/// How many plans are varied.
const BASES: usize = 4;
/// How many conditions of one statement are varied together.
const TOGETHER: usize = 4;
/// How many contexts go to the changed lines, and how many to the conditions on others.
const NEAR: usize = 32;
const FAR: usize = 10;
/// How many plans may be built for each, since many come to a context that another has.
const BUILDS_FOR_A_CONTEXT: usize = 3;

/// The goals that make one condition fall each way.
struct Falls {
    /// The plainest that makes it true, and the plainest that makes it false.
    plain: Vec<Goals>,
    /// That which puts it on its boundary, and then other ways.
    odd: Vec<Goals>,
}

/// `plan_runs` come best first.
pub fn around(
    plan_runs: &[PlanRun],
    state: &SearchState,
    changed: &BTreeSet<u32>,
    deadline: &Deadline,
) -> Vec<Context> {
    let mut seen = BTreeSet::new();
    let reaching = plan_runs.iter().filter(|run| {
        let reached: Vec<u32> = run.trial.trace.covered.intersection(changed).copied().collect();
        !reached.is_empty() && seen.insert((reached, run.plan.calls.clone()))
    });
    let (mut near, mut far, mut done) = (Vec::new(), Vec::new(), BTreeSet::new());
    for run in reaching.take(BASES) {
        let plan = run.plan;
        near.extend([with_optional_arguments(plan), failing(run, changed)]);
        for &line in run.trial.trace.covered.iter().filter(|&&line| done.insert((line, &plan.calls))) {
            let falls: Vec<Falls> = conditions(plan, state, line).iter().map(|it| Falls::of(&plan.facts, it)).collect();
            if changed.contains(&line) {
                near.push(combinations(plan, &falls));
            } else {
                // What a changed line computes may only matter at a condition further on.
                let distance = changed.range(..line).next_back().map_or(u32::MAX, |before| line - before);
                let goals = falls.iter().flat_map(|it| it.odd.iter().take(1).chain(&it.plain));
                far.push((distance, goals.map(|goals| plan.with(goals)).collect()));
            }
        }
    }
    far.sort_by_key(|(distance, _)| *distance);
    let mut written = HashSet::new();
    let mut contexts = |plans: Vec<Vec<Plan>>, count: usize| -> Vec<Context> {
        let plans =
            interleave(plans).into_iter().take(count * BUILDS_FOR_A_CONTEXT).take_while(|_| !deadline.has_passed());
        let built = plans.map(|plan| values::build(&plan, &state.outline.variables).context);
        built.filter(|context| written.insert(context.clone())).take(count).collect()
    };
    [contexts(near, NEAR), contexts(far.into_iter().map(|(_, plans)| plans).collect(), FAR)].concat()
}

/// A search passes only the arguments that a guard asks for. These plans pass the others, and fill `*args` and `**kwargs`.
fn with_optional_arguments(plan: &Plan) -> Vec<Plan> {
    let calls = plan.calls.iter().flat_map(|&call| plan.facts.call_chain(call));
    let parameters = calls.filter_map(|call| plan.facts.entry_points.get(call)).flat_map(|call| &call.parameters);
    let free: Vec<&EntryPointParameter> = parameters.filter(|it| plan.goals_of(it.place).is_empty()).collect();
    let named: Goals = free.iter().filter(|it| it.optional).map(|it| (it.place, Goal::Present)).collect();
    let collected: Goals = free.iter().filter(|it| it.kind.collects()).map(|it| (it.place, Goal::Truthy)).collect();
    [named, collected].iter().filter(|goals| !goals.is_empty()).map(|goals| plan.with(goals)).collect()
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
    let logical = sites.filter_map(|site| match &site.symbol {
        Symbol::Compare(..) | Symbol::Not(_) | Symbol::And(_) | Symbol::Or(_) | Symbol::If(_) => Some(&site.symbol),
        // `[row for row in rows if row.is_valid]`
        Symbol::Collection(id) => Some(&facts.collections[*id].filled).filter(|it| matches!(it, Symbol::And(_))),
        _ => None,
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

impl Falls {
    fn of(facts: &Facts, condition: &Symbol) -> Self {
        let ways = |symbol: &Symbol, truth: &Goal| solve::ways(facts, &Observed::new(), symbol, truth).into_iter();
        let boundary = match condition {
            Symbol::Compare(Relation::Less, sides, span) => {
                ways(&Symbol::Compare(Relation::Equal, Rc::clone(sides), *span), &Goal::Truthy).next()
            }
            _ => None,
        };
        let mut both = [Goal::Truthy, Goal::Falsy].map(|truth| ways(condition, &truth));
        let plain = both.iter_mut().filter_map(Iterator::next).collect();
        // Any member of `kind in ('a', 'b', 'c')` may be the one that a change adds or drops.
        let others = if matches!(condition, Symbol::Compare(Relation::In, ..)) { usize::MAX } else { 1 };
        Self { plain, odd: boundary.into_iter().chain(both.into_iter().flat_map(|it| it.take(others))).collect() }
    }
}

/// Each row of the truth table, and then each odd way of one condition with each row of the others'. The conditions
/// beyond the first few fall each way alone.
fn combinations(plan: &Plan, falls: &[Falls]) -> Vec<Plan> {
    let open: Vec<&Falls> = falls.iter().filter(|it| !it.plain.is_empty()).collect();
    let (together, alone) = open.split_at(open.len().min(TOGETHER));
    let table = |skipped: Option<usize>| {
        let columns = together.iter().enumerate().filter(|(at, _)| Some(*at) != skipped);
        columns.fold(vec![plan.clone()], |rows, (_, column)| {
            column.plain.iter().flat_map(|goals| rows.iter().map(|row| row.with(goals))).collect()
        })
    };
    let odd = together.iter().enumerate().flat_map(|(at, column)| {
        let rows = table(Some(at));
        column.odd.iter().map(move |goals| rows.iter().map(|row| row.with(goals)).collect())
    });
    let alone = alone.iter().flat_map(|it| it.odd.iter().take(1).chain(&it.plain)).map(|goals| plan.with(goals));
    interleave(vec![table(None), interleave(odd.collect()), alone.collect()])
}
