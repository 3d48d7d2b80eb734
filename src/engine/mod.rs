//! Joins the sandbox, the agents and a policy: a snippet in, a record out. The library and the commands share it.

mod change;
mod change_set;
mod checking;
mod code;
mod comparing;
mod coverage;
mod environment;
mod error;
mod exclusions;
#[cfg(test)]
mod fixtures;
mod inspecting;
mod libraries;
mod models;
mod modules;
mod operations;
mod options;
mod payloads;
mod preparing;
mod probing;
mod recording;
mod renumber;
mod runner;
mod saved;
mod surroundings;
mod testing;
mod wanted;

use std::collections::BTreeSet;
use std::fmt;
use std::time::Instant;

pub(crate) use change::{CHANGE_TIME, Change, ProjectRoot};
pub(crate) use checking::{Checked, CheckedFile, FileToCheck, changed_files};
pub use code::Code;
pub(crate) use code::Named;
pub(crate) use comparing::Home;
pub(crate) use coverage::Coverage;
pub use error::Error;
pub(crate) use error::{Excerpt, InputError};
pub(crate) use exclusions::Exclusions;
pub(crate) use inspecting::{open_package, package_of};
pub use libraries::{Project, Runtime, Wheelhouse};
pub use models::{Model, Templates};

pub use options::{ModelOptions, Options, Policy};
pub(crate) use runner::SandboxRunner;
pub(crate) use saved::saved_result;
pub(crate) use testing::SourceModule;
pub(crate) use wanted::{Attempt, WantedFile, code_files};

use crate::agents::{self, Round, RoundKind, SearchResult};
use crate::analysis::AnalysisOptions;

use crate::rules::{Evolver, Rules};
use crate::sandbox::Sandbox;
use crate::schema::{self, Execution, Report, Stop};
use crate::search::Subject;
use crate::snippet::{Extent, Snippet, Unusable};
use crate::supervision::{Supervision, on_deep_stack};

/// The exceptions with which CPython refuses source.
const SYNTAX_ERRORS: [&str; 3] = ["SyntaxError", "IndentationError", "TabError"];

/// A started sandbox. Open one and share it: any number of threads can use it at once.
///
/// Its methods block. They do their work on a thread of their own, so the caller's stack can be of any size.
pub struct Partex {
    sandbox: Sandbox,
    pub(crate) sandboxes: environment::SandboxCache,
}

impl Partex {
    /// Starts the sandbox.
    ///
    /// The first start compiles the interpreter, which takes some seconds. The result is kept in `PARTEX_HOME`, or
    /// else in the platform's cache folder.
    pub fn open() -> Result<Self, Error> {
        Self::open_reporting(&|_| {})
    }

    /// `progress` is told each slow step of a first start.
    pub(crate) fn open_reporting(progress: &(dyn Fn(&str) + Sync)) -> Result<Self, Error> {
        Ok(Self { sandbox: Sandbox::open(progress).map_err(Error::internal)?, sandboxes: Default::default() })
    }

    pub(crate) fn run_snippet(&self, id: &str, snippet: &Snippet, options: &Options) -> Result<Report, Error> {
        let (start, options) = (Instant::now(), &options.about(id));
        let mut report = supervised(options, || report(self, id, snippet, options))?;
        report.cost.seconds = rounded(start.elapsed().as_secs_f64());
        Ok(report)
    }

    pub(crate) fn exec_snippet(&self, snippet: &Snippet, options: &Options) -> Result<Execution, Error> {
        supervised(options, || execution(self, snippet, options))
    }

    /// Why every start will be as slow as a first one, if it will.
    pub(crate) fn cache_fault(&self) -> Option<&str> {
        self.sandbox.cache_fault()
    }

    /// The sandbox with only the standard library.
    fn core(&self, options: &Options) -> Sandbox {
        self.sandbox.until(&options.supervision.deadline)
    }
}

/// Does the work for one result, on a stack that is deep enough, unless it is too late to begin.
fn supervised<T: Send>(options: &Options, work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    let Supervision { deadline, progress, .. } = &options.supervision;
    if let Some(stop) = deadline.stop() {
        return Err(Error::stopped(stop));
    }
    progress.report("reading");
    on_deep_stack(work).map_err(Error::thread)?.map_err(|error| error.unless_late(deadline))
}

fn report(partex: &Partex, id: &str, as_read: &Snippet, options: &Options) -> Result<Report, Error> {
    // What it imports is plain only once it has been repaired. Bytecode, though, suits only one interpreter.
    let prepared = preparing::prepare(&partex.core(options), as_read, Extent::Part);
    let surroundings = options.surroundings(as_read);
    let repaired = prepared.as_ref().map_or(as_read, |(snippet, _)| snippet);
    let sandbox = &partex.sandbox_for(&repaired.program(), &surroundings.options)?;
    let is_same = sandbox.python() == partex.sandbox.python();
    let (snippet, program) = if is_same { prepared } else { preparing::prepare(sandbox, as_read, Extent::Part) }?;
    let (source, statements) = (snippet.program(), preparing::wanted(&snippet, &program));
    if statements.is_empty() {
        return Err(Error::unusable(Unusable::Empty));
    }
    preparing::check_given(sandbox, &options.given)?;
    let runner = SandboxRunner::new(sandbox, program, &options.files);
    let mut found = search(runner.subject(), &statements, snippet.file(), options)?;
    let payloads = payloads::explore(sandbox, &mut found, options)?;
    probing::add_hidden_effects(runner.subject(), &statements, &mut found, options)?;
    recording::record_values(sandbox, &source, options, &mut found).map_err(Error::internal)?;

    let statements = Vec::from_iter(statements);
    let coverage = Coverage::of(&statements, &found.prefixes);
    let notes = snippet.notes.iter().chain(&surroundings.note).chain(&sandbox.notes).cloned();
    let stop = found.cost.stopped_by.map(Stop::note);
    let mut report = Report {
        schema: schema::VERSION,
        id: id.to_owned(),
        source: snippet.source.clone(),
        opening: snippet.opening.clone(),
        original: (snippet.source != as_read.source).then(|| as_read.source.clone()),
        files: saved::embedded(&options.files),
        notes: notes.chain(sandbox.unvalidated(&source, &found.prefixes)).chain(found.notes).chain(stop).collect(),
        made_with: sandbox.stamp(options.made_with()?),
        selection: as_read.focus.iter().flatten().map(|lines| [*lines.start(), *lines.end()]).collect(),
        statements,
        single_best: rounded(coverage.single_best()),
        cumulative: rounded(coverage.cumulative()),
        prefixes: found.prefixes,
        effects: found.effects,
        payloads,
        uncovered: found.uncovered.iter().map(|it| it.worded(|line| snippet.users_line(line))).collect(),
        cost: found.cost,
        trajectory: found.trajectory.into_iter().map(|turn| named(id, turn)).collect(),
    };
    renumber::to_users_lines(&mut report, &snippet);
    surroundings.keep_for(&report);
    Ok(report)
}

fn search(subject: Subject, wanted: &BTreeSet<u32>, file: &str, options: &Options) -> Result<SearchResult, Error> {
    let settings = options.settings();
    let is_whole = wanted == subject.statements;
    let (focus, file) = (!is_whole).then(|| (wanted.clone(), file.into())).unzip();
    let analysis = AnalysisOptions { focus, file, module: options.module.clone(), ..AnalysisOptions::default() };
    let mut rules =
        (options.effective_policy() != Policy::Model).then(|| Rules::with_options(&settings, analysis.clone()));
    let mut fallbacks =
        rules.as_ref().map_or_else(Vec::new, |_| Rules::fallbacks(&settings, &analysis, subject.installed));
    let mut model = options.models()?.map(|models| options.policy_of(models, analysis));
    // Behind a model's text there may be a guard on a number, which it is not asked about.
    let mut evolver = (rules.is_some() && model.is_some()).then(|| Evolver::new(settings.seed));
    let mut rounds = Vec::new();
    rounds.extend(rules.as_mut().map(|policy| Round { policy, kind: RoundKind::Improve }));
    rounds.extend(fallbacks.iter_mut().map(|policy| Round { policy, kind: RoundKind::FallBack }));
    rounds.extend(model.as_mut().map(|policy| Round { policy, kind: RoundKind::Improve }));
    rounds.extend(evolver.as_mut().map(|policy| Round { policy, kind: RoundKind::FollowUp }));
    agents::search(subject, wanted, &settings, &mut rounds).map_err(Error::search)
}

fn execution(partex: &Partex, snippet: &Snippet, options: &Options) -> Result<Execution, Error> {
    let sandbox = &partex.sandbox_for_program(&snippet.source, options)?;
    options.supervision.progress.report("running");
    let trace = sandbox.script(&snippet.script(), &options.limits()).map_err(Error::internal)?;
    // A valid program can raise these too, through `eval`. Compiling tells the two apart.
    if trace.outcome.type_name.as_deref().is_some_and(|name| SYNTAX_ERRORS.contains(&name)) {
        let (repaired, _) = preparing::prepare(sandbox, snippet, Extent::Whole)?;
        if repaired.source != snippet.source {
            return execution(partex, &repaired, options);
        }
    }
    Ok(Execution {
        schema: schema::VERSION,
        outcome: trace.outcome,
        stdout: trace.stdout,
        stderr: trace.stderr,
        dropped_output: trace.dropped_output,
        fuel: trace.fuel,
        effects: trace.effects,
        thread_hazards: Vec::from_iter(trace.thread_hazards),
        notes: [&snippet.notes[..], &sandbox.notes].concat(),
    })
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
