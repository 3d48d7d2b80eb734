//! The objective of `tests`: each way of each condition in a call that ends as the code means it to, and each crash.

use std::collections::BTreeSet;

use crate::context::Context;
use crate::search::{Budget, Examined, Fuel, Objective, RunError, Runner, SearchProgress, Shown};
use crate::trace::{CallEnding, Mark, Trace};

pub struct Behaviours<'a> {
    pub runner: &'a dyn Runner,
    pub wanted: &'a BTreeSet<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Behaviour {
    Reaches(Mark),
    Returns,
    /// It raises an exception of this class on purpose.
    Refuses(String),
    /// It does so by accident, on this line.
    Crashes(String, Option<u32>),
}

impl Objective for Behaviours<'_> {
    type Finding = Behaviour;
    type Details = ();

    fn wanted(&self) -> &BTreeSet<u32> {
        self.wanted
    }

    fn examine(&mut self, context: &Context, budget: &mut Budget, fuel: Fuel) -> Result<Examined<Self>, RunError> {
        let trace = budget.describe(self.runner, context, fuel)?;
        Ok(Examined { findings: behaviours(&trace).unwrap_or_default(), trace, details: () })
    }

    fn is_preserved(&self, original: Shown<Behaviour>, smaller: Shown<Behaviour>) -> bool {
        smaller.findings.is_superset(original.findings)
    }

    /// Lines are not all that is wanted, so the policy says when there is no more to find.
    fn is_done(&self, _: &SearchProgress<Behaviour>) -> bool {
        false
    }
}

fn behaviours(trace: &Trace) -> Option<BTreeSet<Behaviour>> {
    let call = trace.calls.first()?;
    let ending = match call.ending.as_ref()? {
        CallEnding::Returned { .. } => Behaviour::Returns,
        CallEnding::Refused(error) => Behaviour::Refuses(error.kind.clone()),
        CallEnding::Crashed(error) => {
            return Some([Behaviour::Crashes(error.kind.clone(), error.lines.last().copied())].into());
        }
    };
    Some(call.marks.iter().copied().map(Behaviour::Reaches).chain([ending]).collect())
}
