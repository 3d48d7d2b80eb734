//! The evolution agent: writes generators that recombine the values of the best contexts.
//!
//! It needs no theory of a guard, so it gets through those that reading cannot solve: a sum of flags, a lookup, a hash.

use std::collections::BTreeSet;

use crate::agents::{Action, SearchState, TrialId, Variation, varying};
use crate::context::{Item, Leaf, Section};
use crate::python::Literal;

const MAX_SLOTS: usize = 8;
const MAX_VALUES: usize = 9;
/// How many generators in a row may gain nothing.
const PATIENCE: usize = 2;

pub struct Evolver {
    seed: u64,
    /// The lines that a generator has been written for.
    aimed_at: BTreeSet<u32>,
}

impl Evolver {
    pub fn new(seed: u64) -> Self {
        Self { seed, aimed_at: BTreeSet::new() }
    }

    pub fn next(&mut self, state: &SearchState) -> Option<Action> {
        let generated = state.history.iter().rev().take_while(|turn| matches!(turn.action, Action::Generate(_)));
        if generated.take_while(|turn| turn.gained == 0).count() >= PATIENCE {
            return None;
        }
        let fresh: Vec<u32> = state.uncovered().difference(&self.aimed_at).copied().collect();
        fresh.into_iter().find_map(|line| {
            self.aimed_at.insert(line);
            self.generator(state, line, closest(state, line)?).map(Action::Generate)
        })
    }

    fn generator(&self, state: &SearchState, line: u32, base: TrialId) -> Option<String> {
        let mut context = state[base].context.clone();
        if state.words().iter().any(|word| ["random", "randint", "choice", "shuffle"].contains(word)) {
            let seeding = ["import random as _random", "_seed = 0", "_random.seed(_seed)"];
            context = context.starting_with(seeding.map(|statement| Item::template(statement, &[])));
        }
        let relevance = state.relevance(line);
        let rank = |leaf: &Leaf| {
            let last = leaf.slot.names().next_back();
            let named = last.and_then(|name| relevance.get(name)).copied();
            named.or((leaf.section == Section::Driver || leaf.slot.path == "_seed" || leaf.slot.path.contains("sys."))
                .then_some(1))
        };
        let mut slots: Vec<(usize, Leaf)> =
            context.leaves().into_iter().filter_map(|leaf| Some((rank(&leaf)?, leaf))).collect();
        slots.sort_by_key(|(rank, _)| *rank);
        let slots: Vec<Leaf> = slots.into_iter().take(MAX_SLOTS).map(|(_, leaf)| leaf).collect();
        if slots.is_empty() {
            return None;
        }

        let mut best: Vec<TrialId> = state.ids().collect();
        best.sort_by_key(|&id| std::cmp::Reverse(state[id].merit()));
        let elsewhere: Vec<Leaf> = best.iter().take(12).flat_map(|&id| state[id].context.leaves()).collect();
        let variation = |slot: &Leaf| {
            let values = values_for(slot, &elsewhere, &state.outline.constants);
            Variation::new(slot.slot.value.clone(), values.into_iter().map(Into::into).collect())
        };
        Some(varying(&context, slots.iter().map(variation).collect(), self.seed))
    }
}

/// The best trial among those that got to the statement before a line.
fn closest(state: &SearchState, line: u32) -> Option<TrialId> {
    let after = state.outline.statements.get(&line)?.after;
    let near = state.ids().rev().filter(|&id| after.is_none_or(|after| state[id].trace.covered.contains(&after)));
    near.max_by_key(|&id| (state[id].trace.covered.len(), !state[id].context.prefix().is_empty(), state[id].merit()))
}

/// The present value, what other contexts have in its place, and values like it around the snippet's constants.
fn values_for(slot: &Leaf, elsewhere: &[Leaf], constants: &[Literal]) -> Vec<Literal> {
    let alike = |example: &Literal| {
        constants.iter().filter(|it| it.type_name() == example.type_name()).cloned().collect::<Vec<_>>()
    };
    let own = match &slot.constant {
        Literal::Bool(truth) => vec![Literal::Bool(!truth)],
        Literal::None => Vec::new(),
        Literal::Int(_) | Literal::Float(_) => {
            let numbers =
                constants.iter().filter_map(Literal::number).take(3).flat_map(|number| [number, number + 1.0]);
            [0.0, 1.0, 2.0, -1.0, 12.0]
                .into_iter()
                .chain(numbers)
                .chain([4.0, 5.0, 100.0])
                .map(Literal::from_number)
                .collect()
        }
        Literal::Str(text) if text.ends_with('\n') => {
            let typed = ["1", "0", "-5", "200"]
                .map(Literal::from)
                .into_iter()
                .chain(constants.iter().filter(|it| it.length() < Some(8)).cloned());
            typed
                .map(|it| {
                    Literal::Str(format!("{}\n", it.text().unwrap_or(it.to_string())).repeat(text.lines().count()))
                })
                .collect()
        }
        text @ (Literal::Str(_) | Literal::Bytes(_)) => {
            let mixed = ["", "aab Ba 12, x.", "abba", "A"]
                .map(|it| if let Literal::Str(_) = text { it.into() } else { Literal::latin1(it) });
            mixed.into_iter().chain(alike(text)).collect()
        }
        Literal::List(items) | Literal::Tuple(items) => {
            let mixed = match items.first() {
                Some(Literal::Int(_)) => [4, -1, 0, 4, 7, 12, 2].map(Literal::Int).into(),
                first => [&items[..], &first.map(alike).unwrap_or_default()].concat(),
            };
            let doubled = items.iter().flat_map(|item| [item.clone(), item.clone()]).collect();
            let lists = [
                mixed,
                doubled,
                items.iter().rev().cloned().collect(),
                items.iter().take(1).cloned().collect(),
                Vec::new(),
            ];
            lists.map(if matches!(slot.constant, Literal::List(_)) { Literal::List } else { Literal::Tuple }).into()
        }
    };
    let others = elsewhere.iter().filter(|leaf| leaf.slot.path == slot.slot.path).map(|leaf| leaf.constant.clone());
    let values: indexmap::IndexSet<Literal> =
        std::iter::once(slot.constant.clone()).chain(others.take(12)).chain(own).collect();
    // A snippet's own path or command is for the snippet to use, not for a prefix to hand to some other line.
    let harmless =
        |value: &Literal| *value == slot.constant || value.text().is_none_or(|text| !text.contains(['/', '\\']));
    values.into_iter().filter(harmless).take(MAX_VALUES).collect()
}
