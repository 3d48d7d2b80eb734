//! Repairs for text that CPython refuses. Each is made only in answer to a complaint, and leaves a note.

mod characters;
mod fragments;
mod indentation;
mod magics;
mod python2;

pub(super) use indentation::dedented;

use super::Snippet;
use super::scan::Scan;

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

const PASTES: [Repair; 7] = [
    characters::spaces,
    characters::quotes,
    magics::remove,
    indentation::tabs,
    indentation::whole,
    indentation::all_but_the_first_line,
    python2::modernise,
];

const PARTS: [Repair; 5] =
    [fragments::open, fragments::fill_blocks, fragments::close, fragments::enclose_in_loop, fragments::nonlocals];

impl Snippet {
    /// Repairs the snippet until `compile` accepts its program. Gives what that made of it, or else the complaint
    /// that no repair answers, by the line of the user's file.
    pub fn settle<T, E>(
        &mut self,
        extent: Extent,
        mut compile: impl FnMut(&str) -> Result<Result<T, Complaint>, E>,
    ) -> Result<Result<T, Complaint>, E> {
        let repairs = PASTES.iter().chain(PARTS.iter().filter(|_| extent == Extent::Part));
        let mut rounds = 0..MAX_ROUNDS;
        loop {
            let mut complaint = match compile(&self.program())? {
                Ok(compiled) => return Ok(Ok(compiled)),
                Err(complaint) => complaint,
            };
            complaint.line = complaint.line.map(|line| self.users_line(line));
            let case = Case { snippet: self, scan: Scan::new(&self.source), complaint: &complaint };
            match rounds.next().and_then(|_| repairs.clone().find_map(|repair| repair(&case))) {
                Some(repaired) => *self = repaired,
                None => return Ok(Err(complaint)),
            }
        }
    }
}

impl Case<'_> {
    fn says(&self, words: &str) -> bool {
        self.complaint.message.contains(words)
    }
}
