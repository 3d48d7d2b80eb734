//! Searches functions for the crashes that they bring on themselves.
//!
//! Where a module can be imported, calls are [drawn](drawing) from what it declares, by the thousand. For what that does
//! not reach, the rules [build a world](solving) around one function, with stand-ins where need be. Either way a crash
//! counts only if its [autopsy](crate::autopsy) says so.

mod drawing;
mod objective;
mod solving;

use std::collections::BTreeSet;

use indexmap::IndexMap;

pub use drawing::draw;
pub use objective::Crashes;
pub use solving::solve;

use crate::autopsy::Charge;

use crate::schema::{Cost, Effect};
use crate::search::{RunError, TrialId, TrialRunner, Vocabulary};
use crate::trace::Failure;

/// How many runs may go to shrinking one crash.
const SHRINK: u64 = 80;

type Search<'a> = TrialRunner<'a, Crashes<'a>>;

/// An accident, with the least that shows it.
pub struct Crash {
    pub charge: Charge,
    pub kind: String,
    pub message: String,
    pub prefix: String,
    pub driver: String,
    /// The two in one line.
    pub call: String,
    pub stand_ins: Vec<String>,
    pub effects: Vec<Effect>,
}

/// What a search came to.
#[derive(Default)]
pub struct Findings {
    pub crashes: Vec<Crash>,
    /// The statements that some run got to, whether or not they then failed.
    pub reached: BTreeSet<u32>,
    pub cost: Cost,
}

/// One for each cause: of the trials that show it without a doubt, the first among `candidates`.
fn conclude(mut search: Search, candidates: Vec<TrialId>, with_doubtful: bool) -> Result<Findings, RunError> {
    let mut charged = Vec::from_iter(candidates.into_iter().filter_map(|id| Some((id, search.details(id).clone()?))));
    charged.retain(|(_, charge)| with_doubtful || !charge.is_doubtful);
    charged.sort_by_key(|(_, charge)| charge.is_doubtful);
    let mut best = IndexMap::new();
    for (id, charge) in charged {
        best.entry((charge.cause, search.state[id].trace.failures.first().map(|it| it.kind.clone()))).or_insert(id);
    }
    // A search that has used up its fuel is no reason to show a crash with all that it happened to have.
    search.budget.fuel_left = search.settings.max_fuel;
    let mut crashes = Vec::new();
    for id in best.into_values() {
        let words = Vocabulary::new(search.state.words(), search.state.words_reached(id));
        let smaller = search.shrink(id, &words, SHRINK)?;
        crashes.extend(crash(&search, smaller));
    }
    let cost = Cost { runs: search.budget.runs, stopped_by: search.budget.stopped_by, ..Cost::default() };
    let stacks = search.state.trials.iter().flat_map(|it| &it.trace.failures).flat_map(Failure::positions);
    let failed = stacks.map(|at| search.state.outline.start_of(at.line));
    Ok(Findings { crashes, reached: search.state.covered.iter().copied().chain(failed).collect(), cost })
}

fn crash(search: &Search, id: TrialId) -> Option<Crash> {
    let (trial, words) = (&search.state[id], search.state.words());
    let (context, failure) = (&trial.context, trial.trace.failures.first()?);
    Some(Crash {
        charge: search.details(id).clone()?,
        kind: failure.kind.clone(),
        message: failure.message.clone(),
        prefix: context.prefix().to_owned(),
        driver: context.driver().to_owned(),
        call: context.in_one_line(&words),
        effects: trial.trace.effects.clone(),
        stand_ins: context.stand_ins(&words).into_iter().chain(trial.trace.absent_modules.iter().cloned()).collect(),
    })
}
