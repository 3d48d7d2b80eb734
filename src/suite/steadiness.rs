//! Finds what depends on the clock, chance, hashing, the word size or other tests, by running again with those changed.

use std::iter::repeat_n;
use std::ops::RangeInclusive;

use super::Test;
use crate::search::{Batch, Budget, Fuel, RunError, Runner};
use crate::trace::{Account, CallDetail, CallReport};

/// Every test runs twice more, with the others before it and after it.
const ROUNDS: u32 = 2;
/// One that reads the clock or draws a random number has this many,
const ROUNDS_IF_CHANCY: u32 = 16;
/// and the latter is called so often in each. What happens one time in twenty is then missed once in 700.
const CALLS_IF_RANDOM: usize = 8;

/// Leaves each test with what came out the same each time. Takes out those of which nothing did, and gives them.
pub fn keep_what_holds(
    tests: &mut Vec<Test>,
    elsewhere: &dyn Runner,
    budget: &mut Budget,
) -> Result<Vec<Test>, RunError> {
    let could_assert: Vec<bool> = tests.iter().map(|test| !test.account.is_blank()).collect();
    run_again(tests, 1..=ROUNDS, |_| true, elsewhere, budget)?;
    let is_chancy = |test: &Test| test.reads_the_clock || test.account.uses_chance;
    run_again(tests, ROUNDS + 1..=ROUNDS_IF_CHANCY, is_chancy, elsewhere, budget)?;
    let mut could_assert = could_assert.into_iter();
    Ok(tests.extract_if(.., |test| could_assert.next() == Some(true) && test.account.is_blank()).collect())
}

fn run_again(
    tests: &mut [Test],
    rounds: RangeInclusive<u32>,
    is_due: fn(&Test) -> bool,
    elsewhere: &dyn Runner,
    budget: &mut Budget,
) -> Result<(), RunError> {
    let due = (0..tests.len()).filter(|&index| !tests[index].account.is_blank() && is_due(&tests[index]));
    let (alone, mut together): (Vec<_>, Vec<_>) = due.partition(|&index| tests[index].has_a_world());
    // Each batch, with the test that each of its calls is of.
    let (mut batches, mut owners) = (Vec::new(), Vec::new());
    for round in rounds {
        for group in alone.chunks(1).chain([&together[..]]).filter(|group| !group.is_empty()) {
            let own = tests[group[0]].context.prefix();
            let calls: Vec<usize> = group.iter().flat_map(|&it| repeat_n(it, tests[it].calls_in_a_round())).collect();
            batches.push(Batch {
                prefix: format!("from _partex.other_machine import move_on\nmove_on({round})\n{own}"),
                drivers: calls.iter().map(|&it| tests[it].context.split_driver().unwrap_or_default()).collect(),
            });
            owners.extend(calls);
        }
        together.reverse();
    }
    let reports = budget.call_each(elsewhere, &batches, CallDetail::Account, Fuel::All)?;
    for (index, report) in owners.into_iter().zip(reports.into_iter().flatten()) {
        narrow(&mut tests[index].account, report);
    }
    Ok(())
}

impl Test {
    fn calls_in_a_round(&self) -> usize {
        if self.account.uses_chance && !self.has_a_world() { CALLS_IF_RANDOM } else { 1 }
    }

    /// Whether it has a prefix or files, which no other test must see.
    fn has_a_world(&self) -> bool {
        !self.context.prefix().is_empty() || self.uses_files()
    }

    pub fn uses_files(&self) -> bool {
        self.account.uses_files || self.effects.iter().any(|effect| effect.is_on_a_file())
    }
}

/// Keeps of an account what another run of the same call agrees with.
fn narrow(own: &mut Account, again: CallReport) {
    let class = |account: &Account| account.raises.as_ref().map(|error| error.class.clone());
    let is_orderly = again.is_orderly();
    let Some(other) = again.account.filter(|other| is_orderly && class(other) == class(own)) else {
        return *own = Account::default();
    };
    for (checks, others) in [
        (&mut own.result, &other.result),
        (&mut own.fallback, &other.fallback),
        (&mut own.changes, &other.changes),
        (&mut own.unchanged, &other.unchanged),
    ] {
        checks.retain(|check| others.contains(check));
    }
    own.warns.take_if(|class| other.warns.as_ref() != Some(class));
    let messages =
        own.raises.as_mut().zip(other.raises.as_ref()).map(|(own, other)| (&mut own.message, &other.message));
    for (text, other) in
        [(&mut own.stdout, &other.stdout), (&mut own.stderr, &other.stderr)].into_iter().chain(messages)
    {
        if text != other {
            text.clear();
        }
    }
}
