//! What comes out of a run. All text in it came from the guest, and is not to be trusted.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::schema::{AspectKind, Effect, Figure, Outcome, Step};

/// What happened in one run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// The lines on which every statement was covered.
    pub covered: BTreeSet<u32>,
    /// The line of an `if`, `elif`, `while` or `for`, with `true` if its body was entered and `false` if its test
    /// failed or its iterator ran out.
    pub branches: BTreeSet<(u32, bool)>,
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
    pub stdout: String,
    pub stderr: String,
    /// Bytes of output beyond the limit, from both streams.
    pub dropped_output: u64,
    /// What the snippet's lines tried to do, in order and without repeats. None is marked `invented`.
    pub effects: Vec<Effect>,
    /// Whether there were more than the limits allow.
    pub dropped_effects: bool,
    /// The code that those lines evaluated, whole, in order and without repeats.
    pub payloads: Vec<Payload>,
    /// Only in a probe run or a watched one.
    pub observations: Vec<Observation>,
    /// Only for a program that was compiled to report them.
    pub steps: Vec<Step>,
    /// For the same: what the variables that the snippet set held at the end. Its result as a function is `return`.
    pub variables: BTreeMap<String, String>,
    /// For the same: the pictures that it showed, left open or saved.
    pub figures: Vec<Figure>,
    /// The bytes of text in all of the above, near enough.
    pub bytes: usize,
}

/// Text that the snippet gave to `eval`, `exec` or `compile`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Payload {
    pub line: u32,
    pub source: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Observation {
    /// Something was asked of the value that the prefix passed to `__probe__` with this mark.
    Asked { mark: u32, path: Vec<Access> },
    /// This line looked for a file that is not there.
    Missed { line: u32, path: String },
    /// The left (0) or right (1) side of a comparison had this `repr`.
    Compared { at: Position, side: usize, value: String },
    /// The expression that the prefix passed to `__inspect__` had this value, or raised this.
    Inspected { value: String },
    /// Something that a watched run did, which its caller could see.
    Did { kind: AspectKind, subject: String, value: String },
}

/// One thing done to a placeholder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Attribute(String),
    Call,
    /// With the `repr` of the key.
    Item(String),
    Each,
    Enter,
    Length,
    /// By its method: `add`, `radd`.
    Operator(String),
    SetItem,
    Search,
    Order,
    Index,
}

/// The parts of a run, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Prefix,
    Snippet,
    Driver,
}

/// An uncaught exception, or a wait that nothing could end, whose `kind` is `Deadlock`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Failure {
    pub phase: Phase,
    /// The name of its class.
    pub kind: String,
    /// The names in that class's method resolution order, its own first.
    pub bases: Vec<String>,
    pub message: String,
    /// The frames in the snippet, outermost first. Of a deep recursion, only the two ends.
    pub frames: Vec<Position>,
    /// The outermost line in the text of the prefix or the driver.
    pub own_line: Option<u32>,
    /// The missing name, attribute, module or file, or the `repr` of the missing key.
    pub subject: Option<String>,
    /// Whether a `raise` in the snippet started it. Raising a caught error again does not count.
    pub deliberate: bool,
    /// Whether it, or an error that led to it, comes from something that the sandbox lacks or refuses.
    pub unsupported: bool,
    /// The variables on the failing line, with short descriptions of their values.
    pub values: Vec<(String, String)>,
}

impl Failure {
    /// Whether it only says that something was not supplied.
    pub fn is_about_absence(&self) -> bool {
        matches!(self.kind.as_str(), "NameError" | "ModuleNotFoundError" | "FileNotFoundError" | "EOFError")
    }
}

/// The expression that a frame was evaluating. Columns are in UTF-8 bytes, from 0; the end is exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}
