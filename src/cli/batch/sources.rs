//! Turns a batch's arguments into a stream of records, reading each only when it is asked for.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::iter;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use super::lines::Lines;
use crate::cli::failure::Failure;
use crate::cli::input::{STDIN_ID, is_dash};
use crate::snippet::{Snippet, Unusable};

/// One item of a batch. Each gives one line of output, usable or not.
pub struct Record {
    pub id: String,
    pub snippet: Result<Snippet, Unusable>,
}

/// One argument.
pub enum Source {
    Stdin,
    JsonLines(PathBuf),
    Python(PathBuf),
    Folder(PathBuf),
}

impl Source {
    /// A missing Python file is one bad record. Anything else that is missing stands for any number of them, and
    /// stops the batch before it starts.
    pub fn at(path: &Path) -> Result<Self, Failure> {
        if is_dash(path) {
            Ok(Self::Stdin)
        } else if path.is_dir() {
            Ok(Self::Folder(path.to_owned()))
        } else if is_python(path) {
            Ok(Self::Python(path.to_owned()))
        } else if let Err(error) = fs::metadata(path) {
            Err(Failure::Other(format!("{}: {}", path.display(), Unusable::from(error))))
        } else {
            Ok(Self::JsonLines(path.to_owned()))
        }
    }

    pub fn records(&self) -> Box<dyn Iterator<Item = Record> + '_> {
        match self {
            Self::Stdin => Box::new(Lines::new(STDIN_ID.to_owned(), io::stdin().lock())),
            Self::JsonLines(path) => match File::open(path) {
                Ok(file) => Box::new(Lines::new(path.display().to_string(), BufReader::new(file))),
                Err(error) => Box::new(iter::once(record(path, Err(error.into())))),
            },
            Self::Python(path) => Box::new(iter::once(record(path, Snippet::open(path)))),
            Self::Folder(folder) => Box::new(python_files(folder).map(|entry| match entry {
                Ok(file) => record(file.path(), Snippet::open(file.path())),
                Err(error) => record(folder, Err(Unusable::Unreadable(io::Error::other(error)))),
            })),
        }
    }

    /// How many records there are, unless counting would use them up.
    pub fn count(&self) -> Option<u64> {
        match self {
            Self::Python(_) => Some(1),
            Self::Folder(folder) => Some(python_files(folder).count() as u64),
            Self::JsonLines(path) if path.is_file() => Some(self.records().count() as u64),
            Self::JsonLines(_) | Self::Stdin => None,
        }
    }
}

fn record(path: &Path, snippet: Result<Snippet, Unusable>) -> Record {
    Record { id: path.display().to_string(), snippet }
}

fn is_python(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "py")
}

/// In order of name, without what is hidden or ignored. Only ignore files inside the folder count, so that a copy of
/// it gives the same records anywhere.
fn python_files(folder: &Path) -> impl Iterator<Item = Result<DirEntry, ignore::Error>> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).git_ignore(true).require_git(false).sort_by_file_name(Ord::cmp);
    walk.build().filter(|entry| entry.as_ref().map_or(true, |entry| is_python(entry.path()) && entry.path().is_file()))
}
