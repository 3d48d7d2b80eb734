//! Carries out requests. Code only ever arrives as text: no path that a client names is read.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::replies;
use super::requests::{self, Budget, Request};
use crate::cli::{flags, progress};
use crate::engine::{self, Error, Named, Options, Partex};
use crate::schema::Report;
use crate::snippet::Selection;
use crate::supervision::{Deadline, Progress, Supervision};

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
    pub fn sandbox(&self) -> Result<&Partex, (String, Error)> {
        self.partex.as_ref().map_err(|error| ("server".to_owned(), Error::internal(error)))
    }

    /// The time starts now. To set `cancelled` ends the call early.
    pub fn grant(&self, asked: Budget, cancelled: Arc<AtomicBool>) -> Grant {
        let (caps, max_seconds) = (&self.caps, self.max_time.as_secs_f64());
        let time = Duration::from_secs_f64(asked.seconds.unwrap_or(max_seconds).clamp(0.0, max_seconds));
        let (deadline, progress) = (Deadline::cancellable(time, cancelled), Progress::watched());
        progress.report("waiting for the sandbox");
        let options = Options {
            max_runs: asked.max_runs.unwrap_or(caps.max_runs).clamp(1, caps.max_runs),
            fuel: asked.fuel.unwrap_or(caps.fuel).clamp(1, caps.fuel),
            memory_mib: asked.memory.unwrap_or(caps.memory_mib).clamp(1, caps.memory_mib),
            supervision: Supervision { deadline, progress, ..Supervision::default() },
            ..caps.clone()
        };
        Grant { options, time }
    }

    pub fn perform(&self, request: Request, Grant { options, time }: &Grant) -> Reply {
        // A program has nothing to report after its run, and so has all of the time.
        let (deadline, is_a_program) = (&options.supervision.deadline, matches!(request, Request::Exec(_)));
        let start = Instant::now();
        let reply = match request {
            Request::Run(run) => self.run(run, options),
            Request::Exec(exec) => self.exec(&exec, options),
            Request::Diff(diff) => self.diff(diff, options),
            Request::Replay(replay) => self.replay(replay, options),
        };
        let mut reply = reply.map_err(|(id, error)| replies::problem(&id, &error))?;
        reply["cost"]["seconds"] = json!((start.elapsed().as_secs_f64() * 1000.0).round() / 1000.0);
        reply["budget"] = json!({"max_runs": options.max_runs, "fuel": options.fuel, "memory": options.memory_mib, "seconds": time.as_secs_f64()});
        if deadline.has_passed() || (!is_a_program && deadline.stop().is_some()) {
            reply["cut_short"] = true.into();
        }
        Ok(reply)
    }

    fn run(&self, run: requests::Run, options: &Options) -> Result<Value, (String, Error)> {
        let Named { id, snippet } = read("code", &run.code, run.name, run.lines, options)?;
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

    fn exec(&self, exec: &requests::Exec, options: &Options) -> Result<Value, (String, Error)> {
        let Named { id, snippet } = read("code", &exec.code, None, None, options)?;
        Ok(replies::execution(&self.sandbox()?.exec_snippet(&snippet, options).map_err(|error| (id, error))?))
    }

    fn diff(&self, diff: requests::Diff, options: &Options) -> Result<Value, (String, Error)> {
        let old = read("old", &diff.old, diff.name.clone(), diff.old_lines, options)?;
        let new = read("new", &diff.new, diff.name, diff.new_lines, options)?;
        Ok(replies::comparison(&self.sandbox()?.diff_versions([old, new], options)?))
    }

    fn replay(&self, replay: requests::Replay, options: &Options) -> Result<Value, (String, Error)> {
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
        let edited = replay.code.map(|code| read("code", &code, replay.name, replay.lines, options)).transpose()?;
        let own = options.with_limits_of(&saved);
        let options = Options {
            fuel: own.fuel.min(options.fuel),
            memory_mib: own.memory_mib.min(options.memory_mib),
            ..options.clone()
        };
        Ok(replies::compact(json!(self.sandbox()?.replay_result(&saved, edited.as_ref(), &options)?)))
    }
}

fn read(
    id: &str,
    code: &str,
    name: Option<String>,
    lines: Option<String>,
    options: &Options,
) -> Result<Named, (String, Error)> {
    let selection = match (name, lines) {
        (Some(_), Some(_)) => Err(Error::bad_arguments("select by a name or by lines, not both")),
        (Some(name), None) => Ok(Some(Selection::Name(name))),
        (None, Some(lines)) => {
            flags::lines(&lines).map(|lines| Some(Selection::Lines(lines))).map_err(Error::bad_arguments)
        }
        (None, None) => Ok(None),
    };
    let snippet = selection.and_then(|selection| {
        options.reader().text(code).and_then(|whole| whole.narrowed(selection.as_ref())).map_err(Error::unusable)
    });
    snippet.map(|snippet| Named { id: id.to_owned(), snippet }).map_err(|error| (id.to_owned(), error))
}
