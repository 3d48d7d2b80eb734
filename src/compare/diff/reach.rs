//! How much of a change the comparisons have exercised. Until all of it is, agreement says little.

use std::collections::{BTreeMap, BTreeSet};

use super::Search;
use super::divergence::Divergence;
use crate::compare::Side;
use crate::trace::Trace;

impl Search<'_> {
    /// Each side's changed lines that no fair run covered. A `def` says nothing until its function is called.
    pub(super) fn not_run(&self) -> [BTreeSet<u32>; 2] {
        Side::BOTH.map(|side| {
            let is_covered = |line: u32| self.traces(side).any(|trace| trace.covered.contains(&line));
            let has_run = |&line: &u32| is_covered(self.body_of(side, line).unwrap_or(line));
            self.runner.objective.changes.lines[side].iter().copied().filter(|line| !has_run(line)).collect()
        })
    }

    /// Each side's changed lines that ran, and have a condition that always came out the same.
    pub(super) fn one_way(&self) -> [BTreeSet<u32>; 2] {
        let not_run = self.not_run();
        Side::BOTH.map(|side| {
            let lines = &self.runner.objective.changes.lines[side] - &not_run[side];
            let (outline, mut ways) = (&self.runner.objective.pair.outlines[side], self.ways(side));
            // A loop may be there only to be left from within.
            let is_an_entered_loop = |(line, site): (u32, u8), ways: &BTreeSet<bool>| {
                site == 0 && ways.contains(&true) && outline.statements.get(&line).is_some_and(|it| it.is_loop)
            };
            ways.retain(|&site, ways| ways.len() < 2 && !is_an_entered_loop(site, ways));
            ways.keys().map(|&(line, _)| outline.start_of(line)).filter(|line| lines.contains(line)).collect()
        })
    }

    /// The first statement of the function that is defined on this line, if one is.
    pub(super) fn body_of(&self, side: Side, line: u32) -> Option<u32> {
        let pair = &self.runner.objective.pair;
        let subject = &pair.versions[side].subject;
        let text = subject.source.lines().nth(line as usize - 1).unwrap_or_default();
        let is_a_def = text.split_whitespace().take(2).any(|word| word == "def");
        let header = pair.outlines[side].statements.get(&line).filter(|_| is_a_def);
        let end = header.map_or(line, |it| it.end_line);
        subject.statements.range(line + 1..).copied().next().filter(|&it| it <= end)
    }

    /// Whether a changed line may decide something: it has a condition, or opens a block as an `except` does.
    pub(super) fn has_changed_guards(&self, side: Side) -> bool {
        let Divergence { pair, changes, .. } = &self.runner.objective;
        let (outline, lines) = (&pair.outlines[side], &changes.lines[side]);
        let opens_a_block = |line: &u32| outline.statements.get(line).is_some_and(|it| it.end_line > it.last_line);
        lines.iter().any(opens_a_block)
            || self.ways(side).keys().any(|&(line, _)| lines.contains(&outline.start_of(line)))
    }

    /// How each condition has come out, by its line and its number there.
    fn ways(&self, side: Side) -> BTreeMap<(u32, u8), BTreeSet<bool>> {
        let mut ways = BTreeMap::<_, BTreeSet<bool>>::new();
        for trace in self.traces(side) {
            let tests = trace.branches.iter().map(|&(line, way)| ((line, 0), way));
            let inner = trace.conditions.iter().filter_map(|it| Some(((it.line, it.site), it.way?)));
            tests.chain(inner).for_each(|(site, way)| _ = ways.entry(site).or_default().insert(way));
        }
        ways
    }

    fn traces(&self, side: Side) -> impl Iterator<Item = &Trace> {
        self.fair_runs().map(move |(_, run)| &run.traces[side])
    }
}
