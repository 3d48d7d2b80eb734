//! Results that are finished, and wait for a slower one before them.
//!
//! Beside an output file they wait in a journal, `NAME.ahead`, so that a kill loses none. It is gone when the batch is.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cli::console;
use crate::cli::error::CommandError;
use crate::cli::output::unwritable;
use crate::schema::{self, ResultLine};

/// The result for one place in the input, ready to be written.
#[derive(Serialize, Deserialize)]
pub struct Finished {
    schema: u32,
    pub position: usize,
    pub line: String,
    /// Its part of the trajectory.
    pub turns: Vec<Value>,
}

impl Finished {
    pub fn new(position: usize, mut entry: ResultLine) -> Result<Self, CommandError> {
        let turns = match &mut entry {
            ResultLine::Report(report) => std::mem::take(&mut report.trajectory),
            ResultLine::Rejection(_) => Vec::new(),
        };
        // `--resume` makes such a result again, with turns of its own.
        let turns = if entry.is_provisional() { Vec::new() } else { turns };
        let line = String::from_utf8(console::json_line(&entry)?).expect("JSON is UTF-8");
        Ok(Self { turns, ..Self::without_turns(position, line) })
    }

    pub fn without_turns(position: usize, line: String) -> Self {
        Self { schema: schema::VERSION, position, line, turns: Vec::new() }
    }
}

pub enum Backlog {
    /// For a stream, which cannot be resumed.
    InMemory(BTreeMap<usize, Finished>),
    Journal(Journal),
}

pub struct Journal {
    path: PathBuf,
    /// Made when a result first has to wait.
    file: Option<File>,
    /// Where in the file each waiting result is.
    places: BTreeMap<usize, Range<u64>>,
    length: u64,
}

pub fn journal_of(output: &Path) -> PathBuf {
    let mut name = OsString::from(output);
    name.push(".ahead");
    name.into()
}

impl Backlog {
    /// An empty backlog for this output file, or for a stream.
    pub fn new(output: Option<&Path>) -> Result<Self, CommandError> {
        let Some(output) = output else { return Ok(Self::InMemory(BTreeMap::new())) };
        let mut journal = Journal::empty(output);
        journal.remove().map_err(|error| unwritable(&journal.path, &error))?;
        Ok(Self::Journal(journal))
    }

    /// What an interrupted batch left waiting, from position `first` on. `accept` says whether to keep each.
    pub fn recover(
        output: &Path,
        first: usize,
        mut accept: impl FnMut(&Finished) -> Result<bool, String>,
    ) -> Result<Self, CommandError> {
        let mut journal = Journal::empty(output);
        let name = journal.path.display().to_string();
        let unreadable = |error| CommandError::io(&format!("read {name}"), &error);
        if journal.path.exists() {
            for line in BufReader::new(File::open(&journal.path).map_err(unreadable)?).split(b'\n') {
                let line = line.map_err(unreadable)?;
                // Whatever was cut short is only searched again.
                let Ok(finished) = serde_json::from_slice::<Finished>(&line) else { break };
                let place = journal.length..journal.length + line.len() as u64;
                journal.length = place.end + 1;
                let refusal = |cause| CommandError::Other(format!("cannot resume: {name}: {cause}"));
                if finished.position >= first && accept(&finished).map_err(refusal)? {
                    journal.places.insert(finished.position, place);
                }
            }
        }
        Ok(Self::Journal(journal))
    }

    pub fn add(&mut self, finished: Finished) -> Result<(), CommandError> {
        match self {
            Self::InMemory(waiting) => _ = waiting.insert(finished.position, finished),
            Self::Journal(journal) => {
                let line = console::json_line(&finished)?;
                journal.append(finished.position, &line).map_err(|error| unwritable(&journal.path, &error))?;
            }
        }
        Ok(())
    }

    /// A journal keeps its copy until [`Self::tidy`].
    pub fn take(&mut self, position: usize) -> Result<Option<Finished>, CommandError> {
        match self {
            Self::InMemory(waiting) => Ok(waiting.remove(&position)),
            Self::Journal(journal) => {
                let read = journal.places.remove(&position).map(|place| journal.read(place)).transpose();
                read.map_err(|error| CommandError::io(&format!("read {}", journal.path.display()), &error))
            }
        }
    }

    /// Says that all that was taken has been written.
    pub fn tidy(&mut self) -> Result<(), CommandError> {
        match self {
            Self::Journal(journal) if journal.places.is_empty() => {
                journal.remove().map_err(|error| unwritable(&journal.path, &error))
            }
            _ => Ok(()),
        }
    }
}

impl Journal {
    fn empty(output: &Path) -> Self {
        Self { path: journal_of(output), file: None, places: BTreeMap::new(), length: 0 }
    }

    fn file(&mut self) -> io::Result<&mut File> {
        let open = || File::options().read(true).write(true).create(true).truncate(false).open(&self.path);
        let file = self.file.take().map_or_else(open, Ok)?;
        Ok(self.file.insert(file))
    }

    fn append(&mut self, position: usize, line: &[u8]) -> io::Result<()> {
        // The line break before it is written again, in case that was all that a kill cut off.
        let (start, lead): (_, &[u8]) = self.length.checked_sub(1).map_or((0, b""), |last| (last, b"\n"));
        let file = self.file()?;
        file.set_len(start)?;
        file.seek(SeekFrom::Start(start))?;
        file.write_all(&[lead, line].concat())?;
        let end = self.length + line.len() as u64;
        self.places.insert(position, self.length..end - 1);
        self.length = end;
        Ok(())
    }

    fn read(&mut self, place: Range<u64>) -> io::Result<Finished> {
        let file = self.file()?;
        file.seek(SeekFrom::Start(place.start))?;
        Ok(serde_json::from_reader(BufReader::new(file.take(place.end - place.start)))?)
    }

    fn remove(&mut self) -> io::Result<()> {
        (self.file, self.length) = (None, 0);
        fs::remove_file(&self.path).or_else(|error| if self.path.exists() { Err(error) } else { Ok(()) })
    }
}
