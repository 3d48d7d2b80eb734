//! Turns what a user has into the text that runs. Whatever is done to it, each line keeps its number.
//!
//! Reading decodes the bytes and takes the code out of a document, a diff or a transcript. [`Snippet::narrowed`]
//! narrows that to a part. [`Snippet::settle`] then repairs what CPython refuses, so code that is valid as it stands is
//! never altered.

mod automagics;
mod diff;
mod documents;
mod encoding;
mod lookalikes;
mod nesting;
mod reader;
mod repairs;
mod scan;
mod select;
mod shown_errors;
#[cfg(test)]
mod tests;
mod traceback;
mod transcript;
mod unusable;

use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::sync::Arc;

use regex::Regex;

pub use encoding::decoded;
pub use reader::{Format, SnippetReader};
pub use repairs::{Complaint, Extent};
pub use select::{Selection, split};
pub use unusable::Unusable;

/// Stands where Python needs a body and there is none. A bare string is not a statement, so it counts for nothing.
const NO_BODY: &str = "\"...\"";

/// Text that may be Python: only CPython can say whether it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snippet {
    /// Its lines are those of the user's file, and every line break is `\n`.
    pub source: String,
    /// The lines that a fragment lacks at its start, such as the `try` before an `except`.
    pub opening: String,
    /// The lines whose coverage is wanted, if not all are. The others only serve them.
    pub focus: Option<Vec<RangeInclusive<u32>>>,
    /// The whole file, if this is a selection from one.
    file: Option<Arc<str>>,
    /// Whether it has been left [without the functions](Self::alone) that it calls.
    is_alone: bool,
    /// The blocks of a document that were taken for Python though nothing marks them as that.
    guessed: Vec<Range<u32>>,
    /// Where it was read from, if that is a file of the host's.
    pub path: Option<PathBuf>,
    /// How all this differs from the input.
    pub notes: Vec<String>,
}

impl Snippet {
    /// Takes the text just as it is.
    pub fn verbatim(source: impl Into<String>) -> Self {
        Self {
            source: source.into(),
            opening: String::new(),
            focus: None,
            file: None,
            is_alone: false,
            guessed: Vec::new(),
            path: None,
            notes: Vec::new(),
        }
    }

    /// All the code in sight: the file that this was selected from, or else the snippet itself.
    pub fn file(&self) -> &str {
        self.file.as_deref().unwrap_or(&self.source)
    }

    /// The lines of its file that were not selected.
    pub fn unselected(&self) -> impl Iterator<Item = &str> {
        (1..).zip(self.file().lines()).filter(|(line, _)| !self.counts(line + self.offset())).map(|(_, text)| text)
    }

    /// Where a line of the program is in the user's file. One of the opening is taken for the first.
    pub fn users_line(&self, line: u32) -> u32 {
        line.saturating_sub(self.offset()).max(1)
    }

    /// The text that runs.
    pub fn program(&self) -> String {
        format!("{}{}", self.opening, self.source)
    }

    /// The same, for a run whose lines are not renumbered: the opening takes the place of blank lines, if it can.
    pub fn script(&self) -> String {
        let blank = "\n".repeat(self.offset() as usize);
        format!("{}{}", self.opening, self.source.strip_prefix(&blank).unwrap_or(&self.source))
    }

    /// How far a line of the program is below the same line of the user's file.
    pub fn offset(&self) -> u32 {
        self.opening.lines().count() as u32
    }

    /// Whether the coverage of this line of the program is wanted.
    pub fn counts(&self, line: u32) -> bool {
        let line = line.saturating_sub(self.offset());
        line > 0 && self.focus.as_ref().is_none_or(|focus| focus.iter().any(|lines| lines.contains(&line)))
    }

    /// The text of a line of the user's file, counting from 1.
    pub fn line(&self, number: u32) -> Option<&str> {
        self.source.lines().nth(number.checked_sub(1)? as usize)
    }

    /// The snippet with another source, if it is another, and a note of why.
    fn changed(&self, source: String, note: impl Into<String>) -> Option<Self> {
        (source != self.source).then(|| Self { source, ..self.clone() }.noting(note))
    }

    fn noting(mut self, note: impl Into<String>) -> Self {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
        self
    }

    /// With a note that ends by naming these lines, if there are any.
    fn noting_lines(self, start: &str, lines: &[u32]) -> Self {
        if lines.is_empty() { self } else { self.noting(format!("{start} {}", name_lines(lines))) }
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("valid")
}

/// "line 3", or "lines 3, 5, 8 and 2 more".
fn name_lines(lines: &[u32]) -> String {
    let list = |lines: &[u32]| lines.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
    match lines {
        [only] => format!("line {only}"),
        _ if lines.len() > 6 => format!("lines {} and {} more", list(&lines[..5]), lines.len() - 5),
        _ => format!("lines {}", list(lines)),
    }
}
