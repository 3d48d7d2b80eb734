//! What bounds one run.

use std::time::{Duration, Instant};

use crate::supervision::Deadline;

/// Everything that bounds one run. The host enforces each of them.
#[derive(Clone, Debug)]
pub struct Limits {
    /// Work, at about one unit for each WebAssembly instruction or byte copied. Ends the run as `out_of_fuel`.
    /// The host charges for its own work on files and reports, at about the same rate.
    pub fuel: u64,
    /// MiB by which memory may grow beyond the snapshot. Past it Python raises `MemoryError`, or aborts.
    pub memory_mib: u32,
    /// Wall time. Ends the run as `timed_out`. The only limit that depends on the machine.
    pub timeout: Duration,
    /// That of the whole command, which ends the run in the same way.
    pub deadline: Deadline,
    /// Whether it ends as soon as searches must stop, and leaves the rest of the time to the report.
    pub gives_way: bool,
    /// Bytes in all files together, holes included. Past it a write fails with `ENOSPC`.
    pub file_bytes: usize,
    /// Files, folders and links that may be added. Past it creating one fails with `ENOSPC`.
    pub file_entries: usize,
    /// Folders in one path. Past it the call fails with `ENAMETOOLONG`.
    pub path_depth: usize,
    /// Open descriptors, the standard three included. Past it opening fails with `EMFILE`.
    pub open_files: usize,
    /// Bytes kept of each of standard output and standard error. The rest is counted, and the write succeeds.
    pub output_bytes: usize,
    /// Distinct effects kept. The rest are dropped, and the trace says so.
    pub effects: usize,
    /// Of those, how many of one kind may come from one line, so that a loop cannot crowd out the lines after it.
    pub effects_per_line: usize,
    /// Bytes in one report from the guest, such as a failure or an effect. A longer one is dropped.
    pub event_bytes: usize,
    /// Bytes kept of all the reports that can repeat: effects, evaluated code, values. The rest are dropped.
    pub trace_bytes: usize,
}

impl Limits {
    const DEFAULT: Self = Self {
        fuel: 20_000_000_000,
        memory_mib: 256,
        timeout: Duration::from_secs(30),
        deadline: Deadline::NEVER,
        gives_way: false,
        file_bytes: 64 << 20,
        file_entries: 10_000,
        path_depth: 256,
        open_files: 1024,
        output_bytes: 1 << 20,
        effects: 512,
        effects_per_line: 32,
        event_bytes: 64 << 10,
        trace_bytes: 8 << 20,
    };

    /// For work in which none of the user's code runs: set-up.
    pub const OWN_WORK: Self =
        Self { fuel: 1_000_000_000_000, memory_mib: 1024, timeout: Duration::from_secs(1800), ..Self::DEFAULT };

    /// For importing wheels and projects, whose code is no more to be trusted than a snippet.
    pub const IMPORTING: Self =
        Self { fuel: 30_000_000_000, memory_mib: 256, timeout: Duration::from_secs(120), ..Self::DEFAULT };

    /// For compiling a snippet. Source that is made to exhaust the compiler gets no more than its size warrants.
    pub fn for_compiling(source: &[u8]) -> Self {
        let mebibytes = source.len().div_ceil(1 << 20).clamp(1, 16);
        Self {
            fuel: 60_000_000_000 * mebibytes as u64,
            memory_mib: 224 * mebibytes as u32,
            event_bytes: mebibytes << 22,
            trace_bytes: mebibytes << 26,
            timeout: Duration::from_secs(300),
            ..Self::DEFAULT
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Says when the wall time of one run is up.
#[derive(Clone)]
pub struct Timer {
    started: Instant,
    timeout: Duration,
    deadline: Deadline,
    gives_way: bool,
}

impl Timer {
    pub fn start(&Limits { timeout, ref deadline, gives_way, .. }: &Limits) -> Self {
        Self { started: Instant::now(), timeout, deadline: deadline.clone(), gives_way }
    }

    pub fn has_run_out(&self) -> bool {
        self.started.elapsed() >= self.timeout
            || self.deadline.has_passed()
            || (self.gives_way && self.deadline.stop().is_some())
    }
}
