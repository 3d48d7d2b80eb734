//! Two revisions of a project, compared definition by definition.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Comparison, Rejection, Verdict};

/// The result of `diff --git --json`. An id is `FILE::NAME`, or `FILE` for a whole file or its top-level code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ChangeSet {
    /// The format's [version](super::VERSION).
    pub schema: u32,
    /// What may be concluded of them all.
    pub verdict: Verdict,
    /// The revision or the range, as it was given.
    pub revision: String,
    /// One for each changed function, class or variable, for changed top-level code, and for a few of their users.
    pub comparisons: Vec<Comparison>,
    /// What could not be compared, or was not reached in time. Any makes the verdict at least `inconclusive`.
    pub errors: Vec<Rejection>,
    /// What seems to be broken in the new revision, apart from the comparisons. Any makes the verdict at least
    /// `inconclusive`.
    #[serde(default)]
    pub faults: Vec<Fault>,
    /// The definitions that only the new revision has. By themselves they are no difference.
    #[serde(default)]
    pub added: Vec<Added>,
    /// The definitions and files that only the old revision has.
    #[serde(default)]
    pub removed: Vec<Removed>,
    /// What was renamed or moved. If it also changed, it is among the comparisons too.
    #[serde(default)]
    pub moved: Vec<Moved>,
    /// The Python files with changes only to layout, comments, annotations, imports or the order of definitions. Where
    /// a `FILE::NAME` was asked for, that id.
    #[serde(default)]
    pub unaffected: Vec<String>,
    /// The changed test files, which are not run.
    #[serde(default)]
    pub tests: Vec<String>,
    /// The changed paths that are not Python files.
    #[serde(default)]
    pub not_compared: Vec<String>,
}

/// A line of the new revision that would fail: an import, an undefined name, or a call that no longer suits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Fault {
    /// The id of the code that it is in.
    pub id: String,
    /// Its number in the file.
    pub line: u32,
    /// The name at issue.
    pub name: String,
    /// What is wrong with that, such as `is not defined`.
    pub problem: String,
}

/// A new function, class or variable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Added {
    /// Its id.
    pub id: String,
    /// Up to three calls. There are none if it was not run.
    pub examples: Vec<Example>,
}

/// A call and what came of it, for a person to read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Example {
    /// Such as `shipping(30)`.
    pub call: String,
    /// Such as `15`, or `raises ValueError: too heavy`.
    pub result: String,
}

/// Something that the new revision no longer has under its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Removed {
    /// Its id in the old revision.
    pub id: String,
    /// The code that still uses it. Any makes the verdict `different`.
    pub users: Vec<User>,
    /// The code that uses a member of that name on an object of unknown class. Any makes it at least `inconclusive`.
    pub possible_users: Vec<User>,
    /// The decorator or the library's base class through which it may have been called, such as `@app.route`. That too
    /// makes the verdict at least `inconclusive`.
    pub hook: Option<String>,
}

/// A place in the new revision that uses something.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct User {
    /// The id of the code that it is in.
    pub id: String,
    /// The line of the use.
    pub line: u32,
}

/// A definition or a file that has another name, or is somewhere else.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Moved {
    /// Its id in the old revision.
    pub old: String,
    /// Its id in the new.
    pub new: String,
}

impl ChangeSet {
    /// Those of its parts.
    pub(crate) fn verdicts(&self) -> impl Iterator<Item = Verdict> {
        let errors = self.errors.iter().map(|_| Verdict::Inconclusive);
        self.comparisons
            .iter()
            .map(|it| it.verdict)
            .chain(errors)
            .chain(self.faults.iter().map(|_| Verdict::Inconclusive))
            .chain(self.removed.iter().filter_map(Removed::verdict))
    }
}

impl Removed {
    /// It has none if nothing uses it.
    pub(crate) fn verdict(&self) -> Option<Verdict> {
        match (&self.users[..], &self.possible_users[..]) {
            ([], []) if self.hook.is_none() => None,
            ([], _) => Some(Verdict::Inconclusive),
            _ => Some(Verdict::Different),
        }
    }
}
