//! A plan with what came of running it: all that steering and repair look at.

use std::collections::{BTreeSet, HashMap};

use super::solve::Observed;
use crate::analysis::{PlaceId, Site};
use crate::python::Span;
use crate::search::{SearchState, Trial};
use crate::trace::Failure;
use crate::values::plan::Plan;
use crate::values::{Kind, ValueSpec};

pub struct PlanRun<'a> {
    pub state: &'a SearchState<'a>,
    pub plan: &'a Plan,
    pub trial: &'a Trial,
    /// What each place was built as.
    pub kinds: &'a HashMap<PlaceId, Kind>,
    pub observed: &'a Observed,
    /// The exceptions that passed through the snippet, if a run has been spent to see them.
    pub caught: Option<&'a [Failure]>,
}

impl PlanRun<'_> {
    pub fn spec(&self, id: PlaceId) -> ValueSpec<'_> {
        ValueSpec::new(self.plan, vec![id])
    }

    /// The expressions within a span that are part of this plan's run.
    pub fn sites(&self, span: Span) -> impl Iterator<Item = &Site> {
        self.plan.facts.sites.iter().filter(move |site| span.contains(site.span) && self.plan.runs(site.entry_point))
    }

    /// The names in a span that were only guessed to be real.
    pub fn guesses(&self, span: Span) -> impl Iterator<Item = String> {
        let names: BTreeSet<String> = self.sites(span).filter_map(|site| site.guessed.clone()).collect();
        names.into_iter()
    }
}
