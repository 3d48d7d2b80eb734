//! How much more fuel a run that ran dry is worth. It may only be slow, or it may never end.

use std::collections::BTreeSet;

use super::Fuel;
use crate::analysis::{Loop, Outline, Prospect};
use crate::context::Context;
use crate::trace::Trace;

#[derive(Default)]
pub struct Patience {
    /// The loops that more fuel did not end, by line. `None` is for all else, such as a recursion.
    hopeless: BTreeSet<Option<u32>>,
}

impl Patience {
    /// The rung to try next for a run that ran dry, if any is worth it.
    pub fn next_rung(&self, outline: &Outline, context: &Context, trace: &Trace) -> Option<Fuel> {
        let (line, prospect) = stuck_in(outline, trace).unzip();
        match prospect {
            _ if self.hopeless.contains(&line) => None,
            Some(Prospect::Endless) => None,
            Some(Prospect::Doubtful) => Some(Fuel::More),
            // Invented data is small, so a loop that is long on it is one that it has made endless.
            Some(Prospect::DependsOnData) if *context != Context::default() => Some(Fuel::More),
            Some(Prospect::DependsOnData | Prospect::Counts) | None => Some(Fuel::All),
        }
    }

    pub fn is_plainly_endless(outline: &Outline, trace: &Trace) -> bool {
        stuck_in(outline, trace).is_some_and(|(_, prospect)| prospect == Prospect::Endless)
    }

    /// Whether no run has had more fuel in vain.
    pub fn is_unspent(&self) -> bool {
        self.hopeless.is_empty()
    }

    /// Takes in a run that had more fuel.
    pub fn learn(&mut self, outline: &Outline, trace: &Trace) {
        if trace.is_exhausted() {
            self.hopeless.insert(stuck_in(outline, trace).map(|(line, _)| line));
        }
    }
}

/// Of the loops that a run entered and never left, the one that is least likely to end.
fn stuck_in(outline: &Outline, trace: &Trace) -> Option<(u32, Prospect)> {
    let was_left =
        |line: u32, it: &Loop| trace.branches.contains(&(line, false)) || !it.exits.is_disjoint(&trace.covered);
    let entered = outline.loops.iter().filter(|(line, _)| trace.branches.contains(&(**line, true)));
    let unfinished = entered.filter(|&(&line, it)| !was_left(line, it));
    unfinished.map(|(&line, it)| (line, it.prospect)).max_by_key(|&(_, prospect)| prospect)
}
