//! Why each uncovered line is so.

use std::collections::{BTreeMap, BTreeSet};

use super::SearchState;
use crate::schema::{OutcomeKind, Reason, Uncovered};
use crate::trace::{Failure, Phase};

/// `uncovered` has the lines that are not wanted too, since one of those may be at fault.
pub fn explain(state: &SearchState, uncovered: &BTreeSet<u32>) -> Vec<Uncovered> {
    let failures = failures_by_line(state);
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
        let (reason, detail) = match (statement.cut_off_by, failures.get(&line), culprit, statement.parent) {
            (Some(by), ..) => (Reason::Unreachable, format!("line {by} rules it out")),
            (_, Some(failure), ..) => {
                culprits.insert(line, line);
                let reason = if failure.unsupported { Reason::Unsupported } else { Reason::Raises };
                (reason, format!("{}: {}", failure.kind, failure.message).trim_end_matches([':', ' ']).to_owned())
            }
            (_, _, Some(culprit), _) => {
                culprits.insert(line, culprit);
                (Reason::Blocked, format!("by line {culprit}"))
            }
            _ if let Some((again, false)) = statement.parent.and_then(|parent| state.outline.redefinition(parent)) => {
                (Reason::Unreachable, format!("line {again} defines the name again before anything calls it"))
            }
            _ if let Some(limit) = limit => (Reason::NotReached, limit.to_owned()),
            (.., Some(parent)) => (Reason::NotReached, format!("no prefix led from line {parent} to here")),
            _ => (Reason::NotReached, "no prefix got this far".to_owned()),
        };
        explained.extend(state.statements.contains(&line).then_some(Uncovered { line, reason, detail }));
    }
    explained
}

/// For each line, how it failed in the run that got furthest. A line that only led to the failure counts too.
fn failures_by_line<'s>(state: &'s SearchState) -> BTreeMap<u32, &'s Failure> {
    let mut trials: Vec<_> = state.trials.iter().rev().collect();
    trials.retain(|trial| trial.trace.ended_in != Phase::Prefix);
    // A missing name says less about the line than any error that came once the name was there.
    trials.sort_by_key(|trial| (trial.accident().is_none_or(|it| !it.is_about_absence()), trial.trace.covered.len()));
    let failures = trials.into_iter().flat_map(|trial| &trial.trace.failures);
    failures
        .flat_map(|failure| failure.frames.iter().map(move |frame| (state.outline.start_of(frame.line), failure)))
        .collect()
}

fn limit_of(outcome: OutcomeKind) -> Option<&'static str> {
    match outcome {
        OutcomeKind::OutOfFuel => Some("the fuel ran out first"),
        OutcomeKind::TimedOut => Some("the time ran out first"),
        OutcomeKind::Crashed => Some("the interpreter crashed first"),
        _ => None,
    }
}
