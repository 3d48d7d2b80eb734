//! Searches each version alone for ways to its changed lines, which takes one cheap run a context.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use super::divergence::Divergence;
use super::{BASES, Search};
use crate::agents::{Agents, Error, Policy};
use crate::analysis::AnalysisOptions;
use crate::compare::{Side, Version, changes};
use crate::rules::Rules;
use crate::schema::Cost;
use crate::search::{LineCoverage, SearchState, Settings, Trial, TrialId, TrialRunner, in_turn};
use crate::trace::Trace;

/// Each search gets this part of the runs, or half of that if there is still the try [alone](crate::compare::alone).
const SHARE_OF_RUNS: u32 = 2;
const SHARE_OF_FUEL: u64 = 6;

/// Gives a model's policy for code that is to be read in this way, if there is a model.
pub type ModelFor<'a> = &'a dyn Fn(AnalysisOptions) -> Option<Box<dyn Policy + 'a>>;

/// Which versions' uses the values of a context are to bear.
#[derive(Clone, Copy, PartialEq)]
enum Suiting {
    Both,
    ItsOwn,
}

impl Search<'_> {
    /// Compares the versions in the contexts that reach their changes.
    pub(super) fn reach(&mut self, model: ModelFor) -> Result<(), Error> {
        let sites = Side::BOTH.map(|side| self.sites(side));
        self.explore(Side::New, &sites[Side::New], Suiting::Both, Some(model))?;
        let is_reached = self.not_run()[Side::New].is_empty();
        // Among many changed lines, each has had only a few of the contexts.
        let one_way = &self.one_way()[Side::New];
        if is_reached && !one_way.is_empty() && *one_way != sites[Side::New] && !self.has_a_difference() {
            self.explore(Side::New, one_way, Suiting::Both, None)?;
        }
        // In a selection, whose runs are dear, the ways through one version must mostly do for the other.
        let is_whole = self.runner.objective.pair.versions[Side::New].snippet.focus.is_none();
        let may_tell_more = is_whole || (is_reached && self.has_changed_guards(Side::Old));
        if (is_reached && !self.not_run()[Side::Old].is_empty()) || (may_tell_more && !self.has_a_difference()) {
            self.explore(Side::Old, &sites[Side::Old], Suiting::Both, None)?;
        }
        // Perhaps no value can suit both, because the new version misuses those that suit the old.
        if self.may_be_misusing() && !self.has_a_difference() {
            self.explore(Side::Old, &sites[Side::Old], Suiting::ItsOwn, None)?;
        }
        Ok(())
    }

    /// Whether changed lines are still to run. A selection that never got to them is better tried alone.
    fn may_be_misusing(&self) -> bool {
        let (pair, [in_old, in_new]) = (&self.runner.objective.pair, self.not_run());
        let got_there = |trial: &Trial| !pair.reached(Side::New, &trial.trace).is_disjoint(&in_new);
        match in_new.is_empty() {
            true => !in_old.is_empty(),
            false => !pair.versions[Side::New].snippet.can_be_alone() || self.runner.state.trials.iter().any(got_there),
        }
    }

    /// Compares them in the contexts that one version's search reaches some lines in, and on the boundaries there.
    fn explore(
        &mut self,
        side: Side,
        aims: &BTreeSet<u32>,
        suiting: Suiting,
        model: Option<ModelFor>,
    ) -> Result<(), Error> {
        let Divergence { pair, .. } = &self.runner.objective;
        let (Version { subject, snippet, module, .. }, other) = (pair.versions[side], pair.versions[side.other()]);
        let wanted = subject.statements & &changes::within_reach(&pair.outlines[side], subject.source, aims);
        let Settings { max_runs, max_fuel, .. } = *self.runner.settings;
        let settings = Settings {
            max_runs: max_runs / if snippet.can_be_alone() { 2 * SHARE_OF_RUNS } else { SHARE_OF_RUNS },
            max_fuel: max_fuel / SHARE_OF_FUEL,
            ..self.runner.settings.clone()
        };
        let options = AnalysisOptions {
            focus: Some(subject.statements.iter().copied().filter(|&line| snippet.counts(line)).collect()),
            other_version: (suiting == Suiting::Both).then(|| other.subject.source.to_owned()),
            file: snippet.can_be_alone().then(|| snippet.file().into()),
            module: module.map(str::to_owned),
            ..AnalysisOptions::default()
        };
        let mut rules = Rules::with_options(&settings, options.clone()).aiming_at(aims);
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
        let is_of_use = |id: &TrialId| *id == state.best() || !pair.reached(side, &state[*id].trace).is_disjoint(aims);
        let found = suggested.into_iter().flatten().chain(distinct_paths(state).into_iter().filter(is_of_use));
        let found = found.map(|id| state[id].context.clone()).collect::<Vec<_>>();
        let around = rules.around(state, aims, &settings.limits.deadline);
        Ok(self.compare_in(in_turn(vec![found.into_iter(), around.into_iter()]))?)
    }

    /// A side's changed lines, and the first under a changed `def`. Where the other only adds some, every line may be the one that feels it.
    pub(super) fn sites(&self, side: Side) -> BTreeSet<u32> {
        let Divergence { pair, changes, .. } = &self.runner.objective;
        let (own, other) = (&changes.lines[side], &changes.lines[side.other()]);
        let statements = pair.versions[side].subject.statements;
        let nearest =
            |line: &u32| statements.range(..=line).next_back().into_iter().chain(statements.range(line..).next());
        let bodies = own.iter().filter_map(|&line| self.body_of(side, line));
        if own.is_empty() {
            other.iter().flat_map(nearest).copied().collect()
        } else {
            own.iter().copied().chain(bodies).collect()
        }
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
