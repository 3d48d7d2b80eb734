//! The three agents: one loop in which a policy chooses actions and runs say what they did.
//!
//! This module knows neither policy. What a run shows decides what is kept, never who proposed it.

mod action;
mod behaviour;
mod blames;
mod caught;
mod cover;
mod generator;
mod realism;
mod reasons;
mod result;
mod stages;
#[cfg(test)]
mod tests;
mod trajectory;

pub use action::{Action, Feedback, Turn};
pub use behaviour::{Behaviour, distinct};
pub use reasons::Unreached;
pub use result::SearchResult;
pub use stages::Agents;
pub use trajectory::Exchange;

use std::collections::BTreeSet;

use crate::schema::{PolicyKind, Stage};
use crate::search::{LineCoverage, RunError, SearchState, Settings, Subject, TrialId, TrialRunner};
use crate::trace::Phase;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Runner(#[from] RunError),
    /// A policy could not choose: its model is unusable, say.
    #[error(transparent)]
    Policy(Box<dyn std::error::Error + Send + Sync>),
    /// The code that the user gave failed so, after every prefix.
    #[error("the given code raises {0}")]
    Given(String),
}

/// Whoever does the choosing.
pub trait Policy {
    /// What results and trajectories call it.
    fn kind(&self) -> PolicyKind;

    /// What to do next in this stage, or `None` if the stage is done. `last` is what came of its previous action.
    fn propose(&mut self, stage: Stage, state: &SearchState, last: Option<&Turn>) -> Result<Option<Action>, Error>;

    /// Whether it is to be asked for more believable values, once lines are covered.
    fn does_realism(&self) -> bool {
        false
    }

    /// A change that would give a trial more believable values, if it has one that it has not offered yet.
    fn make_realistic(&mut self, _: &SearchState, _: TrialId) -> Result<Option<Action>, Error> {
        Ok(None)
    }

    /// The calls to a model since this was last asked.
    fn take_exchanges(&mut self) -> Vec<Exchange> {
        Vec::new()
    }

    /// The costly work that it has done itself since this was last asked, as the fuel that takes as long.
    fn take_fuel_used(&mut self) -> u64 {
        0
    }
}

/// One pass through the three stages, with a budget of its own, for what earlier rounds left uncovered.
pub struct Round<'p> {
    pub policy: &'p mut dyn Policy,
    pub kind: RoundKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoundKind {
    /// Any gain counts: a line, or a best prefix that ends better.
    Improve,
    /// It stands in for real libraries, which only a new line is worth. What the real ones did is reported too.
    FallBack,
    /// It builds on the lines that the round before it gained, and is left out if there are none.
    FollowUp,
}

/// Finds a few short prefixes that between them cover as many of the wanted lines as can be.
pub fn search(
    subject: Subject,
    wanted: &BTreeSet<u32>,
    settings: &Settings,
    rounds: &mut [Round],
) -> Result<SearchResult, Error> {
    let objective = LineCoverage { runner: subject.runner, wanted, given: &settings.given };
    let first = rounds.first().map_or(PolicyKind::Rules, |round| round.policy.kind());
    let mut agents = Agents::start(TrialRunner::new(subject, objective, settings), first)?;
    let standing = |state: &SearchState| (state.covered.len(), state[state.best()].merit());
    let (mut chosen, mut real, mut has_new_lines) = (Vec::new(), None, false);
    for Round { policy, kind } in &mut *rounds {
        if *kind == RoundKind::FollowUp && !has_new_lines {
            continue;
        }
        let (start, before) = (agents.runner.budget.spent, standing(&agents.runner.state));
        agents.run_stages(*policy)?;
        let after = standing(&agents.runner.state);
        has_new_lines = after.0 > before.0;
        let has_gained = if *kind == RoundKind::Improve { after != before } else { has_new_lines };
        // Choosing after each round means that a later one starts from short prefixes, and can only add to the result.
        if chosen.is_empty() || has_gained {
            agents.runner.budget.allowance = start + u64::from(settings.max_runs);
            real = real.or(chosen.first().copied().filter(|_| *kind == RoundKind::FallBack));
            chosen = cover::choose(&mut agents.runner)?;
        }
    }
    for Round { policy, .. } in rounds {
        chosen = cover::make_realistic(&mut agents, *policy, chosen)?;
    }
    let state = &agents.runner.state;
    check_given(state, settings)?;
    chosen.extend(real.filter(|real| !chosen.contains(real) && !state[*real].trace.covered.is_empty()));
    let caught = if state.uncovered().is_empty() { Vec::new() } else { caught::errors(&mut agents.runner)? };
    Ok(SearchResult::new(agents, &chosen, &caught)?)
}

fn check_given(state: &SearchState, settings: &Settings) -> Result<(), Error> {
    let given = &settings.given;
    let applied = || state.trials.iter().filter(|it| given.is_applied(&it.context));
    if applied().next().is_none() && given.fills_self() {
        return Err(Error::Given("NameError: name 'self' is not defined".to_owned()));
    }
    let never_ran = !given.code.is_empty() && applied().all(|it| it.trace.ended_in == Phase::Prefix);
    let last = applied().next_back().and_then(|trial| trial.trace.failures.first()).filter(|_| never_ran);
    last.map_or(Ok(()), |failure| Err(Error::Given(format!("{}: {}", failure.kind, failure.message))))
}
