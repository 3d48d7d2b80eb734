//! What a search may spend: how many runs, and how much fuel on each.

use super::{RunError, RunMode, Runner, Settings};
use crate::context::Context;
use crate::limits::Limits;
use crate::schema::OutcomeKind;
use crate::trace::{CallDetail, CallReport, Phase, SplitDriver, Trace};

/// Where calls keep ending their run, the rest of a batch would only do the same.
const RUNS_FOR_A_SCREENING: usize = 4;
/// The fuel of a run while searching, about 25 ms: most runs that need more are in an endless loop.
const SEARCH_FUEL: u64 = 150_000_000;
/// What a run gets on top of that if it has to compile, as a probe and a script do.
const FUEL_TO_COMPILE: u64 = 300_000_000;
/// A run counts once more for each time that it burns this much,
const FUEL_PER_RUN: u64 = 30_000_000;
/// up to this many times.
const MOST_FOR_FUEL: u64 = 40;
/// The same for the output and reports that it leaves in memory, so that the budget bounds that too.
const BYTES_PER_RUN: usize = 64 << 10;

/// The two rungs of the fuel ladder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fuel {
    /// Little, until a run with all of it has shown that the snippet needs more.
    Search,
    /// All that the user allows.
    All,
}

pub struct Budget {
    limits: Limits,
    max_runs: u64,
    search_fuel: u64,
    fuel_per_run: u64,
    has_met_an_endless_loop: bool,
    pub runs: u64,
    /// The runs so far, of which a slow one counts as several.
    pub spent: u64,
    /// The point at which the present part of the search must stop.
    pub allowance: u64,
}

impl Budget {
    /// `fuel_scale` is the [runner's](Runner::fuel_scale).
    pub fn new(settings: &Settings, fuel_scale: u64) -> Self {
        Self {
            limits: settings.limits.clone(),
            max_runs: settings.max_runs.into(),
            search_fuel: settings.limits.fuel.min(SEARCH_FUEL * fuel_scale),
            fuel_per_run: FUEL_PER_RUN * fuel_scale.isqrt(),
            has_met_an_endless_loop: false,
            runs: 0,
            spent: 0,
            allowance: 0,
        }
    }

    pub fn allow(&mut self, more_runs: u64) {
        self.allowance = self.spent + more_runs;
    }

    pub fn left(&self) -> u64 {
        self.allowance.saturating_sub(self.spent)
    }

    pub fn can_run(&self) -> bool {
        self.left() > 0 && !self.limits.cancellation.is_requested()
    }

    /// Whether a run that ran dry may only have been slow. One endless loop is enough to sit through.
    pub fn is_patient(&self) -> bool {
        !self.has_met_an_endless_loop
    }

    pub fn all_fuel(&self) -> u64 {
        self.limits.fuel
    }

    /// Runs the snippet between a prefix and a driver.
    pub fn run(
        &mut self,
        runner: &dyn Runner,
        [prefix, driver]: [&str; 2],
        mode: RunMode,
        fuel: Fuel,
    ) -> Result<Trace, RunError> {
        let amount = match (fuel, mode) {
            (Fuel::All, _) => self.all_fuel(),
            (Fuel::Search, RunMode::Cover) => self.search_fuel,
            (Fuel::Search, RunMode::Watch | RunMode::Explain) => self.double_fuel(),
            (Fuel::Search, RunMode::Probe) => self.search_fuel.saturating_add(FUEL_TO_COMPILE),
        };
        let trace = runner.run(prefix, driver, mode, &Limits { fuel: amount, ..self.limits.clone() })?;
        match (fuel, trace.outcome.kind) {
            (Fuel::Search, _) => {}
            (Fuel::All, OutcomeKind::OutOfFuel | OutcomeKind::TimedOut) => self.has_met_an_endless_loop = true,
            (Fuel::All, _) => self.search_fuel = trace.fuel.saturating_mul(2).clamp(self.search_fuel, self.all_fuel()),
        }
        Ok(self.count(trace))
    }

    /// Runs a context for all that can be said of the last statement of its driver.
    pub fn describe(&mut self, runner: &dyn Runner, context: &Context, fuel: Fuel) -> Result<Trace, RunError> {
        self.call_in_one_run(
            runner,
            context.prefix(),
            &Vec::from_iter(context.split_driver()),
            CallDetail::Account,
            fuel,
        )
    }

    /// Runs many drivers after one prefix, in as few runs as can be. One that ends its run has an empty report.
    pub fn call_each(
        &mut self,
        runner: &dyn Runner,
        prefix: &str,
        drivers: &[SplitDriver],
        detail: CallDetail,
        fuel: Fuel,
    ) -> Result<Vec<CallReport>, RunError> {
        let mut reports = Vec::new();
        for _ in 0..if fuel == Fuel::All { drivers.len() } else { RUNS_FOR_A_SCREENING } {
            let Some(rest @ [_, ..]) = drivers.get(reports.len()..) else { break };
            let trace = self.call_in_one_run(runner, prefix, rest, detail, fuel)?;
            reports.extend(trace.calls);
            reports.push(CallReport::default());
            if trace.ended_in < Phase::Driver || trace.outcome.kind == OutcomeKind::TimedOut {
                break;
            }
        }
        reports.resize_with(drivers.len(), CallReport::default);
        Ok(reports)
    }

    fn call_in_one_run(
        &mut self,
        runner: &dyn Runner,
        prefix: &str,
        drivers: &[SplitDriver],
        detail: CallDetail,
        fuel: Fuel,
    ) -> Result<Trace, RunError> {
        let fuel = if fuel == Fuel::All { self.all_fuel() } else { self.double_fuel() };
        Ok(self.count(runner.call_each(prefix, drivers, detail, &Limits { fuel, ..self.limits.clone() })?))
    }

    /// For a run in which the harness has as much to do as the snippet.
    fn double_fuel(&self) -> u64 {
        self.search_fuel.saturating_mul(2).min(self.all_fuel())
    }

    /// Runs a program that is not the snippet.
    pub fn run_script(&mut self, runner: &dyn Runner, source: &str) -> Result<Trace, RunError> {
        let limits = Limits { fuel: self.search_fuel.saturating_add(FUEL_TO_COMPILE), ..self.limits.clone() };
        Ok(self.count(runner.run_script(source, &limits)?))
    }

    /// Even a repeat or a refusal costs something, or a policy that offers nothing else would never stop.
    pub(super) fn count_idle_turn(&mut self) {
        self.spent += 1;
    }

    fn count(&mut self, trace: Trace) -> Trace {
        self.runs += 1;
        self.spent += 1 + (trace.fuel / self.fuel_per_run).min(MOST_FOR_FUEL) + (trace.bytes / BYTES_PER_RUN) as u64;
        // Such a run has cost the whole timeout, and the next would too.
        if trace.outcome.kind == OutcomeKind::TimedOut {
            self.spent += self.max_runs;
        }
        trace
    }
}
