//! `partex run`

use std::io::{self, IsTerminal};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;

use super::error::CommandError;
use super::exports::Exports;
use super::flags::{self, SearchFlags};
use super::given::GivenFlags;
use super::library_flags::FindingFlags;
use super::settings::SettingsFlags;
use super::trajectory::Trajectory;
use super::{Status, console, input, model_flags, progress, supervising};
use crate::engine::{Coverage, Named};
use crate::{report, snippet};

const EXAMPLES: &str = "\
Examples:
  partex run snippet.py                             find prefixes, and show what each line did
  partex run cart.py::Cart.add --given 'count = 0'  one method of a file, with a value of your own
  partex run report.py --file sales.csv             with your own data
  partex run --json --trace - < snippet.py          from standard input, as JSON, with every step
  partex run snippet.py --html snippet.html         write a page to explore or to send on
  partex run snippet.py --pytest test_snippet.py    turn what was seen into tests";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    /// Python, Markdown, reStructuredText or a notebook; FILE::NAME for one definition; without it, or with -, standard input
    #[arg(value_name = "FILE")]
    snippet: Option<PathBuf>,

    /// Cover only these lines. The rest of the file supplies what they need
    #[arg(long, value_name = "A-B", value_parser = flags::lines)]
    lines: Option<RangeInclusive<u32>>,

    /// Print the result as one line of JSON
    #[arg(long)]
    json: bool,

    /// End with status 1 if the prefixes together cover less than this percentage of the lines
    #[arg(long, value_name = "PCT", value_parser = percentage)]
    fail_under: Option<f64>,

    /// Show each step that the agents took
    #[arg(long, conflicts_with = "json")]
    steps: bool,

    #[command(flatten)]
    given: GivenFlags,

    #[command(flatten)]
    exports: Exports,

    #[command(flatten)]
    search: SearchFlags,

    #[command(flatten)]
    finding: FindingFlags,

    #[command(flatten)]
    _settings: SettingsFlags,
}

impl Run {
    pub(super) fn execute(self) -> Result<Status, CommandError> {
        if self.snippet.is_none() && io::stdin().is_terminal() {
            return Err(CommandError::Other("no snippet: name a file, pipe one in, or give - to type one".to_owned()));
        }
        let path = self.snippet.as_deref().unwrap_or(Path::new("-"));
        let mut options = self.given.add_to(self.finding.add_to(self.search.options(1)?))?;
        options.trajectory |= self.steps;
        let inputs: Vec<PathBuf> = self.given.host_files().chain([snippet::split(path).0.to_owned()]).collect();
        self.exports.check(&inputs)?;
        let mut trajectory = Trajectory::open(self.search.trajectory.as_deref(), true, &inputs)?;
        let read = input::read(path, self.lines.clone(), options.reader());
        let result = input::with_snippet(read, self.json, |partex, Named { id, snippet }| {
            let options = supervising::supervised(options.clone(), self.search.budget.max_time(), 1);
            let bar = progress::searching(&options);
            let result = partex.run_snippet(id, snippet, &options);
            bar.finish_and_clear();
            result
        })?;
        trajectory.add(&result.trajectory, &ProgressBar::hidden())?;
        if self.steps {
            console::show(&report::steps(&result, console::width(io::stdout())))?;
        }
        if self.json {
            console::show_json(&result)?;
        } else {
            console::show(&report::view(&result, console::width(io::stdout())))?;
        }
        model_flags::advise_once(&options);
        self.exports.write(&result)?;

        let coverage = Coverage::of(&result.statements, &result.prefixes);
        let Some(required) = self.fail_under.filter(|&required| coverage.percent() < required) else {
            return Ok(Status::Done);
        };
        let Coverage { union, statements, .. } = coverage;
        console::tell(&report::error(&format!(
            "coverage is {union} of {statements} lines, under the required {required}%"
        )));
        Ok(Status::CheckFailed)
    }
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|percent| (0.0..=100.0).contains(percent)).ok_or("expected a number from 0 to 100")
}
