//! What is known about a snippet so far. Policies read it; only the [`TrialRunner`](super::TrialRunner) writes it.

use std::collections::{BTreeSet, HashMap};
use std::ops::Index;
use std::sync::Arc;

use super::Subject;
use crate::analysis::{Outline, library};
use crate::context::Context;
use crate::python::{self, Installed};
use crate::schema::{OutcomeKind, PolicyKind, Stage};
use crate::trace::{Failure, Trace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TrialId(pub(super) usize);

/// A context, and what happened when the snippet ran in it.
#[derive(Clone, Debug)]
pub struct Trial {
    pub context: Context,
    pub trace: Trace,
    /// The lines of the trace whose coverage is wanted.
    pub covered: BTreeSet<u32>,
    pub author: Author,
}

/// Who gets the credit for a trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Author {
    pub stage: Stage,
    pub policy: PolicyKind,
}

pub struct SearchState<'a> {
    pub source: &'a str,
    pub outline: Outline,
    /// The real libraries that the sandbox has.
    pub installed: Arc<Installed>,
    /// Those whose coverage is wanted.
    pub statements: BTreeSet<u32>,
    pub trials: Vec<Trial>,
    /// The lines and branches that some trial has covered.
    pub covered: BTreeSet<u32>,
    pub branches: BTreeSet<(u32, bool)>,
}

impl Trial {
    /// The exception that ended it, unless the snippet meant to raise that.
    pub fn accident(&self) -> Option<&Failure> {
        self.trace.failures.iter().find(|failure| !failure.deliberate)
    }

    pub fn hit_a_limit(&self) -> bool {
        matches!(self.trace.outcome.kind, OutcomeKind::OutOfFuel | OutcomeKind::TimedOut | OutcomeKind::Crashed)
    }

    /// Greater is better: more lines, then a more ordinary end. A failure for want of something tells the least.
    pub fn merit(&self) -> (usize, bool, u8) {
        (self.covered.len(), !self.hit_a_limit(), self.accident().map_or(2, |it| (!it.is_about_absence()).into()))
    }
}

impl Index<TrialId> for SearchState<'_> {
    type Output = Trial;

    fn index(&self, id: TrialId) -> &Trial {
        &self.trials[id.0]
    }
}

impl<'a> SearchState<'a> {
    pub fn new(Subject { source, installed, .. }: Subject<'a>, statements: BTreeSet<u32>) -> Self {
        let (trials, covered, branches) = Default::default();
        let (outline, installed) = (Outline::read(source), Arc::clone(installed));
        Self { source, outline, installed, statements, trials, covered, branches }
    }

    /// Adds a trial, or puts another run of the same context in the place of the one with this id.
    pub(super) fn record(&mut self, id: TrialId, context: Context, trace: Trace, author: Author) {
        self.covered.extend(&trace.covered);
        self.branches.extend(&trace.branches);
        let trial = Trial { covered: &trace.covered & &self.statements, context, trace, author };
        match self.trials.get_mut(id.0) {
            Some(earlier) => *earlier = trial,
            None => self.trials.push(trial),
        }
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = TrialId> + use<> {
        (0..self.trials.len()).map(TrialId)
    }

    /// The earliest of the trials of most merit. The empty context is always tried, so there is one.
    pub fn best(&self) -> TrialId {
        self.ids().rev().max_by_key(|&id| self[id].merit()).unwrap_or(TrialId(0))
    }

    /// The lines that no trial has covered and one still might.
    pub fn uncovered(&self) -> BTreeSet<u32> {
        self.missing_from(&self.covered)
    }

    pub fn missing_from(&self, covered: &BTreeSet<u32>) -> BTreeSet<u32> {
        let possible = |line: &u32| self.outline.statements.get(line).is_none_or(|it| it.cut_off_by.is_none());
        self.statements.difference(covered).copied().filter(possible).collect()
    }

    /// The words that may bear on reaching a line, each with its distance: that line's and its guards', then those of
    /// the statements that share a word with them.
    pub fn relevance(&self, line: u32) -> HashMap<&str, usize> {
        let statements = &self.outline.statements;
        let after = self.outline.before(line);
        let near =
            self.outline.enclosing(line).take(2).chain(after).chain([line]).filter_map(|line| statements.get(&line));
        let mut distances: HashMap<&str, usize> =
            near.flat_map(|it| &it.words).map(|word| (word.as_str(), 0)).collect();
        for distance in 1..=2 {
            let sharing = statements
                .values()
                .filter(|it| it.words.iter().any(|word| word != "self" && distances.contains_key(word.as_str())));
            for word in sharing.flat_map(|statement| &statement.words).collect::<Vec<_>>() {
                distances.entry(word).or_insert(distance);
            }
        }
        distances
    }

    /// The words of the statements that ran in a trial, and of those that began to and raised.
    pub fn words_reached(&self, id: TrialId) -> BTreeSet<&str> {
        let (outline, trace) = (&self.outline, &self[id].trace);
        let failed = trace.failures.iter().flat_map(Failure::positions).map(|at| outline.start_of(at.line));
        let ran: BTreeSet<u32> = trace.covered.iter().copied().chain(failed).collect();
        let is_in_try =
            |line| outline.enclosing(line).any(|it| outline.statements.get(&it).is_some_and(|it| it.is_try));
        let begun = outline.statements.iter().filter(|&(&line, statement)| {
            ran.contains(&line) || (statement.after.is_some_and(|after| ran.contains(&after)) && is_in_try(line))
        });
        begun.flat_map(|(_, statement)| &statement.words).map(String::as_str).collect()
    }

    /// The names and attributes that a trial looked up, and that only its context can have supplied.
    pub fn words_needed(&self, id: TrialId) -> BTreeSet<&str> {
        let ran = self[id].trace.covered.iter().filter_map(|line| self.outline.statements.get(line));
        let is_built_in = |word: &str| library::builtin(word).is_some() || python::is_dunder(word);
        let is_foreign = |word: &&String| !self.outline.assigned.contains(*word) && !is_built_in(word);
        ran.flat_map(|statement| &statement.reads).filter(is_foreign).map(String::as_str).collect()
    }

    /// Every identifier and string of the snippet.
    pub fn words(&self) -> BTreeSet<&str> {
        self.outline.statements.values().flat_map(|statement| &statement.words).map(String::as_str).collect()
    }
}
