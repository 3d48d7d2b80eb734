//! The evolution agent: for each line that is left, it mutates the context that came closest.

use std::collections::BTreeSet;

use crate::agents::{Action, Error, Policy, Turn};
use crate::context::{Item, Leaf, Section};
use crate::schema::{PolicyKind, Stage};
use crate::search::{Mutation, SearchState, TrialId, Variation};

const MAX_VARIED: usize = 8;
/// How many of the best contexts lend their values.
const MAX_DONORS: usize = 12;
/// How many mutations in a row may gain nothing.
const PATIENCE: usize = 2;

pub struct Evolver {
    seed: u64,
    /// The lines that a mutation has been made for.
    aimed_at: BTreeSet<u32>,
    barren: usize,
}

impl Evolver {
    pub fn new(seed: u64) -> Self {
        Self { seed, aimed_at: BTreeSet::new(), barren: 0 }
    }

    pub fn next(&mut self, state: &SearchState, last: Option<&Turn>) -> Option<Action> {
        let was_barren = matches!(last, Some(Turn { action: Action::Mutate(_), gained: 0, .. }));
        self.barren = if was_barren { self.barren + 1 } else { 0 };
        if self.barren >= PATIENCE {
            return None;
        }
        (&state.uncovered() - &self.aimed_at).into_iter().find_map(|line| {
            self.aimed_at.insert(line);
            self.mutation(state, line, closest(state, line)?).map(Action::Mutate)
        })
    }

    fn mutation(&self, state: &SearchState, line: u32, base: TrialId) -> Option<Mutation> {
        let mut base = state[base].context.clone();
        if state.words().iter().any(|word| ["random", "randint", "choice", "shuffle"].contains(word)) {
            let seeding = ["import random as _random", "_seed = 0", "_random.seed(_seed)"];
            base = base.starting_with(seeding.map(|statement| Item::template(statement, &[])));
        }
        let relevance = state.relevance(line);
        let rank = |leaf: &Leaf| {
            let is_input =
                leaf.section == Section::Driver || leaf.slot.path == "_seed" || leaf.slot.path.contains("sys.");
            leaf.slot.names().next_back().and_then(|name| relevance.get(name)).copied().or(is_input.then_some(1))
        };
        let mut leaves: Vec<(usize, Leaf)> =
            base.leaves().into_iter().filter_map(|it| Some((rank(&it)?, it))).collect();
        leaves.sort_by_key(|(rank, _)| *rank);
        if leaves.is_empty() {
            return None;
        }

        let mut best: Vec<TrialId> = state.ids().collect();
        best.sort_by_key(|&id| std::cmp::Reverse(state[id].merit()));
        let elsewhere: Vec<Leaf> = best.iter().take(MAX_DONORS).flat_map(|&id| state[id].context.leaves()).collect();
        let variation = |(_, leaf): &(usize, Leaf)| {
            let worked = elsewhere.iter().filter(|it| it.slot.path == leaf.slot.path).map(|it| it.constant.clone());
            Variation::of(leaf, worked.collect(), &state.outline.constants)
        };
        Some(Mutation { variations: leaves.iter().take(MAX_VARIED).map(variation).collect(), base, seed: self.seed })
    }
}

/// By itself, it builds on the trials of another policy.
impl Policy for Evolver {
    fn kind(&self) -> PolicyKind {
        PolicyKind::Rules
    }

    fn propose(&mut self, stage: Stage, state: &SearchState, last: Option<&Turn>) -> Result<Option<Action>, Error> {
        Ok(if stage == Stage::Evolution { self.next(state, last) } else { None })
    }
}

/// The best trial among those that got to the statement before a line.
fn closest(state: &SearchState, line: u32) -> Option<TrialId> {
    let after = state.outline.statements.get(&line)?.after;
    let near = state.ids().rev().filter(|&id| after.is_none_or(|after| state[id].trace.covered.contains(&after)));
    near.max_by_key(|&id| (state[id].trace.covered.len(), !state[id].context.prefix().is_empty(), state[id].merit()))
}
