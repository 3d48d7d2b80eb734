//! Why each uncovered line is so.

use std::collections::{BTreeMap, BTreeSet};

use super::blames::Blames;
use crate::autopsy::Case;
use crate::schema::{Blame, OutcomeKind, Reason, Uncovered};
use crate::search::{RunError, SearchState, TrialId};
use crate::trace::{Failure, Phase};

/// A line that no prefix covers. Lines here are those of the program, which may start with an opening of ours.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreached {
    pub line: u32,
    cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Cause {
    RuledOutBy(u32),
    /// Its function is defined again on this line.
    RedefinedAt(u32),
    /// With the exception's class and message.
    Raises(String, Blame),
    Unsupported(String),
    /// It yielded, and its generator was closed there.
    NeverResumed,
    BlockedBy(u32),
    Limit(&'static str),
    NotEnteredFrom(u32),
    NotReached,
}

impl Unreached {
    /// `users_line` gives the number that a line of the program has in the user's file.
    pub fn worded(&self, users_line: impl Fn(u32) -> u32) -> Uncovered {
        let (reason, detail) = match self.cause {
            Cause::RuledOutBy(line) => (Reason::Unreachable, format!("line {} rules it out", users_line(line))),
            Cause::RedefinedAt(line) => {
                let detail = format!("line {} defines the name again before anything calls it", users_line(line));
                (Reason::Unreachable, detail)
            }
            Cause::Raises(ref error, _) => (Reason::Raises, error.clone()),
            Cause::Unsupported(ref error) => (Reason::Unsupported, error.clone()),
            Cause::NeverResumed => (Reason::NotReached, "it yields, and nothing asked for the next value".to_owned()),
            Cause::BlockedBy(line) => (Reason::Blocked, format!("by line {}", users_line(line))),
            Cause::Limit(limit) => (Reason::NotReached, limit.to_owned()),
            Cause::NotEnteredFrom(line) => {
                (Reason::NotReached, format!("no prefix led from line {} to here", users_line(line)))
            }
            Cause::NotReached => (Reason::NotReached, "no prefix got this far".to_owned()),
        };
        let blame = match self.cause {
            Cause::Raises(_, blame) => Some(blame),
            Cause::Unsupported(_) => Some(Blame::Sandbox),
            _ => None,
        };
        Uncovered { line: users_line(self.line), reason, detail, blame }
    }
}

/// `uncovered` has the lines that are not wanted too, since one of those may be at fault.
pub fn explain(
    state: &SearchState,
    uncovered: &BTreeSet<u32>,
    caught: &[(TrialId, Failure)],
    blames: &mut Blames,
) -> Result<Vec<Unreached>, RunError> {
    let failures = failures_by_line(state, caught);
    let limit = limit_of(state[state.best()].trace.outcome.kind);
    // Each line that fails or is blocked, and the line that is at fault.
    let mut culprits: BTreeMap<u32, u32> = BTreeMap::new();
    let mut explained = Vec::new();
    for &line in uncovered {
        let statement = state.outline.statements.get(&line).cloned().unwrap_or_default();
        let opens_block = statement.after.is_some() && statement.after == statement.parent;
        // The fault may also lie inside the compound statement just before.
        let before = statement
            .after
            .filter(|&after| after < line)
            .map(|after| after..if opens_block { after + 1 } else { line });
        let culprit = before.and_then(|lines| culprits.range(lines).next()).map(|(_, &culprit)| culprit);
        let cause = match (statement.cut_off_by, failures.get(&line), culprit, statement.parent) {
            (Some(by), ..) => Cause::RuledOutBy(by),
            (_, Some(case), ..) if case.failure.is("GeneratorExit") => Cause::NeverResumed,
            (_, Some(&case @ Case { failure, .. }), ..) => {
                culprits.insert(line, line);
                let error = format!("{}: {}", failure.kind, failure.message).trim_end_matches([':', ' ']).to_owned();
                if failure.unsupported { Cause::Unsupported(error) } else { Cause::Raises(error, blames.of(case)?) }
            }
            (_, _, Some(culprit), _) => {
                culprits.insert(line, culprit);
                Cause::BlockedBy(culprit)
            }
            (.., Some(parent)) if let Some((again, false)) = state.outline.redefinition(parent) => {
                Cause::RedefinedAt(again)
            }
            _ if let Some(limit) = limit => Cause::Limit(limit),
            (.., parent) => parent.map_or(Cause::NotReached, Cause::NotEnteredFrom),
        };
        explained.extend(state.statements.contains(&line).then_some(Unreached { line, cause }));
    }
    Ok(explained)
}

/// For each line, how it failed in the run that got furthest. A line that only led to the failure counts too.
fn failures_by_line<'s>(state: &'s SearchState, caught: &'s [(TrialId, Failure)]) -> BTreeMap<u32, Case<'s>> {
    let mut trials: Vec<_> = state.trials.iter().rev().collect();
    trials.retain(|trial| trial.trace.ended_in != Phase::Prefix);
    trials.sort_by_key(|trial| (trial.accident().is_none_or(|it| !it.is_about_absence()), trial.trace.covered.len()));
    let uncaught = trials.into_iter().flat_map(|trial| trial.trace.failures.iter().map(move |it| Case::of(trial, it)));
    let mut cases = Vec::from_iter(caught.iter().map(|(id, it)| Case::of(&state[*id], it)).chain(uncaught));
    // A missing name says less about the line than any error that came once the name was there.
    cases.sort_by_key(|it| !it.failure.is_about_absence());
    let lines = |case: Case<'s>| case.failure.positions().map(move |at| (state.outline.start_of(at.line), case));
    cases.into_iter().flat_map(lines).collect()
}

fn limit_of(outcome: OutcomeKind) -> Option<&'static str> {
    match outcome {
        OutcomeKind::OutOfFuel => Some("the fuel ran out first"),
        OutcomeKind::TimedOut => Some("the time ran out first"),
        OutcomeKind::Crashed => Some("the interpreter crashed first"),
        _ => None,
    }
}
