//! A first plan and a made-up run of it, and moves shown as the Python that they lead to.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use indexmap::IndexSet;

use crate::analysis::{Facts, Outline, PlaceId};
use crate::context::Context;
use crate::rules::initial::initial_plan;
use crate::rules::moves::{Change, Move};
use crate::rules::plan_run::PlanRun;
use crate::rules::solve::Observed;
use crate::schema::{OutcomeKind, PolicyKind, Stage};
use crate::search::{Author, SearchState, Trial};
use crate::trace::{Failure, Frame, Position, Trace};
use crate::values::plan::Plan;
use crate::values::{self, Built, Kind};

pub struct Scenario<'a> {
    state: SearchState<'a>,
    plan: Plan,
    trial: Trial,
    kinds: HashMap<PlaceId, Kind>,
    observed: Observed,
}

impl<'a> Scenario<'a> {
    /// Its run covered nothing, and finished.
    pub fn new(source: &'a str) -> Self {
        let (installed, statements, trials, covered, branches) = Default::default();
        let state =
            SearchState { source, outline: Outline::read(source), installed, statements, trials, covered, branches };
        let plan = initial_plan(&Plan::new(Rc::new(Facts::read(source))));
        let Built { context, kinds } = values::build(&plan, &state.outline.variables);
        let author = Author { stage: Stage::Refinement, policy: PolicyKind::Rules };
        let trial = Trial { context, trace: Trace::ending(OutcomeKind::Finished), covered: BTreeSet::new(), author };
        Self { state, plan, trial, kinds, observed: Observed::new() }
    }

    pub fn calling_all(mut self) -> Self {
        let entry_points = &self.plan.facts.entry_points;
        self.plan.calls = entry_points.ids().filter(|&id| entry_points[id].extras.is_none()).collect();
        Built { context: self.trial.context, kinds: self.kinds } =
            values::build(&self.plan, &self.state.outline.variables);
        self
    }

    pub fn covering(mut self, lines: &[u32]) -> Self {
        self.trial.trace.covered.extend(lines);
        self.trial.trace.line_fuel.extend(lines.iter().map(|&line| (line, 1)));
        self
    }

    /// The run went into the block under this line.
    pub fn entering(mut self, line: u32) -> Self {
        self.trial.trace.branches.insert((line, true));
        self.covering(&[line])
    }

    /// The run went past the block under this line.
    pub fn skipping(mut self, line: u32) -> Self {
        self.trial.trace.branches.insert((line, false));
        self.covering(&[line])
    }

    pub fn out_of_fuel_on(mut self, line: u32) -> Self {
        (self.trial.trace.outcome.kind, self.trial.trace.last_line) = (OutcomeKind::OutOfFuel, Some(line));
        self
    }

    /// The first `expression` in the source raised `error`, which is written as a traceback's last line. Its subject
    /// is the first thing that it quotes.
    pub fn failing_at(mut self, expression: &str, error: &str) -> Self {
        let mut lines = self.state.source.lines().zip(1..);
        let (column, line) = lines.find_map(|(text, line)| Some((text.find(expression)? as u32, line))).unwrap();
        let position = Position { line, column, end_line: line, end_column: column + expression.len() as u32 };
        let (kind, message) = error.split_once(": ").unwrap_or((error, ""));
        let subject = if kind == "KeyError" { Some(message) } else { message.split('\'').nth(1) };
        self.trial.trace.failures.push(Failure {
            message: message.to_owned(),
            frames: vec![Frame::Snippet(position)],
            subject: subject.map(str::to_owned),
            ..Failure::of(kind, line)
        });
        self
    }

    pub fn run(&self) -> PlanRun<'_> {
        PlanRun {
            state: &self.state,
            plan: &self.plan,
            trial: &self.trial,
            kinds: &self.kinds,
            observed: &self.observed,
            caught: None,
        }
    }

    pub fn python(&self) -> String {
        python_of(&self.trial.context)
    }

    /// For each move that gives a new context: the lines that it adds, or failing that, those that it takes away.
    pub fn effects(&self, moves: impl IntoIterator<Item = Move>) -> Vec<String> {
        let before = self.python();
        let effect = |Move { change, entry_point, .. }| {
            if change == Change::Probe {
                return Some("(probe)".to_owned());
            }
            let mut plan = change.apply(&self.plan, self.state.source);
            plan.calls.extend(entry_point.filter(|&call| !self.plan.runs(Some(call))));
            let after = python_of(&values::build(&plan, &self.state.outline.variables).context);
            lines_not_in(&after, &before).or_else(|| Some(format!("(without) {}", lines_not_in(&before, &after)?)))
        };
        moves.into_iter().filter_map(effect).collect::<IndexSet<_>>().into_iter().collect()
    }
}

fn python_of(context: &Context) -> String {
    match context.driver() {
        "" => context.prefix().to_owned(),
        driver => format!("{}\n# after the snippet:\n{driver}", context.prefix()),
    }
}

fn lines_not_in(text: &str, other: &str) -> Option<String> {
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with('#');
    let new = text.lines().filter(is_code).filter(|line| other.lines().all(|own| own != *line));
    Some(new.map(str::trim).collect::<Vec<_>>().join("; ")).filter(|lines| !lines.is_empty())
}
