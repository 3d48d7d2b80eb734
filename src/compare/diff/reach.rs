//! How much of a change the comparisons have exercised. Until all of it is, agreement says little.

use std::collections::{BTreeMap, BTreeSet};

use super::Search;
use crate::compare::Side;
use crate::trace::Trace;

impl Search<'_> {
    /// Each side's changed lines that no fair run covered.
    pub(super) fn not_run(&self) -> [BTreeSet<u32>; 2] {
        Side::BOTH.map(|side| {
            let has_run = |line: &u32| self.traces(side).any(|trace| trace.covered.contains(line));
            self.runner.objective.changes.lines[side].iter().copied().filter(|line| !has_run(line)).collect()
        })
    }

    /// Each side's changed lines that ran, and have a condition that always came out the same.
    pub(super) fn one_way(&self) -> [BTreeSet<u32>; 2] {
        let not_run = self.not_run();
        Side::BOTH.map(|side| {
            let lines = &self.runner.objective.changes.lines[side] - &not_run[side];
            let outline = &self.runner.objective.pair.outlines[side];
            let mut ways = BTreeMap::<_, BTreeSet<bool>>::new();
            for trace in self.traces(side) {
                let tests = trace.branches.iter().map(|&(line, way)| ((line, 0), way));
                let inner = trace.conditions.iter().filter_map(|it| Some(((it.line, it.site), it.way?)));
                tests.chain(inner).for_each(|(site, way)| _ = ways.entry(site).or_default().insert(way));
            }
            // A loop may be there only to be left from within.
            let is_an_entered_loop = |(line, site): (u32, u8), ways: &BTreeSet<bool>| {
                site == 0 && ways.contains(&true) && outline.statements.get(&line).is_some_and(|it| it.is_loop)
            };
            ways.retain(|&site, ways| ways.len() < 2 && !is_an_entered_loop(site, ways));
            ways.keys().map(|&(line, _)| outline.start_of(line)).filter(|line| lines.contains(line)).collect()
        })
    }

    fn traces(&self, side: Side) -> impl Iterator<Item = &Trace> {
        self.fair_runs().map(move |(_, run)| &run.traces[side])
    }
}
