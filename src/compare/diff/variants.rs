//! Varies the values of the contexts that reach a change, toward those that changes hide behind.

use std::cmp::Reverse;
use std::collections::HashSet;

use indexmap::IndexSet;

use super::divergence::Divergence;
use super::{BASES, Search, in_turn};
use crate::analysis::Outline;
use crate::compare::Side;
use crate::compare::pair::PairedRun;
use crate::context::Leaf;
use crate::python::Literal;
use crate::search::{Mutation, RunError, TrialId, TrialRunner, Variation};

impl Search<'_> {
    pub(super) fn vary(&mut self) -> Result<(), RunError> {
        let mutations = self.mutations();
        self.compare_in(in_turn(mutations.iter().map(|it| it.omissions().chain(it.contexts())).collect()))
    }

    fn mutations(&self) -> Vec<Mutation> {
        let TrialRunner { objective, state, settings, .. } = &self.runner;
        let mut bases: Vec<_> = self.fair_runs().filter(|(_, run)| !objective.through(run).is_empty()).collect();
        bases.sort_by_key(|(_, PairedRun { traces, .. })| {
            (traces.iter().all(|trace| !trace.failures.is_empty()), Reverse(traces[Side::New].covered.len()))
        });
        // First come those that bring a changed line, or a call, that those before them do not.
        let mut routes = HashSet::new();
        let (first, rest): (Vec<_>, Vec<_>) = bases
            .into_iter()
            .partition(|(id, run)| routes.insert((objective.through(run), state[*id].context.last_called())));

        let (constants, words) = (self.constants(), objective.words());
        let is_used = |leaf: &&Leaf| leaf.slot.names().any(|word| words.contains(word) || word == "sys");
        let mutation = |(id, _): (TrialId, _)| {
            let leaves = state[id].context.leaves();
            let pool: Vec<Literal> =
                constants.iter().chain(leaves.iter().map(|leaf| &leaf.constant)).cloned().collect();
            let variations = leaves.iter().filter(is_used).map(|leaf| Variation::of(leaf, Vec::new(), &pool)).collect();
            Mutation { base: state[id].context.clone(), variations, seed: settings.seed }
        };
        first.into_iter().chain(rest).take(BASES).map(mutation).collect()
    }

    /// The code's constants, those of the changed lines first.
    fn constants(&self) -> IndexSet<Literal> {
        let Divergence { pair, changes, .. } = &self.runner.objective;
        let outlines = &pair.outlines;
        let mut all = IndexSet::new();
        for side in Side::BOTH {
            let text: Vec<&str> = pair.versions[side].subject.source.lines().collect();
            for &line in &changes.lines[side] {
                let last = outlines[side].statements.get(&line).map_or(line, |it| it.last_line);
                let statement = text.get(line as usize - 1..last as usize).unwrap_or_default().join("\n");
                all.extend(Outline::read(&statement).constants);
            }
        }
        all.extend(outlines.iter().flat_map(|it| it.constants.iter().cloned()));
        all
    }
}
