//! The sandbox as a search's [`Runner`].

use crate::limits::Limits;
use crate::sandbox::{self, GivenFiles, Job, Program, Sandbox};
use crate::search::{RunError, RunMode, Runner, Subject};
use crate::trace::{CallDetail, Invalid, SplitDriver, Trace};

/// A compiled snippet in a sandbox, with the user's files.
pub struct SandboxRunner<'a> {
    pub sandbox: &'a Sandbox,
    pub program: Program,
    pub files: &'a GivenFiles,
}

impl SandboxRunner<'_> {
    pub fn subject(&self) -> Subject<'_> {
        let Self { sandbox, program, .. } = self;
        Subject {
            runner: self,
            source: &program.source,
            statements: &program.statements,
            installed: &sandbox.installed,
        }
    }
}

impl Runner for SandboxRunner<'_> {
    fn run(&self, prefix: &str, driver: &str, mode: RunMode, limits: &Limits) -> Result<Trace, RunError> {
        let job = Job::new(&self.program, prefix, driver).with(self.files);
        Ok(match mode {
            RunMode::Cover => self.sandbox.run(&job, limits)?,
            RunMode::Explain => {
                self.sandbox.run(&Job { program: &self.program.clone().with_raises(), ..job }, limits)?
            }
            RunMode::Probe => self.sandbox.probe(&job, limits)?,
            RunMode::Watch => self.sandbox.watch(&job, limits)?,
        })
    }

    fn call_each(
        &self,
        prefix: &str,
        drivers: &[SplitDriver],
        detail: CallDetail,
        limits: &Limits,
    ) -> Result<Trace, RunError> {
        let job = Job::new(&self.program, prefix, "").with(self.files);
        Ok(self.sandbox.call_each(&job, drivers, detail, limits)?)
    }

    fn run_script(&self, source: &str, limits: &Limits) -> Result<Trace, RunError> {
        Ok(self.sandbox.script(source, limits)?)
    }

    fn syntax_error(&self, source: &str) -> Result<Option<Invalid>, RunError> {
        Ok(self.sandbox.compile(source)?.err())
    }

    fn fuel_scale(&self) -> u64 {
        self.sandbox.fuel_scale
    }
}

impl From<sandbox::Error> for RunError {
    fn from(error: sandbox::Error) -> Self {
        Box::<dyn std::error::Error + Send + Sync>::from(error).into()
    }
}
