//! What the lines of a run produced.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The first values that one line gave to one name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LineValues {
    /// The line on which the statement starts.
    pub line: u32,
    /// A variable, attribute or parameter; `return` or `yield`; `if` or `while` for the way that a test went; or `_`
    /// for the value of an expression statement.
    pub name: String,
    /// Up to three, in order, each written much as Python would and cut at 200 characters.
    pub values: Vec<String>,
    /// Whether the line gave more. Left out of the JSON when false.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
}

/// What the lines of a function produced in one of its calls.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CallValues {
    /// The line on which the function is defined.
    pub line: u32,
    /// Which of that function's calls in the run this is, from 1.
    pub number: u32,
    /// Its parameters, and the values of its own lines.
    pub values: Vec<LineValues>,
}

/// One entry of a trace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Step {
    /// What happened.
    pub event: StepKind,
    /// The line on which it did.
    pub line: u32,
    /// How many calls of the snippet's own functions were under way.
    pub depth: u32,
    /// The name that got a value, or the text of what is called.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The value that it got.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}

/// The kinds of [`Step`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StepKind {
    /// A statement began.
    Line,
    /// A call is about to be made: its arguments have been evaluated.
    Call,
    /// A name got a value.
    Value,
    /// The trace is full, and ends here.
    Cut,
}

/// A value that a model came up with, and that a run confirmed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Suggestion {
    /// What the code reaches it by: `mac_address`, `reply.json()`, `open('stock.json').read()`.
    pub name: String,
    /// The value, as the prefix or the driver has it.
    pub value: String,
}
