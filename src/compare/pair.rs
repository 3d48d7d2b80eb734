//! Runs both versions in one context.

use std::collections::BTreeSet;

use super::behaviour::{self, Behaviour};
use super::calls::{CallJudge, Doubt, Judgement, Run};
use super::{Changes, Side, Version, variables};
use crate::analysis::Outline;
use crate::context::{Context, WatchedVariable};
use crate::python::Literal;
use crate::schema::{Aspect, AspectKind, OutcomeKind, ThreadHazard};
use crate::search::{Budget, Fuel, RunError, RunMode};
use crate::trace::{Failure, Trace};

/// Moves every later address and the clock, and nothing else.
const DISTURBANCE: &str =
    "\n__spare__ = [bytes(size % 97) for size in range(3001)] + [type('_', (), {})() for _ in range(7)]\n";

pub struct Pair<'a> {
    pub versions: [&'a Version<'a>; 2],
    pub outlines: [Outline; 2],
    variables: [Vec<WatchedVariable>; 2],
    calls: CallJudge,
}

/// What the two versions did in one context.
pub struct PairedRun {
    pub traces: [Trace; 2],
    pub aspects: Vec<Aspect>,
    /// What a stand-in would have to settle, before those could be taken to show a difference or none.
    pub doubt: Option<Doubt>,
    /// Whether stand-ins answered both sides alike.
    pub is_coherent: bool,
}

impl<'a> Pair<'a> {
    /// What the statements of `changes` assign outside functions is compared too.
    pub fn new(old: &'a Version, new: &'a Version, changes: &Changes) -> Self {
        let versions = [old, new];
        let paired = variables::paired(versions, changes);
        let variables = Side::BOTH.map(|side| {
            let watched =
                |names: &[String; 2]| WatchedVariable { label: names[Side::Old].clone(), name: names[side].clone() };
            paired.iter().map(watched).collect()
        });
        let outlines = versions.map(|version| Outline::read(version.subject.source));
        Self { versions, variables, calls: CallJudge::new(versions, &outlines), outlines }
    }

    pub fn run(&self, context: &Context, budget: &mut Budget, fuel: Fuel) -> Result<PairedRun, RunError> {
        let traces =
            [self.watch(Side::Old, context, "", budget, fuel)?, self.watch(Side::New, context, "", budget, fuel)?];
        let (calls, mut aspects): (Vec<_>, Vec<_>) =
            behaviour::differences(traces.each_ref()).into_iter().partition(|it| it.kind == AspectKind::Calls);
        let runs = Side::BOTH.map(|side| Run { trace: &traces[side], reached: self.reached(side, &traces[side]) });
        let judgement = self.calls.judge(&runs, !aspects.is_empty());
        match &judgement {
            Judgement::Alike => {}
            Judgement::Differ(calls) => {
                let [old, new] = calls.each_ref().map(|it| (!it.is_empty()).then(|| it.join("\n")));
                let [old, new] = [old, new].map(|it| it.as_deref().map(behaviour::without_incidentals));
                aspects.extend((old != new).then(|| Aspect {
                    kind: AspectKind::Calls,
                    subject: String::new(),
                    old,
                    new,
                }));
            }
            Judgement::Doubt(_) | Judgement::Incoherent => aspects.extend(calls),
        }
        let is_coherent = judgement != Judgement::Incoherent;
        let doubt = if let Judgement::Doubt(doubt) = judgement { Some(doubt) } else { None };
        Ok(PairedRun { traces, aspects, doubt, is_coherent })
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

    /// The lines on which the statements start that a side completed, or failed in.
    pub fn reached(&self, side: Side, trace: &Trace) -> BTreeSet<u32> {
        let failed = trace.failures.iter().flat_map(Failure::positions).map(|at| self.outlines[side].start_of(at.line));
        trace.covered.iter().copied().chain(failed).collect()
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
        // A context is made for one version, and the other's file may have moved.
        let package = self.versions[side].subject.installed.package.as_deref();
        let moved = package.filter(|it| self.versions[side.other()].subject.installed.package.as_deref() != Some(it));
        let home = moved.map(|it| format!("__package__ = {}\n", Literal::from(it))).unwrap_or_default();
        let code = [&format!("{}{home}{after}", watched.prefix()), watched.driver()];
        budget.run(self.versions[side].subject.runner, code, RunMode::Watch, fuel)
    }
}

impl PairedRun {
    /// Whether it shows that the versions behave differently.
    pub fn differs(&self) -> bool {
        !self.aspects.is_empty() && self.doubt.is_none()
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
                failure.into_iter().for_each(|it| *value = Some(behaviour::in_full(it)));
            }
        }
        aspects
    }
}
