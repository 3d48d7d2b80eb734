//! `partex diff`

use std::io;
use std::path::PathBuf;

use super::error::CommandError;
use super::exclusion_flags::ExclusionFlags;
use super::flags::BudgetFlags;
use super::format::{Format, FormatFlags};
use super::library_flags::FindingFlags;
use super::model_flags::NamedModelFlags;
use super::settings::SettingsFlags;
use super::{Status, console, git, input, progress, supervising};
use crate::engine::Change;
use crate::report::{self, Form};
use crate::schema::Verdict;

const EXAMPLES: &str = "\
Examples:
  partex diff before.py after.py                      two versions of a snippet or a file
  partex diff old/cart.py::Cart.add cart.py::Cart.add one method of each
  partex diff --git main...HEAD                       what this branch changes, as a pull request shows it
  partex diff --git HEAD src/ --json                  what is not committed yet under src/, as JSON
  partex diff --staged                                what the next commit would change";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "partex diff [OPTIONS] <OLD> <NEW>\n       partex diff [OPTIONS] --git <REV> [PATH]...\n       partex diff [OPTIONS] --staged [PATH]...")]
pub struct Diff {
    /// OLD and NEW, each FILE or FILE::NAME; with --git, the files, folders or FILE::NAME to look at
    #[arg(value_name = "PATH", required_unless_present_any = ["git", "staged"])]
    paths: Vec<PathBuf>,

    /// Compare revisions function by function: A with the working tree, A..B, or A...B from their merge base
    #[arg(long, value_name = "REV")]
    git: Option<String>,

    /// Compare what is staged with HEAD, or with the revision of --git
    #[arg(long)]
    staged: bool,

    /// Show each difference in full: the changed lines, the prefix and both behaviours
    #[arg(long)]
    details: bool,

    #[command(flatten)]
    format: FormatFlags,

    /// Functions to work on at once, with --git [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,

    #[command(flatten)]
    search: BudgetFlags,

    #[command(flatten)]
    model: NamedModelFlags,

    #[command(flatten)]
    finding: FindingFlags,

    #[command(flatten)]
    exclusions: ExclusionFlags,

    #[command(flatten)]
    _settings: SettingsFlags,
}

impl Diff {
    pub(super) fn execute(self) -> Result<Status, CommandError> {
        let verdict = match &self.paths[..] {
            _ if self.git.is_some() || self.staged => self.revisions(),
            [old, new] if !(input::is_dash(old) && input::is_dash(new)) => self.between([old, new]),
            _ => Err(CommandError::Other("name two versions to compare, OLD and NEW, or give --git REV".to_owned())),
        };
        let verdict = self.format.with_failure(verdict)?;
        Ok(if verdict == Verdict::NoDifferenceFound { Status::Done } else { Status::CheckFailed })
    }

    fn between(&self, paths: [&PathBuf; 2]) -> Result<Verdict, CommandError> {
        let options = self.finding.add_to(self.model.add_to(self.search.options()?, 1)?);
        let [old, new] = paths.map(|path| input::read(path, None, options.reader()));
        let versions = [old?, new?];
        let partex = progress::open_sandbox()?;
        let options = supervising::supervised(options, self.search.max_time(), 1);
        let bar = progress::searching(&options);
        let comparison = partex.diff_versions(versions, &options);
        bar.finish_and_clear();
        let comparison = comparison?;
        let diagnostics = || report::comparison_diagnostics(&comparison);
        self.format.show(&comparison, diagnostics, || report::comparison(&comparison, self.form()))?;
        Ok(comparison.verdict)
    }

    fn revisions(&self) -> Result<Verdict, CommandError> {
        let jobs = supervising::jobs(self.jobs);
        let options = self.exclusions.add_to(self.finding.add_to(self.model.add_to(self.search.options()?, jobs)?))?;
        let change = git::read(self.git.as_deref(), self.staged, &self.paths, &options)?;
        let change = Change { time: self.search.max_time().unwrap_or(change.time), jobs, ..change };
        let partex = progress::open_sandbox()?;
        let options = supervising::supervised(options, Some(change.time), jobs);
        let plan = change.plan()?;
        let bar = progress::comparisons(&options, plan.tasks.len());
        let old_label = change.old_label.clone();
        let compared = partex.diff_revisions(change, plan, options, || bar.inc(1));
        bar.finish_and_clear();
        let (all, errors) = compared?;
        for (id, error) in errors.iter().filter(|(_, error)| !error.is_stop()) {
            console::tell(&report::rejection(id, error, console::width(io::stderr())));
        }
        let diagnostics = || report::change_set_diagnostics(&all, &old_label);
        self.format.show(&all, diagnostics, || report::change_set(&all, self.form()))?;
        Ok(all.verdict)
    }

    fn form(&self) -> Form {
        match self.format.chosen() {
            Format::Markdown => Form::Markdown { details: self.details },
            _ => Form::Text { details: self.details, width: console::width(io::stdout()) },
        }
    }
}
