//! Whether an action got anywhere. Runs decide that, never the model.

use crate::agents::{Action, Feedback, Turn};
use crate::search::{SearchState, Trial, TrialId};
use crate::trace::{Failure, Phase};

/// An action that has been proposed, and how things stood before it.
pub struct PendingAction {
    /// The trial that it starts from.
    base: TrialId,
    /// Whether the model chose it, rather than answered a question.
    pub is_free: bool,
    last_trial: Option<TrialId>,
}

pub struct TurnOutcome<'s> {
    pub base: TrialId,
    pub turn: &'s Turn,
    /// It gained a line, or supplied something that was missing on the way to one.
    pub advanced: bool,
    /// It made sense, whatever it gained: it was allowed, it had not been tried before, and it changed the run.
    pub is_sound: bool,
}

impl PendingAction {
    pub fn new(state: &SearchState, base: TrialId, is_free: bool) -> Self {
        Self { base, is_free, last_trial: state.ids().next_back() }
    }

    pub fn judge<'s>(&self, state: &SearchState, turn: &'s Turn) -> TurnOutcome<'s> {
        let (supplied, is_sound) = match &turn.feedback {
            &Feedback::Ran(id) => {
                let is_sound = Some(id) > self.last_trial && !is_broken(&state[id]);
                let (before, after) = (&state[self.base], &state[id]);
                (is_sound && supplies(before, after), is_sound && !runs_alike(before, after))
            }
            Feedback::Probed(seen) => (false, !seen.is_empty()),
            Feedback::Generated(generated) => (false, generated.summary.tried > 0),
            Feedback::Screened(_) | Feedback::Refused(_) | Feedback::Nothing => (false, false),
        };
        TurnOutcome { base: self.base, turn, advanced: turn.gained > 0 || supplied, is_sound }
    }
}

impl TurnOutcome<'_> {
    /// Whether the action only looked, and so could not have gained.
    pub fn only_looked(&self) -> bool {
        self.is_sound && matches!(self.turn.action, Action::Probe(_) | Action::Inspect { .. })
    }
}

fn runs_alike(before: &Trial, after: &Trial) -> bool {
    let (before, after) = (&before.trace, &after.trace);
    (&before.covered, &before.failures, &before.stdout) == (&after.covered, &after.failures, &after.stdout)
}

/// A line may need several things, and is gained only with the last of them.
fn supplies(before: &Trial, after: &Trial) -> bool {
    let column = |failure: &Failure| failure.position().map(|at| (at.line, at.column));
    let is_past = |old: &Failure| after.accident().is_none_or(|new| column(new) != column(old));
    after.trace.covered.len() >= before.trace.covered.len()
        && after.context.prefix().len() > before.context.prefix().len()
        && before.accident().is_some_and(|old| old.subject.is_some() && is_past(old))
}

/// Whether the prefix itself failed.
pub fn is_broken(trial: &Trial) -> bool {
    trial.trace.ended_in == Phase::Prefix || trial.trace.failures.iter().any(|failure| failure.phase == Phase::Prefix)
}

/// Of the trials of most merit, the last: it is the most complete while repairing, and the shortest after shrinking.
pub fn latest_best(state: &SearchState) -> TrialId {
    state.ids().filter(|&id| !is_broken(&state[id])).max_by_key(|&id| state[id].merit()).unwrap_or(state.best())
}

/// The trial to build on in order to reach a line: one that fails on it, or else the best that ran the line before.
pub fn closest(state: &SearchState, line: u32) -> Option<TrialId> {
    let after = state.outline.statements.get(&line)?.after;
    let is_near = |trial: &Trial| !is_broken(trial) && after.is_none_or(|after| trial.trace.covered.contains(&after));
    state.ids().filter(|&id| is_near(&state[id])).max_by_key(|&id| {
        let mut frames = state[id].accident().into_iter().flat_map(Failure::positions);
        (frames.any(|at| state.outline.start_of(at.line) == line), state[id].trace.covered.len())
    })
}

/// The statement in which an exception was raised.
pub fn line_of(state: &SearchState, failure: &Failure) -> Option<u32> {
    failure.position().map(|at| state.outline.start_of(at.line))
}
