//! What a policy can do, and what it is told afterwards.

use serde::Serialize;

use super::lab::Lab;
use super::{Error, TrialId, generator};
use crate::context::{Context, Edit, Item, Origin, Section};
use crate::python::Literal;
use crate::trace::Observation;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Run the snippet in this context.
    Write(Context),
    /// Run it in a trial's context, with one change.
    Edit(TrialId, Edit),
    /// Run it to see the sides of its comparisons and what it asks of placeholders. This never counts as coverage.
    Probe(Context),
    /// Run it to see the value of an expression just before a line. Nor does this.
    Inspect { trial: TrialId, line: u32, expression: String },
    /// Run a Python program whose `generate()` yields prefixes, or pairs of prefix and driver, and try each.
    Generate(String),
    /// Nothing to run: what a model said was no action, for this reason.
    Malformed(String),
    /// Nothing to run: a model said that it has no more to try.
    Done,
}

#[derive(Clone, Debug)]
pub enum Feedback {
    Ran(TrialId),
    Probed(Vec<Observation>),
    Generated(Generated),
    /// It counts for nothing, for this reason.
    Refused(String),
    Nothing,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Generated {
    pub tried: usize,
    /// The reason for each context that was refused.
    pub refused: Vec<String>,
    /// What stopped the generator, if it did not finish.
    pub error: Option<String>,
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
            Self::Write(context) => lab.submit(context.clone()),
            Self::Edit(trial, edit) => match lab.state[*trial].context.edited(edit, Origin::Suggested) {
                Ok(context) => lab.submit(context),
                Err(reason) => Ok(Feedback::Refused(reason)),
            },
            Self::Probe(context) => lab.probe(context).map(Feedback::Probed),
            Self::Inspect { trial, line, expression } => {
                let arguments = [Literal::Int((*line).into()).into(), expression.as_str().into()];
                let request = Item::template("__inspect__($0, $1)", &arguments);
                let context = lab.state[*trial].context.appending(Section::Prefix, [request]);
                let mut seen = lab.probe(&context)?;
                seen.retain(|observation| matches!(observation, Observation::Inspected { .. }));
                Ok(Feedback::Probed(seen))
            }
            Self::Generate(program) => generator::run(lab, program),
            Self::Malformed(reason) => Ok(Feedback::Refused(reason.clone())),
            Self::Done => Ok(Feedback::Nothing),
        }
    }
}
