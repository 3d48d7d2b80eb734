//! `partex summary`

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use super::error::CommandError;
use super::flags::PageFlags;
use super::totals::Totals;
use super::{Status, console, lines};
use crate::report;
use crate::schema::{MadeWith, ResultLine};

const EXAMPLES: &str = "\
Examples:
  partex summary part-*.jsonl                         total the shards of a batch
  partex summary results.jsonl --html results.html    make a page of earlier results";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Summary {
    /// Files that `partex batch` wrote, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// Print the figures as one line of JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    pages: PageFlags,
}

impl Summary {
    pub(super) fn execute(self) -> Result<Status, CommandError> {
        let mut totals = Totals::new(&self.pages, &self.files)?;
        let mut checks = Checks::default();
        for (file, path) in self.files.iter().enumerate() {
            let unreadable = |error| CommandError::io(&format!("read {}", path.display()), &error);
            for (number, line) in (1..).zip(BufReader::new(lines::open(path).map_err(unreadable)?).split(b'\n')) {
                let line = line.map_err(unreadable)?;
                if line.trim_ascii().is_empty() {
                    continue;
                }
                let place = format!("{}:{number}", path.display());
                let entry =
                    ResultLine::parse(&line).map_err(|cause| CommandError::Other(format!("{place}: {cause}")))?;
                if checks.admit(&entry, file, &place) {
                    totals.add(&entry);
                }
            }
        }
        let summary = totals.finish()?;
        if self.json {
            console::show_json(&summary.figures())?;
        } else {
            console::show(&summary.view(summary.seconds))?;
        }
        checks.warnings().iter().for_each(|warning| console::tell(&report::warning(warning)));
        Ok(Status::Done)
    }
}

/// Notices files that do not belong together, or are not final.
#[derive(Default)]
struct Checks {
    /// The file in which each snippet, by a hash of its id and code, was first seen.
    seen: HashMap<u128, usize>,
    repeats: usize,
    provisional: usize,
    settings: Option<MadeWith>,
    mixture: Option<String>,
}

impl Checks {
    /// Whether the entry is to be counted: a shard that is given twice counts once.
    fn admit(&mut self, entry: &ResultLine, file: usize, place: &str) -> bool {
        if let (Some(report), None) = (entry.report(), &self.mixture) {
            let difference =
                self.settings.get_or_insert_with(|| report.made_with.clone()).difference(&report.made_with);
            self.mixture = difference.map(|(name, [first, own])| {
                format!("the results were made with different settings: {name} is {own} at {place}, and {first} before")
            });
        }
        let snippet = [entry.id(), "\0", entry.report().map_or("", |report| &report.source)].concat();
        let is_repeat = *self.seen.entry(xxhash_rust::xxh3::xxh3_128(snippet.as_bytes())).or_insert(file) != file;
        self.repeats += usize::from(is_repeat);
        self.provisional += usize::from(entry.is_provisional() && !is_repeat);
        !is_repeat
    }

    fn warnings(self) -> Vec<String> {
        let repeats = format!("results left out because an earlier file has the same snippet: {}", self.repeats);
        let provisional =
            format!("results that ran out of time or failed, which --resume makes again: {}", self.provisional);
        let counted = [(self.repeats, repeats), (self.provisional, provisional)].into_iter().filter(|it| it.0 > 0);
        self.mixture.into_iter().chain(counted.map(|(_, warning)| warning)).collect()
    }
}
