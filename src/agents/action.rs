//! What a policy can do, and what it is told afterwards.

use super::lab::Lab;
use super::{Error, TrialId, generator};
use crate::context::Context;
use crate::sandbox::Observation;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Run the snippet in this context.
    Write(Context),
    /// Run it to see the sides of its comparisons and what it asks of placeholders. This never counts as coverage.
    Probe(Context),
    /// Run a Python program whose `generate()` yields prefixes, or pairs of prefix and driver, and try each.
    Generate(String),
}

#[derive(Clone, Debug)]
pub enum Feedback {
    Ran(TrialId),
    Probed(Vec<Observation>),
    Generated,
}

#[derive(Clone, Debug)]
pub struct Turn {
    pub action: Action,
    pub feedback: Feedback,
    /// How many lines no earlier turn had covered.
    pub gained: usize,
}

impl Action {
    pub(super) fn perform(&self, lab: &mut Lab) -> Result<Feedback, Error> {
        match self {
            Self::Write(context) => lab.attempt(context.clone()).map(Feedback::Ran),
            Self::Probe(context) => lab.probe(context).map(Feedback::Probed),
            Self::Generate(program) => generator::run(lab, program),
        }
    }
}
