//! What a search found for one snippet.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CallValues, Effect, LineValues, Outcome, Step, Suggestion, ThreadHazard};

/// The result for one snippet: `run --json`, and each line of `batch`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// The format's [version](super::VERSION).
    pub schema: u32,
    /// The file name, or the `id` of the batch record.
    pub id: String,
    /// The code as it was run.
    pub source: String,
    /// The lines that ran before `source` to make a fragment whole, such as the `try` that an `except` needs. This
    /// and the next two fields are left out of the JSON when they are empty.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub opening: String,
    /// The code before its syntax was repaired, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub original: Option<String>,
    /// The user's own data, which every run had a copy of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<GivenFile>,
    /// What was done to the input to make it Python, and anything else that the reader should know.
    pub notes: Vec<String>,
    /// What it takes to get this result again.
    pub made_with: MadeWith,
    /// The first and last line of each part of `source` that was selected. The other lines only serve those. Left out
    /// of the JSON if all of it counts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub selection: Vec<[u32; 2]>,
    /// The lines on which a statement starts, in order.
    pub statements: Vec<u32>,
    /// The share of `statements` that the best prefix covers, from 0 to 1.
    pub single_best: f64,
    /// The share of `statements` that the prefixes cover between them, from 0 to 1.
    pub cumulative: f64,
    /// The prefixes that were kept, best first.
    pub prefixes: Vec<Prefix>,
    /// The union of the effects of every concrete run, kept or not.
    pub effects: Vec<Effect>,
    /// Code that the snippet evaluated, which was searched in its own right. Left out of the JSON when there is none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub payloads: Vec<Payload>,
    /// The statements that no prefix covers.
    pub uncovered: Vec<Uncovered>,
    /// What the search spent.
    pub cost: Cost,
    /// Each turn of the search as a JSON object, if that was asked for. It is no part of the result's own JSON.
    #[serde(skip)]
    pub trajectory: Vec<serde_json::Value>,
}

/// A file that the user supplied.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct GivenFile {
    /// Its path in the sandbox.
    pub path: String,
    /// Its bytes.
    pub base64: String,
}

/// Code that a snippet gave to `eval`, `exec` or `compile`. What it does is among the report's effects.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Payload {
    /// The line of the snippet that led to it.
    pub line: u32,
    /// The code, as it was decoded.
    pub source: String,
    /// Its own lines on which a statement starts.
    pub statements: Vec<u32>,
    /// Those that its search covered. The effects of the others are unknown.
    pub covered: Vec<u32>,
}

/// The build and settings behind a [`Report`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MadeWith {
    /// The version of partex.
    pub partex: String,
    /// The interpreter's name, such as `core`.
    pub runtime: String,
    /// The SHA-256 of the wheel that the interpreter came in. Left out for `core`, which is part of partex.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runtime_sha256: Option<String>,
    /// The wheels that the snippet could import from. Left out of the JSON when there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wheels: Vec<Wheel>,
    /// The SHA-256 of the project's code and package data, if the snippet imports any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The seed of the search.
    pub seed: u64,
    /// The SHA-256 of the refinement agent's model, unless the rules worked alone.
    pub model: Option<String>,
    /// The other settings that bear on the result.
    pub options: serde_json::Map<String, serde_json::Value>,
}

/// A wheel that a result depends on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Wheel {
    /// The name of its file.
    pub file: String,
    /// The SHA-256 of that file.
    pub sha256: String,
}

impl MadeWith {
    /// The first setting in which the two differ, with its value in each. Libraries are chosen for each snippet.
    pub(crate) fn difference(&self, other: &Self) -> Option<(String, [serde_json::Value; 2])> {
        let [own, others] = [self, other].map(|Self { partex, seed, model, options, .. }| {
            let named = [("version", partex.clone().into()), ("seed", (*seed).into()), ("model", model.clone().into())];
            let named = named.map(|(name, value)| (name.to_owned(), value));
            named.into_iter().chain(options.clone()).collect::<serde_json::Map<_, _>>()
        });
        let name = own.keys().chain(others.keys()).find(|name| own.get(*name) != others.get(*name))?;
        Some((name.clone(), [&own, &others].map(|settings| settings.get(name).cloned().unwrap_or_default())))
    }
}

/// Code that makes the snippet run, and what happened when it was confirmed in a fresh interpreter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Prefix {
    /// Python that runs before the snippet.
    pub prefix: String,
    /// Python that runs after the snippet, to call what it only defined. Often empty.
    pub driver: String,
    /// The lines that this run covered, in order.
    pub covered: Vec<u32>,
    /// The agent that wrote it.
    pub stage: Stage,
    /// What chose that agent's actions.
    pub policy: PolicyKind,
    /// The made-up objects, functions and modules in it, and the project's missing dependencies that its run used.
    pub stand_ins: Vec<String>,
    /// The values in it that came from a model. Left out of the JSON when there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suggested: Vec<Suggestion>,
    /// The covered lines whose assertion helper is a stand-in, so that their check was not made. Left out of the
    /// JSON when there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<u32>,
    /// The threads that may have made this run's results wrong. Left out of the JSON when there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub thread_hazards: Vec<ThreadHazard>,
    /// How the run ended.
    pub outcome: Outcome,
    /// Whose fault that is, if it raised. Left out of the JSON otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blame: Option<Blame>,
    /// Standard output, up to the limit.
    pub stdout: String,
    /// Standard error, up to the limit.
    pub stderr: String,
    /// The work done, in about one unit for each WebAssembly instruction.
    pub fuel: u64,
    /// The part of that which each covered line used.
    #[serde(default)]
    pub line_fuel: BTreeMap<u32, u64>,
    /// What the run tried to do to the world.
    pub effects: Vec<Effect>,
    /// The pictures that the run drew. Left out of the JSON when there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<Figure>,
    /// What its lines produced. This and the fields after it come from a second run, which records them.
    #[serde(default)]
    pub values: Vec<LineValues>,
    /// The same for each of a few calls, of the functions whose calls differed. Left out of the JSON when there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<CallValues>,
    /// What the top-level variables that the snippet set or changed held at the end.
    #[serde(default)]
    pub variables: BTreeMap<String, String>,
    /// What the snippet returned, if it ran as the body of a function and that was not `None`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub returned: Option<String>,
    /// Its lines, calls and values in order, if that was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<Vec<Step>>,
}

/// A picture that a run drew.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Figure {
    /// The name of its file.
    pub name: String,
    /// Such as `image/png`.
    pub media_type: String,
    /// Its bytes.
    pub base64: String,
}

/// One of the three agents, in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// Makes the world that the snippet expects.
    Environment,
    /// Writes and repairs prefixes.
    Refinement,
    /// Combines what works, through a generator program.
    Evolution,
}

impl Stage {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Environment => "environment",
            Self::Refinement => "refinement",
            Self::Evolution => "evolution",
        }
    }
}

/// What chooses an agent's actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PolicyKind {
    /// The built-in rules.
    Rules,
    /// A language model.
    Model,
}

/// A statement that no prefix covers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Uncovered {
    /// The line on which it starts.
    pub line: u32,
    /// Why it is not covered.
    pub reason: Reason,
    /// The exception, guard or line responsible, for a person to read.
    pub detail: String,
    /// Whose fault it is, if the line raises. Left out of the JSON otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blame: Option<Blame>,
}

/// Why a statement is not covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// No context can reach it.
    Unreachable,
    /// It raised on every try.
    Raises,
    /// An earlier line raised on every try.
    Blocked,
    /// It needs something that the sandbox lacks.
    Unsupported,
    /// The budget ran out first.
    NotReached,
}

/// What a search spent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Cost {
    /// Runs in the sandbox.
    pub runs: u64,
    /// Requests to the model.
    pub model_calls: u64,
    /// Tokens that the model read and wrote.
    pub tokens: u64,
    /// Wall time: the only field that may differ between two searches with the same input, seed and options.
    pub seconds: f64,
    /// What ended the search before it was done, if anything did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped_by: Option<Stop>,
}

impl Cost {
    /// Takes in that of a part of the work, but for its time.
    pub(crate) fn add(&mut self, part: Self) {
        self.runs += part.runs;
        self.model_calls += part.model_calls;
        self.tokens += part.tokens;
        self.stopped_by = self.stopped_by.max(part.stopped_by);
    }
}

/// Whose fault an exception is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Blame {
    /// The code raises on purpose, or fails so on an input that it invites.
    Code,
    /// It depends on a value that partex made up, or failed to. Real input may never cause it.
    InventedValue,
    /// The code asked for something that the sandbox lacks or refuses.
    Sandbox,
}

/// What ends a search early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// Its runs together used up `--max-fuel`. The result repeats all the same.
    Fuel,
    /// `--max-seconds` was nearly up.
    Time,
    /// Ctrl-C, or a client that cancelled its call.
    Interrupt,
}

impl Stop {
    /// Whether it came from outside, so that another search might have gone further.
    pub(crate) fn is_untimely(self) -> bool {
        self != Self::Fuel
    }

    /// What a result says of it.
    pub(crate) fn note(self) -> String {
        let note = match self {
            Self::Fuel => "the search ran out of fuel, and this is what it had found; --max-fuel allows more",
            Self::Time => "the search ran out of time, and this is what it had found; --max-seconds allows more",
            Self::Interrupt => "the search was interrupted, and this is what it had found",
        };
        note.to_owned()
    }
}

/// The record that stands in place of a [`Report`] for a snippet that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rejection {
    /// The format's [version](super::VERSION).
    pub schema: u32,
    /// The file name, or the `id` of the batch record.
    pub id: String,
    /// What is wrong with it.
    pub error: Problem,
}

/// Why a snippet cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Problem {
    /// A stable word for scripts to match on.
    pub kind: String,
    /// The cause, for a person to read.
    pub message: String,
    /// The line at fault, if there is one.
    pub line: Option<u32>,
}
