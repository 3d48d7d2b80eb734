//! A piece cut out of a larger body: it may begin inside a block, end inside one, or belong to a loop or a closure.

use super::Case;
use crate::snippet::scan::{Begins, Scan, Statement};
use crate::snippet::{NO_BODY, Snippet, name_lines};

const STEP: &str = "    ";

/// Writes the headers of the blocks in which the fragment begins.
pub fn open(case: &Case) -> Option<Snippet> {
    let statements = case.scan.statements();
    let first = statements.first().filter(|_| case.snippet.opening.is_empty())?;
    if first.keyword() == "case" && first.opens_block() && first.margin.is_empty() {
        let end = statements.iter().find(|it| it.margin.is_empty() && it.keyword() != "case").map(|it| it.line);
        return Some(opened(case, "match subject:\n".to_owned(), indented(&case.scan, end)));
    }
    let margin = first.margin;
    let mut opening = match first.keyword() {
        "elif" | "else" => format!("{margin}if False:\n{margin}{STEP}pass\n"),
        // The prefix supplies this function, and has it raise what each handler catches.
        "except" | "finally" => format!("{margin}try:\n{margin}{STEP}try_body()\n"),
        _ => String::new(),
    };
    // Each statement that is further out than all before it ends a block that began before the fragment.
    let mut inner = first;
    for statement in &statements {
        if statement.margin.len() < inner.margin.len() {
            let header = match statement.keyword() {
                _ if inner.keyword() == "case" && inner.opens_block() => "match subject:\n".to_owned(),
                "elif" | "else" => "if condition:\n".to_owned(),
                "except" | "finally" => format!("try:\n{}try_body()\n", inner.margin),
                _ => "if True:\n".to_owned(),
            };
            opening = format!("{}{header}{opening}", statement.margin);
            inner = statement;
        }
    }
    (!opening.is_empty()).then(|| opened(case, opening, case.snippet.source.clone()))
}

pub fn enclose_in_loop(case: &Case) -> Option<Snippet> {
    const LOOP: &str = "for _ in range(1):\n";
    let is_wanted = case.says("outside loop") || case.says("not properly in loop");
    // Inside a function it would be as much outside the loop as before.
    let statements = case.scan.statements();
    let at = statements.iter().rposition(|it| Some(it.line) <= case.complaint.line)?;
    if !is_wanted
        || enclosing(&statements[..=at])
            .any(|it| matches!(it.keyword(), "def" | "class") || it.code.starts_with("async def"))
    {
        return None;
    }
    let inner = indented(&Scan::new(&case.snippet.opening), None);
    Some(opened(case, format!("{LOOP}{inner}"), indented(&case.scan, None)))
}

/// Gives a body to each block that has only comments, and to the one on which the fragment ends.
pub fn fill_blocks(case: &Case) -> Option<Snippet> {
    let statements = case.scan.statements();
    let lines: Vec<&str> = case.snippet.source.lines().collect();
    let is_empty = |index: usize, header: &Statement| {
        let Some(next) = statements.get(index + 1) else { return true };
        let has_comment = || {
            lines[header.line as usize..next.line as usize - 1].iter().any(|line| line.trim_start().starts_with('#'))
        };
        // With code at the same margin and no comment between, the body may only have lost its indentation.
        next.margin.len() <= header.margin.len() && has_comment() && !lost_its_margin(&lines, header)
    };
    let headers = statements.iter().enumerate().filter(|(_, it)| it.opens_block() && it.keyword() != "match");
    let empty: Vec<&Statement> = headers.filter(|(index, header)| is_empty(*index, header)).map(|(_, it)| it).collect();
    let source = case.says("expected an indented block").then(|| {
        case.scan.edited(empty.iter().map(|header| (header.bytes.end..header.bytes.end, format!(" {NO_BODY}"))))
    })?;
    let numbers: Vec<u32> = empty.iter().map(|header| header.line).collect();
    case.snippet.changed(source, format!("gave a body to the empty block on {}", name_lines(&numbers)))
}

/// Whether the first comment under a header is no further in than the header.
fn lost_its_margin(lines: &[&str], header: &Statement) -> bool {
    let comment = lines[header.line as usize..].iter().find(|line| line.trim_start().starts_with('#'));
    comment.is_none_or(|line| line.len() - line.trim_start().len() <= header.margin.len())
}

/// Adds the clause that a `try` or a `match` at the end still lacks.
pub fn close(case: &Case) -> Option<Snippet> {
    let statements = case.scan.statements();
    let last = statements.last()?;
    let clause = if last.keyword() == "match" && last.opens_block() {
        format!("{}{STEP}case _", last.margin)
    } else {
        let open = std::iter::once(last).chain(enclosing(&statements)).find(|it| it.keyword() == "try");
        format!("{}finally", open.filter(|_| case.says("expected 'except' or 'finally'"))?.margin)
    };
    let Snippet { source, focus, .. } = case.snippet;
    let focus = focus.clone().or_else(|| Some(vec![1..=source.lines().count() as u32]));
    let source = format!("{}\n{clause}: {NO_BODY}\n", source.strip_suffix('\n').unwrap_or(source));
    Some(Snippet { source, focus, ..case.snippet.clone() }.noting("closed the block on which the code ends"))
}

/// The variables of a function around the fragment are the prefix's to supply, as globals.
pub fn nonlocals(case: &Case) -> Option<Snippet> {
    let statements = case.scan.statements();
    let refused = statements.iter().find(|it| Some(it.line) == case.complaint.line && it.keyword() == "nonlocal");
    let start = refused.filter(|_| case.says("nonlocal"))?.bytes.start;
    let source = case.scan.edited([(start..start + "nonlocal".len(), "global".to_owned())]);
    case.snippet.changed(source, "took nonlocal variables for globals")
}

/// The headers of the blocks around the last statement, innermost first.
fn enclosing<'s, 'a>(statements: &'s [Statement<'a>]) -> impl Iterator<Item = &'s Statement<'a>> {
    let mut inner = statements.last().map_or(0, |last| last.margin.len());
    statements.iter().rev().filter(move |it| {
        let is_outside = it.margin.len() < inner;
        inner = inner.min(it.margin.len());
        is_outside
    })
}

fn opened(case: &Case, opening: String, source: String) -> Snippet {
    let header = opening.lines().next().unwrap_or_default().trim().to_owned();
    Snippet { opening, source, ..case.snippet.clone() }.noting(format!("ran the fragment after `{header}`"))
}

/// With every line before `end` one step further in.
fn indented(scan: &Scan, end: Option<u32>) -> String {
    let lines = scan.lines().filter(|it| end.is_none_or(|end| it.number < end) && it.begins != Begins::InString);
    scan.edited(lines.filter(|line| !line.text.trim().is_empty()).map(|line| (line.start..line.start, STEP.to_owned())))
}
