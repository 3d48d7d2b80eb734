//! One thing to tell a reviewer, as plain data.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::report::text::{clip, escape};
use crate::schema::{Rejection, Stop};
use crate::snippet::{self, Format};

/// A value in a message may be of any size, and GitHub drops what is past 4,096 characters.
const MAX_LINE: usize = 600;

pub const NOT_CHECKED: Rule = Rule::new("not-checked", Role::Gap, "A file or a definition could not be checked");
const STOPPED: Rule = Rule::new("stopped", Role::Gap, "The time ran out, or the search was interrupted");
const OUT_OF_FUEL: Rule = Rule::new("out-of-fuel", Role::Remark, "A search used up its fuel before it was done");
const NOTE: Rule = Rule::new("note", Role::Remark, "A remark on the input or its libraries");

pub struct Diagnostic {
    pub rule: Rule,
    pub level: Level,
    /// An id as the result has it, until the command makes it a path from the repository's root.
    pub file: Option<PathBuf>,
    pub region: Option<Region>,
    /// Its only control characters are the breaks between its lines.
    pub message: String,
    /// What tells it from others of its rule in its file, and stays the same when lines move.
    pub identity: String,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Rule {
    pub id: Cow<'static, str>,
    pub role: Role,
    pub description: Cow<'static, str>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// It is about the code.
    Finding,
    /// Some of the work was not done, so that the lack of a finding says nothing.
    Gap,
    /// It is about the search.
    Remark,
}

#[derive(Clone, Copy)]
pub enum Level {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Copy)]
pub struct Region {
    pub line: u32,
    pub end_line: u32,
    /// The first, and the one after the last. They count characters from 1.
    pub columns: Option<(u32, u32)>,
}

impl Rule {
    pub const fn new(id: &'static str, role: Role, description: &'static str) -> Self {
        Self { id: Cow::Borrowed(id), role, description: Cow::Borrowed(description) }
    }
}

impl Region {
    /// Line 0 is none.
    pub fn line(line: u32) -> Option<Self> {
        (line > 0).then_some(Self { line, end_line: line, columns: None })
    }
}

impl Diagnostic {
    pub fn new(rule: Rule, level: Level, lines: impl IntoIterator<Item = String>) -> Self {
        let message = Vec::from_iter(lines.into_iter().map(|line| clip(&escape(&line), MAX_LINE))).join("\n");
        Self { rule, level, file: None, region: None, message, identity: String::new() }
    }

    /// `id` is `FILE` or `FILE::NAME`.
    pub fn at(self, id: impl AsRef<Path>, region: Option<Region>) -> Self {
        // The lines of a notebook's code are not those of its file.
        let has_lines = Format::of(snippet::split(id.as_ref()).0) != Some(Format::Notebook);
        Self { file: Some(id.as_ref().to_owned()), region: region.filter(|_| has_lines), ..self }
    }

    pub fn known_by(self, parts: &[&str]) -> Self {
        Self { identity: parts.join("\0"), ..self }
    }

    pub fn not_checked(Rejection { id, error, .. }: &Rejection) -> Self {
        let lead = if error.kind == "syntax" { "not valid Python: " } else { "" };
        Self::new(NOT_CHECKED, Level::Error, [format!("{id} was not checked: {lead}{}", error.message)])
            .at(id, error.line.and_then(Region::line))
            .known_by(&[name_in(id), &error.kind])
    }

    /// That a search was cut short.
    pub fn stopped(stop: Stop) -> Self {
        Self::new(if stop.is_untimely() { STOPPED } else { OUT_OF_FUEL }, Level::Warning, [stop.note()])
    }
}

/// What a result says of its search as a whole.
pub fn remarks(notes: impl IntoIterator<Item = String>, stop: Option<Stop>) -> impl Iterator<Item = Diagnostic> {
    let others = notes.into_iter().filter(move |note| stop.is_none_or(|it| it.note() != *note));
    stop.map(Diagnostic::stopped).into_iter().chain(others.map(|note| Diagnostic::new(NOTE, Level::Note, [note])))
}

/// The `NAME` of `FILE::NAME`. The rest depends on the working folder.
pub fn name_in(id: &str) -> &str {
    snippet::split(Path::new(id)).1.unwrap_or_default()
}
