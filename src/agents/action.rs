//! What a policy can do, and what it is told afterwards.

use serde::Serialize;

use super::generator;
use crate::context::{Context, Edit, Item, Origin, Section};
use crate::python::Literal;
use crate::search::{BatchSummary, Mutation, Objective, Refusal, RunError, TrialId, TrialRunner};
use crate::trace::{CallReport, Failure, Observation};

#[derive(Clone, Debug)]
pub enum Action {
    /// Run the snippet in this context.
    Write(Context),
    /// Run it in a trial's context, with one change.
    Edit(TrialId, Edit),
    /// Run it to see the sides of its comparisons and what it asks of placeholders. This never counts as coverage.
    Probe(Context),
    /// Run it to see the value of an expression just before a line. Nor does this.
    Inspect { trial: TrialId, line: u32, expression: String },
    /// Run a trial again, to see the exceptions that are caught. Nor does this.
    Explain(TrialId),
    /// Run each of many drivers, to see how far it gets. Nor does this.
    Screen(Vec<Context>),
    /// Run it in each variation of a context.
    Mutate(Mutation),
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
    Explained(Vec<Failure>),
    /// One for each driver.
    Screened(Vec<CallReport>),
    Generated(Generated),
    Refused(Refusal),
    Nothing,
}

/// What came of a mutation or a generator.
#[derive(Clone, Debug, Serialize)]
pub struct Generated {
    #[serde(flatten)]
    pub summary: BatchSummary,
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
    pub(super) fn perform(&self, runner: &mut TrialRunner<impl Objective>) -> Result<Feedback, RunError> {
        Ok(match self {
            Self::Write(context) => runner.attempt(context)?.into(),
            Self::Edit(trial, edit) => match runner.state[*trial].context.edited(edit, Origin::Suggested) {
                Ok(context) => runner.attempt(&context)?.into(),
                Err(reason) => Feedback::Refused(reason),
            },
            Self::Probe(context) => Feedback::Probed(runner.probe(context)?),
            Self::Inspect { trial, line, expression } => {
                let arguments = [Literal::Int((*line).into()).into(), expression.as_str().into()];
                let request = Item::template("__inspect__($0, $1)", &arguments);
                let mut seen = runner.probe(&runner.state[*trial].context.appending(Section::Prefix, [request]))?;
                seen.retain(|observation| matches!(observation, Observation::Inspected { .. }));
                Feedback::Probed(seen)
            }
            Self::Explain(trial) => Feedback::Explained(runner.explain(*trial)?),
            Self::Screen(contexts) => Feedback::Screened(runner.screen(std::slice::from_ref(contexts))?.concat()),
            Self::Mutate(mutation) => {
                let summary = runner.attempt_each(mutation.contexts().take(generator::MOST))?;
                Feedback::Generated(Generated { summary, error: None })
            }
            Self::Generate(program) => {
                let (contexts, error) = generator::contexts(&runner.run_script(&generator::script(program))?);
                Feedback::Generated(Generated { summary: runner.attempt_each(contexts)?, error })
            }
            Self::Malformed(reason) => Feedback::Refused(reason.clone()),
            Self::Done => Feedback::Nothing,
        })
    }
}

impl From<Result<TrialId, Refusal>> for Feedback {
    fn from(attempt: Result<TrialId, Refusal>) -> Self {
        attempt.map_or_else(Self::Refused, Self::Ran)
    }
}
