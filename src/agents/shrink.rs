//! Takes out of a context whatever its run does not need.

use std::collections::BTreeSet;

use super::lab::Lab;
use super::{Error, Trial, TrialId};
use crate::context::{Context, Part, PartKind, Section};
use crate::schema::Stage;
use crate::trace::Trace;

const UNDO_RUNS: u64 = 8;

/// A trial with a shorter, laid-out context that covers the same lines and ends the same way.
pub fn shrink(lab: &mut Lab, id: TrialId, runs: u64) -> Result<TrialId, Error> {
    let original = lab.state[id].clone();
    lab.author = (original.stage, original.policy);
    let words: Vec<String> = lab.state.words().into_iter().map(str::to_owned).collect();
    let stop_at = lab.allowance.min(lab.spent + runs);
    let mut shrinker =
        Shrinker { lab, original: &original, words: words.iter().map(String::as_str).collect(), best: id };

    // What only the lines that did not run mention is not needed, which one run can confirm for all of it.
    let parts = original.context.parts();
    let reached = shrinker.reached_words();
    let unreached = |part: &&Part| {
        part.name.as_deref().is_some_and(|name| shrinker.words.contains(name) && !reached.contains(name))
    };
    let (mut dropped, mut others): (Vec<&Part>, Vec<&Part>) =
        parts.iter().partition(|part| unreached(part) && part.section == Section::Prefix);
    if !shrinker.accepts(original.context.without(&dropped))? {
        others.append(&mut dropped);
    }

    others.retain(|part| is_worth_a_run(part, &shrinker.words));
    others.sort_by_key(|part| (!unreached_or_idle(part, &reached), std::cmp::Reverse(part.size)));
    for part in others {
        if shrinker.lab.spent >= stop_at {
            break;
        }
        if !dropped.iter().any(|gone| gone.contains(part)) {
            dropped.push(part);
            if !shrinker.accepts(original.context.without(&dropped))? {
                dropped.pop();
            }
        }
    }
    if original.stage == Stage::Evolution {
        shrinker.undo_variations(stop_at + UNDO_RUNS)?;
    }
    Ok(shrinker.best)
}

/// A helper that the snippet never names goes by itself when its last user does.
fn is_worth_a_run(part: &Part, words: &BTreeSet<&str>) -> bool {
    part.kind != PartKind::Statement || part.name.as_deref().is_none_or(|name| words.contains(name))
}

/// The parts likeliest to be needless: those that no line that ran names.
fn unreached_or_idle(part: &Part, reached: &BTreeSet<String>) -> bool {
    part.name.as_ref().is_none_or(|name| !reached.contains(name))
}

struct Shrinker<'s, 'a> {
    lab: &'s mut Lab<'a>,
    original: &'s Trial,
    words: BTreeSet<&'s str>,
    best: TrialId,
}

impl Shrinker<'_, '_> {
    /// The words of the statements that ran, and of those that began to and raised.
    fn reached_words(&self) -> BTreeSet<String> {
        let (outline, trace) = (&self.lab.state.outline, &self.original.trace);
        let failed =
            trace.failures.iter().flat_map(|failure| &failure.frames).map(|frame| outline.start_of(frame.line));
        let ran: BTreeSet<u32> = trace.covered.iter().copied().chain(failed).collect();
        let begun = outline.statements.iter().filter(|(line, statement)| {
            let in_try =
                || outline.enclosing(**line).any(|outer| outline.statements.get(&outer).is_some_and(|it| it.is_try));
            ran.contains(line) || (statement.after.is_some_and(|after| ran.contains(&after)) && in_try())
        });
        begun.flat_map(|(_, statement)| statement.words.iter().cloned()).collect()
    }

    /// A generator changes several values at once, and those that did not matter are better as they were chosen.
    fn undo_variations(&mut self, stop_at: u64) -> Result<(), Error> {
        let state = &self.lab.state;
        let refined = state.ids().rev().filter(|&id| state[id].stage < Stage::Evolution);
        let Some(refined) = refined.max_by_key(|&id| state[id].merit()) else { return Ok(()) };
        let before = state[refined].context.leaves();
        let (varied, mut undone) = (state[self.best].context.clone(), Vec::new());
        let leaves = varied.leaves();
        for leaf in leaves.iter().rev() {
            let old = before.iter().find(|old| old.slot.path == leaf.slot.path && old.constant != leaf.constant);
            if let Some(old) = old.filter(|_| self.lab.spent < stop_at) {
                undone.push((&leaf.slot.value, old.slot.value.clone()));
                if !self.accepts_as_is(varied.replacing(&undone))? {
                    undone.pop();
                }
            }
        }
        Ok(())
    }

    fn accepts(&mut self, context: Context) -> Result<bool, Error> {
        self.accepts_as_is(context.without_unused(&self.words))
    }

    fn accepts_as_is(&mut self, context: Context) -> Result<bool, Error> {
        if context == self.lab.state[self.best].context {
            return Ok(true);
        }
        let id = self.lab.attempt(context)?;
        let (before, after) = (&self.original.trace, &self.lab.state[id].trace);
        let ending = |trace: &Trace| {
            let failures: Vec<_> = trace
                .failures
                .iter()
                .map(|it| (it.kind.clone(), it.frames.last().map(|at| (at.line, at.column))))
                .collect();
            (trace.outcome.kind, failures)
        };
        let same = self.lab.state[id].covered.is_superset(&self.original.covered) && ending(after) == ending(before);
        if same {
            self.best = id;
        }
        Ok(same)
    }
}
