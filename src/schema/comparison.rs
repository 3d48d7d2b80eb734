//! Two versions of some code, run in the same contexts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cost, Outcome, Suggestion};

/// The result of `diff --json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Comparison {
    /// The format's [version](super::VERSION).
    pub schema: u32,
    /// What may be concluded.
    pub verdict: Verdict,
    /// The version before the change.
    pub old: Side,
    /// The version after it.
    pub new: Side,
    /// One example of each distinct difference.
    pub differences: Vec<Difference>,
    /// Differences that rest only on what a stand-in might do. Left out of the JSON when there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsettled: Vec<Unsettled>,
    /// What only the new version uses, and nothing in sight defines.
    pub undefined: Vec<Undefined>,
    /// The number of contexts in which both versions were run and compared.
    pub compared: u64,
    /// Anything else that the reader should know.
    pub notes: Vec<String>,
    /// What the search spent.
    pub cost: Cost,
}

/// What a comparison concludes. Of several, the greatest holds for them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Every changed line ran, and the versions agreed in each context that was tried. That is no proof.
    NoDifferenceFound,
    /// No difference was seen, but some of the change could not be checked.
    Inconclusive,
    /// There is a context in which they behave differently.
    Different,
}

/// One version in a [`Comparison`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Side {
    /// Its name.
    pub id: String,
    /// The code as it was run.
    pub source: String,
    /// What was done to the input to make it Python.
    pub notes: Vec<String>,
    /// The lines on which a statement starts that the other version lacks.
    pub changed: Vec<u32>,
    /// Those of them that ran in no context that was compared.
    pub not_run: Vec<u32>,
    /// Those of them that ran, with a changed condition that never went both ways. Left out when there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub one_way: Vec<u32>,
}

/// A context in which two versions behave differently.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Difference {
    /// The context in one line, for a person to read: the call that shows it, such as `shipping(30)`.
    #[serde(default)]
    pub example: String,
    /// Python that runs before each version.
    pub prefix: String,
    /// Python that runs after each version.
    pub driver: String,
    /// The made-up objects, functions and modules in those.
    pub stand_ins: Vec<String>,
    /// The values in those that came from a model. Left out of the JSON when there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suggested: Vec<Suggestion>,
    /// The changed lines that the old version went through.
    pub old_lines: Vec<u32>,
    /// The changed lines that the new version went through.
    pub new_lines: Vec<u32>,
    /// All in which they differ.
    pub aspects: Vec<Aspect>,
}

/// Two runs that differ, though they would not if two made-up things were alike.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Unsettled {
    /// What only the old version asks of a stand-in, such as `settings.get('debug')`.
    pub old: String,
    /// What only the new version asks in its place.
    pub new: String,
    /// The modules whose real code would settle it. None if the stand-in is a value whose class is not known.
    pub libraries: Vec<String>,
    /// The context, and what came of it.
    pub difference: Difference,
}

/// One thing in which two runs differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Aspect {
    /// The kind of thing.
    pub kind: AspectKind,
    /// Which one, where there can be several: a call, an attribute, a variable or a stream.
    pub subject: String,
    /// What the old version did, for a person to read; `None` if it did nothing of the kind.
    pub old: Option<String>,
    /// The same for the new version.
    pub new: Option<String>,
}

/// The kinds of [`Aspect`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AspectKind {
    /// An uncaught exception.
    Exception,
    /// What a call or a function body returned or yielded, or what was given to `exit`.
    Result,
    /// An exit status, a crash or an exhausted limit.
    Ending,
    /// An argument or an attribute that the code changed.
    State,
    /// A variable that the code leaves behind.
    Variable,
    /// What it printed.
    Output,
    /// What it did to the world.
    Effects,
    /// The calls that it made to stand-ins, in order.
    Calls,
    /// The lines that it covered. Only a replay compares these, and only for the saved code.
    Covered,
    /// A list, a dictionary or an object that is the very same as another, and not a copy.
    Sharing,
}

/// A name that may be a typo or a missing import.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Undefined {
    /// The name.
    pub name: String,
    /// Whether it is an attribute, and not a variable.
    pub attribute: bool,
    /// The first line of the new version that has it.
    pub line: u32,
}

/// The result of `replay --json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Replay {
    /// The format's [version](super::VERSION).
    pub schema: u32,
    /// The `id` of the saved result.
    pub id: String,
    /// The name of the code that took the place of the saved code, if any did.
    pub against: Option<String>,
    /// Whether every prefix is the same, or passes where it failed.
    pub passed: bool,
    /// One for each saved prefix, in order.
    pub prefixes: Vec<Replayed>,
    /// Anything else that the reader should know. Left out of the JSON when there is nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// What the replay spent.
    pub cost: Cost,
}

/// What became of one saved prefix.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Replayed {
    /// How it stands to the saved run.
    pub standing: Standing,
    /// How the saved run ended.
    pub before: Outcome,
    /// How this run ended.
    pub now: Outcome,
    /// All in which the two differ.
    pub aspects: Vec<Aspect>,
}

/// How a replayed run stands to the saved one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Standing {
    /// It does all that it did.
    Same,
    /// It did not fail, and now does.
    NowFails,
    /// It failed, and now does not.
    NowPasses,
    /// It does something else.
    Changed,
}
