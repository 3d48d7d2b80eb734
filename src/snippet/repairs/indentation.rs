//! Margins that a paste has added, and tabs mixed with spaces.

use super::Case;
use crate::snippet::Snippet;
use crate::snippet::nesting::depths;
use crate::snippet::scan::{Begins, Scan, Statement, columns};

/// The text without the margin that all its statements share.
pub fn dedented(text: &str) -> String {
    let scan = Scan::new(text);
    without_margin(&scan, shared_margin(&scan.statements()), 1)
}

pub fn whole(case: &Case) -> Option<Snippet> {
    let source = case.snippet.opening.is_empty().then(|| dedented(&case.snippet.source))?;
    case.snippet.changed(source, "removed the indentation that all lines share")
}

/// A selection that began at the first word leaves that line alone without its margin.
pub fn all_but_the_first_line(case: &Case) -> Option<Snippet> {
    let statements = case.scan.statements();
    let [first, rest @ ..] = &statements[..] else { return None };
    let margin = shared_margin(rest);
    let second_fits = first.opens_block() == (rest.first()?.margin != margin);
    let source = (case.says("indent") && first.margin.is_empty() && second_fits)
        .then(|| without_margin(&case.scan, margin, first.line + 1))?;
    case.snippet.changed(source, "removed the indentation that all lines but the first share")
}

/// Python 2 took a tab for eight columns, and most editors show four. If both make sense of the text and they disagree
/// on what is inside what, it is for the user to say.
pub fn tabs(case: &Case) -> Option<Snippet> {
    let statements = case.scan.statements();
    let has = |blank: char| statements.iter().any(|statement| statement.margin.contains(blank));
    if !(case.says("indent") && has('\t') && has(' ')) {
        return None;
    }
    let width = match [8, 4].map(|width| depths(&statements, width)) {
        [Some(wide), Some(narrow)] if wide != narrow => return None,
        [_, Some(_)] => 4,
        [Some(_), None] => 8,
        [None, None] => return None,
    };
    let edits = case
        .scan
        .lines()
        .filter(|line| line.begins != Begins::InString)
        .map(|line| (line.start..line.start + line.margin().len(), " ".repeat(columns(line.margin(), width))));
    case.snippet.changed(case.scan.edited(edits), format!("took each tab in the indentation for {width} columns"))
}

fn shared_margin<'a>(statements: &[Statement<'a>]) -> &'a str {
    let shared = |one: &'a str, other: &str| &one[..one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count()];
    statements.iter().map(|statement| statement.margin).reduce(|one, other| shared(one, other)).unwrap_or_default()
}

fn without_margin(scan: &Scan, margin: &str, from_line: u32) -> String {
    let lines = scan
        .lines()
        .filter(|it| it.number >= from_line && it.begins != Begins::InString && it.text.starts_with(margin));
    scan.edited(lines.map(|line| (line.start..line.start + margin.len(), String::new())))
}
