//! What `tests --json` writes for each source file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cost, Suggestion};

/// How each file of tests starts.
pub(crate) const TEST_FILE_MARK: &str = "# Written by partex";

/// The tests that were written for one source file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TestFile {
    /// The format's [version](super::VERSION).
    pub schema: u32,
    /// The source file.
    pub id: String,
    /// The name by which the tests import it.
    pub module: String,
    /// The file that they were written to. There is none if there are no tests.
    pub output: Option<String>,
    /// How many there are. Each case of a parametrized one counts.
    pub tests: usize,
    /// The lines on which a statement of one of the functions starts.
    pub statements: Vec<u32>,
    /// Those that the tests covered in the sandbox.
    pub covered: Vec<u32>,
    /// Calls that obey the annotations and raise by accident. None of them is a test.
    pub crashes: Vec<Crash>,
    /// The functions that lack a test which they would have had.
    pub left_out: Vec<LeftOut>,
    /// The values in the tests that came from a model. Left out of the JSON when there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suggested: Vec<Suggested>,
    /// Remarks on the input and its libraries.
    pub notes: Vec<String>,
    /// What the search spent.
    pub cost: Cost,
}

/// A model's value in the tests of one function.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Suggested {
    /// The function that the tests call.
    pub function: String,
    /// Its `name` and its `value`.
    #[serde(flatten)]
    pub suggestion: Suggestion,
}

/// An exception that no `raise` of the project's started.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Crash {
    /// The function that was called, such as `Cart.total`.
    pub function: String,
    /// The innermost line of the source file that was running.
    pub line: u32,
    /// The class of the exception; `type` in JSON.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Its text.
    pub message: String,
    /// Python that repeats it, given the module's names.
    pub driver: String,
}

/// A function that lacks a test, and why.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LeftOut {
    /// Its name, such as `Cart.total`.
    pub function: String,
    /// Why the test is not there.
    pub reason: Omission,
    /// The path, address, command, module or time at fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

/// Why a call was not made a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Omission {
    /// It has an effect that a temporary folder would not contain, and `--allow-effects` was not given.
    Effects,
    /// It uses the network, a process or a file outside its folder, so the sandbox cannot tell what it would give.
    Machine,
    /// It uses a module that is missing, and so is a stand-in.
    StandIn,
    /// Nothing about it came out the same in every run.
    Unsteady,
    /// It sleeps for longer than a test should.
    Slow,
    /// The sandbox could not run one of its threads as CPython would, so what it gave may be wrong.
    Threads,
    /// No call was found that has real values, ends as the code means it to, and gives something to assert.
    NoCall,
}
