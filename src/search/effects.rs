//! The objective of `inspect`, and of `run` once lines are covered: all that the code would do to a machine.

use std::collections::BTreeSet;

use super::{Budget, Examined, Fuel, Given, Objective, RunError, RunMode, Runner, SearchProgress, Shown};
use crate::context::Context;
use crate::schema::{EffectKind, OutcomeKind};

/// How many contexts of one batch may show nothing new, in a row.
const PATIENCE: usize = 8;
/// After so many runs have used up even the larger fuel, those that run dry are taken to be in the same endless loop.
const ENDLESS_RUNS: u32 = 2;

/// Its runs are on the decoy machine, so what they cover is never reported as covered.
pub struct Effects<'a> {
    runner: &'a dyn Runner,
    wanted: &'a BTreeSet<u32>,
    given: &'a Given,
    /// Python that tells the decoy what the snippet is. It comes before each prefix.
    preamble: String,
    endless_runs: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sighting {
    Line(u32),
    Effect(EffectKind, String),
}

impl<'a> Effects<'a> {
    pub fn new(runner: &'a dyn Runner, wanted: &'a BTreeSet<u32>, given: &'a Given) -> Self {
        Self { runner, wanted, given, preamble: String::new(), endless_runs: 0 }
    }

    pub fn after(self, preamble: String) -> Self {
        Self { preamble, ..self }
    }
}

impl Objective for Effects<'_> {
    type Finding = Sighting;
    type Details = ();

    fn wanted(&self) -> &BTreeSet<u32> {
        self.wanted
    }

    fn examine(&mut self, context: &Context, budget: &mut Budget, fuel: Fuel) -> Result<Examined<Self>, RunError> {
        let code = [&*format!("{}\n{}", self.preamble, self.given.after(context)), &self.given.driver(context)];
        let mut trace = budget.run(self.runner, code, RunMode::Decoy, fuel)?;
        // To keep an analyst waiting is one more way to hide.
        if trace.outcome.kind == OutcomeKind::OutOfFuel
            && self.endless_runs < ENDLESS_RUNS
            && budget.can_raise(trace.fuel, Fuel::All)
        {
            trace = budget.run(self.runner, code, RunMode::Decoy, Fuel::All)?;
            self.endless_runs += u32::from(trace.is_exhausted());
        }
        let lines = trace.covered.intersection(self.wanted).copied().map(Sighting::Line);
        let effects = trace.effects.iter().map(|effect| Sighting::Effect(effect.kind, effect.target.clone()));
        Ok(Examined { findings: lines.chain(effects).collect(), trace, details: () })
    }

    fn is_preserved(&self, original: Shown<Sighting>, smaller: Shown<Sighting>) -> bool {
        smaller.findings.is_superset(original.findings)
    }

    /// With every line covered, `host == "build01" and os.system(command)` may still have more to show.
    fn is_done(&self, progress: &SearchProgress<Sighting>) -> bool {
        progress.barren >= PATIENCE
    }
}
