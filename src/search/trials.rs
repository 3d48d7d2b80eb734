//! The one way from a context to a trial: it is refereed, run, counted and remembered.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;

use serde::Serialize;

use super::shrink::{self, Answer, Vocabulary};
use super::{
    Author, Batch, Budget, Examined, Fuel, Objective, Patience, Referee, Refusal, RunError, RunMode, SearchProgress,
    SearchState, Settings, Shown, Subject, Trial, TrialId,
};
use crate::context::Context;
use crate::schema::{OutcomeKind, PolicyKind, Stage};
use crate::trace::{CallDetail, CallReport, Failure, Observation, Phase, Trace};

pub struct TrialRunner<'a, O: Objective> {
    pub subject: Subject<'a>,
    pub settings: &'a Settings,
    pub objective: O,
    pub budget: Budget,
    pub referee: Referee<'a>,
    pub state: SearchState<'a>,
    /// Who gets the credit for new trials.
    pub author: Author,
    known: HashMap<Context, TrialId>,
    /// What the objective made of each trial.
    judged: HashMap<TrialId, Judged<O>>,
    found: BTreeSet<O::Finding>,
    patience: Patience,
}

struct Judged<O: Objective> {
    findings: BTreeSet<O::Finding>,
    details: O::Details,
    fuel: Fuel,
}

/// What came of a batch of contexts.
#[derive(Clone, Debug, Default, Serialize)]
pub struct BatchSummary {
    pub tried: usize,
    /// The reason for each context that was refused.
    pub refused: Vec<Refusal>,
}

impl<'a, O: Objective> TrialRunner<'a, O> {
    pub fn new(subject: Subject<'a>, objective: O, settings: &'a Settings) -> Self {
        let (known, judged, found, patience) = Default::default();
        Self {
            subject,
            settings,
            budget: Budget::new(settings, subject.runner.fuel_scale()),
            referee: Referee::new(subject.source),
            state: SearchState::new(subject, objective.wanted().clone()),
            author: Author { stage: Stage::Environment, policy: PolicyKind::Rules },
            objective,
            known,
            judged,
            found,
            patience,
        }
    }

    pub fn findings(&self, id: TrialId) -> &BTreeSet<O::Finding> {
        &self.judged[&id].findings
    }

    pub fn details(&self, id: TrialId) -> &O::Details {
        &self.judged[&id].details
    }

    pub fn is_done(&self) -> bool {
        self.is_done_after(0)
    }

    fn is_done_after(&self, barren: usize) -> bool {
        self.objective.is_done(&SearchProgress { state: &self.state, found: &self.found, barren })
    }

    /// Tries a context, whoever wrote it, unless that has been done.
    pub fn attempt(&mut self, context: &Context) -> Result<Result<TrialId, Refusal>, RunError> {
        let context = if self.settings.driver { context.clone() } else { context.without_driver() };
        if let Some(&id) = self.known.get(&context) {
            self.budget.count_idle_turn();
            return Ok(Ok(id));
        }
        if let Some(refusal) = self.referee.objection(&context, self.subject.runner)? {
            self.budget.count_idle_turn();
            return Ok(Err(refusal));
        }
        let examined = self.objective.examine(&context, &mut self.budget, Fuel::Search)?;
        Ok(match self.referee.objection_to_run(&context, &examined.trace) {
            Some(refusal) => Err(refusal),
            None => {
                let id = self.keep(context, examined);
                self.afford_surroundings(id)?;
                Ok(id)
            }
        })
    }

    /// Tries the snippet with no context, to which there can be no objection.
    pub fn attempt_bare(&mut self) -> Result<TrialId, RunError> {
        let examined = self.objective.examine(&Context::default(), &mut self.budget, Fuel::Search)?;
        Ok(self.keep(Context::default(), examined))
    }

    /// Tries contexts until the budget or the objective says to stop.
    pub fn attempt_each(&mut self, contexts: impl IntoIterator<Item = Context>) -> Result<BatchSummary, RunError> {
        let (mut contexts, mut summary, mut barren) = (contexts.into_iter(), BatchSummary::default(), 0);
        while !self.is_done_after(barren)
            && self.budget.can_run()
            && let Some(context) = contexts.next()
        {
            let (found, trials) = (self.found.len(), self.state.trials.len());
            match self.attempt(&context)? {
                Ok(_) => summary.tried += 1,
                Err(refusal) => summary.refused.push(refusal),
            }
            barren = if self.found.len() > found { 0 } else { barren + self.state.trials.len() - trials };
        }
        Ok(summary)
    }

    /// A selection cannot be searched until there is fuel for the code around it.
    fn afford_surroundings(&mut self, id: TrialId) -> Result<(), RunError> {
        let is_a_selection = self.objective.wanted() != self.subject.statements;
        let trace = &self.state[id].trace;
        let was_in_the_selection = trace.last_line.is_some_and(|line| self.objective.wanted().contains(&line));
        let is_stuck_outside = trace.ended_in < Phase::Driver || !was_in_the_selection;
        if is_a_selection && is_stuck_outside {
            self.retry_with_more_fuel(id)?;
        }
        Ok(())
    }

    /// Runs a trial again, if it ran dry and may only have been slow.
    pub fn retry_with_more_fuel(&mut self, id: TrialId) -> Result<(), RunError> {
        let Trial { context, trace, author, .. } = &self.state[id];
        if trace.outcome.kind == OutcomeKind::OutOfFuel
            && self.judged[&id].fuel == Fuel::Search
            && let Some(fuel) = self.patience.next_rung(&self.state.outline, context, trace)
            && self.budget.can_raise(trace.fuel, fuel)
        {
            let examined = self.objective.examine(context, &mut self.budget, fuel)?;
            self.patience.learn(&self.state.outline, &examined.trace);
            self.record(id, context.clone(), examined, (*author, fuel));
        }
        Ok(())
    }

    fn keep(&mut self, context: Context, examined: Examined<O>) -> TrialId {
        let id = TrialId(self.state.trials.len());
        self.known.insert(context.clone(), id);
        self.record(id, context, examined, (self.author, Fuel::Search));
        id
    }

    fn record(&mut self, id: TrialId, context: Context, examined: Examined<O>, (author, fuel): (Author, Fuel)) {
        let Examined { trace, findings, details } = examined;
        self.found.extend(findings.iter().cloned());
        self.judged.insert(id, Judged { findings, details, fuel });
        self.state.record(id, context, trace, author);
    }

    /// Runs a context only to look. That is never a trial, so nothing that it does is reported.
    pub fn probe(&mut self, context: &Context) -> Result<Vec<Observation>, RunError> {
        let code = [&*self.settings.given.after(context), &self.settings.given.driver(context)];
        Ok(self.budget.run(self.subject.runner, code, RunMode::Probe, Fuel::Search)?.observations)
    }

    /// Runs a trial again, for every exception that passes through the snippet.
    pub fn explain(&mut self, id: TrialId) -> Result<Vec<Failure>, RunError> {
        let context = &self.state[id].context;
        let code = [&*self.settings.given.after(context), &self.settings.given.driver(context)];
        Ok(self.budget.run(self.subject.runner, code, RunMode::Explain, Fuel::Search)?.raised)
    }

    /// Runs the drivers of many contexts, only to see which are worth a trial. Those of one batch share their prefix.
    pub fn screen(&mut self, batches: &[Vec<Context>]) -> Result<Vec<Vec<CallReport>>, RunError> {
        let batch = |contexts: &Vec<Context>| Batch {
            prefix: self.settings.given.after(contexts.first().unwrap_or(&Context::default())),
            drivers: contexts.iter().map(|it| it.split_driver().unwrap_or_default()).collect(),
        };
        let batches: Vec<Batch> = batches.iter().map(batch).collect();
        self.budget.call_each(self.subject.runner, &batches, CallDetail::Ending, Fuel::Search)
    }

    /// Says how many of the wanted lines are covered so far.
    pub fn report_progress(&self, stage: impl Display) {
        let SearchState { statements, covered, .. } = &self.state;
        self.settings.progress.report_lines(stage, statements.intersection(covered).count(), statements.len());
    }

    /// Runs a program that is not the snippet.
    pub fn run_script(&mut self, source: &str) -> Result<Trace, RunError> {
        self.budget.run_script(self.subject.runner, source)
    }

    /// A trial that shows what this one does, with less of a context. It takes up to so many runs.
    pub fn shrink(&mut self, id: TrialId, words: &Vocabulary, runs: u64) -> Result<TrialId, RunError> {
        let original = self.state[id].context.clone();
        let smaller = shrink::shrink(&original, words, self.preserving(id, runs))?;
        Ok(self.known[&smaller])
    }

    /// A trial that shows what this one does, with as many as can be of the constants of an earlier one.
    pub fn restore(&mut self, id: TrialId, earlier: TrialId, runs: u64) -> Result<TrialId, RunError> {
        let [varied, earlier] = [id, earlier].map(|id| self.state[id].context.clone());
        let restored = shrink::restore(&varied, &earlier, self.preserving(id, runs))?;
        Ok(self.known[&restored])
    }

    /// The predicate that a context shows what a trial does. It judges one context, however few the runs.
    fn preserving(&mut self, original: TrialId, runs: u64) -> impl FnMut(&Context) -> Result<Answer, RunError> {
        self.author = self.state[original].author;
        let start = self.budget.spent;
        move |context| {
            if self.budget.spent >= start + runs.max(1) || !self.budget.can_go_on() {
                return Ok(Answer::OutOfRuns);
            }
            let trial = self.attempt(context)?;
            let shown = |id: TrialId| Shown { trace: &self.state[id].trace, findings: self.findings(id) };
            let holds = trial.is_ok_and(|id| self.objective.is_preserved(shown(original), shown(id)));
            Ok(if holds { Answer::Holds } else { Answer::Fails })
        }
    }
}
