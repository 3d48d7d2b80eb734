//! Runs two versions of a snippet in the same contexts: those that a search finds, or those that a result has saved.

pub mod alone;
mod behaviour;
mod calls;
mod changes;
mod diff;
mod example;
mod pair;
mod replay;
mod side;
mod undefined_names;
mod variables;

use std::collections::BTreeSet;

pub use changes::{Changes, Statements};
pub use diff::diff;
pub use example::examples;
pub use replay::replay;
pub use side::Side;

use crate::schema::ThreadHazard;
use crate::search::Subject;
use crate::snippet::Snippet;

/// One side of a comparison. Inside this module lines are those of the subject, and outside it those of the user's file.
pub struct Version<'a> {
    pub id: &'a str,
    pub snippet: &'a Snippet,
    /// The module of the project that it is from.
    pub module: Option<&'a str>,
    /// The snippet's program.
    pub subject: Subject<'a>,
}

impl Version<'_> {
    fn users_lines(&self, lines: &BTreeSet<u32>) -> Vec<u32> {
        lines.iter().filter_map(|line| line.checked_sub(self.snippet.offset()).filter(|&line| line > 0)).collect()
    }

    fn describe(&self, hazard: ThreadHazard) -> String {
        let line = hazard.line.map(|line| self.snippet.users_line(line));
        format!("in {}, {}", self.id, ThreadHazard { line, ..hazard })
    }
}
