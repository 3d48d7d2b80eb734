//! The three agents: one loop in which a policy chooses actions and the sandbox says what they did.
//!
//! This module knows neither policy. Measured coverage decides what is kept, never the policy that proposed it.

mod action;
mod cover;
mod findings;
mod generator;
mod lab;
mod reasons;
mod shrink;
mod state;

pub use action::{Action, Feedback, Turn};
pub use findings::Findings;
pub use state::{SearchState, Trial, TrialId};

use crate::context::Context;
use crate::sandbox::{self, Limits, Program, Sandbox};
use crate::schema::{PolicyKind, Stage};
use lab::Lab;

#[derive(Clone, Debug)]
pub struct Settings {
    pub seed: u64,
    /// How many runs a policy may spend on one snippet. A slow run counts as several.
    pub max_runs: u32,
    /// Whether a driver may call what the snippet only defines.
    pub driver: bool,
    pub limits: Limits,
}

impl Default for Settings {
    fn default() -> Self {
        Self { seed: 0, max_runs: 600, driver: true, limits: Limits::default() }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Sandbox(#[from] sandbox::Error),
}

/// Whoever does the choosing.
pub trait Policy {
    fn kind(&self) -> PolicyKind;

    /// What to do next in this stage. The results are at the end of the state's history on the next call. No action
    /// means that the stage is done.
    fn propose(&mut self, stage: Stage, state: &SearchState) -> Result<Vec<Action>, Error>;
}

/// Each stage, and how much of a policy's runs may be gone when it ends. The rest is for shrinking.
const STAGES: [(Stage, f64); 3] = [(Stage::Environment, 0.1), (Stage::Refinement, 0.55), (Stage::Evolution, 0.75)];

/// Finds prefixes for a snippet. Each policy in turn gets what those before it left uncovered.
pub fn search(
    sandbox: &Sandbox,
    program: &Program,
    source: &str,
    settings: &Settings,
    policies: &mut [&mut dyn Policy],
) -> Result<Findings, Error> {
    let mut lab = Lab::new(sandbox, program, source, settings);
    lab.author.1 = policies.first().map_or(PolicyKind::Rules, |policy| policy.kind());
    lab.attempt(Context::default())?;
    let mut start = 0;
    for policy in policies {
        if lab.state.uncovered().is_empty() {
            break;
        }
        start = lab.spent;
        for (stage, share) in STAGES {
            lab.author = (stage, policy.kind());
            lab.allowance = start + (f64::from(settings.max_runs) * share) as u64;
            run_stage(&mut lab, stage, *policy)?;
        }
    }
    lab.allowance = start + u64::from(settings.max_runs);
    let chosen = cover::choose(&mut lab)?;
    Ok(Findings::new(&lab, &chosen))
}

fn run_stage(lab: &mut Lab, stage: Stage, policy: &mut dyn Policy) -> Result<(), Error> {
    while lab.can_run() {
        let actions = policy.propose(stage, &lab.state)?;
        if actions.is_empty() {
            break;
        }
        for action in actions {
            let before = lab.state.covered.len();
            let feedback = action.perform(lab)?;
            let gained = lab.state.covered.len() - before;
            lab.state.history.push(Turn { action, feedback, gained });
        }
    }
    lab.retry_dry_run()
}
