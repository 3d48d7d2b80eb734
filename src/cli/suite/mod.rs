//! `partex tests`

mod listing;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::error::CommandError;
use super::exclusion_flags::ExclusionFlags;
use super::flags::BudgetFlags;
use super::model_flags::ModelFlags;
use super::output::is_replaceable;
use super::settings::SettingsFlags;
use super::{Status, input, progress, supervising};
use crate::engine::{Error, Options, Partex, SourceModule};
use crate::report::suite;
use crate::schema::{Stop, TestFile};
use listing::{Failure, Listing};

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

    /// Files, or functions of one, to work on at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,

    #[command(flatten)]
    model: ModelFlags,

    #[command(flatten)]
    budget: BudgetFlags,

    #[command(flatten)]
    exclusions: ExclusionFlags,

    #[command(flatten)]
    _settings: SettingsFlags,
}

/// A source file, with where its tests go; or its id, with why it can have none.
type Task = Result<(SourceModule, PathBuf), Failure>;

impl Tests {
    pub(super) fn execute(self) -> Result<Status, CommandError> {
        let jobs = supervising::jobs(self.jobs);
        let options = self.exclusions.add_to(self.model.add_to(self.budget.options()?, jobs)?)?;
        let options = Options { allows_effects: self.allow_effects, ..options };
        let (start, partex) = (Instant::now(), progress::open_sandbox()?);
        let options = supervising::supervised(options, self.budget.max_time(), jobs);
        let tasks = Vec::from_iter(self.tasks(&options)?.into_iter().enumerate());
        let bar = progress::files(&options, tasks.len());
        let listing = Mutex::new(Listing::new(self.json));
        let shown = options.supervision.workers.map(&tasks, |(position, task)| {
            let result = task.clone().and_then(|(module, path)| {
                self.write(&partex, &module, &path, &options).map_err(|error| (module.id, error.into()))
            });
            bar.inc(1);
            bar.suspend(|| listing.lock().unwrap_or_else(PoisonError::into_inner).add(*position, result))
        });
        bar.finish_and_clear();
        shown.into_iter().collect::<Result<(), _>>()?;
        listing.into_inner().unwrap_or_else(PoisonError::into_inner).close(&self.output, start.elapsed())
    }

    fn tasks(&self, options: &Options) -> Result<Vec<Task>, CommandError> {
        let mut owners: HashMap<PathBuf, String> = HashMap::new();
        let mut placed = |module: SourceModule| {
            let path = self.output.join(module.file_name());
            match owners.insert(path.clone(), module.id.clone()) {
                Some(other) => {
                    Err(Error::output(format!("its tests and those of {other} would both be {}", path.display())))
                }
                None => check_replaceable(&path),
            }
            .map_or_else(|error| Err((module.id.clone(), error.into())), |()| Ok((module.clone(), path)))
        };
        let modules =
            input::source_files(&self.paths, options)?.into_iter().map(|file| SourceModule::new(file?, options));
        Ok(modules.map(|module| placed(module.map_err(|(id, error)| (id, error.into()))?)).collect())
    }

    fn write(&self, partex: &Partex, module: &SourceModule, path: &Path, options: &Options) -> Result<TestFile, Error> {
        let (mut record, text) = partex.tests(module, options, suite::file)?;
        if record.cost.stopped_by == Some(Stop::Interrupt) && path.exists() {
            record.notes.push(format!("{} is left as it was", path.display()));
        } else if let Some(text) = text {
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
    if is_replaceable(path) {
        return Ok(());
    }
    let advice = "move it, or name another folder with --output";
    Err(Error::output(format!("{} exists, and is not as partex wrote it: {advice}", path.display())))
}
