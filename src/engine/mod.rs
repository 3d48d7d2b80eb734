//! Joins the sandbox, the agents and a policy: a snippet in, a record out. The library and the commands share it.

mod coverage;
mod error;
#[cfg(test)]
mod fixtures;
mod models;
mod options;
mod payloads;

use std::fmt;
use std::time::Instant;

pub(crate) use coverage::Coverage;
pub use error::Error;
pub(crate) use error::Excerpt;
pub use models::{Model, Templates};
pub use options::{ModelOptions, Options, Policy};

use crate::agents::{self, Findings};
use crate::model::policy::ModelPolicy;
use crate::rules::Rules;
use crate::sandbox::{Program, Sandbox, on_deep_stack};
use crate::schema::{self, Cost, Execution, Report};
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
        let search = || {
            let (statements, mut findings) = self.search(snippet, options)?;
            let settings = options.settings();
            agents::record_values(&self.sandbox, &snippet.source, &settings, &mut findings.prefixes)
                .map_err(Error::search)?;
            let payloads = payloads::explore(&self.sandbox, &mut findings, &settings)?;
            Ok::<_, Error>((statements, findings, payloads))
        };
        let (statements, findings, payloads) = on_deep_stack(search).map_err(Error::thread)??;
        let coverage = Coverage::of(&statements, &findings.prefixes);
        Ok(Report {
            schema: schema::VERSION,
            id: id.to_owned(),
            source: snippet.source.clone(),
            notes: snippet.notes.iter().cloned().chain(findings.notes).collect(),
            made_with: options.made_with()?,
            statements,
            single_best: rounded(coverage.single_best()),
            cumulative: rounded(coverage.cumulative()),
            prefixes: findings.prefixes,
            effects: findings.effects,
            payloads,
            uncovered: findings.uncovered,
            cost: Cost { seconds: rounded(start.elapsed().as_secs_f64()), ..findings.cost },
            trajectory: findings.trajectory.into_iter().map(|turn| named(id, turn)).collect(),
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
        let mut rules = (options.effective_policy() != Policy::Model).then(|| Rules::new(&settings));
        let sessions = options.models()?.map(|models| models::sessions(models, options.model.session()));
        let mut model = sessions.map(|sessions| ModelPolicy::new(sessions, options.model_settings()));
        let mut policies: Vec<&mut dyn agents::Policy> = Vec::new();
        policies.extend(rules.as_mut().map(|rules| rules as &mut dyn agents::Policy));
        policies.extend(model.as_mut().map(|model| model as &mut dyn agents::Policy));
        let findings = agents::search(&self.sandbox, &program, &snippet.source, &settings, &mut policies)
            .map_err(Error::search)?;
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

/// A turn of the trajectory, with the id of its snippet.
fn named(id: &str, mut turn: serde_json::Value) -> serde_json::Value {
    turn["id"] = id.into();
    turn
}

fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}
