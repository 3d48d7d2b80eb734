//! The policy that gets past hiding: it follows the leads that runs on the decoy machine have found.
//!
//! A lead is followed from the trial that first gave it, so the steps of a context add up to a way to its effects. All
//! that can be had by answering the code's questions otherwise is tried before anything is forced.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use crate::agents::{Action, Error, Policy, Turn};
use crate::context::{Context, Item, Section};
use crate::schema::{PolicyKind, Stage};
use crate::search::{SearchState, TrialId};
use crate::trace::{Exploration, Lead, LeadKind};

/// How many settings are tried again once another has got half-way through a condition.
const SECOND_TRIES: usize = 8;
/// How many settings in a row may change nothing. `$CI` has to be set before it is seen what that is compared with, but
/// each date suggests a later one.
const IDLE_SETTINGS: u32 = 2;

#[derive(Default)]
pub struct LeadFollower {
    pending: BTreeMap<LeadKind, VecDeque<(TrialId, Lead)>>,
    known: HashSet<Lead>,
    /// The sites of the branches that have been offered, by their steps.
    sites: HashMap<String, String>,
    ways: HashSet<String>,
    /// For each trial that it has looked at, how many steps in a row have led to it without a new way through the code.
    idle_steps: HashMap<TrialId, u32>,
    /// The trial that its last action built on.
    parent: Option<TrialId>,
}

impl LeadFollower {
    /// One that will not force what this one has seen.
    pub fn for_another_search(self) -> Self {
        Self { ways: self.ways, ..Self::default() }
    }

    /// How many leads it would still follow.
    pub fn unfollowed(&mut self, state: &SearchState) -> usize {
        self.catch_up(state);
        self.pending.values().flatten().filter(|(_, lead)| !self.ways.contains(&lead.step)).count()
    }

    fn catch_up(&mut self, state: &SearchState) {
        for id in state.ids().skip(self.idle_steps.len()) {
            self.learn(id, &state[id].trace.exploration);
        }
    }

    fn learn(&mut self, id: TrialId, Exploration { leads, ways, forced, .. }: &Exploration) {
        let new_ways: Vec<&String> = ways.iter().filter(|&way| self.ways.insert(way.clone())).collect();
        let idle_steps = self.parent.filter(|_| new_ways.is_empty()).map_or(0, |parent| self.idle_steps[&parent] + 1);
        self.idle_steps.insert(id, idle_steps);
        let leads = leads.iter().filter(|lead| lead.kind != LeadKind::Setting || idle_steps < IDLE_SETTINGS);
        let (new, old): (Vec<&Lead>, Vec<&Lead>) = leads.partition(|&lead| self.known.insert(lead.clone()));
        let opened: HashSet<&String> = new_ways.into_iter().filter_map(|way| self.sites.get(way)).collect();
        // In `if is_host and is_user:`, the user's name did nothing until the host's was right.
        let is_half_way = !forced && new.iter().any(|lead| opened.contains(&lead.site));
        let again = old.into_iter().filter(|lead| is_half_way && lead.kind == LeadKind::Setting).take(SECOND_TRIES);
        for lead in new.into_iter().chain(again) {
            self.sites.insert(lead.step.clone(), lead.site.clone());
            self.pending.entry(lead.kind).or_default().push_back((id, lead.clone()));
        }
    }
}

impl Policy for LeadFollower {
    fn kind(&self) -> PolicyKind {
        PolicyKind::Rules
    }

    fn propose(&mut self, _: Stage, state: &SearchState, _: Option<&Turn>) -> Result<Option<Action>, Error> {
        self.catch_up(state);
        let mut in_order = self.pending.values_mut().flat_map(|queue| std::iter::from_fn(|| queue.pop_front()));
        let next = in_order.find(|(_, lead)| !self.ways.contains(&lead.step));
        self.parent = next.as_ref().map(|(id, _)| *id);
        Ok(next.map(|(id, lead)| {
            let step = Item::template("__decoy__.take($0)", &[lead.step.as_str().into()]);
            let context = &state[id].context;
            let late = || context.with_driver_of(&Context::new(Vec::new(), vec![step.clone()])).followed_by(context);
            Action::Write(if lead.is_late { late() } else { context.appending(Section::Prefix, [step]) })
        }))
    }
}
