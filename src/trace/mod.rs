//! What comes out of a run, as plain data. All text in it came from the guest, and is not to be trusted.

mod calls;
mod exploration;
mod failure;
mod observation;
mod seen;

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

pub use calls::{
    Account, CallDetail, CallEnding, CallReport, Check, ExpectedError, Mark, Raised, Relation, SplitDriver,
};
pub use exploration::{Exploration, Lead, LeadKind};
pub use failure::{Failure, Frame, Phase, Position};
pub use observation::{Access, Observation, StandInCall};
pub use seen::{SeenClass, SeenTable, SeenValue};

use crate::schema::{Effect, Figure, Outcome, OutcomeKind, Step, ThreadHazard};

/// What happened in one run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// The lines on which every statement was covered.
    pub covered: BTreeSet<u32>,
    /// The line of an `if`, `elif`, `while` or `for`, with `true` if its body was entered and `false` if its test
    /// failed or its iterator ran out.
    pub branches: BTreeSet<(u32, bool)>,
    /// The same for the conditions inside statements, in a program that was compiled to count them.
    pub conditions: BTreeSet<Mark>,
    /// The fuel used between a line's counters and the counters before them.
    pub line_fuel: BTreeMap<u32, u64>,
    /// The line of the last counter that fired.
    pub last_line: Option<u32>,
    pub fuel: u64,
    /// A limit, wherever it struck; otherwise that of the first phase that did not finish.
    pub outcome: Outcome,
    /// The last phase that began. An empty driver does not begin.
    pub ended_in: Phase,
    /// Uncaught exceptions other than `SystemExit`, in order: at most one a phase.
    pub failures: Vec<Failure>,
    /// Only on request: each exception that passed through the snippet, caught or not, once for each place and class.
    pub raised: Vec<Failure>,
    pub stdout: String,
    pub stderr: String,
    /// Bytes of output beyond the limit, from both streams.
    pub dropped_output: u64,
    /// What the snippet's lines tried to do, in order and without repeats.
    pub effects: Vec<Effect>,
    /// Whether there were more than the limits allow.
    pub dropped_effects: bool,
    /// The code that those lines evaluated, whole, in order and without repeats.
    pub payloads: Vec<Payload>,
    /// Only in a probe run or a watched one.
    pub observations: Vec<Observation>,
    /// Only on the decoy machine.
    pub exploration: Exploration,
    /// The dependencies of the project that are missing, and whose stand-ins it used.
    pub absent_modules: BTreeSet<String>,
    /// The threads that may have made all this wrong.
    pub thread_hazards: BTreeSet<ThreadHazard>,
    /// Only in a run of many drivers: one for each that came to an end.
    pub calls: Vec<CallReport>,
    /// Only for a program that was compiled to report them.
    pub steps: Vec<RecordedStep>,
    /// For the same: what the variables that the snippet set held at the end. Its result as a function is `return`.
    pub variables: BTreeMap<String, String>,
    /// For the same: the pictures that it showed, left open or saved.
    pub figures: Vec<Figure>,
    /// The bytes of text in all of the above, near enough.
    pub bytes: usize,
}

impl Trace {
    /// Whether it came to the end of its fuel, its time or its memory.
    pub fn is_exhausted(&self) -> bool {
        matches!(self.outcome.kind, OutcomeKind::OutOfFuel | OutcomeKind::TimedOut | OutcomeKind::Crashed)
            || self.failures.iter().any(|failure| failure.is("MemoryError"))
    }
}

#[cfg(test)]
impl Trace {
    /// Of a run that did nothing else.
    pub fn ending(kind: OutcomeKind) -> Self {
        let (covered, branches, line_fuel, last_line, fuel, failures, stdout, stderr, dropped_output) =
            Default::default();
        let (effects, dropped_effects, payloads, observations, steps, variables, figures, bytes) = Default::default();
        let (outcome, ended_in) = (kind.into(), Phase::Snippet);
        Self {
            covered,
            branches,
            conditions: BTreeSet::new(),
            line_fuel,
            last_line,
            fuel,
            outcome,
            ended_in,
            failures,
            raised: Vec::new(),
            stdout,
            stderr,
            dropped_output,
            effects,
            dropped_effects,
            payloads,
            observations,
            exploration: Exploration::default(),
            absent_modules: BTreeSet::new(),
            thread_hazards: BTreeSet::new(),
            calls: Vec::new(),
            steps,
            variables,
            figures,
            bytes,
        }
    }
}

/// A step, with the call of the snippet's own function in which it was taken.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct RecordedStep {
    #[serde(flatten)]
    pub step: Step,
    pub call: Option<CallId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct CallId {
    /// Where the function is defined.
    pub line: u32,
    /// Which of its calls this is, from 1.
    pub number: u32,
}

/// Text that the snippet gave to `eval`, `exec` or `compile`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Payload {
    pub line: u32,
    pub source: String,
}

/// Why CPython refused a snippet.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Invalid {
    pub message: String,
    pub line: Option<u32>,
    /// In characters, from 1, as in `SyntaxError.offset`.
    pub column: Option<u32>,
}
