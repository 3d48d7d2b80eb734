//! Where the sandbox's threads, which cannot be suspended, may have made a run wrong.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A thread that was stopped at a wait, or run again from its start, in a way that may have changed the run's results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ThreadHazard {
    /// The innermost line of the snippet on which it was waiting. Left out of the JSON if it was on none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// What may have gone wrong.
    pub kind: ThreadHazardKind,
}

/// The kinds of [`ThreadHazard`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ThreadHazardKind {
    /// It was run again, and what comes before its wait may do more than read.
    RepeatedWork,
    /// It was run again, and may have had something in a local variable, a `for` loop or a generator.
    LostState,
    /// As it was stopped, a `finally`, `with` or `except` may have run that natively would not.
    CleanedUp,
    /// It works between sleeps, and made many rounds while other code should have had its turn.
    RanAhead,
}

impl fmt::Display for ThreadHazard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let place = self.line.map_or("in a library".to_owned(), |line| format!("on line {line}"));
        let what = match self.kind {
            ThreadHazardKind::RepeatedWork => "was run again from its start, and may have repeated work",
            ThreadHazardKind::LostState => "was run again from its start, and may have lost its local state",
            ThreadHazardKind::CleanedUp => "was stopped, and may have run a `finally`, `with` or `except` too early",
            ThreadHazardKind::RanAhead => "made many rounds while other code should have had its turn",
        };
        write!(formatter, "a thread that waited {place} {what}")
    }
}
