//! Runs both versions in one context.

use std::collections::BTreeSet;

use super::behaviour::Behaviour;
use super::{Side, Version, variables};
use crate::context::{Context, WatchedVariable};
use crate::schema::{Aspect, AspectKind, OutcomeKind, ThreadHazard};
use crate::search::{Budget, Fuel, RunError, RunMode};
use crate::trace::{Failure, Trace};

/// Moves every later address and the clock, and nothing else.
const DISTURBANCE: &str =
    "\n__spare__ = [bytes(size % 97) for size in range(3001)] + [type('_', (), {})() for _ in range(7)]\n";

pub struct Pair<'a> {
    pub versions: [&'a Version<'a>; 2],
    variables: [Vec<WatchedVariable>; 2],
}

/// What the two versions did in one context.
pub struct PairedRun {
    pub traces: [Trace; 2],
    pub aspects: Vec<Aspect>,
}

impl<'a> Pair<'a> {
    pub fn new(old: &'a Version, new: &'a Version) -> Self {
        let paired = variables::paired(old.subject.source, new.subject.source);
        let variables = Side::BOTH.map(|side| {
            let watched =
                |names: &[String; 2]| WatchedVariable { label: names[Side::Old].clone(), name: names[side].clone() };
            paired.iter().map(watched).collect()
        });
        Self { versions: [old, new], variables }
    }

    pub fn run(&self, context: &Context, budget: &mut Budget, fuel: Fuel) -> Result<PairedRun, RunError> {
        let old = self.watch(Side::Old, context, "", budget, fuel)?;
        let new = self.watch(Side::New, context, "", budget, fuel)?;
        Ok(PairedRun { aspects: Behaviour::of(&old).against(&Behaviour::of(&new)), traces: [old, new] })
    }

    /// Drops the aspects in which the old version differs even from itself, as a time or an `id` does. Says if any did.
    pub fn drop_noise(
        &self,
        context: &Context,
        run: &mut PairedRun,
        budget: &mut Budget,
        fuel: Fuel,
    ) -> Result<bool, RunError> {
        let control = self.watch(Side::Old, context, DISTURBANCE, budget, fuel)?;
        let noise = Behaviour::of(&run.traces[Side::Old]).against(&Behaviour::of(&control));
        let before = run.aspects.len();
        run.aspects.retain(|aspect| !noise.iter().any(|it| (it.kind, &it.subject) == (aspect.kind, &aspect.subject)));
        Ok(run.aspects.len() < before)
    }

    fn watch(
        &self,
        side: Side,
        context: &Context,
        after: &str,
        budget: &mut Budget,
        fuel: Fuel,
    ) -> Result<Trace, RunError> {
        let watched = context.watched(&self.variables[side]);
        let code = [&format!("{}{after}", watched.prefix()), watched.driver()];
        budget.run(self.versions[side].subject.runner, code, RunMode::Watch, fuel)
    }
}

impl PairedRun {
    /// The statements that a side completed, or failed in.
    pub fn reached(&self, side: Side) -> BTreeSet<u32> {
        let trace = &self.traces[side];
        let failed = trace.failures.iter().flat_map(Failure::positions).map(|at| at.line);
        trace.covered.iter().copied().chain(failed).collect()
    }

    /// Whether either side ran out of fuel or time.
    pub fn ran_dry(&self) -> bool {
        self.traces.iter().any(|trace| matches!(trace.outcome.kind, OutcomeKind::OutOfFuel | OutcomeKind::TimedOut))
    }

    pub fn thread_hazard(&self) -> Option<(Side, ThreadHazard)> {
        Side::BOTH.into_iter().find_map(|side| Some((side, *self.traces[side].thread_hazards.first()?)))
    }

    pub fn timed_out(&self) -> bool {
        self.traces.iter().any(|trace| trace.outcome.kind == OutcomeKind::TimedOut)
    }

    /// What the faster side burnt, and the slower.
    pub fn fuel_range(&self) -> (u64, u64) {
        let [old, new] = self.traces.each_ref().map(|trace| trace.fuel);
        (old.min(new), old.max(new))
    }

    /// The aspects for a person to read: an exception has its message again.
    pub fn shown(&self) -> Vec<Aspect> {
        let mut aspects = self.aspects.clone();
        for aspect in aspects.iter_mut().filter(|aspect| aspect.kind == AspectKind::Exception) {
            for (value, trace) in [&mut aspect.old, &mut aspect.new].into_iter().zip(&self.traces) {
                let failure =
                    trace.failures.iter().find(|it| Some(&it.kind) == value.as_ref() && !it.message.is_empty());
                failure.into_iter().for_each(|it| *value = Some(format!("{}: {}", it.kind, it.message)));
            }
        }
        aspects
    }
}
