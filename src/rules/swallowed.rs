//! Failures that the snippet catches. A trial does not show them, and they may be all that hides the rest of a block.

use super::moves::{Aim, Change, Move};
use super::plan_run::PlanRun;
use crate::analysis::Handler;
use crate::trace::Failure;

impl PlanRun<'_> {
    /// A run that shows what was caught, if that may be what keeps every trial from a line.
    pub fn explanation(&self) -> Option<Move> {
        let line = self.blocks_cut_short().find_map(|(_, line)| self.caught.is_none().then_some(line))?;
        Some(Move { aim: Aim::Explain(line), change: Change::Explain, entry_point: None })
    }

    /// The failures that cut such a block short, once a run has shown them.
    pub fn swallowed(&self) -> impl Iterator<Item = &Failure> {
        // A failure is reported again by each function that it passes, and is wanted as the block saw it.
        self.caught.into_iter().flatten().filter(|failure| {
            let Some(outermost) = failure.positions().next().map(|at| at.span()) else { return false };
            let is_uncaught = self.trial.trace.failures.iter().any(|it| it.position() == failure.position());
            !is_uncaught && self.blocks_cut_short().any(|(handler, _)| handler.guarded.contains(outermost))
        })
    }

    /// Each block whose exceptions were caught in this run, with the first line in it that was begun and that no trial
    /// has got past.
    fn blocks_cut_short(&self) -> impl Iterator<Item = (&Handler, u32)> {
        let (facts, covered) = (&self.plan.facts, &self.trial.trace.covered);
        let handlers = facts.handlers.iter().chain(&facts.suppressions);
        handlers.filter(|it| covered.contains(&it.line)).filter_map(|handler| {
            let mut statements = self.state.outline.statements.range(handler.guarded.start.0..=handler.guarded.end.0);
            let (&line, _) = statements.find(|(line, statement)| {
                let is_begun = statement.after.is_some_and(|after| self.leads_on(after, statement.parent));
                is_begun && self.state.statements.contains(line) && !self.state.covered.contains(line)
            })?;
            Some((handler, line))
        })
    }

    /// Whether the run went on from a line to the statement after it, which is directly under `parent`.
    fn leads_on(&self, line: u32, parent: Option<u32>) -> bool {
        let trace = &self.trial.trace;
        let is_passed_by = trace.branches.contains(&(line, false)) && !trace.branches.contains(&(line, true));
        trace.covered.contains(&line) && !(parent == Some(line) && is_passed_by)
    }
}
