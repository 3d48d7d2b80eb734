//! The flags that commands share.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};

use super::error::CommandError;
use super::library_flags::LibraryFlags;
use super::model_flags::ModelFlags;
use crate::engine::Options;
use crate::schema::Stage;

/// A 32-bit guest can address no more.
const MAX_MEMORY_MIB: i64 = 4096;

/// The guest has no room to compile more.
const MAX_SIZE_MIB: i64 = 16;

/// A year. The deadline must fit in the platform's clock.
const MAX_TIMEOUT_SECONDS: f64 = 365.0 * 24.0 * 60.0 * 60.0;

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub struct BudgetFlags {
    /// The same input, seed and options give the same result
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,

    /// Runs that each policy may spend on one snippet
    #[arg(long, value_name = "N", default_value_t = Options::default().max_runs)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    max_runs: u32,

    /// Work that all the runs for one snippet may do together [default: 25000000000, about ten seconds]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    max_fuel: Option<u64>,

    /// Wall time for the whole command, which then gives what it has found
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    max_seconds: Option<f64>,

    #[command(flatten)]
    limits: LimitFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub struct SearchFlags {
    /// Do not call the functions and classes that the snippet only defines
    #[arg(long)]
    no_driver: bool,

    /// Stop after this agent: environment, refinement or evolution
    #[arg(long, value_name = "STAGE", default_value = "evolution", value_parser = stage)]
    last_stage: Stage,

    /// Add each prefix's lines, calls and values, in order
    #[arg(long)]
    trace: bool,

    /// Write each observation, action and result as a line of JSON
    #[arg(long, value_name = "FILE")]
    pub trajectory: Option<PathBuf>,

    #[command(flatten)]
    model: ModelFlags,

    #[command(flatten)]
    pub budget: BudgetFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Limits of each run")]
pub struct LimitFlags {
    /// Work, at about one unit for each WebAssembly instruction
    #[arg(long, value_name = "N", default_value_t = Options::default().fuel)]
    #[arg(value_parser = value_parser!(u64).range(1..))]
    fuel: u64,

    /// Memory that the code may allocate
    #[arg(long, value_name = "MIB", default_value_t = Options::default().memory_mib)]
    #[arg(value_parser = value_parser!(u32).range(1..=MAX_MEMORY_MIB))]
    memory: u32,

    /// Wall time, as a backstop
    #[arg(long, value_name = "SECONDS", default_value_t = Options::default().timeout.as_secs_f64())]
    #[arg(value_parser = seconds)]
    timeout: f64,

    /// The size of the code
    #[arg(long, value_name = "MIB", default_value_t = Options::default().max_size_mib)]
    #[arg(value_parser = value_parser!(u32).range(1..=MAX_SIZE_MIB))]
    max_size: u32,

    #[command(flatten)]
    libraries: LibraryFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Files to write")]
pub struct PageFlags {
    /// A page that needs no other file and makes no request
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,

    /// Coverage as an LCOV tracefile
    #[arg(long, value_name = "FILE")]
    pub lcov: Option<PathBuf>,
}

impl SearchFlags {
    /// For `jobs` searches that run at once.
    pub fn options(&self, jobs: usize) -> Result<Options, CommandError> {
        let (&Self { last_stage, trace, .. }, trajectory) = (self, self.trajectory.is_some());
        let options = Options { driver: !self.no_driver, last_stage, trajectory, trace, ..self.budget.options()? };
        self.model.add_to(options, jobs)
    }
}

impl BudgetFlags {
    pub fn options(&self) -> Result<Options, CommandError> {
        Ok(Options { seed: self.seed, max_runs: self.max_runs, max_fuel: self.max_fuel, ..self.limits.options()? })
    }

    pub fn max_time(&self) -> Option<Duration> {
        self.max_seconds.map(Duration::from_secs_f64)
    }
}

impl LimitFlags {
    pub fn options(&self) -> Result<Options, CommandError> {
        let timeout = Duration::from_secs_f64(self.timeout);
        self.libraries.add_to(Options {
            fuel: self.fuel,
            memory_mib: self.memory,
            timeout,
            max_size_mib: self.max_size,
            finds_project: false,
            ..Options::default()
        })
    }
}

fn stage(text: &str) -> Result<Stage, &'static str> {
    serde_json::from_value(text.into()).map_err(|_| "expected environment, refinement or evolution")
}

/// `A-B`, or one line.
pub fn lines(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected lines such as 10-25, counted from 1"),
    }
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| 0.0 < seconds && seconds <= MAX_TIMEOUT_SECONDS);
    seconds.ok_or("expected a number of seconds, above 0 and at most a year")
}
