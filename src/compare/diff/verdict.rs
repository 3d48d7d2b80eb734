//! From all the contexts that were tried to a small one for each distinct difference, and a verdict.

use std::collections::BTreeSet;

use super::Search;
use super::divergence::Divergence;
use crate::compare::calls::Doubt;
use crate::compare::pair::PairedRun;
use crate::compare::{Side, undefined_names};
use crate::context::Context;
use crate::schema::{self, Aspect, AspectKind, Comparison, Cost, Difference, Stop, Undefined, Unsettled, Verdict};
use crate::search::{Budget, RunError, TrialId, Vocabulary};

const MAX_DIFFERENCES: usize = 12;
const MAX_UNSETTLED: usize = 3;
/// How many runs may go to shrinking the first. The second gets half as many, the third a third.
const SHRINK_RUNS: u64 = 32;

impl Search<'_> {
    pub(super) fn conclude(mut self) -> Result<Comparison, RunError> {
        let (not_run, one_way) = (self.not_run(), self.one_way());
        let (undefined, compared) = (self.undefined(), self.fair_runs().count() as u64);
        let is_endless = |aspect: &Aspect| aspect.kind == AspectKind::Ending;
        let is_about_an_ending = self.fair_runs().any(|(_, run)| run.aspects.iter().any(is_endless));
        self.runner.objective.may_wait = is_about_an_ending;
        let differing = self.simplest(PairedRun::differs, MAX_DIFFERENCES)?;
        let differences = Vec::from_iter(differing.into_iter().filter_map(|id| self.difference(id)));
        let doubtful =
            self.simplest(|run| run.doubt.is_some(), if differences.is_empty() { MAX_UNSETTLED } else { 0 })?;
        let unsettled = Vec::from_iter(doubtful.into_iter().filter_map(|id| self.unsettled(id)));

        let Divergence { pair, changes, is_noisy, thread_hazard, .. } = &self.runner.objective;
        let is_comparable = !is_noisy && thread_hazard.is_none();
        let has_all_run = not_run.iter().chain(&one_way).all(BTreeSet::is_empty);
        let is_whole = has_all_run && undefined.is_empty() && unsettled.is_empty() && is_comparable;
        let Budget { runs, stopped_by, .. } = self.runner.budget;
        let verdict = match (differences.is_empty(), is_whole && !stopped_by.is_some_and(Stop::is_untimely)) {
            (false, _) => Verdict::Different,
            (true, true) => Verdict::NoDifferenceFound,
            (true, false) => Verdict::Inconclusive,
        };
        let [old, new] = Side::BOTH.map(|side| {
            let version = pair.versions[side];
            schema::Side {
                id: version.id.to_owned(),
                source: version.snippet.source.clone(),
                notes: version.snippet.notes.clone(),
                changed: version.users_lines(&changes.lines[side]),
                not_run: version.users_lines(&not_run[side]),
                one_way: version.users_lines(&one_way[side]),
            }
        });
        let noise = "some of its behaviour depends on the time or on addresses in memory, and could not be compared";
        let threads = thread_hazard
            .map(|(side, hazard)| format!("some runs could not be compared: {}", pair.versions[side].describe(hazard)));
        let notes = [is_noisy.then(|| noise.to_owned()), threads, stopped_by.map(Stop::note)];
        let notes = notes.into_iter().flatten().collect();
        let cost = Cost { runs: self.solo_cost.runs + runs, stopped_by, ..self.solo_cost };
        Ok(Comparison {
            schema: schema::VERSION,
            verdict,
            old,
            new,
            differences,
            unsettled,
            undefined,
            compared,
            notes,
            cost,
        })
    }

    fn undefined(&self) -> Vec<Undefined> {
        let Divergence { pair, changes, facts, .. } = &self.runner.objective;
        let contexts: Vec<&Context> = self.runner.state.trials.iter().map(|trial| &trial.context).collect();
        if changes.is_empty() { Vec::new() } else { undefined_names::undefined(pair.versions, facts, &contexts) }
    }

    /// Up to `most` of the trials of a sort, each of which shows something that those before it do not, shrunk.
    fn simplest(&mut self, is_wanted: fn(&PairedRun) -> bool, most: usize) -> Result<Vec<TrialId>, RunError> {
        // Any part may matter to one version that the other never reaches.
        let words = Vocabulary::new(self.runner.objective.words(), self.runner.objective.words());
        let distinct = self.distinct(is_wanted).into_iter().take(most);
        distinct.zip(1..).map(|(id, nth)| self.runner.shrink(id, &words, SHRINK_RUNS / nth)).collect()
    }

    fn distinct(&self, is_wanted: fn(&PairedRun) -> bool) -> Vec<TrialId> {
        // A difference that goes through few changed lines says best which of them it comes from.
        let mut differing: Vec<_> = self.fair_runs().filter(|(_, run)| is_wanted(run)).collect();
        differing.sort_by_cached_key(|(_, run)| {
            (run.traces.iter().any(|trace| !trace.failures.is_empty()), self.runner.objective.through(run).len())
        });
        let mut seen = BTreeSet::new();
        let is_new = |id: &TrialId| {
            let before = seen.len();
            seen.extend(self.runner.findings(*id));
            seen.len() > before
        };
        differing.into_iter().map(|(id, _)| id).filter(is_new).collect()
    }

    fn unsettled(&self, id: TrialId) -> Option<Unsettled> {
        let Doubt { questions: [old, new], libraries } = self.runner.details(id).as_ref()?.doubt.clone()?;
        Some(Unsettled { old, new, libraries: Vec::from_iter(libraries), difference: self.difference(id)? })
    }

    fn difference(&self, id: TrialId) -> Option<Difference> {
        let (objective, context) = (&self.runner.objective, &self.runner.state[id].context);
        let run = self.runner.details(id).as_ref()?;
        let through = objective.through(run);
        let [old_lines, new_lines] = Side::BOTH.map(|side| {
            let lines = through.iter().filter(|(own, _)| *own == side).map(|(_, line)| *line);
            objective.pair.versions[side].users_lines(&lines.collect())
        });
        Some(Difference {
            example: context.in_one_line(&objective.words()),
            prefix: context.prefix().to_owned(),
            driver: context.driver().to_owned(),
            stand_ins: context.stand_ins(&objective.words()),
            suggested: context.suggestions(),
            old_lines,
            new_lines,
            aspects: run.shown(),
        })
    }
}
