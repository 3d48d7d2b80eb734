//! What goes into a run.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::GivenFiles;
use crate::python::Literal;

/// A snippet that CPython has accepted, compiled with its counters.
#[derive(Clone, Debug)]
pub struct Program {
    /// The lines on which a statement starts.
    pub statements: BTreeSet<u32>,
    pub source: Arc<str>,
    /// The line of each statement, by the number that its counters carry.
    pub(super) lines: Arc<[u32]>,
    /// The marshalled code object.
    pub(super) code: Arc<[u8]>,
    pub(super) extra: Option<Extra>,
}

/// What a run reports only on request.
#[derive(Clone, Copy, Debug)]
pub(super) enum Extra {
    Behaviour,
    Decoy,
    Figures,
    Observations,
    Raises,
}

impl Program {
    pub(super) fn new(source: &str, lines: Vec<u32>, code: Vec<u8>) -> Self {
        Self {
            statements: lines.iter().copied().collect(),
            source: source.into(),
            lines: lines.into(),
            code: code.into(),
            extra: None,
        }
    }

    /// The Python that has the harness load this program for the project's `module`, and the program to run after
    /// that: its drivers see the names of the module as it is loaded already.
    pub fn as_module(&self, module: &str, purpose: Purpose) -> (String, Self) {
        let (name, code) = (Literal::from(module), Literal::Bytes(self.code.to_vec()));
        let elsewhere = Literal::Bool(purpose == Purpose::Elsewhere);
        let preamble = format!("subject.install({name}, {code}, elsewhere={elsewhere})");
        (preamble, Self { code: Arc::default(), ..self.clone() })
    }

    /// The same program, whose runs also report their pictures. Drawing them can take far longer than the run.
    pub fn with_figures(self) -> Self {
        Self { extra: Some(Extra::Figures), ..self }
    }

    /// The same program, whose runs also report the exceptions that are caught.
    pub fn with_raises(self) -> Self {
        Self { extra: Some(Extra::Raises), ..self }
    }

    /// The same program, whose runs also report all that a caller could see them do. Their prefixes and drivers must be
    /// marked for that.
    pub fn with_behaviour(self) -> Self {
        Self { extra: Some(Extra::Behaviour), ..self }
    }

    /// The same program, whose runs are on the decoy machine.
    pub fn on_the_decoy(self) -> Self {
        Self { extra: Some(Extra::Decoy), ..self }
    }

    /// The same program, whose runs report what is asked of placeholders, and cover nothing.
    pub fn with_observations(self) -> Self {
        Self { extra: Some(Extra::Observations), lines: Arc::default(), ..self }
    }
}

/// What a compiled snippet reports as it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Coverage,
    /// That, and which way each condition inside a statement goes.
    Truths,
    /// Those, and whether a comparison is on its boundary.
    Conditions,
    /// The sides of its comparisons, in a run [with observations](Program::with_observations).
    Comparisons,
    /// Coverage, with the items of its sets in another order.
    Elsewhere,
    /// The first values of each line. It covers nothing.
    Values,
    /// Those, and each line and call in order.
    Trace,
}

/// One run: the prefix, the snippet and the driver, in that order and in one `__main__`.
#[derive(Clone, Copy, Debug)]
pub struct Job<'a> {
    pub program: &'a Program,
    pub prefix: &'a str,
    pub driver: &'a str,
    pub files: &'a GivenFiles,
}

impl<'a> Job<'a> {
    pub fn new(program: &'a Program, prefix: &'a str, driver: &'a str) -> Self {
        Self { program, prefix, driver, files: GivenFiles::NONE }
    }

    pub fn with(self, files: &'a GivenFiles) -> Self {
        Self { files, ..self }
    }
}
