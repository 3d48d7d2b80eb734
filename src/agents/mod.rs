//! The three agents: one loop in which a policy chooses actions and the sandbox says what they did.
//!
//! This module knows neither policy. Measured coverage decides what is kept, never the policy that proposed it.

mod action;
mod behaviour;
mod cover;
mod findings;
mod generator;
mod given;
mod lab;
mod reasons;
mod referee;
mod shrink;
mod state;
mod trajectory;

pub use action::{Action, Feedback, Generated, Turn};
pub use findings::Findings;
pub use generator::{Variation, varying};
pub use given::Given;
pub use referee::made_harmless;
pub use state::{SearchState, Trial, TrialId};
pub use trajectory::Exchange;

use std::collections::BTreeSet;

use crate::context::Context;
use crate::limits::Limits;
use crate::schema::{PolicyKind, Stage};
use crate::search::{RunError, Subject};
use crate::trace::Phase;
use lab::Lab;
use trajectory::Log;

#[derive(Clone, Debug)]
pub struct Settings {
    pub seed: u64,
    /// How many runs a policy may spend on one snippet. A slow run counts as several.
    pub max_runs: u32,
    /// Whether a driver may call what the snippet only defines.
    pub driver: bool,
    /// The agents after this one do not run.
    pub last_stage: Stage,
    pub given: Given,
    pub limits: Limits,
    /// Whether to keep a record of every turn.
    pub trajectory: bool,
    /// Whether each prefix is to have its lines, calls and values in order.
    pub trace: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 0,
            max_runs: 600,
            driver: true,
            last_stage: Stage::Evolution,
            given: Given::default(),
            limits: Limits::default(),
            trajectory: false,
            trace: false,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Runner(#[from] RunError),
    /// A policy could not choose: its model is unusable, say.
    #[error(transparent)]
    Policy(Box<dyn std::error::Error + Send + Sync>),
    /// The code that the user gave failed so, after every prefix.
    #[error("the given code raises {0}")]
    Given(String),
}

/// Whoever does the choosing.
pub trait Policy {
    fn kind(&self) -> PolicyKind;

    /// What to do next in this stage. The results are at the end of the state's history on the next call. No action
    /// means that the stage is done.
    fn propose(&mut self, stage: Stage, state: &SearchState) -> Result<Vec<Action>, Error>;

    /// Whether it stands in for real libraries. What the real ones did is then reported too, though it covers less.
    fn is_fallback(&self) -> bool {
        false
    }

    /// The calls to a model since this was last asked.
    fn take_exchanges(&mut self) -> Vec<Exchange> {
        Vec::new()
    }
}

/// Each stage, and how much of a policy's runs may be gone when it ends. The rest is for shrinking.
const STAGES: [(Stage, f64); 3] = [(Stage::Environment, 0.1), (Stage::Refinement, 0.55), (Stage::Evolution, 0.75)];

/// Finds prefixes for a snippet. Each policy in turn gets what those before it left uncovered.
pub fn search(
    subject: Subject,
    wanted: &BTreeSet<u32>,
    settings: &Settings,
    policies: &mut [&mut dyn Policy],
) -> Result<Findings, Error> {
    let mut lab = Lab::new(subject, wanted, settings);
    let mut log = Log::new(settings.trajectory);
    lab.author.1 = policies.first().map_or(PolicyKind::Rules, |policy| policy.kind());
    lab.attempt(Context::default())?;
    let progress = |state: &SearchState| (state.covered.len(), state[state.best()].merit());
    let mut chosen = Vec::new();
    let mut real = None;
    for policy in policies {
        let (start, before) = (lab.spent, progress(&lab.state));
        run_stages(&mut lab, *policy, &mut log)?;
        // Choosing after each policy means that a later one starts from short prefixes, and can only add to the result.
        // A stand-in is worth having in place of a real library only for a line that it adds.
        let has_gained =
            if policy.is_fallback() { lab.state.covered.len() > before.0 } else { progress(&lab.state) != before };
        if chosen.is_empty() || has_gained {
            lab.allowance = start + u64::from(settings.max_runs);
            real = real.or(chosen.first().copied().filter(|_| policy.is_fallback()));
            chosen = cover::choose(&mut lab)?;
        }
    }
    check_given(&lab)?;
    chosen.extend(real.filter(|real| !chosen.contains(real) && !lab.state[*real].trace.covered.is_empty()));
    let mut findings = Findings::new(&lab, &chosen);
    (findings.cost.model_calls, findings.cost.tokens) = (log.calls, log.tokens);
    findings.trajectory = log.records.unwrap_or_default();
    Ok(findings)
}

/// The same search by one policy, for a caller that wants all its trials. Also gives the number of runs.
pub fn explore<'a>(
    subject: Subject<'a>,
    wanted: &'a BTreeSet<u32>,
    settings: &'a Settings,
    policy: &mut dyn Policy,
) -> Result<(SearchState<'a>, u64), Error> {
    let mut lab = Lab::new(subject, wanted, settings);
    lab.attempt(Context::default())?;
    run_stages(&mut lab, policy, &mut Log::new(false))?;
    Ok((lab.state, lab.runs))
}

fn check_given(lab: &Lab) -> Result<(), Error> {
    let state = &lab.state;
    let never_ran =
        !lab.settings.given.code.is_empty() && state.trials.iter().all(|it| it.trace.ended_in == Phase::Prefix);
    let last = state.trials.last().and_then(|trial| trial.trace.failures.first()).filter(|_| never_ran);
    last.map_or(Ok(()), |failure| Err(Error::Given(format!("{}: {}", failure.kind, failure.message))))
}

fn run_stages(lab: &mut Lab, policy: &mut dyn Policy, log: &mut Log) -> Result<(), Error> {
    let (start, settings) = (lab.spent, lab.settings);
    if lab.state.uncovered().is_empty() {
        return Ok(());
    }
    for (stage, share) in STAGES.into_iter().filter(|&(stage, _)| stage <= settings.last_stage) {
        lab.author = (stage, policy.kind());
        lab.allowance = start + (f64::from(settings.max_runs) * share) as u64;
        run_stage(lab, stage, policy, log)?;
    }
    Ok(())
}

fn run_stage(lab: &mut Lab, stage: Stage, policy: &mut dyn Policy, log: &mut Log) -> Result<(), Error> {
    while lab.can_run() {
        let actions = policy.propose(stage, &lab.state)?;
        log.add_calls(policy.take_exchanges());
        if actions.is_empty() {
            break;
        }
        for action in actions {
            let (before, uncovered) = (lab.state.covered.len(), lab.state.uncovered());
            let feedback = action.perform(lab)?;
            let turn = Turn { action, feedback, gained: lab.state.covered.len() - before };
            log.add_turn((stage, policy.kind()), &uncovered, &turn, &lab.state);
            lab.state.history.push(turn);
        }
    }
    lab.retry_dry_run()
}
