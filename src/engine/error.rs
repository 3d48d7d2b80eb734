use std::fmt::Display;

use crate::agents;
use crate::sandbox;
use crate::schema::{self, INTERNAL, Problem, Rejection, STOPPED, Stop};
use crate::snippet::{Complaint, Snippet, Unusable};
use crate::supervision::Deadline;

/// Why there is no result: the input is not usable Python, or partex itself failed.
///
/// What the code does when it runs is never an error. An exception, a crash or an exhausted limit is an
/// [`Outcome`](schema::Outcome).
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: &'static str,
    message: String,
    line: Option<u32>,
    input: Option<Box<str>>,
    pub(crate) excerpt: Option<Excerpt>,
}

/// The line on which a syntax error is.
#[derive(Debug)]
pub(crate) struct Excerpt {
    pub text: String,
    /// In characters, from 1.
    pub column: Option<u32>,
}

/// The id of the input at fault, and the fault.
pub(crate) type InputError = (String, Error);

impl Error {
    /// A stable word for the cause, as in an error record: `internal` for a failure of partex, `model` for a model or
    /// a prompt that cannot be used, `library` for a runtime, wheel or project that cannot be, and otherwise what is
    /// wrong with the input, such as `syntax` or `empty`.
    pub fn kind(&self) -> &str {
        self.kind
    }

    /// The line at fault, if there is one.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    /// The id of the [`Code`](super::Code) or the package at fault, if one is.
    pub fn input(&self) -> Option<&str> {
        self.input.as_deref()
    }

    pub(crate) fn of_input((id, error): InputError) -> Self {
        Self { input: Some(id.into()), ..error }
    }

    pub(crate) fn unusable(cause: Unusable) -> Self {
        Self { kind: cause.kind(), line: cause.line(), ..Self::internal(cause) }
    }

    pub(super) fn empty(cause: impl Display) -> Self {
        Self { kind: Unusable::Empty.kind(), ..Self::internal(cause) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.kind == Unusable::Empty.kind()
    }

    pub(crate) fn internal(cause: impl Display) -> Self {
        Self { kind: INTERNAL, message: cause.to_string(), line: None, input: None, excerpt: None }
    }

    pub(super) fn model(cause: impl Display) -> Self {
        Self { kind: "model", ..Self::internal(cause) }
    }

    pub(crate) fn bad_result(cause: impl Display) -> Self {
        Self { kind: "bad_result", ..Self::internal(cause) }
    }

    pub(crate) fn bad_arguments(cause: impl Display) -> Self {
        Self { kind: "bad_arguments", ..Self::internal(cause) }
    }

    pub(super) fn library(cause: impl Display) -> Self {
        Self { kind: "library", ..Self::internal(cause) }
    }

    pub(super) fn package(cause: impl Display) -> Self {
        Self { kind: "package", ..Self::internal(cause) }
    }

    pub(crate) fn output(cause: impl Display) -> Self {
        Self { kind: "output", ..Self::internal(cause) }
    }

    pub(super) fn effects(cause: impl Display, line: Option<u32>) -> Self {
        Self { kind: "effects", line, ..Self::internal(cause) }
    }

    /// For work that had to stop before it had anything to report.
    pub(crate) fn stopped(stop: Stop) -> Self {
        let cause = match stop {
            Stop::Interrupt => "it was interrupted before there was anything to report",
            _ => "the time ran out before there was anything to report; --max-seconds allows more",
        };
        Self { kind: STOPPED, ..Self::internal(cause) }
    }

    pub(crate) fn is_stop(&self) -> bool {
        self.kind == STOPPED
    }

    /// Once the deadline has passed, that is why any step of partex's own fails.
    pub(super) fn unless_late(self, deadline: &Deadline) -> Self {
        deadline.stop().filter(|_| self.kind == INTERNAL && deadline.has_passed()).map_or(self, Self::stopped)
    }

    pub(super) fn search(cause: agents::Error) -> Self {
        match cause {
            agents::Error::Runner(cause) => Self::internal(cause),
            agents::Error::Policy(cause) => Self::model(cause),
            agents::Error::Given(_) => Self::bad_arguments(cause),
        }
    }

    pub(super) fn syntax(Complaint { message, line, column }: Complaint, snippet: &Snippet) -> Self {
        let excerpt = line.and_then(|line| snippet.line(line)).map(|text| Excerpt { text: text.to_owned(), column });
        Self { kind: "syntax", message, line, input: None, excerpt }
    }

    pub(super) fn thread(cause: std::io::Error) -> Self {
        Self::internal(sandbox::Error::Thread(cause))
    }

    /// The record that stands in place of the result for `id`.
    pub(crate) fn record(&self, id: &str) -> Rejection {
        let error = Problem { kind: self.kind.to_owned(), message: self.message.clone(), line: self.line };
        Rejection { schema: schema::VERSION, id: id.to_owned(), error }
    }
}
