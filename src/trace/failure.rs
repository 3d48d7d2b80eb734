//! An exception that ended a part of a run.

use serde::{Deserialize, Serialize};

use super::seen::{SeenClass, SeenValue};
use crate::python::Span;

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
    /// Outermost first. Of a deep recursion, only the two ends.
    pub frames: Vec<Frame>,
    /// The missing name, attribute, module or file, the `repr` of the missing key, or what the sandbox refused.
    pub subject: Option<String>,
    /// Whether a `raise` in the snippet started it. Raising a caught error again does not count.
    pub deliberate: bool,
    /// Whether a `raise` in another module of the project did.
    pub refused_by_the_project: bool,
    /// Whether a `raise` in the context did: a stand-in was made to fail.
    pub staged: bool,
    /// Whether it, or an error that led to it, comes from something that the sandbox lacks or refuses.
    pub unsupported: bool,
    /// The variables on the snippet's failing line.
    pub variables: Vec<SeenValue>,
    /// What lacks the missing attribute or member. Of a `TypeError`, the dotted names in the failing expression.
    pub operands: Vec<SeenValue>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Frame {
    Prefix {
        line: u32,
    },
    Snippet(Position),
    Driver {
        line: u32,
    },
    /// In `json.decoder.JSONDecoder.decode`, say.
    Library {
        function: String,
        line: u32,
    },
}

impl Failure {
    /// Whether its class is this one, or derives from it.
    pub fn is(&self, class: &str) -> bool {
        self.bases.iter().any(|base| base == class)
    }

    /// Whether it says that a value was of the wrong type.
    pub fn is_mismatch(&self) -> bool {
        matches!(self.kind.as_str(), "TypeError" | "AttributeError")
    }

    /// Where its frames in the snippet were, outermost first.
    pub fn positions(&self) -> impl DoubleEndedIterator<Item = &Position> + Clone {
        self.frames.iter().filter_map(|frame| if let Frame::Snippet(position) = frame { Some(position) } else { None })
    }

    /// The innermost of those.
    pub fn position(&self) -> Option<&Position> {
        self.positions().next_back()
    }

    /// The library function in which the snippet's failing expression got stuck, if that is written in Python.
    pub fn library_call(&self) -> Option<&str> {
        let mut inside = self.frames.rsplit(|frame| matches!(frame, Frame::Snippet(_)));
        match inside.next()?.first()? {
            Frame::Library { function, .. } => Some(function.trim_end_matches(".__init__")),
            _ => None,
        }
    }

    /// The module and the member, for `os.missing` or `from os import missing`.
    pub fn missing_member(&self) -> Option<(&str, &str)> {
        match (&self.operands[..], &self.subject) {
            ([SeenValue { class: SeenClass::Module(module), .. }], Some(member)) => Some((module, member)),
            _ => None,
        }
    }

    /// Whether it only says that something was not supplied.
    pub fn is_about_absence(&self) -> bool {
        matches!(self.kind.as_str(), "NameError" | "ModuleNotFoundError" | "FileNotFoundError" | "EOFError")
    }
}

#[cfg(test)]
impl Failure {
    /// An accident that takes up the whole of a line of the snippet.
    pub fn of(kind: &str, line: u32) -> Self {
        let (message, subject, deliberate, unsupported, variables, operands) = Default::default();
        let (kind, bases) = (kind.to_owned(), vec![kind.to_owned()]);
        let frames = vec![Frame::Snippet(Position { line, column: 0, end_line: line, end_column: u32::MAX })];
        Self {
            phase: Phase::Snippet,
            kind,
            bases,
            message,
            frames,
            subject,
            deliberate,
            refused_by_the_project: false,
            staged: false,
            unsupported,
            variables,
            operands,
        }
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

impl Position {
    pub fn span(self) -> Span {
        Span { start: (self.line, self.column), end: (self.end_line, self.end_column) }
    }
}
