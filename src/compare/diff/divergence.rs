//! The objective of `diff`: every way in which two versions behave differently.

use std::collections::BTreeSet;

use super::fairness;
use crate::analysis::Facts;
use crate::compare::pair::{Pair, PairedRun};
use crate::compare::{Changes, Side, Version};
use crate::context::Context;
use crate::python;
use crate::schema::{Aspect, AspectKind, ThreadHazard};
use crate::search::{Budget, Examined, Fuel, Objective, Patience, RunError, SearchProgress, Shown};

/// How many contexts may be seen to run dry before the search stops.
const DRY_RUNS: u32 = 12;
/// Once there is a difference: how many contexts in a row may show no other.
const PATIENCE: usize = 8;
/// A version that ends is shown to differ from one that does not only if it took this many times less fuel.
const CLEARLY_FASTER: u64 = 20;

pub struct Divergence<'a> {
    pub pair: Pair<'a>,
    pub changes: Changes,
    pub facts: [Facts; 2],
    /// Whether the old version has been seen to differ from itself.
    pub is_noisy: bool,
    /// The first for which a context could not be compared.
    pub thread_hazard: Option<(Side, ThreadHazard)>,
    /// Whether a run that ran dry may have more fuel.
    pub may_wait: bool,
    /// The functions that only one selection has. To stand in for one, or to call one that the other has only left out
    /// of its file, is to make a difference up.
    helpers: Vec<String>,
    optional_attributes: BTreeSet<String>,
    /// The aspects that have differed between the versions, and not between two runs of the old one.
    steady: BTreeSet<(AspectKind, String)>,
    dry_runs: u32,
    patience: [Patience; 2],
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    Difference(Symptom),
    /// The questions that a stand-in would have to settle, less their arguments.
    Doubt([String; 2]),
}

/// What sets one difference apart from others.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symptom {
    /// What differs, less the arguments of a call.
    topic: (AspectKind, String),
    /// The exception with which each side ended.
    endings: [Option<String>; 2],
    /// A changed line that the run went through.
    line: Option<(Side, u32)>,
}

impl Objective for Divergence<'_> {
    type Finding = Finding;
    /// `None` if the context says nothing about the change.
    type Details = Option<PairedRun>;

    fn wanted(&self) -> &BTreeSet<u32> {
        &self.changes.lines[Side::New]
    }

    fn examine(&mut self, context: &Context, budget: &mut Budget, fuel: Fuel) -> Result<Examined<Self>, RunError> {
        let mut run = self.pair.run(context, budget, fuel)?;
        let ran_dry = run.ran_dry();
        self.dry_runs += u32::from(ran_dry && fuel == Fuel::Search);
        let is_plain = ran_dry && self.is_plainly_endless_alone(&run);
        if ran_dry && !is_plain && fuel == Fuel::Search {
            if let Some(more) = self.next_rung(context, &run).filter(|_| self.may_wait)
                && budget.can_raise(run.fuel_range().1, more)
            {
                return self.examine(context, budget, more);
            }
        } else if fuel != Fuel::Search {
            Side::BOTH
                .into_iter()
                .for_each(|side| self.patience[side].learn(&self.pair.outlines[side], &run.traces[side]));
        }
        let (least, most) = run.fuel_range();
        let has_had_its_chance =
            most >= budget.amount(Fuel::All) / 2 || (run.timed_out() && budget.stopped_by.is_none());
        let is_clearly_endless =
            is_plain || (fuel == Fuel::All && has_had_its_chance && least <= most / CLEARLY_FASTER);
        if ran_dry {
            run.aspects.retain(|aspect| aspect.kind == AspectKind::Ending);
        }
        let thread_hazard = run.thread_hazard();
        self.thread_hazard = self.thread_hazard.or(thread_hazard);
        let is_reliable = (!ran_dry || is_clearly_endless) && thread_hazard.is_none() && run.is_coherent;
        let is_made_up =
            run.differs() && self.helpers.iter().any(|it| context.supplies(it) || self.is_left_out(it, &run));
        let tells =
            is_reliable && !is_made_up && fairness::is_fair(context, &run, &self.facts, &self.optional_attributes);
        if tells && !ran_dry && run.differs() && !self.is_known_to_be_steady(&run) {
            self.is_noisy |= self.pair.drop_noise(context, &mut run, budget, fuel)?;
            self.steady.extend(run.aspects.iter().map(topic));
        }
        let (trace, details) = (run.traces[Side::New].clone(), tells.then_some(run));
        Ok(Examined { trace, findings: details.iter().flat_map(|run| self.findings(run)).collect(), details })
    }

    fn is_preserved(&self, original: Shown<Finding>, smaller: Shown<Finding>) -> bool {
        smaller.findings == original.findings
    }

    fn is_done(&self, progress: &SearchProgress<Finding>) -> bool {
        let has_a_difference = || progress.found.iter().any(|it| matches!(it, Finding::Difference(_)));
        self.dry_runs >= DRY_RUNS || (progress.barren > PATIENCE && has_a_difference())
    }
}

impl<'a> Divergence<'a> {
    pub fn new(old: &'a Version, new: &'a Version, changes: Changes) -> Self {
        let [in_old, in_new] = [old, new].map(|version| {
            let names = version.snippet.function_lines().into_keys();
            BTreeSet::from_iter(names.map(|name| python::last_name(&name).to_owned()))
        });
        let pair = Pair::new(old, new, &changes);
        Self {
            optional_attributes: fairness::optional_attributes(&pair, &changes),
            helpers: in_old.symmetric_difference(&in_new).cloned().collect(),
            pair,
            changes,
            facts: [old, new].map(|version| Facts::read(version.subject.source)),
            is_noisy: false,
            thread_hazard: None,
            may_wait: true,
            steady: BTreeSet::new(),
            dry_runs: 0,
            patience: Default::default(),
        }
    }

    /// Whether a side failed for want of a function that its file has.
    fn is_left_out(&self, function: &str, run: &PairedRun) -> bool {
        Side::BOTH.into_iter().any(|side| {
            run.traces[side].failures.iter().any(|it| it.subject.as_deref() == Some(function))
                && self.pair.versions[side].snippet.unselected().any(|line| line.contains(&format!("def {function}(")))
        })
    }

    fn is_known_to_be_steady(&self, run: &PairedRun) -> bool {
        !self.is_noisy && run.aspects.iter().all(|aspect| self.steady.contains(&topic(aspect)))
    }

    /// Whether one version ended, and the other is in a loop with no way out.
    fn is_plainly_endless_alone(&self, run: &PairedRun) -> bool {
        Side::BOTH.into_iter().any(|side| {
            !run.traces[side.other()].is_exhausted()
                && Patience::is_plainly_endless(&self.pair.outlines[side], &run.traces[side])
        })
    }

    /// To call a version endless where the other ends is a verdict, and takes all the fuel, once.
    fn next_rung(&self, context: &Context, run: &PairedRun) -> Option<Fuel> {
        let rung = |side: Side| self.patience[side].next_rung(&self.pair.outlines[side], context, &run.traces[side]);
        match Side::BOTH.map(|side| run.traces[side].is_exhausted()) {
            [true, true] => rung(Side::Old).or(rung(Side::New)),
            _ => self.patience.iter().all(Patience::is_unspent).then_some(Fuel::All),
        }
    }

    /// The changed lines that a run went through.
    pub fn through(&self, run: &PairedRun) -> BTreeSet<(Side, u32)> {
        let reached = |side| self.pair.reached(side, &run.traces[side]).into_iter().map(move |line| (side, line));
        let lines = Side::BOTH.into_iter().flat_map(reached);
        lines.filter(|(side, line)| self.changes.lines[*side].contains(line)).collect()
    }

    /// Every identifier and string of either version.
    pub fn words(&self) -> BTreeSet<&str> {
        let statements = self.pair.outlines.iter().flat_map(|outline| outline.statements.values());
        statements.flat_map(|statement| &statement.words).map(String::as_str).collect()
    }

    fn findings(&self, run: &PairedRun) -> Vec<Finding> {
        match &run.doubt {
            Some(doubt) => vec![Finding::Doubt(doubt.questions.each_ref().map(|it| without_arguments(it)))],
            None => self.symptoms(run).into_iter().map(Finding::Difference).collect(),
        }
    }

    fn symptoms(&self, run: &PairedRun) -> Vec<Symptom> {
        let endings = run.traces.each_ref().map(|trace| trace.outcome.type_name.clone());
        // Once they end differently, all else follows from that.
        let count = if endings[Side::Old] == endings[Side::New] { usize::MAX } else { 1 };
        let lines: Vec<_> = self.through(run).into_iter().map(Some).chain([None]).collect();
        let symptom = |aspect: &Aspect, line| Symptom { topic: topic(aspect), endings: endings.clone(), line };
        run.aspects.iter().take(count).flat_map(|aspect| lines.iter().map(|&line| symptom(aspect, line))).collect()
    }
}

fn topic(aspect: &Aspect) -> (AspectKind, String) {
    (aspect.kind, without_arguments(&aspect.subject))
}

fn without_arguments(call: &str) -> String {
    call.split(['(', '[']).next().unwrap_or_default().to_owned()
}
