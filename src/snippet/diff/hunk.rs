//! One hunk as code that stands by itself. A diff cuts at a count of lines, wherever in a statement or a block that is.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::python::{self, Tree};
use crate::snippet::nesting::seems_valid;
use crate::snippet::scan::{Begins, Scan, Statement, first_word};

/// How many rows may be given up at each end of a hunk, and how many may be read in all in search of the best cut.
const MOST_TRIMMED: usize = 40;
const MOST_READ: usize = 50_000;

/// What each clause can follow.
const FOLLOWS: [(&str, &[&str]); 4] = [
    ("elif", &["if", "elif"]),
    ("else", &["if", "elif", "for", "while", "async", "except"]),
    ("except", &["try", "except"]),
    ("finally", &["try", "except", "else"]),
];

#[derive(Clone, Copy)]
pub enum Row<'a> {
    Context(&'a str),
    Added(&'a str),
    Removed,
}

pub struct Hunk<'a> {
    /// The index of the line that has its header.
    header: usize,
    pub rows: Vec<Row<'a>>,
}

impl<'a> Row<'a> {
    pub fn of(line: &'a str) -> Self {
        match line.split_at_checked(1) {
            Some(("+", text)) => Self::Added(text),
            // The second is `\ No newline at end of file`.
            Some(("-" | "\\", _)) => Self::Removed,
            Some((" ", text)) => Self::Context(text),
            _ => Self::Context(line),
        }
    }

    fn text(self) -> &'a str {
        match self {
            Self::Context(text) | Self::Added(text) => text,
            Self::Removed => "",
        }
    }
}

/// A line for each row. A removed one is blank, or a lone `\` where a blank line would change a string or a statement.
pub fn text_of(rows: &[Row]) -> String {
    let kept = rows.iter().filter(|row| !matches!(row, Row::Removed)).map(|row| row.text());
    let kept = Vec::from_iter(kept).join("\n");
    let scan = Scan::new(&kept);
    let (mut lines, mut is_joined) = (scan.lines().peekable(), false);
    let texts = rows.iter().map(|row| match row {
        Row::Removed if lines.peek().is_some_and(|next| is_joined || next.begins == Begins::InString) => "\\",
        Row::Removed => "",
        _ => {
            is_joined = lines.next().is_some_and(|line| line.code.ends_with('\\'));
            row.text()
        }
    });
    Vec::from_iter(texts).join("\n")
}

impl Hunk<'_> {
    pub fn below(header: usize) -> Self {
        Self { header, rows: Vec::new() }
    }

    /// Puts the code of hunk `index` of `count` on its lines. Gives the numbers of those that it had to leave out.
    pub fn write(&self, lines: &mut [String], index: usize, count: usize) -> Vec<u32> {
        let (kept, mut code) = self.code(count == 1);
        let scan = Scan::new(&code);
        if let Some(body) = early_return(&scan, index + 1 == count) {
            let parameters = Vec::from_iter(updated_variables(&body)).join(", ");
            lines[self.header] = format!("def hunk_{}({parameters}):", index + 1);
            code = flattened(&code, body.last().map_or(0, |last| last.line));
        } else if count > 1 {
            code = flattened(&code, 0);
        }
        code.push('\n');
        let own = lines.iter_mut().skip(self.header + 1 + kept.start);
        own.zip(code.lines().take(kept.len())).for_each(|(line, code)| code.clone_into(line));
        let is_lost = |&at: &usize| !kept.contains(&at) && !self.rows[at].text().trim().is_empty();
        (0..self.rows.len()).filter(is_lost).map(|at| (self.header + at + 2) as u32).collect()
    }

    /// The rows that can run, and their code.
    fn code(&self, is_alone: bool) -> (Range<usize>, String) {
        let code_of = |rows: Range<usize>| (rows.clone(), text_of(&self.rows[rows]));
        let whole = code_of(0..self.rows.len());
        let scan = Scan::new(&whole.1);
        let ends_on_decorator = scan.statements().last().is_some_and(|last| last.code.starts_with('@'));
        // The end of one docstring and the start of the next look like a string too.
        let may_be_inside_out = || whole.1.contains("\"\"\"") && !Tree::parse(&flattened(&whole.1, 0)).is_sound();
        // One that is alone is a fragment like any other, and is completed as that.
        if is_alone && scan.is_balanced() && !ends_on_decorator && !may_be_inside_out() {
            return whole;
        }
        let complete = self.trimmings().map(code_of).find(|(_, code)| is_complete(&flattened(code, 0)));
        complete.unwrap_or(if is_alone { whole } else { code_of(0..0) })
    }

    /// The rows with more and more taken off their ends: context first, and then what was added.
    fn trimmings(&self) -> impl Iterator<Item = Range<usize>> {
        let count = self.rows.len();
        let added = |rows: &[Row]| rows.iter().filter(|row| matches!(row, Row::Added(_))).count();
        let ends =
            |start: usize| (count.saturating_sub(MOST_TRIMMED).max(start + 1)..=count).map(move |end| start..end);
        let mut kept = Vec::from_iter((0..count.min(MOST_TRIMMED)).flat_map(ends));
        kept.sort_by_cached_key(|it| (added(&self.rows[..it.start]) + added(&self.rows[it.end..]), count - it.len()));
        kept.into_iter().take(1 + MOST_READ / count.max(1))
    }
}

/// The end of a function in which the hunk begins, if its `return` would keep later code from running.
fn early_return<'s>(scan: &'s Scan, is_last: bool) -> Option<Vec<Statement<'s>>> {
    let mut statements = scan.statements();
    let (count, mut outermost) = (statements.len(), usize::MAX);
    let begins_anew = |it: &Statement| {
        outermost = outermost.min(it.margin.len());
        let is_definition =
            matches!(it.keyword(), "def" | "class") || it.code.starts_with(['@']) || it.code.starts_with("async def");
        it.margin.is_empty() || (is_definition && it.margin.len() == outermost)
    };
    statements.truncate(statements.iter().position(begins_anew).unwrap_or(count));
    let returns = statements.iter().any(|it| matches!(it.keyword(), "return" | "raise"));
    (returns && (statements.len() < count || !is_last)).then_some(statements)
}

/// Those that are read before they are set, as in `total += 1`. In a function they would be unbound.
fn updated_variables<'a>(body: &[Statement<'a>]) -> BTreeSet<&'a str> {
    let (mut read, mut updated) = (BTreeSet::new(), BTreeSet::new());
    for statement in body {
        let name = first_word(statement.code);
        let assignment = statement.code[name.len()..].split_once('=');
        match assignment.filter(|(operator, _)| operator.chars().all(|it| " +-*/%|&^".contains(it))) {
            Some((operator, value)) => {
                read.extend(python::identifiers(value));
                updated.extend((!operator.trim().is_empty() || read.contains(name)).then_some(name));
            }
            None => read.extend(python::identifiers(statement.code)),
        }
    }
    updated.retain(|name| python::is_identifier(name));
    updated
}

/// Without the margins of the blocks that began before the text. The statements up to `last_of_body` stay one step in.
fn flattened(text: &str, last_of_body: u32) -> String {
    let scan = Scan::new(text);
    let mut outermost = usize::MAX;
    scan.edited(scan.statements().iter().map(|statement| {
        outermost = outermost.min(statement.margin.len());
        let start = statement.bytes.start - statement.margin.len();
        (start..start + outermost, if statement.line <= last_of_body { "    " } else { "" }.to_owned())
    }))
}

/// tree-sitter lets a block go without its body, a `try` without its handler and a clause without its start.
fn is_complete(text: &str) -> bool {
    let text = format!("{text}\n");
    let scan = Scan::new(&text);
    let statements = scan.statements();
    let is_whole = |(index, statement): (usize, &Statement)| {
        let is_beside = |other: &&Statement| other.margin.len() <= statement.margin.len();
        let follows = |starts: &[&str]| {
            statements[..index].iter().rfind(is_beside).is_some_and(|it| starts.contains(&it.keyword()))
        };
        let has_handler = || statements[index + 1..].iter().find(is_beside).is_some_and(Statement::is_clause);
        FOLLOWS.iter().all(|(clause, starts)| statement.keyword() != *clause || follows(starts))
            && (statement.keyword() != "try" || has_handler())
            // `retries=3,` is from the inside of a call.
            && !statement.code.ends_with(',')
    };
    scan.is_balanced()
        && statements.last().is_none_or(|last| !last.opens_block() && !last.code.starts_with('@'))
        && statements.iter().enumerate().all(is_whole)
        && seems_valid(&text)
}
