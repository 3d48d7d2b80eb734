//! Whether an action got anywhere. Runs decide that, never the model.

use crate::agents::{Feedback, Turn};
use crate::schema::{PolicyKind, Stage};
use crate::search::{SearchState, Trial, TrialId};
use crate::trace::{Failure, Phase};

/// An action that has been proposed, and how things stood before it.
pub struct PendingAction {
    /// The trial that it starts from.
    base: TrialId,
    /// Whether the model chose it, rather than answered a question.
    is_free: bool,
    /// What it cost to come up with.
    tokens: u64,
    last_trial: Option<TrialId>,
}

pub struct TurnOutcome<'s> {
    pub base: TrialId,
    pub turn: &'s Turn,
    pub is_free: bool,
    pub tokens: u64,
    /// It gained a line, or supplied something that was missing on the way to one.
    pub advanced: bool,
}

impl PendingAction {
    pub fn answered(state: &SearchState, base: TrialId, tokens: u64) -> Self {
        Self { base, is_free: false, tokens, last_trial: state.ids().next_back() }
    }

    pub fn chosen(state: &SearchState, base: TrialId, tokens: u64) -> Self {
        Self { is_free: true, ..Self::answered(state, base, tokens) }
    }

    pub fn judge<'s>(&self, state: &SearchState, turn: &'s Turn) -> TurnOutcome<'s> {
        let supplied = match turn.feedback {
            Feedback::Ran(id) => {
                Some(id) > self.last_trial && !is_broken(&state[id]) && supplies(&state[self.base], &state[id])
            }
            _ => false,
        };
        let &Self { base, is_free, tokens, .. } = self;
        TurnOutcome { base, turn, is_free, tokens, advanced: turn.gained > 0 || supplied }
    }
}

impl TurnOutcome<'_> {
    /// Whether the action only looked, and so could not have gained.
    pub fn only_looked(&self) -> bool {
        matches!(&self.turn.feedback, Feedback::Probed(seen) if !seen.is_empty())
    }
}

/// A line may need several things, and is gained only with the last of them.
fn supplies(before: &Trial, after: &Trial) -> bool {
    let line = |failure: &Failure| failure.position().map(|at| at.line);
    let is_past = |old: &Failure| {
        let is_no_better =
            |new: &Failure| new.subject == old.subject || (new.kind == "TypeError" && line(new) == line(old));
        !after.accident().is_some_and(is_no_better)
    };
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
///
/// Of equals, that is the model's last. Of the rules', it is the first that lacks nothing: later ones have fallen back
/// on stand-ins, or been shrunk to what the covered lines need.
pub fn closest(state: &SearchState, line: u32) -> Option<TrialId> {
    let after = state.outline.statements.get(&line)?.after;
    let is_near = |trial: &Trial| !is_broken(trial) && after.is_none_or(|after| trial.trace.covered.contains(&after));
    state.ids().rev().filter(|&id| is_near(&state[id])).max_by_key(|&id| {
        let trial = &state[id];
        let fails_there =
            trial.accident().into_iter().flat_map(Failure::positions).any(|at| state.outline.start_of(at.line) == line);
        let as_the_models = (trial.author.policy == PolicyKind::Model).then_some(id);
        let lacks_nothing = trial.accident().is_none_or(|it| !it.is_about_absence());
        (fails_there, trial.trace.covered.len(), as_the_models, lacks_nothing, trial.author.stage > Stage::Environment)
    })
}

/// The statement in which an exception was raised.
pub fn line_of(state: &SearchState, failure: &Failure) -> Option<u32> {
    failure.position().map(|at| state.outline.start_of(at.line))
}
