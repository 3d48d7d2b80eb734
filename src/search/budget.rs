//! What a search may spend: how many runs, how much fuel on each, and how much on all of them.

use super::{RunError, RunMode, Runner, Settings};
use crate::limits::Limits;
use crate::schema::{OutcomeKind, Stop};
use crate::supervision::Workers;
use crate::trace::{CallDetail, CallReport, Phase, SplitDriver, Trace};

/// Where calls keep ending their run, the rest of a batch would only do the same.
const RUNS_FOR_A_SCREENING: usize = 4;
/// The fuel of a run while searching, about 50 ms: most runs that need more are in an endless loop.
const SEARCH_FUEL: u64 = 150_000_000;
/// What a script gets on top of that, since it has to be compiled.
const FUEL_TO_COMPILE: u64 = 300_000_000;
/// A run counts once more for each time that it burns this much,
const FUEL_PER_RUN: u64 = 30_000_000;
/// up to this many times.
const MOST_FOR_FUEL: u64 = 40;
/// The same for the output and reports that it leaves in memory, so that the budget bounds that too.
const BYTES_PER_RUN: usize = 64 << 10;
/// The host's share in a run, as the fuel that takes as long: to start it, and to work out each byte of its context.
const FUEL_TO_START: u64 = 4_000_000;
const FUEL_PER_BYTE: u64 = 4_000;

/// The rungs of the fuel ladder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fuel {
    /// Little, until a run with more has shown that the snippet needs it.
    Search,
    /// A tenth of what the user allows, for a loop that is unlikely to end.
    More,
    /// All that the user allows.
    All,
}

/// Drivers to run after one prefix, in as few runs as can be.
pub struct Batch {
    pub prefix: String,
    pub drivers: Vec<SplitDriver>,
}

pub struct Budget {
    limits: Limits,
    workers: Workers,
    max_runs: u64,
    least_fuel: u64,
    search_fuel: u64,
    fuel_per_run: u64,
    /// What is left for all runs together.
    pub fuel_left: u64,
    pub runs: u64,
    /// The runs so far, of which a slow one counts as several.
    pub spent: u64,
    /// The point at which the present part of the search must stop.
    pub allowance: u64,
    /// What has kept the search from a run that it wanted.
    pub stopped_by: Option<Stop>,
}

impl Budget {
    /// `fuel_scale` is the [runner's](Runner::fuel_scale).
    pub fn new(settings: &Settings, fuel_scale: u64) -> Self {
        let search_fuel = settings.limits.fuel.min(SEARCH_FUEL * fuel_scale);
        Self {
            limits: settings.limits.clone(),
            workers: settings.workers.clone(),
            max_runs: settings.max_runs.into(),
            least_fuel: search_fuel,
            search_fuel,
            fuel_per_run: FUEL_PER_RUN * fuel_scale.isqrt(),
            fuel_left: settings.max_fuel,
            runs: 0,
            spent: 0,
            allowance: 0,
            stopped_by: None,
        }
    }

    pub fn allow(&mut self, more_runs: u64) {
        self.allowance = self.spent + more_runs;
    }

    pub fn left(&self) -> u64 {
        self.allowance.saturating_sub(self.spent)
    }

    pub fn can_run(&mut self) -> bool {
        self.left() > 0 && self.can_go_on()
    }

    /// Whether there is time and fuel for another run, whatever the allowance.
    pub fn can_go_on(&mut self) -> bool {
        // Once a slow run has raised the fuel of a search to twice its own, the next is likely to be as slow.
        let needed = if self.search_fuel > self.least_fuel { self.search_fuel / 2 } else { 1 };
        self.can_afford(needed)
    }

    /// Whether this rung has more to give than a run has had.
    pub fn can_raise(&mut self, had: u64, fuel: Fuel) -> bool {
        had < self.amount(fuel) && self.can_afford(had.saturating_mul(2).min(self.amount(fuel)))
    }

    fn can_afford(&mut self, fuel: u64) -> bool {
        let stop = self.limits.deadline.stop().or((self.fuel_left < fuel).then_some(Stop::Fuel));
        self.stopped_by = self.stopped_by.max(stop);
        stop.is_none()
    }

    pub fn amount(&self, fuel: Fuel) -> u64 {
        match fuel {
            Fuel::Search => self.search_fuel,
            Fuel::More => (self.limits.fuel / 10).max(self.search_fuel),
            Fuel::All => self.limits.fuel,
        }
    }

    /// Runs the snippet between a prefix and a driver.
    pub fn run(
        &mut self,
        runner: &dyn Runner,
        [prefix, driver]: [&str; 2],
        mode: RunMode,
        fuel: Fuel,
    ) -> Result<Trace, RunError> {
        let wanted = if mode == RunMode::Cover { self.amount(fuel) } else { self.with_the_harness(fuel) };
        let granted = wanted.min(self.fuel_left.max(2 * self.least_fuel));
        let gives_way = self.limits.deadline.stop().is_none();
        let trace = runner.run(prefix, driver, mode, &Limits { fuel: granted, gives_way, ..self.limits.clone() })?;
        match trace.outcome.kind {
            OutcomeKind::OutOfFuel if granted < wanted => self.stopped_by = self.stopped_by.max(Some(Stop::Fuel)),
            OutcomeKind::TimedOut => self.stopped_by = self.stopped_by.max(self.limits.deadline.stop()),
            _ if fuel == Fuel::Search || trace.is_exhausted() => {}
            _ => self.search_fuel = trace.fuel.saturating_mul(2).clamp(self.search_fuel, self.limits.fuel),
        }
        self.burn((prefix.len() + driver.len()) as u64 * FUEL_PER_BYTE);
        self.count(&trace);
        Ok(trace)
    }

    /// Runs each batch, which has one driver, for all that can be said of that driver's last statement.
    pub fn describe(&mut self, runner: &dyn Runner, batches: &[Batch], fuel: Fuel) -> Result<Vec<Trace>, RunError> {
        let limits = Limits { fuel: self.with_the_harness(fuel), ..self.limits.clone() };
        let run = |it: &Batch| runner.call_each(&it.prefix, &it.drivers, CallDetail::Account, &limits);
        let traces = self.workers.map(batches, run).into_iter().collect::<Result<Vec<_>, _>>()?;
        traces.iter().for_each(|trace| self.count(trace));
        Ok(traces)
    }

    /// Gives a report for each driver of each batch. One that ends its run has an empty report.
    pub fn call_each(
        &mut self,
        runner: &dyn Runner,
        batches: &[Batch],
        detail: CallDetail,
        fuel: Fuel,
    ) -> Result<Vec<Vec<CallReport>>, RunError> {
        let limits = Limits { fuel: self.with_the_harness(fuel), ..self.limits.clone() };
        let most_runs = if fuel == Fuel::Search { RUNS_FOR_A_SCREENING } else { usize::MAX };
        let results = self.workers.map(batches, |batch| batch.run(runner, detail, &limits, most_runs));
        let counted = |(reports, traces): (_, Vec<Trace>)| {
            traces.iter().for_each(|trace| self.count(trace));
            reports
        };
        Ok(results.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().map(counted).collect())
    }

    /// For a run in which the harness has as much to do as the snippet.
    fn with_the_harness(&self, fuel: Fuel) -> u64 {
        self.amount(fuel).max(self.search_fuel.saturating_mul(2)).min(self.limits.fuel)
    }

    /// Runs a program that is not the snippet.
    pub fn run_script(&mut self, runner: &dyn Runner, source: &str) -> Result<Trace, RunError> {
        let limits = Limits { fuel: self.least_fuel.saturating_add(FUEL_TO_COMPILE), ..self.limits.clone() };
        runner.run_script(source, &limits).inspect(|trace| self.count(trace))
    }

    /// Even a repeat or a refusal costs something, or a policy that offers nothing else would never stop.
    pub(super) fn count_idle_turn(&mut self) {
        self.spent += 1;
    }

    /// For work that is no run, but takes as long as one with this much fuel.
    pub fn charge(&mut self, fuel: u64) {
        self.spent += fuel / self.fuel_per_run;
        self.burn(fuel);
    }

    pub fn burn(&mut self, fuel: u64) {
        self.fuel_left = self.fuel_left.saturating_sub(fuel);
    }

    fn count(&mut self, trace: &Trace) {
        self.runs += 1;
        self.spent += 1 + (trace.fuel / self.fuel_per_run).min(MOST_FOR_FUEL) + (trace.bytes / BYTES_PER_RUN) as u64;
        self.burn(trace.fuel.saturating_add(FUEL_TO_START));
        // Such a run has cost the whole timeout, and the next would too.
        if trace.outcome.kind == OutcomeKind::TimedOut {
            self.spent += self.max_runs;
        }
    }
}

impl Batch {
    /// The reports, and the runs that it took. After a driver that ends its run, another run starts with the next.
    fn run(
        &self,
        runner: &dyn Runner,
        detail: CallDetail,
        limits: &Limits,
        most_runs: usize,
    ) -> Result<(Vec<CallReport>, Vec<Trace>), RunError> {
        let (mut reports, mut traces) = (Vec::new(), Vec::new());
        while traces.len() < most_runs
            && let Some(rest @ [_, ..]) = self.drivers.get(reports.len()..)
        {
            let trace = traces.push_mut(runner.call_each(&self.prefix, rest, detail, limits)?);
            // Those before it may have left it too little fuel.
            let had_its_chance = trace.calls.is_empty() || trace.outcome.kind != OutcomeKind::OutOfFuel;
            reports.append(&mut trace.calls);
            reports.extend(had_its_chance.then(CallReport::default));
            if trace.ended_in < Phase::Driver || trace.outcome.kind == OutcomeKind::TimedOut {
                break;
            }
        }
        reports.resize_with(self.drivers.len(), CallReport::default);
        Ok((reports, traces))
    }
}
