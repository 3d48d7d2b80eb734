//! `partex tests`

mod inputs;

use std::collections::HashMap;
use std::num::{NonZeroU16, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Instant;
use std::{fs, io, thread};

use super::error::CommandError;
use super::flags::BudgetFlags;
use super::model_flags::ModelFlags;
use super::{Status, console, progress};
use crate::engine::{Error, Options, Partex, SourceModule};
use crate::report::suite;
use crate::schema::TestFile;

const EXAMPLES: &str = "\
Examples:
  partex tests shop/cart.py --output tests/               tests for one file
  partex tests shop/cart.py::Cart.total --output tests/   for one function or class of it
  partex tests src/ --site .venv --output tests/          for a whole project, with its dependencies";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Tests {
    /// Python files, folders, or FILE::NAME for one definition
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// The folder for the test files, which run outside the sandbox
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,

    /// Print one line of JSON for each source file
    #[arg(long)]
    json: bool,

    /// Also write tests that delete files or write outside their folder, or whose module does as it is imported
    #[arg(long)]
    allow_effects: bool,

    /// Files to work on at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroU16>,

    #[command(flatten)]
    model: ModelFlags,

    #[command(flatten)]
    budget: BudgetFlags,
}

/// A source file, with where its tests go; or its id, with why it can have none.
type Task = Result<(SourceModule, PathBuf), (String, Error)>;

impl Tests {
    pub(super) fn execute(self) -> Result<Status, CommandError> {
        let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let jobs = self.jobs.map_or_else(cores, |jobs| jobs.get().into());
        let options = self.model.add_to(self.budget.options()?, jobs)?;
        let (start, partex, width) = (Instant::now(), progress::sandbox()?, console::width(io::stdout()));
        let tasks = self.tasks(&partex, &options)?;
        let bar = progress::files(tasks.len() as u64);
        let (mut files, mut failures) = (Vec::new(), 0);
        let work = |task: Task| {
            task.and_then(|(module, path)| self.write(&partex, &module, &path, &options).map_err(|it| (module.id, it)))
        };
        in_order(tasks, jobs, work, |result| {
            bar.inc(1);
            bar.suspend(|| match result {
                Ok(file) if self.json => console::show_json(files.push_mut(file)),
                Ok(file) => console::show(&suite::view(files.push_mut(file), width)),
                Err((id, error)) => {
                    failures += 1;
                    console::tell(&crate::report::rejection(&id, &error, console::width(io::stderr())));
                    if self.json { console::show_json(&error.record(&id)) } else { Ok(()) }
                }
            })
        })?;
        bar.finish_and_clear();
        if !self.json && !files.is_empty() {
            console::show(&suite::closing(&files, &self.output, start.elapsed().as_secs_f64(), width))?;
        }
        Ok(match (failures, files.len()) {
            (0, _) => Status::Done,
            (_, 0) => Status::Failed,
            _ => Status::CheckFailed,
        })
    }

    fn tasks(&self, partex: &Partex, options: &Options) -> Result<Vec<Task>, CommandError> {
        let mut owners: HashMap<PathBuf, String> = HashMap::new();
        let mut placed = |module: SourceModule| {
            let path = self.output.join(module.file_name());
            match owners.insert(path.clone(), module.id.clone()) {
                Some(other) => {
                    Err(Error::output(format!("its tests and those of {other} would both be {}", path.display())))
                }
                None => check_replaceable(&path),
            }
            .map_or_else(|error| Err((module.id.clone(), error)), |()| Ok((module.clone(), path)))
        };
        let modules = inputs::modules(partex, &self.paths, options);
        if modules.is_empty() {
            return Err(CommandError::Other(
                "there is no Python file with a function in it, other than tests".to_owned(),
            ));
        }
        Ok(modules.into_iter().map(|module| placed(module?)).collect())
    }

    fn write(&self, partex: &Partex, module: &SourceModule, path: &Path, options: &Options) -> Result<TestFile, Error> {
        let (mut record, text) = partex.tests(module, options, self.allow_effects, suite::file)?;
        if let Some(text) = text {
            // The search took long enough for someone to have edited the file.
            check_replaceable(path)?;
            let written = fs::create_dir_all(&self.output).and_then(|()| fs::write(path, text));
            written.map_err(|cause| Error::output(format!("cannot write to {}: {cause}", path.display())))?;
            record.output = Some(path.display().to_string());
        }
        Ok(record)
    }
}

fn check_replaceable(path: &Path) -> Result<(), Error> {
    let is_absent = path.symlink_metadata().is_err();
    if is_absent || fs::read_to_string(path).is_ok_and(|text| suite::is_as_written(&text)) {
        return Ok(());
    }
    let advice = "move it, or name another folder with --output";
    Err(Error::output(format!("{} exists, and is not as partex wrote it: {advice}", path.display())))
}

/// Works on `jobs` tasks at once, and hands each result on as soon as those before it have been.
fn in_order<T: Send, R: Send>(
    tasks: Vec<T>,
    jobs: usize,
    work: impl Fn(T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<(), CommandError>,
) -> Result<(), CommandError> {
    let (senders, results): (Vec<_>, Vec<_>) = tasks.iter().map(|_| mpsc::channel()).unzip();
    let queue = Mutex::new(tasks.into_iter().zip(senders));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    thread::scope(|scope| {
        for _ in 0..jobs.min(results.len()) {
            let worker = || std::iter::from_fn(next).try_for_each(|(task, sender)| sender.send(work(task)).ok());
            thread::Builder::new().spawn_scoped(scope, worker).map_err(|it| CommandError::io("start a thread", &it))?;
        }
        results.into_iter().filter_map(|result| result.recv().ok()).try_for_each(&mut take)
    })
}
