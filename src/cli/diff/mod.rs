//! `partex diff`

mod git;

use std::io;
use std::path::PathBuf;

use super::error::CommandError;
use super::flags::BudgetFlags;
use super::library_flags::FindingFlags;
use super::model_flags::NamedModelFlags;
use super::{Status, console, input, progress, supervising};
use crate::engine::Named;
use crate::report;
use crate::schema::{self, ChangeSet, Verdict};

const EXAMPLES: &str = "\
Examples:
  partex diff before.py after.py                      two versions of a snippet or a file
  partex diff old/cart.py::Cart.add cart.py::Cart.add one method of each
  partex diff --git main                              every function that differs from that revision
  partex diff --git HEAD src/ --json                  only under src/, as JSON";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "partex diff [OPTIONS] <OLD> <NEW>\n       partex diff [OPTIONS] --git <REV> [PATH]...")]
pub struct Diff {
    /// OLD and NEW, each FILE or FILE::NAME; with --git, the paths to look under
    #[arg(value_name = "PATH", required_unless_present = "git")]
    paths: Vec<PathBuf>,

    /// Compare the working tree's Python files with this revision, function by function
    #[arg(long, value_name = "REV")]
    git: Option<String>,

    /// Print the result as one line of JSON
    #[arg(long)]
    json: bool,

    /// Functions to work on at once, with --git [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,

    #[command(flatten)]
    search: BudgetFlags,

    #[command(flatten)]
    model: NamedModelFlags,

    #[command(flatten)]
    finding: FindingFlags,
}

impl Diff {
    pub(super) fn execute(self) -> Result<Status, CommandError> {
        let verdict = match (&self.git, &self.paths[..]) {
            (Some(revision), _) => self.since(revision),
            (None, [old, new]) if !(input::is_dash(old) && input::is_dash(new)) => self.between([old, new]),
            (None, _) => {
                Err(CommandError::Other("name two versions to compare, OLD and NEW, or give --git REV".to_owned()))
            }
        };
        let verdict = input::with_error_record(verdict, self.json)?;
        Ok(if verdict == Verdict::NoDifferenceFound { Status::Done } else { Status::CheckFailed })
    }

    fn between(&self, paths: [&PathBuf; 2]) -> Result<Verdict, CommandError> {
        let options = self.finding.add_to(self.model.add_to(self.search.options()?, 1)?);
        let [old, new] = paths.map(|path| input::read(path, None, options.reader()));
        let versions: [Named; 2] = [old?, new?];
        let partex = progress::sandbox()?;
        let options = supervising::supervised(options, self.search.max_time(), 1);
        let bar = progress::searching(&options);
        let comparison = partex.diff_snippets(&versions, None, None, &options);
        bar.finish_and_clear();
        let comparison = comparison?;
        if self.json {
            console::show_json(&comparison)?;
        } else {
            console::show(&report::comparison(&comparison, console::width(io::stdout())))?;
        }
        Ok(comparison.verdict)
    }

    fn since(&self, revision: &str) -> Result<Verdict, CommandError> {
        let jobs = supervising::jobs(self.jobs);
        let options = self.model.add_to(self.search.options()?, jobs)?;
        let files = git::changed_files(revision, &self.paths)?;
        let partex = progress::sandbox()?;
        let options = supervising::supervised(options, self.search.max_time(), jobs);
        let bar = progress::files(&options, files.len());
        let compared = options.supervision.workers.map(&files, |file| {
            let (comparisons, error) = match file.versions(revision, options.reader()) {
                Ok(both) => partex.diff_files(&both, &options),
                Err(CommandError::Snippet(id, error)) => (Vec::new(), Some((id, error))),
                Err(other) => return Err(other),
            };
            bar.inc(1);
            Ok((comparisons, error))
        });
        bar.finish_and_clear();
        let (mut comparisons, mut errors) = (Vec::new(), Vec::new());
        for file in compared {
            let (found, error) = file?;
            comparisons.extend(found);
            // A file that cannot be compared must not pass for one without a difference, nor stop the others.
            if let Some((id, error)) = error {
                console::tell(&report::rejection(&id, &error, console::width(io::stderr())));
                errors.push(error.record(&id));
            }
        }
        let verdicts = comparisons.iter().map(|it| it.verdict).chain(errors.iter().map(|_| Verdict::Inconclusive));
        let verdict = verdicts.max().unwrap_or(Verdict::NoDifferenceFound);
        let all = ChangeSet { schema: schema::VERSION, verdict, revision: revision.to_owned(), comparisons, errors };
        if self.json {
            console::show_json(&all)?;
        } else {
            console::show(&report::change_set(&all, console::width(io::stdout())))?;
        }
        Ok(verdict)
    }
}
