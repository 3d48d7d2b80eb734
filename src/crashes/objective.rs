//! The objective of `check`: each accident that the code is to blame for, and the lines that lead to more.

use std::collections::BTreeSet;

use crate::autopsy::{Case, Charge, Examiner};
use crate::context::Context;
use crate::python::Span;
use crate::search::{Budget, Examined, Fuel, Objective, RunError, RunMode, SearchProgress, Shown};
use crate::trace::Position;

/// How many contexts of one batch may find nothing new, in a row.
const PATIENCE: usize = 36;

pub struct Crashes<'a> {
    examiner: Examiner<'a>,
    /// The statements of the functions to check. A crash counts if one of them is on its stack.
    wanted: &'a BTreeSet<u32>,
    /// Whether the search is still for ways into them, and so is done when each has run.
    pub(super) is_covering: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    Line(u32),
    Crash { span: Span, kind: String, is_doubtful: bool },
}

impl<'a> Crashes<'a> {
    pub fn new(examiner: Examiner<'a>, wanted: &'a BTreeSet<u32>) -> Self {
        Self { examiner, wanted, is_covering: true }
    }

    pub(super) fn examiner(&self) -> &Examiner<'a> {
        &self.examiner
    }
}

impl Objective for Crashes<'_> {
    type Finding = Progress;
    type Details = Option<Charge>;

    fn wanted(&self) -> &BTreeSet<u32> {
        self.wanted
    }

    fn examine(&mut self, context: &Context, budget: &mut Budget, fuel: Fuel) -> Result<Examined<Self>, RunError> {
        let trace = budget.run(self.examiner.runner, [context.prefix(), context.driver()], RunMode::Cover, fuel)?;
        let is_wanted = |at: &Position| self.examiner.statement_at(*at).is_some_and(|it| self.wanted.contains(&it));
        let failure = trace.failures.first().filter(|it| it.positions().any(is_wanted));
        let case = failure.map(|failure| Case { context, trace: &trace, failure });
        let charge = case.map(|it| self.examiner.charge(it, budget)).transpose()?.flatten();
        let crash = charge.as_ref().zip(failure).map(|(&Charge { span, is_doubtful, .. }, failure)| Progress::Crash {
            span,
            kind: failure.kind.clone(),
            is_doubtful,
        });
        let findings = trace.covered.intersection(self.wanted).copied().map(Progress::Line).chain(crash).collect();
        Ok(Examined { trace, findings, details: charge })
    }

    fn is_preserved(&self, original: Shown<Progress>, smaller: Shown<Progress>) -> bool {
        original.findings.iter().all(|it| matches!(it, Progress::Line(_)) || smaller.findings.contains(it))
    }

    fn is_done(&self, progress: &SearchProgress<Progress>) -> bool {
        self.is_covering && (progress.barren >= PATIENCE || progress.state.uncovered().is_empty())
    }
}
