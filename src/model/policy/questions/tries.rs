//! How often each thing has been asked for, so that no line uses up the budget.

use std::collections::HashMap;

/// How often one thing is asked for on account of one line.
const MOST: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    Supply,
    Repair,
    Steer,
    Vary,
}

/// For each line, the subjects of the questions that it has led to.
#[derive(Default)]
pub struct Tries(HashMap<(Purpose, u32), Vec<String>>);

impl Tries {
    pub fn of(&self, purpose: Purpose, line: u32, subject: &str) -> usize {
        self.0.get(&(purpose, line)).map_or(0, |asked| asked.iter().filter(|it| *it == subject).count())
    }

    pub fn total(&self, purpose: Purpose, line: u32) -> usize {
        self.0.get(&(purpose, line)).map_or(0, Vec::len)
    }

    /// Counts a question, and tells how often it was put before, unless that is often enough.
    pub fn count(&mut self, purpose: Purpose, line: u32, subject: &str) -> Option<usize> {
        let before = Some(self.of(purpose, line, subject)).filter(|&before| before < MOST)?;
        self.0.entry((purpose, line)).or_default().push(subject.to_owned());
        Some(before)
    }
}
