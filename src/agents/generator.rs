//! Runs a generator program in the sandbox, and tries what it yields.

use super::lab::Lab;
use super::{Error, Feedback};
use crate::context::Context;

const RUNNER: &str = include_str!("run_generator.py");
/// How many contexts are taken from one generator.
const MOST: usize = 64;

pub fn run(lab: &mut Lab, program: &str) -> Result<Feedback, Error> {
    let trace = lab.script(&format!("{program}\n{RUNNER}\n_report(generate, {MOST})\n"))?;
    let pairs = trace.stdout.lines().filter_map(|line| serde_json::from_str::<(String, String)>(line).ok());
    for (prefix, driver) in pairs.take(MOST) {
        if lab.can_run() && !lab.state.uncovered().is_empty() {
            lab.attempt(Context { prefix, driver })?;
        }
    }
    Ok(Feedback::Generated)
}
