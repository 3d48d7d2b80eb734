//! A runner that starts no Python.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use super::{RunError, RunMode, Runner, Subject};
use crate::limits::Limits;
use crate::python::Installed;
use crate::schema::OutcomeKind;
use crate::trace::{CallDetail, Invalid, SplitDriver, Trace};

/// Its snippet has a statement on each line, which is covered if the prefix has all the texts that it needs.
pub struct FakeRunner {
    source: String,
    needs: Vec<&'static [&'static str]>,
    statements: BTreeSet<u32>,
    installed: Arc<Installed>,
    /// What a run burns.
    pub fuel: u64,
    /// The prefix and the fuel of each run so far.
    pub runs: Mutex<Vec<(String, u64)>>,
}

impl FakeRunner {
    pub fn new(lines: &[(&str, &'static [&'static str])]) -> Self {
        Self {
            source: lines.iter().map(|(code, _)| format!("{code}\n")).collect(),
            needs: lines.iter().map(|(_, needs)| *needs).collect(),
            statements: (1..).take(lines.len()).collect(),
            installed: Arc::default(),
            fuel: 1000,
            runs: Mutex::default(),
        }
    }

    pub fn subject(&self) -> Subject<'_> {
        Subject { runner: self, source: &self.source, statements: &self.statements, installed: &self.installed }
    }
}

impl Runner for FakeRunner {
    fn run(&self, prefix: &str, _: &str, _: RunMode, limits: &Limits) -> Result<Trace, RunError> {
        self.runs.lock().unwrap().push((prefix.to_owned(), limits.fuel));
        if limits.fuel < self.fuel {
            return Ok(Trace { fuel: limits.fuel, ..Trace::ending(OutcomeKind::OutOfFuel) });
        }
        let met = (1..).zip(&self.needs).filter(|(_, needs)| needs.iter().all(|text| prefix.contains(text)));
        Ok(Trace {
            covered: met.map(|(line, _)| line).collect(),
            fuel: self.fuel,
            ..Trace::ending(OutcomeKind::Finished)
        })
    }

    fn call_each(&self, _: &str, drivers: &[SplitDriver], _: CallDetail, _: &Limits) -> Result<Trace, RunError> {
        panic!("a fake cannot call {drivers:?}")
    }

    fn run_script(&self, source: &str, _: &Limits) -> Result<Trace, RunError> {
        panic!("a fake cannot run {source}")
    }

    fn syntax_error(&self, source: &str) -> Result<Option<Invalid>, RunError> {
        Ok((!source.is_empty()).then(|| Invalid { message: "invalid syntax".to_owned(), line: Some(1), column: None }))
    }

    fn fuel_scale(&self) -> u64 {
        1
    }
}
