//! The one way from a context to a trial: it runs, remembers and counts.

use std::collections::{BTreeSet, HashMap};

use super::{Error, SearchState, Settings, Trial, TrialId};
use crate::analysis::Outline;
use crate::context::Context;
use crate::sandbox::{Job, Limits, Observation, Program, Sandbox, Trace};
use crate::schema::{OutcomeKind, PolicyKind, Stage};

/// The fuel of a run while searching, about 25 ms: most runs that need more are in an endless loop.
const SEARCH_FUEL: u64 = 150_000_000;
/// A run counts once more against the budget for each time that it burns this much.
const FUEL_PER_RUN: u64 = 30_000_000;

pub struct Lab<'a> {
    sandbox: &'a Sandbox,
    program: &'a Program,
    settings: &'a Settings,
    known: HashMap<Context, TrialId>,
    /// The limits of a search run. Their fuel is raised once the snippet has shown that it needs more.
    limits: Limits,
    /// The trials that have had all the fuel that the user allows.
    patient: BTreeSet<TrialId>,
    pub state: SearchState<'a>,
    /// Who gets the credit for new trials.
    pub author: (Stage, PolicyKind),
    pub runs: u64,
    /// The budget used, and the point at which the present stage must stop.
    pub spent: u64,
    pub allowance: u64,
}

impl<'a> Lab<'a> {
    pub fn new(sandbox: &'a Sandbox, program: &'a Program, source: &'a str, settings: &'a Settings) -> Self {
        let (trials, covered, branches, history) = Default::default();
        let (outline, statements) = (Outline::read(source), &program.statements);
        Self {
            sandbox,
            program,
            settings,
            known: HashMap::new(),
            limits: Limits { fuel: settings.limits.fuel.min(SEARCH_FUEL), ..settings.limits.clone() },
            patient: BTreeSet::new(),
            state: SearchState { source, outline, statements, trials, covered, branches, history },
            author: (Stage::Environment, PolicyKind::Rules),
            runs: 0,
            spent: 0,
            allowance: 0,
        }
    }

    pub fn can_run(&self) -> bool {
        self.spent < self.allowance
    }

    /// Runs the snippet in a context, unless that has been done.
    pub fn attempt(&mut self, mut context: Context) -> Result<TrialId, Error> {
        if !self.settings.driver {
            context.driver.clear();
        }
        if let Some(&id) = self.known.get(&context) {
            // Even a repeat costs something, or a policy that only repeats itself would never stop.
            self.spent += 1;
            return Ok(id);
        }
        let trace = self.run(&context, &self.limits.clone())?;
        let (id, (stage, policy)) = (TrialId(self.state.trials.len()), self.author);
        self.known.insert(context.clone(), id);
        self.state.trials.push(Trial { context, trace, stage, policy });
        Ok(id)
    }

    fn run(&mut self, context: &Context, limits: &Limits) -> Result<Trace, Error> {
        let trace = self.sandbox.run(&Job::new(self.program, &context.prefix, &context.driver), limits)?;
        self.count(&trace);
        self.state.covered.extend(&trace.covered);
        self.state.branches.extend(&trace.branches);
        Ok(trace)
    }

    fn count(&mut self, trace: &Trace) {
        self.runs += 1;
        self.spent += 1 + (trace.fuel / FUEL_PER_RUN).min(40);
        // Such a run has cost the whole timeout, and the next would too.
        if trace.outcome.kind == OutcomeKind::TimedOut {
            self.spent += u64::from(self.settings.max_runs);
        }
    }

    pub fn probe(&mut self, context: &Context) -> Result<Vec<Observation>, Error> {
        let trace = self.sandbox.probe(&Job::new(self.program, &context.prefix, &context.driver), &self.roomy())?;
        self.count(&trace);
        Ok(trace.observations)
    }

    /// Runs a program that is not the snippet.
    pub fn script(&mut self, source: &str) -> Result<Trace, Error> {
        let trace = self.sandbox.script(source, &self.roomy())?;
        self.count(&trace);
        Ok(trace)
    }

    /// For runs that compile as well.
    fn roomy(&self) -> Limits {
        Limits { fuel: self.limits.fuel.saturating_add(2 * SEARCH_FUEL), ..self.limits.clone() }
    }

    /// Runs a trial again with all the fuel allowed, if it ran dry on less.
    pub fn be_patient_with(&mut self, id: TrialId) -> Result<(), Error> {
        let Trial { context, trace, .. } = &self.state[id];
        if trace.outcome.kind == OutcomeKind::OutOfFuel
            && trace.fuel < self.settings.limits.fuel
            && self.patient.insert(id)
        {
            let trace = self.run(&context.clone(), &self.settings.limits)?;
            if trace.outcome.kind != OutcomeKind::OutOfFuel {
                self.limits.fuel = trace.fuel.saturating_mul(2).clamp(self.limits.fuel, self.settings.limits.fuel);
            }
            self.state.trials[id.0].trace = trace;
        }
        Ok(())
    }

    /// If the best trial ran dry with lines still to cover, it may only have been slow. One endless loop is enough
    /// to sit through.
    pub fn retry_dry_run(&mut self) -> Result<(), Error> {
        let endless = self.patient.iter().any(|&id| self.state[id].trace.outcome.kind == OutcomeKind::OutOfFuel);
        if endless || self.state.uncovered().is_empty() { Ok(()) } else { self.be_patient_with(self.state.best()) }
    }
}
