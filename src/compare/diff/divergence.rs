//! The objective of `diff`: every way in which two versions behave differently.

use std::collections::BTreeSet;

use super::fairness;
use crate::analysis::{Facts, Outline};
use crate::compare::pair::{Pair, PairedRun};
use crate::compare::{Changes, Side, Version};
use crate::context::Context;
use crate::schema::{Aspect, AspectKind};
use crate::search::{Budget, Examined, Fuel, Objective, RunError, SearchProgress, Shown};

/// How many contexts may be seen to run dry before the search stops.
const DRY_RUNS: u32 = 12;
/// Once there is a difference: how many contexts in a row may show no other.
const PATIENCE: usize = 40;
/// A version that ends is shown to differ from one that does not only if it took this many times less fuel.
const CLEARLY_FASTER: u64 = 20;

pub struct Divergence<'a> {
    pub pair: Pair<'a>,
    pub changes: Changes,
    pub facts: [Facts; 2],
    pub outlines: [Outline; 2],
    /// Whether the old version has been seen to differ from itself.
    pub is_noisy: bool,
    dry_runs: u32,
}

/// What sets one difference apart from others.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symptom {
    kind: AspectKind,
    /// What differs, less the arguments of a call.
    subject: String,
    /// The exception with which each side ended.
    endings: [Option<String>; 2],
    /// A changed line that the run went through.
    line: Option<(Side, u32)>,
}

impl Objective for Divergence<'_> {
    type Finding = Symptom;
    /// `None` if the context says nothing about the change.
    type Details = Option<PairedRun>;

    fn wanted(&self) -> &BTreeSet<u32> {
        &self.changes.lines[Side::New]
    }

    fn examine(&mut self, context: &Context, budget: &mut Budget, fuel: Fuel) -> Result<Examined<Self>, RunError> {
        let mut run = self.pair.run(context, budget, fuel)?;
        let ran_dry = run.ran_dry();
        if ran_dry && fuel == Fuel::Search {
            self.dry_runs += 1;
            if budget.is_patient() {
                return self.examine(context, budget, Fuel::All);
            }
        }
        let is_clearly_endless =
            fuel == Fuel::All && run.traces.iter().any(|trace| trace.fuel <= budget.all_fuel() / CLEARLY_FASTER);
        if ran_dry {
            run.aspects.retain(|aspect| aspect.kind == AspectKind::Ending);
        }
        let tells = (!ran_dry || is_clearly_endless) && fairness::is_fair(context, &run, &self.facts);
        if tells && !ran_dry && !run.aspects.is_empty() {
            self.is_noisy |= self.pair.drop_noise(context, &mut run, budget, fuel)?;
        }
        let (trace, details) = (run.traces[Side::New].clone(), tells.then_some(run));
        Ok(Examined { trace, findings: details.iter().flat_map(|run| self.symptoms(run)).collect(), details })
    }

    fn is_preserved(&self, original: Shown<Symptom>, smaller: Shown<Symptom>) -> bool {
        smaller.findings == original.findings
    }

    fn is_done(&self, progress: &SearchProgress<Symptom>) -> bool {
        self.dry_runs >= DRY_RUNS || (!progress.found.is_empty() && progress.barren > PATIENCE)
    }
}

impl<'a> Divergence<'a> {
    pub fn new(old: &'a Version, new: &'a Version, changes: Changes) -> Self {
        let sources = [old, new].map(|version| version.subject.source);
        let (facts, outlines) = (sources.map(Facts::read), sources.map(Outline::read));
        Self { pair: Pair::new(old, new), changes, facts, outlines, is_noisy: false, dry_runs: 0 }
    }

    /// The changed lines that a run went through.
    pub fn through(&self, run: &PairedRun) -> BTreeSet<(Side, u32)> {
        let reached = |side| run.reached(side).into_iter().map(move |line| (side, self.outlines[side].start_of(line)));
        let lines = Side::BOTH.into_iter().flat_map(reached);
        lines.filter(|(side, line)| self.changes.lines[*side].contains(line)).collect()
    }

    /// Every identifier and string of either version.
    pub fn words(&self) -> BTreeSet<&str> {
        let statements = self.outlines.iter().flat_map(|outline| outline.statements.values());
        statements.flat_map(|statement| &statement.words).map(String::as_str).collect()
    }

    fn symptoms(&self, run: &PairedRun) -> Vec<Symptom> {
        let endings = run.traces.each_ref().map(|trace| trace.outcome.type_name.clone());
        // Once they end differently, all else follows from that.
        let count = if endings[Side::Old] == endings[Side::New] { usize::MAX } else { 1 };
        let lines: Vec<_> = self.through(run).into_iter().map(Some).chain([None]).collect();
        let symptom = |aspect: &Aspect, line| Symptom {
            kind: aspect.kind,
            subject: aspect.subject.split('(').next().unwrap_or_default().to_owned(),
            endings: endings.clone(),
            line,
        };
        run.aspects.iter().take(count).flat_map(|aspect| lines.iter().map(|&line| symptom(aspect, line))).collect()
    }
}
