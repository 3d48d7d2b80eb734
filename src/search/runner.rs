//! The one way in which a search reaches Python.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::limits::Limits;
use crate::python::Installed;
use crate::trace::{CallDetail, Invalid, SplitDriver, Trace};

/// Runs one snippet, with whatever the user has given it. The sandbox is a runner, and tests have a fake.
pub trait Runner: Sync {
    /// Runs the prefix, the snippet and the driver, in that order and in a fresh interpreter.
    fn run(&self, prefix: &str, driver: &str, mode: RunMode, limits: &Limits) -> Result<Trace, RunError>;

    /// Runs the prefix and the snippet, then each of the drivers, all in one interpreter.
    fn call_each(
        &self,
        prefix: &str,
        drivers: &[SplitDriver],
        detail: CallDetail,
        limits: &Limits,
    ) -> Result<Trace, RunError>;

    /// Runs a program that is not the snippet, such as a generator.
    fn run_script(&self, source: &str, limits: &Limits) -> Result<Trace, RunError>;

    /// Why CPython would refuse a text, if it would. This costs several runs.
    fn syntax_error(&self, source: &str) -> Result<Option<Invalid>, RunError>;

    /// How many times more fuel an ordinary snippet burns here than with the standard library alone.
    fn fuel_scale(&self) -> u64;
}

/// What a run is to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunMode {
    /// The lines and branches that it covers.
    Cover,
    /// Those, and the exceptions that are caught.
    Explain,
    /// The sides of its comparisons, and what it asks of placeholders. It covers nothing.
    Probe,
    /// Its coverage, and all that a caller could see it do. The prefix and the driver must be marked for that.
    Watch,
    /// What it does on a machine where everything seems to work, and the leads to more. Its coverage is make-believe.
    Decoy,
}

/// A failure of the runner itself. Nothing that Python code does gives one.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct RunError(#[from] Box<dyn std::error::Error + Send + Sync>);

/// The code that is searched.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub runner: &'a dyn Runner,
    pub source: &'a str,
    /// The lines on which a statement starts, as CPython has them.
    pub statements: &'a BTreeSet<u32>,
    /// The real libraries that it can import.
    pub installed: &'a Arc<Installed>,
}
