//! One of many calls that were made in a single run.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Deserialize;

/// A driver, as its last statement and those that lead up to it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SplitDriver {
    pub set_up: String,
    pub last: String,
}

/// How much is to be reported of each call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallDetail {
    Ending,
    /// That, and a digest of its result and its variables.
    Digest,
    /// The ending, and its [`Account`].
    Account,
}

/// Something that can happen on a line, and is worth a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mark {
    pub line: u32,
    /// 0 for the statement. Each condition in it has a number of its own.
    pub site: u8,
    /// Which way a test went; `None` for a statement that has none. A comparison's boundary has two ways too: on it,
    /// and just across it.
    pub way: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct CallReport {
    /// Of its last statement alone.
    #[serde(skip)]
    pub marks: BTreeSet<Mark>,
    #[serde(skip)]
    pub read_the_clock: bool,
    /// How long it slept, which takes no time in the sandbox.
    #[serde(skip)]
    pub waited: Duration,
    /// `None` if it was never made, or if its end tells only of the sandbox.
    pub ending: Option<CallEnding>,
    pub digest: Option<String>,
    pub account: Option<Box<Account>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallEnding {
    /// With the result, if that is a short text.
    Returned {
        text: Option<String>,
    },
    /// The project's code raised on purpose.
    Refused(Raised),
    Crashed(Raised),
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Raised {
    pub kind: String,
    pub message: String,
    /// The snippet's lines that it passed through, outermost first.
    pub lines: Vec<u32>,
}

/// All that a test can say of a call. Its texts are Python, as the guest wrote it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Account {
    /// About `result`, the most telling first; and for want of those, about its parts and then its class.
    pub result: Vec<Check>,
    pub fallback: Vec<Check>,
    /// About the driver's variables, the module's, the environment's and files, where the call changed them.
    pub changes: Vec<Check>,
    /// About the driver's variables, if it changed none and gave `None`.
    pub unchanged: Vec<Check>,
    pub raises: Option<ExpectedError>,
    /// The class of its first warning.
    pub warns: Option<String>,
    pub stdout: String,
    pub stderr: String,
    /// The module's variables that it changed, each with the value that it had before.
    pub globals: Vec<(String, String)>,
    pub uses_files: bool,
    /// Whether it asked the system about a path by way of its home folder.
    pub uses_home: bool,
    pub uses_arguments: bool,
    pub changes_environment: bool,
    /// A path outside its folder that it asked the system about.
    pub looks_outside: Option<String>,
    pub uses_chance: bool,
    /// Each module that the texts may need, with the name to import from it.
    pub imports: Vec<(String, Option<String>)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Check {
    pub subject: String,
    pub relation: Relation,
    pub expected: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Relation {
    #[serde(rename = "==")]
    Equals,
    #[serde(rename = "is")]
    Is,
    #[serde(rename = "isinstance")]
    IsInstance,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct ExpectedError {
    pub class: String,
    pub message: String,
}

impl Mark {
    /// The other way of the same test.
    pub fn opposite(self) -> Option<Self> {
        Some(Self { way: Some(!self.way?), ..self })
    }
}

impl Account {
    /// Whether it gives a test nothing to assert.
    pub fn is_blank(&self) -> bool {
        let is_silent = self.raises.is_none() && self.warns.is_none() && self.stdout.is_empty();
        is_silent && self.result.is_empty() && self.fallback.is_empty() && self.changes.is_empty()
    }
}

impl CallReport {
    /// Whether it ended as the code meant it to.
    pub fn is_orderly(&self) -> bool {
        matches!(self.ending, Some(CallEnding::Returned { .. } | CallEnding::Refused(_)))
    }
}
