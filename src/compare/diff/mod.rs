//! Looks for contexts in which two versions behave differently.
//!
//! Each version is first searched alone for ways to its changed lines, which takes one cheap run a context. Only the
//! contexts that took a path of their own, and mutations of the best, are then run in both.

mod divergence;
mod fairness;
mod reach;
mod repeats;
mod variants;
mod verdict;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use super::pair::PairedRun;
use super::{Changes, Side, Version, changes};
use crate::agents::{Agents, Error, Policy};
use crate::analysis::AnalysisOptions;
use crate::context::Context;
use crate::rules::Rules;
use crate::schema::{Comparison, Cost};
use crate::search::{LineCoverage, Referee, RunError, SearchState, Settings, TrialId, TrialRunner};
use crate::trace::Trace;
use divergence::Divergence;

/// How many contexts have their constants varied.
const BASES: usize = 5;
/// Each of up to three searches of one version alone gets this part of the fuel.
const SOLO_SHARE: u64 = 6;

struct Search<'a> {
    runner: TrialRunner<'a, Divergence<'a>>,
    /// What went to searching one version alone.
    solo_cost: Cost,
}

/// Gives a model's policy for code that is to be read in this way, if there is a model.
pub type ModelFor<'a> = &'a dyn Fn(AnalysisOptions) -> Option<Box<dyn Policy + 'a>>;

/// Which versions' uses the values of a context are to bear.
#[derive(Clone, Copy, PartialEq)]
enum Suiting {
    Both,
    ItsOwn,
}

/// `changes` are the lines that must run. A caller may leave out those that it has compared already.
pub fn diff(
    [old, new]: [&Version; 2],
    mut changes: Changes,
    settings: &Settings,
    model: ModelFor,
) -> Result<Comparison, Error> {
    for (lines, version) in changes.lines.iter_mut().zip([old, new]) {
        // A change that is on no statement of the user's still has to be checked, so the nearest stands for it.
        let own = version.subject.statements.range(version.snippet.offset() + 1..);
        let nearest = |line: &u32| own.clone().find(|&own| own >= line).or(own.clone().next_back()).copied();
        *lines = lines.iter().filter_map(nearest).collect();
    }
    let both = format!("{}\n{}", old.subject.source, new.subject.source);
    let mut runner = TrialRunner::new(new.subject, Divergence::new(old, new, changes), settings);
    runner.referee = Referee::new(&both);
    let mut search = Search { runner, solo_cost: Cost::default() };
    if !search.runner.objective.changes.is_empty() {
        // A model's values are tried in both versions, so it is asked about one.
        let found =
            [search.explore(Side::New, Suiting::Both, Some(model))?, search.explore(Side::Old, Suiting::Both, None)?];
        search.compare_in(in_turn(found.map(Vec::into_iter).into()))?;
        // Perhaps no value can suit both, because the new version misuses those that suit the old.
        if !search.not_run().iter().all(BTreeSet::is_empty) {
            let found = search.explore(Side::Old, Suiting::ItsOwn, None)?;
            search.compare_in(found)?;
        }
        search.vary()?;
        search.repeat()?;
    }
    Ok(search.conclude()?)
}

impl Search<'_> {
    fn compare_in(&mut self, contexts: impl IntoIterator<Item = Context>) -> Result<(), RunError> {
        let mut seen = HashSet::new();
        self.runner.report_progress("comparing");
        self.runner.budget.allow(self.runner.settings.max_runs.into());
        self.runner.attempt_each(contexts.into_iter().filter(|context| seen.insert(context.clone()))).map(drop)
    }

    /// The trials in which the context did justice to both versions.
    fn fair_runs(&self) -> impl Iterator<Item = (TrialId, &PairedRun)> {
        self.runner.state.ids().filter_map(|id| Some((id, self.runner.details(id).as_ref()?)))
    }

    /// The contexts that one version's search reaches its changes in, and those on the boundaries there.
    fn explore(&mut self, side: Side, suiting: Suiting, model: Option<ModelFor>) -> Result<Vec<Context>, Error> {
        let Divergence { pair, .. } = &self.runner.objective;
        let (Version { subject, snippet, .. }, other) = (pair.versions[side], pair.versions[side.other()]);
        let changed = self.sites(side);
        let wanted = subject.statements & &changes::within_reach(&pair.outlines[side], subject.source, &changed);
        let Settings { max_runs, max_fuel, .. } = *self.runner.settings;
        let settings =
            Settings { max_runs: max_runs / 2, max_fuel: max_fuel / SOLO_SHARE, ..self.runner.settings.clone() };
        let options = AnalysisOptions {
            focus: Some(subject.statements.iter().copied().filter(|&line| snippet.counts(line)).collect()),
            other_version: (suiting == Suiting::Both).then(|| other.subject.source.to_owned()),
            ..AnalysisOptions::default()
        };
        let mut rules = Rules::with_options(&settings, options.clone());
        let coverage = LineCoverage { runner: subject.runner, wanted: &wanted, given: &settings.given };
        let mut runner = TrialRunner::new(*subject, coverage, &settings);
        runner.referee = self.runner.referee.clone();
        let mut agents = Agents::start(runner, rules.kind())?;
        agents.run_stages(&mut rules)?;
        let model = model.and_then(|model| model(options));
        let suggested = model.map(|mut model| with_a_model(&mut agents, &mut *model)).transpose()?;
        let (solo, paired) = (&agents.runner.budget, &mut self.runner.budget);
        self.solo_cost.add(Cost { runs: solo.runs, ..agents.model_cost() });
        paired.burn(settings.max_fuel - solo.fuel_left);
        paired.stopped_by = paired.stopped_by.max(solo.stopped_by);

        let state = &agents.runner.state;
        let found = suggested.into_iter().flatten().chain(distinct_paths(state));
        let found = found.map(|id| state[id].context.clone()).collect::<Vec<_>>();
        Ok(in_turn(vec![found.into_iter(), rules.around(state, &changed).into_iter()]).collect())
    }

    /// A side's changed lines. Where the other only adds some, every line may be the one that feels it.
    fn sites(&self, side: Side) -> BTreeSet<u32> {
        let Divergence { pair, changes, .. } = &self.runner.objective;
        let (own, other) = (&changes.lines[side], &changes.lines[side.other()]);
        let statements = pair.versions[side].subject.statements;
        let nearest =
            |line: &u32| statements.range(..=line).next_back().into_iter().chain(statements.range(line..).next());
        if own.is_empty() { other.iter().flat_map(nearest).copied().collect() } else { own.clone() }
    }
}

/// A trial for each way through the code, the best first.
fn distinct_paths(state: &SearchState) -> Vec<TrialId> {
    let (mut trials, mut paths) = (Vec::from_iter(state.ids()), HashSet::new());
    trials.sort_by_key(|&id| Reverse(state[id].merit()));
    trials.retain(|&id| {
        let Trace { covered, branches, conditions, .. } = &state[id].trace;
        paths.insert((covered, branches, conditions))
    });
    trials
}

/// Lets a model try for the lines that the rules left, and gives the best trials with its realistic values.
fn with_a_model(agents: &mut Agents<LineCoverage>, model: &mut dyn Policy) -> Result<Vec<TrialId>, Error> {
    agents.run_stages(model)?;
    distinct_paths(&agents.runner.state).into_iter().take(BASES).map(|id| agents.make_realistic(model, id)).collect()
}

/// The first of each, then the second of each, and so on, without running ahead.
fn in_turn<I: Iterator>(sources: Vec<I>) -> impl Iterator<Item = I::Item> {
    let mut sources = std::collections::VecDeque::from(sources);
    std::iter::from_fn(move || {
        loop {
            let mut source = sources.pop_front()?;
            if let Some(item) = source.next() {
                sources.push_back(source);
                return Some(item);
            }
        }
    })
}
