//! An exception that ended a part of a run.

use serde::{Deserialize, Serialize};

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
