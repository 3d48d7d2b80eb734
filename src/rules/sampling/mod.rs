//! The search for code that says what it takes: it draws calls from their declared types, varies those that get
//! somewhere new, and then makes them plainer.
//!
//! Calls are screened by the hundred, which is cheap enough to find what no rule can work out: a header that parses, or
//! the three arguments that together reach a line. Only the plainest call for each thing found becomes a trial.

mod campaign;
mod plainest;
mod suspects;

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

pub use plainest::Proposal;
pub use suspects::Symptom;

use crate::analysis::Facts;
use crate::analysis::declarations::Function;
use crate::context::Context;
use crate::search::{Objective, RunError, TrialRunner};
use crate::trace::{CallEnding, CallReport};
use crate::values::draw::{Callee, Drawer, Invocation};
use campaign::Campaign;
use plainest::{Plainest, Sample};
use suspects::Suspects;

pub struct Sampling {
    pub seed: u64,
    /// How many functions are worked on at once, each with a batch of its own. It bears on what is found.
    pub lanes: usize,
    /// How many batches in a row may find nothing, for one function in one pass.
    pub patience: usize,
    /// The names that a driver's variables may not have.
    pub taken: BTreeSet<String>,
    /// Whether a driver may be run.
    pub admits: fn(&Context) -> bool,
}

impl Sampling {
    /// So many of a module's functions have their calls screened at once, however many cores there are to do that.
    pub const LANES_FOR_A_MODULE: usize = 16;
}

pub struct Sampler {
    drawer: Drawer,
    random: Xoshiro256PlusPlus,
    sampling: Sampling,
    campaigns: Vec<Campaign>,
    /// What is left to do, by the index of each campaign. A phase starts when all of the one before is done.
    agenda: VecDeque<(Task, VecDeque<usize>)>,
    lanes: Vec<Lane>,
    plainest: Plainest,
    /// Only a search for crashes has these.
    suspects: Option<Suspects>,
    proposals: Option<Vec<Proposal>>,
}

/// A campaign that is under way.
struct Lane {
    campaign: usize,
    /// How many batches in a row have done nothing for it.
    barren: usize,
    /// The calls of the batch that is being screened.
    screening: Vec<Invocation>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Task {
    Explore,
    /// Goes each way that is known with the edge cases of each value.
    Sweep,
    Simplify,
}

impl Sampler {
    /// It calls `functions`, which must be the snippet's own.
    pub fn new(facts: Rc<Facts>, functions: &[Rc<Function>], sampling: Sampling) -> Self {
        let plainest = Plainest::new(&facts.declarations, functions);
        let mut campaigns: Vec<Campaign> = functions.iter().cloned().map(Campaign::new).collect();
        // What is private is called directly only for the lines that nothing public leads to.
        campaigns.sort_by_key(|it| (plainest.is_private(&it.function), !it.function.is_constructor()));
        let public = campaigns.partition_point(|it| !plainest.is_private(&it.function));
        let constructors = campaigns[..public].partition_point(|it| it.function.is_constructor());
        let (all, private) = (0..campaigns.len(), public..campaigns.len());
        // Each is explored twice, so that it can use the instances and texts that others gave.
        let passes = [0..constructors, constructors..public, 0..public, private.clone(), private];
        let phases = passes.into_iter().map(|pass| (Task::Explore, pass)).chain([(Task::Simplify, all)]);
        Self {
            drawer: Drawer::new(facts, sampling.seed),
            random: Xoshiro256PlusPlus::seed_from_u64(sampling.seed),
            sampling,
            agenda: phases.map(|(task, campaigns)| (task, campaigns.collect())).collect(),
            campaigns,
            lanes: Vec::new(),
            plainest,
            suspects: None,
            proposals: None,
        }
    }

    /// One that keeps the calls which crash, and makes none plainer until it is [told which](Self::simplify_only).
    pub fn for_crashes(facts: Rc<Facts>, functions: &[Rc<Function>], sampling: Sampling) -> Self {
        let mut sampler = Self::new(facts, functions, sampling);
        // Each pass is swept at once, so that a budget which ends early has not gone to exploring alone.
        let passes = std::mem::take(&mut sampler.agenda).into_iter().filter(|(task, _)| *task == Task::Explore);
        sampler.agenda = passes.flat_map(|(task, pass)| [(task, pass.clone()), (Task::Sweep, pass)]).collect();
        Self { drawer: sampler.drawer.without_extremes(), suspects: Some(Suspects::default()), ..sampler }
    }

    /// Each way in which calls have crashed, with the plainest few that do.
    pub fn suspects(&self) -> impl Iterator<Item = (&Symptom, impl Iterator<Item = Context>)> {
        let written = |sample: &Rc<Sample>| sample.invocation.context(&self.sampling.taken);
        self.suspects
            .iter()
            .flat_map(Suspects::all)
            .map(move |(symptom, samples)| (symptom, samples.iter().map(written)))
    }

    pub fn simplify_only(&mut self, symptoms: &BTreeSet<Symptom>) {
        self.suspects.iter_mut().for_each(|it| it.keep_only(symptoms));
        self.agenda = [(Task::Simplify, (0..self.campaigns.len()).collect())].into();
        self.lanes.clear();
    }

    /// Screens its calls in search of these statements, until it has no more or the runner's allowance is gone.
    pub fn screen_all<O: Objective>(
        &mut self,
        runner: &mut TrialRunner<O>,
        statements: &BTreeSet<u32>,
    ) -> Result<(), RunError> {
        while runner.budget.can_run()
            && let batches = self.next_batches(statements)
            && let Some(lane) = self.lanes.first()
        {
            let covered = statements.iter().filter(|&&line| self.covers(line)).count();
            let progress =
                runner.settings.progress.about_part(&Callee::of(&self.campaigns[lane.campaign].function).name());
            progress.report_lines("drawing calls", covered, statements.len());
            self.learn(&runner.screen(&batches)?);
        }
        Ok(())
    }

    /// The calls that are worth a trial: by function, and for each the plainest first.
    pub fn proposals(&mut self) -> &[Proposal] {
        self.proposals.get_or_insert_with(|| self.plainest.proposals(&self.sampling.taken))
    }

    /// Whether a call that ended in order has run this line.
    pub fn covers(&self, line: u32) -> bool {
        self.plainest.covers(line)
    }

    /// Leaves only the simplifying to do.
    pub(super) fn stop_exploring(&mut self) {
        if self.agenda.front().is_some_and(|&(task, _)| task == Task::Explore) {
            self.agenda.retain(|&(task, _)| task == Task::Simplify);
            self.lanes.clear();
        }
    }

    /// The drivers to screen next, in search of these statements: a batch for each lane, and none at the end.
    pub fn next_batches(&mut self, statements: &BTreeSet<u32>) -> Vec<Vec<Context>> {
        let (mut batches, mut under_way) = (Vec::new(), std::mem::take(&mut self.lanes).into_iter());
        while batches.len() < self.sampling.lanes
            && let Some((task, waiting)) = self.agenda.front_mut()
        {
            let task = *task;
            // What has held out for a whole pass gets half the patience in the next.
            let is_again = |campaign: usize| task == Task::Explore && self.campaigns[campaign].has_begun();
            let barren = |campaign| if is_again(campaign) { self.sampling.patience / 2 } else { 0 };
            let fresh = |campaign| Lane { campaign, barren: barren(campaign), screening: Vec::new() };
            match under_way.next().or_else(|| waiting.pop_front().map(fresh)) {
                Some(lane) => batches.extend(self.go_on_with(lane, task, statements)),
                None if batches.is_empty() => _ = self.agenda.pop_front(),
                None => break,
            }
        }
        batches
    }

    /// Its next batch. Without one, the lane is closed.
    fn go_on_with(&mut self, lane: Lane, task: Task, statements: &BTreeSet<u32>) -> Option<Vec<Context>> {
        let (Sampling { patience, taken, admits, .. }, campaign) = (&self.sampling, &mut self.campaigns[lane.campaign]);
        let batch = match task {
            Task::Explore if lane.barren < *patience && campaign.is_open(&self.plainest, statements) => {
                campaign.explorations(&mut self.drawer, &mut self.random, &self.plainest)
            }
            Task::Sweep if lane.barren < *patience => campaign.edge_cases(&mut self.drawer),
            Task::Simplify if lane.barren == 0 => {
                let plainest = |it: &Suspects| it.all().filter_map(|(_, samples)| samples.first()).cloned().collect();
                let samples = self.suspects.as_ref().map_or_else(|| self.plainest.samples(), plainest);
                campaign.simplifications(&mut self.drawer, &samples)
            }
            _ => return None,
        };
        let written = batch.into_iter().map(|invocation| (invocation.context(taken), invocation));
        let (contexts, screening): (Vec<_>, _) =
            written.filter(|(context, _)| admits(context) && campaign.is_untried(context)).unzip();
        (!contexts.is_empty()).then(|| {
            self.lanes.push(Lane { screening, ..lane });
            contexts
        })
    }

    /// Takes in what came of the last batches.
    pub fn learn(&mut self, reports: &[impl AsRef<[CallReport]>]) {
        let Some(&(task, _)) = self.agenda.front() else { return };
        for (lane, reports) in self.lanes.iter_mut().zip(reports) {
            // Calls that use up their run leave the rest of the batch unmade, at the price of several batches.
            let unmade = reports.as_ref().iter().filter(|it| it.ending.is_none()).count();
            lane.barren += if 2 * unmade > lane.screening.len() { 3 } else { 1 };
            let calls = lane.screening.drain(..).zip(reports.as_ref());
            for sample in calls.filter_map(|(invocation, report)| Sample::new(invocation, report)) {
                let is_new = self.campaigns[lane.campaign].keep_if_new(&sample);
                let is_plainer = self.plainest.offer(&sample);
                let has_gained = self.suspects.as_mut().map_or(is_plainer, |it| it.offer(&sample));
                if is_new || (has_gained && task == Task::Simplify) {
                    lane.barren = 0;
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
}
