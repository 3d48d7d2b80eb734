//! The objective of `tests`: each way of each condition in a call that ends as the code means it to, and each crash.

use std::collections::{BTreeSet, HashMap};

use crate::context::Context;
use crate::search::{Batch, Budget, Examined, Fuel, Objective, RunError, Runner, SearchProgress, Shown};
use crate::trace::{CallEnding, Mark, Trace};

pub struct Behaviours<'a> {
    pub runner: &'a dyn Runner,
    pub wanted: &'a BTreeSet<u32>,
    /// The runs that were made ahead of their trials.
    pub ahead: HashMap<Context, Trace>,
}

impl Behaviours<'_> {
    /// Makes the runs for these contexts all at once, where trials would make them one by one.
    pub fn run_ahead(&mut self, contexts: &[&Context], budget: &mut Budget, fuel: Fuel) -> Result<(), RunError> {
        let batch =
            |it: &&Context| Batch { prefix: it.prefix().to_owned(), drivers: Vec::from_iter(it.split_driver()) };
        let traces = budget.describe(self.runner, &Vec::from_iter(contexts.iter().map(batch)), fuel)?;
        self.ahead.extend(contexts.iter().copied().cloned().zip(traces));
        Ok(())
    }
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
        if !self.ahead.contains_key(context) {
            self.run_ahead(&[context], budget, fuel)?;
        }
        let trace = self.ahead.remove(context).expect("it has just run, if it had not before");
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
