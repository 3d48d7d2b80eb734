//! From the crashes that several searches found to the findings of their file.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::crashes::Crash;
use crate::python::{Span, Tree};
use crate::schema::Finding;
use crate::snippet::Snippet;

static IGNORE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)#\s*partex:\s*ignore\b").expect("the pattern is valid"));

/// How the code was run.
#[derive(Clone)]
pub enum Setting {
    Imported,
    /// The function of this name, with what it needs of its file.
    Selected(String),
    /// The same, with stand-ins for the functions that it calls and for its project.
    Alone(String),
}

pub struct Found {
    pub crash: Crash,
    pub setting: Setting,
}

/// How many are silenced, and the others in order: one for each cause, and for each line and class.
pub fn of(found: Vec<Found>, file: &str, snippet: &Snippet) -> (usize, Vec<Finding>) {
    let mut crashes = Vec::from_iter(found.into_iter().map(|it| it.crash));
    crashes.sort_by_key(|it| (it.charge.is_doubtful, it.stand_ins.len()));
    let (mut causes, mut lines) = (HashSet::new(), HashSet::new());
    crashes.retain(|it| causes.insert(it.charge.cause) && lines.insert((it.charge.span.start.0, it.kind.clone())));
    crashes.sort_by_key(|it| it.charge.span);
    let tree = Tree::parse(&snippet.source);
    let (ignored, kept): (Vec<_>, Vec<_>) =
        crashes.into_iter().partition(|it| is_ignored(it.charge.span, &tree, snippet));
    (ignored.len(), kept.into_iter().map(|it| finding(it, file, snippet)).collect())
}

/// Whether a comment on one of the lines of the expression says so.
fn is_ignored(span: Span, tree: &Tree, snippet: &Snippet) -> bool {
    (span.start.0..=span.end.0).any(|line| {
        let marks = IGNORE.find_iter(snippet.line(line).unwrap_or_default());
        let spans = marks.map(|it| Span { start: (line, it.start() as u32), end: (line, it.end() as u32) });
        spans.filter_map(|it| tree.root().part_at(it)).any(|it| it.is("comment"))
    })
}

fn finding(crash: Crash, file: &str, snippet: &Snippet) -> Finding {
    let Span { start, end } = crash.charge.span;
    let column = |(line, bytes): (u32, u32)| {
        let before = snippet.line(line).and_then(|it| it.get(..bytes as usize));
        1 + before.map_or(bytes, |it| it.chars().count() as u32)
    };
    Finding {
        id: snippet.function_at(start.0).map_or_else(|| file.to_owned(), |name| format!("{file}::{name}")),
        file: file.to_owned(),
        line: start.0,
        column: column(start),
        end_line: end.0,
        end_column: column(end),
        type_name: crash.kind,
        message: crash.message,
        reason: crash.charge.why,
        doubtful: crash.charge.is_doubtful,
        call: crash.call,
        prefix: crash.prefix,
        driver: crash.driver,
        stand_ins: crash.stand_ins,
        effects: crash.effects,
    }
}
