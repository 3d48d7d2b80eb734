//! What stands in the way of a line: something that is missing, or a value that may be the wrong one.
//!
//! Both the questions and the actions that an agent is offered come from here.

use std::cmp::Reverse;

use super::window::code_at;
use super::{Scene, progress};
use crate::analysis::{EntryPoint, Root};
use crate::python::{self, Literal};
use crate::search::Trial;
use crate::trace::Failure;
use crate::values::{self, Contact, Filled, OpenEnd};

/// How many values of a context are looked into. One with more is mostly a table.
const MOST_SUSPECTS: usize = 200;

pub enum Missing {
    /// This statement, for a name that the standard library has.
    Import(String),
    /// Any of these, the nearest first.
    Value(Vec<OpenEnd>),
}

impl Scene<'_, '_> {
    /// Whether the environment agent has anything to do.
    pub(super) fn lacks_world(&self, trial: &Trial) -> bool {
        trial.accident().is_some_and(|it| it.unsupported || it.is("ImportError") || self.missing_world(it).is_some())
    }

    /// The import or the value whose absence the trial's error reports.
    pub(super) fn missing(&self, trial: &Trial) -> Option<Missing> {
        let failure = trial.accident()?;
        if let Some(end) = self.missing_world(failure) {
            return Some(Missing::Value(vec![end]));
        }
        let (line, name) = (progress::line_of(self.state, failure)?, failure.subject.as_deref().unwrap_or_default());
        let root = Root::Name(name.to_owned());
        let facts = self.ends.facts();
        if let Some((_, real)) = facts.links.iter().find(|(linked, _)| failure.kind == "NameError" && *linked == root) {
            return Some(Missing::Import(values::real_name(facts, name, real).to_string()));
        }
        let code = code_at(self.state, line);
        let explains = |end: &OpenEnd| match (failure.kind.as_str(), &end.root) {
            ("NameError", own) => *own == root,
            ("ModuleNotFoundError", Root::Module(_)) => format!("{}.", end.path).starts_with(&format!("{name}.")),
            (_, Root::Patch(function)) if failure.unsupported => code.contains(python::last_name(function)),
            ("AttributeError" | "ImportError" | "KeyError", _) => end.passes(name),
            // `make = 'a'`, where the snippet goes on to `make().size`
            ("TypeError", _) => end.is_cut_off_in(&trial.context),
            _ => false,
        };
        let slots = trial.context.slots();
        let is_open = |end: &OpenEnd| !slots.iter().any(|slot| slot.path == end.path);
        let mut open: Vec<OpenEnd> = self.ends.outermost().filter(|it| explains(it) && is_open(it)).cloned().collect();
        open.sort_by_key(|end| end.line.abs_diff(line));
        if open.is_empty() && failure.kind == "NameError" {
            open.push(self.ends.unknown(name));
        }
        (!open.is_empty()).then_some(Missing::Value(open))
    }

    fn missing_world(&self, failure: &Failure) -> Option<OpenEnd> {
        let code = code_at(self.state, progress::line_of(self.state, failure)?);
        match failure.kind.as_str() {
            "FileNotFoundError" => Some(self.ends.file(failure.subject.as_ref()?)),
            "EOFError" => Some(self.ends.stdin()),
            "IndexError" | "ValueError" if code.contains("argv") => Some(self.ends.arguments()),
            "KeyError" if code.contains("environ[") => {
                Some(self.ends.variable(&Literal::parse(failure.subject.as_ref()?)?))
            }
            _ => None,
        }
    }

    /// The values of a trial that may bear on these statements, nearest first, each with its distance.
    pub(super) fn suspects(&self, trial: &Trial, statements: &[u32]) -> Vec<(Filled, usize)> {
        let outline = &self.state.outline;
        let relevance: Vec<_> = statements.iter().map(|&line| self.state.relevance(line)).collect();
        let distance = |Filled { end, .. }: &Filled| {
            let lines =
                self.ends.lines(end).into_iter().filter(|(line, _)| statements.contains(&outline.start_of(*line)));
            let by_name = || relevance.iter().filter_map(|words| words.get(end.name())).min().map(|far| far + 2);
            lines.map(|(_, contact)| usize::from(contact == Contact::Derived)).min().or_else(by_name)
        };
        let filled = self
            .ends
            .filled_in(&trial.context, &trial.trace.covered)
            .into_iter()
            .filter(Filled::is_replaceable)
            .take(MOST_SUSPECTS);
        let mut found: Vec<_> = filled.filter_map(|it| distance(&it).map(|distance| (it, distance))).collect();
        found.sort_by_key(|(it, distance)| (*distance, Reverse(it.end.is_inner)));
        found
    }

    /// The function that a line is the first of, if a driver may call that.
    pub(super) fn uncalled(&self, line: u32) -> Option<&EntryPoint> {
        let header = code_at(self.state, self.state.outline.before(line)?);
        let is_first = self.settings.driver && header.trim_start_matches("async ").starts_with("def ");
        self.ends.facts().entry_points.iter().find(|it| is_first && it.lines.contains(&line))
    }

    /// The statements in which an error arose, from the outermost call in.
    pub(super) fn failing_statements(&self, failure: &Failure) -> Vec<u32> {
        failure.positions().map(|at| self.state.outline.start_of(at.line)).collect()
    }
}
