//! `partex batch`

mod backlog;
mod json;
mod ledger;
mod record;
mod shard;
mod sources;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{future, io, panic, thread};

use indicatif::ProgressBar;
use tokio::runtime::{self, Handle};
use tokio::sync::{Semaphore, mpsc};
use xxhash_rust::xxh3::xxh3_64;

use super::error::CommandError;
use super::exclusion_flags::ExclusionFlags;
use super::flags::{PageFlags, SearchFlags};
use super::library_flags::FindingFlags;
use super::output::PipeState;
use super::settings::SettingsFlags;
use super::totals::Totals;
use super::{Status, console, model_flags, progress, supervising};
use crate::engine::{Error, Options, Partex};
use crate::report;
use crate::schema::{Report, ResultLine, Stop};
use crate::supervision::{Deadline, Progress};
use backlog::Finished;
use ledger::{Earlier, Files, Ledger};
use record::Record;
use shard::Shard;
use sources::Input;

/// How many snippets each worker may run ahead of one that is slow.
const BACKLOG_PER_JOB: usize = 32;
/// How long after `--max-seconds` the results of the searches that it ended are waited for.
const LAST_RESULTS: Duration = Duration::from_millis(500);

const EXAMPLES: &str = "\
Examples:
  partex batch src/ -o results.jsonl --html results.html    every Python file in a folder, and a page of them
  partex batch --functions src/ -o results.jsonl            every function in it
  partex batch data.jsonl -o results.jsonl --resume         go on after an interruption
  partex batch data.jsonl -o part-3.jsonl --shard 3/8       one machine's share";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Batch {
    /// JSON Lines or a JSON array of {"id", "code"}, files of code, folders, or - for JSON on standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,

    /// Where to write the results, in input order; - is standard output
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,

    /// Take each function and method as a snippet, with what it needs from its file
    #[arg(long)]
    functions: bool,

    /// Complete the output of a batch that was interrupted, given the same input and settings
    #[arg(long, conflicts_with = "overwrite")]
    resume: bool,

    /// Replace the output and the trajectory even if they are not empty
    #[arg(long)]
    overwrite: bool,

    /// Do only part I of N, chosen by id; I counts from 0 or from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// Snippets to work on at once [default: the number of cores]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,

    #[command(flatten)]
    pages: PageFlags,

    #[command(flatten)]
    search: SearchFlags,

    #[command(flatten)]
    finding: FindingFlags,

    #[command(flatten)]
    exclusions: ExclusionFlags,

    #[command(flatten)]
    _settings: SettingsFlags,
}

/// What the reading thread and the workers tell the writer.
enum Message {
    /// The record at this position has been read.
    Read(usize),
    Searched(usize, String, Box<Result<Report, Error>>),
    /// A record has the id of an earlier one.
    Duplicate(String),
    Stopped(CommandError),
}

enum Ending {
    Complete,
    ReaderLeft,
    Interrupted,
    OutOfTime,
}

impl Batch {
    pub(super) fn execute(self) -> Result<Status, CommandError> {
        let jobs = supervising::jobs(self.jobs);
        let mut options = self.exclusions.add_to(self.finding.add_to(self.search.options(jobs)?))?;
        let input = Arc::new(Input::new(&self.inputs, &options, self.functions)?);
        let (mut ledger, earlier) = self.open_ledger(&options)?;
        model_flags::advise_once(&options);
        // What is wrong with the input can be told even where the sandbox cannot start.
        let partex = progress::open_sandbox().map(Arc::new).map_err(|error| error.to_string());
        let max_time = self.search.budget.max_time();
        options.supervision.deadline = Deadline::new(max_time, Arc::default());
        options.supervision.progress = Progress::watched();
        let runtime = runtime::Builder::new_current_thread().enable_all().max_blocking_threads(jobs).build();
        let runtime = runtime.map_err(CommandError::no_thread)?;

        let (start, resumed) = (Instant::now(), earlier.count());
        let countable = self.shard.is_none().then(|| Arc::clone(&input));
        let bar = progress::snippets(&options, || countable?.count());
        let (sender, messages) = mpsc::channel(jobs);
        let room = Arc::new(Semaphore::new(ledger.written + jobs * BACKLOG_PER_JOB));
        let feeder = Feeder {
            shard: self.shard,
            earlier,
            ids: HashSet::new(),
            partex,
            options: Arc::new(options),
            pool: runtime.handle().clone(),
            room: Arc::clone(&room),
            sender,
        };
        // Reading has its own thread, so that results still come out while standard input has nothing to say.
        let feeder = thread::Builder::new().spawn(move || feeder.feed(&input)).map_err(CommandError::no_thread)?;
        let ending = runtime.block_on(collect(messages, &mut ledger, &room, &bar, max_time));
        bar.finish_and_clear();
        // If the batch has stopped early, nobody wants the searches that are still under way.
        runtime.shutdown_background();

        let cut_short = |cause: &str, status| {
            let advice =
                if ledger.resumable().is_some() { "is kept, and --resume completes the batch" } else { "is written" };
            console::tell(&format!("{cause}. Every finished result {advice}.\n"));
            if ledger.written > 0 {
                console::tell(&ledger.totals.so_far().view(start.elapsed().as_secs_f64()));
            }
            status
        };
        match ending? {
            Ending::Complete => {}
            Ending::ReaderLeft => return Ok(Status::Done),
            Ending::Interrupted => return Ok(cut_short("Interrupted", Status::Interrupted)),
            Ending::OutOfTime => return Ok(cut_short("The time ran out", Status::CheckFailed)),
        }
        // The channel also closes if the feeder dies, and that must not pass for the end of the input.
        let records =
            feeder.join().map_err(|_| CommandError::Other("partex failed while reading the input".to_owned()))?;
        if records == 0 {
            return Err(CommandError::Other("the input has no snippets".to_owned()));
        }
        if resumed > 0 {
            console::tell(&format!("Resumed after {resumed} of {}\n", ledger.written));
        }
        let summary = ledger.totals.finish()?;
        console::tell(&summary.view(start.elapsed().as_secs_f64()));
        Ok(if summary.errors == 0 { Status::Done } else { Status::CheckFailed })
    }

    fn open_ledger(&self, options: &Options) -> Result<(Ledger, Earlier), CommandError> {
        if self.search.trajectory.as_ref() == Some(&self.output) {
            return Err(CommandError::Other("the results and the trajectory need a file each".to_owned()));
        }
        let files = Files { output: &self.output, trajectory: self.search.trajectory.as_deref(), inputs: &self.inputs };
        let totals = Totals::new(&self.pages, &[&self.inputs[..], std::slice::from_ref(&self.output)].concat())?;
        if self.resume {
            Ledger::resume(&files, &options.made_with()?, totals)
        } else {
            Ok((Ledger::create(&files, self.overwrite, totals)?, Earlier::default()))
        }
    }
}

/// Reads the input, and starts a search for each record that needs one.
struct Feeder {
    shard: Option<Shard>,
    earlier: Earlier,
    /// The hashes of the ids so far.
    ids: HashSet<u64>,
    partex: Result<Arc<Partex>, String>,
    options: Arc<Options>,
    pool: Handle,
    /// A permit for each record that may be read. The writer adds one for each result that it writes.
    room: Arc<Semaphore>,
    sender: mpsc::Sender<Message>,
}

impl Feeder {
    /// Gives the number of records, in all shards.
    fn feed(mut self, input: &Input) -> usize {
        let (mut count, shard) = (0, self.shard);
        let all = input.records().inspect(|_| count += 1);
        let mut records = all.filter(|record| shard.is_none_or(|shard| shard.has(&record.id))).enumerate();
        let fed = records.try_for_each(|(position, record)| self.take(position, record));
        drop(records);
        if let Err(failure) = fed.and_then(|()| self.earlier.check_used_up()) {
            _ = self.sender.blocking_send(Message::Stopped(failure));
        }
        count
    }

    fn take(&mut self, position: usize, record: Record) -> Result<(), CommandError> {
        let stopped = || CommandError::Other("the batch has stopped".to_owned());
        self.pool.block_on(self.room.acquire()).map_err(|_| stopped())?.forget();
        let is_done = self.earlier.covers(position, &record)?;
        self.sender.blocking_send(Message::Read(position)).map_err(|_| stopped())?;
        if !self.ids.insert(xxh3_64(record.id.as_bytes())) {
            self.sender.blocking_send(Message::Duplicate(record.id.clone())).map_err(|_| stopped())?;
        }
        if !is_done {
            let Record { id, snippet } = record;
            let task = match snippet {
                Ok(snippet) => Ok((self.partex.clone().map_err(CommandError::Other)?, snippet)),
                Err(cause) => Err(Error::unusable(cause)),
            };
            let (options, sender) = (Arc::clone(&self.options), self.sender.clone());
            self.pool.spawn_blocking(move || {
                // The engine moves to a thread of its own, with a deep stack and outside tokio, as the sandbox requires.
                let search = || task.and_then(|(partex, snippet)| partex.run_snippet(&id, &snippet, &options));
                // Even a panic costs only the one snippet.
                let result = panic::catch_unwind(panic::AssertUnwindSafe(search))
                    .unwrap_or_else(|_| Err(Error::internal("partex panicked")));
                _ = sender.blocking_send(Message::Searched(position, id, Box::new(result)));
            });
        }
        Ok(())
    }
}

/// Hands each result to the ledger as soon as it is finished.
async fn collect(
    mut messages: mpsc::Receiver<Message>,
    ledger: &mut Ledger,
    room: &Semaphore,
    bar: &ProgressBar,
    max_time: Option<Duration>,
) -> Result<Ending, CommandError> {
    // A write to a pipe can block for ever, so there Ctrl-C is left to end the process.
    let can_resume = ledger.resumable().is_some();
    let interrupt = async {
        if !can_resume || tokio::signal::ctrl_c().await.is_err() {
            future::pending().await
        }
    };
    // Searches end in time by themselves, but the input may have fallen silent.
    let too_late = tokio::time::sleep(max_time.map_or(Duration::MAX, |time| time + LAST_RESULTS));
    tokio::pin!(interrupt, too_late);
    // The place of the first snippet that there was no time for.
    let mut end = usize::MAX;
    let mut was_any_cut_short = false;
    while ledger.written < end {
        let message = tokio::select! {
            biased;
            () = &mut interrupt => return Ok(Ending::Interrupted),
            () = &mut too_late => break,
            message = messages.recv() => message,
        };
        let before = ledger.written;
        let reader = match message {
            None if was_any_cut_short => break,
            None => return Ok(Ending::Complete),
            Some(Message::Stopped(failure)) => return Err(failure),
            Some(Message::Duplicate(id)) => {
                bar.suspend(|| {
                    console::tell(&report::warning(&format!("the id {id:?} is used again; each use has a result")))
                });
                PipeState::Open
            }
            Some(Message::Read(position)) => ledger.reach(position, bar)?,
            Some(Message::Searched(position, _, result)) if (*result).as_ref().is_err_and(Error::is_stop) => {
                end = end.min(position);
                PipeState::Open
            }
            Some(Message::Searched(position, id, result)) => {
                was_any_cut_short |= (*result).as_ref().is_ok_and(|it| it.cost.stopped_by == Some(Stop::Time));
                let entry = result.map(|report| ResultLine::Report(Box::new(report))).unwrap_or_else(|error| {
                    bar.suspend(|| console::tell(&report::rejection(&id, &error, console::width(io::stderr()))));
                    ResultLine::Rejection(error.record(&id))
                });
                ledger.add(Finished::new(position, entry)?, bar)?
            }
        };
        if reader == PipeState::Closed {
            return Ok(Ending::ReaderLeft);
        }
        room.add_permits(ledger.written - before);
    }
    Ok(Ending::OutOfTime)
}
