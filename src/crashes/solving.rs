//! Lets the rules find ways through one function, and then goes each way with the values that crashes hide behind.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use super::{Findings, Search, conclude};
use crate::agents::{Agents, Error, Policy};
use crate::analysis::{AnalysisOptions, Facts};
use crate::context::{Context, Item, Section};
use crate::python::Tree;
use crate::rules::Rules;
use crate::search::{Cues, EdgeCases, Excerpt, Mutation, RunError, in_turn};
use crate::values::Inputs;
use crate::values::plan::Plan;

/// How many contexts have their values varied.
const BASES: usize = 6;
/// One variation is tried for each so many runs that the rules have.
const RUNS_PER_VARIATION: usize = 2;
const MAX_VARIATIONS: usize = 120;

/// `aims` are the statements that nothing has reached yet.
pub fn solve(
    search: Search,
    options: &AnalysisOptions,
    aims: &BTreeSet<u32>,
    model: Option<&mut dyn Policy>,
    with_doubtful: bool,
) -> Result<Findings, Error> {
    let (settings, installed) = (search.settings, search.subject.installed);
    let mut rules = Rules::with_options(settings, options.clone()).aiming_at(aims);
    let mut agents = Agents::start(search, rules.kind())?;
    agents.run_stages(&mut rules)?;
    let around = rules.around(&agents.runner.state, aims, &settings.limits.deadline);
    for fallback in Rules::fallbacks(settings, options, installed) {
        if !aims.is_disjoint(&agents.runner.state.uncovered()) {
            agents.run_stages(&mut fallback.aiming_at(aims))?;
        }
    }
    model.map(|model| agents.run_stages(model)).transpose()?;

    let (asking, mut search) = (agents.model_cost(), agents.runner);
    search.objective.is_covering = false;
    search.budget.allow(u64::from(settings.max_runs / 2));
    search.attempt_each(around)?;
    search.budget.allow(u64::from(settings.max_runs / 2));
    search.attempt_each(without_what_is_undefined(&search))?;
    vary(&mut search, aims)?;
    let mut trials = Vec::from_iter(search.state.ids());
    let size = |it: &Context| (it.made_up(), it.prefix().len() + it.driver().len());
    trials.sort_by_cached_key(|&id| size(&search.state[id].context));
    let mut found = conclude(search, trials, with_doubtful)?;
    found.cost.add(asking);
    Ok(found)
}

/// The rules supply any name or attribute that is missing. If nothing else would, the code crashes where it reads that.
fn without_what_is_undefined(search: &Search) -> Vec<Context> {
    let (state, declarations) = (&search.state, search.objective.examiner().declarations);
    let supplied = |section: Section, item: &Item| match (section, item) {
        (Section::Prefix, _) => item.name().filter(|it| !declarations.is_bound(it)).map(str::to_owned),
        (Section::Driver, Item::Bind { target, .. }) if item.name().is_none() => target.last_name().map(str::to_owned),
        _ => None,
    };
    let (mut names, mut contexts) = (HashSet::new(), Vec::new());
    for id in state.ids() {
        let (context, reached) = (&state[id].context, state.words_reached(id));
        for name in context.items().filter_map(|(section, it)| supplied(section, it)) {
            if reached.contains(name.as_str()) && names.insert(name.clone()) {
                contexts.push(
                    context
                        .filter_map(|section, it| (supplied(section, it).as_ref() != Some(&name)).then(|| it.clone())),
                );
            }
        }
    }
    contexts
}

fn vary(search: &mut Search, aims: &BTreeSet<u32>) -> Result<(), RunError> {
    let (subject, state, seed) = (search.subject, &search.state, search.settings.seed);
    let plan = Plan::new(Rc::new(Facts::read_with(subject.source, Arc::clone(subject.installed))));
    let code = Tree::parse(subject.source);
    let cues = Cues::between(&[Excerpt::default(), Excerpt::of(&code, &state.outline, &state.statements)]);
    let constants = Vec::from_iter(state.outline.constants.iter().cloned());
    let mutation = |base: &Context| {
        let inputs = Inputs::of(base, &plan);
        let edge_cases = EdgeCases { inputs: &inputs, code: &code, cues: &cues, constants: &constants, seed };
        let reached = inputs.all.iter().filter(|it| !it.reached_as.is_empty() && !it.is_repeat);
        let variations = reached.map(|it| edge_cases.of(it)).chain(edge_cases.of_the_rest(base)).collect();
        Mutation { base: base.clone(), variations, seed }
    };
    let mutations = Vec::from_iter(bases(search, aims).into_iter().map(mutation));
    let mut tried: HashSet<Context> = state.trials.iter().map(|it| it.context.clone()).collect();
    let contexts = in_turn(mutations.iter().map(Mutation::likeliest_first).collect());
    let count = MAX_VARIATIONS.min(search.settings.max_runs as usize / RUNS_PER_VARIATION);
    search.budget.allow(search.settings.max_runs.into());
    search.attempt_each(contexts.filter(|it| tried.insert(it.clone())).take(count)).map(drop)
}

/// The contexts that got furthest, of which each ran one of the aims that those before it did not.
fn bases<'s>(search: &'s Search, aims: &BTreeSet<u32>) -> Vec<&'s Context> {
    let mut trials = Vec::from_iter(&search.state.trials);
    trials.sort_by_key(|it| Reverse((it.accident().is_none(), it.covered.len())));
    let mut covered = BTreeSet::new();
    trials.retain(|it| it.covered.intersection(aims).filter(|&&line| covered.insert(line)).count() > 0);
    trials.into_iter().take(BASES).map(|it| &it.context).collect()
}
