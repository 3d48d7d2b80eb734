//! The exceptions that were raised and caught. A trial does not show those, so a few are run again to see them.

use std::collections::BTreeSet;

use crate::limits::Limits;
use crate::search::{LineCoverage, RunError, RunMode, SearchState, Settings, Trial, TrialId, TrialRunner};
use crate::trace::Failure;

const MOST_RUNS: usize = 6;
/// The fuel for describing exceptions, beyond twice the trial's own.
const FUEL_FOR_ERRORS: u64 = 300_000_000;

/// Those of the best trial come last. These runs are not counted, but a slow one gets only the fuel that is left.
pub fn errors(runner: &mut TrialRunner<LineCoverage>) -> Result<Vec<(TrialId, Failure)>, RunError> {
    let TrialRunner { subject, settings: Settings { given, limits, .. }, budget, state, .. } = runner;
    let mut errors = Vec::new();
    for id in distinct_paths(state).into_iter().rev() {
        let trial @ Trial { context, trace, .. } = &state[id];
        let own_fuel = if trial.hit_a_limit() { 0 } else { trace.fuel.saturating_mul(2).min(budget.fuel_left) };
        let fuel = own_fuel.saturating_add(FUEL_FOR_ERRORS).min(limits.fuel);
        let (prefix, driver) = (given.after(context), given.driver(context));
        let limits = Limits { fuel, gives_way: true, ..limits.clone() };
        let explained = subject.runner.run(&prefix, &driver, RunMode::Explain, &limits)?;
        budget.burn(explained.fuel);
        errors.extend(explained.raised.into_iter().map(|it| (id, it)));
    }
    Ok(errors)
}

/// The best trial, and the next best that each take a line or a branch which those before did not.
fn distinct_paths(state: &SearchState) -> Vec<TrialId> {
    let mut trials = Vec::from_iter(state.ids());
    trials.sort_by_key(|&id| std::cmp::Reverse(state[id].merit()));
    let mut taken = BTreeSet::new();
    let goes_elsewhere = |&id: &TrialId| {
        let trial = &state[id];
        let before = taken.len();
        let branches = trial.trace.branches.iter().filter(|(line, _)| state.statements.contains(line));
        taken.extend(branches.map(|&(line, way)| (line, Some(way))));
        taken.extend(trial.covered.iter().map(|&line| (line, None)));
        taken.len() > before
    };
    trials.into_iter().filter(goes_elsewhere).take(MOST_RUNS).collect()
}
