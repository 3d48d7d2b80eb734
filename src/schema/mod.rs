//! The JSON that partex writes and reads back. Scripts rely on every name here.
//!
//! This module imports nothing else of partex. Line numbers start at 1 and are those of the user's own file.

mod entry;
mod report;
mod run;

pub(crate) use entry::Entry;
pub use report::{Cost, MadeWith, Payload, PolicyKind, Prefix, Problem, Reason, Rejection, Report, Stage, Uncovered};
pub use run::{Effect, EffectKind, Execution, Outcome, OutcomeKind, PayloadLine};

/// The `schema` field of every record. Adding a field or a variant does not change it.
pub const VERSION: u32 = 1;
