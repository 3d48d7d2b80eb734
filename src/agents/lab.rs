//! The one way from a context to a trial: it runs, remembers and counts.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use super::referee::Referee;
use super::{Error, Feedback, SearchState, Settings, Trial, TrialId};
use crate::analysis::Outline;
use crate::context::Context;
use crate::limits::Limits;
use crate::schema::{OutcomeKind, PolicyKind, Stage};
use crate::search::{Mode, Runner, Subject};
use crate::trace::{Observation, Phase, Trace};

/// The fuel of a run while searching, about 25 ms: most runs that need more are in an endless loop.
const SEARCH_FUEL: u64 = 150_000_000;
/// A run counts once more against the budget for each time that it burns this much.
const FUEL_PER_RUN: u64 = 30_000_000;
/// The same for the output and reports that it leaves in memory, so that the budget bounds that too.
const BYTES_PER_RUN: usize = 64 << 10;

pub struct Lab<'a> {
    runner: &'a dyn Runner,
    pub all_statements: &'a BTreeSet<u32>,
    pub settings: &'a Settings,
    known: HashMap<Context, TrialId>,
    referee: OnceCell<Referee<'a>>,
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
    pub fn new(subject: Subject<'a>, statements: &'a BTreeSet<u32>, settings: &'a Settings) -> Self {
        let Subject { runner, source, statements: all_statements, installed } = subject;
        let (trials, covered, branches, history) = Default::default();
        let outline = Outline::read(source);
        Self {
            runner,
            all_statements,
            settings,
            known: HashMap::new(),
            referee: OnceCell::new(),
            limits: Limits {
                fuel: settings.limits.fuel.min(SEARCH_FUEL * runner.fuel_scale()),
                ..settings.limits.clone()
            },
            patient: BTreeSet::new(),
            state: SearchState {
                source,
                outline,
                installed: installed.clone(),
                statements,
                trials,
                covered,
                branches,
                history,
            },
            author: (Stage::Environment, PolicyKind::Rules),
            runs: 0,
            spent: 0,
            allowance: 0,
        }
    }

    pub fn can_run(&self) -> bool {
        self.spent < self.allowance && !self.limits.cancellation.is_requested()
    }

    /// Tries what a policy proposed. The rules are fair by construction; a model's work is checked first.
    pub fn submit(&mut self, mut context: Context) -> Result<Feedback, Error> {
        if !self.settings.driver {
            context = context.without_driver();
        }
        if self.author.1 == PolicyKind::Rules || self.known.contains_key(&context) {
            return self.attempt(context).map(Feedback::Ran);
        }
        if let Some(reason) = self.objection(&context)? {
            self.spent += 1;
            return Ok(Feedback::Refused(reason));
        }
        let trace = self.run(&context, &self.limits.clone())?;
        Ok(match self.objection_to_run(&context, &trace) {
            Some(reason) => Feedback::Refused(reason),
            None => Feedback::Ran(self.keep(context, trace)),
        })
    }

    fn objection(&self, context: &Context) -> Result<Option<String>, Error> {
        for (name, text) in [("prefix", context.prefix()), ("driver", context.driver())] {
            if !text.is_empty()
                && let Some(invalid) = self.runner.syntax_error(text)?
            {
                let line = invalid.line.map(|line| format!("line {line} of ")).unwrap_or_default();
                return Ok(Some(format!("syntax error in {line}the {name}: {}", invalid.message)));
            }
        }
        let has = |text: &str, statement: &str| format!("\n{text}").contains(&format!("\n{statement}\n"));
        let is_trusted =
            |it: &str| self.by_rules().any(|own| has(own.context.prefix(), it) || has(own.context.driver(), it));
        Ok(self.referee().objection(context, is_trusted))
    }

    fn objection_to_run(&self, context: &Context, trace: &Trace) -> Option<String> {
        // A bare `return` compiles as a snippet, and not as a prefix or a driver.
        let invalid = trace
            .failures
            .iter()
            .find(|it| it.phase != Phase::Snippet && it.frames.is_empty() && it.kind == "SyntaxError");
        invalid.map(|failure| format!("syntax error: {}", failure.message)).or_else(|| {
            let is_trusted = |effect: &_| self.by_rules().any(|trial| trial.trace.effects.contains(effect));
            self.referee().harm_done(context, &trace.effects, is_trusted)
        })
    }

    fn referee(&self) -> &Referee<'a> {
        self.referee.get_or_init(|| Referee::new(self.state.source))
    }

    fn by_rules(&self) -> impl Iterator<Item = &Trial> {
        self.state.trials.iter().filter(|trial| trial.policy == PolicyKind::Rules)
    }

    /// Runs the snippet in a context, unless that has been done.
    pub fn attempt(&mut self, mut context: Context) -> Result<TrialId, Error> {
        if !self.settings.driver {
            context = context.without_driver();
        }
        if let Some(&id) = self.known.get(&context) {
            // Even a repeat costs something, or a policy that only repeats itself would never stop.
            self.spent += 1;
            return Ok(id);
        }
        let trace = self.run(&context, &self.limits.clone())?;
        Ok(self.keep(context, trace))
    }

    fn keep(&mut self, context: Context, trace: Trace) -> TrialId {
        self.note(&trace);
        let (id, (stage, policy)) = (TrialId(self.state.trials.len()), self.author);
        self.known.insert(context.clone(), id);
        self.state.trials.push(Trial {
            covered: &trace.covered & self.state.statements,
            context,
            trace,
            stage,
            policy,
        });
        id
    }

    fn note(&mut self, trace: &Trace) {
        self.state.covered.extend(&trace.covered);
        self.state.branches.extend(&trace.branches);
    }

    fn run(&mut self, context: &Context, limits: &Limits) -> Result<Trace, Error> {
        let trace =
            self.runner.run(&self.settings.given.after(context.prefix()), context.driver(), Mode::Cover, limits)?;
        self.count(&trace);
        Ok(trace)
    }

    fn count(&mut self, trace: &Trace) {
        self.runs += 1;
        self.spent += 1
            + (trace.fuel / (FUEL_PER_RUN * self.runner.fuel_scale().isqrt())).min(40)
            + (trace.bytes / BYTES_PER_RUN) as u64;
        // Such a run has cost the whole timeout, and the next would too.
        if trace.outcome.kind == OutcomeKind::TimedOut {
            self.spent += u64::from(self.settings.max_runs);
        }
    }

    pub fn probe(&mut self, context: &Context) -> Result<Vec<Observation>, Error> {
        let prefix = self.settings.given.after(context.prefix());
        let trace = self.runner.run(&prefix, context.driver(), Mode::Probe, &self.roomy())?;
        self.count(&trace);
        Ok(trace.observations)
    }

    /// Runs a program that is not the snippet.
    pub fn script(&mut self, source: &str) -> Result<Trace, Error> {
        let trace = self.runner.run_script(source, &self.roomy())?;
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
            self.note(&trace);
            let trial = &mut self.state.trials[id.0];
            (trial.covered, trial.trace) = (&trace.covered & self.state.statements, trace);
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
