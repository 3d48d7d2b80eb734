use std::time::Duration;

use serde_json::{Map, Value};

use crate::agents::Settings;
use crate::sandbox::Limits;

/// The budget of a search, and the limits of each run in it. Start from [`Options::default`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The same code, seed and options give the same result.
    pub seed: u64,
    /// How many runs the search may spend.
    pub max_runs: u32,
    /// Whether to call the functions and classes that the snippet only defines.
    pub driver: bool,
    /// The work that one run may do, at about one unit for each WebAssembly instruction.
    pub fuel: u64,
    /// The MiB that one run may allocate.
    pub memory_mib: u32,
    /// The wall time that one run may take. It is only a backstop: fuel is the limit that repeats.
    pub timeout: Duration,
}

impl Default for Options {
    fn default() -> Self {
        let Settings { seed, max_runs, driver, limits } = Settings::default();
        Self { seed, max_runs, driver, fuel: limits.fuel, memory_mib: limits.memory_mib, timeout: limits.timeout }
    }
}

impl Options {
    pub(super) fn limits(&self) -> Limits {
        Limits { fuel: self.fuel, memory_mib: self.memory_mib, timeout: self.timeout, ..Limits::default() }
    }

    pub(super) fn settings(&self) -> Settings {
        Settings { seed: self.seed, max_runs: self.max_runs, driver: self.driver, limits: self.limits() }
    }

    /// The `made_with.options` of a result, named after the flags.
    pub(super) fn recorded(&self) -> Map<String, Value> {
        // No `..`, so that a new option cannot be forgotten here. The seed has a field of its own.
        let &Self { seed: _, max_runs, driver, fuel, memory_mib, timeout } = self;
        let options: [(&str, Value); _] = [
            ("max_runs", max_runs.into()),
            ("driver", driver.into()),
            ("fuel", fuel.into()),
            ("memory", memory_mib.into()),
            ("timeout", timeout.as_secs_f64().into()),
        ];
        options.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }
}
