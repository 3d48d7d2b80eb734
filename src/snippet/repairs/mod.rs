//! Repairs for text that CPython refuses. Each is made only in answer to a complaint, and leaves a note.

mod characters;
mod elisions;
mod entities;
mod fragments;
mod futures;
mod guesses;
mod indentation;
mod magics;
mod margins;
mod python2;

pub(super) use entities::{has_entities, unescaped};
pub(super) use indentation::dedented;
pub(super) use margins::{unnumbered, without_margin_marks};

use super::scan::Scan;
use super::{Snippet, traceback, transcript};

/// Each repair deals with all faults of its kind at once, so few rounds are ever needed.
const MAX_ROUNDS: usize = 24;

/// CPython's reason for refusing a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Complaint {
    pub message: String,
    pub line: Option<u32>,
    /// In characters, from 1.
    pub column: Option<u32>,
}

/// What a text is meant to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// A whole program, to which nothing may be added.
    Whole,
    /// Any part of one.
    Part,
}

/// All that a repair has to go by. Lines are those of the user's file.
struct Case<'a> {
    snippet: &'a Snippet,
    scan: Scan<'a>,
    complaint: &'a Complaint,
}

type Repair = fn(&Case) -> Option<Snippet>;

const PASTES: [Repair; 13] = [
    entities::decode,
    |case| traceback::commented_out(case.snippet, &case.scan),
    margins::remove,
    // Its prompts may have been behind any of those.
    |case| transcript::code(case.snippet),
    characters::spaces,
    characters::quotes,
    magics::remove,
    indentation::tabs,
    indentation::whole,
    indentation::all_but_the_first_line,
    elisions::remove,
    python2::modernise,
    futures::hoist,
];

const PARTS: [Repair; 5] =
    [fragments::open, fragments::fill_blocks, fragments::close, fragments::enclose_in_loop, fragments::nonlocals];

const LAST_RESORT: Repair = guesses::withdraw;

impl Snippet {
    /// Repairs the snippet until `compile` accepts its program. Gives what that made of it, or else the complaint
    /// that no repair answers, by the line and column of the text as it was.
    pub fn settle<T, E>(
        &mut self,
        extent: Extent,
        mut compile: impl FnMut(&str) -> Result<Result<T, Complaint>, E>,
    ) -> Result<Result<T, Complaint>, E> {
        let repairs = PASTES.iter().chain(PARTS.iter().filter(|_| extent == Extent::Part)).chain([&LAST_RESORT]);
        let (mut rounds, as_read) = (0..MAX_ROUNDS, self.clone());
        loop {
            let mut complaint = match compile(&self.program())? {
                Ok(compiled) => return Ok(Ok(compiled)),
                Err(complaint) => complaint,
            };
            complaint.line = complaint.line.map(|line| self.users_line(line));
            let case = Case { snippet: self, scan: Scan::new(&self.source), complaint: &complaint };
            match rounds.next().and_then(|_| repairs.clone().find_map(|repair| repair(&case))) {
                Some(repaired) => *self = repaired.noting_lookalikes(),
                None => {
                    let texts = complaint.line.and_then(|line| self.line(line).zip(as_read.line(line)));
                    let column = complaint.column.zip(texts).and_then(|(at, (new, old))| column_before(at, new, old));
                    return Ok(Err(Complaint { column, ..complaint }));
                }
            }
        }
    }
}

/// Where a column of a repaired line was in the line as it was read, unless a repair wrote what is there.
fn column_before(column: u32, repaired: &str, as_read: &str) -> Option<u32> {
    let [repaired, as_read] = [repaired, as_read].map(|line| Vec::from_iter(line.chars()));
    let same_start = repaired.iter().zip(&as_read).take_while(|(new, old)| new == old).count();
    let same_end = repaired.iter().rev().zip(as_read.iter().rev()).take_while(|(new, old)| new == old).count();
    if column as usize > repaired.len() - same_end {
        Some((column as usize + as_read.len() - repaired.len()) as u32)
    } else {
        (column as usize <= same_start).then_some(column)
    }
}

impl Case<'_> {
    fn says(&self, words: &str) -> bool {
        self.complaint.message.contains(words)
    }
}
