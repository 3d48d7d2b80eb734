//! The objective of `run`: every line, in some context.

use std::collections::BTreeSet;

use super::{Budget, Examined, Fuel, Given, Objective, RunError, RunMode, Runner, SearchProgress, Shown};
use crate::context::Context;
use crate::schema::OutcomeKind;
use crate::trace::{Failure, Phase, Trace};

/// How many contexts of one batch may cover nothing new, in a row.
const PATIENCE: usize = 36;

pub struct LineCoverage<'a> {
    pub runner: &'a dyn Runner,
    pub wanted: &'a BTreeSet<u32>,
    pub given: &'a Given,
}

impl Objective for LineCoverage<'_> {
    type Finding = u32;
    type Details = ();

    fn wanted(&self) -> &BTreeSet<u32> {
        self.wanted
    }

    fn examine(&mut self, context: &Context, budget: &mut Budget, fuel: Fuel) -> Result<Examined<Self>, RunError> {
        let trace =
            budget.run(self.runner, [&self.given.after(context), &self.given.driver(context)], RunMode::Cover, fuel)?;
        Ok(Examined { findings: &trace.covered & self.wanted, trace, details: () })
    }

    fn is_preserved(&self, original: Shown<u32>, smaller: Shown<u32>) -> bool {
        // A call of the driver's that fails before it gets into the snippet shows nothing.
        let is_idle = |failure: &Failure| failure.phase == Phase::Driver && failure.position().is_none();
        let sheds_a_failure = matches!(&original.trace.failures[..], [only] if is_idle(only))
            && smaller.trace.outcome.kind == OutcomeKind::Finished;
        smaller.findings.is_superset(original.findings)
            && (sheds_a_failure || ending(smaller.trace) == ending(original.trace))
    }

    fn is_done(&self, progress: &SearchProgress<u32>) -> bool {
        progress.barren >= PATIENCE || progress.state.uncovered().is_empty()
    }
}

/// How a run ended, with the class and the place of each exception.
fn ending(trace: &Trace) -> (OutcomeKind, Vec<impl PartialEq>) {
    let failures = trace.failures.iter().map(|it| (&it.kind, it.position().map(|at| (at.line, at.column))));
    (trace.outcome.kind, failures.collect())
}
