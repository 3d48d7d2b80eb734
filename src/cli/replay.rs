//! `partex replay`

use std::io::{self, Read};
use std::path::PathBuf;

use super::error::CommandError;
use super::library_flags::{FindingFlags, FolderFlags};
use super::settings::SettingsFlags;
use super::{Status, console, input, lines, progress};
use crate::engine::{self, Error, Options};
use crate::report;
use crate::schema::Report;
use crate::snippet::{self, Unusable};
use crate::supervision::Progress;

const EXAMPLES: &str = "\
Examples:
  partex run cart.py::total --json > saved.json         save a result
  partex replay saved.json                              check that it still holds
  partex replay saved.json --against cart.py::total     hold the edited code to it";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Replay {
    /// What `run --json` or `batch` wrote, or - for standard input
    result: PathBuf,

    /// Run this FILE or FILE::NAME in place of the saved code
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,

    /// Print one line of JSON for each result
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    folders: FolderFlags,

    #[command(flatten)]
    finding: FindingFlags,

    #[command(flatten)]
    _settings: SettingsFlags,
}

impl Replay {
    pub(super) fn execute(self) -> Result<Status, CommandError> {
        input::with_error_record(self.replay_all(), self.json)
    }

    fn replay_all(&self) -> Result<Status, CommandError> {
        let saved = self.saved().map_err(|error| CommandError::Snippet(input::id_of(&self.result), error))?;
        if self.against.is_some() && saved.len() > 1 {
            return Err(CommandError::Other(format!("--against takes one result, and there are {}", saved.len())));
        }
        let mut options = self.folders.add_to(self.finding.add_to(Options::default()))?;
        let against = self.against.as_ref().map(|path| input::read(path, None, options.reader())).transpose()?;
        let (partex, mut status) = (progress::open_sandbox()?, Status::Done);
        options.supervision.progress = Progress::watched();
        let bar = progress::searching(&options);
        for result in &saved {
            let options = options.with_limits_of(result).about(&result.id);
            let replay = partex.replay_result(result, against.as_ref(), &options)?;
            let view = || report::replay(&replay, result, console::width(io::stdout()));
            bar.suspend(|| if self.json { console::show_json(&replay) } else { console::show(&view()) })?;
            status = if replay.passed { status } else { Status::CheckFailed };
        }
        Ok(status)
    }

    fn saved(&self) -> Result<Vec<Report>, Error> {
        let mut bytes = Vec::new();
        let read = lines::open(&self.result).and_then(|mut file| file.read_to_end(&mut bytes));
        let text = read.map_err(Unusable::from).and_then(|_| snippet::decoded(&bytes)).map_err(Error::unusable)?;
        let records = serde_json::Deserializer::from_str(&text).into_iter::<serde_json::Value>();
        let mut results = Vec::new();
        for record in records {
            let record = record.map_err(|error| Error::bad_result(format!("it is not JSON: {error}")))?;
            results.extend(engine::saved_result(&record)?);
        }
        if results.is_empty() { Err(Error::bad_result("it holds no result with prefixes")) } else { Ok(results) }
    }
}
