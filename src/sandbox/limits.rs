use std::time::Duration;

/// Everything that bounds one run. The host enforces each of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Work, at about one unit for each WebAssembly instruction or byte copied. Ends the run as `out_of_fuel`.
    /// Time spent inside host calls is not counted.
    pub fuel: u64,
    /// MiB by which memory may grow beyond the snapshot. Past it Python raises `MemoryError`, or aborts.
    pub memory_mib: u32,
    /// Wall time, checked every 50 ms. Ends the run as `timed_out`. The only limit that depends on the machine.
    pub timeout: Duration,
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
    /// Distinct effects kept. The rest are dropped.
    pub effects: usize,
    /// Bytes in one report from the guest, such as a failure or an effect. A longer one is dropped.
    pub event_bytes: usize,
}

impl Limits {
    const DEFAULT: Self = Self {
        fuel: 20_000_000_000,
        memory_mib: 256,
        timeout: Duration::from_secs(30),
        file_bytes: 64 << 20,
        file_entries: 10_000,
        path_depth: 256,
        open_files: 1024,
        output_bytes: 1 << 20,
        effects: 256,
        event_bytes: 64 << 10,
    };

    /// For work in which none of the user's code runs: set-up, and compiling a snippet of any accepted size.
    pub(super) const OWN_WORK: Self = Self {
        fuel: 200_000_000_000,
        memory_mib: 1024,
        timeout: Duration::from_secs(300),
        event_bytes: 256 << 20,
        ..Self::DEFAULT
    };
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}
