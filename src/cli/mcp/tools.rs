//! Carries out requests. A path that a client names is read only if it is in the project that the server was given.

use std::collections::VecDeque;

use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::requests::{self, Budget, Request};
use super::{project, replies};
use crate::cli::{flags, progress};
use crate::engine::{self, Code, Error, FileToCheck, InputError, Named, Options, Partex, SourceModule};
use crate::report::suite;
use crate::schema::Report;
use crate::supervision::{Cancellation, Progress, Supervision};

/// How many results are kept for `replay`.
const KEPT_RESULTS: usize = 64;

/// What the client is told, whether the call did its work or not.
pub type Reply = Result<Value, Value>;

pub struct Tools {
    /// A first start takes longer than a client waits for `initialize`.
    partex: LazyLock<Result<Partex, Error>>,
    /// The most that a client may have.
    caps: Options,
    max_time: Duration,
    /// The latest results, each with its number.
    results: Mutex<VecDeque<(u64, Arc<Report>)>>,
}

/// What one call may spend.
#[derive(Clone)]
pub struct Grant {
    pub options: Options,
    pub time: Duration,
}

impl Tools {
    pub fn new(caps: Options, max_time: Duration) -> Self {
        Self { partex: LazyLock::new(progress::open_sandbox), caps, max_time, results: Mutex::default() }
    }

    /// Starts it, or waits for the thread that has.
    pub fn sandbox(&self) -> Result<&Partex, InputError> {
        self.partex.as_ref().map_err(|error| ("server".to_owned(), Error::internal(error)))
    }

    /// The time starts now.
    pub fn grant(&self, asked: Budget) -> Grant {
        let (caps, max_seconds) = (&self.caps, self.max_time.as_secs_f64());
        let time = Duration::from_secs_f64(asked.seconds.unwrap_or(max_seconds).clamp(0.0, max_seconds));
        let progress = Progress::watched();
        progress.report("waiting for the sandbox");
        let options = Options {
            max_runs: asked.max_runs.unwrap_or(caps.max_runs).clamp(1, caps.max_runs),
            fuel: asked.fuel.unwrap_or(caps.fuel).clamp(1, caps.fuel),
            memory_mib: asked.memory.unwrap_or(caps.memory_mib).clamp(1, caps.memory_mib),
            max_time: Some(time),
            cancellation: Cancellation::default(),
            supervision: Supervision { progress, ..Supervision::default() },
            ..caps.clone()
        };
        Grant { options: options.started(), time }
    }

    pub fn perform(&self, request: Request, Grant { options, time }: &Grant) -> Reply {
        // A program has nothing to report after its run, and so has all of the time.
        let (deadline, is_a_program) = (&options.supervision.deadline, matches!(request, Request::Exec(_)));
        let start = Instant::now();
        let reply = project::as_it_is_now(options).and_then(|options| match request {
            Request::Run(run) => self.run(run, &options),
            Request::Exec(exec) => self.exec(exec, &options),
            Request::Diff(diff) => self.diff(diff, &options),
            Request::Replay(replay) => self.replay(replay, &options),
            Request::Check(check) => self.check(check, options),
            Request::Tests(tests) => self.tests(tests, &options),
            Request::Inspect(inspect) => self.inspect(inspect, options),
        });
        let mut reply = reply.map_err(|(id, error)| replies::problem(&id, &error))?;
        reply["cost"]["seconds"] = json!((start.elapsed().as_secs_f64() * 1000.0).round() / 1000.0);
        reply["budget"] = json!({"max_runs": options.max_runs, "fuel": options.fuel, "memory": options.memory_mib, "seconds": time.as_secs_f64()});
        if deadline.has_passed() || (!is_a_program && deadline.stop().is_some()) {
            reply["cut_short"] = true.into();
        }
        Ok(reply)
    }

    fn run(&self, run: requests::Run, options: &Options) -> Result<Value, InputError> {
        let Named { id, snippet } = read("code", run.code, run.name, run.lines, options)?;
        let options = Options { given: run.given.unwrap_or_default(), ..options.clone() };
        let report = self.sandbox()?.run_snippet(&id, &snippet, &options).map_err(|error| (id, error))?;
        let mut reply = if run.full { json!(report) } else { replies::summary(&report) };
        let mut results = self.results.lock().unwrap_or_else(PoisonError::into_inner);
        let number = results.back().map_or(1, |(last, _)| last + 1);
        if results.len() == KEPT_RESULTS {
            results.pop_front();
        }
        results.push_back((number, Arc::new(report)));
        reply["result_id"] = format!("r{number}").into();
        Ok(reply)
    }

    fn exec(&self, exec: requests::Exec, options: &Options) -> Result<Value, InputError> {
        let Named { id, snippet } = read("code", exec.code, None, None, options)?;
        Ok(replies::execution(&self.sandbox()?.exec_snippet(&snippet, options).map_err(|error| (id, error))?))
    }

    fn diff(&self, diff: requests::Diff, options: &Options) -> Result<Value, InputError> {
        let old = read("old", diff.old, diff.name.clone(), diff.old_lines, options)?;
        let new = read("new", diff.new, diff.name, diff.new_lines, options)?;
        Ok(replies::comparison(&self.sandbox()?.diff_versions([old, new], options)?))
    }

    fn replay(&self, replay: requests::Replay, options: &Options) -> Result<Value, InputError> {
        let saved = match (replay.result_id, replay.result) {
            (Some(id), None) => {
                let results = self.results.lock().unwrap_or_else(PoisonError::into_inner);
                let found = results.iter().find(|(number, _)| id == format!("r{number}")).map(|(_, it)| Arc::clone(it));
                found.ok_or_else(|| {
                    Error::bad_result(format!("there is no result {id}; only the last {KEPT_RESULTS} are kept"))
                })
            }
            (None, Some(whole)) => engine::saved_result(&whole.into())
                .and_then(|it| it.map(Arc::new).ok_or_else(|| Error::bad_result("it is an error record"))),
            _ => Err(Error::bad_arguments("give one of `result_id` and `result`")),
        };
        let saved = saved.map_err(|error| ("result".to_owned(), error))?;
        let edited = replay.code.map(|code| read("code", code, replay.name, replay.lines, options)).transpose()?;
        let own = options.with_limits_of(&saved);
        let options = Options {
            fuel: own.fuel.min(options.fuel),
            memory_mib: own.memory_mib.min(options.memory_mib),
            ..options.clone()
        };
        Ok(replies::compact(json!(self.sandbox()?.replay_result(&saved, edited.as_ref(), &options)?)))
    }

    fn check(&self, check: requests::Check, options: Options) -> Result<Value, InputError> {
        let options = &Options { doubtful: check.all, ..options };
        let code = project::file_or_text(check.path, check.code.map(|it| Code::text("code", it)), options)?;
        let files = project::source_files(code.selecting(check.name, None)?, options)?;
        let files = files.into_iter().map(|file| FileToCheck::new(file?, options)).collect();
        Ok(replies::compact(json!(self.sandbox()?.check_files(files, options, || ()).unless_none()?.record)))
    }

    fn tests(&self, tests: requests::Tests, options: &Options) -> Result<Value, InputError> {
        let text = tests.code.map(|it| Code::text(tests.module.as_deref().unwrap_or("code"), it));
        let code = project::file_or_text(tests.path, text, options)?.selecting(tests.name, None)?;
        let Ok([file]) = <[_; 1]>::try_from(project::source_files(code, options)?) else {
            return Err(("path".to_owned(), Error::bad_arguments("name one file, and not a folder of several")));
        };
        let module = SourceModule::new(file?, options)?;
        if let Some(name) = tests.module.filter(|name| name.trim_end_matches(".py") != module.name) {
            return Err((name, Error::bad_arguments("a test could not import the code by this name")));
        }
        let written = self.sandbox()?.tests(&module, options, suite::file);
        let (record, text) = written.map_err(|error| (module.id.clone(), error))?;
        Ok(replies::tests(&record, &module.file_name(), text))
    }

    fn inspect(&self, inspect: requests::Inspect, options: Options) -> Result<Value, InputError> {
        let (id, package) = match (inspect.path, inspect.files) {
            (Some(path), None) => (path.clone(), engine::open_package(&project::inside(&path, &options)?)),
            (None, Some(files)) => ("files".to_owned(), engine::package_of(files)),
            _ => ("arguments".to_owned(), Err(Error::bad_arguments("give one of `path` and `files`"))),
        };
        let (partex, options) = (self.sandbox()?, &Options { stages: inspect.when, ..options });
        let inspection = package.and_then(|package| partex.inspect_package(&id, &package, options));
        Ok(replies::inspection(&inspection.map_err(|error| (id, error))?))
    }
}

fn read(
    id: &str,
    code: String,
    name: Option<String>,
    lines: Option<String>,
    options: &Options,
) -> Result<Named, InputError> {
    let lines =
        lines.as_deref().map(flags::lines).transpose().map_err(|cause| (id.to_owned(), Error::bad_arguments(cause)))?;
    Code::text(id, code).selecting(name, lines)?.read(options)
}
