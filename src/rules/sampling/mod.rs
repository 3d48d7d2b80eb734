//! The policy for code that says what it takes: it draws calls from their declared types, varies those that get
//! somewhere new, and then makes them plainer.
//!
//! Calls are screened by the hundred, which is cheap enough to find what no rule can work out: a header that parses, or
//! the three arguments that together reach a line. Only the plainest call for each thing found becomes a trial.

mod campaign;
mod plainest;

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

pub use plainest::Proposal;

use crate::agents::{Action, Error, Feedback, Policy, Turn};
use crate::analysis::Facts;
use crate::analysis::declarations::Function;
use crate::context::Context;
use crate::schema::{PolicyKind, Stage};
use crate::search::SearchState;
use crate::trace::{CallEnding, CallReport};
use crate::values::draw::{Drawer, Invocation};
use campaign::Campaign;
use plainest::{Plainest, Sample};

/// Each function is explored twice, so that it can use the instances and texts that later ones gave.
const PASSES: usize = 2;

pub struct Sampling {
    pub seed: u64,
    /// How many batches in a row may find nothing, for one function in one pass.
    pub patience: usize,
    /// The names that a driver's variables may not have.
    pub taken: BTreeSet<String>,
    /// Whether a driver may be run.
    pub admits: fn(&Context) -> bool,
}

pub struct Sampler {
    drawer: Drawer,
    random: Xoshiro256PlusPlus,
    sampling: Sampling,
    campaigns: Vec<Campaign>,
    /// What is left to do, each with the index of its campaign.
    agenda: VecDeque<(Task, usize)>,
    /// How many batches in a row have done nothing for the first of those.
    barren: usize,
    /// The calls of the batch that is being screened.
    screening: Vec<Invocation>,
    plainest: Plainest,
    proposals: Option<Vec<Proposal>>,
    /// How many of those have been tried.
    tried: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Task {
    Explore,
    Simplify,
}

impl Sampler {
    /// It calls `functions`, which must be the snippet's own.
    pub fn new(facts: Rc<Facts>, functions: &[Rc<Function>], sampling: Sampling) -> Self {
        let plainest = Plainest::new(&facts.declarations);
        let mut campaigns: Vec<Campaign> = functions.iter().cloned().map(Campaign::new).collect();
        // What is private is called directly only for the lines that nothing public leads to.
        campaigns.sort_by_key(|it| (plainest.is_private(&it.function), !it.function.is_constructor()));
        let public = campaigns.partition_point(|it| !plainest.is_private(&it.function));
        let passes = [0..public, public..campaigns.len()].into_iter().flat_map(|it| std::iter::repeat_n(it, PASSES));
        let exploring = passes.flatten().map(|index| (Task::Explore, index));
        Self {
            drawer: Drawer::new(facts, sampling.seed),
            random: Xoshiro256PlusPlus::seed_from_u64(sampling.seed),
            sampling,
            agenda: exploring.chain((0..campaigns.len()).map(|index| (Task::Simplify, index))).collect(),
            campaigns,
            barren: 0,
            screening: Vec::new(),
            plainest,
            proposals: None,
            tried: 0,
        }
    }

    /// The calls that are worth a trial: by function, and for each the plainest first.
    pub fn proposals(&mut self) -> &[Proposal] {
        self.proposals.get_or_insert_with(|| self.plainest.proposals(&self.sampling.taken))
    }

    /// Whether a call that ended in order has run this line.
    pub(super) fn covers(&self, line: u32) -> bool {
        self.plainest.covers(line)
    }

    /// Leaves only the simplifying to do.
    pub(super) fn stop_exploring(&mut self) {
        if self.agenda.front().is_some_and(|&(task, _)| task == Task::Explore) {
            self.agenda.retain(|&(task, _)| task == Task::Simplify);
            self.barren = 0;
        }
    }

    /// The drivers to screen next, in search of these statements.
    pub(super) fn next_batch(&mut self, statements: &BTreeSet<u32>) -> Option<Vec<Context>> {
        let Sampling { patience, taken, admits, .. } = &self.sampling;
        while let Some(&(task, index)) = self.agenda.front() {
            let campaign = &mut self.campaigns[index];
            let batch = match task {
                Task::Explore if self.barren < *patience && campaign.is_open(&self.plainest, statements) => {
                    campaign.explorations(&mut self.drawer, &mut self.random, &self.plainest)
                }
                Task::Simplify if self.barren == 0 => campaign.simplifications(&mut self.drawer, &self.plainest),
                _ => Vec::new(),
            };
            let written = batch.into_iter().map(|invocation| (invocation.context(taken), invocation));
            let contexts: Vec<Context>;
            (contexts, self.screening) =
                written.filter(|(context, _)| admits(context) && campaign.is_untried(context)).unzip();
            if !contexts.is_empty() {
                return Some(contexts);
            }
            self.barren = 0;
            self.agenda.pop_front();
        }
        None
    }

    /// Takes in what came of the last batch.
    pub(super) fn learn(&mut self, reports: &[CallReport]) {
        let Some(&(task, index)) = self.agenda.front() else { return };
        self.barren += 1;
        for sample in self.screening.drain(..).zip(reports).filter_map(|(it, report)| Sample::new(it, report)) {
            let (is_new, is_plainer) = (self.campaigns[index].keep_if_new(&sample), self.plainest.offer(&sample));
            if is_new || (is_plainer && task == Task::Simplify) {
                self.barren = 0;
            }
            if let CallEnding::Returned { text } = &sample.ending
                && (is_new || is_plainer)
            {
                self.drawer.learn_from(&sample.invocation);
                self.drawer.keep_text(text.clone().unwrap_or_default());
            }
        }
    }
}

impl Policy for Sampler {
    fn kind(&self) -> PolicyKind {
        PolicyKind::Rules
    }

    fn propose(&mut self, stage: Stage, state: &SearchState, last: Option<&Turn>) -> Result<Option<Action>, Error> {
        if let Some(Turn { feedback: Feedback::Screened(reports), .. }) = last {
            self.learn(reports);
        }
        Ok(match stage {
            Stage::Environment => None,
            Stage::Refinement => self.next_batch(&state.statements).map(Action::Screen),
            Stage::Evolution => {
                let next = self.tried;
                self.tried += 1;
                self.proposals().get(next).map(|it| Action::Write(it.context.clone()))
            }
        })
    }
}
