//! Runs programs, and gives what they cost in starts of native Python.

use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Instant;

use wait4::Wait4;

/// The interpreter itself, since the `python3` on the path may be a slow wrapper.
static PYTHON: LazyLock<PathBuf> = LazyLock::new(|| {
    run(Command::new("python3").args(["-c", "import sys; print(sys.executable)"])).output.trim().into()
});

pub struct Usage {
    pub wall: f64,
    pub cpu: f64,
    pub peak_mb: f64,
    pub output: String,
}

pub fn run(command: &mut Command) -> Usage {
    let (started, mut output) = (Instant::now(), String::new());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdout.take().unwrap().read_to_string(&mut output).unwrap();
    let used = child.wait4().unwrap();
    // 1 is a verdict, such as that `check` has a finding.
    assert!(matches!(used.status.code(), Some(0 | 1)), "{command:?} ended with {}", used.status);
    Usage {
        wall: started.elapsed().as_secs_f64(),
        cpu: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
        peak_mb: used.rusage.maxrss as f64 / 1e6,
        output,
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// What `work` gives, and the CPU time of a start meanwhile. A machine's speed drifts, so that is taken before and after.
pub fn with_start<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let starts =
        || (0..50).map(|_| run(Command::new(&*PYTHON).args(["-I", "-S", "-c", "pass"])).cpu).collect::<Vec<_>>();
    let (before, result, after) = (starts(), work(), starts());
    (result, median([before, after].concat()))
}

pub fn starts(seconds: f64, start: f64) -> String {
    format!("{:.2} starts ({:.1} ms, and a start {:.1} ms)", seconds / start, seconds * 1e3, start * 1e3)
}
