//! Joins the sandbox, the agents and a policy: a snippet in, a record out. The library and the commands share it.

mod coverage;
mod error;
#[cfg(test)]
mod fixtures;
mod options;

use std::fmt;
use std::time::Instant;

pub(crate) use coverage::Coverage;
pub use error::Error;
pub(crate) use error::Excerpt;
pub use options::Options;

use crate::agents::{self, Findings};
use crate::rules::Rules;
use crate::sandbox::{Program, Sandbox, on_deep_stack};
use crate::schema::{self, Cost, Execution, MadeWith, Report};
use crate::snippet::{Snippet, Unusable};

/// The exceptions with which CPython refuses source.
const SYNTAX_ERRORS: [&str; 3] = ["SyntaxError", "IndentationError", "TabError"];

/// A started sandbox. Open one and share it: any number of threads can use it at once.
///
/// Its methods block. They do their work on a thread of their own, so the caller's stack can be of any size.
pub struct Partex {
    sandbox: Sandbox,
}

impl Partex {
    /// Starts the sandbox.
    ///
    /// The first start compiles the interpreter, which takes some seconds. The result is kept in `PARTEX_HOME`, or
    /// else in the platform's cache folder.
    pub fn open() -> Result<Self, Error> {
        Self::open_reporting(&|_| {})
    }

    /// Searches for prefixes that make `code` run. `id` only names the result.
    pub fn run(&self, id: &str, code: &str, options: &Options) -> Result<Report, Error> {
        self.run_snippet(id, &Snippet::decode(code.as_bytes()).map_err(Error::unusable)?, options)
    }

    /// Runs a complete program once, adding nothing. Of `options`, only the limits apply.
    pub fn exec(&self, code: &str, options: &Options) -> Result<Execution, Error> {
        self.exec_snippet(&Snippet::decode(code.as_bytes()).map_err(Error::unusable)?, options)
    }

    /// `progress` is told each slow step of a first start.
    pub(crate) fn open_reporting(progress: &(dyn Fn(&str) + Sync)) -> Result<Self, Error> {
        Ok(Self { sandbox: Sandbox::open(progress).map_err(Error::internal)? })
    }

    pub(crate) fn run_snippet(&self, id: &str, snippet: &Snippet, options: &Options) -> Result<Report, Error> {
        let start = Instant::now();
        let (statements, findings) = on_deep_stack(|| self.search(snippet, options)).map_err(Error::thread)??;
        let coverage = Coverage::of(&statements, &findings.prefixes);
        Ok(Report {
            schema: schema::VERSION,
            id: id.to_owned(),
            source: snippet.source.clone(),
            notes: snippet.notes.iter().cloned().chain(findings.notes).collect(),
            made_with: MadeWith {
                partex: env!("CARGO_PKG_VERSION").to_owned(),
                runtime: "core".to_owned(),
                seed: options.seed,
                model: None,
                options: options.recorded(),
            },
            statements,
            single_best: rounded(coverage.single_best()),
            cumulative: rounded(coverage.cumulative()),
            prefixes: findings.prefixes,
            effects: findings.effects,
            uncovered: findings.uncovered,
            cost: Cost { seconds: rounded(start.elapsed().as_secs_f64()), ..findings.cost },
        })
    }

    pub(crate) fn exec_snippet(&self, snippet: &Snippet, options: &Options) -> Result<Execution, Error> {
        let exec = || {
            let trace = self.sandbox.script(&snippet.source, &options.limits()).map_err(Error::internal)?;
            // A valid program can raise these too, through `eval`. Compiling tells the two apart.
            if trace.outcome.type_name.as_deref().is_some_and(|name| SYNTAX_ERRORS.contains(&name)) {
                self.compile(snippet)?;
            }
            Ok(Execution {
                schema: schema::VERSION,
                outcome: trace.outcome,
                stdout: trace.stdout,
                stderr: trace.stderr,
                dropped_output: trace.dropped_output,
                fuel: trace.fuel,
                effects: trace.effects,
            })
        };
        on_deep_stack(exec).map_err(Error::thread)?
    }

    /// Gives the snippet's statements, and what the agents found for them.
    fn search(&self, snippet: &Snippet, options: &Options) -> Result<(Vec<u32>, Findings), Error> {
        let program = self.compile(snippet)?;
        if program.statements.is_empty() {
            return Err(Error::unusable(Unusable::Empty));
        }
        let settings = options.settings();
        let mut rules = Rules::new(&settings);
        let findings = agents::search(&self.sandbox, &program, &snippet.source, &settings, &mut [&mut rules])
            .map_err(Error::internal)?;
        Ok((program.statements.iter().copied().collect(), findings))
    }

    fn compile(&self, snippet: &Snippet) -> Result<Program, Error> {
        let verdict = self.sandbox.compile(&snippet.source).map_err(Error::internal)?;
        verdict.map_err(|invalid| Error::syntax(invalid, snippet))
    }
}

impl fmt::Debug for Partex {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Partex").finish_non_exhaustive()
    }
}

fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}
