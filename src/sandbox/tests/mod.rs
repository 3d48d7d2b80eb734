//! Tests of the sandbox as a whole, with the real interpreter.

mod checkpoints;
mod coverage;
mod failures;
mod limits;
mod properties;
mod snapshots;
mod world;

use std::sync::LazyLock;

use super::{Job, Sandbox};
use crate::limits::Limits;
use crate::supervision::on_deep_stack;
use crate::trace::Trace;

static SANDBOX: LazyLock<Sandbox> = LazyLock::new(|| Sandbox::open(&|_| ()).unwrap_or_else(|error| panic!("{error}")));

fn run_job(prefix: &str, snippet: &str, driver: &str, limits: &Limits) -> Trace {
    let run = || SANDBOX.run(&Job::new(&SANDBOX.compile(snippet).unwrap().unwrap(), prefix, driver), limits).unwrap();
    on_deep_stack(run).unwrap()
}

fn run(snippet: &str) -> Trace {
    run_job("", snippet, "", &Limits::default())
}

fn script(source: &str) -> Trace {
    on_deep_stack(|| SANDBOX.script(source, &Limits::default()).unwrap()).unwrap()
}

fn covered(trace: &Trace) -> Vec<u32> {
    trace.covered.iter().copied().collect()
}
