//! What a search is for.

use std::collections::BTreeSet;

use super::{Budget, Fuel, RunError, SearchState};
use crate::context::Context;
use crate::trace::Trace;

/// All that differs between one kind of search and another. Policies, the mutator and the shrinker serve them all.
pub trait Objective {
    /// Something that is worth finding once: a covered line, or a way in which two versions differ.
    type Finding: Ord + Clone;
    /// What it keeps of a trial for its report, beyond the trace.
    type Details;

    /// The lines that policies are to steer for.
    fn wanted(&self) -> &BTreeSet<u32>;

    /// Makes the runs that it needs to judge a context.
    fn examine(&mut self, context: &Context, budget: &mut Budget, fuel: Fuel) -> Result<Examined<Self>, RunError>;

    /// Whether a smaller context still shows what the original was chosen for.
    fn is_preserved(&self, original: Shown<Self::Finding>, smaller: Shown<Self::Finding>) -> bool;

    /// Whether to try no more, though the budget would allow it.
    fn is_done(&self, progress: &SearchProgress<Self::Finding>) -> bool;
}

/// What one context showed.
pub struct Examined<O: Objective + ?Sized> {
    /// The subject's run, which is what policies see.
    pub trace: Trace,
    pub findings: BTreeSet<O::Finding>,
    pub details: O::Details,
}

/// What a trial that has been kept showed.
pub struct Shown<'a, F> {
    pub trace: &'a Trace,
    pub findings: &'a BTreeSet<F>,
}

/// How a search stands.
pub struct SearchProgress<'a, F> {
    pub state: &'a SearchState<'a>,
    /// The findings of all its trials.
    pub found: &'a BTreeSet<F>,
    /// How many trials in a row, of the present batch, have added none.
    pub barren: usize,
}
