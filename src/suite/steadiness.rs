//! Finds what depends on the clock, chance, hashing, the word size or other tests, by running again with those changed.

use super::Test;
use crate::search::{Budget, Fuel, RunError, Runner};
use crate::trace::{Account, CallDetail, CallReport, SplitDriver};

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
    for round in 1..=ROUNDS_IF_CHANCY {
        let is_chancy = |test: &Test| test.reads_the_clock || test.account.uses_chance;
        let is_due = |test: &&mut Test| !test.account.is_blank() && (round <= ROUNDS || is_chancy(test));
        let (alone, mut together): (Vec<_>, Vec<_>) = tests.iter_mut().filter(is_due).partition(|it| it.has_a_world());
        if round % 2 == 0 {
            together.reverse();
        }
        for batch in alone.into_iter().map(|test| vec![test]).chain([together]) {
            let own = batch.first().map(|test| test.context.prefix()).unwrap_or_default();
            let prefix = format!("from _partex.other_machine import move_on\nmove_on({round})\n{own}");
            let calls = |test: &Test| vec![test.context.split_driver().unwrap_or_default(); test.calls_in_a_round()];
            let drivers: Vec<SplitDriver> = batch.iter().flat_map(|test| calls(test)).collect();
            let mut reports = budget.call_each(elsewhere, &prefix, &drivers, CallDetail::Account, Fuel::All)?;
            for test in batch {
                reports.drain(..test.calls_in_a_round()).for_each(|report| narrow(&mut test.account, report));
            }
        }
    }
    let mut could_assert = could_assert.into_iter();
    Ok(tests.extract_if(.., |test| could_assert.next() == Some(true) && test.account.is_blank()).collect())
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
