//! `partex check`

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::error::CommandError;
use super::exclusion_flags::ExclusionFlags;
use super::flags::BudgetFlags;
use super::format::{self, FormatFlags};
use super::model_flags::NamedModelFlags;
use super::settings::SettingsFlags;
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
#[command(after_help = EXAMPLES, mut_arg("format", format::without_markdown))]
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

    /// Pass over tests and excluded files even if they are named, as they are by a hook
    #[arg(long)]
    force_exclude: bool,

    #[command(flatten)]
    format: FormatFlags,

    /// Files, or functions of one, to work on at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,

    #[command(flatten)]
    budget: BudgetFlags,

    #[command(flatten)]
    model: NamedModelFlags,

    #[command(flatten)]
    exclusions: ExclusionFlags,

    #[command(flatten)]
    _settings: SettingsFlags,
}

impl Check {
    pub(super) fn execute(self) -> Result<Status, CommandError> {
        self.format.with_failure(self.check())
    }

    fn check(&self) -> Result<Status, CommandError> {
        let jobs = supervising::jobs(self.jobs);
        let options = self.exclusions.add_to(self.model.add_to(self.budget.options()?, jobs)?)?;
        let mut options = Options { finds_project: true, doubtful: self.all, ..options };
        options.excluded.is_forced = self.force_exclude;
        self.pytest.as_deref().map(check_replaceable).transpose()?;
        let partex = progress::open_sandbox()?;
        let options = supervising::supervised(options, self.budget.max_time(), jobs);
        let files = self.files(&options)?;
        let bar = progress::files(&options, files.iter().flatten().count());
        let Checked { record, files: checked, errors } = partex.check_files(files, &options, || bar.inc(1));
        bar.finish_and_clear();
        for (id, error) in errors.iter().filter(|(_, error)| !error.is_stop()) {
            console::tell(&report::rejection(id, error, console::width(io::stderr())));
        }
        let has_only_errors = checked.is_empty() && errors.iter().any(|(_, error)| !error.is_stop());
        let view = || {
            if has_only_errors { String::new() } else { check::view(&record, &checked, console::width(io::stdout())) }
        };
        self.format.show(&record, || check::diagnostics(&record, &checked), view)?;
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
        on_deep_stack(|| engine::changed_files(&change, options)).map_err(CommandError::no_thread)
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
