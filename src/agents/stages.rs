//! The loop: in each stage, ask the policy, do what it says, and tell it what happened.

use super::trajectory::Log;
use super::{Action, Error, Policy, Turn};
use crate::schema::{Cost, OutcomeKind, PolicyKind, Stage};
use crate::search::{Author, Objective, RunError, TrialRunner};

/// Each stage, and how much of a round's runs may be gone when it ends. The rest is for shrinking.
const STAGES: [(Stage, f64); 3] = [(Stage::Environment, 0.1), (Stage::Refinement, 0.55), (Stage::Evolution, 0.75)];

/// After so many trials in a row that ran dry, other values are unlikely to make the snippet fast.
const DRY_TRIALS: usize = 6;

/// A search that policies take turns to drive, toward any objective.
pub struct Agents<'a, O: Objective> {
    pub runner: TrialRunner<'a, O>,
    pub(super) log: Log,
}

impl<'a, O: Objective> Agents<'a, O> {
    /// Runs the snippet as it is, so that there is always a trial to build on. That one counts as the `first` policy's.
    pub fn start(mut runner: TrialRunner<'a, O>, first: PolicyKind) -> Result<Self, Error> {
        runner.author = Author { stage: Stage::Environment, policy: first };
        runner.attempt_bare()?;
        Ok(Self::new(runner))
    }

    /// For a search whose trials come from elsewhere.
    pub fn new(runner: TrialRunner<'a, O>) -> Self {
        Self { log: Log::new(runner.settings.trajectory), runner }
    }

    pub fn run_stages(&mut self, policy: &mut dyn Policy) -> Result<(), Error> {
        let (start, settings, mut last) = (self.runner.budget.spent, self.runner.settings, None);
        if self.runner.is_done() {
            return Ok(());
        }
        for (stage, share) in STAGES.into_iter().filter(|&(stage, _)| stage <= settings.last_stage) {
            self.runner.author = Author { stage, policy: policy.kind() };
            self.runner.budget.allowance = start + (f64::from(settings.max_runs) * share) as u64;
            while self.runner.budget.can_run()
                && let Some(turn) = self.take_turn(policy, last.as_ref())?
            {
                last = Some(turn);
                if self.keeps_running_dry() {
                    self.retry_the_best()?;
                }
            }
            // Until the names are supplied, a slow run would only get as far as the first of them.
            if stage > Stage::Environment || stage == settings.last_stage {
                self.retry_the_best()?;
            }
        }
        Ok(())
    }

    fn keeps_running_dry(&self) -> bool {
        let latest = self.runner.state.trials.last_chunk::<DRY_TRIALS>();
        latest.is_some_and(|trials| trials.iter().all(|it| it.trace.outcome.kind == OutcomeKind::OutOfFuel))
    }

    /// If the best trial ran dry, it may only have been slow.
    fn retry_the_best(&mut self) -> Result<(), RunError> {
        let state = &self.runner.state;
        let best = state.ids().rev().max_by_key(|&id| (state[id].merit(), state[id].author.stage > Stage::Environment));
        best.filter(|_| !self.runner.is_done()).map_or(Ok(()), |id| self.runner.retry_with_more_fuel(id))
    }

    fn take_turn(&mut self, policy: &mut dyn Policy, last: Option<&Turn>) -> Result<Option<Turn>, Error> {
        let Self { runner, log } = self;
        runner.report_progress(runner.author.stage.name());
        let action = policy.propose(runner.author.stage, &runner.state, last)?;
        log.add_calls(policy.take_exchanges());
        runner.budget.charge(policy.take_fuel_used());
        action.map(|action| self.perform(action)).transpose()
    }

    pub(super) fn perform(&mut self, action: Action) -> Result<Turn, Error> {
        let Self { runner, log } = self;
        let (covered, uncovered) = (runner.state.covered.len(), runner.state.uncovered());
        let feedback = action.perform(runner)?;
        let turn = Turn { action, feedback, gained: runner.state.covered.len() - covered };
        runner.report_progress(runner.author.stage.name());
        log.add_turn(runner.author, &uncovered, &turn, &runner.state);
        Ok(turn)
    }

    /// What its policies have spent on models.
    pub fn model_cost(&self) -> Cost {
        Cost { model_calls: self.log.calls, tokens: self.log.tokens, ..Cost::default() }
    }
}
