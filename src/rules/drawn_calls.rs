//! Calls whose values are drawn from their declared types, for the lines that no goal on a place leads to.
//!
//! A guard on what a real parser or a private attribute holds cannot be solved. Another argument, or another way to
//! make `self`, may pass it all the same. So a [`Sampler`] is asked before any real value is given up for a stand-in,
//! and for the lines of annotated functions that only a driver with a stand-in has reached.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use super::sampling::{Proposal, Sampler, Sampling};
use crate::agents::Action;
use crate::analysis::declarations::Function;
use crate::analysis::{Facts, Operand, Root};
use crate::context::Context;
use crate::search::{SearchState, Trial};
use crate::trace::CallReport;
use crate::values::is_harmless;
use crate::values::plan::Plan;

/// How many batches may go to exploring, and how many more to making the calls plainer.
const EXPLORING: usize = 16;
const SIMPLIFYING: usize = 6;
/// How many in a row may find nothing, in all the functions together.
const PATIENCE: usize = 3;

pub struct DrawnCalls {
    sampler: Sampler,
    /// The prefix that every call comes after.
    world: Context,
    wanted: BTreeSet<u32>,
    batches: usize,
    /// How many more may all fail to get into the snippet, as when no instance can be made.
    blind_batches: usize,
    /// Once the screening is over: the contexts that are left to try, each with the lines that it is expected to run.
    chosen: Option<VecDeque<(Context, BTreeSet<u32>)>>,
}

impl DrawnCalls {
    /// For the functions that this trial of the plan defined. `None` if none of them has a use for any.
    pub fn new(plan: &Plan, world: &Trial, state: &SearchState, seed: u64) -> Option<Self> {
        let (uncovered, unproven) = (state.uncovered(), unproven(state));
        let wanted_in = |function: &Function| {
            function.statements_among(if function.is_annotated { &unproven } else { &uncovered }).collect::<Vec<_>>()
        };
        let is_defined = |function: &Function| {
            let outermost = state.outline.enclosing(function.line()).last().unwrap_or(function.line());
            world.trace.line_fuel.contains_key(&outermost)
        };
        let mut functions = plan.facts.declarations.own_functions();
        functions.retain(|it| is_defined(it) && !wanted_in(it).is_empty() && !needs_a_plan(it, &plan.facts));
        if functions.is_empty() {
            return None;
        }
        let sampling = Sampling {
            seed,
            lanes: 1,
            patience: PATIENCE.div_ceil(functions.len()),
            taken: state.outline.variables.clone(),
            admits: |context| context.values().all(is_harmless),
        };
        Some(Self {
            sampler: Sampler::new(Rc::clone(&plan.facts), &functions, sampling),
            world: world.context.without_driver(),
            wanted: functions.iter().flat_map(|it| wanted_in(it)).collect(),
            batches: 0,
            blind_batches: functions.len(),
            chosen: None,
        })
    }

    pub fn next(&mut self, state: &SearchState) -> Option<Action> {
        let is_spent = self.batches >= EXPLORING || self.blind_batches == 0;
        if is_spent || self.wanted.iter().all(|&line| self.sampler.covers(line)) {
            self.sampler.stop_exploring();
        }
        if self.batches < EXPLORING + SIMPLIFYING
            && let Some(batch) = self.sampler.next_batches(&self.wanted).pop()
        {
            self.batches += 1;
            return Some(Action::Screen(batch.iter().map(|it| self.world.with_driver_of(it)).collect()));
        }
        let missing = &unproven(state) & &self.wanted;
        let chosen = self.chosen.get_or_insert_with(|| drivers(self.sampler.proposals(), state));
        let (driver, _) = std::iter::from_fn(|| chosen.pop_front()).find(|(_, lines)| !lines.is_disjoint(&missing))?;
        Some(Action::Write(self.world.with_driver_of(&driver)))
    }

    pub fn learn(&mut self, reports: &[CallReport]) {
        let is_blind = reports.iter().all(|it| it.marks.is_empty());
        self.blind_batches = self.blind_batches.saturating_sub(is_blind.into());
        self.sampler.learn(&[reports]);
    }
}

/// The lines that no trial has covered without a stand-in in its driver.
fn unproven(state: &SearchState) -> BTreeSet<u32> {
    let is_real = |it: &&Trial| it.context.made_up() == it.context.without_driver().made_up();
    state.missing_from(&state.trials.iter().filter(is_real).flat_map(|it| &it.covered).copied().collect())
}

/// One driver with all the calls that add a line, as far as the first that raises. Then each of those calls alone.
fn drivers(proposals: &[Proposal], state: &SearchState) -> VecDeque<(Context, BTreeSet<u32>)> {
    let mut covered = BTreeSet::new();
    let adds_a_line = |it: &&Proposal| {
        // One stand-in is no better than another.
        let is_no_better = it.context.made_up() > 0 && it.lines.is_subset(&state.covered);
        !is_no_better && it.lines.intersection(&state.statements).filter(|&&line| covered.insert(line)).count() > 0
    };
    let (raising, returning): (Vec<_>, Vec<_>) = proposals.iter().filter(adds_a_line).partition(|it| it.is_refused);
    let each = returning.iter().chain(&raising).map(|it| (it.context.tightened(), it.lines.clone()));
    let together = each.clone().take(returning.len() + 1).reduce(|all, it| (all.0.followed_by(&it.0), &all.1 | &it.1));
    together.into_iter().chain(each).collect()
}

/// Only a plan heeds what the user gave and a second version's parameters, and makes the file at a path that it passes.
fn needs_a_plan(function: &Function, facts: &Facts) -> bool {
    let is_open_path = |root: &Root| matches!(root, Root::File { path, line } if !matches!(path, Operand::Literal(_)) && function.lines.contains(line));
    let options = &facts.options;
    !options.names.is_empty()
        || options.fills_self
        || options.other_version.is_some()
        || facts.places.roots().any(|(_, root)| is_open_path(root))
}
