//! Finds what depends on the clock, chance, hashing, the word size or other tests, by running again with those changed.

use super::Test;
use crate::search::{Budget, Fuel, RunError, Runner};
use crate::trace::{Account, CallDetail, CallReport, SplitDriver};

/// Every test runs twice more, with the others before it and after it.
const ROUNDS: u32 = 2;
/// A coin falls the same way in this many more rounds once in 65,000 times.
const ROUNDS_IF_CHANCY: u32 = 16;

/// Leaves each test with what came out the same each time. Takes out those of which nothing did, and gives them.
pub fn keep_what_holds(
    tests: &mut Vec<Test>,
    elsewhere: &dyn Runner,
    budget: &mut Budget,
) -> Result<Vec<Test>, RunError> {
    let could_assert: Vec<bool> = tests.iter().map(|test| !test.account.is_blank()).collect();
    for round in 1..=ROUNDS_IF_CHANCY {
        let is_due = |test: &&mut Test| !test.account.is_blank() && (round <= ROUNDS || test.is_chancy);
        let (alone, mut together): (Vec<_>, Vec<_>) = tests.iter_mut().filter(is_due).partition(|it| it.has_a_world());
        if round % 2 == 0 {
            together.reverse();
        }
        for batch in alone.into_iter().map(|test| vec![test]).chain([together]) {
            let own = batch.first().map(|test| test.context.prefix()).unwrap_or_default();
            let prefix = format!("from _partex.other_machine import move_on\nmove_on({round})\n{own}");
            let drivers: Vec<SplitDriver> = batch.iter().filter_map(|test| test.context.split_driver()).collect();
            let reports = budget.call_each(elsewhere, &prefix, &drivers, CallDetail::Account, Fuel::All)?;
            batch.into_iter().zip(reports).for_each(|(test, report)| narrow(&mut test.account, report));
        }
    }
    let mut could_assert = could_assert.into_iter();
    Ok(tests.extract_if(.., |test| could_assert.next() == Some(true) && test.account.is_blank()).collect())
}

impl Test {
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
