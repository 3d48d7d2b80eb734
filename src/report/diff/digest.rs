//! What a reviewer is told: an entry for each definition, those that need attention first.

use indexmap::IndexSet;

use super::phrase::Phrase;
use super::{contrast, doubts};
use crate::report::phrases::count;
use crate::report::text::clip;
use crate::schema::{Added, ChangeSet, Comparison, Fault, Moved, Rejection, Removed, STOPPED, User, Verdict};

/// So many examples of differences are shown for one definition.
const MAX_EXAMPLES: usize = 3;
/// So many names are shown in one list.
const MAX_LISTED: usize = 5;
const MAX_MESSAGE: usize = 200;

pub struct Digest {
    pub verdict: Verdict,
    pub entries: Vec<Entry>,
    /// What follows the verdict.
    pub summary: Phrase,
}

pub struct Entry {
    pub label: Label,
    pub subject: Phrase,
    pub remarks: Vec<Phrase>,
}

/// In the order in which entries are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    Different,
    Inconclusive,
    NoDifference,
    Added,
    Removed,
    Moved,
    Unaffected,
    Tests,
    NotCompared,
}

impl Label {
    pub fn words(self) -> &'static str {
        match self {
            Self::Different => "different",
            Self::Inconclusive => "inconclusive",
            Self::NoDifference => "no difference",
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Moved => "moved",
            Self::Unaffected => "nothing to run",
            Self::Tests => "tests, not run",
            Self::NotCompared => "not Python",
        }
    }

    fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Different => Self::Different,
            Verdict::Inconclusive => Self::Inconclusive,
            Verdict::NoDifferenceFound => Self::NoDifference,
        }
    }
}

impl Digest {
    pub fn of(all: &ChangeSet) -> Self {
        let mut entries = Vec::from_iter(all.comparisons.iter().map(|it| compared(it, Phrase::quoting(&it.new.id))));
        let (unreached, failed): (Vec<_>, Vec<_>) = all.errors.iter().partition(|it| it.error.kind == STOPPED);
        entries.extend(failed.into_iter().map(failure));
        entries.extend(all.faults.iter().map(fault));
        let unreached = listing(Label::Inconclusive, unreached.iter().map(|it| &it.id));
        let why = vec![Phrase::of("not reached in time; --max-seconds allows more")];
        entries.extend(unreached.map(|entry| Entry { remarks: why, ..entry }));

        let (tried, untried): (Vec<_>, Vec<_>) = all.added.iter().partition(|it| !it.examples.is_empty());
        entries.extend(tried.into_iter().map(added));
        entries.extend(listing(Label::Added, untried.iter().map(|it| &it.id)));
        entries.extend(all.removed.iter().filter_map(still_used));
        let unused = Vec::from_iter(all.removed.iter().filter(|it| it.verdict().is_none()));
        entries.extend(listing(Label::Removed, unused.iter().map(|it| &it.id)));
        entries.extend(all.moved.iter().map(moved));
        let files =
            [(Label::Unaffected, &all.unaffected), (Label::Tests, &all.tests), (Label::NotCompared, &all.not_compared)];
        entries.extend(files.into_iter().filter_map(|(label, paths)| listing(label, paths.iter())));
        entries.sort_by_key(|entry| entry.label);

        let tally = [
            (Verdict::Different, "different"),
            (Verdict::Inconclusive, "inconclusive"),
            (Verdict::NoDifferenceFound, "with no difference found"),
        ];
        let tally = tally.map(|(verdict, words)| (all.verdicts().filter(|it| *it == verdict).count(), words));
        let tally =
            Vec::from_iter(tally.iter().filter(|it| it.0 > 0).map(|(number, words)| format!("{number} {words}")));
        let tally = match (&tally[..], &entries[..]) {
            ([], []) => "nothing has changed".to_owned(),
            ([], _) => "no code to compare".to_owned(),
            _ => tally.join(", "),
        };
        Self {
            verdict: all.verdict,
            entries,
            summary: Phrase::of(format!("{tally} (")).quoted(&all.revision).words(")"),
        }
    }

    pub fn of_one(comparison: &Comparison) -> Self {
        let Comparison { verdict, old, new, differences, compared: contexts, .. } = comparison;
        let contexts = count(*contexts as usize, "context", "contexts");
        let summary = match verdict {
            Verdict::Different => format!(
                "{}; --details shows more",
                count(differences.len(), "distinct difference", "distinct differences")
            ),
            Verdict::Inconclusive => format!("no difference seen in {contexts}, but not all could be checked"),
            Verdict::NoDifferenceFound if old.changed.is_empty() && new.changed.is_empty() => {
                "no statement is changed".to_owned()
            }
            Verdict::NoDifferenceFound => format!("every changed line ran, and they agreed in {contexts}"),
        };
        let mut entry = compared(comparison, Phrase::quoting(&old.id).words(" → ").quoted(&new.id));
        entry.remarks.extend(old.notes.iter().filter(|note| note.contains("has its new name")).map(Phrase::quoting));
        Self { verdict: *verdict, entries: vec![entry], summary: Phrase::of(summary) }
    }
}

pub fn headline(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Different => "Different",
        Verdict::Inconclusive => "Inconclusive",
        Verdict::NoDifferenceFound => "No difference found",
    }
}

pub fn compared(comparison: &Comparison, subject: Phrase) -> Entry {
    let remarks = match comparison.verdict {
        Verdict::Different => examples(comparison).chain(comparison.undefined.iter().map(doubts::undefined)).collect(),
        Verdict::Inconclusive => doubts::of(comparison),
        Verdict::NoDifferenceFound => Vec::new(),
    };
    Entry { label: Label::of(comparison.verdict), subject, remarks }
}

/// The simplest first, and each only once.
fn examples(comparison: &Comparison) -> impl Iterator<Item = Phrase> {
    let mut differences = Vec::from_iter(&comparison.differences);
    differences.sort_by_key(|it| (it.stand_ins.len(), it.example.len() > contrast::MAX_EXAMPLE));
    let mut seen = IndexSet::new();
    let mut all = Vec::from_iter(differences.into_iter().map(contrast::of).filter(|it| seen.insert(it.plain())));
    if all.len() > MAX_EXAMPLES + 1 {
        let more = all.split_off(MAX_EXAMPLES).len();
        all.push(Phrase::of(format!("and {more} more, which --details shows")));
    }
    all.into_iter()
}

fn failure(Rejection { id, error, .. }: &Rejection) -> Entry {
    let lead = if error.kind == "syntax" { "not valid Python" } else { "not compared" };
    let line = error.line.map(|line| format!(" on line {line}")).unwrap_or_default();
    let why = Phrase::of(format!("{lead}{line}: ")).quoted(clip(&error.message, MAX_MESSAGE));
    Entry { label: Label::Inconclusive, subject: Phrase::quoting(id), remarks: vec![why] }
}

pub fn fault(Fault { id, line, name, problem }: &Fault) -> Entry {
    let why = Phrase::of(format!("line {line}: ")).quoted(name).words(format!(" {problem}"));
    Entry { label: Label::Inconclusive, subject: Phrase::quoting(id), remarks: vec![why] }
}

fn added(Added { id, examples }: &Added) -> Entry {
    let quoted = |text: &str| Phrase::quoting(clip(text, contrast::MAX_EXAMPLE));
    let remarks = examples.iter().map(|it| quoted(&it.call).words(": ").then(quoted(&it.result))).collect();
    Entry { label: Label::Added, subject: Phrase::quoting(id), remarks }
}

pub fn still_used(removed: &Removed) -> Option<Entry> {
    let verdict = removed.verdict()?;
    let user = |User { id, line }: &User| Phrase::quoting(id).words(format!(" (line {line})"));
    let by = |words: &str, users: &[User]| Phrase::of(words).then(Phrase::list(users.iter().map(user), MAX_LISTED));
    let remarks = vec![match &removed.hook {
        _ if verdict == Verdict::Different => by("is gone, but still used by ", &removed.users),
        Some(hook) => Phrase::of("is gone, and may have been called through ").quoted(hook),
        None => by("is gone, and may still be used by ", &removed.possible_users),
    }];
    Some(Entry { label: Label::of(verdict), subject: Phrase::quoting(&removed.id), remarks })
}

fn moved(Moved { old, new }: &Moved) -> Entry {
    let in_one_file = old.split_once("::").zip(new.split_once("::")).filter(|(old, new)| old.0 == new.0);
    let subject = Phrase::quoting(old).words(" → ").quoted(in_one_file.map_or(new.as_str(), |(_, new)| new.1));
    Entry { label: Label::Moved, subject, remarks: Vec::new() }
}

fn listing<'a>(label: Label, names: impl ExactSizeIterator<Item = &'a String>) -> Option<Entry> {
    (names.len() > 0).then(|| Entry {
        label,
        subject: Phrase::list(names.map(Phrase::quoting), MAX_LISTED),
        remarks: Vec::new(),
    })
}
