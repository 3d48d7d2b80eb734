//! A second try at a change that is out of reach among the real functions around it, with stand-ins for those.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::{Changes, Side};
use crate::analysis::Outline;
use crate::schema::{Comparison, Cost, Verdict};
use crate::snippet::Snippet;

const NOTE: &str = "to reach its changes, it ran with stand-ins for the functions that it calls";

pub fn is_called_for(real: &Comparison) -> bool {
    real.verdict == Verdict::Inconclusive && unexercised(real) > 0
}

/// The selections without the functions that they borrow, other than those that are part of the change.
pub fn versions(snippets: [&Snippet; 2]) -> Option<[Snippet; 2]> {
    let changes = Changes::between(&snippets[Side::Old].source, &snippets[Side::New].source);
    let [in_old, in_new] = Side::BOTH.map(|side| {
        let statements = Outline::read(&snippets[side].source).statements.into_iter();
        BTreeSet::from_iter(statements.filter(|(line, _)| changes.lines[side].contains(line)).flat_map(|it| it.1.words))
    });
    let [old, new] = Side::BOTH.map(|side| {
        let is_changed = |lines: &RangeInclusive<u32>| changes.lines[side].range(lines.clone()).next().is_some();
        snippets[side].alone(|name, lines| is_changed(lines) || in_old.contains(name) != in_new.contains(name))
    });
    Some([old?, new?])
}

/// The comparison that says more, with the cost of both.
pub fn or_else(real: Comparison, mut alone: Comparison) -> Comparison {
    let mut cost = real.cost;
    cost.add(alone.cost);
    let has_other_doubts = !real.unsettled.is_empty() || !real.undefined.is_empty();
    if alone.verdict != Verdict::Different && (has_other_doubts || unexercised(&alone) >= unexercised(&real)) {
        return Comparison { cost, ..real };
    }
    alone.notes.push(NOTE.to_owned());
    Comparison { cost: Cost { stopped_by: alone.cost.stopped_by, ..cost }, ..alone }
}

/// How many ways through the changed lines were not taken.
fn unexercised(comparison: &Comparison) -> usize {
    [&comparison.old, &comparison.new].iter().map(|side| 2 * side.not_run.len() + side.one_way.len()).sum()
}
