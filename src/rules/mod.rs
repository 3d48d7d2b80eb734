//! The built-in policy. It reads what the snippet asks for, builds that, and steers and repairs from each run.

mod aims;
mod boundaries;
mod drawn_calls;
mod evolve;
mod explore;
mod initial;
mod last_resorts;
mod leads;
mod moves;
mod plan_run;
mod raise;
mod repair;
mod reshape;
mod sampling;
mod solve;
mod steer;
mod swallowed;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use crate::agents::{Action, Error, Policy, Turn};
use crate::analysis::AnalysisOptions;
use crate::context::Context;
use crate::python::Installed;
use crate::schema::{PolicyKind, Stage};
use crate::search::{SearchState, Settings};
use crate::supervision::Deadline;
use crate::values::plan::Trust;
use aims::Aims;
pub use evolve::Evolver;
use explore::Explorer;
pub use leads::LeadFollower;
pub use sampling::{Proposal, Sampler, Sampling, Symptom};

/// The fuel that takes as long as the analysis of one expression.
const FUEL_PER_EXPRESSION: u64 = 4_000;

pub struct Rules {
    explorer: Explorer,
    evolver: Evolver,
}

impl Rules {
    pub fn new(settings: &Settings) -> Self {
        Self::with_options(settings, AnalysisOptions::default())
    }

    /// What the user has given is added to the options.
    pub fn with_options(settings: &Settings, options: AnalysisOptions) -> Self {
        let (names, files) = (settings.given.names.clone(), settings.given.files.clone());
        let options = AnalysisOptions { names, files, fills_self: settings.given.fills_self(), ..options };
        Self { explorer: Explorer::new(settings, options), evolver: Evolver::new(settings.seed) }
    }

    /// Rules that head for these lines, and stop soon after they have run.
    pub fn aiming_at(mut self, lines: &BTreeSet<u32>) -> Self {
        self.explorer.aims = Aims::new(lines.clone());
        self
    }

    /// After a search: contexts in which the conditions on these lines fall each way, or lie on their boundaries.
    pub fn around(&self, state: &SearchState, lines: &BTreeSet<u32>, deadline: &Deadline) -> Vec<Context> {
        boundaries::around(&self.explorer.plan_runs(state, &Default::default()), state, lines, deadline)
    }

    /// For the lines that real libraries did not let run: rules that replace the calls that fail, then rules that take
    /// no library to be real.
    pub fn fallbacks(settings: &Settings, options: &AnalysisOptions, installed: &Installed) -> Vec<Self> {
        let rules = |trust| {
            let mut rules = Self::with_options(settings, options.clone());
            rules.explorer.trust = trust;
            rules
        };
        [Trust::UntilTheyFail, Trust::Never].into_iter().filter(|_| !installed.modules.is_empty()).map(rules).collect()
    }
}

impl Policy for Rules {
    fn kind(&self) -> PolicyKind {
        PolicyKind::Rules
    }

    fn propose(&mut self, stage: Stage, state: &SearchState, last: Option<&Turn>) -> Result<Option<Action>, Error> {
        Ok(match stage {
            Stage::Refinement | Stage::Evolution if self.explorer.aims.are_behind(state) => None,
            Stage::Environment | Stage::Refinement => self.explorer.next(stage, state, last),
            Stage::Evolution => self.evolver.next(state, last),
        })
    }

    fn take_fuel_used(&mut self) -> u64 {
        std::mem::take(&mut self.explorer.expressions_reread) as u64 * FUEL_PER_EXPRESSION
    }
}
