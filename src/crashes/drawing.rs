//! Draws calls of a module's functions from what they declare, and gives a trial to each way in which those crash.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Findings, Search, conclude};
use crate::analysis::Facts;
use crate::analysis::declarations::Function;
use crate::autopsy::{is_a_helper, uses_of};
use crate::python::{Span, Tree};
use crate::rules::{Sampler, Sampling, Symptom};
use crate::search::{RunError, TrialId};
use crate::values::is_harmless;

/// One more batch of calls may find nothing for each so many runs that the user allows for a function.
const RUNS_PER_BARREN_BATCH: u32 = 300;
/// Each function adds this part of its runs to those for screening, and the file so many parts more.
const SHARE_OF_RUNS: u64 = 20;
const SHARES_FOR_A_FILE: u64 = 8;

/// `runs_each` is what the user allows for one function.
pub fn draw(mut search: Search, facts: &Rc<Facts>, runs_each: u32, with_doubtful: bool) -> Result<Findings, RunError> {
    let functions = with_their_callers(facts, search.objective.examiner().file, &search.state.statements);
    let statements = functions.iter().flat_map(|it| it.statements_among(search.subject.statements)).collect();
    let sampling = Sampling {
        seed: search.settings.seed,
        lanes: Sampling::LANES_FOR_A_MODULE,
        patience: runs_each.div_ceil(RUNS_PER_BARREN_BATCH) as usize,
        taken: facts.declarations.defined_names().into_iter().collect(),
        admits: |context| context.values().all(is_harmless),
    };
    let mut sampler = Sampler::for_crashes(Rc::clone(facts), &functions, sampling);
    search.budget.allow(u64::from(runs_each) * (functions.len() as u64 + SHARES_FOR_A_FILE) / SHARE_OF_RUNS);
    sampler.screen_all(&mut search, &statements)?;
    let reached = BTreeSet::from_iter(statements.iter().copied().filter(|&line| sampler.covers(line)));

    search.settings.progress.report("trying the crashes");
    let charged = try_suspects(&mut search, &sampler, with_doubtful)?;
    sampler.simplify_only(&charged.into_iter().map(|(symptom, _)| symptom).collect());
    search.budget.allow(u64::from(runs_each));
    sampler.screen_all(&mut search, &statements)?;
    let plainest = try_suspects(&mut search, &sampler, with_doubtful)?.into_iter().map(|(_, id)| id);
    let candidates = plainest.chain(search.state.ids()).collect();
    let found = conclude(search, candidates, with_doubtful)?;
    Ok(Findings { reached: &found.reached | &reached, ..found })
}

/// Gives those that the code is charged with, the plainest first.
fn try_suspects(
    search: &mut Search,
    sampler: &Sampler,
    with_doubtful: bool,
) -> Result<Vec<(Symptom, TrialId)>, RunError> {
    let mut charged = Vec::new();
    for (symptom, contexts) in sampler.suspects() {
        for context in contexts {
            if !search.budget.can_go_on() {
                return Ok(charged);
            }
            let Ok(id) = search.attempt(&context.tightened())? else { continue };
            let Some(charge) = search.details(id) else { continue };
            charged.extend((with_doubtful || !charge.is_doubtful).then(|| (symptom.clone(), id)));
            if !charge.is_doubtful {
                break;
            }
        }
    }
    Ok(charged)
}

/// The functions that have these statements. A helper is judged by what its callers pass, so they come along.
fn with_their_callers(facts: &Facts, file: &Tree, statements: &BTreeSet<u32>) -> Vec<Rc<Function>> {
    let all = facts.declarations.own_functions();
    let mut chosen =
        Vec::from_iter(all.iter().filter(|it| statements.range(it.lines.clone()).next().is_some()).cloned());
    let mut next = 0;
    while let Some(function) = chosen.get(next) {
        let definitions = file.root().mentions(function.name()).into_iter().filter_map(|it| it.parent());
        let helper = definitions.filter(|it| it.line() == function.line()).find(|it| is_a_helper(*it));
        let uses = Vec::from_iter(helper.into_iter().flat_map(uses_of).map(|it| it.span()));
        let is_a_caller = |it: &&Rc<Function>| uses.iter().any(|Span { start, .. }| it.lines.contains(&start.0));
        let callers = all.iter().filter(is_a_caller).filter(|it| chosen.iter().all(|known| known.line() != it.line()));
        chosen.extend(Vec::from_iter(callers.cloned()));
        next += 1;
    }
    chosen
}
