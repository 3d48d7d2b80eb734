//! Puts results in input order and keeps them safe, and takes up a batch that was interrupted.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use xxhash_rust::xxh3::xxh3_64;

use super::backlog::{Backlog, Finished, journal_of};
use super::record::Record;
use crate::cli::error::CommandError;
use crate::cli::output::{Output, PipeState, has_contents};
use crate::cli::progress;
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

    /// Fails unless all that is there was made as `made_with` says. A provisional result is to be made again, and those
    /// after it go back to waiting for their turn.
    pub fn resume(files: &Files, made_with: &MadeWith, mut totals: Totals) -> Result<(Self, Earlier), CommandError> {
        let (mut earlier, mut lines, mut written) = (Earlier::default(), 0, 0);
        // The ids whose turns are in the trajectory.
        let mut recorded = HashSet::new();
        let mut output = Output::reopen(files.output, files.inputs, |line| {
            if let Some(entry) = earlier.add(lines, line, made_with)? {
                recorded.insert(entry.id().to_owned());
                if written == lines {
                    totals.add(&entry);
                    written += 1;
                }
            }
            lines += 1;
            Ok(true)
        })?;
        let mut backlog = Backlog::recover(files.output, written, |waiting| {
            let entry = earlier.add(waiting.position, waiting.line.as_bytes(), made_with)?;
            recorded.extend(entry.iter().filter(|_| waiting.turns.is_empty()).map(|it| it.id().to_owned()));
            Ok(entry.is_some())
        })?;
        let trajectory =
            Trajectory::reopen(files.trajectory, &files.all_but_the_trajectory(), |id| recorded.contains(id))?;
        if written < lines {
            output.keep_only(written, |position, line| {
                let is_final = ResultLine::parse(line.as_bytes()).is_ok_and(|entry| !entry.is_provisional());
                if is_final { backlog.add(Finished::without_turns(position, line)) } else { Ok(()) }
            })?;
        }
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
        progress::return_the_cursor(bar);
        Ok(reader)
    }
}

impl Earlier {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Gives the result, unless it is only provisional.
    fn add(&mut self, position: usize, line: &[u8], made_with: &MadeWith) -> Result<Option<ResultLine>, String> {
        let entry = ResultLine::parse(line).map_err(|error| error.to_string())?;
        if let Some((name, [then, now])) = entry.report().and_then(|report| report.made_with.difference(made_with)) {
            return Err(format!("it was made with other settings: {name} was {then}, and is now {now}"));
        }
        if entry.is_provisional() {
            return Ok(None);
        }
        let source =
            entry.report().map(|report| xxh3_64(report.original.as_ref().unwrap_or(&report.source).as_bytes()));
        self.0.insert(position, Fingerprint { id: entry.id().to_owned(), source });
        Ok(Some(entry))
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
