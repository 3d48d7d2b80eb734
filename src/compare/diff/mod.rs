//! Looks for contexts in which two versions behave differently.
//!
//! Each version is first searched alone for ways to its changed lines, which takes one cheap run a context. Only the
//! contexts that took a path of their own, and mutations of the best, are then run in both.

mod divergence;
mod fairness;
mod reach;
mod repeats;
mod screening;
mod solo;
mod variants;
mod verdict;

use std::collections::{BTreeSet, HashSet};

use super::pair::PairedRun;
use super::{Changes, Side, Version};
use crate::agents::Error;
use crate::context::Context;
use crate::schema::{Comparison, Cost};
use crate::search::{Referee, RunError, Settings, TrialId, TrialRunner};
use divergence::Divergence;
use solo::ModelFor;

/// How many contexts have their constants varied.
const BASES: usize = 5;
/// Each step may spend this part of the runs. A slow run counts as several.
const STEP_SHARE: u32 = 3;

struct Search<'a> {
    runner: TrialRunner<'a, Divergence<'a>>,
    /// What went to searching one version alone.
    solo_cost: Cost,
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
        search.reach(model)?;
        if search.is_worth_varying() {
            search.vary()?;
            search.repeat()?;
        }
    }
    Ok(search.conclude()?)
}

impl Search<'_> {
    fn compare_in(&mut self, contexts: impl IntoIterator<Item = Context>) -> Result<(), RunError> {
        let mut seen = HashSet::new();
        self.runner.report_progress("comparing");
        self.runner.budget.allow((self.runner.settings.max_runs / STEP_SHARE).max(1).into());
        self.runner.attempt_each(contexts.into_iter().filter(|context| seen.insert(context.clone()))).map(drop)
    }

    /// Not if a difference has been found at each changed statement, or if the selection is better tried alone.
    fn is_worth_varying(&self) -> bool {
        let Divergence { pair, changes, .. } = &self.runner.objective;
        match self.has_a_difference() {
            true => changes.lines.iter().any(|lines| lines.len() > 1),
            false => !pair.versions[Side::New].snippet.can_be_alone() || self.not_run().iter().all(BTreeSet::is_empty),
        }
    }

    fn has_a_difference(&self) -> bool {
        self.fair_runs().any(|(_, run)| run.differs())
    }

    /// The trials in which the context did justice to both versions.
    fn fair_runs(&self) -> impl Iterator<Item = (TrialId, &PairedRun)> {
        self.runner.state.ids().filter_map(|id| Some((id, self.runner.details(id).as_ref()?)))
    }
}
