//! The sandbox as a search's [`Runner`].

use std::sync::OnceLock;

use crate::limits::Limits;
use crate::sandbox::{self, Checkpoints, GivenFiles, Job, Program, Purpose, Sandbox};
use crate::search::{RunError, RunMode, Runner, Subject};
use crate::trace::{CallDetail, Invalid, SplitDriver, Trace};

/// A compiled snippet in a sandbox, with the user's files.
pub struct SandboxRunner<'a> {
    sandbox: &'a Sandbox,
    pub program: Program,
    files: &'a GivenFiles,
    checkpoints: Checkpoints,
    /// The snippet as it is compiled for probes, from the first on.
    for_probes: OnceLock<Program>,
}

impl<'a> SandboxRunner<'a> {
    pub fn new(sandbox: &'a Sandbox, program: Program, files: &'a GivenFiles) -> Self {
        Self { sandbox, program, files, checkpoints: Checkpoints::default(), for_probes: OnceLock::new() }
    }

    pub fn subject(&self) -> Subject<'_> {
        let Self { sandbox, program, .. } = self;
        Subject {
            runner: self,
            source: &program.source,
            statements: &program.statements,
            installed: &sandbox.installed,
        }
    }

    fn for_probes(&self) -> Result<Program, sandbox::Error> {
        if let Some(program) = self.for_probes.get() {
            return Ok(program.clone());
        }
        // Without its comparisons, a probe still sees what placeholders are asked for.
        let program = match self.sandbox.compile_for(Purpose::Comparisons, &self.program.source) {
            Ok(Ok(program)) => program,
            Ok(Err(_)) | Err(sandbox::Error::Deadline) => self.program.clone(),
            Err(error) => return Err(error),
        };
        Ok(self.for_probes.get_or_init(|| program.with_observations()).clone())
    }
}

impl Runner for SandboxRunner<'_> {
    fn run(&self, prefix: &str, driver: &str, mode: RunMode, limits: &Limits) -> Result<Trace, RunError> {
        let program = match mode {
            RunMode::Cover => &self.program,
            RunMode::Explain => &self.program.clone().with_raises(),
            RunMode::Probe => &self.for_probes()?,
            RunMode::Decoy => &self.program.clone().on_the_decoy(),
            RunMode::Watch => &self.program.clone().with_behaviour(),
        };
        Ok(self.sandbox.run_from(&self.checkpoints, &Job::new(program, prefix, driver).with(self.files), limits)?)
    }

    fn call_each(
        &self,
        prefix: &str,
        drivers: &[SplitDriver],
        detail: CallDetail,
        limits: &Limits,
    ) -> Result<Trace, RunError> {
        let job = Job::new(&self.program, prefix, "").with(self.files);
        Ok(self.sandbox.call_each(&self.checkpoints, &job, drivers, detail, limits)?)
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
