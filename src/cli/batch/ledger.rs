//! Puts results in input order and keeps them safe, and takes up a batch that was interrupted.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use xxhash_rust::xxh3::xxh3_64;

use super::backlog::{Backlog, Finished, journal_of};
use super::record::Record;
use crate::cli::error::CommandError;
use crate::cli::output::{Output, PipeState, has_contents};
use crate::cli::totals::Totals;
use crate::cli::trajectory::Trajectory;
use crate::schema::{MadeWith, ResultLine};

/// The files that a batch writes, and those that it must not.
pub struct Files<'a> {
    pub output: &'a Path,
    pub trajectory: Option<&'a Path>,
    pub inputs: &'a [PathBuf],
}

pub struct Ledger {
    output: Output,
    trajectory: Trajectory,
    backlog: Backlog,
    pub totals: Totals,
    /// How many results are in the output.
    pub written: usize,
    /// How many records of the input have been read. An earlier result is not written until its record has been.
    read: usize,
}

/// The results of an earlier batch by their places in the input, as much of each as tells what it was for.
#[derive(Default)]
pub struct Earlier(BTreeMap<usize, Fingerprint>);

struct Fingerprint {
    id: String,
    /// An error record has none.
    source: Option<u64>,
}

impl Files<'_> {
    fn all_but_the_trajectory(&self) -> Vec<PathBuf> {
        [self.inputs, &[self.output.to_owned()]].concat()
    }
}

impl Ledger {
    pub fn create(files: &Files, overwrite: bool, totals: Totals) -> Result<Self, CommandError> {
        let output = Output::open(files.output, overwrite, files.inputs)?;
        if let Some(journal) = output.resumable().map(journal_of).filter(|journal| !overwrite && has_contents(journal))
        {
            let advice = "pass --resume to use them, or --overwrite to discard them";
            return Err(CommandError::Other(format!("{} holds earlier results; {advice}", journal.display())));
        }
        let trajectory = Trajectory::open(files.trajectory, overwrite, &files.all_but_the_trajectory())?;
        Ok(Self { backlog: Backlog::new(output.resumable())?, output, trajectory, totals, written: 0, read: 0 })
    }

    /// Fails unless all that is there was made as `made_with` says.
    pub fn resume(files: &Files, made_with: &MadeWith, mut totals: Totals) -> Result<(Self, Earlier), CommandError> {
        let mut earlier = Earlier::default();
        let output = Output::reopen(files.output, files.inputs, |line| {
            totals.add(&earlier.add(earlier.0.len(), line, made_with)?);
            Ok(true)
        })?;
        let written = earlier.0.len();
        let done: HashSet<&str> = earlier.0.values().map(|result| result.id.as_str()).collect();
        let trajectory = Trajectory::reopen(files.trajectory, &files.all_but_the_trajectory(), |id| done.contains(id))?;
        let backlog = Backlog::recover(files.output, written, |waiting| {
            earlier.add(waiting.position, waiting.line.as_bytes(), made_with).map(drop)
        })?;
        Ok((Self { output, trajectory, backlog, totals, written, read: 0 }, earlier))
    }

    pub fn resumable(&self) -> Option<&Path> {
        self.output.resumable()
    }

    /// Writes a result if all before it are written, and otherwise keeps it until they are.
    pub fn add(&mut self, finished: Finished, bar: &ProgressBar) -> Result<PipeState, CommandError> {
        if finished.position > self.written {
            return self.backlog.add(finished).map(|()| PipeState::Open);
        }
        if self.write(&finished, bar)? == PipeState::Closed { Ok(PipeState::Closed) } else { self.catch_up(bar) }
    }

    /// Notes that the record at this position has been read, and agrees with any earlier result.
    pub fn reach(&mut self, position: usize, bar: &ProgressBar) -> Result<PipeState, CommandError> {
        self.read = position + 1;
        self.catch_up(bar)
    }

    /// Writes the waiting results whose turn has come.
    fn catch_up(&mut self, bar: &ProgressBar) -> Result<PipeState, CommandError> {
        while self.written < self.read
            && let Some(next) = self.backlog.take(self.written)?
        {
            if self.write(&next, bar)? == PipeState::Closed {
                return Ok(PipeState::Closed);
            }
        }
        self.backlog.tidy().map(|()| PipeState::Open)
    }

    fn write(&mut self, finished: &Finished, bar: &ProgressBar) -> Result<PipeState, CommandError> {
        let line = finished.line.as_bytes();
        self.trajectory.add(&finished.turns, bar)?;
        let reader = self.output.write(line, bar)?;
        self.totals.add(
            &ResultLine::parse(line).map_err(|error| CommandError::Other(format!("a result is damaged: {error}")))?,
        );
        self.written += 1;
        bar.set_position(self.written as u64);
        Ok(reader)
    }
}

impl Earlier {
    fn add(&mut self, position: usize, line: &[u8], made_with: &MadeWith) -> Result<ResultLine, String> {
        let entry = ResultLine::parse(line).map_err(|error| error.to_string())?;
        if let Some((name, [then, now])) = entry.report().and_then(|report| report.made_with.difference(made_with)) {
            return Err(format!("it was made with other settings: {name} was {then}, and is now {now}"));
        }
        let source =
            entry.report().map(|report| xxh3_64(report.original.as_ref().unwrap_or(&report.source).as_bytes()));
        self.0.insert(position, Fingerprint { id: entry.id().to_owned(), source });
        Ok(entry)
    }

    /// Whether the record at this place in the input has its result already. It is an error if another's is there.
    pub fn covers(&mut self, position: usize, record: &Record) -> Result<bool, CommandError> {
        let Some(Fingerprint { id, source }) = self.0.remove(&position) else { return Ok(false) };
        let is_same = |hash| record.snippet.as_ref().is_ok_and(|snippet| xxh3_64(snippet.source.as_bytes()) == hash);
        let cause = match source {
            _ if id != record.id => {
                format!("result {} is for {id:?}, where the input has {:?}", position + 1, record.id)
            }
            Some(hash) if !is_same(hash) => format!("the code of {id:?} has changed since its result was made"),
            _ => return Ok(true),
        };
        Err(CommandError::Other(format!("cannot resume: {cause}")))
    }

    /// Fails if a result is left over when the input has ended.
    pub fn check_used_up(&self) -> Result<(), CommandError> {
        let Some(Fingerprint { id, .. }) = self.0.values().next() else { return Ok(()) };
        Err(CommandError::Other(format!("cannot resume: there is a result for {id:?}, and the input ends before it")))
    }
}
