//! What `check --json` writes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cost, Effect, Rejection};

/// The crashes in some functions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Check {
    /// The format's [version](super::VERSION).
    pub schema: u32,
    /// By file and line.
    pub findings: Vec<Finding>,
    /// How many functions were searched.
    pub functions: usize,
    /// How many statements those have.
    pub statements: usize,
    /// How many of them ran. The others were not checked.
    pub reached: usize,
    /// The functions of which no statement ran, each as `FILE::NAME`.
    pub not_entered: Vec<String>,
    /// How many findings a `# partex: ignore` has silenced.
    pub ignored: usize,
    /// The files that could not be checked.
    pub errors: Vec<Rejection>,
    /// Remarks on the input and its libraries.
    pub notes: Vec<String>,
    /// What the search spent.
    pub cost: Cost,
}

/// A call that raises by accident.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The function that the line is in, as `FILE::NAME`.
    pub id: String,
    /// The file alone.
    pub file: String,
    /// Where the failing expression starts. Columns count characters, from 1.
    pub line: u32,
    /// See `line`.
    pub column: u32,
    /// Where it ends.
    pub end_line: u32,
    /// The column after its last character.
    pub end_column: u32,
    /// The class of the exception; `type` in JSON.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Its text.
    pub message: String,
    /// Why the input is fair, or what is in doubt. The wording may change.
    pub reason: String,
    /// Whether the code may not be to blame. Only `--all` gives those.
    pub doubtful: bool,
    /// The prefix and the driver in one line, for a person to read.
    pub call: String,
    /// Python that runs before the module's code. Mostly empty.
    pub prefix: String,
    /// Python that raises the exception, given the module's names.
    pub driver: String,
    /// What was made up to get to the line. None of it is the value at fault.
    pub stand_ins: Vec<String>,
    /// What the call tried to do to the world before it raised.
    pub effects: Vec<Effect>,
}
