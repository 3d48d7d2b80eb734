//! `partex batch`

mod lines;
mod sources;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use indicatif::ProgressBar;
use tokio::runtime::{self, Handle};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::failure::Failure;
use super::flags::SearchFlags;
use super::output::{Output, Reader};
use super::trajectory::Trajectory;
use super::{Status, console, model_flags, progress};
use crate::engine::{Error, Options, Partex};
use crate::report::{self, Summary};
use crate::schema::Report;
use sources::{Record, Source};

/// How many snippets each worker may run ahead of one that is slow. Their results wait in memory.
const BACKLOG_PER_JOB: usize = 32;

#[derive(clap::Args)]
pub struct Batch {
    /// JSON Lines of {"id", "code"}, .py files, folders of them, or - for JSON Lines on standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,

    /// Where to write the results, in input order; - is standard output
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,

    /// Replace the output and the trajectory even if they are not empty
    #[arg(long)]
    overwrite: bool,

    /// Snippets to work on at once [default: the number of cores]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,

    #[command(flatten)]
    search: SearchFlags,
}

/// A snippet's id, and its search: waiting, under way or done.
type Task = (String, JoinHandle<Result<Report, Error>>);

impl Batch {
    pub(super) fn execute(self) -> Result<Status, Failure> {
        let sources = self.inputs.iter().map(|path| Source::at(path)).collect::<Result<Vec<_>, _>>()?;
        let jobs = self.jobs.map_or_else(|| thread::available_parallelism().map_or(1, NonZeroUsize::get), usize::from);
        let options = self.search.options(jobs)?;
        if self.search.trajectory.as_ref() == Some(&self.output) {
            return Err(Failure::Other("the results and the trajectory need a file each".to_owned()));
        }
        let mut output = Output::open(&self.output, self.overwrite, &self.inputs)?;
        let in_use = [&self.inputs[..], std::slice::from_ref(&self.output)].concat();
        let mut trajectory = Trajectory::open(self.search.trajectory.as_deref(), self.overwrite, &in_use)?;
        model_flags::advise_once(&options);
        let partex = progress::open_sandbox().map_err(|error| Failure::Other(error.to_string()))?;
        let no_thread = |error| Failure::io("start a thread", &error);
        let runtime = runtime::Builder::new_current_thread().max_blocking_threads(jobs).build().map_err(no_thread)?;

        let start = Instant::now();
        let bar = progress::snippets(|| sources.iter().map(Source::count).sum());
        let (sender, tasks) = mpsc::channel(jobs * BACKLOG_PER_JOB);
        let pool = runtime.handle().clone();
        // Reading has its own thread, so that results still come out while standard input has nothing to say.
        let feeder = move || feed(sources, Arc::new(partex), &options, &pool, &sender);
        let feeder = thread::Builder::new().spawn(feeder).map_err(no_thread)?;
        let collected = runtime.block_on(collect(tasks, &mut output, &mut trajectory, &bar));
        bar.finish_and_clear();
        // If the output has failed, nobody wants the searches that are still under way.
        runtime.shutdown_background();

        let Some(summary) = collected? else { return Ok(Status::Done) };
        // The channel also closes if the feeder dies, and that must not pass for the end of the input.
        feeder.join().map_err(|_| Failure::Other("partex failed while reading the input".to_owned()))?;
        if summary.results + summary.errors == 0 {
            return Err(Failure::Other("the input has no snippets".to_owned()));
        }
        console::tell(&summary.view(start.elapsed()));
        Ok(if summary.errors == 0 { Status::Done } else { Status::CheckFailed })
    }
}

/// Queues a search for each record. The channel keeps them in order, and its bound holds the reading back.
fn feed(sources: Vec<Source>, partex: Arc<Partex>, options: &Options, pool: &Handle, tasks: &mpsc::Sender<Task>) {
    for Record { id, snippet } in sources.iter().flat_map(Source::records) {
        let (partex, options, name) = (Arc::clone(&partex), options.clone(), id.clone());
        // The engine moves to a thread of its own, with a deep stack and outside tokio, as the sandbox requires.
        let search =
            pool.spawn_blocking(move || partex.run_snippet(&name, &snippet.map_err(Error::unusable)?, &options));
        if tasks.blocking_send((id, search)).is_err() {
            return;
        }
    }
}

/// Writes each result as soon as those before it are written. Gives no summary if the reader left early.
async fn collect(
    mut tasks: mpsc::Receiver<Task>,
    output: &mut Output,
    trajectory: &mut Trajectory,
    bar: &ProgressBar,
) -> Result<Option<Summary>, Failure> {
    let mut summary = Summary::default();
    while let Some((id, search)) = tasks.recv().await {
        // Even a panic costs only the one snippet.
        let line = match search.await.unwrap_or_else(|panic| Err(Error::internal(panic))) {
            Ok(result) => {
                summary.add(&result);
                trajectory.add(&result, bar)?;
                console::json_line(&result)?
            }
            Err(error) => {
                summary.errors += 1;
                bar.suspend(|| console::tell(&report::rejection(&id, &error, console::width(std::io::stderr()))));
                console::json_line(&error.record(&id))?
            }
        };
        if output.write(&line, bar)? == Reader::Gone {
            return Ok(None);
        }
        bar.inc(1);
    }
    Ok(Some(summary))
}
