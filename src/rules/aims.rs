//! The few lines that a search is for, if it is not for all. It goes there first, and ends soon after.

use std::collections::BTreeSet;

use super::moves::Aim;
use crate::search::SearchState;

/// Once they are reached, so many trials may go to the rest of the code, which may feel what they do.
const AFTERWARDS: usize = 12;
/// Where runs are cheap, more may, until they have burnt this much.
const FUEL_AFTERWARDS: u64 = 150_000_000;
/// So many more may go to one of them whose test has only come out one way.
const FOR_THE_OTHER_WAY: usize = 36;

#[derive(Clone, Default)]
pub struct Aims {
    lines: BTreeSet<u32>,
    /// How many trials it took to reach them.
    reached_after: Option<usize>,
}

impl Aims {
    pub fn new(lines: BTreeSet<u32>) -> Self {
        Self { lines, reached_after: None }
    }

    /// Those that have not run, and still might.
    pub fn uncovered(&self, state: &SearchState) -> BTreeSet<u32> {
        &state.uncovered() & &self.lines
    }

    /// Whether the search has had its time since they all ran.
    pub fn are_behind(&mut self, state: &SearchState) -> bool {
        if !self.lines.is_empty() && self.uncovered(state).is_empty() {
            self.reached_after.get_or_insert(state.trials.len());
        }
        let is_one_way =
            |&(line, way): &(u32, bool)| self.lines.contains(&line) && !state.branches.contains(&(line, !way));
        let allowed = AFTERWARDS + if state.branches.iter().any(is_one_way) { FOR_THE_OTHER_WAY } else { 0 };
        let since = self.reached_after.map(|trials| &state.trials[trials..]);
        since.is_some_and(|it| it.len() >= allowed && it.iter().map(|it| it.trace.fuel).sum::<u64>() >= FUEL_AFTERWARDS)
    }

    /// Whether it is about a statement that is one of them, or has one under it. Without any, everything is.
    pub fn lie_within(&self, aim: Aim, state: &SearchState) -> bool {
        let (Aim::Branch(line, _) | Aim::Clause(line)) = aim else { return true };
        let end = state.outline.end_of(line);
        self.lines.is_empty() || self.lines.range(line..=end).next().is_some()
    }
}
