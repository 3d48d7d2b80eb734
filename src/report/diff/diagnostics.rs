//! The entries of a digest that need attention, each at its line of the new version, for CI.

use super::digest::{self, Entry, Label};
use super::phrase::Phrase;
use crate::report::ci::{self, Diagnostic, Level, Region, Role, Rule};
use crate::schema::{ChangeSet, Comparison, Fault, Rejection, Removed, Side, Verdict};
use crate::snippet::SnippetReader;

const DIFFERENT: Rule = Rule::new("different", Role::Finding, "The new version behaves differently from the old");
const INCONCLUSIVE: Rule =
    Rule::new("inconclusive", Role::Finding, "No difference was seen, but some of the change could not be checked");
const BROKEN: Rule = Rule::new("broken", Role::Finding, "An import, a name or a call of the new revision would fail");
const REMOVED: Rule = Rule::new("removed", Role::Finding, "Something that was removed is still used, or may be");

pub fn of_comparison(comparison: &Comparison) -> Vec<Diagnostic> {
    compared(comparison).into_iter().chain(comparison.cost.stopped_by.map(Diagnostic::stopped)).collect()
}

/// `old_label` is what the ids of the old revision start with.
pub fn of_change_set(all: &ChangeSet, old_label: &str) -> Vec<Diagnostic> {
    let stop = all.comparisons.iter().filter_map(|it| it.cost.stopped_by).max();
    (all.comparisons.iter().filter_map(compared))
        .chain(all.removed.iter().flat_map(still_used))
        .chain(all.faults.iter().map(broken))
        .chain(all.errors.iter().map(|it| not_compared(it, old_label)))
        .chain(stop.map(Diagnostic::stopped))
        .collect()
}

fn compared(comparison: &Comparison) -> Option<Diagnostic> {
    let Comparison { verdict, new, differences, undefined, .. } = comparison;
    let (rule, line) = match verdict {
        Verdict::Different => (DIFFERENT, differences.iter().find_map(|it| it.new_lines.first())),
        Verdict::Inconclusive => {
            (INCONCLUSIVE, undefined.first().map(|it| &it.line).or(new.not_run.first()).or(new.one_way.first()))
        }
        Verdict::NoDifferenceFound => return None,
    };
    let line = line.or(new.changed.first()).copied().or_else(|| first_line(new));
    let entry = digest::compared(comparison, Phrase::quoting(&new.id));
    Some(told(rule, &entry).at(&new.id, line.and_then(Region::line)).known_by(&[ci::name_in(&new.id)]))
}

/// For a function that has only lost lines, or only calls what changed.
fn first_line(Side { id, source, .. }: &Side) -> Option<u32> {
    let functions = SnippetReader::default().text(source).ok()?.function_lines();
    Some(*functions.get(ci::name_in(id))?.first()?.start())
}

/// At each use, since the definition has no line any more.
fn still_used(removed: &Removed) -> Vec<Diagnostic> {
    let Some(entry) = digest::still_used(removed) else { return Vec::new() };
    let users = if removed.users.is_empty() { &removed.possible_users } else { &removed.users };
    let at =
        |id: &str, region| told(REMOVED, &entry).at(id, region).known_by(&[ci::name_in(&removed.id), ci::name_in(id)]);
    match &users[..] {
        [] => vec![at(&removed.id, None)],
        _ => users.iter().map(|user| at(&user.id, Region::line(user.line))).collect(),
    }
}

fn broken(fault: &Fault) -> Diagnostic {
    let Fault { id, line, name, .. } = fault;
    told(BROKEN, &digest::fault(fault)).at(id, Region::line(*line)).known_by(&[ci::name_in(id), name])
}

fn not_compared(rejection: &Rejection, old_label: &str) -> Diagnostic {
    let diagnostic = Diagnostic::not_checked(rejection);
    // `main::f` is in a file called `main`.
    match rejection.id.strip_prefix(&format!("{old_label}:")).filter(|rest| !rest.starts_with(':')) {
        Some(id) => diagnostic.at(id, None),
        None => diagnostic,
    }
}

fn told(rule: Rule, Entry { label, subject, remarks }: &Entry) -> Diagnostic {
    let level = if *label == Label::Different { Level::Error } else { Level::Warning };
    let heading = format!("{}: {}", label.words(), subject.plain());
    Diagnostic::new(rule, level, [heading].into_iter().chain(remarks.iter().map(Phrase::plain)))
}
