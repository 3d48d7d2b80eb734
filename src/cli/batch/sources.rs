//! Turns a batch's arguments into a stream of records, reading each only when it is asked for.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::iter;
use std::path::{Path, PathBuf};

use super::json;
use super::record::{Record, Records};
use crate::cli::error::CommandError;
use crate::cli::input::{STDIN_ID, is_dash};
use crate::engine::{self, Exclusions, Options};
use crate::python::Tree;
use crate::snippet::{self, Format, Selection, Snippet, SnippetReader, Unusable};

/// All the arguments, and how they are to be read.
pub struct Input {
    sources: Vec<Source>,
    reader: SnippetReader,
    excluded: Exclusions,
    by_function: bool,
}

/// One argument.
enum Source {
    Stdin,
    Json(PathBuf),
    /// `FILE` or `FILE::NAME`.
    Code(PathBuf),
    Folder(PathBuf),
}

impl Input {
    pub fn new(arguments: &[PathBuf], options: &Options, by_function: bool) -> Result<Self, CommandError> {
        let sources = arguments.iter().map(|path| Source::at(path)).collect::<Result<_, _>>()?;
        Ok(Self { sources, reader: options.reader(), excluded: options.excluded.clone(), by_function })
    }

    pub fn records(&self) -> impl Iterator<Item = Record> {
        self.whole_records().flat_map(|record| -> Records {
            let Some(functions) = self.splittable(&record).map(Snippet::functions) else {
                return Box::new(iter::once(record));
            };
            Box::new(functions.map(move |(name, it)| Record { id: format!("{}::{name}", record.id), snippet: Ok(it) }))
        })
    }

    /// How many records there are, unless counting would use them up.
    pub fn count(&self) -> Option<u64> {
        let can_reread = |source: &Source| match source {
            Source::Stdin => false,
            Source::Json(path) | Source::Code(path) => path.is_file() || !path.exists(),
            Source::Folder(_) => true,
        };
        let parts = |record: Record| self.splittable(&record).map_or(1, |it| it.function_lines().len() as u64);
        self.sources.iter().all(can_reread).then(|| self.whole_records().map(parts).sum())
    }

    fn whole_records(&self) -> impl Iterator<Item = Record> {
        self.sources.iter().flat_map(|source| source.records(self.reader, &self.excluded))
    }

    /// Its code, if each function of that is to be a record. Code that does not parse stays whole, to be repaired or to
    /// get its error.
    fn splittable<'r>(&self, record: &'r Record) -> Option<&'r Snippet> {
        let whole = record.snippet.as_ref().ok()?;
        (self.by_function && whole.focus.is_none() && Tree::parse(&whole.source).is_sound()).then_some(whole)
    }
}

impl Source {
    /// A missing file of code is one bad record. Anything else that is missing stands for any number of them, and
    /// stops the batch before it starts.
    fn at(path: &Path) -> Result<Self, CommandError> {
        if is_dash(path) {
            Ok(Self::Stdin)
        } else if path.is_dir() {
            Ok(Self::Folder(path.to_owned()))
        } else if Format::of(snippet::split(path).0).is_some() {
            Ok(Self::Code(path.to_owned()))
        } else if let Err(error) = fs::metadata(path) {
            Err(CommandError::Other(format!("{}: {}", path.display(), Unusable::from(error))))
        } else {
            Ok(Self::Json(path.to_owned()))
        }
    }

    fn records(&self, reader: SnippetReader, excluded: &Exclusions) -> Records<'_> {
        match self {
            Self::Stdin => json::records(STDIN_ID.to_owned(), io::stdin().lock(), reader),
            Self::Json(path) => match File::open(path) {
                Ok(file) => json::records(path.display().to_string(), BufReader::new(file), reader),
                Err(error) => Box::new(iter::once(record(path, Err(error.into())))),
            },
            Self::Code(argument) => {
                let (path, name) = snippet::split(argument);
                let selection = name.map(|name| Selection::Name(name.to_owned()));
                Box::new(iter::once(record(argument, reader.open(path).and_then(|it| it.narrowed(selection.as_ref())))))
            }
            Self::Folder(folder) => {
                let records = engine::code_files(folder, excluded).map(move |entry| match entry {
                    Ok(file) => record(&file, reader.open(&file)),
                    Err(cause) => record(folder, Err(cause)),
                });
                // Nobody asked for an empty `__init__.py` by name, so it is no error.
                Box::new(records.filter(|record| !matches!(record.snippet, Err(Unusable::Empty))))
            }
        }
    }
}

fn record(path: &Path, snippet: Result<Snippet, Unusable>) -> Record {
    Record { id: path.display().to_string(), snippet }
}
