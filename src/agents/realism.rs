//! After a search: more believable values for a trial, for as long as its run stays as good.

use super::{Agents, Error, Feedback, Policy};
use crate::schema::Effect;
use crate::search::{Author, Objective, Trial, TrialId};

/// How many runs may go to one trial.
const MOST_RUNS: u64 = 60;

impl<O: Objective> Agents<'_, O> {
    /// The trial with each of the policy's changes after which it still finds and does as much, and ends no worse.
    pub fn make_realistic(&mut self, policy: &mut dyn Policy, mut trial: TrialId) -> Result<TrialId, Error> {
        if !policy.does_realism() {
            return Ok(trial);
        }
        self.runner.author = Author { policy: policy.kind(), ..self.runner.state[trial].author };
        self.runner.report_progress("making values realistic");
        let end = self.runner.budget.spent + MOST_RUNS;
        while self.runner.budget.can_go_on() && self.runner.budget.spent < end {
            let action = policy.make_realistic(&self.runner.state, trial)?;
            self.log.add_calls(policy.take_exchanges());
            // If the deadline has cut an answer short, the budget takes note of that.
            let (true, Some(action)) = (self.runner.budget.can_go_on(), action) else { break };
            if let Feedback::Ran(changed) = self.perform(action)?.feedback
                && self.is_as_good(changed, trial)
            {
                trial = changed;
            }
        }
        Ok(trial)
    }

    fn is_as_good(&self, changed: TrialId, original: TrialId) -> bool {
        let [new, old] = [changed, original].map(|id| &self.runner.state[id]);
        let [(_, within_limits, ordinary), (_, was_within, was_ordinary)] = [new, old].map(Trial::merit);
        let has_too =
            |effect: &Effect| new.trace.effects.iter().any(|it| (it.kind, it.line) == (effect.kind, effect.line));
        self.runner.findings(changed).is_superset(self.runner.findings(original))
            && within_limits >= was_within
            && ordinary >= was_ordinary
            && old.trace.effects.iter().all(has_too)
    }
}
