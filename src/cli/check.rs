//! `partex check`

use std::path::{Path, PathBuf};

use std::{fs, io};

use super::error::CommandError;
use super::flags::BudgetFlags;
use super::model_flags::NamedModelFlags;

use super::{Status, console, git, input, output, progress, supervising};
use crate::engine::{self, Attempt, Checked, CheckedFile, FileToCheck, Options};
use crate::report::{self, check};
use crate::supervision::on_deep_stack;

const EXAMPLES: &str = "\
Examples:
  partex check shop/                           every function of a package
  partex check shop/cart.py::Cart.total        one function or class
  partex check --git main                      only the crashes that are new since main
  partex check shop/ --pytest test_crashes.py  write the findings as failing tests";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    /// Python files, folders, or FILE::NAME for one definition
    #[arg(value_name = "PATH", required_unless_present = "git")]
    paths: Vec<PathBuf>,

    /// Also report the crashes that the code may not be to blame for
    #[arg(long)]
    all: bool,

    /// Check only the functions that changed, for new crashes: since A, in A..B, or in A...B
    #[arg(long, value_name = "REV")]
    git: Option<String>,

    /// Write the findings as failing tests, which run outside the sandbox
    #[arg(long, value_name = "FILE")]
    pytest: Option<PathBuf>,

    /// Print the result as one line of JSON
    #[arg(long)]
    json: bool,

    /// Files, or functions of one, to work on at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,

    #[command(flatten)]
    budget: BudgetFlags,

    #[command(flatten)]
    model: NamedModelFlags,
}

impl Check {
    pub(super) fn execute(self) -> Result<Status, CommandError> {
        input::with_error_record(self.check(), self.json)
    }

    fn check(&self) -> Result<Status, CommandError> {
        let jobs = supervising::jobs(self.jobs);
        let options = self.model.add_to(self.budget.options()?, jobs)?;
        let options = Options { finds_project: true, doubtful: self.all, ..options };
        self.pytest.as_deref().map(check_replaceable).transpose()?;
        let partex = progress::sandbox()?;
        let options = supervising::supervised(options, self.budget.max_time(), jobs);
        let files = self.files(&options)?;
        let bar = progress::files(&options, files.iter().flatten().count());
        let Checked { record, files: checked, errors } = partex.check_files(files, &options, || bar.inc(1));
        bar.finish_and_clear();
        for (id, error) in errors.iter().filter(|(_, error)| !error.is_stop()) {
            console::tell(&report::rejection(id, error, console::width(io::stderr())));
        }
        match self.json {
            true => console::show_json(&record)?,
            false if checked.is_empty() && errors.iter().any(|(_, error)| !error.is_stop()) => {}
            false => console::show(&check::view(&record, &checked, console::width(io::stdout())))?,
        }
        self.pytest.as_deref().map(|path| write_tests(path, &checked)).transpose()?;
        Ok(match (record.findings.is_empty(), errors.is_empty()) {
            (false, _) => Status::CheckFailed,
            (true, true) => Status::Done,
            (true, false) => Status::Failed,
        })
    }

    fn files(&self, options: &Options) -> Result<Vec<Attempt<FileToCheck>>, CommandError> {
        let Some(range) = &self.git else {
            let files = input::source_files(&self.paths, options)?;
            return Ok(files.into_iter().map(|file| FileToCheck::new(file?, options)).collect());
        };
        let change = git::read(Some(range), false, &self.paths, options)?;
        on_deep_stack(|| engine::changed_files(&change, options))
            .map_err(|error| CommandError::io("start a thread", &error))
    }
}

fn check_replaceable(path: &Path) -> Result<(), CommandError> {
    match output::is_replaceable(path) {
        true => Ok(()),
        false => Err(CommandError::Other(format!(
            "{} exists, and is not as partex wrote it: move it, or name another file",
            path.display()
        ))),
    }
}

fn write_tests(path: &Path, checked: &[CheckedFile]) -> Result<(), CommandError> {
    for file in checked.iter().filter(|it| it.module.is_none()).filter_map(|it| it.findings.first()) {
        console::tell(&report::warning(&format!("a test could not import {}, so its findings have none", file.file)));
    }
    // The search took long enough for someone to have edited the file.
    check_replaceable(path)?;
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)
        .and_then(|()| fs::write(path, check::tests(checked)))
        .map_err(|error| output::unwritable(path, &error))
}
